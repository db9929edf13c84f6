/* Each file, mapping and thread call fails in turn, through a session's whole life and the loading of a plugin. */
#include "faults/calls.h"
#include "support/graphs.h"
#include "support/scratch.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdio.h>

/* Large enough that the weight, the state and the scratch are mapped, and that the pool's threads start. */
enum { ROWS = 1 << 12, WIDTH = 64, DEPTH = 2 };

static float matrix[ROWS][WIDTH];

/* Each run adds (x times the matrix) to a state, over two devices. y is the largest of the sums. */
static weft_plan *plan_tally(weft_device *const *devices, weft_error *error)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(WIDTH));
    weft_value products = weft_linear(g, x, weft_weight(g, "matrix", WEFT_F32, FIXED(ROWS, WIDTH)));
    weft_begin_layer(g);
    weft_value sums = weft_state(g, "sums", WEFT_F32, FIXED(WIDTH, ROWS));
    sums = weft_write(g, sums, weft_add(g, sums, products));
    weft_output(g, "y", weft_reduce(g, WEFT_MAX, weft_reshape(g, sums, FIXED((int64_t)WIDTH * ROWS)), 0));
    weft_plan_options options = {sizeof options,     .depth = DEPTH,    .pack = true,
                                 .devices = devices, .device_count = 2, .device_layers = 1};
    weft_plan *plan = weft_plan_new(g, &options, error);
    weft_graph_free(g);
    return plan;
}

static weft_status tally(weft_session *session, weft_error *error)
{
    static float x[WIDTH] = {1}, y[DEPTH + 1];
    weft_tensors inputs = WEFT_TENSORS(TENSOR("x", WEFT_F32, x, WIDTH));
    weft_ticket tickets[DEPTH];
    weft_status refusal = WEFT_OK;
    memset(y, 0, sizeof y);
    for (int i = 0; i < DEPTH; i++) {
        weft_tensors outputs = WEFT_TENSORS({"y", .data = &y[i], .bytes = sizeof *y});
        if (weft_submit(session, inputs, outputs, &tickets[i], error) == WEFT_OK) continue;
        /* A run that could not start has changed nothing, and may be submitted again. */
        refusal = error->code;
        assert_string_equal(failed_call(), "pthread_create");
        WEFT_TRY(weft_submit(session, inputs, outputs, &tickets[i], error));
    }
    for (int i = 0; i < DEPTH; i++) WEFT_TRY(weft_wait(session, tickets[i], error));
    WEFT_TRY(weft_run(session, inputs, WEFT_TENSORS({"y", .data = &y[DEPTH], .bytes = sizeof *y}), error));
    ASSERT_FLOATS(y, ROWS - 1, 2 * (ROWS - 1), 3 * (ROWS - 1));
    return refusal;
}

static bool lacked_memory, lacked_threads;

static weft_status live_a_session(const void *unused, weft_error *error)
{
    (void)unused;
    weft_device *devices[2] = {weft_device_open("cpu", NULL, error)};
    if (devices[0]) devices[1] = weft_device_open("cpu", NULL, error);
    weft_plan *plan = devices[1] ? plan_tally(devices, error) : NULL;
    weft_session *session =
        weft_session_new(plan, WEFT_TENSORS(TENSOR("matrix", WEFT_F32, matrix, ROWS, WIDTH)), error);
    weft_status status = session ? tally(session, error) : error->code;
    weft_session_free(session);
    weft_plan_free(plan);
    for (int i = 0; i < 2; i++) weft_device_release(devices[i]);
    lacked_memory |= status == WEFT_NO_MEMORY && strcmp(failed_call(), "mmap") == 0;
    lacked_threads |= status != WEFT_OK && strcmp(failed_call(), "pthread_create") == 0;
    return status;
}

TEST(a_session_survives_each_failed_call)
{
    setenv("WEFT_CPUS", "2", 1);
    for (int row = 0; row < ROWS; row++) matrix[row][0] = (float)row;
    fail_each_call(live_a_session, NULL);
    assert_true(lacked_memory && lacked_threads);
    assert_true(fail_calls_from_each(live_a_session, NULL) > 0);
}

/* Gives the copy's path. */
static const char *copy_to_scratch(const char *path, const char *name)
{
    char command[8192];
    const char *copy = scratch_path(name);
    snprintf(command, sizeof command, "cp '%s' '%s'", path, copy);
    REQUIRE(system(command) == 0); /* NOLINT(cert-env33-c) */
    return copy;
}

/* A library looks for plugins once, so each turn loads a copy of libweft anew. */
static weft_status load_a_plugin(const void *library_path, weft_error *error)
{
    assert_null(dlopen(library_path, RTLD_NOW | RTLD_NOLOAD));
    void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) FAIL("%s", dlerror());
    __typeof__(weft_driver_find) *find = (__typeof__(find))dlsym(library, "weft_driver_find");
    weft_driver_info plugin = {.size = sizeof plugin}, cpu = {.size = sizeof cpu};
    REQUIRE(find("sound", &plugin, error) == WEFT_OK && find("cpu", &cpu, error) == WEFT_OK);
    assert_int_equal(plugin.device_count, plugin.problem ? 0 : 2);
    assert_int_equal(cpu.device_count, 1);
    weft_status status = plugin.problem ? weft_fail(error, WEFT_IO, "%s", plugin.problem) : WEFT_OK;
    /* The registry outlives any allocator, so there is no allocation to fail. */
    if (failed_call()) assert_int_equal(allocations_made(), 0);
    dlclose(library);
    return status;
}

TEST(a_plugin_is_loaded_or_skipped_with_a_reason_whatever_call_fails)
{
    setenv("WEFT_PLUGIN_PATH", scratch_folder("plugins"), 1);
    copy_to_scratch(WEFT_BUILD_DIR "/tests/registry/fixtures/libfake-plugin.so", "plugins/libweft-driver-sound.so");
    const char *library = copy_to_scratch(WEFT_BUILD_DIR "/lib/libweft.so", "libweft-copy.so");
    assert_true(fail_each_call(load_a_plugin, library) > 0);
    assert_true(fail_calls_from_each(load_a_plugin, library) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_survives_each_failed_call),
        cmocka_unit_test(a_plugin_is_loaded_or_skipped_with_a_reason_whatever_call_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
