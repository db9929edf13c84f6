/* Ports in the caller's buffers, and sessions that share state or scratch. */
#include "fixtures.h"

#include "support/allocations.h"

static weft_error error;

static weft_buffer *buffer_holding(weft_device *device, uint64_t offset, const float values[4])
{
    weft_buffer *buffer = weft_buffer_new(device, offset + 16, &error);
    ASSERT_MADE(buffer);
    ASSERT_OK(weft_buffer_write(buffer, offset, values, 16, &error));
    return buffer;
}

static uint64_t alignment_of(weft_device *device)
{
    weft_device_info info = {.size = sizeof info};
    ASSERT_OK(weft_device_query(device, &info, &error));
    return info.alignment;
}

TEST(every_port_may_lie_in_the_callers_buffers)
{
    weft_plan *plan = planned(tally_graph(), NULL);
    weft_device *device = weft_plan_device(plan, 0);
    uint64_t offset = 3 * alignment_of(device);
    weft_named_binding bindings[] = {
        {"x", {buffer_holding(device, offset, (float[]){1, 2, 3, 4}), .offset = offset}},
        {"gain", {.buffer = buffer_holding(device, 0, (float[]){2, 2, 2, 2})}},
        {"total", {buffer_holding(device, offset, (float[]){10, 10, 10, 10}), .offset = offset}},
        {"y", {buffer_holding(device, offset, (float[]){0, 0, 0, 0}), .offset = offset}},
    };
    weft_session *session =
        weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .bindings = bindings, .binding_count = 4), &error);
    ASSERT_MADE(session);
    for (int i = 0; i < 4; i++) weft_buffer_release(bindings[i].binding.buffer);

    ASSERT_OK(weft_session_set_symbol(session, "n", 3, &error));
    ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, &error));
    float y[4];
    ASSERT_OK(weft_buffer_read(bindings[3].binding.buffer, offset, y, sizeof y, &error));
    ASSERT_FLOATS(y, 12, 14, 16, 10);
    weft_session_free(session);
    weft_plan_free(plan);
}

TEST(ports_move_between_runs)
{
    weft_plan *plan = planned(tally_graph(), NULL);
    weft_buffer *buffer = buffer_holding(weft_plan_device(plan, 0), 0, (float[]){5, 5, 5, 5});
    weft_session *session = started(plan, tally_weights());
    const float *y = tally_ones(session);
    weft_binding own;
    ASSERT_OK(weft_session_binding(session, "total", &own, &error));
    weft_buffer_retain(own.buffer);

    ASSERT_OK(weft_session_bind(session, "total", (weft_binding){.buffer = buffer}, &error));
    tally_ones(session);
    ASSERT_FLOATS(y, 6, 15, 105, 1005);
    ASSERT_OK(weft_session_bind(session, "total", own, &error));
    ASSERT_OK(weft_session_bind(session, "gain", (weft_binding){.buffer = buffer}, &error));
    weft_buffer_release(own.buffer);
    weft_buffer_release(buffer);
    /* Binding a port to where it is must not free that buffer on the way. */
    ASSERT_OK(weft_session_bind(session, "gain", (weft_binding){.buffer = buffer}, &error));
    tally_ones(session);
    ASSERT_FLOATS(y, 7, 25, 205, 2005);
    weft_session_free(session);
}

TEST(a_wrong_binding_is_refused_and_the_old_one_stays)
{
    weft_plan *plan = planned(tally_graph(), NULL);
    weft_device *device = weft_plan_device(plan, 0), *other = weft_device_open(NULL, NULL, NULL);
    uint64_t step = alignment_of(device);
    weft_buffer *buffer = weft_buffer_new(device, step + 15, NULL), *foreign = weft_buffer_new(other, 16, NULL);
    const struct {
        weft_named_binding named;
        weft_status code;
        const char *words;
    } cases[] = {
        {{"total", {.buffer = NULL}}, WEFT_INVALID, "total"},
        {{"total", {.buffer = foreign}}, WEFT_INVALID, "device"},
        {{"total", {buffer, .offset = 1}}, WEFT_INVALID, "total"},
        {{"total", {buffer, .offset = step}}, WEFT_INVALID, "total"},
        {{"total", {buffer, .offset = -step}}, WEFT_INVALID, "total"},
        {{"gain", {buffer, .layout = 1}}, WEFT_INVALID, "layout"},
        {{"sum", {.buffer = buffer}}, WEFT_NOT_FOUND, "sum"},
    };
    weft_session *session = weft_session_new(plan, tally_weights(), &error);
    ASSERT_MADE(session);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const weft_named_binding *named = &cases[i].named;
        ASSERT_FAILS(weft_session_bind(session, named->name, named->binding, &error), cases[i].code, cases[i].words);
        weft_session_options options = {sizeof options, tally_weights(), named, .binding_count = 1};
        assert_null(weft_session_open(plan, &options, &error));
        ASSERT_ERROR(cases[i].code, cases[i].words);
    }
    const float *y = tally_ones(session);
    ASSERT_FLOATS(y, 1, 10, 100, 1000);
    weft_session_free(session);
    weft_buffer_release(buffer);
    weft_buffer_release(foreign);
    weft_device_release(other);
    weft_plan_free(plan);
}

