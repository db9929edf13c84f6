/* Buffers, on every device in the registry. */
#include "support/test.h"

#include <weft/device.h>

#define DEVICE_TEST(name)                                                                                              \
    static void name##_on(weft_device *device, const weft_device_info *info);                                          \
    TEST(name)                                                                                                         \
    {                                                                                                                  \
        on_each_device(name##_on);                                                                                     \
    }                                                                                                                  \
    static void name##_on(weft_device *device, const weft_device_info *info __attribute__((unused)))

static weft_error error;

static void on_each_device(void (*test)(weft_device *, const weft_device_info *))
{
    REQUIRE(weft_device_count() > 0);
    for (size_t i = 0; i < weft_device_count(); i++) {
        weft_device_info info = {.size = sizeof info};
        ASSERT_OK(weft_device_describe(i, &info, &error));
        weft_device *device = weft_device_open(info.name, NULL, &error);
        ASSERT_MADE(device);
        test(device, &info);
        weft_device_release(device);
    }
}

static weft_buffer *buffer_of(weft_device *device, uint64_t bytes)
{
    weft_buffer *buffer = weft_buffer_new(device, bytes, &error);
    ASSERT_MADE(buffer);
    assert_int_equal(weft_buffer_bytes(buffer), bytes);
    return buffer;
}

static void assert_holds(weft_buffer *buffer, uint64_t offset, const char *expected, size_t bytes)
{
    char actual[32];
    ASSERT_OK(weft_buffer_read(buffer, offset, actual, bytes, &error));
    assert_memory_equal(actual, expected, bytes);
}

DEVICE_TEST(new_buffers_are_zeroed_even_in_reused_memory)
{
    const uint64_t sizes[] = {8, 8, 4097, 4097, 5 << 20, 5 << 20};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        weft_buffer *buffer = buffer_of(device, sizes[i]);
        assert_holds(buffer, 0, "\0\0\0\0", 4);
        assert_holds(buffer, sizes[i] - 4, "\0\0\0\0", 4);
        ASSERT_OK(weft_buffer_fill(buffer, 0, 0xaa, sizes[i], &error));
        weft_buffer_release(buffer);
    }
}

DEVICE_TEST(ranges_are_written_filled_and_copied)
{
    weft_buffer *a = buffer_of(device, 12), *b = buffer_of(device, 6);
    ASSERT_OK(weft_buffer_write(a, 1, "shuttle", 7, &error));
    ASSERT_OK(weft_buffer_fill(a, 4, '-', 2, &error));
    ASSERT_OK(weft_buffer_copy(a, 8, a, 5, 3, &error));
    assert_holds(a, 0, "\0shu--le-le\0", 12);
    ASSERT_OK(weft_buffer_copy(b, 2, a, 1, 4, &error));
    assert_holds(b, 0, "\0\0shu-", 6);
    weft_buffer_release(a);
    weft_buffer_release(b);
}

DEVICE_TEST(a_range_outside_a_buffer_changes_nothing)
{
    const uint64_t ranges[][2] = {{0, 9}, {8, 1}, {9, 0}, {UINT64_MAX, 2}, {2, UINT64_MAX}, {1ULL << 63, 1ULL << 63}};
    weft_buffer *small = buffer_of(device, 8), *large = buffer_of(device, 64);
    char bytes[16] = "0123456789";
    ASSERT_OK(weft_buffer_write(small, 0, "original", 8, &error));
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        uint64_t offset = ranges[i][0], count = ranges[i][1];
        ASSERT_FAILS(weft_buffer_write(small, offset, bytes, count, &error), WEFT_INVALID, "buffer");
        ASSERT_FAILS(weft_buffer_read(small, offset, bytes, count, &error), WEFT_INVALID, "buffer");
        ASSERT_FAILS(weft_buffer_fill(small, offset, 1, count, &error), WEFT_INVALID, "buffer");
        ASSERT_FAILS(weft_buffer_copy(small, offset, large, 0, count, &error), WEFT_INVALID, "buffer");
        ASSERT_FAILS(weft_buffer_copy(large, 0, small, offset, count, &error), WEFT_INVALID, "buffer");
    }
    ASSERT_FAILS(weft_buffer_copy(small, 3, small, 0, 4, &error), WEFT_INVALID, "");
    ASSERT_FAILS(weft_buffer_copy(small, 0, small, 3, 4, &error), WEFT_INVALID, "");
    assert_holds(small, 0, "original", 8);
    assert_string_equal(bytes, "0123456789");
    weft_buffer_release(small);
    weft_buffer_release(large);
}

DEVICE_TEST(empty_buffers_and_ranges_are_allowed)
{
    weft_buffer *empty = buffer_of(device, 0), *other = buffer_of(device, 8);
    ASSERT_OK(weft_buffer_write(empty, 0, NULL, 0, &error));
    ASSERT_OK(weft_buffer_read(other, 8, NULL, 0, &error));
    ASSERT_OK(weft_buffer_fill(empty, 0, 1, 0, &error));
    ASSERT_OK(weft_buffer_copy(other, 8, empty, 0, 0, &error));
    weft_buffer_release(empty);
    weft_buffer_release(other);
}

DEVICE_TEST(buffers_belong_to_one_handle)
{
    weft_device *second = weft_device_open(info->name, NULL, &error);
    ASSERT_MADE(second);
    weft_buffer *ours = buffer_of(device, 8), *theirs = buffer_of(second, 8);
    ASSERT_FAILS(weft_buffer_copy(ours, 0, theirs, 0, 8, &error), WEFT_INVALID, "device");
    weft_device_release(second);
    assert_ptr_equal(weft_buffer_retain(theirs), theirs);
    weft_buffer_release(theirs);
    ASSERT_OK(weft_buffer_write(theirs, 0, "retained", 8, &error));
    assert_holds(theirs, 0, "retained", 8);
    weft_buffer_release(theirs);
    weft_buffer_release(ours);
    weft_buffer_release(NULL);
}

DEVICE_TEST(imported_memory_is_shared_and_stays_the_callers)
{
    _Alignas(64) char memory[8] = "warp";
    weft_buffer *buffer = weft_buffer_import(device, memory, sizeof memory, &error);
    if (!info->host_memory) {
        assert_null(buffer);
        ASSERT_ERROR(WEFT_UNSUPPORTED, "");
        return;
    }
    ASSERT_MADE(buffer);
    assert_holds(buffer, 0, "warp", 4);
    ASSERT_OK(weft_buffer_write(buffer, 1, "eft", 3, &error));
    weft_buffer_release(buffer);
    assert_string_equal(memory, "weft");
}

DEVICE_TEST(memory_that_cannot_be_had_is_an_error)
{
    const uint64_t sizes[] = {1ULL << 60, 1ULL << 63, UINT64_MAX - 4096, UINT64_MAX};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        assert_null(weft_buffer_new(device, sizes[i], &error));
        ASSERT_ERROR(WEFT_NO_MEMORY, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_buffers_are_zeroed_even_in_reused_memory),
        cmocka_unit_test(ranges_are_written_filled_and_copied),
        cmocka_unit_test(a_range_outside_a_buffer_changes_nothing),
        cmocka_unit_test(empty_buffers_and_ranges_are_allowed),
        cmocka_unit_test(buffers_belong_to_one_handle),
        cmocka_unit_test(imported_memory_is_shared_and_stays_the_callers),
        cmocka_unit_test(memory_that_cannot_be_had_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
