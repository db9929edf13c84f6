/* Decodes packed blocks, a group of 32 columns of LANES rows at a time. This is all that a quantized type supplies. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_DECODE_H
#define WEFT_DRIVERS_CPU_KERNELS_DECODE_H

#include "drivers/cpu/kernels/vectors.h"

enum { STEPS = CPU_GROUP / 4 };

/* Each lane is a row. Vector i of the codes holds columns 4 i to 4 i + 3, a byte each. */
typedef struct weight_group {
    words codes[STEPS];
    floats scales[2]; /* the second is the back half's, where that has its own */
    floats shifts[2]; /* what is added to every weight, and what more to those of the front half */
} weight_group;

/* How codes become weights. */
typedef enum code_style {
    OFFSET_8,          /* scale * (code - 8) */
    OFFSET_16,         /* scale * (code - 16) */
    SHIFTED,           /* scale * code + shift */
    OFFSET_16_SHIFTED, /* scale * (code - 16) + shift */
    OFFSET_32_HALVES,  /* scale * (code - 32), with a scale for each 16 */
    SHIFTED_HALVES,    /* scale * code + shift, with both for each 16 */
    SIGNED             /* scale * (code - SIGNED_OFFSET), in full bytes */
} code_style;

typedef struct weight_format {
    code_style style;
    int groups; /* in a block */
    int block_bytes;
    /* `block` is a panel's, and `row` is the first of LANES. */
    void (*decode)(const uint8_t *block, int row, int group, weight_group *result);
} weight_format;

/* The field at a block's byte `offset`, for LANES rows. */
INLINE words words_at(const uint8_t *block, int row, size_t offset)
{
    return load_words(block + offset * CPU_PANEL + row * 4);
}

INLINE floats halves_at(const uint8_t *block, int row, size_t offset)
{
    return load_halves(block + offset * CPU_PANEL + row * 2);
}

/* Moves `count` bits of each byte from bit `from` to bit `to`, and clears the rest. */
INLINE words move_bits(words x, int from, int to, int count)
{
    return (from >= to ? x >> (from - to) : x << (to - from)) & (0x01010101U * ((1U << count) - 1) << to);
}

INLINE void decode_nibbles(const uint8_t *block, int row, size_t offset, weight_group *result)
{
    UNROLL
    for (int i = 0; i < STEPS / 2; i++) {
        words nibbles = words_at(block, row, offset + 4 * (size_t)i);
        result->codes[i] = move_bits(nibbles, 0, 0, 4);
        result->codes[i + STEPS / 2] = move_bits(nibbles, 4, 0, 4);
    }
}

INLINE void decode_q4_0(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_nibbles(block, row, offsetof(weft_block_q4_0, nibbles), result);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q4_0, scale));
}

INLINE void decode_q4_1(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_nibbles(block, row, offsetof(weft_block_q4_1, nibbles), result);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q4_1, scale));
    result->shifts[0] = halves_at(block, row, offsetof(weft_block_q4_1, minimum));
}

INLINE words swap_bits(words x, uint32_t lower, int distance)
{
    words different = (x ^ x >> distance) & lower;
    return x ^ different ^ different << distance;
}

INLINE void add_fifth_bits(words fifths, weight_group *result)
{
    /* Column 4 i + b has its fifth bit at that place. Two swaps take it to byte b, as bit i / 2 + i % 2 * 4. */
    fifths = swap_bits(swap_bits(fifths, 0x00aa00aa, 7), 0x0000cccc, 14);
    UNROLL
    for (int i = 0; i < STEPS; i++) result->codes[i] |= move_bits(fifths, i / 2 + i % 2 * 4, 4, 1);
}

/* Five-bit sums fit 16 bits only around zero, so an offset of 16 is taken out of them and put back in the shift. */
INLINE floats shift_from_16(floats scale, floats shift)
{
    return multiply_add(scale, splat(16), shift);
}

