/* Putting tensors in buffers, and moving their bytes. */
#include "base/arithmetic.h"
#include "ggml/dropin/backend/backend.h"

#include <string.h>

enum ggml_status ggml_backend_tensor_alloc(ggml_backend_buffer_t buffer, ggml_tensor *tensor, void *address)
{
    uintptr_t offset = (uintptr_t)address - (uintptr_t)ggml_backend_buffer_get_base(buffer);
    if (tensor->view_src ||
        !weft_range_fits(offset, ggml_backend_buffer_get_alloc_size(buffer, tensor), buffer->size)) {
        weft_ggml_log(GGML_LOG_LEVEL_ERROR, "tensor '%s' is a view, or would lie outside its buffer", tensor->name);
        return GGML_STATUS_FAILED;
    }
    tensor->buffer = buffer;
    tensor->data = address;
    return ggml_backend_buffer_init_tensor(buffer, tensor);
}

enum ggml_status ggml_backend_view_init(ggml_tensor *view)
{
    if (!view->view_src || !view->view_src->buffer) {
        weft_ggml_log(GGML_LOG_LEVEL_ERROR, "tensor '%s' is no view of one in a buffer", view->name);
        return GGML_STATUS_FAILED;
    }
    view->buffer = view->view_src->buffer;
    view->data = view->view_src->data ? (char *)view->view_src->data + view->view_offs : NULL;
    return ggml_backend_buffer_init_tensor(view->buffer, view);
}

/* Checks a range, and gives its buffer. That is NULL for a tensor in its context's own memory. */
static ggml_backend_buffer_t buffer_at(const char *caller, const ggml_tensor *tensor, size_t offset, size_t bytes)
{
    if (!tensor->data)
        weft_ggml_stop(caller,
                       "tensor '%s' has no memory; a scheduler gives it some if it is marked with ggml_set_output",
                       tensor->name);
    if (!weft_range_fits(offset, bytes, ggml_nbytes(tensor)))
        weft_ggml_stop(caller, "%zu bytes at offset %zu lie outside tensor '%s' of %zu bytes", bytes, offset,
                       tensor->name, ggml_nbytes(tensor));
    return tensor->view_src ? tensor->view_src->buffer : tensor->buffer;
}

void ggml_backend_tensor_set(ggml_tensor *tensor, const void *data, size_t offset, size_t bytes)
{
    if (!bytes) return;
    ggml_backend_buffer_t buffer = buffer_at(__func__, tensor, offset, bytes);
    if (buffer) buffer->iface.set_tensor(buffer, tensor, data, offset, bytes);
    else memmove((char *)tensor->data + offset, data, bytes);
}

void ggml_backend_tensor_get(const ggml_tensor *tensor, void *data, size_t offset, size_t bytes)
{
    if (!bytes) return;
    ggml_backend_buffer_t buffer = buffer_at(__func__, tensor, offset, bytes);
    if (buffer) buffer->iface.get_tensor(buffer, tensor, data, offset, bytes);
    else memmove(data, (const char *)tensor->data + offset, bytes);
}

void ggml_backend_tensor_memset(ggml_tensor *tensor, uint8_t byte, size_t offset, size_t bytes)
{
    if (!bytes) return;
    ggml_backend_buffer_t buffer = buffer_at(__func__, tensor, offset, bytes);
    if (buffer) buffer->iface.memset_tensor(buffer, tensor, byte, offset, bytes);
    else memset((char *)tensor->data + offset, byte, bytes);
}

void ggml_backend_tensor_set_2d(ggml_tensor *tensor, const void *data, size_t offset, size_t bytes, size_t rows,
                                size_t tensor_stride, size_t data_stride)
{
    for (size_t row = 0; row < rows; row++)
        ggml_backend_tensor_set(tensor, (const char *)data + row * data_stride, offset + row * tensor_stride, bytes);
}

void ggml_backend_tensor_get_2d(const ggml_tensor *tensor, void *data, size_t offset, size_t bytes, size_t rows,
                                size_t tensor_stride, size_t data_stride)
{
    for (size_t row = 0; row < rows; row++)
        ggml_backend_tensor_get(tensor, (char *)data + row * data_stride, offset + row * tensor_stride, bytes);
}

static void copy_through_host(const ggml_tensor *from, ggml_tensor *to, size_t bytes)
{
    enum { PIECE_BYTES = 8 << 20, SPARE_BYTES = 4096 };
    char spare[SPARE_BYTES]; /* slow, but this call cannot fail */
    size_t room = (size_t)weft_min((int64_t)bytes, PIECE_BYTES);
    char *allocated = weft_allocate(room, 1, NULL), *piece = allocated ? allocated : spare;
    if (!allocated) room = sizeof spare;
    for (size_t done = 0; done < bytes; done += room) {
        size_t length = bytes - done < room ? bytes - done : room;
        ggml_backend_tensor_get(from, piece, done, length);
        ggml_backend_tensor_set(to, piece, done, length);
    }
    weft_free(allocated);
}

void ggml_backend_tensor_copy(const ggml_tensor *from, ggml_tensor *to)
{
    WEFT_GGML_REQUIRE(from->type == to->type && ggml_are_same_shape(from, to) && ggml_are_same_stride(from, to),
                      "tensors '%s' and '%s' differ in type, sizes or strides", from->name, to->name);
    size_t bytes = ggml_nbytes(from);
    if (from == to || !bytes) return;
    ggml_backend_buffer_t source = buffer_at(__func__, from, 0, bytes), target = buffer_at(__func__, to, 0, bytes);
    if (!source || ggml_backend_buffer_is_host(source)) ggml_backend_tensor_set(to, from->data, 0, bytes);
    else if (!target || ggml_backend_buffer_is_host(target)) ggml_backend_tensor_get(from, to->data, 0, bytes);
    else if (!target->iface.cpy_tensor || !target->iface.cpy_tensor(target, from, to))
        copy_through_host(from, to, bytes);
}

/* ---- The same through a backend, which has nothing pending to wait for ---- */

void ggml_backend_tensor_set_async(ggml_backend_t backend, ggml_tensor *tensor, const void *data, size_t offset,
                                   size_t bytes)
{
    (void)backend;
    ggml_backend_tensor_set(tensor, data, offset, bytes);
}

void ggml_backend_tensor_get_async(ggml_backend_t backend, const ggml_tensor *tensor, void *data, size_t offset,
                                   size_t bytes)
{
    (void)backend;
    ggml_backend_tensor_get(tensor, data, offset, bytes);
}

void ggml_backend_tensor_set_2d_async(ggml_backend_t backend, ggml_tensor *tensor, const void *data, size_t offset,
                                      size_t bytes, size_t rows, size_t tensor_stride, size_t data_stride)
{
    (void)backend;
    ggml_backend_tensor_set_2d(tensor, data, offset, bytes, rows, tensor_stride, data_stride);
}

void ggml_backend_tensor_get_2d_async(ggml_backend_t backend, const ggml_tensor *tensor, void *data, size_t offset,
                                      size_t bytes, size_t rows, size_t tensor_stride, size_t data_stride)
{
    (void)backend;
    ggml_backend_tensor_get_2d(tensor, data, offset, bytes, rows, tensor_stride, data_stride);
}

void ggml_backend_tensor_copy_async(ggml_backend_t from_backend, ggml_backend_t to_backend, const ggml_tensor *from,
                                    ggml_tensor *to)
{
    ggml_backend_synchronize(from_backend);
    ggml_backend_synchronize(to_backend);
    ggml_backend_tensor_copy(from, to);
}
