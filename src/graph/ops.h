/* The table of ops. */
#ifndef WEFT_GRAPH_OPS_H
#define WEFT_GRAPH_OPS_H

#include "graph/call.h"

#define WEFT_SOURCE(index) (1U << (index))

enum { WEFT_ATTENTION_RANGES = 3 }; /* among its sources */

/* How the codec stores something that a node's rule is given rather than derives. */
typedef enum weft_field_kind {
    WEFT_FIELD_END,
    WEFT_FIELD_TYPE,
    WEFT_FIELD_SHAPE,
    WEFT_FIELD_LAST_SIZE,
    WEFT_FIELD_STRIDES, /* after the shape */
    WEFT_FIELD_DIM,
    WEFT_FIELD_CHOICE, /* 32 bits that index the op's `choices` */
    WEFT_FIELD_BITS_32,
    WEFT_FIELD_BITS_64,
} weft_field_kind;

typedef struct weft_field {
    weft_field_kind kind;
    size_t offset;      /* within weft_node */
    const char *member; /* its name there, for docs/ops.md */
} weft_field;

#define WEFT_MAX_FIELDS 9

/* Files depend on the order of an op's sources, fields and choices. Add to their ends only, and let a new field's zero
 * mean what the op did before. */
typedef struct weft_op_entry {
    const char *name;
    /* Checks the node's sources and attributes, and fills in its type and shape where they follow from those. */
    bool (*rule)(weft_call *call, weft_node *node);
    int required, optional; /* how many sources of each kind, in that order */
    weft_field fields[WEFT_MAX_FIELDS];
    const char *const *choices; /* the names of `attributes.function` */
    uint32_t choice_count;
    bool planned;        /* only the planner makes it, so no graph holds it */
    unsigned dense_rows; /* the sources whose last axis must have a stride of 1 */
    unsigned in_place;   /* the sources whose memory the result may take */
    int destination;     /* for a write to state, the source that is written; never the first */
} weft_op_entry;

extern const weft_op_entry weft_op_table[WEFT_OP_COUNT];

bool weft_all_reduce_rule(weft_call *call, weft_node *node);
bool weft_all_gather_rule(weft_call *call, weft_node *node);
bool weft_patches_rule(weft_call *call, weft_node *node);
bool weft_convolve_rule(weft_call *call, weft_node *node);
bool weft_pool_rule(weft_call *call, weft_node *node);
bool weft_resize_rule(weft_call *call, weft_node *node);

bool weft_expect_window(weft_call *call, const weft_window *window);
/* For the builders' own use. `axis` counts from the front. */
weft_value weft_reverse(weft_graph *graph, weft_value x, int axis);

/* The name of the op's function, if it has such a one, or else the op's. */
const char *weft_operation_name(weft_op op, uint32_t function);

/* False for an unknown type. */
static inline bool weft_is_kind(weft_type type, weft_type_kind kind)
{
    const weft_type_info *info = weft_type_describe(type);
    return info && info->kind == kind;
}

static inline bool weft_op_computes(weft_op op)
{
    return op > WEFT_OP_VIEW;
}

#endif
