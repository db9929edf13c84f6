/* Seeing inside: `weft inspect` on graphs, --profile and --trace. */
#include "graph_files.h"

#include <jansson.h>

#include <math.h>
#include <stdio.h>

static const char odd_name[] = "a\"b\\N&lt;\n\x1b\xff";

static void save_odd_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "\"}", 1, 4)));
    weft_output(g, odd_name, weft_silu(g, x));
    save_graph("odd.weft", g, WEFT_NO_TENSORS);
}

/* With runs of spaces made one. */
static const char *squeezed(const char *text)
{
    char *to = (char *)text;
    for (const char *from = text; *from; from++)
        if (*from != ' ' || from[1] != ' ') *to++ = *from;
    *to = '\0';
    return text;
}

TEST(inspect_lists_the_signature_the_ops_and_the_bytes)
{
    const char *printed = squeezed(succeeded(WEFT("inspect", "tally.weft")));
    assert_contains(printed, "symbols: 2\n n 1 to 1099511627776\n count 0 to 20\n\ninputs: 1\n x F32 [n, 2]\n\n"
                             "outputs: 2\n y F32 [n, 2]\n steps I32 [count]\n\nstate: 1\n total F32 [n, 2]\n\n"
                             "ops: 6\n add 1\n arange 1\n copy 1\n mul 1\n view 1\n write 1\n");
    assert_contains(printed, " F32 weights 8 B 8\n state, at the symbols' maximums 8.0 TiB 8796093022208\n");
    printed = squeezed(succeeded(WEFT("inspect", "model.weft")));
    assert_contains(printed, " tokens I32 [tokens]\n positions I32 [tokens] (has a default)\n");
    assert_refused(WEFT("inspect", "model.gguf", "--dot"), 1, "model.gguf", "graph");
}

/* Layers of x + silu(linear(x)), with F16 weights in every other one. The `odd` one has a ReLU instead. */
static const char *draw_layers(int count, int odd, bool marked)
{
    static float zeros[4];
    char names[16][16];
    weft_tensor weights[16];
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(2));
    for (int i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "w%d", i);
        weights[i] = TENSOR(names[i], i % 2 ? WEFT_F16 : WEFT_F32, zeros, 2, 2);
        if (marked) weft_begin_layer(g);
        weft_value y = weft_linear(g, x, weft_weight(g, names[i], weights[i].type, FIXED(2, 2)));
        x = weft_add(g, x, weft_unary(g, i == odd ? WEFT_RELU : WEFT_SILU, y));
    }
    weft_output(g, "y", x);
    save_graph("layers.weft", g, (weft_tensors){weights, (size_t)count});
    return succeeded(WEFT("inspect", "layers.weft", "--dot"));
}

TEST(layers_that_repeat_are_drawn_once)
{
    for (int marked = 0; marked < 2; marked++) {
        const char *drawn = draw_layers(12, -1, marked);
        assert_contains(drawn, "label=\"12 times\"");
        assert_int_equal(occurrences(drawn, " linear\\n"), 1);
        assert_contains(drawn, "weight w0: F32/F16 [2, 2]");
        assert_contains(drawn, "n1 -> n3;\n  n3 -> n4;\n  n1 -> n5;\n  n4 -> n5;\n  n5 -> n3 [style=dashed");
        assert_contains(drawn, "n5 -> out49;");
    }
    const char *drawn = draw_layers(12, 4, true);
    assert_contains(drawn, "label=\"4 times\"");
    assert_contains(drawn, "label=\"7 times\"");
    assert_int_equal(occurrences(drawn, " relu\\n"), 1);
    assert_null(strstr(draw_layers(1, -1, true), "cluster"));
}

TEST(names_stay_text)
{
    save_odd_graph();
    const char *shown = "a\\\"b\\\\N&lt;\\n\\u001b\\xFF";
    assert_contains(succeeded(WEFT("inspect", "odd.weft")), shown);
    assert_contains(succeeded(WEFT("inspect", "odd.weft", "--dot")),
                    "a\\\"b\\\\N&amp;lt;\\\\n\\\\u001b\\\\xFF: F32 [\\\"}]\"");
    assert_contains(succeeded(WEFT("eval", "odd.weft", "-i", "x=1", "-r", "1", "--trace", "odd.json")), shown);
    json_t *trace = json_load_file("odd.json", 0, NULL), *event;
    size_t index, found = 0;
    json_array_foreach(json_object_get(trace, "traceEvents"), index, event)
    {
        found += strcmp(json_string_value(json_object_get(event, "name")), "a\"b\\N&lt;\n\x1b\xef\xbf\xbd") == 0;
    }
    assert_int_equal(found, 2);
    json_decref(trace);
}

TEST(a_long_name_is_cut_in_a_drawing)
{
    static char name[20000];
    memset(name, 'y', sizeof name - 1);
    weft_graph *g = weft_graph_new();
    weft_output(g, name, weft_input(g, "x", WEFT_F32, FIXED(1)));
    save_graph("long.weft", g, WEFT_NO_TENSORS);
    const char *drawn = succeeded(WEFT("inspect", "long.weft", "--dot"));
    assert_contains(drawn, "yyy...: F32 [1]");
    assert_true(strlen(drawn) < 1000);
}

