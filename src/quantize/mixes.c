/* The mixes, as rules on a matrix's role and layer. They choose as llama-quantize does without an importance matrix, so
 * that a name such as Q4_K_M means the same size and quality whichever program made the file. */
#include "quantize/mixes.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "tensor/blocks.h"
#include "tensor/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Bits, so that a rule can name several. */
enum { KEPT = 1, OUTPUT = 2, KEYS = 4, VALUES = 8, MIXING = 16, DOWN = 32, EXPERTS = 64, OTHER = 128 };

/* By name, between "blk.N." and ".weight". A runtime may need any matrix that is not listed to stay in floats. */
static const struct {
    const char *name;
    unsigned roles;
} known_matrices[] = {
    {"token_embd", OTHER},      {"output", OUTPUT},       {"cls", OTHER},
    {"cls.output", OTHER},      {"attn_q", OTHER},        {"attn_k", KEYS},
    {"attn_v", VALUES},         {"attn_qkv", VALUES},     {"attn_output", MIXING},
    {"ffn_gate", OTHER},        {"ffn_up", OTHER},        {"ffn_down", DOWN},
    {"ffn_gate_exps", EXPERTS}, {"ffn_up_exps", EXPERTS}, {"ffn_down_exps", EXPERTS | DOWN},
    {"ffn_gate_shexp", OTHER},  {"ffn_up_shexp", OTHER},  {"ffn_down_shexp", DOWN},
    {"ffn_gate_inp", KEPT},     {"position_embd", KEPT},  {"token_types", KEPT},
};

typedef enum condition {
    ALWAYS,
    FIRST_TWO, /* of the layers */
    FIRST_FOUR,
    FIRST_EIGHTH,
    FIRST_SIXTEENTH,
    SENSITIVE,     /* the first and the last eighth, and every third layer between */
    SHARED_BY_4,   /* at least four heads share a key, so keys and values are a small part of the model */
    EIGHT_EXPERTS, /* attention is a small part of such a model */
} condition;

typedef struct rule {
    unsigned roles;
    condition when;
    weft_type type;
} rule;

/* The first rule that holds decides. */
typedef struct recipe {
    weft_mix mix;
    rule rules[5]; /* the last is empty */
} recipe;

/* clang-format off */
#define FEW_BITS {MIXING, EIGHT_EXPERTS, WEFT_Q5_K}
static const recipe recipes[] = {
    {.mix = {"Q2_K_S", WEFT_Q2_K, 21}, {{VALUES, SHARED_BY_4, WEFT_Q4_K}, {DOWN, FIRST_EIGHTH, WEFT_Q4_K}}},
    {.mix = {"Q2_K", WEFT_Q2_K, 10}, {FEW_BITS, {VALUES, SHARED_BY_4, WEFT_Q4_K},
                                      {VALUES | MIXING | DOWN, ALWAYS, WEFT_Q3_K}}},
    {.mix = {"Q3_K_S", WEFT_Q3_K, 11}, {FEW_BITS}},
    {.mix = {"Q3_K_M", WEFT_Q3_K, 12}, {FEW_BITS, {VALUES, FIRST_TWO, WEFT_Q5_K}, {DOWN, FIRST_SIXTEENTH, WEFT_Q5_K},
                                        {VALUES | MIXING | DOWN, ALWAYS, WEFT_Q4_K}}},
    {.mix = {"Q3_K_L", WEFT_Q3_K, 13}, {{MIXING, EIGHT_EXPERTS, WEFT_Q3_K},
                                        {VALUES | MIXING | DOWN, ALWAYS, WEFT_Q5_K}}},
    {.mix = {"MXFP4", WEFT_MXFP4, 38}},
    {.mix = {"MXFP4_MOE", WEFT_Q8_0, 38}, {{EXPERTS, ALWAYS, WEFT_MXFP4}}},
    {.mix = {"IQ4_XS", WEFT_IQ4_XS, 30}, {FEW_BITS, {VALUES, SHARED_BY_4, WEFT_Q5_K}, {DOWN, FIRST_EIGHTH, WEFT_Q5_K}}},
    {.mix = {"IQ4_NL", WEFT_IQ4_NL, 25}, {FEW_BITS, {VALUES, SHARED_BY_4, WEFT_Q5_K}, {DOWN, FIRST_EIGHTH, WEFT_Q5_K}}},
    {.mix = {"Q4_0", WEFT_Q4_0, 2}},
    {.mix = {"Q4_K_S", WEFT_Q4_K, 14}, {FEW_BITS, {VALUES, FIRST_FOUR, WEFT_Q5_K}, {DOWN, FIRST_EIGHTH, WEFT_Q5_K}}},
    {.mix = {"Q4_K_M", WEFT_Q4_K, 15}, {FEW_BITS, {VALUES | DOWN, SENSITIVE, WEFT_Q6_K}}},
    {.mix = {"Q4_1", WEFT_Q4_1, 3}},
    {.mix = {"Q5_0", WEFT_Q5_0, 8}},
    {.mix = {"Q5_K_S", WEFT_Q5_K, 16}},
    {.mix = {"Q5_K_M", WEFT_Q5_K, 17}, {{VALUES | DOWN, SENSITIVE, WEFT_Q6_K}}},
    {.mix = {"Q5_1", WEFT_Q5_1, 9}},
    {.mix = {"Q6_K", WEFT_Q6_K, 18}},
    {.mix = {"Q8_0", WEFT_Q8_0, 7}},
    {.mix = {"F16", WEFT_F16, 1}},
    {.mix = {"BF16", WEFT_BF16, 32}},
    {.mix = {"F32", WEFT_F32, 0}},
};
/* clang-format on */

