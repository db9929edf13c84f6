/* Applies a plan's ranges to the symbols, and to all that depends on them. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "plan/draft.h"

static weft_status copy_symbols(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    WEFT_TRY(WEFT_RESERVE(plan->symbols, draft->graph->symbols.count, draft->error));
    for (uint32_t i = 0; i < draft->graph->symbols.count; i++) {
        weft_symbol_entry symbol = draft->graph->symbols.items[i];
        if (!(symbol.name = weft_copy_string(symbol.name, draft->error))) return WEFT_NO_MEMORY;
        plan->symbols.items[plan->symbols.count++] = symbol;
        WEFT_TRY(weft_map_put_name(&plan->symbol_by_name, symbol.name, i, draft->error));
    }
    return WEFT_OK;
}

static weft_status narrow(weft_plan *plan, const weft_symbol_range *range, weft_error *error)
{
    uint32_t symbol = weft_map_get_name(&plan->symbol_by_name, range->name);
    if (symbol == WEFT_MAP_ABSENT)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "the graph has no symbol '%.200s'", range->name ? range->name : "");
    weft_interval *bounds = &plan->symbols.items[symbol].bounds;
    if (range->minimum < bounds->minimum || range->minimum > range->maximum || range->maximum > bounds->maximum)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "symbol '%.200s': %lld to %lld is no range within its bounds, %lld to %lld", range->name,
                         (long long)range->minimum, (long long)range->maximum, (long long)bounds->minimum,
                         (long long)bounds->maximum);
    *bounds = (weft_interval){range->minimum, range->maximum};
    return WEFT_OK;
}

static weft_status bound_expressions(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    size_t count = plan->expression_count = draft->graph->expressions.count;
    plan->expressions = weft_allocate(count, sizeof *plan->expressions, draft->error);
    plan->maximums = weft_allocate(count, sizeof *plan->maximums, draft->error);
    draft->bounds = weft_allocate(count, sizeof *draft->bounds, draft->error);
    if (!plan->expressions || !plan->maximums || !draft->bounds) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        plan->expressions[i] = draft->graph->expressions.items[i];
        /* Narrower symbols cannot make it overflow. */
        weft_bound_expression(&plan->expressions[i], plan->symbols.items, draft->bounds, &draft->bounds[i]);
        plan->maximums[i] = draft->bounds[i].maximum;
    }
    return WEFT_OK;
}

static weft_status keep_check(weft_draft *draft, weft_check check)
{
    weft_interval value = weft_dim_bounds(check.value, draft->bounds);
    weft_interval guard = weft_dim_bounds(check.guard, draft->bounds);
    if (value.minimum >= 0 || guard.maximum <= 0) return WEFT_OK;
    if (value.maximum < 0 && guard.minimum > 0)
        return WEFT_FAIL(draft->error, WEFT_INVALID, "%s, within the plan's ranges", check.message);
    WEFT_TRY(WEFT_RESERVE(draft->plan->checks, 1, draft->error));
    if (!(check.message = weft_copy_string(check.message, draft->error))) return WEFT_NO_MEMORY;
    draft->plan->checks.items[draft->plan->checks.count++] = check;
    return WEFT_OK;
}

/* Each expression with every symbol at its minimum, but one, which is at `value`. */
static int64_t *evaluate_least(const weft_plan *plan, uint32_t symbol, int64_t value, weft_error *error)
{
    int64_t *values = weft_allocate(plan->expression_count + plan->symbols.count, sizeof *values, error);
    if (!values) return NULL;
    int64_t *symbols = values + plan->expression_count;
    for (size_t i = 0; i < plan->symbols.count; i++)
        symbols[i] = weft_max(plan->symbols.items[i].bounds.minimum, i == symbol ? value : 0);
    weft_evaluate(plan->expressions, plan->expression_count, symbols, values);
    return values;
}

static weft_status settle_offload(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    const char *name = draft->options->offload_symbol;
    plan->offload_rows = draft->options->offload_rows;
    if (plan->offload_rows <= 0) return WEFT_OK;
    plan->offload_symbol = weft_map_get_name(&plan->symbol_by_name, name);
    if (plan->offload_symbol == WEFT_MAP_ABSENT)
        return WEFT_FAIL(draft->error, WEFT_NOT_FOUND, "the graph has no symbol '%.200s' to offload by",
                         name ? name : "");
    if (plan->device_count == 1 || plan->offload_rows > plan->symbols.items[plan->offload_symbol].bounds.maximum)
        return WEFT_OK;
    draft->least_offloaded = evaluate_least(plan, plan->offload_symbol, plan->offload_rows, draft->error);
    return draft->least_offloaded ? WEFT_OK : WEFT_NO_MEMORY;
}

weft_status weft_settle_symbols(weft_draft *draft)
{
    const weft_plan_options *options = draft->options;
    if (options->range_count && !options->ranges) return WEFT_FAIL(draft->error, WEFT_INVALID, "the ranges are NULL");
    WEFT_TRY(copy_symbols(draft));
    for (size_t i = 0; i < options->range_count; i++) WEFT_TRY(narrow(draft->plan, &options->ranges[i], draft->error));
    WEFT_TRY(bound_expressions(draft));
    for (size_t i = 0; i < draft->graph->checks.count; i++) WEFT_TRY(keep_check(draft, draft->graph->checks.items[i]));
    draft->least = evaluate_least(draft->plan, 0, 0, draft->error);
    return draft->least ? settle_offload(draft) : WEFT_NO_MEMORY;
}
