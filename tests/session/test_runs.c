/* A run's inputs, outputs and symbols, and the state that lasts between runs. */
#include "fixtures.h"

static weft_error error;

TEST(state_starts_as_zeros_and_lasts)
{
    weft_session *session = tally_session(NULL);
    float y[4];
    ASSERT_OK(run_vector(session, (float[]){1, 2}, 2, y, 4, &error));
    ASSERT_FLOATS(y, 1, 20, 0, 0);
    /* State is written though no output is asked for. */
    float x[] = {3, 3, 3};
    ASSERT_OK(weft_run(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 3)), WEFT_NO_TENSORS, &error));
    ASSERT_OK(weft_session_read(session, "y", 0, y, sizeof y, &error));
    ASSERT_FLOATS(y, 4, 50, 300, 0);
    weft_session_free(session);
    weft_session_free(NULL);
}

TEST(a_refused_run_names_the_cause_and_changes_nothing)
{
    float x[8] = {1, 1, 1, 1}, y[4], narrow[3];
    const weft_tensor good = TENSOR("x", WEFT_F32, x, 4), out = OUTPUT("y", y);
    const struct {
        weft_tensors inputs, outputs;
        const char *words;
    } cases[] = {
        {WEFT_NO_TENSORS, WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS(good, good), WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS(good, TENSOR("extra", WEFT_F32, x, 4)), WEFT_TENSORS(out), "extra"},
        {WEFT_TENSORS(good, TENSOR("total", WEFT_F32, x, 4)), WEFT_TENSORS(out), "total"},
        {WEFT_TENSORS(good, TENSOR(NULL, WEFT_F32, x, 4)), WEFT_TENSORS(out), "input"},
        {WEFT_TENSORS(TENSOR("x", WEFT_I32, x, 4)), WEFT_TENSORS(out), "I32"},
        {WEFT_TENSORS(TENSOR("x", 99, x, 4)), WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 2, 2)), WEFT_TENSORS(out), "[2, 2]"},
        {WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 5)), WEFT_TENSORS(out), "5"},
        {WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 0)), WEFT_TENSORS(out), "0"},
        {WEFT_TENSORS(TENSOR("x", WEFT_F32, x, -1)), WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS(TENSOR("x", WEFT_F32, narrow, 4)), WEFT_TENSORS(out), "bytes"},
        {WEFT_TENSORS({.name = "x", .rank = 1, .shape = {4}, .bytes = 16}), WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS({.name = "x", .rank = 70, .data = x, .bytes = 16}), WEFT_TENSORS(out), "x"},
        {WEFT_TENSORS(good), WEFT_TENSORS(OUTPUT("y", narrow)), "bytes"},
        {WEFT_TENSORS(good), WEFT_TENSORS(OUTPUT("z", y)), "z"},
        {WEFT_TENSORS(good), WEFT_TENSORS(OUTPUT("gain", y)), "gain"},
        {WEFT_TENSORS(good), WEFT_TENSORS(OUTPUT(NULL, y)), "output"},
    };
    weft_session *session = tally_session(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        weft_ticket ticket;
        weft_status status = weft_run(session, cases[i].inputs, cases[i].outputs, &error);
        if ((status != WEFT_INVALID && status != WEFT_NOT_FOUND) || !strstr(error.message, cases[i].words))
            FAIL("case %zu gives %d: %s", i, status, error.message);
        assert_int_equal(weft_submit(session, cases[i].inputs, cases[i].outputs, &ticket, NULL), status);
    }
    const float *total = tally_ones(session);
    ASSERT_FLOATS(total, 1, 10, 100, 1000);
    weft_session_free(session);
}

/* "y" is a + b, both [rows, 2]; "wide" is [rows, 2 * extra]. */
static weft_session *pair_session(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim rows = weft_symbol(g, "rows", 0, 3), extra = weft_symbol(g, "extra", 1, 5);
    weft_shape shape = WEFT_SHAPE(rows, weft_fixed(2));
    weft_output(g, "y", weft_add(g, weft_input(g, "a", WEFT_F32, shape), weft_input(g, "b", WEFT_F32, shape)));
    weft_output(g, "wide", weft_full(g, WEFT_I64, WEFT_SHAPE(rows, weft_dim_add(g, extra, extra)), 7));
    return started(planned(g, NULL), WEFT_NO_TENSORS);
}

TEST(symbols_come_from_inputs_or_from_the_caller)
{
    weft_session *session = pair_session();
    float a[] = {1, 2, 3, 4, 5, 6};
    weft_tensors inputs = WEFT_TENSORS(TENSOR("b", WEFT_F32, a, 2, 2), TENSOR("a", WEFT_F32, a, 2, 2));
    weft_tensor wide = {.name = "wide"};
    ASSERT_FAILS(weft_run(session, inputs, WEFT_NO_TENSORS, &error), WEFT_INVALID, "extra");
    ASSERT_OK(weft_session_set_symbol(session, "extra", 3, &error));
    ASSERT_FAILS(weft_session_set_symbol(session, "extra", 6, &error), WEFT_INVALID, "extra");
    ASSERT_FAILS(weft_session_set_symbol(session, "extra", 0, &error), WEFT_INVALID, "extra");
    ASSERT_FAILS(weft_session_set_symbol(session, "other", 1, &error), WEFT_NOT_FOUND, "other");

    ASSERT_OK(weft_run(session, inputs, (weft_tensors){&wide, 1}, &error));
    assert_true(wide.type == WEFT_I64 && wide.rank == 2 && wide.shape[0] == 2 && wide.shape[1] == 6 && !wide.data);
    inputs.items[0].shape[0] = 3;
    ASSERT_FAILS(weft_run(session, inputs, WEFT_NO_TENSORS, &error), WEFT_INVALID, "rows");
    weft_session_free(session);
}

