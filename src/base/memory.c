/* Growing arrays and copied strings. */
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

weft_status weft_reserve(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_bytes,
                         weft_error *error)
{
    if (extra <= *capacity - count) return WEFT_OK;
    size_t needed = extra > SIZE_MAX - count ? SIZE_MAX : count + extra;
    size_t doubled = *capacity ? 2 * *capacity : 8;
    size_t grown = needed > doubled ? needed : doubled;
    void *larger = weft_allocate(grown, item_bytes, error);
    if (!larger) return WEFT_NO_MEMORY;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    if (count) memcpy(larger, items, count * item_bytes);
    weft_free(items);
    memcpy(items_address, &larger, sizeof larger);
    *capacity = grown;
    return WEFT_OK;
}

void *weft_copy_bytes(const void *bytes, size_t length, weft_error *error)
{
    void *copy = weft_allocate(length < SIZE_MAX ? length + 1 : length, 1, error);
    return copy && length ? memcpy(copy, bytes, length) : copy;
}

char *weft_copy_string(const char *text, weft_error *error)
{
    return weft_copy_bytes(text, strlen(text), error);
}

char *weft_format_string(weft_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = weft_allocate(length < 0 ? SIZE_MAX : (size_t)length + 1, 1, error);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