INLINE void decode_q5_0(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_nibbles(block, row, offsetof(weft_block_q5_0, nibbles), result);
    add_fifth_bits(words_at(block, row, offsetof(weft_block_q5_0, high_bits)), result);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q5_0, scale));
}

INLINE void decode_q5_1(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_nibbles(block, row, offsetof(weft_block_q5_1, nibbles), result);
    add_fifth_bits(words_at(block, row, offsetof(weft_block_q5_1, high_bits)), result);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q5_1, scale));
    result->shifts[0] = shift_from_16(result->scales[0], halves_at(block, row, offsetof(weft_block_q5_1, minimum)));
}

INLINE void decode_q8_0(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] =
            words_at(block, row, offsetof(weft_block_q8_0, codes) + 4 * (size_t)i) ^ 0x01010101U * SIGNED_OFFSET;
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q8_0, scale));
}

/* `four_scales` has a signed byte for each half of an even group and of the one after it. */
INLINE void scale_halves(floats scale, words four_scales, int group, weight_group *result)
{
    UNROLL
    for (int i = 0; i < 2; i++)
        result->scales[i] = scale * to_floats((integers)(four_scales << (24 - 8 * (group % 2 * 2 + i))) >> 24);
}

INLINE void decode_q2_k(const uint8_t *block, int row, int group, weight_group *result)
{
    size_t pairs = offsetof(weft_block_q2_k, pairs) + (size_t)(group / 4 * 32);
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] = move_bits(words_at(block, row, pairs + 4 * (size_t)i), group % 4 * 2, 0, 2);
    words packed = words_at(block, row, offsetof(weft_block_q2_k, packed_scales) + (size_t)(group / 2 * 4));
    integers nibbles = (integers)(packed >> group % 2 * 16);
    floats scale = halves_at(block, row, offsetof(weft_block_q2_k, scale));
    floats minimum_scale = -halves_at(block, row, offsetof(weft_block_q2_k, minimum_scale));
    result->scales[0] = scale * to_floats(nibbles & 15);
    result->scales[1] = scale * to_floats(nibbles >> 8 & 15);
    result->shifts[0] = minimum_scale * to_floats(nibbles >> 12 & 15);
    result->shifts[1] = minimum_scale * to_floats((nibbles >> 4 & 15) - (nibbles >> 12 & 15));
}

/* The codes are made eight times as large, which turns their offset of 4 into Q6_K's 32. */
INLINE void decode_q3_k(const uint8_t *block, int row, int group, weight_group *result)
{
    size_t pairs = offsetof(weft_block_q3_k, pairs) + (size_t)(group / 4 * 32);
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] =
            move_bits(words_at(block, row, pairs + 4 * (size_t)i), group % 4 * 2, 3, 2) |
            move_bits(words_at(block, row, offsetof(weft_block_q3_k, high_bits) + 4 * (size_t)i), group, 5, 1);
    words nibbles = words_at(block, row, offsetof(weft_block_q3_k, scale_nibbles) + (size_t)(group / 2 % 2 * 4));
    words four_scales = move_bits(nibbles, group / 4 * 4, 2, 4) |
                        move_bits(words_at(block, row, offsetof(weft_block_q3_k, scale_pairs)), group / 2 * 2, 6, 2);
    /* Each byte is now 4 (s - 32), signed. */
    scale_halves(halves_at(block, row, offsetof(weft_block_q3_k, scale)) / 32, four_scales ^ 0x80808080, group, result);
}

/* What Q4_K and Q5_K share: they begin alike, and differ in where their nibbles are. */
INLINE void decode_k_nibbles(const uint8_t *block, int row, int group, size_t nibbles, weight_group *result)
{
    const size_t packed = offsetof(weft_block_q4_k, packed_scales);
    const size_t halves[2] = {offsetof(weft_block_q4_k, scale), offsetof(weft_block_q4_k, minimum_scale)};
    int shift = 8 * (group % 4);
    floats factors[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        words own = words_at(block, row, packed + 4 * (size_t)i) >> shift;
        words six_bits = own & 63;
        if (group >= 4) six_bits = (words_at(block, row, packed + 8) >> (shift + 4 * i) & 15) | (own >> 2 & 48);
        factors[i] = halves_at(block, row, halves[i]) * to_floats((integers)six_bits);
    }
    result->scales[0] = factors[0];
    result->shifts[0] = -factors[1];
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] =
            move_bits(words_at(block, row, nibbles + (size_t)(group / 2 * 32 + 4 * i)), group % 2 * 4, 0, 4);
}

