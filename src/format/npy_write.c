/* Writes .npy files of version 1, whose header is long enough for any shape that weft has. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "format/rows.h"

#include <weft/npy.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct weft_npy_writer {
    char *path;
    weft_atomic_file *file;
    size_t bytes;
    size_t given; /* more than `bytes` once too many were offered */
};

static const char *descr_of(weft_type type)
{
    static const char *const descrs[] = {
        [WEFT_F32] = "<f4", [WEFT_F16] = "<f2", [WEFT_I32] = "<i4", [WEFT_I64] = "<i8"};
    return (size_t)type < WEFT_COUNT(descrs) ? descrs[type] : NULL;
}

static weft_status write_header(weft_atomic_file *file, const weft_tensor *tensor, weft_error *error)
{
    enum { PREAMBLE_BYTES = 10, ALIGNMENT = 64, MOST_BYTES = 256 };
    char header[MOST_BYTES] = "\x93NUMPY\1";
    int length = PREAMBLE_BYTES;
    length += sprintf(header + length, "{'descr': '%s', 'fortran_order': False, 'shape': (", descr_of(tensor->type));
    for (int axis = 0; axis < tensor->rank; axis++)
        length += sprintf(header + length, "%s%" PRId64, axis ? ", " : "", tensor->shape[axis]);
    length += sprintf(header + length, "%s), }", tensor->rank == 1 ? "," : "");
    size_t padded = weft_align_up((size_t)length + 1, ALIGNMENT);
    memset(header + length, ' ', padded - (size_t)length);
    header[padded - 1] = '\n';
    header[PREAMBLE_BYTES - 2] = (char)(padded - PREAMBLE_BYTES);
    return weft_atomic_file_write(file, header, padded, error);
}

static weft_status start(const char *path, const weft_tensor *tensor, weft_npy_writer **writer, weft_error *error)
{
    size_t bytes = 0;
    WEFT_TRY(weft_prefix_error(error, weft_tensor_bytes(tensor, &bytes, error), "%s", path));
    if (!descr_of(tensor->type))
        return WEFT_FAIL(error, WEFT_INVALID, "%s: NumPy has no type %s", path, weft_type_describe(tensor->type)->name);
    weft_npy_writer *w = *writer = weft_allocate(1, sizeof *w, error);
    if (w) *w = (weft_npy_writer){.path = weft_copy_string(path, error), .bytes = bytes};
    if (!w || !w->path) return weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    WEFT_TRY(weft_open_output(&w->file, path, error));
    return write_header(w->file, tensor, error);
}

weft_npy_writer *weft_npy_writer_new(const char *path, const weft_tensor *tensor, weft_error *error)
{
    weft_npy_writer *writer = NULL;
    if (start(path ? path : "", tensor, &writer, error) == WEFT_OK) return writer;
    weft_npy_writer_free(writer);
    return NULL;
}

static weft_status fail_miscounted(const weft_npy_writer *writer, weft_error *error)
{
    return WEFT_FAIL(error, WEFT_INVALID, "%s: %zu bytes were given for an array of %zu", writer->path, writer->given,
                     writer->bytes);
}

weft_status weft_npy_writer_append(weft_npy_writer *writer, const void *data, size_t bytes, weft_error *error)
{
    if (!WEFT_CHECKED_ADD(writer->given, bytes, &writer->given) || (bytes && !data)) writer->given = SIZE_MAX;
    if (bytes && !data) return WEFT_FAIL(error, WEFT_INVALID, "%s: the data to write is NULL", writer->path);
    if (writer->given > writer->bytes) return fail_miscounted(writer, error);
    return weft_atomic_file_write(writer->file, data, bytes, error);
}

weft_status weft_npy_writer_finish(weft_npy_writer *writer, weft_error *error)
{
    WEFT_TRY(weft_atomic_file_write(writer->file, NULL, 0, error));
    if (writer->given != writer->bytes) return fail_miscounted(writer, error);
    return weft_atomic_file_commit(writer->file, error);
}

void weft_npy_writer_free(weft_npy_writer *writer)
{
    if (!writer) return;
    weft_atomic_file_free(writer->file);
    weft_free(writer->path);
    weft_free(writer);
}

weft_status weft_npy_write(const char *path, const weft_tensor *tensor, weft_error *error)
{
    path = path ? path : "";
    size_t bytes = 0;
    WEFT_TRY(weft_prefix_error(error, weft_tensor_bytes(tensor, &bytes, error), "%s", path));
    WEFT_TRY(weft_prefix_error(error, weft_check_data(tensor, bytes, error), "%s: the tensor", path));
    weft_tensor written = *tensor;
    if (!descr_of(written.type)) written.type = WEFT_F32;
    weft_npy_writer *writer = NULL;
    weft_status status = start(path, &written, &writer, error);
    if (status == WEFT_OK) status = weft_write_rows(writer->file, path, tensor, bytes, written.type, error);
    if (status == WEFT_OK) status = weft_atomic_file_commit(writer->file, error);
    weft_npy_writer_free(writer);
    return status;
}
