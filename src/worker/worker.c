/* A worker: it listens, and gives each connection a thread. */
#include <weft/worker.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "wire/socket.h"
#include "worker/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_CONNECTIONS = 256, USUAL_HANDSHAKE_SECONDS = 5 };

static const double pause_seconds = 0.1; /* before a call that lacked memory or descriptors is tried again */

typedef struct client {
    struct client *next;
    weft_worker *worker;
    weft_channel *channel;
    char peer[WEFT_ENDPOINT_BYTES];
    pthread_t thread;
    atomic_bool has_ended;
} client;

struct weft_worker {
    weft_offer *offer;
    weft_key key;
    weft_endpoint endpoint;
    char endpoint_text[WEFT_ENDPOINT_BYTES];
    int most_clients;
    double handshake_seconds;
    int listener;
    int bell[2]; /* a byte written to the second wakes the thread that accepts */
    atomic_bool is_stopping;
    bool has_started;
    pthread_t thread;

    /* Only that thread touches these. */
    client *clients;
    int client_count;
    bool is_starved;     /* the last accept failed, which the log has been told */
    bool may_await_room; /* once for each client that is admitted, so that a crowd is turned away quickly */
};

static void *serve_client(void *argument)
{
    client *own = argument;
    weft_worker *worker = own->worker;
    weft_serve_connection(worker->offer, own->channel, &worker->key, worker->handshake_seconds, own->peer);
    own->has_ended = true;
    (void)!write(worker->bell[1], "", 1); /* if the socket is full or shut, it has been rung */
    return NULL;
}

static void reap_clients(weft_worker *worker, bool all)
{
    for (client **at = &worker->clients; *at;) {
        client *gone = *at;
        if (!all && !gone->has_ended) {
            at = &gone->next;
            continue;
        }
        pthread_join(gone->thread, NULL);
        *at = gone->next;
        worker->client_count--;
        weft_channel_free(gone->channel);
        weft_free(gone);
    }
}

static void hush(weft_worker *worker)
{
    char rings[64];
    (void)!read(worker->bell[0], rings, sizeof rings);
}

/* A client asks what is served, hangs up, and calls again at once, before its first connection is cleared away. */
static void await_room(weft_worker *worker)
{
    static const double patience_seconds = 1;
    double deadline = weft_seconds() + patience_seconds;
    while (worker->may_await_room && worker->client_count >= worker->most_clients && !worker->is_stopping) {
        worker->may_await_room = weft_socket_wait(worker->bell[0], POLLIN, deadline);
        hush(worker);
        reap_clients(worker, false);
    }
}

static weft_status admit(weft_worker *worker, const client *arrival, weft_error *error)
{
    await_room(worker);
    if (worker->client_count >= worker->most_clients)
        return WEFT_FAIL(error, WEFT_DENIED, "the worker has its limit of %d connections", worker->most_clients);
    client *admitted = weft_allocate(1, sizeof *admitted, error);
    if (!admitted) return WEFT_NO_MEMORY;
    memcpy(admitted, arrival, sizeof *admitted);
    admitted->next = worker->clients;
    if (weft_start_thread(&admitted->thread, serve_client, admitted, error) != WEFT_OK) {
        weft_free(admitted);
        return WEFT_NO_MEMORY;
    }
    worker->clients = admitted;
    worker->client_count++;
    worker->may_await_room = true;
    return WEFT_OK;
}

static void accept_client(weft_worker *worker)
{
    weft_error error;
    client arrival = {.worker = worker};
    int socket = weft_socket_accept(worker->listener, arrival.peer);
    if (socket < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
        if (!worker->is_starved) weft_log(WEFT_LOG_WARNING, "a client must wait: %s", strerror(errno));
        weft_socket_wait(worker->bell[0], POLLIN, weft_seconds() + pause_seconds);
    }
    worker->is_starved = socket < 0;
    if (socket < 0 || !(arrival.channel = weft_channel_new(socket, NULL))) return;
    if (admit(worker, &arrival, &error) == WEFT_OK) return;
    weft_turn_away(arrival.channel, arrival.peer, &error);
    weft_channel_free(arrival.channel);
}

