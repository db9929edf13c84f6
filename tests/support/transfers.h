/* Every kind of transfer on a GPU whose runtime is a stand-in that can fail. For tests that see weft's inner parts. */
#ifndef WEFT_TESTS_TRANSFERS_H
#define WEFT_TESTS_TRANSFERS_H

#include "device/device.h"
#include "support/allocations.h"

typedef struct transferring {
    const char *device;
    bool keeps_bytes; /* so that what is read back can be checked */
} transferring;

/* Large enough to be staged. Odd offsets and sizes keep the transfers off any path for whole words. */
enum { TRANSFERRED_BYTES = 70001 };

static inline weft_status transfer_between(weft_buffer *first, weft_buffer *second, bool keeps_bytes, weft_error *error)
{
    static uint8_t sent[TRANSFERRED_BYTES], received[TRANSFERRED_BYTES];
    for (size_t i = 0; i < sizeof sent; i++) sent[i] = (uint8_t)(i % 251);
    weft_device *device = first->device;
    weft_status status = weft_buffer_write(first, 1, sent, sizeof sent, error);
    if (status == WEFT_OK) status = weft_buffer_fill(first, 6, 0xfe, 3, error);
    if (status == WEFT_OK)
        status = device->calls.write_aside(device->handle, weft_address_of(first, 20), "a", 1, error);
    if (status == WEFT_OK) status = weft_buffer_copy(second, 0, first, 1, sizeof sent, error);
    if (status == WEFT_OK) status = weft_buffer_read(second, 0, received, sizeof received, error);
    memset(sent + 5, 0xfe, 3);
    sent[19] = 'a';
    if (status == WEFT_OK && keeps_bytes) assert_memory_equal(received, sent, sizeof sent);
    return status;
}

/* After a failure it tries again, which must work unless the device is lost. Gives the first failure. */
static inline weft_status transfer_every_way(const void *argument, weft_error *error)
{
    const transferring *how = argument;
    weft_device *device = weft_device_open(how->device, NULL, error);
    weft_buffer *first = device ? weft_buffer_new(device, TRANSFERRED_BYTES + 1, error) : NULL;
    weft_buffer *second = first ? weft_buffer_new(device, TRANSFERRED_BYTES, error) : NULL;
    weft_status status = second ? transfer_between(first, second, how->keeps_bytes, error) : error->code;
    weft_error again;
    if (second && status != WEFT_OK && transfer_between(first, second, how->keeps_bytes, &again) != WEFT_OK &&
        !(status == WEFT_DEVICE_LOST && again.code == status))
        FAIL("after \"%s\", transfers gave \"%s\"", error->message, again.message);
    weft_buffer_release(first);
    weft_buffer_release(second);
    weft_device_release(device);
    return status;
}

/* Fails each of the host's allocations, and then each call that the stand-in counts down. Gives how many of those calls
 * ended in an error. The caller checks that the stand-in holds nothing. */
static inline long fail_each_transfer(transferring how, _Atomic long *calls_until_failure)
{
    fail_each_allocation_saying(transfer_every_way, &how, "");
    start_counting_allocations();
    long errors = 0;
    for (long call = 1, left = 0; left <= 0; call++) {
        weft_error error = {0};
        *calls_until_failure = call;
        weft_status status = transfer_every_way(&how, &error);
        left = *calls_until_failure;
        if (status != WEFT_OK && (left > 0 || status != error.code || !strstr(error.message, how.device)))
            FAIL("call %ld gave %d: %s", call, (int)status, error.message);
        errors += status != WEFT_OK;
    }
    *calls_until_failure = 0;
    stop_counting_allocations();
    return errors;
}

#endif