INLINE void decode_q4_k(const uint8_t *block, int row, int group, weight_group *result)
{
    decode_k_nibbles(block, row, group, offsetof(weft_block_q4_k, nibbles), result);
}

INLINE void decode_q5_k(const uint8_t *block, int row, int group, weight_group *result)
{
    decode_k_nibbles(block, row, group, offsetof(weft_block_q5_k, nibbles), result);
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] |=
            move_bits(words_at(block, row, offsetof(weft_block_q5_k, high_bits) + 4 * (size_t)i), group, 4, 1);
    result->shifts[0] = shift_from_16(result->scales[0], result->shifts[0]);
}

INLINE void decode_q6_k(const uint8_t *block, int row, int group, weight_group *result)
{
    size_t nibbles = offsetof(weft_block_q6_k, nibbles) + (size_t)(group / 4 * 64 + group % 2 * 32);
    size_t pairs = offsetof(weft_block_q6_k, high_pairs) + (size_t)(group / 4 * 32);
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] = move_bits(words_at(block, row, nibbles + 4 * (size_t)i), group / 2 % 2 * 4, 0, 4) |
                           move_bits(words_at(block, row, pairs + 4 * (size_t)i), group % 4 * 2, 4, 2);
    words four_scales = words_at(block, row, offsetof(weft_block_q6_k, scales) + (size_t)(group / 2 * 4));
    scale_halves(halves_at(block, row, offsetof(weft_block_q6_k, scale)), four_scales, group, result);
}

INLINE void decode_levels(const uint8_t *block, int row, size_t offset, sixteen_bytes levels, weight_group *result)
{
    decode_nibbles(block, row, offset, result);
    UNROLL
    for (int i = 0; i < STEPS; i++) result->codes[i] = look_up(levels, result->codes[i]);
}

INLINE sixteen_bytes iq4_levels(void)
{
    return (sixteen_bytes){WEFT_IQ4_LEVELS} ^ (int8_t)-SIGNED_OFFSET;
}

INLINE void decode_iq4_nl(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_levels(block, row, offsetof(weft_block_iq4_nl, nibbles), iq4_levels(), result);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_iq4_nl, scale));
}

INLINE void decode_iq4_xs(const uint8_t *block, int row, int group, weight_group *result)
{
    size_t codes = offsetof(weft_block_iq4_xs, nibbles) + 16 * (size_t)group;
    decode_levels(block, row, codes, iq4_levels(), result);
    /* Loaded as a bfloat, the sixteen bits of the pairs are the top of a word. */
    words pairs = (words)load_bfloats(block + offsetof(weft_block_iq4_xs, scale_pairs) * CPU_PANEL + row * 2);
    words nibbles = words_at(block, row, offsetof(weft_block_iq4_xs, scale_nibbles));
    integers steps = (integers)((nibbles >> 4 * group & 15) | (pairs >> (12 + 2 * group) & 48)) - 32;
    result->scales[0] = halves_at(block, row, offsetof(weft_block_iq4_xs, scale)) * to_floats(steps);
}

/* The two subnormal scales count as zero, which keeps them from slowing the arithmetic. */
INLINE void decode_mxfp4(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_levels(block, row, offsetof(weft_block_mxfp4, nibbles), (sixteen_bytes){WEFT_FP4_LEVELS} + 16, result);
    integers exponents = load_bytes(block + offsetof(weft_block_mxfp4, exponent) * CPU_PANEL + row) & 255;
    result->scales[0] = (floats)((exponents + (exponents > 0)) << 23);
}

#endif
