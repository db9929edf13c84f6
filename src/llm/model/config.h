/* A model's sizes and settings, whichever kind of file they came from. */
#ifndef WEFT_LLM_MODEL_CONFIG_H
#define WEFT_LLM_MODEL_CONFIG_H

#include "llm/model/checkpoint.h"

#include <weft/ops.h>

/* Keeps every product of sizes far from overflow. */
#define WEFT_LARGEST_SIZE (1 << 24)
#define WEFT_LARGEST_HEAD (1 << 14)
#define WEFT_MOST_BLOCKS (1 << 12)

typedef enum weft_presence { WEFT_IF_PRESENT, WEFT_ALWAYS, WEFT_NEVER } weft_presence;

/* Groups of settings that only some architectures have. */
typedef enum weft_feature {
    WEFT_HAS_ATTENTION_BIAS = 1 << 0,
    WEFT_HAS_FEED_FORWARD_BIAS = 1 << 1,
    WEFT_HAS_WINDOW = 1 << 2,
    WEFT_HAS_WINDOW_SWITCH = 1 << 3, /* the window counts only if it is turned on */
    WEFT_HAS_FULL_START = 1 << 4,    /* the first layers have no window */
    WEFT_HAS_LOCAL_LAYERS = 1 << 5,  /* layers with a window alternate with the others, and have their own rope */
    WEFT_HAS_EXPERTS = 1 << 6,
    WEFT_HAS_RAW_ROUTING = 1 << 7, /* the chosen experts' shares need not sum to 1 */
    WEFT_HAS_SCALES = 1 << 8,      /* of attention, and a cap on the logits */
    WEFT_HAS_PARTIAL_ROPE = 1 << 9,
    WEFT_HAS_ROPE_DIVISORS = 1 << 10,  /* as a tensor of a GGUF */
    WEFT_HAS_OWN_ACTIVATION = 1 << 11, /* under another key, beside which the usual one means nothing */
    WEFT_HAS_LONG_ROPE = 1 << 12,
    WEFT_HAS_FREE_HEADS = 1 << 13, /* whose width need not be the model's over their number */
    WEFT_IS_ENCODER = 1 << 20,
} weft_feature;

typedef enum weft_rope_scaling {
    WEFT_ROPE_UNSCALED,
    WEFT_ROPE_LINEAR,
    WEFT_ROPE_LLAMA3,
    WEFT_ROPE_YARN,
    WEFT_ROPE_LONG, /* each pair has one divisor for short contexts and one for long ones */
} weft_rope_scaling;

enum { WEFT_YARN_FAST_TURNS = 32, WEFT_YARN_SLOW_TURNS = 1 };

typedef struct weft_rope_config {
    double base; /* 0 where there is no such rope */
    int64_t width;
    double share; /* of a head, which is how a folder gives the width */
    int pairing;  /* a weft_rope_pairing */
    int scaling;  /* a weft_rope_scaling */
    double factor;
    int64_t original_context;
    double low_frequency_factor, high_frequency_factor; /* llama3's */
    double fast_turns, slow_turns;                      /* YaRN's, as are the next three */
    int whole_pairs;                                    /* a weft_presence: whether its ramp's ends are rounded */
    double magnitude_slope, dividing_slope;
    double magnitude;                      /* of the cosines and sines */
    float *frequencies;                    /* the angle for each position of each of the `width` / 2 pairs */
    float *long_divisors, *short_divisors; /* of a folder's WEFT_ROPE_LONG; they follow `frequencies` in its memory */
} weft_rope_config;

typedef struct weft_window_config {
    int64_t size;        /* how many positions a token sees, itself too; 0 for all of them */
    int enabled;         /* a weft_presence */
    int64_t first_layer; /* that has it */
    int64_t period;      /* if not 0, the last of each so many layers lacks it */
    bool *layers;        /* which have it, in the end; NULL if none has */
} weft_window_config;

typedef struct weft_config {
    int64_t layers, width, feed_forward, vocabulary, context;
    int64_t heads, key_heads, key_width, value_width;
    int64_t experts, chosen_experts, expert_width; /* all 0 without experts */
    int normalized_routing;                        /* a weft_presence */
    int64_t page_size;                             /* of the cache, in positions */
    bool learned_positions;
    bool is_encoder;      /* it has no cache and no logits, and the next two count */
    int pooling;          /* a weft_embed_pooling */
    int64_t longest_text; /* in tokens */
    double epsilon;
    double score_variance; /* attention divides its scores by the root of this, or if it is 0, of the key width */
    double logit_cap;      /* 0 for none */
    int activation;        /* a weft_unary_function */
    int attention_bias, attention_output_bias, feed_forward_bias; /* each a weft_presence */
    int tied; /* a weft_presence: whether the embedding may serve as the output head */
    weft_window_config window;
    weft_rope_config rope;
    weft_rope_config local_rope; /* for the layers with a window, if it has a base */
} weft_config;

struct weft_architecture;

/* Refuses settings that weft would otherwise ignore. The vocabulary stays 0 if the files leave it to the tensors. Clear
 * the settings after a failure too. */
weft_status weft_config_read(weft_config *config, const struct weft_architecture *architecture,
                             const weft_checkpoint *checkpoint, weft_error *error);
void weft_config_clear(weft_config *config);

static inline bool weft_layer_has_window(const weft_config *config, int64_t layer)
{
    return config->window.layers && config->window.layers[layer];
}

/* weft_config_read's part for `rope` and `local_rope`. */
weft_status weft_config_read_ropes(weft_config *config, const weft_checkpoint *checkpoint, unsigned features,
                                   weft_error *error);
/* The frequency of a pair before any scaling, and the magnitude that the scaling implies in a GGUF. */
double weft_rope_plain_frequency(const weft_rope_config *rope, int64_t pair);
double weft_rope_gguf_magnitude(const weft_rope_config *rope);

#endif
