/* Takes one run through its stages.
 *
 * At most one split is in flight. Whatever comes next waits for it, except a transfer that was planned to overlap it.
 */
#include "base/arithmetic.h"
#include "base/error.h"
#include "session/trace.h"

enum { STAGING_BYTES = 8 << 20 };

static uint8_t *host_pointer(const weft_buffer *buffer, uint64_t offset)
{
    const weft_device *device = buffer->device;
    return device->calls.host_pointer ? device->calls.host_pointer(device->handle, weft_address_of(buffer, offset))
                                      : NULL;
}

weft_status weft_prepare_stages(weft_session *session, weft_error *error)
{
    const weft_plan *plan = session->plan;
    size_t most_bindings = 0;
    for (size_t v = 0; v < plan->variant_count; v++) {
        const weft_variant *variant = &plan->variants[v];
        if (!(session->programs[v] = weft_allocate(variant->stages.count, sizeof(void *), error)))
            return WEFT_NO_MEMORY;
        for (size_t i = 0; i < variant->stages.count; i++) {
            const weft_stage_entry *stage = &variant->stages.items[i];
            weft_device *device = stage->stage.device;
            uint64_t staged = stage->stage.most_bytes < STAGING_BYTES ? stage->stage.most_bytes : STAGING_BYTES;
            if (staged > session->staging_bytes) session->staging_bytes = staged;
            if (stage->segment.binding_count > most_bindings) most_bindings = stage->segment.binding_count;
            if (!stage->stage.from)
                WEFT_TRY(device->calls.prepare(device->handle, &stage->segment, &session->programs[v][i], error));
        }
    }
    session->addresses = weft_allocate(most_bindings, sizeof *session->addresses, error);
    session->run_values = weft_allocate(plan->expression_count, sizeof *session->run_values, error);
    session->staging = weft_allocate((size_t)session->staging_bytes, 1, error);
    return session->addresses && session->run_values && session->staging ? WEFT_OK : WEFT_NO_MEMORY;
}

/* Cancels every program up to `run`, or with run 0, discards them. */
static void end_programs(weft_session *session, weft_ticket run)
{
    for (size_t v = 0; v < session->plan->variant_count && session->programs[v]; v++) {
        const weft_variant *variant = &session->plan->variants[v];
        for (size_t i = 0; i < variant->stages.count; i++) {
            weft_device *device = variant->stages.items[i].stage.device;
            if (!session->programs[v][i]) continue;
            if (run) device->calls.cancel(device->handle, session->programs[v][i], run);
            else device->calls.discard(device->handle, session->programs[v][i]);
        }
    }
}

void weft_cancel(weft_session *session)
{
    weft_ticket run = session ? session->runner.submitted : 0;
    if (run) end_programs(session, run);
}

void weft_discard_stages(weft_session *session)
{
    end_programs(session, 0);
    weft_free(session->programs[0]);
    weft_free(session->programs[1]);
    weft_free(session->addresses);
    weft_free(session->run_values);
    weft_free(session->staging);
}

typedef struct flight {
    weft_session *session;
    const weft_variant *variant;
    weft_device *device; /* with a split in flight, if `ticket` is not 0 */
    weft_ticket ticket;
} flight;

static weft_status land(flight *run, weft_error *error)
{
    weft_ticket ticket = run->ticket;
    run->ticket = 0;
    return weft_device_finish(run->device, WEFT_OK, &ticket, error);
}

static weft_status send(weft_binding to, const void *data, uint64_t bytes, bool aside, weft_error *error)
{
    weft_device *device = to.buffer->device;
    if (!aside || !device->calls.write_aside) return weft_buffer_write(to.buffer, to.offset, data, bytes, error);
    return device->calls.write_aside(device->handle, weft_address_of(to.buffer, to.offset), data, bytes, error);
}

static weft_status move(const weft_session *session, const weft_stage_entry *stage, weft_error *error)
{
    uint64_t bytes = weft_dense_bytes(stage->type, &stage->shape, session->run_values);
    if (!bytes) return WEFT_OK;
    weft_binding from = session->slots[stage->from.slot].binding;
    weft_binding to = session->slots[stage->to.slot].binding;
    from.offset += stage->from.offset;
    to.offset += stage->to.offset;
    bool aside = stage->stage.overlaps;
    uint8_t *direct = host_pointer(from.buffer, from.offset);
    if (direct) return send(to, direct, bytes, aside, error);
    if (!aside && (direct = host_pointer(to.buffer, to.offset)))
        return weft_buffer_read(from.buffer, from.offset, direct, bytes, error);
    for (uint64_t piece = 0; bytes; bytes -= piece, from.offset += piece, to.offset += piece) {
        piece = bytes < session->staging_bytes ? bytes : session->staging_bytes;
        WEFT_TRY(weft_buffer_read(from.buffer, from.offset, session->staging, piece, error));
        WEFT_TRY(send(to, session->staging, piece, aside, error));
    }
    return WEFT_OK;
}

static weft_status transfer(const flight *run, size_t index, weft_error *error)
{
    double start = weft_trace_clock(run->session);
    WEFT_TRY(move(run->session, &run->variant->stages.items[index], error));
    weft_trace_transfer(run->session, index, start);
    return WEFT_OK;
}

static weft_status launch(flight *run, size_t index, weft_launch *arguments, weft_error *error)
{
    weft_session *session = run->session;
    const weft_plan *plan = session->plan;
    const weft_stage_entry *split = &run->variant->stages.items[index];
    for (size_t i = 0; i < split->segment.binding_count; i++) {
        weft_binding binding = session->slots[run->variant->binding_slots.items[split->first_binding + i]].binding;
        session->addresses[i] = weft_address_of(binding.buffer, binding.offset);
    }
    arguments->workspace = weft_address_of(session->slots[plan->ports.count + split->device].binding.buffer, 0);
    run->device = split->stage.device;
    weft_ticket ticket = 0;
    void *program = session->programs[run->variant - plan->variants][index];
    WEFT_TRY(weft_trace_split(session, run->variant, index, arguments, error));
    WEFT_TRY(run->device->calls.launch(run->device->handle, program, arguments, &ticket, error));
    run->ticket = ticket;
    return WEFT_OK;
}

static weft_status run_all(flight *run, weft_launch *arguments, weft_error *error)
{
    const weft_stage_entry *stages = run->variant->stages.items;
    for (size_t i = 0; i < run->variant->stages.count; i++) {
        if (stages[i].stage.overlaps) continue;
        WEFT_TRY(land(run, error));
        if (stages[i].stage.from) {
            WEFT_TRY(transfer(run, i, error));
            continue;
        }
        WEFT_TRY(launch(run, i, arguments, error));
        for (size_t before = i; before > 0 && stages[before - 1].stage.from; before--)
            if (stages[before - 1].stage.overlaps) WEFT_TRY(transfer(run, before - 1, error));
    }
    return land(run, error);
}

weft_status weft_run_stages(weft_session *session, const int64_t *symbols, weft_ticket number, weft_error *error)
{
    const weft_plan *plan = session->plan;
    flight run = {.session = session, .variant = weft_choose_variant(plan, symbols)};
    weft_launch arguments = {
        .size = sizeof arguments, .run = number, .symbols = symbols, .bindings = session->addresses};
    weft_evaluate(plan->expressions, plan->expression_count, symbols, session->run_values);
    weft_status status = run_all(&run, &arguments, error);
    land(&run, NULL);
    return status;
}
