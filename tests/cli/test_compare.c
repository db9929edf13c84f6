/* `weft eval` on other devices than the CPU, and its search for the first wrong node. */
#include "graph_files.h"

#include <jansson.h>

#include <weft/device.h>

#define STACK "eval", "stack.weft", "-i", "x=1,2,3,4", "-r", "1"

/* Two layers of softmax(relu(linear(x)) * gain). The toy lacks softmax. */
static int set_up(void **state)
{
    float weight[] = {0.5F, -0.25F, 1, 2}, gain[] = {3, -2};
    enter_folder_of_graphs(state);
    REQUIRE(setenv("WEFT_PLUGIN_PATH", PLUGINS, 1) == 0);
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(2, 2));
    const char *names[][3] = {{"w0", "g0", "first product"}, {"w1", "g1", "second product"}};
    for (int i = 0; i < 2; i++) {
        weft_begin_layer(g);
        x = weft_linear(g, x, weft_weight(g, names[i][0], WEFT_F32, FIXED(2, 2)));
        x = weft_unary(g, WEFT_RELU, x);
        x = weft_mul(g, x, weft_weight(g, names[i][1], WEFT_F32, FIXED(2)));
        x = weft_softmax(g, weft_label(g, names[i][2], x), -1);
    }
    weft_output(g, "y", x);
    save_graph("stack.weft", g,
               WEFT_TENSORS(TENSOR("w0", WEFT_F32, weight, 2, 2), TENSOR("w1", WEFT_F32, weight, 2, 2),
                            TENSOR("g0", WEFT_F32, gain, 2), TENSOR("g1", WEFT_F32, gain, 2)));
    return 0;
}

static const char *found_wrong(outcome result)
{
    if (result.code != 1) FAIL("exit %d: %s%s", result.code, result.output, result.errors);
    return result.errors;
}

TEST(a_sound_device_agrees)
{
    const char *printed = succeeded(WEFT(STACK, "--compare", "toy"));
    assert_contains(printed, "compared with toy:0: 8 nodes agree, of which 2 ran on one device both times");
    assert_contains(printed, "after whole runs, y ");
}

TEST(the_first_wrong_node_is_named_on_either_side)
{
    surroundings faulty = IN(.variable = "TOY_FAULT=always");
    const char *message = found_wrong(WEFT_WITH(faulty, STACK, "--compare", "toy"));
    assert_contains(message, "stack.weft: node %7 (mul 'first product') differs");
    assert_contains(message, "element [1, 1] of F32 [2, 2] is -22 on cpu and 9 on toy:0");
    message = found_wrong(WEFT_WITH(faulty, STACK, "-dev", "toy", "--compare", "cpu"));
    assert_contains(message, "is 9 on toy:0 and -22 on cpu");
}

TEST(a_split_is_compared_as_it_is_placed)
{
    outcome result =
        WEFT_WITH(IN(.variable = "TOY_FAULT=always"), STACK, "-dev", "toy", "-ngl", "1", "--compare", "cpu");
    assert_contains(found_wrong(result), "(mul 'second product') differs");
}

TEST(a_fault_that_no_lone_node_shows_is_found_in_the_outputs)
{
    outcome result = WEFT_WITH(IN(.variable = "TOY_FAULT=in-company"), STACK, "--compare", "toy");
    assert_contains(found_wrong(result), "each node agrees alone, but after whole runs output 'y' differs");
}

/* The product of 3 and 1.5 is also their sum, so near there the fault is small. */
TEST(the_tolerance_can_be_set_and_a_wrong_index_does_not_hide_its_cause)
{
    float table[] = {0, 1, 2, 3, 4};
    weft_graph *g = weft_graph_new();
    weft_value a = weft_input(g, "a", WEFT_F32, FIXED(1)), b = weft_input(g, "b", WEFT_F32, FIXED(1));
    weft_begin_layer(g);
    weft_value index = weft_cast(g, weft_mul(g, a, b), WEFT_I32);
    weft_output(g, "y", weft_gather_rows(g, weft_weight(g, "table", WEFT_F32, FIXED(5, 1)), index));
    save_graph("lookup.weft", g, WEFT_TENSORS(TENSOR("table", WEFT_F32, table, 5, 1)));
    surroundings faulty = IN(.variable = "TOY_FAULT=always");
#define LOOKUP(...) WEFT_WITH(faulty, "eval", "lookup.weft", "--compare", "toy", __VA_ARGS__)
    succeeded(LOOKUP("-i", "a=3", "-i", "b=1.5"));
    assert_contains(found_wrong(LOOKUP("-i", "a=3", "-i", "b=1.501")), "%3 (mul) differs by 0.00044");
    succeeded(LOOKUP("-i", "a=3", "-i", "b=1.501", "--tolerance", "0.001"));
    assert_contains(found_wrong(LOOKUP("-i", "a=100", "-i", "b=0")), "%3 (mul) differs");
}

