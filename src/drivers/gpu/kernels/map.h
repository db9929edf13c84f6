/* The ops that treat each element alone, with a thread for each. */

FUNCTION int64_t combine_integers(int function, int64_t a, int64_t b)
{
    switch (function) {
    case WEFT_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case WEFT_SUB: return (int64_t)((uint64_t)a - (uint64_t)b);
    case WEFT_MUL: return (int64_t)((uint64_t)a * (uint64_t)b);
    case WEFT_MINIMUM: return lesser(a, b);
    case WEFT_MAXIMUM: return greater(a, b);
    case WEFT_EQUAL: return a == b;
    case WEFT_LESS: return a < b;
    default: return a <= b;
    }
}

FUNCTION float combine_floats(int function, float a, float b)
{
    switch (function) {
    case WEFT_ADD: return a + b;
    case WEFT_SUB: return a - b;
    case WEFT_MUL: return a * b;
    case WEFT_DIV: return a / b;
    case WEFT_POW: return pow(a, b);
    case WEFT_MINIMUM: return a < b || a != a ? a : b;
    case WEFT_MAXIMUM: return a > b || a != a ? a : b;
    case WEFT_EQUAL: return a == b ? 1 : 0;
    case WEFT_LESS: return a < b ? 1 : 0;
    default: return a <= b ? 1 : 0;
    }
}

KERNEL void map_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *a, GLOBAL const uint8_t *b,
                       GLOBAL const uint8_t *c, PARAMETERS(gpu_map))
{
    int64_t position = POSITION(p), type = p.result.type;
    if (position >= p.count) return;
    gpu_axes at = coordinates(p.shape, position);
    result += locate(p.result, at);
    if (p.op == WEFT_OP_ARANGE) {
        store_integer(type, result, p.integer + position);
    } else if (p.op == WEFT_OP_FILL) {
        if (is_integer(type)) store_saturated(type, result, p.integer);
        else store_float(type, result, p.number);
    } else if (p.op == WEFT_OP_SELECT) {
        bool holds = load_float(p.a.type, a + locate(p.a, at)) != 0;
        copy_element(type, result, holds ? b + locate(p.b, at) : c + locate(p.c, at));
    } else if (is_integer(type)) {
        int64_t left = load_integer(type, a + locate(p.a, at)), right = load_integer(type, b + locate(p.b, at));
        int64_t value = combine_integers(p.function, left, right);
        store_saturated(type, result, type == WEFT_I32 ? (int32_t)value : value);
    } else {
        float x = load_float(type, a + locate(p.a, at));
        if (p.op == WEFT_OP_UNARY) x = apply_unary(p.function, x);
        else x = combine_floats(p.function, x, load_float(type, b + locate(p.b, at)));
        store_float(type, result, x);
    }
}
