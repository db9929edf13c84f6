/* A builder's expectations, the messages when they fail, and adding a node. */
#include "graph/call.h"

#include "graph/ops.h"
#include "graph/text.h"

bool weft_begin(weft_call *call, weft_graph *graph, const char *name, int required,
                const weft_value values[WEFT_MAX_SOURCES])
{
    *call = (weft_call){.graph = graph, .name = name};
    if (!weft_graph_ok(graph)) return false;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const char *problem = NULL;
        if (!values[i].node) problem = i < required ? "is missing: it is no value" : NULL;
        else if (values[i].graph != graph->identity || values[i].node >= graph->nodes.count)
            problem = "comes from another graph";
        if (problem) return weft_graph_fail(graph, WEFT_INVALID, "%s: operand %d %s", name, i + 1, problem);
        call->operands[i] = values[i].node;
    }
    return true;
}

static weft_text describe(const weft_call *call)
{
    const weft_graph *graph = call->graph;
    weft_text text = {0};
    weft_text_add(&text, "%s", call->name);
    if (call->label) weft_text_add(&text, " '%.200s'", call->label);
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        if (!call->operands[i]) continue;
        const weft_node *operand = weft_node_at(call, call->operands[i]);
        weft_text_add(&text, " %s %s ", i ? "and" : "of", weft_type_describe(operand->type)->name);
        weft_text_add_shape(&text, graph->symbols.items, graph->expressions.items, &operand->shape);
    }
    if (call->target) {
        weft_text_add(&text, call->operands[0] ? " to " : " of shape ");
        weft_text_add_shape(&text, graph->symbols.items, graph->expressions.items, call->target);
    }
    return text;
}

void weft_reject(weft_call *call, const char *why)
{
    if (!weft_graph_ok(call->graph)) return;
    weft_text text = describe(call);
    weft_graph_fail(call->graph, WEFT_INVALID, "%s: %s", text.characters, why);
}

typedef struct check_key {
    int64_t fields[4];
} check_key;

static check_key key_of(weft_dim guard, weft_dim value)
{
    return (check_key){{value.expression, value.constant, guard.expression, guard.constant}};
}

static bool has_check(const weft_graph *graph, check_key key)
{
    return weft_map_get(&graph->check_by_content, &key, sizeof key) != WEFT_MAP_ABSENT;
}

bool weft_add_check(weft_graph *graph, weft_dim guard, weft_dim value, const char *message)
{
    check_key key = key_of(guard, value);
    if (has_check(graph, key)) return true;
    if (graph->checks.count == WEFT_MOST_CHECKS)
        return weft_graph_fail(graph, WEFT_INVALID, "the graph leaves more than %d conditions to check at each run",
                               WEFT_MOST_CHECKS);
    if (WEFT_RESERVE(graph->checks, 1, &graph->error) != WEFT_OK) return false;
    char *copy = weft_copy_string(message, &graph->error);
    graph->checks.items[graph->checks.count++] = (weft_check){.value = value, .guard = guard, .message = copy};
    return copy && weft_map_put(&graph->check_by_content, &key, sizeof key, 0, &graph->error) == WEFT_OK;
}

static bool defer(weft_call *call, weft_dim guard, weft_dim value, const char *why)
{
    if (has_check(call->graph, key_of(guard, value))) return true;
    weft_text text = describe(call);
    char *message = weft_format_string(&call->graph->error, "%s: %s", text.characters, why);
    bool added = message && weft_add_check(call->graph, guard, value, message);
    weft_free(message);
    return added;
}

bool weft_expect_order_if(weft_call *call, weft_dim guard, weft_dim lesser, weft_dim greater, const char *why)
{
    weft_graph *graph = call->graph;
    weft_dim slack = weft_dim_sub(graph, greater, lesser);
    if (!weft_graph_ok(graph)) return false;
    weft_interval slack_bounds = weft_dim_bounds(slack, graph->bounds.items);
    weft_interval guard_bounds = weft_dim_bounds(guard, graph->bounds.items);
    if (slack_bounds.minimum >= 0 || guard_bounds.maximum <= 0) return true;
    if (guard_bounds.minimum <= 0) return defer(call, guard, slack, why);
    return weft_expect(call, slack_bounds.maximum >= 0, why) && defer(call, weft_fixed(1), slack, why);
}

bool weft_expect_order(weft_call *call, weft_dim lesser, weft_dim greater, const char *why)
{
    return weft_expect_order_if(call, weft_fixed(1), lesser, greater, why);
}

bool weft_expect_equal(weft_call *call, weft_dim a, weft_dim b, const char *why)
{
    if (weft_dim_equal(a, b)) return weft_graph_ok(call->graph);
    return weft_expect_order(call, a, b, why) && weft_expect_order(call, b, a, why);
}

