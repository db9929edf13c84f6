/* How many threads a pool takes, when they start, and sessions that share them. */
#include "support/graphs.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

enum { LENGTH = 1 << 18, RUNNERS = 3 };

static int threads_of_new_pool(int threads)
{
    weft_error error;
    weft_pool *pool = weft_pool_new(threads, &error);
    ASSERT_MADE(pool);
    threads = weft_pool_threads(pool);
    weft_pool_release(pool);
    return threads;
}

TEST(the_cpu_count_follows_affinity)
{
    unsetenv("WEFT_CPUS");
    cpu_set_t before, one;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
    assert_in_range(weft_cpu_count(), 1, CPU_COUNT(&before));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    int count = weft_cpu_count(), threads = threads_of_new_pool(16);
    REQUIRE(sched_setaffinity(0, sizeof before, &before) == 0);
    assert_int_equal(count, 1);
    assert_int_equal(threads, 1);
}

TEST(the_environment_overrides_the_count_unless_it_is_no_count)
{
    unsetenv("WEFT_CPUS");
    int natural = weft_cpu_count();
    const char *const ignored[] = {"", "0", "-3", "many"};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++) {
        setenv("WEFT_CPUS", ignored[i], 1);
        assert_int_equal(weft_cpu_count(), natural);
    }
    setenv("WEFT_CPUS", "5", 1);
    assert_int_equal(weft_cpu_count(), 5);
    assert_int_equal(threads_of_new_pool(0), 5);
    assert_int_equal(threads_of_new_pool(2), 2);
    assert_int_equal(threads_of_new_pool(1000000), 5);
    weft_error error;
    assert_null(weft_pool_new(-1, &error));
    ASSERT_ERROR(WEFT_INVALID, "thread");
}

static int live_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) SKIP("there is no /proc to count threads in");
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* A joined thread may stay in /proc for a moment. */
static void await_live_threads(int expected)
{
    for (int i = 0; i < 5000 && live_threads() != expected; i++) nanosleep(&(struct timespec){0, 1000000}, NULL);
    assert_int_equal(live_threads(), expected);
}

/* y is the largest of x + 0, x + 1, ..., which is enough work for every thread. */
static weft_session *wide_session(weft_pool *pool)
{
    weft_error error;
    weft_device *device = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .pool = pool), &error);
    ASSERT_MADE(device);
    weft_graph *g = weft_graph_new();
    weft_value counted = weft_arange(g, WEFT_F32, weft_fixed(0), weft_fixed(LENGTH));
    weft_output(g, "y", weft_reduce(g, WEFT_MAX, weft_add(g, weft_input(g, "x", WEFT_F32, FIXED(1)), counted), 0));
    weft_plan *plan = planned(g, WEFT_OPTIONS(weft_plan_options, .device = device));
    weft_device_release(device);
    return started(plan, WEFT_NO_TENSORS);
}

/* Gives its argument if every run is right. */
static void *run_often(void *session)
{
    for (int i = 0; i < 10; i++) {
        float x = (float)i, y = 0;
        if (run_vector(session, &x, 1, &y, 1, NULL) != WEFT_OK || y != x + LENGTH - 1) return NULL;
    }
    return session;
}

TEST(sessions_on_several_threads_take_turns_on_one_pool)
{
    setenv("WEFT_CPUS", "3", 1);
    weft_pool *pool = weft_pool_new(0, NULL);
    weft_session *sessions[RUNNERS];
    pthread_t runners[RUNNERS];
    for (int i = 0; i < RUNNERS; i++) sessions[i] = wide_session(pool);
    weft_pool_release(pool);
    for (int i = 0; i < RUNNERS; i++) REQUIRE(pthread_create(&runners[i], NULL, run_often, sessions[i]) == 0);
    for (int i = 0; i < RUNNERS; i++) {
        void *outcome = NULL;
        pthread_join(runners[i], &outcome);
        assert_non_null(outcome);
        weft_session_free(sessions[i]);
    }
}

TEST(threads_start_at_the_first_work_and_end_with_the_pool)
{
    setenv("WEFT_CPUS", "3", 1);
    nanosleep(&(struct timespec){0, 50000000}, NULL);
    int before = live_threads();
    weft_pool *pool = weft_pool_new(3, NULL);
    assert_int_equal(live_threads(), before);
    weft_session *sessions[] = {wide_session(pool), wide_session(pool)};
    assert_true(run_often(sessions[0]) && run_often(sessions[1]));
    weft_session_free(sessions[0]);
    weft_session_free(sessions[1]);
    await_live_threads(before + 2);
    weft_pool_release(pool);
    await_live_threads(before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_count_follows_affinity),
        cmocka_unit_test(the_environment_overrides_the_count_unless_it_is_no_count),
        cmocka_unit_test(sessions_on_several_threads_take_turns_on_one_pool),
        cmocka_unit_test(threads_start_at_the_first_work_and_end_with_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
