/* Reads a model's settings. Absent ones take transformers' defaults in a folder, and llama.cpp's in a GGUF. */
#include "llm/model/config.h"

#include "base/error.h"
#include "base/memory.h"
#include "llm/model/architecture.h"
#include "llm/model/fields.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PAGE_SIZE = 128, GGUF_ROPE_BASE = 10000 };

static const weft_choice activations[] = {
    {"silu", WEFT_SILU},
    {"swish", WEFT_SILU},
    {"relu", WEFT_RELU},
    {"gelu", WEFT_GELU},
    {"gelu_new", WEFT_GELU_TANH},
    {"gelu_fast", WEFT_GELU_TANH},
    {"gelu_pytorch_tanh", WEFT_GELU_TANH},
    {NULL, 0},
};

#define AT(member) .offset = offsetof(weft_config, member)
#define LARGE .largest = WEFT_LARGEST_SIZE
#define SMALL .largest = WEFT_LARGEST_HEAD

/* clang-format off */
static const weft_config_field fields[] = {
    {AT(layers), WEFT_SIZE, {".block_count"}, {"num_hidden_layers", "n_layer"}, .largest = WEFT_MOST_BLOCKS,
     .required = true},
    {AT(width), WEFT_SIZE, {".embedding_length"}, {"hidden_size", "n_embd"}, LARGE, .required = true},
    {AT(feed_forward), WEFT_SIZE, {".feed_forward_length"}, {"intermediate_size", "n_inner"}, LARGE},
    {AT(vocabulary), WEFT_SIZE, {".vocab_size"}, {"vocab_size"}, LARGE},
    {AT(context), WEFT_SIZE, {".context_length"}, {"max_position_embeddings", "n_positions"}, .largest = UINT32_MAX},
    {AT(heads), WEFT_SIZE, {".attention.head_count"}, {"num_attention_heads", "n_head"}, SMALL, .required = true},
    {AT(key_heads), WEFT_SIZE, {".attention.head_count_kv"}, {"num_key_value_heads"}, SMALL},
    {AT(key_width), WEFT_SIZE, {".attention.key_length"}, {"head_dim"}, SMALL},
    {AT(value_width), WEFT_SIZE, {".attention.value_length"}, {"head_dim"}, SMALL},
    {AT(epsilon), WEFT_REAL, {".attention.layer_norm_rms_epsilon", ".attention.layer_norm_epsilon"},
     {"rms_norm_eps", "layer_norm_epsilon", "layer_norm_eps"}, .largest = 1, .required = true},
    {AT(activation), WEFT_CHOICE, .folder = {"hidden_act", "activation_function"}, .choices = activations,
     .without = WEFT_HAS_OWN_ACTIVATION},
    {AT(activation), WEFT_CHOICE, .folder = {"hidden_activation"}, .choices = activations,
     .with = WEFT_HAS_OWN_ACTIVATION},
    {AT(tied), WEFT_PRESENCE, .folder = {"tie_word_embeddings"}},
    {AT(attention_bias), WEFT_PRESENCE, .folder = {"attention_bias"}, .with = WEFT_HAS_ATTENTION_BIAS},
    {AT(attention_output_bias), WEFT_PRESENCE, .folder = {"attention_bias"}, .with = WEFT_HAS_ATTENTION_BIAS},
    {AT(feed_forward_bias), WEFT_PRESENCE, .folder = {"mlp_bias"}, .with = WEFT_HAS_FEED_FORWARD_BIAS},

    {AT(window.size), WEFT_TALLY, {".attention.sliding_window"}, {"sliding_window"}, .largest = UINT32_MAX,
     .with = WEFT_HAS_WINDOW, .nullable = true},
    {AT(window.enabled), WEFT_PRESENCE, .folder = {"use_sliding_window"}, .with = WEFT_HAS_WINDOW_SWITCH},
    {AT(window.first_layer), WEFT_TALLY, .folder = {"max_window_layers"}, LARGE, .with = WEFT_HAS_FULL_START},

    {AT(experts), WEFT_TALLY, {".expert_count"}, {"num_local_experts", "num_experts"}, SMALL,
     .with = WEFT_HAS_EXPERTS},
    {AT(chosen_experts), WEFT_TALLY, {".expert_used_count"}, {"num_experts_per_tok"}, SMALL,
     .with = WEFT_HAS_EXPERTS},
    {AT(expert_width), WEFT_TALLY, {".expert_feed_forward_length"}, {"moe_intermediate_size"}, LARGE,
     .with = WEFT_HAS_EXPERTS},
    {AT(normalized_routing), WEFT_PRESENCE, .folder = {"norm_topk_prob"}, .with = WEFT_HAS_RAW_ROUTING},

    {AT(score_variance), WEFT_REAL, .folder = {"query_pre_attn_scalar"}, LARGE, .with = WEFT_HAS_SCALES},
    {AT(logit_cap), WEFT_REAL, {".final_logit_softcapping"}, {"final_logit_softcapping"}, .largest = FLT_MAX,
     .with = WEFT_HAS_SCALES},
};

