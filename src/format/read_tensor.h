/* Reads part of a mapped tensor from its file. */
#ifndef WEFT_FORMAT_READ_TENSOR_H
#define WEFT_FORMAT_READ_TENSOR_H

#include "base/error.h"
#include "base/mapping.h"

#include <weft/tensor.h>

/* Errors name no file. */
static inline weft_status weft_read_mapped_tensor(const weft_mapping *mapping, const weft_tensor *tensor,
                                                  uint64_t offset, void *data, uint64_t bytes, weft_error *error)
{
    if (offset > tensor->bytes || bytes > tensor->bytes - offset)
        return WEFT_FAIL(error, WEFT_INVALID, "a read goes past the end of a tensor of %zu bytes", tensor->bytes);
    if (!weft_mapping_holds(mapping, tensor->data, tensor->bytes))
        return WEFT_FAIL(error, WEFT_INVALID, "the tensor to read is not mapped from this file");
    return weft_mapping_read(mapping, (const char *)tensor->data + offset, data, bytes, error);
}

#endif
