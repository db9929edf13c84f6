/* Conversions for the types whose block is one element. */
#include "tensor/codecs.h"
#include "tensor/half.h"

void weft_decode_f32(const void *blocks, float *values, int64_t count)
{
    if (count) memmove(values, blocks, (size_t)count * sizeof *values);
}

void weft_encode_f32(const float *values, void *blocks, int64_t count)
{
    if (count) memmove(blocks, values, (size_t)count * sizeof *values);
}

static void decode_f16(const uint16_t *element, float *value)
{
    *value = weft_half_to_float(*element);
}

static void encode_f16(const float *value, uint16_t *element)
{
    *element = weft_float_to_half(*value);
}

static void decode_bf16(const uint16_t *element, float *value)
{
    *value = weft_bfloat_to_float(*element);
}

static void encode_bf16(const float *value, uint16_t *element)
{
    *element = weft_float_to_bfloat(*value);
}

static void decode_i32(const int32_t *element, float *value)
{
    *value = (float)*element;
}

static void encode_i32(const float *value, int32_t *element)
{
    *element = *value >= 0x1p31F ? INT32_MAX : (int32_t)weft_tame(*value, 0x1p31F);
}

static void decode_i64(const int64_t *element, float *value)
{
    *value = (float)*element;
}

static void encode_i64(const float *value, int64_t *element)
{
    *element = *value >= 0x1p63F ? INT64_MAX : (int64_t)weft_tame(*value, 0x1p63F);
}

WEFT_DEFINE_CODEC(f16, uint16_t, 1)
WEFT_DEFINE_CODEC(bf16, uint16_t, 1)
WEFT_DEFINE_CODEC(i32, int32_t, 1)
WEFT_DEFINE_CODEC(i64, int64_t, 1)
