/* Endpoints and their sockets. */
#include "wire/socket.h"

#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef union any_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_un local;
} any_address;

bool weft_names_unix_socket(const char *text)
{
    return strncmp(text, WEFT_UNIX_PREFIX, strlen(WEFT_UNIX_PREFIX)) == 0;
}

weft_status weft_make_endpoint(const char *host, size_t length, int port, weft_endpoint *endpoint, weft_error *error)
{
    *endpoint =
        (weft_endpoint){.port = port, .is_unix = length >= strlen(WEFT_UNIX_PREFIX) && weft_names_unix_socket(host)};
    bool bracketed = length >= 2 && host[0] == '[' && host[length - 1] == ']';
    size_t skipped = endpoint->is_unix ? strlen(WEFT_UNIX_PREFIX) : bracketed;
    size_t room = endpoint->is_unix ? sizeof((any_address){0}.local.sun_path) : sizeof endpoint->host;
    length -= skipped + bracketed;
    if (!length || length >= room)
        return WEFT_FAIL(error, WEFT_INVALID, "a %s has 1 to %zu bytes", endpoint->is_unix ? "socket's path" : "host",
                         room - 1);
    if (port < 0 || port > UINT16_MAX) return WEFT_FAIL(error, WEFT_INVALID, "a port is at most %d", UINT16_MAX);
    memcpy(endpoint->host, host + skipped, length);
    return WEFT_OK;
}

weft_status weft_parse_endpoint(const char *text, weft_endpoint *endpoint, weft_error *error)
{
    if (weft_names_unix_socket(text)) return weft_make_endpoint(text, strlen(text), 0, endpoint, error);
    const char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || digits > 9 || colon[1 + digits] || (text[0] != '[' && strchr(text, ':') != colon))
        return WEFT_FAIL(error, WEFT_INVALID, "an endpoint is HOST:PORT, [IPV6]:PORT or unix:PATH");
    return weft_make_endpoint(text, (size_t)(colon - text), (int)strtol(colon + 1, NULL, 10), endpoint, error);
}

void weft_format_endpoint(const weft_endpoint *endpoint, char text[WEFT_ENDPOINT_BYTES])
{
    if (endpoint->is_unix) snprintf(text, WEFT_ENDPOINT_BYTES, WEFT_UNIX_PREFIX "%s", endpoint->host);
    else if (strchr(endpoint->host, ':'))
        snprintf(text, WEFT_ENDPOINT_BYTES, "[%s]:%d", endpoint->host, endpoint->port);
    else snprintf(text, WEFT_ENDPOINT_BYTES, "%s:%d", endpoint->host, endpoint->port);
}

bool weft_socket_wait(int socket, short events, double deadline)
{
    for (;;) {
        double milliseconds = fmax(0, fmin(ceil(1e3 * (deadline - weft_seconds())), 1e9));
        int ready = poll(&(struct pollfd){.fd = socket, .events = events}, 1, (int)milliseconds);
        bool is_blind = ready < 0 && errno != EINTR;
        if (ready > 0) return true;
        if (weft_seconds() >= deadline) return false;
        if (!is_blind) continue;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        return true;
    }
}

/* Unix sockets refuse TCP's options, and need none. */
static void set_option(int socket, int level, int name, int value)
{
    (void)setsockopt(socket, level, name, &value, sizeof value);
}

/* A child that another thread starts must not keep a connection alive, so where it can, a socket is born with its
 * flags. */
#ifdef SOCK_CLOEXEC
#define STREAM (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)
#define ACCEPT(listener, address, length) accept4(listener, address, length, SOCK_CLOEXEC | SOCK_NONBLOCK)
#else
#define STREAM SOCK_STREAM
#define ACCEPT accept
#endif

static int configure(int socket)
{
    if (socket < 0) return socket;
#ifndef SOCK_CLOEXEC
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    fcntl(socket, F_SETFL, O_NONBLOCK);
#endif
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef SO_NOSIGPIPE
    set_option(socket, SOL_SOCKET, SO_NOSIGPIPE, 1);
#endif
    return socket;
}

weft_status weft_socket_pair(int sockets[2], weft_error *error)
{
    if (socketpair(AF_UNIX, STREAM, 0, sockets) != 0) return weft_fail_errno(error, errno, "cannot make a socket");
    configure(sockets[0]);
    configure(sockets[1]);
    return WEFT_OK;
}

typedef struct address_list {
    any_address items[8];
    socklen_t lengths[8];
    int count;
} address_list;

