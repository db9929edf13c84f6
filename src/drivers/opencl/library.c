/* Loads OpenCL and lists its devices, once. Nothing here is ever released, so none of it is allocated. */
#include "drivers/opencl/library.h"

#include "base/error.h"
#include "base/memory.h"
#include "drivers/gpu/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, TEXT_BYTES = 256 };

/* From cl_khr_device_uuid, cl_khr_pci_bus_info and the makers' attribute queries, which older headers lack. */
enum {
    UUID_KHR = 0x106A,
    PCI_BUS_INFO_KHR = 0x410F,
    PCI_BUS_NV = 0x4008,
    PCI_SLOT_NV = 0x4009,
    PCI_DOMAIN_NV = 0x400A
};

opencl_calls opencl;

static opencl_hardware devices[MOST_DEVICES];
static size_t device_count;
static weft_error problem = {WEFT_NOT_FOUND, "OpenCL lists no device: its driver for the hardware is not installed"};

weft_status opencl_check(cl_int code, const char *what, weft_error *error)
{
    static const struct {
        cl_int code;
        weft_status status;
        const char *words;
    } meanings[] = {
        {CL_MEM_OBJECT_ALLOCATION_FAILURE, WEFT_NO_MEMORY, "the device is out of memory"},
        {CL_INVALID_BUFFER_SIZE, WEFT_NO_MEMORY, "the buffer is too large"},
        {CL_OUT_OF_HOST_MEMORY, WEFT_NO_MEMORY, "the host is out of memory"},
        {CL_OUT_OF_RESOURCES, WEFT_NO_MEMORY, "the device is out of resources"},
        {CL_DEVICE_NOT_AVAILABLE, WEFT_DEVICE_LOST, "the device is not available"},
        {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, WEFT_DEVICE_LOST, "a command failed on the device"},
        {CL_COMPILER_NOT_AVAILABLE, WEFT_UNSUPPORTED, "there is no compiler"},
        {CL_BUILD_PROGRAM_FAILURE, WEFT_UNSUPPORTED, "the compiler refused it"},
    };
    if (code == CL_SUCCESS) return WEFT_OK;
    for (size_t i = 0; i < WEFT_COUNT(meanings); i++)
        if (meanings[i].code == code)
            return WEFT_FAIL(error, meanings[i].status, "cannot %s: %s (OpenCL error %d)", what, meanings[i].words,
                             code);
    return WEFT_FAIL(error, WEFT_IO, "cannot %s: OpenCL error %d", what, code);
}

static weft_status load_calls(void)
{
#define ENTRY(name) {"cl" #name, &opencl.name},
    static const gpu_symbol symbols[] = {OPENCL_CALLS(ENTRY)};
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return WEFT_FAIL(&problem, WEFT_NOT_FOUND, "OpenCL is not installed: %s", dlerror());
    const char *missing = gpu_find_symbols(library, symbols, WEFT_COUNT(symbols));
    return missing ? WEFT_FAIL(&problem, WEFT_NOT_FOUND, "libOpenCL lacks %s, of OpenCL 1.2", missing) : WEFT_OK;
}

/* What a device does not answer stays zeros. */
#define ASK(id, what, variable) (opencl.GetDeviceInfo(id, what, sizeof(variable), &(variable), NULL) == CL_SUCCESS)

static const char *ask_text(cl_device_id id, cl_device_info what, char *text, size_t capacity)
{
    if (opencl.GetDeviceInfo(id, what, capacity - 1, text, NULL) != CL_SUCCESS) text[0] = 0;
    text[capacity - 1] = 0;
    for (size_t length = strlen(text); length && text[length - 1] == ' ';) text[--length] = 0;
    return text + strspn(text, " ");
}

