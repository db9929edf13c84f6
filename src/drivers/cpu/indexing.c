/* The ops that take indices as data. Every index is checked before anything is written. */
#include "drivers/cpu/span.h"

#include "device/conventions.h"

#include <string.h>

static int64_t index_count(const cpu_step *step)
{
    return cpu_count(&step->sources[1], 0, step->sources[1].rank);
}

weft_status cpu_check_indices(const cpu_step *step, weft_error *error)
{
    const cpu_view *sources = step->sources + (step->op == WEFT_OP_EXPERT_LINEAR);
    const cpu_view *indexed = step->op == WEFT_OP_SCATTER_ROWS ? &step->result : &sources[0], *indices = &sources[1];
    int64_t limit = step->op == WEFT_OP_GATHER ? cpu_columns(indexed) : indexed->shape[0];
    cpu_span list = cpu_span_at(indices, indices->data);
    for (int64_t i = 0, count = cpu_count(indices, 0, indices->rank); i < count; i++) {
        int64_t index = indices->rank == 1 ? cpu_integer_at(list, i) : cpu_index_at(indices, i);
        if (index < 0 || index >= limit) return weft_fail_index(error, step->op, i, index, limit);
    }
    return WEFT_OK;
}

/* An entry is all that one index on the first axis names. It is copied a line, its last axis, at a time. */
static int64_t line_length(const cpu_view *view)
{
    return view->rank > 1 ? cpu_columns(view) : 1;
}

static cpu_span line_of(const cpu_view *view, int64_t entry, int64_t line)
{
    return cpu_span_at(view, view->data + entry * view->strides[0] + cpu_offset(view, 1, view->rank - 1, line));
}

static void gather_packed_row(const cpu_step *step, int64_t row, cpu_span to)
{
    const cpu_view *table = &step->sources[0];
    int64_t columns = table->shape[1];
    for (int64_t first = 0; first < columns; first += CPU_PIECE) {
        float blocks[CPU_PIECE];
        int64_t count = weft_min(CPU_PIECE, columns - first);
        cpu_unpack_row(&table->type->info, table->data, table->shape[0], columns, row, first, count, (uint8_t *)blocks);
        cpu_convert(step->kernels, cpu_span_from(to, first), cpu_dense_span(table->type, blocks), count);
    }
}

static void gather_entries(const void *job, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const cpu_step *step = job;
    const cpu_view *table = &step->sources[0];
    int64_t lines = cpu_count(table, 1, table->rank - 1);
    int64_t length = line_length(table);
    cpu_span result = cpu_dense_span(step->result.type, step->result.data);
    for (int64_t i = first; i < end; i++) {
        int64_t entry = cpu_index_at(&step->sources[1], i);
        for (int64_t line = 0; line < lines; line++) {
            cpu_span to = cpu_span_from(result, (i * lines + line) * length);
            if (table->packed) gather_packed_row(step, entry, to);
            else cpu_convert(step->kernels, to, line_of(table, entry, line), length);
        }
    }
}

void cpu_gather_rows(const cpu_step *step)
{
    const cpu_view *table = &step->sources[0];
    cpu_share(step->pool, index_count(step), cpu_count(table, 1, table->rank), gather_entries, step);
}

typedef struct scattering {
    const cpu_step *step;
    int64_t tasks;
} scattering;

/* Tasks share out the destination, not the rows, so that of equal indices the last always wins. */
static bool belongs_to(const scattering *scatter, int64_t entry, int64_t task)
{
    enum { NEIGHBOURS = 16 };
    return scatter->tasks == 1 || entry / NEIGHBOURS % scatter->tasks == task;
}

/* Entries of one element, as in a cache that lies transposed, are converted a piece at a time. */
static void scatter_elements(const void *job, int64_t task, int thread)
{
    (void)thread;
    const scattering *scatter = job;
    const cpu_step *step = scatter->step;
    const cpu_view *rows = &step->sources[0], *result = &step->result;
    cpu_span from = {rows->type, rows->data, rows->strides[0]}, indices = cpu_row_span(&step->sources[1], 0);
    int64_t bytes = result->type->info.block_bytes;
    for (int64_t first = 0; first < rows->shape[0]; first += CPU_PIECE) {
        int64_t converted[CPU_PIECE], count = weft_min(CPU_PIECE, rows->shape[0] - first);
        cpu_convert(step->kernels, cpu_dense_span(result->type, converted), cpu_span_from(from, first), count);
        for (int64_t i = 0; i < count; i++) {
            int64_t entry = cpu_integer_at(indices, first + i);
            if (!belongs_to(scatter, entry, task)) continue;
            uint8_t *to = result->data + entry * result->strides[0], *element = (uint8_t *)converted + i * bytes;
            if (bytes == 2) memcpy(to, element, 2);
            else memcpy(to, element, (size_t)bytes);
        }
    }
}

static void scatter_entries(const void *job, int64_t task, int thread)
{
    (void)thread;
    const scattering *scatter = job;
    const cpu_step *step = scatter->step;
    const cpu_view *rows = &step->sources[0];
    int64_t lines = cpu_count(rows, 1, rows->rank - 1);
    for (int64_t i = 0; i < rows->shape[0]; i++) {
        int64_t entry = cpu_index_at(&step->sources[1], i);
        if (!belongs_to(scatter, entry, task)) continue;
        for (int64_t line = 0; line < lines; line++)
            cpu_convert(step->kernels, line_of(&step->result, entry, line), line_of(rows, i, line), line_length(rows));
    }
}

void cpu_scatter_rows(const cpu_step *step)
{
    int64_t worth = weft_ceil_div(cpu_count(&step->sources[0], 0, step->sources[0].rank), CPU_TASK_ELEMENTS);
    scattering scatter = {step, weft_min(worth, weft_pool_threads(step->pool))};
    if (scatter.tasks > 1 && cpu_may_overlap_itself(&step->result)) scatter.tasks = 1;
    bool of_elements = cpu_count(&step->sources[0], 1, step->sources[0].rank) == 1;
    weft_pool_run(step->pool, scatter.tasks, of_elements ? scatter_elements : scatter_entries, &scatter);
}

static void gather_in_rows(const void *job, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const cpu_step *step = job;
    for (int64_t row = first; row < end; row++) {
        cpu_span x = cpu_row_span(&step->sources[0], row);
        cpu_span indices = cpu_row_span(&step->sources[1], row);
        cpu_span result = cpu_row_span(&step->result, row);
        for (int64_t i = 0; i < cpu_columns(&step->result); i++)
            cpu_convert(step->kernels, cpu_span_from(result, i), cpu_span_from(x, cpu_integer_at(indices, i)), 1);
    }
}

void cpu_gather(const cpu_step *step)
{
    cpu_share(step->pool, cpu_rows(&step->result), cpu_columns(&step->result), gather_in_rows, step);
}
