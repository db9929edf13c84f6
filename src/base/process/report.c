/* Messages that leave the library: errors, the log and the version. */
#include <weft/runtime.h>

#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = sizeof((weft_error *)0)->message };

static weft_log_callback *_Atomic log_callback;
static void *log_user;

const char *weft_version(void)
{
    return WEFT_VERSION;
}

/* Formats one line. One that is too long loses its middle, since the cause comes last. */
static void WEFT_PRINTF(2, 0) format_line(char line[MESSAGE_BYTES], const char *format, va_list arguments)
{
    enum { RAW_BYTES = 6 * MESSAGE_BYTES, HALF = MESSAGE_BYTES / 2 - 8 };
    char raw[RAW_BYTES];
    char escaped[RAW_BYTES + 8];
    if (vsnprintf(raw, sizeof raw, format, arguments) < 0) raw[0] = '\0';
    size_t length = 0;
    for (const char *at = raw, *end = raw + strlen(raw); at < end && length < RAW_BYTES;) {
        uint32_t code = 0;
        size_t bytes = weft_read_character(at, (size_t)(end - at), &code);
        if (bytes && weft_is_printable(code))
            while (bytes--) escaped[length++] = *at++;
        else length += (size_t)snprintf(escaped + length, 5, "\\x%02x", (unsigned char)*at++);
    }
    escaped[length] = '\0';
    if (length < MESSAGE_BYTES) {
        memcpy(line, escaped, length + 1);
        return;
    }
    size_t head = HALF;
    size_t tail = length - HALF;
    while (head > 0 && (escaped[head] & 0xc0) == 0x80) head--;
    while ((escaped[tail] & 0xc0) == 0x80) tail++;
    snprintf(line, MESSAGE_BYTES, "%.*s...%.*s", (int)head, escaped, (int)HALF, escaped + tail);
}

weft_status weft_fail(weft_error *error, weft_status code, const char *format, ...)
{
    if (!error) return code;
    va_list arguments;
    va_start(arguments, format);
    format_line(error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    return code;
}

void weft_set_log(weft_log_callback *callback, void *user)
{
    if (callback) log_user = user;
    log_callback = callback;
}

void weft_log(weft_log_level level, const char *format, ...)
{
    /* Read once: an interpreter that is exiting clears it while its other threads may still be at work. */
    weft_log_callback *callback = log_callback;
    if (!callback) return;
    char line[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    callback(log_user, level, line);
}
