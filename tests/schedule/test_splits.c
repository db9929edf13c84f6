/* Splits and the transfers between them, and weights that are streamed. */
#include "schedule/rig.h"

enum { LENGTH = 256, VECTOR_BYTES = LENGTH * 4, MANY = 100, CHAIN = 50000 };

static float ramp[LENGTH], result[LENGTH];

static void run_ramp(weft_plan *plan)
{
    weft_error error;
    for (int i = 0; i < LENGTH; i++) ramp[i] = (float)i;
    weft_session *session = started(plan, (weft_tensors){0});
    ASSERT_OK(run_vector(session, ramp, LENGTH, result, LENGTH, &error));
    weft_session_free(session);
}

TEST(a_split_takes_a_hundred_inputs_and_its_output_may_be_a_view)
{
    rig r;
    OPEN_RIG(&r, {.lacks = LACKS(FILL), .largest_buffer = 8 * VECTOR_BYTES});
    weft_graph *g = weft_graph_new();
    weft_value sum = weft_input(g, "x", WEFT_F32, FIXED(LENGTH)), parts[MANY];
    for (int i = 0; i < MANY; i++) parts[i] = weft_full(g, WEFT_F32, FIXED(LENGTH), i + 1);
    for (int i = 0; i < MANY; i++) sum = weft_add(g, sum, parts[i]);
    weft_output(g, "y", weft_view(g, sum, weft_fixed(1), FIXED(3), FIXED(2)));
    weft_plan *plan = planned(g, &r.options);
    assert_int_equal(count_transfers(plan, 0), MANY);
    run_ramp(plan);
    ASSERT_FLOATS(result, 5051, 5053, 5055);
    assert_int_equal(r.mocks[0].counts.launches, 1);
    close_rig(&r);
}

TEST(memory_is_reused_among_thousands_of_living_values)
{
    enum { CROWD = 1500 };
    static weft_value parts[CROWD];
    rig r;
    OPEN_RIG(&r, {.largest_buffer = 100 * VECTOR_BYTES + 64});
    weft_graph *g = weft_graph_new();
    weft_value sum = weft_input(g, "x", WEFT_F32, FIXED(LENGTH));
    for (int i = 0; i < CROWD; i++) parts[i] = weft_full(g, WEFT_F32, FIXED(LENGTH), 1);
    for (int i = 0; i < CROWD; i++) sum = weft_cast(g, weft_cast(g, sum, WEFT_I32), WEFT_F32);
    for (int i = 0; i < CROWD; i++) sum = weft_add(g, sum, weft_cast(g, weft_cast(g, parts[i], WEFT_F16), WEFT_F32));
    weft_output(g, "y", sum);
    weft_plan *plan = planned(g, &r.options);
    assert_in_range(weft_plan_memory(plan, 0).arena, CROWD * VECTOR_BYTES, (CROWD + 10) * VECTOR_BYTES);
    run_ramp(plan);
    ASSERT_FLOATS(result, CROWD, CROWD + 1);
    close_rig(&r);
}

/* Negations run on the host and additions on the mock, each of which reads the same value from the host. */
static weft_graph *alternating(int rounds)
{
    weft_graph *g = weft_graph_new();
    weft_value sum = weft_input(g, "x", WEFT_F32, FIXED(LENGTH));
    weft_value shared = weft_unary(g, WEFT_NEGATE, sum);
    for (int i = 0; i < rounds; i++) {
        weft_value view = weft_reshape(g, weft_reshape(g, shared, FIXED(2, LENGTH / 2)), FIXED(LENGTH));
        sum = weft_add(g, weft_unary(g, WEFT_NEGATE, sum), i % 2 ? view : shared);
    }
    weft_output(g, "y", sum);
    return g;
}

TEST(a_value_is_sent_once_and_its_copy_lives_only_while_it_is_needed)
{
    rig r;
    OPEN_RIG(&r, {.lacks = LACKS(UNARY)});
    weft_plan *plan = planned(alternating(MANY + 1), &r.options);
    assert_in_range(weft_plan_memory(plan, 0).arena, 1, 3 * VECTOR_BYTES);
    run_ramp(plan);
    ASSERT_FLOATS(result, 0, -2, -4);
    assert_int_equal(r.mocks[0].counts.bytes_written, (MANY + 2) * VECTOR_BYTES);
    close_rig(&r);
}

