/* Planning some nodes over the scheduler's devices, and running them. */
#include "base/clock.h"
#include "base/error.h"
#include "ggml/dropin/backend/scheduler.h"

#include <weft/structure.h>

#include <string.h>

typedef struct planning {
    ggml_backend_sched_t scheduler;
    weft_device *handles[WEFT_GGML_MOST_BACKENDS]; /* of each member that takes part */
    weft_ggml_name *names;
    weft_placement *placements;
    bool *keeps_layout;
    bool offloads;
    weft_error *error;
} planning;

static void lock_devices(ggml_backend_sched_t scheduler, bool alone)
{
    for (int i = 0; i < scheduler->device_count; i++)
        (alone ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&scheduler->devices[i]->lock);
}

static void unlock_devices(ggml_backend_sched_t scheduler)
{
    for (int i = 0; i < scheduler->device_count; i++) pthread_rwlock_unlock(&scheduler->devices[i]->lock);
}

static weft_status enlist(planning *work, const weft_ggml_member *member)
{
    weft_device **handle = &work->handles[member - work->scheduler->members];
    if (!*handle) *handle = weft_ggml_backend_handle(member->backend, work->error);
    return *handle ? WEFT_OK : work->error->code;
}

/* Whether the first member wants a product whose weight is the host's. */
static bool has_work_to_offload(ggml_backend_sched_t scheduler)
{
    const weft_ggml_outline *outline = &scheduler->outline;
    for (size_t i = 0; scheduler->may_offload && i < outline->steps.count; i++) {
        const ggml_tensor *node = outline->steps.items[i].node;
        if (!node->src[0] || !ggml_backend_offload_op(scheduler->members->backend, node)) continue;
        const weft_ggml_storage *matrix = weft_ggml_storage_of(outline, node->src[0]);
        if (matrix->is_weight && weft_ggml_holder_of(scheduler, matrix->tensor) == weft_ggml_host_of(scheduler))
            return true;
    }
    return false;
}

/* What lies on a device becomes a weight or state, since only those can be placed. */
static weft_status choose_roles(planning *work)
{
    weft_ggml_outline *outline = &work->scheduler->outline;
    for (size_t i = 0; i < outline->steps.count; i++) {
        weft_ggml_step *step = &outline->steps.items[i];
        weft_ggml_storage *storage = &outline->storages.items[step->storage];
        if (!weft_ggml_is_anchor(storage->tensor)) continue;
        storage->is_result = false;
        storage->is_written = step->in_place = true;
    }
    for (size_t i = 0; i < outline->storages.count; i++) {
        weft_ggml_storage *storage = &outline->storages.items[i];
        const weft_ggml_member *holder = weft_ggml_holder_of(work->scheduler, storage->tensor);
        if (!holder)
            return WEFT_FAIL(work->error, WEFT_INVALID, "tensor '%s' is in %s, which none of the backends can use",
                             storage->tensor->name, ggml_backend_buffer_name(storage->tensor->buffer));
        WEFT_TRY(enlist(work, holder));
        weft_ggml_buffer *buffer = weft_ggml_buffer_of(holder->device, storage->tensor);
        if (buffer) buffer->is_computed_into |= storage->is_written;
        storage->is_weight = !storage->is_written && weft_ggml_is_anchor(storage->tensor);
    }
    if ((work->offloads = has_work_to_offload(work->scheduler))) WEFT_TRY(enlist(work, work->scheduler->members));
    return enlist(work, weft_ggml_host_of(work->scheduler));
}

static size_t place_leaves(planning *work, const weft_graph *graph)
{
    const weft_ggml_outline *outline = &work->scheduler->outline;
    size_t count = 0;
    for (size_t i = 0; i < outline->storages.count; i++) {
        const weft_ggml_storage *leaf = &outline->storages.items[i];
        if (leaf->is_result || !(leaf->is_weight || leaf->is_written)) continue;
        work->names[count] = weft_ggml_port_name(outline, leaf);
        /* Some ops take only the shape of a source. */
        if (!weft_graph_find(graph, work->names[count].text).node) continue;
        const weft_ggml_member *holder = weft_ggml_holder_of(work->scheduler, leaf->tensor);
        const weft_ggml_buffer *buffer = weft_ggml_buffer_of(holder->device, leaf->tensor);
        work->placements[count] =
            (weft_placement){work->names[count].text, work->handles[holder - work->scheduler->members]};
        work->keeps_layout[count++] = !buffer || !weft_ggml_may_pack(buffer, leaf);
    }
    return count;
}

