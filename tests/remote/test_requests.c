/* A worker's request handling, without a socket: good requests, wrong ones, damaged ones, and lack of memory. */
#include "remote/examples.h"
#include "support/allocations.h"
#include "worker/handles.h"

static weft_offer *offer;
static weft_writer script;

#define ADD(kind, ...) write_request(&script, WEFT_FRAME_##kind, FIELDS(__VA_ARGS__), NULL, 0)

static script_outcome play(void)
{
    script_outcome outcome = play_script(offer, script.items, script.count);
    script.count = 0;
    return outcome;
}

/* Handles 0 and 1 are then buffers of 64 bytes, the first for weights. */
static void begin(void)
{
    ADD(OPEN, 0);
    ADD(ALLOC, 64, WEFT_MEMORY_WEIGHTS);
    ADD(ALLOC, 64, WEFT_MEMORY_GENERAL);
}

/* Two reads follow: the first tells of a request that has no answer, and the second shows that the service goes on. */
static void expect_one_failure(weft_status code, const char *words)
{
    ADD(READ, 1, 0, 64, 0);
    ADD(READ, 1, 0, 64, 0);
    script_outcome outcome = play();
    weft_error error = outcome.first_failure;
    ASSERT_ERROR(code, words);
    assert_int_equal(outcome.failures, 1);
}

#define FAILS(code, words, ...) (begin(), __VA_ARGS__, expect_one_failure(WEFT_##code, words))

TEST(every_op_has_an_example_that_runs)
{
    example each;
    bool has_example[WEFT_OP_COUNT] = {[WEFT_OP_ALL_REDUCE] = true, [WEFT_OP_ALL_GATHER] = true}; /* no worker's */
    for (size_t i = 0; make_example(i, &each); i++) {
        write_script(&each, &script);
        script_outcome outcome = play();
        if (outcome.failures || outcome.launches != 1) FAIL("example %zu: %s", i, outcome.first_failure.message);
        has_example[each.step.op] = true;
    }
    for (weft_op op = WEFT_OP_FILL; op < WEFT_OP_COUNT; op++)
        if (!has_example[op]) FAIL("%s has no example, so the fuzzer would hardly reach it", weft_op_name(op));
}

TEST(a_handle_names_one_thing_while_it_lives)
{
    const uint64_t next_generation = 1 << 16, other_tag = 1ULL << 32;
    FAILS(INVALID, "belongs to another connection", ADD(READ, other_tag, 0, 1, 0));
    FAILS(INVALID, "belongs to another connection", ADD(FILL, other_tag, 0, 1, 0));
    FAILS(INVALID, "belongs to another connection", ADD(COPY, 1, 0, other_tag, 0, 1));
    FAILS(INVALID, "belongs to another connection", ADD(FREE, other_tag));
    FAILS(INVALID, "no such buffer", ADD(READ, 2, 0, 1, 0));
    FAILS(INVALID, "no such program", ADD(LAUNCH, 0, 1, 0));
    FAILS(INVALID, "has been freed", ADD(FREE, 0), ADD(FREE, 0));
    FAILS(INVALID, "has been freed", ADD(FREE, 0), ADD(ALLOC, 64, 0), ADD(READ, next_generation, 0, 1, 0),
          ADD(READ, 0, 0, 1, 0));
}

TEST(a_transfer_stays_in_its_buffer)
{
    static const char data[65];
    FAILS(INVALID, "no part of a buffer of 64", ADD(READ, 0, 1, 64, 0));
    FAILS(INVALID, "no part of a buffer of 64", ADD(READ, 0, UINT64_MAX, 2, 0));
    FAILS(INVALID, "an earlier write failed", ADD(FILL, 0, 0, 65, 0));
    FAILS(INVALID, "no part", ADD(COPY, 1, 0, 0, 1, 64));
    FAILS(INVALID, "overlap", ADD(COPY, 1, 0, 1, 31, 32));
    FAILS(INVALID, "no part", write_request(&script, WEFT_FRAME_WRITE, FIELDS(0, 0, 65, 0), data, 65));
    FAILS(INVALID, "does not fill", write_request(&script, WEFT_FRAME_WRITE, FIELDS(1, 0, 64, 0), data, 63));
    FAILS(INVALID, "no SHA-256", write_request(&script, WEFT_FRAME_RECALL, FIELDS(1, 0, 64, 0), data, 31));
    FAILS(INVALID, "have 128 bytes", ADD(READ, 0, 0, 64, 1, WEFT_F32, 32, 1));
    FAILS(INVALID, "no layout 9", ADD(READ, 0, 0, 64, 9, WEFT_F16, 32, 1));
}

