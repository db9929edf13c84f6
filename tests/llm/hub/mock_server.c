/* The mock hub's side of HTTP: one request at a time, on a thread. */
#include "mock_hub.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* A client may hang up at any time, which is no fault of the server's. */
static void send_bytes(int client, const char *bytes, size_t count)
{
    for (ssize_t sent; count && (sent = send(client, bytes, count, MSG_NOSIGNAL)) > 0; count -= (size_t)sent)
        bytes += sent;
}

static void send_head(int client, int code, size_t body_bytes, const char *headers)
{
    char head[2 * PATH_MAX];
    snprintf(head, sizeof head, "HTTP/1.1 %d Mock\r\nConnection: close\r\nContent-Length: %zu\r\n%s\r\n", code,
             body_bytes, headers);
    send_bytes(client, head, strlen(head));
}

/* Returns when the client hangs up, or after that time. */
static void keep_silent(int client, int milliseconds)
{
    poll(&(struct pollfd){.fd = client, .events = POLLIN}, 1, milliseconds);
}

static void send_canned(int client, const char *reply)
{
    if (*reply) send_bytes(client, reply, strlen(reply));
    else keep_silent(client, 60000);
}

static void send_tree(const mock_hub *server, int client, const char *target)
{
    const char *cursor = strstr(target, "cursor=");
    size_t first = cursor ? strtoul(cursor + strlen("cursor="), NULL, 10) : 0, end = server->file_count;
    char link[512] = "";
    if (server->page_size && first + server->page_size < end) {
        end = first + server->page_size;
        snprintf(link, sizeof link,
                 "link: <%s/first>; rel=\"first\"\r\n"
                 "link: <%s/api/models/owner/model/tree/%s?recursive=true&cursor=%zu>; rel=\"next\"\r\n",
                 server->url, server->pages_at ? server->pages_at : server->url, server->commit,
                 server->pages_repeat ? first : end);
    }
    char *body = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&body, &bytes);
    fputs("[{\"type\":\"directory\",\"oid\":\"" COMMIT "\",\"size\":0,\"path\":\"folder-Q4_K_M.gguf\"}", out);
    for (const mock_file *file = server->files + first; file < server->files + end; file++) {
        if (strchr(file->path, '/') && !strstr(target, "recursive=true")) continue;
        fprintf(out, ",{\"type\":\"file\",\"path\":\"%s\",\"size\":%llu,\"oid\":\"%s\"", file->path, file->listed_bytes,
                file->in_lfs ? COMMIT : file->hash);
        if (file->in_lfs) fprintf(out, ",\"lfs\":{\"oid\":\"%s\",\"size\":%llu}", file->hash, file->listed_bytes);
        fputs("}", out);
    }
    fputs("]", out);
    fclose(out);
    send_head(client, 200, bytes, link);
    send_bytes(client, body, bytes);
    free(body);
}

static void send_file(mock_hub *server, int client, const mock_file *file, size_t offset)
{
    size_t turn = server->downloads++ % MOCK_LIMIT;
    mock_fault fault = server->faults[turn];
    server->offsets[turn] = offset;
    if (fault == FAULT_BUSY) {
        send_head(client, 503, 0, "");
        return;
    }
    if (fault == FAULT_IGNORE_RANGE) offset = 0;
    if (fault == FAULT_WRONG_RANGE) offset /= 2;
    char range[128] = "";
    if (offset)
        snprintf(range, sizeof range, "Content-Range: bytes %zu-%zu/%zu\r\n", offset, file->bytes - 1, file->bytes);
    size_t count = file->bytes - offset + (fault == FAULT_LONG) - (fault == FAULT_SHORT), half = count / 2;
    const char *content = file->content + offset;
    send_head(client, offset ? 206 : 200, count, range);
    send_bytes(client, content, half);
    if (fault == FAULT_STALL || fault == FAULT_SLOW) keep_silent(client, fault == FAULT_SLOW ? 300 : 60000);
    if (fault == FAULT_STALL || fault == FAULT_CUT) return;
    send_bytes(client, &(char){(char)(content[half] ^ (fault == FAULT_FLIP))}, 1);
    send_bytes(client, content + half + 1, count - half - 1);
}

