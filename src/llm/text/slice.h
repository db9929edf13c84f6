/* Byte strings: borrowed, growing, and many in one block. */
#ifndef WEFT_LLM_TEXT_SLICE_H
#define WEFT_LLM_TEXT_SLICE_H

#include "base/memory.h"

#include <string.h>

typedef struct weft_slice {
    const char *text;
    size_t length;
} weft_slice;

/* The arguments for "%.*s", cut to what a message can spare. */
#define WEFT_QUOTE(slice) (int)((slice).length < 80 ? (slice).length : 80), (slice).text

static inline weft_slice weft_slice_of(const char *text)
{
    return (weft_slice){text, strlen(text)};
}

static inline weft_slice weft_slice_between(weft_slice slice, size_t start, size_t end)
{
    return (weft_slice){slice.text + start, end - start};
}

static inline weft_slice weft_slice_from(weft_slice slice, size_t start)
{
    return weft_slice_between(slice, start, slice.length);
}

static inline bool weft_slice_starts_with(weft_slice slice, weft_slice prefix)
{
    return slice.length >= prefix.length && memcmp(slice.text, prefix.text, prefix.length) == 0;
}

static inline bool weft_slice_equals(weft_slice a, weft_slice b)
{
    return a.length == b.length && weft_slice_starts_with(a, b);
}

/* Under 4 GiB, so that offsets fit 32 bits. All zeros is empty. */
typedef WEFT_ARRAY(char) weft_bytes;

/* Makes room for `extra` more. */
weft_status weft_bytes_reserve(weft_bytes *bytes, size_t extra, weft_error *error);
weft_status weft_bytes_append(weft_bytes *bytes, weft_slice slice, weft_error *error);

static inline weft_slice weft_bytes_slice(const weft_bytes *bytes)
{
    return (weft_slice){bytes->items ? bytes->items : "", bytes->count};
}

/* All zeros is an empty list. */
typedef struct weft_strings {
    weft_bytes bytes;
    WEFT_ARRAY(uint32_t) ends;
} weft_strings;

/* Adds a string made of what was appended to `bytes` since the last one, and then `tail`. */
weft_status weft_strings_add(weft_strings *strings, weft_slice tail, weft_error *error);
void weft_strings_clear(weft_strings *strings);

static inline weft_slice weft_strings_at(const weft_strings *strings, size_t index)
{
    const uint32_t *ends = strings->ends.items;
    return weft_slice_between(weft_bytes_slice(&strings->bytes), index ? ends[index - 1] : 0, ends[index]);
}

#endif
