/* Multiplying blocks of tokens by panels of rows, for the linear and the expert linear. */
#ifndef WEFT_DRIVERS_CPU_PANELS_H
#define WEFT_DRIVERS_CPU_PANELS_H

#include "drivers/cpu/step.h"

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
    /* Up to this many tokens wait for memory, so they take as many panels together as the kernels ask for. */
    MOST_FOR_BUNDLES = 24,
};

_Static_assert(CHUNK_BYTES >= FLOAT_CHUNK * sizeof(float) * CPU_PANEL, "any chunk fits");

typedef struct cpu_linear_memory {
    _Alignas(CPU_ALIGNMENT) float sums[MOST_IN_BLOCK * CPU_PANEL];
    uint8_t chunk[CHUNK_BYTES];
} cpu_linear_memory;

typedef struct cpu_linear_job {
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
    /* Bundle i is the panels i, i + bundles and so on. The panels after the last bundle go alone. */
    int64_t bundles;
    int64_t panels_in_bundle;
    int64_t turns; /* bundles and lone panels */
    int64_t tasks_in_block;
} cpu_linear_job;

/* One block of tokens, and a panel or a bundle. */
typedef struct cpu_linear_share {
    int64_t first_token; /* among those of all batches */
    int64_t tokens;
    const uint8_t *matrix;
    cpu_linear_memory *memory;
    int64_t first_row;
    int64_t rows; /* in each panel */
    int64_t panels;
} cpu_linear_share;

/* Describing needs only shapes. Dividing chooses the blocks and tasks for `tokens`, which must be some. */
cpu_linear_job cpu_describe_linear(const cpu_step *step);
void cpu_divide_linear(cpu_linear_job *job);

/* Puts x in the workspace, as token `place` of the `width` in the tile that starts at token `first`. */
void cpu_prepare_token(const cpu_linear_job *job, const float *x, int64_t first, int64_t place, int64_t width);

/* A task takes the turns from its own first to the next task's. */
static inline int64_t cpu_first_turn(const cpu_linear_job *job, int64_t task)
{
    return job->turns * task / job->tasks_in_block;
}

static inline int64_t cpu_first_row(const cpu_linear_job *job, const cpu_linear_share *own, int64_t panel)
{
    return own->first_row + panel * job->bundles * CPU_PANEL;
}

static inline float *cpu_sums_of(const cpu_linear_share *own, int64_t panel)
{
    return own->memory->sums + panel * own->tokens * CPU_PANEL;
}

/* Sets the rows and panels of a share that has its tokens, matrix and memory. */
void cpu_take_turn(const cpu_linear_job *job, int64_t turn, cpu_linear_share *own);

/* Leaves each panel's products in its sums, as [tokens][CPU_PANEL]. */
void cpu_multiply_panels(const cpu_linear_job *job, const cpu_linear_share *own);

#endif