TEST(a_graph_planned_twice_gives_the_same_stages)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {.lacks = LACKS(UNARY)}, {0});
    weft_graph *g = alternating(5);
    weft_plan *first = weft_plan_new(g, &r.options, &error), *second = planned(g, &r.options);
    ASSERT_MADE(first);
    size_t count = 0;
    for (const weft_stage *a; (a = weft_plan_stage(first, 0, count)); count++) {
        const weft_stage *b = weft_plan_stage(second, 0, count);
        REQUIRE(b && a->device == b->device && a->from == b->from && a->steps == b->steps);
    }
    REQUIRE(count > 10 && !weft_plan_stage(second, 0, count));
    weft_plan_free(first);
    run_ramp(second);
    ASSERT_FLOATS(result, 0, -2, -4);
    close_rig(&r);
}

typedef struct chain_job {
    weft_plan_options *options;
    weft_plan *plan;
    weft_error error;
} chain_job;

static void *plan_chain(void *argument)
{
    chain_job *job = argument;
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(LENGTH)), sum = x;
    for (int i = 1; i <= CHAIN; i++) {
        if (i % 100 == 0) weft_begin_layer(g);
        sum = i % 1000 ? weft_add(g, sum, x) : weft_relu(g, sum);
    }
    weft_output(g, "y", sum);
    job->plan = weft_plan_new(g, job->options, &job->error);
    weft_graph_free(g);
    return NULL;
}

TEST(a_long_chain_over_several_devices_plans_on_a_small_stack)
{
    rig r;
    OPEN_RIG(&r, {.lacks = LACKS(UNARY)}, {0});
    r.options.shares = (double[]){1, 1, 0};
    chain_job job = {.options = &r.options};
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    REQUIRE(pthread_create(&thread, &attributes, plan_chain, &job) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    if (!job.plan) FAIL("%s", job.error.message);
    run_ramp(job.plan);
    int terms = CHAIN - CHAIN / 1000 + 1;
    ASSERT_FLOATS(result, 0, (float)terms);
    REQUIRE(r.mocks[0].counts.launches > 10 && r.mocks[1].counts.launches > 10);
    close_rig(&r);
}

static weft_plan *plan_offload(rig *r)
{
    weft_error error;
    r->options.device_layers = WEFT_NO_LAYERS;
    r->options.pack = true;
    r->options.offload_symbol = "rows";
    r->options.offload_rows = 4;
    weft_plan *plan = plan_tower(&r->options, &error);
    ASSERT_MADE(plan);
    return plan;
}

TEST(large_batches_stream_weights_through_two_slots_while_the_device_works)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0});
    weft_plan *plan = plan_offload(&r);
    assert_in_range(weft_plan_memory(plan, 0).arena, 2 * WEIGHT_BYTES, 3 * WEIGHT_BYTES - 1);
    assert_int_equal(weft_plan_memory(plan, 0).weights, 0);
    assert_int_equal(weft_plan_memory(plan, 1).packed, 0);
    weft_session *session = started(plan, tower_weights());
    const mock_counts *counts = &r.mocks[0].counts;
    ASSERT_OK(run_tower(session, 3, &error));
    assert_true(counts->launches == 0 && counts->writes == 0);
    ASSERT_OK(run_tower(session, 4, &error));
    assert_int_equal(counts->bytes_written / WEIGHT_BYTES, LAYERS);
    assert_int_equal(counts->bytes_overlapped, (LAYERS - 1) * WEIGHT_BYTES);
    weft_session_free(session);
    close_rig(&r);
}

TEST(streaming_gives_way_where_it_has_no_room)
{
    rig r;
    OPEN_RIG(&r, {.memory = WEIGHT_BYTES});
    weft_plan *plan = plan_offload(&r);
    assert_null(weft_plan_stage(plan, 1, 0));
    assert_int_equal(weft_plan_memory(plan, 1).packed, LAYERS * WEIGHT_BYTES);
    weft_plan_free(plan);
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_takes_a_hundred_inputs_and_its_output_may_be_a_view),
        cmocka_unit_test(memory_is_reused_among_thousands_of_living_values),
        cmocka_unit_test(a_value_is_sent_once_and_its_copy_lives_only_while_it_is_needed),
        cmocka_unit_test(a_graph_planned_twice_gives_the_same_stages),
        cmocka_unit_test(a_long_chain_over_several_devices_plans_on_a_small_stack),
        cmocka_unit_test(large_batches_stream_weights_through_two_slots_while_the_device_works),
        cmocka_unit_test(streaming_gives_way_where_it_has_no_room),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
