/* Forked, saved and restored sequences give the logits of the same tokens decoded alone. */
#include "fixture.h"

#include "base/checksum.h"
#include "base/memory.h"
#include "support/scratch.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define CONTEXT(...) WEFT_OPTIONS(weft_context_options, __VA_ARGS__)
#define VERSION_1 WEFT_SOURCE_DIR "/tests/llm/model/version1/llama.sequence"

enum { PAGE = 128, LONGEST = 400 };

static void feed(weft_context *context, int32_t sequence, const int32_t *tokens, size_t count)
{
    weft_error error;
    ASSERT_OK(weft_context_decode(context, &(weft_span){sequence, tokens, count, 0}, 1, NULL, &error));
}

/* `row` holds the logits after the sequence's last token. */
static void assert_as_alone(weft_context *alone, const weft_context *context, int32_t sequence, const float *row,
                            float tolerance)
{
    weft_error error;
    size_t count = 0;
    const int32_t *tokens = weft_sequence_tokens(context, sequence, &count);
    float expected[VOCABULARY];
    ASSERT_OK(weft_sequence_trim(alone, 0, 0, &error));
    ASSERT_OK(weft_context_decode(alone, &(weft_span){0, tokens, count, 1}, 1, expected, &error));
    assert_rows_close(row, expected, 1, tolerance);
}

static void assert_goes_on(weft_context *alone, weft_context *context, int32_t sequence, float tolerance)
{
    float *row = decode_all(context, sequence, &(int32_t){7}, 1);
    assert_as_alone(alone, context, sequence, row, tolerance);
    free(row);
}

/* ---- Forks ---- */

TEST(forks_share_the_room_of_their_full_pages)
{
    weft_error error;
    int32_t tokens[LONGEST];
    random_tokens(1, tokens, LONGEST);
    weft_context *context = open_context(MODELS "llama", CONTEXT(.capacity = 3 * PAGE, .sequences = 4));
    feed(context, 0, tokens, 2 * PAGE + 40);
    assert_int_equal(weft_sequence_room(context, 1), PAGE - 40);
    ASSERT_OK(weft_sequence_fork(context, 0, 1, &error));
    ASSERT_OK(weft_sequence_fork(context, 1, 2, &error));
    assert_int_equal(weft_sequence_room(context, 0), PAGE - 3 * 40);
    ASSERT_FAILS(weft_sequence_fork(context, 0, 3, &error), WEFT_INVALID, "no room for the 40");
    assert_int_equal(sequence_length(context, 3), 0);
    ASSERT_OK(weft_sequence_fork(context, 0, 2, &error)); /* in place of one that held as much */
    ASSERT_OK(weft_sequence_fork(context, 2, 2, &error));
    assert_int_equal(sequence_length(context, 2), 2 * PAGE + 40);

    /* Going back into a shared page takes room for its copy, here more than there is. */
    ASSERT_OK(weft_sequence_trim(context, 2, 100, &error));
    assert_int_equal(weft_sequence_room(context, 2), 0);
    ASSERT_FAILS(weft_context_decode(context, &(weft_span){2, tokens, 1, 0}, 1, NULL, &error), WEFT_INVALID, "no room");
    ASSERT_OK(weft_sequence_trim(context, 0, 0, &error));
    ASSERT_OK(weft_sequence_trim(context, 1, 0, &error));
    assert_int_equal(weft_sequence_room(context, 2), 3 * PAGE - 100);

    ASSERT_FAILS(weft_sequence_fork(context, 4, 0, &error), WEFT_INVALID, "no sequence 4");
    ASSERT_FAILS(weft_sequence_fork(context, 0, -1, &error), WEFT_INVALID, "no sequence -1");
    assert_int_equal(weft_sequence_room(context, 4), 0);
    weft_context_free(context);
}

enum { SEQUENCES = 4 };

/* Some of the sequences grow in one batch, at times by all the room that is left. */
static void grow(weft_context *context, weft_context *alone, test_random *random)
{
    weft_error error;
    int32_t tokens[SEQUENCES][LONGEST];
    weft_span spans[SEQUENCES];
    size_t count = 0, room = weft_sequence_room(context, 0);
    for (int32_t sequence = 0; sequence < SEQUENCES && room; sequence++) {
        size_t wanted = (size_t)random_between(random, 0, 1) * (size_t)random_between(random, 1, 90);
        if (!wanted) continue;
        spans[count++] = (weft_span){sequence, tokens[sequence], wanted < room ? wanted : room, 1};
        random_tokens(random_bits(random), tokens[sequence], wanted);
        room -= spans[count - 1].count;
    }
    float rows[SEQUENCES][VOCABULARY];
    ASSERT_OK(weft_context_decode(context, spans, count, rows[0], &error));
    assert_int_equal(weft_sequence_room(context, 0), room);
    for (size_t i = 0; i < count; i++) assert_as_alone(alone, context, spans[i].sequence, rows[i], 1e-4F);
}

