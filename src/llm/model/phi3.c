/* Phi-3 (Abdin et al., 2024): Llama with each block's first matrices joined, a sliding window, and LongRoPE. */
#include "llm/model/network.h"

static weft_value logits(weft_network *network)
{
    return weft_llama_pass(network, weft_rotary_attention, weft_joined_feed_forward);
}

static const weft_folder_names names = {
    .prefixes = {"model."},
    WEFT_USUAL_NAMES,
    .parts[WEFT_QUERY_KEY_VALUE] = "self_attn.qkv_proj",
    .parts[WEFT_FEED_FORWARD_NORM] = "post_attention_layernorm",
    .parts[WEFT_GATE_UP] = "mlp.gate_up_proj",
};

const weft_architecture weft_phi3 = {
    .model_types = {"phi3"},
    .gguf_name = "phi3",
    .logits = logits,
    .folder_features = WEFT_HAS_WINDOW | WEFT_HAS_PARTIAL_ROPE | WEFT_HAS_LONG_ROPE,
    .gguf_features = WEFT_HAS_PARTIAL_ROPE | WEFT_HAS_LONG_ROPE,
    .defaults = {.context = 4096,
                 .epsilon = 1e-5,
                 .activation = WEFT_SILU,
                 .rope = {.base = 1e4, .pairing = WEFT_ROPE_HALVES, .original_context = 4096}},
    .folder = &names,
};
