/* How runs go through several devices: how often they wait, how they overlap, and which layers workers get. */
#include "schedule/rig.h"
#include "support/allocations.h"

#include <time.h>

enum { DEPTH = 4 };

static weft_error error;

static weft_session *deal_tower(rig *r, int depth)
{
    static const double shares[] = {1, 1, 1, 0};
    r->options.shares = shares;
    r->options.device_layers = LAYERS;
    r->options.depth = depth;
    weft_plan *plan = plan_tower(&r->options, &error);
    ASSERT_MADE(plan);
    return started(plan, tower_weights());
}

static void submit(weft_session *session, tower_run *run, int rows, weft_ticket *ticket)
{
    prepare_tower_run(run, rows);
    ASSERT_OK(weft_submit(session, (weft_tensors){&run->input, 1}, (weft_tensors){&run->output, 1}, ticket, &error));
}

/* These mocks start work only when it is awaited, so each wait that a session could have spared is counted. */
static void assert_waits(rig *r, weft_session *session, const char *expected)
{
    char waits[MOCK_DEVICES + 1] = "";
    for (size_t i = 0; i < r->count; i++) r->mocks[i].counts.stalls = r->mocks[i].counts.bytes_written = 0;
    long allocations = allocations_made();
    ASSERT_OK(run_tower(session, 3, &error));
    assert_int_equal(allocations_made(), allocations);
    for (size_t i = 0; i < r->count; i++) waits[i] = (char)('0' + r->mocks[i].counts.stalls);
    assert_string_equal(waits, expected);
    weft_session_free(session);
    close_rig(r);
    stop_counting_allocations();
}

TEST(a_run_on_one_device_waits_once)
{
    rig r;
    start_counting_allocations();
    OPEN_RIG(&r, {0});
    assert_waits(&r, deal_tower(&r, 1), "1");
}

TEST(a_run_waits_once_for_each_worker)
{
    rig r;
    start_counting_allocations();
    OPEN_RIG(&r, {.remote = true}, {.remote = true}, {.remote = true});
    assert_waits(&r, deal_tower(&r, DEPTH), "111");
}

TEST(peers_copy_directly_and_others_through_the_host)
{
    rig r;
    start_counting_allocations();
    OPEN_RIG(&r, {0}, {.peers = true}, {0});
    assert_waits(&r, deal_tower(&r, 1), "121");
    assert_int_equal(r.mocks[1].counts.peer_copies, 1);
    assert_int_equal(r.mocks[1].counts.bytes_written, 0);
    assert_int_equal(r.mocks[2].counts.bytes_written, 3 * ROW_BYTES);
}

typedef struct meeting {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int present;
    bool missed;
} meeting;

typedef struct guest {
    meeting *meeting;
    int launches_left;
} guest;

static void meet(void *user)
{
    guest *self = user;
    meeting *all = self->meeting;
    if (self->launches_left-- != 0) return;
    struct timespec deadline = {time(NULL) + 20, 0};
    pthread_mutex_lock(&all->lock);
    all->present++;
    pthread_cond_broadcast(&all->changed);
    while (all->present < MOCK_DEVICES && !all->missed)
        all->missed |= pthread_cond_timedwait(&all->changed, &all->lock, &deadline) != 0;
    pthread_mutex_unlock(&all->lock);
}

/* The last device holds up the first run until the others have the second and the third. */
TEST(three_devices_work_on_three_runs_at_once)
{
    for (int remote = 0; remote <= 1; remote++) {
        rig r;
        OPEN_RIG(&r, {.remote = remote}, {.remote = remote, .eager = true}, {.remote = remote});
        weft_session *session = deal_tower(&r, DEPTH);
        meeting all = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false};
        guest guests[] = {{&all, 2}, {&all, 1}, {&all, 0}};
        for (int i = 0; i < MOCK_DEVICES; i++) r.mocks[i].before_launch = meet, r.mocks[i].user = &guests[i];
        tower_run runs[DEPTH];
        weft_ticket tickets[DEPTH];
        for (int i = 0; i < 5 * DEPTH; i++) {
            if (i >= DEPTH) ASSERT_OK(weft_wait(session, tickets[i % DEPTH], &error));
            if (i >= DEPTH) check_tower_run(&runs[i % DEPTH]);
            if (i < 4 * DEPTH) submit(session, &runs[i % DEPTH], 1 + i * 3 % MOST_ROWS, &tickets[i % DEPTH]);
        }
        assert_true(all.present == MOCK_DEVICES && !all.missed);
        float last[WIDTH];
        ASSERT_OK(weft_session_read(session, "s7", 0, last, sizeof last, &error));
        assert_memory_equal(last, runs[DEPTH - 1].y[0], sizeof last);
        weft_session_free(session);
        close_rig(&r);
    }
}

