/* Who gets into a worker: addresses, keys, versions, limits, and callers that are no clients. */
#include "base/cursor.h"
#include "clients.h"

#include <weft/worker.h>

#include <arpa/inet.h>
#include <ctype.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* The protocol's bytes are spelled out here, as docs/workers.md gives them. */
#define GREETING(version) "weft-rpc" version "\0\0\0"
#define HEADER(kind, field_bytes, data_bytes) kind "\0\0\0" field_bytes "\0\0\0" data_bytes
#define NO_DATA "\0\0\0\0"
#define HELLO GREETING("\1") HEADER("\1", "\2", NO_DATA) "\xff\x7f"
#define SAY(socket, text) REQUIRE(write(socket, text, sizeof(text) - 1) == sizeof(text) - 1)

static weft_status connect_with(const char *endpoint, const char *key_file, weft_error *error)
{
    return weft_remote_connect(endpoint, WEFT_OPTIONS(weft_remote_options, .key_file = key_file), error);
}

TEST(it_serves_the_cpu_on_loopback_and_sigterm_ends_it_under_a_client)
{
    worker plain = start_worker_with(IN(.variable = "WEFT_RPC=unix:absent"), WORDS("worker", "-p", "0"));
    REQUIRE(strncmp(plain.endpoint, "127.0.0.1:", 10) == 0 && strcmp(plain.endpoint + 10, "0") != 0);
    weft_device *device = open_worker(&plain, NULL, 60);
    weft_buffer *buffer = weft_buffer_new(device, 1 << 20, NULL);
    int stranger = dial(&plain);
    REQUIRE(buffer && logged(&plain, "serving ") >= 1);
    EVENTUALLY(logged(&plain, ": connected") >= 2);
    assert_refused(WEFT("worker", "-p", plain.endpoint + 10), 1, plain.endpoint, "cannot listen");
    stop_worker(&plain);
    close(stranger);
    weft_buffer_release(buffer);
    weft_device_release(device);
}

TEST(it_serves_over_ipv6)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int probe = socket(AF_INET6, SOCK_STREAM, 0), bound = bind(probe, (struct sockaddr *)&address, sizeof address);
    close(probe);
    if (bound != 0) SKIP("this machine has no IPv6 loopback");
    worker six = WORKER("-H", "::1");
    assert_contains(six.endpoint, "[::1]:");
    assert_serves(&six, NULL);
    stop_worker(&six);
}

TEST(a_unix_socket_replaces_only_a_dead_one_and_is_removed)
{
    worker killed = WORKER("-H", "unix:socket");
    assert_refused(WEFT("worker", "-H", "unix:socket"), 1, "unix:socket", "cannot listen");
    assert_serves(&killed, NULL);
    break_worker(&killed, SIGKILL);
    worker next = WORKER("-H", "unix:socket");
    assert_serves(&next, NULL);
    stop_worker(&next);
    REQUIRE(access("socket", F_OK) != 0);
    assert_refused(WEFT("worker", "-H", "unix:model.gguf"), 1, "model.gguf", "cannot listen");
    REQUIRE(access("model.gguf", F_OK) == 0);
}

TEST(wrong_calls_are_explained)
{
    assert_refused(WEFT("worker", "-p", "0", "-H", "0.0.0.0"), 1, "--key", "--insecure");
    assert_refused(WEFT("worker", "-p", "0", "-H", "::"), 1, "--key", "--insecure");
    assert_refused(WEFT("worker", "-p", "0", "--key", "absent"), 1, "absent", "cannot read the key");
    assert_refused(WEFT("worker", "-p", "0", "--key", "model.gguf"), 1, "model.gguf", "not a key");
    assert_refused(WEFT("worker", "-p", "0", "-dev", "cpu,cpu"), 1, "cpu", "twice");
    assert_refused(WEFT("worker", "-p", "0", "-dev", "abacus"), 1, "abacus", "no device");
    assert_refused(WEFT("worker", "-H", "127.0.0.1:5555"), 1, "apart", "-H 127.0.0.1 -p 5555");
    assert_refused(WEFT("worker", "-H", "[::1]:5555"), 1, "apart", "-H ::1 -p 5555");
    assert_refused(WEFT("worker", "-p", "0", "--cache-size", "1G"), 2, "--cache-size", "--cache DIR");
    assert_refused(WEFT("worker", "-p", "65536"), 2, "-p", "65535");
    assert_refused(WEFT("worker", "--memory", "lots"), 2, "--memory", "size");
    assert_refused(WEFT("keygen"), 2, "FILE", "needed");
}