static void *accept_clients(void *argument)
{
    weft_worker *worker = argument;
    while (!worker->is_stopping) {
        struct pollfd watched[] = {{.fd = worker->listener, .events = POLLIN},
                                   {.fd = worker->bell[0], .events = POLLIN}};
        if (poll(watched, WEFT_COUNT(watched), -1) < 0)
            weft_socket_wait(worker->bell[0], POLLIN, weft_seconds() + pause_seconds);
        hush(worker);
        reap_clients(worker, false);
        if (watched[0].revents) accept_client(worker);
    }
    for (client *each = worker->clients; each; each = each->next) weft_channel_shut(each->channel);
    reap_clients(worker, true);
    return NULL;
}

static weft_status listen_as_told(weft_worker *worker, const weft_worker_options *options, weft_error *error)
{
    const char *host = options->host ? options->host : "127.0.0.1";
    if (weft_parse_endpoint(host, &worker->endpoint, NULL) == WEFT_OK && !worker->endpoint.is_unix)
        return WEFT_FAIL(error, WEFT_INVALID, "'%s': give the host and the port apart, as -H %s -p %d", host,
                         worker->endpoint.host, worker->endpoint.port);
    weft_status status = weft_make_endpoint(host, strlen(host), options->port, &worker->endpoint, error);
    WEFT_TRY(weft_prefix_error(error, status, "'%s'", host));
    status = weft_socket_listen(&worker->endpoint, worker->key.is_set || options->insecure, &worker->listener, error);
    weft_format_endpoint(&worker->endpoint, worker->endpoint_text);
    return weft_prefix_error(error, status, "%s", worker->endpoint_text);
}

static weft_status start(weft_worker *worker, const weft_worker_options *given, weft_error *error)
{
    weft_worker_options options;
    WEFT_TRY(weft_read_options(&options, sizeof options, given, error));
    if (options.connections < 0 || !(options.handshake_seconds >= 0))
        return WEFT_FAIL(error, WEFT_INVALID, "the limits on connections and on the handshake cannot be negative");
    worker->most_clients = options.connections ? options.connections : USUAL_CONNECTIONS;
    worker->handshake_seconds = options.handshake_seconds > 0 ? options.handshake_seconds : USUAL_HANDSHAKE_SECONDS;
    WEFT_TRY(weft_key_read(options.key_file, &worker->key, error));
    WEFT_TRY(listen_as_told(worker, &options, error));
    if (!(worker->offer = weft_offer_new(&options, error))) return WEFT_INVALID;
    WEFT_TRY(weft_socket_pair(worker->bell, error));
    for (size_t i = 0; i < worker->offer->device_count; i++)
        weft_log(WEFT_LOG_INFO, "serving %s (%s)", worker->offer->devices[i].name,
                 worker->offer->devices[i].description);
    WEFT_TRY(weft_start_thread(&worker->thread, accept_clients, worker, error));
    worker->has_started = true;
    return WEFT_OK;
}

weft_worker *weft_worker_start(const weft_worker_options *options, weft_error *error)
{
    weft_worker *worker = weft_allocate(1, sizeof *worker, error);
    if (!worker) return NULL;
    worker->listener = worker->bell[0] = worker->bell[1] = -1;
    if (start(worker, options, error) == WEFT_OK) return worker;
    weft_worker_free(worker);
    return NULL;
}

const char *weft_worker_endpoint(const weft_worker *worker)
{
    return worker ? worker->endpoint_text : "";
}

void weft_worker_free(weft_worker *worker)
{
    if (!worker) return;
    if (worker->has_started) {
        worker->is_stopping = true;
        shutdown(worker->bell[1], SHUT_WR); /* unlike a write, it needs no memory, so it cannot fail */
        pthread_join(worker->thread, NULL);
    }
    if (worker->listener >= 0 && worker->endpoint.is_unix) unlink(worker->endpoint.host);
    const int sockets[] = {worker->listener, worker->bell[0], worker->bell[1]};
    for (size_t i = 0; i < WEFT_COUNT(sockets); i++)
        if (sockets[i] >= 0) close(sockets[i]);
    weft_offer_free(worker->offer);
    weft_free(worker);
}

weft_status weft_key_generate(const char *path, weft_error *error)
{
    return weft_key_write_new(path, error);
}
