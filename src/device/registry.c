/* Finding and opening devices. */
#include "base/error.h"
#include "device/device.h"
#include "graph/text.h"

#include <string.h>
#include <strings.h>

/* The build defines WEFT_BUILT_IN_DRIVERS as DRIVER(cpu) DRIVER(...). */
#define DRIVER(name) extern const weft_driver weft_##name##_driver;
WEFT_BUILT_IN_DRIVERS
#undef DRIVER

#define DRIVER(name) &weft_##name##_driver,
static const weft_driver *const drivers[] = {WEFT_BUILT_IN_DRIVERS NULL};
#undef DRIVER

typedef struct listing {
    size_t driver;
    size_t next; /* one more than the device's index within its driver */
    weft_device_info info;
} listing;

/* Moves to the next device. All zeros is before the first. */
static bool advance(listing *at)
{
    for (; drivers[at->driver]; at->driver++, at->next = 0) {
        at->info = (weft_device_info){.size = sizeof at->info};
        if (drivers[at->driver]->enumerate(at->next++, &at->info, NULL) == WEFT_OK) return true;
    }
    return false;
}

const char *weft_device_kind_name(weft_device_kind kind)
{
    static const char *const names[] = {"cpu", "gpu", "accelerator", "remote"};
    return (unsigned)kind < WEFT_COUNT(names) ? names[kind] : "unknown";
}

size_t weft_device_count(void)
{
    size_t count = 0;
    for (listing at = {0}; advance(&at);) count++;
    return count;
}

/* Fills as much of the caller's struct as both sides know of. */
static weft_status give_info(weft_device_info full, weft_device_info *info, weft_error *error)
{
    if (!info || info->size < sizeof info->size)
        return WEFT_FAIL(error, WEFT_INVALID, "the device info's size is not set");
    full.size = info->size;
    memcpy(info, &full, info->size < sizeof full ? info->size : sizeof full);
    return WEFT_OK;
}

weft_status weft_device_describe(size_t index, weft_device_info *info, weft_error *error)
{
    size_t count = 0;
    for (listing at = {0}; advance(&at); count++)
        if (count == index) return give_info(at.info, info, error);
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "there is no device %zu: there are %zu", index, count);
}

weft_status weft_device_query(weft_device *device, weft_device_info *info, weft_error *error)
{
    if (!device) return WEFT_FAIL(error, WEFT_INVALID, "the device is NULL");
    weft_device_info full = {.size = sizeof full};
    WEFT_TRY(device->calls.info(device->handle, &full, error));
    return give_info(full, info, error);
}

static weft_status find(const char *name, listing *at, weft_error *error)
{
    weft_text known = {0};
    while (advance(at)) {
        if (strcasecmp(at->info.name, name) == 0) return WEFT_OK;
        weft_text_add(&known, "%s%s", known.length ? ", " : "", at->info.name);
    }
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "there is no device '%s'; the devices are %s", name, known.characters);
}

weft_device *weft_device_open(const char *name, const weft_device_options *options, weft_error *error)
{
    weft_device_options full = {0};
    listing at = {0};
    if (weft_read_options(&full, sizeof full, options, error) != WEFT_OK ||
        find(name ? name : "cpu", &at, error) != WEFT_OK)
        return NULL;
    full.size = sizeof full;
    weft_device *device = weft_allocate(1, sizeof *device, error);
    const weft_device_calls *calls = drivers[at.driver]->calls;
    if (!device || drivers[at.driver]->open(at.next - 1, &full, &device->handle, error) != WEFT_OK) {
        weft_free(device);
        return NULL;
    }
    atomic_init(&device->references, 1);
    memcpy(&device->calls, calls, calls->size < sizeof *calls ? calls->size : sizeof *calls);
    device->info = at.info;
    return device;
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
