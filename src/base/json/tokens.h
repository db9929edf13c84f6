/* Goes over JSON token by token before jansson does, without checking it. Errors name no file. */
#ifndef WEFT_BASE_JSON_TOKENS_H
#define WEFT_BASE_JSON_TOKENS_H

#include "base/memory.h"

/* jansson's parser refuses a zero byte in a key, though its objects can hold one, and some vocabularies do. This
 * noncharacter, U+FDD0, stands in for it while parsing. */
#define WEFT_JSON_STAND_IN "\xef\xb7\x90"

typedef struct weft_json_text {
    const char *bytes;
    size_t length;
} weft_json_text;

typedef WEFT_ARRAY(char) weft_json_buffer;

/* Refuses what is past the limits on items and depth. Otherwise tells the most memory that jansson can need for it,
 * besides a copy of the text. */
weft_status weft_json_measure(weft_json_text text, size_t *room, weft_error *error);

/* Spells as JSON what only Python reads. Lines stay where they are, so that errors still point into the original. */
weft_status weft_json_respell(weft_json_text text, weft_json_buffer *out, bool *stood_in, weft_error *error);

#endif