/* Checks that no two slices of a track overlap, and counts those of one name. */
static size_t count_slices(const char *path, const char *name)
{
    json_t *trace = json_load_file(path, JSON_REJECT_DUPLICATES, NULL), *event;
    REQUIRE(trace);
    long long ends[8] = {0};
    bool is_named[8] = {false};
    size_t index, count = 0;
    json_array_foreach(json_object_get(trace, "traceEvents"), index, event)
    {
        const char *phase = NULL, *title = NULL;
        int track = 0;
        double start = 0, length = 0;
        REQUIRE(json_unpack(event, "{s:s,s:s,s?i,s?F,s?F}", "ph", &phase, "name", &title, "tid", &track, "ts", &start,
                            "dur", &length) == 0 &&
                track < 8);
        is_named[track] |= strcmp(title, "thread_name") == 0;
        if (strcmp(phase, "M") == 0) continue;
        assert_true(strcmp(phase, "X") == 0 && is_named[track] && length >= 0 && llround(start * 1e3) >= ends[track]);
        ends[track] = llround(start * 1e3) + llround(length * 1e3);
        count += strcmp(title, name) == 0;
    }
    json_decref(trace);
    return count;
}

TEST(run_and_bench_are_profiled_in_phases_and_print_the_same_results)
{
#define RUN "run", "-m", "model.gguf", "-p", "abc", "-n", "4", "--temp", "0", "--ignore-eos"
    const char *plain = succeeded(WEFT(RUN));
    outcome result = WEFT(RUN, "--profile", "--trace", "run.json");
    assert_string_equal(succeeded(result), plain);
    assert_contains(squeezed(result.errors), "profile of the prompt\nop type calls ms share GB/s GFLOP/s device\n");
    assert_contains(strstr(result.errors, "profile of generation"), "\nwhole runs 3 ");
    assert_contains(result.errors, "linear Q4_K ");
    assert_int_equal(count_slices("run.json", "generation"), 3);

    result = WEFT("bench", "-m", "model.gguf", "-p", "8", "-n", "2", "-r", "3", "--profile", "--trace", "bench.json");
    assert_contains(succeeded(result), "tg2");
    assert_contains(strstr(squeezed(result.errors), "profile of pp8"), "\nwhole runs 3 ");
    assert_contains(strstr(result.errors, "profile of tg2"), "\nwhole runs 6 ");
    assert_int_equal(count_slices("bench.json", "warm-up"), 2);
}

TEST(a_profile_leaves_out_the_warm_up_and_its_rates_follow_from_the_work)
{
    static float weight[512 * 512];
    weft_graph *g = weft_graph_new();
    weft_value rows = weft_full(g, WEFT_F32, FIXED(64, 512), 1);
    weft_output(g, "y", weft_linear(g, rows, weft_weight(g, "w", WEFT_F32, FIXED(512, 512))));
    save_graph("linear.weft", g, WEFT_TENSORS(TENSOR("w", WEFT_F32, weight, 512, 512)));
    outcome result = WEFT("eval", "linear.weft", "--profile", "--trace", "linear.json");
    succeeded(result);
    assert_int_equal(count_slices("linear.json", "linear"), 17);
    assert_contains(squeezed(result.errors), "\nlinear F32 16 ");
    char *next = strstr(result.errors, "\nlinear F32 16 ") + 15;
    double milliseconds = strtod(next, &next), bytes_rate = strtod(strchr(next, '%') + 1, &next);
    double bytes = 16 * 4.0 * (512 * 512 + 2 * 64 * 512), flops = 16 * 2.0 * 64 * 512 * 512;
    assert_true(fabs(bytes_rate - bytes / milliseconds * 1e-6) < 0.01 + bytes_rate * 0.01);
    assert_true(fabs(strtod(next, NULL) - flops / milliseconds * 1e-6) < 0.01 + flops / milliseconds * 1e-8);
}

TEST(a_trace_appears_whole_or_not_at_all)
{
#define MODEL "eval", "model.weft", "-dev", "cpu", "--trace"
    scratch_folder("traces");
    scratch_write_text("traces/kept.json", "before");
    assert_refused(WEFT(MODEL, "traces/kept.json", "-i", "tokens=999"), 1, "model.weft", "999");
    outcome result = WEFT_WITH(IN(.file_limit = 20000), MODEL, "traces/kept.json", "-i", "tokens=1");
    assert_int_equal(result.code, 1);
    assert_contains(result.errors, "traces/kept.json");
    assert_string_equal(read_file("traces/kept.json", NULL), "before");
    assert_int_equal(scratch_count("traces"), 1);
    assert_refused(WEFT(MODEL, "absent/trace.json", "-i", "tokens=1"), 1, "absent/trace.json", "No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inspect_lists_the_signature_the_ops_and_the_bytes),
        cmocka_unit_test(layers_that_repeat_are_drawn_once),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_long_name_is_cut_in_a_drawing),
        cmocka_unit_test(run_and_bench_are_profiled_in_phases_and_print_the_same_results),
        cmocka_unit_test(a_profile_leaves_out_the_warm_up_and_its_rates_follow_from_the_work),
        cmocka_unit_test(a_trace_appears_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, enter_folder_of_graphs, leave_scratch_folder);
}
