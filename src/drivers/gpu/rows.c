/* Launches the ops that work along the last axis. */
#include "drivers/gpu/step.h"

/* Past this many, a pass over the row for each costs more than ranking every element. */
enum { FEW_WANTED = 256 };

static gpu_rows describe(const gpu_step *step)
{
    const gpu_operand *x = &step->sources[0];
    gpu_rows p = {
        .x = x->view,
        .rows = gpu_row_count(x),
        .columns = gpu_columns(x),
        .column_stride = x->view.strides.of[x->rank - 1],
        .result = step->result.view.offset,
    };
    p.shape = GPU_MERGE_AXES(x->shape, x->rank - 1, &p.x);
    return p;
}

weft_status gpu_run_reduce(const gpu_step *step, weft_error *error)
{
    gpu_rows p = describe(step);
    p.function = (int32_t)step->attributes->function;
    return GPU_START(step, GPU_REDUCE, p.rows, p, error, step->result.buffer, step->sources[0].buffer);
}

weft_status gpu_run_softmax(const gpu_step *step, weft_error *error)
{
    gpu_rows p = describe(step);
    return GPU_START(step, GPU_SOFTMAX, p.rows, p, error, step->result.buffer, step->sources[0].buffer);
}

weft_status gpu_run_norm(const gpu_step *step, weft_error *error)
{
    const gpu_operand *sources = step->sources;
    gpu_rows p = describe(step);
    p.weight = sources[1].view.offset;
    p.bias = sources[2].view.offset;
    p.function = step->op == WEFT_OP_LAYER_NORM;
    p.epsilon = step->attributes->epsilon;
    return GPU_START(step, GPU_NORM, p.rows, p, error, step->result.buffer, sources[0].buffer, sources[1].buffer,
                     sources[2].buffer);
}

static int64_t wanted_count(const gpu_step *step)
{
    return step->op == WEFT_OP_ARGMAX ? 1 : gpu_columns(&step->result);
}

gpu_needs gpu_top_k_needs(const gpu_step *step)
{
    return (gpu_needs){.kernels =
                           GPU_KERNEL(GPU_TOP_FEW) | (wanted_count(step) > FEW_WANTED ? GPU_KERNEL(GPU_TOP_MANY) : 0)};
}

weft_status gpu_run_top_k(const gpu_step *step, weft_error *error)
{
    gpu_rows p = describe(step);
    p.wanted = wanted_count(step);
    int kernel = p.wanted > FEW_WANTED ? GPU_TOP_MANY : GPU_TOP_FEW;
    int64_t groups = kernel == GPU_TOP_FEW ? p.rows : gpu_groups_for(step, kernel, p.rows * p.columns);
    return GPU_START(step, kernel, groups, p, error, step->result.buffer, step->sources[0].buffer);
}

weft_status gpu_run_rope(const gpu_step *step, weft_error *error)
{
    const gpu_operand *x = &step->sources[0], *cosines = &step->sources[1], *sines = &step->sources[2];
    gpu_rope p = {
        .result = step->result.view.offset,
        .x = x->view.offset,
        .x_row_stride = x->view.strides.of[0],
        .x_head_stride = x->view.strides.of[1],
        .cosines = cosines->view.offset,
        .cosine_stride = cosines->view.strides.of[0],
        .sines = sines->view.offset,
        .sine_stride = sines->view.strides.of[0],
        .rows = x->shape.of[0],
        .heads = x->shape.of[1],
        .width = x->shape.of[2],
        .pairs = gpu_columns(cosines),
        .pairing = step->attributes->function,
    };
    return GPU_START(step, GPU_ROPE, gpu_groups_for(step, GPU_ROPE, p.rows * p.heads * (p.width - p.pairs)), p, error,
                     step->result.buffer, x->buffer, cosines->buffer, sines->buffer);
}
