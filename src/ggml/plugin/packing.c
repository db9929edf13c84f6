/* Packing weights where they lie. ggml does not say what a tensor is for, so the first plan that multiplies by it has
 * it packed, and anything that then needs its bytes as they were has it restored. */
#include "base/error.h"
#include "ggml/plugin/plugin.h"

#include <weft/session.h>

static bool is_record_of(const weft_ggml_buffer *buffer, weft_ggml_overlaps overlaps, const struct ggml_tensor *tensor)
{
    if (overlaps.end != overlaps.first + 1) return false;
    weft_ggml_span own = weft_ggml_span_of(tensor, 0), found = buffer->spans.items[overlaps.first];
    const weft_ggml_packed *packed = &buffer->packed.items[found.item];
    return !packed->restored && found.begin == own.begin && found.end == own.end &&
           packed->weight.type == (weft_type)tensor->type &&
           packed->weight.shape[packed->weight.rank - 1] == tensor->ne[0];
}

bool weft_ggml_may_pack(const weft_ggml_buffer *buffer, const weft_ggml_storage *leaf)
{
    if (leaf->is_result || leaf->is_written) return false;
    weft_ggml_overlaps overlaps = weft_ggml_find_overlaps(&buffer->spans, weft_ggml_span_of(leaf->tensor, 0));
    if (overlaps.first < overlaps.end) return is_record_of(buffer, overlaps, leaf->tensor);
    /* An RPC server is never told which of its buffers hold weights. */
    enum ggml_backend_buffer_usage usage = leaf->tensor->buffer->usage;
    return leaf->is_multiplied && (usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS ||
                                   (usage == GGML_BACKEND_BUFFER_USAGE_ANY && !buffer->is_computed_into));
}

bool weft_ggml_is_packed(const weft_ggml_buffer *buffer, weft_ggml_span span)
{
    weft_ggml_overlaps overlaps = weft_ggml_find_overlaps(&buffer->spans, span);
    for (size_t i = overlaps.first; i < overlaps.end; i++)
        if (!buffer->packed.items[buffer->spans.items[i].item].restored) return true;
    return false;
}

/* A failure may leave the weight half moved. The CPU can lack memory only before it begins. */
static weft_status move(weft_ggml_buffer *buffer, weft_ggml_span span, const weft_port *weight, bool to_file_layout,
                        weft_error *error)
{
    weft_ggml_forget_plans(buffer->device);
    weft_binding binding = {buffer->memory, span.begin - (uintptr_t)buffer->base,
                            to_file_layout ? weight->layout : WEFT_FILE_LAYOUT};
    weft_status status = weft_rearrange(weight, binding, to_file_layout ? WEFT_FILE_LAYOUT : weight->layout, error);
    bool is_untouched = status == WEFT_NO_MEMORY && weft_ggml_is_cpu(buffer->device);
    if (status != WEFT_OK && !is_untouched) weft_ggml_set_spoiled(buffer, true);
    return status;
}

weft_status weft_ggml_unpack(weft_ggml_buffer *buffer, weft_ggml_span span, weft_error *error)
{
    weft_ggml_overlaps overlaps = weft_ggml_find_overlaps(&buffer->spans, span);
    for (size_t i = overlaps.first; i < overlaps.end; i++) {
        weft_ggml_packed *packed = &buffer->packed.items[buffer->spans.items[i].item];
        if (packed->restored) continue;
        WEFT_TRY(move(buffer, buffer->spans.items[i], &packed->weight, true, error));
        packed->restored = true;
    }
    return WEFT_OK;
}

weft_status weft_ggml_arrange(weft_ggml_buffer *buffer, const struct ggml_tensor *tensor, const weft_port *port,
                              weft_error *error)
{
    weft_ggml_span span = weft_ggml_span_of(tensor, buffer->packed.count);
    if (port->layout == WEFT_FILE_LAYOUT) return weft_ggml_unpack(buffer, span, error);
    weft_ggml_overlaps overlaps = weft_ggml_find_overlaps(&buffer->spans, span);
    if (overlaps.first < overlaps.end) {
        weft_port *weight = &buffer->packed.items[buffer->spans.items[overlaps.first].item].weight;
        if (weight->layout == port->layout) return WEFT_OK;
        WEFT_TRY(weft_ggml_unpack(buffer, span, error));
    }
    weft_ggml_packed packed = {.weight = *port};
    packed.weight.name = NULL;
    packed.weight.device = NULL;
    /* The record has its room first, so that a weight is never packed without one, nor the reverse. */
    WEFT_TRY(WEFT_RESERVE(buffer->packed, 1, error));
    WEFT_TRY(WEFT_RESERVE(buffer->spans, 1, error));
    WEFT_TRY(move(buffer, span, port, false, error));
    buffer->packed.items[buffer->packed.count++] = packed;
    return weft_ggml_replace_overlaps(&buffer->spans, overlaps, span, error);
}

void weft_ggml_forget_packing(weft_ggml_buffer *buffer)
{
    if (buffer->spans.count) weft_ggml_forget_plans(buffer->device);
    buffer->spans.count = buffer->packed.count = 0;
}
