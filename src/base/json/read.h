/* JSON as people and Python save it, read by jansson. This is the static library weft-json, which libweft never links.
 */
#ifndef WEFT_BASE_JSON_READ_H
#define WEFT_BASE_JSON_READ_H

#include <weft/error.h>

#include <jansson.h>

/* Reads a file that holds one JSON object; release it with json_decref. Beyond JSON it takes a byte order mark, UTF-16,
 * NaN (as null), Infinity (as the largest double) and integers past 64 bits (as reals). Strings and keys may hold zero
 * bytes. Errors name the file: WEFT_NOT_FOUND if it is absent, WEFT_CORRUPT with the line or with what it really is. */
weft_status weft_json_read_file(const char *path, json_t **object, weft_error *error);

/* The same for bytes in memory. Errors name no file. */
weft_status weft_json_read(const void *data, size_t bytes, json_t **object, weft_error *error);

/* weft_json_read, but it takes an array too. */
weft_status weft_json_read_any(const void *data, size_t bytes, json_t **value, weft_error *error);

/* Takes nothing beyond JSON, and refuses duplicate keys and zero bytes. Errors name no file. */
weft_status weft_json_read_strict(const void *data, size_t bytes, json_t **object, weft_error *error);

#endif
