/* OpenCL devices, real or mock, and a small program that tests launch through the driver's own calls. */
#ifndef WEFT_TESTS_DRIVERS_FIXTURES_H
#define WEFT_TESTS_DRIVERS_FIXTURES_H

#include "device/device.h"
#include "mock/mock.h"
#include "support/graphs.h"

/* Before anything lists devices. Built programs then go to the scratch folder's "cache". */
mock_opencl *load_mock(void);

/* Skips the test if there is no OpenCL device. */
weft_device *open_opencl(const char *name, const char *settings);
weft_device_info query(weft_device *device);

/* Each step adds the I32 `step` to each of the first n I32 of `totals`. The one symbol is n. */
typedef struct counter {
    weft_device *device;
    weft_buffer *totals, *step;
    void *program;
    uint64_t runs;
    double *step_seconds;
    weft_segment segment;
} counter;

/* `step` is 1. */
counter *counter_new(weft_device *device, int64_t length, size_t step_count);
weft_ticket counter_launch(counter *own, int64_t count);
int32_t counter_total(const counter *own, int64_t index);
void counter_free(counter *own);

static inline weft_status await(weft_device *device, weft_ticket ticket, weft_error *error)
{
    return device->calls.wait(device->handle, ticket, error);
}

#endif
