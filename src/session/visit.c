/* One visit of a run to a device: queues its actions, and awaits them together. */
#include "base/error.h"
#include "session/experts.h"
#include "session/trace.h"

#include <string.h>

weft_status weft_settle_visit(weft_lane *lane, weft_error *error)
{
    weft_status first = WEFT_OK;
    /* The last ticket comes first, so that only that one blocks. The earliest failure is the cause of any others. */
    while (lane->queued_count) {
        weft_status status = weft_device_finish(lane->device, WEFT_OK, &lane->tickets[--lane->queued_count], error);
        if (status != WEFT_OK) first = status;
    }
    return first;
}

/* Each call puts its ticket here, and hands its status to `keep`. */
static weft_ticket *next_ticket(weft_lane *lane)
{
    lane->tickets[lane->queued_count] = 0;
    return &lane->tickets[lane->queued_count];
}

static weft_status keep(weft_lane *lane, weft_status status)
{
    if (status == WEFT_OK && lane->tickets[lane->queued_count]) lane->queued_count++;
    return status;
}

static weft_binding locate(const weft_lane *lane, uint32_t slot, uint64_t offset)
{
    weft_binding binding = lane->session->slots[weft_lane_slot(lane->session->plan, slot, lane->index)].binding;
    binding.offset += offset;
    return binding;
}

static weft_address address_of(weft_binding binding)
{
    return weft_address_of(binding.buffer, binding.offset);
}

/* NULL unless the memory is the host's. Another device's queue may be at work on some other run. */
static uint8_t *host_pointer(const weft_lane *lane, weft_binding binding)
{
    const weft_plan *plan = lane->session->plan;
    const weft_device *device = binding.buffer->device;
    bool is_host = device == plan->devices[weft_host_of(plan)].device && device->calls.host_pointer;
    return is_host ? device->calls.host_pointer(device->handle, address_of(binding)) : NULL;
}

static weft_status queue_write(weft_lane *lane, weft_binding to, const void *data, uint64_t bytes, bool aside,
                               weft_error *error)
{
    const weft_device *device = lane->device;
    if (aside && device->calls.write_aside)
        return device->calls.write_aside(device->handle, address_of(to), data, bytes, error);
    return keep(lane, device->calls.write(device->handle, address_of(to), data, bytes, next_ticket(lane), error));
}

static weft_status queue_read(weft_lane *lane, weft_binding from, void *data, uint64_t bytes, weft_error *error)
{
    const weft_device *device = lane->device;
    return keep(lane, device->calls.read(device->handle, address_of(from), data, bytes, next_ticket(lane), error));
}

static weft_status queue_peer_copy(weft_lane *lane, weft_binding to, weft_binding from, uint64_t bytes,
                                   weft_error *error)
{
    const weft_device *device = lane->device, *peer = from.buffer->device;
    if (!device->calls.copy_from_peer || strcmp(device->info.driver, peer->info.driver) != 0) return WEFT_UNSUPPORTED;
    weft_error said = {0};
    weft_status status = keep(lane, device->calls.copy_from_peer(device->handle, address_of(to), peer->handle,
                                                                 address_of(from), bytes, next_ticket(lane), &said));
    return status == WEFT_OK || status == WEFT_UNSUPPORTED ? status : WEFT_FAIL(error, status, "%s", said.message);
}

/* The staging memory is used from its start again only when the writes that borrowed it are done. */
static weft_status stage_through_host(weft_lane *lane, weft_binding to, weft_binding from, uint64_t bytes, bool aside,
                                      weft_error *error)
{
    uint64_t room = lane->session->staging_bytes;
    for (uint64_t piece = 0; bytes; bytes -= piece, from.offset += piece, to.offset += piece) {
        piece = bytes < room ? bytes : room;
        if (lane->staged_bytes + piece > room || lane->queued_count == WEFT_MOST_QUEUED) {
            WEFT_TRY(weft_settle_visit(lane, error));
            lane->staged_bytes = 0;
        }
        uint8_t *staged = lane->staging + lane->staged_bytes;
        size_t queued_count = lane->queued_count;
        WEFT_TRY(weft_buffer_read(from.buffer, from.offset, staged, piece, error));
        WEFT_TRY(queue_write(lane, to, staged, piece, aside, error));
        if (lane->queued_count > queued_count) lane->staged_bytes += piece;
    }
    return WEFT_OK;
}

static weft_status transfer_part(weft_lane *lane, const weft_stage_entry *stage, uint64_t skipped, uint64_t bytes,
                                 weft_error *error)
{
    lane->moved_bytes += bytes;
    if (!bytes) return WEFT_OK;
    weft_binding from = locate(lane, stage->from.slot, stage->from.offset + skipped);
    weft_binding to = locate(lane, stage->to.slot, stage->to.offset + skipped);
    if (to.buffer->device != lane->device) return queue_read(lane, from, host_pointer(lane, to), bytes, error);

    const weft_port *port = weft_plan_port(lane->session->plan, stage->from.slot);
    const void *data = port && port->role == WEFT_ROLE_INPUT ? lane->run->transfers[stage->from.slot].data : NULL;
    if (!data) data = host_pointer(lane, from);
    if (data) return queue_write(lane, to, data, bytes, stage->stage.overlaps, error);
    weft_status status = queue_peer_copy(lane, to, from, bytes, error);
    return status == WEFT_UNSUPPORTED ? stage_through_host(lane, to, from, bytes, stage->stage.overlaps, error)
                                      : status;
}

