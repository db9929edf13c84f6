/* A device's buffers, and the count of their bytes: OpenCL cannot say how much memory is free. */
#include "drivers/opencl/context.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/host.h"

#include <sys/mman.h>
#include <unistd.h>

/* The `own` of memory that is not counted. That of other memory is its mapping, if it has one. */
static char imported;

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t left_of(uint64_t total, uint64_t used)
{
    return total - lesser(total, used);
}

static bool shares_host_memory(const opencl_context *own)
{
    return own->hardware->host_memory && !own->settings.separate_memory;
}

static uint64_t largest_buffer(const opencl_context *own)
{
    return lesser(own->hardware->largest_buffer, own->settings.largest_buffer);
}

weft_status opencl_info(void *context, weft_device_info *info, weft_error *error)
{
    (void)error;
    opencl_context *own = context;
    opencl_hardware *hardware = own->hardware;
    uint64_t total = lesser(hardware->memory_bytes, own->settings.memory);
    uint64_t free_bytes =
        lesser(left_of(hardware->memory_bytes, hardware->used_bytes), left_of(total, own->used_bytes));
    if (hardware->host_memory) free_bytes = lesser(free_bytes, weft_measure_host_memory("").free_bytes);
    *info = (weft_device_info){
        .size = sizeof *info,
        .name = hardware->name,
        .description = hardware->description,
        .kind = hardware->kind,
        .memory_free = free_bytes,
        .memory_total = total,
        .largest_buffer = lesser(largest_buffer(own), total),
        .alignment = hardware->alignment,
        .host_memory = shares_host_memory(own),
        .identity = hardware->identity,
    };
    return WEFT_OK;
}

/* Runtimes put off finding a buffer's memory until it is used. This makes them find it now, while a failure can still
 * be told from a lost device. */
static cl_int create_buffer(opencl_context *own, cl_mem_flags flags, uint64_t bytes, void *host, bool zeroed,
                            gpu_memory *memory)
{
    static const uint32_t zero;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = opencl.CreateBuffer(own->handle, flags, (size_t)bytes, host, &code);
    if (!buffer) return code;
    cl_event done = NULL;
    code = zeroed ? opencl.EnqueueFillBuffer(own->aside, buffer, &zero, sizeof zero, 0, (size_t)bytes, 0, NULL, &done)
                  : opencl.EnqueueMigrateMemObjects(own->aside, 1, &buffer,
                                                    host ? 0 : CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, &done);
    if (code == CL_SUCCESS) {
        if (opencl.WaitForEvents(1, &done) != CL_SUCCESS) code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        opencl.ReleaseEvent(done);
    }
    if (code == CL_SUCCESS) memory->buffer = buffer;
    else opencl.ReleaseMemObject(buffer);
    return code;
}

/* OpenCL has no empty buffers, and fills by words faster than by bytes. */
static uint64_t padded(uint64_t bytes)
{
    return weft_align_up(bytes ? bytes : 1, sizeof(uint32_t));
}

/* A processor gets mapped pages, which are zeros and cost nothing until they are touched. */
static cl_int create_mapped(opencl_context *own, gpu_memory *memory)
{
    void *pages = mmap(NULL, (size_t)padded(memory->bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return CL_OUT_OF_HOST_MEMORY; /* NOLINT(performance-no-int-to-ptr): the system's constant */
    memory->own = pages;
    return create_buffer(own, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, padded(memory->bytes), pages, false, memory);
}

weft_status opencl_alloc(void *context, bool zeroed, gpu_memory *memory, weft_error *error)
{
    opencl_context *own = context;
    opencl_hardware *hardware = own->hardware;
    uint64_t bytes = memory->bytes;
    if (bytes > largest_buffer(own))
        return WEFT_FAIL(error, WEFT_NO_MEMORY,
                         "out of memory: a buffer of %llu bytes is more than the %llu that %s allows",
                         (unsigned long long)bytes, (unsigned long long)largest_buffer(own), hardware->name);
    uint64_t room = lesser(left_of(own->settings.memory, atomic_fetch_add(&own->used_bytes, bytes)),
                           left_of(hardware->memory_bytes, atomic_fetch_add(&hardware->used_bytes, bytes)));
    weft_status status = WEFT_OK;
    if (bytes > room) {
        status = WEFT_FAIL(error, WEFT_NO_MEMORY, "out of memory: %s has %llu bytes free, and a buffer needs %llu",
                           hardware->name, (unsigned long long)room, (unsigned long long)bytes);
    } else {
        cl_int code = hardware->kind == WEFT_DEVICE_CPU && shares_host_memory(own)
                          ? create_mapped(own, memory)
                          : create_buffer(own, CL_MEM_READ_WRITE, padded(bytes), NULL, zeroed, memory);
        status = weft_prefix_error(error, opencl_check(code, "make a buffer", error), "%s: %llu bytes", hardware->name,
                                   (unsigned long long)bytes);
    }
    if (status != WEFT_OK) opencl_free(own, memory);
    return status;
}

/* A runtime quietly copies memory that is not whole pages, so the buffer takes in all the pages that the memory
 * touches. One that pins pages refuses to pin a read-only mapping for writing. */
weft_status opencl_import(void *context, void *host, gpu_memory *memory, weft_error *error)
{
    opencl_context *own = context;
    const char *name = own->hardware->name;
    if (!shares_host_memory(own))
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s does not share the host's memory", name);
    if (!memory->bytes) return opencl_alloc(own, false, memory, error);
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    memory->own = &imported;
    memory->lead = (uintptr_t)host % page;
    uint64_t bytes = weft_align_up(memory->lead + memory->bytes, page);
    if (memory->bytes > largest_buffer(own) || bytes > own->hardware->largest_buffer)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%llu bytes are more than one buffer of %s can wrap",
                         (unsigned long long)memory->bytes, name);
    char *start = (char *)host - memory->lead;
    cl_int code = create_buffer(own, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, start, false, memory);
    if (code != CL_SUCCESS)
        code = create_buffer(own, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, start, false, memory);
    if (code == CL_SUCCESS) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s cannot use this memory in place: OpenCL error %d", name, code);
}

void opencl_free(void *context, gpu_memory *memory)
{
    opencl_context *own = context;
    if (memory->buffer) opencl.ReleaseMemObject(memory->buffer);
    if (memory->own == &imported) return;
    if (memory->own) munmap(memory->own, (size_t)padded(memory->bytes));
    own->used_bytes -= memory->bytes;
    own->hardware->used_bytes -= memory->bytes;
}
