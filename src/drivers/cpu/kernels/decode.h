/* Decodes packed blocks, LANES rows at a time. This is all that a quantized type supplies: the codes of one step of a
 * group of 32 columns, and that group's scales. Each is decoded just where it is used, so few registers are alive. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_DECODE_H
#define WEFT_DRIVERS_CPU_KERNELS_DECODE_H

#include "drivers/cpu/codes.h"
#include "drivers/cpu/kernels/vectors.h"

enum { STEPS = CPU_STEPS };

/* Each lane is a row. */
typedef struct group_factors {
    floats scales[2]; /* the second is the back half's, where that has its own */
    floats shifts[2]; /* what is added to every weight, and what more to those of the front half */
} group_factors;

/* How codes become weights. */
#define CODE_STYLES(X)                                                                                                 \
    X(OFFSET_8)          /* scale * (code - 8) */                                                                      \
    X(OFFSET_16)         /* scale * (code - 16) */                                                                     \
    X(SHIFTED)           /* scale * code + shift */                                                                    \
    X(OFFSET_16_SHIFTED) /* scale * (code - 16) + shift */                                                             \
    X(OFFSET_32_HALVES)  /* scale * (code - 32), with a scale for each 16 */                                           \
    X(SHIFTED_HALVES)    /* scale * code + shift, with both for each 16 */                                             \
    X(SIGNED)            /* scale * (code - SIGNED_OFFSET), in full bytes */

#define LIST_STYLE(style) style,
typedef enum code_style { CODE_STYLES(LIST_STYLE) } code_style;

/* The parts of a group that have factors of their own. */
INLINE int parts_of(code_style style)
{
    return style == OFFSET_32_HALVES || style == SHIFTED_HALVES ? 2 : 1;
}

INLINE bool is_shifted(code_style style)
{
    return style == SHIFTED || style == OFFSET_16_SHIFTED || style == SHIFTED_HALVES;
}

/* One group of a panel's block, for the LANES rows from `row` on. */
typedef struct place {
    const uint8_t *block;
    int row;
    int group;
} place;

typedef struct weight_format {
    code_style style;
    int groups; /* in a block */
    int block_bytes;
    words (*codes)(place at, int step); /* columns 4 step to 4 step + 3, a byte each */
    group_factors (*factors)(place at);
} weight_format;

/* Word `index` of the field at a block's byte `offset`. */
INLINE words words_at(place at, size_t offset, int index)
{
    return load_words(at.block + ((int)offset + 4 * index) * CPU_PANEL + at.row * 4);
}

INLINE floats halves_at(place at, size_t offset)
{
    return load_halves(at.block + offset * CPU_PANEL + at.row * 2);
}

/* Moves `count` bits of each byte from bit `from` to bit `to`, and clears the rest. */
INLINE words move_bits(words x, int from, int to, int count)
{
    return (from >= to ? x >> (from - to) : x << (to - from)) & (0x01010101U * ((1U << count) - 1) << to);
}

/* ---- Blocks of 32 ---- */

INLINE words nibbles_at(place at, size_t offset, int step)
{
    return move_bits(words_at(at, offset, step % 4), step / 4 * 4, 0, 4);
}

INLINE words swap_bits(words x, uint32_t lower, int distance)
{
    words different = (x ^ x >> distance) & lower;
    return x ^ different ^ different << distance;
}

INLINE words fifth_bits_at(place at, size_t offset, int step)
{
    /* Column 4 i + b has its fifth bit at that place. Two swaps take it to byte b, as bit i / 2 + i % 2 * 4. */
    words fifths = swap_bits(swap_bits(words_at(at, offset, 0), 0x00aa00aa, 7), 0x0000cccc, 14);
    return move_bits(fifths, step / 2 + step % 2 * 4, 4, 1);
}

/* Five-bit sums fit 16 bits only around zero, so an offset of 16 is taken out of them and put back in the shift. */
INLINE group_factors shifted_from_16(group_factors factors)
{
    factors.shifts[0] = multiply_add(factors.scales[0], splat(16), factors.shifts[0]);
    return factors;
}

INLINE words codes_of_q4_0(place at, int step)
{
    return nibbles_at(at, offsetof(weft_block_q4_0, nibbles), step);
}

INLINE group_factors factors_of_q4_0(place at)
{
    return (group_factors){.scales = {halves_at(at, offsetof(weft_block_q4_0, scale))}};
}

