/* Gives a new session its memory: what the caller bound, then what can be shared or imported, then the rest. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "session/session.h"

#include <string.h>

typedef struct loading {
    weft_session *session;
    const weft_session_options *options;
    const weft_tensor **tensors; /* for each port, the tensor that is still to be uploaded */
    weft_error *error;
} loading;

static bool is_bound(const weft_session *session, size_t index)
{
    return session->slots[index].binding.buffer != NULL;
}

static bool same_weight(const weft_port *a, const weft_port *b)
{
    return a->role == WEFT_ROLE_WEIGHT && b->role == WEFT_ROLE_WEIGHT && a->device == b->device && a->type == b->type &&
           a->layout == b->layout && a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static void share_weights(weft_session *session, const weft_session *other)
{
    for (size_t i = 0; i < session->plan->ports.count; i++) {
        const weft_port *port = weft_plan_port(session->plan, i);
        uint32_t twin = 0;
        if (!is_bound(session, i) && weft_find_port(other, port->name, &twin, NULL) == WEFT_OK &&
            same_weight(port, weft_plan_port(other->plan, twin)))
            weft_set_binding(session, i, other->slots[twin].binding);
    }
}

static weft_weight_reader reader_of(const loading *load, const weft_tensor *tensor)
{
    return load->options->maps_too && tensor->data ? (weft_weight_reader){0} : load->options->reader;
}

static weft_status match_tensors(loading *load)
{
    const weft_plan *plan = load->session->plan;
    weft_tensors weights = load->options->weights;
    if (weights.count && !weights.items) return WEFT_FAIL(load->error, WEFT_INVALID, "the list of weights is NULL");
    for (size_t i = 0; i < weights.count; i++) {
        const weft_tensor *tensor = &weights.items[i];
        uint32_t index = weft_map_get_name(&plan->port_by_name, tensor->name);
        const weft_port *port = weft_plan_port(plan, index);
        if (!port || port->role != WEFT_ROLE_WEIGHT || is_bound(load->session, index)) continue;
        if (load->tensors[index])
            return WEFT_FAIL(load->error, WEFT_INVALID, "weight '%.200s' is given twice", port->name);
        WEFT_TRY(weft_check_weight(port, tensor, reader_of(load, tensor).read, load->error));
        load->tensors[index] = tensor;
    }
    for (size_t i = 0; i < plan->ports.count; i++) {
        const weft_port *port = weft_plan_port(plan, i);
        if (port->role == WEFT_ROLE_WEIGHT && !load->tensors[i] && !is_bound(load->session, i))
            return WEFT_FAIL(load->error, WEFT_NOT_FOUND, "weight '%.200s' is missing", port->name);
    }
    return WEFT_OK;
}

static weft_status import_weights(loading *load)
{
    for (size_t i = 0; i < load->session->plan->ports.count; i++) {
        const weft_port *port = weft_plan_port(load->session->plan, i);
        if (!load->tensors[i] || reader_of(load, load->tensors[i]).read || !weft_can_import(port, load->tensors[i]))
            continue;
        weft_error refusal = {0};
        weft_buffer *buffer = weft_buffer_import(port->device, load->tensors[i]->data, port->bytes, &refusal);
        if (!buffer && refusal.code == WEFT_UNSUPPORTED) continue;
        if (!buffer) return WEFT_FAIL(load->error, refusal.code, "%s", refusal.message);
        weft_set_binding(load->session, i, (weft_binding){buffer, 0, WEFT_FILE_LAYOUT});
        weft_buffer_release(buffer);
        load->tensors[i] = NULL;
    }
    return WEFT_OK;
}

/* Each arena borrows the next of the other session's that will do, a workspace only a workspace. */
static void share_scratch(weft_session *session, const weft_session *other)
{
    const weft_plan *plan = session->plan;
    for (uint32_t device = 0; device < plan->device_count; device++) {
        for (size_t i = 0, next = 0; i < plan->arenas.count; i++) {
            weft_arena arena = plan->arenas.items[i];
            for (size_t twin = next; arena.device == device && arena.bytes && twin < other->plan->arenas.count;
                 twin++) {
                weft_binding lent = other->slots[other->plan->ports.count + twin].binding;
                if ((i < plan->device_count) != (twin < other->plan->device_count) ||
                    lent.buffer->device != plan->devices[device].device || lent.buffer->bytes < arena.bytes)
                    continue;
                weft_set_binding(session, plan->ports.count + i, lent);
                next = twin + 1;
                break;
            }
        }
    }
}

/* What an unbound slot needs. Inputs and outputs are kept apart from the scratch, which sessions may share. */
typedef struct request {
    uint32_t device;
    weft_memory_kind kind;
    uint64_t bytes;
    weft_layout layout;
} request;

static request request_of(const weft_plan *plan, size_t slot)
{
    static const weft_memory_kind kinds[WEFT_ROLE_OUTPUT + 1] = {
        [WEFT_ROLE_WEIGHT] = WEFT_MEMORY_WEIGHTS, [WEFT_ROLE_STATE] = WEFT_MEMORY_STATE};
    uint32_t device = weft_slot_device(plan, (uint32_t)slot);
    const weft_port *port = weft_plan_port(plan, slot);
    if (port) return (request){device, kinds[port->role], port->bytes, port->layout};
    return (request){device, WEFT_MEMORY_SCRATCH, plan->arenas.items[slot - plan->ports.count].bytes, WEFT_FILE_LAYOUT};
}

/* Hosts hand out memory that they lack, and kill the process that touches it, so this is asked beforehand. */
static weft_status check_room(const weft_session *session, uint32_t device, weft_error *error)
{
    static const double mebibyte = 1 << 20;
    const weft_plan *plan = session->plan;
    uint64_t bytes[WEFT_MEMORY_SCRATCH + 1] = {0};
    for (size_t slot = 0; slot < plan->ports.count + plan->arenas.count; slot++) {
        request need = request_of(plan, slot);
        if (need.device == device && !is_bound(session, slot)) bytes[need.kind] += need.bytes;
    }
    uint64_t scratch = bytes[WEFT_MEMORY_SCRATCH] + bytes[WEFT_MEMORY_GENERAL];
    uint64_t total = bytes[WEFT_MEMORY_WEIGHTS] + bytes[WEFT_MEMORY_STATE] + scratch;
    if (!total) return WEFT_OK;
    weft_device_info info = {.size = sizeof info};
    WEFT_TRY(weft_device_query(plan->devices[device].device, &info, error));
    if (total <= info.memory_free) return WEFT_OK;
    return WEFT_FAIL(
        error, WEFT_NO_MEMORY,
        "out of memory: %s has %.0f MiB free, and needs %.0f for weights, %.0f for state and %.0f for scratch",
        info.name, (double)info.memory_free / mebibyte, (double)bytes[WEFT_MEMORY_WEIGHTS] / mebibyte,
        (double)bytes[WEFT_MEMORY_STATE] / mebibyte, (double)scratch / mebibyte);
}

/* Lays slot `first` end to end with as many later ports of its kind as one buffer holds, and binds them there if
 * `buffer` is given. Returns their bytes. An arena has a buffer to itself. */
static uint64_t lay_out(weft_session *session, size_t first, weft_buffer *buffer)
{
    const weft_plan *plan = session->plan;
    request group = request_of(plan, first);
    const weft_device_info *info = &plan->devices[group.device].device->info;
    uint64_t end = 0;
    for (size_t slot = first; slot == first || slot < plan->ports.count; slot++) {
        request need = request_of(plan, slot);
        if (is_bound(session, slot) || need.device != group.device || need.kind != group.kind) continue;
        uint64_t offset = weft_align_up(end, info->alignment);
        if (slot != first && offset + need.bytes > info->largest_buffer) break;
        if (buffer) weft_set_binding(session, slot, (weft_binding){buffer, offset, need.layout});
        end = offset + need.bytes;
    }
    return end;
}

static weft_status allocate_rest(weft_session *session, weft_error *error)
{
    const weft_plan *plan = session->plan;
    for (uint32_t device = 0; device < plan->device_count; device++) WEFT_TRY(check_room(session, device, error));
    for (size_t slot = 0; slot < plan->ports.count + plan->arenas.count; slot++) {
        if (is_bound(session, slot)) continue;
        request need = request_of(plan, slot);
        weft_error failure = {0};
        weft_buffer *buffer =
            weft_buffer_allocate(plan->devices[need.device].device, lay_out(session, slot, NULL), need.kind, &failure);
        if (!buffer) return WEFT_FAIL(error, failure.code, "%s", failure.message);
        lay_out(session, slot, buffer);
        weft_buffer_release(buffer);
    }
    return WEFT_OK;
}

static weft_status upload_weights(loading *load)
{
    const weft_plan *plan = load->session->plan;
    weft_upload upload = {.progress = load->options->progress};
    for (size_t i = 0; i < plan->ports.count; i++) {
        const weft_port *port = weft_plan_port(plan, i);
        if (port->role == WEFT_ROLE_WEIGHT) upload.total_bytes += port->bytes;
        if (port->role == WEFT_ROLE_WEIGHT && !load->tensors[i]) upload.done_bytes += port->bytes;
    }
    if (upload.total_bytes) WEFT_TRY(weft_report_upload(&upload, 0, load->error));
    for (size_t i = 0; i < plan->ports.count; i++) {
        if (!load->tensors[i]) continue;
        upload.reader = reader_of(load, load->tensors[i]);
        WEFT_TRY(weft_upload_weight(weft_plan_port(plan, i), load->tensors[i], load->session->slots[i].binding, &upload,
                                    load->error));
    }
    return WEFT_OK;
}

static weft_status load_all(loading *load)
{
    const weft_session_options *options = load->options;
    if (options->binding_count && !options->bindings)
        return WEFT_FAIL(load->error, WEFT_INVALID, "the list of bindings is NULL");
    for (size_t i = 0; i < options->binding_count; i++)
        WEFT_TRY(
            weft_session_bind(load->session, options->bindings[i].name, options->bindings[i].binding, load->error));
    if (options->weights_from) share_weights(load->session, options->weights_from);
    WEFT_TRY(match_tensors(load));
    WEFT_TRY(import_weights(load));
    if (options->scratch_from) share_scratch(load->session, options->scratch_from);
    WEFT_TRY(allocate_rest(load->session, load->error));
    return upload_weights(load);
}

weft_status weft_give_memory(weft_session *session, const weft_session_options *options, weft_error *error)
{
    loading load = {session, options, weft_allocate(session->plan->ports.count, sizeof(weft_tensor *), error), error};
    weft_status status = load.tensors ? load_all(&load) : WEFT_NO_MEMORY;
    weft_free(load.tensors);
    return status;
}
