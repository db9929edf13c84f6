/* Every device call and every allocation fails in turn, in each thing that can be done with one device or several. */
#include "schedule/failures.h"

#include "base/error.h"
#include "base/memory.h"

#include <weft/validate.h>

enum { DEPTH = 2, STATE_BYTES = MOST_ROWS * ROW_BYTES };

/* What stays alive through the failures. The last layer, with "w7" and "s7", is on a mock. */
typedef struct scene {
    rig rig;
    weft_plan *plan;
    weft_session *session;
} scene;

static weft_status open_a_device(void *unused, weft_error *error)
{
    (void)unused;
    static mock spare;
    spare = (mock){0};
    weft_device *device = mock_open(&spare, MOCK_DEVICES - 1, error);
    weft_device_info info = {.size = sizeof info};
    weft_status status = device ? weft_device_query(device, &info, error) : error->code;
    weft_device_release(device);
    REQUIRE(spare.closing == (spare.workspace != NULL));
    return status;
}

static weft_status plan_again(void *argument, weft_error *error)
{
    const scene *s = argument;
    weft_plan *plan = plan_tower(&s->rig.options, error);
    if (!plan) return error->code;
    for (size_t layer = 0; layer < LAYERS; layer++)
        assert_ptr_equal(weft_plan_layer_device(plan, layer), weft_plan_layer_device(s->plan, layer));
    for (size_t i = 0; weft_plan_device(plan, i); i++) assert_int_equal(total_bytes(plan, i), total_bytes(s->plan, i));
    weft_plan_free(plan);
    return WEFT_OK;
}

static weft_status open_and_run(const scene *s, weft_session_options options, int rows, weft_error *error)
{
    options.size = sizeof options;
    weft_session *session = weft_session_open(s->plan, &options, error);
    weft_status status = session ? run_tower(session, rows, error) : error->code;
    weft_session_free(session);
    return status;
}

static weft_status load_weights(void *s, weft_error *error)
{
    return open_and_run(s, (weft_session_options){.weights = tower_weights()}, 1, error);
}

static weft_status read_halves(void *user, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                               weft_error *error)
{
    (void)user;
    const float *whole = tower_weights().items[tensor->name[1] - '0'].data;
    return weft_quantize(WEFT_F16, whole + offset / 2, data, (int64_t)bytes / 2, error);
}

static weft_status stream_and_convert_weights(void *s, weft_error *error)
{
    weft_tensor halves[LAYERS];
    for (int i = 0; i < LAYERS; i++)
        halves[i] =
            (weft_tensor){tower_weights().items[i].name, WEFT_F16, 2, {WIDTH, WIDTH}, .bytes = WEIGHT_BYTES / 2};
    return open_and_run(s, (weft_session_options){.weights = {halves, LAYERS}, .reader = {read_halves, NULL}}, 1,
                        error);
}

static void count_runs(void *user, const weft_event *event)
{
    *(int *)user += event->kind == WEFT_EVENT_RUN;
}

static weft_status share_and_trace(void *argument, weft_error *error)
{
    const scene *s = argument;
    int told = 0;
    weft_session_options options = {
        .weights_from = s->session, .scratch_from = s->session, .tracer = {count_runs, &told}};
    weft_status status = open_and_run(s, options, MOST_ROWS, error);
    assert_int_equal(told, status == WEFT_OK);
    return status;
}

static weft_status run_both_variants(void *argument, weft_error *error)
{
    const scene *s = argument;
    WEFT_TRY(run_tower(s->session, 2, error));
    return run_tower(s->session, MOST_ROWS, error);
}

/* A run whose neighbour fails must still be right. */
static weft_status submit_and_wait(void *argument, weft_error *error)
{
    const scene *s = argument;
    tower_run runs[DEPTH];
    weft_ticket tickets[DEPTH];
    for (int i = 0; i < DEPTH; i++) {
        prepare_tower_run(&runs[i], 2 + i);
        REQUIRE(weft_submit(s->session, (weft_tensors){&runs[i].input, 1}, (weft_tensors){&runs[i].output, 1},
                            &tickets[i], error) == WEFT_OK);
    }
    weft_status failure = WEFT_OK;
    for (int i = 0; i < DEPTH; i++) {
        weft_status status = weft_wait(s->session, tickets[i], error);
        if (status == WEFT_OK) check_tower_run(&runs[i]);
        else failure = status;
    }
    return failure;
}

