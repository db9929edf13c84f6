/* Making tensors, and their names, flags and data. */
#include "ggml/dropin/core/core.h"

#include "base/arithmetic.h"
#include "ggml-backend-impl.h"

#include <stdarg.h>
#include <string.h>

/* More than any memory if a size is negative or the product overflows. */
static size_t dense_bytes(enum ggml_type type, const int64_t *sizes)
{
    const size_t too_many = SIZE_MAX / 2;
    size_t bytes = 0;
    bool fits = WEFT_CHECKED_MUL(ggml_type_size(type), sizes[0], &bytes);
    bytes /= (size_t)ggml_blck_size(type);
    for (int axis = 1; axis < GGML_MAX_DIMS; axis++) fits &= WEFT_CHECKED_MUL(bytes, sizes[axis], &bytes);
    return fits && bytes < too_many ? bytes : too_many;
}

void weft_ggml_set_dense_strides(ggml_tensor *tensor)
{
    tensor->nb[0] = ggml_type_size(tensor->type);
    tensor->nb[1] = tensor->nb[0] * (size_t)(tensor->ne[0] / ggml_blck_size(tensor->type));
    for (int axis = 2; axis < GGML_MAX_DIMS; axis++)
        tensor->nb[axis] = tensor->nb[axis - 1] * (size_t)tensor->ne[axis - 1];
}

static ggml_tensor *new_tensor(ggml_context *context, enum ggml_type type, const int64_t *sizes, size_t data_bytes)
{
    ggml_tensor *tensor = weft_ggml_new_object(context, GGML_OBJECT_TYPE_TENSOR, sizeof *tensor + data_bytes);
    *tensor = (ggml_tensor){
        .type = type, .ne = {sizes[0], sizes[1], sizes[2], sizes[3]}, .data = data_bytes ? tensor + 1 : NULL};
    weft_ggml_set_dense_strides(tensor);
    return tensor;
}

ggml_tensor *weft_ggml_new_view(ggml_context *context, ggml_tensor *owner, const int64_t *sizes, size_t offset)
{
    enum ggml_type type = owner->type;
    if (owner->view_src) {
        offset += owner->view_offs;
        owner = owner->view_src;
    }
    size_t bytes = dense_bytes(type, sizes);
    if (bytes && !weft_range_fits(offset, bytes, ggml_nbytes(owner)))
        weft_ggml_stop("ggml_view", "%zu bytes from %zu on do not lie within the %zu of '%s'", bytes, offset,
                       ggml_nbytes(owner), owner->name);
    ggml_tensor *view = new_tensor(context, type, sizes, 0);
    view->view_src = owner;
    view->view_offs = offset;
    view->data = owner->data ? (char *)owner->data + offset : NULL;
    return view;
}

ggml_tensor *ggml_new_tensor(ggml_context *context, enum ggml_type type, int rank, const int64_t *sizes)
{
    WEFT_GGML_REQUIRE(weft_ggml_type_exists(type), "there is no type %d", (int)type);
    WEFT_GGML_REQUIRE(rank >= 1 && rank <= GGML_MAX_DIMS, "a tensor has 1 to %d axes, not %d", GGML_MAX_DIMS, rank);
    int64_t all[GGML_MAX_DIMS] = {1, 1, 1, 1};
    memcpy(all, sizes, (size_t)rank * sizeof *sizes);
    return new_tensor(context, type, all, ggml_get_no_alloc(context) ? 0 : dense_bytes(type, all));
}

ggml_tensor *ggml_new_tensor_1d(ggml_context *context, enum ggml_type type, int64_t size0)
{
    return ggml_new_tensor_4d(context, type, size0, 1, 1, 1);
}

ggml_tensor *ggml_new_tensor_2d(ggml_context *context, enum ggml_type type, int64_t size0, int64_t size1)
{
    return ggml_new_tensor_4d(context, type, size0, size1, 1, 1);
}

ggml_tensor *ggml_new_tensor_3d(ggml_context *context, enum ggml_type type, int64_t size0, int64_t size1, int64_t size2)
{
    return ggml_new_tensor_4d(context, type, size0, size1, size2, 1);
}

ggml_tensor *ggml_new_tensor_4d(ggml_context *context, enum ggml_type type, int64_t size0, int64_t size1, int64_t size2,
                                int64_t size3)
{
    return ggml_new_tensor(context, type, GGML_MAX_DIMS, WEFT_GGML_SIZES(size0, size1, size2, size3));
}

ggml_tensor *ggml_dup_tensor(ggml_context *context, const ggml_tensor *tensor)
{
    return ggml_new_tensor(context, tensor->type, GGML_MAX_DIMS, tensor->ne);
}

ggml_tensor *ggml_view_tensor(ggml_context *context, ggml_tensor *tensor)
{
    ggml_tensor *view = weft_ggml_new_view(context, tensor, tensor->ne, 0);
    memcpy(view->nb, tensor->nb, sizeof view->nb);
    return ggml_format_name(view, "%s (view)", tensor->name);
}

const char *ggml_get_name(const ggml_tensor *tensor)
{
    return tensor->name;
}

ggml_tensor *ggml_set_name(ggml_tensor *tensor, const char *name)
{
    size_t length = strnlen(name, sizeof tensor->name - 1);
    memmove(tensor->name, name, length);
    tensor->name[length] = 0;
    return tensor;
}

ggml_tensor *ggml_format_name(ggml_tensor *tensor, const char *format, ...)
{
    /* The arguments may hold the old name. */
    char name[sizeof tensor->name] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return ggml_set_name(tensor, name);
}

void ggml_set_input(ggml_tensor *tensor)
{
    tensor->flags |= GGML_TENSOR_FLAG_INPUT;
}

void ggml_set_output(ggml_tensor *tensor)
{
    tensor->flags |= GGML_TENSOR_FLAG_OUTPUT;
}

void ggml_set_param(ggml_tensor *tensor)
{
    WEFT_GGML_REQUIRE(tensor->op == GGML_OP_NONE, "'%s' is computed, so it cannot be a parameter", tensor->name);
    tensor->flags |= GGML_TENSOR_FLAG_PARAM;
}

void ggml_set_loss(ggml_tensor *tensor)
{
    WEFT_GGML_REQUIRE(ggml_is_scalar(tensor) && tensor->type == GGML_TYPE_F32, "'%s' is not one f32", tensor->name);
    tensor->flags |= GGML_TENSOR_FLAG_LOSS;
}

void *ggml_get_data(const ggml_tensor *tensor)
{
    return tensor->data;
}

float *ggml_get_data_f32(const ggml_tensor *tensor)
{
    return tensor->data;
}

ggml_tensor *ggml_set_zero(ggml_tensor *tensor)
{
    if (ggml_is_empty(tensor)) return tensor;
    WEFT_GGML_REQUIRE(tensor->data, "'%s' has no memory", tensor->name);
    struct ggml_backend_buffer *buffer = tensor->view_src ? tensor->view_src->buffer : tensor->buffer;
    WEFT_GGML_REQUIRE(!buffer || buffer->iface.memset_tensor, "the buffer of '%s' cannot be filled", tensor->name);
    if (buffer) buffer->iface.memset_tensor(buffer, tensor, 0, 0, ggml_nbytes(tensor));
    else memset(tensor->data, 0, ggml_nbytes(tensor));
    return tensor;
}
