/* A connection's bytes, plain or under TLS.
 *
 * OpenSSL serves one thread at a time, so each call into it holds a lock and never blocks; waiting happens outside. It
 * reaches the socket through this file's own BIO, since its own would raise SIGPIPE. */
#include "wire/channel.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/host.h"
#include "wire/socket.h"

#include <weft/runtime.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0 /* the socket has SO_NOSIGPIPE instead */
#endif

static const char identity[] = "weft";

struct weft_channel {
    int socket;
    pthread_mutex_t lock;
    SSL *tls;
    BIO_METHOD *method;
    const weft_key *key; /* during the handshake */
    bool has_heard;      /* anything, under TLS */
    bool speaks_plain;
};

weft_channel *weft_channel_new(int socket, weft_error *error)
{
    weft_channel *channel = weft_allocate(1, sizeof *channel, error);
    if (!channel) {
        close(socket);
        return NULL;
    }
    channel->socket = socket;
    pthread_mutex_init(&channel->lock, NULL);
    return channel;
}

static void drop_tls(weft_channel *channel)
{
    SSL_free(channel->tls);
    BIO_meth_free(channel->method);
    channel->tls = NULL;
    channel->method = NULL;
}

void weft_channel_free(weft_channel *channel)
{
    if (!channel) return;
    drop_tls(channel);
    close(channel->socket);
    pthread_mutex_destroy(&channel->lock);
    weft_free(channel);
}

void weft_channel_shut(weft_channel *channel)
{
    shutdown(channel->socket, SHUT_RDWR);
}

bool weft_channel_has_ended(weft_channel *channel)
{
    return weft_socket_wait(channel->socket, 0, 0);
}

static bool would_block(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

void weft_channel_end_sending(weft_channel *channel)
{
    shutdown(channel->socket, SHUT_WR);
}

void weft_channel_linger(weft_channel *channel, double deadline)
{
    char dropped[4096];
    weft_channel_end_sending(channel);
    while (weft_seconds() < deadline && weft_socket_wait(channel->socket, POLLIN, deadline))
        if (recv(channel->socket, dropped, sizeof dropped, 0) <= 0) break;
}

/* `number` is an errno, or 0 for an orderly end. */
static weft_status fail_ended(int number, weft_error *error)
{
    if (!number || number == EPIPE || number == ECONNRESET)
        return WEFT_FAIL(error, WEFT_IO, "the connection was closed");
    return WEFT_FAIL(error, WEFT_IO, "the connection failed: %s", strerror(number));
}

static weft_status fail_late(weft_error *error)
{
    return WEFT_FAIL(error, WEFT_IO, "the handshake timed out");
}

weft_status weft_channel_peek(weft_channel *channel, unsigned char *byte, double deadline, weft_error *error)
{
    ssize_t got = 0;
    while (would_block(got = recv(channel->socket, byte, 1, MSG_PEEK)))
        if (!weft_socket_wait(channel->socket, POLLIN, deadline)) return fail_late(error);
    return got > 0 ? WEFT_OK : fail_ended(got ? errno : 0, error);
}

static int write_for_tls(BIO *bio, const char *data, int bytes)
{
    const weft_channel *channel = BIO_get_data(bio);
    ssize_t sent = send(channel->socket, data, (size_t)bytes, MSG_NOSIGNAL);
    BIO_clear_retry_flags(bio);
    if (would_block(sent)) BIO_set_retry_write(bio);
    return (int)sent;
}

static int read_for_tls(BIO *bio, char *data, int capacity)
{
    weft_channel *channel = BIO_get_data(bio);
    ssize_t got = 1;
    if (!channel->has_heard && (got = recv(channel->socket, data, 1, MSG_PEEK)) > 0) {
        channel->has_heard = true;
        channel->speaks_plain = *data != SSL3_RT_HANDSHAKE && *data != SSL3_RT_ALERT;
    }
    if (got > 0) got = channel->speaks_plain ? 0 : recv(channel->socket, data, (size_t)capacity, 0);
    BIO_clear_retry_flags(bio);
    if (would_block(got)) BIO_set_retry_read(bio);
    return (int)got;
}

static long control_for_tls(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* TLS 1.3 takes a pre-shared key as a session to resume. */
static int make_session(SSL *tls, SSL_SESSION **session)
{
    static const unsigned char aes_128_gcm_sha256[] = {0x13, 0x01};
    const weft_key *key = ((const weft_channel *)SSL_get_app_data(tls))->key;
    const SSL_CIPHER *cipher = SSL_CIPHER_find(tls, aes_128_gcm_sha256);
    *session = SSL_SESSION_new();
    if (cipher && *session && SSL_SESSION_set1_master_key(*session, key->bytes, sizeof key->bytes) &&
        SSL_SESSION_set_cipher(*session, cipher) && SSL_SESSION_set_protocol_version(*session, TLS1_3_VERSION))
        return 1;
    SSL_SESSION_free(*session);
    *session = NULL;
    return 0;
}

static int offer_key(SSL *tls, const EVP_MD *digest, const unsigned char **name, size_t *length, SSL_SESSION **session)
{
    (void)digest;
    *name = (const unsigned char *)identity;
    *length = strlen(identity);
    return make_session(tls, session);
}

static int find_key(SSL *tls, const unsigned char *name, size_t length, SSL_SESSION **session)
{
    (void)name, (void)length;
    return make_session(tls, session);
}

static bool start_tls(weft_channel *channel, bool is_server)
{
    SSL_CTX *context = SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method());
    SSL *tls = channel->tls = context ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    BIO_METHOD *method = channel->method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, identity);
    if (!tls || !method || !BIO_meth_set_write(method, write_for_tls) || !BIO_meth_set_read(method, read_for_tls) ||
        !BIO_meth_set_ctrl(method, control_for_tls))
        return false;
    BIO *bio = BIO_new(method);
    if (!bio) return false;
    BIO_set_data(bio, channel);
    BIO_set_init(bio, 1);
    SSL_set_bio(tls, bio, bio);
    SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
    if (is_server) {
        SSL_set_psk_find_session_callback(tls, find_key);
        SSL_set_accept_state(tls);
    } else {
        SSL_set_psk_use_session_callback(tls, offer_key);
        SSL_set_verify(tls, SSL_VERIFY_PEER,
                       NULL); /* against no authority, so no certificate can stand in for the key */
        SSL_set_connect_state(tls);
    }
    return SSL_set_app_data(tls, channel) && SSL_set_min_proto_version(tls, TLS1_3_VERSION) &&
           SSL_set_ciphersuites(tls, "TLS_AES_128_GCM_SHA256") && SSL_set_num_tickets(tls, 0);
}

