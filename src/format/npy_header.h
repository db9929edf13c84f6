/* The header of an .npy file:
 *
 *   "\x93NUMPY"  major and minor version bytes  the text's length (u16 in version 1, later u32)
 *   a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
 */
#ifndef WEFT_FORMAT_NPY_HEADER_H
#define WEFT_FORMAT_NPY_HEADER_H

#include <weft/tensor.h>

typedef struct weft_npy_header {
    char descr[32];
    bool fortran_order;
    int rank;
    int64_t shape[WEFT_MAX_RANK];
    size_t data_offset;
} weft_npy_header;

/* Errors name no file. */
weft_status weft_npy_read_header(const void *data, size_t bytes, weft_npy_header *header, weft_error *error);

#endif
