/* However tokens are batched, interleaved, trimmed or refused, a sequence gives the logits that it gives alone. */
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { LENGTH = 300 }; /* into a third page */
#define TOLERANCE 1e-4F

static float *alone(const int32_t *tokens, size_t count)
{
    weft_context *context = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, F32_CACHE));
    float *logits = decode_all(context, 0, tokens, count);
    weft_context_free(context);
    return logits;
}

TEST(one_batch_agrees_with_token_by_token)
{
    int32_t tokens[LENGTH];
    random_tokens(1, tokens, LENGTH);
    float *expected = alone(tokens, LENGTH);
    const int32_t batches[] = {1, 7, 128};
    for (size_t i = 0; i < 3; i++) {
        weft_context *context =
            open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, F32_CACHE, .batch = batches[i]));
        float *logits = decode_all(context, 0, tokens, LENGTH);
        assert_rows_close(logits, expected, LENGTH, TOLERANCE);
        free(logits);
        weft_context_free(context);
    }
    free(expected);
}

TEST(smaller_caches_stay_close)
{
    int32_t tokens[LENGTH];
    random_tokens(2, tokens, LENGTH);
    float *expected = alone(tokens, LENGTH);
    weft_context *halves = open_context(MODELS "llama", NULL);
    weft_context *mixed = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, .value_type = "f32"));
    assert_int_equal(weft_context_describe(halves)->capacity, 512);
    assert_int_equal(2 * weft_context_describe(mixed)->memory.state, 3 * weft_context_describe(halves)->memory.state);
    for (weft_context **context = (weft_context *[]){halves, mixed, NULL}; *context; context++) {
        float *logits = decode_all(*context, 0, tokens, LENGTH);
        assert_rows_close(logits, expected, LENGTH, 0.03F);
        free(logits);
        weft_context_free(*context);
    }
    free(expected);
}

/* Sequences grow and are cut at random, so that pages change hands and hold stale rows. */
TEST(interleaved_sequences_agree_with_each_alone)
{
    enum { SEQUENCES = 3, CAPACITY = 500, SPANS = 4, LONGEST_SPAN = 60 };
    static float logits[SPANS * LONGEST_SPAN][VOCABULARY];
    weft_error error;
    test_random random = {3};
    int32_t tokens[SEQUENCES][LENGTH];
    float *expected[SEQUENCES];
    int64_t lengths[SEQUENCES] = {0}, total = 0;
    for (int i = 0; i < SEQUENCES; i++) {
        random_tokens(10 + (uint64_t)i, tokens[i], LENGTH);
        expected[i] = alone(tokens[i], LENGTH);
    }
    weft_context *context = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, F32_CACHE, .batch = 50,
                                                                      .sequences = SEQUENCES, .capacity = CAPACITY));
    int times_full = 0;
    for (int round = 0; round < 40; round++) {
        weft_span spans[SPANS];
        for (int i = 0; i < SPANS; i++) {
            int32_t sequence = (int32_t)random_between(&random, 0, SEQUENCES - 1);
            int64_t count = random_between(&random, 0, LONGEST_SPAN);
            if (count > LENGTH - lengths[sequence]) count = LENGTH - lengths[sequence];
            if (count > CAPACITY - total) count = CAPACITY - total;
            size_t wanted = (size_t)(random_bits(&random) % 2 ? random_between(&random, 0, count) : 0);
            spans[i] = (weft_span){sequence, tokens[sequence] + lengths[sequence], (size_t)count, wanted};
            lengths[sequence] += count;
            total += count;
        }
        times_full += total == CAPACITY;
        ASSERT_OK(weft_context_decode(context, spans, SPANS, logits[0], &error));
        size_t row = 0;
        for (const weft_span *span = spans; span < spans + SPANS; row += span++->logit_count) {
            size_t first = (size_t)(span->tokens - tokens[span->sequence]) + span->count - span->logit_count;
            assert_rows_close(logits[row], expected[span->sequence] + first * VOCABULARY, span->logit_count, TOLERANCE);
        }

        int32_t cut = (int32_t)random_between(&random, 0, SEQUENCES - 1);
        int64_t dropped = random_between(&random, 0, lengths[cut]);
        lengths[cut] -= dropped;
        total -= dropped;
        ASSERT_OK(weft_sequence_trim(context, cut, (size_t)lengths[cut], &error));
        size_t length = 0;
        const int32_t *held = weft_sequence_tokens(context, cut, &length);
        assert_int_equal(length, lengths[cut]);
        assert_memory_equal(held, tokens[cut], length * sizeof *held);
    }
    assert_true(times_full > 0);
    for (int i = 0; i < SEQUENCES; i++) free(expected[i]);
    weft_context_free(context);
}

