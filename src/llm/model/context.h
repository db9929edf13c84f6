/* The inside of a context. */
#ifndef WEFT_LLM_MODEL_CONTEXT_H
#define WEFT_LLM_MODEL_CONTEXT_H

#include "llm/model/model.h"
#include "llm/model/pages.h"
#include "llm/model/runs.h"

#include <weft/session.h>

struct weft_context {
    weft_model *model;
    weft_context *next; /* among its model's */
    weft_context_info info;
    bool packed;
    bool wants_packing;
    bool may_shrink;      /* nobody asked for its capacity */
    uint64_t fingerprint; /* of the weights as they were loaded, if the model's files may change */
    weft_tracer tracer;
    weft_plan *plan;
    weft_session *session; /* NULL after a recovery that failed, until the next one */
    weft_pages pages;
    weft_runs runs;
    size_t *added; /* for each sequence, by the decode under way */
    atomic_bool cancelled;

    bool needs_replay;          /* the cache does not hold what `pages` says */
    bool is_reloading;          /* so the session is not there to be cancelled */
    pthread_mutex_t cancelling; /* guards that */
};

/* Gives a new context its plan, and unless `only_plans` its session and pages. The model's lock is held. */
weft_status weft_context_lay_out(weft_context *context, const weft_context_options *given, bool only_plans,
                                 weft_error *error);
/* Takes `leaving` off the model's list, under its lock. So it does with any whose plan has a lost device, which can
 * lend no weights, and rejoins the list when it has recovered. */
void weft_unlink_contexts(weft_model *model, const weft_context *leaving);

/* Gives the context a new plan and session, without the devices that its placer has noted as lost. If it shrinks, it
 * keeps room for `awaited` more tokens. */
weft_status weft_context_reload(weft_context *context, size_t awaited, weft_progress progress, weft_error *error);

/* Whatever uses the cache goes through this. `work` is done on a context that is whole, and again each time that the
 * context has recovered from a device that `work` found lost; so its failure must leave the sequences as they were.
 * `awaited` is the number of tokens that it is known to add. */
typedef weft_status weft_context_work(weft_context *context, void *user, weft_error *error);
weft_status weft_with_recovery(weft_context *context, weft_context_work *work, void *user, size_t awaited,
                               weft_error *error);

/* Only its session is of use, to an embedder. */
weft_context *weft_new_encoder_context(weft_model *model, const weft_context_options *options, weft_error *error);

/* WEFT_INVALID for a sequence that does not exist. */
weft_status weft_check_sequence(const weft_context *context, int32_t sequence, weft_error *error);

/* weft_context_decode, but that a cancellation from before the call counts too. */
weft_status weft_decode_spans(weft_context *context, const weft_span *spans, size_t span_count, float *logits,
                              weft_error *error);

#endif
