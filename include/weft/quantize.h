/* Rewrites a GGUF model with its matrices in smaller types. Every function here may be called from any thread. */
#ifndef WEFT_QUANTIZE_H
#define WEFT_QUANTIZE_H

#include <weft/gguf.h>
#include <weft/runtime.h>

WEFT_BEGIN_DECLARATIONS

/* A mix gives most matrices one type, and more bits to those that a model is most sensitive to. */
typedef struct weft_mix {
    const char *name;   /* "Q4_K_M" */
    weft_type type;     /* of most matrices */
    uint32_t file_type; /* GGUF's number for it, as in general.file_type */
} weft_mix;

/* Static storage, or NULL past the last index. */
WEFT_API const weft_mix *weft_mix_at(size_t index);
/* Static storage. Names ignore case, and "Q4_K" means "Q4_K_M". NULL with WEFT_UNSUPPORTED for a type of GGUF's that
 * weft lacks, naming the nearest in size, and with WEFT_INVALID for any other name. */
WEFT_API const weft_mix *weft_mix_find(const char *name, weft_error *error);

typedef struct weft_quantize_options {
    size_t size;
    int threads;            /* as weft_pool_new takes them; they do not change the bytes */
    bool requantize;        /* convert tensors that are quantized already, which adds a second error to the first */
    weft_progress progress; /* told each tensor's name, and the bytes read */
} weft_quantize_options;

typedef struct weft_quantize_result {
    size_t tensors;
    size_t converted; /* the other tensors were copied */
    size_t widened;   /* have a larger type than the mix's, because their rows are not whole blocks of that */
    uint64_t weights;
    uint64_t bytes_before, bytes_after; /* of all the tensors */
} weft_quantize_result;

/* Writes the model to `path` as one file, atomically, and holds at most 16 MiB of its weights at a time. `result` may
 * be NULL. WEFT_INVALID for a path that leads to one of the model's own files, for a .weft file, a lone shard or a
 * header alone, and for a quantized tensor without `requantize`; WEFT_CORRUPT for a weight that is not finite;
 * WEFT_UNSUPPORTED for one that F16 cannot hold; and the errors of weft_mix_find, weft_gguf_tensors and
 * weft_gguf_write. */
WEFT_API weft_status weft_gguf_quantize(const weft_gguf *model, const char *path, const char *mix,
                                        const weft_quantize_options *options, weft_quantize_result *result,
                                        weft_error *error);

WEFT_END_DECLARATIONS

#endif
