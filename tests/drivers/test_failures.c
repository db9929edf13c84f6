/* What happens when a mock GPU fails or stalls. */
#include "fixtures.h"

#include "support/child.h"
#include "support/scratch.h"
#include "support/transfers.h"

#include <unistd.h>

static mock_opencl *mock;

/* Opens, builds, uploads, launches in several pieces, reads and closes. */
static weft_status use_a_card(weft_error *error)
{
    float table[4][2] = {{0}}, y[2];
    int32_t index[1] = {0};
    weft_graph *g = weft_graph_new();
    weft_value x =
        weft_gather_rows(g, weft_weight(g, "table", WEFT_F32, FIXED(4, 2)), weft_input(g, "index", WEFT_I32, FIXED(1)));
    for (int i = 0; i < 130; i++) x = weft_relu(g, x);
    weft_output(g, "y", x);
    weft_device *device = weft_device_open("opencl:0", NULL, error);
    weft_plan *plan = device ? weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .device = device), error) : NULL;
    weft_session *session = weft_session_new(plan, WEFT_TENSORS(TENSOR("table", WEFT_F32, table, 4, 2)), error);
    weft_status status = session ? weft_run(session, WEFT_TENSORS(TENSOR("index", WEFT_I32, index, 1)),
                                            WEFT_TENSORS(OUTPUT("y", y)), error)
                                 : error->code;
    weft_session_free(session);
    weft_plan_free(plan);
    weft_device_release(device);
    weft_graph_free(g);
    assert_int_equal(mock->live_objects, 0);
    return status;
}

static int list_and_use(long call)
{
    weft_error error = {0};
    weft_driver_info driver = {.size = sizeof driver};
    mock->calls_until_failure = call;
    ASSERT_OK(weft_driver_find("opencl", &driver, &error));
    bool has_failed = mock->calls_until_failure <= 0;
    mock->calls_until_failure = 0;
    /* Only the first call speaks for every device. */
    REQUIRE(call == 1 ? driver.problem && !driver.device_count : driver.device_count >= 2 - (size_t)has_failed);
    weft_status status = use_a_card(&error);
    REQUIRE(status == WEFT_OK || (has_failed && status == error.code && error.message[0]));
    return has_failed;
}

/* A process lists its devices once, so this comes before anything has. */
TEST(a_question_that_fails_while_devices_are_listed_costs_at_most_one)
{
    long call = 1;
    while (run_in_child(list_and_use, call)) call++;
    assert_true(call > 50);
}

/* The work goes on without a kernel's limits, and without the cache. */
static bool can_do_without(const char *call, bool is_cached)
{
    bool loads = strcmp(call, "clCreateProgramWithBinary") == 0 || strcmp(call, "clBuildProgram") == 0 ||
                 strcmp(call, "clCreateKernel") == 0;
    return strcmp(call, "clGetKernelWorkGroupInfo") == 0 || strcmp(call, "clGetProgramInfo") == 0 ||
           (is_cached && loads);
}

/* Unless `is_cached`, each turn has an empty cache, and the turns end where the launches begin. */
static void fail_each_opencl_call(bool is_cached)
{
    start_counting_allocations();
    for (long call = 1;; call++) {
        weft_error error = {0};
        char folder[32];
        snprintf(folder, sizeof folder, "cache %ld", call);
        if (!is_cached) REQUIRE(setenv("XDG_CACHE_HOME", scratch_path(folder), 1) == 0);
        mock->calls_until_failure = call;
        weft_status status = use_a_card(&error);
        if (mock->calls_until_failure > 0) {
            REQUIRE(status == WEFT_OK && call > 500);
            break;
        }
        if (can_do_without(mock->failed_call, is_cached) ? status != WEFT_OK
                                                         : status != error.code || !strstr(error.message, "opencl:0"))
            FAIL("call %ld, %s, gave %d: %s", call, mock->failed_call, (int)status, error.message);
        if (!is_cached && strcmp(mock->failed_call, "clSetKernelArg") == 0) break;
    }
    mock->calls_until_failure = 0;
    stop_counting_allocations();
}

TEST(any_call_may_fail_and_nothing_leaks)
{
    fail_each_opencl_call(false);
    fail_each_opencl_call(true);
    weft_device_info info = {.size = sizeof info};
    assert_true(weft_device_find("opencl:0", &info, NULL) == WEFT_OK && info.memory_free == MOCK_CARD_BYTES);
}

TEST(any_call_of_any_transfer_may_fail)
{
    assert_true(fail_each_transfer((transferring){"opencl:0", false}, &mock->calls_until_failure) > 15);
    assert_int_equal(mock->live_objects, 0);
}

TEST(any_host_allocation_may_fail_and_nothing_leaks)
{
    fail_each_allocation(use_a_card);
}

