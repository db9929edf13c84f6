/* Launches consecutive ropes and scatters into caches as one kernel. */
#include "drivers/cuda/context.h"

/* Each line of a scatter looks through the indices after its own. */
enum { MOST_SCATTERED = 1 << 15, MOST_ROTATED = 1 << 30, MOST_WIDTH = 1024, MOST_STEPS = 2 * CUDA_MOST_ROTATIONS };

typedef struct rotations {
    cuda_rotate p;
    int count;
    gpu_step steps[MOST_STEPS];
    int parts[MOST_STEPS]; /* of each step */
} rotations;

static int64_t float_stride(const gpu_operand *x, int axis)
{
    return x->view.strides.of[axis] / (int64_t)sizeof(float);
}

static bool describe_rope(const gpu_step *step, cuda_rotation *part)
{
    const gpu_operand *x = &step->sources[0], *cosines = &step->sources[1], *sines = &step->sources[2];
    if (!x->buffer || gpu_row_count(x) > MOST_ROTATED || gpu_columns(x) > MOST_WIDTH) return false;
    *part = (cuda_rotation){
        .x = cuda_pointer(x),
        .row_stride = float_stride(x, 0),
        .head_stride = float_stride(x, 1),
        .cosines = cuda_pointer(cosines),
        .sines = cuda_pointer(sines),
        .cosine_stride = float_stride(cosines, 0),
        .sine_stride = float_stride(sines, 0),
        .rotated = cuda_pointer(&step->result),
        .lines = (int32_t)gpu_row_count(x),
        .heads = (int32_t)x->shape.of[1],
        .width = (int32_t)gpu_columns(x),
        .pairs = (int32_t)gpu_columns(cosines),
        .pairing = (int32_t)step->attributes->function,
    };
    return true;
}

static bool is_dense_along_last(const gpu_operand *x, weft_type type, int rank)
{
    return x->type->type == type && x->rank == rank && x->buffer &&
           (gpu_columns(x) == 1 || x->view.strides.of[rank - 1] == x->type->block_bytes);
}

static bool describe_scatter(const gpu_step *step, cuda_rotation *part)
{
    const gpu_operand *x = &step->sources[0], *indices = &step->sources[1], *cache = &step->result;
    int64_t stride = cache->view.strides.of[0] / (int64_t)sizeof(uint16_t);
    if (!is_dense_along_last(x, WEFT_F32, 2) || !is_dense_along_last(indices, WEFT_I32, 1) ||
        !is_dense_along_last(cache, WEFT_F16, 2) || x->shape.of[0] > MOST_SCATTERED || gpu_columns(x) > MOST_WIDTH ||
        stride < gpu_columns(x))
        return false;
    *part = (cuda_rotation){
        .x = cuda_pointer(x),
        .row_stride = float_stride(x, 0),
        .indices = cuda_pointer(indices),
        .cache = cuda_pointer(cache),
        .cache_stride = stride,
        .cache_lines = cache->shape.of[0],
        .step = step->number,
        .lines = (int32_t)x->shape.of[0],
        .heads = 1,
        .width = (int32_t)gpu_columns(x),
    };
    return true;
}

/* Whether a scatter stores just the lines that a rope makes. */
static bool continues(const cuda_rotation *rope, const cuda_rotation *scatter)
{
    return scatter->cache && !rope->cache && rope->rotated == scatter->x && rope->lines == scatter->lines &&
           rope->width == scatter->width && (scatter->lines == 1 || scatter->row_stride == scatter->width);
}

static bool add_step(rotations *work, int number)
{
    const gpu_step *step = &work->steps[number];
    cuda_rotation added;
    if (step->op == WEFT_OP_ROPE ? !describe_rope(step, &added)
                                 : step->op != WEFT_OP_SCATTER_ROWS || !describe_scatter(step, &added))
        return false;
    int own = 0;
    while (own < work->count && !continues(&work->p.parts[own], &added)) own++;
    if (own == CUDA_MOST_ROTATIONS) return false;
    for (int i = 0; i < number; i++) {
        gpu_step apart = *step;
        if (work->parts[i] == own) apart.sources[0].buffer = NULL;
        if (!gpu_are_independent(&work->steps[i], &apart, false)) return false;
    }
    cuda_rotation *part = &work->p.parts[own];
    work->parts[number] = own;
    if (own == work->count) {
        work->p.parts[work->count++] = added;
        return true;
    }
    part->indices = added.indices;
    part->cache = added.cache;
    part->cache_stride = added.cache_stride;
    part->cache_lines = added.cache_lines;
    part->step = added.step;
    return true;
}

weft_status cuda_run_rotations(cuda_context *own, const gpu_step *step, size_t *taken, weft_error *error)
{
    rotations work = {.p.faults = step->device->faults.buffer};
    while (*taken < MOST_STEPS && gpu_look_ahead(step, *taken, &work.steps[*taken]) && add_step(&work, (int)*taken))
        ++*taken;
    if (!work.count) return WEFT_OK;
    cuda_grid grid = {{0, work.count, 1}, CUDA_ROTATE_THREADS, 0};
    for (int i = 0; i < work.count; i++)
        grid.blocks[0] =
            weft_max(grid.blocks[0], weft_ceil_div(work.p.parts[i].lines, CUDA_ROTATE_THREADS / CUDA_WARP));
    return cuda_start(own, CUDA_ROTATE, grid, &work.p, error);
}
