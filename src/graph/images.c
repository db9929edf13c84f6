/* Builders of the ops on images. A signal goes through them as an image of one row. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/ops.h"

/* A call on a signal or an image. */
typedef struct sweep {
    weft_call call;
    bool is_signal;
    weft_value image;
    weft_window window;
} sweep;

static weft_value as_image(weft_graph *graph, weft_value x)
{
    weft_shape shape = weft_shape_of(graph, x);
    const weft_dim *sizes = shape.dims;
    return shape.rank == 3 ? weft_reshape(graph, x, WEFT_SHAPE(sizes[0], sizes[1], weft_fixed(1), sizes[2])) : x;
}

/* Fills in all but the call, which has begun. The kernel is that of `weight`, if there is one. */
static bool begin_sweep(sweep *own, weft_value x, weft_value weight, const weft_window_options *options)
{
    weft_call *call = &own->call;
    weft_graph *graph = call->graph;
    weft_window_options full = {0};
    weft_shape kernel = weight.node ? weft_shape_of(graph, weight) : WEFT_SCALAR_SHAPE;
    int rank = weft_shape_of(graph, x).rank;
    if (weft_read_options(&full, sizeof full, options, &graph->error) != WEFT_OK ||
        !weft_expect(call, weft_type_of(graph, x) == WEFT_F32 && (rank == 3 || rank == 4),
                     "x must be F32 [batch, channels, length] or [batch, channels, height, width]") ||
        (weight.node && !weft_expect(call, kernel.rank == rank && weft_is_kind(weft_type_of(graph, weight), WEFT_FLOAT),
                                     "the weight must be floats, of x's rank")))
        return false;
    for (int axis = 0; axis < kernel.rank; axis++) {
        if (!weft_expect(call, !kernel.dims[axis].expression, "the weight's sizes must be constants")) return false;
        if (axis >= 2) full.kernel[axis - 2] = (int32_t)weft_min(kernel.dims[axis].constant, INT32_MAX);
    }
    own->is_signal = rank == 3;
    own->image = as_image(graph, x);
    own->window = (weft_window){{1, 1}, {1, 1}, {0, 0}, {1, 1}};
    for (int given = 0, axis = own->is_signal; axis < 2; given++, axis++) {
        own->window.kernel[axis] = full.kernel[given];
        own->window.padding[axis] = full.padding[given];
        if (full.stride[given]) own->window.stride[axis] = full.stride[given];
        if (full.dilation[given]) own->window.dilation[axis] = full.dilation[given];
    }
    return weft_expect_window(call, &own->window);
}

static bool expect_no_dilation(sweep *own)
{
    return weft_expect(&own->call, own->window.dilation[0] == 1 && own->window.dilation[1] == 1,
                       "it takes no dilation");
}

/* Gives y that shape of rank 4, less the axis of the height if the call is on a signal. */
static weft_value end_sweep(const sweep *own, weft_value y, weft_shape shape, int height_axis)
{
    if (own->is_signal) {
        for (int axis = height_axis; axis < shape.rank; axis++) shape.dims[axis] = shape.dims[axis + 1];
        shape.rank--;
    }
    return weft_reshape(own->call.graph, y, shape);
}

weft_value weft_patches(weft_graph *graph, weft_value x, weft_type type, const weft_window_options *options)
{
    sweep own;
    if (!WEFT_BEGIN(&own.call, graph, "patches", 1, x) || !begin_sweep(&own, x, WEFT_NO_VALUE, options))
        return WEFT_NO_VALUE;
    weft_node node = {
        .op = WEFT_OP_PATCHES, .type = type, .sources = {own.image.node}, .attributes.window = own.window};
    weft_value y = weft_finish(&own.call, node);
    return end_sweep(&own, y, weft_shape_of(graph, y), 1);
}

weft_value weft_pool_windows(weft_graph *graph, weft_pooling pooling, weft_value x, const weft_window_options *options)
{
    sweep own;
    if (!WEFT_BEGIN(&own.call, graph, "pool_windows", 1, x) || !begin_sweep(&own, x, WEFT_NO_VALUE, options) ||
        !expect_no_dilation(&own))
        return WEFT_NO_VALUE;
    weft_node node = {.op = WEFT_OP_POOL, .sources = {own.image.node}, .attributes.pool.function = (uint32_t)pooling};
    for (int axis = 0; axis < 2; axis++) {
        node.attributes.pool.kernel[axis] = own.window.kernel[axis];
        node.attributes.pool.stride[axis] = own.window.stride[axis];
        node.attributes.pool.padding[axis] = own.window.padding[axis];
    }
    weft_value y = weft_finish(&own.call, node);
    return end_sweep(&own, y, weft_shape_of(graph, y), 2);
}

