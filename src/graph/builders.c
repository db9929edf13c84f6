/* Builders of the ops that compute. Each brings its operands to the one form that its op's rule accepts. */
#include "base/error.h"
#include "graph/ops.h"

/* A node whose sources are the call's operands. */
static weft_node node_of(const weft_call *call, weft_op op, weft_attributes attributes)
{
    weft_node node = {.op = op, .attributes = attributes};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) node.sources[i] = call->operands[i];
    return node;
}

#define NO_ATTRIBUTES ((weft_attributes){.bits = {0}})
#define FUNCTION(chosen) ((weft_attributes){.function = (uint32_t)(chosen)})

weft_value weft_full(weft_graph *graph, weft_type type, weft_shape shape, double value)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "full", 0, WEFT_NO_VALUE) || !weft_expect_shape(&call, &shape)) return WEFT_NO_VALUE;
    return weft_finish(&call, (weft_node){.op = WEFT_OP_FILL, .type = type, .shape = shape, .attributes.value = value});
}

weft_value weft_arange(weft_graph *graph, weft_type type, weft_dim first, weft_dim count)
{
    weft_call call;
    weft_shape shape = WEFT_SHAPE(count);
    if (!WEFT_BEGIN(&call, graph, "arange", 0, WEFT_NO_VALUE) || !weft_expect_shape(&call, &shape))
        return WEFT_NO_VALUE;
    return weft_finish(&call,
                       (weft_node){.op = WEFT_OP_ARANGE, .type = type, .shape = shape, .attributes.first = first});
}

weft_value weft_cast(weft_graph *graph, weft_value x, weft_type type)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "cast", 1, x)) return WEFT_NO_VALUE;
    return weft_value_of(&call, weft_add_copy(&call, x.node, type));
}

weft_value weft_concat(weft_graph *graph, weft_value a, weft_value b, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "concat", 2, a, b) || !weft_expect_axis(&call, a.node, &axis)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_CONCAT, (weft_attributes){.axis = axis}));
}

weft_value weft_gather_rows(weft_graph *graph, weft_value table, weft_value indices)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "gather_rows", 2, table, indices)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_GATHER_ROWS, NO_ATTRIBUTES));
}

/* Runs an op of the last axis along any other. */
static weft_value finish_along(weft_call *call, weft_node node, int axis)
{
    if (!weft_expect_axis(call, node.sources[0], &axis)) return WEFT_NO_VALUE;
    int rank = weft_node_at(call, node.sources[0])->shape.rank;
    for (int i = 0; node.sources[i]; i++)
        if (weft_expect(call, weft_node_at(call, node.sources[i])->shape.rank == rank, "the ranks differ"))
            node.sources[i] = weft_add_axis_move(call, node.sources[i], axis, rank - 1);
    uint32_t result = weft_add_node(call, node);
    if (weft_node_at(call, result)->shape.rank == rank) result = weft_add_axis_move(call, result, rank - 1, axis);
    return weft_value_of(call, result);
}

weft_value weft_gather(weft_graph *graph, weft_value x, weft_value indices, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "gather", 2, x, indices)) return WEFT_NO_VALUE;
    return finish_along(&call, node_of(&call, WEFT_OP_GATHER, NO_ATTRIBUTES), axis);
}

weft_value weft_reduce(weft_graph *graph, weft_reduction reduction, weft_value x, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "reduce", 1, x)) return WEFT_NO_VALUE;
    return finish_along(&call, node_of(&call, WEFT_OP_REDUCE, FUNCTION(reduction)), axis);
}

weft_value weft_argmax(weft_graph *graph, weft_value x, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "argmax", 1, x)) return WEFT_NO_VALUE;
    return finish_along(&call, node_of(&call, WEFT_OP_ARGMAX, NO_ATTRIBUTES), axis);
}

weft_value weft_top_k(weft_graph *graph, weft_value x, weft_dim k, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "top_k", 1, x)) return WEFT_NO_VALUE;
    return finish_along(&call, (weft_node){.op = WEFT_OP_TOP_K, .sources = {x.node}, .shape = WEFT_SHAPE(k)}, axis);
}

weft_value weft_softmax(weft_graph *graph, weft_value x, int axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "softmax", 1, x)) return WEFT_NO_VALUE;
    return finish_along(&call, node_of(&call, WEFT_OP_SOFTMAX, NO_ATTRIBUTES), axis);
}

