/* The two 16-bit floats: IEEE half and bfloat. Widening is exact, narrowing rounds to nearest even, and a NaN stays a
 * NaN. There are no branches, so loops over these vectorize, and no result depends on flush-to-zero. */
#ifndef WEFT_TENSOR_HALF_H
#define WEFT_TENSOR_HALF_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WEFT_HALF_MAX 65504.0F

static inline uint32_t weft_float_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float weft_bits_float(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The compiler turns ?: around float arithmetic into a branch, lest it raise a flag that the source would not. */
static inline uint32_t weft_pick_bits(bool condition, uint32_t yes, uint32_t no)
{
    uint32_t mask = 0U - condition;
    return (yes & mask) | (no & ~mask);
}

static inline float weft_half_to_float(uint16_t half)
{
    const uint32_t bias_gap = (127U - 15U) << 23;
    int32_t magnitude = half & 0x7fff;
    uint32_t normal = ((uint32_t)magnitude << 13) + weft_pick_bits(magnitude >= 0x7c00, 2 * bias_gap, bias_gap);
    uint32_t subnormal = weft_float_bits((float)magnitude * 0x1p-24F);
    return weft_bits_float((half & 0x8000U) << 16 | weft_pick_bits(magnitude < 0x400, subnormal, normal));
}

static inline uint16_t weft_float_to_half(float value)
{
    const uint32_t bias_gap = (127U - 15U) << 23;
    uint32_t bits = weft_float_bits(value);
    uint32_t magnitude = bits & 0x7fffffff;
    uint32_t half = (magnitude - bias_gap + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* Floats just above 0.5 lie 2^-24 apart, as subnormal halves do, so the addition does the rounding. */
    uint32_t subnormal = weft_float_bits(weft_bits_float(magnitude) + 0.5F) - weft_float_bits(0.5F);
    half = weft_pick_bits(magnitude < weft_float_bits(0x1p-14F), subnormal, half);
    half = weft_pick_bits(magnitude >= weft_float_bits(0x1p16F), 0x7c00, half);
    half = weft_pick_bits(magnitude > 0x7f800000, 0x7e00 | (magnitude >> 13 & 0x1ff), half);
    return (uint16_t)(half | (bits >> 16 & 0x8000));
}

static inline float weft_bfloat_to_float(uint16_t bfloat)
{
    return weft_bits_float((uint32_t)bfloat << 16);
}

static inline uint16_t weft_float_to_bfloat(float value)
{
    uint32_t bits = weft_float_bits(value);
    uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
    return (uint16_t)(weft_pick_bits((bits & 0x7fffffff) > 0x7f800000, bits | 0x400000, rounded) >> 16);
}

#endif
