/* Builders of views. */
#include "graph/call.h"

/* A view that starts out equal to `source`. */
static weft_node view_of(const weft_call *call, uint32_t source)
{
    const weft_node *x = weft_node_at(call, source);
    weft_node view = {.op = WEFT_OP_VIEW, .sources = {source}, .origin = x->origin, .shape = x->shape};
    view.offset = x->offset;
    for (int axis = 0; axis < x->shape.rank; axis++) view.strides[axis] = x->strides[axis];
    return view;
}

static uint32_t add_view(weft_call *call, weft_node view)
{
    for (int axis = view.shape.rank; axis < WEFT_MAX_RANK; axis++)
        view.shape.dims[axis] = view.strides[axis] = weft_fixed(0);
    return weft_nodes_coincide(&view, weft_node_at(call, view.sources[0])) ? view.sources[0]
                                                                           : weft_add_node(call, view);
}

bool weft_expect_view_inside(weft_call *call, const weft_node *view)
{
    static const char outside[] = "it reaches outside the memory that it views";
    weft_graph *graph = call->graph;
    weft_dim end = weft_dim_add(graph, view->offset, weft_fixed(1));
    for (int axis = 0; axis < view->shape.rank; axis++) {
        weft_expect_order(call, weft_fixed(0), view->strides[axis], "a stride is negative");
        weft_dim steps = weft_dim_sub(graph, view->shape.dims[axis], weft_fixed(1));
        end = weft_dim_add(graph, end, weft_dim_mul(graph, steps, view->strides[axis]));
    }
    const weft_shape *whole = &weft_node_at(call, weft_node_at(call, view->sources[0])->origin)->shape;
    weft_dim elements = weft_dim_product(graph, view->shape.dims, 0, view->shape.rank);
    return weft_expect_order_if(call, elements, weft_fixed(0), view->offset, outside) &&
           weft_expect_order_if(call, elements, end, weft_dim_product(graph, whole->dims, 0, whole->rank), outside);
}

weft_value weft_view(weft_graph *graph, weft_value x, weft_dim offset, weft_shape shape, weft_shape strides)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "view", 1, x) || !weft_expect_shape(&call, &shape) ||
        !weft_expect(&call, strides.rank == shape.rank, "each axis needs one stride"))
        return WEFT_NO_VALUE;
    weft_node view = view_of(&call, x.node);
    view.shape = shape;
    view.offset = weft_dim_add(graph, view.offset, offset);
    for (int axis = 0; axis < shape.rank; axis++) view.strides[axis] = strides.dims[axis];
    return weft_expect_view_inside(&call, &view) ? weft_value_of(&call, add_view(&call, view)) : WEFT_NO_VALUE;
}

/* Finds strides for `view`, which holds a new shape for x's elements. Axes are matched from the last, in runs of equal
 * size; each run of x must be evenly spaced. */
static bool find_strides(weft_graph *graph, const weft_node *x, weft_node *view)
{
    int old_axis = x->shape.rank - 1;
    int new_axis = view->shape.rank - 1;
    weft_dim stride = weft_fixed(1);
    while (new_axis >= 0) {
        /* The longest evenly spaced run of x from here. */
        weft_dim old_size = weft_fixed(1);
        for (bool first = true; old_axis >= 0; old_axis--) {
            if (weft_dim_is(x->shape.dims[old_axis], 1)) continue;
            if (first) stride = x->strides[old_axis];
            else if (!weft_dim_is_product(graph, x->strides[old_axis], old_size, stride)) break;
            first = false;
            old_size = weft_dim_mul(graph, old_size, x->shape.dims[old_axis]);
        }
        /* The last run takes all the axes that are left, since the totals are known to agree. */
        weft_dim new_size = weft_fixed(1);
        for (; new_axis >= 0 && (old_axis < 0 || !weft_dim_equal(new_size, old_size)); new_axis--) {
            view->strides[new_axis] = weft_dim_mul(graph, new_size, stride);
            new_size = weft_dim_mul(graph, new_size, view->shape.dims[new_axis]);
        }
        if (old_axis >= 0 && !weft_dim_equal(new_size, old_size)) return false;
    }
    return true;
}

static uint32_t add_reshape(weft_call *call, uint32_t source, weft_shape shape)
{
    weft_graph *graph = call->graph;
    const weft_node *x = weft_node_at(call, source);
    if (!weft_expect_equal(call, weft_dim_product(graph, x->shape.dims, 0, x->shape.rank),
                           weft_dim_product(graph, shape.dims, 0, shape.rank), "the numbers of elements differ"))
        return 0;
    weft_node view = view_of(call, source);
    view.shape = shape;
    if (!find_strides(graph, x, &view)) {
        view = view_of(call, weft_add_copy(call, source, x->type));
        view.shape = shape;
        find_strides(graph, weft_node_at(call, view.sources[0]), &view);
    }
    return add_view(call, view);
}

