/* The expert linear. Its choices are sorted by expert, and each expert's tokens then go through a linear's kernels
 * together, so an expert is read once for a block of them, and never if it has none. */
#include "drivers/cpu/panels.h"
#include "drivers/cpu/span.h"

#include <string.h>

enum { X, WEIGHTS, INDICES };

/* Some of one expert's tokens, as a stretch of the sorted order. */
typedef struct block {
    int64_t expert, first, count;
} block;

typedef struct expert_job {
    cpu_linear_job linear;
    int64_t *order; /* the positions among the indices, sorted by expert */
    int64_t *ends;  /* of each expert's stretch of the order */
    block *blocks;
    int64_t block_count;
} expert_job;

static int64_t choice_count(const cpu_step *step)
{
    return cpu_count(&step->sources[INDICES], 0, 2);
}

/* A counting sort. Gives the most tokens that any expert has. */
static int64_t sort_choices(const cpu_step *step, expert_job *job)
{
    const cpu_view *indices = &step->sources[INDICES];
    int64_t experts = step->sources[WEIGHTS].shape[0], choices = choice_count(step), most = 0;
    memset(job->ends, 0, (size_t)experts * sizeof *job->ends);
    for (int64_t i = 0; i < choices; i++) job->ends[cpu_index_at(indices, i)]++;
    for (int64_t expert = 0, start = 0; expert < experts; expert++) {
        int64_t count = job->ends[expert];
        job->ends[expert] = start;
        start += count;
        most = weft_max(most, count);
    }
    for (int64_t i = 0; i < choices; i++) job->order[job->ends[cpu_index_at(indices, i)]++] = i;
    return most;
}

static void cut_blocks(const cpu_step *step, expert_job *job)
{
    for (int64_t expert = 0, first = 0; expert < step->sources[WEIGHTS].shape[0]; expert++)
        while (first < job->ends[expert]) {
            int64_t count = weft_min(job->linear.block_tokens, job->ends[expert] - first);
            job->blocks[job->block_count++] = (block){expert, first, count};
            first += count;
        }
}

static void prepare_blocks(const void *argument, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const expert_job *job = argument;
    for (const block *own = job->blocks + first; own < job->blocks + end; own++)
        for (int64_t i = 0; i < own->count; i++) {
            const float *x = cpu_row(&job->linear.step->sources[X], job->order[own->first + i]);
            int64_t tile = i - i % CPU_TILE;
            cpu_prepare_token(&job->linear, x, own->first + tile, i - tile, weft_min(CPU_TILE, own->count - tile));
        }
}

static void scatter_panel(const expert_job *job, const cpu_linear_share *own, int64_t panel)
{
    const float *sums = cpu_sums_of(own, panel);
    float *result = (float *)job->linear.step->result.data + cpu_first_row(&job->linear, own, panel);
    for (int64_t i = 0; i < own->tokens; i++, sums += CPU_PANEL) {
        float *to = result + job->order[own->first_token + i] * job->linear.rows;
        /* A copy of constant length is a few moves, not a call. */
        if (own->rows == CPU_PANEL) memcpy(to, sums, CPU_PANEL * sizeof *sums);
        else memcpy(to, sums, (size_t)own->rows * sizeof *sums);
    }
}

static void run_task(const void *argument, int64_t task, int thread)
{
    const expert_job *job = argument;
    const cpu_step *step = job->linear.step;
    block tokens = job->blocks[task / job->linear.tasks_in_block];
    cpu_linear_share own = {
        .first_token = tokens.first,
        .tokens = tokens.count,
        .matrix = step->sources[WEIGHTS].data + tokens.expert * step->sources[WEIGHTS].strides[0],
        .memory = (cpu_linear_memory *)step->workspace + thread,
    };
    task %= job->linear.tasks_in_block;
    for (int64_t turn = cpu_first_turn(&job->linear, task); turn < cpu_first_turn(&job->linear, task + 1); turn++) {
        cpu_take_turn(&job->linear, turn, &own);
        cpu_multiply_panels(&job->linear, &own);
        for (int64_t panel = 0; panel < own.panels; panel++) scatter_panel(job, &own, panel);
    }
}

/* A linear's workspace, and after it the order, the blocks and the ends. */
int64_t cpu_expert_linear_workspace(const cpu_step *step)
{
    return cpu_aligned(cpu_linear_workspace(step)) + choice_count(step) * (int64_t)(sizeof(int64_t) + sizeof(block)) +
           step->sources[WEIGHTS].shape[0] * (int64_t)sizeof(int64_t);
}

void cpu_expert_linear(const cpu_step *step)
{
    int64_t choices = choice_count(step);
    expert_job job = {.linear = cpu_describe_linear(step)};
    job.order = (int64_t *)(step->workspace + cpu_aligned(cpu_linear_workspace(step)));
    job.blocks = (block *)(job.order + choices);
    job.ends = (int64_t *)(job.blocks + choices);
    job.linear.tokens = sort_choices(step, &job);
    cpu_divide_linear(&job.linear);
    cut_blocks(step, &job);
    cpu_share(step->pool, job.block_count, choices / job.block_count * job.linear.columns, prepare_blocks, &job);
    weft_pool_run(step->pool, job.block_count * job.linear.tasks_in_block, run_task, &job);
}
