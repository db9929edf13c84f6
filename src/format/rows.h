/* What the writers share: opening the file, checking a caller's tensor, and writing it in row-major order. */
#ifndef WEFT_FORMAT_ROWS_H
#define WEFT_FORMAT_ROWS_H

#include "base/atomic_file.h"

#include <weft/tensor.h>

/* weft_atomic_file_new, with a status. */
weft_status weft_open_output(weft_atomic_file **file, const char *path, weft_error *error);

/* WEFT_INVALID unless the tensor has the `bytes` that its shape calls for, in an order that can be written. */
weft_status weft_check_data(const weft_tensor *tensor, size_t bytes, weft_error *error);

/* Writes a checked tensor as `type`, which is its own or F32. */
weft_status weft_write_rows(weft_atomic_file *file, const char *path, const weft_tensor *tensor, size_t bytes,
                            weft_type type, weft_error *error);

#endif
