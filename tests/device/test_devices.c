/* The registry, and opening devices. */
#include "support/allocations.h"
#include "support/graphs.h"

TEST(the_registry_describes_each_device_and_lists_the_cpu)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    int cpus = 0;
    for (size_t i = 0; i < weft_device_count(); i++) {
        ASSERT_OK(weft_device_describe(i, &info, &error));
        assert_true(info.name[0] && info.description[0]);
        assert_in_range(info.memory_free, 1, info.memory_total);
        assert_true(info.largest_buffer > 0);
        assert_int_equal(__builtin_popcountll(info.alignment), 1);
        cpus += strcmp(info.name, "cpu") == 0 && info.kind == WEFT_DEVICE_CPU && info.host_memory;
    }
    assert_int_equal(cpus, 1);
    ASSERT_FAILS(weft_device_describe(weft_device_count(), &info, &error), WEFT_NOT_FOUND, "device");
}

TEST(kinds_have_names)
{
    const char *const names[] = {"cpu", "gpu", "accelerator", "remote"};
    for (int kind = 0; kind < 4; kind++) assert_string_equal(weft_device_kind_name(kind), names[kind]);
    assert_non_null(weft_device_kind_name(99));
}

TEST(an_older_callers_info_is_not_overrun)
{
    weft_error error;
    weft_device *device = weft_device_open(NULL, NULL, &error);
    ASSERT_MADE(device);
    weft_device_info info = {.size = offsetof(weft_device_info, memory_free), .memory_free = 77};
    ASSERT_OK(weft_device_query(device, &info, &error));
    assert_string_equal(info.name, "cpu");
    ASSERT_OK(weft_device_describe(0, &info, &error));
    assert_int_equal(info.memory_free, 77);
    assert_int_equal(info.size, offsetof(weft_device_info, memory_free));
    info.size = 0;
    ASSERT_FAILS(weft_device_describe(0, &info, &error), WEFT_INVALID, "size");
    weft_device_release(device);
}

TEST(an_older_callers_options_take_defaults)
{
    weft_error error;
    weft_device_options options = {.size = offsetof(weft_device_options, kernels), .kernels = "never read"};
    weft_device *device = weft_device_open("cpu", &options, &error);
    ASSERT_MADE(device);
    weft_device_release(device);
    options.size = 0;
    assert_null(weft_device_open("cpu", &options, &error));
    ASSERT_ERROR(WEFT_INVALID, "size");
}

TEST(an_unknown_name_lists_the_known_ones)
{
    weft_error error;
    assert_null(weft_device_open("abacus:0", NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "abacus:0");
    ASSERT_ERROR(WEFT_NOT_FOUND, "cpu");
    assert_null(weft_device_open("", NULL, NULL));
}

TEST(kernels_are_chosen_by_option_then_by_environment)
{
    weft_error error;
    assert_null(weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .kernels = "abacus"), &error));
    ASSERT_ERROR(error.code, "abacus");
    ASSERT_ERROR(error.code, "portable");

    setenv("WEFT_CPU_KERNELS", "slide-rule", 1);
    weft_device *by_environment = weft_device_open("cpu", NULL, &error);
    weft_device *by_option = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .kernels = "portable"), NULL);
    unsetenv("WEFT_CPU_KERNELS");
    assert_null(by_environment);
    ASSERT_ERROR(error.code, "slide-rule");
    assert_non_null(by_option);
    weft_device_release(by_option);
}

static weft_status open_device_with_buffers(weft_error *error)
{
    static _Alignas(64) char memory[64];
    weft_pool *pool = weft_pool_new(2, error);
    weft_device *device = pool ? weft_device_open(NULL, WEFT_OPTIONS(weft_device_options, .pool = pool), error) : NULL;
    weft_buffer *own = device ? weft_buffer_new(device, 100, error) : NULL;
    weft_buffer *imported = own ? weft_buffer_import(device, memory, sizeof memory, error) : NULL;
    /* Each of these is kept alive by the next. */
    weft_pool_release(pool);
    weft_device_release(device);
    weft_status status = imported ? weft_buffer_copy(own, 0, imported, 0, sizeof memory, error) : error->code;
    weft_buffer_release(own);
    weft_buffer_release(imported);
    return status;
}

TEST(no_failed_allocation_leaks)
{
    fail_each_allocation(open_device_with_buffers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_registry_describes_each_device_and_lists_the_cpu),
        cmocka_unit_test(kinds_have_names),
        cmocka_unit_test(an_older_callers_info_is_not_overrun),
        cmocka_unit_test(an_older_callers_options_take_defaults),
        cmocka_unit_test(an_unknown_name_lists_the_known_ones),
        cmocka_unit_test(kernels_are_chosen_by_option_then_by_environment),
        cmocka_unit_test(no_failed_allocation_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
