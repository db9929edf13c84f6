/* Questions about a graph, labels and taps. */
#include "support/graphs.h"

#include <weft/structure.h>

/* Nodes: x, its negation, a view of that from 1 on, and y. */
static weft_graph *small_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 1, 8);
    weft_value negated = weft_unary(g, WEFT_NEGATE, weft_input(g, "x", WEFT_F32, WEFT_SHAPE(n)));
    weft_value rest = weft_label(g, "rest", weft_slice(g, negated, 0, weft_fixed(1), n));
    weft_begin_layer(g);
    weft_output(g, "y", weft_relu(g, rest));
    return g;
}

TEST(a_graph_lists_its_parts)
{
    weft_graph *g = small_graph();
    weft_symbol_range symbol;
    REQUIRE(weft_graph_symbol(g, 0, &symbol) && !weft_graph_symbol(g, 1, &symbol));
    REQUIRE(strcmp(symbol.name, "n") == 0 && symbol.minimum == 1 && symbol.maximum == 8);
    weft_named_value named;
    REQUIRE(weft_graph_named(g, 1, &named) && !weft_graph_named(g, 2, &named) && !weft_graph_named(NULL, 0, &named));
    REQUIRE(strcmp(named.name, "y") == 0 && named.role == WEFT_ROLE_OUTPUT && named.value.node == 4);

    weft_node_info node;
    REQUIRE(weft_describe_node(g, named.value, &node));
    REQUIRE(node.op == WEFT_OP_UNARY && strcmp(node.operation, "relu") == 0 && node.layer == 1);
    REQUIRE(weft_describe_node(g, node.sources[0], &node));
    REQUIRE(strcmp(node.name, "rest") == 0 && node.layer == 0 && node.storage.node == 2 && !node.sources[1].node);
    REQUIRE(!weft_describe_node(g, weft_graph_node(g, 5), &node));
    weft_graph_free(g);
}

TEST(shapes_are_told_in_words_and_numbers)
{
    weft_error error;
    char text[32];
    int64_t sizes[WEFT_MAX_RANK];
    weft_graph *g = small_graph();
    weft_shape shape = weft_shape_of(g, weft_graph_find(g, "rest"));
    assert_string_equal(weft_shape_text(g, shape, text, 3), "[n");
    ASSERT_OK(weft_shape_sizes(g, shape, NULL, 0, sizes, &error));
    assert_int_equal(sizes[0], 7);
    ASSERT_OK(weft_shape_sizes(g, shape, &(weft_symbol_range){"n", 3, 3}, 1, sizes, &error));
    assert_int_equal(sizes[0], 2);
    ASSERT_FAILS(weft_shape_sizes(g, shape, &(weft_symbol_range){"n", 9, 9}, 1, sizes, &error), WEFT_INVALID, "bounds");
    ASSERT_FAILS(weft_shape_sizes(g, shape, &(weft_symbol_range){"m", 1, 1}, 1, sizes, &error), WEFT_NOT_FOUND, "'m'");
    weft_graph_free(g);
}

TEST(any_value_can_be_tapped)
{
    weft_error error;
    float x[] = {1, -2, 3}, rest[2], negated[3], y[2];
    weft_graph *g = small_graph();
    for (const char *const *name = (const char *[]){"rest", "rest", "%2", "y", "x", NULL}; *name; name++)
        ASSERT_OK(weft_tap(g, *name, &error));
    for (const char *const *name = (const char *[]){"other", "%0", "%", "%99", "%2x", "%4294967298", NULL}; *name;
         name++)
        ASSERT_FAILS(weft_tap(g, *name, &error), WEFT_NOT_FOUND, *name);
    weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
    ASSERT_OK(weft_run(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, x, 3)),
                       WEFT_TENSORS(OUTPUT("rest", rest), OUTPUT("%2", negated), OUTPUT("y", y)), &error));
    ASSERT_FLOATS(negated, -1, 2, -3);
    ASSERT_FLOATS(rest, 2, -3);
    ASSERT_FLOATS(y, 2, 0);
    weft_session_free(session);
}

TEST(a_label_needs_a_new_name)
{
    weft_error error;
    for (const char *const *name = (const char *[]){"rest", "x", "%7", "", NULL}; *name; name++) {
        weft_graph *g = small_graph();
        REQUIRE(!weft_label(g, *name, weft_graph_node(g, 2)).node);
        ASSERT_FAILS(weft_graph_status(g, &error), WEFT_INVALID, "name");
        weft_graph_free(g);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_lists_its_parts),
        cmocka_unit_test(shapes_are_told_in_words_and_numbers),
        cmocka_unit_test(any_value_can_be_tapped),
        cmocka_unit_test(a_label_needs_a_new_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
