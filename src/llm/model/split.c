/* Chooses where a model is cut, and checks that all ranks cut the same one. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "llm/model/model.h"
#include "llm/place/placer.h"

#include <inttypes.h>

/* Kernels work on this many rows at a time, and round activations in groups of as many. */
enum { TILE = 32 };

static weft_cut cut(const weft_split *split, int64_t total, int64_t unit)
{
    const weft_group_info *info = weft_group_describe(split->group);
    return (weft_cut){total, (int32_t)unit, weft_share_of(total, unit, info->rank, info->ranks)};
}

/* At blocks, or else at tiles, while that leaves something for every rank. */
static weft_cut cut_coarsely(const weft_split *split, int64_t total, int64_t block)
{
    int ranks = weft_group_describe(split->group)->ranks;
    return cut(split, total, total / block >= ranks ? block : total / TILE >= ranks ? TILE : 1);
}

/* The layers of one file may have different types. */
static int64_t largest_block(const weft_model *model, weft_part part)
{
    weft_weights weights = {.checkpoint = &model->checkpoint, .folder = model->architecture->folder};
    int64_t block = TILE;
    for (int64_t layer = 0; layer < model->config.layers; layer++) {
        const weft_tensor *tensor = weft_weights_peek(&weights, (weft_weight_name){.part = part, .layer = layer});
        if (tensor) block = weft_max(block, weft_type_describe(tensor->type)->block_size);
    }
    return block;
}

static weft_status choose_cuts(weft_model *model, weft_error *error)
{
    weft_split *split = &model->split;
    weft_config *config = &model->config;
    int ranks = weft_group_describe(split->group)->ranks;
    int64_t key_heads = config->key_heads, in_group = config->heads / key_heads;
    if (ranks > key_heads)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "%d ranks are too many: each needs a KV head of its own, and the model has %" PRId64, ranks,
                         key_heads);
    const int64_t per_key_head[] = {
        [WEFT_QUERY_COLUMNS] = in_group * config->key_width,
        [WEFT_KEY_COLUMNS] = config->key_width,
        [WEFT_VALUE_COLUMNS] = config->value_width,
        [WEFT_ATTENDED_COLUMNS] = in_group * config->value_width,
    };
    for (int extent = WEFT_QUERY_COLUMNS; extent <= WEFT_ATTENDED_COLUMNS; extent++)
        split->cuts[extent] = cut(split, key_heads * per_key_head[extent], per_key_head[extent]);
    split->cuts[WEFT_FEED_FORWARD_COLUMNS] = cut_coarsely(split, config->feed_forward, largest_block(model, WEFT_DOWN));
    split->cuts[WEFT_EXPERT_COLUMNS] =
        cut_coarsely(split, config->expert_width, largest_block(model, WEFT_EXPERT_DOWN));
    split->cuts[WEFT_VOCABULARY_ROWS] = cut_coarsely(split, config->vocabulary, TILE);
    split->cuts[WEFT_WIDTH_ROWS] = cut_coarsely(split, config->width, TILE);
    for (int extent = 0; extent < WEFT_EXTENT_COUNT; extent++)
        if (split->cuts[extent].total && split->cuts[extent].total < ranks)
            return WEFT_FAIL(error, WEFT_INVALID, "%d ranks are too many: one of the model's sizes is only %" PRId64,
                             ranks, split->cuts[extent].total);

    config->key_heads = cut(split, key_heads, 1).own.count;
    config->heads = config->key_heads * in_group;
    config->feed_forward = split->cuts[WEFT_FEED_FORWARD_COLUMNS].own.count;
    config->expert_width = split->cuts[WEFT_EXPERT_COLUMNS].own.count;
    return WEFT_OK;
}

weft_status weft_split_model(weft_model *model, weft_error *error)
{
    if (!model->placer || weft_group_describe(model->placer->group)->ranks == 1) return WEFT_OK;
    if (model->archive)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                         "%s: an exported model cannot be split among ranks; give the file that it was exported from",
                         model->info.path);
    if (model->config.is_encoder)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: a %s model cannot be split among ranks; give each its own texts",
                         model->info.path, model->info.architecture);
    model->split.group = model->placer->group;
    return weft_prefix_error(error, choose_cuts(model, error), "%s", model->info.path);
}

/* ---- Comparing the ranks ---- */

typedef struct proposal {
    uint64_t fingerprint;
    int64_t batch, sequences, capacity;
} proposal;

static weft_status compare(const weft_model *model, const proposal *all, int64_t *capacity, weft_error *error)
{
    for (int rank = 0; rank < weft_group_describe(model->split.group)->ranks; rank++) {
        if (all[rank].fingerprint != all[0].fingerprint)
            return WEFT_FAIL(error, WEFT_INVALID, "rank %d has another model than rank 0", rank);
        if (all[rank].batch != all[0].batch || all[rank].sequences != all[0].sequences)
            return WEFT_FAIL(error, WEFT_INVALID, "rank %d has another batch or number of sequences than rank 0", rank);
        *capacity = weft_min(*capacity, all[rank].capacity);
    }
    return WEFT_OK;
}

weft_status weft_match_ranks(weft_model *model, const weft_network_sizes *sizes, int64_t *capacity, weft_error *error)
{
    size_t ranks = (size_t)weft_group_describe(model->split.group)->ranks;
    proposal own = {0, sizes->batch, sizes->sequences, *capacity};
    WEFT_TRY(weft_fingerprint_model(model, &own.fingerprint, error));
    proposal *all = weft_allocate(ranks, sizeof *all, error);
    if (!all) return WEFT_NO_MEMORY;
    weft_status status = weft_group_all_gather(model->split.group, &own, all, 1, ranks * sizeof own, sizeof own, error);
    if (status == WEFT_OK) status = compare(model, all, capacity, error);
    weft_free(all);
    return status;
}
