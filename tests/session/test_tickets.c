/* Runs in the background: their order, their depth, and cancelling them. */
#include "fixtures.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static weft_error error;

/* The lists are gone when this returns, as the contract allows. */
static weft_status submit(weft_session *session, float *x, int64_t count, float y[4], weft_ticket *ticket)
{
    weft_tensor input = {"x", WEFT_F32, 1, {count}, x, .bytes = (size_t)count * sizeof *x};
    weft_tensor output = {.name = "y", .data = y, .bytes = 4 * sizeof *y};
    weft_status status = weft_submit(session, (weft_tensors){&input, 1}, (weft_tensors){&output, 1}, ticket, &error);
    if (status == WEFT_OK) assert_int_equal(output.rank, 1);
    return status;
}

TEST(runs_happen_in_order_whatever_the_order_of_waiting)
{
    weft_session *session = tally_session(WEFT_OPTIONS(weft_plan_options, .depth = 3));
    for (int round = 0; round < 50; round++) {
        float x[3][4] = {{1}, {2, 2}, {3, 3, 3}}, y[3][4];
        weft_ticket tickets[3];
        for (int i = 0; i < 3; i++) ASSERT_OK(submit(session, x[i], i + 1, y[i], &tickets[i]));
        for (int i = 0; i < 3; i++) ASSERT_OK(weft_wait(session, tickets[(round + 2 * i) % 3], &error));
        ASSERT_FLOATS(y[0], 1, 0, 0, 0);
        ASSERT_FLOATS(y[1], 3, 20, 0, 0);
        ASSERT_FLOATS(y[2], 6, 50, 300, 0);
        ASSERT_OK(weft_session_clear(session, "total", 0, 16, &error));
    }
    weft_session_free(session);
}

TEST(depth_counts_tickets_that_are_not_awaited)
{
    weft_session *session = tally_session(WEFT_OPTIONS(weft_plan_options, .depth = 2));
    float x[] = {1}, y[3][4];
    weft_ticket first, second, third;
    ASSERT_OK(submit(session, x, 1, y[0], &first));
    ASSERT_OK(submit(session, x, 1, y[1], &second));
    ASSERT_FAILS(submit(session, x, 1, y[2], &third), WEFT_INVALID, "depth");
    ASSERT_OK(weft_wait(session, second, &error));
    ASSERT_FAILS(weft_wait(session, second, &error), WEFT_INVALID, "ticket");
    ASSERT_FAILS(weft_wait(session, second + 100, &error), WEFT_INVALID, "ticket");
    ASSERT_FAILS(weft_wait(session, 0, &error), WEFT_INVALID, "ticket");
    ASSERT_OK(submit(session, x, 1, y[2], &third));
    ASSERT_OK(weft_wait(session, third, &error));
    ASSERT_OK(weft_wait(session, first, &error));
    ASSERT_FLOATS(y[2], 3);
    weft_session_free(session);
}

TEST(other_calls_come_after_submitted_runs)
{
    weft_session *session = tally_session(NULL);
    float x[] = {1}, y[4], total[4];
    for (int round = 0; round < 50; round++) {
        weft_ticket ticket;
        ASSERT_OK(submit(session, x, 1, y, &ticket));
        if (round % 2) memcpy(total, tally_ones(session), sizeof total);
        else ASSERT_OK(weft_session_read(session, "total", 0, total, sizeof total, &error));
        ASSERT_FLOATS(total, 1.0F + (float)(round % 2));
        ASSERT_OK(weft_session_clear(session, "total", 0, 16, &error));
        ASSERT_OK(weft_wait(session, ticket, &error));
        ASSERT_FLOATS(y, 1);
    }
    weft_session_free(session);
}

TEST(each_run_keeps_its_own_symbols_and_its_own_failure)
{
    weft_graph *g = weft_graph_new();
    weft_value table = weft_arange(g, WEFT_F32, weft_symbol(g, "first", 0, 100), weft_fixed(4));
    weft_output(g, "y", weft_gather_rows(g, table, weft_cast(g, weft_input(g, "x", WEFT_F32, FIXED(1)), WEFT_I32)));
    weft_session *session = started(planned(g, WEFT_OPTIONS(weft_plan_options, .depth = 4)), WEFT_NO_TENSORS);
    float x[] = {1, 77, 88, 3}, y[4][4];
    weft_ticket tickets[4];
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(weft_session_set_symbol(session, "first", 10 * i, &error));
        ASSERT_OK(submit(session, &x[i], 1, y[i], &tickets[i]));
    }
    ASSERT_OK(weft_wait(session, tickets[3], &error));
    ASSERT_FAILS(weft_wait(session, tickets[1], &error), WEFT_INVALID, "77");
    ASSERT_OK(weft_wait(session, tickets[0], &error));
    ASSERT_FAILS(weft_wait(session, tickets[2], &error), WEFT_INVALID, "88");
    assert_true(y[0][0] == 1 && y[3][0] == 33);
    weft_session_free(session);
}

