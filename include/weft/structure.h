/* Looking inside a graph: its symbols, names and nodes; labels and taps; and its form as bytes.
 *
 * What takes a const graph may be called from any thread, and the rest are builders, as in graph.h. Names are borrowed
 * until the graph is freed. A list ends where its call gives false, and a NULL graph has nothing in it. */
#ifndef WEFT_STRUCTURE_H
#define WEFT_STRUCTURE_H

#include <weft/segment.h>

WEFT_BEGIN_DECLARATIONS

/* A symbol with its bounds, in the order they were made. */
WEFT_API bool weft_graph_symbol(const weft_graph *graph, size_t index, weft_symbol_range *symbol);

typedef struct weft_named_value {
    const char *name;
    weft_role role;
    weft_value value;
} weft_named_value;

/* An input, weight, state or output, in the order they were named. */
WEFT_API bool weft_graph_named(const weft_graph *graph, size_t index, weft_named_value *named);

/* Nodes are numbered from 1 in the order they were added, which `value.node` tells. Saving and loading keeps the
 * numbers. This gives no value for 0, and past the last. */
WEFT_API weft_value weft_graph_node(const weft_graph *graph, size_t number);

typedef struct weft_node_info {
    weft_op op;
    const char *operation; /* the op's name, or its function's where it has one: "linear", "silu", "add" */
    const char *name;      /* as a named value, or else its first label, or else NULL */
    uint32_t layer;        /* how often weft_begin_layer had been called */
    weft_value storage;    /* whose memory it lies in: itself, but for a view or a version of a state */
    weft_value sources[WEFT_MAX_SOURCES]; /* as segment.h lists them; absent ones are no value */
    weft_attributes attributes;
} weft_node_info;

/* False for no value. weft_type_of and weft_shape_of tell the rest. */
WEFT_API bool weft_describe_node(const weft_graph *graph, weft_value value, weft_node_info *info);

/* Writes "[tokens, 4*pages + 1]" and a zero byte, cut to `room` bytes or to 600, and returns `text`. Here as everywhere
 * in this file, names are as they were given: any bytes, which whoever shows them must escape. */
WEFT_API const char *weft_shape_text(const weft_graph *graph, weft_shape shape, char *text, size_t room);

/* The sizes of `shape` where each symbol has the value given by its range's maximum, or failing that by its own.
 * WEFT_NOT_FOUND for an unknown symbol, and WEFT_INVALID for one outside its bounds. */
WEFT_API weft_status weft_shape_sizes(const weft_graph *graph, weft_shape shape, const weft_symbol_range *ranges,
                                      size_t range_count, int64_t sizes[WEFT_MAX_RANK], weft_error *error);

/* ---- Labels and taps ---- */

/* Gives a value a name to be found by, which changes no plan, and returns the value. The name must be new among labels
 * and named values, and must not begin with '%'. */
WEFT_API weft_value weft_label(weft_graph *graph, const char *name, weft_value value);

/* The named value or the label of that name, or for "%12" node 12. No value if there is none. */
WEFT_API weft_value weft_graph_find(const weft_graph *graph, const char *name);

/* Makes what weft_graph_find finds an output of that same name, for plans made from now on. A named value has a port
 * already, and is left alone. WEFT_NOT_FOUND does not stick to the graph. */
WEFT_API weft_status weft_tap(weft_graph *graph, const char *name, weft_error *error);

/* A new graph of one node alone, at the sizes that weft_shape_sizes gives, for the caller to free. The node keeps its
 * weights, and its views' strides. What node 7 made, or held as an input or a state, is the input "%7", or the state
 * "%7" if this node writes it; any other result of node 12 is the output "%12". WEFT_INVALID for a leaf or a view, and
 * the errors of weft_shape_sizes. */
WEFT_API weft_graph *weft_graph_excerpt(const weft_graph *graph, weft_value value, const weft_symbol_range *ranges,
                                        size_t range_count, weft_error *error);

/* ---- As bytes, which docs/weft-files.md describes ---- */

/* Gives `*bytes` bytes to release with weft_free, or NULL with the graph's mistake. The same graph gives the same
 * bytes, and so does the graph that they decode to. */
WEFT_API void *weft_graph_encode(const weft_graph *graph, size_t *bytes, weft_error *error);

/* Builds a graph again from bytes that need not be trusted, with every check that its builders made. WEFT_CORRUPT says
 * what is wrong, and WEFT_UNSUPPORTED names an op, attribute, type or section that needs a newer release. */
WEFT_API weft_graph *weft_graph_decode(const void *data, size_t bytes, weft_error *error);

WEFT_END_DECLARATIONS

#endif
