/* A stand-in for NVML, which knows only the first of the stand-in's cards. */
#include "../stand_in.h"

#include <string.h>

enum { NOT_FOUND = 6 };

int nvmlInit_v2(void);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetMemoryInfo(void *device, unsigned long long total_free_used[3]);

static char card;

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    *device = &card;
    return strcmp(uuid, "GPU-08080808-0808-0808-0808-080808080808") == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetMemoryInfo(void *device, unsigned long long total_free_used[3])
{
    total_free_used[0] = STAND_IN_CARD_BYTES;
    total_free_used[1] = STAND_IN_CARD_BYTES / 4;
    total_free_used[2] = total_free_used[0] - total_free_used[1];
    return device == &card ? 0 : NOT_FOUND;
}
