/* When a session allocates, and what it does when it cannot. */
#include "fixtures.h"

#include "support/allocations.h"

enum { WIDTH = 64, TOKENS = 9 };

/* A transformer layer in small, with each kind of node that needs workspace, a copy or fusing. */
static weft_graph *layer_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 1, TOKENS);
    weft_shape heads = WEFT_SHAPE(n, weft_fixed(2), weft_fixed(WIDTH / 2));
    weft_value w = weft_weight(g, "w", WEFT_Q4_0, FIXED(WIDTH, WIDTH));
    weft_value gain = weft_weight(g, "gain", WEFT_F32, FIXED(WIDTH));
    weft_value x = weft_gather_rows(g, w, weft_input(g, "tokens", WEFT_I32, WEFT_SHAPE(n)));
    weft_value normed = weft_rms_norm(g, x, gain, 1e-5F);
    weft_value queries = weft_reshape(g, weft_linear(g, normed, w), heads);
    weft_value cache = weft_scatter_rows(g, weft_state(g, "cache", WEFT_F16, FIXED(TOKENS, 2, WIDTH / 2)),
                                         weft_reshape(g, weft_linear(g, normed, w), heads),
                                         weft_arange(g, WEFT_I32, weft_fixed(0), n));
    weft_value ranges =
        weft_broadcast(g, weft_arange(g, WEFT_I32, weft_fixed(0), weft_fixed(3)), WEFT_SHAPE(n, weft_fixed(3)));
    weft_value seen = weft_reshape(g, weft_attention(g, queries, cache, cache, ranges, NULL), weft_shape_of(g, x));
    x = weft_after(g, weft_add(g, x, weft_silu(g, weft_add(g, weft_linear(g, seen, w), gain))), queries);
    x = weft_slice(g, weft_matmul(g, weft_transpose(g, x, 0, 1), x), 0, weft_dim_div(g, n, 2), n);
    weft_output(g, "y", weft_top_k(g, weft_softmax(g, x, 0), weft_fixed(3), -1));
    return g;
}

static weft_session *layer_session(weft_error *error)
{
    static uint8_t blocks[WIDTH * WIDTH / 32 * 18];
    static uint16_t gain[WIDTH];
    weft_graph *g = layer_graph();
    weft_plan *plan =
        weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .pack = true, .depth = 2, .verify = true), error);
    weft_session *session = weft_session_new(
        plan, WEFT_TENSORS(TENSOR("w", WEFT_Q4_0, blocks, WIDTH, WIDTH), TENSOR("gain", WEFT_F16, gain, WIDTH)), error);
    weft_plan_free(plan);
    weft_graph_free(g);
    return session;
}

/* Once in the background and once in the foreground. */
static weft_status run_layer(weft_session *session, int64_t count, weft_error *error)
{
    int32_t tokens[TOKENS] = {0}, y[3 * TOKENS];
    weft_tensors inputs = WEFT_TENSORS(TENSOR("tokens", WEFT_I32, tokens, count));
    weft_tensors outputs = WEFT_TENSORS(OUTPUT("y", y));
    weft_ticket ticket;
    weft_status status = weft_submit(session, inputs, outputs, &ticket, error);
    if (status == WEFT_OK) status = weft_wait(session, ticket, error);
    return status == WEFT_OK ? weft_run(session, inputs, outputs, error) : status;
}

TEST(not_even_the_first_run_allocates)
{
    weft_error error;
    start_counting_allocations();
    weft_session *session = layer_session(&error);
    ASSERT_MADE(session);
    long before = allocations_made();
    for (int64_t count = 1; count <= TOKENS; count++) ASSERT_OK(run_layer(session, count, &error));
    assert_int_equal(allocations_made(), before);
    weft_session_free(session);
    stop_counting_allocations();
}

static weft_status build_plan_load_and_run(weft_error *error)
{
    weft_session *session = layer_session(error);
    if (!session) return error->code;
    uint8_t blocks[WIDTH * WIDTH / 32 * 18];
    weft_status status = run_layer(session, 3, error);
    if (status == WEFT_OK) status = weft_session_read(session, "w", 0, blocks, sizeof blocks, error);
    weft_session_free(session);
    return status;
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing)
{
    fail_each_allocation(build_plan_load_and_run);
}

TEST(memory_that_cannot_be_had_is_planned_but_not_opened)
{
    const int64_t petabyte = 1LL << 50;
    for (int in_state = 0; in_state < 2; in_state++) {
        weft_graph *g = weft_graph_new();
        weft_value huge = in_state ? weft_state(g, "huge", WEFT_F32, FIXED(petabyte / 4))
                                   : weft_arange(g, WEFT_F32, weft_fixed(0), weft_fixed(petabyte / 4));
        weft_output(g, "y", weft_reduce(g, WEFT_MAX, huge, 0));
        weft_plan *plan = planned(g, NULL);
        weft_memory_use use = weft_plan_memory(plan, 0);
        assert_true((in_state ? use.state : use.scratch) >= (uint64_t)petabyte);
        weft_error error;
        assert_null(weft_session_new(plan, WEFT_NO_TENSORS, &error));
        ASSERT_ERROR(WEFT_NO_MEMORY, "memory");
        weft_plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(not_even_the_first_run_allocates),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(memory_that_cannot_be_had_is_planned_but_not_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
