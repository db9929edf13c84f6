/* Making a plan, and what it tells of itself. */
#include "base/error.h"
#include "plan/draft.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 1024 };

static weft_status take_devices(weft_plan *plan, const weft_plan_options *options, weft_error *error)
{
    if (options->device_count > WEFT_MAX_DEVICES)
        return WEFT_FAIL(error, WEFT_INVALID, "a plan takes at most %d devices", WEFT_MAX_DEVICES);
    if (options->device && options->device_count)
        return WEFT_FAIL(error, WEFT_INVALID, "a plan takes a device or a list of devices, not both");
    weft_device *last = options->device;
    for (size_t i = 0; i < options->device_count; i++) {
        if (!options->devices || !(last = options->devices[i]))
            return WEFT_FAIL(error, WEFT_INVALID, "device %zu of the plan is NULL", i);
        for (size_t before = 0; before < i; before++)
            if (options->devices[before] == last)
                return WEFT_FAIL(error, WEFT_INVALID, "%s is in the plan's list twice", last->info.name);
        plan->devices[plan->device_count++].device = weft_device_retain(last);
    }
    if (!options->device && last && strcmp(last->info.name, "cpu") == 0) return WEFT_OK;

    const weft_plan *like = options->like;
    weft_device *host = options->device ? options->device : like ? like->devices[weft_host_of(like)].device : NULL;
    weft_error failure = {0};
    host = host ? weft_device_retain(host) : weft_device_open(NULL, NULL, &failure);
    if (!host) return WEFT_FAIL(error, failure.code, "%s", failure.message);
    plan->devices[plan->device_count++].device = host;
    return WEFT_OK;
}

static weft_status run_passes(weft_draft *draft)
{
    const weft_graph *graph = draft->graph;
    weft_schedule *now = &draft->now;
    WEFT_TRY(take_devices(draft->plan, draft->options, draft->error));
    WEFT_TRY(WEFT_RESERVE(now->nodes, graph->nodes.count, draft->error));
    WEFT_TRY(WEFT_RESERVE(now->facts, graph->nodes.count, draft->error));
    WEFT_TRY(WEFT_RESERVE(now->order, 1, draft->error));
    now->nodes.count = now->facts.count = graph->nodes.count;
    memcpy(now->nodes.items, graph->nodes.items, graph->nodes.count * sizeof *now->nodes.items);

    WEFT_TRY(weft_settle_symbols(draft));
    WEFT_TRY(weft_mark_live(draft));
    WEFT_TRY(weft_order(draft));
    WEFT_TRY(weft_size_values(draft));
    WEFT_TRY(weft_survey(draft));
    draft->plain = draft->now;
    draft->now = (weft_schedule){.nodes = draft->plain.nodes};
    draft->plain = (weft_schedule){.facts = draft->plain.facts, .order = draft->plain.order};
    WEFT_TRY(weft_fit(draft));

    const char *verify_all = getenv("WEFT_VERIFY_PLANS");
    bool verify = draft->options->verify || (verify_all && strcmp(verify_all, "1") == 0);
    return verify ? weft_verify_plan(draft->plan, graph, draft->error) : WEFT_OK;
}

static void free_schedule(weft_schedule *schedule)
{
    weft_free(schedule->nodes.items);
    weft_free(schedule->facts.items);
    weft_free(schedule->order.items);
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

    weft_draft draft = {.graph = graph, .options = &full, .plan = plan, .error = error};
    draft.takes_fusion = full.no_fusion ? 0 : UINT64_MAX;
    if (run_passes(&draft) != WEFT_OK) {
        weft_plan_free(plan);
        plan = NULL;
    }
    weft_free(draft.bounds);
    weft_free(draft.least);
    weft_free(draft.least_offloaded);
    weft_free(draft.chosen_homes);
    weft_free(draft.votes);
    free_schedule(&draft.plain);
    free_schedule(&draft.now);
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
    for (size_t i = 0; i < plan->variant_count; i++) weft_clear_variant(&plan->variants[i]);
    for (size_t i = 0; i < plan->device_count; i++) weft_device_release(plan->devices[i].device);
    weft_free(plan->layer_devices);
    weft_free(plan->symbols.items);
    weft_free(plan->checks.items);
    weft_free(plan->ports.items);
    weft_free(plan->arenas.items);
    weft_map_clear(&plan->symbol_by_name);
    weft_map_clear(&plan->port_by_name);
    weft_free(plan->expressions);
    weft_free(plan->maximums);
    weft_free(plan);
}

weft_device *weft_plan_device(const weft_plan *plan, size_t index)
{
    return plan && index < plan->device_count ? plan->devices[index].device : NULL;
}

weft_memory_use weft_plan_memory(const weft_plan *plan, size_t device_index)
{
    return weft_plan_device(plan, device_index) ? plan->devices[device_index].use : (weft_memory_use){0};
}

weft_device *weft_plan_layer_device(const weft_plan *plan, size_t layer)
{
    return plan && layer < plan->layer_count ? plan->devices[plan->layer_devices[layer]].device : NULL;
}

const weft_stage *weft_plan_stage(const weft_plan *plan, size_t variant, size_t index)
{
    bool exists = plan && variant < plan->variant_count && index < plan->variants[variant].stages.count;
    return exists ? &plan->variants[variant].stages.items[index].stage : NULL;
}

int64_t weft_plan_offload_rows(const weft_plan *plan)
{
    return plan && plan->variant_count > 1 ? plan->offload_rows : 0;
}

const weft_port *weft_plan_port(const weft_plan *plan, size_t index)
{
    return plan && index < plan->ports.count ? &plan->ports.items[index].port : NULL;
}

const weft_port *weft_plan_find_port(const weft_plan *plan, const char *name)
{
    return plan ? weft_plan_port(plan, weft_map_get_name(&plan->port_by_name, name)) : NULL;
}
