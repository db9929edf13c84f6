/* Reads a model's settings by tables of their keys in GGUF and in config.json. */
#include "llm/model/config.h"

#include "base/error.h"
#include "base/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PAGE_SIZE = 128 };

typedef struct choice {
    const char *name;
    int value;
} choice;

static const choice activations[] = {
    {"silu", WEFT_SILU},
    {"swish", WEFT_SILU},
    {"relu", WEFT_RELU},
    {"gelu", WEFT_GELU},
    {"gelu_new", WEFT_GELU_TANH},
    {"gelu_fast", WEFT_GELU_TANH},
    {"gelu_pytorch_tanh", WEFT_GELU_TANH},
    {NULL, 0},
};

static const choice rope_scalings[] = {
    {"none", WEFT_ROPE_UNSCALED},
    {"default", WEFT_ROPE_UNSCALED},
    {"linear", WEFT_ROPE_LINEAR},
    {"llama3", WEFT_ROPE_LLAMA3},
    {NULL, 0},
};

typedef enum field_kind { SIZE, REAL, PRESENCE, CHOICE } field_kind;

enum { OPTIONAL = false, NEEDED = true, MOST_SPELLINGS = 4 };

typedef struct field {
    size_t offset;
    field_kind kind;
    bool required;                    /* unless the architecture has a default */
    const char *gguf[MOST_SPELLINGS]; /* of several keys, the first that is present counts */
    const char *folder[MOST_SPELLINGS];
    double largest;
    const choice *choices;
} field;

#define AT(member) .offset = offsetof(weft_config, member)
/* transformers 5 writes "rope_parameters", and lets the older "rope_scaling" override it. */
#define IN_ROPE(key) "rope_scaling." key, "rope_parameters." key

/* clang-format off */
static const field fields[] = {
    {AT(layers), SIZE, NEEDED, {".block_count"}, {"num_hidden_layers", "n_layer"}, .largest = WEFT_LARGEST_SIZE},
    {AT(width), SIZE, NEEDED, {".embedding_length"}, {"hidden_size", "n_embd"}, .largest = WEFT_LARGEST_SIZE},
    {AT(feed_forward), SIZE, OPTIONAL, {".feed_forward_length"}, {"intermediate_size", "n_inner"},
     .largest = WEFT_LARGEST_SIZE},
    {AT(vocabulary), SIZE, OPTIONAL, {".vocab_size"}, {"vocab_size"}, .largest = WEFT_LARGEST_SIZE},
    {AT(context), SIZE, OPTIONAL, {".context_length"}, {"max_position_embeddings", "n_positions"},
     .largest = UINT32_MAX},
    {AT(heads), SIZE, NEEDED, {".attention.head_count"}, {"num_attention_heads", "n_head"},
     .largest = WEFT_LARGEST_HEAD},
    {AT(key_heads), SIZE, OPTIONAL, {".attention.head_count_kv"}, {"num_key_value_heads"},
     .largest = WEFT_LARGEST_HEAD},
    {AT(key_width), SIZE, OPTIONAL, {".attention.key_length"}, {"head_dim"}, .largest = WEFT_LARGEST_HEAD},
    {AT(value_width), SIZE, OPTIONAL, {".attention.value_length"}, {"head_dim"}, .largest = WEFT_LARGEST_HEAD},
    {AT(epsilon), REAL, NEEDED, {".attention.layer_norm_rms_epsilon", ".attention.layer_norm_epsilon"},
     {"rms_norm_eps", "layer_norm_epsilon"}, .largest = 1},
    {AT(activation), CHOICE, OPTIONAL, {NULL}, {"hidden_act", "activation_function"}, .choices = activations},
    {AT(attention_bias), PRESENCE, OPTIONAL, .folder = {"attention_bias"}},
    {AT(feed_forward_bias), PRESENCE, OPTIONAL, .folder = {"mlp_bias"}},
    {AT(tied), PRESENCE, OPTIONAL, .folder = {"tie_word_embeddings"}},
};

