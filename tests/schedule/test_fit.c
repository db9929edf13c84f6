/* Which layers go where: by count, share, memory and name, and after another plan. */
#include "schedule/rig.h"

static void check_layers(const rig *r, const char *expected)
{
    weft_error error;
    weft_plan *plan = plan_tower(&r->options, &error);
    ASSERT_MADE(plan);
    assert_layers(plan, expected);
    weft_session *session = started(plan, tower_weights());
    ASSERT_OK(run_tower(session, MOST_ROWS, &error));
    weft_session_free(session);
}

TEST(counts_and_shares_give_the_devices_the_last_layers)
{
    rig r;
    OPEN_RIG(&r, {0}, {0});
    check_layers(&r, "00000000");
    r.options.device_layers = WEFT_NO_LAYERS;
    check_layers(&r, "22222222");
    r.options.device_layers = 4;
    check_layers(&r, "22220011");
    r.options.shares = (double[]){1, 3, 0};
    check_layers(&r, "22220111");
    r.options.device_layers = 0;
    check_layers(&r, "00111111");
    r.options.shares = (double[]){0, 1, 0};
    r.options.device_layers = 99;
    check_layers(&r, "11111111");
    close_rig(&r);
}

TEST(each_device_in_turn_takes_what_its_free_memory_holds)
{
    rig r;
    OPEN_RIG(&r, {.memory = 5 * WEIGHT_BYTES + WEIGHT_BYTES / 2}, {.memory = 4 * WEIGHT_BYTES});
    check_layers(&r, "22211000");
    close_rig(&r);
}

static uint64_t need_for(rig *r, int layers)
{
    weft_error error;
    weft_plan_options options = r->options;
    options.device_layers = layers;
    weft_plan *plan = plan_tower(&options, &error);
    ASSERT_MADE(plan);
    uint64_t bytes = total_bytes(plan, 0);
    weft_plan_free(plan);
    return bytes;
}

TEST(a_budget_is_used_to_the_byte_and_never_passed)
{
    rig r;
    OPEN_RIG(&r, {.alignment = 4096});
    for (int layers = 1; layers <= LAYERS; layers++) {
        uint64_t need = need_for(&r, layers);
        for (int missing = 0; missing <= 1; missing++) {
            weft_error error;
            weft_plan_options options = r.options;
            options.memory = (uint64_t[]){need - (uint64_t)missing, 0};
            weft_plan *plan = plan_tower(&options, &error);
            ASSERT_MADE(plan);
            char expected[LAYERS + 1] = {0};
            memcpy(expected, &"1111111100000000"[layers - missing], LAYERS);
            assert_layers(plan, expected);
            weft_session *session = started(plan, tower_weights());
            assert_true(r.mocks[0].counts.bytes <= options.memory[0]);
            weft_session_free(session);
        }
    }
    close_rig(&r);
}

TEST(a_plan_that_cannot_fit_says_what_is_missing_and_spoils_no_other)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0});
    r.options.memory = (uint64_t[]){need_for(&r, 5) - 1234, 0};
    r.options.device_layers = 5;
    assert_null(plan_tower(&r.options, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "mock:0 lacks 1234 bytes");
    r.options.device_layers = 1;
    check_layers(&r, "11111110");
    r.options.memory = (uint64_t[]){0, WEIGHT_BYTES};
    assert_null(plan_tower(&r.options, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "cpu lacks");
    close_rig(&r);
}

TEST(a_placement_overrides_the_layer_unless_no_buffer_holds_it)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0}, {.largest_buffer = ROW_BYTES}, {0});
    r.options.placements = (weft_placement[]){{"w2", NULL}, {"s3", r.devices[2]}, {"w5", r.devices[1]}};
    r.options.placement_count = 3;
    weft_plan *plan = plan_tower(&r.options, &error);
    ASSERT_MADE(plan);
    assert_ptr_equal(weft_plan_find_port(plan, "w1")->device, r.devices[0]);
    assert_ptr_equal(weft_plan_find_port(plan, "w2")->device, r.devices[3]);
    assert_ptr_equal(weft_plan_find_port(plan, "s3")->device, r.devices[2]);
    assert_ptr_equal(weft_plan_find_port(plan, "w5")->device, r.devices[2]);
    weft_plan_free(plan);
    check_layers(&r, "00000000");
    r.options.placements = &(weft_placement){"x", NULL};
    r.options.placement_count = 1;
    assert_null(plan_tower(&r.options, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "no weight or state 'x'");
    close_rig(&r);
}

TEST(a_plan_like_another_shares_its_weights_and_scratch)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0}, {0});
    weft_plan_options options = r.options;
    options.device_layers = 6;
    weft_plan *first = plan_tower(&options, &error);
    ASSERT_MADE(first);
    r.options.like = first;
    weft_plan *second = plan_tower(&r.options, &error);
    ASSERT_MADE(second);
    assert_layers(second, "22000111");
    weft_session *lender = weft_session_new(first, tower_weights(), &error);
    ASSERT_MADE(lender);
    uint64_t before[] = {r.mocks[0].counts.bytes, r.mocks[1].counts.bytes};
    weft_session *borrower = weft_session_open(
        second, WEFT_OPTIONS(weft_session_options, .weights_from = lender, .scratch_from = lender), &error);
    ASSERT_MADE(borrower);
    /* Three layers' state each, and on the last device the output. */
    assert_int_equal(r.mocks[0].counts.bytes - before[0], 3 * MOST_ROWS * ROW_BYTES);
    assert_int_equal(r.mocks[1].counts.bytes - before[1], 4 * MOST_ROWS * ROW_BYTES);
    ASSERT_OK(run_tower(lender, 3, &error));
    weft_session_free(lender);
    ASSERT_OK(run_tower(borrower, 5, &error));
    weft_session_free(borrower);

    r.options.devices = (weft_device *[]){r.devices[1], r.devices[0], r.devices[2]};
    assert_null(plan_tower(&r.options, &error));
    ASSERT_ERROR(WEFT_INVALID, "other devices");
    weft_plan_free(first);
    weft_plan_free(second);
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_and_shares_give_the_devices_the_last_layers),
        cmocka_unit_test(each_device_in_turn_takes_what_its_free_memory_holds),
        cmocka_unit_test(a_budget_is_used_to_the_byte_and_never_passed),
        cmocka_unit_test(a_plan_that_cannot_fit_says_what_is_missing_and_spoils_no_other),
        cmocka_unit_test(a_placement_overrides_the_layer_unless_no_buffer_holds_it),
        cmocka_unit_test(a_plan_like_another_shares_its_weights_and_scratch),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
