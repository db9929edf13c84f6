/* Quantized weights times activations rounded to 8 bits.
 *
 * Up to a tile of tokens meets each weight once, so weights are decoded in registers as they stream in. More tokens
 * share a chunk that is decoded once into the L1 cache. Both round only in add_total, so they give the same bits. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_QUANTIZED_H
#define WEFT_DRIVERS_CPU_KERNELS_QUANTIZED_H

#include "drivers/cpu/kernels/group.h"

enum { CHUNK_GROUPS = 16 };

/* Hides where a pointer comes from. The compiler would otherwise keep a register for each offset from it. */
INLINE const void *opaque(const void *pointer)
{
    __asm__ volatile("" : "+r"(pointer));
    return pointer;
}

/* Decodes a block's factors to `first` and on, `stride` bytes apart. Together they share much of the work. */
INLINE void decode_factors(weight_format format, const uint8_t *block, int row, group_factors *first, size_t stride)
{
    group_factors all[CPU_K_GROUPS];
    UNROLL
    for (int group = 0; group < format.groups; group++) all[group] = format.factors((place){block, row, group});
    UNROLL
    for (int group = 0; group < format.groups; group++) {
        group_factors *own = (group_factors *)((char *)first + (size_t)group * stride);
        UNROLL
        for (int part = 0; part < parts_of(format.style); part++) {
            own->scales[part] = all[group].scales[part];
            if (is_shifted(format.style)) own->shifts[part] = all[group].shifts[part];
        }
    }
}

/* How much of a panel's block is fetched while its factors are decoded, and then during each group. The shares follow
 * the time that each takes, so that memory never rests. */
INLINE int fetched_with_group(weight_format format)
{
    int group_bytes = format.block_bytes * CPU_PANEL / format.groups;
    return format.groups == 1 ? group_bytes : group_bytes * 4 / 5 / CACHE_LINE * CACHE_LINE;
}

INLINE int fetched_with_factors(weight_format format)
{
    return format.block_bytes * CPU_PANEL - format.groups * fetched_with_group(format);
}

INLINE void stream_factors(weight_format format, const uint8_t *block, const uint8_t *next,
                           group_factors (*factors)[PANEL_VECTORS])
{
    const int fetched = fetched_with_factors(format) / PANEL_VECTORS;
    ROLLED
    for (int vector = 0; vector < PANEL_VECTORS; vector++, next += fetched) {
        UNROLL
        for (int at = 0; at < fetched; at += CACHE_LINE) __builtin_prefetch(next + at);
        decode_factors(format, block, vector * LANES, &factors[0][vector], sizeof *factors);
    }
}

INLINE void stream_group(weight_format format, int tokens, place at, const uint8_t *next, const group_factors *factors,
                         const cpu_activations *activations, floats *sums)
{
    /* Half of the registers are for products. */
    const int fitting = REGISTERS / 2 / (tokens == 3 ? 4 : tokens);
    const int vectors = fitting < PANEL_VECTORS ? fitting : PANEL_VECTORS;
    const int fetched = fetched_with_group(format) * vectors / PANEL_VECTORS;
    ROLLED
    for (int vector = 0; vector < PANEL_VECTORS; vector += vectors, at.row += vectors * LANES, next += fetched) {
        group_weights weights = {
            .at = at, .factors = factors + vector, .next = next, .next_lines = (fetched + CACHE_LINE - 1) / CACHE_LINE};
        multiply_group(format, vectors, tokens, weights, opaque(activations), sums + vector);
        forget_memory();
    }
}

/* The panels take turns, a group at a time. */
INLINE void multiply_few_tokens(weight_format format, int tokens, const cpu_quantized_product *product)
{
    const int block_bytes = format.block_bytes * CPU_PANEL;
    const cpu_quantized_product own = *product;
    const cpu_activations *activations = own.activations + own.first_group * tokens;
    const uint8_t *next = own.next ? own.next : own.panel + STREAM_AHEAD;
    const uint8_t *end = own.panel + own.groups / format.groups * block_bytes;
    group_factors factors[CPU_MOST_PANELS][CPU_K_GROUPS][PANEL_VECTORS];
    for (const uint8_t *block = own.panel; block < end; block += block_bytes) {
        for (int64_t panel = 0; format.groups > 1 && panel < own.panels; panel++)
            stream_factors(format, block + panel * own.apart, next + panel * own.apart, factors[panel]);
        next += fetched_with_factors(format);
        ROLLED
        for (int group = 0; group < format.groups; group++, activations += tokens, next += fetched_with_group(format))
            for (int64_t panel = 0; panel < own.panels; panel++)
                stream_group(format, tokens, (place){block + panel * own.apart, 0, group}, next + panel * own.apart,
                             factors[panel][group], activations, (floats *)own.sums + panel * tokens * PANEL_VECTORS);
    }
}

/* Memory that is fetched a little at a time. */
typedef struct trickle {
    const uint8_t *next;
    int64_t step;
    int64_t apart; /* from the second stream */
} trickle;

INLINE void multiply_tile(code_style style, int tokens, int lines, const decoded_group *decoded, int64_t groups,
                          const cpu_activations *activations, floats *sums, trickle *ahead)
{
    for (int64_t group = 0; group < groups; group++, ahead->next += ahead->step) {
        group_weights weights = {true, &decoded[TILE_VECTORS * group], .next = ahead->next,
                                 .second_next = ahead->next + ahead->apart, .next_lines = lines};
        multiply_arranged((weight_format){.style = style}, tokens, weights, &activations[group * tokens], sums);
        /* The sums do not fit in registers beside the products. Without this they would be both stored and spilled. */
        forget_memory();
    }
}

