/* Telling ggml's log how things went. */
#include "ggml/plugin/plugin.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void weft_ggml_log(enum ggml_log_level level, const char *format, ...)
{
    char text[2 * sizeof(weft_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Names come from files, and an error's message has them escaped. */
    weft_error line;
    weft_fail(&line, WEFT_INVALID, "%s", text);
    if (weft_ggml_logger) weft_ggml_logger(level, "weft: %s\n", line.message);
}

bool weft_ggml_logs_plans(void)
{
    const char *setting = getenv("WEFT_GGML_LOG_PLANS");
    return setting && strcmp(setting, "1") == 0;
}

enum ggml_status weft_ggml_report(const char *who, weft_status status, const weft_error *error)
{
    if (status == WEFT_OK) return GGML_STATUS_SUCCESS;
    if (status == WEFT_CANCELLED) return GGML_STATUS_ABORTED;
    weft_ggml_log(GGML_LOG_LEVEL_ERROR, "%s: %s", who, error->message);
    return status == WEFT_NO_MEMORY ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_FAILED;
}
