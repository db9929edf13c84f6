/* Tells what a file is from its first bytes. */
#include "base/identify.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>
#include <strings.h>

enum { BYTES_LOOKED_AT = 512 };

typedef struct signature {
    const char *bytes;
    size_t length;
    weft_file_identity identity;
} signature;

#define BYTES(literal) literal, sizeof(literal) - 1
#define OLD_GGML(name) "a model in the older ggml format " name "; get it as GGUF, or convert it again"
#define WEB_PAGE "an HTML page, perhaps an error or login page that was saved in its place"

/* The first match wins. */
static const signature binary_signatures[] = {
    {BYTES("GGUF\0\0\0\2"), {WEFT_FILE_FOREIGN, "a big-endian GGUF file; weft reads little-endian ones"}},
    {BYTES("GGUF\0\0\0\3"), {WEFT_FILE_FOREIGN, "a big-endian GGUF file; weft reads little-endian ones"}},
    {BYTES("GGUF"), {WEFT_FILE_GGUF, "a GGUF file"}},
    {BYTES("\x93NUMPY"), {WEFT_FILE_NPY, "a NumPy array"}},
    {BYTES("lmgg"), {WEFT_FILE_FOREIGN, OLD_GGML("GGML")}},
    {BYTES("fmgg"), {WEFT_FILE_FOREIGN, OLD_GGML("GGMF")}},
    {BYTES("tjgg"), {WEFT_FILE_FOREIGN, OLD_GGML("GGJT")}},
    {BYTES("algg"), {WEFT_FILE_FOREIGN, OLD_GGML("GGLA")}},
    {BYTES("PK\3\4"), {WEFT_FILE_FOREIGN, "a zip archive, such as a PyTorch checkpoint or an .npz file"}},
    {BYTES("\x80\2"), {WEFT_FILE_FOREIGN, "a Python pickle, such as an old PyTorch checkpoint"}},
    {BYTES("\x80\3"), {WEFT_FILE_FOREIGN, "a Python pickle"}},
    {BYTES("\x80\4"), {WEFT_FILE_FOREIGN, "a Python pickle"}},
    {BYTES("\x80\5"), {WEFT_FILE_FOREIGN, "a Python pickle"}},
    {BYTES("\x89HDF"), {WEFT_FILE_FOREIGN, "an HDF5 file, such as a Keras model"}},
    {BYTES("\x1f\x8b"), {WEFT_FILE_FOREIGN, "compressed with gzip; unpack it first"}},
    {BYTES("\x28\xb5\x2f\xfd"), {WEFT_FILE_FOREIGN, "compressed with zstd; unpack it first"}},
    {BYTES("\3757zXZ"), {WEFT_FILE_FOREIGN, "compressed with xz; unpack it first"}},
    {BYTES("\177ELF"), {WEFT_FILE_FOREIGN, "a program or a library"}},
    {BYTES("MZqFpD"), {WEFT_FILE_FOREIGN, "a llamafile; unzip it to get its GGUF file"}},
    {BYTES("\xff\xfe"), {WEFT_FILE_TEXT, "text in UTF-16"}},
    {BYTES("\xfe\xff"), {WEFT_FILE_TEXT, "text in UTF-16"}},
};

/* These match in either case, after a byte order mark and white space. */
static const signature text_signatures[] = {
    {BYTES("version https://git-lfs"), {WEFT_FILE_FOREIGN, "a Git LFS pointer; `git lfs pull` fetches the real file"}},
    {BYTES("<!doctype html"), {WEFT_FILE_FOREIGN, WEB_PAGE}},
    {BYTES("<html"), {WEFT_FILE_FOREIGN, WEB_PAGE}},
    {BYTES("<head"), {WEFT_FILE_FOREIGN, WEB_PAGE}},
    {BYTES("<body"), {WEFT_FILE_FOREIGN, WEB_PAGE}},
    {BYTES("<"), {WEFT_FILE_FOREIGN, "an HTML or XML page, perhaps a server's error that was saved in its place"}},
    {BYTES("{"), {WEFT_FILE_JSON, "JSON"}},
    {BYTES(""), {WEFT_FILE_TEXT, "text"}},
};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static weft_file_identity identify_text(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' && !is_space(text[i])) return (weft_file_identity){WEFT_FILE_UNKNOWN, NULL};
    size_t start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (start < length && is_space(text[start])) start++;
    const signature *known = text_signatures;
    while (known->length > length - start || strncasecmp(text + start, known->bytes, known->length) != 0) known++;
    return known->identity;
}

weft_file_identity weft_identify(const void *data, size_t bytes)
{
    static const char zeros[BYTES_LOOKED_AT];
    const char *start = data;
    size_t length = bytes < BYTES_LOOKED_AT ? bytes : BYTES_LOOKED_AT;
    if (!length) return (weft_file_identity){WEFT_FILE_FOREIGN, "empty"};
    /* Safetensors has only a length before its JSON, and a length may begin like any short signature. */
    if (length > 9 && memcmp(start + 4, zeros, 4) == 0 && start[8] == '{' && start[9] >= '\t')
        return (weft_file_identity){WEFT_FILE_SAFETENSORS, "a safetensors file"};
    for (size_t i = 0; i < WEFT_COUNT(binary_signatures); i++) {
        const signature *known = &binary_signatures[i];
        if (known->length <= length && memcmp(start, known->bytes, known->length) == 0) return known->identity;
    }
    if (length >= 16 && memcmp(start, zeros, length) == 0)
        return (weft_file_identity){WEFT_FILE_FOREIGN, "zeros at its start, as an unfinished download can be"};
    return identify_text(start, length);
}

weft_status weft_fail_wrong_file(weft_error *error, const char *expected, const void *data, size_t bytes)
{
    const char *description = weft_identify(data, bytes).description;
    if (description) return WEFT_FAIL(error, WEFT_CORRUPT, "not %s: it is %s", expected, description);
    const unsigned char *start = data;
    unsigned first = 0;
    int shown = bytes < 4 ? (int)bytes : 4;
    for (int i = 0; i < shown; i++) first = first << 8 | start[i];
    return WEFT_FAIL(error, WEFT_CORRUPT, "not %s: it begins with the unknown bytes %0*x", expected, 2 * shown, first);
}
