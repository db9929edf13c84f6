/* The kernels for 64-bit Arm with i8mm, which multiplies two tokens by two rows over eight columns at once. That pays
 * only for weights that are arranged once for many tokens; the others take the dot products. */
#define MATRICES 1
#define ARRANGED_WORDS STEPS
#include "drivers/cpu/kernels/neon.h"

#include "drivers/cpu/kernels/group.h"

/* The lanes are the first token by each row, and then the second. */
INLINE words add_matrix_product(words sums, words two_rows, words two_tokens)
{
    return pinned(vmmlaq_s32((int32x4_t)sums, (int8x16_t)two_tokens, (int8x16_t)two_rows));
}

/* The first or the second 64 bits of each. */
INLINE words join_halves(int side, words a, words b)
{
    return (words)(side ? vzip2q_u64((uint64x2_t)a, (uint64x2_t)b) : vzip1q_u64((uint64x2_t)a, (uint64x2_t)b));
}

/* Each even step comes to hold eight columns of the first two rows, and the next step those of the last two. The codes
 * lose their offset too, so that sums start at zero. */
INLINE void arrange_codes(code_style style, const words codes[STEPS], decoded_group *group)
{
    static const int8_t offsets[SIGNED + 1] = {
        [OFFSET_8] = 8, [OFFSET_16] = 16, [OFFSET_16_SHIFTED] = 16, [OFFSET_32_HALVES] = 32};
    UNROLL
    for (int step = 0; step < STEPS; step += 2) {
        words rows[2] = {vzip1q_u32(codes[step], codes[step + 1]), vzip2q_u32(codes[step], codes[step + 1])};
        UNROLL
        for (int side = 0; side < 2; side++)
            group->codes[step + side] = (words)((int8x16_t)rows[side] - offsets[style]);
    }
}

/* Adds eight columns. An odd token is paired with itself. */
INLINE void add_columns(int step, int tokens, const decoded_group *decoded, const cpu_activations *activations,
                        words products[CPU_TILE][TILE_VECTORS])
{
    words codes[CPU_TILE / 2];
    UNROLL
    for (int token = 0; token < tokens; token += 2)
        codes[token / 2] = join_halves(step / 2 % 2, codes_for(activations[token].codes, step),
                                       codes_for(activations[token + (token + 1 < tokens)].codes, step));
    UNROLL
    for (int i = 0; i < 2 * TILE_VECTORS; i++) {
        UNROLL
        for (int token = 0; token < tokens; token += 2) {
            words *sum = &products[token + i % 2][i / 2];
            *sum = add_matrix_product(*sum, decoded[i / 2].codes[step + i % 2], codes[token / 2]);
        }
    }
}

INLINE void multiply_arranged(weight_format format, int tokens, group_weights weights,
                              const cpu_activations *activations, floats *sums)
{
    _Static_assert(CPU_TILE % 2 == 0, "a tile is whole pairs");
    int parts = parts_of(format.style);
    int steps = STEPS / parts;
    UNROLL
    for (int part = 0; part < parts; part++) {
        if (part) forget_memory();
        /* A pair of tokens has the first two rows at its even place, and the last two at its odd place. */
        words products[CPU_TILE][TILE_VECTORS] = {0};
        UNROLL
        for (int step = 0; step < steps; step += 2) {
            fetch_for_step(weights, part * steps + step);
            fetch_for_step(weights, part * steps + step + 1);
            add_columns(part * steps + step, tokens, weights.decoded, activations, products);
        }
        UNROLL
        for (int token = 0; token < tokens; token++) {
            UNROLL
            for (int vector = 0; vector < TILE_VECTORS; vector++) {
                words total = join_halves(token % 2, products[token & ~1][vector], products[token | 1][vector]);
                add_total(format.style, part, weights.decoded[vector].factors, &activations[token], (integers)total,
                          &sums[token * PANEL_VECTORS + vector]);
            }
        }
    }
}

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_neon_i8mm_kernels = KERNEL_SET("neon-i8mm");
