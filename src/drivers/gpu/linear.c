/* Launches linears, plain, batched or fused. */
#include "drivers/gpu/step.h"

enum { X, WEIGHT, BIAS, FACTOR, RESIDUAL };

/* Up to this many rows each read the weight by themselves, mostly from the cache. */
enum { FEW_ROWS = 6 };

/* The rows of x that meet one matrix. */
static int64_t row_count(const gpu_step *step)
{
    const gpu_operand *x = &step->sources[X];
    return step->sources[WEIGHT].rank > 2 ? x->shape.of[x->rank - 2] : gpu_row_count(x);
}

static int choose_kernel(const gpu_step *step, int64_t rows)
{
    return rows > FEW_ROWS ? GPU_LINEAR_TILED : GPU_LINEAR_FEW + (int)step->sources[WEIGHT].type->type;
}

gpu_needs gpu_linear_needs(const gpu_step *step)
{
    int64_t most = row_count(step), least = step->sources[X].varies ? 1 : most;
    return (gpu_needs){.kernels = GPU_KERNEL(choose_kernel(step, least)) | GPU_KERNEL(choose_kernel(step, most))};
}

static int64_t groups_for_each_matrix(const gpu_linear *p, int kernel, int group_size)
{
    if (kernel != GPU_LINEAR_TILED) return p->rows * weft_ceil_div(p->columns, GPU_FEW_COLUMNS);
    return weft_ceil_div(p->rows, GPU_TILE_ROWS(group_size)) * weft_ceil_div(p->columns, GPU_TILE_COLUMNS(group_size));
}

weft_status gpu_run_linear(const gpu_step *step, weft_error *error)
{
    const gpu_operand *sources = step->sources, *x = &sources[X], *weight = &sources[WEIGHT];
    gpu_linear p = {
        .x = x->view,
        .weight = weight->view,
        .weight_stride = weight->view.strides.of[weight->rank - 2],
        .rows = row_count(step),
        .columns = gpu_columns(&step->result),
        .depth = gpu_columns(x),
        .result = step->result.view.offset,
        .bias = sources[BIAS].view.offset,
        .factor = sources[FACTOR].view.offset,
        .residual = sources[RESIDUAL].view.offset,
        .function = step->op == WEFT_OP_FUSED_LINEAR ? step->attributes->function : WEFT_IDENTITY,
    };
    /* Only a batch's axes choose the matrix. */
    for (int axis = weight->rank - 2; axis < GPU_RANK; axis++) p.weight.strides.of[axis] = 0;
    p.shape = GPU_MERGE_AXES(x->shape, x->rank - 1, &p.x, &p.weight);
    int kernel = choose_kernel(step, p.rows);
    int64_t groups = gpu_row_count(x) / p.rows * groups_for_each_matrix(&p, kernel, gpu_group_size(step, kernel));
    return GPU_START(step, kernel, groups, p, error, step->result.buffer, x->buffer, weight->buffer,
                     sources[BIAS].buffer, sources[FACTOR].buffer, sources[RESIDUAL].buffer);
}
