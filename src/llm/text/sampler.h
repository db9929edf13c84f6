/* What the rest of the library asks of a sampler. */
#ifndef WEFT_LLM_TEXT_SAMPLER_H
#define WEFT_LLM_TEXT_SAMPLER_H

#include <weft/sampler.h>

/* How many logits a pick reads. */
int32_t weft_sampler_token_count(const weft_sampler *sampler);

#endif
