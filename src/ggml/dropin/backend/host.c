/* The CPU as ggml's own. Its usual buffers are the host's, which a program may read itself or have mapped from a file.
 * The plugin's kind, in which matrices are packed, is an extra one. */
#include "ggml-cpu.h"
#include "ggml/dropin/backend/backend.h"

#include <stdio.h>
#include <string.h>

static struct ggml_backend_buffer_type allocated_type, mapped_type;
static ggml_backend_buffer_type_t extra_types[2];
static struct ggml_backend_device_i plain_calls; /* as the plugin has them */

static void memset_tensor(ggml_backend_buffer_t buffer, ggml_tensor *tensor, uint8_t byte, size_t offset, size_t bytes)
{
    (void)buffer;
    memset((char *)tensor->data + offset, byte, bytes);
}

static void set_tensor(ggml_backend_buffer_t buffer, ggml_tensor *tensor, const void *data, size_t offset, size_t bytes)
{
    (void)buffer;
    memmove((char *)tensor->data + offset, data, bytes);
}

static void get_tensor(ggml_backend_buffer_t buffer, const ggml_tensor *tensor, void *data, size_t offset, size_t bytes)
{
    (void)buffer;
    memmove(data, (const char *)tensor->data + offset, bytes);
}

static void clear(ggml_backend_buffer_t buffer, uint8_t byte)
{
    memset(ggml_backend_buffer_get_base(buffer), byte, buffer->size);
}

static void *get_mapped_base(ggml_backend_buffer_t buffer)
{
    return buffer->context;
}

static const struct ggml_backend_buffer_i host_calls = {
    .get_base = get_mapped_base,
    .memset_tensor = memset_tensor,
    .set_tensor = set_tensor,
    .get_tensor = get_tensor,
    .clear = clear,
};

/* The memory comes and goes as for the plugin's buffers, but nothing in it is ever packed, so it needs no lock. */
static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t bytes)
{
    (void)type;
    ggml_backend_buffer_t buffer = weft_ggml_buffer_type_calls.alloc_buffer(&allocated_type, bytes);
    if (!buffer) return NULL;
    struct ggml_backend_buffer_i calls = host_calls;
    calls.free_buffer = buffer->iface.free_buffer;
    calls.get_base = buffer->iface.get_base;
    buffer->iface = calls;
    return buffer;
}

static const char *get_type_name(ggml_backend_buffer_type_t type)
{
    return type == &allocated_type ? "CPU" : type == &mapped_type ? "CPU_Mapped" : "CPU_REPACK";
}

static bool is_host(ggml_backend_buffer_type_t type)
{
    (void)type;
    return true;
}

ggml_backend_buffer_type_t ggml_backend_cpu_buffer_type(void)
{
    weft_ggml_cpu();
    return &allocated_type;
}

ggml_backend_buffer_t ggml_backend_cpu_buffer_from_ptr(void *memory, size_t bytes)
{
    weft_ggml_cpu();
    return ggml_backend_buffer_init(&mapped_type, host_calls, memory, bytes);
}

static enum ggml_backend_dev_type get_type(ggml_backend_dev_t face)
{
    (void)face;
    return GGML_BACKEND_DEVICE_TYPE_CPU;
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t face)
{
    (void)face;
    return &allocated_type;
}

static ggml_backend_buffer_t buffer_from_host_ptr(ggml_backend_dev_t face, void *memory, size_t bytes,
                                                  size_t largest_tensor)
{
    (void)face, (void)largest_tensor;
    return ggml_backend_cpu_buffer_from_ptr(memory, bytes);
}

/* llama.cpp puts a weight in the first kind of buffer in which its op is supported. All but matrices can stay mapped.
 */
static bool supports_op(ggml_backend_dev_t face, const ggml_tensor *node)
{
    bool multiplies = node->op == GGML_OP_MUL_MAT || node->op == GGML_OP_MUL_MAT_ID;
    for (int i = multiplies; i < GGML_MAX_SRC; i++)
        if (node->src[i] && node->src[i]->buffer && node->src[i]->buffer->buft == extra_types[0]) return false;
    return weft_ggml_is_custom(node) || plain_calls.supports_op(face, node);
}

void weft_ggml_make_cpu(weft_ggml_device *device)
{
    snprintf(device->name, sizeof device->name, "CPU");
    device->buffer_type.iface.get_name = get_type_name;
    extra_types[0] = &device->buffer_type;
    allocated_type = device->buffer_type;
    allocated_type.iface.alloc_buffer = alloc_buffer;
    allocated_type.iface.is_host = is_host;
    mapped_type = allocated_type;

    plain_calls = device->face.iface;
    device->face.iface.get_type = get_type;
    device->face.iface.get_buffer_type = get_buffer_type;
    device->face.iface.buffer_from_host_ptr = buffer_from_host_ptr;
    device->face.iface.supports_op = supports_op;
    device->face.iface.offload_op = NULL;
}

static ggml_backend_buffer_type_t *get_extra_types(ggml_backend_dev_t face)
{
    (void)face;
    return extra_types;
}

void *weft_ggml_find_cpu_function(ggml_backend_reg_t family, const char *name)
{
    static const weft_ggml_named_function functions[] = {
        {"ggml_backend_dev_get_extra_bufts", (void (*)(void))get_extra_types},
        {"ggml_backend_get_features", (void (*)(void))weft_ggml_cpu_features},
        {"ggml_backend_cpu_numa_init", (void (*)(void))ggml_numa_init},
        {"ggml_backend_cpu_is_numa", (void (*)(void))ggml_is_numa},
        {"ggml_backend_cpu_set_threadpool", (void (*)(void))ggml_backend_cpu_set_threadpool},
        {"ggml_backend_cpu_set_use_ref", (void (*)(void))ggml_backend_cpu_set_use_ref},
        {"ggml_threadpool_new", (void (*)(void))ggml_threadpool_new},
        {"ggml_threadpool_free", (void (*)(void))ggml_threadpool_free},
    };
    void *function = weft_ggml_function_named(functions, WEFT_COUNT(functions), name);
    return function ? function : weft_ggml_find_function(family, name);
}