static const field rope_fields[] = {
    {AT(rope.base), REAL, NEEDED, {".rope.freq_base"}, {IN_ROPE("rope_theta"), "rope_theta"}, .largest = FLT_MAX},
    {AT(rope.width), SIZE, OPTIONAL, {".rope.dimension_count"}, .largest = WEFT_LARGEST_HEAD},
    {AT(rope.scaling), CHOICE, OPTIONAL, {".rope.scaling.type"},
     {"rope_scaling.rope_type", "rope_scaling.type", "rope_parameters.rope_type", "rope_parameters.type"},
     .choices = rope_scalings},
    {AT(rope.factor), REAL, OPTIONAL, {".rope.scaling.factor", ".rope.scale_linear"}, {IN_ROPE("factor")},
     .largest = FLT_MAX},
    {AT(rope.low_frequency_factor), REAL, OPTIONAL, {NULL}, {IN_ROPE("low_freq_factor")}, .largest = FLT_MAX},
    {AT(rope.high_frequency_factor), REAL, OPTIONAL, {NULL}, {IN_ROPE("high_freq_factor")}, .largest = FLT_MAX},
    {AT(rope.original_context), SIZE, OPTIONAL, {NULL},
     {"original_max_position_embeddings", IN_ROPE("original_max_position_embeddings")}, .largest = UINT32_MAX},
};
/* clang-format on */

/* A setting that would change the results, unless it is absent or has its harmless value. */
typedef struct refusal {
    const char *gguf, *folder;
    double harmless;
    const char *what;
} refusal;

static const refusal refusals[] = {
    {".expert_count", "num_local_experts", 0, "a mixture of experts"},
    {".attention.causal", "is_causal", 1, "attention that is not causal"},
    {".attention.scale", NULL, 0, "another scale of attention"},
    {".attention.max_alibi_bias", NULL, 0, "ALiBi"},
    {".rope.scaling.attn_factor", NULL, 1, "a scale on rope"},
    {".rope.scaling.alpha", NULL, 0, "NTK scaling of rope"},
    {NULL, "quantization_config", NAN, "a quantized folder"},
    {NULL, "scale_attn_weights", 1, "unscaled attention"},
    {NULL, "scale_attn_by_inverse_layer_idx", 0, "attention scaled by layer"},
    {NULL, "add_cross_attention", 0, "cross-attention"},
    {NULL, "pruned_heads", NAN, "pruned heads"},
    {NULL, "rope_interleaved", 0, "interleaved rope"},
    {NULL, "partial_rotary_factor", 1, "rope on part of a head"},
    {NULL, "rope_scaling.partial_rotary_factor", 1, "rope on part of a head"},
    {NULL, "rope_parameters.partial_rotary_factor", 1, "rope on part of a head"},
    {NULL, "rope_parameters.full_attention", NAN, "rope that differs by layer"},
};

static weft_status store_choice(const field *rule, const weft_setting *setting, int *value, weft_error *error)
{
    if (setting->kind != WEFT_SETTING_TEXT) return WEFT_FAIL(error, WEFT_CORRUPT, "%s is not a name", setting->key);
    const choice *option = rule->choices;
    while (option->name && strcmp(option->name, setting->text) != 0) option++;
    if (!option->name)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s is \"%.60s\", which weft does not support", setting->key,
                         setting->text);
    *value = option->value;
    return WEFT_OK;
}

static weft_status store(const field *rule, const weft_setting *setting, void *member, weft_error *error)
{
    if (rule->kind == CHOICE) return store_choice(rule, setting, member, error);
    double number = setting->number;
    if (setting->kind != WEFT_SETTING_NUMBER)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s is not %s", setting->key,
                         rule->kind == PRESENCE ? "true or false" : "a number");
    if (rule->kind == PRESENCE) {
        *(int *)member = number != 0 ? WEFT_ALWAYS : WEFT_NEVER;
        return WEFT_OK;
    }
    bool whole = rule->kind == SIZE;
    if (!(number >= whole && number <= rule->largest) || (whole && number != floor(number)))
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s is %.10g, not a %snumber from %d to %.10g", setting->key, number,
                         whole ? "whole " : "", whole, rule->largest);
    if (whole) *(int64_t *)member = (int64_t)number;
    else *(double *)member = number;
    return WEFT_OK;
}

