/* The pool of threads.
 *
 * A job is over when its tasks are done, not when its threads have arrived: a thread that the system has set aside
 * holds up nobody, since the others take its tasks. */
#include "base/process/pool.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, SPINS = 2000, APART = 128 };

/* Longer than the gap between two tokens, and short enough that an idle program soon uses no CPU. */
static const double seconds_before_sleep = 0.002;

typedef struct worker {
    /* The tasks that it has left: the next in the low half, the end in the high. It takes from the front, and others
     * take from the back. */
    _Atomic uint64_t tasks;
    weft_pool *pool;
    pthread_t thread;
    char apart[APART];
} worker;

struct weft_pool {
    atomic_int references;
    int thread_count;
    int started; /* threads, counting the caller; 0 before the first job */
    pthread_mutex_t turn;
    pthread_mutex_t sleep_lock;
    pthread_cond_t wake;
    atomic_int sleepers;
    atomic_bool stopping;

    char apart_from_locks[APART];
    atomic_uint generation;
    /* These may be read only by a thread that holds a task, which keeps the job from ending. */
    weft_task_function *function;
    const void *job;
    int64_t first_task;

    char apart_from_job[APART];
    _Atomic int64_t unfinished;
    char apart_from_count[APART];
    worker workers[]; /* the first is the caller */
};

static int affinity_count(void)
{
#ifdef __linux__
    cpu_set_t sets[8];
    if (sched_getaffinity(0, sizeof sets, sets) == 0) return CPU_COUNT_S(sizeof sets, sets);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int weft_cpu_count(void)
{
    const char *setting = getenv("WEFT_CPUS");
    int64_t count = setting ? strtoll(setting, NULL, 10) : 0;
    if (count <= 0) {
        int quota = weft_cpu_quota("");
        count = weft_min(affinity_count(), quota ? quota : MAX_THREADS);
    }
    return (int)weft_max(1, weft_min(count, MAX_THREADS));
}

weft_pool *weft_pool_new(int threads, weft_error *error)
{
    if (threads < 0) {
        weft_fail(error, WEFT_INVALID, "the number of threads is negative: %d", threads);
        return NULL;
    }
    int count = (int)weft_min(weft_cpu_count(), threads ? threads : MAX_THREADS);
    weft_pool *pool = weft_allocate(1, sizeof *pool + (size_t)count * sizeof(worker), error);
    if (!pool) return NULL;
    atomic_init(&pool->references, 1);
    pool->thread_count = count;
    pthread_mutex_init(&pool->turn, NULL);
    pthread_mutex_init(&pool->sleep_lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    for (int i = 0; i < count; i++) pool->workers[i].pool = pool;
    return pool;
}

int weft_pool_threads(const weft_pool *pool)
{
    return pool ? pool->thread_count : 0;
}

weft_pool *weft_pool_retain(weft_pool *pool)
{
    if (pool) atomic_fetch_add(&pool->references, 1);
    return pool;
}

static void announce(weft_pool *pool)
{
    atomic_fetch_add(&pool->generation, 1);
    if (!atomic_load(&pool->sleepers)) return;
    pthread_mutex_lock(&pool->sleep_lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->sleep_lock);
}

void weft_pool_release(weft_pool *pool)
{
    if (!pool || atomic_fetch_sub(&pool->references, 1) > 1) return;
    atomic_store(&pool->stopping, true);
    announce(pool);
    for (int i = 1; i < pool->started; i++) pthread_join(pool->workers[i].thread, NULL);
    pthread_mutex_destroy(&pool->turn);
    pthread_mutex_destroy(&pool->sleep_lock);
    pthread_cond_destroy(&pool->wake);
    weft_free(pool);
}

/* Returns a task, or -1 if that worker has none. */
static int64_t take(worker *from, bool from_front)
{
    uint64_t tasks = atomic_load_explicit(&from->tasks, memory_order_relaxed);
    for (;;) {
        uint32_t next = (uint32_t)tasks;
        uint32_t end = (uint32_t)(tasks >> 32);
        if (next >= end) return -1;
        if (atomic_compare_exchange_weak(&from->tasks, &tasks, from_front ? tasks + 1 : tasks - ((uint64_t)1 << 32)))
            return from_front ? next : end - 1;
    }
}

static void work(weft_pool *pool, int thread)
{
    for (int i = 0; i < pool->thread_count; i++) {
        worker *from = &pool->workers[(thread + i) % pool->thread_count];
        int64_t done = 0;
        for (int64_t task; (task = take(from, i == 0)) >= 0; done++)
            pool->function(pool->job, pool->first_task + task, thread);
        if (done && atomic_fetch_sub(&pool->unfinished, done) == done) return;
    }
}

/* One round of waiting: at first it keeps the CPU, and later it lets others have it. */
static void pause_briefly(int64_t round)
{
    if (round >= SPINS) {
        sched_yield();
        return;
    }
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void await_job(weft_pool *pool, unsigned seen)
{
    double deadline = 0;
    for (int64_t round = 0; round <= SPINS || weft_seconds() < deadline; round++) {
        if (atomic_load(&pool->generation) != seen) return;
        if (round == SPINS) deadline = weft_seconds() + seconds_before_sleep;
        pause_briefly(round);
    }
    pthread_mutex_lock(&pool->sleep_lock);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(&pool->generation) == seen) pthread_cond_wait(&pool->wake, &pool->sleep_lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->sleep_lock);
}

static void *serve(void *argument)
{
    worker *self = argument;
    weft_pool *pool = self->pool;
    for (;;) {
        unsigned seen = atomic_load(&pool->generation);
        if (atomic_load(&pool->stopping)) return NULL;
        work(pool, (int)(self - pool->workers));
        await_job(pool, seen);
    }
}

/* The tasks of a thread that cannot start fall to the others. */
static void start_threads(weft_pool *pool)
{
    for (pool->started = 1; pool->started < pool->thread_count; pool->started++) {
        worker *next = &pool->workers[pool->started];
        if (weft_start_thread(&next->thread, serve, next, NULL) == WEFT_OK) continue;
        weft_log(WEFT_LOG_WARNING, "only %d of %d threads could start", pool->started, pool->thread_count);
        return;
    }
}

static void share_out(weft_pool *pool, int64_t count)
{
    atomic_store_explicit(&pool->unfinished, count, memory_order_relaxed);
    for (int i = 0; i < pool->thread_count; i++) {
        uint64_t next = (uint64_t)(count * i / pool->thread_count);
        uint64_t end = (uint64_t)(count * (i + 1) / pool->thread_count);
        atomic_store_explicit(&pool->workers[i].tasks, next | end << 32, memory_order_release);
    }
    announce(pool);
    work(pool, 0);
    for (int64_t round = 0; atomic_load(&pool->unfinished); round++) pause_briefly(round);
}

void weft_pool_run(weft_pool *pool, int64_t count, weft_task_function *function, const void *job)
{
    if (count <= 1 || pool->thread_count == 1) {
        for (int64_t task = 0; task < count; task++) function(job, task, 0);
        return;
    }
    pthread_mutex_lock(&pool->turn);
    if (!pool->started) start_threads(pool);
    pool->function = function;
    pool->job = job;
    for (pool->first_task = 0; pool->first_task < count; pool->first_task += INT32_MAX)
        share_out(pool, weft_min(count - pool->first_task, INT32_MAX));
    pthread_mutex_unlock(&pool->turn);
}
