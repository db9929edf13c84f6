/* Tensors as values of the graph, and the shaping that several rules need. */
#include "ggml/translate/rules.h"
#include "ggml/translate/translate.h"

#include <string.h>

weft_value weft_ggml_decline(weft_ggml_translator *translator, const char *why)
{
    if (!translator->objection) translator->objection = why;
    return WEFT_NO_VALUE;
}

float weft_ggml_float_parameter(const struct ggml_tensor *node, int index)
{
    float parameter = 0;
    memcpy(&parameter, &node->op_params[index], sizeof parameter);
    return parameter;
}

static int rank_of(const struct ggml_tensor *tensor)
{
    int rank = GGML_MAX_DIMS;
    while (rank > 1 && tensor->ne[rank - 1] == 1) rank--;
    return rank;
}

weft_shape weft_ggml_fixed_shape(const int64_t *sizes, int rank)
{
    weft_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) shape.dims[axis] = weft_fixed(sizes[axis]);
    return shape;
}

weft_shape weft_ggml_shape_of(const struct ggml_tensor *tensor)
{
    weft_shape shape = {.rank = rank_of(tensor)};
    for (int axis = 0; axis < shape.rank; axis++) shape.dims[axis] = weft_fixed(tensor->ne[shape.rank - 1 - axis]);
    return shape;
}

int64_t weft_ggml_elements_in(weft_ggml_translator *translator, const struct ggml_tensor *tensor, uint64_t bytes)
{
    const weft_type_info *type = weft_type_describe((weft_type)tensor->type);
    if (!type) weft_ggml_decline(translator, "weft lacks the type of one of its tensors");
    else if (bytes % (uint64_t)type->block_bytes)
        weft_ggml_decline(translator, "a stride or an offset splits an element");
    else return (int64_t)(bytes / (uint64_t)type->block_bytes * (uint64_t)type->block_size);
    return 0;
}

weft_ggml_axis weft_ggml_axis_of(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int axis)
{
    if (tensor->ne[axis] == 1) return (weft_ggml_axis){1, 0};
    const weft_type_info *type = weft_type_describe((weft_type)tensor->type);
    int64_t stride = weft_ggml_elements_in(translator, tensor, tensor->nb[axis]);
    return (weft_ggml_axis){tensor->ne[axis], axis == 0 && type ? stride / type->block_size : stride};
}

weft_ggml_content *weft_ggml_content_of(weft_ggml_translator *translator, const struct ggml_tensor *tensor)
{
    const weft_ggml_storage *storage = weft_ggml_storage_of(translator->outline, tensor);
    weft_ggml_content *content = &translator->contents[storage - translator->outline->storages.items];
    if (content->value.node) return content;

    const struct ggml_tensor *leaf = storage->tensor;
    weft_shape shape = weft_ggml_is_dense(leaf)
                           ? weft_ggml_shape_of(leaf)
                           : WEFT_GGML_SHAPE(weft_ggml_elements_in(translator, leaf, weft_ggml_bytes(leaf)));
    weft_value (*declare)(weft_graph *, const char *, weft_type, weft_shape) = storage->is_written  ? weft_state
                                                                               : storage->is_weight ? weft_weight
                                                                                                    : weft_input;
    weft_ggml_name name = weft_ggml_port_name(translator->outline, storage);
    content->value = declare(translator->graph, name.text, (weft_type)leaf->type, shape);
    content->is_state = storage->is_written;
    return content;
}

/* Moves a result to state of its own, which no tensor stands for. */
static void make_state(weft_ggml_translator *translator, const weft_ggml_storage *result, weft_value value)
{
    weft_graph *graph = translator->graph;
    weft_ggml_name name = weft_ggml_port_name(translator->outline, result);
    name.text[0] = '+';
    weft_value state =
        weft_state(graph, name.text, (weft_type)result->tensor->type, weft_ggml_shape_of(result->tensor));
    weft_ggml_content *content = &translator->contents[result - translator->outline->storages.items];
    content->value = weft_write(graph, state, value);
    content->is_state = true;
}

weft_ggml_content *weft_ggml_open(weft_ggml_translator *translator, const struct ggml_tensor *tensor)
{
    weft_ggml_content *content = weft_ggml_content_of(translator, tensor);
    if (!content->is_state) make_state(translator, weft_ggml_storage_of(translator->outline, tensor), content->value);
    return content;
}