/* Mixes of types that weft lacks, whose names are no type's, each with the type of most of its matrices. */
static const char *const lacked_mixes[][2] = {{"IQ2_M", "IQ2_S"}, {"IQ3_XS", "IQ3_S"}, {"IQ3_M", "IQ3_S"}};

/* For rows that are no multiple of 256: the type in blocks of 32 that loses no more. */
static const weft_type in_small_blocks[] = {
    [WEFT_Q2_K] = WEFT_Q4_0, [WEFT_Q3_K] = WEFT_Q4_0, [WEFT_Q4_K] = WEFT_Q5_0,
    [WEFT_Q5_K] = WEFT_Q5_1, [WEFT_Q6_K] = WEFT_Q8_0, [WEFT_IQ4_XS] = WEFT_IQ4_NL,
};

const weft_mix *weft_mix_at(size_t index)
{
    return index < WEFT_COUNT(recipes) ? &recipes[index].mix : NULL;
}

static void refuse_name(const char *name, weft_error *error)
{
    const weft_type_info *nearest = weft_gguf_nearest_type(name);
    for (size_t i = 0; i < WEFT_COUNT(lacked_mixes); i++)
        if (strcasecmp(name, lacked_mixes[i][0]) == 0) nearest = weft_gguf_nearest_type(lacked_mixes[i][1]);
    if (nearest) {
        weft_fail(error, WEFT_UNSUPPORTED, "weft does not support the type %s; %s is the nearest in size that it does",
                  name, nearest->name);
        return;
    }
    char names[WEFT_COUNT(recipes) * 12] = "";
    for (size_t i = 0, used = 0; i < WEFT_COUNT(recipes); i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", recipes[i].mix.name);
    weft_fail(error, WEFT_INVALID, "\"%.80s\" is none of the types %s", name, names);
}

const weft_mix *weft_mix_find(const char *name, weft_error *error)
{
    name = name ? name : "";
    size_t length = strlen(name);
    for (size_t i = 0; i < WEFT_COUNT(recipes); i++) {
        const char *own = recipes[i].mix.name;
        if (strncasecmp(own, name, length) == 0 && (!own[length] || strcmp(own + length, "_M") == 0))
            return &recipes[i].mix;
    }
    refuse_name(name, error);
    return NULL;
}

/* Where a setting has a value for each layer, the first counts. An absent one leaves `count` as it is. */
static weft_status read_count(const weft_gguf *model, const char *architecture, const char *setting,
                              weft_gguf_presence presence, int64_t *count, weft_error *error)
{
    char *key = weft_format_string(error, "%s.%s", architecture, setting);
    if (!key) return WEFT_NO_MEMORY;
    const weft_gguf_value *value = weft_gguf_find(model, key);
    bool is_listed =
        value && value->is_array && weft_gguf_integer_at(value, 0, count) && *count >= 0 && *count <= INT32_MAX;
    weft_status status = is_listed ? WEFT_OK : weft_gguf_get_integer(model, key, presence, 0, INT32_MAX, count, error);
    weft_free(key);
    return status;
}

weft_status weft_read_traits(const weft_gguf *model, weft_model_traits *traits, weft_error *error)
{
    const char *name = NULL;
    int64_t heads = 0;
    *traits = (weft_model_traits){.is_tied = !weft_gguf_find_tensor(model, "output.weight")};
    WEFT_TRY(weft_gguf_get_string(model, "general.architecture", WEFT_GGUF_REQUIRED, &name, error));
    WEFT_TRY(read_count(model, name, "block_count", WEFT_GGUF_REQUIRED, &traits->layers, error));
    WEFT_TRY(read_count(model, name, "expert_count", WEFT_GGUF_OPTIONAL, &traits->experts, error));
    WEFT_TRY(read_count(model, name, "attention.head_count", WEFT_GGUF_OPTIONAL, &heads, error));
    int64_t key_heads = heads;
    WEFT_TRY(read_count(model, name, "attention.head_count_kv", WEFT_GGUF_OPTIONAL, &key_heads, error));
    traits->heads_per_key = key_heads > 0 ? heads / key_heads : 0;
    traits->is_70b =
        traits->layers == 80 && (strcmp(name, "qwen2") == 0 || (strcmp(name, "llama") == 0 && heads != key_heads));
    return WEFT_OK;
}

/* None if the name is unknown. `layer` stays as it is for a matrix outside the layers. */
static unsigned find_roles(const char *name, int64_t *layer)
{
    if (strncmp(name, "blk.", 4) == 0) {
        char *end = NULL;
        *layer = weft_max(0, strtoll(name + 4, &end, 10));
        name = end + (*end == '.');
    }
    for (size_t i = 0; i < WEFT_COUNT(known_matrices); i++) {
        size_t length = strlen(known_matrices[i].name);
        if (strncmp(name, known_matrices[i].name, length) == 0 && strcmp(name + length, ".weight") == 0)
            return known_matrices[i].roles;
    }
    return 0;
}

static bool holds(condition when, const weft_model_traits *traits, int64_t layer)
{
    int64_t eighth = traits->layers / 8;
    switch (when) {
    case FIRST_TWO: return layer < 2;
    case FIRST_FOUR: return layer < 4;
    case FIRST_EIGHTH: return layer < eighth;
    case FIRST_SIXTEENTH: return layer < traits->layers / 16;
    case SENSITIVE: return layer < eighth || layer >= 7 * traits->layers / 8 || (layer - eighth) % 3 == 2;
    case SHARED_BY_4: return traits->heads_per_key >= 4;
    case EIGHT_EXPERTS: return traits->experts == 8;
    default: return true;
    }
}

static weft_type wanted_type(const recipe *own, const weft_model_traits *traits, unsigned roles, int64_t layer)
{
    weft_type type = own->mix.type;
    if (weft_type_describe(type)->kind == WEFT_FLOAT) return type;
    if (roles & OUTPUT) return type == WEFT_Q8_0 ? WEFT_Q8_0 : WEFT_Q6_K;
    if (roles & (KEYS | VALUES) && holds(EIGHT_EXPERTS, traits, layer)) return WEFT_Q8_0;
    for (const rule *r = own->rules; r->roles; r++) {
        if (!(r->roles & roles) || !holds(r->when, traits, layer)) continue;
        type = r->type;
        break;
    }
    return roles & VALUES && traits->is_70b && (type == WEFT_Q3_K || type == WEFT_Q4_K) ? WEFT_Q5_K : type;
}

weft_type_choice weft_choose_type(const weft_mix *mix, const weft_model_traits *traits, const weft_tensor *tensor)
{
    int64_t layer = 0, length = weft_tensor_row_length(tensor);
    unsigned roles = find_roles(tensor->name, &layer);
    const char *ending = strrchr(tensor->name, '.');
    if (!tensor->bytes || weft_tensor_row_count(tensor) < 2 || roles == KEPT || !ending ||
        strcmp(ending, ".weight") != 0 || weft_type_describe(tensor->type)->kind == WEFT_INTEGER)
        return (weft_type_choice){.type = tensor->type};
    if (!roles) return (weft_type_choice){.type = tensor->type, .is_unknown = true};

    if (traits->is_tied && strcmp(tensor->name, "token_embd.weight") == 0) roles = OUTPUT;
    weft_type type = wanted_type((const recipe *)mix, traits, roles, layer);
    if (length % weft_type_describe(type)->block_size == 0) return (weft_type_choice){.type = type};
    return (weft_type_choice){.type = length % WEFT_BLOCK_SIZE ? WEFT_F16 : in_small_blocks[type], .is_widened = true};
}
