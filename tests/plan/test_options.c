/* Options that make no sense are refused by name. */
#include "support/graphs.h"

#include <math.h>

static weft_error error;
static weft_device *first, *second, *stranger;

static int open_devices(void **state __attribute__((unused)))
{
    first = weft_device_open("cpu", NULL, NULL);
    second = weft_device_open("cpu", NULL, NULL);
    stranger = weft_device_open("cpu", NULL, NULL);
    return !first || !second || !stranger;
}

static int close_devices(void **state __attribute__((unused)))
{
    weft_device_release(first);
    weft_device_release(second);
    weft_device_release(stranger);
    return 0;
}

/* The first four rows of x, times a weight. */
static weft_plan *plan_product(const weft_plan_options *options)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 1, 8)));
    x = weft_slice(g, x, 0, weft_fixed(0), weft_fixed(4));
    weft_output(g, "y", weft_mul(g, x, weft_weight(g, "w", WEFT_F32, FIXED(4))));
    weft_plan *plan = weft_plan_new(g, options, &error);
    weft_graph_free(g);
    return plan;
}

#define ASSERT_REFUSED(code, words, ...)                                                                               \
    (plan_product(WEFT_OPTIONS(weft_plan_options, __VA_ARGS__)) ? FAIL("%s is accepted", #__VA_ARGS__)                 \
                                                                : ASSERT_ERROR(code, words))
#define BOTH(a, b) .devices = (weft_device *[]){a, b}, .device_count = 2

TEST(a_list_of_devices_has_each_once)
{
    ASSERT_REFUSED(WEFT_INVALID, "not both", .device = first, BOTH(first, second));
    ASSERT_REFUSED(WEFT_INVALID, "device 0 of the plan is NULL", .device_count = 1);
    ASSERT_REFUSED(WEFT_INVALID, "device 1 of the plan is NULL", BOTH(first, NULL));
    ASSERT_REFUSED(WEFT_INVALID, "cpu is in the plan's list twice", BOTH(first, first));
}

TEST(shares_are_numbers_and_not_all_zero)
{
    const double wrong[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_REFUSED(WEFT_INVALID, "negative or no number", BOTH(first, second), .shares = (double[]){wrong[i], 1});
    ASSERT_REFUSED(WEFT_INVALID, "share is zero", BOTH(first, second), .shares = (double[]){0, 1});
}

TEST(a_placement_names_a_weight_and_one_of_the_devices)
{
    ASSERT_REFUSED(WEFT_INVALID, "the placements are NULL", .placement_count = 1);
    ASSERT_REFUSED(WEFT_NOT_FOUND, "no weight or state 'x'", .placements = &(weft_placement){"x", NULL},
                   .placement_count = 1);
    ASSERT_REFUSED(WEFT_INVALID, "not one of the plan's devices", BOTH(first, second),
                   .placements = &(weft_placement){"w", stranger}, .placement_count = 1);
}

TEST(symbols_exist_and_their_ranges_leave_a_run_possible)
{
    ASSERT_REFUSED(WEFT_NOT_FOUND, "no symbol 'm' to offload by", .offload_symbol = "m", .offload_rows = 2);
    ASSERT_REFUSED(WEFT_INVALID, "it ends outside the axis, within the plan's ranges",
                   .ranges = &(weft_symbol_range){"n", 1, 3}, .range_count = 1);
}

TEST(a_plan_follows_only_one_with_its_devices)
{
    weft_plan *alone = plan_product(NULL);
    ASSERT_MADE(alone);
    ASSERT_REFUSED(WEFT_INVALID, "other layers or other devices", BOTH(first, second), .like = alone);
    weft_plan_free(alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_devices_has_each_once),
        cmocka_unit_test(shares_are_numbers_and_not_all_zero),
        cmocka_unit_test(a_placement_names_a_weight_and_one_of_the_devices),
        cmocka_unit_test(symbols_exist_and_their_ranges_leave_a_run_possible),
        cmocka_unit_test(a_plan_follows_only_one_with_its_devices),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
