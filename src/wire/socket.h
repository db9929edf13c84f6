/* Endpoints and their sockets: IPv4, IPv6 and Unix. Every socket here is non-blocking and closed on exec. */
#ifndef WEFT_WIRE_SOCKET_H
#define WEFT_WIRE_SOCKET_H

#include <weft/error.h>

#define WEFT_UNIX_PREFIX "unix:"

enum {
    WEFT_ENDPOINT_BYTES = 272,     /* as text, with its zero */
    WEFT_UNREACHABLE_SECONDS = 60, /* after which a worker drops a client whose machine does not answer */
};

typedef struct weft_endpoint {
    char host[256]; /* a name, an address without brackets, or a path */
    int port;
    bool is_unix;
} weft_endpoint;

/* Whether the text begins with WEFT_UNIX_PREFIX. */
bool weft_names_unix_socket(const char *text);
/* From HOST:PORT, [IPV6]:PORT or unix:PATH. Errors here name no endpoint. */
weft_status weft_parse_endpoint(const char *text, weft_endpoint *endpoint, weft_error *error);
/* From a host that may be in brackets or be unix:PATH. */
weft_status weft_make_endpoint(const char *host, size_t length, int port, weft_endpoint *endpoint, weft_error *error);
void weft_format_endpoint(const weft_endpoint *endpoint, char text[WEFT_ENDPOINT_BYTES]);

/* Tries each of the host's addresses. `deadline` is on weft_seconds' clock, as everywhere in this folder. */
weft_status weft_socket_connect(const weft_endpoint *endpoint, double deadline, int *socket, weft_error *error);

/* Fills in a port of 0. WEFT_DENIED for an address that other machines can reach, unless `may_be_public`. */
weft_status weft_socket_listen(weft_endpoint *endpoint, bool may_be_public, int *socket, weft_error *error);

/* -1 with errno if there is none. */
int weft_socket_accept(int listener, char peer[WEFT_ENDPOINT_BYTES]);

/* Two that are connected, with which one thread can wake another. */
weft_status weft_socket_pair(int sockets[2], weft_error *error);

/* False if the deadline came before poll's `events`, or an end. If the system cannot poll, it is true after a pause, so
 * that the caller's own call finds out. */
bool weft_socket_wait(int socket, short events, double deadline);

#endif
