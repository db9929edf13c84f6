/* A model's sizes and settings, whichever kind of file they came from. */
#ifndef WEFT_LLM_MODEL_CONFIG_H
#define WEFT_LLM_MODEL_CONFIG_H

#include "llm/model/checkpoint.h"

#include <weft/ops.h>

/* Keeps every product of sizes far from overflow. */
#define WEFT_LARGEST_SIZE (1 << 24)
#define WEFT_LARGEST_HEAD (1 << 14)

typedef enum weft_presence { WEFT_IF_PRESENT, WEFT_ALWAYS, WEFT_NEVER } weft_presence;

typedef enum weft_rope_scaling { WEFT_ROPE_UNSCALED, WEFT_ROPE_LINEAR, WEFT_ROPE_LLAMA3 } weft_rope_scaling;

typedef struct weft_rope_config {
    double base; /* 0 where positions are learned instead */
    int64_t width;
    int pairing; /* a weft_rope_pairing */
    int scaling; /* a weft_rope_scaling */
    double factor;
    double low_frequency_factor, high_frequency_factor;
    int64_t original_context;
    float *frequencies; /* the angle for each position of each of the `width` / 2 pairs */
} weft_rope_config;

typedef struct weft_config {
    int64_t layers, width, feed_forward, vocabulary, context;
    int64_t heads, key_heads, key_width, value_width;
    int64_t page_size; /* of the cache, in positions */
    bool learned_positions;
    double epsilon;
    int activation;                        /* a weft_unary_function */
    int attention_bias, feed_forward_bias; /* each a weft_presence */
    int tied;                              /* a weft_presence: whether the embedding may serve as the output head */
    weft_rope_config rope;
} weft_config;

/* Reads over the architecture's defaults in `config`, and refuses settings that weft would otherwise ignore. The
 * vocabulary stays 0 if the files leave it to the tensors. Release `rope.frequencies` with weft_free. */
weft_status weft_config_read(weft_config *config, const weft_checkpoint *checkpoint, weft_error *error);

/* Allocates `frequencies` and computes them from the other fields. */
weft_status weft_rope_compute_frequencies(weft_rope_config *rope, weft_error *error);

#endif
