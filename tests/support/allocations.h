/* An allocator that counts, and fails on demand. Start and stop it only while no weft object exists. */
#ifndef WEFT_TESTS_ALLOCATIONS_H
#define WEFT_TESTS_ALLOCATIONS_H

#include "support/test.h"

void start_counting_allocations(void);
/* Since the start, on any thread. */
long allocations_made(void);
/* Fails the test if anything is still held. */
void stop_counting_allocations(void);

/* Calls `work` with its first allocation failing, then its second, and so on until none does. Each call must release
 * all that it took, and either succeed or give WEFT_NO_MEMORY. */
void fail_each_allocation(weft_status (*work)(weft_error *error));

#endif
