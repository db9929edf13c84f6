/* Makes a plan's variants for one choice of the layers' devices, and settles with each device what it needs. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/text.h"
#include "plan/draft.h"

#include <string.h>

#define COPY_ARRAY(to, from, error)                                                                                    \
    ((to).count = 0,                                                                                                   \
     WEFT_RESERVE(to, (from).count + 1, error) == WEFT_OK &&                                                           \
         ((to).count = (from).count, memcpy((to).items, (from).items, (from).count * sizeof *(to).items)))

static weft_status start_from_plain(weft_draft *draft)
{
    bool copied = (!draft->nodes_are_rewritten || COPY_ARRAY(draft->now.nodes, draft->graph->nodes, draft->error)) &&
                  COPY_ARRAY(draft->now.facts, draft->plain.facts, draft->error) &&
                  COPY_ARRAY(draft->now.order, draft->plain.order, draft->error);
    draft->nodes_are_rewritten = true;
    return copied ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status refuse(const weft_draft *draft, const weft_stage_entry *split, const weft_step *step)
{
    weft_text types = {0};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (step->sources[i])
            weft_text_add(&types, i ? " and %s" : " of %s",
                          weft_type_describe(split->segment.operands[step->sources[i]].type)->name);
    return WEFT_FAIL(draft->error, WEFT_UNSUPPORTED, "%s cannot run %s%s into %s", split->stage.device->info.name,
                     weft_op_name(step->op), types.characters,
                     weft_type_describe(split->segment.operands[step->result].type)->name);
}

static void vote(weft_draft *draft, const weft_node *node, const weft_support *answer)
{
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const weft_node *source = weft_node_in(draft, node->sources[i]);
        const weft_node *weight = weft_node_in(draft, source->storage);
        if (weight->op != WEFT_OP_WEIGHT) continue;
        weft_vote *sum = &draft->votes[weft_facts_of(draft, source->storage)->slot];
        weft_layout layout = answer->layouts[i];
        sum->refused |= layout == WEFT_FILE_LAYOUT || (sum->layout && sum->layout != layout) ||
                        weight->shape.rank != (node->op == WEFT_OP_EXPERT_LINEAR ? 3 : 2) ||
                        !weft_nodes_coincide(source, weight);
        sum->wanted |= answer->gains_by_packing || draft->options->pack_eagerly;
        sum->layout = layout;
    }
}

/* A device that refuses a fused step loses its bit in takes_fusion, and the caller then starts again. */
static weft_status consult(weft_draft *draft, const weft_variant *variant, const weft_stage_entry *split,
                           weft_support *answers)
{
    weft_device *device = split->stage.device;
    WEFT_TRY(weft_device_supports(device, &split->segment, answers, draft->error));
    uint64_t *workspace = &draft->plan->arenas.items[split->device].bytes;
    for (size_t i = 0; i < split->segment.step_count; i++) {
        const weft_step *step = &split->segment.steps[i];
        bool fused = step->op == WEFT_OP_FUSED_LINEAR;
        if (!answers[i].supported && !fused) return refuse(draft, split, step);
        if (fused && (!answers[i].supported || answers[i].workspace_bytes > device->info.largest_buffer))
            draft->takes_fusion &= ~weft_device_bit(split->device);
        if (answers[i].workspace_bytes > *workspace) *workspace = answers[i].workspace_bytes;
        vote(draft, weft_node_in(draft, variant->step_values.items[split->first_step + i]), &answers[i]);
    }
    return WEFT_OK;
}

static weft_status consult_all(weft_draft *draft, const weft_variant *variant)
{
    weft_support *answers = weft_allocate(variant->steps.count, sizeof *answers, draft->error);
    weft_status status = answers ? WEFT_OK : WEFT_NO_MEMORY;
    for (size_t i = 0; i < variant->stages.count && status == WEFT_OK; i++) {
        const weft_stage_entry *stage = &variant->stages.items[i];
        if (!stage->stage.from) status = consult(draft, variant, stage, answers + stage->first_step);
        else if (stage->stage.port) draft->votes[stage->from.slot].refused = true;
    }
    weft_free(answers);
    return status;
}

/* Runs gain by overlapping only where they can be on different devices. */
static bool computes_on_several(const weft_draft *draft)
{
    uint64_t used = 0;
    for (size_t i = 0; i < draft->now.facts.count; i++)
        if (draft->now.facts.items[i].begins_split) used |= weft_device_bit(draft->now.facts.items[i].device);
    return used & (used - 1);
}

