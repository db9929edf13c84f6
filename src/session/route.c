/* Finds a variant's route. An input is written just before the first split that reads it, and an output is read just
 * after the last that touches it, so that both join a visit that is made anyway. */
#include "session/route.h"

#include "base/error.h"

typedef struct port_use {
    size_t last_split; /* one more than the index of the last that binds it */
    bool is_moved;
    size_t released; /* the progress at which a run has no more need of it */
} port_use;

typedef struct router {
    const weft_plan *plan;
    const weft_variant *variant;
    weft_route *route;
    port_use *uses;
    weft_error *error;
} router;

static bool has_role(const weft_plan *plan, uint32_t slot, weft_role role)
{
    return slot < plan->ports.count && plan->ports.items[slot].port.role == role;
}

static weft_status add_action(router *self, uint32_t device, weft_action_kind kind, size_t index)
{
    weft_route *route = self->route;
    if (!route->visits.count || route->visits.items[route->visits.count - 1].device != device)
        WEFT_TRY(WEFT_APPEND(route->visits, ((weft_visit){device, .first_action = route->actions.count}), self->error));
    route->visits.items[route->visits.count - 1].end_action = route->actions.count + 1;
    return WEFT_APPEND(route->actions, ((weft_action){kind, index}), self->error);
}

static weft_status move_port(router *self, uint32_t slot, weft_role role)
{
    if (!has_role(self->plan, slot, role) || self->uses[slot].is_moved) return WEFT_OK;
    self->uses[slot].is_moved = true;
    return add_action(self, weft_slot_device(self->plan, slot),
                      role == WEFT_ROLE_INPUT ? WEFT_WRITE_INPUT : WEFT_READ_OUTPUT, slot);
}

static weft_status add_split(router *self, size_t index)
{
    const weft_stage_entry *stages = self->variant->stages.items, *split = &stages[index];
    const uint32_t *slots = self->variant->binding_slots.items + split->first_binding;
    for (size_t i = 0; i < split->segment.binding_count; i++) WEFT_TRY(move_port(self, slots[i], WEFT_ROLE_INPUT));
    /* Experts come last, once their indices are there. */
    for (size_t before = index; before > 0 && stages[before - 1].stage.from; before--)
        if (stages[before - 1].stage.experts_per_row)
            WEFT_TRY(add_action(self, split->device, WEFT_TRANSFER, before - 1));
    WEFT_TRY(add_action(self, split->device, WEFT_LAUNCH_SPLIT, index));
    for (size_t before = index; before > 0 && stages[before - 1].stage.from; before--)
        if (stages[before - 1].stage.overlaps)
            WEFT_TRY(add_action(self, split->device, WEFT_TRANSFER_ASIDE, before - 1));
    for (size_t i = 0; i < split->segment.binding_count; i++)
        if (has_role(self->plan, slots[i], WEFT_ROLE_OUTPUT) && self->uses[slots[i]].last_split == index + 1)
            WEFT_TRY(move_port(self, slots[i], WEFT_ROLE_OUTPUT));
    return WEFT_OK;
}

/* The receiver does the work, unless that is the host, whose memory the sender can fill. An input travels straight from
 * the caller's tensor. */
static weft_status add_transfer(router *self, size_t index)
{
    const weft_plan *plan = self->plan;
    const weft_stage_entry *transfer = &self->variant->stages.items[index];
    bool is_read = transfer->device == weft_host_of(plan) && !has_role(plan, transfer->from.slot, WEFT_ROLE_INPUT);
    return add_action(self, is_read ? weft_slot_device(plan, transfer->from.slot) : transfer->device, WEFT_TRANSFER,
                      index);
}

static weft_status add_actions(router *self)
{
    const weft_variant *variant = self->variant;
    const weft_stage_entry *stages = variant->stages.items;
    uint32_t port_count = (uint32_t)self->plan->ports.count;
    for (size_t i = 0; i < variant->stages.count; i++)
        for (size_t binding = 0; binding < stages[i].segment.binding_count; binding++) {
            uint32_t slot = variant->binding_slots.items[stages[i].first_binding + binding];
            if (slot < port_count) self->uses[slot].last_split = i + 1;
        }
    for (uint32_t slot = 0; slot < port_count; slot++)
        if (!self->uses[slot].last_split) WEFT_TRY(move_port(self, slot, WEFT_ROLE_INPUT));
    for (size_t i = 0; i < variant->stages.count; i++)
        if (!stages[i].stage.overlaps && !stages[i].stage.experts_per_row)
            WEFT_TRY(stages[i].stage.from ? add_transfer(self, i) : add_split(self, i));
    for (uint32_t slot = 0; slot < port_count; slot++) WEFT_TRY(move_port(self, slot, WEFT_ROLE_OUTPUT));
    return WEFT_OK;
}

/* A device's own queue orders what is put in it, so there it is enough that the run before has queued its part. */
static void touch(router *self, size_t index, uint32_t slot)
{
    const weft_plan *plan = self->plan;
    if (slot >= plan->ports.count || has_role(plan, slot, WEFT_ROLE_WEIGHT)) return;
    weft_visit *visit = &self->route->visits.items[index];
    size_t *released = &self->uses[slot].released;
    if (!*released)
        *released = weft_slot_device(plan, slot) == visit->device ? weft_visit_queued(index) : weft_visit_done(index);
    /* Another device's queue knows nothing of that order. */
    size_t gate = weft_slot_device(plan, slot) == visit->device ? *released : *released + *released % 2;
    if (gate > visit->gate) visit->gate = gate;
}

static void touch_ports(router *self, size_t visit, weft_action action)
{
    if (action.kind == WEFT_WRITE_INPUT || action.kind == WEFT_READ_OUTPUT) {
        touch(self, visit, (uint32_t)action.index);
        return;
    }
    const weft_stage_entry *stage = &self->variant->stages.items[action.index];
    if (stage->stage.from && !has_role(self->plan, stage->from.slot, WEFT_ROLE_INPUT))
        touch(self, visit, stage->from.slot);
    for (size_t i = 0; i < stage->segment.binding_count; i++)
        touch(self, visit, self->variant->binding_slots.items[stage->first_binding + i]);
}

/* From the end, so that a port's last use is met first. */
static void set_gates(router *self)
{
    for (size_t index = self->route->visits.count; index-- > 0;) {
        weft_visit *visit = &self->route->visits.items[index];
        visit->gate = weft_visit_queued(index);
        for (size_t i = visit->first_action; i < visit->end_action; i++)
            touch_ports(self, index, self->route->actions.items[i]);
    }
}

weft_status weft_find_route(const weft_plan *plan, const weft_variant *variant, weft_route *route, weft_error *error)
{
    router self = {plan, variant, route, weft_allocate(plan->ports.count, sizeof *self.uses, error), error};
    weft_status status = self.uses ? add_actions(&self) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) set_gates(&self);
    weft_free(self.uses);
    return status;
}

void weft_clear_route(weft_route *route)
{
    weft_free(route->actions.items);
    weft_free(route->visits.items);
}
