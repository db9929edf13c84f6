/* Launches linears on tensor cores. The workspace holds the rows in 16 bits, their scales, and the splits' sums. */
#include "drivers/cuda/linear.h"

#include "base/error.h"
#include "drivers/gpu/experts.h"

enum { MOST_SPLITS = 16, MOST_PART_BYTES = 32 << 20 };

static bool takes(const cuda_context *own, const weft_type_info *type)
{
    if (own->settings.exact) return false;
    return type->type == WEFT_BF16 ? own->architecture > CUDA_TURING : type->type != WEFT_F32;
}

static int tile_rows(const cuda_context *own, int64_t rows)
{
    return rows <= 2 * CUDA_SHORT_TILE || own->architecture == CUDA_TURING ? CUDA_SHORT_TILE : CUDA_LONG_TILE;
}

static int64_t padded(int64_t count, int64_t unit)
{
    return weft_ceil_div(count, unit) * unit;
}

static int64_t narrowed_bytes(int64_t padded_rows, int64_t depth)
{
    return padded_rows * (2 * padded(depth, CUDA_SLAB) + (int64_t)sizeof(float));
}

int64_t cuda_linear_workspace(const cuda_context *own, const gpu_step *step)
{
    const gpu_operand *x = &step->sources[CUDA_X], *weight = &step->sources[CUDA_WEIGHT];
    int64_t rows = gpu_row_count(x), depth = gpu_columns(x), columns = weight->shape.of[0];
    if (!takes(own, weight->type) || weight->rank != 2 || rows > CUDA_MOST_ROWS || depth > CUDA_MOST_DEPTH ||
        columns > CUDA_MOST_COLUMNS)
        return 0;
    rows = padded(rows, tile_rows(own, rows));
    int64_t part_bytes =
        rows * padded(columns, (int64_t)CUDA_MOST_TILE_WARPS * CUDA_WARP_ROWS) * (int64_t)sizeof(float);
    return narrowed_bytes(rows, depth) + weft_min(MOST_PART_BYTES, part_bytes * weft_min(MOST_SPLITS, depth / 512));
}

/* ---- Choosing a shape for the work ---- */

typedef struct launch {
    cuda_tiled p;
    cuda_grid grid;
    int tile_rows;
    int64_t row_tiles;
    int64_t part_bytes; /* that there is room for */
} launch;

/* Gives the rings as much shared memory as helps. False if not even the least fits. */
static bool size_rings(const cuda_context *own, launch *job, int64_t budget)
{
    const int hopper[][2] = {{3, 4}, {3, 3}, {3, 2}, {2, 2}, {3, 1}, {2, 1}}, others[][2] = {{2, 2}, {2, 1}};
    bool is_hopper = own->architecture == CUDA_HOPPER;
    for (size_t i = 0; i < (is_hopper ? WEFT_COUNT(hopper) : WEFT_COUNT(others)); i++) {
        const int *choice = is_hopper ? hopper[i] : others[i];
        job->p.stages = choice[0];
        job->p.slots = choice[1];
        job->grid.shared_bytes = choice[0] * job->tile_rows * CUDA_SLAB * 2 + 16 * CUDA_MOST_STAGES +
                                 choice[1] * job->grid.threads / CUDA_WARP * CUDA_WARP_ROWS * job->p.pitch;
        if (job->grid.shared_bytes <= budget) return true;
    }
    return false;
}

