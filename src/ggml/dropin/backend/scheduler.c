/* The scheduler's calls, and which tensors it gives addresses. */
#include "ggml/dropin/backend/scheduler.h"

#include "base/error.h"
#include "ggml-cpu.h"

#include <string.h>

static const char who[] = "the scheduler";

static void list_device(ggml_backend_sched_t scheduler, weft_ggml_device *device)
{
    int place = 0;
    while (place < scheduler->device_count && (uintptr_t)scheduler->devices[place] < (uintptr_t)device) place++;
    if (!device || scheduler->devices[place] == device) return;
    for (int i = scheduler->device_count++; i > place; i--) scheduler->devices[i] = scheduler->devices[i - 1];
    scheduler->devices[place] = device;
}

ggml_backend_sched_t ggml_backend_sched_new(ggml_backend_t *backends, ggml_backend_buffer_type_t *types, int count,
                                            size_t graph_size, bool parallel, bool op_offload)
{
    (void)graph_size, (void)parallel;
    WEFT_GGML_REQUIRE(count > 0 && count <= WEFT_GGML_MOST_BACKENDS && ggml_backend_is_cpu(backends[count - 1]),
                      "there must be from 1 to %d backends, of which the last is the CPU's", WEFT_GGML_MOST_BACKENDS);
    ggml_backend_sched_t scheduler = weft_allocate(1, sizeof *scheduler, NULL);
    if (!scheduler) return NULL;
    for (int i = 0; i < count; i++) {
        ggml_backend_buffer_type_t type = types ? types[i] : ggml_backend_get_default_buffer_type(backends[i]);
        scheduler->members[i] = (weft_ggml_member){backends[i], type, weft_ggml_own_device(backends[i]->device), 0};
        list_device(scheduler, scheduler->members[i].device);
    }
    scheduler->member_count = count;
    scheduler->may_offload = op_offload && scheduler->members->device;
    scheduler->outline.name_op = ggml_op_name;
    scheduler->lasting.type = scheduler->watched.type = ggml_backend_cpu_buffer_type();
    return scheduler;
}

void ggml_backend_sched_free(ggml_backend_sched_t scheduler)
{
    if (!scheduler) return;
    for (size_t i = 0; i < WEFT_COUNT(scheduler->shifts); i++) weft_ggml_cache_clear(&scheduler->shifts[i].cache);
    weft_ggml_demolish(&scheduler->lasting);
    weft_ggml_demolish(&scheduler->watched);
    weft_ggml_outline_clear(&scheduler->outline);
    weft_free(scheduler->inputs.items);
    weft_free(scheduler->outputs.items);
    weft_free(scheduler);
}

static weft_status lodge(ggml_backend_sched_t scheduler, const ggml_tensor *tensor, weft_error *error)
{
    weft_ggml_tenant tenant = {.tensor = (ggml_tensor *)tensor, .first = WEFT_GGML_OUTSET, .last = WEFT_GGML_FOREVER};
    return weft_ggml_is_homeless(&scheduler->lasting, tensor) ? WEFT_APPEND(scheduler->lasting.tenants, tenant, error)
                                                              : WEFT_OK;
}

static bool needs_address(const weft_ggml_storage *storage)
{
    return !storage->is_private || storage->tensor->flags & GGML_TENSOR_FLAG_INPUT || storage->tensor->data;
}

/* Outlines a graph, and lists what needs an address. */
static weft_status survey(ggml_backend_sched_t scheduler, const ggml_cgraph *graph, weft_error *error)
{
    weft_ggml_outline *outline = &scheduler->outline;
    scheduler->lasting.tenants.count = 0;
    WEFT_TRY(weft_ggml_outline_graph(outline, graph, 0, graph->n_nodes, error));
    for (size_t i = 0; i < outline->storages.count; i++)
        if (needs_address(&outline->storages.items[i]))
            WEFT_TRY(lodge(scheduler, outline->storages.items[i].tensor, error));
    /* A program may still fill or read what no step touches. */
    for (int i = 0; i < graph->n_leafs + graph->n_nodes; i++) {
        const ggml_tensor *tensor = i < graph->n_leafs ? graph->leafs[i] : graph->nodes[i - graph->n_leafs];
        bool is_visible = tensor->op == GGML_OP_NONE ||
                          tensor->flags & (GGML_TENSOR_FLAG_INPUT | GGML_TENSOR_FLAG_OUTPUT) || ggml_is_empty(tensor);
        if (is_visible && !weft_ggml_storage_of(outline, tensor)) WEFT_TRY(lodge(scheduler, tensor, error));
    }
    return WEFT_OK;
}

static weft_status measure(ggml_backend_sched_t scheduler, const ggml_cgraph *graph, size_t *sizes, weft_error *error)
{
    scheduler->is_allocated = false;
    WEFT_TRY(survey(scheduler, graph, error));
    weft_ggml_outline *outline = &scheduler->outline;
    for (int first = 0, end = 0; first < graph->n_nodes; first = end + 1) {
        end = weft_ggml_next_custom(graph, first);
        WEFT_TRY(weft_ggml_outline_graph(outline, graph, first, end, error));
        for (size_t i = 0; i < outline->storages.count; i++)
            if (needs_address(&outline->storages.items[i])) outline->storages.items[i].keeping = WEFT_GGML_KEPT;
        WEFT_TRY(weft_ggml_measure(scheduler, sizes, error));
    }
    return WEFT_OK;
}

