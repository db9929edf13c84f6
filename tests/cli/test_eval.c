/* `weft eval`, as a user calls it. */
#include "graph_files.h"

#include <math.h>
#include <unistd.h>

#define TALLY(...) WEFT("eval", "tally.weft", "--symbol", "count=12", __VA_ARGS__)

static void assert_same_files(const char *name, const char *other_name)
{
    size_t length = 0, other_length = 0;
    const char *bytes = read_file(name, &length), *other = read_file(other_name, &other_length);
    assert_int_equal(length, other_length);
    assert_memory_equal(bytes, other, length);
}

/* The plan could never be had at the symbol's maximum, and the total would grow if the state were kept. */
TEST(each_run_starts_from_the_same_state_in_memory_that_fits_the_call)
{
    const char *printed = succeeded(TALLY("--input", "x=1,2,-3,0.5"));
    assert_contains(printed, "symbols: n=2, count=12\n16 runs: ");
    assert_contains(printed,
                    "y: F32 [2, 2]\n  first: 10 200 -30 50\n  sum: 230\n  argmax: 1 at [0, 1]\n  maximum: 200\n"
                    "steps: I32 [12]\n  first: 0 1 2 3 4 5 6 7 8 9\n  sum: 66\n  argmax: 11\n  maximum: 11\n");
    assert_null(strstr(printed, "per token"));
}

