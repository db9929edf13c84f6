/* Sharing a step's work among threads, and whether its memory allows that. */
#include "drivers/cpu/step.h"

#include "tensor/strides.h"

typedef struct sharing {
    cpu_stretch_function *function;
    const void *job;
    int64_t count;
    int64_t per_task;
} sharing;

static void run_stretch(const void *job, int64_t task, int thread)
{
    const sharing *share = job;
    int64_t first = task * share->per_task;
    share->function(share->job, first, weft_min(first + share->per_task, share->count), thread);
}

void cpu_share(weft_pool *pool, int64_t count, int64_t elements_each, cpu_stretch_function *function, const void *job)
{
    sharing share = {function, job, count, weft_ceil_div(CPU_TASK_ELEMENTS, weft_max(1, elements_each))};
    weft_pool_run(pool, weft_ceil_div(count, share.per_task), run_stretch, &share);
}

static weft_strided strided(const cpu_view *view)
{
    return (weft_strided){&view->type->info, view->rank, view->shape, view->strides};
}

bool cpu_may_overlap_itself(const cpu_view *view)
{
    return weft_may_overlap_itself(strided(view));
}

static int64_t bytes_spanned(const cpu_view *view)
{
    return view->type && cpu_count(view, 0, view->rank) ? weft_bytes_spanned(strided(view)) : 0;
}

bool cpu_overlap(const cpu_view *a, const cpu_view *b)
{
    uintptr_t a_bytes = (uintptr_t)bytes_spanned(a), b_bytes = (uintptr_t)bytes_spanned(b);
    return a_bytes && b_bytes && (uintptr_t)a->data < (uintptr_t)b->data + b_bytes &&
           (uintptr_t)b->data < (uintptr_t)a->data + a_bytes;
}
