/* The arithmetic of one group: rounding its activations to 8 bits, and multiplying them by decoded weights. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_GROUP_H
#define WEFT_DRIVERS_CPU_KERNELS_GROUP_H

#include "drivers/cpu/kernels/decode.h"

enum { PANEL_VECTORS = CPU_PANEL / LANES };

/* Vectors of rows that meet a tile of tokens at once. Their products take at most half of the registers. */
enum { TILE_VECTORS = REGISTERS > 16 && PANEL_VECTORS >= 4 ? 4 : 2 };

typedef struct decoded_group {
#ifdef ARRANGED_WORDS
    words codes[ARRANGED_WORDS];
#else
    words codes[STEPS];
#endif
    group_factors factors;
} decoded_group;

/* One group of some vectors of rows: either decoded already, or still in the panel from `at` on. */
typedef struct group_weights {
    bool is_decoded;
    const decoded_group *decoded; /* [vectors] */
    place at;
    const group_factors *factors; /* [vectors], decoded ahead for blocks of several groups */
    /* Cache lines to fetch, at two places for decoded groups. The steps share them, as a burst would stall. */
    const uint8_t *next, *second_next;
    int next_lines;
} group_weights;

INLINE void forget_memory(void)
{
    __asm__ volatile("" ::: "memory");
}

INLINE place place_of(group_weights weights, int vector)
{
    return (place){weights.at.block, weights.at.row + vector * LANES, weights.at.group};
}

INLINE words codes_of(weight_format format, group_weights weights, int vector, int step)
{
    return weights.is_decoded ? weights.decoded[vector].codes[step] : format.codes(place_of(weights, vector), step);
}

INLINE group_factors factors_of(weight_format format, group_weights weights, int vector)
{
    if (weights.is_decoded) return weights.decoded[vector].factors;
    return format.groups > 1 ? weights.factors[vector] : format.factors(place_of(weights, vector));
}

INLINE void fetch_for_step(group_weights weights, int step)
{
    UNROLL
    for (int line = weights.next_lines * step / STEPS; line < weights.next_lines * (step + 1) / STEPS; line++) {
        __builtin_prefetch(weights.next + line * CACHE_LINE);
        if (weights.is_decoded) __builtin_prefetch(weights.second_next + line * CACHE_LINE);
    }
}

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
    if (style == SIGNED && SIGNED_OFFSET > 0)
        return broadcast_word(activations->starts[CPU_START_8]) * (SIGNED_OFFSET / 8);
    if (style == SHIFTED || style == SHIFTED_HALVES || style == SIGNED) return (words){0};
    if (style == OFFSET_32_HALVES) return broadcast_word(activations->starts[CPU_START_32_FRONT + part]);
    return broadcast_word(activations->starts[style == OFFSET_8 ? CPU_START_8 : CPU_START_16]);
}

/* Adds the exact total of one part's products to a sum. This is the only rounding, so every path must end here. */
INLINE void add_total(code_style style, int part, group_factors factors, const cpu_activations *activations,
                      integers total, floats *sum)
{
    floats whole = to_floats(total);
    floats scale = factors.scales[part] * activations->scale;
    float sum_of_part = part ? activations->front_sum : activations->sum;
    if (is_shifted(style)) *sum = multiply_add(factors.shifts[part], splat(sum_of_part), *sum);
    *sum = multiply_add(whole, scale, *sum);
}

INLINE void add_totals(weight_format format, int part, int vectors, int tokens, group_weights weights,
                       const cpu_activations *activations, words products[CPU_TILE][PANEL_VECTORS], floats *sums)
{
    /* Nothing is stored until all is read, or the factors would have to be loaded again for each token. */
    floats results[CPU_TILE][PANEL_VECTORS];
    UNROLL
    for (int token = 0; token < tokens; token++) {
        UNROLL
        for (int vector = 0; vector < vectors; vector++) {
            results[token][vector] = sums[token * PANEL_VECTORS + vector];
            add_total(format.style, part, factors_of(format, weights, vector), &activations[token],
                      total_of(format.style == SIGNED, products[token][vector]), &results[token][vector]);
        }
    }
    UNROLL
    for (int i = 0; i < tokens * vectors; i++)
        sums[i / vectors * PANEL_VECTORS + i % vectors] = results[i / vectors][i % vectors];
}

/* sums[token * PANEL_VECTORS + vector] += weights[vector] times activations[token], for one group. */
INLINE void multiply_group(weight_format format, int vectors, int tokens, group_weights weights,
                           const cpu_activations *activations, floats *sums)
{
    code_style style = format.style;
    int parts = parts_of(style);
    UNROLL
    for (int part = 0; part < parts; part++) {
        /* So many sums cannot stay in registers from one part to the next. */
        if (part && vectors * tokens > 8) forget_memory();
        words products[CPU_TILE][PANEL_VECTORS];
        UNROLL
        for (int token = 0; token < tokens; token++) {
            words start = start_of(style, &activations[token], part);
            UNROLL
            for (int vector = 0; vector < vectors; vector++) products[token][vector] = start;
        }
        int end_step = (part + 1) * STEPS / parts;
        UNROLL
        for (int turn = part * STEPS / parts; turn < end_step; turn++) {
            /* Steps i and i + 4 often share their bytes. */
            int step = parts == 1 ? turn / 2 + turn % 2 * 4 : turn;
            fetch_for_step(weights, turn);
            UNROLL
            for (int token = 0; token < tokens; token++) {
                words codes = codes_for(activations[token].codes, step);
                UNROLL
                for (int vector = 0; vector < vectors; vector++)
                    products[token][vector] = add_step(style == SIGNED, products[token][vector],
                                                       codes_of(format, weights, vector, step), codes, step);
            }
        }
        add_totals(format, part, vectors, tokens, weights, activations, products, sums);
    }
}

INLINE void keep_codes(const words codes[STEPS], decoded_group *group)
{
    UNROLL
    for (int step = 0; step < STEPS; step++) group->codes[step] = codes[step];
}

#ifndef ARRANGED_WORDS
/* Stores a group's codes for many tokens, in a form that only multiply_arranged need read. */
INLINE void arrange_codes(code_style style, const words codes[STEPS], decoded_group *group)
{
    (void)style;
    keep_codes(codes, group);
}

/* Gives the bits that multiply_group would have. */
INLINE void multiply_arranged(weight_format format, int tokens, group_weights weights,
                              const cpu_activations *activations, floats *sums)
{
    multiply_group(format, TILE_VECTORS, tokens, weights, activations, sums);
}
#endif

#endif
