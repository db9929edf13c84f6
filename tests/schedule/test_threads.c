/* Separate sessions on many threads at once, which share more and more: a graph, a pool, a device, a plan, weights. */
#include "schedule/rig.h"

#include "base/error.h"

#include <weft/structure.h>

/* The threads together queue less work on a mock than its queue holds. */
enum { THREADS = 8, RUNS = 3, COUNTED = 1 << 16 };

/* Each thread makes for itself what is NULL here. */
typedef struct shared {
    const weft_graph *graph;
    weft_pool *pool;
    weft_device *device;
    const weft_plan_options *options;
    weft_plan *plan;
    weft_session *lender; /* of weights; the first thread runs it meanwhile */
} shared;

typedef struct user {
    shared with;
    int index;
    pthread_t thread;
    tower_run runs[RUNS];
    float peaks[RUNS];
    float last_state[MOST_ROWS][WIDTH];
    weft_status status;
    weft_error error;
} user;

/* The tower, and beside it enough work to wake a pool: "peak" is the largest of y[0][0] + 0, y[0][0] + 1, ... */
static weft_graph *wide_tower(void)
{
    weft_graph *g = tower_graph();
    weft_value first = weft_view(g, weft_graph_find(g, "y"), weft_fixed(0), FIXED(1), FIXED(1));
    weft_value counted = weft_add(g, first, weft_arange(g, WEFT_F32, weft_fixed(0), weft_fixed(COUNTED)));
    weft_output(g, "peak", weft_reduce(g, WEFT_MAX, counted, 0));
    return g;
}

static weft_plan *make_plan(shared with, weft_error *error)
{
    weft_device *device = weft_device_retain(with.device);
    if (!device) device = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .pool = with.pool), error);
    if (!device) return NULL;
    weft_graph *own = with.graph ? NULL : wide_tower();
    weft_plan_options options = {sizeof options, .device = device, .pack = true};
    weft_plan *plan = weft_plan_new(own ? own : with.graph, with.options ? with.options : &options, error);
    weft_graph_free(own);
    weft_device_release(device);
    return plan;
}

/* The second run is in the background. */
static weft_status run_all(user *self, weft_session *session)
{
    for (int i = 0; i < RUNS; i++) {
        weft_tensors inputs = {&self->runs[i].input, 1};
        weft_tensors outputs = WEFT_TENSORS(self->runs[i].output, {"peak", .data = &self->peaks[i], .bytes = 4});
        weft_ticket ticket = 0;
        if (i == 1) WEFT_TRY(weft_submit(session, inputs, outputs, &ticket, &self->error));
        WEFT_TRY(ticket ? weft_wait(session, ticket, &self->error) : weft_run(session, inputs, outputs, &self->error));
    }
    return weft_session_read(session, "s7", 0, self->last_state, sizeof self->last_state, &self->error);
}

static void *use(void *argument)
{
    user *self = argument;
    shared with = self->with;
    if (with.lender && self->index == 0) {
        self->status = run_all(self, with.lender);
        return NULL;
    }
    weft_plan *own = with.plan ? NULL : make_plan(with, &self->error);
    weft_session_options options = {sizeof options, with.lender ? WEFT_NO_TENSORS : tower_weights(),
                                    .weights_from = with.lender};
    weft_session *session = weft_session_open(with.plan ? with.plan : own, &options, &self->error);
    weft_plan_free(own);
    self->status = session ? run_all(self, session) : self->error.code;
    weft_session_free(session);
    return NULL;
}

/* No two threads have the same inputs at the same time. */
static void use_from_every_thread(shared with)
{
    static user users[THREADS];
    for (int i = 0; i < THREADS; i++) {
        users[i] = (user){.with = with, .index = i};
        for (int run = 0; run < RUNS; run++) prepare_tower_run(&users[i].runs[run], 1 + (i + 3 * run) % MOST_ROWS);
    }
    for (int i = 0; i < THREADS; i++) REQUIRE(pthread_create(&users[i].thread, NULL, use, &users[i]) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(users[i].thread, NULL);
    for (const user *one = users; one < users + THREADS; one++) {
        if (one->status != WEFT_OK) FAIL("thread %d: %s", one->index, one->error.message);
        for (int run = 0; run < RUNS; run++) {
            check_tower_run(&one->runs[run]);
            REQUIRE(one->peaks[run] == one->runs[run].y[0][0] + (COUNTED - 1));
        }
        const tower_run *last = &one->runs[RUNS - 1];
        assert_memory_equal(one->last_state, last->y, (size_t)last->input.shape[0] * ROW_BYTES);
    }
}

/* With plans of their own, then with one plan, and each of those again with one copy of the weights. */
static void share_a_plan_and_weights(shared with)
{
    weft_error error;
    weft_plan *plan = make_plan(with, &error);
    weft_session *lender = weft_session_new(plan, tower_weights(), &error);
    ASSERT_MADE(lender);
    for (int way = 0; way < 4; way++) {
        with.plan = way % 2 ? plan : NULL;
        with.lender = way / 2 ? lender : NULL;
        use_from_every_thread(with);
    }
    weft_session_free(lender);
    weft_plan_free(plan);
}

TEST(threads_that_share_nothing)
{
    use_from_every_thread((shared){0});
}

TEST(threads_that_share_a_graph_and_a_pool)
{
    weft_graph *g = wide_tower();
    weft_pool *pool = weft_pool_new(0, NULL);
    assert_int_equal(weft_pool_threads(pool), 3);
    use_from_every_thread((shared){.graph = g, .pool = pool});
    weft_pool_release(pool);
    weft_graph_free(g);
}

TEST(threads_that_share_the_cpu)
{
    weft_error error;
    weft_device *device = weft_device_open("cpu", NULL, &error);
    ASSERT_MADE(device);
    share_a_plan_and_weights((shared){.device = device});
    weft_device_release(device);
}

TEST(threads_that_share_devices_with_queues)
{
    rig r;
    OPEN_RIG(&r, {.shared = true}, {.shared = true, .eager = true, .peers = true});
    r.options.device_layers = 6;
    r.options.shares = (const double[]){1, 1, 0};
    r.options.pack = true;
    r.options.offload_symbol = "rows";
    r.options.offload_rows = 6;
    share_a_plan_and_weights((shared){.device = r.devices[r.count], .options = &r.options});
    assert_true(r.mocks[0].counts.bytes_overlapped > 0 && r.mocks[1].counts.peer_copies > 0);
    close_rig(&r);
}

int main(void)
{
    setenv("WEFT_CPUS", "3", 1);
    tower_weights(); /* which are made at the first call */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_share_nothing),
        cmocka_unit_test(threads_that_share_a_graph_and_a_pool),
        cmocka_unit_test(threads_that_share_the_cpu),
        cmocka_unit_test(threads_that_share_devices_with_queues),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
