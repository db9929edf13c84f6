/* What happens when NVIDIA's driver, or the host's memory, fails. */
#include "fixtures.h"

#include "support/transfers.h"

enum { ILLEGAL_ADDRESS = 700, OUT_OF_MEMORY = 2 }; /* as cuda.h has them */

static cuda_stand_in *stand_in;
static bool closes_before_failure;

/* Opens two cards, uploads, launches, records, replays, copies between them, and closes. A run that fails is tried
 * again, and must then be right unless the card is lost. Gives the first failure. */
static weft_status use_two_cards(weft_error *error)
{
    weft_device *devices[2] = {weft_device_open("cuda:0", NULL, error)};
    if (devices[0]) devices[1] = weft_device_open("cuda:1", NULL, error);
    weft_session *session = devices[1] ? open_network(devices, 2, error) : NULL;
    weft_status status = session ? WEFT_OK : error->code;
    for (int32_t run = 0; status == WEFT_OK && run < 2; run++) status = run_network(session, 5, run, error);
    for (int32_t run = 0; session && status != WEFT_OK && run < 2; run++) {
        weft_error again = {0};
        if (run_network(session, 5, 9 + run, &again) != WEFT_OK &&
            !(status == WEFT_DEVICE_LOST && again.code == status))
            FAIL("after \"%s\", a run gave \"%s\"", error->message, again.message);
    }
    closes_before_failure = stand_in->calls_until_failure > 0;
    weft_session_free(session);
    weft_device_release(devices[0]);
    weft_device_release(devices[1]);
    assert_all_released(stand_in);
    return status;
}

TEST(a_card_that_fails_its_check_is_tried_again)
{
    weft_error error;
    stand_in->failing_call = "cuLaunchKernel";
    ASSERT_FAILS(use_two_cards(&error), WEFT_NO_MEMORY, "cuda:0");
    stand_in->failing_call = NULL;
    ASSERT_OK(use_two_cards(&error));
}

TEST(any_call_may_fail_and_nothing_leaks)
{
    start_counting_allocations();
    for (long call = 1;; call++) {
        weft_error error = {0};
        stand_in->calls_until_failure = call;
        weft_status status = use_two_cards(&error);
        if (stand_in->calls_until_failure > 0) {
            REQUIRE(status == WEFT_OK && call > 100);
            break;
        }
        if (closes_before_failure) continue; /* and closing has nobody to tell */
        if (status == WEFT_OK || status != error.code || !strstr(error.message, "cuda:") ||
            !strstr(error.message, "memory"))
            FAIL("call %ld, %s, gave %d: %s", call, stand_in->failed_call, (int)status, error.message);
    }
    stand_in->calls_until_failure = 0;
    stop_counting_allocations();
}

TEST(any_host_allocation_may_fail_and_nothing_leaks)
{
    fail_each_allocation(use_two_cards);
}

TEST(any_call_of_any_transfer_may_fail)
{
    assert_true(fail_each_transfer((transferring){"cuda:0", true}, &stand_in->calls_until_failure) > 20);
    assert_all_released(stand_in);
}

TEST(a_card_that_faults_stays_lost_until_it_is_opened_again)
{
    weft_error error;
    weft_device *device = open_cuda("cuda:0", NULL);
    weft_session *session = open_network(&device, 1, &error);
    ASSERT_MADE(session);
    stand_in->failure = ILLEGAL_ADDRESS;
    stand_in->failing_call = "cuLaunchKernel";
    ASSERT_FAILS(run_network(session, 1, 0, &error), WEFT_DEVICE_LOST, "CUDA error 700");
    stand_in->failing_call = NULL;
    stand_in->failure = OUT_OF_MEMORY;
    long kernels = stand_in->kernels;
    ASSERT_FAILS(run_network(session, 1, 0, &error), WEFT_DEVICE_LOST, "CUDA error 700");
    assert_int_equal(stand_in->kernels, kernels);
    weft_session_free(session);
    weft_device_release(device);
    ASSERT_OK(use_two_cards(&error));
}

TEST(a_bad_setting_is_named)
{
    weft_error error;
    REQUIRE(!weft_device_open("cuda:0", WEFT_OPTIONS(weft_device_options, .settings = "architecture=9"), &error));
    ASSERT_ERROR(WEFT_INVALID, "architecture");
    assert_all_released(stand_in);
}

int main(void)
{
    stand_in = load_stand_in("90:1,86:1");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_that_fails_its_check_is_tried_again),
        cmocka_unit_test(any_call_may_fail_and_nothing_leaks),
        cmocka_unit_test(any_host_allocation_may_fail_and_nothing_leaks),
        cmocka_unit_test(any_call_of_any_transfer_may_fail),
        cmocka_unit_test(a_card_that_faults_stays_lost_until_it_is_opened_again),
        cmocka_unit_test(a_bad_setting_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