static void take_note(planning *work, const weft_plan *plan, size_t *sizes)
{
    ggml_backend_sched_t scheduler = work->scheduler;
    for (int i = 0, device = 0; i < scheduler->member_count; i++) {
        size_t bytes = work->handles[i] ? (size_t)weft_plan_memory(plan, (size_t)device++).scratch : 0;
        if (bytes > scheduler->members[i].scratch_bytes) scheduler->members[i].scratch_bytes = bytes;
        if (sizes && bytes > sizes[i]) sizes[i] = bytes;
    }
    scheduler->splits = 0;
    size_t variant = weft_plan_offload_rows(plan) > 0;
    for (size_t i = 0; weft_plan_stage(plan, variant, i); i++)
        scheduler->splits += !weft_plan_stage(plan, variant, i)->from;
}

static weft_plan *plan_graph(planning *work, weft_graph *graph)
{
    weft_device *devices[WEFT_GGML_MOST_BACKENDS];
    weft_plan_options options = {.size = sizeof options,
                                 .pack = true,
                                 .pack_eagerly = true,
                                 .devices = devices,
                                 .placements = work->placements,
                                 .placement_count = place_leaves(work, graph),
                                 .follow_placements = true,
                                 .keeps_layout = work->keeps_layout};
    for (int i = 0; i < work->scheduler->member_count; i++)
        if (work->handles[i]) devices[options.device_count++] = work->handles[i];
    if (work->offloads) {
        /* The shapes are fixed, so a symbol that has only one value makes every run one that offloads. */
        options.offload_symbol = "batch";
        options.offload_rows = WEFT_GGML_OFFLOAD_ROWS;
        weft_symbol(graph, options.offload_symbol, options.offload_rows, options.offload_rows);
    }
    return weft_plan_new(graph, &options, work->error);
}

/* Needs the devices' locks alone. */
static weft_plan *plan_outline(ggml_backend_sched_t scheduler, size_t *sizes, weft_error *error)
{
    size_t most = scheduler->outline.storages.count;
    planning work = {
        .scheduler = scheduler,
        .names = weft_allocate(most, sizeof *work.names, error),
        .placements = weft_allocate(most, sizeof *work.placements, error),
        .keeps_layout = weft_allocate(most, sizeof *work.keeps_layout, error),
        .error = error,
    };
    bool is_ready = work.names && work.placements && work.keeps_layout && choose_roles(&work) == WEFT_OK;
    weft_graph *graph = is_ready ? weft_ggml_translate(&scheduler->outline, error) : NULL;
    weft_plan *plan = graph ? plan_graph(&work, graph) : NULL;
    if (plan) take_note(&work, plan, sizes);
    weft_graph_free(graph);
    weft_free(work.names);
    weft_free(work.placements);
    weft_free(work.keeps_layout);
    return plan;
}

weft_status weft_ggml_measure(ggml_backend_sched_t scheduler, size_t *sizes, weft_error *error)
{
    if (!scheduler->outline.steps.count) return WEFT_OK;
    lock_devices(scheduler, true);
    weft_plan *plan = plan_outline(scheduler, sizes, error);
    unlock_devices(scheduler);
    weft_status status = plan ? WEFT_OK : error->code;
    weft_plan_free(plan);
    return status;
}

/* Drops the sessions that a device has outdated, and brings forward the shift for the host's present threads. */
static weft_status refresh(ggml_backend_sched_t scheduler, weft_error *error)
{
    uint64_t epoch = 0;
    for (int i = 0; i < scheduler->device_count; i++) {
        epoch += scheduler->devices[i]->epoch;
        WEFT_TRY(weft_ggml_check_buffers(scheduler->devices[i], error));
    }
    weft_ggml_shift *shifts = scheduler->shifts, other = shifts[1];
    const weft_device *host = weft_ggml_backend_handle(weft_ggml_host_of(scheduler)->backend, error);
    if (!host) return error->code;
    if (shifts->host != host) {
        shifts[1] = shifts[0];
        shifts[0] = other;
    }
    if (shifts->host != host || epoch != scheduler->epoch) weft_ggml_cache_clear(&shifts->cache);
    if (epoch != scheduler->epoch) weft_ggml_cache_clear(&shifts[1].cache);
    shifts->host = host;
    scheduler->epoch = epoch;
    return WEFT_OK;
}

/* Whether a port is on another device than its tensor, which is in the host's memory, so that each run carries it. */
static bool crosses(ggml_backend_sched_t scheduler, const weft_port *port)
{
    return (port->role == WEFT_ROLE_INPUT || port->role == WEFT_ROLE_OUTPUT) && port->device != scheduler->shifts->host;
}

