/* Pre-shared keys, and the hash that names a cached weight. */
#ifndef WEFT_WIRE_KEY_H
#define WEFT_WIRE_KEY_H

#include <weft/error.h>

typedef struct weft_key {
    bool is_set;
    unsigned char bytes[32];
} weft_key;

/* A file of 64 hexadecimal digits, however an editor has saved it. NULL or "" gives no key. Errors name the file. */
weft_status weft_key_read(const char *path, weft_key *key, weft_error *error);
weft_status weft_key_write_new(const char *path, weft_error *error);

weft_status weft_random_bytes(void *data, int bytes, weft_error *error);

/* SHA-256. */
typedef struct weft_digest {
    unsigned char bytes[32];
} weft_digest;

weft_status weft_digest_of(const void *data, size_t bytes, weft_digest *digest, weft_error *error);

/* Writes two digits for each byte, and a zero. */
void weft_format_hexadecimal(const unsigned char *data, size_t bytes, char *text);

#endif
