/* The reference for ops that work element by element. */
#include "reference.h"

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double apply_unary(weft_unary_function function, double x)
{
    switch (function) {
    case WEFT_IDENTITY: return x;
    case WEFT_NEGATE: return -x;
    case WEFT_ABS: return fabs(x);
    case WEFT_SIGN: return x > 0 ? 1 : x < 0 ? -1 : x;
    case WEFT_SQUARE: return x * x;
    case WEFT_SQRT: return sqrt(x);
    case WEFT_RSQRT: return 1 / sqrt(x);
    case WEFT_RECIPROCAL: return 1 / x;
    case WEFT_EXP: return exp(x);
    case WEFT_LOG: return log(x);
    case WEFT_SIN: return sin(x);
    case WEFT_COS: return cos(x);
    case WEFT_TANH: return tanh(x);
    case WEFT_ERF: return erf(x);
    case WEFT_FLOOR: return floor(x);
    case WEFT_CEIL: return ceil(x);
    case WEFT_ROUND: return nearbyint(x);
    case WEFT_SIGMOID: return sigmoid(x);
    case WEFT_RELU: return x < 0 ? 0 : x;
    case WEFT_SILU: return x * sigmoid(x);
    case WEFT_GELU: return x / 2 * erfc(-x / sqrt(2));
    case WEFT_GELU_TANH: return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case WEFT_UNARY_COUNT: break;
    }
    FAIL("no reference for unary function %d", (int)function);
}

/* How far an approximation of y = function(x) may be from y. Results too small to be normal may be flushed. */
static double unary_error(weft_unary_function function, double x, double y)
{
    /* At minus infinity these are infinity times zero. */
    bool gated = function == WEFT_SILU || function == WEFT_GELU || function == WEFT_GELU_TANH;
    if (gated && x == -INFINITY) return INFINITY;
    if (!isfinite(y)) return 0;
    double close = 8 * FLT_EPSILON * fabs(y) + 2 * FLT_MIN;
    switch (function) {
    case WEFT_RSQRT:
    case WEFT_EXP:
    case WEFT_LOG:
    case WEFT_SIN:
    case WEFT_COS:
    case WEFT_TANH:
    case WEFT_ERF:
    case WEFT_SIGMOID: return close;
    case WEFT_SILU: return close + 256 * FLT_MIN;
    /* One is added to something near minus one. Far out, the sum is exactly zero. */
    case WEFT_GELU:
    case WEFT_GELU_TANH: return close + 2 * FLT_EPSILON * fmin(fabs(x), 8);
    default: return 0;
    }
}

array *unary(weft_unary_function function, array *x)
{
    array *y = result(weft_unary(current->graph, function, x->value), x->type, x->shape);
    for (int64_t i = 0; i < y->count; i++) {
        double at = x->values[i], reach = x->slack[i];
        y->values[i] = apply_unary(function, at);
        y->slack[i] = unary_error(function, at, y->values[i]);
        if (reach > 0)
            y->slack[i] += fmax(fabs(apply_unary(function, at - reach) - y->values[i]),
                                fabs(apply_unary(function, at + reach) - y->values[i])) +
                           FLT_MIN;
    }
    return settle(y);
}

static double apply_binary(weft_binary_function function, double a, double b)
{
    switch (function) {
    case WEFT_ADD: return a + b;
    case WEFT_SUB: return a - b;
    case WEFT_MUL: return a * b;
    case WEFT_DIV: return a / b;
    case WEFT_POW: return pow(a, b);
    case WEFT_MINIMUM: return isnan(a) || isnan(b) ? NAN : fmin(a, b);
    case WEFT_MAXIMUM: return isnan(a) || isnan(b) ? NAN : fmax(a, b);
    case WEFT_EQUAL: return a == b;
    case WEFT_LESS: return a < b;
    case WEFT_LESS_EQUAL: return a <= b;
    case WEFT_BINARY_COUNT: break;
    }
    FAIL("no reference for binary function %d", (int)function);
}

static double wrapped(weft_type type, weft_binary_function function, double a, double b)
{
    uint64_t left = (uint64_t)(int64_t)a, right = (uint64_t)(int64_t)b;
    uint64_t bits = function == WEFT_ADD ? left + right : function == WEFT_SUB ? left - right : left * right;
    return type == WEFT_I32 ? (double)(int32_t)bits : (double)(int64_t)bits;
}

static array *combine(weft_value value, weft_binary_function function, const array *left, const array *right)
{
    array *y = result(value, left->type, broadcast_sizes(left->shape, right->shape));
    const array *a = stretched(left, y->shape), *b = stretched(right, y->shape);
    bool wraps = is_kind(y->type, WEFT_INTEGER) && function <= WEFT_MUL;
    for (int64_t i = 0; i < y->count; i++) {
        y->values[i] = wraps ? wrapped(y->type, function, a->values[i], b->values[i])
                             : apply_binary(function, a->values[i], b->values[i]);
        for (int corner = 0; corner < 4 && a->slack[i] + b->slack[i] > 0; corner++) {
            double moved = apply_binary(function, a->values[i] + (corner & 1 ? a->slack[i] : -a->slack[i]),
                                        b->values[i] + (corner & 2 ? b->slack[i] : -b->slack[i]));
            y->slack[i] = fmax(y->slack[i], fabs(moved - y->values[i]));
        }
        if (function == WEFT_POW && isfinite(y->values[i])) y->slack[i] += 8 * FLT_EPSILON * fabs(y->values[i]);
    }
    return settle(y);
}

array *binary(weft_binary_function function, array *a, array *b)
{
    return combine(weft_binary(current->graph, function, a->value, b->value), function, a, b);
}

static array *constant(weft_type type, double number)
{
    return settle(listed(type, SCALAR, &number, 1));
}

array *scale(array *x, double factor)
{
    return combine(weft_scale(current->graph, x->value, factor), WEFT_MUL, x, constant(x->type, factor));
}

array *clamp(array *x, double minimum, double maximum)
{
    const array *raised = combine(WEFT_NO_VALUE, WEFT_MAXIMUM, x, constant(x->type, minimum));
    weft_value value = weft_clamp(current->graph, x->value, minimum, maximum);
    return combine(value, WEFT_MINIMUM, raised, constant(x->type, maximum));
}

array *select_where(array *condition, array *a, array *b)
{
    sizes shape = broadcast_sizes(condition->shape, broadcast_sizes(a->shape, b->shape));
    array *y = result(weft_select(current->graph, condition->value, a->value, b->value), a->type, shape);
    const array *flags = stretched(condition, shape), *choices[] = {stretched(b, shape), stretched(a, shape)};
    for (int64_t i = 0; i < y->count; i++) {
        y->values[i] = choices[flags->values[i] != 0]->values[i];
        y->slack[i] = choices[flags->values[i] != 0]->slack[i];
    }
    return y;
}
