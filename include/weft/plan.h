/* Plans: when each node of a graph runs, and where its memory lies. A plan allocates nothing on devices and never
 * changes, so any thread may use it. */
#ifndef WEFT_PLAN_H
#define WEFT_PLAN_H

#include <weft/device.h>
#include <weft/graph.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_plan weft_plan;

typedef struct weft_symbol_range {
    const char *name;
    int64_t minimum;
    int64_t maximum;
} weft_symbol_range;

typedef struct weft_plan_options {
    size_t size;
    weft_device *device;             /* retained; by default the CPU with its default options */
    const weft_symbol_range *ranges; /* narrower bounds for some symbols; equal bounds fix one */
    size_t range_count;
    int depth;      /* how many submitted runs may be unfinished; 1 by default */
    bool pack;      /* rearrange weights once for faster kernels, in private memory instead of shared file pages */
    bool no_fusion; /* these two give a plain plan to compare against */
    bool no_reuse;
} weft_plan_options;

/* Reports the graph's first mistake, an op that the device lacks (WEFT_UNSUPPORTED), or an order that cannot be met.
 * The graph may be freed or built on afterwards. */
WEFT_API weft_plan *weft_plan_new(const weft_graph *graph, const weft_plan_options *options, weft_error *error);
/* Sessions keep their plan alive, so it may be released before them. */
WEFT_API void weft_plan_free(weft_plan *plan);

/* Bytes on a device, at the symbols' maximums. */
typedef struct weft_memory_use {
    uint64_t weights;
    uint64_t packed; /* the part of `weights` that cannot stay in a mapped file */
    uint64_t state;
    uint64_t scratch; /* inputs, outputs, values in between, and the kernels' workspace */
} weft_memory_use;

/* The plan's devices are borrowed; past the last one there is NULL, and no memory. */
WEFT_API weft_device *weft_plan_device(const weft_plan *plan, size_t index);
WEFT_API weft_memory_use weft_plan_memory(const weft_plan *plan, size_t device_index);

/* A name that a session binds. Weights that no run needs have none. */
typedef struct weft_port {
    const char *name;
    weft_role role;
    weft_type type;
    int rank;
    int64_t shape[WEFT_MAX_RANK]; /* at its largest */
    uint64_t bytes;
    weft_layout layout;
    weft_device *device;
} weft_port;

/* Borrowed from the plan; NULL past the last, or for a name that it lacks. */
WEFT_API const weft_port *weft_plan_port(const weft_plan *plan, size_t index);
WEFT_API const weft_port *weft_plan_find_port(const weft_plan *plan, const char *name);

WEFT_END_DECLARATIONS

#endif
