/* Keeps text, messages and the bar out of each other's lines. Messages come from any thread, so stderr's own lock
 * guards the bar. */
#include "cli/console.h"

#include "base/clock.h"
#include "base/printable.h"
#include "cli/output.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

bool cli_prints_to_terminal(void)
{
    if (!isatty(STDOUT_FILENO)) return false;
    char path[48];
    struct stat launcher;
    snprintf(path, sizeof path, "/proc/%d/fd/1", (int)getppid());
    return !getenv("OMPI_COMM_WORLD_RANK") || (stat(path, &launcher) == 0 && S_ISCHR(launcher.st_mode));
}

int cli_terminal_columns(int descriptor)
{
    struct winsize window = {0};
    return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
}

/* ---- The progress bar ---- */

static struct {
    atomic_bool is_shown;
    double next_time;
} bar;

static void write_unbuffered(const char *text, size_t length)
{
    (void)!write(STDERR_FILENO, text, length);
}

void cli_clear_progress_in_handler(void)
{
    static const char erase[] = "\r\033[K";
    if (atomic_exchange(&bar.is_shown, false)) write_unbuffered(erase, sizeof erase - 1);
}

void cli_clear_progress(void)
{
    flockfile(stderr);
    cli_clear_progress_in_handler();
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
    bar.is_shown = true;
    fprintf(stderr, "\r%.*s\033[K", cli_terminal_columns(STDERR_FILENO) - 1, line);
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

/* ---- Generated text, and messages, which may break into it ---- */

static atomic_bool is_line_open;

void cli_print_text(const char *text, size_t length)
{
    static bool has_asked, is_terminal;
    if (!has_asked) is_terminal = cli_prints_to_terminal();
    has_asked = true;
    if (is_terminal) cli_print_prose(text, length);
    else fwrite(text, 1, length, stdout);
    if (length) is_line_open = text[length - 1] != '\n';
}

bool cli_take_open_line(void)
{
    return atomic_exchange(&is_line_open, false);
}

static const char *start_of_message(void)
{
    struct stat output, errors;
    bool streams_meet = fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
                        output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
    return streams_meet && cli_take_open_line() ? "\nweft: " : "weft: ";
}

void cli_say(const char *message)
{
    flockfile(stderr);
    cli_clear_progress();
    fprintf(stderr, "%s%s\n", start_of_message(), message);
    funlockfile(stderr);
}

/* One write, so that the lines of several ranks do not mix. The path is escaped as weft_fail would. */
void cli_say_in_handler(const char *path, const char *cause)
{
    enum { PATH_ROOM = 2048, CAUSE_ROOM = 256 };
    static const char digits[] = "0123456789abcdef";
    char line[PATH_ROOM + CAUSE_ROOM + 8], *next = stpcpy(line, start_of_message());
    for (const char *end = path + strlen(path); path < end && next < line + PATH_ROOM;) {
        uint32_t code = 0;
        size_t size = weft_read_character(path, (size_t)(end - path), &code);
        if (size && weft_is_printable(code)) {
            while (size--) *next++ = *path++;
        } else {
            next = stpcpy(next, "\\x");
            *next++ = digits[(uint8_t)*path >> 4];
            *next++ = digits[*path++ & 15];
        }
    }
    next = stpncpy(stpcpy(next, ": "), cause, CAUSE_ROOM);
    *next++ = '\n';
    cli_clear_progress_in_handler();
    write_unbuffered(line, (size_t)(next - line));
}

static void print_log(void *user, weft_log_level level, const char *message)
{
    if (level >= *(const weft_log_level *)user) cli_say(message);
}

void cli_log_from(weft_log_level level)
{
    static weft_log_level least;
    least = level;
    weft_set_log(print_log, &least);
}
