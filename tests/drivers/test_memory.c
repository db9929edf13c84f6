/* Buffers and imports on a real OpenCL runtime. */
#include "fixtures.h"

#include "base/mapping.h"
#include "support/scratch.h"

static const char *const both_memories[] = {"", "separate_memory=1"};

TEST(buffers_start_as_zeros_and_move_any_range)
{
    for (int i = 0; i < 4; i++) {
        weft_error error;
        weft_device *device = open_opencl("opencl", both_memories[i % 2]);
        uint8_t expected[1001] = {0}, actual[sizeof expected];
        weft_buffer *buffer = weft_buffer_new(device, sizeof expected, &error);
        ASSERT_MADE(buffer);
        ASSERT_OK(weft_buffer_write(buffer, 3, memcpy(expected + 3, "eleven bytes", 11), 11, &error));
        ASSERT_OK(weft_buffer_fill(buffer, 9, 0xa5, 7, &error));
        memset(expected + 9, 0xa5, 7);
        ASSERT_OK(weft_buffer_fill(buffer, 100, 0x17, 64, &error));
        memset(expected + 100, 0x17, 64);
        ASSERT_OK(weft_buffer_copy(buffer, 986, buffer, 1, 15, &error));
        memcpy(expected + 986, expected + 1, 15);
        ASSERT_OK(device->calls.write_aside(device->handle, weft_address_of(buffer, 501), "aside", 5, &error));
        memcpy(expected + 501, "aside", 5); /* NOLINT(bugprone-not-null-terminated-result): bytes, not a string */
        ASSERT_OK(weft_buffer_read(buffer, 0, actual, sizeof actual, &error));
        assert_memory_equal(actual, expected, sizeof expected);
        /* The next buffer may get this memory. */
        ASSERT_OK(weft_buffer_fill(buffer, 0, 0xff, sizeof expected, &error));
        weft_buffer_release(buffer);
        ASSERT_MADE(buffer = weft_buffer_new(device, 0, &error));
        weft_buffer_release(buffer);
        weft_device_release(device);
    }
}

static weft_device *open_sharing(void)
{
    weft_device *device = open_opencl("opencl", NULL);
    if (query(device).host_memory) return device;
    weft_device_release(device);
    SKIP("the first OpenCL device has memory of its own");
}

TEST(imported_memory_is_not_copied)
{
    weft_error error;
    weft_device *device = open_sharing();
    int32_t numbers[] = {-1, -1, 10, 20, -1};
    counter *own = counter_new(device, 2, 3);
    weft_buffer_release(own->totals);
    ASSERT_MADE(own->totals = weft_buffer_import(device, numbers + 2, 2 * sizeof *numbers, &error));
    numbers[3] = 30;
    ASSERT_OK(await(device, counter_launch(own, 2), &error));
    assert_memory_equal(numbers, ((int32_t[]){-1, -1, 13, 33, -1}), sizeof numbers);
    counter_free(own);
    weft_device_release(device);
}

TEST(weights_are_used_where_they_lie_in_a_read_only_file)
{
    enum { COUNT = 2048, WIDTH = 4 };
    weft_error error;
    weft_device *device = open_sharing();
    static float numbers[COUNT];
    for (int i = 0; i < COUNT; i++) numbers[i] = (float)i;
    weft_mapping file = {0};
    ASSERT_OK(weft_mapping_open(&file, scratch_write("weights", numbers, sizeof numbers), &error));
    /* Two weights share a page, and the second may cross into the next, or end the file. */
    const int starts[] = {8, 24, 1022, COUNT - WIDTH};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        weft_graph *graph = weft_graph_new();
        weft_output(graph, "y",
                    weft_add(graph, weft_weight(graph, "a", WEFT_F32, FIXED(WIDTH)),
                             weft_weight(graph, "b", WEFT_F32, FIXED(WIDTH))));
        weft_tensor a = {"a", WEFT_F32, 1, {WIDTH}, (float *)file.data + 16, WIDTH * sizeof(float), .mapped = true},
                    b = a;
        b.name = "b";
        b.data = (float *)file.data + starts[i];
        weft_session *session =
            started(planned(graph, WEFT_OPTIONS(weft_plan_options, .device = device)), WEFT_TENSORS(a, b));
        weft_binding binding;
        ASSERT_OK(weft_session_binding(session, "b", &binding, &error));
        assert_ptr_equal(binding.buffer->imported, b.data);
        float y[WIDTH], first = (float)(16 + starts[i]);
        ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_TENSORS(OUTPUT("y", y)), &error));
        ASSERT_FLOATS(y, first, first + 2, first + 4, first + 6);
        weft_session_free(session);
    }
    weft_mapping_close(&file);
    weft_device_release(device);
}

TEST(separate_memory_imports_nothing)
{
    weft_error error;
    weft_device *device = open_opencl("opencl", "separate_memory=1");
    assert_false(query(device).host_memory);
    assert_null(weft_buffer_import(device, &error, sizeof error, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "does not share the host's memory");
    weft_device_release(device);
}

TEST(kernels_reach_past_4_gib)
{
    const uint64_t far = (uint64_t)5 << 30;
    weft_error error;
    weft_device *device = open_sharing();
    weft_buffer *buffer = query(device).kind == WEFT_DEVICE_CPU ? weft_buffer_new(device, far + 8, &error) : NULL;
    if (!buffer) {
        weft_device_release(device);
        SKIP("the first OpenCL device gives no buffer of 5 GiB that costs nothing");
    }
    counter *own = counter_new(device, 1, 2);
    weft_address bindings[] = {weft_address_of(buffer, far), weft_address_of(own->step, 0)};
    weft_launch launch = {.size = sizeof launch, .run = 1, .symbols = &(int64_t){1}, .bindings = bindings};
    weft_ticket ticket = 0;
    ASSERT_OK(device->calls.launch(device->handle, own->program, &launch, &ticket, &error));
    ASSERT_OK(await(device, ticket, &error));
    int32_t totals[2];
    ASSERT_OK(weft_buffer_read(buffer, far, totals, sizeof totals, &error));
    assert_memory_equal(totals, ((int32_t[]){2, 0}), sizeof totals);
    counter_free(own);
    weft_buffer_release(buffer);
    weft_device_release(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_start_as_zeros_and_move_any_range),
        cmocka_unit_test(imported_memory_is_not_copied),
        cmocka_unit_test(weights_are_used_where_they_lie_in_a_read_only_file),
        cmocka_unit_test(separate_memory_imports_nothing),
        cmocka_unit_test(kernels_reach_past_4_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
