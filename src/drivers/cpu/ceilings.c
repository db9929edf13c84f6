/* Measures the ceilings. Disturbances only ever slow a trial, so each is the best of many short ones. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/memory.h"
#include "drivers/cpu/program.h"

#include <weft/ceilings.h>

#include <math.h>
#include <string.h>

enum {
    PIECE = 2 << 20,    /* what one task reads */
    LEAST_PIECES = 512, /* several times any cache that a few cores can reach */
    THREAD_PIECES = 32, /* and more where there are many */
    FAR_AHEAD = 8192,   /* in bytes */
    THREAD_TASKS = 64,  /* of multiplying; small ones keep cores of unequal speed busy to the end */
    TASK_PASSES = 64,
};

static const double seconds_of_reading = 0.6, seconds_of_multiplying = 0.2, most_seconds = 2;

/* Which is fastest depends on the processor's prefetchers. */
static const struct {
    int streams, ahead;
} ways_to_read[] = {{1, 0}, {2, 0}, {4, 0}, {8, 0}, {1, FAR_AHEAD}, {1, 2048}, {2, 1024}, {4, 512}};

extern const weft_driver weft_cpu_driver;

typedef struct trial {
    const cpu_device *cpu;
    uint8_t *memory;
    size_t way;
    uint32_t operands[CPU_OPERANDS];
} trial;

/* Pages that were never written are all the same page of zeros, which stays in the cache. */
static void fill_piece(const void *argument, int64_t piece, int thread)
{
    (void)thread;
    const trial *job = argument;
    memset(job->memory + piece * PIECE, 1, PIECE);
}

static void read_piece(const void *argument, int64_t piece, int thread)
{
    (void)thread;
    const trial *job = argument;
    job->cpu->kernels->only_read(job->memory + piece * PIECE, PIECE, ways_to_read[job->way].streams,
                                 ways_to_read[job->way].ahead);
}

static void multiply(const void *argument, int64_t task, int thread)
{
    (void)task, (void)thread;
    const trial *job = argument;
    job->cpu->kernels->only_multiply(job->way, job->operands, TASK_PASSES, &(uint32_t){0});
}

/* The most tasks a second, of `ways` that take turns. Each gets a turn, unless the machine is very slow. */
static double best_rate(trial *job, size_t ways, int64_t tasks, weft_task_function *function, double seconds)
{
    double least = INFINITY, spent = 0;
    for (size_t turn = 0; spent < (turn < ways ? most_seconds : seconds); turn++) {
        job->way = turn % ways;
        double start = weft_seconds();
        weft_pool_run(job->cpu->pool, tasks, function, job);
        double taken = weft_seconds() - start;
        least = fmin(least, taken);
        spent += taken;
    }
    return (double)tasks / least;
}

static double measure_multiplying(const cpu_device *cpu)
{
    trial job = {.cpu = cpu};
    for (uint32_t i = 0; i < CPU_OPERANDS; i++) job.operands[i] = i * 2654435761U & 0x3f3f3f3f;
    int64_t in_a_task = cpu->kernels->only_multiply(false, job.operands, TASK_PASSES, &(uint32_t){0});
    int64_t tasks = (int64_t)THREAD_TASKS * weft_pool_threads(cpu->pool);
    return (double)in_a_task * best_rate(&job, 2, tasks, multiply, seconds_of_multiplying);
}

static weft_status measure_reading(cpu_device *cpu, double *rate, weft_error *error)
{
    int64_t pieces = weft_max(LEAST_PIECES, (int64_t)THREAD_PIECES * weft_pool_threads(cpu->pool));
    pieces = weft_max(1, weft_min(pieces, (int64_t)(weft_measure_host_memory("").free_bytes / 2 / PIECE)));
    void *memory = NULL;
    WEFT_TRY(
        weft_cpu_driver.calls->alloc(cpu, (uint64_t)(pieces * PIECE + FAR_AHEAD), WEFT_MEMORY_WEIGHTS, &memory, error));
    trial job = {.cpu = cpu, .memory = cpu_pointer((weft_address){.memory = memory})};
    weft_pool_run(cpu->pool, pieces, fill_piece, &job);
    *rate = PIECE * best_rate(&job, WEFT_COUNT(ways_to_read), pieces, read_piece, seconds_of_reading);
    weft_cpu_driver.calls->free(cpu, memory);
    return WEFT_OK;
}

weft_status weft_measure_ceilings(const weft_device_options *options, weft_ceilings *ceilings, weft_error *error)
{
    if (!ceilings || ceilings->size < sizeof *ceilings)
        return WEFT_FAIL(error, WEFT_INVALID, "the ceilings need a struct whose size is set");
    weft_device_options full;
    void *device = NULL;
    WEFT_TRY(weft_read_options(&full, sizeof full, options, error));
    WEFT_TRY(weft_cpu_driver.open(0, &full, &device, error));
    cpu_device *cpu = device;
    weft_ceilings found = {ceilings->size, cpu->kernels->name, .threads = weft_pool_threads(cpu->pool)};
    weft_status status = measure_reading(cpu, &found.bytes, error);
    if (status == WEFT_OK) {
        found.multiply_adds = measure_multiplying(cpu);
        *ceilings = found;
    }
    weft_cpu_driver.calls->close(device);
    return status;
}
