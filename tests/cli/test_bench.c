/* bench with several sequences, and against the ceilings. The work is counted by hand from the seeded model's shape. */
#include "base/memory.h"
#include "process.h"
#include "seeded_gguf.h"

#include <jansson.h>

#include <math.h>

enum { WIDTH = 256, KEY_WIDTH = 128, HEAD_WEIGHTS = SEEDED_VOCABULARY * WIDTH };
enum { BEFORE_ATTENTION = WIDTH * (WIDTH + 2 * KEY_WIDTH), AFTER_ATTENTION = 4 * WIDTH * WIDTH };

#define BENCH(...) parse(succeeded(WEFT("bench", "-dev", "none", "-o", "json", __VA_ARGS__)))

static json_t *parse(const char *text)
{
    json_t *array = json_loads(text, 0, NULL);
    if (!json_is_array(array)) FAIL("no JSON array: %s", text);
    return array;
}

static double number(const json_t *results, size_t index, const char *key)
{
    const json_t *value = json_object_get(json_array_get(results, index), key);
    if (!json_is_number(value)) FAIL("item %zu has no number %s", index, key);
    return json_number_value(value);
}

static void assert_near(double value, double expected, double gap)
{
    if (!(fabs(value - expected) <= gap)) FAIL("%f is not within %g of %f", value, gap, expected);
}

static double bytes_of_multiplied_weights(void)
{
    weft_error error;
    weft_gguf *file = weft_gguf_open("model.gguf", &error);
    ASSERT_MADE(file);
    weft_tensors tensors;
    ASSERT_OK(weft_gguf_tensors(file, &tensors, &error));
    double bytes = 0;
    for (const weft_tensor *tensor = tensors.items; tensor < tensors.items + tensors.count; tensor++)
        if (tensor->rank == 2 && strcmp(tensor->name, "token_embd.weight") != 0) bytes += (double)tensor->bytes;
    weft_gguf_close(file);
    return bytes;
}

TEST(without_a_model_there_are_only_the_ceilings)
{
    json_t *results = parse(succeeded(
        WEFT_WITH(IN(.variable = "WEFT_CPU_KERNELS=portable"), "bench", "--limits", "-t", "1", "-o", "json")));
    const char *kernels = NULL;
    int threads = 0;
    double bytes = 0, multiply_adds = 0;
    REQUIRE(json_unpack(results, "[{si ss sF sF !}!]", "n_threads", &threads, "kernels", &kernels, "limit_bytes",
                        &bytes, "limit_multiply_adds", &multiply_adds) == 0);
    assert_string_equal(kernels, "portable");
    /* No core comes near 10^12, and a loop that the compiler had dropped would pass it. */
    REQUIRE(threads == 1 && bytes > 0 && bytes < 1e12 && multiply_adds > 0 && multiply_adds < 1e12);
    json_decref(results);
}

TEST(shares_follow_from_the_work_that_a_token_needs)
{
    static const struct {
        double prompt, generation, sequences, depth;
    } tests[] = {{6, 0, 1, 0}, {0, 4, 1, 0}, {0, 4, 3, 0}, {6, 0, 1, 40}, {0, 4, 1, 40}, {0, 4, 3, 40}};
    json_t *results =
        BENCH("-m", "model.gguf", "--limits", "-p", "6", "-n", "4", "-npl", "1,3", "-d", "0,40", "-r", "2");
    assert_int_equal(json_array_size(results), WEFT_COUNT(tests));
    double weights = bytes_of_multiplied_weights();
    for (size_t i = 0; i < WEFT_COUNT(tests); i++) {
        /* Past its keys and values, the last of the two layers works only on the tokens that give logits. */
        double prompt = tests[i].prompt, depth = tests[i].depth, wanted = 1 / fmax(1, prompt);
        double seen = depth + (prompt + tests[i].generation + 1) / 2, seen_last = prompt > 0 ? depth + prompt : seen;
        double cache = 2 * wanted * seen_last * 2 * KEY_WIDTH * 2, queries_and_results = (1 + wanted) * 2 * WIDTH * 4;
        double bytes = weights * wanted / tests[i].sequences + cache + queries_and_results;
        double multiply_adds = 2 * BEFORE_ATTENTION + (1 + wanted) * AFTER_ATTENTION + wanted * HEAD_WEIGHTS +
                               2 * WIDTH * (seen + wanted * seen_last);
        assert_near(number(results, i, "n_parallel"), tests[i].sequences, 0);
        assert_near(number(results, i, "token_bytes"), bytes, 1);
        assert_near(number(results, i, "token_multiply_adds"), multiply_adds, 1);

        double speed = number(results, i, "avg_ts");
        double of_reads = speed * bytes / number(results, i, "limit_bytes");
        double of_multiply_adds = speed * multiply_adds / number(results, i, "limit_multiply_adds");
        assert_near(number(results, i, "share_bytes"), of_reads, 1e-5 * (1 + of_reads));
        assert_near(number(results, i, "share_multiply_adds"), of_multiply_adds, 1e-5 * (1 + of_multiply_adds));
    }
    json_decref(results);
}

TEST(the_context_holds_every_order_of_depths_and_sequences)
{
    json_t *results =
        BENCH("-m", "model.gguf", "-p", "70", "-n", "9,2", "-npl", "5,1,40", "-d", "33,0,7", "-b", "16", "-r", "1");
    assert_int_equal(json_array_size(results), 3 * (1 + 2 * 3));
    assert_null(json_object_get(json_array_get(results, 0), "limit_bytes"));
    json_decref(results);
    assert_contains(
        succeeded(WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "3", "-npl", "2", "-d", "4", "-r", "1")),
        " tg3 x2 @ d4 |");
}

TEST(wrong_calls_are_named)
{
    assert_refused(WEFT("bench", "-p", "4"), 2, "-m MODEL", "is needed");
    assert_refused(WEFT("bench", "-m", "model.gguf", "-npl", "0"), 2, "-npl", "from 1 up");
    assert_refused(WEFT("bench", "-m", "model.gguf", "-npl", "2000000000"), 1, "at most", "sequences");
    assert_refused(WEFT("bench", "-m", "absent.gguf", "--limits"), 1, "absent.gguf", "No such file");
    assert_refused(WEFT_WITH(IN(.variable = "WEFT_CPU_KERNELS=none"), "bench", "--limits"), 1, "'none'", "portable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_model_there_are_only_the_ceilings),
        cmocka_unit_test(shares_follow_from_the_work_that_a_token_needs),
        cmocka_unit_test(the_context_holds_every_order_of_depths_and_sequences),
        cmocka_unit_test(wrong_calls_are_named),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
