/* How large each value can get, and the ports that the named ones become. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/text.h"
#include "plan/draft.h"

/* Far beyond any memory, and far enough below 64 bits that drivers may pad and scale a size without checking. */
#define MAX_ELEMENTS ((int64_t)1 << 48)

static int64_t largest(const weft_draft *draft, weft_dim dim)
{
    return weft_max(0, weft_dim_value(dim, draft->plan->maximums));
}

static weft_status size_value(weft_draft *draft, uint32_t number)
{
    const weft_node *node = &draft->nodes[number];
    int64_t elements = 1;
    bool empty = false;
    for (int axis = 0; axis < node->shape.rank; axis++) {
        int64_t size = largest(draft, node->shape.dims[axis]);
        empty |= size == 0;
        if (WEFT_CHECKED_MUL(elements, weft_max(1, size), &elements) && elements <= MAX_ELEMENTS) continue;
        weft_text shape = {0};
        weft_text_add_shape(&shape, draft->plan->symbols.items, draft->plan->expressions, &node->shape);
        return WEFT_FAIL(draft->error, WEFT_NO_MEMORY, "%s of shape %s is too large: it could pass 2^48 elements",
                         weft_op_name(node->op), shape.characters);
    }
    const weft_type_info *type = weft_type_describe(node->type);
    draft->facts[number].bytes = empty ? 0 : (uint64_t)(weft_ceil_div(elements, type->block_size) * type->block_bytes);
    return WEFT_OK;
}

static weft_status add_port(weft_draft *draft, const weft_named_node *named)
{
    weft_plan *plan = draft->plan;
    const weft_node *node = &draft->nodes[named->node];
    weft_facts *facts = &draft->facts[named->node];
    weft_port port = {.role = named->role, .type = node->type, .rank = node->shape.rank, .bytes = facts->bytes};
    port.device = plan->device;
    for (int axis = 0; axis < port.rank; axis++) {
        port.shape[axis] = largest(draft, node->shape.dims[axis]);
        weft_interval bounds = weft_dim_bounds(node->shape.dims[axis], draft->bounds);
        if (bounds.minimum == bounds.maximum || port.role == WEFT_ROLE_INPUT || port.role == WEFT_ROLE_OUTPUT) continue;
        weft_text dim = {0};
        weft_text_add_dim(&dim, plan->symbols.items, plan->expressions, node->shape.dims[axis]);
        return WEFT_FAIL(draft->error, WEFT_INVALID, "%s '%s': the plan's ranges must fix its size, %s",
                         weft_op_name(node->op), named->name, dim.characters);
    }
    WEFT_TRY(WEFT_RESERVE(plan->ports, 1, draft->error));
    if (!(port.name = weft_copy_string(named->name, draft->error))) return WEFT_NO_MEMORY;
    facts->binding = (uint32_t)plan->ports.count++;
    plan->ports.items[facts->binding] = (weft_plan_entry){port, node->shape};
    return weft_map_put_name(&plan->port_by_name, port.name, facts->binding, draft->error);
}

weft_status weft_size_values(weft_draft *draft)
{
    for (size_t time = 0; time < draft->order.count; time++) {
        uint32_t node = draft->order.items[time];
        WEFT_TRY(size_value(draft, node));
        for (int i = 0; i < WEFT_MAX_SOURCES; i++)
            if (draft->nodes[draft->nodes[node].sources[i]].op == WEFT_OP_VIEW)
                WEFT_TRY(size_value(draft, draft->nodes[node].sources[i]));
    }
    uint64_t total = 0;
    for (size_t time = 0; time < draft->order.count; time++)
        if ((total += draft->facts[draft->order.items[time]].bytes) > (uint64_t)1 << 62)
            return WEFT_FAIL(draft->error, WEFT_NO_MEMORY, "the graph is too large: its values could pass 2^62 bytes");
    for (size_t i = 0; i < draft->graph->names.count; i++) {
        const weft_named_node *named = &draft->graph->names.items[i];
        if (draft->facts[named->node].live) WEFT_TRY(add_port(draft, named));
    }
    return WEFT_OK;
}
