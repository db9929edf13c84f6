/* Launches the ops that make, combine and move single elements. */
#include "drivers/gpu/step.h"

#include "base/error.h"
#include "device/conventions.h"

/* A scatter of no more rows than this looks through its indices for equals, rather than launch twice more. */
enum { FEW_RIVALS = 32 };

weft_status gpu_run_map(const gpu_step *step, weft_error *error)
{
    const gpu_operand *result = &step->result, *sources = step->sources;
    gpu_map p = {.result = result->view, .a = sources[0].view, .b = sources[1].view, .c = sources[2].view};
    p.shape = GPU_MERGE_AXES(result->shape, result->rank, &p.result, &p.a, &p.b, &p.c);
    p.count = gpu_count(result, 0, result->rank);
    p.op = (int16_t)step->op;
    if (step->op == WEFT_OP_FILL) {
        p.integer = weft_filling_integer(step->attributes);
        p.number = (float)step->attributes->value;
    } else if (step->op == WEFT_OP_ARANGE) {
        p.integer = weft_dim_value(step->attributes->first, step->values);
    } else {
        p.function = (int16_t)step->attributes->function;
    }
    return GPU_START(step, GPU_MAP, gpu_groups_for(step, GPU_MAP, p.count), p, error, result->buffer, sources[0].buffer,
                     sources[1].buffer, sources[2].buffer);
}

static int move_kernel(const weft_type_info *to, const weft_type_info *from)
{
    return to != from && (to->kind == WEFT_QUANTIZED || from->kind == WEFT_QUANTIZED) ? GPU_MOVE_BLOCKS : GPU_MOVE;
}

/* Converting into these is left to the host. */
static bool is_found_by_search(const weft_type_info *type)
{
    return type->block_size > GPU_BLOCK || type->type == WEFT_IQ4_NL || type->type == WEFT_MXFP4;
}

gpu_needs gpu_move_needs(const gpu_step *step)
{
    const weft_type_info *to = step->result.type, *from = step->sources[0].type;
    if (to != from && is_found_by_search(to)) return (gpu_needs){0};
    gpu_needs needs = {.kernels = GPU_KERNEL(move_kernel(to, from))};
    if (step->op != WEFT_OP_SCATTER_ROWS || step->sources[0].shape.of[0] <= FEW_RIVALS) return needs;
    if (step->sources[0].shape.of[0] > INT32_MAX) return (gpu_needs){0};
    return (gpu_needs){needs.kernels | GPU_KERNEL(GPU_CLAIM), weft_min(step->result.shape.of[0], INT64_MAX / 4) * 4};
}

/* A move before its axes are merged. Its views have the axes of `extent`. */
typedef struct move {
    gpu_move p;
    gpu_operand extent;
    void *from;
} move;

static move plain_move(const gpu_operand *to, const gpu_operand *from)
{
    gpu_move p = {.to = to->view, .from = from->view, .indices.offset = GPU_ABSENT, .winners = GPU_ABSENT};
    return (move){p, *from, from->buffer};
}

/* The indices have the first axes of the extent. */
static void use_indices(move *job, const gpu_operand *indices, int64_t limit)
{
    job->p.indices = indices->view;
    job->p.index_limit = limit;
    for (int axis = 0; axis < indices->rank; axis++)
        job->p.numbers.strides.of[axis] = gpu_count(indices, axis + 1, indices->rank);
}