TEST(a_refused_batch_changes_no_sequence)
{
    weft_error error;
    int32_t tokens[20], outside[] = {1, VOCABULARY}, negative[] = {-1};
    random_tokens(4, tokens, 20);
    weft_context *context =
        open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, F32_CACHE, .capacity = 20, .sequences = 2));
    free(decode_all(context, 0, tokens, 10));
    const struct {
        weft_span span;
        const char *words;
    } cases[] = {
        {{1, outside, 2, 0}, "token 264 is outside the vocabulary of 264"},
        {{1, negative, 1, 0}, "token -1 is outside"},
        {{2, tokens, 1, 0}, "no sequence 2"},
        {{-1, tokens, 1, 0}, "no sequence -1"},
        {{1, tokens, 9, 0}, "holds 12, and has no room for 9 more"},
        {{1, tokens, 1, 2}, "2 rows of logits are wanted from 1"},
        {{1, tokens, 1, 1}, "have no place"},
        {{1, NULL, 1, 0}, "NULL"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        weft_span spans[] = {{0, tokens, 2, 0}, cases[i].span};
        ASSERT_FAILS(weft_context_decode(context, spans, 2, NULL, &error), WEFT_INVALID, cases[i].words);
    }
    ASSERT_FAILS(weft_sequence_trim(context, 2, 0, &error), WEFT_INVALID, "no sequence 2");
    assert_int_equal(sequence_length(context, 1), 0);

    float *expected = alone(tokens, 20), *logits = decode_all(context, 0, tokens + 10, 10);
    assert_rows_close(logits, expected + 10 * VOCABULARY, 10, TOLERANCE);
    free(expected);
    free(logits);
    weft_context_free(context);
}

TEST(learned_positions_bound_each_sequence)
{
    weft_error error;
    int32_t tokens[201] = {0};
    weft_context *context =
        open_context(MODELS "gpt2", WEFT_OPTIONS(weft_context_options, .capacity = 4096, .sequences = 2));
    assert_int_equal(weft_context_describe(context)->longest, 200);
    ASSERT_FAILS(weft_context_decode(context, &(weft_span){0, tokens, 201, 0}, 1, NULL, &error), WEFT_INVALID,
                 "201 tokens is longer than the context of 200");
    ASSERT_OK(weft_context_decode(context, (weft_span[]){{0, tokens, 200, 0}, {1, tokens, 200, 0}}, 2, NULL, &error));
    weft_context_free(context);
}

typedef struct canceller {
    weft_context *context;
    atomic_bool done;
} canceller;

static void *keep_cancelling(void *user)
{
    canceller *self = user;
    /* The pause lets a cancellation land within a run, and not always before the first. */
    for (; !atomic_load(&self->done); usleep(500)) weft_context_cancel(self->context);
    return NULL;
}

static void check_cancelling(const weft_placer_options *wishes)
{
    weft_error error;
    int32_t tokens[LENGTH];
    random_tokens(5, tokens, LENGTH);
    weft_placer *placer = weft_placer_new(wishes, &error);
    ASSERT_MADE(placer);
    weft_model *model = weft_model_open(MODELS "llama", WEFT_OPTIONS(weft_model_options, .placer = placer), &error);
    canceller other = {weft_context_new(model, WEFT_OPTIONS(weft_context_options, F32_CACHE, .batch = 2), &error),
                       false};
    ASSERT_MADE(other.context);
    weft_model_free(model);
    weft_placer_free(placer);
    free(decode_all(other.context, 0, tokens, 10));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, &other), 0);
    weft_status status;
    while ((status = weft_context_decode(other.context, &(weft_span){0, tokens, LENGTH, 0}, 1, NULL, &error)) ==
           WEFT_OK)
        weft_sequence_trim(other.context, 0, 10, NULL);
    atomic_store(&other.done, true);
    pthread_join(thread, NULL);
    assert_int_equal(status, WEFT_CANCELLED);
    assert_int_equal(sequence_length(other.context, 0), 10);

    float *expected = alone(tokens, LENGTH), *logits = decode_all(other.context, 0, tokens + 10, LENGTH - 10);
    assert_rows_close(logits, expected + 10 * VOCABULARY, LENGTH - 10, TOLERANCE);
    free(expected);
    free(logits);
    weft_context_free(other.context);
}

TEST(a_cancelled_decode_commits_nothing)
{
    check_cancelling(NULL);
}

TEST(a_decode_is_cancelled_on_opencl_and_across_devices)
{
    weft_error error;
    const char *name = "opencl:0";
    if (weft_device_find(name, WEFT_OPTIONS(weft_device_info, .name = NULL), &error) != WEFT_OK)
        SKIP("%s", error.message);
    weft_device_options separate = {.size = sizeof separate, .settings = "separate_memory=1"};
    weft_placer_options wishes = {sizeof wishes, &name, 1, &separate, .offload_batch = 2};
    check_cancelling(&wishes);
    wishes.layers = 2;
    check_cancelling(&wishes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_batch_agrees_with_token_by_token),
        cmocka_unit_test(smaller_caches_stay_close),
        cmocka_unit_test(interleaved_sequences_agree_with_each_alone),
        cmocka_unit_test(a_refused_batch_changes_no_sequence),
        cmocka_unit_test(learned_positions_bound_each_sequence),
        cmocka_unit_test(a_cancelled_decode_commits_nothing),
        cmocka_unit_test(a_decode_is_cancelled_on_opencl_and_across_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
