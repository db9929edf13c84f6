/* A client's whole errand on one device: open, plan, load a packed and a plain weight, run, read and close. It uses
 * only the public API, and fails no test, so that anything under it may go wrong. */
#ifndef WEFT_TESTS_REMOTE_ERRAND_H
#define WEFT_TESTS_REMOTE_ERRAND_H

#include "support/graphs.h"

#include <weft/trace.h>

/* Both weights are large enough for a worker's cache. */
enum { ERRAND_ROWS = 256, ERRAND_COLUMNS = 4, ERRAND_RUNS = 3 };

/* Small whole numbers, so that every sum is exact. */
typedef struct errand_weights {
    float matrix[ERRAND_ROWS][ERRAND_COLUMNS];
    float bias[ERRAND_ROWS];
} errand_weights;

static inline void make_errand_weights(errand_weights *weights)
{
    for (int row = 0; row < ERRAND_ROWS; row++) {
        weights->bias[row] = (float)(row + 1);
        for (int column = 0; column < ERRAND_COLUMNS; column++)
            weights->matrix[row][column] = (float)((row + column) % 7 + 1);
    }
}

static inline void ignore_event(void *user, const weft_event *event)
{
    (void)user, (void)event;
}

static inline weft_session *start_errand(weft_device *device, const errand_weights *weights, weft_error *error)
{
    weft_graph *graph = weft_graph_new();
    weft_value x = weft_input(graph, "x", WEFT_F32, FIXED(ERRAND_COLUMNS));
    weft_value product = weft_linear(graph, x, weft_weight(graph, "w", WEFT_F32, FIXED(ERRAND_ROWS, ERRAND_COLUMNS)));
    weft_output(graph, "y", weft_add(graph, product, weft_weight(graph, "b", WEFT_F32, FIXED(ERRAND_ROWS))));
    weft_plan *plan = weft_plan_new(
        graph, WEFT_OPTIONS(weft_plan_options, .device = device, .pack = true, .pack_eagerly = true), error);
    weft_graph_free(graph);
    weft_tensors tensors = WEFT_TENSORS(
        {.name = "w",
         .rank = 2,
         .shape = {ERRAND_ROWS, ERRAND_COLUMNS},
         .data = (void *)weights->matrix,
         .bytes = sizeof weights->matrix},
        {.name = "b", .rank = 1, .shape = {ERRAND_ROWS}, .data = (void *)weights->bias, .bytes = sizeof weights->bias});
    weft_session *session = weft_session_open(
        plan, WEFT_OPTIONS(weft_session_options, .weights = tensors, .tracer = {.report = ignore_event}), error);
    weft_plan_free(plan);
    return session;
}

/* Each run has another input, so that a stale result is a wrong one. */
static inline weft_status run_errand_once(weft_session *session, const errand_weights *weights, int run, bool *is_wrong,
                                          weft_error *error)
{
    float x[ERRAND_COLUMNS] = {1, 2, 3, (float)run}, y[ERRAND_ROWS];
    weft_status status = run_vector(session, x, ERRAND_COLUMNS, y, ERRAND_ROWS, error);
    for (int row = 0; status == WEFT_OK && row < ERRAND_ROWS; row++) {
        float expected = weights->bias[row];
        for (int column = 0; column < ERRAND_COLUMNS; column++) expected += x[column] * weights->matrix[row][column];
        *is_wrong |= y[row] != expected;
    }
    return status;
}

/* Gives the first failure, but goes on as far as it can. Sets `*is_wrong` if a call succeeds with a wrong result. */
static inline weft_status run_errand(const char *device_name, const errand_weights *weights, bool *is_wrong,
                                     weft_error *error)
{
    static const size_t bytes = sizeof weights->matrix;
    weft_device *device = weft_device_open(device_name, NULL, error);
    weft_session *session = device ? start_errand(device, weights, error) : NULL;
    weft_error first = session ? (weft_error){0} : *error;
    for (int run = 0; session && run < ERRAND_RUNS; run++)
        if (run_errand_once(session, weights, run, is_wrong, error) != WEFT_OK && first.code == WEFT_OK) first = *error;
    errand_weights back;
    if (session && weft_session_read(session, "w", 0, back.matrix, bytes, first.code ? error : &first) == WEFT_OK)
        for (int i = 0; i < ERRAND_ROWS * ERRAND_COLUMNS; i++)
            *is_wrong |= back.matrix[i / ERRAND_COLUMNS][i % ERRAND_COLUMNS] !=
                         weights->matrix[i / ERRAND_COLUMNS][i % ERRAND_COLUMNS];
    weft_session_free(session);
    weft_device_release(device);
    *error = first;
    return first.code;
}

#endif
