/* A finished plan. */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "device/device.h"
#include "graph/graph.h"

typedef struct weft_plan_entry {
    weft_port port;
    weft_shape shape;
} weft_plan_entry;

/* The segment's bindings are the ports in their order, and then the arena, which holds every value in between. */
struct weft_plan {
    atomic_int references;
    weft_device *device;
    int depth;

    WEFT_ARRAY(weft_symbol_entry) symbols; /* with the bounds narrowed */
    WEFT_ARRAY(weft_check) checks;
    WEFT_ARRAY(weft_plan_entry) ports;
    weft_map symbol_by_name;
    weft_map port_by_name;

    weft_expression *expressions;
    int64_t *maximums;
    WEFT_ARRAY(weft_operand) operands;
    WEFT_ARRAY(weft_step) steps;
    weft_segment segment; /* points to the four above */

    uint64_t arena_bytes;
    uint64_t workspace_bytes;
};

weft_plan *weft_plan_retain(weft_plan *plan);

#endif
