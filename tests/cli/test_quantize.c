/* weft quantize and weft perplexity. tests/reference compares their figures with llama.cpp's and NumPy's. */
#include "process.h"
#include "seeded_gguf.h"

#include <weft/quantize.h>

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define SCORE(model, ...) WEFT("perplexity", "-m", model, "-f", "a text.txt", "-c", "32", __VA_ARGS__)

static int set_up(void **state)
{
    enter_scratch_folder(state);
    scratch_write_text("a text.txt", "the threads that are held are the warp\nand the one that travels is the weft\n");
    succeeded(WEFT("quantize", "model.gguf", "floats.gguf", "F32", "--allow-requantize"));
    return 0;
}

static double perplexity_in(outcome result)
{
    const char *line = strstr(succeeded(result), "\nPPL = ");
    REQUIRE(line);
    return strtod(line + strlen("\nPPL = "), NULL);
}

TEST(each_mix_runs_as_its_own_weights_do_in_floats)
{
    for (size_t i = 0; weft_mix_at(i); i += WEFT_EMULATED ? 7 : 1) {
        const char *name = weft_mix_at(i)->name;
        assert_contains(succeeded(WEFT("quantize", "floats.gguf", "mixed.gguf", name)), name);
        succeeded(WEFT("quantize", "--allow-requantize", "mixed.gguf", "exact.gguf", "f32"));
        double ratio = perplexity_in(SCORE("mixed.gguf", "-t", "1")) / perplexity_in(SCORE("exact.gguf", "-t", "1"));
        if (fabs(ratio - 1) > 0.01) FAIL("%s: the ratio is %g", name, ratio);
    }
}

TEST(a_q8_0_cache_changes_little)
{
    double exact = perplexity_in(SCORE("floats.gguf", "-ctk", "f32", "-ctv", "f32"));
    double rounded = perplexity_in(SCORE("floats.gguf", "-ctk", "q8_0", "-ctv", "q8_0"));
    REQUIRE(rounded != exact && fabs(rounded / exact - 1) < 0.005);
    assert_refused(SCORE("floats.gguf", "-ctk", "iq3_s"), 2, "iq3_s", "Q3_K is the nearest");
}

TEST(an_output_that_is_the_input_is_refused)
{
    size_t before = 0, after = 0;
    read_file("floats.gguf", &before);
    REQUIRE(symlink("floats.gguf", "soft.gguf") == 0 && link("floats.gguf", "hard.gguf") == 0);
    for (const char *const *name = WORDS("floats.gguf", "./floats.gguf", "soft.gguf", "hard.gguf"); *name; name++) {
        assert_refused(WEFT("quantize", "floats.gguf", *name, "Q4_0"), 1, *name, "the model's own file");
        assert_refused(WEFT("quantize", *name, "floats.gguf", "Q4_0"), 1, "floats.gguf", "the model's own file");
    }
    read_file("floats.gguf", &after);
    assert_int_equal(after, before);
}

TEST(a_full_disk_leaves_nothing)
{
    scratch_folder("full");
    assert_refused(WEFT_WITH(IN(.file_limit = 100000), "quantize", "floats.gguf", "full/out.gguf", "Q8_0"), 1,
                   "full/out.gguf", "too large");
    assert_int_equal(scratch_count("full"), 0);
    if (access("/dev/full", W_OK) != 0) SKIP("there is no /dev/full");
    assert_refused(WEFT("quantize", "floats.gguf", "/dev/full", "Q8_0"), 1, "/dev/full", "No space");
}

TEST(wrong_calls_to_quantize_say_what_to_do)
{
    assert_refused(WEFT("quantize", "floats.gguf", "out.gguf"), 2, "TYPE", "is needed");
    assert_refused(WEFT("quantize", "floats.gguf", "out.gguf", "Q4_0", "more"), 2, "more", "unexpected");
    assert_refused(WEFT("quantize", "floats.gguf", "Q4_0", "out.gguf"), 2, "out.gguf", "Q4_K_M");
    assert_refused(WEFT("quantize", "floats.gguf", "out.gguf", "IQ3_XXS"), 2, "IQ3_XXS", "Q3_K is the nearest");
    assert_refused(WEFT("quantize", "model.gguf", "out.gguf", "Q4_0"), 1, "blk.0.attn_q", "--allow-requantize");
    assert_refused(WEFT("quantize", "models/gpt2", "out.gguf", "Q4_0"), 1, "models/gpt2", "weft convert");
    assert_refused(WEFT("quantize", "floats.gguf", "none/out.gguf", "Q4_0"), 1, "none/out.gguf", "No such");
    succeeded(WEFT("export", "-m", "floats.gguf", "-o", "model.weft"));
    assert_refused(WEFT("quantize", "model.weft", "out.gguf", "Q4_0"), 1, "model.weft", "export that");
    write_seeded_gguf("bad.gguf", (change){.key = "llama.block_count"});
    assert_refused(WEFT("quantize", "bad.gguf", "out.gguf", "Q4_0"), 1, "bad.gguf", "llama.block_count");
    REQUIRE(access("out.gguf", F_OK) != 0);
}

TEST(perplexity_is_the_same_for_any_batch_and_any_editor)
{
    const char *expected = succeeded(SCORE("floats.gguf", "--chunks", "-1"));
    assert_contains(expected, "\n30 tokens were scored\nPPL = ");
    assert_contains(succeeded(SCORE("floats.gguf", "--chunks", "1")), "\n15 tokens were scored\n");
    REQUIRE(fabs(perplexity_in(SCORE("floats.gguf", "-b", "4")) / perplexity_in(SCORE("floats.gguf", "-b", "32")) - 1) <
            1e-4);
    scratch_write_text("windows.txt",
                       "\xEF\xBB\xBFthe threads that are held are the warp\r\nand the one that travels is the weft");
    assert_string_equal(succeeded(SCORE("floats.gguf", "-f", "windows.txt")), expected);
}

TEST(wrong_calls_to_perplexity_say_what_to_do)
{
    assert_refused(WEFT("perplexity", "-m", "model.gguf"), 2, "-f FILE", "is needed");
    assert_refused(WEFT("perplexity", "-m", "model.gguf", "-f", "a text.txt"), 1, "a text.txt", "one chunk of 256");
    assert_refused(SCORE("model.gguf", "-c", "2"), 1, "a chunk", "8 tokens or more");
    assert_refused(SCORE("model.gguf", "-f", "none.txt"), 1, "none.txt", "No such");
    size_t length = 0;
    char *bytes = read_file("floats.gguf", &length);
    memset(bytes + length - 64, 0xff, 64);
    scratch_write("nan.gguf", bytes, length);
    assert_refused(SCORE("nan.gguf", "-t", "1"), 1, "nan.gguf", "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mix_runs_as_its_own_weights_do_in_floats),
        cmocka_unit_test(a_q8_0_cache_changes_little),
        cmocka_unit_test(an_output_that_is_the_input_is_refused),
        cmocka_unit_test(a_full_disk_leaves_nothing),
        cmocka_unit_test(wrong_calls_to_quantize_say_what_to_do),
        cmocka_unit_test(perplexity_is_the_same_for_any_batch_and_any_editor),
        cmocka_unit_test(wrong_calls_to_perplexity_say_what_to_do),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
