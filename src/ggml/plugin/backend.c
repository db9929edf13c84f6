/* Computing graphs: find a fragment's session, or make it, and run it. */
#include "base/clock.h"
#include "base/error.h"
#include "ggml/plugin/aliases.h"
#include "ggml/plugin/plugin.h"
#include "ggml/translate/cache.h"

#include <limits.h>

/* A handle, with the sessions that run on it. */
typedef struct engine {
    int threads;
    weft_device *handle;
    weft_ggml_cache cache;
} engine;

struct weft_ggml_backend {
    struct ggml_backend face;
    weft_ggml_device *device;
    weft_ggml_backend *next; /* of that device */
    int threads;             /* as last set; 0 is all */
    weft_ggml_abort abort;
    /* The first is in use. llama.cpp changes between one count of threads for prompts and one for generating. */
    engine engines[2];
    weft_ggml_outline outline;
    weft_ggml_outline shortened; /* its first steps, where aliasing cuts it */
};

void weft_ggml_forget_plans(weft_ggml_device *device)
{
    device->epoch++;
    for (weft_ggml_backend *backend = device->backends; backend; backend = backend->next)
        for (size_t i = 0; i < WEFT_COUNT(backend->engines); i++) weft_ggml_cache_clear(&backend->engines[i].cache);
}

static void stop(engine *own)
{
    weft_ggml_cache_clear(&own->cache);
    weft_device_release(own->handle);
    own->handle = NULL;
}

static weft_status choose_engine(weft_ggml_backend *backend, weft_error *error)
{
    engine *own = backend->engines, other = own[1];
    if (own->handle && own->threads == backend->threads) return WEFT_OK;
    own[1] = own[0];
    own[0] = other;
    if (own->handle && own->threads == backend->threads) return WEFT_OK;
    stop(own);
    own->threads = backend->threads;
    if (weft_ggml_is_cpu(backend->device))
        own->handle = weft_device_open(NULL, WEFT_OPTIONS(weft_device_options, .threads = own->threads), error);
    else own->handle = weft_device_retain(weft_ggml_handle(backend->device, error));
    return own->handle ? WEFT_OK : error->code;
}

weft_device *weft_ggml_backend_handle(ggml_backend_t face, weft_error *error)
{
    weft_ggml_backend *backend = face->context;
    return choose_engine(backend, error) == WEFT_OK ? backend->engines->handle : NULL;
}

/* An older program's tensors lie in its context, with no buffer. */
static bool is_in_host_memory(const struct ggml_tensor *tensor)
{
    ggml_backend_buffer_type_t type = tensor->buffer ? tensor->buffer->buft : NULL;
    return !type || (type->iface.is_host && type->iface.is_host(type));
}

static weft_status check_memory(const weft_ggml_device *device, const weft_ggml_outline *outline, weft_error *error)
{
    for (size_t i = 0; i < outline->storages.count; i++) {
        const weft_ggml_storage *storage = &outline->storages.items[i];
        const struct ggml_tensor *tensor = storage->tensor;
        weft_ggml_buffer *buffer = weft_ggml_buffer_of(device, tensor);
        if (buffer) buffer->is_computed_into |= storage->is_result || storage->is_written;
        if (weft_ggml_is_empty(tensor)) continue;
        if (!tensor->data)
            return WEFT_FAIL(error, WEFT_INVALID, "tensor '%.*s' has no memory", GGML_MAX_NAME, tensor->name);
        if (!buffer && !(weft_ggml_is_cpu(device) && is_in_host_memory(tensor)))
            return WEFT_FAIL(error, WEFT_INVALID, "tensor '%.*s' is in another device's memory", GGML_MAX_NAME,
                             tensor->name);
    }
    return WEFT_OK;
}

/* Gives the steps that one session will serve, with their choices made. `end` is the next step's node, if there is one.
 */
