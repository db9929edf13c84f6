/* Linears, with their bias, function, factor and residual. Neighbours that read one x run as one job, which spares the
 * threads a wait for each other, and finds a gate still in the cache. */
#include "drivers/cpu/panels.h"

enum { X, WEIGHT, BIAS, FACTOR, RESIDUAL };

typedef struct joined {
    int count;
    cpu_linear_job jobs[CPU_MOST_JOINED]; /* alike in their tokens, blocks and tasks */
} joined;

/* The items are tiles, which never span two batches. */
static void prepare_tiles(const void *argument, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const cpu_linear_job *job = argument;
    int64_t tiles = weft_ceil_div(job->tokens, CPU_TILE);
    for (int64_t tile = first; tile < end; tile++) {
        int64_t width = weft_min(CPU_TILE, job->tokens - tile % tiles * CPU_TILE);
        int64_t token = tile / tiles * job->tokens + tile % tiles * CPU_TILE;
        for (int64_t i = 0; i < width; i++)
            cpu_prepare_token(job, cpu_row(&job->step->sources[X], token + i), token, i, width);
    }
}

static float *floats_at(const cpu_view *view, int64_t index)
{
    return view->type ? (float *)view->data + index : NULL;
}

static cpu_epilogue epilogue_of(const cpu_linear_job *job, const cpu_linear_share *own, int64_t panel)
{
    const cpu_step *step = job->step;
    int64_t first_row = cpu_first_row(job, own, panel), at = own->first_token * job->rows + first_row;
    return (cpu_epilogue){
        .sums = cpu_sums_of(own, panel),
        .tokens = own->tokens,
        .columns = own->rows,
        .function = step->attributes->function,
        .bias = floats_at(&step->sources[BIAS], first_row),
        .factor = floats_at(&step->sources[FACTOR], at),
        .residual = floats_at(&step->sources[RESIDUAL], at),
        .result = floats_at(&step->result, at),
        .stride = job->rows,
    };
}

/* Streaming weights have long driven these out of the caches, and for a few tokens the wait would show. */
static void fetch_operands(const cpu_epilogue *epilogue)
{
    for (int64_t token = 0; token < weft_min(epilogue->tokens, CPU_TILE); token++) {
        for (int64_t column = 0; column < epilogue->columns; column += CPU_ALIGNMENT / (int64_t)sizeof(float)) {
            int64_t at = token * epilogue->stride + column;
            __builtin_prefetch(epilogue->result + at, 1);
            if (epilogue->bias) __builtin_prefetch(epilogue->bias + column);
            if (epilogue->factor) __builtin_prefetch(epilogue->factor + at);
            if (epilogue->residual) __builtin_prefetch(epilogue->residual + at);
        }
    }
}

static void run_turn(const cpu_linear_job *job, const cpu_linear_share *own)
{
    cpu_epilogue epilogues[CPU_MOST_PANELS];
    for (int64_t panel = 0; panel < own->panels; panel++) {
        epilogues[panel] = epilogue_of(job, own, panel);
        fetch_operands(&epilogues[panel]);
    }
    cpu_multiply_panels(job, own);
    for (int64_t panel = 0; panel < own->panels; panel++) job->step->kernels->finish(&epilogues[panel]);
}

static void run_task(const void *argument, int64_t number, int thread)
{
    const joined *all = argument;
    const cpu_linear_job *job = all->jobs;
    int64_t task = number % job->tasks_in_block, batch = number / job->tasks_in_block / job->blocks;
    int64_t token = number / job->tasks_in_block % job->blocks * job->block_tokens;
    cpu_linear_share own = {
        .first_token = batch * job->tokens + token,
        .tokens = weft_min(job->block_tokens, job->tokens - token),
        .memory = (cpu_linear_memory *)job->step->workspace + thread,
    };
    for (; job < all->jobs + all->count; job++) {
        const cpu_view *weight = &job->step->sources[WEIGHT];
        own.matrix = weight->data + cpu_offset(weight, 0, weight->rank - 2, batch);
        for (int64_t turn = cpu_first_turn(job, task), end = cpu_first_turn(job, task + 1); turn < end; turn++) {
            cpu_take_turn(job, turn, &own);
            run_turn(job, &own);
        }
    }
}

/* Whether `writer` must end before `other` starts. It need not where both take the same elements in the same task, as
 * linears that are divided alike do. x is out of danger, since it is prepared first. */
static bool disturbs(const cpu_step *writer, const cpu_step *other)
{
    const cpu_view *result = &writer->result;
    bool alike = cpu_columns(result) == cpu_columns(&other->result) &&
                 writer->sources[WEIGHT].packed == other->sources[WEIGHT].packed;
    const cpu_view *in_step[] = {&other->result, &other->sources[FACTOR], &other->sources[RESIDUAL]};
    for (size_t i = 0; i < sizeof in_step / sizeof(const cpu_view *); i++)
        if (cpu_overlap(result, in_step[i]) && !(alike && result->data == in_step[i]->data)) return true;
    return cpu_overlap(result, &other->sources[WEIGHT]) || cpu_overlap(result, &other->sources[BIAS]);
}

bool cpu_may_join_linears(const cpu_step *steps, int count)
{
    const cpu_step *last = &steps[count - 1];
    for (const cpu_step *step = steps; step < last; step++)
        if (disturbs(step, last) || disturbs(last, step)) return false;
    return true;
}

int64_t cpu_linear_workspace(const cpu_step *step)
{
    cpu_linear_job job = cpu_describe_linear(step);
    return job.prepared_at + job.batches * job.tokens * job.token_bytes;
}

void cpu_linears(const cpu_step *steps, int count)
{
    joined all = {.count = count};
    int64_t tasks = 0;
    for (int i = 0; i < count; i++) {
        all.jobs[i] = cpu_describe_linear(&steps[i]);
        cpu_divide_linear(&all.jobs[i]);
        tasks = weft_max(tasks, all.jobs[i].tasks_in_block);
    }
    for (int i = 0; i < count; i++) all.jobs[i].tasks_in_block = tasks;
    const cpu_linear_job *job = all.jobs;
    if (!steps->has_activations)
        cpu_share(steps->pool, job->batches * weft_ceil_div(job->tokens, CPU_TILE), CPU_TILE * job->columns,
                  prepare_tiles, job);
    weft_pool_run(steps->pool, job->batches * job->blocks * tasks, run_task, &all);
}

void cpu_linear(const cpu_step *step)
{
    cpu_linears(step, 1);
}
