/* Products of float matrices, for linears and for both halves of attention. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_FLOATS_H
#define WEFT_DRIVERS_CPU_KERNELS_FLOATS_H

#include "drivers/cpu/kernels/vectors.h"

/* Twelve sums, with their operands, fill sixteen registers. Few rows take more columns, to keep the pipes busy. */
enum { MOST_ROWS = 6, FEW_ROWS = 3 };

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

INLINE void multiply_float_tile(weft_type type, int rows, int vectors, const cpu_float_product *product, int64_t row,
                                int64_t column, fetcher *ahead)
{
    const float *a = product->a + row * product->a_stride;
    float *c = product->c + row * product->c_stride + column;
    const uint8_t *next = ahead->next;
    floats sums[MOST_ROWS][4];
    UNROLL
    for (int i = 0; i < rows; i++) UNROLL
    for (int j = 0; j < vectors; j++)
        sums[i][j] = product->overwrite ? splat(0) : load(c + i * product->c_stride + j * LANES);
    int64_t apart = ahead->apart;
    for (int64_t k = 0; k < product->depth; k++, next += ahead->step) {
        /* The two places take turns. */
        __builtin_prefetch(next + (apart & -(k & 1)));
        UNROLL
        for (int j = 0; j < vectors; j += 2) {
            floats b[2];
            UNROLL
            for (int side = 0; side < 2; side++)
                b[side] = load_as(type, product->b, k * product->b_stride + column + (j + side) * LANES);
            UNROLL
            for (int i = 0; i < rows; i++) {
                floats factor = splat(a[i * product->a_stride + k]);
                UNROLL
                for (int side = 0; side < 2; side++)
                    sums[i][j + side] = multiply_add(factor, b[side], sums[i][j + side]);
            }
        }
    }
    ahead->next = next;
    UNROLL
    for (int i = 0; i < rows; i++) UNROLL
    for (int j = 0; j < vectors; j++) store(c + i * product->c_stride + j * LANES, sums[i][j]);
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
        tiles * weft_ceil_div(product->columns, (product->rows <= FEW_ROWS ? 4 : 2) * LANES) * product->depth;
    fetcher ahead = {product->next_bytes ? product->next[0] : product->a,
 (intptr_t)product->next[1] - (intptr_t)product->next[0],
                     weft_ceil_div(product->next_bytes, steps + !steps)};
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
