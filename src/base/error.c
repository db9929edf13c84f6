/* Helpers for passing errors up. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

weft_status weft_prefix_error(weft_error *error, weft_status status, const char *format, ...)
{
    if (status == WEFT_OK || !error) return status;
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    return weft_fail(error, status, "%s: %s", prefix, error->message);
}

static weft_status status_of_errno(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR: return WEFT_NOT_FOUND;
    case EACCES:
    case EPERM: return WEFT_DENIED;
    case ENOMEM: return WEFT_NO_MEMORY;
    default: return WEFT_IO;
    }
}

weft_status weft_fail_errno(weft_error *error, int number, const char *format, ...)
{
    char what[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return weft_fail(error, status_of_errno(number), "%s: %s", what, strerror(number));
}

weft_status weft_read_options(void *full, size_t full_size, const void *given, weft_error *error)
{
    enum { LARGEST_PLAUSIBLE = 4096 };
    memset(full, 0, full_size);
    if (!given) return WEFT_OK;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > LARGEST_PLAUSIBLE)
        return weft_fail(error, WEFT_INVALID, "options must begin with their size, but that field is %zu", size);
    for (size_t i = full_size; i < size; i++)
        if (((const unsigned char *)given)[i])
            return weft_fail(error, WEFT_UNSUPPORTED, "an option is set that this version of weft lacks");
    memcpy(full, given, size < full_size ? size : full_size);
    return WEFT_OK;
}
