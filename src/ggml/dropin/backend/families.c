/* weft's devices under the names that ggml programs know, in a family for each driver. */
#include "ggml/dropin/backend/backend.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *driver;
    const char *name; /* of the family, and with a number, of each device */
    void *(*find_function)(ggml_backend_reg_t family, const char *name);
} drivers[WEFT_GGML_DRIVERS] = {
    [WEFT_GGML_CUDA] = {"cuda", "CUDA", weft_ggml_find_function},
    [WEFT_GGML_METAL] = {"metal", "MTL", weft_ggml_find_function},
    [WEFT_GGML_OPENCL] = {"opencl", "OpenCL", weft_ggml_find_function},
    [WEFT_GGML_RPC] = {"rpc", "RPC", weft_ggml_find_rpc_function},
    [WEFT_GGML_OTHER] = {"", "weft", weft_ggml_find_function},
    [WEFT_GGML_CPU] = {"cpu", "CPU", weft_ggml_find_cpu_function},
};

static weft_ggml_family families[WEFT_GGML_DRIVERS];
static weft_ggml_device cpu;
static void *cpu_face = &cpu.face;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next */
static WEFT_ARRAY(void *) others;                        /* each a weft_ggml_device */

static const char *get_name(ggml_backend_reg_t face)
{
    return ((weft_ggml_family *)face->context)->name;
}

static size_t get_device_count(ggml_backend_reg_t face)
{
    return ((weft_ggml_family *)face->context)->devices.count;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t face, size_t index)
{
    return index < get_device_count(face) ? ((weft_ggml_family *)face->context)->devices.items[index] : NULL;
}

void weft_ggml_describe_family(weft_ggml_family *family, const char *name)
{
    family->face = (struct ggml_backend_reg){
        GGML_BACKEND_API_VERSION, {get_name, get_device_count, get_device, weft_ggml_find_function}, family};
    family->name = name;
}

/* This starts no driver but the CPU's. */
static void start(void)
{
    for (int i = 0; i < WEFT_GGML_DRIVERS; i++) {
        weft_ggml_describe_family(&families[i], drivers[i].name);
        families[i].face.iface.get_proc_address = drivers[i].find_function;
    }
    weft_device_info info = {.size = sizeof info};
    weft_error error;
    WEFT_GGML_REQUIRE(weft_device_find(NULL, &info, &error) == WEFT_OK, "%s", error.message);
    weft_ggml_describe_device(&cpu, &info, &families[WEFT_GGML_CPU].face);
    weft_ggml_make_cpu(&cpu);
    families[WEFT_GGML_CPU].devices.items = &cpu_face;
    families[WEFT_GGML_CPU].devices.count = 1;
}

weft_ggml_device *weft_ggml_cpu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return &cpu;
}

static weft_ggml_device *add_device(const weft_device_info *info, weft_error *error)
{
    weft_ggml_device *device = NULL;
    if (WEFT_RESERVE(others, 1, error) != WEFT_OK || !(device = weft_allocate(1, sizeof *device, error))) return NULL;
    int driver = 0;
    while (driver < WEFT_GGML_OTHER && strcmp(drivers[driver].driver, info->driver) != 0) driver++;
    weft_ggml_describe_device(device, info, &families[driver].face);
    const char *colon = strchr(info->name, ':');
    if (driver < WEFT_GGML_OTHER)
        snprintf(device->name, sizeof device->name, "%s%s", drivers[driver].name, colon ? colon + 1 : "0");
    /* No batch pays for sending weights over a network. */
    if (driver == WEFT_GGML_RPC) device->face.iface.offload_op = NULL;
    return others.items[others.count++] = device;
}

static ggml_backend_dev_t device_for(const weft_device_info *info, weft_error *error)
{
    if (strcmp(info->name, weft_ggml_cpu()->info.name) == 0) return &cpu.face;
    pthread_mutex_lock(&lock);
    weft_ggml_device *device = NULL;
    for (size_t i = 0; i < others.count && !device; i++)
        if (strcmp(((weft_ggml_device *)others.items[i])->info.name, info->name) == 0) device = others.items[i];
    if (!device) device = add_device(info, error);
    pthread_mutex_unlock(&lock);
    return device ? &device->face : NULL;
}

ggml_backend_dev_t weft_ggml_find_device(const char *name, weft_error *error)
{
    weft_device_info info = {.size = sizeof info};
    return weft_device_find(name, &info, error) == WEFT_OK ? device_for(&info, error) : NULL;
}

static void offer(const weft_device_info *info)
{
    weft_error error;
    ggml_backend_dev_t device = device_for(info, &error);
    weft_ggml_family *family = device ? device->reg->context : NULL;
    for (size_t i = 0; family && i < family->devices.count; i++)
        if (family->devices.items[i] == device) return;
    if (!family || WEFT_APPEND(family->devices, device, &error) != WEFT_OK)
        weft_ggml_log(GGML_LOG_LEVEL_ERROR, "%s is left out: %s", info->name, error.message);
}

static void offer_all(void)
{
    weft_ggml_list_devices(offer);
}

ggml_backend_reg_t weft_ggml_family_of(weft_ggml_driver driver)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    weft_ggml_cpu();
    if (driver != WEFT_GGML_CPU) pthread_once(&once, offer_all);
    return &families[driver].face;
}

bool weft_ggml_is_backend_of(ggml_backend_t backend, weft_ggml_driver driver)
{
    return backend && backend->device && backend->device->reg == &families[driver].face;
}

weft_ggml_device *weft_ggml_own_device(ggml_backend_dev_t face)
{
    return face && face->iface.init_backend == weft_ggml_open_backend ? face->context : NULL;
}
