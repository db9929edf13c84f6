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
    const weft_node *node = weft_node_in(draft, number);
    int64_t elements = 1;
    for (int axis = 0; axis < node->shape.rank; axis++) {
        int64_t size = largest(draft, node->shape.dims[axis]);
        if (WEFT_CHECKED_MUL(elements, weft_max(1, size), &elements) && elements <= MAX_ELEMENTS) continue;
        weft_text shape = {0};
        weft_text_add_shape(&shape, draft->plan->symbols.items, draft->plan->expressions, &node->shape);
        return WEFT_FAIL(draft->error, WEFT_NO_MEMORY, "%s of shape %s is too large: it could pass 2^48 elements",
                         weft_op_name(node->op), shape.characters);
    }
    weft_facts_of(draft, number)->bytes = weft_dense_bytes(node->type, &node->shape, draft->plan->maximums);
    return WEFT_OK;
}

uint64_t weft_dense_bytes(weft_type type, const weft_shape *shape, const int64_t *values)
{
    const weft_type_info *info = weft_type_describe(type);
    int64_t elements = 1;
    for (int axis = 0; axis < shape->rank; axis++) elements *= weft_max(0, weft_dim_value(shape->dims[axis], values));
    return (uint64_t)(weft_ceil_div(elements, info->block_size) * info->block_bytes);
}

static weft_status add_port(weft_draft *draft, const weft_named_node *named)
{
    weft_plan *plan = draft->plan;
    const weft_node *node = weft_node_in(draft, named->node);
    weft_facts *facts = weft_facts_of(draft, named->node);
    weft_port port = {.role = named->role, .type = node->type, .rank = node->shape.rank, .bytes = facts->bytes};
    for (int axis = 0; axis < port.rank; axis++) {
        port.shape[axis] = largest(draft, node->shape.dims[axis]);
        weft_interval bounds = weft_dim_bounds(node->shape.dims[axis], draft->bounds);
        if (bounds.minimum == bounds.maximum || port.role == WEFT_ROLE_INPUT || port.role == WEFT_ROLE_OUTPUT) continue;
        weft_text dim = {0};
        weft_text_add_dim(&dim, plan->symbols.items, plan->expressions, node->shape.dims[axis]);
        return WEFT_FAIL(draft->error, WEFT_INVALID, "%s '%.200s': the plan's ranges must fix its size, %s",
                         weft_op_name(node->op), named->name, dim.characters);
    }
    WEFT_TRY(WEFT_RESERVE(plan->ports, 1, draft->error));
    if (!(port.name = weft_copy_string(named->name, draft->error))) return WEFT_NO_MEMORY;
    facts->slot = (uint32_t)plan->ports.count++;
    plan->ports.items[facts->slot] = (weft_plan_entry){.port = port, .shape = node->shape, .node = named->node};
    return weft_map_put_name(&plan->port_by_name, port.name, facts->slot, draft->error);
}

weft_status weft_size_values(weft_draft *draft)
{
    for (size_t time = 0; time < draft->now.order.count; time++) {
        uint32_t node = draft->now.order.items[time];
        WEFT_TRY(size_value(draft, node));
        for (int i = 0; i < WEFT_MAX_SOURCES; i++)
            if (weft_node_in(draft, weft_node_in(draft, node)->sources[i])->op == WEFT_OP_VIEW)
                WEFT_TRY(size_value(draft, weft_node_in(draft, node)->sources[i]));
    }
    uint64_t total = 0;
    for (size_t time = 0; time < draft->now.order.count; time++)
        if ((total += weft_facts_of(draft, draft->now.order.items[time])->bytes) > (uint64_t)1 << 62)
            return WEFT_FAIL(draft->error, WEFT_NO_MEMORY, "the graph is too large: its values could pass 2^62 bytes");
    WEFT_TRY(WEFT_RESERVE(draft->plan->ports, draft->graph->names.count, draft->error));
    for (size_t i = 0; i < draft->graph->names.count; i++) {
        const weft_named_node *named = &draft->graph->names.items[i];
        if (weft_facts_of(draft, named->node)->live) WEFT_TRY(add_port(draft, named));
    }
    return WEFT_OK;
}
