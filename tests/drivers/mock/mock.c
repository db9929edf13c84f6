/* A stand-in for libOpenCL that counts its objects, and fails or stalls on demand. */
#include "mock.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The signatures are OpenCL's. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */

mock_opencl mock = {.driver_version = "1"};

static char platforms[3];
static char card, old_card, integrated;
static const char binary[] = "a built program";

static bool fails(const char *call)
{
    bool is_due = --mock.calls_until_failure == 0 || (mock.failing_call && strcmp(call, mock.failing_call) == 0);
    if (is_due) mock.failed_call = call;
    return is_due;
}

#define OUTCOME(code) (fails(__func__) ? (code) : CL_SUCCESS)

/* An object is one flag: whether a program came from source, or an event is a marker. */
static void *create(cl_int outcome, bool flag, cl_int *code)
{
    bool *object = outcome == CL_SUCCESS ? malloc(sizeof *object) : NULL;
    if (code) *code = outcome;
    if (!object) return NULL;
    *object = flag;
    mock.live_objects++;
    return object;
}

#define DEFINE_RELEASE(name, type)                                                                                     \
    cl_int clRelease##name(type object)                                                                                \
    {                                                                                                                  \
        free(object);                                                                                                  \
        mock.live_objects--;                                                                                           \
        return CL_SUCCESS;                                                                                             \
    }

DEFINE_RELEASE(Context, cl_context)
DEFINE_RELEASE(CommandQueue, cl_command_queue)
DEFINE_RELEASE(MemObject, cl_mem)
DEFINE_RELEASE(Program, cl_program)
DEFINE_RELEASE(Kernel, cl_kernel)
DEFINE_RELEASE(Event, cl_event)

static cl_int answer(const void *data, size_t bytes, size_t capacity, void *value, size_t *written)
{
    if (value && capacity < bytes) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, bytes);
    if (written) *written = bytes;
    return CL_SUCCESS;
}

