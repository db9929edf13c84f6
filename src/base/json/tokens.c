/* Measures JSON, and respells what Python writes and jansson refuses. */
#include "base/json/tokens.h"

#include "base/error.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_ITEMS = 1 << 23, MOST_DEPTH = 512 };

/* In jansson, a key or value with its place in a table is smaller than this, and an object or array than twice this. */
enum { ITEM_BYTES = 128, SPARE_ITEMS = 32 };

static bool begins(weft_json_text text, size_t at, const char *word)
{
    return text.length - at >= strlen(word) && memcmp(text.bytes + at, word, strlen(word)) == 0;
}

static weft_status append(weft_json_buffer *buffer, const char *bytes, size_t length, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(*buffer, length + 1, error));
    memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
    return WEFT_OK;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '+' || c == '-' || c == '.';
}

/* The end of the string that opens at `at`, or of the word or number that begins there. Anything else is one byte. */
static size_t token_end(weft_json_text text, size_t at)
{
    size_t end = at + 1;
    if (text.bytes[at] == '"') {
        while (end < text.length && text.bytes[end] != '"') end += text.bytes[end] == '\\' ? 2 : 1;
        return end < text.length ? end + 1 : text.length;
    }
    while (is_in_word(text.bytes[at]) && end < text.length && is_in_word(text.bytes[end])) end++;
    return end;
}

weft_status weft_json_measure(weft_json_text text, size_t *room, weft_error *error)
{
    size_t items = 0, containers = 0, longest = 0;
    ptrdiff_t depth = 0;
    for (size_t at = 0, end; at < text.length; at = end) {
        char first = text.bytes[at];
        bool opens = first == '{' || first == '[';
        end = token_end(text, at);
        if (end - at > longest) longest = end - at;
        items += opens || first == '"' || is_in_word(first);
        containers += opens;
        depth += opens - (first == '}' || first == ']');
        if (depth > MOST_DEPTH)
            return WEFT_FAIL(error, WEFT_CORRUPT, "the JSON's depth is over the limit of %d", MOST_DEPTH);
        if (items > MOST_ITEMS)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the JSON's keys and values are over the limit of %d",
                             MOST_ITEMS);
    }
    /* A token passes through a buffer that doubles, and a key is copied twice. */
    *room = (items + containers + SPARE_ITEMS) * ITEM_BYTES + 4 * longest;
    return WEFT_OK;
}

static bool is_huge_integer(weft_json_text token)
{
    size_t sign = token.bytes[0] == '-';
    for (size_t i = sign; i < token.length; i++)
        if (!isdigit((unsigned char)token.bytes[i])) return false;
    const char *largest = sign ? "-9223372036854775808" : "9223372036854775807";
    return token.length == strlen(largest) ? memcmp(token.bytes, largest, token.length) > 0
                                           : token.length > strlen(largest);
}

static weft_status respell_value(weft_json_text token, weft_json_buffer *out, weft_error *error)
{
    static const char *const spellings[][2] = {
        {"NaN", "null"}, {"Infinity", "1.7976931348623157e308"}, {"-Infinity", "-1.7976931348623157e308"}};
    for (size_t i = 0; i < WEFT_COUNT(spellings); i++)
        if (token.length == strlen(spellings[i][0]) && begins(token, 0, spellings[i][0]))
            return append(out, spellings[i][1], strlen(spellings[i][1]), error);
    WEFT_TRY(append(out, token.bytes, token.length, error));
    return is_huge_integer(token) ? append(out, ".0", 2, error) : WEFT_OK;
}

static weft_status respell_key(weft_json_text token, weft_json_buffer *out, bool *stood_in, weft_error *error)
{
    for (size_t at = 0; at < token.length;) {
        bool zero = begins(token, at, "\\u0000");
        size_t length = zero ? 6 : begins(token, at, "\\\\") ? 2 : 1;
        WEFT_TRY(zero ? append(out, WEFT_JSON_STAND_IN, 3, error) : append(out, token.bytes + at, length, error));
        *stood_in |= zero;
        at += length;
    }
    return WEFT_OK;
}

static bool has_stand_in(weft_json_text text)
{
    for (size_t at = 0; at + 6 <= text.length; at++)
        if (text.bytes[at] == '\\' && strncasecmp(text.bytes + at, "\\ufdd0", 6) == 0) return true;
    return memmem(text.bytes, text.length, WEFT_JSON_STAND_IN, 3) != NULL;
}

weft_status weft_json_respell(weft_json_text text, weft_json_buffer *out, bool *stood_in, weft_error *error)
{
    bool stand_in_is_free = !has_stand_in(text);
    for (size_t at = 0; at < text.length;) {
        weft_json_text token = {text.bytes + at, token_end(text, at) - at};
        size_t next = at += token.length;
        bool is_string = token.bytes[0] == '"';
        while (is_string && next < text.length && isspace((unsigned char)text.bytes[next])) next++;
        if (is_string && begins(text, next, ":") && stand_in_is_free)
            WEFT_TRY(respell_key(token, out, stood_in, error));
        else WEFT_TRY(respell_value(token, out, error));
    }
    return WEFT_OK;
}
