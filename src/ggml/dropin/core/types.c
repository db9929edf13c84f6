/* The table of ggml's element types, and conversions over weft's. */
#include "ggml/dropin/core/core.h"

#include "base/memory.h"

#include <weft/tensor.h>

/* For each: the type, its name, and the elements and bytes of a block. */
/* clang-format off */
#define QUANTIZED_TYPES(X) \
    X(Q4_0, q4_0, 32, 18)        X(Q4_1, q4_1, 32, 20)        X(Q5_0, q5_0, 32, 22)      X(Q5_1, q5_1, 32, 24)      \
    X(Q8_0, q8_0, 32, 34)        X(Q2_K, q2_K, 256, 84)       X(Q3_K, q3_K, 256, 110)    X(Q4_K, q4_K, 256, 144)    \
    X(Q5_K, q5_K, 256, 176)      X(Q6_K, q6_K, 256, 210)      X(IQ4_NL, iq4_nl, 32, 18)  X(IQ4_XS, iq4_xs, 256, 136) \
    X(MXFP4, mxfp4, 32, 17)      X(NVFP4, nvfp4, 64, 36)      X(Q1_0, q1_0, 128, 18)     X(Q8_1, q8_1, 32, 36)      \
    X(Q8_K, q8_K, 256, 292)      X(IQ1_S, iq1_s, 256, 50)     X(IQ1_M, iq1_m, 256, 56)   X(IQ2_XS, iq2_xs, 256, 74) \
    X(IQ2_XXS, iq2_xxs, 256, 66) X(IQ3_XXS, iq3_xxs, 256, 98) X(IQ2_S, iq2_s, 256, 82)   X(IQ3_S, iq3_s, 256, 110)  \
    X(TQ1_0, tq1_0, 256, 54)     X(TQ2_0, tq2_0, 256, 66)
/* clang-format on */

static void decode(enum ggml_type type, const void *blocks, float *values, int64_t count)
{
    weft_error error;
    if (weft_dequantize((weft_type)type, blocks, values, count, &error) == WEFT_OK) return;
    weft_ggml_stop("to_float", "%s: %s", ggml_type_name(type),
                   weft_type_describe((weft_type)type) ? error.message : "weft's ggml does not implement this type");
}

static void encode(enum ggml_type type, const float *values, void *blocks, int64_t count)
{
    weft_error error;
    if (weft_quantize((weft_type)type, values, blocks, count, &error) == WEFT_OK) return;
    weft_ggml_stop("from_float", "%s: %s", ggml_type_name(type),
                   weft_type_describe((weft_type)type) ? error.message : "weft's ggml does not implement this type");
}

