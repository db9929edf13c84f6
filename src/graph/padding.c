/* Padding, which is no op of its own: the margins are views or small gathers, joined to what they surround. */
#include "graph/ops.h"

weft_value weft_reverse(weft_graph *graph, weft_value x, int axis)
{
    weft_shape shape = weft_shape_of(graph, x), column = {.rank = shape.rank - axis, .dims = {shape.dims[axis]}};
    if (!weft_graph_ok(graph) || weft_dim_is(shape.dims[axis], 1)) return x;
    for (int i = 1; i < column.rank; i++) column.dims[i] = weft_fixed(1);
    weft_value rising =
        weft_arange(graph, WEFT_I32, weft_dim_sub(graph, weft_fixed(1), column.dims[0]), column.dims[0]);
    weft_value falling = weft_reshape(graph, weft_scale(graph, rising, -1), column);
    return weft_gather(graph, x, weft_broadcast(graph, falling, shape), axis);
}

/* `count` elements of an axis, from `skipped` after its start or up to as many before its end. */
static weft_value end_of(weft_graph *graph, weft_value x, int axis, bool last, int64_t skipped, weft_dim count)
{
    weft_dim near = weft_fixed(skipped), far = weft_dim_add(graph, near, count);
    weft_dim size = weft_shape_of(graph, x).dims[axis];
    return last ? weft_slice(graph, x, axis, weft_dim_sub(graph, size, far), weft_dim_sub(graph, size, near))
                : weft_slice(graph, x, axis, near, far);
}

static weft_value margin(weft_call *call, weft_padding padding, weft_value x, int axis, bool is_after, weft_dim count)
{
    static const char too_wide[] = "the axis is too short for this padding";
    weft_graph *graph = call->graph;
    weft_shape shape = weft_shape_of(graph, x);
    weft_dim size = shape.dims[axis];
    shape.dims[axis] = count;
    switch (padding) {
    case WEFT_PAD_ZEROS:
        return weft_broadcast(graph, weft_full(graph, weft_type_of(graph, x), WEFT_SCALAR_SHAPE, 0), shape);
    case WEFT_PAD_EDGE:
        weft_expect_order(call, weft_fixed(1), size, too_wide);
        return weft_broadcast(graph, end_of(graph, x, axis, is_after, 0, weft_fixed(1)), shape);
    case WEFT_PAD_REFLECT:
        weft_expect_order(call, weft_dim_add(graph, count, weft_fixed(1)), size, too_wide);
        return weft_reverse(graph, end_of(graph, x, axis, is_after, 1, count), axis);
    default: weft_expect_order(call, count, size, too_wide); return end_of(graph, x, axis, !is_after, 0, count);
    }
}

weft_value weft_pad(weft_graph *graph, weft_padding padding, weft_value x, int axis, weft_dim before, weft_dim after)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "pad", 1, x) || !weft_expect_axis(&call, x.node, &axis) ||
        !weft_expect(&call, (unsigned)padding < WEFT_PADDING_COUNT, "the padding is unknown") ||
        !weft_expect(&call, !weft_is_kind(weft_type_of(graph, x), WEFT_QUANTIZED),
                     "it takes floats or integers, not a quantized type") ||
        !weft_expect_order(&call, weft_fixed(0), before, "a padding is negative") ||
        !weft_expect_order(&call, weft_fixed(0), after, "a padding is negative"))
        return WEFT_NO_VALUE;
    weft_value y = x;
    if (!weft_dim_is(before, 0)) y = weft_concat(graph, margin(&call, padding, x, axis, false, before), y, axis);
    if (!weft_dim_is(after, 0)) y = weft_concat(graph, y, margin(&call, padding, x, axis, true, after), axis);
    return y;
}
