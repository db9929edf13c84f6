/* The drivers when a mapping, a thread or a file cannot be had: the CPU's, and OpenCL's for what the GPUs share. */
#include "drivers/mock/mock.h"
#include "faults/calls.h"
#include "support/graphs.h"
#include "support/scratch.h"

#include <dlfcn.h>
#include <stdio.h>

/* Large enough for every thread to get some of the packing and of the product. */
enum { ROWS = 512, DEPTH = 256 };

static float matrix[ROWS][DEPTH], x[DEPTH], expected[ROWS];
static mock_opencl *mock;

/* Opens, loads and packs a weight, runs and closes. Only the CPU computes. */
static weft_status use_device(const void *name, weft_error *error)
{
    float y[ROWS] = {0};
    weft_graph *g = weft_graph_new();
    weft_value weight = weft_weight(g, "matrix", WEFT_F32, FIXED(ROWS, DEPTH));
    weft_output(g, "y", weft_relu(g, weft_linear(g, weft_input(g, "x", WEFT_F32, FIXED(DEPTH)), weight)));
    weft_device *device = weft_device_open(name, WEFT_OPTIONS(weft_device_options, .threads = 4), error);
    weft_plan *plan =
        device ? weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .device = device, .pack = true), error) : NULL;
    weft_session *session =
        weft_session_new(plan, WEFT_TENSORS(TENSOR("matrix", WEFT_F32, matrix, ROWS, DEPTH)), error);
    weft_status status = session ? run_vector(session, x, DEPTH, y, ROWS, error) : error->code;
    weft_session_free(session);
    weft_plan_free(plan);
    weft_device_release(device);
    weft_graph_free(g);
    if (status == WEFT_OK && strcmp(name, "cpu") == 0) assert_memory_equal(y, expected, sizeof y);
    if (mock) assert_int_equal(mock->live_objects, 0);
    return status;
}

static int failed_threads;

static weft_status use_cpu(const void *unused __attribute__((unused)), weft_error *error)
{
    weft_status status = use_device("cpu", error);
    if (!failed_call() || strcmp(failed_call(), "pthread_create") != 0) return status;
    failed_threads++;
    assert_int_equal(status, WEFT_OK);
    return status;
}

TEST(the_cpu_reports_a_mapping_that_fails_and_does_without_a_thread)
{
    assert_true(fail_each_call(use_cpu, NULL) >= 2);
    assert_int_equal(failed_threads > 0, weft_cpu_count() > 1);
    assert_true(fail_calls_from_each(use_device, "cpu") >= 2);
    fail_each_allocation_saying(use_device, "cpu", "");
}

static void require_mock(void)
{
    if (!mock) SKIP("the stand-in for OpenCL is not built");
}

/* Builds and keeps the kernels in a new cache, and then finds them there. */
static weft_status use_card_twice(const void *unused __attribute__((unused)), weft_error *error)
{
    static int turn;
    char folder[32];
    snprintf(folder, sizeof folder, "cache %d", turn++);
    REQUIRE(setenv("XDG_CACHE_HOME", scratch_path(folder), 1) == 0);
    weft_status status = use_device("opencl:0", error);
    if (status == WEFT_OK) status = use_device("opencl:0", error);
    /* The mock ends the process if it is given a damaged entry. */
    if (status != WEFT_OK && !strstr(error->message, "thread") && !strstr(error->message, "cannot map"))
        FAIL("a failed %s gave: %s", failed_call(), error->message);
    return status;
}

TEST(a_card_needs_its_thread_but_none_of_its_caches_files)
{
    require_mock();
    assert_true(fail_each_call(use_card_twice, NULL) >= 2);
    assert_true(mock->binary_builds > 0);
    assert_true(fail_calls_from_each(use_card_twice, NULL) >= 2);
}

TEST(opencl_on_a_processor_reports_a_mapping_that_fails)
{
    require_mock();
    assert_true(fail_each_call(use_device, "opencl:1") >= 3);
    weft_device_info info = {.size = sizeof info};
    assert_true(weft_device_find("opencl:1", &info, NULL) == WEFT_OK && info.kind == WEFT_DEVICE_CPU);
}

int main(void)
{
    /* Small whole numbers, so that every sum is exact. */
    test_random random = {1};
    for (int i = 0; i < DEPTH; i++) x[i] = (float)random_between(&random, -9, 9);
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < DEPTH; i++)
            expected[row] += x[i] * (matrix[row][i] = (float)random_between(&random, -9, 9));
        if (expected[row] < 0) expected[row] = 0;
    }
    void *library = dlopen(WEFT_BUILD_DIR "/tests/drivers/libmock-opencl.so", RTLD_NOW);
    if (library && (mock = dlsym(library, "mock"))) mock->has_processor = true;
    REQUIRE(setenv("WEFT_SELF_CHECK", "0", 1) == 0 && unsetenv("WEFT_OPENCL") == 0);
    REQUIRE(setenv("XDG_CACHE_HOME", scratch_path("cache"), 1) == 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_reports_a_mapping_that_fails_and_does_without_a_thread),
        cmocka_unit_test(a_card_needs_its_thread_but_none_of_its_caches_files),
        cmocka_unit_test(opencl_on_a_processor_reports_a_mapping_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
