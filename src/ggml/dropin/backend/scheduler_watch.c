/* Graphs that come in pieces. One is cut after each node that the eval callback wants, and each that calls a function.
 * For that one run, addresses go to those nodes, their sources, and whatever crosses a cut. Times count pieces, so that
 * within a piece no address serves twice. */
#include "base/error.h"
#include "ggml/dropin/backend/scheduler.h"

/* Why a piece ends with a node. */
enum { IS_WANTED = 1, IS_CUSTOM = 2 };

typedef struct stay {
    bool is_met;
    bool is_needed;
    int first, last;
} stay;

static void meet(const weft_ggml_outline *outline, stay *stays, const ggml_tensor *tensor, int piece, bool is_seen)
{
    const weft_ggml_storage *storage = tensor ? weft_ggml_storage_of(outline, tensor) : NULL;
    if (!storage) return;
    stay *own = &stays[storage - outline->storages.items];
    if (!own->is_met) *own = (stay){.is_met = true, .first = piece};
    own->last = piece;
    own->is_needed |= is_seen || piece > own->first;
}

static weft_status list_tenants(ggml_backend_sched_t scheduler, const ggml_cgraph *graph, const uint8_t *stops,
                                weft_error *error)
{
    weft_ggml_outline *outline = &scheduler->outline;
    WEFT_TRY(weft_ggml_outline_graph(outline, graph, 0, graph->n_nodes, error));
    stay *stays = weft_allocate(outline->storages.count, sizeof *stays, error);
    if (!stays) return WEFT_NO_MEMORY;
    for (int i = 0, piece = 0; i < graph->n_nodes; piece += stops[i++] != 0) {
        meet(outline, stays, graph->nodes[i], piece, stops[i]);
        for (int source = 0; source < GGML_MAX_SRC; source++)
            meet(outline, stays, graph->nodes[i]->src[source], piece, stops[i]);
    }
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < outline->storages.count && status == WEFT_OK; i++) {
        const weft_ggml_storage *storage = &outline->storages.items[i];
        weft_ggml_tenant tenant = {
            .tensor = (ggml_tensor *)storage->tensor, .first = stays[i].first, .last = stays[i].last};
        if (stays[i].is_needed && storage->is_result && !storage->tensor->data)
            status = WEFT_APPEND(scheduler->watched.tenants, tenant, error);
    }
    weft_free(stays);
    return status;
}

static weft_status compute_pieces(ggml_backend_sched_t scheduler, ggml_cgraph *graph, uint8_t *stops, weft_error *error)
{
    ggml_backend_sched_eval_callback callback = scheduler->callback;
    for (int i = 0; callback && i < graph->n_nodes; i++)
        stops[i] = callback(graph->nodes[i], true, scheduler->user) ? IS_WANTED : 0;
    for (int i = 0; (i = weft_ggml_next_custom(graph, i)) < graph->n_nodes; i++) stops[i] |= IS_CUSTOM;
    WEFT_TRY(list_tenants(scheduler, graph, stops, error));
    WEFT_TRY(weft_ggml_build(&scheduler->watched, true, error));
    weft_ggml_update_views(graph);
    for (int i = 0, first = 0; i < graph->n_nodes; i++) {
        if (!stops[i] && i + 1 < graph->n_nodes) continue;
        bool is_custom = stops[i] & IS_CUSTOM;
        WEFT_TRY(weft_ggml_compute_nodes(scheduler, graph, first, is_custom ? i : i + 1, error));
        if (is_custom) WEFT_TRY(weft_ggml_call_custom(weft_ggml_host_of(scheduler)->backend, graph->nodes[i], error));
        if (callback && stops[i] & IS_WANTED && !callback(graph->nodes[i], false, scheduler->user)) break;
        first = i + 1;
    }
    return WEFT_OK;
}

weft_status weft_ggml_compute_watched(ggml_backend_sched_t scheduler, ggml_cgraph *graph, weft_error *error)
{
    uint8_t *stops = weft_allocate((size_t)graph->n_nodes, sizeof *stops, error);
    weft_status status = stops ? compute_pieces(scheduler, graph, stops, error) : WEFT_NO_MEMORY;
    weft_ggml_move_out(&scheduler->watched);
    scheduler->watched.tenants.count = 0;
    weft_ggml_update_views(graph);
    weft_free(stops);
    return status;
}
