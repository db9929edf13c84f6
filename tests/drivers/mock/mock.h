/* What a test may ask of the stand-in for libOpenCL, and read from it. It computes nothing.
 *
 * Its first platform has a card and a device of OpenCL 1.1, its second fails, and its third has an integrated GPU. */
#ifndef WEFT_TESTS_MOCK_OPENCL_H
#define WEFT_TESTS_MOCK_OPENCL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOCK_CARD_BYTES ((uint64_t)12 << 30)
enum { MOCK_CARD_GROUP = 64, MOCK_INTEGRATED_LOCAL_BYTES = 10000 };

typedef struct mock_opencl {
    atomic_long live_objects;
    atomic_long calls_until_failure;   /* the call that brings it to 0 fails */
    const char *failing_call;          /* each call of this name fails */
    _Atomic(const char *) failed_call; /* the last that did */
    const char *driver_version;        /* these three are read once, when the devices are listed */
    bool has_processor;                /* in place of the integrated GPU */
    bool is_nvidias;                   /* the card gives its address by that maker's extension */
    size_t kernel_group_limit;         /* 0 for none */
    atomic_bool stalled;               /* waiting for a marker, or for the whole queue, lasts as long as this */
    atomic_int waiters;

    atomic_long source_builds, binary_builds, dispatches;
    size_t group_size; /* of the last dispatch */
    /* Of the last buffer over host memory, which must be read-only unless there is a processor. */
    void *wrapped;
    size_t wrapped_bytes;
} mock_opencl;

#endif
