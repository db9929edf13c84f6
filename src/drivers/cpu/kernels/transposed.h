/* A few rows of floats times the rows of a matrix, where they lie. This is how attention scores a long cache for one
 * token, as transposing the keys would cost more than multiplying them. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_TRANSPOSED_H
#define WEFT_DRIVERS_CPU_KERNELS_TRANSPOSED_H

#include "drivers/cpu/kernels/floats.h"

typedef float four_floats __attribute__((vector_size(16)));

/* Lanes 4 to 7 are b's. */
#ifdef __clang__
#define MIX(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define MIX(a, b, ...) __builtin_shuffle(a, b, (four_words){__VA_ARGS__})
#endif

INLINE four_floats fold_to_four(floats x)
{
    four_floats sum = {x[0], x[1], x[2], x[3]};
    UNROLL
    for (int i = 4; i < LANES; i += 4) sum += (four_floats){x[i], x[i + 1], x[i + 2], x[i + 3]};
    return sum;
}

/* Lane i is the sum of the lanes of x[i]. */
INLINE four_floats four_sums(const floats x[4])
{
    four_floats pairs[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        four_floats a = fold_to_four(x[2 * i]), b = fold_to_four(x[2 * i + 1]);
        pairs[i] = MIX(a, b, 0, 1, 4, 5) + MIX(a, b, 2, 3, 6, 7);
    }
    return MIX(pairs[0], pairs[1], 0, 2, 4, 6) + MIX(pairs[0], pairs[1], 1, 3, 5, 7);
}

INLINE void multiply_transposed_rows(weft_type type, int rows, const cpu_float_product *product, int64_t row,
                                     fetcher *ahead)
{
    const cpu_float_product own = *product;
    const float *a = own.a + row * own.a_stride;
    fetcher fetch = *ahead;
    for (int64_t column = 0; column < own.columns; column += 4) {
        const uint8_t *b[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            b[j] = (const uint8_t *)own.b + weft_min(column + j, own.columns - 1) * own.b_stride * bytes_of(type);
        floats sums[FEW_ROWS][4] = {0};
        for (int64_t k = 0; k < own.depth; k += LANES, fetch.next += fetch.step) {
            __builtin_prefetch(fetch.next);
            __builtin_prefetch(fetch.next + fetch.apart);
            UNROLL
            for (int j = 0; j < 4; j++) {
                floats values = load_as(type, b[j], k);
                UNROLL
                for (int i = 0; i < rows; i++)
                    sums[i][j] = multiply_add(load(a + i * own.a_stride + k), values, sums[i][j]);
            }
        }
        UNROLL
        for (int i = 0; i < rows; i++) {
            four_floats four = four_sums(sums[i]);
            memcpy(own.c + (row + i) * own.c_stride + column, &four, sizeof four);
        }
    }
    ahead->next = fetch.next;
}

INLINE void multiply_transposed(weft_type type, const cpu_float_product *product)
{
    int64_t tiles = weft_ceil_div(product->rows, FEW_ROWS);
    fetcher ahead = fetcher_for(product, tiles * weft_ceil_div(product->columns, 4) * (product->depth / LANES));
    for (int64_t row = 0; tiles > 0; tiles--) {
        int64_t rows = weft_ceil_div(product->rows - row, tiles);
        if (rows == 1) multiply_transposed_rows(type, 1, product, row, &ahead);
        else if (rows == 2) multiply_transposed_rows(type, 2, product, row, &ahead);
        else multiply_transposed_rows(type, FEW_ROWS, product, row, &ahead);
        row += rows;
    }
}

#endif
