/* Buffers: their life, and checked transfers. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "device/contract.h"
#include "device/device.h"

static weft_buffer *start_buffer(weft_device *device, uint64_t bytes, weft_error *error)
{
    if (!device) {
        weft_fail(error, WEFT_INVALID, "the device is NULL");
        return NULL;
    }
    weft_buffer *buffer = weft_allocate(1, sizeof *buffer, error);
    if (!buffer) return NULL;
    atomic_init(&buffer->references, 1);
    buffer->device = device;
    buffer->bytes = bytes;
    return buffer;
}

static weft_buffer *finish_buffer(weft_buffer *buffer, weft_status status)
{
    if (status != WEFT_OK) {
        weft_free(buffer);
        return NULL;
    }
    weft_device_retain(buffer->device);
    return buffer;
}

weft_buffer *weft_buffer_allocate(weft_device *device, uint64_t bytes, weft_memory_kind kind, weft_error *error)
{
    weft_buffer *buffer = start_buffer(device, bytes, error);
    if (!buffer) return NULL;
    if (bytes > device->info.largest_buffer)
        return finish_buffer(buffer,
                             WEFT_FAIL(error, WEFT_NO_MEMORY,
                                       "out of memory: a buffer of %llu bytes is more than the %llu that %s allows",
                                       (unsigned long long)bytes, (unsigned long long)device->info.largest_buffer,
                                       device->info.name));
    weft_error said = {0};
    weft_status status = device->calls.alloc(device->handle, bytes, kind, &buffer->memory, &said);
    return finish_buffer(buffer, weft_pass_on(status, &said, error));
}

weft_buffer *weft_buffer_new(weft_device *device, uint64_t bytes, weft_error *error)
{
    return weft_buffer_allocate(device, bytes, WEFT_MEMORY_GENERAL, error);
}

weft_buffer *weft_buffer_import(weft_device *device, void *memory, uint64_t bytes, weft_error *error)
{
    weft_buffer *buffer = start_buffer(device, bytes, error);
    if (!buffer) return NULL;
    if (!memory && bytes) return finish_buffer(buffer, WEFT_FAIL(error, WEFT_INVALID, "the memory to import is NULL"));
    buffer->imported = memory;
    weft_error said = {0};
    weft_status status = device->calls.import(device->handle, memory, bytes, &buffer->memory, &said);
    return finish_buffer(buffer, weft_pass_on(status, &said, error));
}

weft_buffer *weft_buffer_retain(weft_buffer *buffer)
{
    if (buffer) atomic_fetch_add(&buffer->references, 1);
    return buffer;
}

void weft_buffer_release(weft_buffer *buffer)
{
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) > 1) return;
    buffer->device->calls.free(buffer->device->handle, buffer->memory);
    weft_device_release(buffer->device);
    weft_free(buffer);
}

uint64_t weft_buffer_bytes(const weft_buffer *buffer)
{
    return buffer ? buffer->bytes : 0;
}

static weft_status check_range(const weft_buffer *buffer, uint64_t offset, uint64_t bytes, weft_error *error)
{
    if (!buffer) return WEFT_FAIL(error, WEFT_INVALID, "the buffer is NULL");
    if (weft_range_fits(offset, bytes, buffer->bytes)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%llu bytes at offset %llu lie outside a buffer of %llu bytes",
                     (unsigned long long)bytes, (unsigned long long)offset, (unsigned long long)buffer->bytes);
}

static weft_status check_transfer(const weft_buffer *buffer, uint64_t offset, const void *data, uint64_t bytes,
                                  weft_error *error)
{
    WEFT_TRY(check_range(buffer, offset, bytes, error));
    return data || !bytes ? WEFT_OK : WEFT_FAIL(error, WEFT_INVALID, "the data is NULL");
}

/* What one queued call gives back. */
typedef struct answer {
    weft_status status;
    weft_ticket ticket;
    weft_error said;
} answer;

static weft_status await(weft_device *device, answer *given, weft_error *error)
{
    return weft_pass_on(weft_device_finish(device, given->status, &given->ticket, &given->said), &given->said, error);
}

weft_status weft_buffer_write(weft_buffer *buffer, uint64_t offset, const void *data, uint64_t bytes, weft_error *error)
{
    WEFT_TRY(check_transfer(buffer, offset, data, bytes, error));
    if (!bytes) return WEFT_OK;
    weft_device *device = buffer->device;
    answer given = {0};
    given.status =
        device->calls.write(device->handle, weft_address_of(buffer, offset), data, bytes, &given.ticket, &given.said);
    return await(device, &given, error);
}

weft_status weft_buffer_read(weft_buffer *buffer, uint64_t offset, void *data, uint64_t bytes, weft_error *error)
{
    WEFT_TRY(check_transfer(buffer, offset, data, bytes, error));
    if (!bytes) return WEFT_OK;
    weft_device *device = buffer->device;
    answer given = {0};
    given.status =
        device->calls.read(device->handle, weft_address_of(buffer, offset), data, bytes, &given.ticket, &given.said);
    return await(device, &given, error);
}

weft_status weft_buffer_fill(weft_buffer *buffer, uint64_t offset, uint8_t byte, uint64_t bytes, weft_error *error)
{
    WEFT_TRY(check_range(buffer, offset, bytes, error));
    if (!bytes) return WEFT_OK;
    weft_device *device = buffer->device;
    answer given = {0};
    given.status =
        device->calls.fill(device->handle, weft_address_of(buffer, offset), byte, bytes, &given.ticket, &given.said);
    return await(device, &given, error);
}

weft_status weft_buffer_copy(weft_buffer *to, uint64_t to_offset, weft_buffer *from, uint64_t from_offset,
                             uint64_t bytes, weft_error *error)
{
    WEFT_TRY(check_range(to, to_offset, bytes, error));
    WEFT_TRY(check_range(from, from_offset, bytes, error));
    weft_device *device = to->device;
    if (from->device != device) return WEFT_FAIL(error, WEFT_INVALID, "the buffers are on different devices");
    if (to == from && to_offset < from_offset + bytes && from_offset < to_offset + bytes)
        return WEFT_FAIL(error, WEFT_INVALID, "the two ranges of a copy overlap");
    if (!bytes) return WEFT_OK;
    answer given = {0};
    given.status = device->calls.copy(device->handle, weft_address_of(to, to_offset),
                                      weft_address_of(from, from_offset), bytes, &given.ticket, &given.said);
    return await(device, &given, error);
}

weft_status weft_buffer_pack(weft_binding to, const weft_weight_piece *piece, const void *rows, weft_error *error)
{
    weft_device *device = to.buffer->device;
    weft_error said = {0};
    weft_status status = device->calls.pack(device->handle, piece, weft_address_of(to.buffer, to.offset), rows, &said);
    return weft_pass_on(status, &said, error);
}

weft_status weft_buffer_unpack(weft_binding from, const weft_weight_piece *piece, void *rows, weft_error *error)
{
    weft_device *device = from.buffer->device;
    weft_error said = {0};
    weft_status status =
        device->calls.unpack(device->handle, piece, weft_address_of(from.buffer, from.offset), rows, &said);
    return weft_pass_on(status, &said, error);
}