void weft_ggml_begin_as(weft_ggml_translator *translator, const struct ggml_tensor *node, weft_value value)
{
    const weft_ggml_storage *storage = weft_ggml_storage_of(translator->outline, node);
    if (storage->is_result && !translator->contents[storage - translator->outline->storages.items].is_state) {
        make_state(translator, storage, value);
        return;
    }
    weft_ggml_content *content = weft_ggml_open(translator, node);
    content->value = weft_write(translator->graph, weft_ggml_read(translator, node), value);
}

weft_value weft_ggml_window(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int64_t offset,
                            const weft_ggml_axis *axes, int rank)
{
    weft_shape shape = {.rank = rank}, strides = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        shape.dims[axis] = weft_fixed(axes[axis].size);
        strides.dims[axis] = weft_fixed(axes[axis].stride);
    }
    weft_value whole = weft_ggml_content_of(translator, tensor)->value;
    offset += weft_ggml_elements_in(translator, tensor, weft_ggml_offset(tensor));
    if (weft_type_of(translator->graph, whole) != (weft_type)tensor->type)
        return weft_ggml_decline(translator, "a view has another type than the tensor that it views");
    return weft_view(translator->graph, whole, weft_fixed(offset), shape, strides);
}

weft_value weft_ggml_read_as(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int rank)
{
    int needed = rank_of(tensor);
    if (needed > rank) return weft_ggml_decline(translator, "one of its tensors has too many axes");
    if (needed == rank && !tensor->view_src && weft_ggml_is_dense(tensor))
        return weft_ggml_content_of(translator, tensor)->value;
    weft_ggml_axis axes[GGML_MAX_DIMS];
    for (int axis = 0; axis < rank; axis++) axes[axis] = weft_ggml_axis_of(translator, tensor, rank - 1 - axis);
    return weft_ggml_window(translator, tensor, 0, axes, rank);
}

weft_value weft_ggml_read(weft_ggml_translator *translator, const struct ggml_tensor *tensor)
{
    return weft_ggml_read_as(translator, tensor, rank_of(tensor));
}

weft_value weft_ggml_read_floats_as(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int rank)
{
    if (tensor->type == GGML_TYPE_I32 || tensor->type == GGML_TYPE_I64)
        return weft_ggml_decline(translator, "it would have to compute on integers");
    return weft_ggml_as_type(translator->graph, weft_ggml_read_as(translator, tensor, rank), WEFT_F32);
}

weft_value weft_ggml_read_floats(weft_ggml_translator *translator, const struct ggml_tensor *tensor)
{
    return weft_ggml_read_floats_as(translator, tensor, rank_of(tensor));
}

bool weft_ggml_is_fresh(weft_ggml_translator *translator, const struct ggml_tensor *tensor, enum ggml_op op)
{
    return tensor->op == op && !tensor->view_src && weft_ggml_storage_of(translator->outline, tensor)->is_result &&
           weft_ggml_content_of(translator, tensor)->writes_before == translator->writes;
}

weft_value weft_ggml_as_type(weft_graph *graph, weft_value x, weft_type type)
{
    return weft_type_of(graph, x) == type ? x : weft_cast(graph, x, type);
}

weft_value weft_ggml_number(weft_graph *graph, double number)
{
    return weft_full(graph, WEFT_F32, WEFT_SCALAR_SHAPE, number);
}

weft_value weft_ggml_own_value(weft_graph *graph, weft_value y, weft_value x)
{
    return y.node == x.node ? weft_cast(graph, x, weft_type_of(graph, x)) : y;
}

weft_value weft_ggml_tile(weft_graph *graph, weft_value x, weft_shape shape)
{
    weft_shape own = weft_shape_of(graph, x);
    for (int axis = own.rank - 1; axis >= 0 && own.rank <= shape.rank; axis--) {
        int64_t size = own.dims[axis].constant, wanted = shape.dims[axis + shape.rank - own.rank].constant;
        if (size <= 1 || size == wanted) continue;
        weft_shape wider = {.rank = own.rank + 1};
        for (int i = 0; i < wider.rank; i++) wider.dims[i] = i == axis ? weft_fixed(1) : own.dims[i - (i > axis)];
        x = weft_reshape(graph, x, wider);
        wider.dims[axis] = weft_fixed(wanted / size);
        own.dims[axis] = weft_fixed(wanted);
        x = weft_reshape(graph, weft_broadcast(graph, x, wider), own);
    }
    return x;
}
