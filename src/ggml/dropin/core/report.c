/* The log, and the end of a program that made a wrong call. */
#include "ggml/dropin/core/core.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>

static ggml_log_callback log_callback = ggml_log_callback_default;
static void *log_user;
static ggml_abort_callback_t abort_callback;

void ggml_log_callback_default(enum ggml_log_level level, const char *text, void *user)
{
    (void)level;
    (void)user;
    (void)fputs(text, stderr);
}

void ggml_log_set(ggml_log_callback callback, void *user)
{
    log_callback = callback ? callback : ggml_log_callback_default;
    log_user = user;
}

void ggml_log_get(ggml_log_callback *callback, void **user)
{
    *callback = log_callback;
    *user = log_user;
}

void ggml_log_internal(enum ggml_log_level level, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof text) text[sizeof text - 2] = '\n';
    if (length >= 0) log_callback(level, text, log_user);
}

ggml_abort_callback_t ggml_set_abort_callback(ggml_abort_callback_t callback)
{
    ggml_abort_callback_t previous = abort_callback;
    abort_callback = callback;
    return previous;
}

void ggml_abort(const char *place, int line, const char *format, ...)
{
    char cause[1536];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    char message[2048];
    if (line) (void)snprintf(message, sizeof message, "%.400s:%d: %s", place, line, cause);
    else (void)snprintf(message, sizeof message, "%.400s: %s", place, cause);
    (void)fflush(stdout);
    if (abort_callback) abort_callback(message);
    else (void)fprintf(stderr, "%s\n", message);
    abort();
}

void weft_ggml_stop(const char *place, const char *format, ...)
{
    char cause[2 * sizeof(weft_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    weft_error escaped;
    weft_fail(&escaped, WEFT_INVALID, "%s", cause);
    ggml_abort(place, 0, "%s", escaped.message);
}

const char *ggml_status_to_string(enum ggml_status status)
{
    static const char *const texts[] = {"GGML status: error (failed to allocate memory)",
                                        "GGML status: error (operation failed)", "GGML status: success",
                                        "GGML status: warning (operation aborted)"};
    size_t index = (size_t)status - (size_t)GGML_STATUS_ALLOC_FAILED;
    return index < WEFT_COUNT(texts) ? texts[index] : "GGML status: unknown";
}
