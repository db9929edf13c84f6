/* Gives each node its device, once the layers have theirs. */
#include "plan/draft.h"

enum { NOWHERE = UINT8_MAX };

static uint8_t first_supporter(const weft_draft *draft, const weft_facts *facts, uint8_t device)
{
    while (device < weft_host_of(draft->plan) && !(facts->supporters & weft_device_bit(device))) device++;
    return device;
}

static bool multiplies(const weft_node *node)
{
    return node->op == WEFT_OP_LINEAR || node->op == WEFT_OP_EXPERT_LINEAR;
}

/* The source that is too large to move, so that the node had better go to it: a state, a linear's weight or a table. */
static uint32_t anchor_of(const weft_draft *draft, const weft_node *node)
{
    int destination = weft_op_table[node->op].destination;
    if (destination) return weft_source_storage(draft, node, destination);
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (weft_node_in(draft, weft_source_storage(draft, node, i))->op == WEFT_OP_STATE)
            return weft_source_storage(draft, node, i);
    if (!multiplies(node) && node->op != WEFT_OP_GATHER_ROWS) return 0;
    uint32_t storage = weft_source_storage(draft, node, multiplies(node));
    return weft_node_in(draft, storage)->op == WEFT_OP_WEIGHT ? storage : 0;
}

static void place_by_layers(weft_draft *draft)
{
    const weft_plan *plan = draft->plan;
    for (size_t i = 0; i < plan->ports.count; i++) {
        weft_facts *facts = weft_facts_of(draft, plan->ports.items[i].node);
        uint8_t wanted = draft->chosen_homes[i] ? draft->chosen_homes[i] - 1 : plan->layer_devices[facts->layer];
        facts->device = first_supporter(draft, facts, wanted);
    }
    for (size_t time = 0; time < draft->now.order.count; time++) {
        const weft_node *node = weft_node_in(draft, draft->now.order.items[time]);
        weft_facts *facts = weft_facts_of(draft, draft->now.order.items[time]);
        if (!weft_op_computes(node->op)) continue;
        uint32_t anchor = anchor_of(draft, node);
        uint8_t wanted = anchor ? weft_facts_of(draft, anchor)->device : plan->layer_devices[facts->layer];
        /* Experts that live apart from their layer then cost one trip there and back, and not one for each linear. */
        const weft_facts *first = weft_facts_of(draft, weft_source_storage(draft, node, 0));
        bool follows = first->with_experts && !anchor && (node->op == WEFT_OP_UNARY || node->op == WEFT_OP_BINARY) &&
                       first->layer == facts->layer;
        facts->with_experts = follows || node->op == WEFT_OP_EXPERT_LINEAR;
        facts->device = first_supporter(draft, facts, follows ? first->device : wanted);
    }
}

/* Notes a reader of a port in its home so far. A weight stays where it was put if a reader is there, and otherwise
 * follows its readers. An input goes to its readers if they are all on one device, and otherwise to the host. */
static void note_reader(const weft_draft *draft, uint32_t port_node, uint8_t reader)
{
    const weft_facts *facts = weft_facts_of(draft, port_node);
    uint32_t *home = &draft->plan->ports.items[facts->slot].device;
    weft_op op = weft_node_in(draft, port_node)->op;
    if (op == WEFT_OP_WEIGHT && *home != facts->device) *home = reader;
    if (op == WEFT_OP_INPUT) *home = *home == NOWHERE || *home == reader ? reader : weft_host_of(draft->plan);
}

static void choose_homes(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    for (size_t i = 0; i < plan->ports.count; i++) {
        weft_plan_entry *entry = &plan->ports.items[i];
        bool follows =
            entry->port.role == WEFT_ROLE_INPUT || (entry->port.role == WEFT_ROLE_WEIGHT && !draft->chosen_homes[i]);
        entry->device = follows ? NOWHERE : weft_facts_of(draft, entry->node)->device;
    }
    for (size_t time = 0; time < draft->now.order.count; time++) {
        uint32_t number = draft->now.order.items[time];
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
            uint32_t storage = weft_source_storage(draft, weft_node_in(draft, number), i);
            if (weft_node_in(draft, storage)->named) note_reader(draft, storage, weft_facts_of(draft, number)->device);
        }
    }
    for (size_t i = 0; i < plan->ports.count; i++) {
        weft_plan_entry *entry = &plan->ports.items[i];
        if (entry->device == NOWHERE) entry->device = weft_host_of(draft->plan);
        entry->port.device = plan->devices[entry->device].device;
    }
}

static bool has_enough_rows(const weft_draft *draft, const weft_node *linear)
{
    double rows = 1;
    for (int axis = 0; axis < linear->shape.rank - 1 - (linear->op == WEFT_OP_EXPERT_LINEAR); axis++)
        rows *= (double)weft_dim_value(linear->shape.dims[axis], draft->least_offloaded);
    return rows >= (double)draft->plan->offload_rows;
}

/* A large linear leaves the host, and takes along what follows it, up to the next thing that is anchored there. */
static bool offloads(const weft_draft *draft, const weft_node *node)
{
    uint32_t anchor = anchor_of(draft, node);
    if (anchor)
        return multiplies(node) && weft_node_in(draft, anchor)->op == WEFT_OP_WEIGHT && has_enough_rows(draft, node);
    for (int i = 0; i < (weft_facts_of(draft, node->storage)->with_experts ? 1 : WEFT_MAX_SOURCES); i++) {
        uint32_t storage = weft_source_storage(draft, node, i);
        if (weft_op_computes(weft_node_in(draft, storage)->op) && weft_facts_of(draft, storage)->device == 0)
            return true;
    }
    return false;
}

void weft_place_nodes(weft_draft *draft, bool offload)
{
    const weft_plan *plan = draft->plan;
    place_by_layers(draft);
    if (!offload) choose_homes(draft);
    for (size_t i = 0; i < plan->ports.count; i++)
        weft_facts_of(draft, plan->ports.items[i].node)->device = (uint8_t)plan->ports.items[i].device;
    for (size_t time = 0; offload && time < draft->now.order.count; time++) {
        const weft_node *node = weft_node_in(draft, draft->now.order.items[time]);
        weft_facts *facts = weft_facts_of(draft, draft->now.order.items[time]);
        if (!node->named && facts->device == weft_host_of(draft->plan) && facts->supporters & 1 &&
            offloads(draft, node))
            facts->device = 0;
    }
}
