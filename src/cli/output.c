/* Escaped text, sizes, the log and the progress bar. */
#include "cli/output.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/identify.h"
#include "base/mapping.h"
#include "base/memory.h"

#include <utf8proc.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

weft_status cli_flush(weft_error *error)
{
    static int cause;
    if (!cause && (fflush(stdout) != 0 || ferror(stdout))) cause = errno ? errno : EIO;
    if (!cause) return WEFT_OK;
    if (cause == EPIPE) return WEFT_FAIL(error, WEFT_CANCELLED, "standard output was closed");
    return weft_fail_errno(error, cause, "cannot write to standard output");
}

static bool is_invisible(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

static int print_code(FILE *stream, int32_t character)
{
    if (character < 0x10000) return fprintf(stream, "\\u%04x", (unsigned)character);
    return fprintf(stream, "\\u%04x\\u%04x", 0xD7C0U + ((unsigned)character >> 10),
                   0xDC00U + ((unsigned)character & 0x3FF));
}

static int escape(FILE *stream, const char *text, size_t length, bool for_json)
{
    static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";
    int printed = 0;
    for (size_t at = 0; at < length;) {
        int32_t character = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(length - at), &character);
        const char *special = memchr(named, text[at], sizeof named - 1);
        if (size < 0)
            printed += for_json ? print_code(stream, 0xFFFD) : fprintf(stream, "\\x%02X", (unsigned char)text[at]);
        else if (special) printed += fprintf(stream, "\\%c", names[special - named]);
        else if (is_invisible(character)) printed += print_code(stream, character);
        else printed += fwrite(text + at, (size_t)size, 1, stream) > 0;
        at += size < 0 ? 1 : (size_t)size;
    }
    return printed;
}

int cli_print_escaped(const char *text, size_t length)
{
    return escape(stdout, text, length, false);
}

void cli_print_padded(const char *text, int width)
{
    printf("%*s", (int)weft_max(0, width - escape(stdout, text, strlen(text), false)), "");
}

char *cli_escape(const char *text, weft_error *error)
{
    char *written = NULL, *escaped = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    if (stream) escape(stream, text, strlen(text), false);
    if (stream && fclose(stream) == 0) escaped = weft_copy_bytes(written, length, error);
    else weft_fail_errno(error, ENOMEM, "cannot escape a name");
    free(written);
    return escaped;
}

void cli_write_json_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    escape(stream, text, strlen(text), true);
    fputc('"', stream);
}

void cli_print_json_string(const char *text)
{
    cli_write_json_string(stdout, text);
}

void cli_print_json_text(const char *text, size_t length)
{
    putchar('"');
    escape(stdout, text, length, true);
    putchar('"');
}

cli_shape cli_format_shape(int rank, const int64_t *sizes)
{
    cli_shape shape = {"["};
    size_t length = 1;
    for (int axis = 0; axis < rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64, axis ? ", " : "",
                                   sizes[axis]);
    shape.text[length] = ']';
    return shape;
}

cli_size cli_format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < WEFT_COUNT(units); unit++) amount /= 1024;
    cli_size size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0, amount, units[unit]);
    return size;
}

cli_word cli_lower_case(const char *name)
{
    cli_word lower = {""};
    for (size_t i = 0; name[i] && i + 1 < sizeof lower.text; i++) lower.text[i] = (char)tolower((unsigned char)name[i]);
    return lower;
}

int cli_terminal_columns(int descriptor)
{
    struct winsize window = {0};
    return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
}

weft_status cli_spare_weights(const char *path, weft_error *error)
{
    struct stat about;
    weft_mapping file;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || weft_mapping_open(&file, path, NULL) != WEFT_OK)
        return WEFT_OK;
    weft_file_kind kind = weft_identify(file.data, file.bytes).kind;
    weft_mapping_close(&file);
    if (kind != WEFT_FILE_GGUF && kind != WEFT_FILE_SAFETENSORS) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s: the output would replace a model", path);
}

/* ---- The progress bar. The log may come from any thread, so stderr's own lock guards it. ---- */

static struct {
    bool is_shown;
    double next_time;
} bar;

void cli_clear_progress(void)
{
    flockfile(stderr);
    if (bar.is_shown) fputs("\r\033[K", stderr);
    bar.is_shown = false;
    funlockfile(stderr);
}

static void draw_bar(const char *what, uint64_t done, uint64_t total)
{
    enum { CELLS = 20 };
    char line[200];
    weft_error name; /* for its escaping: `what` may come from a server */
    weft_fail(&name, WEFT_OK, "%s", what);
    for (char *byte = name.message; *byte; byte++)
        if (*byte & 0x80) *byte = '?'; /* so that a byte is a column */

    int percent = total ? (int)(100.0 * (double)done / (double)total) : 0;
    if (!total) snprintf(line, sizeof line, "%s  %.100s", cli_format_bytes(done).text, name.message);
    else
        snprintf(line, sizeof line, "%3d%% [%-*.*s] %s of %s  %.100s", percent, CELLS, percent * CELLS / 100,
                 "====================", cli_format_bytes(done).text, cli_format_bytes(total).text, name.message);
    fprintf(stderr, "\r%.*s\033[K", cli_terminal_columns(STDERR_FILENO) - 1, line);
    bar.is_shown = true;
}

static bool report_progress(void *user, const char *what, uint64_t done, uint64_t total)
{
    const double interval = 0.1;
    double now = weft_seconds();
    (void)user;
    flockfile(stderr);
    if (total && done >= total) {
        cli_clear_progress();
    } else if (!bar.is_shown || now >= bar.next_time) {
        draw_bar(what, done, total);
        bar.next_time = now + interval;
    }
    funlockfile(stderr);
    return true;
}

weft_progress cli_progress(void)
{
    return (weft_progress){isatty(STDERR_FILENO) ? report_progress : NULL, NULL};
}

/* ---- The log, which may break into a text that is being generated ---- */

static atomic_bool is_line_open;

void cli_print_text(const char *text, size_t length)
{
    fwrite(text, 1, length, stdout);
    if (length) is_line_open = text[length - 1] != '\n';
}

bool cli_take_open_line(void)
{
    return atomic_exchange(&is_line_open, false);
}

static bool streams_meet(void)
{
    struct stat output, errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 && output.st_dev == errors.st_dev &&
           output.st_ino == errors.st_ino;
}

static void print_log(void *user, weft_log_level level, const char *message)
{
    if (level < *(const weft_log_level *)user) return;
    cli_clear_progress();
    fprintf(stderr, "%sweft: %s\n", streams_meet() && cli_take_open_line() ? "\n" : "", message);
}

void cli_start_log(bool verbose)
{
    cli_log_from(verbose ? WEFT_LOG_DEBUG : WEFT_LOG_WARNING);
}

void cli_log_from(weft_log_level level)
{
    static weft_log_level least;
    least = level;
    weft_set_log(print_log, &least);
}
