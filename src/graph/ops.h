/* The table of ops. */
#ifndef WEFT_GRAPH_OPS_H
#define WEFT_GRAPH_OPS_H

#include "graph/call.h"

#define WEFT_SOURCE(index) (1U << (index))

typedef struct weft_op_entry {
    const char *name;
    /* Checks the node's sources and attributes, and fills in its type and shape where they follow from those. */
    bool (*rule)(weft_call *call, weft_node *node);
    unsigned dense_rows; /* the sources whose last axis must have a stride of 1 */
    unsigned in_place;   /* the sources whose memory the result may take */
    int destination;     /* for a write to state, the source that is written; never the first */
} weft_op_entry;

extern const weft_op_entry weft_op_table[WEFT_OP_COUNT];

static inline bool weft_op_computes(weft_op op)
{
    return op > WEFT_OP_VIEW;
}

#endif
