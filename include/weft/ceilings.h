/* What this machine's processor and memory can do at best, to judge a speed by. */
#ifndef WEFT_CEILINGS_H
#define WEFT_CEILINGS_H

#include <weft/device.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_ceilings {
    size_t size;          /* set by the caller */
    const char *kernels;  /* the set that was measured, in static storage */
    int threads;          /* that took part */
    double bytes;         /* read in a second, from memory of the kind that holds packed weights */
    double multiply_adds; /* of 8-bit integers in a second, with nothing to decode, scale or store */
} weft_ceilings;

/* Measures the CPU as weft_device_open would give it for `options`, which may be NULL. That takes about a second, and
 * meanwhile 1 GiB of memory or more, or half of what is free if that is less. Any thread may call it, but whatever else
 * runs on the machine lowers the figures. Fails as weft_device_open does, and with WEFT_INVALID if `size` is not set.
 */
WEFT_API weft_status weft_measure_ceilings(const weft_device_options *options, weft_ceilings *ceilings,
                                           weft_error *error);

WEFT_END_DECLARATIONS

#endif
