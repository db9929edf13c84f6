/* Finds the linears that can share a kernel, or at least the preparation of their rows. */
#include "drivers/cuda/linear.h"

#include "base/error.h"
#include "drivers/gpu/experts.h"

/* Rows must be evenly spaced, and loadable 16 bytes at a time. */
static bool describe_rows(const gpu_operand *x, cuda_activations *in)
{
    int64_t rows = gpu_row_count(x), depth = gpu_columns(x);
    if (x->type->type != WEFT_F32 || !x->buffer || rows > CUDA_MOST_ROWS || depth > CUDA_MOST_DEPTH ||
        depth % GPU_RUN || !cuda_is_aligned(x, 16))
        return false;
    gpu_view view = x->view;
    gpu_axes shape = GPU_MERGE_AXES(x->shape, x->rank - 1, &view);
    *in = (cuda_activations){.x = cuda_pointer(x), .rows = (int32_t)rows, .depth = (int32_t)depth};
    if (rows > 1) in->stride = view.strides.of[GPU_RANK - 1] / (int64_t)sizeof(float);
    return shape.of[GPU_RANK - 1] == rows;
}

/* A decoder counts on the largest power of two that divides its block's size. */
static int64_t alignment_of(const weft_type_info *type)
{
    return type->kind == WEFT_QUANTIZED ? weft_min(16, type->block_bytes & -type->block_bytes) : 16;
}

static bool describe_matrix(const gpu_step *step, cuda_matrix *matrix)
{
    const gpu_operand *sources = step->sources, *weight = &sources[CUDA_WEIGHT];
    int axis = weight->rank - 2;
    if (!weight->buffer || weight->shape.of[axis] > CUDA_MOST_COLUMNS ||
        !cuda_is_aligned(weight, alignment_of(weight->type)))
        return false;
    *matrix = (cuda_matrix){
        .weight = cuda_pointer(weight),
        .bias = step->op == WEFT_OP_FUSED_LINEAR ? cuda_pointer(&sources[CUDA_BIAS]) : NULL,
        .factor = cuda_pointer(&sources[CUDA_FACTOR]),
        .residual = cuda_pointer(&sources[CUDA_RESIDUAL]),
        .result = cuda_pointer(&step->result),
        .stride = weight->view.strides.of[axis],
        .type = (int32_t)weight->type->type,
        .function = step->op == WEFT_OP_FUSED_LINEAR ? (int32_t)step->attributes->function : WEFT_IDENTITY,
        .columns = (int32_t)weight->shape.of[axis],
        .row_bytes = (int32_t)weft_bytes_of(weight->type, gpu_columns(weight)),
    };
    return true;
}

/* They decide the form in which the rows are kept. */
static bool are_alike(const weft_type_info *a, const weft_type_info *b)
{
    return a == b || (a->kind == WEFT_QUANTIZED && b->kind == WEFT_QUANTIZED);
}

static bool add_linear(cuda_linears *work, const cuda_activations *rows)
{
    const gpu_step *step = &work->steps[work->count];
    cuda_activations own;
    if ((step->op != WEFT_OP_LINEAR && step->op != WEFT_OP_FUSED_LINEAR) || step->sources[CUDA_WEIGHT].rank != 2)
        return false;
    if (!describe_matrix(step, &work->matrices[work->count]) || !describe_rows(&step->sources[CUDA_X], &own) ||
        own.x != rows->x || own.stride != rows->stride || own.rows != rows->rows || own.depth != rows->depth)
        return false;
    for (int i = 0; i < work->count; i++)
        if (!are_alike(cuda_weight_type(&work->steps[i]), cuda_weight_type(step)) ||
            gpu_overlap(&work->steps[i].result, &step->sources[CUDA_X]))
            return false;
    work->count++;
    return true;
}

weft_status cuda_run_linears(cuda_context *own, const gpu_step *step, size_t *taken, weft_error *error)
{
    cuda_linears work = {.norm = step->op == WEFT_OP_RMS_NORM ? step : NULL};
    if (!describe_rows(&step->sources[CUDA_X], &work.in)) return WEFT_OK;
    cuda_activations rows = work.in;
    size_t first = work.norm != NULL;
    if (work.norm) {
        if (!describe_rows(&step->result, &rows) || !cuda_is_aligned(&step->sources[1], 16)) return WEFT_OK;
        work.in.norm_weight = cuda_pointer(&step->sources[1]);
        work.in.normed = cuda_pointer(&step->result);
        work.in.epsilon = step->attributes->epsilon;
    }
    while (work.count < CUDA_MOST_MATRICES && gpu_look_ahead(step, first + (size_t)work.count, &work.steps[work.count]))
        if (!add_linear(&work, &rows)) break;
    if (!work.count) return WEFT_OK;

    int count = 0;
    bool is_few = rows.rows <= CUDA_FEW_ROWS;
    if (is_few) WEFT_TRY(cuda_run_few(own, &work, &count, error));
    /* If only the norm stood in the way, the linears do better after it by themselves. */
    if (!count && !(is_few && work.norm)) WEFT_TRY(cuda_run_tiled(own, &work, &count, error));
    if (count) *taken = first + (size_t)count;
    return WEFT_OK;
}

weft_status cuda_run_experts(cuda_context *own, const gpu_step *step, size_t *taken, weft_error *error)
{
    const gpu_operand *x = &step->sources[CUDA_X];
    cuda_linears work = {.steps = {*step}, .count = 1, .choices.layout = gpu_describe_experts(step)};
    const gpu_experts *layout = &work.choices.layout;
    if (!x->buffer || layout->choices + 8 * layout->experts > CUDA_MOST_ROWS || layout->depth > CUDA_MOST_DEPTH ||
        layout->depth % GPU_RUN || !cuda_is_aligned(x, 16) || !describe_matrix(step, work.matrices))
        return WEFT_OK;
    work.in = (cuda_activations){.x = cuda_pointer(x), .rows = 1, .depth = (int32_t)layout->depth};
    work.choices.indices = step->sources[CUDA_INDICES].buffer;
    work.choices.faults = step->device->faults.buffer;
    int count = 0;
    WEFT_TRY((gpu_has_many_choices(step) ? cuda_run_expert_tiles : cuda_run_few)(own, &work, &count, error));
    *taken = (size_t)count;
    return WEFT_OK;
}
