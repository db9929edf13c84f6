/* Experts that live on the host, and are streamed to a device for large batches. */
#include "schedule/failures.h"

#include <string.h>

enum { EXPERTS = 150, CHOSEN = 2, SIDE = 32, EXPERT_BYTES = SIDE * SIDE * 4, MOST = 80, OFFLOADED = 4 };

static float first_stack[EXPERTS][SIDE][SIDE], second_stack[EXPERTS][SIDE][SIDE];

static int set_up(void **state)
{
    test_random random = {1};
    for (size_t i = 0; i < sizeof first_stack / sizeof(float); i++) {
        ((float *)first_stack)[i] = (float)random_between(&random, -2, 2);
        ((float *)second_stack)[i] = (float)random_between(&random, -2, 2);
    }
    return register_mocks(state);
}

/* y = second(relu(first(x))), by the experts that "chosen" names. With `twice`, the first stack also serves as the
 * second, under the indices of "others". */
static weft_session *try_open_mixture(rig *r, bool twice, weft_tracer tracer, weft_error *error)
{
    weft_graph *g = weft_graph_new();
    weft_dim rows = weft_symbol(g, "rows", 1, MOST);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(rows, weft_fixed(1), weft_fixed(SIDE)));
    weft_value chosen = weft_input(g, "chosen", WEFT_I32, WEFT_SHAPE(rows, weft_fixed(CHOSEN)));
    /* These are wide, strided, and made by the graph. */
    weft_value others = weft_input(g, "others", WEFT_I32, WEFT_SHAPE(rows, weft_fixed(CHOSEN)));
    others = weft_transpose(g, weft_cast(g, weft_transpose(g, others, 0, 1), WEFT_I64), 0, 1);
    weft_value first = weft_weight(g, "first", WEFT_F32, FIXED(EXPERTS, SIDE, SIDE));
    weft_value second = twice ? first : weft_weight(g, "second", WEFT_F32, FIXED(EXPERTS, SIDE, SIDE));
    weft_value y = weft_expert_linear(g, weft_relu(g, weft_expert_linear(g, x, first, chosen)), second, others);
    weft_output(g, "y", weft_unary(g, WEFT_IDENTITY, y)); /* what makes an output is never offloaded */

    static const weft_placement on_host[] = {{"first", NULL}, {"second", NULL}};
    r->options.placements = on_host;
    r->options.placement_count = twice ? 1 : 2;
    r->options.offload_symbol = "rows";
    r->options.offload_rows = OFFLOADED;
    weft_plan *plan = weft_plan_new(g, &r->options, error);
    weft_graph_free(g);
    weft_tensors weights =
        WEFT_TENSORS({"first", WEFT_F32, 3, {EXPERTS, SIDE, SIDE}, first_stack, .bytes = sizeof first_stack},
                     {"second", WEFT_F32, 3, {EXPERTS, SIDE, SIDE}, second_stack, .bytes = sizeof second_stack});
    weft_session *session =
        weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .weights = weights, .tracer = tracer), error);
    weft_plan_free(plan);
    return session;
}

static weft_session *open_mixture(rig *r, bool twice, weft_tracer tracer)
{
    weft_error error;
    weft_session *session = try_open_mixture(r, twice, tracer, &error);
    ASSERT_MADE(session);
    return session;
}

static float dot(const float *a, const float *b)
{
    float sum = 0;
    for (int i = 0; i < SIDE; i++) sum += a[i] * b[i];
    return sum;
}

/* Choice i is of expert `step` * (i % `distinct`), and then of the one after that. All the numbers are whole. */
static weft_status run_mixture(weft_session *session, bool twice, int rows, int distinct, int step, weft_error *error)
{
    static float x[MOST][SIDE], y[MOST * CHOSEN][SIDE];
    int32_t chosen[MOST * CHOSEN], others[MOST * CHOSEN];
    for (int i = 0; i < rows * SIDE; i++) x[i / SIDE][i % SIDE] = (float)(i % 7 - 3);
    for (int i = 0; i < rows * CHOSEN; i++) others[i] = 1 + (chosen[i] = step * (i % distinct));
    weft_status status = weft_run(session,
                                  WEFT_TENSORS({"x", WEFT_F32, 3, {rows, 1, SIDE}, x, .bytes = sizeof x},
                                               {"chosen", WEFT_I32, 2, {rows, CHOSEN}, chosen, .bytes = sizeof chosen},
                                               {"others", WEFT_I32, 2, {rows, CHOSEN}, others, .bytes = sizeof others}),
                                  WEFT_TENSORS({.name = "y", .data = y, .bytes = sizeof y}), error);
    for (int i = 0; status == WEFT_OK && i < rows * CHOSEN; i++) {
        float hidden[SIDE];
        for (int j = 0; j < SIDE; j++) hidden[j] = __builtin_fmaxf(0, dot(x[i / CHOSEN], first_stack[chosen[i]][j]));
        for (int j = 0; j < SIDE; j++)
            REQUIRE(y[i][j] == dot(hidden, (twice ? first_stack : second_stack)[others[i]][j]));
    }
    return status;
}

