/* A plan in the making, and the passes that make it, in their order. */
#ifndef WEFT_PLAN_DRAFT_H
#define WEFT_PLAN_DRAFT_H

#include "graph/ops.h"
#include "plan/plan.h"

/* What the passes learn of a node. */
typedef struct weft_facts {
    bool live;
    bool has_edge;  /* weft_after names it */
    uint32_t reads; /* by live nodes that compute, directly or through views */
    uint32_t operand;
    /* These are set only for nodes that own memory. */
    uint32_t binding;
    uint64_t base;
    uint64_t bytes;
} weft_facts;

typedef struct weft_draft {
    const weft_graph *graph;
    const weft_plan_options *options;
    weft_plan *plan;
    weft_error *error;

    weft_interval *bounds; /* of each expression, under the plan's ranges */
    size_t node_count;
    weft_node *nodes; /* a copy that fusion rewrites */
    weft_facts *facts;
    WEFT_ARRAY(uint32_t) order; /* the live nodes but views, as they run */
} weft_draft;

/* Narrows the symbols, and keeps the checks that are still open. */
weft_status weft_settle_symbols(weft_draft *draft);
/* Marks what outputs and writes need, and counts reads. */
weft_status weft_mark_live(weft_draft *draft);
void weft_fuse(weft_draft *draft);
weft_status weft_order(weft_draft *draft);
/* Sizes each value at its largest, and lists the ports. */
weft_status weft_size_values(weft_draft *draft);
weft_status weft_assign_memory(weft_draft *draft);
/* Writes the segment, asks the device about it, and chooses the weights' layouts. */
weft_status weft_emit_segment(weft_draft *draft);

#endif
