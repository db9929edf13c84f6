/* The inside of a service, and its handlers of requests. */
#ifndef WEFT_WORKER_REQUESTS_H
#define WEFT_WORKER_REQUESTS_H

#include "worker/handles.h"
#include "worker/service.h"

#include <weft/validate.h>

struct weft_service {
    weft_offer *offer;
    const char *peer;
    struct timespec began;

    size_t index; /* of the open device, in the offer */
    weft_device *device;
    const weft_device_calls *calls;
    void *handle;

    pthread_mutex_t lock; /* held to change the handles, and by other threads to read them */
    weft_handles handles;
    size_t program_bytes;

    weft_error failed_write; /* the last failure of a request without an answer */
    bool has_stray_failure;  /* one of those named no buffer's range, so the next launch or read tells of it */
    weft_writer reply;
};

typedef struct weft_held_buffer {
    void *memory;
    uint64_t bytes;
    weft_memory_kind kind;
    bool is_spoiled; /* by a write that failed */
} weft_held_buffer;

typedef struct weft_request {
    weft_frame_kind kind;
    weft_cursor fields;
    const void *data;
    size_t data_bytes;
    weft_held_buffer *target; /* the buffer that it is about, once its handler has found that */
} weft_request;

/* A handler reads its fields and calls weft_end_fields before it acts. It appends its answer's data to the reply. */
typedef weft_status weft_request_handler(weft_service *service, weft_request *request, weft_error *error);

weft_request_handler weft_serve_alloc, weft_serve_write, weft_serve_recall, weft_serve_read, weft_serve_copy,
    weft_serve_fill, weft_serve_supports, weft_serve_prepare, weft_serve_launch;

/* Fails, and leaves the fields run out, unless they were exactly enough. */
weft_status weft_end_fields(weft_request *request, weft_error *error);

/* Gives the object a handle, which becomes the answer. */
weft_status weft_answer_with_handle(weft_service *service, weft_handle_kind kind, void *object, weft_error *error);

/* Awaits the ticket of a driver's call that gave `status`. */
weft_status weft_await(weft_service *service, weft_status status, const weft_ticket *ticket, weft_error *error);

/* Gives the last failure of a request without an answer. */
weft_status weft_fail_for_write(const weft_service *service, weft_error *error);
/* Whether a launch or a read must fail for a write to this buffer. That is so once, but weights are written only once,
 * so they stay spoiled. */
bool weft_take_spoilage(weft_held_buffer *buffer);

void weft_release_buffer(weft_service *service, void *buffer);
void weft_release_program(weft_service *service, void *program);
void weft_cancel_program(weft_service *service, void *program, uint64_t run);

#endif
