/* Writes a schedule as stages: a segment for each split, with operands and bindings of its own, and the transfers. */
#include "base/error.h"
#include "plan/draft.h"

typedef struct emitter {
    weft_draft *draft;
    weft_variant *variant;
    bool measurable;
    size_t *latest_binding; /* for each slot, one more than its latest index among the variant's bindings */
} emitter;

static weft_stage_entry *last_stage(const emitter *emit)
{
    return &emit->variant->stages.items[emit->variant->stages.count - 1];
}

static weft_status append_operand(emitter *emit, weft_operand operand, uint32_t value)
{
    last_stage(emit)->segment.operand_count++;
    WEFT_TRY(WEFT_APPEND(emit->variant->operand_values, value, emit->draft->error));
    return WEFT_APPEND(emit->variant->operands, operand, emit->draft->error);
}

static weft_status add_binding(emitter *emit, uint32_t slot, uint32_t *index)
{
    weft_stage_entry *split = last_stage(emit);
    if (emit->latest_binding[slot] <= split->first_binding) {
        WEFT_TRY(WEFT_APPEND(emit->variant->binding_slots, slot, emit->draft->error));
        emit->latest_binding[slot] = emit->variant->binding_slots.count;
        split->segment.binding_count++;
    }
    *index = (uint32_t)(emit->latest_binding[slot] - 1 - split->first_binding);
    return WEFT_OK;
}

static weft_status add_operand(emitter *emit, uint32_t number, uint32_t *index)
{
    if (!number) return WEFT_OK;
    weft_facts *facts = weft_facts_of(emit->draft, number);
    size_t first_operand = last_stage(emit)->first_operand;
    if (facts->operand <= first_operand) {
        const weft_node *node = weft_node_in(emit->draft, number);
        const weft_facts *storage = weft_facts_of(emit->draft, node->storage);
        weft_operand operand = {
            .type = node->type, .rank = node->shape.rank, .base = storage->base, .offset = node->offset};
        for (int axis = 0; axis < operand.rank; axis++) {
            operand.shape[axis] = node->shape.dims[axis];
            operand.strides[axis] = node->strides[axis];
        }
        WEFT_TRY(add_binding(emit, storage->slot, &operand.binding));
        WEFT_TRY(append_operand(emit, operand, node->origin));
        facts->operand = (uint32_t)emit->variant->operands.count;
    }
    *index = (uint32_t)(facts->operand - 1 - first_operand);
    return WEFT_OK;
}

static weft_status begin_split(emitter *emit, uint32_t device)
{
    const weft_plan *plan = emit->draft->plan;
    weft_variant *variant = emit->variant;
    weft_stage_entry split = {
        .stage.device = plan->devices[device].device,
        .device = device,
        .segment = {.size = sizeof split.segment,
                    .symbol_count = plan->symbols.count,
                    .expressions = plan->expressions,
                    .maximums = plan->maximums,
                    .expression_count = plan->expression_count},
        .first_operand = variant->operands.count,
        .first_step = variant->steps.count,
        .first_binding = variant->binding_slots.count,
    };
    WEFT_TRY(WEFT_APPEND(variant->stages, split, emit->draft->error));
    return append_operand(emit, (weft_operand){.type = WEFT_F32}, 0);
}

bool weft_split_computes(const weft_variant *variant, const weft_stage_entry *split, uint32_t value)
{
    for (size_t i = 0; i < split->segment.step_count; i++)
        if (variant->step_values.items[split->first_step + i] == value) return true;
    return false;
}

/* A tracer reads attention's ranges between two splits. */
static bool hides_ranges(const emitter *emit, const weft_node *node)
{
    return emit->measurable && node->op == WEFT_OP_ATTENTION &&
           weft_split_computes(emit->variant, last_stage(emit),
                               weft_node_in(emit->draft, node->sources[WEFT_ATTENTION_RANGES])->origin);
}

