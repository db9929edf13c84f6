/* The scheduler's parts. A whole graph becomes one plan of weft's, over all the devices that hold its tensors. */
#ifndef WEFT_GGML_DROPIN_SCHEDULER_H
#define WEFT_GGML_DROPIN_SCHEDULER_H

#include "ggml/dropin/backend/house.h"
#include "ggml/translate/cache.h"

enum { WEFT_GGML_MOST_BACKENDS = 16 };

typedef struct weft_ggml_member {
    ggml_backend_t backend;
    ggml_backend_buffer_type_t type;
    weft_ggml_device *device; /* NULL for a backend that the program made itself, which is given no work */
    size_t scratch_bytes;
} weft_ggml_member;

/* The sessions whose host is one handle of the CPU, and so one count of threads. */
typedef struct weft_ggml_shift {
    const weft_device *host;
    weft_ggml_cache cache;
} weft_ggml_shift;

struct ggml_backend_sched {
    weft_ggml_member members[WEFT_GGML_MOST_BACKENDS]; /* the last is the host */
    int member_count;
    bool may_offload;                                   /* to the first member */
    weft_ggml_device *devices[WEFT_GGML_MOST_BACKENDS]; /* each once, by address, which is the order of locking them */
    int device_count;

    weft_ggml_house lasting; /* for what has an address as long as its graph is allocated */
    weft_ggml_house watched; /* for what has one only while the callback may look */
    bool is_allocated;
    ggml_backend_sched_eval_callback callback;
    void *user;

    weft_ggml_outline outline;
    weft_ggml_shift shifts[2]; /* the first is in use */
    uint64_t epoch;            /* the sum of the devices', when the sessions were made */
    int splits;
    WEFT_ARRAY(weft_tensor) inputs, outputs; /* that cross to and from other devices in the latest run */
};

static inline weft_ggml_member *weft_ggml_host_of(ggml_backend_sched_t scheduler)
{
    return &scheduler->members[scheduler->member_count - 1];
}

/* In whose memory a tensor is. That is the host if it has none, and NULL if it is another device's. */
weft_ggml_member *weft_ggml_holder_of(ggml_backend_sched_t scheduler, const ggml_tensor *owner);
/* Whether the nodes that read it go to it. */
bool weft_ggml_is_anchor(const ggml_tensor *owner);

/* Plans the outline only to learn its splits and each member's scratch, to which it raises `sizes` unless NULL. */
weft_status weft_ggml_measure(ggml_backend_sched_t scheduler, size_t *sizes, weft_error *error);
/* Computes nodes first <= i < end. A result is kept if it has an address. */
weft_status weft_ggml_compute_nodes(ggml_backend_sched_t scheduler, const ggml_cgraph *graph, int first, int end,
                                    weft_error *error);
/* Computes a graph under the eval callback, if there is one, and with its calls of the program's functions. */
weft_status weft_ggml_compute_watched(ggml_backend_sched_t scheduler, ggml_cgraph *graph, weft_error *error);

#endif