weft_value weft_reshape(weft_graph *graph, weft_value x, weft_shape shape)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "reshape", 1, x) || !weft_expect_shape(&call, &shape)) return WEFT_NO_VALUE;
    return weft_value_of(&call, add_reshape(&call, x.node, shape));
}

static uint32_t add_permutation(weft_call *call, uint32_t source, const int *axes)
{
    const weft_node *x = weft_node_at(call, source);
    weft_node view = view_of(call, source);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        view.shape.dims[axis] = x->shape.dims[axes[axis]];
        view.strides[axis] = x->strides[axes[axis]];
    }
    return add_view(call, view);
}

weft_value weft_permute(weft_graph *graph, weft_value x, const int *axes, int axis_count)
{
    static const char why[] = "each axis must be named exactly once";
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "permute", 1, x) ||
        !weft_expect(&call, axis_count == weft_node_at(&call, x.node)->shape.rank && (axes || !axis_count), why))
        return WEFT_NO_VALUE;
    int order[WEFT_MAX_RANK] = {0};
    bool named[WEFT_MAX_RANK] = {false};
    for (int i = 0; i < axis_count; i++) {
        order[i] = axes[i];
        if (!weft_expect_axis(&call, x.node, &order[i]) || !weft_expect(&call, !named[order[i]], why))
            return WEFT_NO_VALUE;
        named[order[i]] = true;
    }
    return weft_value_of(&call, add_permutation(&call, x.node, order));
}

uint32_t weft_add_transpose(weft_call *call, uint32_t source, int axis, int other_axis)
{
    int order[WEFT_MAX_RANK] = {0, 1, 2, 3, 4, 5};
    order[axis] = other_axis;
    order[other_axis] = axis;
    return add_permutation(call, source, order);
}

uint32_t weft_add_axis_move(weft_call *call, uint32_t source, int from, int to)
{
    int order[WEFT_MAX_RANK];
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        int among_others = axis - (axis > to);
        order[axis] = axis == to ? from : among_others + (among_others >= from);
    }
    return add_permutation(call, source, order);
}

weft_value weft_transpose(weft_graph *graph, weft_value x, int axis, int other_axis)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "transpose", 1, x) || !weft_expect_axis(&call, x.node, &axis) ||
        !weft_expect_axis(&call, x.node, &other_axis))
        return WEFT_NO_VALUE;
    return weft_value_of(&call, weft_add_transpose(&call, x.node, axis, other_axis));
}

weft_value weft_slice(weft_graph *graph, weft_value x, int axis, weft_dim begin, weft_dim end)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "slice", 1, x) || !weft_expect_axis(&call, x.node, &axis)) return WEFT_NO_VALUE;
    weft_node view = view_of(&call, x.node);
    weft_expect_order(&call, weft_fixed(0), begin, "it begins outside the axis");
    weft_expect_order(&call, begin, end, "it ends before it begins");
    weft_expect_order(&call, end, view.shape.dims[axis], "it ends outside the axis");
    view.shape.dims[axis] = weft_dim_sub(graph, end, begin);
    view.offset = weft_dim_add(graph, view.offset, weft_dim_mul(graph, begin, view.strides[axis]));
    return weft_value_of(&call, add_view(&call, view));
}

weft_shape weft_broadcast_shapes(weft_shape a, weft_shape b)
{
    weft_shape result = a.rank >= b.rank ? a : b;
    const weft_shape *shorter = a.rank >= b.rank ? &b : &a;
    for (int back = 1; back <= shorter->rank; back++)
        if (weft_dim_is(result.dims[result.rank - back], 1))
            result.dims[result.rank - back] = shorter->dims[shorter->rank - back];
    return result;
}

uint32_t weft_add_broadcast(weft_call *call, uint32_t source, weft_shape shape)
{
    static const char why[] = "the shapes do not broadcast";
    const weft_node *x = weft_node_at(call, source);
    int added = shape.rank - x->shape.rank;
    if (!weft_expect(call, added >= 0, why)) return 0;
    weft_node view = view_of(call, source);
    view.shape = shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        bool repeats = axis < added || weft_dim_is(x->shape.dims[axis - added], 1);
        view.strides[axis] = repeats ? weft_fixed(0) : x->strides[axis - added];
        if (!repeats) weft_expect_equal(call, x->shape.dims[axis - added], shape.dims[axis], why);
    }
    return add_view(call, view);
}

weft_value weft_broadcast(weft_graph *graph, weft_value x, weft_shape shape)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "broadcast", 1, x) || !weft_expect_shape(&call, &shape)) return WEFT_NO_VALUE;
    return weft_value_of(&call, weft_add_broadcast(&call, x.node, shape));
}
