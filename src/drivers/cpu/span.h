/* Evenly spaced elements of any type, read and written as floats or as 64-bit integers. */
#ifndef WEFT_DRIVERS_CPU_SPAN_H
#define WEFT_DRIVERS_CPU_SPAN_H

#include "drivers/cpu/step.h"

typedef struct cpu_span {
    const weft_type_entry *type;
    uint8_t *data;
    int64_t stride; /* bytes between blocks */
} cpu_span;

static inline cpu_span cpu_dense_span(const weft_type_entry *type, void *data)
{
    return (cpu_span){type, data, type->info.block_bytes};
}

/* The last axis of a view, from `data` on. */
static inline cpu_span cpu_span_at(const cpu_view *view, void *data)
{
    return (cpu_span){view->type, data, view->rank ? view->strides[view->rank - 1] : 0};
}

static inline cpu_span cpu_row_span(const cpu_view *view, int64_t row)
{
    return cpu_span_at(view, cpu_row(view, row));
}

static inline cpu_span cpu_span_from(cpu_span span, int64_t first)
{
    if (first) span.data += first / span.type->info.block_size * span.stride;
    return span;
}

static inline bool cpu_holds_integers(cpu_span span)
{
    return span.type->info.kind == WEFT_INTEGER;
}

/* The span's own memory if that is dense F32, and otherwise `buffer`. */
static inline float *cpu_floats_or(cpu_span span, float *buffer)
{
    return span.type->info.type == WEFT_F32 && span.stride == sizeof(float) ? (float *)span.data : buffer;
}

static inline int64_t cpu_integer_at(cpu_span span, int64_t index)
{
    const void *element = span.data + index * span.stride;
    return span.type->info.type == WEFT_I32 ? *(const int32_t *)element : *(const int64_t *)element;
}

/* `position` counts in row-major order. */
static inline int64_t cpu_index_at(const cpu_view *indices, int64_t position)
{
    return cpu_integer_at(cpu_span_at(indices, indices->data + cpu_offset(indices, 0, indices->rank, position)), 0);
}

/* These three take at most CPU_PIECE elements. Loading gives cpu_floats_or, and storing from there does nothing. */
const float *cpu_load_floats(const cpu_kernels *kernels, cpu_span span, int64_t count, float *buffer);
void cpu_store_floats(const cpu_kernels *kernels, cpu_span span, int64_t count, const float *values);
/* To any type. Integers saturate. */
void cpu_store_integers(const cpu_kernels *kernels, cpu_span span, int64_t count, const int64_t *values);

/* Copies any number of elements between any two types. */
void cpu_convert(const cpu_kernels *kernels, cpu_span to, cpu_span from, int64_t count);

#endif
