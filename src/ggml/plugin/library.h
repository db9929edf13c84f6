/* The ggml that the program has loaded. The plugin links to none, so that it loads beside any, and can decline it. */
#ifndef WEFT_GGML_LIBRARY_H
#define WEFT_GGML_LIBRARY_H

#include "ggml-backend-impl.h"
#include "ggml-impl.h"

#include <weft/api.h>

/* Finds the library, before any of the rest is used. False, with a message, unless it is the one of our ABI. */
bool weft_ggml_find_library(void);

/* One line for the program's log, escaped as an error's message is. */
void weft_ggml_log(enum ggml_log_level level, const char *format, ...) WEFT_PRINTF(2, 3);

/* These two are NULL if the library lacks them. */
extern const char *(*weft_ggml_op_name)(enum ggml_op op);
extern __typeof__(ggml_log_internal) *weft_ggml_logger;

ggml_backend_buffer_t weft_ggml_wrap_buffer(ggml_backend_buffer_type_t type, const struct ggml_backend_buffer_i *calls,
                                            void *context, size_t bytes);

#endif
