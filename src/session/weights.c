/* Brings one weight from host memory to its device, a piece at a time, so that it is never resident twice. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "device/contract.h"
#include "graph/text.h"
#include "session/session.h"
#include "tensor/types.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PIECE_BYTES = 8 << 20 };

weft_status weft_check_weight(const weft_port *port, const weft_tensor *tensor, bool streamed, weft_error *error)
{
    size_t bytes = 0;
    WEFT_TRY(weft_prefix_error(error, weft_tensor_bytes(tensor, &bytes, error), "weight '%.200s'", port->name));
    weft_type_kind kind = weft_type_describe(tensor->type)->kind;
    bool matches =
        tensor->rank == port->rank && (tensor->type == port->type || (port->type == WEFT_F32 && kind == WEFT_FLOAT));
    for (int axis = 0; matches && axis < port->rank; axis++) matches = tensor->shape[axis] == port->shape[axis];
    if (!matches) {
        weft_text given = weft_tensor_text(tensor->type, tensor->rank, tensor->shape);
        weft_text wanted = weft_tensor_text(port->type, port->rank, port->shape);
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' is %s, but must be %s", port->name, given.characters,
                         wanted.characters);
    }
    size_t present = tensor->data || streamed ? tensor->bytes : 0;
    if (present < bytes)
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' needs %zu bytes, but has %zu", port->name, bytes,
                         present);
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

weft_status weft_report_upload(weft_upload *upload, uint64_t bytes, weft_error *error)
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

/* A fault may map megabytes around its page, and so bring back parts of this tensor and the ends of its neighbours in
 * the file. Those are mostly of the same layer, so they were loaded a moment ago. */
static void drop_recent(weft_upload *upload, const weft_tensor *tensor)
{
    size_t room = WEFT_COUNT(upload->recent);
    upload->recent[upload->copied_count++ % room] = tensor;
    for (size_t i = 0; i < room && upload->recent[i]; i++)
        drop_pages(upload->recent[i], 0, (int64_t)upload->recent[i]->bytes);
}

typedef struct loader {
    const weft_port *port;
    const weft_tensor *tensor;
    weft_weight_reader reader;
    int64_t columns;
    int64_t source_row_bytes;
    uint8_t *read;      /* what the reader last gave, if there is one */
    uint8_t *converted; /* a piece, if the tensor needs conversion */
} loader;

static weft_status read_rows(const loader *load, int64_t first, int64_t count, weft_error *error)
{
    weft_error said = {0};
    weft_status status = load->reader.read(load->reader.user, load->tensor, (uint64_t)(first * load->source_row_bytes),
                                           load->read, (uint64_t)(count * load->source_row_bytes), &said);
    if (status == WEFT_OK || *said.message) return weft_pass_on(status, &said, error);
    return WEFT_FAIL(error, status, "weight '%.200s' cannot be read, and the reader gave no reason", load->port->name);
}

/* Finds some rows as the port wants them. A column-major tensor has no piece in one place, so it is read whole. */
static weft_status fetch_rows(const loader *load, int64_t first, int64_t count, const void **rows, weft_error *error)
{
    weft_tensor source = *load->tensor;
    if (load->read && !source.column_major) {
        WEFT_TRY(read_rows(load, first, count, error));
        source = (weft_tensor){.type = source.type, .rank = 2, .shape = {count, load->columns}};
        first = 0;
    } else if (load->read && first == 0) {
        WEFT_TRY(read_rows(load, 0, weft_tensor_row_count(&source), error));
    }
    if (load->read) source.data = load->read;
    if (load->converted) weft_tensor_copy_rows(&source, first, count, load->port->type, load->converted);
    *rows = load->converted ? load->converted : (const uint8_t *)source.data + first * load->source_row_bytes;
    return WEFT_OK;
}

static weft_status send_piece(const weft_weight_piece *piece, const void *rows, weft_binding binding, uint64_t bytes,
                              weft_error *error)
{
    if (piece->layout == WEFT_FILE_LAYOUT) return weft_buffer_write(binding.buffer, binding.offset, rows, bytes, error);
    return weft_buffer_pack(binding, piece, rows, error);
}

