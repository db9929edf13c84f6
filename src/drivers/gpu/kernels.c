/* Builds kernels from the text that the build embeds. */
#include "drivers/gpu/kernels.h"

#include "base/error.h"

#include "drivers/gpu/kernels/parameters.h"

extern const char gpu_text_common[];
#define DECLARE(NAME, name) extern const char gpu_text_##name[];
GPU_KERNELS(DECLARE)

#define SOURCE(NAME, own) {.name = #own "_kernel", .common = gpu_text_common, .text = gpu_text_##own},
static const gpu_source sources[] = {GPU_KERNELS(SOURCE)};

static weft_status build(gpu_kernels *kernels, const gpu_runtime *runtime, void *context, int number, weft_error *error)
{
    gpu_kernel *kernel = &kernels->built[number];
    gpu_source source = sources[number < GPU_LINEAR_FEW ? number : GPU_LINEAR_FEW];
    if (number >= GPU_LINEAR_FEW) source.type = (weft_type)(number - GPU_LINEAR_FEW);
    for (source.group_size = kernels->group_size; source.group_size >= GPU_LEAST_GROUP; source.group_size /= 2) {
        WEFT_TRY(runtime->build(context, &source, &kernel->handle, error));
        kernel->group_size = source.group_size;
        if (kernel->handle) return WEFT_OK;
    }
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the device cannot run %s, even in groups of %d", source.name,
                     GPU_LEAST_GROUP);
}

weft_status gpu_build_kernels(gpu_kernels *kernels, const gpu_runtime *runtime, void *context, gpu_kernel_set wanted,
                              weft_error *error)
{
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&kernels->lock);
    for (int i = 0; i < GPU_KERNEL_COUNT && status == WEFT_OK; i++)
        if (wanted & GPU_KERNEL(i) && !kernels->built[i].handle) status = build(kernels, runtime, context, i, error);
    pthread_mutex_unlock(&kernels->lock);
    return status;
}

void gpu_release_kernels(gpu_kernels *kernels, const gpu_runtime *runtime, void *context)
{
    for (int i = 0; i < GPU_KERNEL_COUNT; i++)
        if (kernels->built[i].handle) runtime->release_kernel(context, kernels->built[i].handle);
}
