/* Samplers: from logits to the next token. Part of libweft-llm. One thread at a time uses a sampler. */
#ifndef WEFT_SAMPLER_H
#define WEFT_SAMPLER_H

#include <weft/error.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_sampler weft_sampler;

/* The stages, in the order that they run. A zero field leaves its stage out, so NULL options are greedy. */
typedef struct weft_sampler_options {
    size_t size;
    const int32_t *banned; /* tokens that are never picked, such as the end tokens; copied */
    size_t banned_count;
    float repeat_penalty;  /* divides a recent token's logit, or multiplies it if negative; 1 changes nothing */
    int32_t repeat_window; /* how many accepted tokens are recent; -1 for all */
    int32_t top_k;         /* keep this many of the likeliest; negative keeps all */
    float top_p;           /* keep the fewest whose probabilities, among those left, reach this; at most 1 */
    float min_p;           /* keep those at least this share as likely as the likeliest; at most 1 */
    float temperature; /* divides the logits that are left; 0 or less picks the likeliest, and of equals the first */
    uint64_t seed;     /* the same seed, 0 too, and the same logits give the same tokens */
} weft_sampler_options;

/* Fills as much of `options` as its `size` says with llama.cpp's defaults: a penalty of 1 over 64 tokens, top-k 40,
 * top-p 0.95, min-p 0.05 and temperature 0.8. The seed is new at each call. Any thread. */
WEFT_API void weft_sampler_fill_defaults(weft_sampler_options *options);

/* The same as a value. It is inline, since only the caller knows how large its options are. */
static inline weft_sampler_options weft_sampler_defaults(void)
{
    weft_sampler_options options;
    options.size = sizeof options;
    weft_sampler_fill_defaults(&options);
    return options;
}

/* A sampler for rows of `token_count` logits. WEFT_INVALID names an option that is out of range. */
WEFT_API weft_sampler *weft_sampler_new(int32_t token_count, const weft_sampler_options *options, weft_error *error);
WEFT_API void weft_sampler_free(weft_sampler *sampler);

/* Picks a token and accepts it. Allocates nothing. A logit of NaN or -infinity is never picked, and those of +infinity
 * share all the probability. WEFT_INVALID if no token can be picked. */
WEFT_API weft_status weft_sampler_pick(weft_sampler *sampler, const float *logits, int32_t *token, weft_error *error);
/* Counts tokens that were not picked here, such as a prompt's, as recent. WEFT_INVALID, with none of them counted, if
 * one is outside the vocabulary. */
WEFT_API weft_status weft_sampler_accept(weft_sampler *sampler, const int32_t *tokens, size_t count, weft_error *error);
/* Forgets the accepted tokens and goes back to the seed. */
WEFT_API void weft_sampler_reset(weft_sampler *sampler);

WEFT_END_DECLARATIONS

#endif