static const weft_config_field period_field =
    {AT(window.period), WEFT_TALLY, {".attention.sliding_window_pattern"}, {"sliding_window_pattern"}, LARGE,
     .with = WEFT_HAS_LOCAL_LAYERS};

static const weft_refusal refusals[] = {
    {".expert_count", "num_local_experts", 0, .what = "experts in this architecture", .without = WEFT_HAS_EXPERTS},
    {".expert_group_count", NULL, 0, .what = "groups of experts"},
    {NULL, "mlp_only_layers", NAN, .what = "layers without experts", .with = WEFT_HAS_EXPERTS},
    {NULL, "decoder_sparse_step", 1, .what = "layers without experts", .with = WEFT_HAS_EXPERTS},
    {".attention.causal", "is_causal", 1, .what = "attention that is not causal", .without = WEFT_IS_ENCODER},
    {".attention.causal", "is_decoder", 0, .what = "causal attention in an encoder", .with = WEFT_IS_ENCODER},
    {NULL, "use_bidirectional_attention", 0, .what = "attention that is not causal"},
    {".attention.scale", NULL, 0, .what = "another scale of attention"},
    {".attention.max_alibi_bias", NULL, 0, .what = "ALiBi"},
    {".attn_logit_softcapping", "attn_logit_softcapping", 0, .what = "a cap on attention's scores"},
    {NULL, "quantization_config", NAN, .what = "a quantized folder"},
    {NULL, "per_layer_config", NAN, .what = "settings that differ by layer"},
    {NULL, "scale_attn_weights", 1, .what = "unscaled attention"},
    {NULL, "scale_attn_by_inverse_layer_idx", 0, .what = "attention scaled by layer"},
    {NULL, "add_cross_attention", 0, .what = "cross-attention"},
    {NULL, "pruned_heads", NAN, .what = "pruned heads"},
};
/* clang-format on */

static weft_status settle_heads(weft_config *config, weft_error *error)
{
    if (!config->key_heads) config->key_heads = config->heads;
    if (config->heads % config->key_heads)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%" PRId64 " heads cannot share %" PRId64 " key heads evenly",
                         config->heads, config->key_heads);
    if (config->key_width && config->value_width) return WEFT_OK;

    int64_t head_width = config->width / config->heads;
    if (config->width % config->heads || head_width > WEFT_LARGEST_HEAD)
        return WEFT_FAIL(error, WEFT_CORRUPT, "a width of %" PRId64 " does not divide into %" PRId64 " heads",
                         config->width, config->heads);
    if (!config->key_width) config->key_width = head_width;
    if (!config->value_width) config->value_width = head_width;
    return WEFT_OK;
}

static weft_status settle_experts(weft_config *config, const weft_architecture *architecture, weft_error *error)
{
    bool has_experts = config->experts || config->chosen_experts || architecture->defaults.experts;
    if (has_experts && (config->chosen_experts < 1 || config->chosen_experts > config->experts))
        return WEFT_FAIL(error, WEFT_CORRUPT, "a token cannot use %" PRId64 " of %" PRId64 " experts",
                         config->chosen_experts, config->experts);
    if (!has_experts || !config->expert_width) config->expert_width = has_experts ? config->feed_forward : 0;
    return WEFT_OK;
}

/* A folder lists names, and a GGUF flags. */
static weft_status read_layer_kinds(weft_config *config, const weft_setting *list, weft_error *error)
{
    if (list->kind != WEFT_SETTING_LIST || list->count != (size_t)config->layers)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s is not a list of %" PRId64 " layers", list->key, config->layers);
    static const weft_choice kinds[] = {{"full_attention", false}, {"sliding_attention", true}, {NULL, 0}};
    for (size_t i = 0; i < list->count; i++) {
        weft_setting item = weft_setting_item(list, i);
        int slides = item.number != 0;
        if (item.kind != WEFT_SETTING_NUMBER) WEFT_TRY(weft_read_choice(kinds, &item, &slides, error));
        config->window.layers[i] = slides;
    }
    return WEFT_OK;
}

