/* Launches attention. Many rows fill a device by themselves; a few have their keys split among groups too. */
#include "drivers/gpu/step.h"

#include "base/error.h"
#include "device/conventions.h"

enum { QUERIES, KEYS, VALUES, RANGES, PAGES, MASK, SINKS, SLOPES, POSITIONS };

/* Rows times splits stay within this. */
enum { MOST_PARTS = 32 };

int64_t gpu_position_limit(const gpu_step *step)
{
    const gpu_operand *pages = &step->sources[PAGES], *mask = &step->sources[MASK];
    int64_t limit = weft_min(step->sources[KEYS].shape.of[1], INT32_MAX);
    if (pages->type) limit *= weft_min(pages->shape.of[1], INT32_MAX);
    return mask->type ? weft_min(limit, mask->shape.of[1]) : limit;
}

/* The ranges are on the device, so this goes by how long they could be. */
static int64_t split_count(const gpu_step *step, int64_t rows)
{
    return weft_max(1, weft_min(MOST_PARTS / rows, weft_ceil_div(gpu_position_limit(step), GPU_SPLIT_KEYS)));
}

gpu_needs gpu_attention_needs(const gpu_step *step)
{
    const int64_t *shape = step->result.shape.of;
    int64_t splits = split_count(step, 1);
    if (splits == 1) return (gpu_needs){.kernels = GPU_KERNEL(GPU_ATTENTION)};
    int64_t parts = weft_min(MOST_PARTS, weft_min(shape[0], MOST_PARTS) * splits) * shape[1];
    return (gpu_needs){GPU_KERNEL(GPU_ATTENTION) | GPU_KERNEL(GPU_MERGE_SPLITS), parts * (shape[2] + 2) * 4};
}

static gpu_attention describe(const gpu_step *step)
{
    const gpu_operand *sources = step->sources;
    const int64_t *shape = step->result.shape.of, *keys = sources[KEYS].shape.of;
    return (gpu_attention){
        .queries = gpu_strided_of(&sources[QUERIES]),
        .keys = gpu_strided_of(&sources[KEYS]),
        .values = gpu_strided_of(&sources[VALUES]),
        .ranges = gpu_strided_of(&sources[RANGES]),
        .pages = gpu_strided_of(&sources[PAGES]),
        .mask = gpu_strided_of(&sources[MASK]),
        .sinks = gpu_strided_of(&sources[SINKS]),
        .slopes = gpu_strided_of(&sources[SLOPES]),
        .positions = gpu_strided_of(&sources[POSITIONS]),
        .result = step->result.view.offset,
        .parts = (int64_t)step->workspace.offset,
        .rows = shape[0],
        .heads = shape[1],
        .key_heads = keys[2],
        .key_width = keys[3],
        .value_width = shape[2],
        .sequences = sources[PAGES].type ? sources[PAGES].shape.of[0] : keys[0],
        .position_limit = gpu_position_limit(step),
        .page_count = keys[0],
        .page_size = keys[1],
        .splits = split_count(step, shape[0]),
        .value_lanes = 1,
        .scale = weft_scale_of_scores(step->attributes, keys[3]),
        .softcap = step->attributes->attention.softcap,
    };
}

weft_status gpu_run_attention(const gpu_step *step, weft_error *error)
{
    const gpu_operand *sources = step->sources;
    gpu_attention p = describe(step);
    while (p.value_lanes * GPU_RUN < p.value_width && p.value_lanes < gpu_group_size(step, GPU_ATTENTION))
        p.value_lanes *= 2;
    int64_t tiles = weft_ceil_div(p.rows * (p.heads / p.key_heads), GPU_QUERY_TILE) * p.key_heads;
    int64_t groups = tiles * p.splits * weft_ceil_div(p.value_width, p.value_lanes * GPU_RUN);
    WEFT_TRY(GPU_START(step, GPU_ATTENTION, groups, p, error, step->result.buffer, sources[QUERIES].buffer,
                       sources[KEYS].buffer, sources[VALUES].buffer, sources[RANGES].buffer, sources[PAGES].buffer,
                       sources[MASK].buffer, sources[SINKS].buffer, sources[SLOPES].buffer, sources[POSITIONS].buffer,
                       step->workspace.buffer, step->device->faults.buffer));
    if (p.splits == 1) return WEFT_OK;
    return GPU_START(step, GPU_MERGE_SPLITS, gpu_groups_for(step, GPU_MERGE_SPLITS, gpu_count(&step->result, 0, 3)), p,
                     error, step->result.buffer, step->workspace.buffer);
}
