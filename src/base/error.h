/* Helpers for passing errors up. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/error.h>

/* Returns from the caller on failure. Only for functions that hold nothing to clean up. */
#define WEFT_TRY(call)                                                                                                 \
    do {                                                                                                               \
        weft_status tried_status = (call);                                                                             \
        if (tried_status != WEFT_OK) return tried_status;                                                              \
    } while (0)

/* weft_fail, in a form that lets the compiler and the analyzer see which status comes back. */
#define WEFT_FAIL(error, code, ...) (weft_fail(error, code, __VA_ARGS__), (weft_status)(code))

/* Puts "PREFIX: " before the message of a failure, and returns `status`. Does nothing for WEFT_OK. */
weft_status weft_prefix_error(weft_error *error, weft_status status, const char *format, ...) WEFT_PRINTF(3, 4);

/* Fails with "WHAT: the system's words for `number`", and the status that fits that errno. */
weft_status weft_fail_errno(weft_error *error, int number, const char *format, ...) WEFT_PRINTF(3, 4);

/* Copies a caller's size-first options over a zeroed `full`. NULL gives the defaults. A struct from a newer header is
 * accepted while the fields that this build lacks are zero. */
weft_status weft_read_options(void *full, size_t full_size, const void *given, weft_error *error);

#endif
