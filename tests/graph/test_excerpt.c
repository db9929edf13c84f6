/* A node that is cut out computes what it did in its graph. */
#include "support/allocations.h"
#include "support/random_graph.h"

#include <weft/structure.h>

#include <stdio.h>

enum { MOST_NODES = 1024, CELLS = 4 * RANDOM_SIDE * RANDOM_SIDE };

typedef struct name {
    char text[16];
} name;

static name name_of(size_t number)
{
    name result;
    snprintf(result.text, sizeof result.text, "%%%zu", number);
    return result;
}

/* Runs with each input, and each state if `values` has it, taken from there by its node's number. */
static weft_session *run_with(const weft_graph *graph, const weft_symbol_range *side, float values[][CELLS])
{
    weft_error error;
    weft_plan *plan =
        weft_plan_new(graph, WEFT_OPTIONS(weft_plan_options, .ranges = side, .range_count = side != NULL), &error);
    ASSERT_MADE(plan);
    weft_session *session = started(plan, random_graph_weights());
    weft_tensor inputs[WEFT_MAX_SOURCES];
    size_t count = 0;
    const weft_port *port;
    for (size_t i = 0; (port = weft_plan_port(plan, i)); i++) {
        if (port->role != WEFT_ROLE_INPUT && port->role != WEFT_ROLE_STATE) continue;
        float *data = values[side ? weft_graph_find(graph, port->name).node : strtoul(port->name + 1, NULL, 10)];
        REQUIRE(port->bytes <= sizeof *values);
        if (port->role == WEFT_ROLE_STATE) {
            ASSERT_OK(weft_session_write(session, port->name, 0, data, port->bytes, &error));
            continue;
        }
        inputs[count] = (weft_tensor){port->name, port->type, port->rank, .data = data, .bytes = port->bytes};
        memcpy(inputs[count++].shape, port->shape, sizeof port->shape);
    }
    ASSERT_OK(weft_run(session, (weft_tensors){inputs, count}, WEFT_NO_TENSORS, &error));
    return session;
}

/* Gives the bytes that the node's value takes. */
static size_t read_value(weft_session *session, const char *port, const weft_graph *graph, weft_value value,
                         const weft_symbol_range *side, float *data)
{
    weft_error error;
    weft_shape shape = weft_shape_of(graph, value);
    weft_tensor tensor = {.type = weft_type_of(graph, value), .rank = shape.rank};
    ASSERT_OK(weft_shape_sizes(graph, shape, side, 1, tensor.shape, &error));
    ASSERT_OK(weft_tensor_bytes(&tensor, &tensor.bytes, &error));
    REQUIRE(tensor.bytes <= CELLS * sizeof *data);
    ASSERT_OK(weft_session_read(session, port, 0, data, tensor.bytes, &error));
    return tensor.bytes;
}

/* Chains the excerpts of all nodes, and checks the outputs against a run of the whole. */
static void check_graph(const weft_graph *graph, test_random *random)
{
    weft_error error;
    static float values[MOST_NODES][CELLS];
    weft_symbol_range side;
    REQUIRE(weft_graph_symbol(graph, 0, &side));
    side.minimum = side.maximum = random_between(random, side.minimum, side.maximum);
    weft_node_info info;
    for (size_t number = 1; weft_describe_node(graph, weft_graph_node(graph, number), &info); number++) {
        REQUIRE(number < MOST_NODES);
        for (int i = 0; i < CELLS; i++) values[number][i] = (float)random_between(random, -2, 2);
        if (info.op <= WEFT_OP_VIEW) continue;
        weft_value value = weft_graph_node(graph, number);
        weft_graph *excerpt = weft_graph_excerpt(graph, value, &side, 1, &error);
        ASSERT_MADE(excerpt);
        weft_named_value result = {0}, named;
        for (size_t i = 0; weft_graph_named(excerpt, i, &named); i++)
            if (named.role == WEFT_ROLE_STATE || named.role == WEFT_ROLE_OUTPUT) result = named;
        if (result.role == WEFT_ROLE_OUTPUT) assert_string_equal(result.name, name_of(number).text);
        weft_session *session = run_with(excerpt, NULL, values);
        read_value(session, result.name, graph, value, &side, values[number]);
        weft_session_free(session);
        weft_graph_free(excerpt);
    }
    weft_session *session = run_with(graph, &side, values);
    weft_named_value named;
    for (size_t i = 0; weft_graph_named(graph, i, &named); i++) {
        float expected[CELLS];
        if (named.role != WEFT_ROLE_OUTPUT) continue;
        size_t count = read_value(session, named.name, graph, named.value, &side, expected) / sizeof(float);
        for (size_t k = 0; k < count; k++) assert_true(values[named.value.node][k] == expected[k]);
    }
    weft_session_free(session);
}

TEST(excerpts_in_a_chain_give_the_outputs_of_random_graphs)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        random_graph *graph = random_graph_new(seed);
        check_graph(random_graph_of(graph), &(test_random){seed});
        random_graph_free(graph);
    }
}

static weft_status cut_out(const void *argument, weft_error *error)
{
    weft_graph *graph = weft_graph_new();
    weft_value x = weft_input(graph, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(graph, "n", 1, 4)));
    weft_add(graph, x, x);
    const weft_symbol_range *range = argument;
    weft_graph *excerpt = weft_graph_excerpt(graph, weft_graph_node(graph, (size_t)range->minimum), range, 1, error);
    weft_status status = excerpt ? WEFT_OK : error->code;
    weft_graph_free(excerpt);
    weft_graph_free(graph);
    return status;
}

/* A range's minimum, which the call ignores, picks the node here. */
TEST(an_excerpt_fails_cleanly)
{
    weft_error error;
    ASSERT_FAILS(cut_out(&(weft_symbol_range){"n", 1, 4}, &error), WEFT_INVALID, "computes");
    ASSERT_FAILS(cut_out(&(weft_symbol_range){"n", 3, 4}, &error), WEFT_INVALID, "computes");
    ASSERT_FAILS(cut_out(&(weft_symbol_range){"n", 2, 5}, &error), WEFT_INVALID, "'n' is 5");
    fail_each_allocation_saying(cut_out, &(weft_symbol_range){"n", 2, 4}, "memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(excerpts_in_a_chain_give_the_outputs_of_random_graphs),
        cmocka_unit_test(an_excerpt_fails_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