/* Gives a guess at its time, in slabs of a full block, or 0 if it cannot be done. */
static double shape(const cuda_context *own, launch *job, int warps, int splits)
{
    cuda_tiled *p = &job->p;
    int64_t column_tiles = 0, row_tiles = job->row_tiles, tile_columns = (int64_t)warps * CUDA_WARP_ROWS;
    for (int i = 0; i < p->matrix_count; i++) {
        p->matrices[i].first_tile = (int32_t)column_tiles;
        column_tiles += weft_ceil_div(p->matrices[i].columns, tile_columns);
    }
    /* A split begins with a block, which may be two slabs. */
    p->split_slabs = (int32_t)padded(weft_ceil_div(p->x.slabs, splits), 2);
    p->splits = (int32_t)weft_ceil_div(p->x.slabs, p->split_slabs);
    job->grid = (cuda_grid){{row_tiles, column_tiles, p->splits}, warps * CUDA_WARP, 0};
    int64_t tiles = row_tiles * column_tiles, blocks = tiles * p->splits;
    if (!size_rings(own, job, own->hardware->block_shared_bytes)) return 0;
    if (p->splits > 1 && (tiles > CUDA_COUNTERS || blocks * job->tile_rows * tile_columns * 4 > job->part_bytes))
        return 0;
    double merging = p->splits > 1 ? 1.5 + 0.5 * p->splits : 0, slab = warps == 16 ? 1 : warps == 8 ? 0.62 : 0.45;
    return (double)weft_ceil_div(blocks, own->hardware->multiprocessors) * (3 + p->split_slabs + merging) * slab;
}

static bool choose_shape(const cuda_context *own, launch *job)
{
    launch best = *job;
    double least = 0;
    for (int warps = CUDA_MOST_TILE_WARPS; warps >= 4; warps /= 2) {
        for (int splits = 1; splits <= MOST_SPLITS; splits++) {
            double cost = shape(own, job, warps, splits);
            if (cost == 0 || (least > 0 && cost >= least)) continue;
            least = cost;
            best = *job;
        }
    }
    *job = best;
    return least > 0;
}

/* ---- Launching ---- */

/* Takes the linears from `first` on, as long as they can run at once. */
static void gather(const cuda_linears *work, int first, cuda_tiled *p)
{
    p->matrix_count = p->pitch = 0;
    p->settled = true;
    for (int next = first; next < work->count; next++) {
        const gpu_step *step = &work->steps[next];
        for (int i = first; i < next; i++)
            if (!gpu_are_independent(&work->steps[i], step, false)) return;
        cuda_matrix *matrix = &p->matrices[p->matrix_count++];
        *matrix = work->matrices[next];
        matrix->piece_weights = (int32_t)weft_max(CUDA_SLAB, cuda_weight_type(step)->block_size);
        matrix->piece_bytes = (int32_t)weft_bytes_of(cuda_weight_type(step), matrix->piece_weights);
        /* Room for a piece anywhere in a line and for a word past it, in an odd number of lines for the banks' sake. */
        int slack = p->x.interleaved && cuda_weight_type(step)->block_bytes % 16 ? 19 : 0;
        p->pitch = (int32_t)weft_max(p->pitch, (weft_ceil_div(matrix->piece_bytes + slack, 16) | 1) * 16);
        p->settled &= step->sources[CUDA_WEIGHT].settled;
    }
}

static cuda_narrowed narrowed_at(uint8_t *memory, int64_t padded_rows, int64_t depth, const weft_type_info *type)
{
    return (cuda_narrowed){
        .values = (uint16_t *)memory,
        .scales = (float *)(memory + narrowed_bytes(padded_rows, depth)) - padded_rows,
        .padded_rows = (int32_t)padded_rows,
        .slabs = (int32_t)weft_ceil_div(depth, CUDA_SLAB),
        .interleaved = type->kind == WEFT_QUANTIZED,
        .bfloat = type->type == WEFT_BF16,
    };
}

