/* Llama (Touvron et al., 2023): RMS norms before each block, rotary positions, grouped queries and SwiGLU. */
#include "llm/model/network.h"

static weft_value attention(weft_network *network, weft_value x)
{
    const weft_config *config = network->config;
    weft_value queries = weft_project_heads(network, x, WEFT_QUERY, config->heads, config->key_width);
    weft_value keys = weft_project_heads(network, x, WEFT_KEY, config->key_heads, config->key_width);
    weft_value values = weft_project_heads(network, x, WEFT_VALUE, config->key_heads, config->value_width);
    queries = weft_rotate(network, queries);
    keys = weft_rotate(network, keys);
    return weft_attend(network, queries, keys, values);
}

static weft_value feed_forward(weft_network *network, weft_value x)
{
    const weft_config *config = network->config;
    weft_value gate = weft_activate(network, weft_project(network, x, WEFT_GATE, config->feed_forward));
    weft_value up = weft_project(network, x, WEFT_UP, config->feed_forward);
    return weft_project(network, weft_mul(network->graph, gate, up), WEFT_DOWN, config->width);
}

static weft_value logits(weft_network *network)
{
    weft_value x = weft_embed_tokens(network);
    while (weft_next_layer(network)) {
        x = weft_residual(network, x, attention(network, weft_rms_normalize(network, x, WEFT_ATTENTION_NORM)));
        x = weft_residual(network, x, feed_forward(network, weft_rms_normalize(network, x, WEFT_FEED_FORWARD_NORM)));
    }
    return weft_unembed(network, weft_rms_normalize(network, x, WEFT_OUTPUT_NORM));
}

static const weft_folder_names names = {
    .body = "model.",
    .layers = "layers.",
    .parts[WEFT_TOKEN_EMBEDDING] = "embed_tokens",
    .parts[WEFT_ATTENTION_NORM] = "input_layernorm",
    .parts[WEFT_QUERY] = "self_attn.q_proj",
    .parts[WEFT_KEY] = "self_attn.k_proj",
    .parts[WEFT_VALUE] = "self_attn.v_proj",
    .parts[WEFT_ATTENTION_OUTPUT] = "self_attn.o_proj",
    .parts[WEFT_FEED_FORWARD_NORM] = "post_attention_layernorm",
    .parts[WEFT_GATE] = "mlp.gate_proj",
    .parts[WEFT_UP] = "mlp.up_proj",
    .parts[WEFT_DOWN] = "mlp.down_proj",
    .parts[WEFT_OUTPUT_NORM] = "norm",
    .parts[WEFT_OUTPUT_HEAD] = "lm_head",
    .buffers = {".rotary_emb.inv_freq"},
};

const weft_architecture weft_llama = {
    .name = "llama",
    .logits = logits,
    .defaults = {.context = 2048,
                 .epsilon = 1e-6,
                 .activation = WEFT_SILU,
                 .rope = {.base = 10000, .pairing = WEFT_ROPE_ADJACENT}},
    .folder = &names,
};
