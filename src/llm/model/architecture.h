/* What describes an architecture: its forward pass, its defaults and the names of its tensors. */
#ifndef WEFT_LLM_MODEL_ARCHITECTURE_H
#define WEFT_LLM_MODEL_ARCHITECTURE_H

#include "llm/model/config.h"

/* A part has a weight, and perhaps a bias. Each layer has its own of those from WEFT_ATTENTION_NORM on. */
typedef enum weft_part {
    WEFT_TOKEN_EMBEDDING,
    WEFT_POSITION_EMBEDDING,
    WEFT_ROPE_DIVISORS,
    WEFT_OUTPUT_NORM,
    WEFT_OUTPUT_HEAD,
    WEFT_ATTENTION_NORM,
    WEFT_QUERY,
    WEFT_KEY,
    WEFT_VALUE,
    WEFT_QUERY_KEY_VALUE,
    WEFT_ATTENTION_OUTPUT,
    WEFT_FEED_FORWARD_NORM,
    WEFT_GATE,
    WEFT_UP,
    WEFT_DOWN,
    WEFT_PART_COUNT
} weft_part;

/* How transformers names the tensors. GGUF's names are the same for every architecture. */
typedef struct weft_folder_names {
    const char *body;   /* before all but the output head, unless the model was saved without one */
    const char *layers; /* before a layer's number */
    const char *parts[WEFT_PART_COUNT];
    const char *buffers[4]; /* endings of tensors that old versions saved, and that hold nothing learned */
    bool transposed;        /* the layers' matrices are [inputs, outputs] */
} weft_folder_names;

struct weft_network;

typedef struct weft_architecture {
    const char *name;
    weft_value (*logits)(struct weft_network *network);
    weft_config defaults;
    const weft_folder_names *folder;
} weft_architecture;

extern const weft_architecture weft_gpt2;
extern const weft_architecture weft_llama;

#endif
