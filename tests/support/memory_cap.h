/* Runs work in a process that has little memory to spare. */
#ifndef WEFT_TESTS_MEMORY_CAP_H
#define WEFT_TESTS_MEMORY_CAP_H

#include "support/allocations.h"

/* False under a sanitizer or an emulator, which need the address space for themselves. */
bool can_cap_memory(void);

/* Calls `work` in a child whose address space can grow by only `room` bytes, if it can be capped. The test fails if the
 * child dies. */
weft_status call_under_cap(watched_work *work, const void *argument, size_t room, weft_error *error);

/* `work` must refuse the file with `code` and `words`: once while weft's allocations are counted and come to at most
 * `most_bytes`, and once with only those, 4 MiB and the file's mapping to spare. */
void assert_refused_cheaply(watched_work *work, const char *path, size_t most_bytes, weft_status code,
                            const char *words);

#endif
