/* Rules of the ops that keep what lies on one side of a matrix's diagonal, or on it. */
#include "ggml/translate/rules.h"

#include <math.h>

/* Compares each element's row, plus `shift`, with its column. */
static weft_value compare_places(weft_graph *graph, const struct ggml_tensor *node, int64_t shift,
                                 weft_binary_function comparison)
{
    weft_value rows = weft_arange(graph, WEFT_I32, weft_fixed(shift), weft_fixed(node->ne[1]));
    weft_value columns = weft_arange(graph, WEFT_I32, weft_fixed(0), weft_fixed(node->ne[0]));
    return weft_binary(graph, comparison, weft_reshape(graph, rows, WEFT_GGML_SHAPE(node->ne[1], 1)), columns);
}

/* Row r keeps its elements up to column r + the parameter. */
weft_value weft_ggml_mask_future(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value filling = weft_ggml_number(graph, node->op == GGML_OP_DIAG_MASK_INF ? -INFINITY : 0);
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    return weft_select(graph, compare_places(graph, node, node->op_params[0], WEFT_LESS), filling, x);
}

weft_value weft_ggml_triangle(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    int32_t kept = node->op_params[0];
    bool keeps_upper = kept == GGML_TRI_TYPE_UPPER || kept == GGML_TRI_TYPE_UPPER_DIAG;
    bool diagonal_is_upper = kept == GGML_TRI_TYPE_UPPER_DIAG || kept == GGML_TRI_TYPE_LOWER;
    weft_value is_upper = compare_places(graph, node, 0, diagonal_is_upper ? WEFT_LESS_EQUAL : WEFT_LESS);
    weft_value x = weft_ggml_read_floats(translator, node->src[0]), zero = weft_ggml_number(graph, 0);
    return weft_select(graph, is_upper, keeps_upper ? x : zero, keeps_upper ? zero : x);
}

weft_value weft_ggml_diagonal(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value rows = weft_ggml_read_floats(translator, node->src[0]);
    return weft_select(graph, compare_places(graph, node, 0, WEFT_EQUAL), rows, weft_ggml_number(graph, 0));
}