TEST(keygen_makes_a_private_key_and_replaces_nothing)
{
    struct stat facts;
    succeeded(WEFT("keygen", "first"));
    succeeded(WEFT("keygen", "second"));
    const char *first = read_file("first", NULL);
    REQUIRE(stat("first", &facts) == 0 && (facts.st_mode & 0777) == 0600);
    REQUIRE(strspn(first, "0123456789abcdef") == 64 && strcmp(first, read_file("second", NULL)) != 0);
    assert_refused(WEFT("keygen", "first"), 1, "first", "exists");
    assert_string_equal(read_file("first", NULL), first);
    assert_refused(WEFT("keygen", "absent/key"), 1, "absent/key", "cannot write");
}

TEST(only_the_same_key_gets_in)
{
    weft_error error;
    REQUIRE(weft_key_generate("right", NULL) == WEFT_OK && weft_key_generate("wrong", NULL) == WEFT_OK);
    worker locked = WORKER("--key", "right"), open = WORKER("--insecure");
    ASSERT_FAILS(connect_with(locked.endpoint, "wrong", &error), WEFT_DENIED, "the keys differ");
    assert_contains(error.message, locked.endpoint);
    ASSERT_FAILS(connect_with(locked.endpoint, NULL, &error), WEFT_DENIED, "needs its key");
    ASSERT_FAILS(connect_with(open.endpoint, "right", &error), WEFT_DENIED, "started without one");
    EVENTUALLY(logged(&locked, "refused") == 2 && logged(&open, "refused") == 1);

    /* As an editor on Windows might save it. */
    char saved[80];
    snprintf(saved, sizeof saved, "\xef\xbb\xbf%.64s \r\n\r\n", read_file("right", NULL));
    for (char *digit = saved; *digit; digit++) *digit = (char)toupper((unsigned char)*digit);
    assert_serves(&locked, scratch_write_text("saved", saved));
    stop_worker(&locked);
    stop_worker(&open);
}

TEST(openssls_own_client_finds_tls_1_3_and_no_older_version)
{
    if (access("/usr/bin/openssl", X_OK) != 0) SKIP("there is no openssl program");
    char key[65];
    REQUIRE(weft_key_generate("psk", NULL) == WEFT_OK);
    snprintf(key, sizeof key, "%s", read_file("psk", NULL));
    worker locked = WORKER("--key", "psk");
    surroundings openssl = IN(.program = "/usr/bin/openssl");
    const char *told = succeeded(WEFT_WITH(openssl, "s_client", "-connect", locked.endpoint, "-psk", key));
    assert_contains(told, "TLSv1.3, Cipher is TLS_AES_128_GCM_SHA256");
    assert_contains(told, "Temp Key"); /* so a key that leaks later opens no recorded traffic */
    REQUIRE(WEFT_WITH(openssl, "s_client", "-connect", locked.endpoint, "-psk", key, "-tls1_2").code != 0);
    REQUIRE(WEFT_WITH(openssl, "s_client", "-connect", locked.endpoint).code != 0);
    stop_worker(&locked);
}

