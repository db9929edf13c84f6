/* What the drop-in's devices, buffers and allocators share. The devices themselves are the plugin's. */
#ifndef WEFT_GGML_DROPIN_BACKEND_H
#define WEFT_GGML_DROPIN_BACKEND_H

#include "ggml/dropin/core/core.h"
#include "ggml/plugin/plugin.h"

/* ---- Families. Any thread; what these give lasts as long as the process. ---- */

/* In the registry's order. The last but one takes the devices of every other driver. */
typedef enum weft_ggml_driver {
    WEFT_GGML_CUDA,
    WEFT_GGML_METAL,
    WEFT_GGML_OPENCL,
    WEFT_GGML_RPC,
    WEFT_GGML_OTHER,
    WEFT_GGML_CPU,
    WEFT_GGML_DRIVERS
} weft_ggml_driver;

typedef struct weft_ggml_family {
    struct ggml_backend_reg face;
    const char *name;
    WEFT_ARRAY(void *) devices; /* each a ggml_backend_dev_t */
} weft_ggml_family;

/* Fills in a zeroed family, which borrows the name. */
void weft_ggml_describe_family(weft_ggml_family *family, const char *name);
/* With the devices that programs are offered unasked. */
ggml_backend_reg_t weft_ggml_family_of(weft_ggml_driver driver);
/* By any name that weft_device_find takes, whether or not its family lists it. */
ggml_backend_dev_t weft_ggml_find_device(const char *name, weft_error *error);
bool weft_ggml_is_backend_of(ggml_backend_t backend, weft_ggml_driver driver);
/* NULL for a device that the program made itself. */
weft_ggml_device *weft_ggml_own_device(ggml_backend_dev_t face);

weft_ggml_device *weft_ggml_cpu(void);
/* Makes a device that was just described into ggml's CPU. */
void weft_ggml_make_cpu(weft_ggml_device *device);
void *weft_ggml_find_cpu_function(ggml_backend_reg_t family, const char *name);
void *weft_ggml_find_rpc_function(ggml_backend_reg_t family, const char *name);
struct ggml_backend_feature *weft_ggml_cpu_features(ggml_backend_reg_t family);

/* ---- Nodes that call the program's own functions ---- */

bool weft_ggml_is_custom(const ggml_tensor *node);
/* The index of the first from `first` on that has to run, or else the count of nodes. */
int weft_ggml_next_custom(const ggml_cgraph *graph, int first);
/* On the backend's count of threads, with no lock held. WEFT_INVALID if a tensor is not in the host's memory. */
weft_status weft_ggml_call_custom(ggml_backend_t cpu, ggml_tensor *node, weft_error *error);
/* Computes a graph that may have some. */
enum ggml_status weft_ggml_compute_on_cpu(ggml_backend_t cpu, ggml_cgraph *graph);

/* ---- Buffers ---- */

/* A buffer that owns others, and has no memory itself. It takes the list, which ends with NULL, even if it fails. */
ggml_backend_buffer_t weft_ggml_join_buffers(ggml_backend_buffer_t *parts);

static inline ggml_tensor *weft_ggml_owner(ggml_tensor *tensor)
{
    return tensor->view_src ? tensor->view_src : tensor;
}

#endif