INLINE words codes_of_q4_1(place at, int step)
{
    return nibbles_at(at, offsetof(weft_block_q4_1, nibbles), step);
}

INLINE group_factors factors_of_q4_1(place at)
{
    return (group_factors){{halves_at(at, offsetof(weft_block_q4_1, scale))},
                           {halves_at(at, offsetof(weft_block_q4_1, minimum))}};
}

INLINE words codes_of_q5_0(place at, int step)
{
    return nibbles_at(at, offsetof(weft_block_q5_0, nibbles), step) |
           fifth_bits_at(at, offsetof(weft_block_q5_0, high_bits), step);
}

INLINE group_factors factors_of_q5_0(place at)
{
    return (group_factors){.scales = {halves_at(at, offsetof(weft_block_q5_0, scale))}};
}

INLINE words codes_of_q5_1(place at, int step)
{
    return nibbles_at(at, offsetof(weft_block_q5_1, nibbles), step) |
           fifth_bits_at(at, offsetof(weft_block_q5_1, high_bits), step);
}

INLINE group_factors factors_of_q5_1(place at)
{
    return shifted_from_16((group_factors){{halves_at(at, offsetof(weft_block_q5_1, scale))},
                                           {halves_at(at, offsetof(weft_block_q5_1, minimum))}});
}

INLINE words codes_of_q8_0(place at, int step)
{
    return words_at(at, offsetof(weft_block_q8_0, codes), step) ^ 0x01010101U * SIGNED_OFFSET;
}

INLINE group_factors factors_of_q8_0(place at)
{
    return (group_factors){.scales = {halves_at(at, offsetof(weft_block_q8_0, scale))}};
}

INLINE words iq4_levels(words nibbles)
{
    return look_up((sixteen_bytes){WEFT_IQ4_LEVELS} ^ (int8_t)-SIGNED_OFFSET, nibbles);
}

INLINE words codes_of_iq4_nl(place at, int step)
{
    return iq4_levels(nibbles_at(at, offsetof(weft_block_iq4_nl, nibbles), step));
}

INLINE group_factors factors_of_iq4_nl(place at)
{
    return (group_factors){.scales = {halves_at(at, offsetof(weft_block_iq4_nl, scale))}};
}

INLINE words codes_of_mxfp4(place at, int step)
{
    return look_up((sixteen_bytes){WEFT_FP4_LEVELS} + 16, nibbles_at(at, offsetof(weft_block_mxfp4, nibbles), step));
}

/* The two subnormal scales count as zero, which keeps them from slowing the arithmetic. */
INLINE group_factors factors_of_mxfp4(place at)
{
    integers exponents = load_bytes(at.block + offsetof(weft_block_mxfp4, exponent) * CPU_PANEL + at.row) & 255;
    return (group_factors){.scales = {(floats)((exponents + (exponents > 0)) << 23)}};
}

/* ---- Blocks of 256 ---- */

#define TURNED(type, name, field) (size_t) cpu_packed_place(type, offsetof(weft_block_##name, field))

/* `four_scales` has a signed byte for each half of an even group and of the one after it. */
INLINE group_factors scaled_halves(floats scale, words four_scales, int group)
{
    group_factors factors = {0};
    UNROLL
    for (int i = 0; i < 2; i++)
        factors.scales[i] = scale * to_floats((integers)(four_scales << (24 - 8 * (group % 2 * 2 + i))) >> 24);
    return factors;
}

/* A group's word i is at `first_word` + i * `stride`. */
INLINE words gathered_codes(int bits, const void *first_word, int64_t stride, int step)
{
    words codes = {0};
    UNROLL
    for (int i = 0; i < CPU_PACKED_PIECES; i++) {
        cpu_code_piece piece = cpu_packed_pieces[bits][step][i];
        if (piece.mask)
            codes ^= CPU_SHIFTED(load_words((const uint8_t *)first_word + piece.word * stride), piece.shift);
    }
    return codes & cpu_code_mask(bits);
}