TEST(health_checks_and_browsers_do_no_harm)
{
    REQUIRE(weft_key_generate("web", NULL) == WEFT_OK);
    const worker workers[] = {WORKER("--insecure"), WORKER("--key", "web")};
    for (size_t i = 0; i < 2; i++) {
        for (int check = 0; check < 20; check++) close(dial(&workers[i]));
        EVENTUALLY(logged(&workers[i], "left without a word") == 20);
        assert_int_equal(logged(&workers[i], "refused"), 0);
        int socket = dial(&workers[i]);
        SAY(socket, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_contains(hear_out(socket), "HTTP/1.0 400");
        assert_int_equal(logged(&workers[i], "refused: it speaks HTTP"), 1);
        assert_serves(&workers[i], i ? "web" : NULL);
        stop_worker(&workers[i]);
    }
}

TEST(a_worker_names_both_versions_and_its_limit_on_frames)
{
    worker plain = WORKER("--insecure");
    int socket = dial(&plain);
    SAY(socket, GREETING("\7"));
    assert_contains(hear_out(socket), "client speaks version 7 of the protocol, and the worker version 1");
    socket = dial(&plain);
    SAY(socket, HELLO HEADER("\10", "\0", "\1\0\0\2"));
    assert_contains(hear_out(socket), "a frame of 33554433 bytes is more than the limit of 33554432");
    socket = dial(&plain);
    SAY(socket, GREETING("\1") HEADER("\10", "\0", "\0\0\1\0"));
    assert_contains(hear_out(socket), "limit of 64");
    assert_int_equal(logged(&plain, "refused"), 3);
    assert_serves(&plain, NULL);
    stop_worker(&plain);
}

typedef struct impostor {
    int listener;
    const char *words;
    size_t bytes;
} impostor;

static void *answer_once(void *argument)
{
    const impostor *own = argument;
    int socket = accept(own->listener, NULL, NULL);
    if (write(socket, own->words, own->bytes) >= 0) hear_out(socket);
    return NULL;
}

static weft_error connect_to_impostor(const char *words, size_t bytes, const char *key_file)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    impostor other = {socket(AF_INET, SOCK_STREAM, 0), words, bytes};
    pthread_t thread;
    REQUIRE(bind(other.listener, (struct sockaddr *)&address, length) == 0 && listen(other.listener, 1) == 0 &&
            getsockname(other.listener, (struct sockaddr *)&address, &length) == 0 &&
            pthread_create(&thread, NULL, answer_once, &other) == 0);
    char endpoint[32];
    weft_error error = {0};
    snprintf(endpoint, sizeof endpoint, "127.0.0.1:%d", ntohs(address.sin_port));
    weft_remote_connect(endpoint, &(weft_remote_options){sizeof(weft_remote_options), key_file, bytes ? 60 : 0.2},
                        &error);
    pthread_join(thread, NULL);
    close(other.listener);
    if (error.code != WEFT_OK) assert_contains(error.message, endpoint);
    return error;
}

#define IMPOSTOR(words, key_file) connect_to_impostor(words, sizeof(words) - 1, key_file)

TEST(a_client_names_both_versions_and_believes_no_impostor)
{
    weft_error error = IMPOSTOR(GREETING("\11"), NULL);
    ASSERT_ERROR(WEFT_UNSUPPORTED, "worker speaks version 9 of the protocol, and the client version 1");
    error = IMPOSTOR("SSH-2.0-OpenSSH_9.2\r\n", NULL);
    ASSERT_ERROR(WEFT_IO, "not a weft worker");
    error = IMPOSTOR("", NULL);
    ASSERT_ERROR(WEFT_IO, "timed out");
    /* A faultless welcome, but in the clear, will not do for a client that has a key. */
    static const char welcome[] = GREETING("\1") HEADER("\100", "\0", "\13\0\0\0") "\0\1\0\0\0\1\1\1\1\1\1";
    REQUIRE(weft_key_generate("unused", NULL) == WEFT_OK && IMPOSTOR(welcome, NULL).code == WEFT_OK);
    error = IMPOSTOR(welcome, "unused");
    ASSERT_ERROR(WEFT_IO, "not a weft worker");
}

TEST(connections_past_the_limit_are_turned_away_until_one_leaves)
{
    weft_error error;
    worker narrow = WORKER("--connections", "2");
    int held[] = {dial(&narrow), dial(&narrow)};
    SAY(held[0], HELLO);
    SAY(held[1], HELLO);
    ASSERT_FAILS(connect_with(narrow.endpoint, NULL, &error), WEFT_DENIED, "limit of 2 connections");
    assert_int_equal(logged(&narrow, "refused"), 1);
    close(held[0]);
    EVENTUALLY(connect_with(narrow.endpoint, NULL, &error) == WEFT_OK);
    close(held[1]);
    stop_worker(&narrow);
}

TEST(one_connection_is_enough_for_one_client_after_another)
{
    worker narrow = WORKER("--connections", "1");
    for (int i = 0; i < 3; i++) {
        outcome run = WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "1", "-r", "1", "-ngl", "1,2", "--rpc",
                           narrow.endpoint, "-dev", "rpc:0");
        assert_contains(succeeded(run), "rpc:0 2");
    }
    assert_int_equal(logged(&narrow, "refused"), 0);
    stop_worker(&narrow);
}