TEST(random_forks_trims_and_batches_agree_with_each_alone)
{
    weft_error error;
    test_random random = {2};
    weft_context *context =
        open_context(MODELS "llama", CONTEXT(F32_CACHE, .capacity = LONGEST, .sequences = SEQUENCES, .batch = 50));
    weft_context *alone = open_context(MODELS "llama", CONTEXT(F32_CACHE));
    int forks = 0, steps = getenv("WEFT_TEST_LONG") ? 5000 : WEFT_EMULATED ? 40 : 300;
    for (int step = 0; step < steps; step++) {
        int32_t first = (int32_t)random_between(&random, 0, SEQUENCES - 1);
        int32_t second = (int32_t)random_between(&random, 0, SEQUENCES - 1);
        int64_t choice = random_between(&random, 0, 3), length = (int64_t)sequence_length(context, first);
        if (choice == 0) forks += weft_sequence_fork(context, first, second, &error) == WEFT_OK && length;
        else if (choice == 1)
            ASSERT_OK(weft_sequence_trim(context, first, (size_t)random_between(&random, 0, length), &error));
        else grow(context, alone, &random);
    }
    assert_true(forks > steps / 20);
    for (int32_t sequence = 0; sequence < SEQUENCES; sequence++)
        ASSERT_OK(weft_sequence_trim(context, sequence, 0, &error));
    assert_int_equal(weft_sequence_room(context, 0), LONGEST);
    weft_context_free(alone);
    weft_context_free(context);
}

/* ---- Saved sequences ---- */

/* The file of version 1 was saved so too. */
static const char *save_sample(const char *name)
{
    weft_error error;
    int32_t tokens[PAGE + 2];
    for (size_t i = 0; i < WEFT_COUNT(tokens); i++) tokens[i] = (int32_t)(i * i % 251);
    weft_context *context = open_context(MODELS "llama", NULL);
    feed(context, 0, tokens, WEFT_COUNT(tokens));
    ASSERT_OK(weft_sequence_save(context, 0, scratch_path(name), &error));
    weft_context_free(context);
    return scratch_path(name);
}

/* A seeded model with one text of its settings replaced by another as long, and perhaps with one tensor changed. */
static const char *changed(const char *model, const char *old, const char *new, bool retrained)
{
    size_t bytes = 0;
    char name[64];
    snprintf(name, sizeof name, "seeded/%s/config.json", model);
    char *settings = scratch_read(name, NULL), *found = strstr(settings, old);
    snprintf(name, sizeof name, "seeded/%s/model.safetensors", model);
    char *weights = scratch_read(name, &bytes);
    REQUIRE(found);
    for (size_t i = 0; new[i]; i++) found[i] = new[i];
    for (size_t i = bytes - 64; retrained && i < bytes; i += 2) weights[i] ^= 1;
    scratch_folder(new);
    snprintf(name, sizeof name, "%s/config.json", new);
    scratch_write_text(name, settings);
    snprintf(name, sizeof name, "%s/model.safetensors", new);
    scratch_write(name, weights, bytes);
    free(settings);
    free(weights);
    return scratch_path(new);
}

static void check_round_trip(const char *path, const char *keys, const char *values, size_t length)
{
    weft_error error;
    int32_t tokens[LONGEST];
    random_tokens(3, tokens, LONGEST);
    weft_context *first = open_context(path, CONTEXT(.key_type = keys, .value_type = values, .capacity = 200));
    weft_context *second =
        open_context(path, CONTEXT(.key_type = keys, .value_type = values, .capacity = 400, .sequences = 2));
    feed(first, 0, tokens, length);
    feed(second, 0, tokens + 9, 150);
    ASSERT_OK(weft_sequence_fork(second, 0, 1, &error));
    ASSERT_OK(weft_sequence_save(first, 0, scratch_path("a sequence"), &error));
    ASSERT_OK(weft_sequence_restore(second, 1, scratch_path("a sequence"), &error));
    size_t count = 0;
    assert_memory_equal(weft_sequence_tokens(second, 1, &count), tokens, length * sizeof *tokens);
    assert_int_equal(count, length);
    float *expected = decode_all(first, 0, tokens, 3), *actual = decode_all(second, 1, tokens, 3);
    assert_rows_close(actual, expected, 3, 0);
    assert_goes_on(first, second, 0, 0.05F); /* the sequence that it had shared pages with */
    free(expected);
    free(actual);
    weft_context_free(first);
    weft_context_free(second);
}

