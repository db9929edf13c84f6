/* Products of float matrices, for linears and for both halves of attention. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_FLOATS_H
#define WEFT_DRIVERS_CPU_KERNELS_FLOATS_H

#include "drivers/cpu/kernels/vectors.h"

/* Twelve sums, with their operands, fill sixteen registers. Few rows take more columns, to keep the pipes busy. */
enum { MOST_ROWS = 6, FEW_ROWS = 3 };

INLINE int64_t bytes_of(weft_type type)
{
    return type == WEFT_F32 ? 4 : 2;
}

INLINE floats load_as(weft_type type, const void *elements, int64_t index)
{
    if (type == WEFT_F32) return load((const uint8_t *)elements + 4 * index);
    const uint8_t *address = (const uint8_t *)elements + 2 * index;
    return type == WEFT_F16 ? load_halves(address) : load_bfloats(address);
}

typedef struct fetcher {
    const uint8_t *next;
    int64_t apart; /* from the second place */
    int64_t step;
} fetcher;

/* Spreads what a product is to fetch over so many steps. */
INLINE fetcher fetcher_for(const cpu_float_product *product, int64_t steps)
{
    if (!product->next_bytes) return (fetcher){(const uint8_t *)product->a, 0, 0};
    return (fetcher){product->next[0], (intptr_t)product->next[1] - (intptr_t)product->next[0],
                     weft_ceil_div(product->next_bytes, steps + !steps)};
}

/* sums[i][j] += a[i * a_stride] * vector j of b. Twelve sums leave four registers, for all the values of one side and
 * one of the other. */
INLINE void add_outer_product(weft_type type, int rows, int vectors, const float *a, int64_t a_stride, const void *b,
                              floats sums[MOST_ROWS][4])
{
    const int together = vectors > 2 ? 1 : vectors;
    UNROLL
    for (int j = 0; j < vectors; j += together) {
        floats own[2];
        UNROLL
        for (int side = 0; side < together; side++) own[side] = load_as(type, b, (j + side) * LANES);
        UNROLL
        for (int i = 0; i < rows; i++) {
            UNROLL
            for (int side = 0; side < together; side++) {
                sums[i][j + side] = multiply_add(splat(a[i * a_stride]), own[side], sums[i][j + side]);
            }
        }
    }
}

INLINE void multiply_float_tile(weft_type type, int rows, int vectors, const cpu_float_product *product, int64_t row,
                                int64_t column, fetcher *ahead)
{
    const int64_t a_stride = product->a_stride, b_step = product->b_stride * bytes_of(type),
                  c_stride = product->c_stride;
    const float *a = product->a + row * a_stride;
    const uint8_t *b = (const uint8_t *)product->b + column * bytes_of(type);
    float *c = product->c + row * c_stride + column;
    fetcher own = *ahead;
    floats sums[MOST_ROWS][4];
    UNROLL
    for (int i = 0; i < rows; i++) UNROLL
    for (int j = 0; j < vectors; j++) sums[i][j] = product->overwrite ? splat(0) : load(c + i * c_stride + j * LANES);
    for (int64_t left = product->depth / 2; left > 0; left--, a += 2, b += 2 * b_step, own.next += own.step) {
        __builtin_prefetch(own.next);
        add_outer_product(type, rows, vectors, a, a_stride, b, sums);
        __builtin_prefetch(own.next + own.apart);
        add_outer_product(type, rows, vectors, a + 1, a_stride, b + b_step, sums);
    }
    if (product->depth % 2) add_outer_product(type, rows, vectors, a, a_stride, b, sums);
    ahead->next = own.next;
    UNROLL
    for (int i = 0; i < rows; i++) UNROLL
    for (int j = 0; j < vectors; j++) store(c + i * c_stride + j * LANES, sums[i][j]);
}

INLINE void multiply_float_rows(weft_type type, int rows, const cpu_float_product *product, int64_t row, fetcher *ahead)
{
    int64_t column = 0;
    for (; rows <= FEW_ROWS && column + 4 * LANES <= product->columns; column += 4 * LANES)
        multiply_float_tile(type, rows, 4, product, row, column, ahead);
    for (; column < product->columns; column += 2 * LANES)
        multiply_float_tile(type, rows, 2, product, row, column, ahead);
}

INLINE void multiply_floats(weft_type type, const cpu_float_product *product)
{
    int64_t tiles = weft_ceil_div(product->rows, MOST_ROWS);
    int64_t steps =
        tiles * weft_ceil_div(product->columns, (product->rows <= FEW_ROWS ? 4 : 2) * LANES) * (product->depth / 2);
    fetcher ahead = fetcher_for(product, steps);
    /* The rows are shared evenly among the tiles: eight run faster as four and four than as six and two. */
    for (int64_t row = 0; tiles > 0; tiles--) {
        int64_t rows = weft_ceil_div(product->rows - row, tiles);
        switch (rows) {
        case 1: multiply_float_rows(type, 1, product, row, &ahead); break;
        case 2: multiply_float_rows(type, 2, product, row, &ahead); break;
        case 3: multiply_float_rows(type, 3, product, row, &ahead); break;
        case 4: multiply_float_rows(type, 4, product, row, &ahead); break;
        case 5: multiply_float_rows(type, 5, product, row, &ahead); break;
        default: multiply_float_rows(type, MOST_ROWS, product, row, &ahead); break;
        }
        row += rows;
    }
}

/* One token times a bundle of packed panels, which stream in side by side. */
INLINE void stream_floats(weft_type type, int panels, const cpu_stream_product *product)
{
    enum { VECTORS = CPU_PANEL / LANES };
    const cpu_stream_product own = *product;
    floats sums[CPU_MOST_PANELS][VECTORS] = {0};
    const uint8_t *column = own.panel;
    for (int64_t k = 0; k < own.depth; k++, column += CPU_PANEL * bytes_of(type)) {
        UNROLL
        for (int panel = 0; panel < panels; panel++) {
            const uint8_t *weights = column + panel * own.apart;
            UNROLL
            for (int line = 0; line < CPU_PANEL * bytes_of(type); line += CACHE_LINE)
                __builtin_prefetch(weights + line + STREAM_AHEAD);
            UNROLL
            for (int j = 0; j < VECTORS; j++)
                sums[panel][j] = multiply_add(splat(own.x[k]), load_as(type, weights, j * LANES), sums[panel][j]);
        }
    }
    UNROLL
    for (int i = 0; i < panels * VECTORS; i++) store(own.sums + i * LANES, sums[i / VECTORS][i % VECTORS]);
}

INLINE void multiply_stream(weft_type type, const cpu_stream_product *product)
{
    if (STREAMS > 2 && product->panels == 2) stream_floats(type, 2, product);
    else stream_floats(type, STREAMS, product);
}

static void halves_to_floats(const void *halves, float *values, int64_t count)
{
    int64_t whole = count / LANES * LANES;
    for (int64_t i = 0; i < whole; i += LANES) store(values + i, load_as(WEFT_F16, halves, i));
    if (whole < count)
        weft_type_lookup(WEFT_F16)->to_floats((const uint8_t *)halves + 2 * whole, values + whole, count - whole);
}

static void floats_to_halves(const float *values, void *halves, int64_t count)
{
    int64_t whole = count / LANES * LANES;
    for (int64_t i = 0; i < whole; i += LANES) store_halves((uint8_t *)halves + 2 * i, load(values + i));
    if (whole < count)
        weft_type_lookup(WEFT_F16)->from_floats(values + whole, (uint8_t *)halves + 2 * whole, count - whole);
}

#endif
