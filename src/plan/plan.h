/* A finished plan.
 *
 * Memory is named by slot: the ports in their order, and then the arenas. A value is numbered by the node that makes
 * it; its copies on other devices have numbers past the graph's. */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "device/device.h"
#include "graph/graph.h"

/* A larger stack is streamed whole. */
enum { WEFT_MOST_STREAMED_EXPERTS = 4096 };

typedef struct weft_plan_entry {
    weft_port port;
    weft_shape shape;
    uint32_t node;
    uint32_t device;
} weft_plan_entry;

/* Scratch on one device. The first arena of each is its kernels' workspace, and has the device's own index.
 *
 * Where runs overlap, each is in a lane. What lives within one split is in arenas that the lanes share, since a device
 * runs one split at a time. Of an arena for what outlives its split, each lane has a copy. */
typedef struct weft_arena {
    uint32_t device;
    uint64_t bytes;
    bool per_lane;
    uint32_t second_copy; /* the slot of lane 1's, which the later lanes' follow */
} weft_arena;

typedef struct weft_location {
    uint32_t value;
    uint32_t slot;
    uint64_t offset;
} weft_location;

typedef struct weft_stage_entry {
    weft_stage stage;
    uint32_t device;
    /* A split: its segment, and where that starts in the variant's arrays. */
    weft_segment segment;
    size_t first_operand;
    size_t first_step;
    size_t first_binding;
    /* A transfer, of a whole dense value. */
    weft_location from;
    weft_location to;
    weft_type type;
    weft_shape shape;
} weft_stage_entry;

/* One way to run the graph. */
typedef struct weft_variant {
    WEFT_ARRAY(weft_stage_entry) stages;
    WEFT_ARRAY(weft_operand) operands;
    WEFT_ARRAY(weft_step) steps;
    WEFT_ARRAY(uint32_t) binding_slots;
    WEFT_ARRAY(uint32_t) operand_values; /* these two are for the verifier */
    WEFT_ARRAY(uint32_t) step_values;
} weft_variant;

typedef struct weft_plan_place {
    weft_device *device; /* holds a reference */
    weft_memory_use use;
} weft_plan_place;

struct weft_plan {
    atomic_int references;
    int depth;
    int lanes; /* how many runs may be under way at once */
    uint32_t device_count;
    weft_plan_place devices[WEFT_MAX_DEVICES + 1]; /* the last is the host */
    size_t layer_count;
    uint8_t *layer_devices;

    WEFT_ARRAY(weft_symbol_entry) symbols; /* with the bounds narrowed */
    WEFT_ARRAY(weft_check) checks;
    WEFT_ARRAY(weft_plan_entry) ports;
    WEFT_ARRAY(weft_arena) arenas;
    weft_map symbol_by_name;
    weft_map port_by_name;

    size_t expression_count;
    weft_expression *expressions;
    int64_t *maximums;

    /* The second serves the runs in which `offload_symbol` is at least `offload_rows`. */
    size_t variant_count;
    weft_variant variants[2];
    uint32_t offload_symbol;
    int64_t offload_rows;
};

weft_plan *weft_plan_retain(weft_plan *plan);
void weft_clear_variant(weft_variant *variant);

static inline uint8_t weft_host_of(const weft_plan *plan)
{
    return (uint8_t)(plan->device_count - 1);
}

static inline bool weft_is_remote(const weft_plan *plan, uint32_t device)
{
    return plan->devices[device].device->info.kind == WEFT_DEVICE_REMOTE;
}

static inline uint32_t weft_slot_device(const weft_plan *plan, uint32_t slot)
{
    return slot < plan->ports.count ? plan->ports.items[slot].device
                                    : plan->arenas.items[slot - plan->ports.count].device;
}

static inline uint32_t weft_lane_slot(const weft_plan *plan, uint32_t slot, int lane)
{
    const weft_arena *arena = lane && slot >= plan->ports.count ? &plan->arenas.items[slot - plan->ports.count] : NULL;
    return arena && arena->per_lane ? arena->second_copy + (uint32_t)lane - 1 : slot;
}

static inline const weft_variant *weft_choose_variant(const weft_plan *plan, const int64_t *symbols)
{
    return &plan->variants[plan->variant_count > 1 && symbols[plan->offload_symbol] >= plan->offload_rows];
}

/* Whether one of a split's steps makes this value. */
bool weft_split_computes(const weft_variant *variant, const weft_stage_entry *split, uint32_t value);

/* The bytes of a dense value, given the values of the expressions. */
uint64_t weft_dense_bytes(weft_type type, const weft_shape *shape, const int64_t *values);

/* Plays a plan through at its largest sizes, knowing nothing of how it was made, and fails if any step could read
 * something other than the value that the graph gives it. */
weft_status weft_verify_plan(const weft_plan *plan, const weft_graph *graph, weft_error *error);

#endif
