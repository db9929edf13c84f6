/* The OpenCL library, which is loaded at run time, and the devices that it reaches. Only calls of 1.2 are used. */
#ifndef WEFT_DRIVERS_OPENCL_LIBRARY_H
#define WEFT_DRIVERS_OPENCL_LIBRARY_H

#include <weft/device.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdatomic.h>

/* clang-format off */
#define OPENCL_CALLS(CALL)                                                                                             \
    CALL(GetPlatformIDs) CALL(GetPlatformInfo) CALL(GetDeviceIDs) CALL(GetDeviceInfo)                                  \
    CALL(CreateContext) CALL(ReleaseContext) CALL(CreateCommandQueue) CALL(ReleaseCommandQueue)                        \
    CALL(CreateBuffer) CALL(ReleaseMemObject)                                                                          \
    CALL(CreateProgramWithSource) CALL(CreateProgramWithBinary) CALL(BuildProgram) CALL(ReleaseProgram)                \
    CALL(GetProgramInfo) CALL(GetProgramBuildInfo)                                                                     \
    CALL(CreateKernel) CALL(ReleaseKernel) CALL(GetKernelWorkGroupInfo) CALL(SetKernelArg)                             \
    CALL(EnqueueNDRangeKernel) CALL(EnqueueWriteBuffer) CALL(EnqueueReadBuffer) CALL(EnqueueCopyBuffer)                \
    CALL(EnqueueFillBuffer) CALL(EnqueueMigrateMemObjects) CALL(EnqueueMarkerWithWaitList)                             \
    CALL(Flush) CALL(Finish) CALL(WaitForEvents) CALL(ReleaseEvent)
/* clang-format on */

#define OPENCL_MEMBER(name) __typeof__(cl##name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
typedef struct opencl_calls {
    OPENCL_CALLS(OPENCL_MEMBER)
} opencl_calls;
#undef OPENCL_MEMBER

/* Filled once opencl_find has succeeded. */
extern opencl_calls opencl;

/* What a device says of itself. It lasts as long as the process. */
typedef struct opencl_hardware {
    cl_platform_id platform;
    cl_device_id id;
    char name[32];
    char description[320];
    char version[1024]; /* all that a built program depends on */
    weft_device_kind kind;
    weft_hardware_identity identity;
    bool host_memory;
    bool exact_division;
    uint64_t memory_bytes, largest_buffer, local_bytes, alignment;
    size_t largest_group;
    _Atomic uint64_t used_bytes; /* by this process */
} opencl_hardware;

/* WEFT_NOT_FOUND past the last. At index 0 the message says why there is none. */
opencl_hardware *opencl_find(size_t index, weft_error *error);

/* WEFT_OK for CL_SUCCESS. Else it fails with "cannot WHAT: the code's name", and the status that fits the code. */
weft_status opencl_check(cl_int code, const char *what, weft_error *error);

#endif
