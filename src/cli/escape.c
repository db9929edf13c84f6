/* Keeps text from files, peers and models from being anything but text. */
#include "cli/output.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/printable.h"

#include <utf8proc.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum style { NAME, JSON, PROSE } style;

static bool stays_in_name(uint32_t code)
{
    return weft_is_printable(code) && code != '"' && code != '\\' &&
           utf8proc_category((int32_t)code) != UTF8PROC_CATEGORY_CF;
}

/* Arabic and Hebrew need the marks, which act as one more letter would, and scripts and emoji need the joiners. */
static bool stays_in_prose(uint32_t code)
{
    bool is_direction_mark = code == 0x61C || code == 0x200E || code == 0x200F;
    return weft_is_printable(code) || code == '\n' || code == '\t' || is_direction_mark;
}

static int write_code(FILE *stream, uint32_t code)
{
    static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";
    const char *special = code < 0x80 ? memchr(named, (int)code, sizeof named - 1) : NULL;
    if (special) return fprintf(stream, "\\%c", names[special - named]);
    if (code < 0x10000) return fprintf(stream, "\\u%04x", code);
    return fprintf(stream, "\\u%04x\\u%04x", 0xD7C0U + (code >> 10), 0xDC00U + (code & 0x3FF));
}

static int escape(FILE *stream, const char *text, size_t length, style manner)
{
    int printed = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        size_t size = weft_read_character(text + at, length - at, &code);
        if (!size && manner == JSON) printed += write_code(stream, 0xFFFD);
        else if (!size) printed += fprintf(stream, "\\x%02X", (unsigned char)text[at]);
        else if (manner == PROSE ? stays_in_prose(code) : stays_in_name(code))
            printed += fwrite(text + at, size, 1, stream) > 0;
        else printed += write_code(stream, code);
        at += size ? size : 1;
    }
    return printed;
}

int cli_write_escaped(FILE *stream, const char *text, size_t length)
{
    return escape(stream, text, length, NAME);
}

void cli_print_escaped(const char *text)
{
    escape(stdout, text, strlen(text), NAME);
}

void cli_print_padded(const char *text, int width)
{
    printf("%*s", (int)weft_max(0, width - escape(stdout, text, strlen(text), NAME)), "");
}

void cli_print_name(const char *name)
{
    enum { COLUMNS = 44 };
    fputs("  ", stdout);
    cli_print_padded(name, COLUMNS);
    putchar(' ');
}

char *cli_escape(const char *text, weft_error *error)
{
    char *written = NULL, *escaped = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    if (stream) escape(stream, text, strlen(text), NAME);
    if (stream && fclose(stream) == 0) escaped = weft_copy_bytes(written, length, error);
    else weft_fail_errno(error, ENOMEM, "cannot escape a name");
    free(written);
    return escaped;
}

static void write_json(FILE *stream, const char *text, size_t length)
{
    fputc('"', stream);
    escape(stream, text, length, JSON);
    fputc('"', stream);
}

void cli_write_json_string(FILE *stream, const char *text)
{
    write_json(stream, text, strlen(text));
}

void cli_print_json_string(const char *text)
{
    write_json(stdout, text, strlen(text));
}

void cli_print_json_text(const char *text, size_t length)
{
    write_json(stdout, text, length);
}

/* A carriage return is part of a line end if a line feed follows, which may be in the next piece. */
void cli_print_prose(const char *text, size_t length)
{
    static bool holds_return;
    for (const char *end = text + length; text < end;) {
        if (holds_return && *text != '\n') write_code(stdout, '\r');
        const char *next = memchr(text, '\r', (size_t)(end - text));
        escape(stdout, text, (size_t)((next ? next : end) - text), PROSE);
        holds_return = next;
        text = next ? next + 1 : end;
    }
}

size_t cli_shown_length(const char *text, size_t length, size_t most)
{
    if (length <= most) return length;
    for (int i = 0; i < 3 && most && (text[most] & 0xC0) == 0x80; i++) most--;
    return most;
}
