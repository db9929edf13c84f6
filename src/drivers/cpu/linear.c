/* Linears. The tokens are first put in the form that the kernels read; then each task multiplies a block of them by a
 * panel of the weight's rows. A sum runs over the columns in order, so no split of the work changes its bits. */
#include "drivers/cpu/step.h"

#include <string.h>

enum { X, WEIGHT, BIAS, FACTOR, RESIDUAL };

enum {
    /* A block of tokens should stay in the L2 cache while panels stream past, yet be large enough to pay for decoding
     * them. Its size is a multiple of both kinds of tile. */
    BLOCK_BYTES = 256 << 10,
    BLOCK_STEP = 12,
    FEWEST_IN_BLOCK = 72,
    MOST_IN_BLOCK = 264,
    /* Columns of a panel that are worked on at a time, so as to stay in the L1 cache. */
    FLOAT_CHUNK = 128,
    QUANTIZED_CHUNK = 512,
    CHUNK_BYTES = QUANTIZED_CHUNK / WEFT_BLOCK_SIZE * sizeof(weft_block_q8_0) * CPU_PANEL,
    /* A task reads at least this much weight, or taking it would cost as much as doing it. */
    TASK_BYTES = 32 << 10,
};

_Static_assert(CHUNK_BYTES >= FLOAT_CHUNK * sizeof(float) * CPU_PANEL, "any chunk fits");

typedef struct thread_memory {
    _Alignas(CPU_ALIGNMENT) float sums[MOST_IN_BLOCK * CPU_PANEL];
    uint8_t chunk[CHUNK_BYTES];
} thread_memory;

typedef struct linear {
    const cpu_step *step;
    const cpu_type_kernels *kernels;
    bool quantized;
    int64_t batches;
    int64_t tokens; /* in each batch */
    int64_t rows;
    int64_t columns;
    int64_t token_bytes; /* as prepared */
    int64_t prepared_at; /* in the workspace, after each thread's memory */
    int64_t block_tokens;
    int64_t blocks; /* in each batch */
    int64_t panels;
    int64_t panels_in_task;
    int64_t tasks_in_block;
} linear;

static linear describe(const cpu_step *step)
{
    const cpu_view *x = &step->sources[X];
    const cpu_view *weight = &step->sources[WEIGHT];
    linear job = {
        .step = step,
        .kernels = &step->kernels->types[weight->type->info.type],
        .quantized = weight->type->info.kind == WEFT_QUANTIZED,
        .batches = cpu_count(x, 0, weight->rank - 2),
        .tokens = cpu_count(x, weight->rank - 2, x->rank - 1),
        .rows = cpu_columns(&step->result),
        .columns = cpu_columns(x),
        .prepared_at = weft_pool_threads(step->pool) * (int64_t)sizeof(thread_memory),
    };
    /* Float rows take an odd number of cache lines, so that a tile's rows do not meet in one set of the cache. */
    job.token_bytes = job.quantized ? job.columns / CPU_GROUP * (int64_t)sizeof(cpu_activations)
                                    : cpu_aligned(job.columns * (int64_t)sizeof(float)) | CPU_ALIGNMENT;
    return job;
}

static void divide(linear *job)
{
    int64_t fitting = weft_max(FEWEST_IN_BLOCK, weft_min(BLOCK_BYTES / (job->token_bytes + 1), MOST_IN_BLOCK));
    int64_t even = weft_ceil_div(job->tokens, weft_ceil_div(job->tokens, fitting));
    job->block_tokens = weft_ceil_div(even, BLOCK_STEP) * BLOCK_STEP;
    job->blocks = weft_ceil_div(job->tokens, job->block_tokens);
    job->panels = weft_ceil_div(job->rows, CPU_PANEL);
    int64_t panel_bytes = CPU_PANEL * weft_bytes_of(&job->step->sources[WEIGHT].type->info, job->columns);
    job->panels_in_task = weft_max(1, TASK_BYTES / (panel_bytes * weft_min(job->tokens, CPU_TILE) + 1));
    job->tasks_in_block = weft_ceil_div(job->panels, job->panels_in_task);
}

static void *prepared(const linear *job, int64_t token)
{
    return job->step->workspace + job->prepared_at + token * job->token_bytes;
}

/* The items are tiles, which never span two batches. */
static void prepare_tiles(const void *argument, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const linear *job = argument;
    int64_t tiles = weft_ceil_div(job->tokens, CPU_TILE);
    for (int64_t tile = first; tile < end; tile++) {
        int64_t width = weft_min(CPU_TILE, job->tokens - tile % tiles * CPU_TILE);
        int64_t token = tile / tiles * job->tokens + tile % tiles * CPU_TILE;
        for (int64_t i = 0; i < width; i++) {
            const float *x = cpu_row(&job->step->sources[X], token + i);
            if (job->quantized)
                job->step->kernels->quantize(x, job->columns / CPU_GROUP, (cpu_activations *)prepared(job, token) + i,
                                             width);
            else memcpy(prepared(job, token + i), x, (size_t)job->columns * sizeof *x);
        }
    }
}