static weft_status reach_state(void *argument, weft_error *error)
{
    static const float given[] = {1, 2, 3, 4, 5, 6};
    const scene *s = argument;
    float read[6];
    WEFT_TRY(weft_session_write(s->session, "s7", 0, given, sizeof given, error));
    WEFT_TRY(weft_session_copy(s->session, "s7", 4 * sizeof(float), 0, 2 * sizeof(float), error));
    WEFT_TRY(weft_session_clear(s->session, "s7", sizeof(float), 2 * sizeof(float), error));
    WEFT_TRY(weft_session_read(s->session, "s7", 0, read, sizeof read, error));
    ASSERT_FLOATS(read, 1, 0, 0, 4, 1, 2);
    return WEFT_OK;
}

static weft_status read_a_weight(void *argument, weft_error *error)
{
    const scene *s = argument;
    float read[WIDTH][WIDTH] = {0};
    WEFT_TRY(weft_session_read(s->session, "w7", 0, read, sizeof read, error));
    assert_memory_equal(read, tower_weights().items[7].data, sizeof read);
    return WEFT_OK;
}

/* Packs a weight where it lies, unpacks it and packs it again, as a caller does whose plans differ. */
static weft_status fill_weight(const weft_port *port, weft_buffer *buffer, weft_error *error)
{
    WEFT_TRY(weft_buffer_write(buffer, 0, tower_weights().items[7].data, WEIGHT_BYTES, error));
    if (port->layout == WEFT_FILE_LAYOUT) return WEFT_OK;
    uint64_t bytes = 0;
    WEFT_TRY(weft_check_piece(port->device, &(weft_weight_piece){WEFT_F32, port->layout, WIDTH, WIDTH}, &bytes, error));
    WEFT_TRY(weft_rearrange(port, (weft_binding){buffer, 0, WEFT_FILE_LAYOUT}, port->layout, error));
    WEFT_TRY(weft_rearrange(port, (weft_binding){buffer, 0, port->layout}, WEFT_FILE_LAYOUT, error));
    return weft_rearrange(port, (weft_binding){buffer, 0, WEFT_FILE_LAYOUT}, port->layout, error);
}

static weft_status run_into(weft_session *session, weft_buffer *last_state, weft_error *error)
{
    tower_run run;
    prepare_tower_run(&run, 3);
    WEFT_TRY(weft_session_bind(session, "s7", (weft_binding){.buffer = last_state}, error));
    WEFT_TRY(weft_run(session, (weft_tensors){&run.input, 1}, WEFT_NO_TENSORS, error));
    WEFT_TRY(weft_buffer_read(last_state, 0, run.y, STATE_BYTES, error));
    check_tower_run(&run);
    return WEFT_OK;
}

static weft_status bind_buffers(void *argument, weft_error *error)
{
    const scene *s = argument;
    const weft_port *port = weft_plan_find_port(s->plan, "w7");
    weft_buffer *weight = weft_buffer_new(port->device, WEIGHT_BYTES, error);
    weft_buffer *last_state = weight ? weft_buffer_new(port->device, STATE_BYTES, error) : NULL;
    weft_named_binding bound = {"w7", {weight, 0, port->layout}};
    weft_session_options options = {sizeof options, .bindings = &bound, .binding_count = 1, .weights_from = s->session};
    weft_session *session = NULL;
    if (last_state && fill_weight(port, weight, error) == WEFT_OK)
        session = weft_session_open(s->plan, &options, error);
    weft_status status = session ? run_into(session, last_state, error) : error->code;
    weft_session_free(session);
    weft_buffer_release(last_state);
    weft_buffer_release(weight);
    return status;
}

static const struct {
    rig_work *work;
    bool allocates;
} works[] = {
    {open_a_device, true},   {plan_again, true},     {load_weights, true},       {stream_and_convert_weights, true},
    {share_and_trace, true}, {bind_buffers, true},   {run_both_variants, false}, {submit_and_wait, false},
    {reach_state, false},    {read_a_weight, false},
};

