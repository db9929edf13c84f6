/* What weft shares with the program around it: memory, the log, progress reports and threads. */
#ifndef WEFT_RUNTIME_H
#define WEFT_RUNTIME_H

#include <weft/error.h>

WEFT_BEGIN_DECLARATIONS

/* "MAJOR.MINOR.PATCH", in static storage. */
WEFT_API const char *weft_version(void);

/* Serves every host allocation but files and device buffers, which are mapped. Called from any thread. */
typedef struct weft_allocator {
    void *(*allocate)(void *user, size_t bytes); /* aligned as malloc's; NULL on failure */
    void (*release)(void *user, void *memory);
    void *user;
} weft_allocator;

/* Copies `allocator`; NULL restores malloc. Call it only while no weft object exists. */
WEFT_API void weft_set_allocator(const weft_allocator *allocator);

/* `count` zeroed items from the allocator, or NULL with WEFT_NO_MEMORY. Zero items is a success. Any thread. */
WEFT_API void *weft_allocate(size_t count, size_t item_bytes, weft_error *error);

/* Releases what weft_allocate gave, or what a call says to release with it. Accepts NULL. */
WEFT_API void weft_free(void *memory);

typedef enum weft_log_level { WEFT_LOG_DEBUG, WEFT_LOG_INFO, WEFT_LOG_WARNING } weft_log_level;

/* `message` is one line and lives for the call. Called from any thread. */
typedef void weft_log_callback(void *user, weft_log_level level, const char *message);

/* Without a callback nothing is logged. Call it while no other thread is inside weft. */
WEFT_API void weft_set_log(weft_log_callback *callback, void *user);
WEFT_API void weft_log(weft_log_level level, const char *format, ...) WEFT_PRINTF(2, 3);

/* Told of long work, on the calling thread. `total` is 0 where unknown. Returning false ends the work with
 * WEFT_CANCELLED. */
typedef struct weft_progress {
    bool (*report)(void *user, const char *what, uint64_t done_bytes, uint64_t total_bytes);
    void *user;
} weft_progress;

/* The CPUs that this process may use: the lesser of its affinity and its cgroup quota, or WEFT_CPUS if that is set. */
WEFT_API int weft_cpu_count(void);

/* Threads that CPU devices compute on. Devices that share a pool take turns, so any thread may use it. */
typedef struct weft_pool weft_pool;

/* `threads` counts the caller, and 0 means weft_cpu_count(). More than that could only slow a run, so no more are
 * used. They start at the first work, and sleep when idle. */
WEFT_API weft_pool *weft_pool_new(int threads, weft_error *error);
WEFT_API int weft_pool_threads(const weft_pool *pool);
WEFT_API weft_pool *weft_pool_retain(weft_pool *pool);
WEFT_API void weft_pool_release(weft_pool *pool);

WEFT_END_DECLARATIONS

#endif
