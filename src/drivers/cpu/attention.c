/* Divides attention into shares, and puts their results together.
 *
 * Many rows give enough tiles for every thread. A few rows do not, so their keys are split too. Where they split
 * depends on the ranges alone, and the parts are merged in order, so the bits do not depend on the threads. */
#include "drivers/cpu/attention.h"

#include "device/conventions.h"

#include <math.h>

enum { TILE_QUERIES = 96, FEW_ROWS = 16, KEYS_IN_SPLIT = 256, MOST_SPLITS = 16 };

typedef struct tile {
    int64_t first_row;
    int64_t rows;
    cpu_range keys; /* that any of the rows sees */
} tile;

/* The workspace holds the tiles, each thread's memory, and the results of the splits. Offsets are in bytes. */
typedef struct attention {
    const cpu_step *step;
    int64_t group;
    int64_t padded_width;
    int64_t tile_count;
    int64_t splits;

    int64_t threads_at;
    int64_t thread_bytes;
    int64_t outputs_at, queries_at, scores_at, packed_keys_at, converted_at; /* within a thread's memory */
    int64_t split_running_at;
    int64_t split_outputs_at;
    int64_t bytes;
} attention;

/* Takes room for `count` items, and returns where it starts. */
static int64_t take(int64_t *end, int64_t count, size_t item_bytes)
{
    int64_t start = *end;
    *end += cpu_aligned(count * (int64_t)item_bytes);
    return start;
}

static attention describe(const cpu_step *step)
{
    int64_t rows = step->result.shape[0];
    int64_t heads = step->result.shape[1];
    int64_t key_width = step->sources[CPU_KEYS].shape[3];
    attention job = {.step = step, .group = heads / step->sources[CPU_KEYS].shape[2]};
    job.padded_width = weft_ceil_div(step->result.shape[2], step->kernels->column_step) * step->kernels->column_step;

    int64_t queries = weft_max(TILE_QUERIES, job.group);
    take(&job.thread_bytes, queries, sizeof(cpu_running_softmax));
    job.outputs_at = take(&job.thread_bytes, queries * job.padded_width, sizeof(float));
    job.queries_at = take(&job.thread_bytes, queries * key_width, sizeof(float));
    job.scores_at = take(&job.thread_bytes, CPU_QUERY_BAND * CPU_KEY_BLOCK, sizeof(float));
    job.packed_keys_at = take(&job.thread_bytes, CPU_KEY_BLOCK * key_width, sizeof(float));
    job.converted_at = take(&job.thread_bytes, CPU_KEY_BLOCK * weft_max(key_width, job.padded_width), sizeof(float));

    int64_t parts = weft_min(rows, FEW_ROWS) * heads * MOST_SPLITS;
    take(&job.bytes, rows, sizeof(tile));
    job.threads_at = take(&job.bytes, weft_pool_threads(step->pool), (size_t)job.thread_bytes);
    job.split_running_at = take(&job.bytes, parts, sizeof(cpu_running_softmax));
    job.split_outputs_at = take(&job.bytes, parts * job.padded_width, sizeof(float));
    return job;
}

static weft_status check_pages(const cpu_step *step, int64_t row, cpu_range range, weft_error *error)
{
    const cpu_view *keys = &step->sources[CPU_KEYS];
    for (int64_t index = range.begin / keys->shape[1]; index * keys->shape[1] < range.end; index++) {
        int64_t page = cpu_page_of(step, range.sequence, index);
        if (page < 0 || page >= keys->shape[0]) return weft_fail_page(error, row, page, keys->shape[0]);
    }
    return WEFT_OK;
}

weft_status cpu_check_ranges(const cpu_step *step, weft_error *error)
{
    const cpu_view *keys = &step->sources[CPU_KEYS];
    const cpu_view *pages = &step->sources[CPU_PAGES];
    int64_t sequences = pages->type ? pages->shape[0] : keys->shape[0];
    int64_t positions = weft_min(pages->type ? pages->shape[1] : 1, INT32_MAX) * weft_min(keys->shape[1], INT32_MAX);
    if (step->sources[CPU_MASK].type) positions = weft_min(positions, step->sources[CPU_MASK].shape[1]);
    cpu_range checked = {-1, 0, 0};
    for (int64_t row = 0; row < step->result.shape[0]; row++) {
        cpu_range range = cpu_range_of(step, row);
        if (range.sequence < 0 || range.sequence >= sequences)
            return weft_fail_sequence(error, row, range.sequence, sequences);
        if (range.begin < 0 || range.begin > range.end || range.end > positions)
            return weft_fail_range(error, row, range.begin, range.end, positions);
        /* A prompt's rows see nearly the same pages, so only the new ones are looked at. */
        cpu_range fresh = range;
        if (range.sequence == checked.sequence && range.begin >= checked.begin)
            fresh.begin = weft_max(range.begin, checked.end);
        if (fresh.begin < fresh.end) WEFT_TRY(check_pages(step, row, fresh, error));
        checked = range;
    }
    return WEFT_OK;
}