bool ggml_backend_sched_reserve(ggml_backend_sched_t scheduler, ggml_cgraph *graph)
{
    weft_error error;
    weft_status status = measure(scheduler, graph, NULL, &error);
    if (status == WEFT_OK) status = weft_ggml_build(&scheduler->lasting, false, &error);
    return weft_ggml_report(who, status, &error) == GGML_STATUS_SUCCESS;
}

void ggml_backend_sched_reserve_size(ggml_backend_sched_t scheduler, ggml_cgraph *graph, size_t *sizes)
{
    weft_error error;
    if (sizes) memset(sizes, 0, (size_t)scheduler->member_count * sizeof *sizes);
    weft_ggml_report(who, measure(scheduler, graph, sizes, &error), &error);
}

void ggml_backend_sched_split_graph(ggml_backend_sched_t scheduler, ggml_cgraph *graph)
{
    ggml_backend_sched_reserve_size(scheduler, graph, NULL);
}

bool ggml_backend_sched_alloc_graph(ggml_backend_sched_t scheduler, ggml_cgraph *graph)
{
    weft_error error;
    weft_status status = survey(scheduler, graph, &error);
    if (status == WEFT_OK) status = weft_ggml_build(&scheduler->lasting, true, &error);
    weft_ggml_update_views(graph);
    return scheduler->is_allocated = weft_ggml_report(who, status, &error) == GGML_STATUS_SUCCESS;
}

enum ggml_status ggml_backend_sched_graph_compute(ggml_backend_sched_t scheduler, ggml_cgraph *graph)
{
    if (!scheduler->is_allocated && !ggml_backend_sched_alloc_graph(scheduler, graph)) return GGML_STATUS_ALLOC_FAILED;
    weft_error error;
    bool has_cuts = scheduler->callback || weft_ggml_next_custom(graph, 0) < graph->n_nodes;
    weft_status status = has_cuts ? weft_ggml_compute_watched(scheduler, graph, &error)
                                  : weft_ggml_compute_nodes(scheduler, graph, 0, graph->n_nodes, &error);
    return weft_ggml_report(who, status, &error);
}

enum ggml_status ggml_backend_sched_graph_compute_async(ggml_backend_sched_t scheduler, ggml_cgraph *graph)
{
    return ggml_backend_sched_graph_compute(scheduler, graph);
}

void ggml_backend_sched_synchronize(ggml_backend_sched_t scheduler)
{
    (void)scheduler;
}

void ggml_backend_sched_reset(ggml_backend_sched_t scheduler)
{
    scheduler->is_allocated = false;
}

void ggml_backend_sched_set_eval_callback(ggml_backend_sched_t scheduler, ggml_backend_sched_eval_callback callback,
                                          void *user)
{
    scheduler->callback = callback;
    scheduler->user = user;
}

int ggml_backend_sched_get_n_backends(ggml_backend_sched_t scheduler)
{
    return scheduler->member_count;
}

ggml_backend_t ggml_backend_sched_get_backend(ggml_backend_sched_t scheduler, int index)
{
    return index >= 0 && index < scheduler->member_count ? scheduler->members[index].backend : NULL;
}

int ggml_backend_sched_get_n_splits(ggml_backend_sched_t scheduler)
{
    return scheduler->splits;
}

int ggml_backend_sched_get_n_copies(ggml_backend_sched_t scheduler)
{
    (void)scheduler;
    return 1;
}

static const weft_ggml_member *member_of(ggml_backend_sched_t scheduler, ggml_backend_t backend)
{
    for (int i = 0; i < scheduler->member_count; i++)
        if (scheduler->members[i].backend == backend) return &scheduler->members[i];
    GGML_ABORT("%s is not one of the scheduler's backends", ggml_backend_name(backend));
}

ggml_backend_buffer_type_t ggml_backend_sched_get_buffer_type(ggml_backend_sched_t scheduler, ggml_backend_t backend)
{
    return member_of(scheduler, backend)->type;
}

size_t ggml_backend_sched_get_buffer_size(ggml_backend_sched_t scheduler, ggml_backend_t backend)
{
    return member_of(scheduler, backend)->scratch_bytes;
}

void ggml_backend_sched_set_tensor_backend(ggml_backend_sched_t scheduler, ggml_tensor *node, ggml_backend_t backend)
{
    (void)scheduler, (void)node, (void)backend;
}

weft_ggml_member *weft_ggml_holder_of(ggml_backend_sched_t scheduler, const ggml_tensor *owner)
{
    if (!owner->buffer || ggml_backend_buffer_is_host(owner->buffer)) return weft_ggml_host_of(scheduler);
    for (int i = scheduler->member_count; i--;)
        if (scheduler->members[i].device && owner->buffer->buft == &scheduler->members[i].device->buffer_type)
            return &scheduler->members[i];
    return NULL;
}

bool weft_ggml_is_anchor(const ggml_tensor *owner)
{
    return owner->buffer &&
           (owner->buffer->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS || !ggml_backend_buffer_is_host(owner->buffer));
}

ggml_backend_t ggml_backend_sched_get_tensor_backend(ggml_backend_sched_t scheduler, ggml_tensor *node)
{
    ggml_tensor *nearest[256] = {node};
    for (size_t next = 0, count = 1; next < count; next++) {
        const ggml_tensor *owner = weft_ggml_owner(nearest[next]);
        if (weft_ggml_is_anchor(owner)) {
            const weft_ggml_member *holder = weft_ggml_holder_of(scheduler, owner);
            return holder ? holder->backend : NULL;
        }
        for (int i = 0; i < GGML_MAX_SRC && count < WEFT_COUNT(nearest); i++)
            if (nearest[next]->src[i]) nearest[count++] = nearest[next]->src[i];
    }
    return weft_ggml_host_of(scheduler)->backend;
}
