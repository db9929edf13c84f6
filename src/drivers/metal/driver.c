/* Metal as a GPU runtime: finding its devices, and opening them. */
#include "drivers/metal/context.h"

#include "base/error.h"
#include "base/memory.h"
#include "drivers/gpu/loader.h"
#include "drivers/gpu/self_check.h"

#include <stdio.h>

enum { GROUP_SIZE = 128 };

/* Leaves a retained device in `own`. */
static weft_status find_device(size_t index, metal_context *own, weft_error *error)
{
    metal_id all = metal_all_devices();
    size_t count = mtl_count(all);
    if (index < count) own->device = mtl_retain(mtl_object_at(all, index));
    mtl_release(all);
    if (!own->device) return gpu_fail_to_find("Metal", count, "Metal lists no device", error);
    snprintf(own->name, sizeof own->name, "metal:%zu", index);
    own->unified = mtl_has_unified_memory(own->device);
    return WEFT_OK;
}

static weft_status enumerate(size_t index, weft_device_info *info, weft_error *error)
{
    /* Metal's own string dies with the pool. This need last only until the registry has copied it. */
    static _Thread_local char description[128];
    WEFT_TRY(metal_load(error));
    METAL_POOL;
    metal_context closed = {0};
    WEFT_TRY(find_device(index, &closed, error));
    weft_status status = metal_info(&closed, info, error);
    const char *name = mtl_utf8(mtl_name(closed.device));
    snprintf(description, sizeof description, "%s", name ? name : "");
    info->description = description;
    mtl_release(closed.device);
    return status;
}

/* Every job ends with `finish`, so no command buffer is left. */
static void close_context(void *context)
{
    metal_context *own = context;
    METAL_POOL;
    mtl_release(own->queue);
    mtl_release(own->aside);
    mtl_release(own->device);
    weft_free(own);
}

static const gpu_runtime runtime = {
    .close = close_context,
    .info = metal_info,
    .alloc = metal_alloc,
    .import = metal_import,
    .free = metal_free,
    .build = metal_build,
    .release_kernel = metal_release_kernel,
    .write_aside = metal_write_aside,
    .write = metal_write,
    .read = metal_read,
    .copy = metal_copy,
    .fill = metal_fill,
    .dispatch = metal_dispatch,
    .commit = metal_commit,
    .finish = metal_finish,
};

static weft_status connect_to(size_t index, metal_context *own, weft_error *error)
{
    METAL_POOL;
    WEFT_TRY(find_device(index, own, error));
    own->queue = mtl_new_queue(own->device);
    own->aside = mtl_new_queue(own->device);
    if (own->queue && own->aside) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_NO_MEMORY, "%s: cannot make a command queue", own->name);
}

static weft_status open_device(size_t index, const weft_device_options *options, void **device, weft_error *error)
{
    (void)options;
    WEFT_TRY(metal_load(error));
    metal_context *own = weft_allocate(1, sizeof *own, error);
    if (!own) return WEFT_NO_MEMORY;
    weft_status status = connect_to(index, own, error);
    if (status == WEFT_OK) return gpu_open(&runtime, own, GROUP_SIZE, device, error);
    close_context(own);
    return status;
}

const weft_driver weft_metal_driver = {
    .size = sizeof weft_metal_driver,
    .name = "metal",
    .enumerate = enumerate,
    .open = open_device,
    .calls = &weft_gpu_calls,
    .check = gpu_self_check,
};