#define QUESTION size_t capacity, void *value, size_t *written
#define NUMBERS(type, ...) answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), capacity, value, written)
#define TEXT(text) answer(text, strlen(text) + 1, capacity, value, written)

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *ids, cl_uint *count)
{
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    for (*count = 0; *count < sizeof platforms; ++*count) ids[*count] = (void *)&platforms[*count];
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, QUESTION)
{
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    return TEXT("OpenCL 1.2 mock");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *ids, cl_uint *count)
{
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    if ((void *)platform == &platforms[1]) return CL_DEVICE_NOT_FOUND;
    *count = (void *)platform == platforms ? 2 : 1;
    ids[0] = (void *)(*count == 2 ? &card : &integrated);
    ids[1] = (void *)&old_card;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, QUESTION)
{
    enum { UUID = 0x106A, PCI_BUS_INFO = 0x410F, BUS_NV = 0x4008, SLOT_NV = 0x4009, DOMAIN_NV = 0x400A };
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    bool is_card = (void *)device == &card;
    const char *extensions = !is_card          ? ""
                             : mock.is_nvidias ? "cl_nv_device_attribute_query"
                                               : "cl_khr_device_uuid cl_khr_pci_bus_info";
    switch (what) {
    case CL_DEVICE_NAME: return TEXT(is_card ? " Mock card  " : "Mock integrated");
    case CL_DEVICE_VERSION: return TEXT((void *)device == &old_card ? "OpenCL 1.1 mock" : "OpenCL 1.2 mock");
    case CL_DRIVER_VERSION: return TEXT(mock.driver_version);
    case CL_DEVICE_PROFILE: return TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS: return TEXT(extensions);
    case UUID: return TEXT("fifteen letters");
    case PCI_BUS_INFO: return NUMBERS(cl_uint, 1, 0x65, 2, 3);
    case DOMAIN_NV: return NUMBERS(cl_uint, 1);
    case BUS_NV: return NUMBERS(cl_uint, 0x65);
    case SLOT_NV: return NUMBERS(cl_uint, 2 << 3 | 3);
    case CL_DEVICE_TYPE:
        return NUMBERS(cl_device_type, mock.has_processor && !is_card ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return NUMBERS(cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return NUMBERS(cl_bool, !is_card);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return NUMBERS(cl_uint, 4096);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return NUMBERS(cl_ulong, MOCK_CARD_BYTES);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return NUMBERS(cl_ulong, MOCK_CARD_BYTES / 2);
    case CL_DEVICE_LOCAL_MEM_SIZE: return NUMBERS(cl_ulong, is_card ? 32768 : MOCK_INTEGRATED_LOCAL_BYTES);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return NUMBERS(size_t, 1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return NUMBERS(size_t, is_card ? MOCK_CARD_GROUP : 1024, 64, 64);
    default: return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *code)
{
    return create(OUTCOME(CL_OUT_OF_HOST_MEMORY), false, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *code)
{
    return create(OUTCOME(CL_OUT_OF_RESOURCES), false, code);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code)
{
    if (!bytes || (host && !(flags & CL_MEM_READ_ONLY) && !mock.has_processor))
        return create(CL_INVALID_VALUE, false, code);
    if (host) mock.wrapped = host, mock.wrapped_bytes = bytes;
    return create(OUTCOME(CL_MEM_OBJECT_ALLOCATION_FAILURE), false, code);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *code)
{
    return create(OUTCOME(CL_OUT_OF_HOST_MEMORY), true, code);
}

/* A real runtime may crash on a damaged binary too. */
cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *each, cl_int *code)
{
    if (lengths[0] != sizeof binary || memcmp(binaries[0], binary, sizeof binary) != 0) abort();
    return create(OUTCOME(CL_INVALID_BINARY), false, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *user)
{
    ++*(*(bool *)program ? &mock.source_builds : &mock.binary_builds);
    return OUTCOME(CL_BUILD_PROGRAM_FAILURE);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, QUESTION)
{
    if (fails(__func__)) return CL_OUT_OF_RESOURCES;
    if (what == CL_PROGRAM_BINARY_SIZES) return NUMBERS(size_t, sizeof binary);
    return answer(binary, sizeof binary, sizeof binary, *(void **)value, written);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what, QUESTION)
{
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    return TEXT("a note\nerror: no registers left\n");
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    return create(OUTCOME(CL_OUT_OF_HOST_MEMORY), false, code);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, QUESTION)
{
    if (fails(__func__)) return CL_OUT_OF_HOST_MEMORY;
    if (what == CL_KERNEL_LOCAL_MEM_SIZE) return NUMBERS(cl_ulong, 0);
    return NUMBERS(size_t, mock.kernel_group_limit ? mock.kernel_group_limit : 1024);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    return OUTCOME(CL_OUT_OF_RESOURCES);
}

#define EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

static cl_int enqueue(const char *call, bool is_marker, cl_event *event)
{
    if (fails(call)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (event) *event = create(CL_SUCCESS, is_marker, NULL);
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                              const size_t *grid, const size_t *group, EVENTS)
{
    mock.dispatches++;
    mock.group_size = group[0];
    return enqueue(__func__, false, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset, size_t bytes,
                            const void *data, EVENTS)
{
    return enqueue(__func__, false, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset, size_t bytes, void *data,
                           EVENTS)
{
    memset(data, 0, bytes);
    return enqueue(__func__, false, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, EVENTS)
{
    return enqueue(__func__, false, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void *pattern, size_t pattern_bytes, size_t offset,
                           size_t bytes, EVENTS)
{
    return enqueue(__func__, false, event);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, EVENTS)
{
    return enqueue(__func__, false, event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS)
{
    return enqueue(__func__, true, event);
}

cl_int clFlush(cl_command_queue queue)
{
    return OUTCOME(CL_OUT_OF_RESOURCES);
}

static void stall(void)
{
    mock.waiters++;
    while (mock.stalled) usleep(1000);
    mock.waiters--;
}

cl_int clFinish(cl_command_queue queue)
{
    stall();
    return OUTCOME(CL_OUT_OF_RESOURCES);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (*(bool *)events[0]) stall();
    return OUTCOME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
