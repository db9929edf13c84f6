/* Graphs as bytes. Hostile ones are spelled by hand from docs/weft-files.md, since no builder makes them. */
#include "sample.h"
#include "support/allocations.h"

#define BYTES(...) (const unsigned char[]){__VA_ARGS__}, sizeof((const unsigned char[]){__VA_ARGS__})
#define SECTION(tag, ...) tag, sizeof((const unsigned char[]){__VA_ARGS__}), __VA_ARGS__
#define GRAPH(...) BYTES('w', 'e', 'f', 't', 1, __VA_ARGS__, 0)
#define NODES(...) SECTION(8, __VA_ARGS__)
#define NAMES(...) SECTION(10, __VA_ARGS__)
#define NAME(node, letter) node, letter, 0

/* Dimensions: a constant from -64 to 63, and the first atom. */
#define K(number) 1, ((number) < 0 ? -2 * (number)-1 : 2 * (number)), 0
#define N 1, 2, 1, 0
#define SYMBOL_N SECTION(2, 0, 'n', 0, 2, 16)

#define VECTOR(op, size) op, 0, 0, 2, WEFT_F32, 1, size
#define INPUT_4 WEFT_OP_INPUT, 0, 0, 2, WEFT_F32, 1, K(4)
#define STATE_4 WEFT_OP_STATE, 0, 0, 2, WEFT_F32, 1, K(4)
#define VIEW(source, ...) WEFT_OP_VIEW, 0, 1, source, 3, 1, __VA_ARGS__ /* size, stride, offset */
#define RELU(source) WEFT_OP_UNARY, 0, 1, source, 1, WEFT_RELU
#define AFTER_INPUT(...) GRAPH(NODES(INPUT_4, __VA_ARGS__), NAMES(NAME(1, 'x')))

static void assert_encodes_to(const weft_graph *graph, const void *expected, size_t expected_bytes)
{
    weft_error error;
    size_t bytes = 0;
    void *encoded = weft_graph_encode(graph, &bytes, &error);
    ASSERT_MADE(encoded);
    assert_int_equal(bytes, expected_bytes);
    assert_memory_equal(encoded, expected, bytes);
    weft_free(encoded);
}

static weft_graph *decoded(const void *data, size_t bytes)
{
    weft_error error;
    weft_graph *graph = weft_graph_decode(data, bytes, &error);
    ASSERT_MADE(graph);
    return graph;
}

static void assert_refused(const void *data, size_t bytes, weft_status code, const char *words)
{
    weft_error error;
    if (weft_graph_decode(data, bytes, &error)) FAIL("accepted, in place of \"%s\"", words);
    ASSERT_ERROR(code, words);
}

TEST(the_bytes_are_those_of_the_manual_whatever_else_was_computed)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 1, 8);
    weft_dim_div(g, weft_dim_mul(g, n, n), 3);
    weft_output(g, "y", weft_relu(g, weft_input(g, "x", WEFT_F32, WEFT_SHAPE(n))));
    assert_encodes_to(g, GRAPH(SYMBOL_N, NODES(VECTOR(WEFT_OP_INPUT, N), RELU(1)), NAMES(NAME(1, 'x'), NAME(2, 'y'))));
    weft_graph_free(g);
}

TEST(nodes_that_no_builder_makes_are_refused)
{
    assert_refused(AFTER_INPUT(RELU(2)), WEFT_CORRUPT, "node 2: a node's number is 2");
    assert_refused(AFTER_INPUT(RELU(0)), WEFT_CORRUPT, "operand 1 is missing");
    assert_refused(AFTER_INPUT(WEFT_OP_BINARY, 0, 1, 1, 0), WEFT_CORRUPT, "operand 2 is missing");
    assert_refused(AFTER_INPUT(WEFT_OP_CONCAT, 0, 2, 1, 1, 1, 1), WEFT_CORRUPT, "no such axis");
    assert_refused(AFTER_INPUT(WEFT_OP_CONCAT, 0, 2, 1, 1, 1, 0xff, 0xff, 0xff, 0xff, 0x0f), WEFT_CORRUPT,
                   "no such axis");
    assert_refused(AFTER_INPUT(WEFT_OP_FUSED_LINEAR, 0, 2, 1, 1, 0), WEFT_CORRUPT, "only for plans");
    assert_refused(AFTER_INPUT(WEFT_OP_TOP_K, 0, 1, 1, 1, K(5)), WEFT_CORRUPT, "k is larger");
    assert_refused(AFTER_INPUT(WEFT_OP_UNARY, 1, 1, 1, 0), WEFT_CORRUPT, "the layer is 1");
    assert_refused(AFTER_INPUT(WEFT_OP_FILL, 0, 0, 2, WEFT_F32, 7), WEFT_CORRUPT, "the rank is 7");
    assert_refused(AFTER_INPUT(VECTOR(WEFT_OP_FILL, K(-1))), WEFT_CORRUPT, "a size is negative");
    assert_refused(AFTER_INPUT(VECTOR(WEFT_OP_FILL, N)), WEFT_CORRUPT, "an atom's number is 0");
    assert_refused(AFTER_INPUT(VIEW(1, K(2), K(2), 0), WEFT_OP_RMS_NORM, 0, 1, 2, 0), WEFT_CORRUPT, "dense rows");
    assert_refused(AFTER_INPUT(WEFT_OP_WRITE, 0, 2, 1, 1, 0), WEFT_CORRUPT, "not state");
    assert_refused(AFTER_INPUT(STATE_4, WEFT_OP_WRITE, 0, 2, 2, 2, 0), WEFT_CORRUPT, "reads the state that it writes");
    assert_refused(AFTER_INPUT(STATE_4, WEFT_OP_WRITE, 0, 2, 1, 2, 0, WEFT_OP_WRITE, 0, 2, 1, 2, 0), WEFT_CORRUPT,
                   "already written");
}

