/* A client's requests: the table of them, their replies, and those about the connection as a whole. */
#include "worker/requests.h"

#include "base/error.h"

weft_service *weft_service_new(weft_offer *offer, const char *peer, uint32_t tag, weft_error *error)
{
    weft_service *service = weft_allocate(1, sizeof *service, error);
    if (!service) return NULL;
    *service = (weft_service){.offer = offer, .peer = peer, .handles.tag = tag};
    clock_gettime(CLOCK_REALTIME, &service->began);
    pthread_mutex_init(&service->lock, NULL);
    return service;
}

static void release_all(weft_service *service)
{
    pthread_mutex_lock(&service->lock);
    weft_handles held = service->handles;
    service->handles = (weft_handles){.tag = held.tag + 1};
    pthread_mutex_unlock(&service->lock);
    for (size_t i = 0; i < held.slots.count; i++) {
        weft_handle_slot slot = held.slots.items[i];
        if (slot.kind == WEFT_BUFFER_HANDLE) weft_release_buffer(service, slot.object);
        if (slot.kind == WEFT_PROGRAM_HANDLE) weft_release_program(service, slot.object);
    }
    weft_free(held.slots.items);
    weft_device_release(service->device);
    service->device = NULL;
}

void weft_service_free(weft_service *service)
{
    if (!service) return;
    release_all(service);
    weft_free(service->reply.items);
    pthread_mutex_destroy(&service->lock);
    weft_free(service);
}

void weft_service_cancel(weft_service *service, const weft_frame *request)
{
    weft_cursor fields = weft_cursor_over(request->fields, request->field_bytes);
    uint64_t handle = weft_cursor_varint(&fields), run = weft_cursor_varint(&fields);
    pthread_mutex_lock(&service->lock);
    void *program = weft_handles_find(&service->handles, handle, WEFT_PROGRAM_HANDLE, NULL);
    if (program) weft_cancel_program(service, program, run);
    pthread_mutex_unlock(&service->lock);
}

void weft_service_abandon(weft_service *service)
{
    pthread_mutex_lock(&service->lock);
    for (size_t i = 0; i < service->handles.slots.count; i++)
        if (service->handles.slots.items[i].kind == WEFT_PROGRAM_HANDLE)
            weft_cancel_program(service, service->handles.slots.items[i].object, UINT64_MAX);
    pthread_mutex_unlock(&service->lock);
}

weft_status weft_end_fields(weft_request *request, weft_error *error)
{
    request->fields.ran_out |= request->fields.offset != request->fields.bytes;
    if (!request->fields.ran_out) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "a request of kind %d has the wrong fields", (int)request->kind);
}

weft_status weft_answer_with_handle(weft_service *service, weft_handle_kind kind, void *object, weft_error *error)
{
    uint64_t handle = 0;
    WEFT_TRY(WEFT_RESERVE(service->reply, WEFT_LONGEST_VARINT, error));
    pthread_mutex_lock(&service->lock);
    weft_status status = weft_handles_add(&service->handles, kind, object, &handle, error);
    pthread_mutex_unlock(&service->lock);
    weft_write_varint(&service->reply, handle);
    return status;
}

weft_status weft_await(weft_service *service, weft_status status, const weft_ticket *ticket, weft_error *error)
{
    return status == WEFT_OK && *ticket ? service->calls->wait(service->handle, *ticket, error) : status;
}

static weft_status describe(weft_service *service, size_t index, weft_device *open, weft_error *error)
{
    weft_served_device device;
    WEFT_TRY(weft_offer_describe(service->offer, index, open, &device, error));
    weft_write_served_device(&service->reply, &device);
    return WEFT_OK;
}

static weft_status serve_hello(weft_service *service, weft_request *request, weft_error *error)
{
    (void)request; /* heartbeats are the connection's business, and further fields are a later release's */
    weft_write_varint(&service->reply, service->offer->store ? WEFT_CACHE_FEATURE : 0);
    weft_write_varint(&service->reply, service->offer->device_count);
    for (size_t i = 0; i < service->offer->device_count; i++) WEFT_TRY(describe(service, i, NULL, error));
    return WEFT_OK;
}

static weft_status serve_open(weft_service *service, weft_request *request, weft_error *error)
{
    uint64_t index = weft_cursor_varint(&request->fields);
    WEFT_TRY(weft_end_fields(request, error));
    weft_offer *offer = service->offer;
    if (service->device) return WEFT_FAIL(error, WEFT_INVALID, "a device is already open");
    if (index >= offer->device_count)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "it has no device %llu: it has %zu", (unsigned long long)index,
                         offer->device_count);
    if (!(service->device = weft_device_open(offer->devices[index].name, &offer->options, error))) return error->code;
    service->index = (size_t)index;
    service->calls = weft_device_driver(service->device, &service->handle);
    return describe(service, service->index, service->device, error);
}

static weft_status serve_info(weft_service *service, weft_request *request, weft_error *error)
{
    WEFT_TRY(weft_end_fields(request, error));
    return describe(service, service->index, service->device, error);
}

