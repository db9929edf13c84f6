/* Each tenant takes the lowest gap that holds it. */
#include "ggml/dropin/backend/house.h"

#include "base/arithmetic.h"
#include "base/error.h"

bool weft_ggml_is_homeless(const weft_ggml_house *house, const ggml_tensor *tensor)
{
    return !tensor->view_src && (tensor->buffer ? tensor->buffer == house->buffer : !tensor->data);
}

static void admit(weft_ggml_tenant **lowest, weft_ggml_tenant *tenant, size_t bytes)
{
    tenant->offset = 0;
    weft_ggml_tenant **link = lowest;
    while (*link) {
        if ((*link)->last < tenant->first) {
            *link = (*link)->above;
            continue;
        }
        if (tenant->offset + bytes <= (*link)->offset) break;
        tenant->offset = (*link)->end;
        link = &(*link)->above;
    }
    tenant->end = tenant->offset + bytes;
    tenant->above = *link;
    *link = tenant;
}

size_t weft_ggml_lay_out(weft_ggml_house *house)
{
    /* Even an empty tensor has an address. */
    size_t alignment = ggml_backend_buft_get_alignment(house->type), total = house->tenants.count ? alignment : 0;
    weft_ggml_tenant *lowest = NULL;
    for (int later = 0; later <= 1; later++)
        for (size_t i = 0; i < house->tenants.count; i++) {
            weft_ggml_tenant *tenant = &house->tenants.items[i];
            if ((tenant->first != WEFT_GGML_OUTSET) != later) continue;
            admit(&lowest, tenant,
                  weft_align_up(ggml_backend_buft_get_alloc_size(house->type, tenant->tensor), alignment));
            if (tenant->end > total) total = tenant->end;
        }
    return total;
}

weft_status weft_ggml_build(weft_ggml_house *house, bool move_in, weft_error *error)
{
    size_t bytes = weft_ggml_lay_out(house);
    if (!bytes) return WEFT_OK;
    if (!house->buffer || bytes > house->buffer->size) {
        weft_ggml_move_out(house);
        ggml_backend_buffer_free(house->buffer);
        if (!(house->buffer = ggml_backend_buft_alloc_buffer(house->type, bytes)))
            return WEFT_FAIL(error, WEFT_NO_MEMORY, "%s has no room for a graph's %zu bytes",
                             ggml_backend_buft_name(house->type), bytes);
        ggml_backend_buffer_set_usage(house->buffer, GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    }
    char *base = ggml_backend_buffer_get_base(house->buffer);
    for (size_t i = 0; move_in && i < house->tenants.count; i++)
        ggml_backend_tensor_alloc(house->buffer, house->tenants.items[i].tensor, base + house->tenants.items[i].offset);
    return WEFT_OK;
}

void weft_ggml_move_out(weft_ggml_house *house)
{
    for (size_t i = 0; i < house->tenants.count; i++) {
        house->tenants.items[i].tensor->buffer = NULL;
        house->tenants.items[i].tensor->data = NULL;
    }
}

void weft_ggml_demolish(weft_ggml_house *house)
{
    ggml_backend_buffer_free(house->buffer);
    weft_free(house->tenants.items);
}

static void update_view(ggml_tensor *view)
{
    const ggml_tensor *owner = view ? view->view_src : NULL;
    if (!owner) return;
    bool may_have_moved = owner->buffer && owner->buffer->usage == GGML_BACKEND_BUFFER_USAGE_COMPUTE;
    if (view->buffer == owner->buffer && !may_have_moved) return;
    view->buffer = owner->buffer;
    view->data = owner->data ? (char *)owner->data + view->view_offs : NULL;
}

void weft_ggml_update_views(ggml_cgraph *graph)
{
    for (int i = 0; i < graph->n_leafs; i++) update_view(graph->leafs[i]);
    for (int i = 0; i < graph->n_nodes; i++) {
        update_view(graph->nodes[i]);
        for (int source = 0; source < GGML_MAX_SRC; source++) update_view(graph->nodes[i]->src[source]);
    }
}
