/* The plugin's devices, their buffers and their backends, as they see each other. The drop-in has the same. */
#ifndef WEFT_GGML_PLUGIN_H
#define WEFT_GGML_PLUGIN_H

#include "ggml/plugin/library.h"
#include "ggml/plugin/spans.h"
#include "ggml/translate/translate.h"

#include <weft/session.h>

#include <pthread.h>
#include <string.h>

typedef struct weft_ggml_backend weft_ggml_backend;

/* From how many rows on a product pays for bringing its weight from the host. */
enum { WEFT_GGML_OFFLOAD_ROWS = 32 };

/* It lasts as long as the process. */
typedef struct weft_ggml_device {
    struct ggml_backend_device face;
    struct ggml_backend_buffer_type buffer_type;
    char name[64];
    char pci_address[24];
    weft_device_info info;

    pthread_mutex_t asking; /* guards the next two */
    weft_device *handle;    /* opened when it is first needed; it owns the buffers */
    weft_ggml_answers answers;

    /* Shared by runs and transfers. Whoever changes a layout, frees a buffer or lists a backend holds it alone. */
    pthread_rwlock_t lock;
    weft_ggml_backend *backends;
    uint64_t epoch;              /* how often its plans have been forgotten */
    _Atomic int spoiled_buffers; /* while there are any, every graph fails, as ggml has no other way to hear of it */
} weft_ggml_device;

/* Only the CPU works on the host's memory in place, ggml's buffers included. Other drivers may be of its kind. */
static inline bool weft_ggml_is_cpu(const weft_ggml_device *device)
{
    return strcmp(device->info.name, "cpu") == 0;
}

/* Borrowed. Any thread. */
weft_device *weft_ggml_handle(weft_ggml_device *device, weft_error *error);

/* Fills in a zeroed device. */
void weft_ggml_describe_device(weft_ggml_device *device, const weft_device_info *info, ggml_backend_reg_t family);
/* Those of WEFT_GGML_DEVICES, or else the automatic ones. */
void weft_ggml_list_devices(void (*add)(const weft_device_info *info));

typedef struct weft_ggml_named_function {
    const char *name;
    void (*function)(void);
} weft_ggml_named_function;

/* These give NULL for an unknown name. The second has what every family offers. */
void *weft_ggml_function_named(const weft_ggml_named_function *functions, size_t count, const char *name);
void *weft_ggml_find_function(ggml_backend_reg_t family, const char *name);

/* ---- Buffers ---- */

/* A weight that has been packed. Once something has needed it in the file's layout, it stays so. */
typedef struct weft_ggml_packed {
    weft_port weight;
    bool restored;
} weft_ggml_packed;

typedef struct weft_ggml_buffer {
    weft_ggml_device *device;
    weft_buffer *memory;
    void *host_memory;       /* on the CPU, the driver's allocation that `memory` wraps */
    char *base;              /* there its address, and elsewhere one that no other buffer has */
    bool is_computed_into;   /* so what it holds is no model */
    _Atomic bool is_spoiled; /* a transfer has failed since it was last cleared */
    weft_ggml_spans spans;   /* of `packed` */
    WEFT_ARRAY(weft_ggml_packed) packed;
} weft_ggml_buffer;

extern const struct ggml_backend_buffer_type_i weft_ggml_buffer_type_calls;

/* NULL unless the tensor is in a buffer of this device. */
weft_ggml_buffer *weft_ggml_buffer_of(const weft_ggml_device *device, const struct ggml_tensor *tensor);
void weft_ggml_set_spoiled(weft_ggml_buffer *buffer, bool is_spoiled);
/* WEFT_DEVICE_LOST while any of the device's buffers is spoiled. */
weft_status weft_ggml_check_buffers(const weft_ggml_device *device, weft_error *error);

/* ---- Packing, under the device's lock. Those that change anything need it alone. ---- */

/* Whether a plan may choose a leaf's layout. */
bool weft_ggml_may_pack(const weft_ggml_buffer *buffer, const weft_ggml_storage *leaf);
/* Gives a tensor the layout that a plan chose for its port. */
weft_status weft_ggml_arrange(weft_ggml_buffer *buffer, const struct ggml_tensor *tensor, const weft_port *port,
                              weft_error *error);
bool weft_ggml_is_packed(const weft_ggml_buffer *buffer, weft_ggml_span span);
weft_status weft_ggml_unpack(weft_ggml_buffer *buffer, weft_ggml_span span, weft_error *error);
/* For a buffer whose contents no longer matter. */
void weft_ggml_forget_packing(weft_ggml_buffer *buffer);

/* ---- Backends ---- */

ggml_backend_t weft_ggml_open_backend(ggml_backend_dev_t face, const char *settings);
void weft_ggml_set_threads(ggml_backend_t face, int threads);
/* 0 until they are set. */
int weft_ggml_threads_of(ggml_backend_t face);
void weft_ggml_set_abort_callback(ggml_backend_t face, bool (*callback)(void *user), void *user);

typedef struct weft_ggml_abort {
    bool (*callback)(void *user);
    void *user;
} weft_ggml_abort;

weft_ggml_abort weft_ggml_abort_of(ggml_backend_t face);
/* weft_run, which ends with WEFT_CANCELLED once the callback, if there is one, says so. */
weft_status weft_ggml_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_ggml_abort abort,
                          weft_error *error);
/* Whether WEFT_GGML_LOG_PLANS asks for a line about each new plan. ggml's own logger would print it at any level. */
bool weft_ggml_logs_plans(void);
/* Logs a failure. */
enum ggml_status weft_ggml_report(const char *who, weft_status status, const weft_error *error);

/* The one with the backend's threads, borrowed until those change. Needs the device's lock. */
weft_device *weft_ggml_backend_handle(ggml_backend_t face, weft_error *error);
/* Gives a port its tensor's memory, which is the device's. The caller releases the binding's buffer. Needs the device's
 * lock alone. */
weft_status weft_ggml_bind(weft_ggml_device *device, const struct ggml_tensor *tensor, const weft_port *port,
                           weft_binding *binding, weft_error *error);
/* Plans hold addresses and layouts, so they go when one of those does. Needs the device's lock alone. */
void weft_ggml_forget_plans(weft_ggml_device *device);

#endif