weft_value weft_unary(weft_graph *graph, weft_unary_function function, weft_value x)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, weft_operation_name(WEFT_OP_UNARY, (uint32_t)function), 1, x)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_UNARY, FUNCTION(function)));
}

weft_value weft_relu(weft_graph *graph, weft_value x)
{
    return weft_unary(graph, WEFT_RELU, x);
}

weft_value weft_silu(weft_graph *graph, weft_value x)
{
    return weft_unary(graph, WEFT_SILU, x);
}

weft_value weft_gelu(weft_graph *graph, weft_value x)
{
    return weft_unary(graph, WEFT_GELU, x);
}

static weft_value finish_broadcast(weft_call *call, weft_node node)
{
    weft_shape shape = WEFT_SCALAR_SHAPE;
    for (int i = 0; node.sources[i]; i++)
        shape = weft_broadcast_shapes(shape, weft_node_at(call, node.sources[i])->shape);
    for (int i = 0; node.sources[i]; i++) node.sources[i] = weft_add_broadcast(call, node.sources[i], shape);
    return weft_finish(call, node);
}

weft_value weft_binary(weft_graph *graph, weft_binary_function function, weft_value a, weft_value b)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, weft_operation_name(WEFT_OP_BINARY, (uint32_t)function), 2, a, b))
        return WEFT_NO_VALUE;
    return finish_broadcast(&call, node_of(&call, WEFT_OP_BINARY, FUNCTION(function)));
}

weft_value weft_add(weft_graph *graph, weft_value a, weft_value b)
{
    return weft_binary(graph, WEFT_ADD, a, b);
}

weft_value weft_sub(weft_graph *graph, weft_value a, weft_value b)
{
    return weft_binary(graph, WEFT_SUB, a, b);
}

weft_value weft_mul(weft_graph *graph, weft_value a, weft_value b)
{
    return weft_binary(graph, WEFT_MUL, a, b);
}

weft_value weft_div(weft_graph *graph, weft_value a, weft_value b)
{
    return weft_binary(graph, WEFT_DIV, a, b);
}

static weft_value with_number(weft_graph *graph, const char *name, weft_binary_function function, weft_value x,
                              double number)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, name, 1, x)) return WEFT_NO_VALUE;
    weft_node node = node_of(&call, WEFT_OP_BINARY, FUNCTION(function));
    node.sources[1] = weft_add_node(
        &call, (weft_node){.op = WEFT_OP_FILL, .type = weft_type_of(graph, x), .attributes.value = number});
    return finish_broadcast(&call, node);
}

weft_value weft_scale(weft_graph *graph, weft_value x, double factor)
{
    return with_number(graph, "scale", WEFT_MUL, x, factor);
}

weft_value weft_clamp(weft_graph *graph, weft_value x, double minimum, double maximum)
{
    return with_number(graph, "clamp", WEFT_MINIMUM, with_number(graph, "clamp", WEFT_MAXIMUM, x, minimum), maximum);
}

weft_value weft_select(weft_graph *graph, weft_value condition, weft_value a, weft_value b)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "select", 3, condition, a, b)) return WEFT_NO_VALUE;
    return finish_broadcast(&call, node_of(&call, WEFT_OP_SELECT, NO_ATTRIBUTES));
}

weft_value weft_rms_norm(weft_graph *graph, weft_value x, weft_value weight, float epsilon)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "rms_norm", 1, x, weight)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_RMS_NORM, (weft_attributes){.epsilon = epsilon}));
}

weft_value weft_layer_norm(weft_graph *graph, weft_value x, weft_value weight, weft_value bias, float epsilon)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "layer_norm", 1, x, weight, bias)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_LAYER_NORM, (weft_attributes){.epsilon = epsilon}));
}

static weft_shape batch_of(weft_shape matrices)
{
    matrices.rank -= 2;
    return matrices;
}

static uint32_t broadcast_batch(weft_call *call, uint32_t matrices, weft_shape batch)
{
    const weft_shape *shape = &weft_node_at(call, matrices)->shape;
    if (!weft_graph_ok(call->graph)) return 0;
    batch.dims[batch.rank++] = shape->dims[shape->rank - 2];
    batch.dims[batch.rank++] = shape->dims[shape->rank - 1];
    return weft_add_broadcast(call, matrices, batch);
}

