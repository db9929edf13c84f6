/* Arrays of doubles: what a value should be, and how far from that a device may stray. */
#ifndef WEFT_TESTS_ARRAY_H
#define WEFT_TESTS_ARRAY_H

#include "support/test.h"

#include <weft/ops.h>
#include <weft/session.h>

#include <float.h>
#include <math.h>

/* Stands for the trial's symbol in a size, also in sums and multiples: 2 * ROWS + 1. */
#define ROWS ((int64_t)1 << 40)

typedef struct sizes {
    int rank;
    int64_t of[WEFT_MAX_RANK];
} sizes;

#define SIZES(...) ((sizes){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define SCALAR ((sizes){0, {0}})

typedef struct array {
    weft_value value;
    weft_type type;
    sizes declared; /* may hold ROWS */
    sizes shape;    /* in this round */
    int64_t count;
    double *values; /* row-major */
    double *slack;  /* zero where the result is exact, infinite where anything will do */
    void *bytes;    /* of a leaf */
    /* A view's elements lie at `places` in `base`. */
    const struct array *base;
    int64_t *places;
} array;

/* A size in this round, and in the graph. */
int64_t resolve(int64_t size);
weft_dim to_dim(int64_t size);
weft_shape to_shape(sizes shape);

static inline int64_t last_size(const array *x)
{
    return x->shape.of[x->shape.rank - 1];
}

static inline bool is_kind(weft_type type, weft_type_kind kind)
{
    return weft_type_describe(type)->kind == kind;
}

/* Host arrays, not yet in the graph. `uniform` gives integer types both ends; `listed` repeats its list. */
array *zeros(weft_type type, sizes shape);
array *uniform(weft_type type, sizes shape, double low, double high);
array *listed(weft_type type, sizes shape, const double *values, size_t count);
/* Zeros that stand for `value`, to be filled in by a reference. */
array *result(weft_value value, weft_type type, sizes shape);

/* The nearest number of a float type, or the truncated and saturated integer. */
double round_to(weft_type type, double number);
/* Rounds a result to its type, and widens the slack of inexact elements by that rounding. */
array *settle(array *x);

size_t byte_count(const array *x);
/* Makes `bytes` from `values` unless they are there, then makes `values` what the bytes hold. */
void encode(array *x);
void decode(weft_type type, const void *bytes, double *values, int64_t count);

#endif
