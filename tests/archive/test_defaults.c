/* Completing a run's inputs and symbols from a file's defaults. */
#include "sample.h"
#include "support/allocations.h"
#include "support/scratch.h"

#define SYMBOL(name, value) ((weft_symbol_range){name, value, value})
#define NO_SYMBOL ((weft_symbol_range){0})

/* On success, tells the last index and the symbol "kept". */
static weft_status complete(weft_tensors inputs, weft_symbol_range symbol, int64_t found[2], weft_error *error)
{
    weft_archive *archive = weft_archive_open(VERSION_1 "every_op.weft", NULL, error);
    weft_arguments *all = weft_archive_complete(archive, inputs, &symbol, symbol.name ? 1 : 0, error);
    if (all && found) {
        REQUIRE(all->inputs.count == 2 && all->range_count == 2 && all->ranges[0].minimum == SAMPLE_ROWS);
        REQUIRE(all->inputs.items[0].data == inputs.items[0].data && all->ranges[1].minimum == all->ranges[1].maximum);
        found[0] = ((const int32_t *)all->inputs.items[1].data)[SAMPLE_ROWS - 1];
        found[1] = all->ranges[1].maximum;
    }
    weft_arguments_free(all);
    weft_archive_close(archive);
    return all ? WEFT_OK : error->code;
}

TEST(defaults_fill_only_what_is_absent)
{
    weft_error error;
    int64_t found[2] = {0};
    int32_t indices[] = {3, 0, 1};
    ASSERT_OK(complete(WEFT_TENSORS(sample_input()), NO_SYMBOL, found, &error));
    REQUIRE(found[0] == 2 && found[1] == 4);
    ASSERT_OK(complete(WEFT_TENSORS(sample_input()), SYMBOL("kept", 9), found, &error));
    REQUIRE(found[0] == 2 && found[1] == 9);
    ASSERT_OK(
        complete(WEFT_TENSORS(sample_input(), TENSOR("indices", WEFT_I32, indices, 3)), NO_SYMBOL, found, &error));
    REQUIRE(found[0] == 1 && found[1] == 4);
}

static void assert_refused(weft_tensors inputs, weft_symbol_range symbol, weft_status code, const char *words)
{
    weft_error error;
    ASSERT_FAILS(complete(inputs, symbol, NULL, &error), code, words);
}

TEST(each_bad_argument_is_named)
{
    static float data[9 * SAMPLE_WIDTH];
    weft_tensor x = sample_input();
    assert_refused(WEFT_NO_TENSORS, NO_SYMBOL, WEFT_INVALID, "input 'x' is missing");
    assert_refused(WEFT_TENSORS(x, x), NO_SYMBOL, WEFT_INVALID, "input 'x' is given twice");
    assert_refused(WEFT_TENSORS(OUTPUT("y", data)), NO_SYMBOL, WEFT_NOT_FOUND, "no input 'y'");
    assert_refused(WEFT_TENSORS(OUTPUT("%1", data)), NO_SYMBOL, WEFT_NOT_FOUND, "no input '%1'");
    assert_refused(WEFT_TENSORS(OUTPUT(NULL, data)), NO_SYMBOL, WEFT_NOT_FOUND, "no input ''");
    assert_refused(WEFT_TENSORS(TENSOR("x", WEFT_F32, data, 3, 31)), NO_SYMBOL, WEFT_INVALID,
                   "input 'x' is F32 [3, 31], but must be F32 [rows, 32]");
    assert_refused(WEFT_TENSORS(TENSOR("x", WEFT_F16, data, 3, 32)), NO_SYMBOL, WEFT_INVALID, "is F16 [3, 32]");
    assert_refused(WEFT_TENSORS(x, TENSOR("indices", WEFT_I32, data, 2)), NO_SYMBOL, WEFT_INVALID, "with rows = 3");
    assert_refused(WEFT_TENSORS(TENSOR("x", WEFT_F32, data, 9, 32)), NO_SYMBOL, WEFT_INVALID,
                   "input 'x': symbol 'rows' is 9, outside its bounds, 1 to 8");
    assert_refused(WEFT_TENSORS(x), SYMBOL("kept", 17), WEFT_INVALID, "symbol 'kept' is 17, outside");
    assert_refused(WEFT_TENSORS(x), SYMBOL("other", 1), WEFT_NOT_FOUND, "no symbol 'other'");
}

TEST(a_size_that_is_no_plain_symbol_gives_none_its_value)
{
    weft_error error;
    float data[6];
    weft_graph *g = weft_graph_new();
    weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_dim_mul(g, weft_symbol(g, "n", 1, 8), weft_fixed(2))));
    ASSERT_OK(weft_archive_save(scratch_path("bare.weft"), g, NULL, &error));
    weft_archive *archive = weft_archive_open(scratch_path("bare.weft"), NULL, &error);
    weft_tensors x = WEFT_TENSORS(TENSOR("x", WEFT_F32, data, 6));
    REQUIRE(!weft_archive_complete(archive, x, NULL, 0, &error));
    ASSERT_ERROR(WEFT_INVALID, "symbol 'n' has no value");
    REQUIRE(!weft_archive_complete(archive, x, &SYMBOL("n", 2), 1, &error));
    ASSERT_ERROR(WEFT_INVALID, "must be F32 [2*n], with n = 2");
    weft_arguments *all = weft_archive_complete(archive, x, &SYMBOL("n", 3), 1, &error);
    ASSERT_MADE(all);
    weft_arguments_free(all);
    weft_archive_close(archive);
    weft_graph_free(g);
}

static weft_status complete_the_sample(weft_error *error)
{
    return complete(WEFT_TENSORS(sample_input()), NO_SYMBOL, NULL, error);
}

TEST(each_failed_allocation_is_reported)
{
    fail_each_allocation(complete_the_sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_fill_only_what_is_absent),
        cmocka_unit_test(each_bad_argument_is_named),
        cmocka_unit_test(a_size_that_is_no_plain_symbol_gives_none_its_value),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
