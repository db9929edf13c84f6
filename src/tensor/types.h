/* The table of element types, with each one's conversions. */
#ifndef WEFT_TENSOR_TYPES_H
#define WEFT_TENSOR_TYPES_H

#include <weft/tensor.h>

typedef struct weft_type_entry {
    weft_type_info info;
    /* `count` elements, in whole blocks, which may lie at any address. */
    void (*to_floats)(const void *blocks, float *values, int64_t count);
    void (*from_floats)(const float *values, void *blocks, int64_t count);
} weft_type_entry;

/* NULL for a type that weft lacks. */
const weft_type_entry *weft_type_lookup(weft_type type);

/* The bytes of `count` elements of a known type. */
static inline int64_t weft_bytes_of(const weft_type_info *info, int64_t count)
{
    return info->block_size == 1 ? count * info->block_bytes : count / info->block_size * info->block_bytes;
}

/* weft_tensor_bytes for any block layout, also one that weft cannot compute with. */
weft_status weft_shape_bytes(const weft_type_info *info, int rank, const int64_t *shape, size_t *bytes,
                             weft_error *error);

/* Of a valid tensor. */
int64_t weft_tensor_row_length(const weft_tensor *tensor);
int64_t weft_tensor_row_count(const weft_tensor *tensor);

/* Copies rows first <= row < first + count of a valid tensor to dense row-major memory, whatever its order and
 * alignment. A row is the last axis, and a scalar is one row. `type` is the tensor's own, or F32. */
void weft_tensor_copy_rows(const weft_tensor *tensor, int64_t first, int64_t count, weft_type type, void *rows);

#endif