/* Of experts, only those travel that the first step of the next split chooses, neighbours together. */
static weft_status transfer(weft_lane *lane, const weft_stage_entry *stage, weft_error *error)
{
    uint64_t bytes = weft_dense_bytes(stage->type, &stage->shape, lane->values);
    lane->moved_bytes = 0;
    if (!stage->stage.experts_per_row || !bytes) return transfer_part(lane, stage, 0, bytes, error);

    const weft_stage_entry *split = stage;
    while (split->stage.from) split++;
    const weft_operand *indices = &split->segment.operands[split->segment.steps[0].sources[2]];
    uint32_t slot = lane->run->variant->binding_slots.items[split->first_binding + indices->binding];
    weft_chosen_experts chosen;
    WEFT_TRY(weft_settle_visit(lane, error));
    WEFT_TRY(weft_read_chosen(indices, locate(lane, slot, 0), lane->values, &chosen, error));
    uint64_t experts = (uint64_t)weft_dim_value(stage->shape.dims[0], lane->values), each = bytes / experts;
    for (uint64_t first = 0, end = 0; first < experts; first = end + 1) {
        for (end = first; end < experts && chosen.is[end];) end++;
        if (lane->queued_count == WEFT_MOST_QUEUED) WEFT_TRY(weft_settle_visit(lane, error));
        WEFT_TRY(transfer_part(lane, stage, first * each, (end - first) * each, error));
    }
    return WEFT_OK;
}

static weft_status launch(weft_lane *lane, size_t index, weft_error *error)
{
    const weft_session *session = lane->session;
    const weft_plan *plan = session->plan;
    const weft_variant *variant = lane->run->variant;
    const weft_stage_entry *split = &variant->stages.items[index];
    for (size_t i = split->first_binding; i < split->first_binding + split->segment.binding_count; i++)
        lane->addresses[i] = address_of(locate(lane, variant->binding_slots.items[i], 0));
    weft_launch *arguments = &lane->launches[lane->queued_count];
    *arguments = (weft_launch){
        .size = sizeof *arguments,
        .run = lane->number,
        .symbols = lane->run->symbols,
        .bindings = lane->addresses + split->first_binding,
        .workspace = address_of(locate(lane, (uint32_t)plan->ports.count + split->device, 0)),
    };
    void *program = session->programs[variant - plan->variants][index];
    WEFT_TRY(weft_trace_split(session, variant, index, arguments, error));
    return keep(lane, lane->device->calls.launch(lane->device->handle, program, arguments, next_ticket(lane), error));
}

static weft_status move_tensor(weft_lane *lane, weft_action action, weft_error *error)
{
    const weft_transfer *tensor = &lane->run->transfers[action.index];
    weft_binding port = locate(lane, (uint32_t)action.index, 0);
    if (!tensor->bytes) return WEFT_OK;
    if (action.kind == WEFT_READ_OUTPUT) return queue_read(lane, port, tensor->data, tensor->bytes, error);
    return queue_write(lane, port, tensor->data, tensor->bytes, false, error);
}

static weft_status act(weft_lane *lane, weft_action action, weft_error *error)
{
    const weft_session *session = lane->session;
    if (action.kind == WEFT_LAUNCH_SPLIT) return launch(lane, action.index, error);
    double start = weft_trace_clock(session);
    bool is_port = action.kind == WEFT_WRITE_INPUT || action.kind == WEFT_READ_OUTPUT;
    WEFT_TRY(is_port ? move_tensor(lane, action, error)
                     : transfer(lane, &lane->run->variant->stages.items[action.index], error));
    if (session->trace && action.kind != WEFT_TRANSFER_ASIDE) WEFT_TRY(weft_settle_visit(lane, error));
    if (is_port) weft_trace_port(session, action.index, start);
    else weft_trace_transfer(session, action.index, start, lane->moved_bytes);
    return WEFT_OK;
}

weft_status weft_queue_visit(weft_lane *lane, const weft_route *route, const weft_visit *visit, weft_error *error)
{
    lane->device = lane->session->plan->devices[visit->device].device;
    lane->staged_bytes = 0;
    for (size_t i = visit->first_action; i < visit->end_action; i++) {
        const weft_action *action = &route->actions.items[i];
        /* What is written aside may replace anything that the split in flight does not use. */
        bool is_passed = i + 1 < visit->end_action && action[1].kind == WEFT_TRANSFER_ASIDE;
        bool starts_alone = action->kind != WEFT_TRANSFER_ASIDE && (is_passed || lane->session->trace);
        if (starts_alone || lane->queued_count == WEFT_MOST_QUEUED) WEFT_TRY(weft_settle_visit(lane, error));
        WEFT_TRY(act(lane, *action, error));
    }
    return WEFT_OK;
}
