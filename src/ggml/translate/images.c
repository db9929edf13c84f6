/* Rules of the other ops that models of images use. */
#include "base/arithmetic.h"
#include "ggml/translate/rules.h"

#include <weft/images.h>

#include <math.h>

/* ggml finds the nearest element by a division of floats, which at some sizes falls one short. */
static bool picks_exactly(int64_t size, int64_t count, bool by_corners)
{
    float factor =
        by_corners && size > 1 && count > 1 ? (float)(count - 1) / (float)(size - 1) : (float)count / (float)size;
    for (int64_t i = 0; i < count; i++)
        if (size > INT32_MAX || count > INT32_MAX || (int64_t)((float)i / factor) != i * size / count) return false;
    return true;
}

/* Resizes a tensor's own axes `first` and the next, which are the last two of x. */
static weft_value resize_pair(weft_ggml_translator *translator, const struct ggml_tensor *node, int first,
                              weft_filter filter, weft_value x)
{
    bool by_corners = first == 0 && node->op_params[0] & GGML_SCALE_FLAG_ALIGN_CORNERS;
    for (int axis = first; axis < first + 2 && filter == WEFT_NEAREST; axis++)
        if (!node->src[0]->ne[axis] || !picks_exactly(node->src[0]->ne[axis], node->ne[axis], by_corners))
            return weft_ggml_decline(translator, "ggml finds other nearest elements at these sizes");
    return weft_resize(translator->graph, filter, x, weft_fixed(node->ne[first + 1]), weft_fixed(node->ne[first]));
}

weft_value weft_ggml_resize(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    static const struct {
        int32_t mode;
        weft_filter filter;
    } filters[] = {
        {GGML_SCALE_MODE_NEAREST, WEFT_NEAREST},
        {GGML_SCALE_MODE_NEAREST | (int)GGML_SCALE_FLAG_ALIGN_CORNERS, WEFT_NEAREST},
        {GGML_SCALE_MODE_BILINEAR, WEFT_BILINEAR},
        {GGML_SCALE_MODE_BILINEAR | (int)GGML_SCALE_FLAG_ALIGN_CORNERS, WEFT_BILINEAR_CORNERS},
        {GGML_SCALE_MODE_BILINEAR | (int)GGML_SCALE_FLAG_ANTIALIAS, WEFT_BILINEAR_ANTIALIASED},
        {GGML_SCALE_MODE_BICUBIC, WEFT_BICUBIC},
        {GGML_SCALE_MODE_BICUBIC | (int)GGML_SCALE_FLAG_ALIGN_CORNERS, WEFT_BICUBIC_CORNERS},
    };
    static const int halves_swapped[] = {2, 3, 0, 1};
    weft_graph *graph = translator->graph;
    const struct ggml_tensor *source = node->src[0];
    weft_value x = weft_ggml_read_floats_as(translator, source, 4);
    if (source->ne[2] != node->ne[2] || source->ne[3] != node->ne[3]) {
        x = resize_pair(translator, node, 2, WEFT_NEAREST, weft_permute(graph, x, halves_swapped, 4));
        x = weft_permute(graph, x, halves_swapped, 4);
    }
    for (size_t i = 0; i < WEFT_COUNT(filters); i++)
        if (filters[i].mode == node->op_params[0]) return resize_pair(translator, node, 0, filters[i].filter, x);
    return weft_ggml_decline(translator, "weft lacks its filter");
}

/* The parameters are what comes before and after each axis, and then whether that wraps round. */
weft_value weft_ggml_pad(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    bool reflects = node->op == GGML_OP_PAD_REFLECT_1D;
    weft_padding padding = reflects ? WEFT_PAD_REFLECT : node->op_params[8] ? WEFT_PAD_WRAP : WEFT_PAD_ZEROS;
    weft_value x = weft_ggml_read_as(translator, node->src[0], GGML_MAX_DIMS), y = x;
    const int32_t *widths = node->op_params;
    for (int axis = 0; axis < (reflects ? 1 : GGML_MAX_DIMS); axis++, widths += 2)
        y = weft_pad(translator->graph, padding, y, -1 - axis, weft_fixed(widths[0]), weft_fixed(widths[1]));
    return weft_ggml_own_value(translator->graph, y, x);
}

weft_value weft_ggml_roll(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value x = weft_ggml_read_as(translator, node->src[0], GGML_MAX_DIMS), y = x;
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) {
        int64_t size = node->ne[axis], cut = (size - node->op_params[axis] % size) % size;
        if (!cut) continue;
        weft_value back = weft_slice(graph, y, -1 - axis, weft_fixed(cut), weft_fixed(size));
        y = weft_concat(graph, back, weft_slice(graph, y, -1 - axis, weft_fixed(0), weft_fixed(cut)), -1 - axis);
    }
    return weft_ggml_own_value(graph, y, x);
}

/* Where the groups do not divide the channels, the last that has any is short. */
weft_value weft_ggml_group_norm(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    if (node->op_params[0] <= 0) return weft_ggml_decline(translator, "it has no groups");
    weft_graph *graph = translator->graph;
    float epsilon = weft_ggml_float_parameter(node, 1);
    int64_t channels = node->ne[2], in_group = weft_ceil_div(channels, node->op_params[0]);
    weft_dim in_whole_groups = weft_fixed(channels - channels % in_group);
    weft_value x = weft_ggml_read_floats_as(translator, node->src[0], 4);
    weft_value y = weft_group_norm(graph, weft_slice(graph, x, 1, weft_fixed(0), in_whole_groups),
                                   (int32_t)(channels / in_group), WEFT_NO_VALUE, WEFT_NO_VALUE, epsilon);
    if (channels % in_group == 0) return y;
    weft_value rest = weft_slice(graph, x, 1, in_whole_groups, weft_fixed(channels));
    return weft_concat(graph, y, weft_group_norm(graph, rest, 1, WEFT_NO_VALUE, WEFT_NO_VALUE, epsilon), 1);
}

/* The cosines and then the sines of each time, at frequencies that fall from 1 towards one over a period. */
weft_value weft_ggml_embed_times(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    int64_t half = node->op_params[0] / 2;
    weft_value steps = weft_arange(graph, WEFT_F32, weft_fixed(0), weft_fixed(half));
    weft_value exponents = weft_div(graph, weft_scale(graph, steps, -logf((float)node->op_params[1])),
                                    weft_ggml_number(graph, (double)half));
    weft_value times = weft_ggml_read_floats_as(translator, node->src[0], 1);
    weft_value angles = weft_mul(graph, weft_reshape(graph, times, WEFT_GGML_SHAPE(node->ne[1], 1)),
                                 weft_unary(graph, WEFT_EXP, exponents));
    weft_value waves = weft_concat(graph, weft_unary(graph, WEFT_COS, angles), weft_unary(graph, WEFT_SIN, angles), -1);
    return weft_pad(graph, WEFT_PAD_ZEROS, waves, -1, weft_fixed(0), weft_fixed(node->ne[0] - 2 * half));
}
