/* Host tensors: their size, and copies of their rows. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "tensor/types.h"

#include <inttypes.h>
#include <string.h>

weft_status weft_shape_bytes(const weft_type_info *info, int rank, const int64_t *shape, size_t *bytes,
                             weft_error *error)
{
    if (rank < 0 || rank > WEFT_MAX_RANK)
        return WEFT_FAIL(error, WEFT_INVALID, "rank %d is not between 0 and %d", rank, WEFT_MAX_RANK);
    /* Empty axes are left out of the product, so that the strides of an empty tensor cannot overflow either. */
    int64_t elements = 1;
    bool empty = false;
    bool fits = true;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return WEFT_FAIL(error, WEFT_INVALID, "axis %d has the negative size %" PRId64, axis, shape[axis]);
        empty |= shape[axis] == 0;
        fits = fits && WEFT_CHECKED_MUL(elements, weft_max(shape[axis], 1), &elements);
    }
    int64_t row_length = rank ? shape[rank - 1] : 1;
    if (row_length % info->block_size)
        return WEFT_FAIL(error, WEFT_INVALID, "rows of %" PRId64 " elements are not whole %s blocks of %" PRId64,
                         row_length, info->name, info->block_size);
    ptrdiff_t total = 0;
    if (!fits || !WEFT_CHECKED_MUL(elements / info->block_size, info->block_bytes, &total))
        return WEFT_FAIL(error, WEFT_INVALID, "the shape's size overflows");
    *bytes = empty ? 0 : (size_t)total;
    return WEFT_OK;
}

weft_status weft_tensor_bytes(const weft_tensor *tensor, size_t *bytes, weft_error *error)
{
    const weft_type_info *info = weft_type_describe(tensor->type);
    if (!info) return WEFT_FAIL(error, WEFT_INVALID, "unknown type %u", (unsigned)tensor->type);
    if (tensor->column_major && info->kind == WEFT_QUANTIZED)
        return WEFT_FAIL(error, WEFT_INVALID, "a %s tensor cannot be column-major", info->name);
    return weft_shape_bytes(info, tensor->rank, tensor->shape, bytes, error);
}

int64_t weft_tensor_row_length(const weft_tensor *tensor)
{
    return tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
}

int64_t weft_tensor_row_count(const weft_tensor *tensor)
{
    int64_t rows = 1;
    for (int axis = 0; axis < tensor->rank - 1; axis++) rows *= tensor->shape[axis];
    return rows;
}

/* Converts or copies elements that lie side by side. */
static void copy_run(const weft_type_entry *entry, const void *from, weft_type type, void *to, int64_t count)
{
    if (type == entry->info.type) memcpy(to, from, (size_t)weft_bytes_of(&entry->info, count));
    else entry->to_floats(from, to, count);
}

/* The index of a row's first element in column-major memory. */
static int64_t row_start(const weft_tensor *tensor, int64_t row)
{
    int64_t start = 0;
    for (int axis = tensor->rank - 2; axis >= 0; axis--) {
        start = start * tensor->shape[axis] + row % tensor->shape[axis];
        row /= tensor->shape[axis];
    }
    return start;
}

/* A tile's rows share a few cache lines in each column. It is small enough for L1, whatever the strides. */
enum { TILE = 32 };

typedef struct tile {
    int64_t rows, columns;
    int64_t starts[TILE];
    _Alignas(64) char elements[TILE][TILE * sizeof(int64_t)];
} tile;

static inline void gather_tile(tile *t, const char *from, int64_t column_stride, int64_t element_bytes)
{
    for (int64_t column = 0; column < t->columns; column++, from += column_stride * element_bytes)
        for (int64_t row = 0; row < t->rows; row++)
            memcpy(t->elements[row] + column * element_bytes, from + t->starts[row] * element_bytes,
                   (size_t)element_bytes);
}

static void transpose_rows(const weft_tensor *tensor, int64_t first, int64_t count, weft_type type, char *rows)
{
    const weft_type_entry *entry = weft_type_lookup(tensor->type);
    int64_t from_bytes = entry->info.block_bytes;
    int64_t to_bytes = weft_type_describe(type)->block_bytes;
    int64_t length = weft_tensor_row_length(tensor);
    int64_t stride = weft_tensor_row_count(tensor);
    tile t;
    for (int64_t top = 0; top < count; top += TILE) {
        t.rows = weft_min(TILE, count - top);
        for (int64_t row = 0; row < t.rows; row++) t.starts[row] = row_start(tensor, first + top + row);
        for (int64_t left = 0; left < length; left += TILE) {
            t.columns = weft_min(TILE, length - left);
            const char *from = (const char *)tensor->data + left * stride * from_bytes;
            /* A constant size makes each copy one move. */
            if (from_bytes == 2) gather_tile(&t, from, stride, 2);
            else if (from_bytes == 4) gather_tile(&t, from, stride, 4);
            else gather_tile(&t, from, stride, 8);
            for (int64_t row = 0; row < t.rows; row++)
                copy_run(entry, t.elements[row], type, rows + ((top + row) * length + left) * to_bytes, t.columns);
        }
    }
}

void weft_tensor_copy_rows(const weft_tensor *tensor, int64_t first, int64_t count, weft_type type, void *rows)
{
    const weft_type_entry *entry = weft_type_lookup(tensor->type);
    int64_t length = weft_tensor_row_length(tensor);
    if (!count || !length) return;
    if (tensor->column_major && tensor->rank > 1) {
        transpose_rows(tensor, first, count, type, rows);
        return;
    }
    const char *from = (const char *)tensor->data + weft_bytes_of(&entry->info, first * length);
    copy_run(entry, from, type, rows, count * length);
}