/* Gives [batch, groups, outputs of one, height, width]. */
static weft_value convolve_groups(sweep *own, int64_t groups, weft_value weight, weft_value bias)
{
    weft_graph *graph = own->call.graph;
    weft_shape x = weft_shape_of(graph, own->image), kernel = weft_shape_of(graph, weight);
    weft_dim count = weft_fixed(groups), outputs = weft_dim_div(graph, kernel.dims[0], groups);
    weft_dim patch = weft_dim_product(graph, kernel.dims, 1, kernel.rank);
    weft_node node = {.op = WEFT_OP_CONVOLVE, .attributes.window = own->window};
    node.sources[0] =
        weft_reshape(graph, own->image, WEFT_SHAPE(x.dims[0], count, kernel.dims[1], x.dims[2], x.dims[3])).node;
    node.sources[1] = weft_reshape(graph, weight, WEFT_SHAPE(count, outputs, patch)).node;
    if (bias.node) node.sources[2] = weft_reshape(graph, bias, WEFT_SHAPE(count, outputs)).node;
    return weft_finish(&own->call, node);
}

/* Passes if the row is absent. */
static bool expect_row(weft_call *call, weft_value row, weft_dim length, const char *why)
{
    const weft_node *node = weft_node_at(call, row.node);
    return !row.node || (weft_expect(call, node->type == WEFT_F32 && node->shape.rank == 1, why) &&
                         weft_expect_equal(call, node->shape.dims[0], length, why));
}

weft_value weft_convolve(weft_graph *graph, weft_value x, weft_value weight, weft_value bias,
                         const weft_window_options *options)
{
    sweep own;
    if (!WEFT_BEGIN(&own.call, graph, "convolve", 2, x, weight, bias) || !begin_sweep(&own, x, weight, options))
        return WEFT_NO_VALUE;
    weft_dim channels = weft_shape_of(graph, x).dims[1], outputs = weft_shape_of(graph, weight).dims[0];
    int64_t in_group = weft_shape_of(graph, weight).dims[1].constant;
    int64_t groups = in_group ? channels.constant / in_group : 1;
    if (!weft_expect(&own.call, groups > 0 && weft_dim_is(channels, groups * in_group),
                     "the channels must be a constant multiple of the weight's") ||
        !weft_expect_multiple(&own.call, outputs, groups, "the outputs must be a multiple of the groups") ||
        !expect_row(&own.call, bias, outputs, "the bias must be F32 [outputs]"))
        return WEFT_NO_VALUE;
    weft_value y = convolve_groups(&own, groups, weight, bias);
    weft_shape parts = weft_shape_of(graph, y);
    return end_sweep(&own, y, WEFT_SHAPE(parts.dims[0], outputs, parts.dims[3], parts.dims[4]), 2);
}

/* Weight [channels, outputs, kernel...] as [outputs * phases, channels, taps...]: along an axis, phase p has elements
 * p, p + stride, ... in reverse. */
static weft_value split_phases(weft_graph *graph, weft_value weight, const weft_window *window, const int32_t taps[2])
{
    weft_shape shape = weft_shape_of(graph, weight);
    weft_dim channels = shape.dims[0], outputs = shape.dims[1];
    weft_dim rows = weft_fixed(taps[0]), columns = weft_fixed(taps[1]);
    weft_dim down = weft_fixed(window->stride[0]), across = weft_fixed(window->stride[1]);
    for (int axis = 0; axis < 2; axis++) {
        weft_dim missing = weft_fixed((int64_t)taps[axis] * window->stride[axis] - window->kernel[axis]);
        weight = weft_pad(graph, WEFT_PAD_ZEROS, weight, 2 + axis, weft_fixed(0), missing);
    }
    weight = weft_reshape(graph, weight, WEFT_SHAPE(channels, outputs, rows, down, columns, across));
    weight = weft_reverse(graph, weft_reverse(graph, weight, 2), 4);
    weight = weft_permute(graph, weight, (const int[]){1, 3, 5, 0, 2, 4}, 6);
    weft_dim phased = weft_dim_mul(graph, outputs, weft_dim_mul(graph, down, across));
    return weft_reshape(graph, weight, WEFT_SHAPE(phased, channels, rows, columns));
}

/* The sums that lie a stride apart are a plain convolution, so one of those gives every phase, with no product by an
 * inserted zero. */