static weft_status resolve(const weft_endpoint *endpoint, address_list *list, weft_error *error)
{
    *list = (address_list){0};
    if (endpoint->is_unix) {
        list->items[0].local.sun_family = AF_UNIX;
        memcpy(list->items[0].local.sun_path, endpoint->host, strlen(endpoint->host));
        list->lengths[list->count++] = sizeof(struct sockaddr_un);
        return WEFT_OK;
    }
    char port[16];
    snprintf(port, sizeof port, "%d", endpoint->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int failure = getaddrinfo(endpoint->host, port, &hints, &found);
    if (failure) return WEFT_FAIL(error, WEFT_IO, "cannot find the host: %s", gai_strerror(failure));
    for (struct addrinfo *at = found; at && (size_t)list->count < sizeof list->items / sizeof *list->items;
         at = at->ai_next) {
        memcpy(&list->items[list->count], at->ai_addr, at->ai_addrlen);
        list->lengths[list->count++] = at->ai_addrlen;
    }
    freeaddrinfo(found);
    return WEFT_OK;
}

/* Gives 0 or an errno. */
static int connect_to(const any_address *address, socklen_t length, double deadline, int *made)
{
    *made = configure(socket(address->any.sa_family, STREAM, 0));
    if (*made < 0) return errno;
    int failure = connect(*made, &address->any, length) == 0 ? 0 : errno;
    socklen_t size = sizeof failure;
    if (failure == EINPROGRESS && !weft_socket_wait(*made, POLLOUT, deadline)) failure = ETIMEDOUT;
    if (failure == EINPROGRESS && getsockopt(*made, SOL_SOCKET, SO_ERROR, &failure, &size) != 0) failure = errno;
    if (!failure) return 0;
    close(*made);
    *made = -1;
    return failure;
}

weft_status weft_socket_connect(const weft_endpoint *endpoint, double deadline, int *socket, weft_error *error)
{
    address_list list;
    WEFT_TRY(resolve(endpoint, &list, error));
    int failure = EADDRNOTAVAIL;
    /* An address that swallows packets must leave time for the next. */
    for (int i = 0; i < list.count && failure; i++) {
        double now = weft_seconds();
        failure = connect_to(&list.items[i], list.lengths[i], now + (deadline - now) / (list.count - i), socket);
    }
    return failure ? WEFT_FAIL(error, WEFT_IO, "cannot connect: %s", strerror(failure)) : WEFT_OK;
}

static bool is_private(const any_address *address)
{
    enum { LOOPBACK_NETWORK = 127 };
    if (address->any.sa_family == AF_INET) return ntohl(address->four.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    return address->any.sa_family == AF_UNIX || IN6_IS_ADDR_LOOPBACK(&address->six.sin6_addr);
}

/* A worker that was killed leaves its socket's name behind. */
static void remove_dead_socket(const any_address *address, socklen_t length)
{
    struct stat facts;
    int probe = -1;
    if (lstat(address->local.sun_path, &facts) != 0 || !S_ISSOCK(facts.st_mode)) return;
    if (connect_to(address, length, weft_seconds(), &probe) == ECONNREFUSED) unlink(address->local.sun_path);
    if (probe >= 0) close(probe);
}

/* Gives 0 or an errno, and the address that was taken. */
static int listen_at(any_address *address, socklen_t length, int *made)
{
    if (address->any.sa_family == AF_UNIX) remove_dead_socket(address, length);
    *made = configure(socket(address->any.sa_family, STREAM, 0));
    if (*made < 0) return errno;
    set_option(*made, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(*made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(*made, &address->any, length) == 0 && listen(*made, SOMAXCONN) == 0 &&
        getsockname(*made, &address->any, &length) == 0)
        return 0;
    int failure = errno;
    close(*made);
    *made = -1;
    return failure;
}

static int port_of(const any_address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->four.sin_port : address->six.sin6_port);
}

weft_status weft_socket_listen(weft_endpoint *endpoint, bool may_be_public, int *socket, weft_error *error)
{
    address_list list;
    WEFT_TRY(resolve(endpoint, &list, error));
    int failure = EADDRNOTAVAIL;
    for (int i = 0; i < list.count && (failure == EADDRNOTAVAIL || failure == EAFNOSUPPORT); i++) {
        if (!may_be_public && !is_private(&list.items[i]))
            return WEFT_FAIL(error, WEFT_DENIED,
                             "other machines can reach this address, so it needs a key (--key FILE, from `weft "
                             "keygen`), or --insecure to let anyone use it");
        failure = listen_at(&list.items[i], list.lengths[i], socket);
        if (!failure && !endpoint->is_unix) endpoint->port = port_of(&list.items[i]);
    }
    return failure ? WEFT_FAIL(error, WEFT_IO, "cannot listen: %s", strerror(failure)) : WEFT_OK;
}

/* The system probes a silent client. So one that is cut off is dropped, and one that is only idle or stopped stays. */
static void watch_peer(int socket)
{
    enum { PROBES = 3, PROBE_SECONDS = 10 };
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, WEFT_UNREACHABLE_SECONDS - PROBES * PROBE_SECONDS);
#else
    set_option(socket, IPPROTO_TCP, TCP_KEEPALIVE, WEFT_UNREACHABLE_SECONDS - PROBES * PROBE_SECONDS);
#endif
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
#ifdef TCP_USER_TIMEOUT
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * WEFT_UNREACHABLE_SECONDS);
#endif
}

int weft_socket_accept(int listener, char peer[WEFT_ENDPOINT_BYTES])
{
    any_address address = {0};
    socklen_t length = sizeof address;
    int accepted = configure(ACCEPT(listener, &address.any, &length));
    if (accepted < 0) return accepted;
    weft_endpoint endpoint = {.port = port_of(&address)};
    if (address.any.sa_family == AF_UNIX ||
        getnameinfo(&address.any, length, endpoint.host, sizeof endpoint.host, NULL, 0, NI_NUMERICHOST) != 0) {
        snprintf(peer, WEFT_ENDPOINT_BYTES, "a local client");
        return accepted;
    }
    weft_format_endpoint(&endpoint, peer);
    watch_peer(accepted);
    return accepted;
}
