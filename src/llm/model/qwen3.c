/* Qwen3 (Yang et al., 2025): Llama with an RMS norm on each head of the queries and keys, dense or with experts. */
#include "llm/model/network.h"

static weft_value attention(weft_network *network, weft_value x)
{
    return weft_attend(network, weft_rotate(network, weft_normalize_heads(network, weft_project_heads(network, x))));
}

static weft_value logits(weft_network *network)
{
    return weft_llama_pass(network, attention, weft_gated_or_experts);
}

static const weft_folder_names names = {
    .prefixes = {"model."},
    WEFT_USUAL_NAMES,
    .parts[WEFT_FEED_FORWARD_NORM] = "post_attention_layernorm",
    .parts[WEFT_ROUTER] = "mlp.gate",
    .parts[WEFT_EXPERT_GATE] = "mlp.experts.#.gate_proj",
    .parts[WEFT_EXPERT_UP] = "mlp.experts.#.up_proj",
    .parts[WEFT_EXPERT_DOWN] = "mlp.experts.#.down_proj",
};

const weft_architecture weft_qwen3 = {
    .model_types = {"qwen3"},
    .gguf_name = "qwen3",
    .logits = logits,
    .folder_features = WEFT_HAS_ATTENTION_BIAS | WEFT_HAS_WINDOW | WEFT_HAS_WINDOW_SWITCH | WEFT_HAS_FULL_START,
    .gguf_features = WEFT_HAS_FREE_HEADS,
    .defaults = {.context = 32768,
                 .key_width = 128,
                 .value_width = 128,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .window = {.size = 4096, .enabled = WEFT_NEVER, .first_layer = 28},
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_HALVES}},
    .folder = &names,
};

static void settle_experts(weft_config *config, bool is_gguf)
{
    if (is_gguf && !config->expert_width && config->chosen_experts)
        config->expert_width = config->feed_forward / config->chosen_experts;
}

const weft_architecture weft_qwen3_moe = {
    .model_types = {"qwen3_moe"},
    .gguf_name = "qwen3moe",
    .logits = logits,
    .folder_features =
        WEFT_HAS_ATTENTION_BIAS | WEFT_HAS_WINDOW | WEFT_HAS_WINDOW_SWITCH | WEFT_HAS_EXPERTS | WEFT_HAS_RAW_ROUTING,
    .gguf_features = WEFT_HAS_EXPERTS | WEFT_HAS_FREE_HEADS,
    .defaults = {.context = 32768,
                 .experts = 128,
                 .chosen_experts = 8,
                 .expert_width = 768,
                 .normalized_routing = WEFT_NEVER,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .window = {.size = 4096, .enabled = WEFT_NEVER},
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_HALVES}},
    .settle = settle_experts,
    .folder = &names,
};
