/* A stand-in for a worker. It waits for each request before it answers, so that one input has one outcome. */
#include "remote/stand_in.h"

#include "base/error.h"
#include "remote/errand.h"
#include "remote/heap_driver.h"
#include "support/scratch.h"
#include "wire/channel.h"
#include "wire/socket.h"
#include "worker/service.h"

#include <weft/remote.h>

#include <math.h>
#include <poll.h>
#include <stdio.h>

typedef struct part {
    weft_cursor answers;
    weft_offer *offer; /* if set, a real service answers instead, into the recording */
    weft_writer *recording;
} part;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* held for the whole of a connection */
static part current;
static int listener;

static bool has_answer(uint32_t kind)
{
    return kind != WEFT_FRAME_WRITE && kind != WEFT_FRAME_KEEP && kind != WEFT_FRAME_COPY && kind != WEFT_FRAME_FILL &&
           kind != WEFT_FRAME_CANCEL;
}

/* The request lasts until the next one. */
static weft_status hear(weft_channel *channel, weft_frame *request)
{
    static _Alignas(max_align_t) unsigned char header[WEFT_HEADER_BYTES], fields[1 << 16], data[1 << 16];
    WEFT_TRY(weft_channel_receive_all(channel, header, sizeof header, INFINITY, NULL));
    WEFT_TRY(weft_read_frame_header(header, sizeof data, request, NULL));
    request->fields = fields;
    request->data = data;
    WEFT_TRY(weft_channel_receive_all(channel, fields, request->field_bytes, INFINITY, NULL));
    return weft_channel_receive_all(channel, data, request->data_bytes, INFINITY, NULL);
}

static weft_status say(weft_channel *channel, weft_cursor *answers, uint64_t bytes)
{
    size_t left = answers->bytes - answers->offset, taken = bytes < left ? (size_t)bytes : left;
    WEFT_TRY(weft_channel_send(channel, weft_cursor_take(answers, taken), taken, INFINITY, NULL));
    return taken < left ? WEFT_OK : WEFT_IO;
}

static weft_status say_answer(weft_channel *channel, weft_cursor *answers)
{
    for (uint32_t kind = WEFT_FRAME_HEARTBEAT; kind == WEFT_FRAME_HEARTBEAT;) {
        weft_cursor header = *answers;
        kind = weft_cursor_u32(&header);
        uint64_t field_bytes = weft_cursor_u32(&header);
        WEFT_TRY(say(channel, answers, WEFT_HEADER_BYTES + field_bytes + weft_cursor_u32(&header)));
    }
    return WEFT_OK;
}

static void recite(weft_channel *channel, weft_cursor answers)
{
    weft_status status = say(channel, &answers, WEFT_GREETING_BYTES);
    for (weft_frame request; status == WEFT_OK && hear(channel, &request) == WEFT_OK;)
        if (has_answer(request.kind)) status = say_answer(channel, &answers);
}

static void record(weft_channel *channel, weft_offer *offer, weft_writer *recording)
{
    weft_error error;
    weft_cursor reply;
    weft_service *service = weft_service_new(offer, "a recording", 0, &error);
    weft_write_greeting(recording);
    weft_channel_send(channel, recording->items, recording->count, INFINITY, NULL);
    for (weft_frame request;
         hear(channel, &request) == WEFT_OK && weft_service_handle(service, &request, &reply, &error) == WEFT_OK;) {
        weft_write_bytes(recording, reply.data, reply.bytes);
        weft_channel_send(channel, reply.data, reply.bytes, INFINITY, NULL);
    }
    weft_service_free(service);
}

static void *take_calls(void *unused)
{
    while (weft_socket_wait(listener, POLLIN, INFINITY)) {
        char peer[WEFT_ENDPOINT_BYTES], greeting[WEFT_GREETING_BYTES];
        pthread_mutex_lock(&lock);
        weft_channel *channel = weft_channel_new(weft_socket_accept(listener, peer), NULL);
        bool is_greeted = weft_channel_receive_all(channel, greeting, sizeof greeting, INFINITY, NULL) == WEFT_OK;
        if (is_greeted && current.offer) record(channel, current.offer, current.recording);
        else if (is_greeted) recite(channel, current.answers);
        weft_channel_free(channel);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void take_part(part next)
{
    pthread_mutex_lock(&lock);
    current = next;
    pthread_mutex_unlock(&lock);
}

/* Makes the stand-in known to the remote driver, once. */
static const char *device_name(void)
{
    static const char welcome[] = "weft-rpc\1\0\0\0\100\0\0\0\0\0\0\0\21\0\0\0\0\1\6" HEAP_DEVICE "\0\0\1\1\1\1\1\1";
    static weft_remote_info info = {.size = sizeof info};
    if (info.name) return info.name;
    char text[WEFT_ENDPOINT_BYTES];
    weft_error error;
    weft_endpoint endpoint;
    pthread_t thread;
    snprintf(text, sizeof text, WEFT_UNIX_PREFIX "%s", scratch_path("stand-in"));
    ASSERT_OK(weft_parse_endpoint(text, &endpoint, &error));
    ASSERT_OK(weft_socket_listen(&endpoint, false, &listener, &error));
    take_part((part){.answers = weft_cursor_over(welcome, sizeof welcome - 1)});
    REQUIRE(pthread_create(&thread, NULL, take_calls, NULL) == 0 && pthread_detach(thread) == 0);
    /* No input can make the client wait, so a wait is a hang, and should look like one. */
    ASSERT_OK(weft_remote_connect(text, &(weft_remote_options){sizeof(weft_remote_options), "", 3600}, &error));
    ASSERT_OK(weft_remote_find(text, 0, &info, &error));
    return info.name;
}

const char *stand_in_says(const void *answers, size_t bytes)
{
    const char *name = device_name();
    take_part((part){.answers = weft_cursor_over(answers, bytes)});
    return name;
}

void record_errand(weft_offer *offer, weft_writer *answers)
{
    weft_error error;
    errand_weights weights;
    bool is_wrong = false;
    make_errand_weights(&weights);
    const char *name = device_name();
    take_part((part){.offer = offer, .recording = answers});
    ASSERT_OK(run_errand(name, &weights, &is_wrong, &error));
    take_part((part){0});
    REQUIRE(!is_wrong);
}

weft_status replay_errand(const void *answers, size_t bytes, weft_error *error)
{
    static errand_weights weights;
    bool is_wrong = false; /* a worker is believed */
    if (!weights.bias[0]) make_errand_weights(&weights);
    weft_status status = run_errand(stand_in_says(answers, bytes), &weights, &is_wrong, error);
    take_part((part){0});
    for (const char *next = error->message; *next; next++)
        if ((unsigned char)*next < ' ' || *next == '\x7f') abort();
    return status;
}
