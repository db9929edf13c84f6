/* Decodes packed blocks, a group of 32 columns of LANES rows at a time. This is all that a quantized type supplies. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_DECODE_H
#define WEFT_DRIVERS_CPU_KERNELS_DECODE_H

#include "drivers/cpu/kernels/vectors.h"

enum { STEPS = CPU_GROUP / 4 };

/* Each lane is a row. Vector i of the codes holds columns 4 i to 4 i + 3, a byte each. */
typedef struct weight_group {
    words codes[STEPS];
    floats scales[2]; /* the second is the back half's scale, or what is added to every weight, or unused */
} weight_group;

/* How codes become weights. */
typedef enum code_style {
    OFFSET_8,          /* scale * (code - 8) */
    OFFSET_16,         /* scale * (code - 16) */
    SHIFTED,           /* scale * code + shift */
    OFFSET_16_SHIFTED, /* scale * (code - 16) + shift */
    OFFSET_32_HALVES,  /* scale * (code - 32), with a scale for each 16 */
    SIGNED             /* scale * code */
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

INLINE words swap_bits(words x, uint32_t lower, int distance)
{
    words different = (x ^ x >> distance) & lower;
    return x ^ different ^ different << distance;
}

INLINE void decode_q5_0(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    decode_nibbles(block, row, offsetof(weft_block_q5_0, nibbles), result);
    /* Column 4 i + b has its fifth bit at that place. Two swaps take it to byte b, as bit i / 2 + i % 2 * 4. */
    words fifths = words_at(block, row, offsetof(weft_block_q5_0, high_bits));
    fifths = swap_bits(swap_bits(fifths, 0x00aa00aa, 7), 0x0000cccc, 14);
    UNROLL
    for (int i = 0; i < STEPS; i++) result->codes[i] |= move_bits(fifths, i / 2 + i % 2 * 4, 4, 1);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q5_0, scale));
}

INLINE void decode_q8_0(const uint8_t *block, int row, int group, weight_group *result)
{
    (void)group;
    UNROLL
    for (int i = 0; i < STEPS; i++)
        result->codes[i] = words_at(block, row, offsetof(weft_block_q8_0, codes) + 4 * (size_t)i);
    result->scales[0] = halves_at(block, row, offsetof(weft_block_q8_0, scale));
}

/* What Q4_K and Q5_K share: they begin alike, and differ in where their nibbles are. */
INLINE void decode_k_nibbles(const uint8_t *block, int row, int group, size_t nibbles, weight_group *result)
{
    const size_t packed = offsetof(weft_block_q4_k, packed_scales);
    const size_t halves[2] = {offsetof(weft_block_q4_k, scale), offsetof(weft_block_q4_k, minimum_scale)};
    int shift = 8 * (group % 4);
    UNROLL
    for (int i = 0; i < 2; i++) {
        words own = words_at(block, row, packed + 4 * (size_t)i) >> shift;
        words six_bits = own & 63;
        if (group >= 4) six_bits = (words_at(block, row, packed + 8) >> (shift + 4 * i) & 15) | (own >> 2 & 48);
        result->scales[i] = halves_at(block, row, halves[i]) * to_floats((integers)six_bits);
    }
    result->scales[1] = -result->scales[1];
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
    /* Five-bit sums fit 16 bits only around zero, so the offset is taken out here and put back in the shift. */
    result->scales[1] = multiply_add(result->scales[0], splat(16), result->scales[1]);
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
    floats scale = halves_at(block, row, offsetof(weft_block_q6_k, scale));
    UNROLL
    for (int i = 0; i < 2; i++)
        result->scales[i] = scale * to_floats((integers)(four_scales << (24 - 8 * (group % 2 * 2 + i))) >> 24);
}

#endif