#define DEFINE_K_CODES(type, name)                                                                                     \
    INLINE words codes_of_##name(place at, int step)                                                                   \
    {                                                                                                                  \
        cpu_code_field field = cpu_code_field_of(type);                                                                \
        return gathered_codes(                                                                                         \
            field.bits,                                                                                                \
            at.block + ((int)sizeof(weft_block_##name) - 4 * field.bits * (CPU_K_GROUPS - at.group)) * CPU_PANEL +     \
                at.row * 4,                                                                                            \
            4 * CPU_PANEL, step);                                                                                      \
    }

DEFINE_K_CODES(WEFT_Q2_K, q2_k)
DEFINE_K_CODES(WEFT_Q3_K, q3_k)
DEFINE_K_CODES(WEFT_Q4_K, q4_k)
DEFINE_K_CODES(WEFT_Q5_K, q5_k)
DEFINE_K_CODES(WEFT_Q6_K, q6_k)

INLINE group_factors factors_of_q2_k(place at)
{
    words packed = words_at(at, TURNED(WEFT_Q2_K, q2_k, packed_scales), at.group / 2);
    integers nibbles = (integers)(packed >> at.group % 2 * 16);
    floats scale = halves_at(at, TURNED(WEFT_Q2_K, q2_k, scale));
    floats minimum_scale = -halves_at(at, TURNED(WEFT_Q2_K, q2_k, minimum_scale));
    return (group_factors){
        {scale * to_floats(nibbles & 15), scale * to_floats(nibbles >> 8 & 15)},
        {minimum_scale * to_floats(nibbles >> 12 & 15),
         minimum_scale * to_floats((nibbles >> 4 & 15) - (nibbles >> 12 & 15))},
    };
}

INLINE group_factors factors_of_q3_k(place at)
{
    words nibbles = words_at(at, TURNED(WEFT_Q3_K, q3_k, scale_nibbles), at.group / 2 % 2);
    words pairs = words_at(at, TURNED(WEFT_Q3_K, q3_k, scale_pairs), 0);
    words four_scales = move_bits(nibbles, at.group / 4 * 4, 2, 4) | move_bits(pairs, at.group / 2 * 2, 6, 2);
    /* Each byte is now 4 (s - 32), signed. */
    return scaled_halves(halves_at(at, TURNED(WEFT_Q3_K, q3_k, scale)) / 32, four_scales ^ 0x80808080, at.group);
}

INLINE group_factors factors_of_q4_k(place at)
{
    const size_t packed = offsetof(weft_block_q4_k, packed_scales);
    floats factors[2] = {halves_at(at, offsetof(weft_block_q4_k, scale)),
                         -halves_at(at, offsetof(weft_block_q4_k, minimum_scale))};
    UNROLL
    for (int i = 0; i < 2; i++) {
        words own = words_at(at, packed, i);
        words four = at.group < 4 ? move_bits(own, 0, 0, 6)
                                  : move_bits(words_at(at, packed, 2), 4 * i, 0, 4) | move_bits(own, 6, 4, 2);
        factors[i] *= to_floats((integers)(four >> 8 * (at.group % 4) & 255));
    }
    return (group_factors){{factors[0]}, {factors[1]}};
}

/* Its blocks begin as Q4_K's do. */
INLINE group_factors factors_of_q5_k(place at)
{
    return shifted_from_16(factors_of_q4_k(at));
}

INLINE group_factors factors_of_q6_k(place at)
{
    words four_scales = words_at(at, TURNED(WEFT_Q6_K, q6_k, scales), at.group / 2);
    return scaled_halves(halves_at(at, TURNED(WEFT_Q6_K, q6_k, scale)), four_scales, at.group);
}

INLINE words codes_of_iq4_xs(place at, int step)
{
    size_t nibbles = offsetof(weft_block_iq4_xs, nibbles) + 16 * (size_t)at.group;
    return iq4_levels(nibbles_at(at, nibbles, step));
}

INLINE group_factors factors_of_iq4_xs(place at)
{
    /* Loaded as a bfloat, the sixteen bits of the pairs are the top of a word. */
    words pairs = (words)load_bfloats(at.block + offsetof(weft_block_iq4_xs, scale_pairs) * CPU_PANEL + at.row * 2);
    words nibbles = words_at(at, offsetof(weft_block_iq4_xs, scale_nibbles), 0);
    integers steps = (integers)((nibbles >> 4 * at.group & 15) | (pairs >> (12 + 2 * at.group) & 48)) - 32;
    return (group_factors){.scales = {halves_at(at, offsetof(weft_block_iq4_xs, scale)) * to_floats(steps)}};
}

#endif
