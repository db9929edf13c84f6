/* Writes tensors in row-major order. */
#include "format/rows.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "tensor/types.h"

enum { BATCH_BYTES = 1 << 20 };

weft_status weft_open_output(weft_atomic_file **file, const char *path, weft_error *error)
{
    weft_error cause = {0};
    *file = weft_atomic_file_new(path, &cause);
    return *file ? WEFT_OK : weft_fail(error, cause.code, "%s", cause.message);
}

weft_status weft_check_data(const weft_tensor *tensor, size_t bytes, weft_error *error)
{
    size_t given = tensor->data ? tensor->bytes : 0;
    if (given < bytes)
        return WEFT_FAIL(error, WEFT_INVALID, "it has %zu bytes of data, but its shape calls for %zu", given, bytes);
    return tensor->column_major ? weft_tensor_bytes(tensor, &bytes, error) : WEFT_OK;
}

weft_status weft_write_rows(weft_atomic_file *file, const char *path, const weft_tensor *tensor, size_t bytes,
                            weft_type type, weft_error *error)
{
    if (!bytes || (type == tensor->type && !tensor->column_major))
        return weft_atomic_file_write(file, tensor->data, bytes, error);
    int64_t row_count = weft_tensor_row_count(tensor);
    int64_t row_bytes = weft_bytes_of(weft_type_describe(type), weft_tensor_row_length(tensor));
    int64_t batch = weft_min(row_count, weft_ceil_div(BATCH_BYTES, row_bytes));
    void *rows = weft_allocate((size_t)batch, (size_t)row_bytes, error);
    weft_status status = rows ? WEFT_OK : weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    for (int64_t first = 0; status == WEFT_OK && first < row_count; first += batch) {
        int64_t count = weft_min(batch, row_count - first);
        weft_tensor_copy_rows(tensor, first, count, type, rows);
        status = weft_atomic_file_write(file, rows, (size_t)(count * row_bytes), error);
    }
    weft_free(rows);
    return status;
}
