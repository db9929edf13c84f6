/* An open OpenCL device, and the runtime's calls that are not in driver.c. */
#ifndef WEFT_DRIVERS_OPENCL_CONTEXT_H
#define WEFT_DRIVERS_OPENCL_CONTEXT_H

#include "drivers/gpu/runtime.h"
#include "drivers/opencl/library.h"
#include "drivers/opencl/settings.h"

typedef struct opencl_context {
    opencl_hardware *hardware;
    opencl_settings settings;
    cl_context handle;
    cl_command_queue queue;
    cl_command_queue aside; /* for whatever must not wait behind the work in `queue` */
    cl_event committed;     /* the end of the last commit, unless it is known to be over */
    _Atomic uint64_t used_bytes;
} opencl_context;

weft_status opencl_info(void *context, weft_device_info *info, weft_error *error);
weft_status opencl_alloc(void *context, bool zeroed, gpu_memory *memory, weft_error *error);
weft_status opencl_import(void *context, void *host, gpu_memory *memory, weft_error *error);
void opencl_free(void *context, gpu_memory *memory);
weft_status opencl_build(void *context, const gpu_source *source, void **kernel, weft_error *error);

#endif