static weft_status read_field(weft_config *config, const weft_checkpoint *checkpoint, const field *rule,
                              weft_error *error)
{
    const char *const *keys = checkpoint->gguf ? rule->gguf : rule->folder;
    void *member = (char *)config + rule->offset;
    weft_setting setting = {.kind = WEFT_SETTING_ABSENT};
    for (size_t i = 0; i < MOST_SPELLINGS && keys[i] && setting.kind == WEFT_SETTING_ABSENT; i++)
        setting = weft_checkpoint_setting(checkpoint, keys[i]);
    if (setting.kind != WEFT_SETTING_ABSENT) WEFT_TRY(store(rule, &setting, member, error));

    if (!rule->required || (rule->kind == SIZE ? *(int64_t *)member > 0 : *(double *)member > 0)) return WEFT_OK;
    if (setting.kind != WEFT_SETTING_ABSENT) return WEFT_FAIL(error, WEFT_CORRUPT, "%s is 0", setting.key);
    return WEFT_FAIL(error, WEFT_CORRUPT, "%s is missing", weft_checkpoint_setting(checkpoint, keys[0]).key);
}

static weft_status check_refusals(const weft_checkpoint *checkpoint, weft_error *error)
{
    for (const refusal *rule = refusals; rule < refusals + WEFT_COUNT(refusals); rule++) {
        const char *key = checkpoint->gguf ? rule->gguf : rule->folder;
        if (!key) continue;
        weft_setting setting = weft_checkpoint_setting(checkpoint, key);
        bool harmless = setting.kind == WEFT_SETTING_NUMBER && setting.number == rule->harmless;
        if (setting.kind != WEFT_SETTING_ABSENT && !harmless)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s asks for %s, which weft does not support", setting.key,
                             rule->what);
    }
    return WEFT_OK;
}

static weft_status read_sizes(weft_config *config, const weft_checkpoint *checkpoint, weft_error *error)
{
    if (checkpoint->gguf) config->epsilon = 0; /* only transformers has a default for it */
    for (size_t i = 0; i < WEFT_COUNT(fields); i++) WEFT_TRY(read_field(config, checkpoint, &fields[i], error));
    if (!config->feed_forward) config->feed_forward = 4 * config->width;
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

static weft_status read_rope(weft_config *config, const weft_checkpoint *checkpoint, weft_error *error)
{
    weft_rope_config *rope = &config->rope;
    rope->width = config->key_width;
    rope->original_context = config->context;
    /* In a GGUF a factor needs no type, and the architecture says how its converter ordered the rows. */
    if (checkpoint->gguf) rope->scaling = WEFT_ROPE_LINEAR;
    else rope->pairing = WEFT_ROPE_HALVES;
    for (size_t i = 0; i < WEFT_COUNT(rope_fields); i++)
        WEFT_TRY(read_field(config, checkpoint, &rope_fields[i], error));
    if (checkpoint->gguf && rope->factor == 0) rope->factor = 1;

    if (rope->width != config->key_width || rope->width % 2)
        return WEFT_FAIL(error, WEFT_CORRUPT, "rope over %" PRId64 " dimensions does not pair up heads of %" PRId64,
                         rope->width, config->key_width);
    if (rope->scaling != WEFT_ROPE_UNSCALED && rope->factor == 0)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the rope scaling has no factor");
    if (rope->scaling == WEFT_ROPE_LLAMA3 &&
        !(rope->low_frequency_factor > 0 && rope->high_frequency_factor >= rope->low_frequency_factor))
        return WEFT_FAIL(error, WEFT_CORRUPT, "llama3 rope scaling needs 0 < low_freq_factor <= high_freq_factor");
    return weft_rope_compute_frequencies(rope, error);
}

weft_status weft_config_read(weft_config *config, const weft_checkpoint *checkpoint, weft_error *error)
{
    config->page_size = PAGE_SIZE;
    config->learned_positions = config->rope.base == 0;
    weft_status status = check_refusals(checkpoint, error);
    if (status == WEFT_OK) status = read_sizes(config, checkpoint, error);
    if (status == WEFT_OK && config->rope.base > 0) status = read_rope(config, checkpoint, error);
    return weft_prefix_error(error, status, "%s", checkpoint->settings_path);
}
