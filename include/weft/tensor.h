/* Element types, and tensors in host memory. Every function here may be called from any thread. */
#ifndef WEFT_TENSOR_H
#define WEFT_TENSOR_H

#include <weft/error.h>

WEFT_BEGIN_DECLARATIONS

#define WEFT_MAX_RANK 6

/* The numbers are GGUF's. */
typedef enum weft_type {
    WEFT_F32 = 0,
    WEFT_F16 = 1,
    WEFT_Q4_0 = 2,
    WEFT_Q4_1 = 3,
    WEFT_Q5_0 = 6,
    WEFT_Q5_1 = 7,
    WEFT_Q8_0 = 8,
    WEFT_Q2_K = 10,
    WEFT_Q3_K = 11,
    WEFT_Q4_K = 12,
    WEFT_Q5_K = 13,
    WEFT_Q6_K = 14,
    WEFT_IQ4_NL = 20,
    WEFT_IQ4_XS = 23,
    WEFT_I32 = 26,
    WEFT_I64 = 27,
    WEFT_BF16 = 30,
    WEFT_MXFP4 = 39,
} weft_type;

typedef enum weft_type_kind { WEFT_FLOAT, WEFT_INTEGER, WEFT_QUANTIZED } weft_type_kind;

/* Elements are stored in blocks along the last axis. A float or an integer is a block of one. */
typedef struct weft_type_info {
    weft_type type;
    weft_type_kind kind;
    const char *name; /* "F32", "Q4_K" */
    int64_t block_size;
    int64_t block_bytes;
    int64_t alignment; /* of a block's address */
} weft_type_info;

/* These return static storage, or NULL: for a type that weft lacks, and past the last index. Names ignore case. */
WEFT_API const weft_type_info *weft_type_describe(weft_type type);
WEFT_API const weft_type_info *weft_type_find(const char *name);
WEFT_API const weft_type_info *weft_type_at(size_t index);

/* Convert `count` elements, a whole number of blocks, between floats and any type, at any alignment. Integers are
 * truncated and saturate. Quantized types saturate too, and both take NaN as zero. WEFT_INVALID for an unknown type or
 * a partial block. */
WEFT_API weft_status weft_dequantize(weft_type type, const void *blocks, float *values, int64_t count,
                                     weft_error *error);
WEFT_API weft_status weft_quantize(weft_type type, const float *values, void *blocks, int64_t count, weft_error *error);
/* weft_quantize, where each value's squared error counts as much as its importance: a row of an importance matrix. Only
 * ratios matter, and what is negative or NaN counts as zero. NULL is none. Q8_0, MXFP4 and the types that are not
 * quantized take no notice of it. */
WEFT_API weft_status weft_quantize_weighted(weft_type type, const float *values, const float *importance, void *blocks,
                                            int64_t count, weft_error *error);

/* A description of dense host memory. It owns nothing. Shapes read as in NumPy, outermost first. */
typedef struct weft_tensor {
    const char *name;
    weft_type type;
    int rank;
    int64_t shape[WEFT_MAX_RANK];
    void *data;
    size_t bytes;      /* how much memory there is at `data` */
    bool mapped;       /* `data` is in a read-only file mapping, whose pages weft may drop once it has copied them */
    bool column_major; /* the first axis varies fastest, as in Fortran; not for quantized types */
} weft_tensor;

/* Borrowed tensors, found by name. */
typedef struct weft_tensors {
    weft_tensor *items;
    size_t count;
} weft_tensors;

#ifndef __cplusplus
#define WEFT_TENSORS(...)                                                                                              \
    ((weft_tensors){(weft_tensor[]){__VA_ARGS__}, sizeof((weft_tensor[]){__VA_ARGS__}) / sizeof(weft_tensor)})
#define WEFT_NO_TENSORS ((weft_tensors){NULL, 0})
#else /* where an unnamed array ends with its statement, so name one: weft_tensors{items, 2} */
#define WEFT_NO_TENSORS (weft_tensors{})
#endif

/* The bytes that the type and shape call for. WEFT_INVALID for an unknown type, a bad rank, a negative size, a last
 * axis that is not whole blocks, or a size that overflows. */
WEFT_API weft_status weft_tensor_bytes(const weft_tensor *tensor, size_t *bytes, weft_error *error);

WEFT_END_DECLARATIONS

#endif
