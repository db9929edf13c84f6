/* A session's life, and access to its ports between runs. */
#include "session/session.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "session/trace.h"

const char *weft_role_name(weft_role role)
{
    static const char *const names[] = {"input", "weight", "state", "output"};
    return names[role];
}

static weft_status allocate_tables(weft_session *session, weft_error *error)
{
    const weft_plan *plan = session->plan;
    session->slots = weft_allocate(plan->ports.count + plan->arenas.count, sizeof *session->slots, error);
    session->set_symbols = weft_allocate(plan->symbols.count, sizeof *session->set_symbols, error);
    session->values = weft_allocate(plan->expression_count, sizeof *session->values, error);
    session->runs = weft_allocate((size_t)plan->depth + 1, sizeof *session->runs, error);
    if (!session->slots || !session->set_symbols || !session->values || !session->runs) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < plan->symbols.count; i++) {
        weft_interval bounds = plan->symbols.items[i].bounds;
        session->set_symbols[i] = bounds.minimum == bounds.maximum ? bounds.minimum : -1;
    }
    for (int i = 0; i <= plan->depth; i++) {
        weft_pending_run *run = &session->runs[i];
        run->symbols = weft_allocate(plan->symbols.count, sizeof *run->symbols, error);
        run->transfers = weft_allocate(plan->ports.count, sizeof *run->transfers, error);
        if (!run->symbols || !run->transfers) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

weft_session *weft_session_open(weft_plan *plan, const weft_session_options *options, weft_error *error)
{
    weft_session_options full = {0};
    if (!plan || weft_read_options(&full, sizeof full, options, error) != WEFT_OK) return NULL;
    weft_session *session = weft_allocate(1, sizeof *session, error);
    if (!session) return NULL;
    session->plan = weft_plan_retain(plan);
    session->runner = (weft_runner){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (allocate_tables(session, error) == WEFT_OK && weft_trace_open(session, full.tracer, error) == WEFT_OK &&
        weft_prepare_stages(session, error) == WEFT_OK && weft_give_memory(session, &full, error) == WEFT_OK)
        return session;
    weft_session_free(session);
    return NULL;
}

weft_session *weft_session_new(weft_plan *plan, weft_tensors weights, weft_error *error)
{
    return weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .weights = weights), error);
}

void weft_session_free(weft_session *session)
{
    if (!session) return;
    weft_plan *plan = session->plan;
    weft_stop_runner(session);
    weft_discard_stages(session);
    weft_trace_close(session);
    for (size_t i = 0; session->slots && i < plan->ports.count + plan->arenas.count; i++)
        weft_buffer_release(session->slots[i].binding.buffer);
    for (int i = 0; session->runs && i <= plan->depth; i++) {
        weft_free(session->runs[i].symbols);
        weft_free(session->runs[i].transfers);
    }
    weft_free(session->slots);
    weft_free(session->set_symbols);
    weft_free(session->values);
    weft_free(session->runs);
    weft_free(session);
    weft_plan_free(plan);
}

weft_status weft_find_port(const weft_session *session, const char *name, uint32_t *index, weft_error *error)
{
    if (!session) return WEFT_FAIL(error, WEFT_INVALID, "the session is NULL");
    *index = weft_map_get_name(&session->plan->port_by_name, name);
    if (*index != WEFT_MAP_ABSENT) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "the plan has nothing named '%.200s'", name ? name : "");
}

void weft_set_binding(weft_session *session, size_t index, weft_binding binding)
{
    weft_buffer_retain(binding.buffer);
    weft_buffer_release(session->slots[index].binding.buffer);
    session->slots[index].binding = binding;
}

static const char *binding_problem(const weft_port *port, weft_binding binding)
{
    if (!binding.buffer) return "the buffer is NULL";
    if (binding.buffer->device != port->device) return "the buffer is on another device";
    if (binding.layout != port->layout) return "the layout is not the one that the plan chose";
    if (binding.offset % port->device->info.alignment) return "the offset is not aligned as the device needs";
    if ((uintptr_t)binding.buffer->imported % (uintptr_t)weft_type_describe(port->type)->alignment)
        return "the memory is not aligned as the type needs";
    if (!weft_range_fits(binding.offset, port->bytes, binding.buffer->bytes)) return "the buffer is too small";
    return NULL;
}

