/* The version, clocks, files and the settings of thread pools. */
#include "ggml/dropin/core/core.h"

#include "base/clock.h"

#include <string.h>

const char *ggml_version(void)
{
    return "0.12.0";
}

const char *ggml_commit(void)
{
    return "weft-" WEFT_VERSION;
}

void ggml_time_init(void)
{
}

int64_t ggml_time_ms(void)
{
    return ggml_time_us() / 1000;
}

int64_t ggml_time_us(void)
{
    return (int64_t)(weft_seconds() * 1e6);
}

int64_t ggml_cycles(void)
{
    return (int64_t)clock();
}

int64_t ggml_cycles_per_ms(void)
{
    return CLOCKS_PER_SEC / 1000;
}

FILE *ggml_fopen(const char *path, const char *mode)
{
    return fopen(path, mode);
}

bool ggml_guid_matches(ggml_guid_t a, ggml_guid_t b)
{
    return memcmp(a, b, sizeof(ggml_guid)) == 0;
}

struct ggml_threadpool_params ggml_threadpool_params_default(int threads)
{
    return (struct ggml_threadpool_params){.n_threads = threads, .prio = GGML_SCHED_PRIO_NORMAL, .poll = 50};
}

void ggml_threadpool_params_init(struct ggml_threadpool_params *params, int threads)
{
    *params = ggml_threadpool_params_default(threads);
}

bool ggml_threadpool_params_match(const struct ggml_threadpool_params *a, const struct ggml_threadpool_params *b)
{
    return a->n_threads == b->n_threads && a->prio == b->prio && a->poll == b->poll && a->strict_cpu == b->strict_cpu &&
           memcmp(a->cpumask, b->cpumask, sizeof a->cpumask) == 0;
}