TEST(a_view_cannot_leave_its_memory)
{
    weft_graph_free(decoded(AFTER_INPUT(VIEW(1, K(2), K(2), K(1)))));
    assert_refused(AFTER_INPUT(VIEW(1, K(2), K(2), K(2))), WEFT_CORRUPT, "reaches outside");
    assert_refused(AFTER_INPUT(VIEW(1, K(2), K(4), 0)), WEFT_CORRUPT, "reaches outside");
    assert_refused(AFTER_INPUT(VIEW(1, K(2), K(1), K(-1))), WEFT_CORRUPT, "reaches outside");
    assert_refused(AFTER_INPUT(VIEW(1, K(2), K(-1), K(3))), WEFT_CORRUPT, "stride is negative");
    assert_refused(AFTER_INPUT(VIEW(1, K(40), 0, 0), VIEW(2, K(5), K(1), 0)), WEFT_CORRUPT, "reaches outside");
}

TEST(a_check_that_the_bytes_leave_out_is_made_anyway)
{
    weft_error error;
    float x[8] = {1, 2, 3, 4}, y[8];
    weft_graph *graph = decoded(GRAPH(SYMBOL_N, NODES(VECTOR(WEFT_OP_INPUT, N), VIEW(1, K(2), K(3), 0), RELU(2)),
                                      NAMES(NAME(1, 'x'), NAME(3, 'y'))));
    weft_session *session = started(planned(graph, NULL), WEFT_NO_TENSORS);
    ASSERT_FAILS(run_vector(session, x, 3, y, 8, &error), WEFT_INVALID, "reaches outside");
    ASSERT_OK(run_vector(session, x, 4, y, 8, &error));
    ASSERT_FLOATS(y, 1, 4);
    weft_session_free(session);
}

TEST(a_builder_s_check_keeps_its_words)
{
    weft_error error;
    size_t bytes = 0;
    float x[8] = {0};
    weft_graph *g = weft_graph_new();
    weft_value input = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 1, 8)));
    weft_output(g, "y", weft_reshape(g, input, FIXED(2, 2)));
    void *encoded = weft_graph_encode(g, &bytes, &error);
    weft_session *session = started(planned(decoded(encoded, bytes), NULL), WEFT_NO_TENSORS);
    ASSERT_FAILS(run_vector(session, x, 5, x, 8, &error), WEFT_INVALID, "reshape of F32 [n] to [2, 2]: the numbers");
    weft_session_free(session);
    weft_free(encoded);
    weft_graph_free(g);
}

TEST(dimensions_become_canonical)
{
    /* 1 + n + n - n - 1, then 4n / 4 through a quotient. */
    weft_graph *graph = decoded(GRAPH(SECTION(2, 0, 'n', 0, 2, 16, 1, 1, 8, 1, 0, 8),
                                      NODES(WEFT_OP_INPUT, 0, 0, 2, WEFT_F32, 1, 5, 2, 0, 2, 1, 0, 2, 1, 0, 1, 1, 0, 1,
                                            0, WEFT_OP_INPUT, 0, 0, 2, WEFT_F32, 1, 1, 2, 1, 1),
                                      NAMES(NAME(1, 'x'), NAME(2, 'y'))));
    assert_encodes_to(graph, GRAPH(SYMBOL_N, NODES(VECTOR(WEFT_OP_INPUT, N), VECTOR(WEFT_OP_INPUT, N)),
                                   NAMES(NAME(1, 'x'), NAME(2, 'y'))));
    weft_graph_free(graph);
    assert_refused(GRAPH(SECTION(2, 1, K(4), 0)), WEFT_CORRUPT, "divisor must be positive");
    assert_refused(GRAPH(SECTION(2, 0, 'n', 0, 4, 2)), WEFT_CORRUPT, "negative or reversed");
    assert_refused(
        GRAPH(SECTION(2, 0, 'n', 0, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 1), NODES(WEFT_OP_FILL, 0, 0, 2, 0, 2, N, N)),
        WEFT_CORRUPT, "overflows");
}

