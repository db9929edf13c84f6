/* What the tests of models share. */
#include "fixture.h"

#include <math.h>

weft_context *open_context(const char *path, const weft_context_options *options)
{
    weft_error error;
    weft_model *model = weft_model_open(path, NULL, &error);
    weft_context *context = weft_context_new(model, options, &error);
    weft_model_free(model);
    ASSERT_MADE(context);
    return context;
}

void random_tokens(uint64_t seed, int32_t *tokens, size_t count)
{
    test_random random = {seed};
    for (size_t i = 0; i < count; i++) tokens[i] = (int32_t)random_between(&random, 0, END_TOKEN - 1);
}

float *decode_all(weft_context *context, int32_t sequence, const int32_t *tokens, size_t count)
{
    weft_error error;
    float *logits = malloc(count * VOCABULARY * sizeof(float));
    REQUIRE(logits);
    ASSERT_OK(weft_context_decode(context, &(weft_span){sequence, tokens, count, count}, 1, logits, &error));
    return logits;
}

size_t sequence_length(const weft_context *context, int32_t sequence)
{
    size_t length = 0;
    weft_sequence_tokens(context, sequence, &length);
    return length;
}

void assert_rows_close(const float *actual, const float *expected, size_t rows, float tolerance)
{
    for (size_t i = 0; i < rows * VOCABULARY; i++)
        if (!(fabsf(actual[i] - expected[i]) <= tolerance))
            FAIL("row %zu, token %zu: %g is not %g", i / VOCABULARY, i % VOCABULARY, actual[i], expected[i]);
}
