/* An exported model is the model that it came from. */
#include "fixture.h"
#include "support/graphs.h"
#include "support/scratch.h"

#include <weft/weft.h>

enum { LONGEST = 300 };

static const char *exported(const char *source, const weft_export_options *options)
{
    weft_error error;
    weft_model *model = weft_model_open(source, NULL, &error);
    ASSERT_MADE(model);
    ASSERT_OK(weft_model_export(model, scratch_path("model.weft"), options, &error));
    weft_model_free(model);
    return scratch_path("model.weft");
}

/* Each run extends its sequence's cache. Frees both contexts. A tolerance of 0 asks for the same bits. */
static void assert_alike(weft_context *source, weft_context *file, float tolerance)
{
    static const size_t counts[] = {1, 7, 300, 1, 1, 7};
    const weft_context_info *info = weft_context_describe(source);
    REQUIRE(info->longest == weft_context_describe(file)->longest);
    for (size_t run = 0; run < sizeof counts / sizeof *counts; run++) {
        int32_t tokens[LONGEST], sequence = (int32_t)run % info->sequences;
        size_t count = counts[run] < (size_t)info->longest ? counts[run] : 180; /* GPT-2 here has 200 positions */
        random_tokens(run, tokens, count);
        float *expected = decode_all(source, sequence, tokens, count);
        float *actual = decode_all(file, sequence, tokens, count);
        if (tolerance > 0) assert_rows_close(actual, expected, count, tolerance);
        else assert_memory_equal(actual, expected, count * VOCABULARY * sizeof(float));
        free(expected);
        free(actual);
    }
    weft_context_free(source);
    weft_context_free(file);
}

TEST(logits_keep_their_bits_at_any_batch_position_and_context)
{
    static const char *const sources[] = {MODELS "llama", MODELS "llama3", MODELS "llama-biased", MODELS "gpt2"};
    static const weft_context_options settings[] = {
        {.size = sizeof *settings, .capacity = 320},
        {.size = sizeof *settings, .capacity = 900, .batch = 33, .sequences = 3, .no_pack = true},
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        const char *path = exported(sources[i], NULL);
        for (int j = 0; j < 2; j++)
            assert_alike(open_context(sources[i], &settings[j]), open_context(path, &settings[j]), 0);
    }
}

TEST(logits_on_opencl_are_close)
{
    weft_error error;
    weft_device *device = weft_device_open("opencl:0", NULL, &error);
    if (!device) SKIP("no OpenCL device: %s", error.message);
    weft_device_release(device);
    weft_placer *placer =
        weft_placer_new(WEFT_OPTIONS(weft_placer_options, .devices = (const char *[]){"opencl:0"}, .device_count = 1,
                                     .layers = WEFT_ALL_LAYERS, .offload_batch = WEFT_NO_OFFLOAD),
                        &error);
    ASSERT_MADE(placer);
    for (const char *const *source = (const char *[]){MODELS "llama", MODELS "gpt2", NULL}; *source; source++) {
        const char *path = exported(*source, WEFT_OPTIONS(weft_export_options, F32_CACHE));
        weft_model *model = weft_model_open(path, WEFT_OPTIONS(weft_model_options, .placer = placer), &error);
        const weft_context_options *options = WEFT_OPTIONS(weft_context_options, .capacity = 320, F32_CACHE);
        weft_context *context = weft_context_new(model, options, &error);
        ASSERT_MADE(context);
        REQUIRE(weft_context_describe(context)->device_layers > 0);
        weft_model_free(model);
        assert_alike(open_context(*source, options), context, 1e-3F);
    }
    weft_placer_free(placer);
}

TEST(the_kept_model_of_version_1_still_runs)
{
    const weft_context_options *options = WEFT_OPTIONS(weft_context_options, .capacity = 320, F32_CACHE);
    assert_alike(open_context(MODELS "llama", options),
                 open_context(WEFT_SOURCE_DIR "/tests/archive/version1/llama.weft", options), 1e-4F);
}

