/* Asks NVML, the management library that comes with NVIDIA's driver, how much of a card's memory is free. */
#include "drivers/cuda/library.h"

#include "base/memory.h"
#include "drivers/gpu/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Each gives 0 on success. */
static struct {
    int (*start)(void);
    int (*find)(const char *uuid, void **device);
    int (*measure)(void *device, unsigned long long total_free_used[3]);
} nvml;
static bool has_started;

static void load_nvml(void)
{
    static const gpu_symbol symbols[] = {
        {"nvmlInit_v2", &nvml.start},
        {"nvmlDeviceGetHandleByUUID", &nvml.find},
        {"nvmlDeviceGetMemoryInfo", &nvml.measure},
    };
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    has_started = library && !gpu_find_symbols(library, symbols, WEFT_COUNT(symbols)) && nvml.start() == 0;
}

uint64_t cuda_free_bytes(const cuda_hardware *hardware)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_nvml);
    char name[48] = "GPU";
    for (size_t i = 0, length = strlen(name); i < sizeof hardware->identity.uuid; i++) {
        bool begins_field = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        length += (size_t)snprintf(name + length, sizeof name - length, "%s%02x", begins_field ? "-" : "",
                                   hardware->identity.uuid[i]);
    }
    void *device = NULL;
    unsigned long long bytes[3] = {0};
    bool known = has_started && nvml.find(name, &device) == 0 && nvml.measure(device, bytes) == 0;
    return known && bytes[1] < hardware->memory_bytes ? bytes[1] : hardware->memory_bytes;
}
