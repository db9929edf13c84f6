/* Version 1 of the protocol, byte by byte. Clients that say this exist for ever, so no line of it may change. */
#include "remote/served.h"
#include "support/scratch.h"

#include "base/cursor.h"
#include "base/writer.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { NONE, ANSWER = 64, FAILURE = 65, REFUSAL = 66, HEARTBEAT = 67 };

/* Bytes are in hexadecimal. $0 to $9 is a handle, which the answer that first has it defines. In an answer, ? is any
 * varint, and * is all the rest. */
typedef struct exchange {
    size_t kind;
    const char *fields, *data;
    size_t reply_kind;
    const char *reply;
} exchange;

/* "heap:0", no description, an accelerator, its free memory, 1 GiB twice, its alignment, its ops and its types. */
#define DEVICE "06 686561703a30 00 02 ? 8080808004 8080808004 ? ? ? *"

/* y = x * w, in three bindings, over n <= 4 floats. */
#define SEGMENT                                                                                                        \
    "01 01 04 01 03"                                                                                                   \
    "00 00 0000 0000 08"                                                                                               \
    "00 00 00 01 00 0000 01 0002"                                                                                      \
    "00 00 01 01 00 0000 01 0002"                                                                                      \
    "00 00 02 01 00 0000 01 0002"                                                                                      \
    "0d 03 02 01 02 02 00 00 00"

#define FLOATS_1_2_3 "0000803f 00000040 00004040"
#define FLOATS_4_5_6 "00008040 0000a040 0000c040"
#define THEIR_SHA_256 "3928b70927b41c1097fc750dc2759c182b37246ba79c1dfef52e7d96a86c944b"
#define HALVES "0001 0203 0405 0607 0809 0a0b 0c0d 0e0f 1011 1213 1415 1617 1819 1a1b 1c1d 1e1f"

static const exchange conversation[] = {
    {1, "d00f", "", ANSWER, "01 01" DEVICE},
    {2, "00", "", ANSWER, DEVICE},
    {3, "", "", ANSWER, DEVICE},
    {4, "", SEGMENT, ANSWER, "01 ? 00"},
    {5, "0c 00", "", ANSWER, "$0"},
    {5, "0c 01", "", ANSWER, "$1"},
    {5, "8001 02", "", ANSWER, "$2"},
    {5, "808004 03", "", ANSWER, "$3"},
    {6, "", SEGMENT, ANSWER, "$4"},
    {8, "$0 00 0c 00", FLOATS_1_2_3, NONE, ""},
    {10, "$1 00 0c 00", THEIR_SHA_256, ANSWER, "00"},
    {9, "$1 00 0c 00", FLOATS_4_5_6, NONE, ""},
    {13, "$1 00 0c 00", "", NONE, ""},
    {10, "$1 00 0c 00", THEIR_SHA_256, ANSWER, "01"},
    {14, "$4 01 00 03 $0 00 $1 00 $2 00 $3 00", "", ANSWER, ""},
    {11, "$2 00 0c 00", "", ANSWER, "00008040 00002041 00009041"},
    {14, "$4 02 01 02 $0 00 $0 00 $2 00 $3 00", "", ANSWER, "*"},
    {13, "$2 08 02 7f", "", NONE, ""},
    {12, "$2 0a $0 02 02", "", NONE, ""},
    {11, "$2 00 0c 00", "", ANSWER, "0000803f 00008040 7f7f 803f"},
    /* 32 rows of one F16, in the CPU's packed layout. */
    {8, "$2 40 40 01 01 20 01", HALVES HALVES, NONE, ""},
    {11, "$2 40 40 01 01 20 01", "", ANSWER, HALVES HALVES},
    {15, "$4 03", "", NONE, ""},
    {14, "$4 03 00 03 $0 00 $1 00 $2 00 $3 00", "", FAILURE, "08 *"},
    {7, "$4", "", ANSWER, ""},
    {7, "$0", "", ANSWER, ""},
    {11, "$0 00 01 00", "", FAILURE, "01 *"},
    {16, "", "", ANSWER, ""},
    {63, "", "", REFUSAL, "04 *"},
};