/* Runs a file with only libweft. */
static void run_by_defaults(const weft_archive *archive, weft_tensors given, weft_tensor logits)
{
    weft_error error;
    const weft_archive_info *info = weft_archive_describe(archive);
    weft_arguments *all = weft_archive_complete(archive, given, NULL, 0, &error);
    ASSERT_MADE(all);
    weft_plan_options options = {sizeof options, .ranges = all->ranges, .range_count = all->range_count};
    weft_plan *plan = weft_plan_new(info->graph, &options, &error);
    ASSERT_MADE(plan);
    weft_session *session = started(plan, info->weights);
    ASSERT_OK(weft_run(session, all->inputs, WEFT_TENSORS(logits), &error));
    weft_session_free(session);
    weft_arguments_free(all);
}

TEST(tokens_alone_give_logits_for_every_token)
{
    static float logits[LONGEST * VOCABULARY];
    int32_t tokens[LONGEST];
    random_tokens(5, tokens, LONGEST);
    for (const char *const *source = (const char *[]){MODELS "llama", MODELS "gpt2", NULL}; *source; source++) {
        weft_archive *archive = weft_archive_open(exported(*source, NULL), NULL, NULL);
        for (const int64_t *count = (const int64_t[]){1, 7, 128, 129, 200, 0}; *count; count++) {
            run_by_defaults(archive, WEFT_TENSORS(TENSOR("tokens", WEFT_I32, tokens, *count)),
                            OUTPUT("logits", logits));
            weft_context *context = open_context(*source, WEFT_OPTIONS(weft_context_options, .no_pack = true));
            float *expected = decode_all(context, 0, tokens, (size_t)*count);
            assert_memory_equal(logits, expected, (size_t)*count * VOCABULARY * sizeof(float));
            free(expected);
            weft_context_free(context);
        }
        weft_archive_close(archive);
    }
}

TEST(the_description_and_the_tokenizer_carry_over)
{
    weft_error error;
    size_t counts[2];
    weft_model *models[] = {weft_model_open(MODELS "llama3", NULL, NULL),
                            weft_model_open(exported(MODELS "llama3", NULL), NULL, NULL)};
    const weft_model_info *a = weft_model_describe(models[0]), *b = weft_model_describe(models[1]);
    assert_string_equal(b->architecture, a->architecture);
    assert_memory_equal(&b->layers, &a->layers, sizeof *a - offsetof(weft_model_info, layers));
    int32_t *tokens[2];
    for (int i = 0; i < 2; i++) {
        const weft_tokenizer *tokenizer = weft_model_tokenizer(models[i], &error);
        ASSERT_MADE(tokenizer);
        REQUIRE(weft_token_is_end(tokenizer, END_TOKEN));
        tokens[i] = weft_tokenizer_encode(tokenizer, "the théâtre", 13, NULL, &counts[i], &error);
    }
    REQUIRE(counts[0] == counts[1] && memcmp(tokens[0], tokens[1], counts[0] * sizeof(int32_t)) == 0);
    for (int i = 0; i < 2; i++) {
        weft_free(tokens[i]);
        weft_model_free(models[i]);
    }
}

TEST(a_graph_that_contradicts_its_sizes_is_refused)
{
    weft_error error;
    weft_gguf_entry entries[32];
    weft_archive *archive = weft_archive_open(exported(MODELS "llama", NULL), NULL, NULL);
    const weft_archive_info *info = weft_archive_describe(archive);
    uint64_t more = VOCABULARY + 1;
    REQUIRE(info->metadata.count <= 32);
    for (size_t i = 0; i < info->metadata.count; i++) {
        entries[i] = info->metadata.items[i];
        if (strcmp(entries[i].key, "llm.vocabulary") == 0) entries[i].value.items = &more;
    }
    const char *path = scratch_path("odd.weft");
    weft_save_options options = {sizeof options, info->weights, .metadata = {entries, info->metadata.count}};
    ASSERT_OK(weft_archive_save(path, info->graph, &options, &error));
    REQUIRE(!weft_model_open(path, NULL, &error));
    ASSERT_ERROR(WEFT_CORRUPT, "\"logits\" of F32 [wanted, 265]");
    weft_archive_close(archive);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logits_keep_their_bits_at_any_batch_position_and_context),
        cmocka_unit_test(logits_on_opencl_are_close),
        cmocka_unit_test(the_kept_model_of_version_1_still_runs),
        cmocka_unit_test(tokens_alone_give_logits_for_every_token),
        cmocka_unit_test(the_description_and_the_tokenizer_carry_over),
        cmocka_unit_test(a_graph_that_contradicts_its_sizes_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
