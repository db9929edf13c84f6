/* Reads rather than maps, so that pipes and terminals serve too. */
#include "cli/text.h"

#include "base/error.h"
#include "base/text.h"

#include <utf8proc.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST = 1 << 28 };

const char *cli_name_of_text(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

weft_status cli_open_lines(cli_lines *lines, const char *path, weft_error *error)
{
    *lines = (cli_lines){.name = cli_name_of_text(path)};
    lines->file = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    return lines->file < 0 ? weft_fail_errno(error, errno, "%s", path) : WEFT_OK;
}

void cli_close_lines(cli_lines *lines)
{
    if (lines->file > STDIN_FILENO) close(lines->file);
    weft_free(lines->buffer.items);
}

static weft_status check_length(const cli_lines *lines, size_t length, weft_error *error)
{
    if (length <= LONGEST) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s: a text may have at most %d MiB", lines->name, LONGEST >> 20);
}

/* Leaves room for a zero. */
static weft_status read_more(cli_lines *lines, weft_error *error)
{
    enum { STEP = 1 << 16 };
    cli_bytes *buffer = &lines->buffer;
    WEFT_TRY(check_length(lines, buffer->count, error));
    WEFT_TRY(WEFT_RESERVE(*buffer, STEP + 1, error));
    ssize_t got = read(lines->file, buffer->items + buffer->count, STEP);
    if (got < 0) return errno == EINTR ? WEFT_OK : weft_fail_errno(error, errno, "%s: cannot be read", lines->name);
    buffer->count += (size_t)got;
    lines->has_ended = got == 0;
    return WEFT_OK;
}

weft_status cli_append(cli_bytes *bytes, const char *text, size_t length, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(*bytes, length + 1, error));
    memcpy(bytes->items + bytes->count, text, length);
    bytes->items[bytes->count += length] = 0;
    return WEFT_OK;
}

/* A file that begins with the first byte of UTF-16's mark is no UTF-8, and is converted whole. */
static weft_status read_start(cli_lines *lines, weft_error *error)
{
    cli_bytes *buffer = &lines->buffer;
    while (!lines->has_ended &&
           (!buffer->count || (uint8_t)buffer->items[0] >= 0xFE || (buffer->items[0] == '\xEF' && buffer->count < 3)))
        WEFT_TRY(read_more(lines, error));
    weft_decoded_text text;
    WEFT_TRY(weft_prefix_error(error, weft_decode_text(buffer->items, buffer->count, &text, error), "%s", lines->name));
    if (!text.copy) {
        lines->start = buffer->count - text.length;
        return WEFT_OK;
    }
    buffer->count = 0;
    weft_status status = cli_append(buffer, text.bytes, text.length, error);
    weft_free(text.copy);
    return status;
}

/* Nothing tells which of the older encodings a file has, and a model would answer the wrong letters without a word. */
static weft_status check_line(const cli_lines *lines, const char *line, size_t length, weft_error *error)
{
    for (size_t at = 0; at < length;) {
        int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)line + at, (utf8proc_ssize_t)(length - at), &code);
        if (size < 0 || !code)
            return WEFT_FAIL(error, WEFT_CORRUPT,
                             "%s: line %zu has the byte 0x%02X, which is not text in UTF-8; save it as UTF-8",
                             lines->name, lines->number, (uint8_t)line[at]);
        at += (size_t)size;
    }
    return WEFT_OK;
}

/* Sets `*length` to the next line's. */
static weft_status find_line_end(cli_lines *lines, size_t *length, weft_error *error)
{
    cli_bytes *buffer = &lines->buffer;
    for (*length = 0;;) {
        if (lines->start + *length < buffer->count) {
            char byte = buffer->items[lines->start + *length];
            if (lines->after_return && byte == '\n') lines->start++;
            else if (byte == '\n' || byte == '\r') return WEFT_OK;
            else ++*length;
            lines->after_return = false;
        } else if (lines->has_ended) {
            return WEFT_OK;
        } else {
            if (lines->start) memmove(buffer->items, buffer->items + lines->start, *length);
            buffer->count = *length;
            lines->start = 0;
            WEFT_TRY(read_more(lines, error));
        }
    }
}

weft_status cli_next_line(cli_lines *lines, const char **line, weft_error *error)
{
    size_t length = 0;
    *line = NULL;
    if (!lines->buffer.items) WEFT_TRY(read_start(lines, error));
    WEFT_TRY(find_line_end(lines, &length, error));
    if (lines->start == lines->buffer.count) return WEFT_OK;
    char *text = lines->buffer.items + lines->start;
    bool has_end = lines->start + length < lines->buffer.count;
    lines->after_return = has_end && text[length] == '\r';
    lines->start += length + has_end;
    lines->number++;
    text[length] = 0;
    *line = text;
    return check_line(lines, text, length, error);
}

static weft_status join_lines(cli_lines *lines, cli_bytes *text, weft_error *error)
{
    for (;;) {
        const char *line = NULL;
        WEFT_TRY(cli_next_line(lines, &line, error));
        WEFT_TRY(cli_append(text, "\n", line && lines->number > 1, error));
        if (!line) return WEFT_OK;
        WEFT_TRY(check_length(lines, text->count + strlen(line), error));
        WEFT_TRY(cli_append(text, line, strlen(line), error));
    }
}

weft_status cli_read_file(const char *path, bool as_text, cli_bytes *bytes, weft_error *error)
{
    cli_lines lines;
    weft_status status = cli_open_lines(&lines, path, error);
    if (status == WEFT_OK && as_text) status = join_lines(&lines, bytes, error);
    while (status == WEFT_OK && !lines.has_ended) status = read_more(&lines, error);
    if (!as_text) {
        *bytes = lines.buffer;
        lines.buffer = (cli_bytes){0};
    }
    cli_close_lines(&lines);
    return status;
}
