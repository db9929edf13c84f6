/* One call of a builder: what it expects of its operands, and the nodes that it adds.
 *
 * Every function here does nothing once the graph has failed, and gives false, 0 or no value. */
#ifndef WEFT_GRAPH_CALL_H
#define WEFT_GRAPH_CALL_H

#include "graph/dims.h"

/* A mistake is told as "NAME of OPERANDS: WHY", in the caller's terms rather than those of the nodes in between. */
typedef struct weft_call {
    weft_graph *graph;
    const char *name;
    const char *label;        /* the name that the caller gave to a value, if any */
    const weft_shape *target; /* the shape that the caller asked for, if any */
    uint32_t operands[WEFT_MAX_SOURCES];
} weft_call;

/* Starts a call on some values, of which the first `required` must be present. */
#define WEFT_BEGIN(call, graph, name, required, ...)                                                                   \
    weft_begin(call, graph, name, required, (const weft_value[WEFT_MAX_SOURCES]){__VA_ARGS__})

bool weft_begin(weft_call *call, weft_graph *graph, const char *name, int required,
                const weft_value values[WEFT_MAX_SOURCES]);

/* The pointer is good until a node is added. */
static inline const weft_node *weft_node_at(const weft_call *call, uint32_t node)
{
    return &call->graph->nodes.items[node];
}

static inline weft_value weft_value_of(const weft_call *call, uint32_t node)
{
    return weft_graph_ok(call->graph) ? (weft_value){node, call->graph->identity} : WEFT_NO_VALUE;
}

void weft_reject(weft_call *call, const char *why);

static inline bool weft_expect(weft_call *call, bool condition, const char *why)
{
    if (!condition) weft_reject(call, why);
    return condition && weft_graph_ok(call->graph);
}

/* These fail now if they can never hold, and leave a check for each run if they only might. */
bool weft_expect_order_if(weft_call *call, weft_dim guard, weft_dim lesser, weft_dim greater, const char *why);
bool weft_expect_order(weft_call *call, weft_dim lesser, weft_dim greater, const char *why);
bool weft_expect_equal(weft_call *call, weft_dim a, weft_dim b, const char *why);
bool weft_expect_multiple(weft_call *call, weft_dim dim, int64_t factor, const char *why);

/* Checks a shape from the caller, and names it in later messages. */
bool weft_expect_shape(weft_call *call, const weft_shape *shape);

/* Checks an axis of `node`, and makes it count from the front. */
bool weft_expect_axis(weft_call *call, uint32_t node, int *axis);

/* Checks a view's offset and strides, whatever they are, against the memory of its source. */
bool weft_expect_view_inside(weft_call *call, const weft_node *view);

/* Adds a node, given its op, sources, attributes and whatever its shape rule does not fill in. Sources that the op
 * needs in dense rows are copied first if they are not. */
uint32_t weft_add_node(weft_call *call, weft_node node);
uint32_t weft_add_copy(weft_call *call, uint32_t source, weft_type type);

/* Adds the node whose result the builder returns. */
static inline weft_value weft_finish(weft_call *call, weft_node node)
{
    return weft_value_of(call, weft_add_node(call, node));
}

/* Views for the builders' own use. */
uint32_t weft_add_broadcast(weft_call *call, uint32_t source, weft_shape shape);
uint32_t weft_add_transpose(weft_call *call, uint32_t source, int axis, int other_axis);
/* Moves one axis, and keeps the order of the others. */
uint32_t weft_add_axis_move(weft_call *call, uint32_t source, int from, int to);

/* The shape that two shapes broadcast to, if they do; weft_add_broadcast checks that. */
weft_shape weft_broadcast_shapes(weft_shape a, weft_shape b);

#endif
