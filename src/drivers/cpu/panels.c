/* The tokens are first put in the form that the kernels read; then each task multiplies a block of them by panels
 * of the weight's rows. A sum runs over the columns in order, so no split of the work changes its bits. */
#include "drivers/cpu/panels.h"

#include <string.h>

enum { X, WEIGHT };

cpu_linear_job cpu_describe_linear(const cpu_step *step)
{
    const cpu_view *x = &step->sources[X];
    const cpu_view *weight = &step->sources[WEIGHT];
    cpu_linear_job job = {
        .step = step,
        .kernels = &step->kernels->types[weight->type->info.type],
        .quantized = weight->type->info.kind == WEFT_QUANTIZED,
        .batches = cpu_count(x, 0, weight->rank - 2),
        .tokens = cpu_count(x, weight->rank - 2, x->rank - 1),
        .rows = cpu_columns(&step->result),
        .columns = cpu_columns(x),
        .prepared_at = weft_pool_threads(step->pool) * (int64_t)sizeof(cpu_linear_memory),
    };
    /* Float rows take an odd number of cache lines, so that a tile's rows do not meet in one set of the cache. */
    job.token_bytes = job.quantized ? job.columns / CPU_GROUP * (int64_t)sizeof(cpu_activations)
                                    : cpu_aligned(job.columns * (int64_t)sizeof(float)) | CPU_ALIGNMENT;
    return job;
}

void cpu_divide_linear(cpu_linear_job *job)
{
    int64_t fitting = weft_max(FEWEST_IN_BLOCK, weft_min(BLOCK_BYTES / (job->token_bytes + 1), MOST_IN_BLOCK));
    int64_t even = weft_ceil_div(job->tokens, weft_ceil_div(job->tokens, fitting));
    job->block_tokens = weft_ceil_div(even, BLOCK_STEP) * BLOCK_STEP;
    job->blocks = weft_ceil_div(job->tokens, job->block_tokens);
    job->panels = weft_ceil_div(job->rows, CPU_PANEL);
    const cpu_view *weight = &job->step->sources[WEIGHT];
    int64_t most = job->step->kernels->streams;
    if (job->tokens > (job->quantized ? CPU_TILE : 1)) most = weft_min(most, 2);
    if (!weight->packed || job->tokens > MOST_FOR_BUNDLES) most = 1;
    /* Each thread should still have two turns, so that a slow one can be helped. */
    job->panels_in_bundle = weft_max(1, weft_min(most, job->panels / 2 / weft_pool_threads(job->step->pool)));
    job->bundles = job->rows / CPU_PANEL / job->panels_in_bundle;
    job->turns = job->panels - job->bundles * (job->panels_in_bundle - 1);
    int64_t turn_bytes = job->panels_in_bundle * CPU_PANEL * weft_bytes_of(&weight->type->info, job->columns);
    int64_t turns_in_task = weft_max(1, TASK_BYTES / (turn_bytes * weft_min(job->tokens, CPU_TILE) + 1));
    job->tasks_in_block = weft_ceil_div(job->turns, turns_in_task);
}

static void *prepared(const cpu_linear_job *job, int64_t token)
{
    return job->step->workspace + job->prepared_at + token * job->token_bytes;
}

void cpu_prepare_token(const cpu_linear_job *job, const float *x, int64_t first, int64_t place, int64_t width)
{
    cpu_activations *tile = prepared(job, first);
    if (job->quantized) job->step->kernels->quantize(x, job->columns / CPU_GROUP, tile + place, width);
    else memcpy(prepared(job, first + place), x, (size_t)job->columns * sizeof *x);
}

/* Multiplies `count` columns from `first` on, which lie at `packed`, with a bundle's panels `apart`. */
static void multiply_columns(const cpu_linear_job *job, const cpu_linear_share *own, const uint8_t *packed,
                             int64_t apart, const uint8_t *next, int64_t first, int64_t count)
{
    if (job->quantized) {
        job->kernels->multiply_quantized(&(cpu_quantized_product){
            .panel = packed,
            .panels = own->panels,
            .apart = apart,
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
    if (!next) next = packed + bytes;
    for (int64_t panel = 0; panel < own->panels; panel++, next += bytes / 2)
        job->kernels->multiply_floats(&(cpu_float_product){
            .rows = own->tokens,
            .columns = CPU_PANEL,
            .depth = count,
            .a = (const float *)prepared(job, own->first_token) + first,
            .a_stride = job->token_bytes / (int64_t)sizeof(float),
            .b = packed + panel * apart,
            .b_stride = CPU_PANEL,
            .c = cpu_sums_of(own, panel),
            .c_stride = CPU_PANEL,
            .next = {next, next + (own->panels > 1 ? apart : bytes / 2)},
            .next_bytes = bytes / 2,
        });
}

/* A panel in the file's layout is packed a chunk at a time, so there is only one kind of kernel. */
void cpu_multiply_panels(const cpu_linear_job *job, const cpu_linear_share *own)
{
    const cpu_view *weight = &job->step->sources[WEIGHT];
    const weft_type_info *type = &weight->type->info;
    int64_t row_stride = weight->strides[weight->rank - 2];
    const uint8_t *rows = own->matrix + own->first_row * row_stride;
    bool packed = weight->packed && own->rows == CPU_PANEL;
    int64_t apart = job->bundles * CPU_PANEL * row_stride;
    /* A set that wants several streams fetches a lone panel at two places, as the other products do. */
    bool streams = own->panels > 1 || (packed && job->step->kernels->streams == 1);
    if (!job->quantized && own->tokens == 1 && streams) {
        job->kernels->multiply_stream(&(cpu_stream_product){rows, own->panels, apart, job->columns,
                                                            prepared(job, own->first_token), own->memory->sums});
        return;
    }
    int64_t chunk = !job->quantized ? FLOAT_CHUNK / own->panels : packed ? job->columns : QUANTIZED_CHUNK;
    memset(own->memory->sums, 0, (size_t)(own->panels * own->tokens) * CPU_PANEL * sizeof(float));
    for (int64_t first = 0; first < job->columns; first += chunk) {
        int64_t count = weft_min(chunk, job->columns - first);
        int64_t skipped = weft_bytes_of(type, first);
        if (packed) {
            multiply_columns(job, own, rows + skipped * CPU_PANEL, apart, NULL, first, count);
            continue;
        }
        job->kernels->pack(rows + skipped, row_stride, own->rows, weft_bytes_of(type, count), CPU_PANEL,
                           own->memory->chunk);
        /* Packing reads 32 places at once, which is slow from memory, so the next panel is fetched in a line. */
        multiply_columns(job, own, own->memory->chunk, 0, rows + (row_stride + skipped) * CPU_PANEL, first, count);
    }
}

void cpu_take_turn(const cpu_linear_job *job, int64_t turn, cpu_linear_share *own)
{
    own->panels = turn < job->bundles ? job->panels_in_bundle : 1;
    own->first_row = (turn < job->bundles ? turn : turn + job->panels - job->turns) * CPU_PANEL;
    own->rows = weft_min(CPU_PANEL, job->rows - own->first_row);
}