static const mock_file *find_file(const mock_hub *server, const char *escaped)
{
    char path[PATH_MAX], *end = path;
    for (const char *c = escaped; *c && *c != '?'; c += *c == '%' ? 3 : 1)
        *end++ = (char)(*c == '%' ? strtol((char[]){c[1], c[2], 0}, NULL, 16) : *c);
    *end = 0;
    for (size_t i = 0; i < server->file_count; i++)
        if (strcmp(server->files[i].path, path) == 0) return &server->files[i];
    return NULL;
}

static const char *after(const char *text, const char *mark)
{
    const char *at = strstr(text, mark);
    return at ? at + strlen(mark) : NULL;
}

/* Routes are looked for anywhere in the target, so the server also stands in for a proxy and for storage. */
static void answer(mock_hub *server, int client, const char *target, size_t offset)
{
    char text[PATH_MAX + 200];
    snprintf(text, sizeof text, "/owner/model/resolve/%s/", server->commit);
    const char *path = after(target, text);
    const mock_file *file = path ? find_file(server, path) : NULL;
    const char *canned = path ? server->file_reply : server->api_reply;
    if (canned) {
        send_canned(client, canned);
    } else if (strstr(target, "/api/models/owner/model/revision/main")) {
        snprintf(text, sizeof text, "{\"sha\":\"%s\"}", server->commit);
        send_head(client, 200, strlen(text), "");
        send_bytes(client, text, strlen(text));
    } else if (strstr(target, "/api/models/owner/model/tree/")) {
        send_tree(server, client, target);
    } else if (!file) {
        send_head(client, 404, 0, "X-Error-Message: Entry not found\r\n");
    } else if (server->files_at && !strstr(target, "/storage/")) {
        snprintf(text, sizeof text, "Location: %s/storage%s?signature=secret\r\n", server->files_at, target);
        send_head(client, 302, 5, text);
        send_bytes(client, "Found", 5);
    } else {
        send_file(server, client, file, offset);
    }
}

static void serve_client(mock_hub *server, int client)
{
    char request[PATH_MAX] = "", target[PATH_MAX];
    for (size_t length = 0; !strstr(request, "\r\n\r\n");) {
        ssize_t count = recv(client, request + length, sizeof request - 1 - length, 0);
        if (count <= 0) return;
        length += (size_t)count;
    }
    server->requests++;
    const char *token = after(request, "\r\nAuthorization: Bearer "), *range = after(request, "\r\nRange: bytes=");
    if (token) {
        server->requests_with_token++;
        snprintf(server->token, sizeof server->token, "%.*s", (int)strcspn(token, "\r"), token);
    }
    if (sscanf(request, "GET %4000s", target) == 1)
        answer(server, client, target, range ? strtoul(range, NULL, 10) : 0);
}

static void *serve(void *user)
{
    mock_hub *server = user;
    while (!server->stopping) {
        int client = accept(server->listener, NULL, NULL);
        if (client < 0) continue;
        server->is_serving = true;
        serve_client(server, client);
        close(client);
        server->is_serving = false;
    }
    return NULL;
}

/* Gives the port. The kernel takes back one that it chose itself as soon as the socket stops listening. */
static int bind_to_loopback(int listener, int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    REQUIRE(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    REQUIRE(bind(listener, (struct sockaddr *)&address, length) == 0);
    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
    return ntohs(address.sin_port);
}

void mock_start(mock_hub *server)
{
    *server = (mock_hub){.commit = COMMIT, .listener = socket(AF_INET, SOCK_STREAM, 0)};
    int chooser = socket(AF_INET, SOCK_STREAM, 0);
    server->port = bind_to_loopback(server->listener, bind_to_loopback(chooser, 0));
    close(chooser);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d", server->port);
    REQUIRE(listen(server->listener, 16) == 0);
    REQUIRE(pthread_create(&server->thread, NULL, serve, server) == 0);
}

void mock_stop(mock_hub *server)
{
    if (atomic_exchange(&server->stopping, true)) return;
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
}
