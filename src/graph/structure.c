/* Questions about a graph's symbols, names and nodes, and labels and taps on its values. */
#include <weft/structure.h>

#include "base/error.h"
#include "graph/ops.h"
#include "graph/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool weft_graph_symbol(const weft_graph *graph, size_t index, weft_symbol_range *symbol)
{
    if (!weft_graph_ok(graph) || index >= graph->symbols.count) return false;
    const weft_symbol_entry *entry = &graph->symbols.items[index];
    *symbol = (weft_symbol_range){entry->name, entry->bounds.minimum, entry->bounds.maximum};
    return true;
}

weft_value weft_graph_node(const weft_graph *graph, size_t number)
{
    bool exists = weft_graph_ok(graph) && number > 0 && number < graph->nodes.count;
    return exists ? (weft_value){(uint32_t)number, graph->identity} : WEFT_NO_VALUE;
}

bool weft_graph_named(const weft_graph *graph, size_t index, weft_named_value *named)
{
    if (!weft_graph_ok(graph) || index >= graph->names.count) return false;
    const weft_named_node *entry = &graph->names.items[index];
    *named = (weft_named_value){entry->name, entry->role, weft_graph_node(graph, entry->node)};
    return true;
}

bool weft_describe_node(const weft_graph *graph, weft_value value, weft_node_info *info)
{
    if (!weft_graph_node(graph, value.node).node || value.graph != graph->identity) return false;
    const weft_node *node = &graph->nodes.items[value.node];
    *info = (weft_node_info){
        .op = node->op,
        .operation = weft_operation_name(node->op, node->attributes.function),
        .name = node->name,
        .layer = node->layer,
        .storage = weft_graph_node(graph, node->storage),
        .attributes = node->attributes,
    };
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) info->sources[i] = weft_graph_node(graph, node->sources[i]);
    return true;
}

static bool is_shape_of(const weft_graph *graph, const weft_shape *shape)
{
    bool known = weft_graph_ok(graph) && shape->rank >= 0 && shape->rank <= WEFT_MAX_RANK;
    for (int axis = 0; known && axis < shape->rank; axis++)
        known = shape->dims[axis].expression <= graph->expressions.count;
    return known;
}

const char *weft_shape_text(const weft_graph *graph, weft_shape shape, char *text, size_t room)
{
    weft_text whole = {0};
    if (is_shape_of(graph, &shape)) weft_text_add_shape(&whole, graph->symbols.items, graph->expressions.items, &shape);
    else weft_text_add(&whole, "[?]");
    snprintf(text, room, "%s", whole.characters);
    return text;
}

weft_status weft_shape_sizes(const weft_graph *graph, weft_shape shape, const weft_symbol_range *ranges,
                             size_t range_count, int64_t sizes[WEFT_MAX_RANK], weft_error *error)
{
    WEFT_TRY(weft_graph_status(graph, error));
    if (!is_shape_of(graph, &shape)) return WEFT_FAIL(error, WEFT_INVALID, "the shape comes from another graph");
    int64_t *values = NULL;
    weft_status status = weft_evaluate_at(graph, ranges, range_count, &values, error);
    for (int axis = 0; status == WEFT_OK && axis < shape.rank; axis++)
        sizes[axis] = weft_dim_value(shape.dims[axis], values);
    weft_free(values);
    return status;
}

weft_value weft_label(weft_graph *graph, const char *name, weft_value value)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "label", 1, value)) return WEFT_NO_VALUE;
    call.label = name;
    if (!weft_expect(&call, name && *name && *name != '%', "it needs a name that does not begin with %") ||
        !weft_expect(&call, !weft_graph_find(graph, name).node, "the name is already taken") ||
        WEFT_RESERVE(graph->labels, 1, &graph->error) != WEFT_OK)
        return WEFT_NO_VALUE;
    char *copy = weft_copy_string(name, &graph->error);
    weft_node *node = &graph->nodes.items[value.node];
    graph->labels.items[graph->labels.count++] = (weft_node_label){copy, value.node};
    if (!node->name) node->name = copy;
    if (copy) weft_map_put_name(&graph->node_by_label, name, value.node, &graph->error);
    return weft_value_of(&call, value.node);
}

weft_value weft_graph_find(const weft_graph *graph, const char *name)
{
    if (!graph || !name) return WEFT_NO_VALUE;
    size_t node = weft_map_get_name(&graph->node_by_name, name);
    if (node == WEFT_MAP_ABSENT) node = weft_map_get_name(&graph->node_by_label, name);
    if (node == WEFT_MAP_ABSENT && name[0] == '%' && !name[1 + strspn(name + 1, "0123456789")])
        node = strtoul(name + 1, NULL, 10);
    return weft_graph_node(graph, node);
}

weft_status weft_tap(weft_graph *graph, const char *name, weft_error *error)
{
    WEFT_TRY(weft_graph_status(graph, error));
    weft_value value = weft_graph_find(graph, name);
    if (!value.node) return WEFT_FAIL(error, WEFT_NOT_FOUND, "the graph has no value '%s'", name ? name : "");
    if (weft_map_get_name(&graph->node_by_name, name) != WEFT_MAP_ABSENT) return WEFT_OK;
    /* If it takes a copy, that belongs on the device that has the value. */
    uint32_t layer = graph->layer;
    graph->layer = graph->nodes.items[value.node].layer;
    weft_output(graph, name, value);
    graph->layer = layer;
    return weft_graph_status(graph, error);
}
