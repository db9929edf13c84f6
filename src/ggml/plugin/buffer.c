/* The plugin's buffers. They are not the host's even on the CPU, since weights in them may be packed. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "ggml/plugin/plugin.h"

#include <weft/driver.h>

#include <stdatomic.h>

weft_ggml_buffer *weft_ggml_buffer_of(const weft_ggml_device *device, const struct ggml_tensor *tensor)
{
    return tensor->buffer && tensor->buffer->buft == &device->buffer_type ? tensor->buffer->context : NULL;
}

void weft_ggml_set_spoiled(weft_ggml_buffer *buffer, bool is_spoiled)
{
    if (atomic_exchange(&buffer->is_spoiled, is_spoiled) != is_spoiled)
        buffer->device->spoiled_buffers += is_spoiled ? 1 : -1;
}

weft_status weft_ggml_check_buffers(const weft_ggml_device *device, weft_error *error)
{
    if (!device->spoiled_buffers) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_DEVICE_LOST,
                     "an earlier transfer to or from %s failed, and its buffer has not been cleared or freed since",
                     device->name);
}

static void release(weft_ggml_buffer *buffer)
{
    weft_ggml_set_spoiled(buffer, false);
    weft_buffer_release(buffer->memory);
    void *driver = NULL;
    if (buffer->host_memory) weft_device_driver(buffer->device->handle, &driver)->free(driver, buffer->host_memory);
    weft_free(buffer->spans.items);
    weft_free(buffer->packed.items);
    weft_free(buffer);
}

static void free_buffer(ggml_backend_buffer_t face)
{
    weft_ggml_buffer *buffer = face->context;
    pthread_rwlock_wrlock(&buffer->device->lock);
    weft_ggml_forget_plans(buffer->device);
    pthread_rwlock_unlock(&buffer->device->lock);
    release(buffer);
}

static void *get_base(ggml_backend_buffer_t face)
{
    return ((weft_ggml_buffer *)face->context)->base;
}

/* Takes the device's lock, and gives the place in the buffer of some bytes, which are then in the file's layout. */
static weft_status enter(weft_ggml_buffer *buffer, const struct ggml_tensor *tensor, size_t offset, size_t bytes,
                         uint64_t *place, weft_error *error)
{
    uint64_t begin = (uintptr_t)tensor->data + offset;
    weft_ggml_span span = {.begin = begin, .end = begin + bytes};
    *place = begin - (uintptr_t)buffer->base;
    pthread_rwlock_rdlock(&buffer->device->lock);
    if (!weft_ggml_is_packed(buffer, span)) return WEFT_OK;
    pthread_rwlock_unlock(&buffer->device->lock);
    pthread_rwlock_wrlock(&buffer->device->lock);
    return weft_ggml_unpack(buffer, span, error);
}

static void leave(weft_ggml_buffer *buffer, weft_status status, const weft_error *error)
{
    pthread_rwlock_unlock(&buffer->device->lock);
    if (status != WEFT_OK) weft_ggml_set_spoiled(buffer, true);
    weft_ggml_report(buffer->device->name, status, error);
}

static void memset_tensor(ggml_backend_buffer_t face, struct ggml_tensor *tensor, uint8_t byte, size_t offset,
                          size_t bytes)
{
    weft_ggml_buffer *buffer = face->context;
    weft_error error;
    uint64_t place = 0;
    weft_status status = enter(buffer, tensor, offset, bytes, &place, &error);
    leave(buffer, status == WEFT_OK ? weft_buffer_fill(buffer->memory, place, byte, bytes, &error) : status, &error);
}

static void set_tensor(ggml_backend_buffer_t face, struct ggml_tensor *tensor, const void *data, size_t offset,
                       size_t bytes)
{
    weft_ggml_buffer *buffer = face->context;
    weft_error error;
    uint64_t place = 0;
    weft_status status = enter(buffer, tensor, offset, bytes, &place, &error);
    leave(buffer, status == WEFT_OK ? weft_buffer_write(buffer->memory, place, data, bytes, &error) : status, &error);
}

static void get_tensor(ggml_backend_buffer_t face, const struct ggml_tensor *tensor, void *data, size_t offset,
                       size_t bytes)
{
    weft_ggml_buffer *buffer = face->context;
    weft_error error;
    uint64_t place = 0;
    weft_status status = enter(buffer, tensor, offset, bytes, &place, &error);
    leave(buffer, status == WEFT_OK ? weft_buffer_read(buffer->memory, place, data, bytes, &error) : status, &error);
}