/* TILE_VECTORS of rows, decoded for some groups. */
typedef struct decoded_chunk {
    decoded_group groups[TILE_VECTORS * CHUNK_GROUPS];
    int64_t first_group;
    int64_t count;
} decoded_chunk;

INLINE void multiply_chunk(code_style style, const cpu_quantized_product *product, const decoded_chunk *chunk,
                           floats *sums, trickle *fetched)
{
    /* Enough for each of the two places when there are only two tiles, and a weight takes a byte or six bits. */
    const int lines = ((style == SIGNED ? 34 : 28) * LANES * TILE_VECTORS / 4 + CACHE_LINE - 1) / CACHE_LINE;
    const decoded_group *decoded = chunk->groups;
    const int64_t groups = chunk->count;
    trickle ahead = *fetched;
    for (int64_t token = 0; token < product->tokens; token += CPU_TILE, sums += CPU_TILE * PANEL_VECTORS) {
        int64_t tokens = weft_min(CPU_TILE, product->tokens - token);
        const cpu_activations *tile = product->activations + token * product->all_groups + chunk->first_group * tokens;
        if (tokens == 1) multiply_tile(style, 1, lines, decoded, groups, tile, sums, &ahead);
        else if (tokens == 2) multiply_tile(style, 2, lines, decoded, groups, tile, sums, &ahead);
        else if (tokens == 3) multiply_tile(style, 3, lines, decoded, groups, tile, sums, &ahead);
        else if (ahead.step > CACHE_LINE) multiply_tile(style, CPU_TILE, lines, decoded, groups, tile, sums, &ahead);
        else multiply_tile(style, CPU_TILE, 1, decoded, groups, tile, sums, &ahead);
    }
    *fetched = ahead;
}

/* Types of one style share this. Inlined, it would also lose registers to the masks of the decoding around it. */
#define DEFINE_CHUNK(style)                                                                                            \
    __attribute__((noinline)) static void multiply_chunk_##style(                                                      \
        const cpu_quantized_product *product, const decoded_chunk *chunk, floats *sums, trickle *fetched)              \
    {                                                                                                                  \
        multiply_chunk(style, product, chunk, sums, fetched);                                                          \
    }
#define LIST_CHUNK(style) multiply_chunk_##style,

CODE_STYLES(DEFINE_CHUNK)

static void (*const multiply_chunk_by_style[])(const cpu_quantized_product *, const decoded_chunk *, floats *,
                                               trickle *) = {CODE_STYLES(LIST_CHUNK)};

INLINE void decode_block(weight_format format, const uint8_t *block, int row, decoded_group *decoded)
{
    decode_factors(format, block, row, &decoded->factors, TILE_VECTORS * sizeof *decoded);
    ROLLED
    for (int group = 0; group < format.groups; group++) {
        words codes[STEPS];
        UNROLL
        for (int step = 0; step < STEPS; step++) codes[step] = format.codes((place){block, row, group}, step);
        arrange_codes(format.style, codes, &decoded[TILE_VECTORS * group]);
    }
}

INLINE void multiply_many_tokens(weight_format format, const cpu_quantized_product *product)
{
    const int64_t group_bytes = format.block_bytes * CPU_PANEL / format.groups;
    const int64_t passes = product->panels * PANEL_VECTORS / TILE_VECTORS * weft_ceil_div(product->tokens, CPU_TILE);
    decoded_chunk decoded;
    for (int64_t done = 0; done < product->groups; done += CHUNK_GROUPS) {
        int64_t groups = weft_min(CHUNK_GROUPS, product->groups - done);
        decoded.first_group = product->first_group + done;
        decoded.count = groups;
        const uint8_t *chunk = product->panel + done * group_bytes;
        /* The passes over this chunk fetch the next: of both panels, or in two halves of the only one. */
        int64_t stream_bytes = group_bytes * product->panels / 2;
        trickle ahead = {product->next ? product->next + done * group_bytes : chunk + CHUNK_GROUPS * group_bytes,
                         weft_ceil_div(stream_bytes, passes),
                         product->panels > 1 ? product->apart : groups * stream_bytes};
        for (int64_t panel = 0; panel < product->panels; panel++, chunk += product->apart) {
            floats *sums = (floats *)product->sums + panel * product->tokens * PANEL_VECTORS;
            for (int vector = 0; vector < PANEL_VECTORS; vector += TILE_VECTORS) {
                for (int64_t first = 0; first < groups; first += format.groups)
                    for (int side = 0; side < TILE_VECTORS; side++)
                        decode_block(format, chunk + first * group_bytes, (vector + side) * LANES,
                                     &decoded.groups[TILE_VECTORS * first + side]);
                multiply_chunk_by_style[format.style](product, &decoded, sums + vector, &ahead);
            }
        }
    }
}

INLINE void multiply_quantized(weight_format format, const cpu_quantized_product *product)
{
    if (product->tokens == 1) multiply_few_tokens(format, 1, product);
    else if (product->tokens == 2) multiply_few_tokens(format, 2, product);
    else if (product->tokens == 3) multiply_few_tokens(format, 3, product);
    else if (product->tokens == CPU_TILE) multiply_few_tokens(format, CPU_TILE, product);
    else multiply_many_tokens(format, product);
}

#endif
