/* Making a plan, and what it tells of itself. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "plan/draft.h"

enum { MAX_DEPTH = 1024 };

static weft_status run_passes(weft_draft *draft)
{
    const weft_graph *graph = draft->graph;
    draft->node_count = graph->nodes.count;
    draft->nodes = weft_copy_bytes(graph->nodes.items, draft->node_count * sizeof *draft->nodes, draft->error);
    draft->facts = weft_allocate(draft->node_count, sizeof *draft->facts, draft->error);
    if (!draft->nodes || !draft->facts) return WEFT_NO_MEMORY;
    WEFT_TRY(weft_settle_symbols(draft));
    WEFT_TRY(weft_mark_live(draft));
    if (!draft->options->no_fusion) weft_fuse(draft);
    WEFT_TRY(weft_order(draft));
    WEFT_TRY(weft_size_values(draft));
    WEFT_TRY(weft_assign_memory(draft));
    return weft_emit_segment(draft);
}

static weft_status read_options(weft_plan_options *full, const weft_plan_options *options, weft_error *error)
{
    WEFT_TRY(weft_read_options(full, sizeof *full, options, error));
    if (full->depth >= 0 && full->depth <= MAX_DEPTH) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "a plan's depth must be from 1 to %d, not %d", MAX_DEPTH, full->depth);
}

weft_plan *weft_plan_new(const weft_graph *graph, const weft_plan_options *options, weft_error *error)
{
    weft_plan_options full = {0};
    if (weft_graph_status(graph, error) != WEFT_OK || read_options(&full, options, error) != WEFT_OK) return NULL;
    weft_plan *plan = weft_allocate(1, sizeof *plan, error);
    if (!plan) return NULL;
    atomic_init(&plan->references, 1);
    plan->depth = full.depth ? full.depth : 1;
    plan->device = full.device ? weft_device_retain(full.device) : weft_device_open(NULL, NULL, error);

    weft_draft draft = {.graph = graph, .options = &full, .plan = plan, .error = error};
    if (!plan->device || run_passes(&draft) != WEFT_OK) {
        weft_plan_free(plan);
        plan = NULL;
    }
    weft_free(draft.bounds);
    weft_free(draft.nodes);
    weft_free(draft.facts);
    weft_free(draft.order.items);
    return plan;
}

weft_plan *weft_plan_retain(weft_plan *plan)
{
    atomic_fetch_add(&plan->references, 1);
    return plan;
}

void weft_plan_free(weft_plan *plan)
{
    if (!plan || atomic_fetch_sub(&plan->references, 1) > 1) return;
    for (size_t i = 0; i < plan->symbols.count; i++) weft_free(plan->symbols.items[i].name);
    for (size_t i = 0; i < plan->checks.count; i++) weft_free(plan->checks.items[i].message);
    for (size_t i = 0; i < plan->ports.count; i++) weft_free((void *)plan->ports.items[i].port.name);
    weft_free(plan->symbols.items);
    weft_free(plan->checks.items);
    weft_free(plan->ports.items);
    weft_map_clear(&plan->symbol_by_name);
    weft_map_clear(&plan->port_by_name);
    weft_free(plan->expressions);
    weft_free(plan->maximums);
    weft_free(plan->operands.items);
    weft_free(plan->steps.items);
    weft_device_release(plan->device);
    weft_free(plan);
}

weft_device *weft_plan_device(const weft_plan *plan, size_t index)
{
    return plan && index == 0 ? plan->device : NULL;
}

weft_memory_use weft_plan_memory(const weft_plan *plan, size_t device_index)
{
    weft_memory_use use = {0};
    if (!weft_plan_device(plan, device_index)) return use;
    use.scratch = plan->arena_bytes + plan->workspace_bytes;
    for (size_t i = 0; i < plan->ports.count; i++) {
        const weft_port *port = &plan->ports.items[i].port;
        if (port->role == WEFT_ROLE_WEIGHT) use.weights += port->bytes;
        else if (port->role == WEFT_ROLE_STATE) use.state += port->bytes;
        else use.scratch += port->bytes;
        if (port->layout != WEFT_FILE_LAYOUT) use.packed += port->bytes;
    }
    return use;
}

const weft_port *weft_plan_port(const weft_plan *plan, size_t index)
{
    return plan && index < plan->ports.count ? &plan->ports.items[index].port : NULL;
}

const weft_port *weft_plan_find_port(const weft_plan *plan, const char *name)
{
    return plan ? weft_plan_port(plan, weft_map_get_name(&plan->port_by_name, name)) : NULL;
}
