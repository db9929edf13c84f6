/* Graphs: symbols and dimensions, named leaves and outputs, views and state. The computing ops are in ops.h.
 *
 * Builders take no error. The first mistake sticks to the graph, later builders do nothing, and weft_plan_new or
 * weft_graph_status reports it. A NULL graph counts as one that ran out of memory. One thread builds a graph; once
 * built, any number may plan it. Names are copied. */
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include <weft/tensor.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_graph weft_graph;

/* A size, offset or stride: a constant, or a polynomial over its graph's symbols and their floor quotients. The form is
 * canonical, so equal polynomials have equal fields. */
typedef struct weft_dim {
    int64_t constant;    /* the value, where `expression` is 0 */
    uint32_t expression; /* otherwise one more than an index among the graph's expressions */
} weft_dim;

typedef struct weft_shape {
    int rank;
    weft_dim dims[WEFT_MAX_RANK];
} weft_shape;

/* A tensor in a graph. All zeros is no value: what a failed builder returns, and what stands for an absent operand. */
typedef struct weft_value {
    uint32_t node;
    uint32_t graph;
} weft_value;

#ifndef __cplusplus
#define WEFT_SHAPE(...) ((weft_shape){(int)(sizeof((weft_dim[]){__VA_ARGS__}) / sizeof(weft_dim)), {__VA_ARGS__}})
#define WEFT_SCALAR_SHAPE ((weft_shape){0, {{0, 0}}})
#define WEFT_NO_VALUE ((weft_value){0, 0})
#else
extern "C++" template <int rank> char (&weft_rank_of(const weft_dim (&)[rank]))[rank]; /* only for sizeof */
#define WEFT_SHAPE(...) (weft_shape{sizeof weft_rank_of({__VA_ARGS__}), {__VA_ARGS__}})
#define WEFT_SCALAR_SHAPE (weft_shape{})
#define WEFT_NO_VALUE (weft_value{})
#endif

/* NULL if memory is short. Freeing a graph leaves its plans usable, and accepts NULL. */
WEFT_API weft_graph *weft_graph_new(void);
WEFT_API void weft_graph_free(weft_graph *graph);
/* The first mistake, which includes passing one of the limits in docs/limits.md. */
WEFT_API weft_status weft_graph_status(const weft_graph *graph, weft_error *error);
/* A hint that about so many more nodes are coming, views included, which makes building them quicker. */
WEFT_API void weft_graph_expect(weft_graph *graph, size_t nodes);

/* ---- Dimensions ---- */

static inline weft_dim weft_fixed(int64_t value)
{
    weft_dim dim = {value, 0};
    return dim;
}

typedef struct weft_symbol_range {
    const char *name;
    int64_t minimum;
    int64_t maximum;
} weft_symbol_range;

/* A size chosen at each run, within 0 <= minimum <= maximum. It takes the length of an input's axis that is exactly
 * this symbol, or else the value given to weft_session_set_symbol. Memory is planned for the maximum. */
WEFT_API weft_dim weft_symbol(weft_graph *graph, const char *name, int64_t minimum, int64_t maximum);
WEFT_API weft_dim weft_dim_add(weft_graph *graph, weft_dim a, weft_dim b);
WEFT_API weft_dim weft_dim_sub(weft_graph *graph, weft_dim a, weft_dim b);
WEFT_API weft_dim weft_dim_mul(weft_graph *graph, weft_dim a, weft_dim b);
/* Rounds down. `divisor` is positive. */
WEFT_API weft_dim weft_dim_div(weft_graph *graph, weft_dim a, int64_t divisor);

/* What a value is. For no value: a scalar, F32 and 0. Wherever a call takes an axis, -1 is the last. */
WEFT_API weft_shape weft_shape_of(const weft_graph *graph, weft_value value);
WEFT_API weft_type weft_type_of(const weft_graph *graph, weft_value value);
WEFT_API weft_dim weft_size_of(const weft_graph *graph, weft_value value, int axis);

/* ---- Named values. Inputs, weights, state and outputs share one set of names. ---- */

typedef enum weft_role { WEFT_ROLE_INPUT, WEFT_ROLE_WEIGHT, WEFT_ROLE_STATE, WEFT_ROLE_OUTPUT } weft_role;

/* Given at each run. */
WEFT_API weft_value weft_input(weft_graph *graph, const char *name, weft_type type, weft_shape shape);
/* Given once, to the session, and never written. The plan must fix any symbol in its shape. */
WEFT_API weft_value weft_weight(weft_graph *graph, const char *name, weft_type type, weft_shape shape);
/* Starts as zeros and lasts from run to run. The plan must fix any symbol in its shape. */
WEFT_API weft_value weft_state(weft_graph *graph, const char *name, weft_type type, weft_shape shape);
/* Pins `value` to a dense binding of its own, which the caller may read or bind, and which no other node overwrites.
 * A run computes only what outputs and writes to state need. */
WEFT_API void weft_output(weft_graph *graph, const char *name, weft_value value);

/* ---- Views, which copy nothing. A quantized value keeps its last axis last, in whole blocks. ---- */

/* Any window on the memory that holds `x`. `offset` counts elements from x's first; strides are elements too, and are
 * not negative. */
WEFT_API weft_value weft_view(weft_graph *graph, weft_value x, weft_dim offset, weft_shape shape, weft_shape strides);
/* As in NumPy, this copies where no strides can express the new shape. */
WEFT_API weft_value weft_reshape(weft_graph *graph, weft_value x, weft_shape shape);
/* Axis i of the result is axis `axes[i]` of x. */
WEFT_API weft_value weft_permute(weft_graph *graph, weft_value x, const int *axes, int axis_count);
WEFT_API weft_value weft_transpose(weft_graph *graph, weft_value x, int axis, int other_axis);
/* Positions begin <= i < end of one axis. */
WEFT_API weft_value weft_slice(weft_graph *graph, weft_value x, int axis, weft_dim begin, weft_dim end);
/* Repeats axes whose size is the constant 1, and adds leading ones. */
WEFT_API weft_value weft_broadcast(weft_graph *graph, weft_value x, weft_shape shape);

/* ---- State. `destination` is a version of a state, or a view of one. Each call returns the whole state's next
 * version, and converts to its type. A version is written once; whatever reads it runs before that write. ---- */

/* `source` is broadcast to the destination's shape. */
WEFT_API weft_value weft_write(weft_graph *graph, weft_value destination, weft_value source);
/* destination[indices[i], ...] = rows[i, ...]. Of equal indices the last wins; one out of range fails the run. */
WEFT_API weft_value weft_scatter_rows(weft_graph *graph, weft_value destination, weft_value rows, weft_value indices);

/* ---- Order and placement ---- */

/* Ends one layer and begins the next. A plan keeps a layer on one device where it can, with the weights and state that
 * it is the last to use. In a graph that never calls this, each weight's first use begins a layer. */
WEFT_API void weft_begin_layer(weft_graph *graph);

/* Computes `later` only after `earlier`, whose memory is kept until then. Returns `later`. */
WEFT_API weft_value weft_after(weft_graph *graph, weft_value later, weft_value earlier);

WEFT_END_DECLARATIONS

#endif
