/* What the translation of one ggml op has to work with. To add an op, write a rule and give it a row in table.c.
 *
 * A rule need not check what weft's builders check: their first mistake declines the node. Shapes are weft's, with the
 * outermost axis first, except where an argument is a tensor's own axis. */
#ifndef WEFT_GGML_RULES_H
#define WEFT_GGML_RULES_H

#include "ggml/translate/outline.h"

#include <weft/ops.h>

/* What a storage holds so far. */
typedef struct weft_ggml_content {
    weft_value value; /* its bytes, densely; nothing until a leaf is first used */
    bool is_state;
    uint32_t writes_before; /* how many writes in place there had been when a result was made */
} weft_ggml_content;

/* Values that every layer would compute alike. */
typedef struct weft_ggml_rope_tables {
    const struct ggml_tensor *node;
    weft_value positions, factors; /* what those sources' storages held */
    weft_value cosines, sines;
} weft_ggml_rope_tables;

/* What each row of an attention sees. */
typedef struct weft_ggml_sight {
    int64_t sequences, key_sequences, rows, positions;
    const struct ggml_tensor *masking; /* or NULL */
    weft_value version;                /* what its storage held */
    weft_value mask, ranges;
} weft_ggml_sight;

enum { WEFT_GGML_REMEMBERED = 4 };

typedef struct weft_ggml_translator {
    weft_graph *graph;
    const weft_ggml_outline *outline;
    weft_ggml_content *contents; /* for each storage */
    uint32_t writes;
    const char *objection; /* the first reason to decline */
    weft_ggml_rope_tables rope_tables[WEFT_GGML_REMEMBERED];
    weft_ggml_sight sights[WEFT_GGML_REMEMBERED];
    unsigned rope_tables_made, sights_made;
} weft_ggml_translator;

/* Gives the node's elements in their order, in any shape and any type. `variant` is from the op's row. */
typedef weft_value weft_ggml_rule(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant);

typedef enum weft_ggml_giving {
    WEFT_GGML_GIVES_DENSE, /* a value that the rule computed, or a reshape of one */
    WEFT_GGML_GIVES_VIEW,  /* any view, which is then copied once, to wherever it goes */
    WEFT_GGML_GIVES_STATE, /* the rule wrote to weft_ggml_open's state, and gives the next version */
} weft_ggml_giving;

typedef struct weft_ggml_op {
    const char *name;
    weft_ggml_rule *rule;
    int sources; /* that must be there */
    int variant;
    weft_ggml_giving gives;
} weft_ggml_op;

/* NULL for an op without a rule. */
const weft_ggml_op *weft_ggml_op_of(enum ggml_op op);

weft_ggml_rule weft_ggml_function, weft_ggml_unary, weft_ggml_leaky_relu, weft_ggml_glu, weft_ggml_binary,
    weft_ggml_add_by_index, weft_ggml_scale, weft_ggml_clamp, weft_ggml_fill, weft_ggml_arange;
weft_ggml_rule weft_ggml_copy, weft_ggml_repeat, weft_ggml_concat, weft_ggml_get_rows, weft_ggml_set_rows,
    weft_ggml_change_part;
weft_ggml_rule weft_ggml_sum, weft_ggml_reduce_rows, weft_ggml_argmax, weft_ggml_sort, weft_ggml_norm,
    weft_ggml_l2_norm, weft_ggml_running_sum;
weft_ggml_rule weft_ggml_mask_future, weft_ggml_triangle, weft_ggml_diagonal;
weft_ggml_rule weft_ggml_mul_mat, weft_ggml_mul_mat_by_index, weft_ggml_outer_product, weft_ggml_softmax,
    weft_ggml_attention, weft_ggml_rope;
weft_ggml_rule weft_ggml_patches, weft_ggml_convolve, weft_ggml_convolve_transposed, weft_ggml_pool;
weft_ggml_rule weft_ggml_resize, weft_ggml_pad, weft_ggml_roll, weft_ggml_group_norm, weft_ggml_embed_times;
weft_ggml_rule weft_ggml_cut_windows, weft_ggml_join_windows, weft_ggml_by_distance, weft_ggml_add_distances;