bool weft_expect_multiple(weft_call *call, weft_dim dim, int64_t factor, const char *why)
{
    weft_dim rounded_down = weft_dim_mul(call->graph, weft_dim_div(call->graph, dim, factor), weft_fixed(factor));
    return weft_expect_order(call, dim, rounded_down, why);
}

bool weft_expect_shape(weft_call *call, const weft_shape *shape)
{
    if (!weft_expect(call, shape->rank >= 0 && shape->rank <= WEFT_MAX_RANK, "the rank must be from 0 to 6"))
        return false;
    for (int axis = 0; axis < shape->rank; axis++)
        if (!weft_accept_dim(call->graph, shape->dims[axis])) return false;
    call->target = shape;
    for (int axis = 0; axis < shape->rank; axis++)
        weft_expect_order(call, weft_fixed(0), shape->dims[axis], "a size is negative");
    return weft_graph_ok(call->graph);
}

bool weft_expect_axis(weft_call *call, uint32_t node, int *axis)
{
    int rank = weft_node_at(call, node)->shape.rank;
    if (*axis < -rank || *axis >= rank) {
        weft_text why = {0};
        weft_text_add(&why, "there is no axis %d", *axis);
        weft_reject(call, why.characters);
        return false;
    }
    if (*axis < 0) *axis += rank;
    return weft_graph_ok(call->graph);
}

static bool has_dense_rows(const weft_node *node)
{
    int last = node->shape.rank - 1;
    return last < 0 || weft_dim_is(node->strides[last], 1) || weft_dim_is(node->shape.dims[last], 1);
}

/* Spares the common case the writing of a message. */
static bool is_plainly_in_blocks(const weft_node *node, int64_t block_size)
{
    int last = node->shape.rank - 1;
    bool whole = last >= 0 && weft_dim_is(node->strides[last], 1);
    for (int i = 0; whole && i <= last + 1; i++) {
        weft_dim dim = i < last ? node->strides[i] : i == last ? node->shape.dims[last] : node->offset;
        whole = !dim.expression && dim.constant % block_size == 0;
    }
    return whole;
}

static bool expect_whole_blocks(weft_call *call, const weft_node *node)
{
    const weft_type_info *type = weft_type_describe(node->type);
    if (!weft_expect(call, type != NULL, "the type is unknown")) return false;
    if (type->block_size == 1 || is_plainly_in_blocks(node, type->block_size)) return true;
    weft_text why = {0};
    weft_text_add(&why, "%s must lie along the last axis in whole blocks of %d", type->name, (int)type->block_size);
    int last = node->shape.rank - 1;
    if (!weft_expect(call, last >= 0 && weft_dim_is(node->strides[last], 1), why.characters)) return false;
    weft_expect_multiple(call, node->shape.dims[last], type->block_size, why.characters);
    weft_expect_multiple(call, node->offset, type->block_size, why.characters);
    for (int axis = 0; axis < last; axis++)
        weft_expect_multiple(call, node->strides[axis], type->block_size, why.characters);
    return weft_graph_ok(call->graph);
}

/* Gives a node that its rule has accepted a place in the graph. */
static uint32_t append(weft_call *call, weft_node *node)
{
    weft_graph *graph = call->graph;
    uint32_t number = (uint32_t)graph->nodes.count;
    if (!weft_expect(call, number < INT32_MAX, "the graph has too many nodes")) return 0;
    node->layer = graph->layer;
    if (!node->origin) node->origin = number;
    if (!node->storage) node->storage = number;
    weft_dim elements = weft_fixed(1);
    for (int axis = node->shape.rank - 1; axis >= 0; axis--) {
        if (node->op != WEFT_OP_VIEW) node->strides[axis] = elements;
        elements = weft_dim_mul(graph, elements, node->shape.dims[axis]);
    }
    return expect_whole_blocks(call, node) && WEFT_APPEND(graph->nodes, *node, &graph->error) == WEFT_OK ? number : 0;
}

uint32_t weft_add_copy(weft_call *call, uint32_t source, weft_type type)
{
    weft_node node = {.op = WEFT_OP_COPY, .type = type, .sources = {source}};
    return weft_graph_ok(call->graph) && weft_op_table[node.op].rule(call, &node) ? append(call, &node) : 0;
}

uint32_t weft_add_node(weft_call *call, weft_node node)
{
    const weft_op_entry *entry = &weft_op_table[node.op];
    if (!weft_graph_ok(call->graph) || !entry->rule(call, &node)) return 0;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const weft_node *source = weft_node_at(call, node.sources[i]);
        if (entry->dense_rows & WEFT_SOURCE(i) && !has_dense_rows(source))
            node.sources[i] = weft_add_copy(call, node.sources[i], source->type);
    }
    uint32_t number = append(call, &node);
    if (number && entry->destination)
        call->graph->nodes.items[weft_node_at(call, node.sources[entry->destination])->origin].writer = number;
    return number;
}