TEST(a_small_batch_stays_with_its_experts_on_the_host)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0});
    weft_session *session = open_mixture(&r, false, (weft_tracer){0});
    ASSERT_OK(run_mixture(session, false, OFFLOADED - 1, 5, 3, &error));
    /* The device may cast the indices, but the relu does not go there and back. */
    assert_in_range(r.mocks[0].counts.bytes_written, 0, (OFFLOADED - 1) * CHOSEN * sizeof(int32_t));
    weft_session_free(session);
    close_rig(&r);
}

TEST(a_large_batch_streams_only_the_experts_in_use)
{
    /* Rows, distinct experts, and the step between them. The last has more stretches than a visit can queue. */
    const int cases[][3] = {{OFFLOADED, 1, 1}, {OFFLOADED, 8, 1}, {5, 3, 74}, {MOST, 149, 1}, {MOST, 75, 2}};
    for (int depth = 1; depth <= 2; depth++) {
        rig r;
        weft_error error;
        OPEN_RIG(&r, {0});
        r.options.depth = depth;
        weft_session *session = open_mixture(&r, false, (weft_tracer){0});
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            uint64_t before = r.mocks[0].counts.bytes_written;
            ASSERT_OK(run_mixture(session, false, cases[i][0], cases[i][1], cases[i][2], &error));
            uint64_t inputs = (uint64_t)cases[i][0] * (SIDE + 2 * CHOSEN) * 4,
                     experts = 2ULL * EXPERT_BYTES * (uint64_t)cases[i][1];
            assert_int_equal(r.mocks[0].counts.bytes_written - before, experts + inputs);
        }
        assert_int_equal(run_mixture(session, false, OFFLOADED, 2, 5000, &error), WEFT_INVALID);
        ASSERT_ERROR(WEFT_INVALID, "index 5000");
        ASSERT_OK(run_mixture(session, false, OFFLOADED, 2, 7, &error));
        weft_session_free(session);
        close_rig(&r);
    }
}

TEST(a_stack_with_two_readers_travels_whole)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0});
    weft_session *session = open_mixture(&r, true, (weft_tracer){0});
    ASSERT_OK(run_mixture(session, true, OFFLOADED, 3, 10, &error));
    assert_int_equal(r.mocks[0].counts.bytes_written / EXPERT_BYTES, EXPERTS);
    weft_session_free(session);
    close_rig(&r);
}

static void add_streamed(void *user, const weft_event *event)
{
    if (event->from && event->port && strcmp(event->port, "second") == 0) *(uint64_t *)user += event->bytes;
}

TEST(a_trace_counts_what_travelled)
{
    rig r;
    weft_error error;
    uint64_t bytes = 0;
    OPEN_RIG(&r, {0});
    weft_session *session = open_mixture(&r, false, (weft_tracer){add_streamed, &bytes});
    ASSERT_OK(run_mixture(session, false, OFFLOADED, 3, 10, &error));
    assert_int_equal(bytes, 3 * EXPERT_BYTES);
    weft_session_free(session);
    close_rig(&r);
}

TEST(a_packed_stack_reads_back_as_it_was_given)
{
    static float read[EXPERTS][SIDE][SIDE];
    weft_error error;
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(MOST, 1, SIDE));
    weft_value stack = weft_weight(g, "stack", WEFT_F32, FIXED(EXPERTS, SIDE, SIDE));
    weft_output(g, "y", weft_expert_linear(g, x, stack, weft_input(g, "chosen", WEFT_I32, FIXED(MOST, CHOSEN))));
    weft_plan *plan = planned(g, WEFT_OPTIONS(weft_plan_options, .pack = true, .pack_eagerly = true));
    assert_int_not_equal(weft_plan_find_port(plan, "stack")->layout, WEFT_FILE_LAYOUT);
    weft_session *session = started(plan, WEFT_TENSORS(TENSOR("stack", WEFT_F32, first_stack, EXPERTS, SIDE, SIDE)));
    ASSERT_OK(weft_session_read(session, "stack", 0, read, sizeof read, &error));
    for (size_t i = 0; i < sizeof read / sizeof(float); i++) REQUIRE(((float *)read)[i] == ((float *)first_stack)[i]);
    weft_session_free(session);
}

static weft_status open_and_stream(void *r, weft_error *error)
{
    weft_session *session = try_open_mixture(r, false, (weft_tracer){0}, error);
    weft_status status = session ? run_mixture(session, false, OFFLOADED, 3, 10, error) : error->code;
    weft_session_free(session);
    return status;
}

TEST(each_failure_while_experts_are_planned_and_streamed_is_survived)
{
    rig r;
    OPEN_RIG(&r, {0});
    assert_true(fail_each_device_call(&r, open_and_stream, &r) > 40);
    assert_true(fail_each_allocation_beside(&r, open_and_stream, &r) > 100);
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_batch_stays_with_its_experts_on_the_host),
        cmocka_unit_test(a_large_batch_streams_only_the_experts_in_use),
        cmocka_unit_test(a_stack_with_two_readers_travels_whole),
        cmocka_unit_test(a_trace_counts_what_travelled),
        cmocka_unit_test(a_packed_stack_reads_back_as_it_was_given),
        cmocka_unit_test(each_failure_while_experts_are_planned_and_streamed_is_survived),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