/* An RPC server has no other way to copy, so this one takes any two buffers of the device that are not packed there. */
static bool copy_tensor(ggml_backend_buffer_t face, const struct ggml_tensor *from, struct ggml_tensor *to)
{
    weft_ggml_buffer *target = face->context, *source = weft_ggml_buffer_of(target->device, from);
    uint64_t bytes = weft_ggml_bytes(from);
    if (!source || !bytes) return false;
    pthread_rwlock_rdlock(&target->device->lock);
    bool copied = !weft_ggml_is_packed(source, weft_ggml_span_of(from, 0)) &&
                  !weft_ggml_is_packed(target, weft_ggml_span_of(to, 0)) &&
                  weft_buffer_copy(target->memory, (uintptr_t)to->data - (uintptr_t)target->base, source->memory,
                                   (uintptr_t)from->data - (uintptr_t)source->base, bytes, NULL) == WEFT_OK;
    pthread_rwlock_unlock(&target->device->lock);
    return copied;
}

static void clear(ggml_backend_buffer_t face, uint8_t byte)
{
    weft_ggml_buffer *buffer = face->context;
    weft_error error;
    pthread_rwlock_wrlock(&buffer->device->lock);
    weft_ggml_forget_packing(buffer);
    weft_ggml_set_spoiled(buffer, false);
    leave(buffer, weft_buffer_fill(buffer->memory, 0, byte, face->size, &error), &error);
}

static const struct ggml_backend_buffer_i buffer_calls = {
    .free_buffer = free_buffer,
    .get_base = get_base,
    .memset_tensor = memset_tensor,
    .set_tensor = set_tensor,
    .get_tensor = get_tensor,
    .cpy_tensor = copy_tensor,
    .clear = clear,
};

/* Each backend on the CPU has a handle of its own, for its threads, so all of them need the memory's address. */
static weft_status allocate_on_host(weft_ggml_buffer *buffer, weft_device *handle, size_t bytes, weft_error *error)
{
    void *driver = NULL, *memory = NULL;
    const weft_device_calls *calls = weft_device_driver(handle, &driver);
    WEFT_TRY(calls->alloc(driver, bytes, WEFT_MEMORY_WEIGHTS, &memory, error));
    buffer->host_memory = memory;
    buffer->base = calls->host_pointer(driver, (weft_address){memory, 0});
    return (buffer->memory = weft_buffer_import(handle, buffer->base, bytes, error)) ? WEFT_OK : error->code;
}

static weft_status allocate(weft_ggml_buffer *buffer, size_t bytes, weft_error *error)
{
    static const uint64_t spacing = 1 << 20;
    static _Atomic uint64_t next_address = (uint64_t)1 << 60;
    weft_device *handle = weft_ggml_handle(buffer->device, error);
    if (!handle) return error->code;
    if (weft_ggml_is_cpu(buffer->device)) return allocate_on_host(buffer, handle, bytes, error);
    if (!(buffer->memory = weft_buffer_new(handle, bytes, error))) return error->code;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ggml only counts with it */
    buffer->base = (char *)(uintptr_t)atomic_fetch_add(&next_address, weft_align_up(bytes + 1, spacing));
    return WEFT_OK;
}

static weft_ggml_device *device_of(ggml_backend_buffer_type_t type)
{
    return type->context;
}

static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t bytes)
{
    weft_error error;
    weft_ggml_buffer *buffer = weft_allocate(1, sizeof *buffer, &error);
    if (buffer) {
        buffer->device = device_of(type);
        if (allocate(buffer, bytes, &error) == WEFT_OK)
            return weft_ggml_wrap_buffer(type, &buffer_calls, buffer, bytes);
        release(buffer);
    }
    weft_ggml_report(device_of(type)->name, error.code, &error);
    return NULL;
}

static const char *get_name(ggml_backend_buffer_type_t type)
{
    return device_of(type)->name;
}

static size_t get_alignment(ggml_backend_buffer_type_t type)
{
    return (size_t)device_of(type)->info.alignment;
}

static size_t get_max_size(ggml_backend_buffer_type_t type)
{
    return (size_t)device_of(type)->info.largest_buffer;
}

const struct ggml_backend_buffer_type_i weft_ggml_buffer_type_calls = {
    .get_name = get_name,
    .alloc_buffer = alloc_buffer,
    .get_alignment = get_alignment,
    .get_max_size = get_max_size,
};