static weft_status start_move(const gpu_step *step, move *job, weft_error *error)
{
    gpu_move *p = &job->p;
    const weft_type_info *type = step->result.type;
    int kernel = move_kernel(type, step->sources[0].type), rank = job->extent.rank;
    if (kernel == GPU_MOVE_BLOCKS) {
        p->row_blocks = job->extent.shape.of[--rank] / GPU_BLOCK;
        p->to_column_stride = p->to.strides.of[rank];
        p->from_column_stride = p->from.strides.of[rank];
    } else if (type->kind == WEFT_QUANTIZED) {
        /* Blocks that keep their type move as pairs of bytes, or where their size is odd, as single ones. */
        int64_t unit = type->block_bytes % 2 ? 1 : 2;
        job->extent.shape.of[rank - 1] = weft_bytes_of(type, job->extent.shape.of[rank - 1]) / unit;
        p->to.strides.of[rank - 1] = p->from.strides.of[rank - 1] = unit;
        if (unit == 2) p->to.type = p->from.type = WEFT_F16;
    }
    p->shape = GPU_MERGE_AXES(job->extent.shape, rank, &p->to, &p->from, &p->indices, &p->numbers);
    p->count = gpu_count(&job->extent, 0, rank) * weft_max(1, p->row_blocks);
    if (!gpu_count(&job->extent, 0, job->extent.rank)) return WEFT_OK;
    p->per_thread = weft_may_overlap_itself(gpu_array_of(&step->result)) ? p->count : 1;
    return GPU_START(step, kernel, gpu_groups_for(step, kernel, p->count / p->per_thread), *p, error,
                     step->result.buffer, job->from, step->sources[1].buffer, step->workspace.buffer,
                     step->device->faults.buffer);
}

weft_status gpu_run_copy(const gpu_step *step, weft_error *error)
{
    move job = plain_move(&step->result, &step->sources[0]);
    return start_move(step, &job, error);
}

weft_status gpu_run_concat(const gpu_step *step, weft_error *error)
{
    int axis = step->attributes->axis;
    move first = plain_move(&step->result, &step->sources[0]), second = plain_move(&step->result, &step->sources[1]);
    second.p.to.offset += first.extent.shape.of[axis] * step->result.view.strides.of[axis];
    WEFT_TRY(start_move(step, &first, error));
    return start_move(step, &second, error);
}

weft_status gpu_run_gather(const gpu_step *step, weft_error *error)
{
    const gpu_operand *x = &step->sources[0];
    move job = plain_move(&step->result, x);
    job.extent = step->result;
    use_indices(&job, &step->sources[1], gpu_columns(x));
    job.p.from_index_stride = x->view.strides.of[x->rank - 1];
    job.p.from.strides.of[x->rank - 1] = 0;
    return start_move(step, &job, error);
}

weft_status gpu_run_gather_rows(const gpu_step *step, weft_error *error)
{
    const gpu_operand *table = &step->sources[0], *indices = &step->sources[1];
    move job = plain_move(&step->result, table);
    job.extent = step->result;
    use_indices(&job, indices, table->shape.of[0]);
    job.p.from_index_stride = table->view.strides.of[0];
    for (int axis = 0; axis < step->result.rank; axis++)
        job.p.from.strides.of[axis] = axis < indices->rank ? 0 : table->view.strides.of[axis - indices->rank + 1];
    return start_move(step, &job, error);
}

static weft_status claim_rows(const gpu_step *step, const gpu_move *scatter, weft_error *error)
{
    gpu_claim p = {
        .indices = scatter->indices.offset,
        .index_type = scatter->indices.type,
        .index_stride = scatter->rival_stride,
        .count = scatter->rivals,
        .limit = scatter->index_limit,
        .winners = scatter->winners,
    };
    for (p.clears = 1; p.clears >= 0; p.clears--)
        WEFT_TRY(GPU_START(step, GPU_CLAIM, gpu_groups_for(step, GPU_CLAIM, p.count), p, error, step->workspace.buffer,
                           step->sources[1].buffer));
    return WEFT_OK;
}

weft_status gpu_run_scatter_rows(const gpu_step *step, weft_error *error)
{
    const gpu_operand *indices = &step->sources[1];
    move job = plain_move(&step->result, &step->sources[0]);
    use_indices(&job, indices, step->result.shape.of[0]);
    job.p.to_index_stride = job.p.to.strides.of[0];
    job.p.to.strides.of[0] = 0;
    job.p.rivals = indices->shape.of[0];
    job.p.rival_stride = indices->view.strides.of[0];
    if (job.p.rivals > FEW_RIVALS) {
        job.p.winners = (int64_t)step->workspace.offset;
        WEFT_TRY(claim_rows(step, &job.p, error));
    }
    return start_move(step, &job, error);
}