/* One panel times one block. */
typedef struct share {
    int64_t first_token; /* among those of all batches */
    int64_t tokens;
    int64_t first_row;
    int64_t rows;
    const uint8_t *weights; /* at the first row */
    thread_memory *memory;
} share;

static void multiply_columns(const linear *job, const share *own, const uint8_t *packed, const uint8_t *next,
                             int64_t first, int64_t count)
{
    if (job->quantized) {
        job->kernels->multiply_quantized(&(cpu_quantized_product){
            .panel = packed,
            .next = next,
            .first_group = first / CPU_GROUP,
            .groups = count / CPU_GROUP,
            .activations = prepared(job, own->first_token),
            .all_groups = job->columns / CPU_GROUP,
            .tokens = own->tokens,
            .sums = own->memory->sums,
        });
        return;
    }
    int64_t bytes = CPU_PANEL * weft_bytes_of(&job->step->sources[WEIGHT].type->info, count);
    job->kernels->multiply_floats(&(cpu_float_product){
        .rows = own->tokens,
        .columns = CPU_PANEL,
        .depth = count,
        .a = (const float *)prepared(job, own->first_token) + first,
        .a_stride = job->token_bytes / (int64_t)sizeof(float),
        .b = packed,
        .b_stride = CPU_PANEL,
        .c = own->memory->sums,
        .c_stride = CPU_PANEL,
        .next = next ? next : packed + bytes,
        .next_bytes = bytes,
    });
}

/* A panel in the file's layout is packed a chunk at a time, so there is only one kind of kernel. */
static void multiply_panel(const linear *job, const share *own)
{
    const cpu_view *weight = &job->step->sources[WEIGHT];
    const weft_type_info *type = &weight->type->info;
    int64_t row_stride = weight->strides[weight->rank - 2];
    bool packed = weight->packed && own->rows == CPU_PANEL;
    int64_t chunk = !job->quantized ? FLOAT_CHUNK : packed ? job->columns : QUANTIZED_CHUNK;
    memset(own->memory->sums, 0, (size_t)own->tokens * CPU_PANEL * sizeof(float));
    for (int64_t first = 0; first < job->columns; first += chunk) {
        int64_t count = weft_min(chunk, job->columns - first);
        int64_t skipped = weft_bytes_of(type, first);
        if (packed) {
            multiply_columns(job, own, own->weights + skipped * CPU_PANEL, NULL, first, count);
            continue;
        }
        job->kernels->pack(own->weights + skipped, row_stride, own->rows, weft_bytes_of(type, count), CPU_PANEL,
                           own->memory->chunk);
        /* Packing reads 32 places at once, which is slow from memory, so the next panel is fetched in a line. */
        const uint8_t *next = own->weights + (row_stride + skipped) * CPU_PANEL;
        multiply_columns(job, own, own->memory->chunk, next, first, count);
    }
}

static float *floats_at(const cpu_view *view, int64_t index)
{
    return view->type ? (float *)view->data + index : NULL;
}

static void run_task(const void *argument, int64_t task, int thread)
{
    const linear *job = argument;
    const cpu_step *step = job->step;
    const cpu_view *weight = &step->sources[WEIGHT];
    int64_t batch = task / job->tasks_in_block / job->blocks;
    int64_t token = task / job->tasks_in_block % job->blocks * job->block_tokens;
    int64_t first_panel = task % job->tasks_in_block * job->panels_in_task;
    const uint8_t *matrix = weight->data + cpu_offset(weight, 0, weight->rank - 2, batch);
    share own = {
        .first_token = batch * job->tokens + token,
        .tokens = weft_min(job->block_tokens, job->tokens - token),
        .memory = (thread_memory *)step->workspace + thread,
    };
    for (int64_t panel = first_panel; panel < weft_min(first_panel + job->panels_in_task, job->panels); panel++) {
        own.first_row = panel * CPU_PANEL;
        own.rows = weft_min(CPU_PANEL, job->rows - own.first_row);
        own.weights = matrix + own.first_row * weight->strides[weight->rank - 2];
        multiply_panel(job, &own);
        int64_t at = own.first_token * job->rows + own.first_row;
        step->kernels->finish(&(cpu_epilogue){
            .sums = own.memory->sums,
            .tokens = own.tokens,
            .columns = own.rows,
            .function = step->attributes->function,
            .bias = floats_at(&step->sources[BIAS], own.first_row),
            .factor = floats_at(&step->sources[FACTOR], at),
            .residual = floats_at(&step->sources[RESIDUAL], at),
            .result = floats_at(&step->result, at),
            .stride = job->rows,
        });
    }
}

int64_t cpu_linear_workspace(const cpu_step *step)
{
    linear job = describe(step);
    return job.prepared_at + job.batches * job.tokens * job.token_bytes;
}

void cpu_linear(const cpu_step *step)
{
    linear job = describe(step);
    divide(&job);
    if (!step->has_activations)
        cpu_share(step->pool, job.batches * weft_ceil_div(job.tokens, CPU_TILE), CPU_TILE * job.columns, prepare_tiles,
                  &job);
    weft_pool_run(step->pool, job.batches * job.blocks * job.tasks_in_block, run_task, &job);
}
