/* A driver that computes with the CPU's kernels but behaves as a GPU does: its memory is its own and starts poisoned,
 * and its work waits in a queue for another thread. It notes each breach of driver.h. */
#ifndef WEFT_TESTS_MOCK_H
#define WEFT_TESTS_MOCK_H

#include "support/graphs.h"

#include <weft/driver.h>

#include <pthread.h>

enum { MOCK_DEVICES = 3, MOCK_QUEUE = 512 };

/* Zeros give a roomy device that has every op. */
typedef struct mock_traits {
    uint64_t memory;
    uint64_t largest_buffer;
    uint64_t alignment;
    uint64_t lacks;      /* a bit for each op */
    double step_seconds; /* if not 0, what it tells of the time of a launch's first step */
    bool eager;          /* otherwise work starts only when it is awaited, so that a missing wait always shows */
    bool no_aside;       /* write_aside is left out */
    bool remote;         /* its kind */
    bool peers;          /* otherwise copy_from_peer declines */
    bool imports;        /* it can wrap the host's memory */
    bool shared;         /* by threads, so one may free memory while another's work is queued */
    bool no_pack;        /* pack and unpack are left out, though it still names layouts */
} mock_traits;

typedef struct mock_counts {
    _Atomic uint64_t buffers; /* these three are what is held now */
    _Atomic uint64_t bytes;
    _Atomic uint64_t programs;
    _Atomic uint64_t weight_buffers;
    _Atomic uint64_t launches;
    _Atomic uint64_t stalls; /* waits for work that was not done yet */
    _Atomic uint64_t peer_copies;
    _Atomic uint64_t writes;
    _Atomic uint64_t bytes_written;
    _Atomic uint64_t bytes_overlapped; /* written aside while a launch was in the queue */
} mock_counts;

typedef struct mock_job {
    const weft_launch *launch; /* or else a copy, or with no `from`, a fill */
    void *program;
    void *to;
    const void *from;
    uint64_t bytes;
    uint8_t byte;
    bool open;    /* not yet awaited */
    bool dropped; /* it is never done, and its wait fails */
    weft_status status;
    weft_error error;
} mock_job;

typedef struct mock {
    mock_traits traits;
    mock_counts counts;
    void (*before_launch)(void *user); /* called on the queue's thread */
    void *user;
    const char *_Atomic breach;

    void *cpu;
    uint8_t *workspace;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    mock_job jobs[MOCK_QUEUE];
    weft_ticket queued;
    weft_ticket awaited;
    weft_ticket done;
    bool closing;
} mock;

/* For cmocka_run_group_tests. */
int register_mocks(void **state);

/* Opens device `index` on `self`, whose traits are set and which outlives it. */
weft_device *mock_open(mock *self, size_t index, weft_error *error);

typedef enum mock_failure {
    MOCK_FAILS_ONCE,
    MOCK_FAILS_SILENTLY, /* once, and leaves no message */
    MOCK_FAILS_LATE,     /* queued work alone counts: it is accepted and never done, which only `wait` tells */
    MOCK_FAILS_FOR_GOOD, /* and so does every later call */
    MOCK_FAILURE_COUNT
} mock_failure;

/* Makes a call on any mock give WEFT_DEVICE_LOST, counting from 1 at the next; 0 is none. */
void mock_fail_call(long number, mock_failure manner);
/* The name that driver.h has for the call which has failed since, or NULL. */
const char *mock_failed_call(void);

#endif
