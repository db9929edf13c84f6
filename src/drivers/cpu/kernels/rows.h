/* Kernels that work along a row: softmax, norms, rotation, and the end of a linear. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_ROWS_H
#define WEFT_DRIVERS_CPU_KERNELS_ROWS_H

#include "drivers/cpu/kernels/maths.h"

/* Long rows are summed in stretches of this many, and the stretches in double, so that error does not grow with length.
 */
enum { STRETCH = 512 };

INLINE float largest_of(const float *x, int64_t count)
{
    floats largest = splat(-INFINITY);
    for (int64_t i = 0; i < count; i += LANES) largest = larger(load_some(x + i, count - i, -INFINITY), largest);
    return largest_lane(largest);
}

/* Stores exp(x - maximum) and returns the sum. If every x is -infinity, they are all zero. */
INLINE float store_weights(const float *x, float maximum, float *y, int64_t count)
{
    floats base = splat(maximum == -INFINITY ? 0 : maximum);
    floats total = splat(0);
    for (int64_t i = 0; i < count; i += LANES) {
        floats weight = softmax_weight(load_some(x + i, count - i, -INFINITY) - base);
        store_some(y + i, weight, count - i);
        total += weight;
    }
    return sum_of_lanes(total);
}

INLINE void scale_row(float *x, float factor, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES) store_some(x + i, load_some(x + i, count - i, 0) * factor, count - i);
}

static void softmax(const float *x, float *y, int64_t count)
{
    float maximum = largest_of(x, count);
    double total = 0;
    for (int64_t i = 0; i < count; i += STRETCH)
        total += store_weights(x + i, maximum, y + i, weft_min(STRETCH, count - i));
    if (total != 0) scale_row(y, (float)(1 / total), count);
}

static void weigh(float *scores, int64_t queries, int64_t keys, cpu_running_softmax *running, float *outputs,
                  int64_t width)
{
    /* This tells the compiler that there are no partial vectors. */
    keys = keys / LANES * LANES;
    for (int64_t query = 0; query < queries; query++) {
        float maximum = largest_of(scores + query * CPU_KEY_BLOCK, keys);
        if (maximum <= running[query].maximum) continue;
        float factor = softmax_weight(splat(running[query].maximum - maximum))[0];
        running[query] = (cpu_running_softmax){maximum, running[query].total * factor};
        scale_row(outputs + query * width, factor, width);
    }
    for (int64_t query = 0; query < queries; query++, scores += CPU_KEY_BLOCK)
        running[query].total += store_weights(scores, running[query].maximum, scores, keys);
}

/* The mean of x - center, or of its square. */
INLINE float mean_about(const float *x, float center, bool squared, int64_t count)
{
    double total = 0;
    for (int64_t first = 0; first < count; first += STRETCH) {
        floats sum = splat(0);
        for (int64_t i = first; i < weft_min(first + STRETCH, count); i += LANES) {
            floats distance = load_some(x + i, count - i, center) - center;
            sum += squared ? distance * distance : distance;
        }
        total += sum_of_lanes(sum);
    }
    return (float)(total / (double)count);
}

static void normalize(const float *x, const float *weight, const float *bias, float epsilon, bool center, float *y,
                      int64_t count)
{
    float mean = center ? x[0] + mean_about(x, x[0], false, count) : 0;
    float factor = 1 / sqrtf(mean_about(x, mean, true, count) + epsilon);
    for (int64_t i = 0; i < count; i += LANES) {
        floats value = (load_some(x + i, count - i, 0) - mean) * factor;
        if (weight) value *= load_some(weight + i, count - i, 0);
        if (bias) value += load_some(bias + i, count - i, 0);
        store_some(y + i, value, count - i);
    }
}

static void rotate(weft_rope_pairing pairing, const float *cosines, const float *sines, int64_t pairs, int64_t heads,
                   const float *x, int64_t x_stride, float *y, int64_t y_stride)
{
    for (int64_t i = 0; pairing == WEFT_ROPE_HALVES && i < pairs; i += LANES) {
        floats cosine = load_some(cosines + i, pairs - i, 0);
        floats sine = load_some(sines + i, pairs - i, 0);
        for (int64_t head = 0; head < heads; head++) {
            floats a = load_some(x + head * x_stride + i, pairs - i, 0);
            floats b = load_some(x + head * x_stride + pairs + i, pairs - i, 0);
            store_some(y + head * y_stride + i, a * cosine - b * sine, pairs - i);
            store_some(y + head * y_stride + pairs + i, a * sine + b * cosine, pairs - i);
        }
    }
    for (int64_t i = 0; pairing == WEFT_ROPE_ADJACENT && i < 2 * pairs; i += LANES) {
        floats cosine = splat(0);
        floats sine = splat(0);
        UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            int64_t pair = weft_min((i + lane) / 2, pairs - 1);
            cosine[lane] = cosines[pair];
            sine[lane] = lane % 2 ? sines[pair] : -sines[pair];
        }
        for (int64_t head = 0; head < heads; head++) {
            floats own = load_some(x + head * x_stride + i, 2 * pairs - i, 0);
            floats partner = (floats)((word_pairs)own << 32 | (word_pairs)own >> 32);
            store_some(y + head * y_stride + i, own * cosine + partner * sine, 2 * pairs - i);
        }
    }
}

INLINE void finish_columns(const cpu_epilogue *epilogue, int64_t columns)
{
    cpu_epilogue e = *epilogue;
    for (int64_t token = 0; e.bias && token < e.tokens; token++)
        for (int64_t i = 0; i < columns; i += LANES) {
            float *sum = e.sums + token * CPU_PANEL + i;
            store(sum, load(sum) + load_some(e.bias + i, columns - i, 0));
        }
    if (e.function != WEFT_IDENTITY) unary(e.function, e.sums, e.sums, e.tokens * CPU_PANEL);
    for (int64_t token = 0; token < e.tokens; token++)
        for (int64_t i = 0; i < columns; i += LANES) {
            int64_t at = token * e.stride + i;
            floats value = load(e.sums + token * CPU_PANEL + i);
            if (e.factor) value *= load_some(e.factor + at, columns - i, 0);
            if (e.residual) value += load_some(e.residual + at, columns - i, 0);
            store_some(e.result + at, value, columns - i);
        }
}

static void finish(const cpu_epilogue *epilogue)
{
    if (epilogue->columns == CPU_PANEL) finish_columns(epilogue, CPU_PANEL);
    else finish_columns(epilogue, epilogue->columns);
}

#endif