static weft_value finish_linear(weft_call *call, uint32_t x, uint32_t weight)
{
    weft_shape x_shape = weft_node_at(call, x)->shape;
    weft_shape weight_shape = weft_node_at(call, weight)->shape;
    if (weight_shape.rank > 2 && weft_expect(call, x_shape.rank >= 2, "a batch of weights needs a matrix")) {
        weft_shape batch = weft_broadcast_shapes(batch_of(x_shape), batch_of(weight_shape));
        x = broadcast_batch(call, x, batch);
        weight = broadcast_batch(call, weight, batch);
    }
    return weft_finish(call, (weft_node){.op = WEFT_OP_LINEAR, .sources = {x, weight}});
}

weft_value weft_linear(weft_graph *graph, weft_value x, weft_value weight)
{
    weft_call call;
    return WEFT_BEGIN(&call, graph, "linear", 2, x, weight) ? finish_linear(&call, x.node, weight.node) : WEFT_NO_VALUE;
}

weft_value weft_expert_linear(weft_graph *graph, weft_value x, weft_value weights, weft_value indices)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "expert_linear", 3, x, weights, indices)) return WEFT_NO_VALUE;
    weft_node node = node_of(&call, WEFT_OP_EXPERT_LINEAR, NO_ATTRIBUTES);
    weft_shape shape = weft_shape_of(graph, x), chosen = weft_shape_of(graph, indices);
    if (shape.rank == 3 && chosen.rank == 2 && weft_dim_is(shape.dims[1], 1)) {
        shape.dims[1] = chosen.dims[1];
        node.sources[0] = weft_add_broadcast(&call, x.node, shape);
    }
    return weft_finish(&call, node);
}

weft_value weft_matmul(weft_graph *graph, weft_value a, weft_value b)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "matmul", 2, a, b)) return WEFT_NO_VALUE;
    for (int i = 0; i < 2; i++) {
        const weft_node *operand = weft_node_at(&call, call.operands[i]);
        if (!weft_expect(&call, operand->shape.rank >= 2, "it takes matrices, of rank 2 or more") ||
            !weft_expect(&call, weft_is_kind(operand->type, WEFT_FLOAT), "it takes only floats"))
            return WEFT_NO_VALUE;
    }
    int last = weft_shape_of(graph, b).rank - 1;
    uint32_t x = weft_type_of(graph, a) == WEFT_F32 ? a.node : weft_add_copy(&call, a.node, WEFT_F32);
    return finish_linear(&call, x, weft_add_transpose(&call, b.node, last - 1, last));
}

weft_value weft_rope(weft_graph *graph, weft_value x, weft_value cosines, weft_value sines, weft_rope_pairing pairing)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "rope", 3, x, cosines, sines)) return WEFT_NO_VALUE;
    return weft_finish(&call, node_of(&call, WEFT_OP_ROPE, FUNCTION(pairing)));
}

static uint32_t as_pages(weft_call *call, uint32_t cache)
{
    weft_shape shape = weft_node_at(call, cache)->shape;
    if (shape.rank != 3) return cache;
    return weft_add_broadcast(call, cache, WEFT_SHAPE(weft_fixed(1), shape.dims[0], shape.dims[1], shape.dims[2]));
}

weft_value weft_attention(weft_graph *graph, weft_value queries, weft_value keys, weft_value values, weft_value ranges,
                          const weft_attention_options *options)
{
    weft_attention_options full = {0};
    weft_call call;
    if (!weft_graph_ok(graph) || weft_read_options(&full, sizeof full, options, &graph->error) != WEFT_OK ||
        !WEFT_BEGIN(&call, graph, "attention", 4, queries, keys, values, ranges, full.pages, full.mask, full.sinks,
                    full.slopes, full.positions))
        return WEFT_NO_VALUE;
    weft_node node = node_of(&call, WEFT_OP_ATTENTION, (weft_attributes){.attention = {full.scale, full.softcap}});
    node.sources[1] = as_pages(&call, keys.node);
    node.sources[2] = as_pages(&call, values.node);
    return weft_finish(&call, node);
}