/* Closes the scene's rig, whose options are set. */
static void fail_everything(scene *s, const char *layers, size_t variants)
{
    weft_error error;
    s->rig.options.depth = DEPTH;
    s->plan = plan_tower(&s->rig.options, &error);
    s->session = weft_session_new(s->plan, tower_weights(), &error);
    ASSERT_MADE(s->session);
    assert_layers(s->plan, layers);
    assert_non_null(weft_plan_stage(s->plan, variants - 1, 0));
    long calls = 0, allocations = 0;
    for (size_t i = 0; i < WEFT_COUNT(works); i++) {
        long failures = fail_each_device_call(&s->rig, works[i].work, s);
        REQUIRE(failures > 0);
        calls += failures;
        if (works[i].allocates) allocations += fail_each_allocation_beside(&s->rig, works[i].work, s);
    }
    print_message("%ld device calls and %ld allocations failed\n", calls, allocations);
    weft_session_free(s->session);
    weft_plan_free(s->plan);
    close_rig(&s->rig);
}

TEST(one_device_that_imports_survives_each_failure)
{
    scene s;
    OPEN_RIG(&s.rig, {.imports = true});
    s.rig.options = (weft_plan_options){sizeof s.rig.options, .device = s.rig.devices[0], .verify = true};
    fail_everything(&s, "00000000", 1);
}

TEST(peers_that_pack_and_stream_survive_each_failure)
{
    scene s;
    OPEN_RIG(&s.rig, {.largest_buffer = 2 * WEIGHT_BYTES + 100},
             {.lacks = LACKS(FUSED_LINEAR), .eager = true, .peers = true});
    s.rig.options.shares = (const double[]){1, 1, 0};
    s.rig.options.device_layers = 6;
    s.rig.options.pack = true;
    s.rig.options.offload_symbol = "rows";
    s.rig.options.offload_rows = 4;
    fail_everything(&s, "22000111", 2);
}

TEST(a_worker_and_a_device_filled_by_their_memory_survive_each_failure)
{
    enum { LAYER_BYTES = WEIGHT_BYTES + STATE_BYTES, SCRATCH_BYTES = 8 * STATE_BYTES };
    scene s;
    OPEN_RIG(&s.rig, {0}, {.remote = true});
    s.rig.options.memory = (const uint64_t[]){3 * LAYER_BYTES + SCRATCH_BYTES, 0, 2 * LAYER_BYTES + SCRATCH_BYTES};
    fail_everything(&s, "11111000", 1);
}

/* Values are relayed by the host where runs overlap, so only a plan of depth 1 copies between devices. */
TEST(copies_between_devices_survive_each_failure)
{
    for (int peers = 0; peers < 2; peers++) {
        scene s;
        weft_error error;
        OPEN_RIG(&s.rig, {0}, {.peers = peers});
        s.rig.options.device_layers = LAYERS;
        s.session = started(plan_tower(&s.rig.options, &error), tower_weights());
        REQUIRE(fail_each_device_call(&s.rig, run_both_variants, &s) > 0);
        assert_int_equal(s.rig.mocks[1].counts.peer_copies > 0, peers);
        weft_session_free(s.session);
        close_rig(&s.rig);
    }
}

TEST(the_tests_above_have_failed_every_call_in_every_manner)
{
    static const char *const queued[] = {"write", "read", "copy", "fill", "launch", "copy_from_peer"};
    static const char *const others[] = {"open",    "info", "supports", "alloc",  "import",
                                         "prepare", "wait", "pack",     "unpack", "write_aside"};
    for (mock_failure manner = 0; manner < MOCK_FAILURE_COUNT; manner++) {
        for (size_t i = 0; i < WEFT_COUNT(queued); i++)
            if (!has_failed_call(queued[i], manner)) FAIL("%s never fails in manner %d", queued[i], manner);
        for (size_t i = 0; i < WEFT_COUNT(others) && manner != MOCK_FAILS_LATE; i++)
            if (!has_failed_call(others[i], manner)) FAIL("%s never fails in manner %d", others[i], manner);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_device_that_imports_survives_each_failure),
        cmocka_unit_test(peers_that_pack_and_stream_survive_each_failure),
        cmocka_unit_test(a_worker_and_a_device_filled_by_their_memory_survive_each_failure),
        cmocka_unit_test(copies_between_devices_survive_each_failure),
        cmocka_unit_test(the_tests_above_have_failed_every_call_in_every_manner),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