static weft_status serve_free(weft_service *service, weft_request *request, weft_error *error)
{
    uint64_t handle = weft_cursor_varint(&request->fields);
    WEFT_TRY(weft_end_fields(request, error));
    void *program = weft_handles_find(&service->handles, handle, WEFT_PROGRAM_HANDLE, NULL);
    void *buffer = program ? NULL : weft_handles_find(&service->handles, handle, WEFT_BUFFER_HANDLE, error);
    if (!program && !buffer) return WEFT_INVALID;
    pthread_mutex_lock(&service->lock);
    weft_handles_remove(&service->handles, handle);
    pthread_mutex_unlock(&service->lock);
    if (program) weft_release_program(service, program);
    else weft_release_buffer(service, buffer);
    return WEFT_OK;
}

static weft_status serve_close(weft_service *service, weft_request *request, weft_error *error)
{
    WEFT_TRY(weft_end_fields(request, error));
    release_all(service);
    return WEFT_OK;
}

typedef struct request_entry {
    weft_request_handler *serve;
    bool needs_no_device;
    bool has_no_answer;
    bool tells_deferred;
} request_entry;

static const request_entry entries[] = {
    [WEFT_FRAME_HELLO] = {serve_hello, .needs_no_device = true},
    [WEFT_FRAME_OPEN] = {serve_open, .needs_no_device = true},
    [WEFT_FRAME_INFO] = {.serve = serve_info},
    [WEFT_FRAME_SUPPORTS] = {.serve = weft_serve_supports},
    [WEFT_FRAME_ALLOC] = {.serve = weft_serve_alloc},
    [WEFT_FRAME_PREPARE] = {.serve = weft_serve_prepare},
    [WEFT_FRAME_FREE] = {.serve = serve_free},
    [WEFT_FRAME_WRITE] = {weft_serve_write, .has_no_answer = true},
    [WEFT_FRAME_KEEP] = {weft_serve_write, .has_no_answer = true},
    [WEFT_FRAME_RECALL] = {.serve = weft_serve_recall},
    [WEFT_FRAME_READ] = {weft_serve_read, .tells_deferred = true},
    [WEFT_FRAME_COPY] = {weft_serve_copy, .has_no_answer = true},
    [WEFT_FRAME_FILL] = {weft_serve_fill, .has_no_answer = true},
    [WEFT_FRAME_LAUNCH] = {weft_serve_launch, .tells_deferred = true},
    [WEFT_FRAME_CLOSE] = {serve_close, .needs_no_device = true},
};

static weft_status carry_out(weft_service *service, const request_entry *entry, weft_request *request,
                             weft_error *error)
{
    if (entry->tells_deferred && service->has_stray_failure) {
        service->has_stray_failure = false;
        return weft_fail_for_write(service, error);
    }
    weft_status status = service->device || entry->needs_no_device
                             ? entry->serve(service, request, error)
                             : WEFT_FAIL(error, WEFT_INVALID, "no device is open");
    if (status == WEFT_OK) status = weft_writer_status(&service->reply, error);
    if (status != WEFT_OK && status != WEFT_CANCELLED && !request->fields.ran_out)
        weft_log(WEFT_LOG_WARNING, "%s: refused a request: %s", service->peer, error->message);
    return status;
}

/* Sessions may share a connection, so the failure goes with its buffer, to whichever of them uses that. */
static void defer(weft_service *service, const weft_request *request, const weft_error *failure)
{
    service->failed_write = *failure;
    if (request->target) request->target->is_spoiled = true;
    else service->has_stray_failure = true;
}

static void start_reply(weft_writer *reply)
{
    reply->count = 0;
    reply->ran_out = false;
}

weft_status weft_service_handle(weft_service *service, const weft_frame *frame, weft_cursor *reply, weft_error *error)
{
    *reply = weft_cursor_over(NULL, 0);
    if (frame->kind >= WEFT_COUNT(entries) || !entries[frame->kind].serve)
        return WEFT_FAIL(error, WEFT_CORRUPT, "there is no request of kind %u", frame->kind);
    const request_entry *entry = &entries[frame->kind];
    weft_request request = {frame->kind, weft_cursor_over(frame->fields, frame->field_bytes), frame->data,
                            .data_bytes = frame->data_bytes};
    weft_writer *out = &service->reply;
    weft_error failure = {0};
    start_reply(out);
    weft_write_frame_start(out, WEFT_FRAME_ANSWER, NULL, 0, 0); /* until the data's size is known */
    WEFT_TRY(weft_writer_status(out, error));
    failure.code = carry_out(service, entry, &request, &failure);
    if (request.fields.ran_out) return weft_end_fields(&request, error);
    if (entry->has_no_answer) {
        if (failure.code != WEFT_OK) defer(service, &request, &failure);
        return WEFT_OK;
    }
    size_t answer_bytes = out->count;
    start_reply(out);
    if (failure.code == WEFT_OK)
        weft_write_frame_start(out, WEFT_FRAME_ANSWER, NULL, 0, answer_bytes - WEFT_HEADER_BYTES);
    else weft_write_error_frame(out, WEFT_FRAME_FAILURE, &failure);
    *reply = weft_cursor_over(out->items, failure.code == WEFT_OK ? answer_bytes : out->count);
    return weft_writer_status(out, error);
}