static void fail_to_write(uint64_t handle)
{
    write_request(&script, WEFT_FRAME_WRITE, FIELDS(handle, 0, 64, 0), "", 1);
}

static int failures_of_reads(uint64_t handle)
{
    for (int i = 0; i < 3; i++) ADD(READ, handle, 0, 64, 0);
    return play().failures;
}

TEST(a_failed_write_is_told_to_the_reader_of_its_buffer_and_spoils_weights_for_good)
{
    assert_int_equal((begin(), fail_to_write(1), failures_of_reads(0)), 0);
    assert_int_equal((begin(), fail_to_write(1), ADD(READ, 0, 0, 64, 0), failures_of_reads(1)), 1);
    assert_int_equal((begin(), fail_to_write(0), failures_of_reads(0)), 3);
    assert_int_equal((begin(), fail_to_write(0), ADD(COPY, 1, 0, 0, 0, 64), failures_of_reads(1)), 1);
}

TEST(limits_are_kept)
{
    FAILS(NO_MEMORY, "that are left", ADD(ALLOC, 2 * EXAMPLE_WORKSPACE_BYTES - 127, 0));
    FAILS(NO_MEMORY, "that are left", ADD(ALLOC, UINT64_MAX, 0));
    FAILS(INVALID, "kind of memory", ADD(ALLOC, 1, 4));
    FAILS(INVALID, "already open", ADD(OPEN, 0));
    begin();
    for (int i = 2; i <= WEFT_MOST_HANDLES; i++) ADD(ALLOC, 0, 0);
    expect_one_failure(WEFT_NO_MEMORY, "at most 65536");

    /* A few bytes can ask for a quarter of a million symbols and bindings. */
    static const unsigned char wide[] = {0x80, 0x80, 0x10, 0, 1, 0, 0x80, 0x80, 0x10};
    begin();
    for (int i = 0; i < 2; i++) write_request(&script, WEFT_FRAME_PREPARE, NULL, 0, wide, sizeof wide);
    expect_one_failure(WEFT_NO_MEMORY, "at most 256 MiB");
}

TEST(what_is_no_request_ends_the_connection)
{
    weft_error error;
    ADD(ALLOC, 1, 0);
    error = play().first_failure;
    ASSERT_ERROR(WEFT_INVALID, "no device is open");
    FAILS(CORRUPT, "no request of kind 64", ADD(ANSWER, 0));
    FAILS(CORRUPT, "wrong fields", ADD(ALLOC, 1));
    FAILS(CORRUPT, "wrong fields", ADD(ALLOC, 1, 0, 0));
    FAILS(CORRUPT, "more than the limit", weft_write_frame_start(&script, WEFT_FRAME_WRITE, NULL, 0, UINT32_MAX));
}

/* play_script aborts over a malformed reply or a leak, and a sanitizer over a stray access. */
TEST(damaged_scripts_do_no_harm)
{
    int rounds = getenv("WEFT_TEST_LONG") ? 3000 : WEFT_EMULATED ? 20 : 300, launched = 0, refused = 0;
    test_random random = {5};
    example each;
    for (size_t i = 0; make_example(i, &each); i++)
        for (int round = 0; round < rounds; round++) {
            write_script(&each, &script);
            for (int64_t left = random_between(&random, 1, 3); left; left--) {
                unsigned char *byte = &script.items[random_between(&random, 0, (int64_t)script.count - 1)];
                *byte = (unsigned char)(round % 2 ? (int64_t)(random_bits(&random) % 256)
                                                  : *byte + random_between(&random, -2, 2));
            }
            script_outcome outcome = play();
            launched += outcome.launches;
            refused += outcome.failures > 0;
        }
    REQUIRE(launched > rounds && refused > rounds);
}

