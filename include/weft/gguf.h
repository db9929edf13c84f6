/* GGUF files, versions 2 and 3: metadata and tensors. An open file never changes, so any thread may read it, and all
 * that it hands out lives until it is closed. Errors name the file. */
#ifndef WEFT_GGUF_H
#define WEFT_GGUF_H

#include <weft/tensor.h>

WEFT_BEGIN_DECLARATIONS

/* The numbers are the file's. */
typedef enum weft_gguf_type {
    WEFT_GGUF_U8 = 0,
    WEFT_GGUF_I8 = 1,
    WEFT_GGUF_U16 = 2,
    WEFT_GGUF_I16 = 3,
    WEFT_GGUF_U32 = 4,
    WEFT_GGUF_I32 = 5,
    WEFT_GGUF_F32 = 6,
    WEFT_GGUF_BOOL = 7,
    WEFT_GGUF_STRING = 8,
    WEFT_GGUF_ARRAY = 9,
    WEFT_GGUF_U64 = 10,
    WEFT_GGUF_I64 = 11,
    WEFT_GGUF_F64 = 12,
} weft_gguf_type;

/* Any bytes. A string that was read also has a zero byte after it. */
typedef struct weft_gguf_string {
    const char *text;
    size_t length;
} weft_gguf_string;

/* A scalar or an array. `items` is a C array of what `type` names: uint8_t to double, bool, weft_gguf_string, or
 * weft_gguf_value for an array of arrays. */
typedef struct weft_gguf_value {
    weft_gguf_type type;
    bool is_array;
    size_t count; /* 1 for a scalar */
    const void *items;
} weft_gguf_value;

typedef struct weft_gguf_entry {
    const char *key;
    weft_gguf_value value;
} weft_gguf_entry;

/* Borrowed entries, in the file's order. */
typedef struct weft_gguf_metadata {
    const weft_gguf_entry *items;
    size_t count;
} weft_gguf_metadata;

/* Values to write, which live as long as the enclosing block: WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, 4096).
 * C++ has no such values, and fills a weft_gguf_value itself. */
#ifndef __cplusplus
#define WEFT_GGUF_SCALAR(type, c_type, number) ((weft_gguf_value){type, false, 1, &(c_type){number}})
#define WEFT_GGUF_TEXT(text, length) ((weft_gguf_value){WEFT_GGUF_STRING, false, 1, &(weft_gguf_string){text, length}})
#define WEFT_GGUF_ITEMS(type, items, count) ((weft_gguf_value){type, true, count, items})
#endif

/* "u8", "string" and so on, in static storage. NULL for a number that is no type. */
WEFT_API const char *weft_gguf_type_name(weft_gguf_type type);
/* GGUF's name for a tensor type, whether or not weft has it ("IQ2_XS"), in static storage. NULL if it is unknown. */
WEFT_API const char *weft_gguf_tensor_type_name(weft_type type);
/* For the name, in any case, of a tensor type that weft lacks: the type nearest in size that it has. Otherwise NULL. */
WEFT_API const weft_type_info *weft_gguf_nearest_type(const char *name);

typedef struct weft_gguf weft_gguf;

/* Maps a file and checks all but its tensors' values. WEFT_CORRUPT says what is wrong, or what the file really is. */
WEFT_API weft_gguf *weft_gguf_open(const char *path, weft_error *error);
/* The same, but if the file is one of several shards, "NAME-00001-of-0000N.gguf" and so on, this opens them all as one:
 * the first's metadata without its "split." keys, and everyone's tensors. WEFT_NOT_FOUND names a missing shard. */
WEFT_API weft_gguf *weft_gguf_open_shards(const char *path, weft_error *error);
/* weft_gguf_open for bytes that are borrowed until it is closed. `name` is copied, and stands for the path in errors.
 */
WEFT_API weft_gguf *weft_gguf_open_memory(const void *data, size_t bytes, const char *name, weft_error *error);
/* Reads only the header that the bytes begin with, whatever follows it, and borrows nothing. Its tensors have NULL
 * data; `offsets` gets where each claims to lie after the data's offset, which is checked only for alignment. */
WEFT_API weft_gguf *weft_gguf_open_header(const void *data, size_t bytes, const char *name, const uint64_t **offsets,
                                          weft_error *error);
WEFT_API void weft_gguf_close(weft_gguf *gguf);

