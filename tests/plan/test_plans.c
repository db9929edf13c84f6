/* What a plan reports, what its options change, and the memory that it saves. */
#include "support/graphs.h"

#include <pthread.h>

enum { KIB = 1024, VALUE_BYTES = 256 * KIB, STEPS = 40 };

static weft_error error;

/* A chain of values of one size that cannot be computed in place. With `kept`, the last step waits for them all. */
static uint64_t chain_scratch(bool no_reuse, bool kept)
{
    weft_graph *g = weft_graph_new();
    weft_value steps[STEPS] = {weft_input(g, "x", WEFT_F32, FIXED(256, 256))};
    for (int i = 1; i < STEPS; i++) steps[i] = weft_relu(g, weft_transpose(g, steps[i - 1], 0, 1));
    for (int i = 0; i < STEPS - 1 && kept; i++) weft_after(g, steps[STEPS - 1], steps[i]);
    weft_output(g, "y", steps[STEPS - 1]);
    weft_plan *plan = planned(g, WEFT_OPTIONS(weft_plan_options, .no_reuse = no_reuse));
    uint64_t scratch = weft_plan_memory(plan, 0).scratch;
    weft_plan_free(plan);
    return scratch;
}

TEST(memory_is_reused_unless_an_edge_or_an_option_keeps_it)
{
    assert_in_range(chain_scratch(false, false), 2 * VALUE_BYTES, 5 * VALUE_BYTES);
    assert_true(chain_scratch(true, false) >= STEPS * VALUE_BYTES);
    assert_true(chain_scratch(false, true) >= STEPS * VALUE_BYTES);
}

TEST(views_take_no_memory)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_state(g, "x", WEFT_F32, FIXED(1024, 1024));
    x = weft_reshape(g, weft_slice(g, x, 1, weft_fixed(0), weft_fixed(512)), FIXED(32, 32, 2, 256));
    x = weft_broadcast(g, weft_transpose(g, x, 0, 2), FIXED(1000, 2, 32, 32, 256));
    weft_output(g, "y", weft_view(g, x, weft_fixed(0), FIXED(2), FIXED(1)));
    weft_plan *plan = planned(g, WEFT_OPTIONS(weft_plan_options, .no_reuse = true));
    assert_true(weft_plan_memory(plan, 0).scratch < VALUE_BYTES);
    weft_plan_free(plan);
}

TEST(any_value_may_be_an_output_and_more_than_once)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(2, 2)), doubled = weft_add(g, x, x);
    weft_value values[] = {x,
                           weft_weight(g, "w", WEFT_F32, FIXED(4)),
                           doubled,
                           doubled,
                           weft_reshape(g, doubled, FIXED(4)),
                           weft_transpose(g, doubled, 0, 1),
                           weft_unary(g, WEFT_NEGATE, doubled)};
    float given[] = {1, 2, 3, 4}, weight[] = {5, 6, 7, 8}, results[7][4];
    weft_tensor outputs[7];
    const char *const names[] = {"a", "b", "c", "d", "e", "f", "g"};
    for (int i = 0; i < 7; i++) {
        weft_output(g, names[i], values[i]);
        outputs[i] = OUTPUT(names[i], results[i]);
    }
    weft_session *session = started(planned(g, NULL), WEFT_TENSORS(TENSOR("w", WEFT_F32, weight, 4)));
    ASSERT_OK(weft_run(session, WEFT_TENSORS(TENSOR("x", WEFT_F32, given, 2, 2)), (weft_tensors){outputs, 7}, &error));
    ASSERT_FLOATS(results[0], 1, 2, 3, 4);
    ASSERT_FLOATS(results[1], 5, 6, 7, 8);
    for (int i = 2; i < 5; i++) ASSERT_FLOATS(results[i], 2, 4, 6, 8);
    ASSERT_FLOATS(results[5], 2, 6, 4, 8);
    ASSERT_FLOATS(results[6], -2, -4, -6, -8);

    /* Each has a binding of its own. */
    ASSERT_OK(weft_session_clear(session, "c", 0, sizeof results[0], &error));
    ASSERT_OK(weft_session_read(session, "d", 0, results[0], sizeof results[0], &error));
    ASSERT_FLOATS(results[0], 2, 4, 6, 8);
    weft_session_free(session);
}

/* Projects up to 512 "tokens" into a cache of "capacity" rows. */
static weft_graph *cached_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim tokens = weft_symbol(g, "tokens", 1, 512), capacity = weft_symbol(g, "capacity", 512, 1 << 20);
    weft_value y = weft_linear(g, weft_input(g, "x", WEFT_F32, WEFT_SHAPE(tokens, weft_fixed(64))),
                               weft_weight(g, "w", WEFT_Q4_0, FIXED(128, 64)));
    weft_value cache = weft_state(g, "cache", WEFT_F16, WEFT_SHAPE(capacity, weft_fixed(128)));
    weft_write(g, weft_slice(g, cache, 0, weft_fixed(0), tokens), y);
    weft_output(g, "y", y);
    return g;
}

static weft_plan *plan_within(const weft_graph *g, weft_symbol_range range, weft_error *failure)
{
    const weft_symbol_range ranges[] = {{"capacity", 1024, 1024}, range};
    return weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .ranges = ranges, .range_count = 2), failure);
}

