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

/* These five are the driver's calls, but that any failure has a code and a message, also if the driver left none. */
weft_status weft_device_supports(weft_device *device, const weft_segment *segment, weft_support *answers,
                                 weft_error *error);
/* Sets `*program` only if it succeeds. */
weft_status weft_device_prepare(weft_device *device, const weft_segment *segment, void **program, weft_error *error);
weft_status weft_buffer_pack(weft_binding to, const weft_weight_piece *piece, const void *rows, weft_error *error);
weft_status weft_buffer_unpack(weft_binding from, const weft_weight_piece *piece, void *rows, weft_error *error);
weft_buffer *weft_buffer_allocate(weft_device *device, uint64_t bytes, weft_memory_kind kind, weft_error *error);

static inline weft_address weft_address_of(const weft_buffer *buffer, uint64_t offset)
{
    return (weft_address){buffer->memory, offset};
}

#endif
