/* Drivers whose devices do no work. */
#include "fake.h"

#include <stdlib.h>
#include <string.h>

weft_device_info fake_complete(weft_device_info info)
{
    info.size = sizeof info;
    if (!info.description) info.description = "a fake card";
    if (!info.memory_free) info.memory_free = 20 * GIB;
    info.memory_total = 24 * GIB;
    info.largest_buffer = 6 * GIB;
    info.alignment = 256;
    return info;
}

/* Its description goes with it when it is closed, as a careless driver's would. */
typedef struct fake_device {
    weft_device_info info;
    char description[16];
} fake_device;

weft_status fake_open(fake_enumerator *enumerate, size_t index, const weft_device_options *options, void **device,
                      weft_error *error)
{
    const char *settings = options->settings ? options->settings : "";
    if (strcmp(settings, "refuse") == 0) return WEFT_DENIED;
    fake_device made = {.info.size = sizeof made.info, .description = "an open card"};
    weft_status status = enumerate(index, &made.info, error);
    if (status != WEFT_OK) return status;
    if (strncmp(settings, "align=", 6) == 0) made.info.alignment = strtoull(settings + 6, NULL, 10);
    if (strcmp(settings, "small") == 0) made.info.largest_buffer = 1000;
    *device = weft_allocate(1, sizeof made, error);
    if (*device) memcpy(*device, &made, sizeof made);
    return *device ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status info(void *device, weft_device_info *result, weft_error *error)
{
    (void)error;
    fake_device *fake = device;
    *result = fake->info;
    result->description = fake->description;
    return WEFT_OK;
}

static void never_called(void)
{
    abort();
}

#define UNUSED(call) .call = (__typeof__(fake_calls.call))never_called

const weft_device_calls fake_calls = {
    sizeof fake_calls, weft_free,     info,           UNUSED(supports), UNUSED(alloc), UNUSED(import),
    UNUSED(free),      UNUSED(write), UNUSED(read),   UNUSED(copy),     UNUSED(fill),  UNUSED(prepare),
    UNUSED(launch),    UNUSED(wait),  UNUSED(cancel), UNUSED(discard),  UNUSED(pack),  UNUSED(unpack),
};
