/* What placement needs to know before it chooses: the layers, the caller's wishes, and what each device can do. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "plan/draft.h"

/* A port's layer is that of its last use. So a table that both the first layer and the last one read, as tied
 * embeddings are, lives where it is multiplied. */
static weft_status number_layers(weft_draft *draft)
{
    bool marked = draft->graph->layer > 0;
    uint32_t weights_met = 0;
    for (size_t time = 0; time < draft->now.order.count; time++) {
        uint32_t number = draft->now.order.items[time];
        const weft_node *node = weft_node_in(draft, number);
        if (!weft_op_computes(node->op)) continue;
        bool meets_weight = false;
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
            uint32_t storage = weft_source_storage(draft, node, i);
            meets_weight |= weft_node_in(draft, storage)->op == WEFT_OP_WEIGHT && !weft_facts_of(draft, storage)->layer;
        }
        weights_met += meets_weight;
        uint32_t layer = marked ? node->layer : weights_met - (weights_met > 0);
        weft_facts_of(draft, number)->layer = layer;
        /* One more than the layer, until every use has been seen. */
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
            uint32_t storage = weft_source_storage(draft, node, i);
            if (!weft_op_computes(weft_node_in(draft, storage)->op)) weft_facts_of(draft, storage)->layer = layer + 1;
        }
    }
    weft_plan *plan = draft->plan;
    for (size_t i = 0; i < plan->ports.count; i++) {
        weft_facts *facts = weft_facts_of(draft, plan->ports.items[i].node);
        if (plan->ports.items[i].port.role != WEFT_ROLE_OUTPUT && facts->layer) facts->layer--;
    }
    plan->layer_count = marked ? draft->graph->layer + 1 : (size_t)weft_max(1, weights_met);
    plan->layer_devices = weft_allocate(plan->layer_count, sizeof *plan->layer_devices, draft->error);
    return plan->layer_devices ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status read_placement(weft_draft *draft, weft_placement placement)
{
    const weft_plan *plan = draft->plan;
    uint32_t node = weft_map_get_name(&draft->graph->node_by_name, placement.name);
    weft_op op = node == WEFT_MAP_ABSENT ? WEFT_OP_INPUT : weft_node_in(draft, node)->op;
    if (op != WEFT_OP_WEIGHT && op != WEFT_OP_STATE)
        return WEFT_FAIL(draft->error, WEFT_NOT_FOUND, "the graph has no weight or state '%.200s' to place",
                         placement.name ? placement.name : "");
    uint32_t device = placement.device ? 0 : weft_host_of(plan);
    while (placement.device && device < plan->device_count && plan->devices[device].device != placement.device)
        device++;
    if (placement.device && device == plan->device_count)
        return WEFT_FAIL(draft->error, WEFT_INVALID, "'%.200s' is placed on %s, which is not one of the plan's devices",
                         placement.name, placement.device->info.name);
    if (weft_facts_of(draft, node)->live) draft->chosen_homes[weft_facts_of(draft, node)->slot] = (uint8_t)(device + 1);
    return WEFT_OK;
}

static bool holds(const weft_draft *draft, const weft_device *device, uint32_t storage)
{
    return weft_align_up(weft_facts_of(draft, storage)->bytes, device->info.alignment) <= device->info.largest_buffer;
}

/* `answers` are for the steps of `whole`. */
static void note_support(weft_draft *draft, const weft_variant *whole, uint32_t index, const weft_support *answers)
{
    const weft_device *device = draft->plan->devices[index].device;
    for (size_t i = 0; i < draft->plan->ports.count; i++) {
        uint32_t port = draft->plan->ports.items[i].node;
        if (!holds(draft, device, port)) weft_facts_of(draft, port)->supporters &= ~weft_device_bit(index);
    }
    for (size_t i = 0; i < whole->steps.count; i++) {
        uint32_t number = whole->step_values.items[i];
        const weft_node *node = weft_node_in(draft, number);
        bool supported = answers[i].supported && answers[i].workspace_bytes <= device->info.largest_buffer &&
                         holds(draft, device, node->storage);
        for (int source = 0; source < WEFT_MAX_SOURCES; source++)
            supported &= holds(draft, device, weft_source_storage(draft, node, source));
        if (supported) continue;
        /* A state can live only where all its writes run. */
        weft_facts_of(draft, number)->supporters &= ~weft_device_bit(index);
        weft_facts_of(draft, node->storage)->supporters &= ~weft_device_bit(index);
    }
}

/* The host is not asked: whatever is left falls to it, and it refuses that later if it must. */
static weft_status ask_devices(weft_draft *draft, weft_variant *whole)
{
    const weft_plan *plan = draft->plan;
    WEFT_TRY(weft_emit(draft, whole, false));
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; i + 1 < plan->device_count && whole->stages.count && status == WEFT_OK; i++) {
        weft_device *device = plan->devices[i].device;
        weft_support *answers = weft_allocate(whole->steps.count, sizeof *answers, draft->error);
        status = answers ? weft_device_supports(device, &whole->stages.items[0].segment, answers, draft->error)
                         : WEFT_NO_MEMORY;
        if (status == WEFT_OK) note_support(draft, whole, i, answers);
        weft_free(answers);
    }
    return status;
}

weft_status weft_survey(weft_draft *draft)
{
    const weft_plan_options *options = draft->options;
    WEFT_TRY(number_layers(draft));
    draft->chosen_homes = weft_allocate(draft->plan->ports.count, sizeof *draft->chosen_homes, draft->error);
    draft->votes = weft_allocate(draft->plan->ports.count, sizeof *draft->votes, draft->error);
    if (!draft->chosen_homes || !draft->votes) return WEFT_NO_MEMORY;
    if (options->placement_count && !options->placements)
        return WEFT_FAIL(draft->error, WEFT_INVALID, "the placements are NULL");
    for (size_t i = 0; i < options->placement_count; i++) WEFT_TRY(read_placement(draft, options->placements[i]));

    for (uint32_t node = 0; node < draft->now.nodes.count; node++) weft_facts_of(draft, node)->supporters = UINT64_MAX;
    if (draft->plan->device_count == 1) return WEFT_OK;
    weft_variant whole = {0};
    weft_status status = ask_devices(draft, &whole);
    weft_clear_variant(&whole);
    for (uint32_t node = 0; node < draft->now.nodes.count; node++) weft_facts_of(draft, node)->operand = 0;
    return status;
}
