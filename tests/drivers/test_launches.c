/* Launches on a real OpenCL runtime: their order, their threads, their failures and their bits. */
#include "fixtures.h"

#include "support/allocations.h"

#include <pthread.h>
#include <signal.h>

enum { LAUNCHES = 300, THREADS = 3 };

static void on_signal(int number)
{
    (void)number;
}

/* It comes first, since the runtime starts once. */
TEST(the_programs_signal_handlers_stay_its_own)
{
    weft_error error;
    REQUIRE(signal(SIGINT, on_signal) != SIG_ERR && signal(SIGTERM, SIG_DFL) != SIG_ERR);
    weft_device *device = open_opencl("opencl", "cache=0");
    counter *own = counter_new(device, 1, 1);
    ASSERT_OK(await(device, counter_launch(own, 1), &error));
    counter_free(own);
    weft_device_release(device);
    assert_true(signal(SIGINT, SIG_DFL) == on_signal);
    assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

TEST(a_grid_may_be_larger_than_one_dispatch)
{
    enum { LENGTH = 32768 * 128 + 5 };
    weft_error error;
    weft_device *device = open_opencl("opencl", NULL);
    counter *own = counter_new(device, LENGTH + 1, 1);
    ASSERT_OK(await(device, counter_launch(own, LENGTH), &error));
    static int32_t totals[LENGTH + 1];
    ASSERT_OK(weft_buffer_read(own->totals, 0, totals, sizeof totals, &error));
    for (int i = 0; i <= LENGTH; i++) REQUIRE(totals[i] == (i < LENGTH));
    counter_free(own);
    weft_device_release(device);
}

/* Queues everything before it awaits anything. Each launch adds what the write before it left. */
static void *count_up(void *argument)
{
    counter *own = argument;
    weft_device *device = own->device;
    int32_t steps[LAUNCHES];
    weft_ticket tickets[2 * LAUNCHES] = {0};
    for (int i = 0; i < LAUNCHES; i++) {
        steps[i] = i;
        device->calls.write(device->handle, weft_address_of(own->step, 0), &steps[i], sizeof *steps, &tickets[i], NULL);
        tickets[LAUNCHES + i] = counter_launch(own, i % 2 + 1);
    }
    bool succeeded = true;
    for (int i = 2 * LAUNCHES; i-- > 0;) succeeded &= await(device, tickets[i], NULL) == WEFT_OK;
    return succeeded ? own : NULL;
}

TEST(threads_keep_many_launches_in_flight_and_in_order)
{
    weft_device *device = open_opencl("opencl", NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, count_up, counter_new(device, 2, 1)) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *own = NULL;
        REQUIRE(pthread_join(threads[i], &own) == 0 && own);
        assert_int_equal(counter_total(own, 0), LAUNCHES * (LAUNCHES - 1) / 2);
        assert_int_equal(counter_total(own, 1), LAUNCHES * LAUNCHES / 4);
        counter_free(own);
    }
    weft_device_release(device);
}

TEST(a_cancelled_run_ends_early_and_the_next_is_whole)
{
    enum { STEPS = 20000, LENGTH = 1 << 20 };
    weft_error error;
    weft_device *device = open_opencl("opencl", NULL);
    counter *own = counter_new(device, LENGTH, STEPS);
    weft_ticket first = counter_launch(own, LENGTH), second = counter_launch(own, 1);
    device->calls.cancel(device->handle, own->program, 1);
    ASSERT_FAILS(await(device, first, &error), WEFT_CANCELLED, "cancelled");
    ASSERT_OK(await(device, second, &error));
    assert_in_range(counter_total(own, 1), 0, STEPS - 1);
    assert_int_equal(counter_total(own, 0), counter_total(own, 1) + STEPS);
    counter_free(own);
    weft_device_release(device);
}

TEST(each_step_is_timed)
{
    weft_error error;
    weft_device *device = open_opencl("opencl", NULL);
    double seconds[] = {-1, -1, -1};
    counter *own = counter_new(device, 100, 2);
    own->step_seconds = seconds;
    ASSERT_OK(await(device, counter_launch(own, 100), &error));
    assert_true(seconds[0] > 0 && seconds[1] > 0 && seconds[2] == -1);
    counter_free(own);
    weft_device_release(device);
}

enum { TOKENS = 9, WIDTH = 40, TABLE_ROWS = 600 };

/* Looks up "tokens", and attends from each over the whole table. */
static weft_session *attending(weft_device *device)
{
    static float table[TABLE_ROWS][WIDTH];
    static int32_t ranges[TOKENS][3];
    test_random random = {1};
    for (int i = 0; i < TABLE_ROWS * WIDTH; i++) table[i / WIDTH][i % WIDTH] = random_float(&random);
    for (int i = 0; i < TOKENS; i++) ranges[i][2] = TABLE_ROWS;
    weft_graph *g = weft_graph_new();
    weft_value rows = weft_weight(g, "table", WEFT_F32, FIXED(TABLE_ROWS, WIDTH));
    weft_value cache = weft_reshape(g, rows, FIXED(TABLE_ROWS, 1, WIDTH));
    weft_value x = weft_gather_rows(g, rows, weft_input(g, "tokens", WEFT_I32, FIXED(TOKENS, 1)));
    x = weft_attention(g, x, cache, cache, weft_weight(g, "ranges", WEFT_I32, FIXED(TOKENS, 3)), NULL);
    weft_output(g, "y", weft_softmax(g, weft_linear(g, x, rows), -1));
    return started(planned(g, WEFT_OPTIONS(weft_plan_options, .device = device)),
                   WEFT_TENSORS(TENSOR("table", WEFT_F32, table, TABLE_ROWS, WIDTH),
                                TENSOR("ranges", WEFT_I32, ranges, TOKENS, 3)));
}

TEST(runs_allocate_nothing_and_give_the_same_bits_after_a_bad_index)
{
    weft_error error;
    weft_device_release(open_opencl("opencl", NULL));
    start_counting_allocations();
    weft_device *device = open_opencl("opencl", NULL);
    weft_session *session = attending(device);
    long allocations = allocations_made();
    int32_t tokens[TOKENS] = {5, 599, 0, 17, 4, 4, 300, 1, 2};
    weft_tensors inputs = WEFT_TENSORS(TENSOR("tokens", WEFT_I32, tokens, TOKENS, 1));
    static float first[TOKENS * TABLE_ROWS], again[TOKENS * TABLE_ROWS];
    ASSERT_OK(weft_run(session, inputs, WEFT_TENSORS(OUTPUT("y", first)), &error));
    for (int i = 0; i < 5; i++) {
        tokens[3] = TABLE_ROWS;
        ASSERT_FAILS(weft_run(session, inputs, WEFT_NO_TENSORS, &error), WEFT_INVALID,
                     "gather_rows: index 600, at position 3, is outside an axis of 600");
        tokens[3] = 17;
        ASSERT_OK(weft_run(session, inputs, WEFT_TENSORS(OUTPUT("y", again)), &error));
        assert_memory_equal(first, again, sizeof first);
    }
    assert_int_equal(allocations_made(), allocations);
    weft_session_free(session);
    weft_device_release(device);
    stop_counting_allocations();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_signal_handlers_stay_its_own),
        cmocka_unit_test(a_grid_may_be_larger_than_one_dispatch),
        cmocka_unit_test(threads_keep_many_launches_in_flight_and_in_order),
        cmocka_unit_test(a_cancelled_run_ends_early_and_the_next_is_whole),
        cmocka_unit_test(each_step_is_timed),
        cmocka_unit_test(runs_allocate_nothing_and_give_the_same_bits_after_a_bad_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
