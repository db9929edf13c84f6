/* Launches linears of few rows. */
#include "drivers/cuda/linear.h"

#include "base/error.h"

enum { WARPS = CUDA_FEW_THREADS / CUDA_WARP, PAIR = 2 * GPU_BLOCK, MOST_CHOICES = 65535 };

/* Of shared memory, the driver takes this much for each block, and an expert's parameters as much. */
enum { RESERVED_BYTES = 1024 };

/* Every block reads the norm's sources at its own pace, and one of them writes its result. */
static bool can_follow_norm(const gpu_step *norm, const gpu_step *linear)
{
    for (int i = CUDA_WEIGHT; i <= CUDA_RESIDUAL; i++)
        if (gpu_overlap(&norm->result, &linear->sources[i])) return false;
    for (int i = 0; i < 2; i++)
        if (gpu_overlap(&norm->sources[i], &linear->result) || gpu_overlap(&norm->sources[i], &norm->result))
            return false;
    return true;
}

static bool can_join(const cuda_linears *work, int number)
{
    for (int i = 0; i < number; i++)
        if (!gpu_are_independent(&work->steps[i], &work->steps[number], true)) return false;
    return !work->norm || can_follow_norm(work->norm, &work->steps[number]);
}

/* Cuts rows into pieces of at most `piece_bytes`, and gives the shared memory that the block then needs. A piece has
 * at least a part for each lane, unless `piece_bytes` is negative. */
static int64_t lay_out(const cuda_linears *work, cuda_few *p, int piece_bytes, int slots)
{
    int64_t columns = 0;
    p->slots = slots;
    p->slot_bytes = 0;
    for (int i = 0; i < p->matrix_count; i++) {
        const weft_type_info *type = cuda_weight_type(&work->steps[i]);
        cuda_matrix *matrix = &p->matrices[i];
        matrix->piece_weights = CUDA_WARP * (p->quantized ? PAIR : GPU_RUN);
        if (piece_bytes < 0) matrix->piece_weights /= 2;
        while (weft_bytes_of(type, 2 * (int64_t)matrix->piece_weights) <= piece_bytes) matrix->piece_weights *= 2;
        matrix->piece_bytes = (int32_t)weft_bytes_of(type, matrix->piece_weights);
        /* A piece of blocks may begin anywhere in a line, and a decoder may read a word past it. */
        p->slot_bytes = (int32_t)weft_max(
            p->slot_bytes, (int64_t)weft_align_up((uint64_t)matrix->piece_bytes + (p->quantized ? 20 : 0), 16));
        columns += matrix->share;
    }
    int64_t sums = columns * (p->in.rows == 1 ? 1 : CUDA_FEW_ROWS);
    return (int64_t)WARPS * slots * p->slot_bytes + (int64_t)p->in.rows * p->x_bytes +
           (WARPS + sums) * (int64_t)sizeof(float);
}

/* The best layout that leaves room for the next kernel's block, or else the best that fits. 0 if none does. */
static int64_t choose_layout(const cuda_context *own, const cuda_linears *work, cuda_few *p)
{
    const int choices[][2] = {{2304, 4}, {2304, 3}, {1280, 4}, {1280, 3},
                              {0, 3},    {0, 2},    {-1, 2}}; /* a piece's bytes, and slots */
    const int budgets[] = {own->hardware->shared_bytes / 2 - RESERVED_BYTES, own->hardware->block_shared_bytes};
    for (size_t budget = own->architecture < CUDA_HOPPER; budget < WEFT_COUNT(budgets); budget++) {
        for (size_t i = 0; i < WEFT_COUNT(choices); i++) {
            int64_t bytes = lay_out(work, p, choices[i][0], choices[i][1]);
            if (bytes + (p->choices.indices ? RESERVED_BYTES : 0) <= budgets[budget]) return bytes;
        }
    }
    return 0;
}

weft_status cuda_run_few(cuda_context *own, const cuda_linears *work, int *count, weft_error *error)
{
    cuda_few p = {.in = work->in, .quantized = cuda_weight_type(work->steps)->kind == WEFT_QUANTIZED, .settled = true};
    p.x_bytes =
        (int32_t)(p.quantized ? weft_ceil_div(p.in.depth, PAIR) * (PAIR + 16) : p.in.depth * (int64_t)sizeof(float));
    p.choices = work->choices;
    cuda_grid grid = {{1, weft_max(1, p.choices.layout.choices), 1}, .threads = CUDA_FEW_THREADS};
    if (grid.blocks[1] > MOST_CHOICES) return WEFT_OK;
    int64_t blocks = weft_max(1, own->hardware->multiprocessors / grid.blocks[1]);
    for (; p.matrix_count < work->count && can_join(work, p.matrix_count); p.matrix_count++) {
        cuda_matrix *matrix = &p.matrices[p.matrix_count];
        *matrix = work->matrices[p.matrix_count];
        matrix->share = (int32_t)weft_ceil_div(matrix->columns, blocks);
        grid.blocks[0] = weft_max(grid.blocks[0], weft_ceil_div(matrix->columns, matrix->share));
        p.settled &= work->steps[p.matrix_count].sources[CUDA_WEIGHT].settled;
    }
    if (!p.matrix_count || !(grid.shared_bytes = choose_layout(own, work, &p))) return WEFT_OK;
    *count = p.matrix_count;
    return cuda_start(own,
                      p.choices.indices ? CUDA_FEW_CHOICES
                      : p.in.rows == 1  ? CUDA_ONE_ROW
                                        : CUDA_FEW,
                      grid, &p, error);
}
