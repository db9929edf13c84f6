/* The builders and shape rules of the ops that ranks run together. */
#include "graph/ops.h"

bool weft_all_reduce_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = weft_node_at(call, node->sources[0]);
    node->type = WEFT_F32;
    node->shape = x->shape;
    return weft_expect(call, x->type == WEFT_F32, "it takes only F32") &&
           weft_expect(call, weft_node_is_dense(call->graph, x), "its operand must be dense");
}

/* The node comes with a shape whose last size is the total. */
bool weft_all_gather_rule(weft_call *call, weft_node *node)
{
    weft_dim total = node->shape.dims[node->shape.rank - 1];
    if (!weft_all_reduce_rule(call, node) || !weft_expect(call, node->shape.rank > 0, "a scalar has no axis") ||
        !weft_expect(call, node->attributes.unit > 0, "the unit must be positive"))
        return false;
    weft_dim *last = &node->shape.dims[node->shape.rank - 1];
    if (!weft_expect_order(call, *last, total, "the share is larger than the total")) return false;
    *last = total;
    return true;
}

static weft_value finish_dense(weft_call *call, weft_node node)
{
    const weft_node *x = weft_node_at(call, call->operands[0]);
    bool is_dense = weft_node_is_dense(call->graph, x);
    node.sources[0] = is_dense ? call->operands[0] : weft_add_copy(call, call->operands[0], x->type);
    return weft_finish(call, node);
}

weft_value weft_all_reduce(weft_graph *graph, weft_value x)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "all_reduce", 1, x)) return WEFT_NO_VALUE;
    return finish_dense(&call, (weft_node){.op = WEFT_OP_ALL_REDUCE});
}

weft_value weft_all_gather(weft_graph *graph, weft_value x, weft_dim total, int32_t unit)
{
    weft_call call;
    weft_shape shape = WEFT_SHAPE(total);
    if (!WEFT_BEGIN(&call, graph, "all_gather", 1, x) || !weft_expect_shape(&call, &shape)) return WEFT_NO_VALUE;
    return finish_dense(&call, (weft_node){.op = WEFT_OP_ALL_GATHER, .shape = shape, .attributes.unit = unit});
}