static weft_status choose(weft_ggml_backend *backend, const struct ggml_cgraph *graph, weft_ggml_outline **chosen,
                          int *end, weft_error *error)
{
    weft_ggml_outline *outline = *chosen = &backend->outline;
    weft_ggml_aliasing aliasing;
    WEFT_TRY(check_memory(backend->device, outline, error));
    WEFT_TRY(weft_ggml_follow_addresses(outline, &aliasing, error));
    bool is_cut = aliasing.steps < outline->steps.count;
    *end = is_cut ? outline->steps.items[aliasing.steps].index : INT_MAX;
    if (is_cut) {
        WEFT_TRY(weft_ggml_outline_graph(&backend->shortened, graph, outline->steps.items[0].index, *end, error));
        outline = *chosen = &backend->shortened;
    }
    for (size_t i = 0; i < outline->storages.count; i++) {
        weft_ggml_storage *storage = &outline->storages.items[i];
        const weft_ggml_buffer *buffer = weft_ggml_buffer_of(backend->device, storage->tensor);
        storage->is_weight = buffer && !aliasing.in_first_step && weft_ggml_may_pack(buffer, storage);
        /* What follows a cut may read any of these bytes. */
        if (is_cut || aliasing.in_first_step) storage->keeping = WEFT_GGML_KEPT_LAST;
    }
    return WEFT_OK;
}

weft_status weft_ggml_bind(weft_ggml_device *device, const struct ggml_tensor *tensor, const weft_port *port,
                           weft_binding *binding, weft_error *error)
{
    weft_ggml_buffer *buffer = weft_ggml_buffer_of(device, tensor);
    if (buffer) WEFT_TRY(weft_ggml_arrange(buffer, tensor, port, error));
    binding->layout = port->layout;
    if (!port->bytes) {
        binding->buffer = weft_buffer_new(port->device, 0, error);
    } else if (buffer && !weft_ggml_is_cpu(device)) {
        binding->buffer = weft_buffer_retain(buffer->memory);
        binding->offset = (uintptr_t)tensor->data - (uintptr_t)buffer->base;
    } else {
        binding->buffer = weft_buffer_import(port->device, tensor->data, port->bytes, error);
    }
    return binding->buffer ? WEFT_OK : error->code;
}

static weft_ggml_entry *open_session(weft_ggml_backend *backend, const weft_ggml_outline *outline, weft_plan *plan,
                                     weft_error *error)
{
    weft_named_binding *bindings = weft_allocate(outline->storages.count, sizeof *bindings, error);
    weft_status status = bindings ? WEFT_OK : WEFT_NO_MEMORY;
    size_t count = 0;
    const weft_port *port = NULL;
    for (size_t i = 0; status == WEFT_OK && (port = weft_plan_port(plan, i)); i++) {
        const weft_ggml_storage *storage = weft_ggml_storage_named(outline, port->name);
        if (!storage) continue;
        bindings[count].name = port->name;
        status = weft_ggml_bind(backend->device, storage->tensor, port, &bindings[count++].binding, error);
    }
    weft_ggml_entry *entry = NULL;
    if (status == WEFT_OK)
        entry = weft_ggml_cache_add(&backend->engines->cache, &backend->outline, plan, bindings, count, error);
    while (count) weft_buffer_release(bindings[--count].binding.buffer);
    weft_free(bindings);
    return entry;
}

static weft_ggml_entry *prepare(weft_ggml_backend *backend, const struct ggml_cgraph *graph, weft_error *error)
{
    double start = weft_seconds();
    weft_ggml_outline *outline = NULL;
    int end = 0;
    if (choose(backend, graph, &outline, &end, error) != WEFT_OK) return NULL;
    weft_graph *translated = weft_ggml_translate(outline, error);
    /* A weight that one plan has packed stays so in those that merely can read it. */
    weft_plan_options options = {
        .size = sizeof options, .device = backend->engines->handle, .pack = true, .pack_eagerly = true};
    weft_plan *plan = translated ? weft_plan_new(translated, &options, error) : NULL;
    weft_graph_free(translated);
    weft_ggml_entry *entry = plan ? open_session(backend, outline, plan, error) : NULL;
    if (entry) entry->end = end;
    if (entry && weft_ggml_logs_plans()) {
        const weft_stage *stage = weft_plan_stage(plan, 0, 0);
        weft_ggml_log(GGML_LOG_LEVEL_DEBUG, "%s: planned %zu ops as %zu steps, on %llu packed bytes, in %.2f ms",
                      backend->device->name, outline->steps.count, stage ? stage->steps : 0,
                      (unsigned long long)weft_plan_memory(plan, 0).packed, (weft_seconds() - start) * 1e3);
    }
    weft_plan_free(plan);
    return entry;
}

