/* Fails the system calls that weft's libraries make: on files, mappings, sockets and threads. The calls of the test
 * itself and of other libraries go through untouched. Use it only while no weft object exists. */
#ifndef WEFT_TESTS_CALLS_H
#define WEFT_TESTS_CALLS_H

#include "support/allocations.h"

/* Calls `work` with its first call failing, then its second, and so on until none does. Each time it must succeed or
 * give an error with a message, and must release its memory, descriptors, mappings and threads. With no failure it must
 * succeed, before and after the others. Gives the number of failures that ended in an error. */
long fail_each_call(watched_work *work, const void *argument);

/* The same, but every call after the one that fails does too, as when a disk is full or gone. */
long fail_calls_from_each(watched_work *work, const void *argument);

/* The call that has failed within this turn of the work, such as "mmap", or NULL if none has yet. */
const char *failed_call(void);

/* What weft's libraries hold. Descriptors are the whole process's. */
typedef struct holdings {
    long descriptors;
    long mapped_pages;
    long threads;
} holdings;

holdings count_holdings(void);

#endif
