/* Tracing: what each run of a session did, where, and how long it took. */
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include <weft/segment.h>

WEFT_BEGIN_DECLARATIONS

typedef enum weft_event_kind { WEFT_EVENT_STEP, WEFT_EVENT_TRANSFER, WEFT_EVENT_RUN } weft_event_kind;

/* Sizes are those of this run. What does not apply to a kind is zero. */
typedef struct weft_event {
    weft_event_kind kind;
    uint64_t run; /* counts up from 1 in each session */
    /* In seconds of CLOCK_MONOTONIC. Devices tell only how long steps took, so those of a split lie end to end from its
     * launch. */
    double start;
    double seconds;

    const char *device; /* the name of the one that ran a step or received a transfer; NULL for the caller's memory */
    const char *from;   /* likewise, where a transfer came from */
    const char *port;   /* the named value that a transfer moves, or the first weight or state that a step uses */

    weft_op op;
    uint32_t node;  /* the graph's node that a step computes; of several that were fused, the last */
    weft_type type; /* a linear's weight's, a gather's table's, attention's keys', or else the result's */
    int rank;
    int64_t shape[WEFT_MAX_RANK]; /* of a step's result */

    /* The least work that gives the result: each byte that is read or written counts once, and a product with its sum
     * is two operations. Attention's follows from its ranges; if a plan computes those, it has to be `measurable`, or
     * else both are 0. */
    uint64_t bytes;
    double flops;
} weft_event;

/* Told of each run that succeeds, once it is over, on the thread that ran it: its steps and transfers in the plan's
 * order, and last the run itself. The event lives for the call, which must not use the session. A traced run allocates
 * nothing and gives the same bits, but a GPU finishes each step before it is given the next. */
typedef struct weft_tracer {
    void (*report)(void *user, const weft_event *event);
    void *user;
} weft_tracer;

WEFT_END_DECLARATIONS

#endif
