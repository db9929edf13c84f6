/* The seeded models that `transformers` saved, and ways to compare their logits. */
#ifndef WEFT_TESTS_LLM_MODEL_FIXTURE_H
#define WEFT_TESTS_LLM_MODEL_FIXTURE_H

#include "support/test.h"

#include <weft/llm.h>

#define MODELS WEFT_SOURCE_DIR "/tests/reference/models/"
#define F32_CACHE .key_type = "f32", .value_type = "f32"

enum { VOCABULARY = 264, END_TOKEN = 256 };

/* A context that holds the only reference to its model. */
weft_context *open_context(const char *path, const weft_context_options *options);

/* Never END_TOKEN. */
void random_tokens(uint64_t seed, int32_t *tokens, size_t count);
/* Appends tokens to a sequence, and gives the logits after each. Release them with free. */
float *decode_all(weft_context *context, int32_t sequence, const int32_t *tokens, size_t count);
size_t sequence_length(const weft_context *context, int32_t sequence);

void assert_rows_close(const float *actual, const float *expected, size_t rows, float tolerance);

#endif
