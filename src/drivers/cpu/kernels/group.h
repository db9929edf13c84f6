/* The arithmetic of one group: rounding its activations to 8 bits, and multiplying them by decoded weights. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_GROUP_H
#define WEFT_DRIVERS_CPU_KERNELS_GROUP_H

#include "drivers/cpu/kernels/decode.h"

enum { PANEL_VECTORS = CPU_PANEL / LANES };

static void quantize(const float *x, int64_t groups, cpu_activations *activations, int64_t stride)
{
    enum { VECTORS = CPU_GROUP / LANES };
    for (int64_t group = 0; group < groups; group++, x += CPU_GROUP) {
        cpu_activations *result = &activations[group * stride];
        floats largest = splat(0);
        floats spoiled = splat(0); /* NaN if any value is not finite, which must reach the result */
        UNROLL
        for (int i = 0; i < VECTORS; i++) {
            largest = larger(magnitude(load(x + i * LANES)), largest);
            spoiled = multiply_add(load(x + i * LANES), splat(0), spoiled);
        }
        float limit = largest_lane(largest) + sum_of_lanes(spoiled);
        floats inverse = splat(limit > 0x1p-120F ? 127 / limit : 0);
        /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
        floats rounder = splat(0x1.8p23F);
        integers values[VECTORS];
        UNROLL
        for (int i = 0; i < VECTORS; i++)
            values[i] = (integers)((words)multiply_add(load(x + i * LANES), inverse, rounder) << 24) >> 24;
        eight_shorts halves = store_codes(values, result->codes);
        eight_shorts sums = halves + (eight_shorts)(four_words){((four_words)halves)[3], ((four_words)halves)[3]};
        four_words starts = starts_for(sums);
        memcpy(result->starts, &starts, sizeof starts);
        result->scale = limit / 127;
        result->sum = result->scale * (float)(sums[0] + sums[1]);
        result->front_sum = result->scale * (float)(halves[0] + halves[1]);
    }
}

INLINE words start_of(code_style style, const cpu_activations *activations, int part)
{
    if (style == SIGNED && SIGNED_OFFSET) return broadcast_word(activations->starts[CPU_START_8]) * (SIGNED_OFFSET / 8);
    if (style == SHIFTED || style == SHIFTED_HALVES || style == SIGNED) return (words){0};
    if (style == OFFSET_32_HALVES) return broadcast_word(activations->starts[CPU_START_32_FRONT + part]);
    return broadcast_word(activations->starts[style == OFFSET_8 ? CPU_START_8 : CPU_START_16]);
}

INLINE int parts_of(code_style style)
{
    return style == OFFSET_32_HALVES || style == SHIFTED_HALVES ? 2 : 1;
}

/* Adds the exact total of one part's products to a sum. This is the only rounding, so every path must end here. */
INLINE void add_total(code_style style, int part, const weight_group *weights, const cpu_activations *activations,
                      integers total, floats *sum)
{
    floats whole = to_floats(total);
    floats scale = weights->scales[part] * activations->scale;
    float sum_of_part = part ? activations->front_sum : activations->sum;
    if (style == SHIFTED || style == OFFSET_16_SHIFTED || style == SHIFTED_HALVES)
        *sum = multiply_add(weights->shifts[part], splat(sum_of_part), *sum);
    *sum = multiply_add(whole, scale, *sum);
}

/* sums[token * PANEL_VECTORS + vector] += weights[vector] times activations[token], for one group. */
INLINE void multiply_group(code_style style, int vectors, int tokens, const weight_group *weights,
                           const cpu_activations *activations, floats *sums)
{
    int parts = parts_of(style);
    UNROLL
    for (int part = 0; part < parts; part++) {
        words products[CPU_TILE][PANEL_VECTORS];
        UNROLL
        for (int token = 0; token < tokens; token++) {
            words start = start_of(style, &activations[token], part);
            UNROLL
            for (int vector = 0; vector < vectors; vector++) products[token][vector] = start;
        }
        int end_step = (part + 1) * STEPS / parts;
        UNROLL
        for (int step = part * STEPS / parts; step < end_step; step++) {
            UNROLL
            for (int token = 0; token < tokens; token++) {
                words codes = codes_for(activations[token].codes, step);
                UNROLL
                for (int vector = 0; vector < vectors; vector++)
                    products[token][vector] =
                        add_step(style == SIGNED, products[token][vector], weights[vector].codes[step], codes, step);
            }
        }
        UNROLL
        for (int token = 0; token < tokens; token++) {
            UNROLL
            for (int vector = 0; vector < vectors; vector++)
                add_total(style, part, &weights[vector], &activations[token],
                          total_of(style == SIGNED, products[token][vector]), &sums[token * PANEL_VECTORS + vector]);
        }
    }
}

#endif
