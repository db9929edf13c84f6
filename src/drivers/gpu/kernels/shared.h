/* What several kernels have in common. */

/* One copy serves a whole kernel, however often it is called. */
OUT_OF_LINE float apply_unary(int function, float x)
{
    switch (function) {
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
    case WEFT_ROUND: return rint(x);
    case WEFT_SIGMOID: return 1 / (1 + exp(-x));
    case WEFT_RELU: return x < 0 ? 0 : x;
    case WEFT_SILU: return x / (1 + exp(-x));
    case WEFT_GELU: return 0.5F * x * (1 + erf(0.70710678F * x));
    /* As a sigmoid, since a runtime's tanh may stop just short of -1. */
    case WEFT_GELU_TANH: return x / (1 + exp(-1.59576912F * x * (1 + 0.044715F * x * x)));
    default: return x;
    }
}

/* What a linear stores for one sum. The result may lie over the factor or the residual. */
FUNCTION void finish_linear(gpu_linear p, GLOBAL uint8_t *result, GLOBAL const uint8_t *bias,
                            GLOBAL const uint8_t *factor, GLOBAL const uint8_t *residual, int64_t row, int64_t column,
                            float sum)
{
    int64_t place = 4 * (row * p.columns + column);
    if (p.bias != GPU_ABSENT) sum += AT(const float, bias + p.bias + 4 * column);
    if (p.function != WEFT_IDENTITY) sum = apply_unary((int)p.function, sum);
    if (p.factor != GPU_ABSENT) sum *= AT(const float, factor + p.factor + place);
    if (p.residual != GPU_ABSENT) sum += AT(const float, residual + p.residual + place);
    AT(float, result + p.result + place) = sum;
}

/* A number that is larger for a larger value, or for an equal one that comes earlier. NaN is least, and none is 0. */
FUNCTION uint64_t rank_at(gpu_rows p, GLOBAL const uint8_t *row, int64_t column)
{
    float value = load_float(p.x.type, row + column * p.column_stride);
    uint32_t bits = value == 0 ? 0 : float_bits(value);
    uint32_t ordered = bits >> 31 ? ~bits : bits | 0x80000000U;
    return (uint64_t)(value != value ? 0 : ordered) << 32 | (uint32_t) ~(uint32_t)column;
}

typedef struct route {
    int64_t to, from;
    bool taken;
} route;

FUNCTION bool is_last_of_equals(gpu_move p, GLOBAL const uint8_t *own, GLOBAL const uint8_t *workspace, int64_t index,
                                int64_t number)
{
    if (p.winners != GPU_ABSENT) return AT(const int32_t, workspace + p.winners + 4 * index) == number;
    for (int64_t i = 1; number + i < p.rivals; i++)
        if (load_integer(p.indices.type, own + i * p.rival_stride) == index) return false;
    return true;
}

/* Where one position of a move goes. A bad index moves nothing. */
FUNCTION route find_route(gpu_move p, GLOBAL const uint8_t *indices, GLOBAL const uint8_t *workspace,
                          GLOBAL uint8_t *faults, int64_t position)
{
    gpu_axes at = coordinates(p.shape, position);
    route way = {locate(p.to, at), locate(p.from, at), true};
    if (p.indices.offset == GPU_ABSENT) return way;
    GLOBAL const uint8_t *own = indices + locate(p.indices, at);
    int64_t index = load_integer(p.indices.type, own), number = locate(p.numbers, at);
    if (index < 0 || index >= p.index_limit) {
        report(faults, p.header, GPU_BAD_INDEX, number, index, 0, p.index_limit);
        way.taken = false;
        return way;
    }
    way.to += index * p.to_index_stride;
    way.from += index * p.from_index_stride;
    way.taken = is_last_of_equals(p, own, workspace, index, number);
    return way;
}

/* The weight of a score, against a greatest one that is minus infinity while nothing has been seen. */
FUNCTION float weigh(float score, float most)
{
    return exp(score - (most == -INFINITY ? 0 : most));
}

/* Stores one of a thread's runs. Indexing them by a variable would move them all out of registers. */
FUNCTION void share_run(LOCAL float *to, PRIVATE const run_of_floats *runs, int count, int chosen)
{
    UNROLL
    for (int i = 0; i < count; i++) {
        UNROLL
        for (int j = 0; j < GPU_RUN; j++)
            if (i == chosen) to[j] = runs[i].of[j];
    }
}