TEST(a_model_with_its_cache_runs_node_by_node)
{
    const char *printed = succeeded(WEFT("eval", "model.weft", "-i", "tokens=1,40,41", "-r", "1", "--compare", "toy"));
    assert_contains(printed, "after whole runs, logits ");
    outcome result =
        WEFT_WITH(IN(.variable = "TOY_FAULT=always"), "eval", "model.weft", "-i", "tokens=1,40", "--compare", "toy");
    assert_contains(found_wrong(result), "(mul) differs");
}

TEST(opencl_agrees_with_the_cpu_on_a_model)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    if (weft_device_find("opencl", &info, &error) != WEFT_OK) SKIP("%s", error.message);
    const char *printed =
        succeeded(WEFT("eval", "model.weft", "-i", "tokens=1,40,41", "-r", "1", "--compare", "opencl"));
    assert_contains(printed, " nodes agree; the widest difference is ");
}

/* The outlier meets a zero weight, and on a device that rounds to 8 bits, takes a sixth off the rest. */
TEST(an_outlier_before_a_quantized_weight_is_no_fault)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    if (weft_device_find("opencl", &info, &error) != WEFT_OK) SKIP("%s", error.message);
    float row[32] = {0, 1, 1, 1};
    uint16_t block[17];
    ASSERT_OK(weft_quantize(WEFT_Q8_0, row, block, 32, &error));
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(32));
    weft_output(g, "y", weft_linear(g, x, weft_weight(g, "w", WEFT_Q8_0, FIXED(1, 32))));
    save_graph("outlier.weft", g, WEFT_TENSORS(TENSOR("w", WEFT_Q8_0, block, 1, 32)));
    const char *values = "x=127,1.2,1.2,1.2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0";
    assert_contains(succeeded(WEFT("eval", "outlier.weft", "-i", values, "--compare", "opencl")), "1 node agrees");
}

TEST(a_split_has_a_track_for_each_device_and_transfers_between_them)
{
    outcome result = WEFT(STACK, "-dev", "toy", "--trace", "split.json", "--profile");
    succeeded(result);
    assert_contains(result.errors, "toy:0 to cpu\n");
    json_t *trace = json_load_file("split.json", 0, NULL);
    assert_non_null(trace);
    json_decref(trace);
    const char *text = read_file("split.json", NULL);
    assert_contains(text, "\"thread_name\",\"args\":{\"name\":\"toy:0\"}");
    assert_contains(text, "\"thread_name\",\"args\":{\"name\":\"cpu\"}");
    /* Each softmax takes its operand from the toy, in the warm-up and in the timed run. */
    assert_int_equal(occurrences(text, "\"bytes\":16,\"from\":\"toy:0\",\"to\":\"cpu\""), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_device_agrees),
        cmocka_unit_test(the_first_wrong_node_is_named_on_either_side),
        cmocka_unit_test(a_split_is_compared_as_it_is_placed),
        cmocka_unit_test(a_fault_that_no_lone_node_shows_is_found_in_the_outputs),
        cmocka_unit_test(the_tolerance_can_be_set_and_a_wrong_index_does_not_hide_its_cause),
        cmocka_unit_test(a_model_with_its_cache_runs_node_by_node),
        cmocka_unit_test(opencl_agrees_with_the_cpu_on_a_model),
        cmocka_unit_test(an_outlier_before_a_quantized_weight_is_no_fault),
        cmocka_unit_test(a_split_has_a_track_for_each_device_and_transfers_between_them),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
