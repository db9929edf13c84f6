/* How mock GPUs are listed, and how their limits and the settings are kept. */
#include "fixtures.h"

#include "drivers/gpu/kernels.h"
#include "support/child.h"

#include <unistd.h>

static mock_opencl *mock;

static weft_device_info found(const char *name)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    ASSERT_OK(weft_device_find(name, &info, &error));
    return info;
}

static int has_nvidias_address(long turn __attribute__((unused)))
{
    mock->is_nvidias = true;
    weft_hardware_identity card = found("opencl:0").identity;
    return card.has_pci_address && card.pci_domain == 1 && card.pci_bus == 0x65 && card.pci_device == 2 &&
           card.pci_function == 3;
}

/* It comes first, since a process lists its devices once. */
TEST(a_card_is_known_by_its_address_without_the_standard_extension)
{
    assert_true(run_in_child(has_nvidias_address, 0));
}

TEST(each_type_has_a_number_among_the_kernels)
{
    for (int type = GPU_KERNEL_COUNT - GPU_LINEAR_FEW; type < 1024; type++) assert_null(weft_type_describe(type));
}

TEST(usable_devices_of_every_platform_are_listed_without_being_opened)
{
    weft_error error;
    weft_device_info card = found("opencl:0"), integrated = found("opencl:1");
    assert_string_equal(card.description, "Mock card");
    assert_true(card.kind == WEFT_DEVICE_GPU && card.automatic && !card.host_memory);
    assert_true(card.memory_total == MOCK_CARD_BYTES && card.memory_free == MOCK_CARD_BYTES);
    assert_true(card.largest_buffer == MOCK_CARD_BYTES / 2 && card.alignment == 512);
    assert_memory_equal(&card.identity, (&(weft_hardware_identity){"fifteen letters", 1, 0x65, 2, 3, true}),
                        sizeof card.identity);
    assert_string_equal(integrated.description, "Mock integrated");
    assert_true(integrated.host_memory && !integrated.identity.has_pci_address && !integrated.identity.uuid[0]);
    ASSERT_FAILS(weft_device_find("opencl:2", &card, &error), WEFT_NOT_FOUND, "opencl:1");
    assert_int_equal(mock->live_objects, 0);
}

TEST(free_memory_counts_the_buffers_of_every_handle)
{
    weft_error error;
    weft_device *first = open_opencl("opencl:0", NULL), *second = open_opencl("opencl:0", NULL);
    uint64_t before = query(second).memory_free, half = MOCK_CARD_BYTES / 2;
    weft_buffer *buffer = weft_buffer_new(first, half, &error);
    ASSERT_MADE(buffer);
    assert_int_equal(query(second).memory_free, before - half);
    assert_int_equal(found("opencl:0").memory_free, before - half);
    assert_null(weft_buffer_new(second, half, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "bytes free, and a buffer needs 6442450944");
    weft_buffer_release(buffer);
    weft_device_release(first);
    weft_device_release(second);
    assert_int_equal(found("opencl:0").memory_free, MOCK_CARD_BYTES);
}

TEST(settings_lower_the_limits_and_the_callers_override_the_environments)
{
    weft_error error;
    REQUIRE(setenv("WEFT_OPENCL", "memory=5GiB, largest_buffer=3m,separate_memory=1,", 1) == 0);
    weft_device_info listed = found("opencl:1");
    assert_true(listed.memory_total == (uint64_t)5 << 30 && listed.largest_buffer == 3 << 20 && !listed.host_memory);
    weft_device *device = open_opencl("opencl:1", "memory=4096KB,separate_memory=0");
    REQUIRE(unsetenv("WEFT_OPENCL") == 0);
    weft_device_info opened = query(device);
    assert_true(opened.memory_total == 4 << 20 && opened.largest_buffer == 3 << 20 && opened.host_memory);
    assert_null(weft_buffer_new(device, (3 << 20) + 1, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "more than the 3145728");
    weft_buffer *buffer = weft_buffer_new(device, 3 << 20, &error);
    ASSERT_MADE(buffer);
    assert_null(weft_buffer_new(device, 2 << 20, &error));
    assert_int_equal(query(device).memory_free, opened.memory_free - (3 << 20));
    weft_buffer_release(buffer);
    weft_device_release(device);
}

TEST(a_bad_setting_is_named)
{
    const char *const cases[][2] = {
        {"speed=1", "'speed' is unknown; the keys are"},
        {"cache=1,memory", "'memory': memory must be a whole size"},
        {"memory=", "memory must be"},
        {"memory=0", "memory must be"},
        {"memory=-1", "memory must be"},
        {"memory=1.5G", "'memory=1.5G'"},
        {"memory=2Gx", "memory must be"},
        {"memory=18446744073709551617", "memory must be"},
        {"largest_buffer=16777217T", "largest_buffer must be"},
        {"group_size=48", "a power of two from 8 to 256"},
        {"group_size=4", "a power of two"},
        {"group_size=512", "a power of two"},
        {"separate_memory=yes", "0 or 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        weft_error error;
        assert_null(weft_device_open("opencl", WEFT_OPTIONS(weft_device_options, .settings = cases[i][0]), &error));
        ASSERT_ERROR(WEFT_INVALID, cases[i][1]);
    }
    assert_int_equal(mock->live_objects, 0);
}

static size_t group_size_on(const char *name, const char *settings)
{
    weft_error error;
    weft_device *device = open_opencl(name, settings);
    counter *own = counter_new(device, 1, 1);
    ASSERT_OK(await(device, counter_launch(own, 1), &error));
    counter_free(own);
    weft_device_release(device);
    return mock->group_size;
}

TEST(groups_shrink_to_what_the_device_and_the_kernel_allow)
{
    assert_int_equal(group_size_on("opencl:0", "group_size=16"), 16);
    assert_int_equal(group_size_on("opencl:0", "group_size=256"), MOCK_CARD_GROUP);
    /* A slab of 32 floats for each of 32 rows and 32 columns is the most that its local memory holds. */
    assert_int_equal(group_size_on("opencl:1", NULL), 32);
    mock->kernel_group_limit = 24;
    assert_int_equal(group_size_on("opencl:0", NULL), 16);
    mock->kernel_group_limit = 0;
    assert_int_equal(mock->live_objects, 0);
}

TEST(an_import_is_whole_pages_and_read_only_if_it_must_be)
{
    weft_error error;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = aligned_alloc(page, 3 * page);
    weft_device *device = open_opencl("opencl:1", NULL);
    weft_buffer *buffer = weft_buffer_import(device, pages + page + 32, page, &error);
    ASSERT_MADE(buffer);
    assert_true(mock->wrapped == pages + page && mock->wrapped_bytes == 2 * page);
    weft_buffer_release(buffer);
    assert_null(weft_buffer_import(device, pages + 32, MOCK_CARD_BYTES / 2, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "more than one buffer");
    weft_device_release(device);
    free(pages);
}

int main(void)
{
    mock = load_mock();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_is_known_by_its_address_without_the_standard_extension),
        cmocka_unit_test(each_type_has_a_number_among_the_kernels),
        cmocka_unit_test(usable_devices_of_every_platform_are_listed_without_being_opened),
        cmocka_unit_test(free_memory_counts_the_buffers_of_every_handle),
        cmocka_unit_test(settings_lower_the_limits_and_the_callers_override_the_environments),
        cmocka_unit_test(a_bad_setting_is_named),
        cmocka_unit_test(groups_shrink_to_what_the_device_and_the_kernel_allow),
        cmocka_unit_test(an_import_is_whole_pages_and_read_only_if_it_must_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
