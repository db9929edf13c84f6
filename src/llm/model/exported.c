/* Opens a model from a .weft file, and checks that its graph is one that a context can drive. */
#include "llm/model/exported.h"

#include "base/error.h"

#include <weft/structure.h>

#include <string.h>

#define SIZE(key, member, largest)                                                                                     \
    {                                                                                                                  \
        "llm." key, offsetof(weft_config, member), largest                                                             \
    }

const weft_exported_size weft_exported_sizes[WEFT_EXPORTED_SIZE_COUNT] = {
    SIZE("layers", layers, WEFT_MOST_BLOCKS),
    SIZE("width", width, WEFT_LARGEST_SIZE),
    SIZE("heads", heads, WEFT_LARGEST_HEAD),
    SIZE("key_heads", key_heads, WEFT_LARGEST_HEAD),
    SIZE("vocabulary", vocabulary, WEFT_LARGEST_SIZE),
    SIZE("context", context, UINT32_MAX),
    SIZE("page_size", page_size, 1 << 12),
};

static weft_status read_settings(weft_model *model, const weft_gguf *file, weft_error *error)
{
    if (!weft_gguf_find(file, WEFT_KEY_ARCHITECTURE))
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: its graph is no exported language model; `weft eval` runs it",
                         model->info.path);
    WEFT_TRY(weft_gguf_get_string(file, WEFT_KEY_ARCHITECTURE, WEFT_GGUF_REQUIRED, &model->info.architecture, error));
    const char *name = model->info.architecture;
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")])
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: \"%.60s\" is no name for an architecture", model->info.path, name);
    for (const weft_exported_size *size = weft_exported_sizes; size < weft_exported_sizes + WEFT_EXPORTED_SIZE_COUNT;
         size++) {
        int64_t *member = (int64_t *)((char *)&model->config + size->offset);
        WEFT_TRY(weft_gguf_get_integer(file, size->key, WEFT_GGUF_REQUIRED, 1, size->largest, member, error));
    }
    return weft_gguf_get_flag(file, WEFT_KEY_LEARNED_POSITIONS, WEFT_GGUF_REQUIRED, &model->config.learned_positions,
                              error);
}

/* Each run checks the inputs, but logits of another shape would leave part of a caller's rows unwritten. */
static weft_status check_logits(const weft_model *model, const weft_graph *graph, weft_error *error)
{
    weft_value logits = weft_graph_find(graph, "logits");
    weft_shape shape = weft_shape_of(graph, logits);
    weft_dim wanted = weft_size_of(graph, weft_graph_find(graph, "wanted"), 0);
    if (weft_type_of(graph, logits) == WEFT_F32 && shape.rank == 2 && wanted.expression &&
        shape.dims[0].expression == wanted.expression && shape.dims[1].constant == model->config.vocabulary)
        return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "%s: its graph has no output \"logits\" of F32 [wanted, %d]",
                     model->info.path, (int)model->config.vocabulary);
}

weft_status weft_open_exported(weft_model *model, const char *path, bool verify, weft_error *error)
{
    model->archive = weft_archive_open(path, WEFT_OPTIONS(weft_archive_options, .verify = verify), error);
    if (!model->archive) return error->code;
    const weft_archive_info *archive = weft_archive_describe(model->archive);
    weft_model_info *info = &model->info;
    info->path = weft_gguf_describe(archive->file)->path;
    WEFT_TRY(read_settings(model, archive->file, error));
    WEFT_TRY(check_logits(model, archive->graph, error));
    info->key_type = weft_type_of(archive->graph, weft_graph_find(archive->graph, "blk.0.keys"));
    info->value_type = weft_type_of(archive->graph, weft_graph_find(archive->graph, "blk.0.values"));
    for (size_t i = 0; i < archive->weights.count; i++)
        if (strncmp(archive->weights.items[i].name, WEFT_ROPE_FREQUENCIES, strlen(WEFT_ROPE_FREQUENCIES)) != 0)
            weft_count_weight(info, &archive->weights.items[i]);
    return WEFT_OK;
}
