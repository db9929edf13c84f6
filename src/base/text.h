/* Text files as editors and shells save them. */
#ifndef WEFT_BASE_TEXT_H
#define WEFT_BASE_TEXT_H

#include <weft/error.h>

typedef struct weft_decoded_text {
    const char *bytes;
    size_t length;
    char *copy; /* NULL where `bytes` points into the input; release it with weft_free */
} weft_decoded_text;

/* Drops a byte order mark, and converts to UTF-8 if it marked UTF-16. Other bytes stay as they are. Errors name no
 * file, and leave nothing to release. */
weft_status weft_decode_text(const void *data, size_t bytes, weft_decoded_text *text, weft_error *error);

#endif
