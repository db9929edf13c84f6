/* Errors are values: a call that can fail returns a status or NULL, and fills a message that the caller owns. */
#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#include <weft/api.h>

WEFT_BEGIN_DECLARATIONS

typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_INVALID = 1,     /* the call, or the data given to it, is wrong */
    WEFT_NO_MEMORY = 2,   /* host or device memory cannot be had */
    WEFT_NOT_FOUND = 3,   /* no such file, name or device */
    WEFT_CORRUPT = 4,     /* a file is not what it should be */
    WEFT_UNSUPPORTED = 5, /* well formed, but weft or the device lacks it */
    WEFT_IO = 6,          /* the system or the network failed */
    WEFT_DENIED = 7,      /* permission was refused */
    WEFT_CANCELLED = 8,
    WEFT_DEVICE_LOST = 9,
} weft_status;

/* Written only on failure. Wherever a call takes one, NULL is allowed. The message is one line, without a full stop. */
typedef struct weft_error {
    weft_status code;
    char message[1020];
} weft_error;

/* Fills `error` and returns `code`. Characters that control or reorder, and bytes that are not UTF-8, are escaped,
 * since messages quote names from files. The arguments may point into `error`, so a cause can be wrapped:
 * weft_fail(e, e->code, "%s: %s", path, e->message). */
WEFT_API weft_status weft_fail(weft_error *error, weft_status code, const char *format, ...) WEFT_PRINTF(3, 4);

WEFT_END_DECLARATIONS

#endif