static weft_status add_step(emitter *emit, uint32_t number)
{
    const weft_node *node = weft_node_in(emit->draft, number);
    const weft_facts *facts = weft_facts_of(emit->draft, number);
    if (facts->begins_split || !emit->variant->stages.count || hides_ranges(emit, node))
        WEFT_TRY(begin_split(emit, facts->device));
    int destination = weft_op_table[node->op].destination;
    weft_step step = {.op = node->op, .attributes = node->attributes};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) WEFT_TRY(add_operand(emit, node->sources[i], &step.sources[i]));
    WEFT_TRY(add_operand(emit, destination ? node->sources[destination] : number, &step.result));
    last_stage(emit)->stage.steps = ++last_stage(emit)->segment.step_count;
    WEFT_TRY(WEFT_APPEND(emit->variant->step_values, number, emit->draft->error));
    return WEFT_APPEND(emit->variant->steps, step, emit->draft->error);
}

static weft_location location_of(const weft_draft *draft, uint32_t value)
{
    const weft_facts *storage = weft_facts_of(draft, weft_node_in(draft, value)->storage);
    return (weft_location){value, storage->slot, storage->base};
}

static weft_status add_transfer(emitter *emit, uint32_t number)
{
    const weft_draft *draft = emit->draft;
    const weft_plan *plan = draft->plan;
    const weft_node *node = weft_node_in(draft, number);
    const weft_facts *facts = weft_facts_of(draft, number);
    weft_location from = location_of(draft, node->sources[0]);
    weft_stage_entry transfer = {
        .stage = {.device = plan->devices[facts->device].device,
                  .from = plan->devices[weft_slot_device(plan, from.slot)].device,
                  .least_bytes = facts->experts_per_row ? 0 : weft_dense_bytes(node->type, &node->shape, draft->least),
                  .most_bytes = facts->bytes,
                  .port = from.slot < plan->ports.count ? plan->ports.items[from.slot].port.name : NULL,
                  .overlaps = facts->overlaps,
                  .experts_per_row = facts->experts_per_row},
        .device = facts->device,
        .from = from,
        .to = location_of(draft, number),
        .type = node->type,
        .shape = node->shape,
    };
    return WEFT_APPEND(emit->variant->stages, transfer, draft->error);
}

weft_status weft_emit(weft_draft *draft, weft_variant *variant, bool measurable)
{
    size_t slots = draft->plan->ports.count + draft->plan->arenas.count + 1;
    emitter emit = {draft, variant, measurable, weft_allocate(slots, sizeof *emit.latest_binding, draft->error)};
    weft_status status = emit.latest_binding ? WEFT_OK : WEFT_NO_MEMORY;
    /* About enough, so that the largest array is seldom moved. */
    if (status == WEFT_OK) status = WEFT_RESERVE(variant->operands, draft->now.order.count * 3 / 2, draft->error);
    for (size_t time = 0; time < draft->now.order.count && status == WEFT_OK; time++) {
        uint32_t node = draft->now.order.items[time];
        if (weft_facts_of(draft, node)->is_transfer) status = add_transfer(&emit, node);
        else if (weft_op_computes(weft_node_in(draft, node)->op)) status = add_step(&emit, node);
    }
    weft_free(emit.latest_binding);
    /* The arrays have stopped moving. */
    for (size_t i = 0; i < variant->stages.count && status == WEFT_OK; i++) {
        weft_stage_entry *stage = &variant->stages.items[i];
        if (stage->stage.from) continue;
        stage->segment.operands = variant->operands.items + stage->first_operand;
        stage->segment.steps = variant->steps.items + stage->first_step;
    }
    return status;
}

void weft_clear_variant(weft_variant *variant)
{
    weft_free(variant->stages.items);
    weft_free(variant->operands.items);
    weft_free(variant->steps.items);
    weft_free(variant->binding_slots.items);
    weft_free(variant->operand_values.items);
    weft_free(variant->step_values.items);
    *variant = (weft_variant){0};
}