TEST(names_and_framing_are_checked)
{
    assert_refused(GRAPH(NODES(INPUT_4)), WEFT_CORRUPT, "the input has no name");
    assert_refused(GRAPH(NODES(INPUT_4, RELU(1)), NAMES(NAME(1, 'x'), NAME(2, 'x'))), WEFT_CORRUPT, "appears twice");
    assert_refused(GRAPH(NODES(INPUT_4), NAMES(NAME(1, 'x'), NAME(1, 'y'))), WEFT_CORRUPT, "no memory of its own");
    assert_refused(GRAPH(NODES(INPUT_4, VIEW(1, K(1), 0, 0)), NAMES(NAME(2, 'y'))), WEFT_CORRUPT,
                   "no memory of its own");
    assert_refused(GRAPH(NODES(INPUT_4), NAMES(1, 'x')), WEFT_CORRUPT, "no end");
    assert_refused(GRAPH(NODES(INPUT_4), SYMBOL_N), WEFT_CORRUPT, "out of order");
    assert_refused(GRAPH(SECTION(6, 0x80, 0x80, 0x40)), WEFT_CORRUPT, "the last layer is 1048576");
    assert_refused(GRAPH(0), WEFT_CORRUPT, "bytes follow");
    assert_refused(BYTES('G', 'G', 'U', 'F', 3), WEFT_CORRUPT, "no encoded graph");
}

TEST(what_a_later_release_adds_is_named_or_skipped)
{
    assert_refused(AFTER_INPUT(99, 0, 1, 1, 0), WEFT_UNSUPPORTED, "node 2: op 99 is unknown; it needs a newer release");
    assert_refused(AFTER_INPUT(WEFT_OP_UNARY, 0, 1, 1, 1, 99), WEFT_UNSUPPORTED, "function 99");
    assert_refused(AFTER_INPUT(WEFT_OP_UNARY, 0, 1, 1, 2, 1, 1), WEFT_UNSUPPORTED, "attribute 2");
    assert_refused(AFTER_INPUT(WEFT_OP_RMS_NORM, 0, 3, 1, 1, 1, 0), WEFT_UNSUPPORTED, "operand 3");
    assert_refused(AFTER_INPUT(WEFT_OP_COPY, 0, 1, 1, 1, 99), WEFT_UNSUPPORTED, "type 99");
    assert_refused(GRAPH(SECTION(2, 9)), WEFT_UNSUPPORTED, "atom 9");
    assert_refused(GRAPH(SECTION(98, 1)), WEFT_UNSUPPORTED, "section 98");
    assert_refused(BYTES('w', 'e', 'f', 't', 2, 0), WEFT_UNSUPPORTED, "version 2");
    weft_graph *graph = decoded(GRAPH(SECTION(1, 7, 7), SYMBOL_N, SECTION(99, 7)));
    assert_encodes_to(graph, GRAPH(SYMBOL_N));
    weft_graph_free(graph);
}

TEST(every_op_survives_and_every_cut_is_refused)
{
    size_t bytes = 0;
    weft_graph *built = sample_graph();
    void *encoded = weft_graph_encode(built, &bytes, NULL);
    weft_graph *loaded = decoded(encoded, bytes);
    assert_encodes_to(loaded, encoded, bytes);
    sample_results expected = run_sample(built, sample_weights()), actual = run_sample(loaded, sample_weights());
    assert_memory_equal(&actual, &expected, sizeof actual);
    for (size_t cut = 0; cut < bytes; cut++) assert_refused(encoded, cut, WEFT_CORRUPT, "cut short");
    weft_free(encoded);
    weft_graph_free(built);
    weft_graph_free(loaded);
}

static weft_status go_round(weft_error *error)
{
    size_t bytes = 0;
    weft_graph *built = sample_graph();
    void *encoded = weft_graph_encode(built, &bytes, error);
    weft_graph *loaded = encoded ? weft_graph_decode(encoded, bytes, error) : NULL;
    weft_status status = loaded ? weft_tap(loaded, "hidden", error) : error->code;
    weft_graph_free(loaded);
    weft_free(encoded);
    weft_graph_free(built);
    return status;
}

TEST(each_failed_allocation_is_reported)
{
    fail_each_allocation(go_round);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_those_of_the_manual_whatever_else_was_computed),
        cmocka_unit_test(nodes_that_no_builder_makes_are_refused),
        cmocka_unit_test(a_view_cannot_leave_its_memory),
        cmocka_unit_test(a_check_that_the_bytes_leave_out_is_made_anyway),
        cmocka_unit_test(a_builder_s_check_keeps_its_words),
        cmocka_unit_test(dimensions_become_canonical),
        cmocka_unit_test(names_and_framing_are_checked),
        cmocka_unit_test(what_a_later_release_adds_is_named_or_skipped),
        cmocka_unit_test(every_op_survives_and_every_cut_is_refused),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