static weft_status add_variant(weft_draft *draft, bool offload)
{
    weft_variant *variant = &draft->plan->variants[draft->plan->variant_count];
    WEFT_TRY(start_from_plain(draft));
    weft_place_nodes(draft, offload);
    weft_fuse(draft);
    WEFT_TRY(weft_split(draft));
    bool streams = false;
    for (size_t i = draft->graph->nodes.count; i < draft->now.nodes.count; i++)
        streams |= weft_node_in(draft, weft_node_in(draft, (uint32_t)i)->sources[0])->op == WEFT_OP_WEIGHT;
    if (offload && !streams) return WEFT_OK;
    if (!offload) draft->plan->lanes = computes_on_several(draft) ? draft->plan->depth : 1;
    draft->plan->variant_count++;
    WEFT_TRY(weft_assign_memory(draft));
    WEFT_TRY(weft_emit(draft, variant, draft->options->measurable));
    return consult_all(draft, variant);
}

static weft_status make_variants(weft_draft *draft, bool offload)
{
    weft_plan *plan = draft->plan;
    for (; plan->variant_count; plan->variant_count--) weft_clear_variant(&plan->variants[plan->variant_count - 1]);
    memset(draft->votes, 0, plan->ports.count * sizeof *draft->votes);
    plan->arenas.count = 0;
    for (uint32_t i = 0; i < plan->device_count; i++) {
        plan->devices[i].use = (weft_memory_use){0};
        WEFT_TRY(WEFT_APPEND(plan->arenas, ((weft_arena){.device = i}), draft->error));
    }
    WEFT_TRY(add_variant(draft, false));
    return offload ? add_variant(draft, true) : WEFT_OK;
}

static void choose_layouts(const weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    const weft_plan_options *options = draft->options;
    for (size_t i = 0; options->keeps_layout && i < options->placement_count; i++) {
        uint32_t port = weft_map_get_name(&plan->port_by_name, options->placements[i].name);
        if (port != WEFT_MAP_ABSENT) draft->votes[port].refused |= options->keeps_layout[i];
    }
    for (size_t i = 0; i < plan->ports.count; i++) {
        weft_vote sum = draft->votes[i];
        /* The plan that is followed may stream a weight that this one would pack, and then they could not share it. */
        const weft_port *twin = weft_plan_find_port(draft->options->like, plan->ports.items[i].port.name);
        sum.refused |= twin && twin->layout == WEFT_FILE_LAYOUT;
        plan->ports.items[i].port.layout = sum.wanted && !sum.refused ? sum.layout : WEFT_FILE_LAYOUT;
    }
    for (weft_variant *variant = plan->variants; variant < plan->variants + plan->variant_count; variant++)
        for (size_t i = 0; i < variant->operands.count; i++) {
            uint32_t value = variant->operand_values.items[i];
            if (value < draft->graph->nodes.count && draft->graph->nodes.items[value].op == WEFT_OP_WEIGHT)
                variant->operands.items[i].layout = plan->ports.items[draft->plain.facts.items[value].slot].port.layout;
        }
}

static void total_memory(weft_plan *plan)
{
    for (size_t i = 0; i < plan->ports.count; i++) {
        const weft_port *port = &plan->ports.items[i].port;
        weft_memory_use *use = &plan->devices[plan->ports.items[i].device].use;
        if (port->role == WEFT_ROLE_WEIGHT) use->weights += port->bytes;
        else if (port->role == WEFT_ROLE_STATE) use->state += port->bytes;
        else use->scratch += port->bytes;
        if (port->layout != WEFT_FILE_LAYOUT) use->packed += port->bytes;
        use->scratch += weft_align_up(port->bytes, port->device->info.alignment) - port->bytes;
    }
    for (size_t i = 0; i < plan->arenas.count; i++) {
        weft_memory_use *use = &plan->devices[plan->arenas.items[i].device].use;
        use->scratch += plan->arenas.items[i].bytes;
        if (i >= plan->device_count) use->arena += plan->arenas.items[i].bytes;
    }
}

weft_status weft_arrange(weft_draft *draft, bool offload)
{
    uint64_t fusing = 0;
    do {
        fusing = draft->takes_fusion;
        WEFT_TRY(make_variants(draft, offload));
    } while (fusing != draft->takes_fusion);
    WEFT_TRY(weft_copy_lane_arenas(draft->plan, draft->error));
    if (draft->options->pack) choose_layouts(draft);
    total_memory(draft->plan);
    return WEFT_OK;
}
