/* Sessions: a plan with memory, ready to run. One thread at a time uses a session, except for weft_cancel. Separate
 * sessions run side by side, unless they share state or scratch. */
#ifndef WEFT_SESSION_H
#define WEFT_SESSION_H

#include <weft/plan.h>
#include <weft/trace.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_session weft_session;

/* Binds each weight to the tensor of its name, and allocates the rest. A weight is used where it lies if it can be, so
 * the tensors' data (not the list) must outlive the session. F16 and BF16 tensors may serve F32 weights. Fails for a
 * missing or misshapen weight, or memory that the device lacks. A NULL plan gives NULL and leaves `error` as it is. */
WEFT_API weft_session *weft_session_new(weft_plan *plan, weft_tensors weights, weft_error *error);

typedef struct weft_named_binding {
    const char *name;
    weft_binding binding;
} weft_named_binding;

/* Gives `bytes` of a tensor's data from `offset` on, on the calling thread. */
typedef struct weft_weight_reader {
    weft_status (*read)(void *user, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                        weft_error *error);
    void *user;
} weft_weight_reader;

typedef struct weft_session_options {
    size_t size;
    weft_tensors weights;
    const weft_named_binding *bindings; /* ports to bind instead of allocating; the buffers are retained */
    size_t binding_count;
    const weft_session *weights_from; /* share each of its weights that has the same name, device, shape and layout */
    const weft_session *scratch_from; /* share its scratch if that is large enough; the two must not run at once */
    weft_progress progress;           /* of loading the weights */
    weft_weight_reader reader;        /* if set, weights stream through it, and their `data` is never touched */
    weft_tracer tracer;
    bool maps_too; /* the reader is only for the weights whose `data` is NULL */
} weft_session_options;

/* weft_session_new with more choices. Other threads may meanwhile run the sessions that it shares with, but not bind
 * or free them; afterwards those may be freed first. */
WEFT_API weft_session *weft_session_open(weft_plan *plan, const weft_session_options *options, weft_error *error);
/* Cancels and awaits unfinished runs. */
WEFT_API void weft_session_free(weft_session *session);

/* For a caller that binds weights itself: rearranges one where it lies, from the binding's layout to `layout`. One of
 * the two is the file's, and the other is what a plan chose for that port. No run may be reading it. WEFT_INVALID for
 * other layouts or a range outside the buffer; a failure of the device leaves the bytes undefined. */
WEFT_API weft_status weft_rearrange(const weft_port *weight, weft_binding binding, weft_layout layout,
                                    weft_error *error);

/* Gives a value to a symbol that no input's axis sets, for the runs submitted from now on. WEFT_NOT_FOUND for an
 * unknown symbol, and WEFT_INVALID for a value outside the plan's bounds. */
WEFT_API weft_status weft_session_set_symbol(weft_session *session, const char *name, int64_t value, weft_error *error);

/* Runs the plan once, after any submitted runs, and allocates nothing.
 *
 * Every input that the caller has not bound must be in `inputs`, row-major. Each of `outputs` needs a name, `data` and
 * `bytes`; its type and shape are filled in, and with NULL data nothing else is. Outputs may be left out. If a run
 * fails or is cancelled after it began, the outputs and the state that it writes are undefined, and the session can
 * run again. */
WEFT_API weft_status weft_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_error *error);

typedef uint64_t weft_ticket;

/* Checks a run as weft_run does, fills in the outputs' shapes, and starts it in the background. The tensors' data (not
 * the lists) is borrowed until the ticket is awaited. Runs may overlap on different devices, but use each port and
 * finish in order. WEFT_INVALID if the plan's depth of tickets are not yet awaited. */
WEFT_API weft_status weft_submit(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_ticket *ticket,
                                 weft_error *error);
/* Blocks until that run is over and gives its result. Each ticket is awaited once. */
WEFT_API weft_status weft_wait(weft_session *session, weft_ticket ticket, weft_error *error);
/* From any thread: unfinished runs end between two nodes, with WEFT_CANCELLED. Later runs are not touched. */
WEFT_API void weft_cancel(weft_session *session);

/* The calls below first let submitted runs finish, and give WEFT_NOT_FOUND for a name that the plan lacks. */

/* Moves a port to other memory without planning again. The buffer is retained. It must be on the port's device,
 * aligned, in the port's layout, and as large as the port at its largest, though a run touches only its own bytes. */
WEFT_API weft_status weft_session_bind(weft_session *session, const char *name, weft_binding binding,
                                       weft_error *error);
/* Where a port lives. The buffer is borrowed until the port is bound again or the session is freed. */
WEFT_API weft_status weft_session_binding(weft_session *session, const char *name, weft_binding *binding,
                                          weft_error *error);

/* Byte ranges of any port, but that a weight can only be read, and only whole if it is packed. */
WEFT_API weft_status weft_session_read(weft_session *session, const char *name, uint64_t offset, void *data,
                                       uint64_t bytes, weft_error *error);
WEFT_API weft_status weft_session_write(weft_session *session, const char *name, uint64_t offset, const void *data,
                                        uint64_t bytes, weft_error *error);
WEFT_API weft_status weft_session_clear(weft_session *session, const char *name, uint64_t offset, uint64_t bytes,
                                        weft_error *error);
/* The two ranges must not overlap. */
WEFT_API weft_status weft_session_copy(weft_session *session, const char *name, uint64_t to_offset,
                                       uint64_t from_offset, uint64_t bytes, weft_error *error);

WEFT_END_DECLARATIONS

#endif