/* Runs the nodes from `*next` on, as far as one session goes. It holds the device's lock, alone after a miss. */
static weft_status run_some(weft_ggml_backend *backend, const struct ggml_cgraph *graph, int *next, weft_error *error)
{
    weft_ggml_cache *cache = &backend->engines->cache;
    weft_ggml_entry *entry = *next == 0 ? weft_ggml_cache_recall(cache, graph->uid) : NULL;
    if (!entry) {
        WEFT_TRY(weft_ggml_outline_graph(&backend->outline, graph, *next, graph->n_nodes, error));
        if (!backend->outline.steps.count) {
            *next = graph->n_nodes;
            return WEFT_OK;
        }
        entry = weft_ggml_cache_find(cache, &backend->outline);
    }
    if (!entry) {
        pthread_rwlock_unlock(&backend->device->lock);
        pthread_rwlock_wrlock(&backend->device->lock);
        if (!(entry = prepare(backend, graph, error))) return error->code;
    }
    if (*next == 0) entry->uid = graph->uid;
    *next = entry->end;
    return weft_ggml_run(entry->session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, backend->abort, error);
}

static enum ggml_status graph_compute(ggml_backend_t face, struct ggml_cgraph *graph)
{
    weft_ggml_backend *backend = face->context;
    weft_ggml_device *device = backend->device;
    weft_error error;
    pthread_rwlock_rdlock(&device->lock);
    weft_status status = weft_ggml_check_buffers(device, &error);
    if (status == WEFT_OK) status = choose_engine(backend, &error);
    for (int next = 0; status == WEFT_OK && next < graph->n_nodes;) status = run_some(backend, graph, &next, &error);
    pthread_rwlock_unlock(&device->lock);
    return weft_ggml_report(device->name, status, &error);
}

static const char *get_name(ggml_backend_t face)
{
    return ((weft_ggml_backend *)face->context)->device->name;
}

static void free_backend(ggml_backend_t face)
{
    weft_ggml_backend *backend = face->context;
    pthread_rwlock_wrlock(&backend->device->lock);
    weft_ggml_backend **link = &backend->device->backends;
    while (*link != backend) link = &(*link)->next;
    *link = backend->next;
    pthread_rwlock_unlock(&backend->device->lock);
    for (size_t i = 0; i < WEFT_COUNT(backend->engines); i++) stop(&backend->engines[i]);
    weft_ggml_outline_clear(&backend->outline);
    weft_ggml_outline_clear(&backend->shortened);
    weft_free(backend);
}

void weft_ggml_set_threads(ggml_backend_t face, int threads)
{
    weft_ggml_backend *backend = face->context;
    if (weft_ggml_is_cpu(backend->device)) backend->threads = threads > 0 ? threads : 0;
}

int weft_ggml_threads_of(ggml_backend_t face)
{
    return ((weft_ggml_backend *)face->context)->threads;
}

void weft_ggml_set_abort_callback(ggml_backend_t face, bool (*callback)(void *user), void *user)
{
    ((weft_ggml_backend *)face->context)->abort = (weft_ggml_abort){callback, user};
}

weft_ggml_abort weft_ggml_abort_of(ggml_backend_t face)
{
    return ((weft_ggml_backend *)face->context)->abort;
}

ggml_backend_t weft_ggml_open_backend(ggml_backend_dev_t face, const char *settings)
{
    (void)settings;
    static ggml_guid guid = {0x3b, 0x91, 0x5e, 0xc7, 0x08, 0xd4, 0x4f, 0x62,
                             0xa9, 0x1d, 0x77, 0x65, 0x66, 0x74, 0xe0, 0x2c};
    weft_ggml_device *device = face->context;
    weft_error error;
    weft_ggml_backend *backend = weft_ggml_handle(device, &error) ? weft_allocate(1, sizeof *backend, &error) : NULL;
    if (!backend) {
        weft_ggml_report(device->name, error.code, &error);
        return NULL;
    }
    backend->face = (struct ggml_backend){
        &guid, {.get_name = get_name, .free = free_backend, .graph_compute = graph_compute}, face, backend};
    backend->device = device;
    backend->outline.name_op = backend->shortened.name_op = weft_ggml_op_name;
    pthread_rwlock_wrlock(&device->lock);
    backend->next = device->backends;
    device->backends = backend;
    pthread_rwlock_unlock(&device->lock);
    return &backend->face;
}
