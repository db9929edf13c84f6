/* Safetensors files, whole or in shards. This is libweft-safetensors, a library of its own since it needs jansson. An
 * open set never changes, so any thread may read it, and all that it hands out lives until it is closed. */
#ifndef WEFT_SAFETENSORS_H
#define WEFT_SAFETENSORS_H

#include <weft/tensor.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_safetensors weft_safetensors;

/* Maps a .safetensors file, the shards that a .json index names, or a Hugging Face folder that holds either. Errors
 * name the file; WEFT_CORRUPT says what is wrong with it, or what it really is. */
WEFT_API weft_safetensors *weft_safetensors_open(const char *path, weft_error *error);
/* One file's bytes, borrowed until it is closed. `name` is copied, and stands for the path in errors. */
WEFT_API weft_safetensors *weft_safetensors_open_memory(const void *data, size_t bytes, const char *name,
                                                        weft_error *error);
WEFT_API void weft_safetensors_close(weft_safetensors *safetensors);

/* A tensor that weft cannot hold, for its dtype or its rank. Masks of BOOL or U8 are the usual ones. */
typedef struct weft_skipped_tensor {
    const char *name;
    const char *dtype;
    int rank;
    uint64_t bytes;
} weft_skipped_tensor;

typedef struct weft_safetensors_entry {
    const char *key;
    const char *value;
} weft_safetensors_entry;

typedef struct weft_safetensors_info {
    const char *path;
    size_t file_count;
    uint64_t file_bytes;  /* of all the shards */
    weft_tensors tensors; /* for weft_session_new: read-only, in the order of their data, at any alignment */
    const weft_skipped_tensor *skipped;
    size_t skipped_count;
    const weft_safetensors_entry *metadata; /* the first shard's "__metadata__" */
    size_t metadata_count;
    const char *const *paths; /* of every file that was read, an index too */
    size_t path_count;
} weft_safetensors_info;

WEFT_API const weft_safetensors_info *weft_safetensors_describe(const weft_safetensors *safetensors);

/* NULL with WEFT_NOT_FOUND for an absent name, or with WEFT_UNSUPPORTED and the dtype for a skipped tensor. */
WEFT_API const weft_tensor *weft_safetensors_find(const weft_safetensors *safetensors, const char *name,
                                                  weft_error *error);

/* Reads part of one of its tensors, or of a copy of that description, from the file, and touches no mapped page: what a
 * weft_weight_reader needs. WEFT_INVALID for a range outside the tensor, or for bytes that were opened in memory. */
WEFT_API weft_status weft_safetensors_read_tensor(const weft_safetensors *safetensors, const weft_tensor *tensor,
                                                  uint64_t offset, void *data, uint64_t bytes, weft_error *error);

WEFT_END_DECLARATIONS

#endif