typedef struct weft_gguf_info {
    const char *path;
    uint32_t version;
    uint32_t alignment;
    uint64_t data_offset; /* where the tensors' data begins */
    uint64_t file_bytes;  /* of all the shards */
    weft_gguf_metadata metadata;
    /* Every tensor, also of types that weft lacks. One whose type has no known size has NULL data and no bytes. */
    weft_tensors tensors;
    const char *const *paths; /* of every shard that was opened, or only `path` */
    size_t path_count;
} weft_gguf_info;

WEFT_API const weft_gguf_info *weft_gguf_describe(const weft_gguf *gguf);

/* The tensors, for weft_session_new: read-only, with axes in NumPy's order, which is the reverse of the file's.
 * WEFT_UNSUPPORTED names the first whose type weft lacks. */
WEFT_API weft_status weft_gguf_tensors(const weft_gguf *gguf, weft_tensors *tensors, weft_error *error);

/* NULL if absent. */
WEFT_API const weft_gguf_value *weft_gguf_find(const weft_gguf *gguf, const char *key);
WEFT_API const weft_tensor *weft_gguf_find_tensor(const weft_gguf *gguf, const char *name);

/* Reads part of one of its tensors, or of a copy of that description, from the file, and touches no mapped page: what a
 * weft_weight_reader needs. WEFT_INVALID for a range outside the tensor, or for bytes that were opened in memory. */
WEFT_API weft_status weft_gguf_read_tensor(const weft_gguf *gguf, const weft_tensor *tensor, uint64_t offset,
                                           void *data, uint64_t bytes, weft_error *error);

/* An absent key is WEFT_NOT_FOUND if it is required. If it is optional, the result keeps the default put there. */
typedef enum weft_gguf_presence { WEFT_GGUF_REQUIRED, WEFT_GGUF_OPTIONAL } weft_gguf_presence;

/* Typed reads. Any type of number serves for any other, if the value survives: an integer must be whole and within
 * low <= value <= high, and a flag 0 or 1. Otherwise WEFT_CORRUPT names the key, and the result is not touched. */
WEFT_API weft_status weft_gguf_get_integer(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                           int64_t low, int64_t high, int64_t *result, weft_error *error);
WEFT_API weft_status weft_gguf_get_float(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                         double *result, weft_error *error);
WEFT_API weft_status weft_gguf_get_flag(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                        bool *result, weft_error *error);
/* A string with no zero byte inside it. */
WEFT_API weft_status weft_gguf_get_string(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                          const char **result, weft_error *error);
/* An array of weft_gguf_string. An empty array of any type serves. */
WEFT_API weft_status weft_gguf_get_strings(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                           const weft_gguf_string **items, size_t *count, weft_error *error);
/* An array of any type of number, to read with the two calls below. */
WEFT_API weft_status weft_gguf_get_numbers(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                           weft_gguf_value *result, weft_error *error);

/* One item of a value. False if there is no such item or it is no number, or for an integer if it is not a whole
 * number that fits. */
WEFT_API bool weft_gguf_integer_at(const weft_gguf_value *value, size_t index, int64_t *result);
WEFT_API bool weft_gguf_float_at(const weft_gguf_value *value, size_t index, double *result);

/* Writes a version 3 file, atomically: on failure, what was at `path` is as it was. The alignment is that of the entry
 * "general.alignment", or 32. WEFT_INVALID for anything that weft_gguf_open would refuse. Any thread. */
WEFT_API weft_status weft_gguf_write(const char *path, weft_gguf_metadata metadata, weft_tensors tensors,
                                     weft_error *error);

/* weft_gguf_write in steps, for tensors that are not in memory all at once. One thread at a time uses a writer. */
typedef struct weft_gguf_writer weft_gguf_writer;

/* Writes the header. Of `tensors` it reads only names, types and shapes, and it borrows nothing. */
WEFT_API weft_gguf_writer *weft_gguf_writer_new(const char *path, weft_gguf_metadata metadata, weft_tensors tensors,
                                                weft_error *error);
/* Takes the tensors' row-major bytes in their order, in pieces of any size, and adds the padding itself. */
WEFT_API weft_status weft_gguf_writer_append(weft_gguf_writer *writer, const void *data, size_t bytes,
                                             weft_error *error);
/* Puts the file in place. Fails if bytes are missing, or if an earlier call failed. */
WEFT_API weft_status weft_gguf_writer_finish(weft_gguf_writer *writer, weft_error *error);
/* An unfinished file is discarded. */
WEFT_API void weft_gguf_writer_free(weft_gguf_writer *writer);

WEFT_END_DECLARATIONS

#endif
