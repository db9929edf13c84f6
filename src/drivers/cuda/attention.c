/* Launches attention on tensor cores. What this declines, such as a mask, is left to the shared kernel. */
#include "drivers/cuda/context.h"

#include "device/conventions.h"

enum { QUERIES, KEYS, VALUES, RANGES, PAGES, MASK, SINKS, SLOPES };

/* So few rows are often each of another sequence, so each gets tiles of its own. */
enum { FEW_ROWS = 32 };

enum { WIDEST = 256, MOST_COUNT = 1 << 28, MOST_KEY_HEADS = 65535, TABLE_BYTES = 4096 };

static bool takes_cache(const gpu_operand *cache)
{
    return cache->type->kind == WEFT_QUANTIZED || (cache->type->type == WEFT_F16 && cuda_is_aligned(cache, 16));
}

/* By types and shapes alone. */
static bool might_take(const cuda_context *own, const gpu_step *step)
{
    const gpu_operand *sources = step->sources;
    int64_t width = gpu_columns(&step->result);
    return !own->settings.exact && !sources[MASK].type && !sources[SLOPES].type && width <= WIDEST &&
           takes_cache(&sources[KEYS]) && takes_cache(&sources[VALUES]);
}

static int64_t most_splits(const gpu_step *step)
{
    return weft_max(1, weft_min(CUDA_MOST_SPLITS, gpu_position_limit(step) / CUDA_KEY_TILE));
}

static int64_t part_bytes(const gpu_step *step)
{
    return (gpu_columns(&step->result) + 4) * (int64_t)sizeof(float);
}

/* Keys are split only until there are two blocks for each multiprocessor. */
static int64_t wanted_blocks(const cuda_context *own)
{
    return 2 * (int64_t)own->hardware->multiprocessors;
}

int64_t cuda_attention_workspace(const cuda_context *own, const gpu_step *step)
{
    if (!might_take(own, step) || most_splits(step) == 1) return 0;
    int64_t queries = weft_min(gpu_count(&step->result, 0, 2), MOST_COUNT);
    return weft_min(queries * most_splits(step), wanted_blocks(own) * CUDA_QUERY_TILE) * part_bytes(step);
}

static cuda_cache cache_of(const gpu_operand *cache)
{
    const int64_t *strides = cache->view.strides.of;
    return (cuda_cache){cuda_pointer(cache), strides[0], strides[1], strides[2], cache->type->type};
}

static cuda_attention describe(const cuda_context *own, const gpu_step *step)
{
    const gpu_operand *sources = step->sources, *queries = &sources[QUERIES], *ranges = &sources[RANGES],
                      *pages = &sources[PAGES];
    const int64_t *shape = step->result.shape.of, *keys = sources[KEYS].shape.of;
    return (cuda_attention){
        .queries = cuda_pointer(queries),
        .ranges = cuda_pointer(ranges),
        .pages = cuda_pointer(pages),
        .sinks = cuda_pointer(&sources[SINKS]),
        .query_strides = {queries->view.strides.of[0], queries->view.strides.of[1]},
        .range_strides = {ranges->view.strides.of[0], ranges->view.strides.of[1]},
        .page_strides = {pages->view.strides.of[0], pages->view.strides.of[1]},
        .sink_stride = sources[SINKS].view.strides.of[0],
        .keys = cache_of(&sources[KEYS]),
        .values = cache_of(&sources[VALUES]),
        .result = cuda_pointer(&step->result),
        .counters = own->counters.buffer,
        .faults = step->device->faults.buffer,
        .step = step->number,
        .rows = (int32_t)shape[0],
        .heads = (int32_t)shape[1],
        .sharing = (int32_t)(shape[1] / keys[2]),
        .width = (int32_t)shape[2],
        .sequences = (int32_t)weft_min(pages->type ? pages->shape.of[0] : keys[0], INT32_MAX),
        .position_limit = (int32_t)gpu_position_limit(step),
        .page_count = (int32_t)weft_min(keys[0], INT32_MAX),
        .page_size = (int32_t)keys[1],
        .scale = weft_scale_of_scores(step->attributes, keys[3]),
        .softcap = step->attributes->attention.softcap,
        .settled = ranges->settled && (!pages->type || pages->settled),
    };
}

weft_status cuda_run_attention(cuda_context *own, const gpu_step *step, size_t *taken, weft_error *error)
{
    const gpu_operand *sources = step->sources;
    int64_t width = gpu_columns(&step->result), key_heads = sources[KEYS].shape.of[2];
    int kernel = width <= 64 ? CUDA_ATTENTION_64 : width <= 128 ? CUDA_ATTENTION_128 : CUDA_ATTENTION_256;
    int64_t line_bytes = (128 << (kernel - CUDA_ATTENTION_64)) + 16, shared_bytes = 2 * line_bytes * CUDA_KEY_TILE;
    if (!might_take(own, step) || width % GPU_RUN || gpu_columns(&sources[KEYS]) != width || !sources[KEYS].buffer ||
        !gpu_position_limit(step) || gpu_position_limit(step) > MOST_COUNT ||
        gpu_count(&step->result, 0, 2) > MOST_COUNT || key_heads > MOST_KEY_HEADS ||
        !cuda_is_aligned(&sources[QUERIES], 8) || !cuda_is_aligned(&step->result, 16) || step->workspace.offset % 16 ||
        shared_bytes + TABLE_BYTES > own->hardware->block_shared_bytes)
        return WEFT_OK;

    cuda_attention p = describe(own, step);
    p.tile_queries = p.rows <= FEW_ROWS && p.sharing < CUDA_QUERY_TILE ? p.sharing : CUDA_QUERY_TILE;
    int64_t tiles = weft_ceil_div((int64_t)p.rows * p.sharing, p.tile_queries), blocks = tiles * key_heads;
    int64_t room = step->workspace_bytes / (blocks * p.tile_queries * part_bytes(step));
    int64_t wanted = blocks <= CUDA_COUNTERS ? weft_min(most_splits(step), wanted_blocks(own) / blocks) : 1;
    p.splits = (int32_t)weft_max(1, weft_min(wanted, room));
    if (p.splits > 1) p.parts = (float *)cuda_workspace(step);
    *taken = 1;
    return cuda_start(own, kernel, (cuda_grid){{tiles, key_heads, p.splits}, CUDA_ATTENTION_THREADS, shared_bytes}, &p,
                      error);
}
