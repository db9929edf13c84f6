/* Cuts one node out of a graph, so that it can run alone on operands of the caller's choice. */
#include <weft/structure.h>

#include "base/error.h"
#include "graph/ops.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct cutter {
    const weft_graph *graph;
    const weft_node *node;
    const int64_t *values; /* of the graph's expressions */
    weft_graph *excerpt;
    weft_value leaves[WEFT_MAX_SOURCES];
} cutter;

static weft_dim fix(const cutter *cut, weft_dim dim)
{
    return weft_fixed(weft_dim_value(dim, cut->values));
}

static weft_shape fix_all(const cutter *cut, int rank, const weft_dim *dims)
{
    weft_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) shape.dims[axis] = fix(cut, dims[axis]);
    return shape;
}

static weft_value add_leaf(const cutter *cut, int index)
{
    const weft_node *nodes = cut->graph->nodes.items;
    uint32_t number = nodes[cut->node->sources[index]].origin;
    for (int i = 0; i < index; i++)
        if (nodes[cut->node->sources[i]].origin == number) return cut->leaves[i];
    const weft_node *origin = &nodes[number];
    weft_shape shape = fix_all(cut, origin->shape.rank, origin->shape.dims);
    if (origin->op == WEFT_OP_WEIGHT) return weft_weight(cut->excerpt, origin->name, origin->type, shape);
    char name[16];
    snprintf(name, sizeof name, "%%%" PRIu32, number);
    bool is_written = index && index == weft_op_table[cut->node->op].destination;
    return (is_written ? weft_state : weft_input)(cut->excerpt, name, origin->type, shape);
}

static void add_node(cutter *cut, uint32_t number)
{
    const weft_node *node = cut->node;
    weft_node copy = {.op = node->op, .type = node->type, .attributes = node->attributes};
    copy.shape = fix_all(cut, node->shape.rank, node->shape.dims);
    if (node->op == WEFT_OP_ARANGE) copy.attributes.first = fix(cut, node->attributes.first);
    weft_value sources[WEFT_MAX_SOURCES] = {0};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        if (!node->sources[i]) continue;
        const weft_node *source = &cut->graph->nodes.items[node->sources[i]];
        int rank = source->shape.rank;
        sources[i] = cut->leaves[i] = add_leaf(cut, i);
        if (source->op == WEFT_OP_VIEW)
            sources[i] = weft_view(cut->excerpt, sources[i], fix(cut, source->offset),
                                   fix_all(cut, rank, source->shape.dims), fix_all(cut, rank, source->strides));
        copy.sources[i] = sources[i].node;
    }
    weft_call call;
    if (!weft_begin(&call, cut->excerpt, weft_op_name(node->op), 0, sources)) return;
    weft_value result = weft_finish(&call, copy);
    char name[16];
    snprintf(name, sizeof name, "%%%" PRIu32, number);
    if (!weft_op_table[node->op].destination) weft_output(cut->excerpt, name, result);
}

weft_graph *weft_graph_excerpt(const weft_graph *graph, weft_value value, const weft_symbol_range *ranges,
                               size_t range_count, weft_error *error)
{
    weft_node_info info;
    if (weft_graph_status(graph, error) != WEFT_OK) return NULL;
    if (!weft_describe_node(graph, value, &info) || !weft_op_computes(info.op)) {
        weft_fail(error, WEFT_INVALID, "an excerpt needs a node of the graph that computes something");
        return NULL;
    }
    int64_t *values = NULL;
    weft_status status = weft_evaluate_at(graph, ranges, range_count, &values, error);
    cutter cut = {graph, &graph->nodes.items[value.node], values, .excerpt = weft_graph_new()};
    if (status == WEFT_OK) add_node(&cut, value.node);
    weft_free(values);
    if (status == WEFT_OK && weft_graph_status(cut.excerpt, error) == WEFT_OK) return cut.excerpt;
    weft_graph_free(cut.excerpt);
    return NULL;
}
