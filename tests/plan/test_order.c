/* The order of nodes: readers before writers, explicit edges, and orders that cannot be met. */
#include "support/graphs.h"

#include <pthread.h>

static weft_error error;

static void assert_impossible(weft_graph *g)
{
    ASSERT_OK(weft_graph_status(g, &error));
    assert_null(weft_plan_new(g, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "order");
    weft_graph_free(g);
}

TEST(a_reader_runs_before_the_write_though_it_was_built_later)
{
    for (int through_view = 0; through_view < 2; through_view++) {
        weft_graph *g = weft_graph_new();
        weft_value memory = weft_state(g, "memory", WEFT_F32, FIXED(2));
        weft_write(g, memory, weft_input(g, "x", WEFT_F32, FIXED(2)));
        weft_output(g, "y", through_view ? weft_reshape(g, memory, FIXED(2, 1)) : weft_relu(g, memory));
        weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
        float y[2];
        ASSERT_OK(run_vector(session, (float[]){1, 2}, 2, y, 2, &error));
        ASSERT_FLOATS(y, 0, 0);
        ASSERT_OK(run_vector(session, (float[]){3, 4}, 2, y, 2, &error));
        ASSERT_FLOATS(y, 1, 2);
        weft_session_free(session);
    }
}

TEST(no_node_can_read_a_version_and_the_next)
{
    weft_graph *g = weft_graph_new();
    weft_value memory = weft_state(g, "memory", WEFT_F32, FIXED(2));
    weft_value next = weft_write(g, memory, weft_input(g, "x", WEFT_F32, FIXED(2)));
    weft_output(g, "y", weft_add(g, memory, weft_relu(g, next)));
    assert_impossible(g);
}

TEST(edges_must_not_close_a_circle)
{
    weft_graph *g = weft_graph_new();
    weft_value first = weft_relu(g, weft_input(g, "x", WEFT_F32, FIXED(2))), second = weft_silu(g, first);
    weft_after(g, first, second);
    weft_output(g, "y", second);
    assert_impossible(g);

    g = weft_graph_new();
    weft_value memory = weft_state(g, "memory", WEFT_F32, FIXED(2));
    weft_value next = weft_write(g, memory, weft_input(g, "x", WEFT_F32, FIXED(2)));
    weft_output(g, "y", weft_after(g, weft_relu(g, memory), next));
    assert_impossible(g);
}

/* Two states in one buffer show which write came last. */
TEST(an_edge_orders_nodes_either_way)
{
    for (int last = 0; last < 2; last++) {
        weft_graph *g = weft_graph_new();
        weft_value writes[2];
        for (int i = 0; i < 2; i++)
            writes[i] = weft_write(g, weft_state(g, i ? "t" : "s", WEFT_F32, FIXED(1)),
                                   weft_full(g, WEFT_F32, FIXED(1), 10 + i));
        assert_int_equal(weft_after(g, writes[last], writes[!last]).node, writes[last].node);
        weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
        weft_binding binding;
        float written[1];
        ASSERT_OK(weft_session_binding(session, "s", &binding, &error));
        ASSERT_OK(weft_session_bind(session, "t", binding, &error));
        ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, &error));
        ASSERT_OK(weft_session_read(session, "s", 0, written, sizeof written, &error));
        ASSERT_FLOATS(written, 10.0F + (float)last);
        weft_session_free(session);
    }
}

/* Fusing the sum into the product would need the old state after the write, or the new one before it. */
TEST(fusing_does_not_move_a_read_past_a_write)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(2)), memory = weft_state(g, "memory", WEFT_F32, FIXED(2));
    weft_value product = weft_linear(g, memory, weft_full(g, WEFT_F32, FIXED(2, 2), 1));
    weft_output(g, "y", weft_add(g, product, weft_write(g, memory, x)));
    weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
    float y[2];
    ASSERT_OK(run_vector(session, (float[]){1, 2}, 2, y, 2, &error));
    ASSERT_OK(run_vector(session, (float[]){10, 20}, 2, y, 2, &error));
    ASSERT_FLOATS(y, 13, 23);
    weft_session_free(session);
}

TEST(what_no_output_needs_is_not_run)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(1));
    weft_gather_rows(g, weft_weight(g, "unused", WEFT_F32, FIXED(4)), weft_cast(g, x, WEFT_I32));
    weft_output(g, "y", weft_relu(g, x));
    weft_plan *plan = planned(g, NULL);
    assert_null(weft_plan_find_port(plan, "unused"));
    weft_session *session = started(plan, WEFT_NO_TENSORS);
    float y[1];
    ASSERT_OK(run_vector(session, (float[]){99}, 1, y, 1, &error));
    ASSERT_FLOATS(y, 99);
    weft_session_free(session);
}

enum { CHAIN = 50000 };

/* Counts to CHAIN through sums, views, edges and versions. Gives its argument, with the count, if all went well. */
static void *run_long_chain(void *count)
{
    weft_graph *g = weft_graph_new();
    weft_value one = weft_input(g, "x", WEFT_F32, FIXED(1)), y = weft_state(g, "count", WEFT_F32, FIXED(1));
    for (int i = 0; i < CHAIN / 5; i++) y = weft_write(g, y, weft_add(g, y, one));
    for (int i = CHAIN / 5; i < CHAIN; i++) y = weft_after(g, weft_add(g, y, one), y);
    for (int i = 0; i < CHAIN; i++) y = weft_reshape(g, y, i % 2 ? FIXED(1) : FIXED(1, 1));
    weft_output(g, "y", y);
    weft_plan *plan = weft_plan_new(g, NULL, &error);
    weft_session *session = weft_session_new(plan, WEFT_NO_TENSORS, &error);
    bool ran = session && run_vector(session, (float[]){1}, 1, count, 1, &error) == WEFT_OK;
    weft_session_free(session);
    weft_plan_free(plan);
    weft_graph_free(g);
    return ran ? count : NULL;
}

TEST(a_long_chain_fits_a_small_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    float count = 0;
    void *outcome = NULL;
    REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run_long_chain, &count) == 0);
    pthread_join(thread, &outcome);
    pthread_attr_destroy(&attributes);
    ASSERT_MADE(outcome);
    assert_true(count == CHAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_runs_before_the_write_though_it_was_built_later),
        cmocka_unit_test(no_node_can_read_a_version_and_the_next),
        cmocka_unit_test(edges_must_not_close_a_circle),
        cmocka_unit_test(an_edge_orders_nodes_either_way),
        cmocka_unit_test(fusing_does_not_move_a_read_past_a_write),
        cmocka_unit_test(what_no_output_needs_is_not_run),
        cmocka_unit_test(a_long_chain_fits_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
