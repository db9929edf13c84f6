/* Pre-shared keys, and the hash that names a cached weight. */
#include "wire/key.h"

#include "base/error.h"
#include "base/text.h"

#include <weft/runtime.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool parse(weft_decoded_text text, weft_key *key)
{
    size_t digits = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] && strchr(" \t\r\n", text.bytes[i])) continue;
        int value = OPENSSL_hexchar2int((unsigned char)text.bytes[i]);
        if (value < 0 || digits == 2 * sizeof key->bytes) return false;
        key->bytes[digits / 2] |= (unsigned char)(digits % 2 ? value : value << 4);
        digits++;
    }
    return digits == 2 * sizeof key->bytes;
}

/* It is read rather than mapped, so that a key can come through a pipe. */
weft_status weft_key_read(const char *path, weft_key *key, weft_error *error)
{
    *key = (weft_key){0};
    if (!path || !*path) return WEFT_OK;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0) return weft_fail_errno(error, errno, "%s: cannot read the key", path);
    char contents[1024];
    size_t bytes = 0;
    ssize_t got = 0;
    while ((got = read(file, contents + bytes, sizeof contents - bytes)) > 0 || (got < 0 && errno == EINTR))
        bytes += got > 0 ? (size_t)got : 0;
    weft_status status = got < 0 ? weft_fail_errno(error, errno, "%s: cannot read the key", path) : WEFT_OK;
    close(file);
    weft_decoded_text text = {0};
    if (status == WEFT_OK)
        status = weft_prefix_error(error, weft_decode_text(contents, bytes, &text, error), "%s", path);
    key->is_set = status == WEFT_OK && bytes < sizeof contents && parse(text, key);
    if (status == WEFT_OK && !key->is_set)
        status = WEFT_FAIL(error, WEFT_CORRUPT,
                           "%s: not a key, which is the 64 hexadecimal digits that `weft keygen` writes", path);
    OPENSSL_cleanse(contents, sizeof contents);
    weft_free(text.copy);
    return status;
}

weft_status weft_random_bytes(void *data, int bytes, weft_error *error)
{
    return RAND_bytes(data, bytes) == 1 ? WEFT_OK : WEFT_FAIL(error, WEFT_IO, "the system gives no random numbers");
}

void weft_format_hexadecimal(const unsigned char *data, size_t bytes, char *text)
{
    for (size_t i = 0; i < bytes; i++) snprintf(text + 2 * i, 3, "%02x", data[i]);
}

/* Gives 0 or an errno. Unlike weft_atomic_file, this is private from its first byte, and replaces nothing. */
static int create_private_file(const char *path, const char *text, size_t length)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary) return ENAMETOOLONG;
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return errno;
    errno = ENOSPC; /* for a write that falls short */
    bool made = write(file, text, length) == (ssize_t)length && fsync(file) == 0 && link(temporary, path) == 0;
    int failure = made ? 0 : errno;
    close(file);
    unlink(temporary);
    return failure;
}

weft_status weft_key_write_new(const char *path, weft_error *error)
{
    if (!path || !*path) return WEFT_FAIL(error, WEFT_INVALID, "the name of the key's file is empty");
    weft_key key;
    char line[2 * sizeof key.bytes + 1];
    WEFT_TRY(weft_random_bytes(key.bytes, sizeof key.bytes, error));
    weft_format_hexadecimal(key.bytes, sizeof key.bytes, line);
    line[sizeof line - 1] = '\n';
    int failure = create_private_file(path, line, sizeof line);
    OPENSSL_cleanse(&key, sizeof key);
    OPENSSL_cleanse(line, sizeof line);
    if (failure == EEXIST) return WEFT_FAIL(error, WEFT_INVALID, "%s: it exists, and a key replaces nothing", path);
    return failure ? weft_fail_errno(error, failure, "%s: cannot write", path) : WEFT_OK;
}

weft_status weft_digest_of(const void *data, size_t bytes, weft_digest *digest, weft_error *error)
{
    if (EVP_Digest(data, bytes, digest->bytes, NULL, EVP_sha256(), NULL) == 1) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "OpenSSL cannot compute SHA-256");
}
