/* The example driver, built away from this tree as its author would build it, and loaded as a plugin. */
#include "shell.h"

#include "support/allocations.h"

#include <weft/weft.h>

#include <math.h>

enum { ROWS = 5, INPUTS = 7, OUTPUTS = 3 };

static float x[ROWS][INPUTS], w[OUTPUTS][INPUTS], b[OUTPUTS], y[ROWS][OUTPUTS];
static size_t toy_steps, cpu_steps; /* of the last plan */

static int build_example(void **state)
{
    (void)state;
    shell("cp -R '" WEFT_SOURCE_DIR "/examples/driver' .");
    shell("'" CMAKE "' -S driver -B toy -G '" GENERATOR "' -DCMAKE_PREFIX_PATH='" WEFT_SOURCE_DIR ";" WEFT_BUILD_DIR
          "' -DCMAKE_C_COMPILER='" COMPILER "' -DCMAKE_C_FLAGS='" COMPILER_FLAGS
          " -Wall -Wextra -Wpedantic -Werror' && '" CMAKE "' --build toy");
    test_random random = {3};
    for (int k = 0; k < INPUTS; k++) {
        for (int row = 0; row < ROWS; row++) x[row][k] = random_float(&random);
        for (int row = 0; row < OUTPUTS; row++) w[row][k] = random_float(&random);
    }
    for (int i = 0; i < OUTPUTS; i++) b[i] = random_float(&random);
    return setenv("WEFT_PLUGIN_PATH", scratch_path("toy"), 1);
}

static void count_steps(const weft_plan *plan)
{
    toy_steps = cpu_steps = 0;
    const weft_stage *stage = NULL;
    for (size_t i = 0; (stage = weft_plan_stage(plan, 0, i)); i++)
        *(stage->device == weft_plan_device(plan, 0) ? &toy_steps : &cpu_steps) += stage->steps;
}

/* y = function(x w^T + b) * b, for the first `rows` rows. */
static weft_status run_layer(const weft_plan_options *options, weft_unary_function function, int64_t rows,
                             weft_error *error)
{
    weft_graph *g = weft_graph_new();
    weft_value input = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "rows", 0, ROWS), weft_fixed(INPUTS)));
    weft_value matrix = weft_weight(g, "w", WEFT_F32, WEFT_SHAPE(weft_fixed(OUTPUTS), weft_fixed(INPUTS)));
    weft_value bias = weft_weight(g, "b", WEFT_F32, WEFT_SHAPE(weft_fixed(OUTPUTS)));
    weft_output(g, "y", weft_mul(g, weft_unary(g, function, weft_add(g, weft_linear(g, input, matrix), bias)), bias));
    weft_plan *plan = weft_plan_new(g, options, error);
    if (plan) count_steps(plan);
    weft_session *session = weft_session_new(plan,
                                             WEFT_TENSORS({"w", WEFT_F32, 2, {OUTPUTS, INPUTS}, w, .bytes = sizeof w},
                                                          {"b", WEFT_F32, 1, {OUTPUTS}, b, .bytes = sizeof b}),
                                             error);
    weft_tensors inputs = WEFT_TENSORS({"x", WEFT_F32, 2, {rows, INPUTS}, x, .bytes = (size_t)rows * sizeof *x});
    memset(y, 0xff, sizeof y);
    weft_status status =
        session ? weft_run(session, inputs, WEFT_TENSORS({.name = "y", .data = y, .bytes = sizeof y}), error)
                : error->code;
    weft_session_free(session);
    weft_plan_free(plan);
    weft_graph_free(g);
    return status;
}

static void assert_layer(double (*function)(double), int64_t rows)
{
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < OUTPUTS; i++) {
            double sum = b[i];
            for (int k = 0; k < INPUTS; k++) sum += (double)x[row][k] * w[i][k];
            double expected = function(sum) * b[i];
            if (!(fabs(y[row][i] - expected) < 1e-5)) FAIL("y[%d][%d] is %g, not %g", row, i, y[row][i], expected);
        }
}

static double relu(double value)
{
    return fmax(value, 0);
}

static weft_device *open_toy(void)
{
    weft_error error;
    weft_device *toy = weft_device_open("toy", NULL, &error);
    ASSERT_MADE(toy);
    return toy;
}

TEST(the_program_lists_it)
{
    const printed *said = shell("'" WEFT_PROGRAM "' devices");
    ASSERT_HAS(said->output, "\ntoy:0       accelerator");
    ASSERT_LACKS(said->errors, "toy");
}

TEST(it_runs_a_graph_at_every_size)
{
    weft_error error;
    weft_device *toy = open_toy();
    for (int64_t rows = 0; rows <= ROWS; rows++) {
        ASSERT_OK(run_layer(WEFT_OPTIONS(weft_plan_options, .device = toy), WEFT_RELU, rows, &error));
        assert_layer(relu, rows);
    }
    weft_device_release(toy);
}

TEST(what_it_lacks_falls_to_the_cpu)
{
    weft_error error;
    weft_device *toy = open_toy();
    ASSERT_FAILS(run_layer(WEFT_OPTIONS(weft_plan_options, .device = toy), WEFT_TANH, ROWS, &error), WEFT_UNSUPPORTED,
                 "toy:0 cannot run");
    ASSERT_OK(run_layer(WEFT_OPTIONS(weft_plan_options, .devices = &toy, .device_count = 1), WEFT_TANH, ROWS, &error));
    assert_layer(tanh, ROWS);
    assert_int_equal(toy_steps, 3);
    assert_int_equal(cpu_steps, 1);
    weft_device_release(toy);
}

TEST(it_counts_its_own_memory)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    weft_device *toy = open_toy();
    weft_buffer *buffer = weft_buffer_new(toy, 1000, &error);
    ASSERT_OK(weft_device_find("toy", &info, &error));
    assert_int_equal(info.memory_total - info.memory_free, 1000);
    assert_null(weft_buffer_new(toy, info.memory_free + 1, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "the toy lacks");
    assert_null(weft_buffer_import(toy, x, sizeof x, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "host memory");

    char bytes[8];
    ASSERT_OK(weft_buffer_write(buffer, 1, "abc", 3, &error));
    ASSERT_OK(weft_buffer_copy(buffer, 4, buffer, 2, 2, &error));
    ASSERT_OK(weft_buffer_fill(buffer, 6, '!', 1, &error));
    ASSERT_OK(weft_buffer_read(buffer, 0, bytes, sizeof bytes, &error));
    assert_memory_equal(bytes, "\0abcbc!", sizeof bytes);
    weft_buffer_release(buffer);
    ASSERT_OK(weft_device_query(toy, &info, &error));
    assert_int_equal(info.memory_free, info.memory_total);
    weft_device_release(toy);
}

static weft_status open_and_run(weft_error *error)
{
    weft_device *toy = weft_device_open("toy", NULL, error);
    if (!toy) return error->code;
    weft_status status = run_layer(WEFT_OPTIONS(weft_plan_options, .device = toy), WEFT_RELU, ROWS, error);
    weft_device_release(toy);
    return status;
}

TEST(a_failed_allocation_leaks_nothing)
{
    fail_each_allocation(open_and_run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_lists_it),
        cmocka_unit_test(it_runs_a_graph_at_every_size),
        cmocka_unit_test(what_it_lacks_falls_to_the_cpu),
        cmocka_unit_test(it_counts_its_own_memory),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, build_example, NULL);
}