weft_status cuda_run_tiled(cuda_context *own, const cuda_linears *work, int *count, weft_error *error)
{
    const gpu_step *step = work->steps;
    const weft_type_info *type = cuda_weight_type(step);
    launch job = {.p = {.rows = work->in.rows, .depth = work->in.depth}, .tile_rows = tile_rows(own, work->in.rows)};
    int64_t rows = padded(work->in.rows, job.tile_rows), x_bytes = narrowed_bytes(rows, work->in.depth);
    job.row_tiles = rows / job.tile_rows;
    job.part_bytes = step->workspace_bytes - x_bytes;
    if (!takes(own, type) || job.part_bytes < 0 || step->workspace.offset % 16) return WEFT_OK;
    job.p.x = narrowed_at(cuda_workspace(step), rows, work->in.depth, type);
    job.p.parts = (float *)(cuda_workspace(step) + x_bytes);
    job.p.counters = own->counters.buffer;
    int kernel = (job.tile_rows == CUDA_SHORT_TILE ? CUDA_SHORT_TILES : CUDA_LONG_TILES) + job.p.x.bfloat;

    for (; *count < work->count; *count += job.p.matrix_count) {
        gather(work, *count, &job.p);
        if (!choose_shape(own, &job)) break;
        job.p.waits_late = *count > 0 && job.p.settled;
        if (!*count)
            WEFT_TRY(cuda_start(own, CUDA_NARROW, (cuda_grid){{rows, 1, 1}, CUDA_NARROW_THREADS, 0},
                                &(cuda_narrow){.in = work->in, .out = job.p.x}, error));
        WEFT_TRY(cuda_start(own, kernel, job.grid, &job.p, error));
    }
    return WEFT_OK;
}

/* ---- Experts. The workspace holds the sorted choices, and then their rows. ---- */

static int64_t sorted_bytes(int64_t choices, int64_t experts)
{
    return padded((choices + experts + 1) * (int64_t)sizeof(int64_t), 128);
}

/* Each expert's begin at a multiple of eight, and the last tile is read whole. */
static int64_t expert_rows(int64_t choices, int64_t experts)
{
    return padded(choices, 8) + 8 * experts + CUDA_LONG_TILE;
}

static bool takes_experts(const cuda_context *own, const gpu_step *step)
{
    return takes(own, cuda_weight_type(step)) && cuda_weight_type(step)->type != WEFT_BF16;
}

int64_t cuda_experts_workspace(const cuda_context *own, const gpu_step *step)
{
    const gpu_operand *x = &step->sources[CUDA_X];
    int64_t choices = gpu_row_count(x), experts = step->sources[CUDA_WEIGHT].shape.of[0];
    if (!takes_experts(own, step) || !gpu_has_many_choices(step) || choices > CUDA_MOST_ROWS ||
        gpu_columns(x) > CUDA_MOST_DEPTH)
        return 0;
    return sorted_bytes(choices, experts) + narrowed_bytes(expert_rows(choices, experts), gpu_columns(x));
}

weft_status cuda_run_expert_tiles(cuda_context *own, const cuda_linears *work, int *count, weft_error *error)
{
    const gpu_step *step = work->steps;
    launch job = {.p = {.depth = work->in.depth, .choices = work->choices}};
    gpu_experts *layout = &job.p.choices.layout;
    int64_t rows = expert_rows(layout->choices, layout->experts),
            skipped = sorted_bytes(layout->choices, layout->experts);
    if (!takes_experts(own, step) || step->workspace.offset % 16 ||
        skipped + narrowed_bytes(rows, layout->depth) > step->workspace_bytes)
        return WEFT_OK;
    job.tile_rows = tile_rows(own, layout->choices / layout->experts);
    job.row_tiles = layout->choices / job.tile_rows + layout->experts;
    job.p.x = narrowed_at(cuda_workspace(step) + skipped, rows, layout->depth, cuda_weight_type(step));
    job.p.choices.order = (const int64_t *)cuda_workspace(step);
    job.p.choices.bounds = job.p.choices.order + layout->choices;
    gather(work, 0, &job.p);
    if (!choose_shape(own, &job)) return WEFT_OK;
    *count = 1;
    WEFT_TRY(gpu_sort_choices(step, layout, error));
    WEFT_TRY(cuda_start(own, CUDA_NARROW, (cuda_grid){{layout->choices, 1, 1}, CUDA_NARROW_THREADS, 0},
                        &(cuda_narrow){work->in, job.p.x, job.p.choices}, error));
    return cuda_start(own, job.tile_rows == CUDA_SHORT_TILE ? CUDA_SHORT_EXPERT_TILES : CUDA_LONG_EXPERT_TILES,
                      job.grid, &job.p, error);
}