static weft_status bind_all(ggml_backend_sched_t scheduler, const weft_plan *plan, weft_named_binding *bindings,
                            size_t *count, weft_error *error)
{
    const weft_port *port = NULL;
    for (size_t i = 0; (port = weft_plan_port(plan, i)); i++) {
        const weft_ggml_storage *storage = weft_ggml_storage_named(&scheduler->outline, port->name);
        if (!storage) continue;
        const ggml_tensor *tensor = storage->tensor;
        if (port->bytes && !tensor->data)
            return WEFT_FAIL(error, WEFT_INVALID, "tensor '%s' has no memory", tensor->name);
        if (crosses(scheduler, port)) continue;
        weft_named_binding *next = &bindings[(*count)++];
        next->name = port->name;
        WEFT_TRY(weft_ggml_bind(weft_ggml_holder_of(scheduler, tensor)->device, tensor, port, &next->binding, error));
    }
    /* Packing has outdated the other sessions. */
    return refresh(scheduler, error);
}

static weft_ggml_entry *prepare(ggml_backend_sched_t scheduler, weft_error *error)
{
    double start = weft_seconds();
    weft_ggml_outline *outline = &scheduler->outline;
    for (size_t i = 0; i < outline->storages.count; i++)
        if (outline->storages.items[i].tensor->data) outline->storages.items[i].keeping = WEFT_GGML_KEPT;
    weft_plan *plan = plan_outline(scheduler, NULL, error);
    weft_named_binding *bindings = plan ? weft_allocate(outline->storages.count, sizeof *bindings, error) : NULL;
    size_t count = 0;
    weft_ggml_entry *entry = NULL;
    if (bindings && bind_all(scheduler, plan, bindings, &count, error) == WEFT_OK)
        entry = weft_ggml_cache_add(&scheduler->shifts->cache, outline, plan, bindings, count, error);
    if (entry && weft_ggml_logs_plans())
        weft_ggml_log(GGML_LOG_LEVEL_DEBUG, "the scheduler planned %zu ops as %d splits in %.2f ms",
                      outline->steps.count, scheduler->splits, (weft_seconds() - start) * 1e3);
    for (size_t i = 0; i < count; i++) weft_buffer_release(bindings[i].binding.buffer);
    weft_free(bindings);
    weft_plan_free(plan);
    return entry;
}

static weft_status run(ggml_backend_sched_t scheduler, const weft_ggml_entry *entry, weft_error *error)
{
    scheduler->inputs.count = scheduler->outputs.count = 0;
    const weft_port *port = NULL;
    for (size_t i = 0; (port = weft_plan_port(entry->plan, i)); i++) {
        if (!crosses(scheduler, port)) continue;
        weft_tensor crossing = {.name = port->name, .type = port->type, .rank = port->rank, .bytes = port->bytes};
        memcpy(crossing.shape, port->shape, sizeof crossing.shape);
        crossing.data = weft_ggml_storage_named(&scheduler->outline, port->name)->tensor->data;
        WEFT_TRY(port->role == WEFT_ROLE_INPUT ? WEFT_APPEND(scheduler->inputs, crossing, error)
                                               : WEFT_APPEND(scheduler->outputs, crossing, error));
    }
    weft_ggml_abort abort = {0};
    for (int i = scheduler->member_count; i-- && !abort.callback;)
        if (scheduler->members[i].device) abort = weft_ggml_abort_of(scheduler->members[i].backend);
    return weft_ggml_run(entry->session, (weft_tensors){scheduler->inputs.items, scheduler->inputs.count},
                         (weft_tensors){scheduler->outputs.items, scheduler->outputs.count}, abort, error);
}

/* Holds the devices' locks, alone after a miss. */
static weft_status find_and_run(ggml_backend_sched_t scheduler, weft_error *error)
{
    WEFT_TRY(refresh(scheduler, error));
    weft_ggml_entry *entry = weft_ggml_cache_find(&scheduler->shifts->cache, &scheduler->outline);
    if (!entry) {
        unlock_devices(scheduler);
        lock_devices(scheduler, true);
        if (!(entry = prepare(scheduler, error))) return error->code;
    }
    return run(scheduler, entry, error);
}

weft_status weft_ggml_compute_nodes(ggml_backend_sched_t scheduler, const ggml_cgraph *graph, int first, int end,
                                    weft_error *error)
{
    WEFT_TRY(weft_ggml_outline_graph(&scheduler->outline, graph, first, end, error));
    if (!scheduler->outline.steps.count) return WEFT_OK;
    lock_devices(scheduler, false);
    weft_status status = find_and_run(scheduler, error);
    unlock_devices(scheduler);
    return status;
}
