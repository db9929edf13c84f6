/* Loads NVIDIA's driver and lists its cards, once. Nothing here is ever released, so none of it is allocated. */
#include "drivers/cuda/library.h"

#include "base/error.h"
#include "base/memory.h"
#include "drivers/gpu/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DEVICES = 64, LEAST_ARCHITECTURE = 75 };

cuda_calls cuda;

static cuda_hardware devices[MOST_DEVICES];
static size_t device_count;
static weft_error problem = {WEFT_NOT_FOUND, "NVIDIA's driver lists no GPU"};

static const char *words_for(CUresult code)
{
    const char *words = NULL;
    return cuda.cuGetErrorString(code, &words) == CUDA_SUCCESS && words ? words : "unknown error";
}

static weft_status status_for(CUresult code)
{
    switch (code) {
    case CUDA_ERROR_OUT_OF_MEMORY: return WEFT_NO_MEMORY;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_NOT_SUPPORTED: return WEFT_UNSUPPORTED;
    /* After these a context refuses all work. */
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: return WEFT_DEVICE_LOST;
    default: return WEFT_IO;
    }
}

weft_status cuda_check(const cuda_hardware *hardware, CUresult code, const char *what, weft_error *error)
{
    if (code == CUDA_SUCCESS) return WEFT_OK;
    const char *advice = code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? "; update NVIDIA's driver" : "";
    return WEFT_FAIL(error, status_for(code), "%s: cannot %s: %s (CUDA error %d)%s", hardware->name, what,
                     words_for(code), (int)code, advice);
}

static weft_status load_calls(void)
{
#define QUOTED(name) #name
#define ENTRY(name) {QUOTED(name), &cuda.name},
    static const gpu_symbol symbols[] = {CUDA_CALLS(ENTRY)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return WEFT_FAIL(&problem, WEFT_NOT_FOUND, "NVIDIA's driver is not installed: %s", dlerror());
    const char *missing = gpu_find_symbols(library, symbols, WEFT_COUNT(symbols));

    /* Machine code loads on any driver of their compiler's major version. */
    int version = 0;
    if (cuda.cuDriverGetVersion && cuda.cuDriverGetVersion(&version) == CUDA_SUCCESS &&
        version / 1000 < CUDA_VERSION / 1000)
        return WEFT_FAIL(
            &problem, WEFT_NOT_FOUND,
            "NVIDIA's driver is for CUDA %d.%d, and weft was built with %d.%d: update the driver, or build "
            "with an older toolkit",
            version / 1000, version % 1000 / 10, CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    if (missing) return WEFT_FAIL(&problem, WEFT_NOT_FOUND, "NVIDIA's driver is too old: it lacks %s", missing);
    return WEFT_OK;
}

static CUresult describe(int number, cuda_hardware *device)
{
    int major = 0, minor = 0, domain = 0, bus = 0, slot = 0;
    const struct {
        CUdevice_attribute name;
        int *value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &device->shared_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->block_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, &domain},
        {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, &bus},
        {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, &slot},
    };
    size_t bytes = 0;
    CUuuid uuid = {0};
    CUresult code = cuda.cuDeviceGet(&device->id, number);
    if (code == CUDA_SUCCESS) code = cuda.cuDeviceGetName(device->description, sizeof device->description, device->id);
    if (code == CUDA_SUCCESS) code = cuda.cuDeviceTotalMem(&bytes, device->id);
    if (code == CUDA_SUCCESS) code = cuda.cuDeviceGetUuid_v2(&uuid, device->id);
    for (size_t i = 0; code == CUDA_SUCCESS && i < WEFT_COUNT(attributes); i++)
        code = cuda.cuDeviceGetAttribute(attributes[i].value, attributes[i].name, device->id);
    device->memory_bytes = bytes;
    device->architecture = 10 * major + minor;
    device->identity = (weft_hardware_identity){
        .pci_domain = (uint32_t)domain, .pci_bus = (uint8_t)bus, .pci_device = (uint8_t)slot, .has_pci_address = true};
    memcpy(device->identity.uuid, uuid.bytes, sizeof uuid.bytes);
    return code;
}

static void add_device(int number)
{
    cuda_hardware *device = &devices[device_count];
    snprintf(device->name, sizeof device->name, "cuda:%zu", device_count);
    CUresult code = describe(number, device);
    if (code == CUDA_SUCCESS && device->architecture >= LEAST_ARCHITECTURE) {
        device_count++;
        return;
    }
    if (code != CUDA_SUCCESS)
        weft_fail(&problem, WEFT_NOT_FOUND, "NVIDIA's GPU %d does not answer: %s", number, words_for(code));
    else
        weft_fail(&problem, WEFT_NOT_FOUND, "%s has compute capability %d.%d, and the kernels need 7.5",
                  device->description, device->architecture / 10, device->architecture % 10);
    weft_log(WEFT_LOG_INFO, "%s", problem.message);
}

static void list_devices(void)
{
    if (load_calls() != WEFT_OK) return;
    int count = 0;
    CUresult code = cuda.cuInit(0);
    if (code == CUDA_SUCCESS) code = cuda.cuDeviceGetCount(&count);
    if (code != CUDA_SUCCESS)
        weft_fail(&problem, WEFT_NOT_FOUND, "NVIDIA's driver does not start: %s (CUDA error %d)", words_for(code),
                  (int)code);
    for (int i = 0; code == CUDA_SUCCESS && i < count && i < MOST_DEVICES; i++) add_device(i);
}

const cuda_hardware *cuda_find(size_t index, weft_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_devices);
    if (index < device_count) return &devices[index];
    gpu_fail_to_find("CUDA", device_count, problem.message, error);
    return NULL;
}
