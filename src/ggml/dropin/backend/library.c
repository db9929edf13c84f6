/* What the plugin's devices need of ggml, which here is this very library. */
#include "ggml/plugin/library.h"

const char *(*weft_ggml_op_name)(enum ggml_op op) = ggml_op_name;
__typeof__(ggml_log_internal) *weft_ggml_logger = ggml_log_internal;

ggml_backend_buffer_t weft_ggml_wrap_buffer(ggml_backend_buffer_type_t type, const struct ggml_backend_buffer_i *calls,
                                            void *context, size_t bytes)
{
    ggml_backend_buffer_t buffer = ggml_backend_buffer_init(type, *calls, context, bytes);
    if (!buffer && calls->free_buffer)
        calls->free_buffer(&(struct ggml_backend_buffer){.buft = type, .context = context, .size = bytes});
    return buffer;
}
