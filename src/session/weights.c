/* Brings one weight from host memory to its device, a piece at a time, so that it is never resident twice. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/text.h"
#include "session/session.h"
#include "tensor/types.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PIECE_BYTES = 8 << 20 };

weft_status weft_check_weight(const weft_port *port, const weft_tensor *tensor, weft_error *error)
{
    size_t bytes = 0;
    WEFT_TRY(weft_prefix_error(error, weft_tensor_bytes(tensor, &bytes, error), "weight '%s'", port->name));
    weft_type_kind kind = weft_type_describe(tensor->type)->kind;
    bool matches =
        tensor->rank == port->rank && (tensor->type == port->type || (port->type == WEFT_F32 && kind == WEFT_FLOAT));
    for (int axis = 0; matches && axis < port->rank; axis++) matches = tensor->shape[axis] == port->shape[axis];
    if (!matches) {
        weft_text given = weft_tensor_text(tensor->type, tensor->rank, tensor->shape);
        weft_text wanted = weft_tensor_text(port->type, port->rank, port->shape);
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%s' is %s, but must be %s", port->name, given.characters,
                         wanted.characters);
    }
    if (tensor->column_major && kind == WEFT_QUANTIZED)
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%s' is quantized, so it cannot be column-major", port->name);
    if (tensor->bytes < bytes || (bytes && !tensor->data))
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%s' needs %zu bytes, but has %zu", port->name, bytes,
                         tensor->data ? tensor->bytes : 0);
    return WEFT_OK;
}

static bool needs_conversion(const weft_port *port, const weft_tensor *tensor)
{
    return tensor->type != port->type || (tensor->column_major && tensor->rank > 1);
}

bool weft_can_import(const weft_port *port, const weft_tensor *tensor)
{
    return port->device->info.host_memory && port->layout == WEFT_FILE_LAYOUT && !needs_conversion(port, tensor) &&
           (uintptr_t)tensor->data % (uintptr_t)weft_type_describe(port->type)->alignment == 0;
}

weft_status weft_report_upload(weft_upload_progress *upload, uint64_t bytes, weft_error *error)
{
    weft_progress progress = upload->progress;
    upload->done_bytes += bytes;
    if (!progress.report || progress.report(progress.user, "loading weights", upload->done_bytes, upload->total_bytes))
        return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CANCELLED, "loading the weights was cancelled");
}

/* The pages stay in the system's file cache, and come back if they are read again. */
static void drop_pages(const weft_tensor *tensor, int64_t begin, int64_t end)
{
    if (!tensor->mapped) return;
    char *first = (char *)tensor->data + begin;
    size_t into_page = (uintptr_t)first % (uintptr_t)sysconf(_SC_PAGESIZE);
    madvise(first - into_page, (size_t)(end - begin) + into_page, MADV_DONTNEED);
}

static weft_status send_piece(const weft_weight_piece *piece, const void *rows, weft_binding binding, uint64_t bytes,
                              weft_error *error)
{
    weft_device *device = binding.buffer->device;
    if (piece->layout == WEFT_FILE_LAYOUT) return weft_buffer_write(binding.buffer, binding.offset, rows, bytes, error);
    return device->calls.pack(device->handle, piece, weft_address_of(binding.buffer, binding.offset), rows, error);
}

weft_status weft_upload_weight(const weft_port *port, const weft_tensor *tensor, weft_binding binding,
                               weft_upload_progress *upload, weft_error *error)
{
    if (!port->bytes) return WEFT_OK;
    int64_t columns = port->rank ? port->shape[port->rank - 1] : 1;
    int64_t row_bytes = weft_bytes_of(weft_type_describe(port->type), columns);
    int64_t source_row_bytes = weft_bytes_of(weft_type_describe(tensor->type), columns);
    int64_t rows = (int64_t)port->bytes / row_bytes;
    int64_t step = weft_min(rows, weft_ceil_div(PIECE_BYTES, WEFT_PACK_ROWS * row_bytes) * WEFT_PACK_ROWS);
    void *staging = NULL;
    if (needs_conversion(port, tensor) && !(staging = weft_allocate((size_t)step, (size_t)row_bytes, error)))
        return WEFT_NO_MEMORY;

    weft_status status = WEFT_OK;
    for (int64_t first = 0; first < rows && status == WEFT_OK; first += step) {
        weft_weight_piece piece = {port->type, port->layout, weft_min(step, rows - first), columns};
        uint64_t bytes = (uint64_t)(piece.rows * row_bytes);
        if (staging) weft_tensor_copy_rows(tensor, first, piece.rows, port->type, staging);
        status =
            send_piece(&piece, staging ? staging : (char *)tensor->data + first * row_bytes, binding, bytes, error);
        binding.offset += bytes;
        if (!tensor->column_major)
            drop_pages(tensor, first * source_row_bytes, (first + piece.rows) * source_row_bytes);
        if (status == WEFT_OK) status = weft_report_upload(upload, bytes, error);
    }
    drop_pages(tensor, 0, rows * source_row_bytes);
    weft_free(staging);
    return status;
}
