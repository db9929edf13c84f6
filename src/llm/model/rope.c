/* The frequencies of rotary position embedding, with the scalings that stretch a context. */
#include "llm/model/config.h"

#include <weft/runtime.h>

#include <math.h>

/* Llama 3 slows the waves that turn seldom within the original context, keeps those that turn often, and blends the
 * ones between. */
static double llama3_frequency(const weft_rope_config *rope, double frequency)
{
    double turns = (double)rope->original_context * frequency / (2 * M_PI);
    if (turns >= rope->high_frequency_factor) return frequency;
    if (turns <= rope->low_frequency_factor) return frequency / rope->factor;
    double kept = (turns - rope->low_frequency_factor) / (rope->high_frequency_factor - rope->low_frequency_factor);
    return frequency * (kept + (1 - kept) / rope->factor);
}

weft_status weft_rope_compute_frequencies(weft_rope_config *rope, weft_error *error)
{
    rope->frequencies = weft_allocate((size_t)rope->width / 2, sizeof(float), error);
    if (!rope->frequencies) return WEFT_NO_MEMORY;
    for (int64_t pair = 0; pair < rope->width / 2; pair++) {
        double frequency = pow(rope->base, -2.0 * (double)pair / (double)rope->width);
        if (rope->scaling == WEFT_ROPE_LINEAR) frequency /= rope->factor;
        if (rope->scaling == WEFT_ROPE_LLAMA3) frequency = llama3_frequency(rope, frequency);
        rope->frequencies[pair] = (float)frequency;
    }
    return WEFT_OK;
}