weft_status weft_session_bind(weft_session *session, const char *name, weft_binding binding, weft_error *error)
{
    uint32_t index = 0;
    WEFT_TRY(weft_find_port(session, name, &index, error));
    const weft_port *port = weft_plan_port(session->plan, index);
    const char *problem = binding_problem(port, binding);
    if (problem)
        return WEFT_FAIL(error, WEFT_INVALID, "cannot bind %s '%.200s' of %llu bytes at offset %llu: %s",
                         weft_role_name(port->role), name, (unsigned long long)port->bytes,
                         (unsigned long long)binding.offset, problem);
    weft_drain(session);
    weft_set_binding(session, index, binding);
    session->slots[index].by_caller = true;
    session->has_bound_ports |= port->role != WEFT_ROLE_WEIGHT;
    return WEFT_OK;
}

weft_status weft_session_binding(weft_session *session, const char *name, weft_binding *binding, weft_error *error)
{
    uint32_t index = 0;
    WEFT_TRY(weft_find_port(session, name, &index, error));
    if (!binding) return WEFT_FAIL(error, WEFT_INVALID, "the binding to fill is NULL");
    weft_drain(session);
    *binding = session->slots[index].binding;
    return WEFT_OK;
}

/* Where a range of a port lies, once no run is using it. */
static weft_status find_range(weft_session *session, const char *name, uint64_t offset, uint64_t bytes, bool to_write,
                              weft_binding *range, weft_error *error)
{
    WEFT_TRY(weft_session_binding(session, name, range, error));
    const weft_port *port = weft_plan_find_port(session->plan, name);
    if (to_write && port->role == WEFT_ROLE_WEIGHT)
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' can only be read", name);
    if (!weft_range_fits(offset, bytes, port->bytes))
        return WEFT_FAIL(error, WEFT_INVALID, "%llu bytes at offset %llu lie outside %s '%.200s' of %llu bytes",
                         (unsigned long long)bytes, (unsigned long long)offset, weft_role_name(port->role), name,
                         (unsigned long long)port->bytes);
    range->offset += offset;
    return WEFT_OK;
}

weft_status weft_session_read(weft_session *session, const char *name, uint64_t offset, void *data, uint64_t bytes,
                              weft_error *error)
{
    weft_binding range;
    WEFT_TRY(find_range(session, name, offset, bytes, false, &range, error));
    if (range.layout == WEFT_FILE_LAYOUT || !data)
        return weft_buffer_read(range.buffer, range.offset, data, bytes, error);
    const weft_port *port = weft_plan_find_port(session->plan, name);
    if (bytes != port->bytes)
        return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' is packed, so it can only be read whole", name);
    /* A stack of experts is packed as one matrix of all its rows. */
    int64_t rows = port->rank == 3 ? port->shape[0] * port->shape[1] : port->shape[0];
    weft_weight_piece whole = {port->type, port->layout, rows, port->shape[port->rank - 1]};
    return bytes ? weft_buffer_unpack(range, &whole, data, error) : WEFT_OK;
}

weft_status weft_session_write(weft_session *session, const char *name, uint64_t offset, const void *data,
                               uint64_t bytes, weft_error *error)
{
    weft_binding range;
    WEFT_TRY(find_range(session, name, offset, bytes, true, &range, error));
    return weft_buffer_write(range.buffer, range.offset, data, bytes, error);
}

weft_status weft_session_clear(weft_session *session, const char *name, uint64_t offset, uint64_t bytes,
                               weft_error *error)
{
    weft_binding range;
    WEFT_TRY(find_range(session, name, offset, bytes, true, &range, error));
    return weft_buffer_fill(range.buffer, range.offset, 0, bytes, error);
}

weft_status weft_session_copy(weft_session *session, const char *name, uint64_t to_offset, uint64_t from_offset,
                              uint64_t bytes, weft_error *error)
{
    weft_binding to;
    weft_binding from;
    WEFT_TRY(find_range(session, name, to_offset, bytes, true, &to, error));
    WEFT_TRY(find_range(session, name, from_offset, bytes, false, &from, error));
    return weft_buffer_copy(to.buffer, to.offset, from.buffer, from.offset, bytes, error);
}
