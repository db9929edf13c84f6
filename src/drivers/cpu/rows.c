/* The ops that work along the last axis. A row is never split, so its bits do not depend on the threads. */
#include "drivers/cpu/span.h"
#include "tensor/half.h"

#include <math.h>
#include <string.h>

static void share_rows(const cpu_step *step, cpu_stretch_function *function)
{
    cpu_share(step->pool, cpu_rows(&step->sources[0]), cpu_columns(&step->sources[0]), function, step);
}

/* Where `count` results of each row lie end to end. */
static cpu_span results_of(const cpu_step *step, int64_t row, int64_t count)
{
    return cpu_span_from(cpu_dense_span(step->result.type, step->result.data), row * count);
}

static double sum_of(const float *values, int64_t count)
{
    enum { CHAINS = 8 };
    double sums[CHAINS] = {0};
    int64_t whole = count / CHAINS * CHAINS;
    for (int64_t i = 0; i < whole; i += CHAINS)
        for (int chain = 0; chain < CHAINS; chain++) sums[chain] += values[i + chain];
    for (int64_t i = whole; i < count; i++) sums[0] += values[i];
    for (int chain = 1; chain < CHAINS; chain++) sums[0] += sums[chain];
    return sums[0];
}

static double fold(weft_reduction reduction, double so_far, const float *values, int64_t count)
{
    if (reduction == WEFT_SUM || reduction == WEFT_MEAN) return so_far + sum_of(values, count);
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i]) || (reduction == WEFT_MIN ? values[i] < so_far : values[i] > so_far)) so_far = values[i];
    return so_far;
}

static void reduce_rows(const void *job, int64_t first, int64_t end, int thread)
{
    static const double starts[WEFT_REDUCTION_COUNT] = {[WEFT_MIN] = INFINITY, [WEFT_MAX] = -INFINITY};
    (void)thread;
    const cpu_step *step = job;
    weft_reduction reduction = step->attributes->function;
    int64_t columns = cpu_columns(&step->sources[0]);
    for (int64_t row = first; row < end; row++) {
        cpu_span x = cpu_row_span(&step->sources[0], row);
        double total = starts[reduction];
        for (int64_t done = 0; done < columns; done += CPU_PIECE) {
            float buffer[CPU_PIECE];
            int64_t count = weft_min(CPU_PIECE, columns - done);
            total =
                fold(reduction, total, cpu_load_floats(step->kernels, cpu_span_from(x, done), count, buffer), count);
        }
        float result = (float)(reduction == WEFT_MEAN ? total / (double)columns : total);
        cpu_store_floats(step->kernels, results_of(step, row, 1), 1, &result);
    }
}

void cpu_reduce(const cpu_step *step)
{
    share_rows(step, reduce_rows);
}

/* A number that is larger for a larger value, or for an equal one that comes earlier. None is 0. */
static uint64_t rank_of(float value, int64_t position)
{
    uint32_t bits = weft_float_bits(value + 0.0F); /* which makes the two zeros one */
    uint32_t ordered = bits >> 31 ? ~bits : bits | 0x80000000U;
    return (uint64_t)(isnan(value) ? 0 : ordered) << 32 | (uint32_t) ~(uint32_t)position;
}

/* Replaces the least of a heap. */
static void sift_in(uint64_t *heap, int64_t count, uint64_t rank)
{
    int64_t at = 0;
    for (int64_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= rank) break;
        heap[at] = heap[child];
    }
    heap[at] = rank;
}

static int64_t wanted_count(const cpu_step *step)
{
    return step->op == WEFT_OP_ARGMAX ? 1 : cpu_columns(&step->result);
}

static int64_t heap_bytes(const cpu_step *step)
{
    return cpu_aligned(wanted_count(step) * (int64_t)sizeof(uint64_t));
}

