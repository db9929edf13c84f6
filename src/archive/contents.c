/* What must hold among an archive's parts, both when it is saved and when it is opened. */
#include "archive/archive.h"
#include "base/error.h"
#include "graph/dims.h"
#include "graph/text.h"

#include <weft/structure.h>

#include <string.h>

bool weft_is_format_key(const char *key)
{
    return strncmp(key, "weft.", strlen("weft.")) == 0 || strcmp(key, WEFT_KEY_ALIGNMENT) == 0;
}

weft_status weft_format_entry(const weft_gguf *file, const char *key, weft_gguf_type type, size_t count,
                              weft_gguf_value *value, weft_error *error)
{
    const weft_gguf_value *found = weft_gguf_find(file, key);
    if (!found || found->type != type || found->is_array != (count != 1) || (count && found->count != count))
        return WEFT_FAIL(error, WEFT_CORRUPT, "the file is damaged: its entry '%s' is %s", key,
                         found ? "of the wrong type" : "missing");
    *value = *found;
    return WEFT_OK;
}

weft_status weft_check_graph_limits(size_t all_bytes, size_t default_count, weft_error *error)
{
    if (default_count > WEFT_MOST_DEFAULTS)
        return WEFT_FAIL(error, WEFT_INVALID, "%zu defaults are over the limit of %d", default_count,
                         WEFT_MOST_DEFAULTS);
    if (all_bytes <= WEFT_MOST_GRAPH_BYTES) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%zu bytes of encoded graphs are over the limit of %d MiB", all_bytes,
                     WEFT_MOST_GRAPH_BYTES >> 20);
}

weft_status weft_match_weight(const weft_graph *graph, const weft_named_node *weight, const weft_tensor *tensor,
                              weft_error *error)
{
    if (!tensor) return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' is missing", weight->name);
    const weft_node *node = &graph->nodes.items[weight->node];
    const weft_type_info *type = weft_type_describe(tensor->type);
    bool matches = type && tensor->rank == node->shape.rank &&
                   (tensor->type == node->type || (node->type == WEFT_F32 && type->kind == WEFT_FLOAT));
    for (int axis = 0; matches && axis < tensor->rank; axis++) {
        weft_interval bounds = weft_dim_bounds(node->shape.dims[axis], graph->bounds.items);
        matches = tensor->shape[axis] >= bounds.minimum && tensor->shape[axis] <= bounds.maximum;
    }
    if (matches) return WEFT_OK;
    char shape[300];
    weft_text given = weft_tensor_text(tensor->type, tensor->rank, tensor->shape);
    return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' is %s, but must be %s %s", weight->name, given.characters,
                     weft_type_describe(node->type)->name, weft_shape_text(graph, node->shape, shape, sizeof shape));
}

static bool has_symbol(const weft_graph *graph, const char *name)
{
    return weft_map_get_name(&graph->symbol_by_name, name) != WEFT_MAP_ABSENT;
}

static bool names_part_of(const weft_graph *graph, const weft_named_node *named, const weft_node *node)
{
    size_t prefix = strlen(WEFT_SYMBOL_PREFIX);
    if (named->role == WEFT_ROLE_OUTPUT && strncmp(named->name, WEFT_SYMBOL_PREFIX, prefix) == 0)
        return has_symbol(graph, named->name + prefix) && node->shape.rank == 0 &&
               weft_type_describe(node->type)->kind == WEFT_INTEGER;
    uint32_t input = weft_map_get_name(&graph->node_by_name, named->name);
    return (named->role == WEFT_ROLE_INPUT || named->role == WEFT_ROLE_OUTPUT) && input != WEFT_MAP_ABSENT &&
           graph->nodes.items[input].op == WEFT_OP_INPUT && graph->nodes.items[input].type == node->type;
}

weft_status weft_match_defaults(const weft_graph *graph, const weft_graph *defaults, weft_error *error)
{
    for (size_t i = 0; i < defaults->symbols.count; i++)
        if (!has_symbol(graph, defaults->symbols.items[i].name))
            return WEFT_FAIL(error, WEFT_INVALID, "the graph has no symbol '%.200s'", defaults->symbols.items[i].name);
    for (size_t i = 0; i < defaults->names.count; i++) {
        const weft_named_node *named = &defaults->names.items[i];
        if (!names_part_of(graph, named, &defaults->nodes.items[named->node]))
            return WEFT_FAIL(
                error, WEFT_INVALID,
                "'%.200s' is neither one of the graph's inputs, in its type, nor an integer for one of its symbols",
                named->name);
    }
    return WEFT_OK;
}