/* A row joins a tile only if their ranges meet, so that a tile reads no page that none of its rows may. */
static void form_tiles(attention *job)
{
    tile *tiles = (tile *)job->step->workspace;
    int64_t rows = job->step->result.shape[0];
    int64_t longest = 0;
    for (int64_t row = 0; row < rows; row++) {
        cpu_range range = cpu_range_of(job->step, row);
        tile *last = &tiles[job->tile_count - (row > 0)];
        if (row > 0 && (last->rows + 1) * job->group <= TILE_QUERIES && range.sequence == last->keys.sequence &&
            range.begin <= last->keys.end && range.end >= last->keys.begin) {
            last->rows++;
            last->keys.begin = weft_min(last->keys.begin, range.begin);
            last->keys.end = weft_max(last->keys.end, range.end);
        } else {
            tiles[job->tile_count++] = (tile){row, 1, range};
        }
        longest = weft_max(longest, range.end - range.begin);
    }
    job->splits = rows > FEW_ROWS ? 1 : weft_max(1, weft_min(weft_ceil_div(longest, KEYS_IN_SPLIT), MOST_SPLITS));
}

/* Writes one query's result from its parts, which lie `apart` queries apart. */
static void conclude(const attention *job, int64_t row, int64_t head, const cpu_running_softmax *running,
                     const float *outputs, int64_t apart)
{
    const cpu_view *sinks = &job->step->sources[CPU_SINKS];
    float sink = sinks->type ? cpu_float_at(sinks, head) : -INFINITY;
    float maximum = sink;
    for (int64_t part = 0; part < job->splits; part++)
        if (running[part * apart].maximum > maximum) maximum = running[part * apart].maximum;
    if (maximum == -INFINITY) maximum = 0;

    float factors[MOST_SPLITS];
    float total = sinks->type ? expf(sink - maximum) : 0;
    for (int64_t part = 0; part < job->splits; part++) {
        factors[part] = expf(running[part * apart].maximum - maximum);
        total += factors[part] * running[part * apart].total;
    }
    int64_t width = job->step->result.shape[2];
    float *result = (float *)job->step->result.data + (row * job->step->result.shape[1] + head) * width;
    for (int64_t part = 0; part < job->splits; part++) {
        float factor = total == 0 ? 0 : factors[part] / total;
        const float *own = outputs + part * apart * job->padded_width;
        for (int64_t i = 0; i < width; i++) result[i] = (part ? result[i] : 0) + factor * own[i];
    }
}

/* The results of the splits lie as [split][key head][row][member of the group]. */
static void place_split(const attention *job, int64_t split, int64_t key_head, int64_t row,
                        cpu_running_softmax **running, float **outputs)
{
    const cpu_step *step = job->step;
    int64_t query = ((split * step->sources[CPU_KEYS].shape[2] + key_head) * step->result.shape[0] + row) * job->group;
    *running = (cpu_running_softmax *)(step->workspace + job->split_running_at) + query;
    *outputs = (float *)(step->workspace + job->split_outputs_at) + query * job->padded_width;
}

static cpu_range split_keys(cpu_range keys, int64_t split, int64_t splits)
{
    int64_t first_block = keys.begin / CPU_KEY_BLOCK;
    int64_t blocks = weft_ceil_div(keys.end, CPU_KEY_BLOCK) - first_block;
    keys.begin = weft_max(keys.begin, (first_block + blocks * split / splits) * CPU_KEY_BLOCK);
    keys.end = weft_min(keys.end, (first_block + blocks * (split + 1) / splits) * CPU_KEY_BLOCK);
    return keys;
}

static void run_share(const void *argument, int64_t task, int thread)
{
    const attention *job = argument;
    const tile *own = (const tile *)job->step->workspace + task / job->splits % job->tile_count;
    uint8_t *memory = job->step->workspace + job->threads_at + thread * job->thread_bytes;
    cpu_attention_share share = {
        .step = job->step,
        .first_row = own->first_row,
        .rows = own->rows,
        .key_head = task / job->splits / job->tile_count,
        .group = job->group,
        .keys = split_keys(own->keys, task % job->splits, job->splits),
        .fetch_end = own->keys.end,
        .is_split = job->splits > 1,
        .padded_width = job->padded_width,
        .running = (cpu_running_softmax *)memory,
        .outputs = (float *)(memory + job->outputs_at),
        .queries = (float *)(memory + job->queries_at),
        .scores = (float *)(memory + job->scores_at),
        .packed_keys = (float *)(memory + job->packed_keys_at),
        .converted = (float *)(memory + job->converted_at),
    };
    if (job->splits > 1)
        place_split(job, task % job->splits, share.key_head, share.first_row, &share.running, &share.outputs);
    cpu_attend(&share);
    for (int64_t query = 0; job->splits == 1 && query < share.rows * share.group; query++)
        conclude(job, share.first_row + query / share.group, share.key_head * share.group + query % share.group,
                 share.running + query, share.outputs + query * share.padded_width, 0);
}

static void merge_splits(const void *argument, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const attention *job = argument;
    int64_t heads = job->step->result.shape[1];
    for (int64_t query = first; query < end; query++) {
        int64_t head = query % heads;
        int64_t member = head % job->group;
        cpu_running_softmax *running = NULL;
        float *outputs = NULL;
        place_split(job, 0, head / job->group, query / heads, &running, &outputs);
        conclude(job, query / heads, head, running + member, outputs + member * job->padded_width,
                 job->step->result.shape[0] * heads);
    }
}

int64_t cpu_attention_workspace(const cpu_step *step)
{
    return describe(step).bytes;
}

void cpu_attention(const cpu_step *step)
{
    attention job = describe(step);
    form_tiles(&job);
    weft_pool_run(step->pool, step->sources[CPU_KEYS].shape[2] * job.tile_count * job.splits, run_share, &job);
    if (job.splits > 1)
        cpu_share(step->pool, cpu_rows(&step->result), job.splits * job.padded_width, merge_splits, &job);
}