static uint64_t handles[10];

static unsigned char hexadecimal_at(const char *text)
{
    return (unsigned char)strtol((char[]){text[0], text[1], 0}, NULL, 16);
}

static size_t spell(weft_writer *out, const char *text)
{
    size_t before = out->count;
    for (; *(text += strspn(text, " ")); text += 2)
        if (*text == '$') weft_write_varint(out, handles[text[1] - '0']);
        else weft_write_bytes(out, &(unsigned char){hexadecimal_at(text)}, 1);
    return out->count - before;
}

static bool matches(weft_cursor in, const char *text)
{
    for (; *(text += strspn(text, " ")) && *text != '*'; text += *text == '?' ? 1 : 2) {
        if (*text == '?') weft_cursor_varint(&in);
        else if (*text == '$') handles[text[1] - '0'] = weft_cursor_varint(&in);
        else if (weft_cursor_number(&in, 1) != hexadecimal_at(text)) return false;
    }
    return !in.ran_out && (*text == '*' || in.offset == in.bytes);
}

static void hear(int socket, void *data, size_t bytes)
{
    REQUIRE(!bytes || recv(socket, data, bytes, MSG_WAITALL) == (ssize_t)bytes);
}

static void ask(int socket, const exchange *line)
{
    weft_writer out = {0};
    uint32_t header[3] = {(uint32_t)line->kind};
    weft_write_bytes(&out, header, sizeof header);
    header[1] = (uint32_t)spell(&out, line->fields);
    header[2] = (uint32_t)spell(&out, line->data);
    memcpy(out.items, header, sizeof header);
    REQUIRE(write(socket, out.items, out.count) == (ssize_t)out.count);
    weft_free(out.items);
}

static void expect_reply(int socket, const exchange *line)
{
    uint32_t header[3];
    unsigned char parts[2048];
    do hear(socket, header, sizeof header);
    while (header[0] == HEARTBEAT);
    REQUIRE(header[1] == (header[0] != ANSWER) && header[2] < sizeof parts);
    hear(socket, parts, header[1] + header[2]);
    if (header[0] != line->reply_kind || !matches(weft_cursor_over(parts, header[1] + header[2]), line->reply))
        FAIL("request %zu (%s) got a frame %u of %u bytes: %.*s", line->kind, line->fields, header[0], header[2],
             header[1] ? (int)header[2] : 0, parts + 1);
}

static void converse(const exchange *lines, size_t count)
{
    char host[256], greeting[12];
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch_path("socket"));
    snprintf(host, sizeof host, "unix:%s", address.sun_path);
    served where = SERVE(0, .host = host, .cache_folder = scratch_path("cache"), .handshake_seconds = 60);
    int caller = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(connect(caller, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(write(caller, "weft-rpc\1\0\0\0", sizeof greeting) == sizeof greeting);
    for (size_t i = 0; i < count; i++) {
        ask(caller, &lines[i]);
        if (!i) hear(caller, greeting, sizeof greeting);
        if (lines[i].reply_kind != NONE) expect_reply(caller, &lines[i]);
    }
    assert_memory_equal(greeting, "weft-rpc\1\0\0\0", sizeof greeting);
    close(caller);
    weft_worker_free(where.worker);
}

TEST(a_worker_answers_the_first_release_as_it_did_then)
{
    converse(conversation, WEFT_COUNT(conversation));
}

TEST(a_worker_ignores_what_a_later_release_adds_to_its_hello)
{
    static const exchange lines[] = {{1, "d00f 07 ff01", "", ANSWER, "01 01" DEVICE}, {2, "00", "", ANSWER, DEVICE}};
    converse(lines, WEFT_COUNT(lines));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_answers_the_first_release_as_it_did_then),
        cmocka_unit_test(a_worker_ignores_what_a_later_release_adds_to_its_hello),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
