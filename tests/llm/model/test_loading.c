/* Loading: shared weights, progress and bad options. */
#include "fixture.h"
#include "support/allocations.h"
#include "support/scratch.h"

#include <unistd.h>

typedef struct watcher {
    uint64_t most_done;
    bool cancels;
} watcher;

static bool watch(void *user, const char *what, uint64_t done, uint64_t total)
{
    watcher *self = user;
    REQUIRE(what && done <= total);
    if (done > self->most_done) self->most_done = done;
    return !self->cancels;
}

/* GPT-2's matrices are copied as they load, so a context that loaded its own would see them change in the file. */
TEST(a_second_context_shares_the_weights_and_outlives_the_first)
{
    weft_error error;
    watcher load = {0};
    size_t bytes = 0;
    int32_t tokens[8];
    random_tokens(1, tokens, 8);
    REQUIRE(symlink(MODELS "gpt2/config.json", scratch_path("config.json")) == 0);
    REQUIRE(symlink(MODELS "gpt2/model.safetensors", scratch_path("original")) == 0);
    char *file = scratch_read("original", &bytes);
    scratch_write("model.safetensors", file, bytes);
    weft_model *model = weft_model_open(scratch_path("."), NULL, &error);
    weft_context *first =
        weft_context_new(model, WEFT_OPTIONS(weft_context_options, .progress = {watch, &load}), &error);
    ASSERT_MADE(first);
    assert_true(load.most_done >= weft_model_describe(model)->weight_bytes);
    float *expected = decode_all(first, 0, tokens, 8);

    memset(file + 4000, 0, 4000); /* within the first layer's c_attn.weight */
    scratch_write("model.safetensors", file, bytes);
    weft_context *second = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 16), &error);
    ASSERT_MADE(second);
    weft_context_free(first);
    weft_model_free(model);
    weft_context *unrelated = open_context(scratch_path("."), NULL);
    float *shared = decode_all(second, 0, tokens, 8), *changed = decode_all(unrelated, 0, tokens, 8);
    assert_rows_close(shared, expected, 8, 0);
    assert_memory_not_equal(changed, expected, VOCABULARY * sizeof(float));
    free(file);
    free(expected);
    free(shared);
    free(changed);
    weft_context_free(second);
    weft_context_free(unrelated);
}

static void copy_in(const char *path, const char *name)
{
    size_t bytes = 0;
    REQUIRE(symlink(path, scratch_path("link")) == 0);
    char *file = scratch_read("link", &bytes);
    REQUIRE(unlink(scratch_path("link")) == 0);
    scratch_write(name, file, bytes);
    free(file);
}

/* Touching a mapped page past the end of its file would end the process. */
TEST(without_mapping_the_file_is_needed_only_while_loading)
{
    weft_error error;
    const int32_t tokens[] = {3, 1, 4};
    scratch_folder("read");
    copy_in(MODELS "llama/config.json", "read/config.json");
    copy_in(MODELS "llama/model.safetensors", "read/model.safetensors");
    weft_model *model =
        weft_model_open(scratch_path("read"), WEFT_OPTIONS(weft_model_options, .no_mmap = true), &error);
    weft_context *read = weft_context_new(model, NULL, &error), *mapped = open_context(MODELS "llama", NULL);
    ASSERT_MADE(read);
    REQUIRE(truncate(scratch_path("read/model.safetensors"), 0) == 0);
    float *logits = decode_all(read, 0, tokens, 3), *expected = decode_all(mapped, 0, tokens, 3);
    assert_rows_close(logits, expected, 3, 0);
    weft_context *sharing = weft_context_new(model, NULL, &error);
    ASSERT_MADE(sharing);
    ASSERT_OK(weft_sequence_save(read, 0, scratch_path("sequence"), &error));
    ASSERT_OK(weft_sequence_restore(mapped, 0, scratch_path("sequence"), &error));
    ASSERT_OK(weft_sequence_restore(sharing, 0, scratch_path("sequence"), &error));
    weft_context_free(sharing);
    weft_context_free(read);
    assert_null(weft_context_new(model, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "cut short");
    free(logits);
    free(expected);
    weft_context_free(mapped);
    weft_model_free(model);
}

TEST(a_failed_context_leaves_the_model_usable)
{
    weft_error error;
    weft_model *model = weft_model_open(MODELS "llama", NULL, &error);
    ASSERT_MADE(model);
    const struct {
        weft_context_options *options;
        weft_status code;
        const char *words;
    } cases[] = {
        {WEFT_OPTIONS(weft_context_options, .progress = {watch, &(watcher){.cancels = true}}), WEFT_CANCELLED,
         "cancel"},
        {WEFT_OPTIONS(weft_context_options, .capacity = -1), WEFT_INVALID, "not negative"},
        {WEFT_OPTIONS(weft_context_options, .sequences = INT32_MAX), WEFT_INVALID, "at most 65536 sequences"},
        {WEFT_OPTIONS(weft_context_options, .capacity = INT64_MAX), WEFT_NO_MEMORY, "memory"},
        {WEFT_OPTIONS(weft_context_options, .key_type = "f8"), WEFT_INVALID, "\"f8\" is no type"},
        {WEFT_OPTIONS(weft_context_options, .value_type = "q8_0"), WEFT_INVALID, "multiple of 32, not 8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_null(weft_context_new(model, cases[i].options, &error));
        ASSERT_ERROR(cases[i].code, cases[i].words);
    }
    weft_context *context = weft_context_new(model, NULL, &error);
    ASSERT_MADE(context);
    weft_context_free(context);
    weft_model_free(model);
}

TEST(a_missing_model_keeps_its_error)
{
    weft_error error;
    assert_null(weft_context_new(weft_model_open(MODELS "absent.gguf", NULL, &error), NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "absent.gguf");
    assert_null(weft_model_open(MODELS "absent.gguf", NULL, NULL));
    assert_null(weft_model_open(NULL, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "path");
}

TEST(decoding_allocates_nothing)
{
    int32_t tokens[200];
    random_tokens(2, tokens, 200);
    start_counting_allocations();
    weft_context *context = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, .batch = 64));
    long before = allocations_made();
    free(decode_all(context, 0, tokens, 200));
    assert_int_equal(allocations_made(), before);
    weft_context_free(context);
    stop_counting_allocations();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_context_shares_the_weights_and_outlives_the_first),
        cmocka_unit_test(without_mapping_the_file_is_needed_only_while_loading),
        cmocka_unit_test(a_failed_context_leaves_the_model_usable),
        cmocka_unit_test(a_missing_model_keeps_its_error),
        cmocka_unit_test(decoding_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
