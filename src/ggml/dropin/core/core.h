/* What the parts of the drop-in share: short type names, failing, and room in a context. */
#ifndef WEFT_GGML_DROPIN_CORE_H
#define WEFT_GGML_DROPIN_CORE_H

#include "ggml-impl.h"

#include <weft/api.h>

typedef struct ggml_cgraph ggml_cgraph;
typedef struct ggml_context ggml_context;
typedef struct ggml_tensor ggml_tensor;

/* Most of ggml's signatures cannot fail, so a wrong call ends the program. This is ggml_abort, with the names that the
 * message quotes escaped. */
_Noreturn void weft_ggml_stop(const char *place, const char *format, ...) WEFT_PRINTF(2, 3);

/* The rest is a format and its arguments. */
#define WEFT_GGML_REQUIRE(condition, ...) ((condition) ? (void)0 : weft_ggml_stop(__func__, __VA_ARGS__))
#define WEFT_GGML_LACKS(feature) weft_ggml_stop(__func__, "weft's ggml does not implement " feature)

#define WEFT_GGML_SIZES(...) ((const int64_t[GGML_MAX_DIMS]){__VA_ARGS__})

/* The bytes that a context takes for `bytes` of content. */
size_t weft_ggml_object_bytes(size_t bytes);
/* Takes room for an object, which is not cleared. */
void *weft_ggml_new_object(ggml_context *context, enum ggml_object_type type, size_t bytes);
/* ggml_init, but NULL if the memory cannot be had. */
ggml_context *weft_ggml_try_context(struct ggml_init_params params);

/* A tensor with dense strides over `owner`'s memory, from `offset` bytes on. */
ggml_tensor *weft_ggml_new_view(ggml_context *context, ggml_tensor *owner, const int64_t *sizes, size_t offset);
/* Gives a tensor the strides that its type and sizes call for. */
void weft_ggml_set_dense_strides(ggml_tensor *tensor);
/* Whether ggml_type_size and its like have an answer. */
bool weft_ggml_type_exists(enum ggml_type type);

#endif
