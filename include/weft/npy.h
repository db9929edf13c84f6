/* NumPy's .npy files, versions 1 to 3. Any thread may open, read and write them. Errors name the file. */
#ifndef WEFT_NPY_H
#define WEFT_NPY_H

#include <weft/tensor.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_npy weft_npy;

/* Maps a file, of either order and either byte order. Where weft lacks the dtype, float64 is rounded to F32, bool and
 * narrow integers become I32, and uint32 and uint64 become I64. WEFT_UNSUPPORTED for other dtypes and for values that
 * do not fit; WEFT_CORRUPT says what is wrong, or what the file really is. */
WEFT_API weft_npy *weft_npy_open(const char *path, weft_error *error);
/* The same for bytes that are borrowed until it is closed. `name` stands for the path in errors. */
WEFT_API weft_npy *weft_npy_open_memory(const void *data, size_t bytes, const char *name, weft_error *error);
WEFT_API void weft_npy_close(weft_npy *npy);

/* The array: read-only, row-major, aligned and without a name. It lives until the file is closed. */
WEFT_API const weft_tensor *weft_npy_tensor(const weft_npy *npy);
/* Whether any float64 element was changed by its rounding to F32. */
WEFT_API bool weft_npy_is_rounded(const weft_npy *npy);

/* Writes atomically: on failure, what was at `path` is as it was. BF16 and quantized tensors are written as float32,
 * since NumPy lacks them. WEFT_INVALID for a tensor that has fewer bytes than its shape calls for. */
WEFT_API weft_status weft_npy_write(const char *path, const weft_tensor *tensor, weft_error *error);

/* weft_npy_write in steps, for an array that is not in memory all at once. One thread at a time uses a writer. */
typedef struct weft_npy_writer weft_npy_writer;

/* Writes the header. Of `tensor` it reads only the type, which NumPy must have, and the shape. */
WEFT_API weft_npy_writer *weft_npy_writer_new(const char *path, const weft_tensor *tensor, weft_error *error);
/* Takes the array's row-major bytes, in pieces of any size. */
WEFT_API weft_status weft_npy_writer_append(weft_npy_writer *writer, const void *data, size_t bytes, weft_error *error);
/* Puts the file in place. Fails if bytes are missing, or if an earlier call failed. */
WEFT_API weft_status weft_npy_writer_finish(weft_npy_writer *writer, weft_error *error);
/* An unfinished file is discarded. */
WEFT_API void weft_npy_writer_free(weft_npy_writer *writer);

WEFT_END_DECLARATIONS

#endif
