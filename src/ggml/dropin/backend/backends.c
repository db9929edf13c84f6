/* Backends, with their plans and events. */
#include "ggml/dropin/backend/backend.h"

ggml_guid_t ggml_backend_guid(ggml_backend_t backend)
{
    return backend ? backend->guid : NULL;
}

const char *ggml_backend_name(ggml_backend_t backend)
{
    return backend ? backend->iface.get_name(backend) : "NULL";
}

void ggml_backend_free(ggml_backend_t backend)
{
    if (backend) backend->iface.free(backend);
}

ggml_backend_dev_t ggml_backend_get_device(ggml_backend_t backend)
{
    return backend->device;
}

ggml_backend_buffer_type_t ggml_backend_get_default_buffer_type(ggml_backend_t backend)
{
    return ggml_backend_dev_buffer_type(backend->device);
}

ggml_backend_buffer_t ggml_backend_alloc_buffer(ggml_backend_t backend, size_t bytes)
{
    return ggml_backend_buft_alloc_buffer(ggml_backend_get_default_buffer_type(backend), bytes);
}

size_t ggml_backend_get_alignment(ggml_backend_t backend)
{
    return ggml_backend_buft_get_alignment(ggml_backend_get_default_buffer_type(backend));
}

size_t ggml_backend_get_max_size(ggml_backend_t backend)
{
    return ggml_backend_buft_get_max_size(ggml_backend_get_default_buffer_type(backend));
}

bool ggml_backend_supports_op(ggml_backend_t backend, const ggml_tensor *node)
{
    return ggml_backend_dev_supports_op(backend->device, node);
}

bool ggml_backend_supports_buft(ggml_backend_t backend, ggml_backend_buffer_type_t type)
{
    return ggml_backend_dev_supports_buft(backend->device, type);
}

bool ggml_backend_offload_op(ggml_backend_t backend, const ggml_tensor *node)
{
    return ggml_backend_dev_offload_op(backend->device, node);
}

void ggml_backend_synchronize(ggml_backend_t backend)
{
    if (backend && backend->iface.synchronize) backend->iface.synchronize(backend);
}

enum ggml_status ggml_backend_graph_compute(ggml_backend_t backend, ggml_cgraph *graph)
{
    if (weft_ggml_is_backend_of(backend, WEFT_GGML_CPU)) return weft_ggml_compute_on_cpu(backend, graph);
    enum ggml_status status = backend->iface.graph_compute(backend, graph);
    ggml_backend_synchronize(backend);
    return status;
}

enum ggml_status ggml_backend_graph_compute_async(ggml_backend_t backend, ggml_cgraph *graph)
{
    return ggml_backend_graph_compute(backend, graph);
}

/* The backend remembers its own plans, so this is only a copy of the graph's head. */
ggml_backend_graph_plan_t ggml_backend_graph_plan_create(ggml_backend_t backend, ggml_cgraph *graph)
{
    (void)backend;
    return weft_copy_bytes(graph, sizeof *graph, NULL);
}

void ggml_backend_graph_plan_free(ggml_backend_t backend, ggml_backend_graph_plan_t plan)
{
    (void)backend;
    weft_free(plan);
}

enum ggml_status ggml_backend_graph_plan_compute(ggml_backend_t backend, ggml_backend_graph_plan_t plan)
{
    return ggml_backend_graph_compute(backend, plan);
}

ggml_backend_event_t ggml_backend_event_new(ggml_backend_dev_t device)
{
    return weft_copy_bytes(&(struct ggml_backend_event){.device = device}, sizeof(struct ggml_backend_event), NULL);
}

void ggml_backend_event_free(ggml_backend_event_t event)
{
    weft_free(event);
}

void ggml_backend_event_record(ggml_backend_event_t event, ggml_backend_t backend)
{
    (void)event;
    ggml_backend_synchronize(backend);
}

void ggml_backend_event_synchronize(ggml_backend_event_t event)
{
    (void)event;
}

void ggml_backend_event_wait(ggml_backend_t backend, ggml_backend_event_t event)
{
    (void)backend, (void)event;
}
