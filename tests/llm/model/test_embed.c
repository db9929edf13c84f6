/* The seeded BERT's embeddings agree with what `transformers` recorded, however its texts are batched. */
#include "fixture.h"

#include "base/memory.h"

#include <weft/safetensors.h>

#include <math.h>
#include <stdio.h>

#define ENCODERS WEFT_SOURCE_DIR "/tests/reference/encoders/"
#define EMBEDDER(...) WEFT_OPTIONS(weft_embedder_options, __VA_ARGS__)

enum { TEXTS = 11, WIDTH = 32, LONG_TEXT = 9 };

static weft_passage passages[TEXTS];

static int read_texts(void **state)
{
    static char lines[TEXTS][2000];
    (void)state;
    FILE *file = fopen(ENCODERS "texts.txt", "r");
    REQUIRE(file);
    for (size_t i = 0; i < TEXTS; i++) {
        REQUIRE(fgets(lines[i], sizeof lines[i], file));
        passages[i] = (weft_passage){lines[i], strcspn(lines[i], "\n")};
    }
    return fclose(file);
}

static void check(weft_model *model, weft_embedder_options options, const char *name)
{
    weft_error error;
    float vectors[TEXTS][WIDTH];
    size_t counts[TEXTS];
    options.size = sizeof options;
    options.parse_special = true;
    weft_embedder *embedder = weft_embedder_new(model, &options, &error);
    ASSERT_MADE(embedder);
    ASSERT_OK(weft_embed(embedder, passages, TEXTS, vectors[0], counts, &error));
    assert_int_equal(weft_embedder_describe(embedder)->longest, 150);
    assert_int_equal(counts[1], 2);
    assert_true(counts[LONG_TEXT] > 150);

    weft_safetensors *file = weft_safetensors_open(ENCODERS "expected.safetensors", &error);
    ASSERT_MADE(file);
    const float(*expected)[WIDTH] = weft_safetensors_find(file, name, &error)->data;
    for (size_t text = 0; text < TEXTS; text++) {
        float squares = 0;
        for (size_t i = 0; i < WIDTH; i++) squares += expected[text][i] * expected[text][i];
        for (size_t i = 0; i < WIDTH; i++) {
            float actual = vectors[text][i] * (options.no_normalize ? 1 : sqrtf(squares));
            if (!(fabsf(actual - expected[text][i]) < 1e-4F))
                FAIL("%s of text %zu: %g is not %g", name, text, actual, expected[text][i]);
        }
    }
    weft_safetensors_close(file);
    weft_embedder_free(embedder);
}

TEST(each_pooling_agrees_with_transformers_in_any_batch)
{
    weft_error error;
    weft_model *model = weft_model_open(ENCODERS "bert", NULL, &error);
    ASSERT_MADE(model);
    check(model, (weft_embedder_options){0}, "mean");
    check(model, (weft_embedder_options){.no_normalize = true, .batch = 1}, "mean");
    check(model, (weft_embedder_options){.pooling = WEFT_EMBED_CLS, .no_normalize = true, .batch = 170}, "cls");
    check(model, (weft_embedder_options){.pooling = WEFT_EMBED_LAST, .no_pack = true}, "last");
    weft_model_free(model);
}

TEST(an_opencl_device_agrees_too)
{
    weft_error error;
    weft_device_info device = {.size = sizeof device};
    if (WEFT_EMULATED || weft_device_find("opencl", &device, &error) != WEFT_OK) SKIP("there is no OpenCL device");
    weft_placer *placer = weft_placer_new(
        WEFT_OPTIONS(weft_placer_options, .devices = (const char *[]){"opencl"}, .device_count = 1), &error);
    weft_model *model = weft_model_open(ENCODERS "bert", WEFT_OPTIONS(weft_model_options, .placer = placer), &error);
    ASSERT_MADE(model);
    check(model, (weft_embedder_options){0}, "mean");
    weft_model_free(model);
    weft_placer_free(placer);
}

TEST(wrong_calls_are_refused)
{
    weft_error error;
    weft_model *encoder = weft_model_open(ENCODERS "bert", NULL, &error),
               *decoder = weft_model_open(MODELS "llama", NULL, &error);
    assert_null(weft_embedder_new(decoder, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "a llama model generates text");
    assert_null(weft_context_new(encoder, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "gives embeddings");
    ASSERT_FAILS(weft_model_export(encoder, "/absent/bert.weft", NULL, &error), WEFT_INVALID, "gives embeddings");
    assert_null(weft_embedder_new(encoder, EMBEDDER(.longest = 161), &error));
    ASSERT_ERROR(WEFT_INVALID, "from 3 to 160 tokens, not 161");
    assert_null(weft_embedder_new(encoder, EMBEDDER(.pooling = 4), &error));
    ASSERT_ERROR(WEFT_INVALID, "a known pooling");
    assert_null(weft_embedder_new(encoder, EMBEDDER(.batch = INT32_MAX), &error));
    ASSERT_ERROR(WEFT_INVALID, "at most 65536 tokens");
    weft_embedder *embedder = weft_embedder_new(encoder, NULL, &error);
    weft_model_free(encoder);
    ASSERT_OK(weft_embed(embedder, NULL, 0, NULL, NULL, &error));
    ASSERT_FAILS(weft_embed(embedder, passages, 1, NULL, NULL, &error), WEFT_INVALID, "NULL");
    weft_embedder_free(embedder);
    weft_model_free(decoder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pooling_agrees_with_transformers_in_any_batch),
        cmocka_unit_test(an_opencl_device_agrees_too),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, read_texts, NULL);
}
