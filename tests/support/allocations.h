/* An allocator that counts, and fails on demand. Start and stop it only while no weft object exists. */
#ifndef WEFT_TESTS_ALLOCATIONS_H
#define WEFT_TESTS_ALLOCATIONS_H

#include "support/test.h"

void start_counting_allocations(void);
/* Since the start, on any thread. */
long allocations_made(void);
long allocations_held(void);
/* Fails the test if anything is still held. */
void stop_counting_allocations(void);

/* Calls `work` with its first allocation failing, then its second, and so on until none does. Each call must release
 * all that it took, and either succeed or give WEFT_NO_MEMORY. */
void fail_each_allocation(weft_status (*work)(weft_error *error));

typedef weft_status watched_work(const void *argument, weft_error *error);

/* The same for work with an argument. Each failure must also have `words` in its message. */
void fail_each_allocation_saying(watched_work *work, const void *argument, const char *words);

/* Calls `work` once, and tells how many bytes it asked for in all. */
weft_status count_allocated_bytes(watched_work *work, const void *argument, size_t *bytes, weft_error *error);

#endif
