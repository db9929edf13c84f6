/* A connection's bytes, plain or under TLS. One thread may send while another receives, and any may shut it.
 *
 * A failure is WEFT_IO unless something else is said, and names no endpoint. */
#ifndef WEFT_WIRE_CHANNEL_H
#define WEFT_WIRE_CHANNEL_H

#include "wire/key.h"

typedef struct weft_channel weft_channel;

/* Takes the socket over, and closes it also if it fails. */
weft_channel *weft_channel_new(int socket, weft_error *error);
void weft_channel_free(weft_channel *channel);

/* Ends what any thread is waiting for, and all that comes later. */
void weft_channel_shut(weft_channel *channel);

/* Whether it has been shut or reset, however much is still unread. */
bool weft_channel_has_ended(weft_channel *channel);

/* Tells the peer that nothing more comes. */
void weft_channel_end_sending(weft_channel *channel);
/* Does so, and drops what the peer sends until it closes or the deadline. Closing at once could make its system throw
 * away what was last sent to it. */
void weft_channel_linger(weft_channel *channel, double deadline);

/* The next byte on the socket, which stays there. */
weft_status weft_channel_peek(weft_channel *channel, unsigned char *byte, double deadline, weft_error *error);

/* Starts TLS 1.3, in which each side proves that it has the key. WEFT_DENIED if the peer has another. WEFT_UNSUPPORTED
 * if it speaks no TLS, which leaves the channel plain, with the peer's words unread. */
weft_status weft_channel_secure(weft_channel *channel, const weft_key *key, bool is_server, double deadline,
                                weft_error *error);

weft_status weft_channel_send(weft_channel *channel, const void *data, size_t bytes, double deadline,
                              weft_error *error);

/* Gives what has come, up to `capacity`, which is not 0. `*got` is 0 only if nothing has by the deadline. */
weft_status weft_channel_receive(weft_channel *channel, void *data, size_t capacity, size_t *got, double deadline,
                                 weft_error *error);

/* Gives all of `bytes` by the deadline, or fails. */
weft_status weft_channel_receive_all(weft_channel *channel, void *data, size_t bytes, double deadline,
                                     weft_error *error);

#endif
