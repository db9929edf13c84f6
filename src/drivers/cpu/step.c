/* Sharing a step's work among threads. */
#include "drivers/cpu/step.h"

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

/* There is no overlap if each axis steps over all that the axes with shorter strides span. */
bool cpu_may_overlap_itself(const cpu_view *view)
{
    const weft_type_info *type = &view->type->info;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t span = type->block_bytes;
        for (int other = 0; other < view->rank; other++) {
            int64_t steps = view->shape[other] / (other == view->rank - 1 ? type->block_size : 1) - 1;
            if (other != axis && view->strides[other] <= view->strides[axis]) span += steps * view->strides[other];
        }
        if (view->shape[axis] > 1 && view->strides[axis] < span) return true;
    }
    return false;
}

static int64_t bytes_spanned(const cpu_view *view)
{
    if (!view->type || !cpu_count(view, 0, view->rank)) return 0;
    const weft_type_info *type = &view->type->info;
    int64_t bytes = type->block_bytes;
    for (int axis = 0; axis < view->rank; axis++)
        bytes += (view->shape[axis] / (axis == view->rank - 1 ? type->block_size : 1) - 1) * view->strides[axis];
    return bytes;
}

bool cpu_overlap(const cpu_view *a, const cpu_view *b)
{
    uintptr_t a_bytes = (uintptr_t)bytes_spanned(a), b_bytes = (uintptr_t)bytes_spanned(b);
    return a_bytes && b_bytes && (uintptr_t)a->data < (uintptr_t)b->data + b_bytes &&
           (uintptr_t)b->data < (uintptr_t)a->data + a_bytes;
}
