/* Functions of one and of two floats, element by element. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_MATHS_H
#define WEFT_DRIVERS_CPU_KERNELS_MATHS_H

#include "drivers/cpu/kernels/vectors.h"

/* The highest power comes first. */
INLINE floats polynomial(floats x, const float *coefficients, int count)
{
    floats sum = splat(coefficients[0]);
    UNROLL
    for (int i = 1; i < count; i++) sum = multiply_add(sum, x, splat(coefficients[i]));
    return sum;
}

/* Splits exp(x) into 2^power times the result, by x = power * ln 2 + rest and Taylor's series on the rest. */
INLINE floats exp_parts(floats x, integers *power)
{
    static const float series[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    floats rounder = splat(0x1.8p23F);
    floats shifted = multiply_add(x, splat(1.44269504F), rounder);
    floats whole = shifted - rounder;
    *power = (integers)((words)shifted - (words)rounder);
    /* ln 2 comes in two parts, the first so short that its product is exact. */
    floats rest = multiply_add(whole, splat(-0x1.62e4p-1F), x);
    return polynomial(multiply_add(whole, splat(-0x1.7f7d1cp-20F), rest), series, 8);
}

INLINE floats power_of_two(integers power)
{
    return (floats)(((words)power + 127) << 23);
}

/* The scaling takes two steps so that results overflow and underflow as they should. */
INLINE floats exponential(floats x)
{
    integers power;
    floats fraction = exp_parts(larger(splat(-104), smaller(splat(89), x)), &power);
    return fraction * power_of_two(power >> 1) * power_of_two(power - (power >> 1));
}

/* For a softmax, where x <= 0. What is too small to count beside 1 becomes zero before it could become denormal, which
 * many processors multiply slowly. */
INLINE floats softmax_weight(floats x)
{
    integers power;
    floats fraction = exp_parts(larger(splat(-80), x), &power);
    return choose(x < -80, splat(0), fraction * power_of_two(power));
}

INLINE floats with_sign_of(floats size, floats x)
{
    return (floats)((words)size | ((words)x & 0x80000000));
}

INLINE floats hyperbolic_tangent(floats x)
{
    static const float series[] = {-1382.0F / 155925, 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1};
    floats size = magnitude(x);
    floats far = 1 - 2 / (exponential(size + size) + 1);
    return with_sign_of(choose(size < 0.35F, size * polynomial(x * x, series, 6), far), x);
}

INLINE floats sigmoid(floats x)
{
    return 1 / (1 + exponential(-x));
}

INLINE floats silu(floats x)
{
    return x / (1 + exponential(-x));
}

/* The normal distribution's tail is formula 7.1.26 of Abramowitz and Stegun, good to 1e-7. */
INLINE floats gelu(floats x)
{
    static const float fit[] = {1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0};
    floats t = 1 / multiply_add(magnitude(x), splat(0.3275911F * 0.70710678F), splat(1));
    floats tail = 0.5F * polynomial(t, fit, 6) * exponential(-0.5F * x * x);
    return x * choose(x < 0, tail, 1 - tail);
}

/* (1 + tanh u) / 2 is sigmoid(2 u). */
INLINE floats gelu_tanh(floats x)
{
    return x / (1 + exponential(x * multiply_add(x * x, splat(-1.59576912F * 0.044715F), splat(-1.59576912F))));
}

INLINE floats one_where(integers condition)
{
    return choose(condition, splat(1), splat(0));
}

/* Only NaN has a magnitude above infinity's. */
INLINE integers is_nan(floats x)
{
    return (integers)magnitude(x) > 0x7f800000;
}

INLINE floats apply_unary(weft_unary_function function, floats x)
{
    switch (function) {
    case WEFT_NEGATE: return -x;
    case WEFT_ABS: return magnitude(x);
    case WEFT_SIGN: return choose(magnitude(x) > 0, with_sign_of(splat(1), x), x);
    case WEFT_SQUARE: return x * x;
    case WEFT_RECIPROCAL: return 1 / x;
    case WEFT_EXP: return exponential(x);
    case WEFT_TANH: return hyperbolic_tangent(x);
    case WEFT_SIGMOID: return sigmoid(x);
    case WEFT_RELU: return larger(splat(0), x);
    case WEFT_SILU: return silu(x);
    case WEFT_GELU: return gelu(x);
    case WEFT_GELU_TANH: return gelu_tanh(x);
    default: return x;
    }
}

INLINE void map_vectors(weft_unary_function function, const float *x, float *y, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store_some(y + i, apply_unary(function, load_some(x + i, count - i, 1)), count - i);
}

INLINE void map_scalars(float (*function)(float), const float *x, float *y, int64_t count)
{
    for (int64_t i = 0; i < count; i++) y[i] = function(x[i]);
}

INLINE float reciprocal_root(float x)
{
    return 1 / sqrtf(x);
}

/* Each case is the loop, compiled for one function. */
#define VECTOR_CASE(function, map, ...)                                                                                \
    case function: map(function, __VA_ARGS__); break

static void unary(weft_unary_function function, const float *x, float *y, int64_t count)
{
    switch (function) {
        VECTOR_CASE(WEFT_NEGATE, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_ABS, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_SIGN, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_SQUARE, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_RECIPROCAL, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_EXP, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_TANH, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_SIGMOID, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_RELU, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_SILU, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_GELU, map_vectors, x, y, count);
        VECTOR_CASE(WEFT_GELU_TANH, map_vectors, x, y, count);
    case WEFT_SQRT: map_scalars(sqrtf, x, y, count); break;
    case WEFT_RSQRT: map_scalars(reciprocal_root, x, y, count); break;
    case WEFT_LOG: map_scalars(logf, x, y, count); break;
    case WEFT_SIN: map_scalars(sinf, x, y, count); break;
    case WEFT_COS: map_scalars(cosf, x, y, count); break;
    case WEFT_ERF: map_scalars(erff, x, y, count); break;
    case WEFT_FLOOR: map_scalars(floorf, x, y, count); break;
    case WEFT_CEIL: map_scalars(ceilf, x, y, count); break;
    case WEFT_ROUND: map_scalars(rintf, x, y, count); break;
    case WEFT_IDENTITY:
    case WEFT_UNARY_COUNT: memmove(y, x, (size_t)count * sizeof *x); break;
    }
}

INLINE floats apply_binary(weft_binary_function function, floats a, floats b)
{
    switch (function) {
    case WEFT_ADD: return a + b;
    case WEFT_SUB: return a - b;
    case WEFT_MUL: return a * b;
    case WEFT_DIV: return a / b;
    case WEFT_MINIMUM: return choose(is_nan(a), a, smaller(a, b));
    case WEFT_MAXIMUM: return choose(is_nan(a), a, larger(a, b));
    case WEFT_EQUAL: return one_where(a == b);
    case WEFT_LESS: return one_where(a < b);
    default: return one_where(a <= b);
    }
}

INLINE void map_pairs(weft_binary_function function, const float *a, const float *b, float *y, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store_some(y + i, apply_binary(function, load_some(a + i, count - i, 1), load_some(b + i, count - i, 1)),
                   count - i);
}

static void binary(weft_binary_function function, const float *a, const float *b, float *y, int64_t count)
{
    switch (function) {
        VECTOR_CASE(WEFT_ADD, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_SUB, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_MUL, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_DIV, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_MINIMUM, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_MAXIMUM, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_EQUAL, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_LESS, map_pairs, a, b, y, count);
        VECTOR_CASE(WEFT_LESS_EQUAL, map_pairs, a, b, y, count);
    case WEFT_POW:
    case WEFT_BINARY_COUNT:
        for (int64_t i = 0; i < count; i++) y[i] = powf(a[i], b[i]);
        break;
    }
}

#endif