/* Gives x[0] as "y" after 5,000 products of square matrices: ages if "side" is 512, and a moment if it is 1. */
static weft_session *endless_session(weft_device *device, int64_t side_now)
{
    weft_graph *g = weft_graph_new();
    weft_dim side = weft_symbol(g, "side", 1, 512);
    weft_value ones = weft_full(g, WEFT_F32, WEFT_SHAPE(side, side), 1);
    weft_value y = weft_mul(g, ones, weft_input(g, "x", WEFT_F32, FIXED(1)));
    for (int i = 0; i < 5000; i++) y = weft_linear(g, y, ones);
    weft_output(g, "y", weft_view(g, y, weft_fixed(0), FIXED(1), FIXED(1)));
    weft_session *session =
        started(planned(g, WEFT_OPTIONS(weft_plan_options, .device = device, .depth = 2)), WEFT_NO_TENSORS);
    ASSERT_OK(weft_session_set_symbol(session, "side", side_now, &error));
    return session;
}

static void assert_runs_again(weft_session *session)
{
    float y;
    ASSERT_OK(weft_session_set_symbol(session, "side", 1, &error));
    ASSERT_OK(run_vector(session, (float[]){5}, 1, &y, 1, &error));
    assert_true(y == 5);
}

TEST(cancel_ends_running_and_waiting_runs_but_no_later_one)
{
    weft_session *session = endless_session(NULL, 512);
    float x[] = {0}, y[4];
    weft_ticket tickets[2];
    for (int i = 0; i < 2; i++) ASSERT_OK(submit(session, x, 1, y, &tickets[i]));
    weft_cancel(session);
    ASSERT_FAILS(weft_wait(session, tickets[0], &error), WEFT_CANCELLED, "cancel");
    assert_runs_again(session);
    ASSERT_FAILS(weft_wait(session, tickets[1], &error), WEFT_CANCELLED, "cancel");
    weft_cancel(session);
    assert_runs_again(session);
    weft_session_free(session);
}

static atomic_bool run_is_over;

static void *cancel_until_over(void *session)
{
    while (!run_is_over) {
        nanosleep(&(struct timespec){0, 5000000}, NULL);
        weft_cancel(session);
    }
    return NULL;
}

TEST(another_thread_can_cancel_a_blocking_run)
{
    weft_session *session = endless_session(NULL, 512);
    pthread_t canceller;
    REQUIRE(pthread_create(&canceller, NULL, cancel_until_over, session) == 0);
    float y;
    weft_status status = run_vector(session, (float[]){0}, 1, &y, 1, &error);
    run_is_over = true;
    pthread_join(canceller, NULL);
    assert_int_equal(status, WEFT_CANCELLED);
    assert_runs_again(session);
    weft_session_free(session);
}

TEST(freeing_a_session_ends_its_runs_and_spares_its_neighbours)
{
    weft_device *device = weft_device_open(NULL, NULL, NULL);
    weft_session *doomed = endless_session(device, 512), *neighbour = endless_session(device, 1);
    weft_device_release(device);
    float x[] = {0, 9}, y[2][4] = {{-1}};
    weft_ticket unawaited, ticket;
    ASSERT_OK(submit(doomed, &x[0], 1, y[0], &unawaited));
    ASSERT_OK(submit(neighbour, &x[1], 1, y[1], &ticket));
    weft_session_free(doomed);
    ASSERT_OK(weft_wait(neighbour, ticket, &error));
    assert_true(y[0][0] == -1 && y[1][0] == 9);
    weft_session_free(neighbour);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_happen_in_order_whatever_the_order_of_waiting),
        cmocka_unit_test(depth_counts_tickets_that_are_not_awaited),
        cmocka_unit_test(other_calls_come_after_submitted_runs),
        cmocka_unit_test(each_run_keeps_its_own_symbols_and_its_own_failure),
        cmocka_unit_test(cancel_ends_running_and_waiting_runs_but_no_later_one),
        cmocka_unit_test(another_thread_can_cancel_a_blocking_run),
        cmocka_unit_test(freeing_a_session_ends_its_runs_and_spares_its_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
