/* What a graph is made of. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include "base/map.h"

#include <weft/segment.h>

/* A few bytes of a file can ask for many of each of these, and a run goes through every expression and check. */
enum { WEFT_MOST_LAYERS = 1 << 20, WEFT_MOST_EXPRESSIONS = 1 << 18, WEFT_MOST_CHECKS = 1 << 16 };

typedef struct weft_interval {
    int64_t minimum;
    int64_t maximum;
} weft_interval;

typedef struct weft_symbol_entry {
    char *name;
    weft_interval bounds;
} weft_symbol_entry;

/* Something that could not be proved while building: wherever `guard` is positive, `value` must not be negative. */
typedef struct weft_check {
    weft_dim value;
    weft_dim guard;
    char *message;
    bool derived; /* made while decoding, so the next decoding will make it again and it is not encoded */
} weft_check;

/* A node and its one result. Sources are earlier nodes, and 0 is none. */
typedef struct weft_node {
    weft_op op;
    weft_type type;
    uint32_t sources[WEFT_MAX_SOURCES];
    uint32_t origin;  /* the node that made these elements: itself, unless it is a view */
    uint32_t storage; /* the node that owns their memory: the origin, or for a version of a state, the state */
    uint32_t writer;  /* for a version of a state, the node that makes the next */
    uint32_t layer;
    weft_attributes attributes;
    weft_shape shape;
    weft_dim strides[WEFT_MAX_RANK];
    weft_dim offset;  /* from the start of the storage */
    const char *name; /* borrowed from its named value or its first label */
    bool named;
} weft_node;

typedef struct weft_named_node {
    char *name;
    weft_role role;
    uint32_t node;
} weft_named_node;

typedef struct weft_node_label {
    char *name;
    uint32_t node;
} weft_node_label;

typedef struct weft_edge {
    uint32_t earlier;
    uint32_t later;
} weft_edge;

struct weft_graph {
    uint32_t identity; /* tells this graph's values from another's */
    uint32_t layer;    /* that new nodes join */
    weft_error error;  /* the first mistake */

    WEFT_ARRAY(weft_symbol_entry) symbols;
    WEFT_ARRAY(weft_expression) expressions;
    WEFT_ARRAY(weft_interval) bounds; /* of each expression */
    WEFT_ARRAY(weft_check) checks;
    WEFT_ARRAY(weft_node) nodes; /* node 0 is an F32 scalar that stands for no value */
    WEFT_ARRAY(weft_named_node) names;
    WEFT_ARRAY(weft_node_label) labels;
    WEFT_ARRAY(weft_edge) edges; /* between origins */

    weft_map symbol_by_name;
    weft_map expression_by_content;
    weft_map check_by_content;
    weft_map node_by_name;
    weft_map node_by_label;
};

static inline bool weft_graph_ok(const weft_graph *graph)
{
    return graph && graph->error.code == WEFT_OK;
}

/* Records a mistake unless there is one already, and returns false. */
bool weft_graph_fail(weft_graph *graph, weft_status code, const char *format, ...) WEFT_PRINTF(3, 4);

/* Keeps a check for each run, with a copy of its message, unless an equal one is kept already. */
bool weft_add_check(weft_graph *graph, weft_dim guard, weft_dim value, const char *message);

/* Names a node that has no name yet. The name is new. */
void weft_add_name(weft_graph *graph, const char *name, weft_role role, uint32_t node);

/* Whether the value starts its memory and lies there in row-major order without gaps, whatever the symbols are. */
bool weft_node_is_dense(const weft_graph *graph, const weft_node *node);

/* Whether two nodes name the same elements of the same result. */
bool weft_nodes_coincide(const weft_node *a, const weft_node *b);

#endif