static void vary(example *each, test_random *random)
{
    size_t type_count = 1;
    while (weft_type_at(type_count)) type_count++;
    int64_t index = random_between(random, 1, (int64_t)each->segment.operand_count - 1);
    weft_operand *operand = &each->operands[index];
    int64_t axis = random_between(random, 0, WEFT_MAX_RANK - 1) % (operand->rank ? operand->rank : 1);
    weft_type old = operand->type, type = weft_type_at(random_bits(random) % type_count)->type;
    switch (random_between(random, 0, 8)) {
    case 0: operand->type = type; break;
    case 1:
        for (size_t i = 1; i < each->segment.operand_count; i++)
            if (each->operands[i].type == old) each->operands[i].type = type;
        break;
    case 2: operand->layout = !operand->layout; break;
    case 3: operand->strides[axis] = weft_fixed(random_between(random, 0, 1)); break;
    case 4: each->step.sources[random_between(random, 1, WEFT_MAX_SOURCES - 1)] = 0; break;
    case 5: each->fillings[index] = (uint8_t)(random_bits(random) | 0x7f); break; /* NaN, or a huge index */
    case 6: each->step.attributes.function = (uint32_t)random_between(random, 0, 22); break;
    case 7: operand->rank -= operand->rank > 0; break;
    default: each->fillings[each->segment.operand_count] = 0xff;
    }
}

/* Damage seldom leaves a step that is still good. These mostly are, in ways that no builder would think of. */
TEST(odd_steps_that_pass_the_validator_stay_in_their_buffers)
{
    int rounds = getenv("WEFT_TEST_LONG") ? 3000 : WEFT_EMULATED ? 20 : 300;
    test_random random = {6};
    example each;
    for (size_t i = 0; make_example(i, &each); i++) {
        int launched = 0;
        for (int round = 0; round < rounds; round++) {
            make_example(i, &each);
            for (int symbol = 0; symbol < EXAMPLE_SYMBOLS; symbol++)
                if (random_bits(&random) % 2) each.symbols[symbol] = random_between(&random, 0, each.maximums[symbol]);
            for (int left = round % 4; left; left--) vary(&each, &random);
            fit_example(&each);
            write_script(&each, &script);
            launched += play().launches;
        }
        if (!launched) FAIL("no variation of example %zu ran", i);
    }
}

static unsigned char kept_script[4096];
static size_t kept_bytes;

static weft_status play_kept_script(weft_error *error)
{
    script_outcome outcome = play_script(offer, kept_script, kept_bytes);
    *error = outcome.first_failure;
    return error->code;
}

TEST(any_allocation_may_fail)
{
    example fill;
    make_example_of(WEFT_OP_FILL, &fill);
    write_script(&fill, &script);
    memcpy(kept_script, script.items, kept_bytes = script.count);
    script.count = 0;
    fail_each_allocation(play_kept_script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_has_an_example_that_runs),
        cmocka_unit_test(a_handle_names_one_thing_while_it_lives),
        cmocka_unit_test(a_transfer_stays_in_its_buffer),
        cmocka_unit_test(a_failed_write_is_told_to_the_reader_of_its_buffer_and_spoils_weights_for_good),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(what_is_no_request_ends_the_connection),
        cmocka_unit_test(damaged_scripts_do_no_harm),
        cmocka_unit_test(odd_steps_that_pass_the_validator_stay_in_their_buffers),
        cmocka_unit_test(any_allocation_may_fail),
    };
    offer = small_offer(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    weft_offer_free(offer);
    weft_free(script.items);
    return failed;
}
