/* Gathers a context's rows into runs, and keeps several in flight where there are workers to overlap. */
#ifndef WEFT_LLM_MODEL_RUNS_H
#define WEFT_LLM_MODEL_RUNS_H

#include <weft/model.h>
#include <weft/session.h>

/* The inputs of a run; network.h says what each is. */
typedef struct weft_rows {
    int32_t *tokens, *positions, *ranges, *slots, *wanted;
    int64_t count, wanted_count;
} weft_rows;

/* A run in the background, with its own copy of the inputs. */
typedef struct weft_run_piece {
    weft_rows rows;
    int32_t *pages;
    weft_ticket ticket; /* 0 while it is free */
} weft_run_piece;

typedef struct weft_runs {
    weft_rows gathered;
    weft_run_piece *pieces; /* a ring; none without workers */
    int depth, next;
    int workers; /* that the plan uses */
    int64_t piece_rows;
    int64_t row_count;
    float *logits; /* where the next wanted row goes */
} weft_runs;

/* `depth` is the plan's. Close them after a failure too. */
weft_status weft_runs_open(weft_context *context, int depth, weft_error *error);
void weft_runs_close(weft_runs *runs);

/* Before `row_count` rows are added, whose logits go to `logits`. */
void weft_runs_begin(weft_context *context, size_t row_count, float *logits);
/* Adds the row of a token that the sequence holds already. It may start a run. */
weft_status weft_runs_add(weft_context *context, int32_t sequence, size_t position, bool wanted, weft_error *error);
/* Starts a run of the rows that have gathered, if there are any. */
weft_status weft_runs_flush(weft_context *context, weft_error *error);
/* Takes the status so far, and gives the first failure. Nothing is in flight afterwards. */
weft_status weft_runs_end(weft_context *context, weft_status status, weft_error *error);

#endif