/* `why` is in static storage. Gives no value. */
weft_value weft_ggml_decline(weft_ggml_translator *translator, const char *why);

float weft_ggml_float_parameter(const struct ggml_tensor *node, int index);

/* ---- Reading tensors ---- */

/* Without its leading axes of size 1, down to rank 1. */
weft_value weft_ggml_read(weft_ggml_translator *translator, const struct ggml_tensor *tensor);
/* The same in F32. */
weft_value weft_ggml_read_floats(weft_ggml_translator *translator, const struct ggml_tensor *tensor);
/* With exactly `rank` axes. It declines a tensor that needs more. */
weft_value weft_ggml_read_as(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int rank);
weft_value weft_ggml_read_floats_as(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int rank);

/* Counted in elements. */
typedef struct weft_ggml_axis {
    int64_t size;
    int64_t stride;
} weft_ggml_axis;

/* It declines bytes that are no whole number of the tensor's elements. */
int64_t weft_ggml_elements_in(weft_ggml_translator *translator, const struct ggml_tensor *tensor, uint64_t bytes);
weft_ggml_axis weft_ggml_axis_of(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int axis);
/* Any window on a tensor's storage, from `offset` elements after the tensor's first. */
weft_value weft_ggml_window(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int64_t offset,
                            const weft_ggml_axis *axes, int rank);

#define WEFT_GGML_LIST(type, ...) (const type[]){__VA_ARGS__}, (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define WEFT_GGML_WINDOW(translator, tensor, offset, ...)                                                              \
    weft_ggml_window(translator, tensor, offset, WEFT_GGML_LIST(weft_ggml_axis, __VA_ARGS__))

/* What a tensor's storage holds now. It changes with each write. */
weft_ggml_content *weft_ggml_content_of(weft_ggml_translator *translator, const struct ggml_tensor *tensor);
/* Makes that state, so that windows on it can be written. */
weft_ggml_content *weft_ggml_open(weft_ggml_translator *translator, const struct ggml_tensor *tensor);
/* The same for a node that is no view, and has no value yet: it starts as a copy of `value`. */
void weft_ggml_begin_as(weft_ggml_translator *translator, const struct ggml_tensor *node, weft_value value);

/* Whether a tensor is what `op` made of sources that are still as they were. A rule may then read those itself, to do
 * the work of both nodes at once; the planner drops the first if nothing else needs it. */
bool weft_ggml_is_fresh(weft_ggml_translator *translator, const struct ggml_tensor *tensor, enum ggml_op op);

/* ---- Shaping values ---- */

weft_shape weft_ggml_fixed_shape(const int64_t *sizes, int rank);
#define WEFT_GGML_SHAPE(...) weft_ggml_fixed_shape(WEFT_GGML_LIST(int64_t, __VA_ARGS__))
/* That of weft_ggml_read. */
weft_shape weft_ggml_shape_of(const struct ggml_tensor *tensor);

weft_value weft_ggml_as_type(weft_graph *graph, weft_value x, weft_type type);
weft_value weft_ggml_number(weft_graph *graph, double number);
/* What changes nothing must still give a value of its own: this is y, or a copy if that is x itself. */
weft_value weft_ggml_own_value(weft_graph *graph, weft_value y, weft_value x);
/* Makes x broadcast to `shape` as ggml has it: an axis may also repeat as a whole, a number of times. */
weft_value weft_ggml_tile(weft_graph *graph, weft_value x, weft_shape shape);

/* ---- Shared by several rules; no value where the node is not of the kind ---- */

/* A product or a sum that gives a norm its weight or its bias. */
weft_value weft_ggml_finish_norm(weft_ggml_translator *translator, const struct ggml_tensor *node);
/* The last of the three nodes that spell attention out. */
weft_value weft_ggml_finish_attention(weft_ggml_translator *translator, const struct ggml_tensor *node);
/* A product of patches and weights, which is how most programs spell a convolution. */
weft_value weft_ggml_finish_convolution(weft_ggml_translator *translator, const struct ggml_tensor *node);

/* x [a, b, M, K] times the transposes of matrices [c, d, N, K], each of which serves a / c by b / d neighbours. */
weft_value weft_ggml_multiply(weft_graph *graph, weft_value x, weft_value matrices);

#endif
