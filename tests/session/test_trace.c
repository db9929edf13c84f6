/* What a tracer is told, against counts made by hand. */
#include "fixtures.h"
#include "support/allocations.h"

#include <weft/trace.h>

typedef struct journal {
    weft_event events[64];
    size_t count;
} journal;

static void note(void *user, const weft_event *event)
{
    journal *log = user;
    REQUIRE(log->count < 64);
    log->events[log->count++] = *event;
}

static weft_session *traced(weft_plan *plan, weft_tensors weights, journal *log, weft_error *error)
{
    weft_session *session =
        weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .weights = weights, .tracer = {note, log}), error);
    weft_plan_free(plan);
    return session;
}

static const weft_event *find_step(const journal *log, weft_op op)
{
    for (size_t i = 0; i < log->count; i++)
        if (log->events[i].kind == WEFT_EVENT_STEP && log->events[i].op == op) return &log->events[i];
    FAIL("no step is a %s", weft_op_name(op));
}

TEST(steps_and_transfers_are_told_at_the_sizes_of_each_run)
{
    weft_error error;
    static uint8_t blocks[8 * 2 * 34];
    static float x[16 * 64], y[16 * 8];
    weft_graph *g = weft_graph_new();
    weft_value rows = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 0, 16), weft_fixed(64)));
    weft_value result = weft_silu(g, weft_linear(g, rows, weft_weight(g, "w", WEFT_Q8_0, FIXED(8, 64))));
    weft_output(g, "y", result);
    journal log = {0};
    weft_session *session = traced(planned(g, NULL), WEFT_TENSORS(TENSOR("w", WEFT_Q8_0, blocks, 8, 64)), &log, &error);
    ASSERT_MADE(session);
    for (int64_t n = 1; n <= 3; n++) {
        log.count = 0;
        ASSERT_OK(
            weft_run(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, n, 64)), WEFT_TENSORS(OUTPUT("y", y)), &error));
        assert_int_equal(log.count, 4);
        const weft_event *in = &log.events[0], *step = in + 1, *out = in + 2, *run = in + 3;
        assert_true(in->kind == WEFT_EVENT_TRANSFER && !in->from && in->bytes == (uint64_t)n * 256);
        assert_true(out->kind == WEFT_EVENT_TRANSFER && !out->device && out->bytes == (uint64_t)n * 32);
        assert_true(step->op == WEFT_OP_FUSED_LINEAR && step->type == WEFT_Q8_0 && step->node == result.node);
        assert_true(step->rank == 2 && step->shape[0] == n && step->shape[1] == 8);
        assert_string_equal(step->device, "cpu");
        assert_string_equal(step->port, "w");
        assert_int_equal(step->bytes, sizeof blocks + (uint64_t)n * (256 + 32));
        assert_int_equal(step->flops, 2 * n * 8 * 64);
        assert_true(run->kind == WEFT_EVENT_RUN && run->run == (uint64_t)n && step->run == run->run);
        assert_true(run->start <= in->start && in->start <= step->start && step->start <= out->start);
        assert_true(step->seconds > 0 && step->seconds < run->seconds);
    }
    ASSERT_OK(weft_run(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 0, 64)), WEFT_NO_TENSORS, &error));
    assert_true(log.count == 6 && log.events[4].bytes == 0 && log.events[4].flops == 0);
    weft_session_free(session);
}

TEST(only_the_elements_that_are_touched_count_and_a_failed_run_is_not_told)
{
    weft_error error;
    static float table[100 * 8];
    int32_t indices[] = {5, 7, 9};
    weft_graph *g = weft_graph_new();
    weft_value at = weft_input(g, "at", WEFT_I32, FIXED(3)), whole = weft_weight(g, "table", WEFT_F32, FIXED(100, 8));
    weft_value first_row = weft_slice(g, whole, 0, weft_fixed(0), weft_fixed(1));
    weft_value sum = weft_add(g, weft_gather_rows(g, whole, at), first_row);
    weft_scatter_rows(g, weft_state(g, "kept", WEFT_F16, FIXED(100, 8)), sum, at);
    journal log = {0};
    weft_session *session =
        traced(planned(g, NULL), WEFT_TENSORS(TENSOR("table", WEFT_F32, table, 100, 8)), &log, &error);
    weft_tensors inputs = WEFT_TENSORS(TENSOR("at", WEFT_I32, indices, 3));
    ASSERT_OK(weft_run(session, inputs, WEFT_NO_TENSORS, &error));
    assert_int_equal(find_step(&log, WEFT_OP_GATHER_ROWS)->bytes, 96 + 12 + 96);
    assert_int_equal(find_step(&log, WEFT_OP_BINARY)->bytes, 96 + 32 + 96);
    assert_int_equal(find_step(&log, WEFT_OP_BINARY)->flops, 24);
    assert_int_equal(find_step(&log, WEFT_OP_SCATTER_ROWS)->bytes, 96 + 12 + 48);
    log.count = 0;
    indices[1] = 100;
    ASSERT_FAILS(weft_run(session, inputs, WEFT_NO_TENSORS, &error), WEFT_INVALID, "100");
    assert_int_equal(log.count, 0);
    weft_session_free(session);
}

