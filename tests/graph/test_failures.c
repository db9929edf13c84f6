/* Each allocation fails in turn, through every builder and all that can be asked of a graph. */
#include "graph/tour.h"
#include "support/allocations.h"

#include "base/error.h"

#include <weft/structure.h>

static struct {
    void *data;
    size_t bytes;
} expected;

static weft_status expect_bytes(const weft_graph *graph, weft_error *error)
{
    size_t bytes = 0;
    void *data = weft_graph_encode(graph, &bytes, error);
    if (!data) return error->code;
    assert_int_equal(bytes, expected.bytes);
    assert_memory_equal(data, expected.data, bytes);
    weft_free(data);
    return WEFT_OK;
}

static weft_status build_and_encode(weft_error *error)
{
    weft_graph *graph = take_tour().graph;
    weft_status status = expect_bytes(graph, error);
    weft_graph_free(graph);
    return status;
}

static weft_status look_inside(weft_graph *graph, weft_error *error)
{
    WEFT_TRY(expect_bytes(graph, error));
    int64_t sizes[WEFT_MAX_RANK];
    weft_shape shape = weft_shape_of(graph, weft_graph_find(graph, "gathered"));
    WEFT_TRY(weft_shape_sizes(graph, shape, &(weft_symbol_range){"n", 5, 5}, 1, sizes, error));
    assert_true(sizes[0] == 5 && sizes[1] == 32);
    WEFT_TRY(weft_tap(graph, "gathered", error));
    return weft_tap(graph, "%2", error);
}

static weft_status decode_and_look_inside(weft_error *error)
{
    weft_graph *graph = weft_graph_decode(expected.data, expected.bytes, error);
    weft_status status = graph ? look_inside(graph, error) : error->code;
    weft_graph_free(graph);
    return status;
}

TEST(a_graph_that_is_built_is_whole_or_says_that_memory_ran_out)
{
    fail_each_allocation(build_and_encode);
}

TEST(so_is_one_that_is_decoded_and_tapped)
{
    fail_each_allocation(decode_and_look_inside);
}

int main(void)
{
    weft_graph *graph = take_tour().graph;
    expected.data = weft_graph_encode(graph, &expected.bytes, NULL);
    weft_graph_free(graph);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_that_is_built_is_whole_or_says_that_memory_ran_out),
        cmocka_unit_test(so_is_one_that_is_decoded_and_tapped),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weft_free(expected.data);
    return failures;
}