TEST(a_plan_reports_its_ports_and_memory)
{
    weft_graph *g = cached_graph();
    weft_plan *plan = plan_within(g, (weft_symbol_range){"tokens", 1, 8}, &error);
    weft_graph_free(g);
    ASSERT_MADE(plan);
    const struct {
        const char *name;
        weft_role role;
        weft_type type;
        int64_t shape[2];
        uint64_t bytes;
    } expected[] = {
        {"x", WEFT_ROLE_INPUT, WEFT_F32, {8, 64}, 8 * 64 * 4},
        {"w", WEFT_ROLE_WEIGHT, WEFT_Q4_0, {128, 64}, 128 * 2 * 18},
        {"cache", WEFT_ROLE_STATE, WEFT_F16, {1024, 128}, 1024 * 128 * 2},
        {"y", WEFT_ROLE_OUTPUT, WEFT_F32, {8, 128}, 8 * 128 * 4},
    };
    for (size_t i = 0; i < 4; i++) {
        const weft_port *port = weft_plan_find_port(plan, expected[i].name);
        REQUIRE(port && port->role == expected[i].role && port->type == expected[i].type && port->rank == 2);
        assert_memory_equal(port->shape, expected[i].shape, sizeof expected[i].shape);
        assert_int_equal(port->bytes, expected[i].bytes);
        assert_true(port->layout == WEFT_FILE_LAYOUT && port->device == weft_plan_device(plan, 0));
        assert_ptr_equal(weft_plan_find_port(plan, weft_plan_port(plan, i)->name), weft_plan_port(plan, i));
    }
    assert_true(!weft_plan_port(plan, 4) && !weft_plan_find_port(plan, "tokens") && !weft_plan_device(plan, 1));

    weft_memory_use use = weft_plan_memory(plan, 0), beyond = weft_plan_memory(plan, 1);
    assert_in_range(use.weights, expected[1].bytes, expected[1].bytes + KIB);
    assert_in_range(use.state, expected[2].bytes, expected[2].bytes + KIB);
    assert_true(use.packed == 0 && use.scratch >= expected[0].bytes + expected[3].bytes);
    assert_true(beyond.weights == 0 && beyond.state == 0 && beyond.scratch == 0);
    weft_plan_free(plan);
    weft_plan_free(NULL);
}

TEST(options_only_narrow_symbols_and_must_fix_those_of_state)
{
    weft_graph *g = cached_graph();
    assert_null(weft_plan_new(g, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "cache");
    const weft_symbol_range wrong[] = {{"tokens", 0, 8}, {"tokens", 1, 513}, {"tokens", 9, 8}, {"other", 1, 1}, {0}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_null(plan_within(g, wrong[i], &error));
        ASSERT_ERROR(i < 3 ? WEFT_INVALID : error.code, wrong[i].name ? wrong[i].name : "");
    }
    weft_graph_free(g);

    g = weft_graph_new();
    weft_output(g, "y", weft_full(g, WEFT_F32, FIXED(1), 1));
    assert_null(weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .depth = -1), &error));
    ASSERT_ERROR(WEFT_INVALID, "depth");
    weft_graph_free(g);
}

TEST(a_graph_may_be_planned_again_and_built_on)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 1, 3))), y = weft_scale(g, x, 2);
    weft_output(g, "y", y);
    const weft_symbol_range two = {"n", 2, 2};
    weft_plan *narrow = weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .ranges = &two, .range_count = 1), &error);
    weft_output(g, "z", weft_add(g, x, y));
    assert_null(weft_plan_find_port(narrow, "z"));
    weft_session *first = started(narrow, WEFT_NO_TENSORS), *second = started(planned(g, NULL), WEFT_NO_TENSORS);

    float given[] = {1, 2, 3}, result[3];
    ASSERT_FAILS(run_vector(first, given, 3, result, 3, &error), WEFT_INVALID, "x");
    ASSERT_OK(run_vector(first, given, 2, result, 3, &error));
    ASSERT_FLOATS(result, 2, 4);
    ASSERT_OK(run_vector(second, given, 3, result, 3, &error));
    ASSERT_OK(weft_session_read(second, "z", 0, result, sizeof result, &error));
    ASSERT_FLOATS(result, 3, 6, 9);
    weft_session_free(first);
    weft_session_free(second);
}

static void *plan_for_eight_tokens(void *graph)
{
    return plan_within(graph, (weft_symbol_range){"tokens", 1, 8}, NULL);
}

TEST(threads_may_plan_one_graph_at_once)
{
    weft_graph *g = cached_graph();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) REQUIRE(pthread_create(&threads[i], NULL, plan_for_eight_tokens, g) == 0);
    weft_plan *own = plan_for_eight_tokens(g);
    for (int i = 0; i < 4; i++) {
        void *plan = NULL;
        pthread_join(threads[i], &plan);
        REQUIRE(own && plan);
        assert_int_equal(weft_plan_memory(plan, 0).scratch, weft_plan_memory(own, 0).scratch);
        weft_plan_free(plan);
    }
    weft_plan_free(own);
    weft_graph_free(g);
}

TEST(an_empty_graph_runs)
{
    weft_session *session = started(planned(weft_graph_new(), NULL), WEFT_NO_TENSORS);
    ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, &error));
    weft_session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_reused_unless_an_edge_or_an_option_keeps_it),
        cmocka_unit_test(views_take_no_memory),
        cmocka_unit_test(any_value_may_be_an_output_and_more_than_once),
        cmocka_unit_test(a_plan_reports_its_ports_and_memory),
        cmocka_unit_test(options_only_narrow_symbols_and_must_fix_those_of_state),
        cmocka_unit_test(a_graph_may_be_planned_again_and_built_on),
        cmocka_unit_test(threads_may_plan_one_graph_at_once),
        cmocka_unit_test(an_empty_graph_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
