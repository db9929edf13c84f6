/* Integer helpers. The checked ones return false on overflow, and take any integer types. */
#ifndef WEFT_BASE_ARITHMETIC_H
#define WEFT_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#define WEFT_CHECKED_ADD(a, b, sum) (!__builtin_add_overflow(a, b, sum))
#define WEFT_CHECKED_MUL(a, b, product) (!__builtin_mul_overflow(a, b, product))

static inline int64_t weft_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t weft_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `divisor` is positive. */
static inline int64_t weft_floor_div(int64_t a, int64_t divisor)
{
    return a / divisor - (a % divisor < 0);
}

static inline int64_t weft_ceil_div(int64_t a, int64_t divisor)
{
    return a / divisor + (a % divisor > 0);
}

/* `alignment` is a power of two. */
static inline uint64_t weft_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* Whether `bytes` from `offset` lie within `size`. */
static inline bool weft_range_fits(uint64_t offset, uint64_t bytes, uint64_t size)
{
    return offset <= size && bytes <= size - offset;
}

#endif
