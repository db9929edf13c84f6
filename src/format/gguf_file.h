/* An open GGUF file. */
#ifndef WEFT_FORMAT_GGUF_FILE_H
#define WEFT_FORMAT_GGUF_FILE_H

#include "base/holdings.h"
#include "base/map.h"
#include "base/mapping.h"
#include "format/gguf_layout.h"

struct weft_gguf {
    weft_gguf_info info;
    weft_mapping mapping; /* none if the bytes are the caller's */
    WEFT_ARRAY(weft_gguf_entry) entries;
    WEFT_ARRAY(weft_tensor) tensors;
    weft_map entry_of_key;
    weft_map tensor_of_name;
    weft_holdings holdings; /* names and values, copied so that they are aligned and end in a zero */
    WEFT_ARRAY(weft_mapping) later_shards;
};

/* weft_gguf_open for a file that is mapped already. It takes over the mapping, also when it fails. */
weft_gguf *weft_gguf_open_mapping(weft_mapping mapping, const char *path, weft_error *error);

/* Fills a file that has only its mapping. With `offsets`, as for weft_gguf_open_header. Errors name no file. */
weft_status weft_gguf_parse(weft_gguf *gguf, const void *data, size_t bytes, const uint64_t **offsets,
                            weft_error *error);

#endif
