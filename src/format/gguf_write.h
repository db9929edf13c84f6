/* What a file's header will be, asked before it is written. */
#ifndef WEFT_FORMAT_GGUF_WRITE_H
#define WEFT_FORMAT_GGUF_WRITE_H

#include "base/checksum.h"

#include <weft/gguf.h>

/* The checksum of all that weft_gguf_write would put before the data. It fails as that would, but names no file. */
weft_status weft_gguf_header_checksum(weft_gguf_metadata metadata, weft_tensors tensors, uint64_t *result,
                                      weft_error *error);

#endif
