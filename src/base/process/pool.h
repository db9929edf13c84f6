/* Giving work to a pool of threads. */
#ifndef WEFT_BASE_PROCESS_POOL_H
#define WEFT_BASE_PROCESS_POOL_H

#include <weft/runtime.h>

/* `thread` is below weft_pool_threads, and no two tasks of one job have the same at once. */
typedef void weft_task_function(const void *job, int64_t task, int thread);

/* Runs tasks 0 to count - 1 on the pool and the caller, and returns when all are done. Each thread starts on its own
 * stretch of consecutive tasks, so neighbours should share data. */
void weft_pool_run(weft_pool *pool, int64_t count, weft_task_function *function, const void *job);

#endif