TEST(literals_may_be_flat_bracketed_or_spaced)
{
    const char *spellings[] = {"x=[[1,2],[3,4]]", "x=[[1 2]\n [3 4]]", "x= 1, 2, 3, 4,", "x=[1e0,+2,3.,4]"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_contains(succeeded(TALLY("-i", spellings[i], "-r", "1")), "y: F32 [2, 2]\n  first: 10 200 30 400\n");
}

TEST(a_summary_shows_what_is_not_a_number_and_what_is_empty)
{
    const char *printed = succeeded(WEFT("eval", "tally.weft", "--symbol", "count=0", "-i", "x=inf,1,nan,2"));
    assert_contains(printed, "  first: inf 100 nan 200\n  sum: nan\n  argmax: 2 at [1, 0]\n  maximum: nan\n");
    assert_string_equal(strstr(printed, "steps:"), "steps: I32 [0]\n");
}

TEST(labels_nodes_state_and_weights_can_be_outputs)
{
    const char *printed =
        succeeded(TALLY("-i", "x=1,2", "-o", "scaled", "-o", "%1", "-o", "total=total.npy", "-o", "gain"));
    assert_contains(printed, "scaled: F32 [1, 2]\n  first: 10 200\n");
    assert_contains(printed, "%1: F32 [1, 2]\n  first: 1 2\n");
    assert_contains(printed, "gain: F32 [2]\n  first: 10 100\n");
    assert_contains(succeeded(TALLY("-i", "x=total.npy")), "first: 100 20000\n");
}

TEST(tokens_alone_give_the_logits_of_the_model)
{
    succeeded(WEFT("logits", "-m", "model.gguf", "--tokens", "1,40,41,270", "-dev", "cpu", "-o", "expected.npy"));
    const char *printed = succeeded(
        WEFT("eval", "model.weft", "-i", "tokens=1,40,41,270", "-dev", "cpu", "-o", "logits=got.npy", "-r", "3"));
    assert_same_files("got.npy", "expected.npy");
    assert_contains(printed, "logits: F32 [4, 286]\n");
    double total = strtod(strstr(printed, "3 runs: ") + 8, NULL), each = strtod(strstr(printed, "), ") + 3, NULL);
    assert_contains(printed, " ms per token\n");
    assert_true(total > 0 && fabs(total / 3 / 4 - each) < 1e-3);

    succeeded(WEFT("export", "-m", "model.gguf", "-o", "thin.weft", "--external-weights"));
    succeeded(WEFT("eval", "thin.weft", "-i", "tokens=1,40,41,270", "-dev", "cpu", "-o", "logits=thin.npy", "--no-mmap",
                   "--verify"));
    assert_same_files("thin.npy", "expected.npy");
}

TEST(bad_values_are_named)
{
    const char *cases[][2] = {
        {"x=1,2,3", "a list of 3 cannot fill the shape [n, 2]"},
        {"x=[[1,2,3]]", "must be F32 [n, 2]"},
        {"x=[[1,2],[3]]", "differ in length"},
        {"x=[[1,2],[[3,4]]]", "differ in length or depth"},
        {"x=[[[[[[[1]]]]]]]", "at most 6 axes"},
        {"x=[1,2", "end too soon"},
        {"x=[1,2]]", "found \"]\""},
        {"x=1,,2", "found \",2\""},
        {"x=1,two", "found \"two\""},
        {"x=1,1e39", "element 1 is 1e+39, which does not fit F32"},
        {"x=1,1e999", "1e999 is too large"},
        {"x=", "symbol 'n' is 0, outside its bounds"},
        {"x=absent.npy", "absent.npy"},
        {"x=model.gguf", "GGUF"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(TALLY("-i", cases[i][0]), 1, "input 'x'", cases[i][1]);
    assert_refused(WEFT("eval", "model.weft", "-i", "tokens=4294967297"), 1, "'tokens'", "does not fit I32");
    assert_refused(WEFT("eval", "model.weft", "-i", "tokens=1.5"), 1, "'tokens'", "must be whole");
}

TEST(a_bad_index_is_told_by_its_input)
{
    assert_refused(WEFT("eval", "model.weft", "-i", "tokens=1,286", "-dev", "cpu"), 1, "model.weft",
                   "input 'tokens': element 1 is 286, outside the 286 rows of 'token_embd.weight'");
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(3, 2)), rows = weft_input(g, "rows", WEFT_I32, FIXED(2));
    weft_value picked = weft_gather(g, x, weft_input(g, "picks", WEFT_I32, FIXED(1, 2)), 0);
    weft_output(g, "y", weft_add(g, picked, weft_gather_rows(g, x, rows)));
    save_graph("pick.weft", g, WEFT_NO_TENSORS);
    assert_refused(WEFT("eval", "pick.weft", "-i", "x=1,2,3,4,5,6", "-i", "picks=2,3", "-i", "rows=0,2", "-dev", "cpu"),
                   1, "input 'picks': element 1 is 3", "the 3 entries");
    assert_refused(
        WEFT("eval", "pick.weft", "-i", "x=1,2,3,4,5,6", "-i", "picks=2,0", "-i", "rows=-1,2", "-dev", "cpu"), 1,
        "input 'rows': element 0 is -1", "the 3 rows of 'x'");
}

TEST(what_is_missing_or_unknown_is_named)
{
    assert_refused(TALLY("-r", "1"), 1, "tally.weft", "input 'x' is missing");
    assert_refused(TALLY("-i", "z=1"), 1, "no input 'z'", "it has x");
    assert_refused(TALLY("-i", "x=1,2", "-o", "z"), 1, "tally.weft", "no value 'z'");
    assert_refused(TALLY("-i", "x=1,2", "-o", "y.npy"), 1, "tally.weft", "give -o NAME=y.npy");
    assert_refused(TALLY("-i", "x=1,2", "--symbol", "z=1"), 1, "tally.weft", "no symbol 'z'");
    assert_refused(TALLY("-i", "x=1,2", "--symbol", "n=3"), 1, "input 'x'", "n");
    assert_refused(TALLY("-i", "x=1,2", "-o", "y=absent/y.npy"), 1, "absent/y.npy", "No such file");
    assert_refused(TALLY("-i", "x=1,2", "--compare", "abacus"), 1, "abacus", "cpu");
    assert_refused(WEFT("eval", "tally.weft", "-i", "x=1,2"), 1, "symbol 'count'", "no value");
    assert_refused(WEFT("eval", "tally.weft", "-i", "x=1,2", "--symbol", "count=21"), 1, "'count' is 21", "0 to 20");
    assert_refused(WEFT("eval", "model.gguf", "-i", "tokens=1"), 1, "model.gguf", "graph");

    size_t length = 0;
    const char *bytes = read_file("tally.weft", &length);
    scratch_write("cut.weft", bytes, length / 2);
    assert_refused(WEFT("eval", "cut.weft"), 1, "cut.weft", "cut short");
    assert_refused(WEFT("inspect", "cut.weft"), 1, "cut.weft", "cut short");
}

TEST(a_wrong_call_exits_with_2_and_writes_nothing)
{
    assert_refused(WEFT("eval"), 2, "FILE.weft", "needed");
    assert_refused(TALLY("-i", "1,2"), 2, "-i", "NAME=");
    assert_refused(TALLY("-i", "x=1,2", "-i", "x=3,4"), 2, "'x'", "twice");
    assert_refused(TALLY("-o", "y=same.npy", "-o", "steps=same.npy"), 2, "same.npy", "twice");
    assert_refused(TALLY("-o", "y="), 2, "-o", "FILE.npy");
    assert_refused(TALLY("--symbol", "n=few"), 2, "--symbol", "NAME=N");
    assert_refused(TALLY("-r", "0"), 2, "-r", "from 1");
    assert_int_equal(access("same.npy", F_OK), -1);
}

TEST(results_replace_no_model_and_a_trace_no_other_file_of_the_call)
{
    assert_refused(TALLY("-i", "x=1,2", "-o", "y=./tally.weft"), 1, "tally.weft", "would replace a model");
    assert_refused(TALLY("-i", "x=1,2", "--trace", "model.gguf"), 1, "model.gguf", "would replace a model");
    assert_refused(TALLY("-i", "x=1,2", "-o", "y=both", "--trace", "both"), 1, "both", "would replace another file");
    scratch_write_text("prompt.txt", "abc");
    assert_refused(WEFT("run", "-m", "model.gguf", "-f", "prompt.txt", "--trace", "./prompt.txt"), 1, "prompt.txt",
                   "would replace");
    for (int twice = 0; twice < 2; twice++)
        succeeded(TALLY("-i", "x=1,2", "-o", "y=again.npy", "--trace", "again.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_starts_from_the_same_state_in_memory_that_fits_the_call),
        cmocka_unit_test(literals_may_be_flat_bracketed_or_spaced),
        cmocka_unit_test(a_summary_shows_what_is_not_a_number_and_what_is_empty),
        cmocka_unit_test(labels_nodes_state_and_weights_can_be_outputs),
        cmocka_unit_test(tokens_alone_give_the_logits_of_the_model),
        cmocka_unit_test(bad_values_are_named),
        cmocka_unit_test(a_bad_index_is_told_by_its_input),
        cmocka_unit_test(what_is_missing_or_unknown_is_named),
        cmocka_unit_test(a_wrong_call_exits_with_2_and_writes_nothing),
        cmocka_unit_test(results_replace_no_model_and_a_trace_no_other_file_of_the_call),
    };
    return cmocka_run_group_tests(tests, enter_folder_of_graphs, leave_scratch_folder);
}