TEST(a_restored_sequence_goes_on_with_the_same_bits)
{
    check_round_trip(MODELS "gpt2", "f16", "f16", 0);
    check_round_trip(MODELS "llama3", "f32", "bf16", 1);
    check_round_trip(MODELS "gemma3", "f16", "f16", PAGE);
    check_round_trip(MODELS "phi3", "f16", "f32", PAGE + 50);
    check_round_trip(MODELS "mixtral", "f32", "f32", PAGE + 1);
    check_round_trip(changed("gpt2", "\"n_head\": 2", "\"n_head\": 1", false), "q8_0", "q8_0", PAGE + 50);
}

TEST(a_file_of_version_1_still_opens)
{
    weft_error error;
    weft_context *context = open_context(MODELS "llama", NULL), *alone = open_context(MODELS "llama", NULL);
    ASSERT_OK(weft_sequence_restore(context, 0, VERSION_1, &error));
    size_t count = 0;
    const int32_t *tokens = weft_sequence_tokens(context, 0, &count);
    assert_int_equal(count, PAGE + 2);
    for (size_t i = 0; i < count; i++) assert_int_equal(tokens[i], i * i % 251);
    assert_goes_on(alone, context, 0, 0.01F);
    weft_context_free(alone);
    weft_context_free(context);
}

TEST(sequences_move_between_devices_and_fork_there)
{
    weft_error error;
    weft_device_info device = {.size = sizeof device};
    if (WEFT_EMULATED || weft_device_find("opencl", &device, &error) != WEFT_OK) SKIP("there is no OpenCL device");
    weft_placer *placer = weft_placer_new(
        WEFT_OPTIONS(weft_placer_options, .devices = (const char *[]){"opencl"}, .device_count = 1, .layers = 2),
        &error);
    weft_model *model = weft_model_open(MODELS "llama", WEFT_OPTIONS(weft_model_options, .placer = placer), &error);
    weft_context *context = weft_context_new(model, CONTEXT(.sequences = 2), &error);
    ASSERT_MADE(context);
    assert_int_equal(weft_context_describe(context)->device_layers, 2); /* so each device holds a part of the cache */
    weft_context *host = open_context(MODELS "llama", NULL), *alone = open_context(MODELS "llama", NULL);
    ASSERT_OK(weft_sequence_restore(context, 0, save_sample("from the host"), &error));
    ASSERT_OK(weft_sequence_fork(context, 0, 1, &error));
    feed(context, 1, (int32_t[]){1, 2, 3}, 3);
    assert_goes_on(alone, context, 0, 0.01F);
    ASSERT_OK(weft_sequence_save(context, 1, scratch_path("from the device"), &error));
    ASSERT_OK(weft_sequence_restore(host, 0, scratch_path("from the device"), &error));
    assert_goes_on(alone, host, 0, 0.01F);
    weft_context_free(alone);
    weft_context_free(host);
    weft_context_free(context);
    weft_model_free(model);
    weft_placer_free(placer);
}

static void assert_refused_by(weft_context *context, const char *path, weft_status code, const char *words)
{
    weft_error error;
    feed(context, 0, (int32_t[]){1, 2}, 2);
    ASSERT_FAILS(weft_sequence_restore(context, 0, path, &error), code, words);
    ASSERT_ERROR(code, path);
    assert_int_equal(sequence_length(context, 0), 2);
    weft_context_free(context);
}

TEST(another_model_or_cache_is_refused_by_name)
{
    assert_refused_by(open_context(MODELS "gpt2", NULL), VERSION_1, WEFT_INVALID,
                      "another model, llama (architecture: llama)");
    assert_refused_by(open_context(MODELS "llama3", NULL), VERSION_1, WEFT_INVALID, "llama3 (key heads: 1)");
    assert_refused_by(open_context(changed("llama", "silu", "silu", true), NULL), VERSION_1, WEFT_INVALID,
                      "(weights: ");
    assert_refused_by(open_context(changed("llama", "10000.0", "20000.0", false), NULL), VERSION_1, WEFT_INVALID,
                      "(rope base: 20000)");
    assert_refused_by(open_context(MODELS "llama", CONTEXT(.key_type = "bf16")), VERSION_1, WEFT_INVALID,
                      "keys are F16, but this context's are BF16");
    assert_refused_by(open_context(MODELS "llama", CONTEXT(.value_type = "f32")), VERSION_1, WEFT_INVALID,
                      "values are F16");
    assert_refused_by(open_context(MODELS "llama", CONTEXT(.capacity = PAGE)), VERSION_1, WEFT_INVALID,
                      "holds 130 tokens, but the context has room for 128");
    assert_refused_by(open_context(MODELS "llama", NULL), MODELS "llama/config.json", WEFT_CORRUPT,
                      "not a saved sequence");
    assert_refused_by(open_context(MODELS "llama", NULL), scratch_path("absent"), WEFT_NOT_FOUND, "absent");
}