static weft_hardware_identity identify(cl_device_id id)
{
    char extensions[16384];
    ask_text(id, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    weft_hardware_identity identity = {0};
    cl_uint pci[4] = {0}; /* domain, bus, device and function */
    if (strstr(extensions, "cl_khr_device_uuid")) (void)ASK(id, UUID_KHR, identity.uuid);
    if (strstr(extensions, "cl_khr_pci_bus_info")) {
        identity.has_pci_address = ASK(id, PCI_BUS_INFO_KHR, pci);
    } else if (strstr(extensions, "cl_nv_device_attribute_query")) {
        identity.has_pci_address =
            ASK(id, PCI_DOMAIN_NV, pci[0]) && ASK(id, PCI_BUS_NV, pci[1]) && ASK(id, PCI_SLOT_NV, pci[2]);
        pci[3] = pci[2] & 7;
        pci[2] >>= 3;
    }
    if (!identity.has_pci_address) return identity;
    identity.pci_domain = pci[0];
    identity.pci_bus = (uint8_t)pci[1];
    identity.pci_device = (uint8_t)pci[2];
    identity.pci_function = (uint8_t)pci[3];
    return identity;
}

static void measure(opencl_hardware *device)
{
    cl_device_type type = 0;
    cl_device_fp_config floats = 0;
    cl_bool unified = CL_FALSE;
    cl_uint alignment_bits = 0;
    size_t widths[16] = {0};
    (void)ASK(device->id, CL_DEVICE_TYPE, type);
    (void)ASK(device->id, CL_DEVICE_SINGLE_FP_CONFIG, floats);
    (void)ASK(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    (void)ASK(device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
    (void)ASK(device->id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes);
    (void)ASK(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->largest_buffer);
    (void)ASK(device->id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    (void)ASK(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->largest_group);
    if (ASK(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, widths) && widths[0] < device->largest_group)
        device->largest_group = widths[0];
    device->kind = type & CL_DEVICE_TYPE_CPU   ? WEFT_DEVICE_CPU
                   : type & CL_DEVICE_TYPE_GPU ? WEFT_DEVICE_GPU
                                               : WEFT_DEVICE_ACCELERATOR;
    device->host_memory = unified;
    device->exact_division = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    for (device->alignment = 64; device->alignment < alignment_bits / 8;) device->alignment *= 2;
}

/* NULL if it has all that the kernels need. */
static const char *lack_of(const opencl_hardware *device, const char *version)
{
    char profile[TEXT_BYTES];
    cl_bool available = CL_FALSE, compiles = CL_FALSE, little_endian = CL_FALSE;
    if (strncmp(version, "OpenCL 1.", 9) == 0 && version[9] < '2') return "is older than OpenCL 1.2";
    if (!ASK(device->id, CL_DEVICE_AVAILABLE, available) || !available) return "is not available";
    if (!ASK(device->id, CL_DEVICE_COMPILER_AVAILABLE, compiles) || !compiles) return "has no compiler";
    if (!ASK(device->id, CL_DEVICE_ENDIAN_LITTLE, little_endian) || !little_endian) return "is not little-endian";
    if (strcmp(ask_text(device->id, CL_DEVICE_PROFILE, profile, sizeof profile), "FULL_PROFILE") != 0)
        return "has only the embedded profile";
    if (device->largest_group < 8) return "cannot run groups of 8 threads";
    return device->largest_buffer && device->memory_bytes ? NULL : "has no memory";
}

static void add_device(cl_platform_id platform, cl_device_id id)
{
    char name[TEXT_BYTES], version[TEXT_BYTES], driver[TEXT_BYTES], platform_version[TEXT_BYTES / 2] = "";
    opencl_hardware *device = &devices[device_count];
    *device = (opencl_hardware){.platform = platform, .id = id, .identity = identify(id)};
    measure(device);
    snprintf(device->name, sizeof device->name, "opencl:%zu", device_count);
    snprintf(device->description, sizeof device->description, "%s", ask_text(id, CL_DEVICE_NAME, name, sizeof name));
    const char *lack = lack_of(device, ask_text(id, CL_DEVICE_VERSION, version, sizeof version));
    if (lack) {
        weft_fail(&problem, WEFT_NOT_FOUND, "OpenCL's device '%s' %s", device->description, lack);
        weft_log(WEFT_LOG_INFO, "%s", problem.message);
        return;
    }
    ask_text(id, CL_DRIVER_VERSION, driver, sizeof driver);
    opencl.GetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version - 1, platform_version, NULL);
    snprintf(device->version, sizeof device->version, "%s\n%s\n%s\n%s", name, version, driver, platform_version);
    device_count++;
}

static void list_devices(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (load_calls() != WEFT_OK || opencl.GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        if (opencl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS) continue;
        for (cl_uint j = 0; j < count && j < MOST_DEVICES && device_count < MOST_DEVICES; j++)
            add_device(platforms[i], ids[j]);
    }
}

/* A runtime built on LLVM takes over the program's signal handlers, and the signal stack of the thread that starts it.
 * It keeps only SIGFPE, by which PoCL lets any user's kernels divide by zero. */
static void start_runtime(void)
{
    enum { STANDARD_SIGNALS = 32 };
    struct sigaction handlers[STANDARD_SIGNALS] = {0}, now;
    stack_t signal_stack;
    bool saved = sigaltstack(NULL, &signal_stack) == 0;
    for (int i = 1; i < STANDARD_SIGNALS; i++) sigaction(i, NULL, &handlers[i]);
    list_devices();
    for (int i = 1; i < STANDARD_SIGNALS; i++)
        if (i != SIGFPE && sigaction(i, NULL, &now) == 0 && now.sa_handler != handlers[i].sa_handler)
            sigaction(i, &handlers[i], NULL);
    if (saved) sigaltstack(&signal_stack, NULL);
}

opencl_hardware *opencl_find(size_t index, weft_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_runtime);
    if (index < device_count) return &devices[index];
    gpu_fail_to_find("OpenCL", device_count, problem.message, error);
    return NULL;
}
