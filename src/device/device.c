/* Opening and closing devices, and asking them about segments. */
#include "device/device.h"

#include "base/error.h"
#include "device/contract.h"
#include "device/lookup.h"

#include <string.h>

static weft_status current_info(const weft_device *device, weft_device_info *info, weft_error *error)
{
    weft_device_info answer;
    weft_status status = weft_ask_device(&device->calls, device->handle, &answer, error);
    if (status == WEFT_OK) *info = weft_complete_info(device->listed, answer);
    return weft_prefix_error(error, status, "%s", device->listed->name);
}

static weft_status check_once(weft_device *device, weft_error *error)
{
    weft_listed_device *listed = (weft_listed_device *)device->listed;
    if (!listed->driver->table.check || listed->checked) return WEFT_OK;
    weft_error said = {0};
    WEFT_TRY(weft_pass_on(listed->driver->table.check(device, &said), &said, error));
    listed->checked = true;
    return WEFT_OK;
}

weft_device *weft_device_open(const char *name, const weft_device_options *options, weft_error *error)
{
    weft_device_options full;
    if (weft_read_options(&full, sizeof full, options, error) != WEFT_OK) return NULL;
    full.size = sizeof full;
    const weft_listed_device *listed = weft_look_up_device(name, error);
    weft_device *device = listed ? weft_allocate(1, sizeof *device, error) : NULL;
    if (!device) return NULL;
    atomic_init(&device->references, 1);
    device->calls = listed->driver->calls;
    device->listed = listed;
    weft_error said = {0};
    if (weft_pass_on(listed->driver->table.open(listed->index, &full, &device->handle, &said), &said, error) !=
        WEFT_OK) {
        weft_free(device);
        return NULL;
    }
    if (current_info(device, &device->info, error) == WEFT_OK && check_once(device, error) == WEFT_OK) return device;
    weft_device_release(device);
    return NULL;
}

weft_status weft_device_query(weft_device *device, weft_device_info *info, weft_error *error)
{
    if (!device) return WEFT_FAIL(error, WEFT_INVALID, "the device is NULL");
    weft_device_info full;
    WEFT_TRY(current_info(device, &full, error));
    return weft_give_info(&full, sizeof full, info, error);
}

const weft_device_calls *weft_device_driver(weft_device *device, void **handle)
{
    *handle = device->handle;
    return &device->calls;
}

weft_device *weft_device_retain(weft_device *device)
{
    if (device) atomic_fetch_add(&device->references, 1);
    return device;
}

void weft_device_release(weft_device *device)
{
    if (!device || atomic_fetch_sub(&device->references, 1) > 1) return;
    device->calls.close(device->handle);
    weft_free(device);
}

weft_status weft_device_finish(weft_device *device, weft_status status, const weft_ticket *ticket, weft_error *error)
{
    return status == WEFT_OK && *ticket ? device->calls.wait(device->handle, *ticket, error) : status;
}

weft_status weft_device_supports(weft_device *device, const weft_segment *segment, weft_support *answers,
                                 weft_error *error)
{
    weft_error said = {0};
    WEFT_TRY(weft_pass_on(device->calls.supports(device->handle, segment, answers, &said), &said, error));
    /* Nothing could bring a weight into a layout that a device names without being able to pack. */
    for (size_t i = 0; !device->calls.pack && i < segment->step_count; i++)
        memset(answers[i].layouts, 0, sizeof answers[i].layouts);
    return WEFT_OK;
}

weft_status weft_device_prepare(weft_device *device, const weft_segment *segment, void **program, weft_error *error)
{
    weft_error said = {0};
    void *prepared = NULL;
    WEFT_TRY(weft_pass_on(device->calls.prepare(device->handle, segment, &prepared, &said), &said, error));
    *program = prepared;
    return WEFT_OK;
}