weft_value weft_convolve_transposed(weft_graph *graph, weft_value x, weft_value weight,
                                    const weft_window_options *options)
{
    sweep own;
    if (!WEFT_BEGIN(&own.call, graph, "convolve_transposed", 2, x, weight) || !begin_sweep(&own, x, weight, options) ||
        !expect_no_dilation(&own) ||
        !weft_expect_equal(&own.call, weft_shape_of(graph, x).dims[1], weft_shape_of(graph, weight).dims[0],
                           "the channels differ"))
        return WEFT_NO_VALUE;
    const weft_window given = own.window;
    weft_shape shape = weft_shape_of(graph, own.image);
    weft_dim ends[2];
    for (int axis = 0; axis < 2; axis++) {
        own.window.kernel[axis] = (int32_t)weft_ceil_div(given.kernel[axis], given.stride[axis]);
        own.window.padding[axis] = own.window.kernel[axis] - 1;
        own.window.stride[axis] = 1;
        ends[axis] = weft_dim_add(graph, weft_dim_mul(graph, shape.dims[2 + axis], weft_fixed(given.stride[axis])),
                                  weft_fixed(given.kernel[axis] - given.stride[axis] - given.padding[axis]));
        weft_expect_order(&own.call, weft_fixed(1), shape.dims[2 + axis], "an axis is empty");
        weft_expect_order(&own.call, weft_fixed(given.padding[axis]), ends[axis], "the padding is more than there is");
    }
    weft_value phases = split_phases(graph, as_image(graph, weight), &given, own.window.kernel);
    weft_value y = convolve_groups(&own, 1, phases, WEFT_NO_VALUE);
    weft_dim batch = shape.dims[0], outputs = weft_shape_of(graph, weight).dims[1];
    weft_dim rows = weft_shape_of(graph, y).dims[3], columns = weft_shape_of(graph, y).dims[4];
    weft_dim down = weft_fixed(given.stride[0]), across = weft_fixed(given.stride[1]);
    y = weft_reshape(graph, y, WEFT_SHAPE(batch, outputs, down, across, rows, columns));
    y = weft_permute(graph, y, (const int[]){0, 1, 4, 2, 5, 3}, 6);
    y = weft_reshape(graph, y,
                     WEFT_SHAPE(batch, outputs, weft_dim_mul(graph, rows, down), weft_dim_mul(graph, columns, across)));
    for (int axis = 0; axis < 2; axis++)
        y = weft_slice(graph, y, 2 + axis, weft_fixed(given.padding[axis]), ends[axis]);
    return end_sweep(&own, y, weft_shape_of(graph, y), 2);
}

weft_value weft_resize(weft_graph *graph, weft_filter filter, weft_value x, weft_dim height, weft_dim width)
{
    weft_call call;
    weft_shape sizes = WEFT_SHAPE(height, width);
    if (!WEFT_BEGIN(&call, graph, "resize", 1, x) || !weft_expect_shape(&call, &sizes)) return WEFT_NO_VALUE;
    weft_node node = {.op = WEFT_OP_RESIZE, .sources = {x.node}, .attributes.function = (uint32_t)filter};
    node.shape = weft_shape_of(graph, x);
    if (node.shape.rank >= 2) {
        node.shape.dims[node.shape.rank - 2] = height;
        node.shape.dims[node.shape.rank - 1] = width;
    }
    return weft_finish(&call, node);
}

weft_value weft_group_norm(weft_graph *graph, weft_value x, int32_t groups, weft_value weight, weft_value bias,
                           float epsilon)
{
    weft_call call;
    if (!WEFT_BEGIN(&call, graph, "group_norm", 1, x, weight, bias)) return WEFT_NO_VALUE;
    weft_shape shape = weft_shape_of(graph, x), column = {.rank = shape.rank - 1, .dims = {shape.dims[1]}};
    if (!weft_expect(&call, shape.rank >= 2, "x must be [batch, channels, ...]") ||
        !weft_expect(&call, groups > 0, "the groups must be positive") ||
        !weft_expect_multiple(&call, shape.dims[1], groups, "the channels must be a multiple of the groups") ||
        !expect_row(&call, weight, shape.dims[1], "the weight must be F32 [channels]") ||
        !expect_row(&call, bias, shape.dims[1], "the bias must be F32 [channels]"))
        return WEFT_NO_VALUE;
    weft_dim in_group = weft_dim_mul(graph, weft_dim_div(graph, shape.dims[1], groups),
                                     weft_dim_product(graph, shape.dims, 2, shape.rank));
    weft_value rows = weft_reshape(graph, x, WEFT_SHAPE(shape.dims[0], weft_fixed(groups), in_group));
    rows = weft_finish(&call,
                       (weft_node){.op = WEFT_OP_LAYER_NORM, .sources = {rows.node}, .attributes.epsilon = epsilon});
    weft_value y = weft_reshape(graph, rows, shape);
    for (int axis = 1; axis < column.rank; axis++) column.dims[axis] = weft_fixed(1);
    if (weight.node) y = weft_mul(graph, y, weft_reshape(graph, weight, column));
    return bias.node ? weft_add(graph, y, weft_reshape(graph, bias, column)) : y;
}