TEST(sessions_share_state_only_when_bound_to_it)
{
    weft_plan *plan = planned(tally_graph(), NULL);
    weft_session *first = weft_session_new(plan, tally_weights(), &error);
    weft_named_binding total = {.name = "total"};
    ASSERT_OK(weft_session_binding(first, "total", &total.binding, &error));
    weft_session *sharing = weft_session_open(
        plan, WEFT_OPTIONS(weft_session_options, .weights_from = first, .bindings = &total, .binding_count = 1),
        &error);
    weft_session *apart = weft_session_open(
        plan, WEFT_OPTIONS(weft_session_options, .weights_from = first, .scratch_from = first), &error);
    ASSERT_MADE(sharing && apart);
    weft_plan_free(plan);

    assert_true(tally_ones(first)[3] == 1000);
    assert_true(tally_ones(sharing)[3] == 2000);
    assert_true(tally_ones(apart)[3] == 1000);
    weft_session_free(first);
    assert_true(tally_ones(sharing)[3] == 3000);
    assert_true(tally_ones(apart)[3] == 2000);
    weft_session_free(sharing);
    weft_session_free(apart);
}

static weft_plan *sum_plan(int64_t length, weft_device *device)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_broadcast(g, weft_input(g, "x", WEFT_F32, FIXED(1)), FIXED(length));
    weft_output(g, "y", weft_reduce(g, WEFT_SUM, weft_add(g, x, weft_full(g, WEFT_F32, FIXED(length), 1)), 0));
    return planned(g, WEFT_OPTIONS(weft_plan_options, .device = device));
}

/* A buffer's handle is a host allocation, so a session that borrows its scratch makes fewer. */
static long allocations_to_open(weft_plan *plan, const weft_session *lender, int64_t length)
{
    long before = allocations_made();
    weft_session *session = weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .scratch_from = lender), &error);
    long made = allocations_made() - before;
    ASSERT_MADE(session);
    float y;
    ASSERT_OK(run_vector(session, (float[]){1}, 1, &y, 1, &error));
    assert_true(y == 2 * (float)length);
    weft_session_free(session);
    return made;
}

TEST(scratch_is_shared_only_if_it_is_large_enough_and_on_the_device)
{
    start_counting_allocations();
    weft_plan *plan = sum_plan(4096, NULL);
    weft_device *device = weft_plan_device(plan, 0);
    weft_session *lender = started(plan, WEFT_NO_TENSORS);
    const int64_t lengths[] = {64, 1 << 20, 64};
    for (int i = 0; i < 3; i++) {
        plan = sum_plan(lengths[i], i < 2 ? device : NULL);
        bool fewer = allocations_to_open(plan, lender, lengths[i]) < allocations_to_open(plan, NULL, lengths[i]);
        assert_int_equal(fewer, i == 0);
        weft_plan_free(plan);
    }
    weft_session_free(lender);
    stop_counting_allocations();
}

TEST(one_sessions_output_may_be_anothers_input)
{
    weft_plan *plan = planned(tally_graph(), NULL);
    weft_session *first = weft_session_new(plan, tally_weights(), &error), *second = started(plan, tally_weights());
    weft_binding between;
    ASSERT_OK(weft_session_binding(first, "y", &between, &error));
    ASSERT_OK(weft_session_bind(second, "x", between, &error));
    ASSERT_OK(weft_session_set_symbol(second, "n", 4, &error));
    tally_ones(first);
    float y[4];
    for (int run = 0; run < 2; run++)
        ASSERT_OK(weft_run(second, WEFT_NO_TENSORS, WEFT_TENSORS(OUTPUT("y", y)), &error));
    ASSERT_FLOATS(y, 2, 200, 20000, 2000000);
    weft_session_free(first);
    weft_session_free(second);
}

TEST(a_bound_input_is_never_overwritten)
{
    weft_graph *g = weft_graph_new();
    weft_output(g, "y", weft_scale(g, weft_relu(g, weft_scale(g, weft_input(g, "x", WEFT_F32, FIXED(4)), 3)), 2));
    weft_plan *plan = planned(g, NULL);
    weft_buffer *buffer = buffer_holding(weft_plan_device(plan, 0), 0, (float[]){1, -2, 3, -4});
    weft_session *session = started(plan, WEFT_NO_TENSORS);
    ASSERT_OK(weft_session_bind(session, "x", (weft_binding){.buffer = buffer}, &error));
    float y[4];
    for (int run = 0; run < 2; run++)
        ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_TENSORS(OUTPUT("y", y)), &error));
    ASSERT_FLOATS(y, 6, 0, 18, 0);
    weft_buffer_release(buffer);
    weft_session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_port_may_lie_in_the_callers_buffers),
        cmocka_unit_test(ports_move_between_runs),
        cmocka_unit_test(a_wrong_binding_is_refused_and_the_old_one_stays),
        cmocka_unit_test(sessions_share_state_only_when_bound_to_it),
        cmocka_unit_test(scratch_is_shared_only_if_it_is_large_enough_and_on_the_device),
        cmocka_unit_test(one_sessions_output_may_be_anothers_input),
        cmocka_unit_test(a_bound_input_is_never_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
