/* Tells what a file is from its first bytes, so that a reader given the wrong one can say what it got. */
#ifndef WEFT_BASE_IDENTIFY_H
#define WEFT_BASE_IDENTIFY_H

#include <weft/error.h>

typedef enum weft_file_kind {
    WEFT_FILE_UNKNOWN,
    WEFT_FILE_GGUF,
    WEFT_FILE_SAFETENSORS,
    WEFT_FILE_NPY,
    WEFT_FILE_JSON,
    WEFT_FILE_TEXT,
    WEFT_FILE_FOREIGN, /* known, but nothing that weft reads */
} weft_file_kind;

typedef struct weft_file_identity {
    weft_file_kind kind;
    const char *description; /* ends the sentence "it is ...", in static storage; NULL for an unknown kind */
} weft_file_identity;

weft_file_identity weft_identify(const void *data, size_t bytes);

/* Fails with WEFT_CORRUPT and "not EXPECTED: it is an HTML page ...", where `expected` is like "a GGUF file". */
weft_status weft_fail_wrong_file(weft_error *error, const char *expected, const void *data, size_t bytes);

#endif
