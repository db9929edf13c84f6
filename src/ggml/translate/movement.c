/* Rules of the ops that move elements. */
#include "ggml/translate/rules.h"

weft_value weft_ggml_copy(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    return weft_ggml_read(translator, node->src[0]);
}

weft_value weft_ggml_repeat(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_shape shape = weft_ggml_shape_of(node);
    weft_value tiled = weft_ggml_tile(translator->graph, weft_ggml_read(translator, node->src[0]), shape);
    return weft_broadcast(translator->graph, tiled, shape);
}

weft_value weft_ggml_concat(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    if ((unsigned)node->op_params[0] >= GGML_MAX_DIMS) return weft_ggml_decline(translator, "there is no such axis");
    weft_value a = weft_ggml_read_as(translator, node->src[0], GGML_MAX_DIMS);
    weft_value b = weft_ggml_read_as(translator, node->src[1], GGML_MAX_DIMS);
    return weft_concat(translator->graph, a, b, -1 - node->op_params[0]);
}

/* Each matrix of a batch has its own indices. */
weft_value weft_ggml_get_rows(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    const struct ggml_tensor *table = node->src[0];
    if (table->ne[2] == 1 && table->ne[3] == 1) {
        weft_value rows = weft_ggml_read_as(translator, table, 2);
        return weft_gather_rows(graph, rows, weft_ggml_read(translator, node->src[1]));
    }
    weft_value indices = weft_ggml_read_as(translator, node->src[1], 3);
    weft_value batch = weft_ggml_read_as(translator, table, 4);
    int64_t count = table->ne[2] * table->ne[3];
    if (table->ne[0] == 1) {
        batch = weft_reshape(graph, batch, WEFT_GGML_SHAPE(table->ne[3], table->ne[2], table->ne[1]));
        return weft_gather(graph, batch, indices, -1);
    }
    /* The batch becomes one table. Numbering its rows, and picking among a matrix's numbers, checks each index. */
    weft_value numbers = weft_arange(graph, WEFT_I32, weft_fixed(0), weft_fixed(count * table->ne[1]));
    numbers = weft_reshape(graph, numbers, WEFT_GGML_SHAPE(table->ne[3], table->ne[2], table->ne[1]));
    batch = weft_reshape(graph, batch, WEFT_GGML_SHAPE(count * table->ne[1], table->ne[0]));
    return weft_gather_rows(graph, batch, weft_gather(graph, numbers, indices, -1));
}

/* Matrix [outer, inner] of a batch, which repeats if it is smaller. */
static weft_value matrix_of(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int rank, int64_t outer,
                            int64_t inner)
{
    weft_ggml_axis axes[2] = {weft_ggml_axis_of(translator, tensor, rank - 1),
                              weft_ggml_axis_of(translator, tensor, 0)};
    int64_t offset = inner % tensor->ne[rank] * weft_ggml_axis_of(translator, tensor, rank).stride +
                     outer % tensor->ne[rank + 1] * weft_ggml_axis_of(translator, tensor, rank + 1).stride;
    return weft_ggml_window(translator, tensor, offset, axes, rank);
}

weft_value weft_ggml_set_rows(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    enum { MOST_MATRICES = 1024 };
    if (node->ne[2] * node->ne[3] > MOST_MATRICES) return weft_ggml_decline(translator, "its batch is too large");
    weft_ggml_content *content = weft_ggml_open(translator, node);
    if (weft_ggml_is_empty(node->src[0]) || weft_ggml_is_empty(node->src[1])) return content->value;
    for (int64_t outer = 0; outer < node->ne[3]; outer++) {
        for (int64_t inner = 0; inner < node->ne[2]; inner++) {
            weft_value rows = matrix_of(translator, node->src[0], 2, outer, inner);
            weft_value indices = matrix_of(translator, node->src[1], 1, outer, inner);
            weft_value destination = matrix_of(translator, node, 2, outer, inner);
            content->value = weft_scatter_rows(translator->graph, destination, rows, indices);
        }
    }
    return content->value;
}

/* Sets a window of the first source to the second, or adds that to it. The parameters are the window's three outer
 * strides and its offset. A node that is no view changes a copy. */
weft_value weft_ggml_change_part(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    enum { OFFSET = 3 };
    weft_graph *graph = translator->graph;
    const struct ggml_tensor *part = node->src[1];
    if (!weft_ggml_is_dense(node)) return weft_ggml_decline(translator, "it has gaps");
    if (!node->view_src) weft_ggml_begin_as(translator, node, weft_ggml_read(translator, node->src[0]));
    weft_ggml_content *content = weft_ggml_open(translator, node);
    if (weft_ggml_is_empty(part)) return content->value;

    weft_ggml_axis axes[GGML_MAX_DIMS] = {[GGML_MAX_DIMS - 1] = {part->ne[0], 1}};
    for (int axis = 1; axis < GGML_MAX_DIMS; axis++) {
        uint32_t stride = part->ne[axis] > 1 ? (uint32_t)node->op_params[axis - 1] : 0;
        axes[GGML_MAX_DIMS - 1 - axis] =
            (weft_ggml_axis){part->ne[axis], weft_ggml_elements_in(translator, node, stride)};
    }
    int64_t offset = weft_ggml_elements_in(translator, node, (uint32_t)node->op_params[OFFSET]);
    weft_value window = weft_ggml_window(translator, node, offset, axes, GGML_MAX_DIMS);
    weft_value value = weft_ggml_read_as(translator, part, GGML_MAX_DIMS);
    return weft_write(graph, window, node->op == GGML_OP_ACC ? weft_add(graph, window, value) : value);
}
