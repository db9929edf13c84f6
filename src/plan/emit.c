/* Writes the ordered nodes as a segment, and settles with the device what it needs for them. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/text.h"
#include "plan/draft.h"

static weft_status add_operand(weft_draft *draft, uint32_t number, uint32_t *index)
{
    weft_facts *facts = &draft->facts[number];
    if (number && !facts->operand) {
        const weft_node *node = &draft->nodes[number];
        const weft_facts *storage = &draft->facts[node->storage];
        weft_operand operand = {.type = node->type, .binding = storage->binding, .base = storage->base};
        operand.rank = node->shape.rank;
        operand.offset = node->offset;
        for (int axis = 0; axis < operand.rank; axis++) {
            operand.shape[axis] = node->shape.dims[axis];
            operand.strides[axis] = node->strides[axis];
        }
        facts->operand = (uint32_t)draft->plan->operands.count;
        WEFT_TRY(WEFT_APPEND(draft->plan->operands, operand, draft->error));
    }
    *index = facts->operand;
    return WEFT_OK;
}

static weft_status add_step(weft_draft *draft, uint32_t number)
{
    const weft_node *node = &draft->nodes[number];
    int destination = weft_op_table[node->op].destination;
    weft_step step = {.op = node->op, .attributes = node->attributes};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) WEFT_TRY(add_operand(draft, node->sources[i], &step.sources[i]));
    WEFT_TRY(add_operand(draft, destination ? node->sources[destination] : number, &step.result));
    return WEFT_APPEND(draft->plan->steps, step, draft->error);
}

static weft_status write_segment(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    WEFT_TRY(WEFT_APPEND(plan->operands, (weft_operand){.type = WEFT_F32}, draft->error));
    for (size_t time = 0; time < draft->order.count; time++)
        if (weft_op_computes(draft->nodes[draft->order.items[time]].op))
            WEFT_TRY(add_step(draft, draft->order.items[time]));
    plan->segment = (weft_segment){
        .size = sizeof plan->segment,
        .symbol_count = plan->symbols.count,
        .expressions = plan->expressions,
        .maximums = plan->maximums,
        .expression_count = draft->graph->expressions.count,
        .operands = plan->operands.items,
        .operand_count = plan->operands.count,
        .steps = plan->steps.items,
        .step_count = plan->steps.count,
        .binding_count = plan->ports.count + 1,
    };
    return WEFT_OK;
}

static weft_status check_support(weft_draft *draft, const weft_support *answers)
{
    weft_plan *plan = draft->plan;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const weft_step *step = &plan->steps.items[i];
        if (answers[i].workspace_bytes > plan->workspace_bytes) plan->workspace_bytes = answers[i].workspace_bytes;
        if (answers[i].supported) continue;
        weft_text types = {0};
        for (int source = 0; source < WEFT_MAX_SOURCES; source++)
            if (step->sources[source])
                weft_text_add(&types, source ? " and %s" : " of %s",
                              weft_type_describe(plan->operands.items[step->sources[source]].type)->name);
        return WEFT_FAIL(draft->error, WEFT_UNSUPPORTED, "%s cannot run %s%s", plan->device->info.name,
                         weft_op_name(step->op), types.characters);
    }
    plan->workspace_bytes = weft_align_up(plan->workspace_bytes, plan->device->info.alignment);
    return WEFT_OK;
}

/* What all the steps that read a port say about packing it. */
typedef struct vote {
    weft_layout layout;
    bool wanted;
    bool refused;
} vote;

static void count_votes(const weft_draft *draft, const weft_support *answers, vote *votes)
{
    for (size_t time = 0; time < draft->order.count; time++) {
        const weft_node *node = &draft->nodes[draft->order.items[time]];
        if (!weft_op_computes(node->op)) continue;
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
            const weft_node *source = &draft->nodes[node->sources[i]];
            const weft_node *weight = &draft->nodes[source->storage];
            if (weight->op != WEFT_OP_WEIGHT) continue;
            vote *sum = &votes[draft->facts[source->storage].binding];
            weft_layout layout = answers->layouts[i];
            sum->refused |= layout == WEFT_FILE_LAYOUT || (sum->layout && sum->layout != layout) ||
                            weight->shape.rank != 2 || !weft_nodes_coincide(source, weight);
            sum->wanted |= answers->gains_by_packing;
            sum->layout = layout;
        }
        answers++;
    }
}

static weft_status choose_layouts(weft_draft *draft, const weft_support *answers)
{
    weft_plan *plan = draft->plan;
    vote *votes = weft_allocate(plan->ports.count, sizeof *votes, draft->error);
    if (!votes) return WEFT_NO_MEMORY;
    count_votes(draft, answers, votes);
    for (size_t i = 0; i < plan->ports.count; i++)
        if (votes[i].wanted && !votes[i].refused) plan->ports.items[i].port.layout = votes[i].layout;
    for (size_t i = 1; i < plan->operands.count; i++) {
        weft_operand *operand = &plan->operands.items[i];
        if (operand->binding < plan->ports.count) operand->layout = plan->ports.items[operand->binding].port.layout;
    }
    weft_free(votes);
    return WEFT_OK;
}

weft_status weft_emit_segment(weft_draft *draft)
{
    WEFT_TRY(write_segment(draft));
    weft_plan *plan = draft->plan;
    weft_support *answers = weft_allocate(plan->steps.count, sizeof *answers, draft->error);
    if (!answers) return WEFT_NO_MEMORY;
    weft_status status = plan->device->calls.supports(plan->device->handle, &plan->segment, answers, draft->error);
    if (status == WEFT_OK) status = check_support(draft, answers);
    if (status == WEFT_OK && draft->options->pack) status = choose_layouts(draft, answers);
    weft_free(answers);
    return status;
}
