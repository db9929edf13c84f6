/* Reading, writing and converting spans. */
#include "drivers/cpu/span.h"

#include <string.h>

static bool is_dense(cpu_span span)
{
    return span.stride == span.type->info.block_bytes;
}

static inline void move_each(cpu_span to, cpu_span from, int64_t count, size_t bytes)
{
    for (int64_t i = 0; i < count; i++) memcpy(to.data + i * to.stride, from.data + i * from.stride, bytes);
}

/* Between spans of one type. Quantized spans are always dense. */
static void move(cpu_span to, cpu_span from, int64_t count)
{
    const weft_type_info *type = &to.type->info;
    if (is_dense(to) && is_dense(from)) memmove(to.data, from.data, (size_t)weft_bytes_of(type, count));
    else if (type->block_bytes == 2) move_each(to, from, count, 2);
    else if (type->block_bytes == 4) move_each(to, from, count, 4);
    else move_each(to, from, count, 8);
}

const float *cpu_load_floats(const cpu_kernels *kernels, cpu_span span, int64_t count, float *buffer)
{
    float *values = cpu_floats_or(span, buffer);
    if (values != buffer) return values;
    if (span.type->info.type == WEFT_F32) {
        move(cpu_dense_span(span.type, buffer), span, count);
        return buffer;
    }
    int64_t gathered[CPU_PIECE];
    if (!is_dense(span)) move(cpu_dense_span(span.type, gathered), span, count);
    const void *blocks = is_dense(span) ? (const void *)span.data : gathered;
    const cpu_type_kernels *own = &kernels->types[span.type->info.type];
    (own->to_floats ? own->to_floats : span.type->to_floats)(blocks, buffer, count);
    return buffer;
}

void cpu_store_floats(const cpu_kernels *kernels, cpu_span span, int64_t count, const float *values)
{
    if ((const void *)values == span.data) return;
    int64_t converted[CPU_PIECE];
    const cpu_type_kernels *own = &kernels->types[span.type->info.type];
    (own->from_floats ? own->from_floats
                      : span.type->from_floats)(values, is_dense(span) ? (void *)span.data : converted, count);
    if (!is_dense(span)) move(span, cpu_dense_span(span.type, converted), count);
}

void cpu_store_integers(const cpu_kernels *kernels, cpu_span span, int64_t count, const int64_t *values)
{
    if (span.type->info.type == WEFT_I64) {
        for (int64_t i = 0; i < count; i++) *(int64_t *)(span.data + i * span.stride) = values[i];
    } else if (span.type->info.type == WEFT_I32) {
        for (int64_t i = 0; i < count; i++)
            *(int32_t *)(span.data + i * span.stride) = (int32_t)weft_max(INT32_MIN, weft_min(values[i], INT32_MAX));
    } else {
        float buffer[CPU_PIECE];
        float *floats = cpu_floats_or(span, buffer);
        for (int64_t i = 0; i < count; i++) floats[i] = (float)values[i];
        cpu_store_floats(kernels, span, count, floats);
    }
}

void cpu_convert(const cpu_kernels *kernels, cpu_span to, cpu_span from, int64_t count)
{
    if (to.type == from.type) {
        move(to, from, count);
        return;
    }
    for (int64_t first = 0; first < count; first += CPU_PIECE) {
        int64_t length = weft_min(CPU_PIECE, count - first);
        cpu_span piece = cpu_span_from(to, first);
        if (cpu_holds_integers(from)) {
            int64_t values[CPU_PIECE];
            for (int64_t i = 0; i < length; i++) values[i] = cpu_integer_at(from, first + i);
            cpu_store_integers(kernels, piece, length, values);
        } else {
            float buffer[CPU_PIECE];
            const float *values =
                cpu_load_floats(kernels, cpu_span_from(from, first), length, cpu_floats_or(piece, buffer));
            cpu_store_floats(kernels, piece, length, values);
        }
    }
}
