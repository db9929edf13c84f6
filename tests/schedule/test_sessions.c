/* Sessions over several devices: loading and cancelling. */
#include "schedule/rig.h"

#include "base/error.h"

#include <math.h>

static const mock_traits pair[] = {{.largest_buffer = 2 * WEIGHT_BYTES + 100},
                                   {.lacks = LACKS(FUSED_LINEAR), .eager = true}};

/* Two layers on the host, which large batches stream, and three on each mock. */
static weft_session *open_tower(rig *r, weft_session_options options, weft_error *error)
{
    static const double shares[] = {1, 1, 0};
    r->options.shares = shares;
    r->options.device_layers = 6;
    r->options.pack = true;
    r->options.offload_symbol = "rows";
    r->options.offload_rows = 4;
    options.size = sizeof options;
    if (!options.weights.count) options.weights = tower_weights();
    weft_plan *plan = plan_tower(&r->options, error);
    weft_session *session = weft_session_open(plan, &options, error);
    weft_plan_free(plan);
    return session;
}

static weft_status read_weight(void *user, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                               weft_error *error)
{
    int *reads_left = user;
    if ((*reads_left)-- == 0) return WEFT_FAIL(error, WEFT_IO, "the disk fails");
    memcpy(data, (const char *)tower_weights().items[tensor->name[1] - '0'].data + offset, bytes);
    return WEFT_OK;
}

TEST(a_reader_fills_weights_that_span_buffers)
{
    rig r;
    weft_error error;
    open_rig(&r, pair, 2);
    weft_tensor absent[LAYERS];
    memcpy(absent, tower_weights().items, sizeof absent);
    for (int i = 0; i < LAYERS; i++) absent[i].data = NULL;
    int reads_left = LAYERS;
    weft_session_options options = {.weights = {absent, LAYERS}, .reader = {read_weight, &reads_left}};
    weft_session *session = open_tower(&r, options, &error);
    ASSERT_MADE(session);
    assert_true(reads_left == 0 && r.mocks[0].counts.weight_buffers == 2 && r.mocks[1].counts.weight_buffers == 1);
    ASSERT_OK(run_tower(session, 1, &error));
    ASSERT_OK(run_tower(session, MOST_ROWS, &error));
    weft_session_free(session);
    reads_left = LAYERS - 1;
    assert_null(open_tower(&r, options, &error));
    ASSERT_ERROR(WEFT_IO, "the disk fails");
    close_rig(&r);
}

static bool until_half(void *user, const char *what, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)what;
    *(uint64_t *)user = done_bytes;
    return done_bytes < total_bytes / 2;
}

TEST(progress_can_cancel_a_load)
{
    rig r;
    weft_error error;
    open_rig(&r, pair, 2);
    uint64_t done = 0;
    assert_null(open_tower(&r, (weft_session_options){.progress = {until_half, &done}}, &error));
    ASSERT_ERROR(WEFT_CANCELLED, "loading");
    assert_int_equal(done, LAYERS / 2 * WEIGHT_BYTES);
    close_rig(&r);
}

typedef struct canceller {
    weft_session *session;
    int launches_left;
} canceller;

static void cancel_in_time(void *user)
{
    canceller *self = user;
    if (--self->launches_left == 0) weft_cancel(self->session);
}

TEST(a_run_can_be_cancelled_at_each_launch_and_the_next_is_whole)
{
    rig r;
    weft_error error;
    open_rig(&r, pair, 2);
    canceller plan = {open_tower(&r, (weft_session_options){0}, &error), 0};
    ASSERT_MADE(plan.session);
    ASSERT_OK(run_tower(plan.session, MOST_ROWS, &error));
    int launches = (int)(r.mocks[0].counts.launches + r.mocks[1].counts.launches);
    REQUIRE(launches > 2);
    for (int i = 0; i < 2; i++) r.mocks[i].before_launch = cancel_in_time, r.mocks[i].user = &plan;
    for (int turn = 1; turn <= launches; turn++) {
        tower_run run;
        weft_ticket ticket = 0;
        prepare_tower_run(&run, MOST_ROWS);
        plan.launches_left = turn;
        ASSERT_OK(
            weft_submit(plan.session, (weft_tensors){&run.input, 1}, (weft_tensors){&run.output, 1}, &ticket, &error));
        ASSERT_FAILS(weft_wait(plan.session, ticket, &error), WEFT_CANCELLED, "cancelled");
        assert_int_equal(plan.launches_left, 0);
        ASSERT_OK(run_tower(plan.session, MOST_ROWS, &error));
    }
    weft_session_free(plan.session);
    close_rig(&r);
}

