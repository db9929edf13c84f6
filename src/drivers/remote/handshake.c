/* Reaching a worker, and learning what it serves. */
#include "drivers/remote/handshake.h"

#include "base/clock.h"
#include "base/error.h"

enum { HEARTBEATS_IN_TIMEOUT = 5 };

static weft_status send_hello(weft_channel *channel, const remote_route *route, double deadline, weft_error *error)
{
    weft_writer out = {0};
    weft_write_greeting(&out);
    weft_write_frame_start(&out, WEFT_FRAME_HELLO,
                           &(uint64_t){(uint64_t)(1e3 * route->timeout_seconds / HEARTBEATS_IN_TIMEOUT)}, 1, 0);
    weft_status status = weft_writer_status(&out, error);
    /* A worker that has already closed may have said why, so a failure is left for the next read to find. One that has
     * not must hear that nothing comes. */
    if (status == WEFT_OK && weft_channel_send(channel, out.items, out.count, deadline, NULL) != WEFT_OK)
        weft_channel_end_sending(channel);
    weft_free(out.items);
    return status;
}

static weft_status fail_stranger(weft_error *error)
{
    return WEFT_FAIL(error, WEFT_IO, "what answers there is not a weft worker");
}

static weft_status read_welcome(const weft_frame *frame, remote_welcome *welcome, weft_error *error)
{
    if (frame->kind == WEFT_FRAME_REFUSAL || frame->kind == WEFT_FRAME_FAILURE)
        return weft_read_error_frame(frame, error);
    weft_cursor in = weft_cursor_over(frame->data, frame->data_bytes);
    uint64_t features = weft_cursor_varint(&in), count = weft_cursor_varint(&in);
    if (!welcome || frame->kind != WEFT_FRAME_ANSWER || !count || count > WEFT_MOST_SERVED_DEVICES)
        return fail_stranger(error);
    welcome->caches = features & WEFT_CACHE_FEATURE;
    welcome->device_count = (size_t)count;
    for (size_t i = 0; i < count; i++)
        if (!weft_read_served_device(&in, &welcome->devices[i])) return fail_stranger(error);
    return WEFT_OK;
}

/* Without `welcome`, nothing but a refusal is believed. */
static weft_status receive_answer(weft_channel *channel, double deadline, remote_welcome *welcome, weft_error *error)
{
    unsigned char greeting[WEFT_GREETING_BYTES], header[WEFT_HEADER_BYTES];
    uint32_t version = 0;
    weft_frame frame;
    WEFT_TRY(weft_channel_receive_all(channel, greeting, sizeof greeting, deadline, error));
    if (!weft_read_greeting(greeting, &version)) return fail_stranger(error);
    if (version != WEFT_PROTOCOL_VERSION)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                         "the worker speaks version %u of the protocol, and the client version %d", version,
                         WEFT_PROTOCOL_VERSION);
    WEFT_TRY(weft_channel_receive_all(channel, header, sizeof header, deadline, error));
    WEFT_TRY(weft_read_frame_header(header, WEFT_MOST_HANDSHAKE_BYTES, &frame, error));
    size_t bytes = (size_t)frame.field_bytes + frame.data_bytes;
    unsigned char *parts = weft_allocate(bytes, 1, error);
    if (!parts) return WEFT_NO_MEMORY;
    frame.fields = parts;
    frame.data = parts + frame.field_bytes;
    weft_status status = weft_channel_receive_all(channel, parts, bytes, deadline, error);
    if (status == WEFT_OK) status = read_welcome(&frame, welcome, error);
    weft_free(parts);
    return status;
}

static weft_status greet(weft_channel *channel, const remote_route *route, double deadline, remote_welcome *welcome,
                         weft_error *error)
{
    weft_status status =
        route->key.is_set ? weft_channel_secure(channel, &route->key, false, deadline, error) : WEFT_OK;
    /* A client that has a key never goes on without it, but it reads why it was turned away. */
    if (status == WEFT_UNSUPPORTED) return receive_answer(channel, deadline, NULL, error);
    WEFT_TRY(status);
    WEFT_TRY(send_hello(channel, route, deadline, error));
    return receive_answer(channel, deadline, welcome, error);
}

weft_channel *remote_shake_hands(const remote_route *route, remote_welcome *welcome, weft_error *error)
{
    double deadline = weft_seconds() + route->timeout_seconds;
    int socket = -1;
    if (weft_socket_connect(&route->endpoint, deadline, &socket, error) != WEFT_OK) return NULL;
    weft_channel *channel = weft_channel_new(socket, error);
    if (channel && greet(channel, route, deadline, welcome, error) == WEFT_OK) return channel;
    weft_channel_free(channel);
    return NULL;
}
