/* Builders of what has a name, and of the writes and edges that order it. */
#include "graph/ops.h"

static bool expect_new_name(weft_call *call, const char *name)
{
    call->label = name;
    return weft_expect(call, name && *name, "it needs a name") &&
           weft_expect(call, weft_map_get_name(&call->graph->node_by_name, name) == WEFT_MAP_ABSENT,
                       "the name is already taken");
}

void weft_add_name(weft_graph *graph, const char *name, weft_role role, uint32_t node)
{
    if (!weft_graph_ok(graph) || WEFT_RESERVE(graph->names, 1, &graph->error) != WEFT_OK) return;
    char *copy = weft_copy_string(name, &graph->error);
    graph->nodes.items[node].named = true;
    graph->nodes.items[node].name = copy;
    graph->names.items[graph->names.count++] = (weft_named_node){copy, role, node};
    if (weft_graph_ok(graph)) weft_map_put_name(&graph->node_by_name, name, node, &graph->error);
}

static weft_value add_leaf(weft_graph *graph, weft_op op, weft_role role, const char *name, weft_type type,
                           weft_shape shape)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, weft_op_name(op), 0, WEFT_NO_VALUE) || !expect_new_name(&call, name) ||
        !weft_expect_shape(&call, &shape))
        return WEFT_NO_VALUE;
    uint32_t node = weft_add_node(&call, (weft_node){.op = op, .type = type, .shape = shape});
    weft_add_name(graph, name, role, node);
    return weft_value_of(&call, node);
}

weft_value weft_input(weft_graph *graph, const char *name, weft_type type, weft_shape shape)
{
    return add_leaf(graph, WEFT_OP_INPUT, WEFT_ROLE_INPUT, name, type, shape);
}

weft_value weft_weight(weft_graph *graph, const char *name, weft_type type, weft_shape shape)
{
    return add_leaf(graph, WEFT_OP_WEIGHT, WEFT_ROLE_WEIGHT, name, type, shape);
}

weft_value weft_state(weft_graph *graph, const char *name, weft_type type, weft_shape shape)
{
    return add_leaf(graph, WEFT_OP_STATE, WEFT_ROLE_STATE, name, type, shape);
}

void weft_output(weft_graph *graph, const char *name, weft_value value)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "output", 1, value) || !expect_new_name(&call, name)) return;
    const weft_node *x = weft_node_at(&call, value.node);
    bool has_own_memory = x->storage == value.node && !x->named;
    weft_add_name(graph, name, WEFT_ROLE_OUTPUT,
                  has_own_memory ? value.node : weft_add_copy(&call, value.node, x->type));
}

/* Whatever a write reads of the state that it writes is copied first, so that no kernel meets an overlap. */
static weft_value add_write(weft_call *call, weft_node write)
{
    int destination = weft_op_table[write.op].destination;
    uint32_t state = weft_node_at(call, write.sources[destination])->storage;
    for (int i = 0; i < destination; i++) {
        const weft_node *source = weft_node_at(call, write.sources[i]);
        if (source->storage == state) write.sources[i] = weft_add_copy(call, write.sources[i], source->type);
    }
    return weft_finish(call, write);
}

weft_value weft_write(weft_graph *graph, weft_value destination, weft_value source)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "write", 2, destination, source)) return WEFT_NO_VALUE;
    uint32_t repeated = weft_add_broadcast(&call, source.node, weft_shape_of(graph, destination));
    return add_write(&call, (weft_node){.op = WEFT_OP_WRITE, .sources = {repeated, destination.node}});
}

weft_value weft_scatter_rows(weft_graph *graph, weft_value destination, weft_value rows, weft_value indices)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "scatter_rows", 3, destination, rows, indices)) return WEFT_NO_VALUE;
    return add_write(&call,
                     (weft_node){.op = WEFT_OP_SCATTER_ROWS, .sources = {rows.node, indices.node, destination.node}});
}

void weft_begin_layer(weft_graph *graph)
{
    if (!weft_graph_ok(graph)) return;
    if (graph->layer + 1 < WEFT_MOST_LAYERS) graph->layer++;
    else weft_graph_fail(graph, WEFT_INVALID, "the graph has more than %d layers", WEFT_MOST_LAYERS);
}

weft_value weft_after(weft_graph *graph, weft_value later, weft_value earlier)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "after", 2, later, earlier)) return WEFT_NO_VALUE;
    weft_edge edge = {weft_node_at(&call, earlier.node)->origin, weft_node_at(&call, later.node)->origin};
    return WEFT_APPEND(graph->edges, edge, &graph->error) == WEFT_OK ? later : WEFT_NO_VALUE;
}