static weft_status read_nothing(void *user, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                                weft_error *error)
{
    (void)user, (void)tensor, (void)offset, (void)data, (void)bytes, (void)error;
    return WEFT_IO;
}

TEST(a_reader_that_fails_without_a_word_is_named)
{
    rig r;
    weft_error error = {0};
    open_rig(&r, pair, 2);
    assert_null(open_tower(&r, (weft_session_options){.reader = {read_nothing, NULL}}, &error));
    ASSERT_ERROR(WEFT_IO, "weight 'w0' cannot be read");
    close_rig(&r);
}

TEST(a_device_that_cannot_pack_gets_the_layout_of_the_file)
{
    rig r;
    weft_error error;
    OPEN_RIG(&r, {.no_pack = true}, {0});
    weft_session *session = open_tower(&r, (weft_session_options){0}, &error);
    ASSERT_MADE(session);
    weft_binding plain, packed;
    ASSERT_OK(weft_session_binding(session, "w2", &plain, &error));
    ASSERT_OK(weft_session_binding(session, "w7", &packed, &error));
    assert_true(plain.layout == WEFT_FILE_LAYOUT && packed.layout != WEFT_FILE_LAYOUT);
    ASSERT_OK(run_tower(session, 2, &error));
    weft_session_free(session);
    close_rig(&r);
}

static void expect_sane_times(void *user, const weft_event *event)
{
    REQUIRE(isfinite(event->start) && event->seconds >= 0 && event->seconds < 1e6);
    *(int *)user += event->kind == WEFT_EVENT_STEP;
}

TEST(a_trace_drops_a_time_that_cannot_be)
{
    const double told[] = {NAN, INFINITY, -1, 1e300};
    for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
        rig r;
        weft_error error;
        int steps = 0;
        OPEN_RIG(&r, {.step_seconds = told[i]}, {0});
        weft_session *session = open_tower(&r, (weft_session_options){.tracer = {expect_sane_times, &steps}}, &error);
        ASSERT_MADE(session);
        ASSERT_OK(run_tower(session, 1, &error));
        assert_true(steps > LAYERS);
        weft_session_free(session);
        close_rig(&r);
    }
}

TEST(a_value_larger_than_the_staging_memory_goes_through_the_host_in_pieces)
{
    enum { COUNT = (9 << 20) / sizeof(int32_t) };
    static int32_t doubled[COUNT];
    rig r;
    weft_error error;
    OPEN_RIG(&r, {0}, {0});
    r.options.device_layers = 2;
    weft_graph *g = weft_graph_new();
    weft_value counted = weft_arange(g, WEFT_I32, weft_fixed(0), weft_fixed(COUNT));
    weft_begin_layer(g);
    weft_output(g, "y", weft_add(g, counted, counted));
    weft_plan *plan = planned(g, &r.options);
    assert_layers(plan, "01");
    weft_session *session = started(plan, WEFT_NO_TENSORS);
    ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_TENSORS(OUTPUT("y", doubled)), &error));
    assert_int_equal(r.mocks[1].counts.writes, 2);
    for (int32_t i = 0; i < COUNT; i++) REQUIRE(doubled[i] == 2 * i);
    weft_session_free(session);
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_fills_weights_that_span_buffers),
        cmocka_unit_test(progress_can_cancel_a_load),
        cmocka_unit_test(a_run_can_be_cancelled_at_each_launch_and_the_next_is_whole),
        cmocka_unit_test(a_reader_that_fails_without_a_word_is_named),
        cmocka_unit_test(a_device_that_cannot_pack_gets_the_layout_of_the_file),
        cmocka_unit_test(a_trace_drops_a_time_that_cannot_be),
        cmocka_unit_test(a_value_larger_than_the_staging_memory_goes_through_the_host_in_pieces),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
