/* Open devices and their buffers, as the planner and sessions see them. */
#ifndef WEFT_DEVICE_DEVICE_H
#define WEFT_DEVICE_DEVICE_H

#include <weft/driver.h>

#include <stdatomic.h>

struct weft_device {
    atomic_int references;
    weft_device_calls calls;
    void *handle;
    const struct weft_listed_device *listed;
    weft_device_info info; /* as it was when opened */
};

struct weft_buffer {
    atomic_int references;
    weft_device *device;
    void *memory;
    uint64_t bytes;
    const void *imported; /* the host memory that it wraps, if any */
};

/* Awaits the ticket of a call that gave `status`. */
weft_status weft_device_finish(weft_device *device, weft_status status, const weft_ticket *ticket, weft_error *error);

weft_buffer *weft_buffer_allocate(weft_device *device, uint64_t bytes, weft_memory_kind kind, weft_error *error);

static inline weft_address weft_address_of(const weft_buffer *buffer, uint64_t offset)
{
    return (weft_address){buffer->memory, offset};
}

#endif