static weft_status read_window(weft_config *config, const weft_checkpoint *checkpoint, unsigned features,
                               weft_error *error)
{
    weft_window_config *window = &config->window;
    if (!(features & WEFT_HAS_WINDOW)) return WEFT_OK;
    window->layers = weft_allocate((size_t)config->layers, sizeof(bool), error);
    if (!window->layers) return WEFT_NO_MEMORY;
    weft_setting list = weft_checkpoint_setting(checkpoint, checkpoint->gguf ? period_field.gguf[0] : "layer_types");
    if (checkpoint->gguf ? list.kind == WEFT_SETTING_LIST : list.kind != WEFT_SETTING_ABSENT) {
        WEFT_TRY(read_layer_kinds(config, &list, error));
    } else {
        WEFT_TRY(weft_read_fields(config, &period_field, 1, features, checkpoint, error));
        for (int64_t layer = window->first_layer; layer < config->layers; layer++)
            window->layers[layer] = !window->period || (layer + 1) % window->period;
    }
    if (window->size && window->enabled != WEFT_NEVER && memchr(window->layers, true, (size_t)config->layers))
        return WEFT_OK;
    weft_free(window->layers);
    *window = (weft_window_config){0};
    return WEFT_OK;
}

/* llama.cpp's defaults hardly depend on the architecture. */
static void take_gguf_defaults(weft_config *config)
{
    config->epsilon = config->score_variance = 0;
    config->heads = config->key_heads = config->key_width = config->value_width = 0;
    config->experts = config->chosen_experts = config->expert_width = 0;
    config->normalized_routing = WEFT_ALWAYS;
    config->window = (weft_window_config){.period = config->window.period};
    if (config->rope.base > 0) config->rope.base = GGUF_ROPE_BASE;
}

static void warn_of_unused_window(const weft_config *config, const weft_checkpoint *checkpoint)
{
    weft_setting window = weft_checkpoint_setting(checkpoint, ".attention.sliding_window");
    if (window.kind == WEFT_SETTING_NUMBER && window.number > 0 && window.number < (double)config->context)
        weft_log(WEFT_LOG_WARNING, "%s is %.0f, but as in llama.cpp, a %s GGUF attends to every position", window.key,
                 window.number, checkpoint->architecture);
}

static weft_status read_config(weft_config *config, const weft_architecture *architecture,
                               const weft_checkpoint *checkpoint, weft_error *error)
{
    unsigned features = checkpoint->gguf ? architecture->gguf_features : architecture->folder_features;
    *config = architecture->defaults;
    if (checkpoint->gguf) take_gguf_defaults(config);
    config->page_size = PAGE_SIZE;
    config->learned_positions = config->rope.base == 0;
    WEFT_TRY(weft_check_refusals(refusals, WEFT_COUNT(refusals), features, checkpoint, error));
    WEFT_TRY(weft_read_fields(config, fields, WEFT_COUNT(fields), features, checkpoint, error));
    if (!config->feed_forward) config->feed_forward = 4 * config->width;
    WEFT_TRY(settle_heads(config, error));
    if (architecture->settle) architecture->settle(config, checkpoint->gguf != NULL);
    WEFT_TRY(settle_experts(config, architecture, error));
    WEFT_TRY(read_window(config, checkpoint, features, error));
    if (checkpoint->gguf && !(features & WEFT_HAS_WINDOW)) warn_of_unused_window(config, checkpoint);
    return config->rope.base > 0 ? weft_config_read_ropes(config, checkpoint, features, error) : WEFT_OK;
}

weft_status weft_config_read(weft_config *config, const weft_architecture *architecture,
                             const weft_checkpoint *checkpoint, weft_error *error)
{
    return weft_prefix_error(error, read_config(config, architecture, checkpoint, error), "%s",
                             checkpoint->settings_path);
}

void weft_config_clear(weft_config *config)
{
    weft_free(config->window.layers);
    weft_free(config->rope.frequencies);
    weft_free(config->local_rope.frequencies);
}