TEST(a_caller_that_dawdles_is_dropped)
{
    weft_error error;
    worker inside = {0};
    weft_worker *hasty =
        weft_worker_start(WEFT_OPTIONS(weft_worker_options, .devices = "cpu", .handshake_seconds = 0.1), &error);
    ASSERT_MADE(hasty);
    snprintf(inside.endpoint, sizeof inside.endpoint, "%s", weft_worker_endpoint(hasty));
    int silent = dial(&inside), halting = dial(&inside);
    SAY(halting, "weft");
    assert_string_equal(hear_out(silent), "");
    assert_string_equal(hear_out(halting), "");
    weft_worker_free(hasty);
}

/* Reads a frame that is no heartbeat, and gives its two parts as one, in static storage. */
static weft_cursor hear_frame(int socket, uint32_t expected_kind)
{
    static unsigned char header[12], parts[1024];
    do REQUIRE(recv(socket, header, sizeof header, MSG_WAITALL) == sizeof header);
    while (header[0] == 67);
    weft_cursor in = weft_cursor_over(header, sizeof header);
    assert_int_equal(weft_cursor_u32(&in), expected_kind);
    ssize_t bytes = weft_cursor_u32(&in);
    bytes += weft_cursor_u32(&in);
    REQUIRE(bytes < (ssize_t)sizeof parts && (!bytes || recv(socket, parts, (size_t)bytes, MSG_WAITALL) == bytes));
    parts[bytes] = 0;
    return weft_cursor_over(parts, (size_t)bytes);
}

TEST(a_handle_from_one_worker_means_nothing_to_another)
{
    enum { ANSWER = 64, FAILURE = 65 };
    const worker workers[] = {WORKER("--insecure"), WORKER("--insecure")};
    int sockets[2];
    char reads[2][32] = {"\13", "\13"};
    for (int i = 0; i < 2; i++) {
        char greeting[12];
        sockets[i] = dial(&workers[i]);
        SAY(sockets[i], HELLO HEADER("\2", "\1", NO_DATA) "\0" HEADER("\5", "\2", NO_DATA) "\100\0");
        REQUIRE(recv(sockets[i], greeting, sizeof greeting, MSG_WAITALL) == sizeof greeting);
        hear_frame(sockets[i], ANSWER);
        hear_frame(sockets[i], ANSWER);
        /* Each is its worker's first buffer. This would read a byte of it. */
        weft_cursor handle = hear_frame(sockets[i], ANSWER);
        memcpy(reads[i] + 12, handle.data, handle.bytes);
        reads[i][12 + handle.bytes + 1] = 1;
        reads[i][4] = (char)(handle.bytes + 3);
    }
    for (int i = 0; i < 2; i++) {
        REQUIRE(write(sockets[i], reads[1 - i], 12 + (size_t)reads[1 - i][4]) > 0);
        assert_contains((const char *)hear_frame(sockets[i], FAILURE).data, "belongs to another connection");
        REQUIRE(write(sockets[i], reads[i], 12 + (size_t)reads[i][4]) > 0);
        assert_int_equal(hear_frame(sockets[i], ANSWER).bytes, 1);
        assert_int_equal(logged(&workers[i], "refused a request"), 1);
        close(sockets[i]);
        stop_worker(&workers[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(it_serves_the_cpu_on_loopback_and_sigterm_ends_it_under_a_client),
        CLUSTER_TEST(it_serves_over_ipv6),
        CLUSTER_TEST(a_unix_socket_replaces_only_a_dead_one_and_is_removed),
        CLUSTER_TEST(wrong_calls_are_explained),
        CLUSTER_TEST(keygen_makes_a_private_key_and_replaces_nothing),
        CLUSTER_TEST(only_the_same_key_gets_in),
        CLUSTER_TEST(openssls_own_client_finds_tls_1_3_and_no_older_version),
        CLUSTER_TEST(health_checks_and_browsers_do_no_harm),
        CLUSTER_TEST(a_worker_names_both_versions_and_its_limit_on_frames),
        CLUSTER_TEST(a_client_names_both_versions_and_believes_no_impostor),
        CLUSTER_TEST(connections_past_the_limit_are_turned_away_until_one_leaves),
        CLUSTER_TEST(one_connection_is_enough_for_one_client_after_another),
        CLUSTER_TEST(a_caller_that_dawdles_is_dropped),
        CLUSTER_TEST(a_handle_from_one_worker_means_nothing_to_another),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
