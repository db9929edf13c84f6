/* Making arrays, and moving them between doubles and weft's types. */
#include "trial.h"

static int64_t multiple_of_rows(int64_t size)
{
    return (size + ROWS / 2) / ROWS;
}

int64_t resolve(int64_t size)
{
    return size + multiple_of_rows(size) * (current->rows - ROWS);
}

weft_dim to_dim(int64_t size)
{
    int64_t multiple = multiple_of_rows(size);
    if (!multiple) return weft_fixed(size);
    weft_dim scaled = weft_dim_mul(current->graph, current->symbol, weft_fixed(multiple));
    return weft_dim_add(current->graph, scaled, weft_fixed(size - multiple * ROWS));
}

weft_shape to_shape(sizes shape)
{
    weft_shape dims = {.rank = shape.rank};
    for (int axis = 0; axis < shape.rank; axis++) dims.dims[axis] = to_dim(shape.of[axis]);
    return dims;
}

array *zeros(weft_type type, sizes shape)
{
    array *x = trial_allocate(1, sizeof *x);
    *x = (array){.type = type, .declared = shape, .shape = shape, .count = 1};
    for (int axis = 0; axis < shape.rank; axis++) x->count *= x->shape.of[axis] = resolve(shape.of[axis]);
    x->values = trial_allocate((size_t)x->count, sizeof *x->values);
    x->slack = trial_allocate((size_t)x->count, sizeof *x->slack);
    return x;
}

array *uniform(weft_type type, sizes shape, double low, double high)
{
    array *x = zeros(type, shape);
    bool whole = is_kind(type, WEFT_INTEGER);
    for (int64_t i = 0; i < x->count; i++)
        x->values[i] = whole ? (double)random_between(&current->random, (int64_t)low, (int64_t)high)
                             : low + (high - low) * (random_float(&current->random) + 1.0) / 2;
    return x;
}

array *listed(weft_type type, sizes shape, const double *values, size_t count)
{
    array *x = zeros(type, shape);
    for (int64_t i = 0; i < x->count; i++) x->values[i] = values[(size_t)i % count];
    return x;
}

array *result(weft_value value, weft_type type, sizes shape)
{
    array *x = zeros(type, shape);
    x->value = value;
    return x;
}

/* The distance between a float type's numbers around `number`. */
static double spacing(weft_type type, double number)
{
    int fraction_bits = type == WEFT_F16 ? 10 : type == WEFT_BF16 ? 7 : 23;
    double least_normal = type == WEFT_F16 ? 0x1p-14 : FLT_MIN;
    return ldexp(1, ilogb(fmax(fabs(number), least_normal)) - fraction_bits);
}

double round_to(weft_type type, double number)
{
    if (type == WEFT_I32) return isnan(number) ? 0 : fmin(fmax(trunc(number), INT32_MIN), INT32_MAX);
    if (type == WEFT_I64) return isnan(number) ? 0 : fmin(fmax(trunc(number), -0x1p63), 0x1p63);
    /* Ops compute in F32, so a narrower type is rounded twice. */
    number = (float)number;
    if (type == WEFT_F32 || !isfinite(number)) return number;
    double step = spacing(type, number), rounded = nearbyint(number / step) * step;
    return fabs(rounded) > (type == WEFT_F16 ? 65504 : FLT_MAX) ? copysign(INFINITY, number) : rounded;
}

array *settle(array *x)
{
    for (int64_t i = 0; i < x->count; i++) {
        x->values[i] = round_to(x->type, x->values[i]);
        double reach = fabs(x->values[i]) + x->slack[i];
        if (x->slack[i] > 0 && isfinite(reach)) x->slack[i] += spacing(x->type, reach);
    }
    return x;
}

size_t byte_count(const array *x)
{
    const weft_type_info *info = weft_type_describe(x->type);
    return (size_t)(x->count / info->block_size * info->block_bytes);
}

static void *to_bytes(const array *x)
{
    void *bytes = trial_allocate(byte_count(x), 1);
    float *floats = trial_allocate((size_t)x->count, sizeof *floats);
    for (int64_t i = 0; i < x->count; i++) {
        double number = is_kind(x->type, WEFT_INTEGER) ? round_to(x->type, x->values[i]) : x->values[i];
        if (x->type == WEFT_I32) ((int32_t *)bytes)[i] = (int32_t)number;
        else if (x->type == WEFT_I64) ((int64_t *)bytes)[i] = number < 0x1p63 ? (int64_t)number : INT64_MAX;
        else floats[i] = (float)number;
    }
    weft_error error;
    if (!is_kind(x->type, WEFT_INTEGER)) ASSERT_OK(weft_quantize(x->type, floats, bytes, x->count, &error));
    return bytes;
}

void encode(array *x)
{
    if (!x->bytes) x->bytes = to_bytes(x);
    decode(x->type, x->bytes, x->values, x->count);
}

/* weft_dequantize can be trusted here: its own tests hold it to an outside reference. */
void decode(weft_type type, const void *bytes, double *values, int64_t count)
{
    float *floats = weft_allocate((size_t)count, sizeof *floats, NULL);
    REQUIRE(floats && weft_dequantize(type, bytes, floats, count, NULL) == WEFT_OK);
    for (int64_t i = 0; i < count; i++)
        if (type == WEFT_I32) values[i] = ((const int32_t *)bytes)[i];
        else if (type == WEFT_I64) values[i] = (double)((const int64_t *)bytes)[i];
        else values[i] = floats[i];
    weft_free(floats);
}
