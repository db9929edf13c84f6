/* Short ways to describe tensors and to get a graph running. What cannot be had fails the test. */
#ifndef WEFT_TESTS_GRAPHS_H
#define WEFT_TESTS_GRAPHS_H

#include "support/test.h"

#include <weft/ops.h>
#include <weft/session.h>

#define COUNT_OF(...) (sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
/* A shape of constants. */
#define FIXED(...) fixed_shape((int64_t[]){__VA_ARGS__}, COUNT_OF(__VA_ARGS__))

/* Tensors over the whole of a C array. */
#define TENSOR(tensor_name, element_type, array, ...)                                                                  \
    ((weft_tensor){.name = (tensor_name),                                                                              \
                   .type = (element_type),                                                                             \
                   .rank = COUNT_OF(__VA_ARGS__),                                                                      \
                   .shape = {__VA_ARGS__},                                                                             \
                   .data = (array),                                                                                    \
                   .bytes = sizeof(array)})
#define OUTPUT(tensor_name, array) ((weft_tensor){.name = (tensor_name), .data = (array), .bytes = sizeof(array)})

/* The first floats at `actual` are exactly these. */
#define ASSERT_FLOATS(actual, ...)                                                                                     \
    do {                                                                                                               \
        const float expected_[] = {__VA_ARGS__};                                                                       \
        for (size_t i_ = 0; i_ < sizeof expected_ / sizeof(float); i_++)                                               \
            if ((actual)[i_] != expected_[i_])                                                                         \
                FAIL("%s[%zu] is %g, not %g", #actual, i_, (actual)[i_], expected_[i_]);                               \
    } while (0)

static inline weft_shape fixed_shape(const int64_t *sizes, size_t rank)
{
    weft_shape shape = {.rank = (int)rank};
    for (size_t axis = 0; axis < rank; axis++) shape.dims[axis] = weft_fixed(sizes[axis]);
    return shape;
}

/* Frees the graph. */
static inline weft_plan *planned(weft_graph *graph, const weft_plan_options *options)
{
    weft_error error;
    weft_plan *plan = weft_plan_new(graph, options, &error);
    weft_graph_free(graph);
    ASSERT_MADE(plan);
    return plan;
}

/* Frees the plan. */
static inline weft_session *started(weft_plan *plan, weft_tensors weights)
{
    weft_error error;
    weft_session *session = weft_session_new(plan, weights, &error);
    weft_plan_free(plan);
    ASSERT_MADE(session);
    return session;
}

/* Runs a session whose one input is the F32 vector "x", and reads its F32 output "y". */
static inline weft_status run_vector(weft_session *session, const float *x, int64_t count, float *y, size_t y_count,
                                     weft_error *error)
{
    weft_tensor input = {
        .name = "x", .rank = 1, .shape = {count}, .data = (void *)x, .bytes = (size_t)count * sizeof *x};
    return weft_run(session, WEFT_TENSORS(input), WEFT_TENSORS({.name = "y", .data = y, .bytes = y_count * sizeof *y}),
                    error);
}

#endif
