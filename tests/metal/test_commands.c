/* Metal's command buffers: their pieces, cancelling between them, and whatever may fail. */
#include "fixtures.h"

#include "support/transfers.h"

#include <unistd.h>

static weft_status run_chain(weft_session *session, weft_error *error)
{
    float x = 1, y = 0;
    return run_vector(session, &x, 1, &y, 1, error);
}

static const char *device_in_use = "metal:0";

/* Opens, builds, loads a weight, runs in several pieces, reads and closes. */
static weft_status use_a_device(weft_error *error)
{
    float weight[1] = {0};
    weft_graph *g = weft_graph_new();
    weft_value x = weft_add(g, weft_input(g, "x", WEFT_F32, FIXED(1)), weft_weight(g, "w", WEFT_F32, FIXED(1)));
    for (int i = 0; i < 130; i++) x = weft_relu(g, x);
    weft_output(g, "y", x);
    weft_device *device = weft_device_open(device_in_use, NULL, error);
    weft_plan *plan = device ? weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .device = device), error) : NULL;
    weft_session *session = weft_session_new(plan, WEFT_TENSORS(TENSOR("w", WEFT_F32, weight, 1)), error);
    weft_status status = session ? run_chain(session, error) : error->code;
    weft_session_free(session);
    weft_plan_free(plan);
    weft_device_release(device);
    weft_graph_free(g);
    check_nothing_is_held(NULL);
    return status;
}

/* Gives how many of the failures were survived. */
static int fail_each_message(const char *name)
{
    device_in_use = name;
    for (int call = 1, survived = 0;; call++) {
        weft_error error = {0};
        metal->calls_until_failure = call;
        weft_status status = use_a_device(&error);
        if (metal->calls_until_failure > 0) {
            REQUIRE(status == WEFT_OK && call > 20);
            metal->calls_until_failure = 0;
            return survived;
        }
        if (status == WEFT_OK) survived++;
        else if (status != error.code || !strstr(error.message, name))
            FAIL("call %d gave %d: %s", call, (int)status, error.message);
    }
}

TEST(any_message_may_fail_and_nothing_leaks)
{
    start_counting_allocations();
    assert_int_equal(fail_each_message("metal:1"), 0);
    /* A weight that cannot be imported is copied. */
    assert_int_equal(fail_each_message("metal:0"), 1);
    stop_counting_allocations();
}

TEST(any_host_allocation_may_fail_and_nothing_leaks)
{
    fail_each_allocation(use_a_device);
}

TEST(any_message_of_any_transfer_may_fail)
{
    assert_true(fail_each_transfer((transferring){"metal:0", true}, &metal->calls_until_failure) >= 5);
    assert_true(fail_each_transfer((transferring){"metal:1", true}, &metal->calls_until_failure) > 30);
}

TEST(a_failed_build_quotes_the_compiler)
{
    weft_error error;
    metal->failing_selector = "newLibraryWithSource:options:error:";
    ASSERT_FAILS(use_a_device(&error), WEFT_UNSUPPORTED,
                 "metal:0: map_kernel: cannot compile it: map.h:7:3: error: no registers left");
    assert_null(strstr(error.message, "here"));
    metal->failing_selector = "newComputePipelineStateWithFunction:error:";
    ASSERT_FAILS(use_a_device(&error), WEFT_UNSUPPORTED, "cannot make its pipeline: Compute function exceeds");
    metal->failing_selector = NULL;
}

TEST(a_kernel_is_built_again_for_the_groups_that_it_can_run)
{
    weft_error error;
    metal->group_limit = 48;
    ASSERT_OK(use_a_device(&error));
    assert_int_equal(metal->group_size, 32);
    metal->group_limit = 4;
    ASSERT_FAILS(use_a_device(&error), WEFT_UNSUPPORTED, "even in groups of 8");
    metal->group_limit = 0;
}

/* Runs once with each command buffer failing with Metal's `code`, and gives the outcome of a later run. */
static weft_status run_after_failure(long code, weft_status expected, const char *words)
{
    weft_error error;
    weft_device *device = open_metal("metal:0");
    weft_session *session = open_chain(device, 500);
    metal->failing_selector = "commit";
    metal->command_error = code;
    metal->commits = 0;
    ASSERT_FAILS(run_chain(session, &error), expected, words);
    assert_int_equal(metal->commits, 2);
    metal->failing_selector = NULL;
    weft_status status = run_chain(session, &error);
    weft_session_free(session);
    weft_device_release(device);
    return status;
}

TEST(a_command_buffer_that_fails_loses_the_device_unless_it_lacked_memory)
{
    assert_int_equal(
        run_after_failure(2, WEFT_DEVICE_LOST, "metal:0 failed while it ran: Caused GPU trouble (Metal error 2)"),
        WEFT_DEVICE_LOST);
    assert_int_equal(run_after_failure(8, WEFT_NO_MEMORY, "out of memory: metal:0: Caused GPU trouble"), WEFT_OK);
}

TEST(a_cancel_ends_a_run_between_command_buffers)
{
    weft_error error;
    float x[1] = {1}, y[1];
    weft_device *device = open_metal("metal:0");
    weft_session *session = open_chain(device, 1000);
    weft_ticket ticket = 0;
    metal->commits = metal->dispatches = 0;
    metal->stalled = true;
    ASSERT_OK(
        weft_submit(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 1)), WEFT_TENSORS(OUTPUT("y", y)), &ticket, &error));
    while (!metal->waiters) usleep(1000);
    weft_cancel(session);
    metal->stalled = false;
    ASSERT_FAILS(weft_wait(session, ticket, &error), WEFT_CANCELLED, "cancelled");
    assert_int_equal(metal->commits, 2);
    assert_int_equal(metal->dispatches, 2 * 64);

    /* Nothing builds up from run to run. */
    long objects = metal->live_objects;
    ASSERT_OK(run_chain(session, &error));
    assert_int_equal(metal->commits, 2 + 16);
    assert_int_equal(metal->dispatches, 2 * 64 + 1000);
    assert_int_equal(metal->live_objects, objects);
    weft_session_free(session);
    weft_device_release(device);
}

int main(void)
{
    start_metal(false);
    const struct CMUnitTest tests[] = {
        METAL_TEST(any_message_may_fail_and_nothing_leaks),
        METAL_TEST(any_host_allocation_may_fail_and_nothing_leaks),
        METAL_TEST(any_message_of_any_transfer_may_fail),
        METAL_TEST(a_failed_build_quotes_the_compiler),
        METAL_TEST(a_kernel_is_built_again_for_the_groups_that_it_can_run),
        METAL_TEST(a_command_buffer_that_fails_loses_the_device_unless_it_lacked_memory),
        METAL_TEST(a_cancel_ends_a_run_between_command_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
