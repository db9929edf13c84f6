/* The sequence fuzzer's first inputs: saved sequences that fit its context, and some too long. */
#include "fuzz/seeds.h"

#include <weft/llm.h>

void write_seeds(void)
{
    weft_error error;
    weft_model *model = weft_model_open(WEFT_SOURCE_DIR "/tests/reference/models/llama", NULL, &error);
    weft_context *context = weft_context_new(model, NULL, &error);
    ASSERT_MADE(context);
    for (int32_t count = 0; count <= 10; count++) {
        ASSERT_OK(weft_sequence_save(context, 0, next_seed_path(), &error));
        ASSERT_OK(weft_context_decode(context, &(weft_span){.tokens = &count, .count = 1}, 1, NULL, &error));
    }
    weft_context_free(context);
    weft_model_free(model);
}
