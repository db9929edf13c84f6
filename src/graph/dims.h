/* Comparing and bounding dimensions. */
#ifndef WEFT_GRAPH_DIMS_H
#define WEFT_GRAPH_DIMS_H

#include "graph/graph.h"

enum { WEFT_MAX_TERMS = 48, WEFT_MAX_DEGREE = 8 };

/* NULL unless the dimension is an expression of that kind. */
static inline const weft_expression *weft_expression_of(const weft_graph *graph, weft_dim dim,
                                                        weft_expression_kind kind)
{
    if (!dim.expression) return NULL;
    const weft_expression *expression = &graph->expressions.items[dim.expression - 1];
    return expression->kind == kind ? expression : NULL;
}

static inline bool weft_dim_equal(weft_dim a, weft_dim b)
{
    return a.expression == b.expression && a.constant == b.constant;
}

static inline bool weft_dim_is(weft_dim dim, int64_t constant)
{
    return weft_dim_equal(dim, weft_fixed(constant));
}

/* `bounds` has one interval for each expression. */
static inline weft_interval weft_dim_bounds(weft_dim dim, const weft_interval *bounds)
{
    return dim.expression ? bounds[dim.expression - 1] : (weft_interval){dim.constant, dim.constant};
}

/* Bounds an expression from the bounds of the symbols and of those before it. False if it could overflow. */
bool weft_bound_expression(const weft_expression *expression, const weft_symbol_entry *symbols,
                           const weft_interval *bounds, weft_interval *result);

/* WEFT_INVALID for a value outside the symbol's bounds. */
weft_status weft_check_symbol(const weft_symbol_entry *symbol, int64_t value, weft_error *error);

/* Checks each range's maximum, and puts it in its symbol's place among `symbols`. */
weft_status weft_read_maximums(const weft_graph *graph, const weft_symbol_range *ranges, size_t count, int64_t *symbols,
                               weft_error *error);

/* Each expression's value, with the symbols at their ranges' maximums or else at their own. Release `*values` with
 * weft_free, also after a failure. */
weft_status weft_evaluate_at(const weft_graph *graph, const weft_symbol_range *ranges, size_t count, int64_t **values,
                             weft_error *error);

/* The one dimension with this content. It is 0 after a failure. */
weft_dim weft_intern_expression(weft_graph *graph, weft_expression expression);

/* Fails the graph for a dimension that it did not make. */
bool weft_accept_dim(weft_graph *graph, weft_dim dim);

/* The product of dims[first] up to, but without, dims[end]. */
weft_dim weft_dim_product(weft_graph *graph, const weft_dim *dims, int first, int end);

/* Whether `product` is a * b, found without adding to the graph. */
bool weft_dim_is_product(const weft_graph *graph, weft_dim product, weft_dim a, weft_dim b);

#endif
