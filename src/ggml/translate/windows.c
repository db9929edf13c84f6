/* Rules of the ops that serve attention within square windows of an image, whose channels are innermost. */
#include "base/arithmetic.h"
#include "ggml/translate/rules.h"

#include <weft/images.h>

/* The parameters count the windows across and down. Those at the edges are filled up with zeros. */
weft_value weft_ggml_cut_windows(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    const struct ggml_tensor *image = node->src[0];
    int64_t across = node->op_params[0], down = node->op_params[1], side = node->ne[1];
    weft_value x = weft_ggml_read_as(translator, image, 3);
    x = weft_pad(graph, WEFT_PAD_ZEROS, x, 0, weft_fixed(0), weft_fixed(down * side - image->ne[2]));
    x = weft_pad(graph, WEFT_PAD_ZEROS, x, 1, weft_fixed(0), weft_fixed(across * side - image->ne[1]));
    return weft_transpose(graph, weft_reshape(graph, x, WEFT_GGML_SHAPE(down, side, across, side * node->ne[0])), 1, 2);
}

weft_value weft_ggml_join_windows(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    int64_t side = node->op_params[0], channels = node->ne[0];
    if (side <= 0) return weft_ggml_decline(translator, "its windows are empty");
    int64_t across = weft_ceil_div(node->ne[1], side), down = weft_ceil_div(node->ne[2], side);
    weft_value x = weft_ggml_read(translator, node->src[0]);
    x = weft_transpose(graph, weft_reshape(graph, x, WEFT_GGML_SHAPE(down, across, side, side * channels)), 1, 2);
    x = weft_reshape(graph, x, WEFT_GGML_SHAPE(down * side, across * side, channels));
    x = weft_slice(graph, x, 0, weft_fixed(0), weft_fixed(node->ne[2]));
    return weft_slice(graph, x, 1, weft_fixed(0), weft_fixed(node->ne[1]));
}

/* For each query and key, the table's row for the distance between them. The first row is for the most negative. */
weft_value weft_ggml_by_distance(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    int64_t keys = node->ne[1], queries = node->ne[2];
    weft_value rows = weft_arange(graph, WEFT_I32, weft_fixed(keys - 1), weft_fixed(queries));
    rows = weft_sub(graph, weft_reshape(graph, rows, WEFT_GGML_SHAPE(queries, 1)),
                    weft_arange(graph, WEFT_I32, weft_fixed(0), weft_fixed(keys)));
    return weft_gather_rows(graph, weft_ggml_read_as(translator, node->src[0], 2), rows);
}

/* Each query's scores are a square of keys, which gets one bias by its columns and one by its rows. */
weft_value weft_ggml_add_distances(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    enum { SCORES, BY_COLUMN, BY_ROW };
    weft_graph *graph = translator->graph;
    const int64_t *sizes = node->src[BY_COLUMN]->ne;
    int64_t side = sizes[0], queries = sizes[1] * sizes[2] * sizes[3];
    const weft_shape shapes[] = {WEFT_GGML_SHAPE(queries, side, side), WEFT_GGML_SHAPE(queries, 1, side),
                                 WEFT_GGML_SHAPE(queries, side, 1)};
    weft_value terms[BY_ROW + 1];
    for (int i = SCORES; i <= BY_ROW; i++)
        terms[i] = weft_reshape(graph, weft_ggml_read_floats(translator, node->src[i]), shapes[i]);
    return weft_add(graph, weft_add(graph, terms[SCORES], terms[BY_ROW]), terms[BY_COLUMN]);
}