TEST(outputs_fill_only_their_own_bytes_and_may_overlay_an_input)
{
    weft_session *session = pair_session();
    ASSERT_OK(weft_session_set_symbol(session, "extra", 1, &error));
    float a[] = {1, 2, 3, 4, 5, 6};
    weft_tensors inputs = WEFT_TENSORS(TENSOR("a", WEFT_F32, a, 2, 2), TENSOR("b", WEFT_F32, a, 2, 2));
    ASSERT_OK(weft_run(session, inputs, WEFT_TENSORS(OUTPUT("y", a)), &error));
    ASSERT_FLOATS(a, 2, 4, 6, 8, 5, 6);

    inputs.items[1].column_major = true;
    ASSERT_FAILS(weft_run(session, inputs, WEFT_NO_TENSORS, &error), WEFT_INVALID, "major");
    ASSERT_OK(weft_run(session, WEFT_TENSORS({"a", .rank = 2, .shape = {0, 2}}, {"b", .rank = 2, .shape = {0, 2}}),
                       WEFT_TENSORS(OUTPUT("y", a)), &error));
    ASSERT_FLOATS(a, 2, 4, 6, 8, 5, 6);
    weft_session_free(session);
}

TEST(an_input_axis_may_be_an_expression)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 1, 3);
    weft_output(g, "y", weft_relu(g, weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_dim_add(g, n, n)))));
    weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
    float x[] = {-1, 2, -3, 4}, y[6];
    ASSERT_OK(weft_session_set_symbol(session, "n", 2, &error));
    ASSERT_FAILS(run_vector(session, x, 2, y, 6, &error), WEFT_INVALID, "x");
    ASSERT_OK(run_vector(session, x, 4, y, 6, &error));
    ASSERT_FLOATS(y, 0, 2, 0, 4);
    weft_session_free(session);
}

TEST(a_bad_index_is_named_and_the_session_goes_on)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(2));
    weft_output(g, "y", weft_gather_rows(g, x, weft_cast(g, x, WEFT_I32)));
    weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
    float y[2];
    ASSERT_FAILS(run_vector(session, (float[]){0, 4711}, 2, y, 2, &error), WEFT_INVALID, "4711");
    ASSERT_OK(run_vector(session, (float[]){1, 0}, 2, y, 2, &error));
    ASSERT_FLOATS(y, 0, 1);
    weft_session_free(session);
}

TEST(state_is_read_written_copied_and_cleared_by_range)
{
    weft_session *session = tally_session(NULL);
    ASSERT_OK(weft_session_write(session, "total", 0, (float[]){5, 6, 7}, 12, &error));
    ASSERT_OK(weft_session_copy(session, "total", 8, 0, 8, &error));
    ASSERT_OK(weft_session_clear(session, "total", 4, 4, &error));

    float read[4];
    ASSERT_FAILS(weft_session_copy(session, "total", 4, 0, 8, &error), WEFT_INVALID, "");
    ASSERT_FAILS(weft_session_copy(session, "total", 12, 0, 8, &error), WEFT_INVALID, "total");
    ASSERT_FAILS(weft_session_copy(session, "total", 0, 12, 8, &error), WEFT_INVALID, "total");
    ASSERT_FAILS(weft_session_write(session, "total", 4, read, 16, &error), WEFT_INVALID, "total");
    ASSERT_FAILS(weft_session_clear(session, "total", UINT64_MAX, 2, &error), WEFT_INVALID, "total");
    ASSERT_FAILS(weft_session_read(session, "y", 16, read, 1, &error), WEFT_INVALID, "y");
    ASSERT_FAILS(weft_session_read(session, "sum", 0, read, 4, &error), WEFT_NOT_FOUND, "sum");
    ASSERT_FAILS(weft_session_write(session, "gain", 0, read, 4, &error), WEFT_INVALID, "gain");
    ASSERT_FAILS(weft_session_clear(session, "gain", 0, 4, &error), WEFT_INVALID, "gain");
    ASSERT_FAILS(weft_session_copy(session, "gain", 0, 4, 4, &error), WEFT_INVALID, "gain");

    ASSERT_OK(weft_session_read(session, "gain", 4, read, 8, &error));
    ASSERT_FLOATS(read, 10, 100);
    const float *total = tally_ones(session);
    ASSERT_FLOATS(total, 6, 10, 105, 1006);
    weft_session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_starts_as_zeros_and_lasts),
        cmocka_unit_test(a_refused_run_names_the_cause_and_changes_nothing),
        cmocka_unit_test(symbols_come_from_inputs_or_from_the_caller),
        cmocka_unit_test(outputs_fill_only_their_own_bytes_and_may_overlay_an_input),
        cmocka_unit_test(an_input_axis_may_be_an_expression),
        cmocka_unit_test(a_bad_index_is_named_and_the_session_goes_on),
        cmocka_unit_test(state_is_read_written_copied_and_cleared_by_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
