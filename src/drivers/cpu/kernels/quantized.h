/* Quantized weights times activations rounded to 8 bits.
 *
 * One token meets each weight once, so its weights are decoded in registers as they stream in. Many tokens share a
 * chunk that is decoded once into the L1 cache. Both go through multiply_group, so they give the same bits. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_QUANTIZED_H
#define WEFT_DRIVERS_CPU_KERNELS_QUANTIZED_H

#include "drivers/cpu/kernels/group.h"

enum {
    CHUNK_GROUPS = 16,
    CACHE_LINE = 64,
    STREAM_AHEAD = 2048, /* bytes between what one token reads and what it fetches */
};

INLINE void fetch(const uint8_t *address, int64_t bytes)
{
    UNROLL
    for (int64_t at = 0; at < bytes; at += CACHE_LINE) __builtin_prefetch(address + at);
}

INLINE void multiply_one_token(weight_format format, const cpu_quantized_product *product)
{
    const int block_bytes = format.block_bytes * CPU_PANEL;
    const int group_bytes = block_bytes / format.groups;
    const cpu_activations *activations = product->activations + product->first_group;
    floats *sums = (floats *)product->sums;
    const uint8_t *end = product->panel + product->groups / format.groups * block_bytes;
    /* A block is read in several passes, so all of it must have come before the first. */
    const uint8_t *next = product->next ? product->next : product->panel + block_bytes + STREAM_AHEAD;
    for (const uint8_t *block = product->panel; block < end; block += block_bytes, activations += format.groups) {
        for (int vector = 0; vector < PANEL_VECTORS; vector++) {
            floats sum = sums[vector];
            UNROLL
            for (int group = 0; group < format.groups; group++) {
                fetch(next, group_bytes / PANEL_VECTORS);
                next += group_bytes / PANEL_VECTORS;
                weight_group weights;
                format.decode(block, vector * LANES, group, &weights);
                multiply_group(format.style, 1, 1, &weights, &activations[group], &sum);
            }
            sums[vector] = sum;
        }
    }
}

INLINE void multiply_tile(code_style style, int tokens, const weight_group *weights, int64_t groups,
                          const cpu_activations *activations, floats *sums)
{
    for (int64_t group = 0; group < groups; group++) {
        multiply_group(style, 2, tokens, &weights[2 * group], &activations[group * tokens], sums);
        /* The sums do not fit in registers beside the products. Without this they would be both stored and spilled. */
        __asm__ volatile("" ::: "memory");
    }
}

/* Two vectors of rows, decoded for a chunk of groups, times every token. `next` is spread over the tiles. */
INLINE void multiply_chunk(code_style style, const cpu_quantized_product *product, const weight_group *weights,
                           int64_t first_group, int64_t groups, floats *sums, const uint8_t *next, int64_t next_bytes)
{
    int64_t next_share = weft_ceil_div(next_bytes, weft_ceil_div(product->tokens, CPU_TILE));
    for (int64_t token = 0; token < product->tokens; token += CPU_TILE, next += next_share) {
        int64_t tokens = weft_min(CPU_TILE, product->tokens - token);
        const cpu_activations *tile = product->activations + token * product->all_groups + first_group * tokens;
        floats *tile_sums = sums + token * PANEL_VECTORS;
        for (int64_t at = 0; at < next_share; at += CACHE_LINE) __builtin_prefetch(next + at, 0, 2);
        switch (tokens) {
        case 1: multiply_tile(style, 1, weights, groups, tile, tile_sums); break;
        case 2: multiply_tile(style, 2, weights, groups, tile, tile_sums); break;
        case 3: multiply_tile(style, 3, weights, groups, tile, tile_sums); break;
        default: multiply_tile(style, CPU_TILE, weights, groups, tile, tile_sums); break;
        }
    }
}

INLINE void multiply_many_tokens(weight_format format, const cpu_quantized_product *product)
{
    const int64_t group_bytes = format.block_bytes * CPU_PANEL / format.groups;
    weight_group weights[2 * CHUNK_GROUPS];
    for (int64_t done = 0; done < product->groups; done += CHUNK_GROUPS) {
        int64_t groups = weft_min(CHUNK_GROUPS, product->groups - done);
        const uint8_t *chunk = product->panel + done * group_bytes;
        const uint8_t *next = product->next ? product->next + done * group_bytes : chunk + groups * group_bytes;
        int64_t next_bytes = groups * group_bytes * 2 / PANEL_VECTORS;
        for (int vector = 0; vector < PANEL_VECTORS; vector += 2) {
            for (int64_t first = 0; first < groups; first += format.groups)
                for (int side = 0; side < 2; side++) UNROLL
            for (int group = 0; group < format.groups; group++)
                format.decode(chunk + first * group_bytes, (vector + side) * LANES, group,
                              &weights[2 * (first + group) + side]);
            multiply_chunk(format.style, product, weights, product->first_group + done, groups,
                           (floats *)product->sums + vector, next + vector / 2 * next_bytes, next_bytes);
        }
    }
}

INLINE void multiply_quantized(weight_format format, const cpu_quantized_product *product)
{
    if (product->tokens == 1) multiply_one_token(format, product);
    else multiply_many_tokens(format, product);
}

#endif