TEST(a_failure_in_flight_fails_one_run_alone)
{
    rig r;
    OPEN_RIG(&r, {.remote = true}, {.remote = true}, {.remote = true});
    weft_session *session = deal_tower(&r, DEPTH);
    long turn = 0;
    do {
        tower_run runs[DEPTH];
        weft_ticket tickets[DEPTH];
        int failures = 0;
        mock_fail_call(++turn, MOCK_FAILS_ONCE);
        for (int i = 0; i < DEPTH; i++) submit(session, &runs[i], 2 + i, &tickets[i]);
        for (int i = 0; i < DEPTH; i++) {
            if (weft_wait(session, tickets[i], &error) == WEFT_OK) check_tower_run(&runs[i]);
            else failures++;
        }
        assert_int_equal(failures, mock_failed_call() != NULL);
    } while (mock_failed_call());
    mock_fail_call(0, MOCK_FAILS_ONCE);
    REQUIRE(turn > 50);
    weft_session_free(session);
    close_rig(&r);
}

TEST(depth_repeats_only_what_outlives_a_split)
{
    uint64_t arenas[2];
    for (int deep = 0; deep <= 1; deep++) {
        rig r;
        OPEN_RIG(&r, {.remote = true}, {.remote = true});
        r.options.device_layers = LAYERS;
        r.options.no_reuse = true;
        r.options.depth = deep ? 3 : 1;
        weft_plan *plan = plan_tower(&r.options, &error);
        ASSERT_MADE(plan);
        arenas[deep] = weft_plan_memory(plan, 1).arena;
        weft_plan_free(plan);
        close_rig(&r);
    }
    assert_int_equal(arenas[1] - arenas[0], 2 * MOST_ROWS * ROW_BYTES);
}

/* Each device's limit holds that many of the tower's layers, and the host's index is 3. */
static void assert_filled(int worker, int gpu, int second_worker, int host, const char *expected)
{
    rig r;
    OPEN_RIG(&r, {.remote = true}, {0}, {.remote = true});
    uint64_t memory[] = {worker, gpu, second_worker, host};
    for (size_t i = 0; i < 4; i++) memory[i] = memory[i] * (WEIGHT_BYTES + MOST_ROWS * ROW_BYTES) + WEIGHT_BYTES;
    r.options.memory = memory;
    /* The host also needs its kernels' workspace, which a plan without the others shows. */
    r.options.device_layers = WEFT_NO_LAYERS;
    memory[3] += 1 << 30;
    weft_plan *plan = plan_tower(&r.options, &error);
    ASSERT_MADE(plan);
    memory[3] +=
        weft_plan_memory(plan, 3).scratch - weft_plan_memory(plan, 3).arena - 2 * MOST_ROWS * ROW_BYTES - (1 << 30);
    weft_plan_free(plan);
    r.options.device_layers = 0;
    plan = plan_tower(&r.options, &error);
    if (expected) {
        ASSERT_MADE(plan);
        assert_layers(plan, expected);
    } else {
        assert_null(plan);
        ASSERT_ERROR(WEFT_NO_MEMORY, "cpu lacks");
    }
    weft_plan_free(plan);
    close_rig(&r);
}

TEST(gpus_fill_first_then_the_host_then_each_worker)
{
    assert_filled(8, 8, 8, 8, "11111111");
    assert_filled(8, 2, 8, 8, "33333311");
    assert_filled(8, 2, 8, 3, "33300011");
    assert_filled(2, 2, 8, 1, "32220011");
    assert_filled(2, 2, 2, 1, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_on_one_device_waits_once),
        cmocka_unit_test(a_run_waits_once_for_each_worker),
        cmocka_unit_test(peers_copy_directly_and_others_through_the_host),
        cmocka_unit_test(three_devices_work_on_three_runs_at_once),
        cmocka_unit_test(a_failure_in_flight_fails_one_run_alone),
        cmocka_unit_test(depth_repeats_only_what_outlives_a_split),
        cmocka_unit_test(gpus_fill_first_then_the_host_then_each_worker),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
