/* The shape rules of the ops on images. */
#include "graph/ops.h"

/* The product of two such numbers, or of one and a size, is far from overflow. */
enum { MOST_IN_WINDOW = 1 << 20 };

static bool expect_images(weft_call *call, const weft_node *x, int rank)
{
    return weft_expect(call, x->type == WEFT_F32, "x must be F32") &&
           weft_expect(call, x->shape.rank == rank, "x has the wrong rank");
}

bool weft_expect_window(weft_call *call, const weft_window *window)
{
    bool in_range = true;
    for (int axis = 0; axis < 2; axis++) {
        const int32_t counts[] = {window->kernel[axis], window->stride[axis], window->dilation[axis]};
        for (size_t i = 0; i < WEFT_COUNT(counts); i++) in_range &= counts[i] > 0 && counts[i] <= MOST_IN_WINDOW;
        in_range &= window->padding[axis] >= 0 && window->padding[axis] <= MOST_IN_WINDOW;
    }
    return weft_expect(call, in_range, "a kernel, stride or dilation must be from 1 to 2^20, and a padding from 0");
}

/* Turns a height and a width into the window's places along them. */
static bool slide(weft_call *call, const weft_window *window, weft_dim sizes[2])
{
    if (!weft_expect_window(call, window)) return false;
    weft_graph *graph = call->graph;
    for (int axis = 0; axis < 2; axis++) {
        int64_t reach = (int64_t)window->dilation[axis] * (window->kernel[axis] - 1) + 1;
        weft_dim room = weft_dim_add(graph, sizes[axis], weft_fixed(2 * (int64_t)window->padding[axis] - reach));
        if (!weft_expect_order(call, weft_fixed(0), room, "the window is larger than the padded input")) return false;
        sizes[axis] = weft_dim_add(graph, weft_dim_div(graph, room, window->stride[axis]), weft_fixed(1));
    }
    return weft_graph_ok(graph);
}

static weft_dim patch_size(weft_graph *graph, const weft_window *window, weft_dim channels)
{
    return weft_dim_mul(graph, channels, weft_fixed((int64_t)window->kernel[0] * window->kernel[1]));
}

bool weft_patches_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = weft_node_at(call, node->sources[0]);
    const weft_dim *sizes = x->shape.dims;
    if (!expect_images(call, x, 4) ||
        !weft_expect(call, weft_is_kind(node->type, WEFT_FLOAT), "patches must be floats"))
        return false;
    node->shape = WEFT_SHAPE(sizes[0], sizes[2], sizes[3], patch_size(call->graph, &node->attributes.window, sizes[1]));
    return slide(call, &node->attributes.window, &node->shape.dims[1]);
}

bool weft_convolve_rule(weft_call *call, weft_node *node)
{
    static const char bad_bias[] = "the bias must be F32, with one for each output";
    const weft_node *x = weft_node_at(call, node->sources[0]), *weight = weft_node_at(call, node->sources[1]);
    const weft_node *bias = weft_node_at(call, node->sources[2]);
    if (!expect_images(call, x, 5) ||
        !weft_expect(call, weft_is_kind(weight->type, WEFT_FLOAT) && weight->shape.rank == 3,
                     "the weight must be floats") ||
        !weft_expect_equal(call, weight->shape.dims[0], x->shape.dims[1], "the groups differ") ||
        !weft_expect_equal(call, weight->shape.dims[2],
                           patch_size(call->graph, &node->attributes.window, x->shape.dims[2]),
                           "the weight does not match a patch"))
        return false;
    if (node->sources[2] && !(weft_expect(call, bias->type == WEFT_F32 && bias->shape.rank == 2, bad_bias) &&
                              weft_expect_equal(call, bias->shape.dims[0], weight->shape.dims[0], bad_bias) &&
                              weft_expect_equal(call, bias->shape.dims[1], weight->shape.dims[1], bad_bias)))
        return false;
    node->type = WEFT_F32;
    node->shape = x->shape;
    node->shape.dims[2] = weight->shape.dims[1];
    return slide(call, &node->attributes.window, &node->shape.dims[3]);
}

bool weft_pool_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = weft_node_at(call, node->sources[0]);
    weft_window window = weft_pooling_window(&node->attributes);
    node->type = WEFT_F32;
    node->shape = x->shape;
    return weft_expect(call, node->attributes.function < WEFT_POOLING_COUNT, "the pooling is unknown") &&
           expect_images(call, x, 4) && slide(call, &window, &node->shape.dims[2]);
}

/* The node comes with its shape. */
bool weft_resize_rule(weft_call *call, weft_node *node)
{
    static const char too_long[] = "positions on an axis do not fit I32";
    const weft_node *x = weft_node_at(call, node->sources[0]);
    int rank = node->shape.rank;
    node->type = WEFT_F32;
    if (!weft_expect(call, node->attributes.function < WEFT_FILTER_COUNT, "the filter is unknown") ||
        !weft_expect(call, rank >= 2, "it needs two axes") || !expect_images(call, x, rank))
        return false;
    for (int axis = 0; axis < rank - 2; axis++)
        weft_expect_equal(call, x->shape.dims[axis], node->shape.dims[axis], "the other axes differ");
    for (int axis = rank - 2; axis < rank; axis++) {
        weft_expect_order(call, weft_fixed(1), x->shape.dims[axis], "an axis is empty");
        weft_expect_order(call, x->shape.dims[axis], weft_fixed(INT32_MAX), too_long);
        weft_expect_order(call, node->shape.dims[axis], weft_fixed(INT32_MAX), too_long);
    }
    return weft_graph_ok(call->graph);
}