TEST(a_failed_build_quotes_the_compiler)
{
    weft_error error;
    mock->failing_call = "clBuildProgram";
    ASSERT_FAILS(use_a_card(&error), WEFT_UNSUPPORTED, "(OpenCL error -11): error: no registers left");
    ASSERT_ERROR(WEFT_UNSUPPORTED, ": map_kernel: ");
    mock->failing_call = NULL;
    mock->kernel_group_limit = 4;
    ASSERT_FAILS(use_a_card(&error), WEFT_UNSUPPORTED, "even in groups of 8");
    mock->kernel_group_limit = 0;
}

TEST(a_refused_launch_fails_only_its_own_ticket)
{
    enum { FAILURES = 20 };
    weft_error error;
    weft_device *device = open_opencl("opencl:0", NULL);
    counter *own = counter_new(device, 1, 1);
    weft_ticket tickets[FAILURES];
    mock->failing_call = "clEnqueueNDRangeKernel";
    for (int i = 0; i < FAILURES; i++) tickets[i] = counter_launch(own, 1);
    ASSERT_OK(weft_buffer_fill(own->totals, 0, 0, 4, &error));
    mock->failing_call = NULL;
    ASSERT_OK(await(device, counter_launch(own, 1), &error));
    for (int i = 0; i < FAILURES; i++)
        ASSERT_FAILS(await(device, tickets[i], &error), WEFT_NO_MEMORY, "cannot launch a kernel");
    ASSERT_FAILS(await(device, tickets[0] + 1000, &error), WEFT_INVALID, "never gave ticket");
    counter_free(own);
    weft_device_release(device);
}

TEST(a_device_that_fails_at_work_stays_lost)
{
    weft_error error;
    weft_device *device = open_opencl("opencl:0", NULL);
    counter *own = counter_new(device, 1, 1);
    mock->failing_call = "clFinish";
    ASSERT_FAILS(await(device, counter_launch(own, 1), &error), WEFT_DEVICE_LOST, "failed while it ran");
    mock->failing_call = NULL;
    long dispatches = mock->dispatches;
    ASSERT_FAILS(await(device, counter_launch(own, 1), &error), WEFT_DEVICE_LOST, "failed while it ran");
    ASSERT_FAILS(weft_buffer_fill(own->totals, 0, 0, 4, &error), WEFT_DEVICE_LOST, "lost");
    assert_int_equal(mock->dispatches, dispatches);
    counter_free(own);
    weft_device_release(device);
    assert_int_equal(mock->live_objects, 0);
}

/* Gives how many dispatches of a long run reached the device before a cancel stopped it. */
static long cancel_while_stalled(int64_t length)
{
    weft_error error;
    weft_device *device = open_opencl("opencl:0", NULL);
    counter *own = counter_new(device, length, 5000);
    mock->dispatches = 0;
    mock->stalled = true;
    weft_ticket ticket = counter_launch(own, length);
    while (!mock->waiters) usleep(1000);
    /* None of this waits for the queue. */
    weft_buffer *other = weft_buffer_new(device, 4, &error);
    ASSERT_MADE(other);
    ASSERT_OK(device->calls.write_aside(device->handle, weft_address_of(other, 0), "four", 4, &error));
    weft_buffer_release(other);
    device->calls.cancel(device->handle, own->program, own->runs);
    mock->stalled = false;
    ASSERT_FAILS(await(device, ticket, &error), WEFT_CANCELLED, "cancelled");
    counter_free(own);
    weft_device_release(device);
    return mock->dispatches;
}

TEST(a_busy_device_holds_only_two_pieces_and_still_takes_writes_aside)
{
    const int64_t one_dispatch = 32768 * MOCK_CARD_GROUP;
    assert_int_equal(cancel_while_stalled(1), 2 * 64);
    /* A step this large is a piece by itself. */
    assert_int_equal(cancel_while_stalled(200 * one_dispatch), 2 * 200);
}

/* A device that has passed is not tried again, so this must be the first in this process to open one. */
TEST(a_card_that_computes_nothing_steps_aside)
{
    weft_error error;
    REQUIRE(unsetenv("WEFT_SELF_CHECK") == 0);
    ASSERT_FAILS(use_a_card(&error), WEFT_UNSUPPORTED, "opencl:0 failed its self-check, at a copy into F16");
    REQUIRE(setenv("WEFT_SELF_CHECK", "0", 1) == 0);
}

int main(void)
{
    mock = load_mock();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_question_that_fails_while_devices_are_listed_costs_at_most_one),
        cmocka_unit_test(a_card_that_computes_nothing_steps_aside),
        cmocka_unit_test(any_call_may_fail_and_nothing_leaks),
        cmocka_unit_test(any_host_allocation_may_fail_and_nothing_leaks),
        cmocka_unit_test(any_call_of_any_transfer_may_fail),
        cmocka_unit_test(a_failed_build_quotes_the_compiler),
        cmocka_unit_test(a_refused_launch_fails_only_its_own_ticket),
        cmocka_unit_test(a_device_that_fails_at_work_stays_lost),
        cmocka_unit_test(a_busy_device_holds_only_two_pieces_and_still_takes_writes_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
