/* Parses the header of an .npy file, as NumPy and other programs spell it. */
#include "format/npy_header.h"

#include "base/arithmetic.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/identify.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 1 << 20 };

/* The next byte that is not white space, or -1. */
static int peek(weft_cursor *text)
{
    while (text->offset < text->bytes && isspace(text->data[text->offset])) text->offset++;
    return text->offset < text->bytes ? text->data[text->offset] : -1;
}

static bool accept(weft_cursor *text, const char *word)
{
    size_t length = strlen(word);
    bool found =
        peek(text) >= 0 && weft_cursor_holds(text, length, 1) && memcmp(text->data + text->offset, word, length) == 0;
    if (found) text->offset += length;
    return found;
}

static bool read_quoted(weft_cursor *text, char *string, size_t capacity)
{
    int quote = peek(text);
    if (quote != '\'' && quote != '"') return false;
    const unsigned char *start = text->data + text->offset + 1;
    const unsigned char *end = memchr(start, quote, text->bytes - text->offset - 1);
    if (!end || (size_t)(end - start) >= capacity) return false;
    size_t length = (size_t)(end - start);
    memcpy(string, start, length);
    string[length] = '\0';
    text->offset += length + 2;
    return strlen(string) == length;
}

static bool read_size(weft_cursor *text, int64_t *size)
{
    int first = peek(text);
    if (first < '0' || first > '9') return false;
    for (*size = 0; text->offset < text->bytes; text->offset++) {
        int digit = text->data[text->offset] - '0';
        if (digit < 0 || digit > 9) break;
        if (!WEFT_CHECKED_MUL(*size, 10, size) || !WEFT_CHECKED_ADD(*size, digit, size)) return false;
    }
    accept(text, "L"); /* Python 2 */
    return true;
}

/* The rank counts every axis, also those that there is no room for. */
static bool read_shape(weft_cursor *text, weft_npy_header *header)
{
    if (!accept(text, "(")) return false;
    for (header->rank = 0; !accept(text, ")"); header->rank++) {
        int64_t size = 0;
        if (!read_size(text, &size) || !(accept(text, ",") || peek(text) == ')')) return false;
        if (header->rank < WEFT_MAX_RANK) header->shape[header->rank] = size;
    }
    return true;
}

static weft_status read_dictionary(weft_cursor *text, weft_npy_header *header, weft_error *error)
{
    bool has_order = false;
    bool valid = accept(text, "{");
    while (valid && !accept(text, "}")) {
        char key[16] = "";
        valid = read_quoted(text, key, sizeof key) && accept(text, ":");
        if (valid && strcmp(key, "descr") == 0) {
            if (peek(text) == '[') return WEFT_FAIL(error, WEFT_UNSUPPORTED, "structured dtypes are not supported");
            valid = read_quoted(text, header->descr, sizeof header->descr);
        } else if (valid && strcmp(key, "fortran_order") == 0) {
            header->fortran_order = accept(text, "True");
            valid = has_order = header->fortran_order || accept(text, "False");
        } else {
            valid = valid && strcmp(key, "shape") == 0 && read_shape(text, header);
        }
        valid = valid && (accept(text, ",") || peek(text) == '}');
    }
    if (!valid || peek(text) >= 0)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the header is malformed at its character %zu", text->offset + 1);
    const char *missing = !header->descr[0]  ? "descr"
                          : !has_order       ? "fortran_order"
                          : header->rank < 0 ? "shape"
                                             : NULL;
    if (missing) return WEFT_FAIL(error, WEFT_CORRUPT, "the header lacks '%s'", missing);
    if (header->rank > WEFT_MAX_RANK)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%d axes are over the limit of %d", header->rank, WEFT_MAX_RANK);
    return WEFT_OK;
}

weft_status weft_npy_read_header(const void *data, size_t bytes, weft_npy_header *header, weft_error *error)
{
    weft_cursor file = weft_cursor_over(data, bytes);
    if (!file.bytes || memcmp(file.data, "\x93NUMPY", bytes < 6 ? bytes : 6) != 0)
        return weft_fail_wrong_file(error, "an .npy file", file.data, file.bytes);
    weft_cursor_take(&file, 6);
    unsigned major = (unsigned)weft_cursor_number(&file, 1);
    unsigned minor = (unsigned)weft_cursor_number(&file, 1);
    if (!file.ran_out && (major < 1 || major > 3 || minor))
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "npy version %u.%u is none that weft reads (1.0 to 3.0)", major,
                         minor);
    size_t length = weft_cursor_number(&file, major == 1 ? 2 : 4);
    weft_cursor text = weft_cursor_over(weft_cursor_take(&file, length), length);
    if (file.ran_out) return WEFT_FAIL(error, WEFT_CORRUPT, "the file is cut short in its header, at %zu bytes", bytes);
    if (length > MOST_TEXT_BYTES) return WEFT_FAIL(error, WEFT_CORRUPT, "the header is over the limit of 1 MiB");
    *header = (weft_npy_header){.rank = -1, .data_offset = file.offset};
    return read_dictionary(&text, header, error);
}
