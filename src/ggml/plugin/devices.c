/* One of weft's devices, as ggml sees it. */
#include "ggml/plugin/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_device *weft_ggml_handle(weft_ggml_device *device, weft_error *error)
{
    pthread_mutex_lock(&device->asking);
    if (!device->handle) device->handle = weft_device_open(device->info.name, NULL, error);
    weft_device *handle = device->handle;
    pthread_mutex_unlock(&device->asking);
    return handle;
}

static weft_ggml_device *device_of(ggml_backend_dev_t face)
{
    return face->context;
}

static const char *get_name(ggml_backend_dev_t face)
{
    return device_of(face)->name;
}

static const char *get_description(ggml_backend_dev_t face)
{
    return device_of(face)->info.description;
}

static void get_memory(ggml_backend_dev_t face, size_t *free_bytes, size_t *total_bytes)
{
    weft_device_info now = {.size = sizeof now};
    bool known = weft_device_find(device_of(face)->info.name, &now, NULL) == WEFT_OK;
    *free_bytes = known ? (size_t)now.memory_free : 0;
    *total_bytes = known ? (size_t)now.memory_total : 0;
}

/* To ggml the CPU is an integrated GPU: a device on the host's memory, which gets whole layers where there is no better
 * one. llama.cpp would keep an accelerator's norms on ggml's own threads, which then spin while weft's have work. */
static enum ggml_backend_dev_type get_type(ggml_backend_dev_t face)
{
    return weft_ggml_is_cpu(device_of(face)) ? GGML_BACKEND_DEVICE_TYPE_IGPU : GGML_BACKEND_DEVICE_TYPE_GPU;
}

static void get_props(ggml_backend_dev_t face, struct ggml_backend_dev_props *properties)
{
    const weft_ggml_device *device = device_of(face);
    *properties = (struct ggml_backend_dev_props){
        .name = device->name,
        .description = device->info.description,
        .type = get_type(face),
        .device_id = device->info.identity.has_pci_address ? device->pci_address : NULL,
    };
    get_memory(face, &properties->memory_free, &properties->memory_total);
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t face)
{
    return &device_of(face)->buffer_type;
}

/* For most quantized types the blocks are searched for, and weft finds other ones than ggml does. */
static bool quantizes_otherwise(const struct ggml_tensor *node)
{
    const weft_type_info *type = weft_type_describe((weft_type)node->type);
    bool rounds_plainly = node->type >= GGML_TYPE_Q4_0 && node->type <= GGML_TYPE_Q8_0;
    return weft_ggml_computes(node) && type && type->kind == WEFT_QUANTIZED && !rounds_plainly && node->src[0] &&
           node->src[0]->type != node->type;
}

static bool supports_op(ggml_backend_dev_t face, const struct ggml_tensor *node)
{
    weft_ggml_device *device = device_of(face);
    /* That is left to ggml, unless the destination is already where ggml cannot reach it. */
    if (quantizes_otherwise(node) && !weft_ggml_buffer_of(device, node->view_src ? node->view_src : node)) return false;
    weft_device *handle = weft_ggml_handle(device, NULL);
    pthread_mutex_lock(&device->asking);
    bool supported = handle && weft_ggml_supports(&device->answers, handle, node);
    pthread_mutex_unlock(&device->asking);
    return supported;
}

static bool supports_buffer_type(ggml_backend_dev_t face, ggml_backend_buffer_type_t type)
{
    const weft_ggml_device *device = device_of(face);
    return type == &device->buffer_type ||
           (weft_ggml_is_cpu(device) && type->iface.is_host && type->iface.is_host(type));
}

/* The CPU reads the host's weights where they are. For any other device they must travel. */
static bool offload_op(ggml_backend_dev_t face, const struct ggml_tensor *node)
{
    int64_t rows = node->op == GGML_OP_MUL_MAT ? node->ne[1] : node->op == GGML_OP_MUL_MAT_ID ? node->ne[2] : 0;
    return weft_ggml_is_cpu(device_of(face)) || rows >= WEFT_GGML_OFFLOAD_ROWS;
}

static const struct ggml_backend_device_i device_calls = {
    .get_name = get_name,
    .get_description = get_description,
    .get_memory = get_memory,
    .get_type = get_type,
    .get_props = get_props,
    .init_backend = weft_ggml_open_backend,
    .get_buffer_type = get_buffer_type,
    .supports_op = supports_op,
    .supports_buft = supports_buffer_type,
    .offload_op = offload_op,
};

void weft_ggml_describe_device(weft_ggml_device *device, const weft_device_info *info, ggml_backend_reg_t family)
{
    device->face = (struct ggml_backend_device){device_calls, family, device};
    device->buffer_type = (struct ggml_backend_buffer_type){weft_ggml_buffer_type_calls, &device->face, device};
    device->info = *info;
    snprintf(device->name, sizeof device->name, "weft-%s", info->name);
    snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x", (unsigned)info->identity.pci_domain,
             info->identity.pci_bus, info->identity.pci_device, info->identity.pci_function);
    pthread_mutex_init(&device->asking, NULL);

    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
#ifdef __GLIBC__
    /* Otherwise backends that never pause would keep out one that has to plan. */
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
#endif
    pthread_rwlock_init(&device->lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

static void list_named_devices(const char *names, void (*add)(const weft_device_info *info))
{
    for (size_t length = 0; *(names += strspn(names, ", ")); names += length) {
        char name[64];
        length = strcspn(names, ", ");
        snprintf(name, sizeof name, "%.*s", length < sizeof name ? (int)length : (int)sizeof name - 1, names);
        weft_device_info info = {.size = sizeof info};
        weft_error error;
        if (weft_device_find(name + (strncmp(name, "weft-", 5) == 0 ? 5 : 0), &info, &error) == WEFT_OK) add(&info);
        else weft_ggml_log(GGML_LOG_LEVEL_ERROR, "WEFT_GGML_DEVICES: %s", error.message);
    }
}

void weft_ggml_list_devices(void (*add)(const weft_device_info *info))
{
    const char *names = getenv("WEFT_GGML_DEVICES");
    if (names && *names) {
        list_named_devices(names, add);
        return;
    }
    weft_device_info info = {.size = sizeof info};
    for (size_t i = 0; weft_device_automatic(i, &info, NULL) == WEFT_OK; i++) add(&info);
}

void *weft_ggml_function_named(const weft_ggml_named_function *functions, size_t count, const char *name)
{
    void *address = NULL;
    for (size_t i = 0; i < count; i++)
        if (strcmp(functions[i].name, name) == 0) memcpy(&address, &functions[i].function, sizeof address);
    return address;
}

void *weft_ggml_find_function(ggml_backend_reg_t family, const char *name)
{
    (void)family;
    static const weft_ggml_named_function functions[] = {
        {"ggml_backend_set_n_threads", (void (*)(void))weft_ggml_set_threads},
        {"ggml_backend_set_abort_callback", (void (*)(void))weft_ggml_set_abort_callback},
    };
    return weft_ggml_function_named(functions, WEFT_COUNT(functions), name);
}