static void top_k_rows(const void *job, int64_t first, int64_t end, int thread)
{
    const cpu_step *step = job;
    int64_t k = wanted_count(step);
    int64_t columns = cpu_columns(&step->sources[0]);
    uint64_t *heap = (uint64_t *)(step->workspace + thread * heap_bytes(step));
    for (int64_t row = first; row < end; row++) {
        cpu_span x = cpu_row_span(&step->sources[0], row);
        memset(heap, 0, (size_t)k * sizeof *heap);
        for (int64_t done = 0; done < columns; done += CPU_PIECE) {
            float buffer[CPU_PIECE];
            int64_t count = weft_min(CPU_PIECE, columns - done);
            const float *values = cpu_load_floats(step->kernels, cpu_span_from(x, done), count, buffer);
            for (int64_t i = 0; i < count; i++)
                if (rank_of(values[i], done + i) > heap[0]) sift_in(heap, k, rank_of(values[i], done + i));
        }
        int32_t *positions = (int32_t *)results_of(step, row, k).data;
        for (int64_t last = k - 1; last >= 0; last--) {
            positions[last] = (int32_t) ~(uint32_t)heap[0];
            sift_in(heap, last, heap[last]);
        }
    }
}

int64_t cpu_top_k_workspace(const cpu_step *step)
{
    return weft_pool_threads(step->pool) * heap_bytes(step);
}

void cpu_top_k(const cpu_step *step)
{
    share_rows(step, top_k_rows);
}

/* F32 is computed in the result itself. */
static int64_t softmax_row_bytes(const cpu_step *step)
{
    if (step->result.type->info.type == WEFT_F32) return 0;
    return cpu_aligned(cpu_columns(&step->result) * (int64_t)sizeof(float));
}

static void softmax_rows(const void *job, int64_t first, int64_t end, int thread)
{
    const cpu_step *step = job;
    int64_t columns = cpu_columns(&step->result);
    for (int64_t row = first; row < end; row++) {
        cpu_span x = cpu_row_span(&step->sources[0], row);
        cpu_span result = results_of(step, row, columns);
        float *y = cpu_floats_or(result, (float *)(step->workspace + thread * softmax_row_bytes(step)));
        cpu_span floats = cpu_dense_span(weft_type_lookup(WEFT_F32), y);
        if (!cpu_floats_or(x, NULL)) cpu_convert(step->kernels, floats, x, columns);
        step->kernels->softmax(cpu_floats_or(x, y), y, columns);
        if (floats.data != result.data) cpu_convert(step->kernels, result, floats, columns);
    }
}

int64_t cpu_softmax_workspace(const cpu_step *step)
{
    return weft_pool_threads(step->pool) * softmax_row_bytes(step);
}

void cpu_softmax(const cpu_step *step)
{
    share_rows(step, softmax_rows);
}

static void norm_rows(const void *job, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const cpu_step *step = job;
    for (int64_t row = first; row < end; row++)
        step->kernels->normalize(cpu_row(&step->sources[0], row), (const float *)step->sources[1].data,
                                 (const float *)step->sources[2].data, step->attributes->epsilon,
                                 step->op == WEFT_OP_LAYER_NORM, cpu_row(&step->result, row),
                                 cpu_columns(&step->result));
}

void cpu_norm(const cpu_step *step)
{
    share_rows(step, norm_rows);
}

static void rope_rows(const void *job, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const cpu_step *step = job;
    int64_t heads = step->result.shape[1];
    int64_t width = step->result.shape[2];
    int64_t pairs = cpu_columns(&step->sources[1]);
    int64_t head_stride = step->sources[0].strides[1] / (int64_t)sizeof(float);
    for (int64_t row = first; row < end; row++) {
        const float *x = cpu_row(&step->sources[0], row * heads);
        float *y = cpu_row(&step->result, row * heads);
        step->kernels->rotate(step->attributes->function, cpu_row(&step->sources[1], row),
                              cpu_row(&step->sources[2], row), pairs, heads, x, head_stride, y, width);
        for (int64_t head = 0; head < heads && 2 * pairs < width; head++)
            memmove(y + head * width + 2 * pairs, x + head * head_stride + 2 * pairs,
                    (size_t)(width - 2 * pairs) * sizeof *x);
    }
}

void cpu_rope(const cpu_step *step)
{
    cpu_share(step->pool, step->result.shape[0], cpu_count(&step->result, 1, 3), rope_rows, step);
}
