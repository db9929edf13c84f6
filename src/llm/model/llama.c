/* Llama (Touvron et al., 2023): RMS norms before each block, rotary positions, grouped queries and SwiGLU. Mistral adds
 * a sliding window, Mixtral experts, and Qwen2 biases on the queries, keys and values. */
#include "llm/model/network.h"

weft_value weft_llama_pass(weft_network *network, weft_network_block *attention, weft_network_block *feed_forward)
{
    weft_value x = weft_embed_tokens(network);
    while (weft_next_layer(network)) {
        x = weft_residual(network, x, attention(network, weft_rms_normalize(network, x, WEFT_ATTENTION_NORM)));
        x = weft_residual(network, x, feed_forward(network, weft_rms_normalize(network, x, WEFT_FEED_FORWARD_NORM)));
    }
    return weft_unembed(network, weft_rms_normalize(network, x, WEFT_OUTPUT_NORM));
}

weft_value weft_rotary_attention(weft_network *network, weft_value x)
{
    return weft_attend(network, weft_rotate(network, weft_project_heads(network, x)));
}

static weft_value logits(weft_network *network)
{
    return weft_llama_pass(network, weft_rotary_attention, weft_gated_or_experts);
}

static const weft_folder_names names = {
    .prefixes = {"model."},
    WEFT_USUAL_NAMES,
    .parts[WEFT_FEED_FORWARD_NORM] = "post_attention_layernorm",
    .parts[WEFT_ROUTER] = "block_sparse_moe.gate",
    .parts[WEFT_EXPERT_GATE] = "block_sparse_moe.experts.#.w1",
    .parts[WEFT_EXPERT_UP] = "block_sparse_moe.experts.#.w3",
    .parts[WEFT_EXPERT_DOWN] = "block_sparse_moe.experts.#.w2",
};

/* GGUF calls all three "llama", and interleaves the two halves of each head of their queries and keys. */
#define LLAMA_FAMILY                                                                                                   \
    .gguf_name = "llama", .logits = logits, .folder = &names,                                                          \
    .gguf_features = WEFT_HAS_EXPERTS | WEFT_HAS_ROPE_DIVISORS | WEFT_HAS_LONG_ROPE | WEFT_HAS_FREE_HEADS |            \
                     WEFT_HAS_ATTENTION_BIAS | WEFT_HAS_FEED_FORWARD_BIAS

const weft_architecture weft_llama = {
    .model_types = {"llama"},
    LLAMA_FAMILY,
    .folder_features = WEFT_HAS_ATTENTION_BIAS | WEFT_HAS_FEED_FORWARD_BIAS,
    .defaults = {.context = 2048,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_ADJACENT}},
};

const weft_architecture weft_mistral = {
    .model_types = {"mistral"},
    LLAMA_FAMILY,
    .folder_features = WEFT_HAS_WINDOW,
    .defaults = {.context = 131072,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .window.size = 4096,
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_ADJACENT}},
};

const weft_architecture weft_mixtral = {
    .model_types = {"mixtral"},
    LLAMA_FAMILY,
    .folder_features = WEFT_HAS_WINDOW | WEFT_HAS_EXPERTS,
    .defaults = {.context = 131072,
                 .experts = 8,
                 .chosen_experts = 2,
                 .epsilon = 1e-5,
                 .activation = WEFT_SILU,
                 .rope = {.base = 1e6, .pairing = WEFT_ROPE_ADJACENT}},
};

static void settle_qwen2(weft_config *config, bool is_gguf)
{
    if (!is_gguf) config->attention_bias = WEFT_ALWAYS;
}

const weft_architecture weft_qwen2 = {
    .model_types = {"qwen2"},
    .gguf_name = "qwen2",
    .logits = logits,
    .folder_features = WEFT_HAS_WINDOW | WEFT_HAS_WINDOW_SWITCH | WEFT_HAS_FULL_START,
    .defaults = {.context = 32768,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .window = {.size = 4096, .enabled = WEFT_NEVER, .first_layer = 28},
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_HALVES}},
    .settle = settle_qwen2,
    .folder = &names,
};
