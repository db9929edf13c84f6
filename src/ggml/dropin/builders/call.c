/* The results of calls, and the message for a wrong one. */
#include "ggml/dropin/builders/call.h"

#include <inttypes.h>

void weft_ggml_refuse(const weft_ggml_call *call, const char *need)
{
    char sources[GGML_MAX_SRC * 192] = "";
    size_t length = 0;
    for (int i = 0; i < GGML_MAX_SRC; i++) {
        const ggml_tensor *source = call->sources[i];
        if (!source) continue;
        length += (size_t)snprintf(sources + length, sizeof sources - length,
                                   "%s '%s' %s [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "]",
                                   length ? "," : "; it has", source->name, ggml_type_name(source->type), source->ne[0],
                                   source->ne[1], source->ne[2], source->ne[3]);
    }
    weft_ggml_stop(ggml_op_name(call->op), "needs %s%s", need, sources);
}

ggml_tensor *weft_ggml_record(const weft_ggml_call *call, ggml_tensor *result)
{
    result->op = call->op;
    memcpy(result->src, call->sources, sizeof result->src);
    memcpy(result->op_params, call->params, sizeof result->op_params);
    return result;
}

ggml_tensor *weft_ggml_result(ggml_context *context, const weft_ggml_call *call, enum ggml_type type,
                              const int64_t *sizes)
{
    return weft_ggml_record(call, ggml_new_tensor(context, type, GGML_MAX_DIMS, sizes));
}

ggml_tensor *weft_ggml_result_alike(ggml_context *context, const weft_ggml_call *call, bool in_place)
{
    ggml_tensor *first = call->sources[0];
    return weft_ggml_record(call, in_place ? ggml_view_tensor(context, first) : ggml_dup_tensor(context, first));
}
