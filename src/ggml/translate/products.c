/* Rules of the matrix products. */
#include "base/arithmetic.h"
#include "ggml/translate/rules.h"

/* Neighbours along the inner batch axis become more rows of one product, so that their matrix is read once. */
weft_value weft_ggml_multiply(weft_graph *graph, weft_value x, weft_value matrices)
{
    weft_shape many = weft_shape_of(graph, x), few = weft_shape_of(graph, matrices);
    int64_t outer = many.dims[0].constant, inner = many.dims[1].constant, rows = many.dims[2].constant;
    int64_t outer_matrices = weft_max(1, few.dims[0].constant), inner_matrices = weft_max(1, few.dims[1].constant);
    int64_t width = few.dims[2].constant, depth = few.dims[3].constant;
    x = weft_reshape(
        graph, weft_ggml_as_type(graph, x, WEFT_F32),
        WEFT_GGML_SHAPE(outer_matrices, outer / outer_matrices, inner_matrices, inner / inner_matrices * rows, depth));
    matrices = weft_reshape(graph, matrices, WEFT_GGML_SHAPE(outer_matrices, 1, inner_matrices, width, depth));
    return weft_reshape(graph, weft_linear(graph, x, matrices), WEFT_GGML_SHAPE(outer, inner, rows, width));
}

weft_value weft_ggml_mul_mat(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_value whole_attention = weft_ggml_finish_attention(translator, node);
    if (whole_attention.node) return whole_attention;
    weft_value whole_convolution = weft_ggml_finish_convolution(translator, node);
    if (whole_convolution.node) return whole_convolution;
    const struct ggml_tensor *matrix = node->src[0];
    if (matrix->ne[2] == 1 && matrix->ne[3] == 1) {
        weft_value x = weft_ggml_read_floats(translator, node->src[1]);
        return weft_linear(translator->graph, x, weft_ggml_read_as(translator, matrix, 2));
    }
    weft_value x = weft_ggml_read_as(translator, node->src[1], 4);
    return weft_ggml_multiply(translator->graph, x, weft_ggml_read_as(translator, matrix, 4));
}

weft_value weft_ggml_mul_mat_by_index(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value x = weft_ggml_as_type(graph, weft_ggml_read_as(translator, node->src[1], 3), WEFT_F32);
    x = weft_ggml_tile(graph, x, WEFT_GGML_SHAPE(node->ne[2], node->ne[1], node->src[1]->ne[0]));
    weft_value experts = weft_ggml_read_as(translator, node->src[0], 3);
    return weft_expert_linear(graph, x, experts, weft_ggml_read_as(translator, node->src[2], 2));
}

/* A product of both sources' transposes. */
weft_value weft_ggml_outer_product(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value matrices = weft_transpose(graph, weft_ggml_read_floats_as(translator, node->src[0], 4), 2, 3);
    weft_value x = weft_transpose(graph, weft_ggml_read_floats_as(translator, node->src[1], 4), 2, 3);
    return weft_ggml_multiply(graph, x, matrices);
}