TEST(keys_that_longrope_turned_otherwise_are_refused)
{
    weft_error error;
    weft_context *context = open_context(MODELS "phi3", CONTEXT(.capacity = PAGE));
    feed(context, 0, (int32_t[]){1, 2, 3}, 3);
    ASSERT_OK(weft_sequence_save(context, 0, scratch_path("short"), &error));
    weft_context_free(context);
    assert_refused_by(open_context(MODELS "phi3", CONTEXT(.capacity = PAGE + 1)), scratch_path("short"), WEFT_INVALID,
                      "for short contexts, but this context's are for long contexts");
}

static weft_status restore_bytes(weft_context *context, const char *bytes, size_t count, weft_error *error)
{
    return weft_sequence_restore(context, 0, scratch_write("damaged", bytes, count), error);
}

static void seal(char *bytes, size_t count)
{
    memcpy(bytes + count - 8, &(uint64_t){weft_checksum_of(bytes, count - 8)}, 8);
}

TEST(damage_is_found_and_changes_nothing)
{
    weft_error error;
    size_t count = 0;
    char *bytes = scratch_read("version 1", &count);
    weft_context *context = open_context(MODELS "llama", NULL);
    feed(context, 0, (int32_t[]){1, 2}, 2);
    for (size_t at = 0; at < count; at += at < 40 || at + 400 > count ? 7 : 397) {
        assert_int_equal(restore_bytes(context, bytes, at, &error), WEFT_CORRUPT);
        bytes[at] ^= 0x10;
        assert_int_not_equal(restore_bytes(context, bytes, count, &error), WEFT_OK);
        bytes[at] ^= 0x10;
    }
    assert_int_equal(sequence_length(context, 0), 2);

    /* With a right checksum, only the model's name and the tokens themselves may be anything. */
    size_t refused = 0, header = 250;
    for (size_t at = 0; at < header; at++) {
        bytes[at] ^= 0x41;
        seal(bytes, count);
        refused += restore_bytes(context, bytes, count, &error) != WEFT_OK;
        bytes[at] ^= 0x41;
    }
    assert_in_range(refused, header - 30, header - 5);
    bytes[8] = 2;
    ASSERT_FAILS(restore_bytes(context, bytes, count, &error), WEFT_UNSUPPORTED, "version 2, which needs a newer weft");
    free(bytes);
    weft_context_free(context);
}

TEST(a_failed_save_leaves_the_old_file)
{
    weft_error error;
    struct rlimit before;
    weft_context *context = open_context(changed("llama", "llama", "llama", false), NULL);
    ASSERT_OK(weft_sequence_restore(context, 0, VERSION_1, &error));
    ASSERT_FAILS(weft_sequence_save(context, 0, scratch_path("llama/model.safetensors"), &error), WEFT_INVALID,
                 "the model's own file");
    scratch_folder("full");
    const char *path = scratch_write_text("full/sequence", "old");
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0 &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, before.rlim_max}) == 0);
    weft_status status = weft_sequence_save(context, 0, path, &error);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &before) == 0);
    ASSERT_FAILS(status, WEFT_IO, "full/sequence");
    char *kept = scratch_read("full/sequence", NULL);
    assert_string_equal(kept, "old");
    assert_int_equal(scratch_count("full"), 1);
    free(kept);
    weft_context_free(context);
}

static int link_samples(void **state)
{
    (void)state;
    return symlink(MODELS, scratch_path("seeded")) || symlink(VERSION_1, scratch_path("version 1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forks_share_the_room_of_their_full_pages),
        cmocka_unit_test(random_forks_trims_and_batches_agree_with_each_alone),
        cmocka_unit_test(a_restored_sequence_goes_on_with_the_same_bits),
        cmocka_unit_test(a_file_of_version_1_still_opens),
        cmocka_unit_test(sequences_move_between_devices_and_fork_there),
        cmocka_unit_test(another_model_or_cache_is_refused_by_name),
        cmocka_unit_test(keys_that_longrope_turned_otherwise_are_refused),
        cmocka_unit_test(damage_is_found_and_changes_nothing),
        cmocka_unit_test(a_failed_save_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, link_samples, NULL);
}
