/* The table of expressions: symbols, interning, bounds and evaluation. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/dims.h"

static bool multiply_intervals(weft_interval a, weft_interval b, weft_interval *product)
{
    *product = (weft_interval){INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t value = 0;
        if (!WEFT_CHECKED_MUL(corner & 1 ? a.maximum : a.minimum, corner & 2 ? b.maximum : b.minimum, &value))
            return false;
        *product = (weft_interval){weft_min(product->minimum, value), weft_max(product->maximum, value)};
    }
    return true;
}

bool weft_bound_expression(const weft_expression *expression, const weft_symbol_entry *symbols,
                           const weft_interval *bounds, weft_interval *result)
{
    weft_interval a = weft_dim_bounds(expression->a, bounds);
    weft_interval b = weft_dim_bounds(expression->b, bounds);
    int64_t constant = expression->constant;
    switch (expression->kind) {
    case WEFT_EXPRESSION_SYMBOL: *result = symbols[constant].bounds; return true;
    case WEFT_EXPRESSION_QUOTIENT:
        *result = (weft_interval){weft_floor_div(a.minimum, constant), weft_floor_div(a.maximum, constant)};
        return true;
    case WEFT_EXPRESSION_PRODUCT: return multiply_intervals(a, b, result);
    case WEFT_EXPRESSION_SUM:
        return multiply_intervals(a, (weft_interval){constant, constant}, result) &&
               WEFT_CHECKED_ADD(result->minimum, b.minimum, &result->minimum) &&
               WEFT_CHECKED_ADD(result->maximum, b.maximum, &result->maximum);
    }
    return false;
}

void weft_evaluate(const weft_expression *expressions, size_t count, const int64_t *symbols, int64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        int64_t a = weft_dim_value(expressions[i].a, values);
        int64_t b = weft_dim_value(expressions[i].b, values);
        int64_t constant = expressions[i].constant;
        switch (expressions[i].kind) {
        case WEFT_EXPRESSION_SYMBOL: values[i] = symbols[constant]; break;
        case WEFT_EXPRESSION_QUOTIENT: values[i] = weft_floor_div(a, constant); break;
        case WEFT_EXPRESSION_PRODUCT: values[i] = a * b; break;
        case WEFT_EXPRESSION_SUM: values[i] = constant * a + b; break;
        }
    }
}

weft_dim weft_intern_expression(weft_graph *graph, weft_expression expression)
{
    if (!weft_graph_ok(graph)) return weft_fixed(0);
    const int64_t key[] = {expression.kind,       expression.constant,     expression.a.constant,
                           expression.b.constant, expression.a.expression, expression.b.expression};
    uint32_t known = weft_map_get(&graph->expression_by_content, key, sizeof key);
    if (known != WEFT_MAP_ABSENT) return (weft_dim){0, known};

    if (graph->expressions.count == WEFT_MOST_EXPRESSIONS) {
        weft_graph_fail(graph, WEFT_INVALID, "the graph has more than %d symbols and expressions of them",
                        WEFT_MOST_EXPRESSIONS);
        return weft_fixed(0);
    }
    weft_interval bounds;
    if (!weft_bound_expression(&expression, graph->symbols.items, graph->bounds.items, &bounds)) {
        weft_graph_fail(graph, WEFT_INVALID, "a dimension overflows 64 bits within its symbols' bounds");
        return weft_fixed(0);
    }
    uint32_t number = (uint32_t)graph->expressions.count + 1;
    bool stored = WEFT_APPEND(graph->bounds, bounds, &graph->error) == WEFT_OK &&
                  WEFT_APPEND(graph->expressions, expression, &graph->error) == WEFT_OK &&
                  weft_map_put(&graph->expression_by_content, key, sizeof key, number, &graph->error) == WEFT_OK;
    return (weft_dim){0, stored ? number : 0};
}

bool weft_accept_dim(weft_graph *graph, weft_dim dim)
{
    if (!weft_graph_ok(graph)) return false;
    if (!dim.expression || (dim.expression <= graph->expressions.count && dim.constant == 0)) return true;
    return weft_graph_fail(graph, WEFT_INVALID, "a dimension comes from another graph");
}

static bool add_symbol(weft_graph *graph, const char *name, weft_interval bounds)
{
    if (!weft_graph_ok(graph)) return false;
    if (!name || !*name) return weft_graph_fail(graph, WEFT_INVALID, "a symbol needs a name");
    if (bounds.minimum < 0 || bounds.minimum > bounds.maximum)
        return weft_graph_fail(graph, WEFT_INVALID,
                               "symbol '%.200s': its bounds, %lld to %lld, are negative or reversed", name,
                               (long long)bounds.minimum, (long long)bounds.maximum);
    if (weft_map_get_name(&graph->symbol_by_name, name) != WEFT_MAP_ABSENT)
        return weft_graph_fail(graph, WEFT_INVALID, "symbol '%.200s': the name is already taken", name);
    if (WEFT_RESERVE(graph->symbols, 1, &graph->error) != WEFT_OK) return false;
    uint32_t number = (uint32_t)graph->symbols.count++;
    graph->symbols.items[number] = (weft_symbol_entry){weft_copy_string(name, &graph->error), bounds};
    return weft_graph_ok(graph) && weft_map_put_name(&graph->symbol_by_name, name, number, &graph->error) == WEFT_OK;
}

weft_dim weft_symbol(weft_graph *graph, const char *name, int64_t minimum, int64_t maximum)
{
    if (!add_symbol(graph, name, (weft_interval){minimum, maximum})) return weft_fixed(0);
    weft_expression symbol = {.kind = WEFT_EXPRESSION_SYMBOL, .constant = (int64_t)graph->symbols.count - 1};
    return weft_intern_expression(graph, symbol);
}

weft_status weft_check_symbol(const weft_symbol_entry *symbol, int64_t value, weft_error *error)
{
    if (value >= symbol->bounds.minimum && value <= symbol->bounds.maximum) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "symbol '%.200s' is %lld, outside its bounds, %lld to %lld", symbol->name,
                     (long long)value, (long long)symbol->bounds.minimum, (long long)symbol->bounds.maximum);
}

weft_status weft_read_maximums(const weft_graph *graph, const weft_symbol_range *ranges, size_t count, int64_t *symbols,
                               weft_error *error)
{
    if (count && !ranges) return WEFT_FAIL(error, WEFT_INVALID, "the ranges are NULL");
    for (size_t i = 0; i < count; i++) {
        uint32_t symbol = weft_map_get_name(&graph->symbol_by_name, ranges[i].name);
        if (symbol == WEFT_MAP_ABSENT)
            return WEFT_FAIL(error, WEFT_NOT_FOUND, "the graph has no symbol '%s'",
                             ranges[i].name ? ranges[i].name : "");
        WEFT_TRY(weft_check_symbol(&graph->symbols.items[symbol], ranges[i].maximum, error));
        symbols[symbol] = ranges[i].maximum;
    }
    return WEFT_OK;
}

weft_status weft_evaluate_at(const weft_graph *graph, const weft_symbol_range *ranges, size_t count, int64_t **values,
                             weft_error *error)
{
    *values = weft_allocate(graph->expressions.count + graph->symbols.count, sizeof **values, error);
    if (!*values) return WEFT_NO_MEMORY;
    int64_t *symbols = *values + graph->expressions.count;
    for (size_t i = 0; i < graph->symbols.count; i++) symbols[i] = graph->symbols.items[i].bounds.maximum;
    WEFT_TRY(weft_read_maximums(graph, ranges, count, symbols, error));
    weft_evaluate(graph->expressions.items, graph->expressions.count, symbols, *values);
    return WEFT_OK;
}
