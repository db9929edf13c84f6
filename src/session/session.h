/* A session and its runs. */
#ifndef WEFT_SESSION_SESSION_H
#define WEFT_SESSION_SESSION_H

#include "plan/plan.h"

#include <pthread.h>

/* The memory of a port or an arena. */
typedef struct weft_slot {
    weft_binding binding; /* holds a reference */
    bool by_caller;
} weft_slot;

/* Host memory to move to or from a port in one run. */
typedef struct weft_transfer {
    weft_tensor *tensor; /* only while the run is being checked */
    void *data;
    uint64_t bytes;
} weft_transfer;

typedef struct weft_pending_run {
    weft_ticket ticket; /* 0 while it is free */
    int64_t *symbols;
    weft_transfer *transfers; /* one for each port */
    weft_status status;
    weft_error error;
} weft_pending_run;

/* The thread that runs what is submitted. It starts at the first submission. */
typedef struct weft_runner {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started;
    bool stopping;
    _Atomic weft_ticket submitted;
    weft_ticket finished;
} weft_runner;

struct weft_session {
    weft_plan *plan;
    weft_slot *slots;

    /* These belong to the run in progress, whose turn it is. */
    void **programs[2];      /* for each variant and stage; NULL for a transfer */
    weft_address *addresses; /* of a split's bindings */
    int64_t *run_values;     /* of the expressions */
    uint8_t *staging;        /* between two devices whose memory the host cannot address */
    uint64_t staging_bytes;

    int64_t *set_symbols;   /* from weft_session_set_symbol; -1 where there is none */
    int64_t *values;        /* of the expressions, while a run is being checked */
    weft_pending_run *runs; /* the plan's depth of them for submissions, and one more for weft_run */
    weft_runner runner;
    struct weft_trace *trace; /* NULL without a tracer */
};

/* "input", "weight", "state" or "output". */
const char *weft_role_name(weft_role role);

/* The index of a port, or WEFT_NOT_FOUND. */
weft_status weft_find_port(const weft_session *session, const char *name, uint32_t *index, weft_error *error);

/* Points a slot at memory that is known to suit it, and retains that. */
void weft_set_binding(weft_session *session, size_t index, weft_binding binding);

/* Binds every port and the scratch, and loads the weights. */
weft_status weft_give_memory(weft_session *session, const weft_session_options *options, weft_error *error);

typedef struct weft_upload {
    weft_progress progress;
    weft_weight_reader reader;
    uint64_t done_bytes;
    uint64_t total_bytes;
    const weft_tensor *recent[17]; /* a ring: the one last copied from its mapping, and the 16 before it */
    size_t copied_count;
} weft_upload;

/* Checks that a tensor holds a weight, as it is or after conversion. Its data may be absent if it is `streamed`. */
weft_status weft_check_weight(const weft_port *port, const weft_tensor *tensor, bool streamed, weft_error *error);
/* Whether a checked tensor can serve where it lies. */
bool weft_can_import(const weft_port *port, const weft_tensor *tensor);
weft_status weft_report_upload(weft_upload *upload, uint64_t bytes, weft_error *error);
weft_status weft_upload_weight(const weft_port *port, const weft_tensor *tensor, weft_binding binding,
                               weft_upload *upload, weft_error *error);

/* Prepares each split on its device. weft_discard_stages undoes as much of that as was done. */
weft_status weft_prepare_stages(weft_session *session, weft_error *error);
void weft_discard_stages(weft_session *session);
/* Nothing is still in flight when it returns. */
weft_status weft_run_stages(weft_session *session, const int64_t *symbols, weft_ticket number, weft_error *error);

/* Checks a run's tensors and symbols, notes them in `run`, and fills in the outputs' shapes. */
weft_status weft_check_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_pending_run *run,
                           weft_error *error);

/* Returns once every submitted run has finished. */
void weft_drain(weft_session *session);
/* Cancels what is unfinished, and ends the runner's thread. */
void weft_stop_runner(weft_session *session);

#endif