/* After a call that did nothing: gives the events to wait for, or fails. WEFT_DENIED is TLS's own refusal. */
static weft_status diagnose_tls(const weft_channel *channel, int result, short *events, weft_error *error)
{
    int number = errno, kind = SSL_get_error(channel->tls, result);
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    *events = kind == SSL_ERROR_WANT_WRITE ? POLLOUT : POLLIN;
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) return WEFT_OK;
    if (kind != SSL_ERROR_SSL) return fail_ended(number == EAGAIN ? 0 : number, error);
    return WEFT_FAIL(error, WEFT_DENIED, "TLS: %s", reason ? reason : "it gives no reason");
}

static void clear_errors(void)
{
    ERR_clear_error();
    errno = 0;
}

weft_status weft_channel_secure(weft_channel *channel, const weft_key *key, bool is_server, double deadline,
                                weft_error *error)
{
    channel->key = key;
    weft_status status =
        start_tls(channel, is_server) ? WEFT_OK : WEFT_FAIL(error, WEFT_NO_MEMORY, "OpenSSL cannot start TLS 1.3");
    while (status == WEFT_OK) {
        short events = 0;
        clear_errors();
        int result = SSL_do_handshake(channel->tls);
        if (result == 1) break;
        status = diagnose_tls(channel, result, &events, error);
        if (status == WEFT_OK && !weft_socket_wait(channel->socket, events, deadline)) status = fail_late(error);
    }
    if (status == WEFT_OK && !SSL_session_reused(channel->tls))
        status = WEFT_FAIL(error, WEFT_DENIED, "TLS: the key was not used");
    if (status != WEFT_OK) drop_tls(channel);
    if (channel->speaks_plain) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "it does not speak TLS");
    return status == WEFT_DENIED ? WEFT_FAIL(error, status, "the keys differ (%s)", error->message) : status;
}

/* Moves what it can without waiting. If that is nothing, `*events` says what to wait for. */
static weft_status move(weft_channel *channel, bool sends, void *data, size_t bytes, size_t *moved, short *events,
                        weft_error *error)
{
    *moved = 0;
    if (!channel->tls) {
        if (bytes > WEFT_MOST_AT_ONCE) bytes = WEFT_MOST_AT_ONCE;
        ssize_t result =
            sends ? send(channel->socket, data, bytes, MSG_NOSIGNAL) : recv(channel->socket, data, bytes, 0);
        *events = sends ? POLLOUT : POLLIN;
        if (result > 0) *moved = (size_t)result;
        return result > 0 || would_block(result) ? WEFT_OK : fail_ended(result ? errno : 0, error);
    }
    pthread_mutex_lock(&channel->lock);
    clear_errors();
    int result = sends ? SSL_write_ex(channel->tls, data, bytes, moved) : SSL_read_ex(channel->tls, data, bytes, moved);
    weft_status status = result == 1 ? WEFT_OK : diagnose_tls(channel, result, events, error);
    pthread_mutex_unlock(&channel->lock);
    if (status != WEFT_OK && error) error->code = WEFT_IO;
    return status == WEFT_OK ? WEFT_OK : WEFT_IO;
}

weft_status weft_channel_send(weft_channel *channel, const void *data, size_t bytes, double deadline, weft_error *error)
{
    for (size_t done = 0, moved = 0; done < bytes; done += moved) {
        short events = 0;
        WEFT_TRY(move(channel, true, (char *)data + done, bytes - done, &moved, &events, error));
        if (!moved && !weft_socket_wait(channel->socket, events, deadline)) return fail_late(error);
    }
    return WEFT_OK;
}

weft_status weft_channel_receive(weft_channel *channel, void *data, size_t capacity, size_t *got, double deadline,
                                 weft_error *error)
{
    short events = 0;
    do {
        WEFT_TRY(move(channel, false, data, capacity, got, &events, error));
    } while (!*got && weft_socket_wait(channel->socket, events, deadline));
    return WEFT_OK;
}

weft_status weft_channel_receive_all(weft_channel *channel, void *data, size_t bytes, double deadline,
                                     weft_error *error)
{
    for (size_t done = 0, got = 0; done < bytes; done += got) {
        WEFT_TRY(weft_channel_receive(channel, (char *)data + done, bytes - done, &got, deadline, error));
        if (!got) return fail_late(error);
    }
    return WEFT_OK;
}