/* The traits' functions take no type, so each type has its own pair. */
#define CONVERSIONS(TYPE, name, ...)                                                                                   \
    static void decode_##name(const void *blocks, float *values, int64_t count)                                        \
    {                                                                                                                  \
        decode(GGML_TYPE_##TYPE, blocks, values, count);                                                               \
    }                                                                                                                  \
    static void encode_##name(const float *values, void *blocks, int64_t count)                                        \
    {                                                                                                                  \
        encode(GGML_TYPE_##TYPE, values, blocks, count);                                                               \
    }
QUANTIZED_TYPES(CONVERSIONS)
CONVERSIONS(F16, f16, 1)
CONVERSIONS(BF16, bf16, 1)

#define PLAIN(TYPE, name, bytes) [GGML_TYPE_##TYPE] = {#name, 1, 0, bytes, false, NULL, NULL}
#define HALF(TYPE, name) [GGML_TYPE_##TYPE] = {#name, 1, 0, 2, false, decode_##name, encode_##name}
#define QUANTIZED(TYPE, name, size, bytes)                                                                             \
    [GGML_TYPE_##TYPE] = {#name, size, 0, bytes, true, decode_##name, encode_##name},

/* The gaps are types that were withdrawn. */
static const struct ggml_type_traits traits[GGML_TYPE_COUNT] = {
    PLAIN(F32, f32, 4), PLAIN(F64, f64, 8), PLAIN(I8, i8, 1), PLAIN(I16, i16, 2),        PLAIN(I32, i32, 4),
    PLAIN(I64, i64, 8), HALF(F16, f16),     HALF(BF16, bf16), QUANTIZED_TYPES(QUANTIZED)};

bool weft_ggml_type_exists(enum ggml_type type)
{
    return (size_t)type < WEFT_COUNT(traits) && traits[type].blck_size;
}

const struct ggml_type_traits *ggml_get_type_traits(enum ggml_type type)
{
    static const struct ggml_type_traits withdrawn = {.type_name = "withdrawn"};
    WEFT_GGML_REQUIRE((size_t)type < WEFT_COUNT(traits), "there is no type %d", (int)type);
    return traits[type].blck_size ? &traits[type] : &withdrawn;
}

const char *ggml_type_name(enum ggml_type type)
{
    return (size_t)type < WEFT_COUNT(traits) ? ggml_get_type_traits(type)->type_name : "NONE";
}

bool ggml_is_quantized(enum ggml_type type)
{
    return ggml_get_type_traits(type)->is_quantized;
}

int64_t ggml_blck_size(enum ggml_type type)
{
    return ggml_get_type_traits(type)->blck_size;
}

size_t ggml_type_size(enum ggml_type type)
{
    return ggml_get_type_traits(type)->type_size;
}

size_t ggml_row_size(enum ggml_type type, int64_t count)
{
    WEFT_GGML_REQUIRE(weft_ggml_type_exists(type), "there is no type %d", (int)type);
    return traits[type].type_size * (size_t)count / (size_t)traits[type].blck_size;
}

double ggml_type_sizef(enum ggml_type type)
{
    return (double)ggml_type_size(type) / (double)ggml_blck_size(type);
}

#define MOSTLY(TYPE)                                                                                                   \
    {                                                                                                                  \
        GGML_FTYPE_MOSTLY_##TYPE, GGML_TYPE_##TYPE                                                                     \
    }

enum ggml_type ggml_ftype_to_ggml_type(enum ggml_ftype file_type)
{
    static const struct {
        enum ggml_ftype file_type;
        enum ggml_type type;
    } pairs[] = {
        {GGML_FTYPE_ALL_F32, GGML_TYPE_F32},
        MOSTLY(F16),
        MOSTLY(BF16),
        MOSTLY(Q1_0),
        MOSTLY(Q4_0),
        MOSTLY(Q4_1),
        MOSTLY(Q5_0),
        MOSTLY(Q5_1),
        MOSTLY(Q8_0),
        MOSTLY(Q2_K),
        MOSTLY(Q3_K),
        MOSTLY(Q4_K),
        MOSTLY(Q5_K),
        MOSTLY(Q6_K),
        MOSTLY(IQ1_S),
        MOSTLY(IQ1_M),
        MOSTLY(IQ2_XXS),
        MOSTLY(IQ2_XS),
        MOSTLY(IQ2_S),
        MOSTLY(IQ3_XXS),
        MOSTLY(IQ3_S),
        MOSTLY(IQ4_NL),
        MOSTLY(IQ4_XS),
        MOSTLY(MXFP4),
        MOSTLY(NVFP4),
    };
    for (size_t i = 0; i < WEFT_COUNT(pairs); i++)
        if (pairs[i].file_type == file_type) return pairs[i].type;
    weft_ggml_stop(__func__, "file type %d has no one type", (int)file_type);
}

float ggml_fp16_to_fp32(ggml_fp16_t half)
{
    float value = 0;
    decode_f16(&half, &value, 1);
    return value;
}

ggml_fp16_t ggml_fp32_to_fp16(float value)
{
    ggml_fp16_t half = 0;
    encode_f16(&value, &half, 1);
    return half;
}

float ggml_bf16_to_fp32(ggml_bf16_t half)
{
    float value = 0;
    decode_bf16(&half, &value, 1);
    return value;
}

ggml_bf16_t ggml_fp32_to_bf16(float value)
{
    ggml_bf16_t half = {0};
    encode_bf16(&value, &half, 1);
    return half;
}

void ggml_fp16_to_fp32_row(const ggml_fp16_t *halves, float *values, int64_t count)
{
    decode_f16(halves, values, count);
}

void ggml_fp32_to_fp16_row(const float *values, ggml_fp16_t *halves, int64_t count)
{
    encode_f16(values, halves, count);
}

void ggml_bf16_to_fp32_row(const ggml_bf16_t *halves, float *values, int64_t count)
{
    decode_bf16(halves, values, count);
}

void ggml_fp32_to_bf16_row(const float *values, ggml_bf16_t *halves, int64_t count)
{
    encode_bf16(values, halves, count);
}

void ggml_fp32_to_bf16_row_ref(const float *values, ggml_bf16_t *halves, int64_t count)
{
    encode_bf16(values, halves, count);
}