enum { ROWS = 700 };

/* Causal attention of 4 heads on 2 key heads of width 8, with its ranges given column by column. */
static weft_graph *attention_graph(bool computes_ranges)
{
    weft_graph *g = weft_graph_new();
    weft_value ranges = weft_transpose(g, weft_input(g, "columns", WEFT_I32, FIXED(3, ROWS)), 0, 1);
    if (computes_ranges) ranges = weft_binary(g, WEFT_MAXIMUM, ranges, ranges);
    weft_value cache = weft_state(g, "cache", WEFT_F16, FIXED(5000, 2, 8));
    weft_output(g, "y", weft_attention(g, weft_full(g, WEFT_F32, FIXED(ROWS, 4, 8), 1), cache, cache, ranges, NULL));
    return g;
}

static weft_event trace_attention(bool computes_ranges, bool measurable)
{
    weft_error error;
    static int32_t columns[3 * ROWS];
    for (int row = 0; row < ROWS; row++) columns[2 * ROWS + row] = row + 1;
    journal log = {0};
    weft_plan *plan = planned(attention_graph(computes_ranges),
                              WEFT_OPTIONS(weft_plan_options, .measurable = measurable, .verify = true));
    weft_session *session = traced(plan, WEFT_NO_TENSORS, &log, &error);
    ASSERT_OK(weft_run(session, WEFT_TENSORS(TENSOR("columns", WEFT_I32, columns, 3, ROWS)), WEFT_NO_TENSORS, &error));
    weft_session_free(session);
    return *find_step(&log, WEFT_OP_ATTENTION);
}

TEST(attention_counts_the_positions_that_it_sees)
{
    const weft_event known[] = {trace_attention(false, false), trace_attention(true, true)};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(known[i].type, WEFT_F16);
        assert_int_equal(known[i].flops, ROWS * (ROWS + 1) / 2 * 4 * 2 * (8 + 8));
        assert_int_equal(known[i].bytes, 2 * ROWS * 4 * 8 * 4 + 2 * ROWS * 2 * 8 * 2);
    }
    weft_event hidden = trace_attention(true, false);
    assert_true(hidden.flops == 0 && hidden.bytes == 0);
}

TEST(a_measurable_plan_moves_no_step_to_another_device)
{
    weft_device *devices[] = {weft_device_open("cpu", NULL, NULL), weft_device_open("cpu", NULL, NULL)};
    weft_plan_options options = {.size = sizeof options, .devices = devices, .device_count = 2, .measurable = true};
    weft_plan *plan = planned(attention_graph(true), &options);
    size_t count = 0;
    for (const weft_stage *stage; (stage = weft_plan_stage(plan, 0, count)); count++)
        assert_ptr_equal(stage->device, devices[0]);
    assert_int_equal(count, 2);
    weft_plan_free(plan);
    for (int i = 0; i < 2; i++) weft_device_release(devices[i]);
}

static weft_status run_traced_tally(weft_error *error)
{
    float x[] = {1, 1}, y[4];
    journal log = {0};
    weft_graph *graph = tally_graph();
    weft_session *session = traced(weft_plan_new(graph, NULL, error), tally_weights(), &log, error);
    weft_graph_free(graph);
    if (!session) return error->code;
    long before = allocations_made();
    weft_status status = run_vector(session, x, 2, y, 4, error);
    assert_int_equal(allocations_made(), before);
    ASSERT_FLOATS(y, 1, 10, 0, 0);
    assert_true(log.count > 3);
    weft_session_free(session);
    return status;
}

TEST(a_traced_run_allocates_nothing_and_opening_survives_any_failed_allocation)
{
    fail_each_allocation(run_traced_tally);
}

TEST(submitted_runs_are_told_before_they_are_awaited)
{
    weft_error error;
    float x[] = {1};
    journal log = {0};
    weft_session *session = traced(planned(tally_graph(), NULL), tally_weights(), &log, &error);
    weft_ticket ticket = 0;
    ASSERT_OK(weft_submit(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 1)), WEFT_NO_TENSORS, &ticket, &error));
    ASSERT_OK(weft_wait(session, ticket, &error));
    assert_true(log.count && log.events[log.count - 1].kind == WEFT_EVENT_RUN && log.events[0].run == ticket);
    weft_session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_and_transfers_are_told_at_the_sizes_of_each_run),
        cmocka_unit_test(only_the_elements_that_are_touched_count_and_a_failed_run_is_not_told),
        cmocka_unit_test(attention_counts_the_positions_that_it_sees),
        cmocka_unit_test(a_measurable_plan_moves_no_step_to_another_device),
        cmocka_unit_test(a_traced_run_allocates_nothing_and_opening_survives_any_failed_allocation),
        cmocka_unit_test(submitted_runs_are_told_before_they_are_awaited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