static weft_status send_pieces(const loader *load, int64_t step, weft_binding binding, weft_upload *upload,
                               weft_error *error)
{
    const weft_port *port = load->port;
    int64_t row_count = weft_tensor_row_count(load->tensor);
    for (int64_t first = 0; first < row_count; first += step) {
        weft_weight_piece piece = {port->type, port->layout, weft_min(step, row_count - first), load->columns};
        uint64_t bytes = port->bytes / (uint64_t)row_count * (uint64_t)piece.rows;
        const void *rows = NULL;
        WEFT_TRY(fetch_rows(load, first, piece.rows, &rows, error));
        WEFT_TRY(send_piece(&piece, rows, binding, bytes, error));
        binding.offset += bytes;
        if (!load->read && !load->tensor->column_major)
            drop_pages(load->tensor, first * load->source_row_bytes, (first + piece.rows) * load->source_row_bytes);
        WEFT_TRY(weft_report_upload(upload, bytes, error));
    }
    return WEFT_OK;
}

weft_status weft_upload_weight(const weft_port *port, const weft_tensor *tensor, weft_binding binding,
                               weft_upload *upload, weft_error *error)
{
    if (!port->bytes) return WEFT_OK;
    loader load = {.port = port, .tensor = tensor, .reader = upload->reader, .columns = weft_tensor_row_length(tensor)};
    load.source_row_bytes = weft_bytes_of(weft_type_describe(tensor->type), load.columns);
    int64_t row_bytes = weft_bytes_of(weft_type_describe(port->type), load.columns);
    int64_t rows = weft_tensor_row_count(tensor);
    int64_t step = weft_min(rows, weft_ceil_div(PIECE_BYTES, WEFT_PACK_ROWS * row_bytes) * WEFT_PACK_ROWS);
    bool converts = needs_conversion(port, tensor);
    if (converts) load.converted = weft_allocate((size_t)step, (size_t)row_bytes, error);
    if (load.reader.read)
        load.read = weft_allocate((size_t)(tensor->column_major ? rows : step), (size_t)load.source_row_bytes, error);
    bool has_room = (!converts || load.converted) && (!load.reader.read || load.read);
    weft_status status = has_room ? send_pieces(&load, step, binding, upload, error) : WEFT_NO_MEMORY;
    if (!load.reader.read) drop_recent(upload, tensor);
    weft_free(load.converted);
    weft_free(load.read);
    return status;
}

static weft_status rearrange_piece(weft_weight_piece piece, weft_binding binding, void *rows, uint64_t bytes,
                                   weft_error *error)
{
    if (binding.layout == WEFT_FILE_LAYOUT) {
        WEFT_TRY(weft_buffer_read(binding.buffer, binding.offset, rows, bytes, error));
    } else {
        WEFT_TRY(weft_buffer_unpack(binding, &piece, rows, error));
        piece.layout = WEFT_FILE_LAYOUT;
    }
    return send_piece(&piece, rows, binding, bytes, error);
}

weft_status weft_rearrange(const weft_port *weight, weft_binding binding, weft_layout layout, weft_error *error)
{
    /* A piece stays in the cache between its read and its write. */
    enum { MOVED_BYTES = 256 << 10 };
    if (!weight || !binding.buffer) return WEFT_FAIL(error, WEFT_INVALID, "the weight or its buffer is NULL");
    bool packs = binding.layout == WEFT_FILE_LAYOUT && layout == weight->layout;
    bool unpacks = binding.layout == weight->layout && layout == WEFT_FILE_LAYOUT;
    if (packs == unpacks || !binding.buffer->device->calls.pack)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "a weight moves only between the file's layout and its port's packed one");
    if (!weft_range_fits(binding.offset, weight->bytes, binding.buffer->bytes))
        return WEFT_FAIL(error, WEFT_INVALID, "the weight lies outside its buffer");
    if (!weight->bytes) return WEFT_OK;

    int64_t columns = weight->shape[weight->rank - 1];
    int64_t row_bytes = weft_bytes_of(weft_type_describe(weight->type), columns);
    int64_t row_count = (int64_t)weight->bytes / row_bytes;
    int64_t step = weft_min(row_count, weft_ceil_div(MOVED_BYTES, WEFT_PACK_ROWS * row_bytes) * WEFT_PACK_ROWS);
    void *rows = weft_allocate((size_t)step, (size_t)row_bytes, error);
    weft_status status = rows ? WEFT_OK : WEFT_NO_MEMORY;
    for (int64_t first = 0; first < row_count && status == WEFT_OK; first += step) {
        weft_weight_piece piece = {weight->type, weight->layout, weft_min(step, row_count - first), columns};
        status = rearrange_piece(piece, binding, rows, (uint64_t)(piece.rows * row_bytes), error);
        binding.offset += (uint64_t)(piece.rows * row_bytes);
    }
    weft_free(rows);
    return status;
}
