/* Rules of the ops that work along rows. */
#include "ggml/translate/rules.h"

#include <weft/images.h>

weft_value weft_ggml_reduce_rows(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    return weft_reduce(translator->graph, (weft_reduction)variant, weft_ggml_read_floats(translator, node->src[0]), -1);
}

weft_value weft_ggml_sum(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    /* ggml defines the op only without gaps in the rows, and its own answer for others is not their sum. */
    if (weft_ggml_axis_of(translator, node->src[0], 0).stride > 1)
        return weft_ggml_decline(translator, "its rows have gaps");
    weft_value sums = weft_ggml_read_floats(translator, node->src[0]);
    for (int left = weft_shape_of(translator->graph, sums).rank; left > 0; left--)
        sums = weft_reduce(translator->graph, WEFT_SUM, sums, -1);
    return sums;
}

weft_value weft_ggml_argmax(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    return weft_argmax(translator->graph, weft_ggml_read_floats(translator, node->src[0]), -1);
}

weft_value weft_ggml_sort(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    if (node->op == GGML_OP_ARGSORT && node->op_params[0] == GGML_SORT_ORDER_ASC)
        x = weft_unary(translator->graph, WEFT_NEGATE, x);
    return weft_top_k(translator->graph, x, weft_fixed(node->ne[0]), -1);
}

static weft_value normalize(weft_ggml_translator *translator, const struct ggml_tensor *norm, weft_value weight,
                            weft_value bias)
{
    weft_value x = weft_ggml_read_floats(translator, norm->src[0]);
    float epsilon = weft_ggml_float_parameter(norm, 0);
    return norm->op == GGML_OP_NORM ? weft_layer_norm(translator->graph, x, weight, bias, epsilon)
                                    : weft_rms_norm(translator->graph, x, weight, epsilon);
}

weft_value weft_ggml_norm(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    return normalize(translator, node, WEFT_NO_VALUE, WEFT_NO_VALUE);
}

/* Whether a node combines what `op` has just made with one row. */
static bool applies_row_to(weft_ggml_translator *translator, const struct ggml_tensor *node, enum ggml_op op)
{
    const struct ggml_tensor *row = node->src[1];
    return weft_ggml_is_fresh(translator, node->src[0], op) && node->src[0]->type == GGML_TYPE_F32 &&
           row->ne[0] == node->ne[0] && weft_ggml_shape_of(row).rank == 1;
}

weft_value weft_ggml_finish_norm(weft_ggml_translator *translator, const struct ggml_tensor *node)
{
    const struct ggml_tensor *before = node->src[0];
    if (node->op == GGML_OP_MUL &&
        (applies_row_to(translator, node, GGML_OP_RMS_NORM) || applies_row_to(translator, node, GGML_OP_NORM)))
        return normalize(translator, before, weft_ggml_read_floats(translator, node->src[1]), WEFT_NO_VALUE);
    if (node->op != GGML_OP_ADD || !applies_row_to(translator, node, GGML_OP_MUL) ||
        !applies_row_to(translator, before, GGML_OP_NORM))
        return WEFT_NO_VALUE;
    weft_value weight = weft_ggml_read_floats(translator, before->src[1]);
    return normalize(translator, before->src[0], weight, weft_ggml_read_floats(translator, node->src[1]));
}

weft_value weft_ggml_l2_norm(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    weft_value lengths =
        weft_unary(graph, WEFT_SQRT, weft_reduce(graph, WEFT_SUM, weft_unary(graph, WEFT_SQUARE, x), -1));
    lengths = weft_binary(graph, WEFT_MAXIMUM, lengths, weft_ggml_number(graph, weft_ggml_float_parameter(node, 0)));
    weft_shape column = weft_ggml_shape_of(node);
    column.dims[column.rank - 1] = weft_fixed(1);
    return weft_div(graph, x, weft_reshape(graph, lengths, column));
}

/* Each round doubles how many elements every sum covers. */
weft_value weft_ggml_running_sum(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]), sums = x;
    for (int64_t covered = 1; covered < node->ne[0]; covered *= 2) {
        weft_value earlier = weft_slice(graph, sums, -1, weft_fixed(0), weft_fixed(node->ne[0] - covered));
        sums = weft_add(graph, sums, weft_pad(graph, WEFT_PAD_ZEROS, earlier, -1, weft_fixed(covered), weft_fixed(0)));
    }
    return weft_ggml_own_value(graph, sums, x);
}
