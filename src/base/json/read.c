/* Reads JSON with jansson. What Python writes and jansson refuses is respelled, and parsed a second time. */
#include "base/json/read.h"

#include "base/error.h"
#include "base/identify.h"
#include "base/json/tokens.h"
#include "base/mapping.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20 };

static bool set_with_zeros(json_t *object, const char *key, json_t *value)
{
    char *restored = weft_copy_string(key, NULL);
    size_t length = 0;
    while (restored && *key) {
        bool zero = strncmp(key, WEFT_JSON_STAND_IN, 3) == 0;
        restored[length++] = (char)(zero ? 0 : *key);
        key += zero ? 3 : 1;
    }
    bool done = restored && json_object_setn_nocheck(object, restored, length, value) == 0;
    weft_free(restored);
    return done;
}

/* A new reference to the value with its keys' zero bytes back, or NULL without memory. Members keep their order. */
static json_t *with_zeros(json_t *value) /* NOLINT(misc-no-recursion): the depth is bounded */
{
    if (!json_is_object(value) && !json_is_array(value)) return json_incref(value);
    json_t *copy = json_is_object(value) ? json_object() : json_array();
    bool done = copy != NULL;
    for (size_t i = 0; done && i < json_array_size(value); i++)
        done = json_array_append_new(copy, with_zeros(json_array_get(value, i))) == 0;
    for (void *at = json_object_iter(value); done && at; at = json_object_iter_next(value, at)) {
        json_t *member = with_zeros(json_object_iter_value(at));
        done = member && set_with_zeros(copy, json_object_iter_key(at), member);
        json_decref(member);
    }
    if (done) return copy;
    json_decref(copy);
    return NULL;
}

static weft_status fail_without_memory(weft_error *error)
{
    return WEFT_FAIL(error, WEFT_NO_MEMORY, "out of memory while reading JSON");
}

/* If the buffer for a token cannot grow, jansson aborts or reads past its end. So it starts only when there is room. */
static bool has_room(size_t bytes)
{
    json_malloc_t allocate = NULL;
    json_free_t release = NULL;
    json_get_alloc_funcs(&allocate, &release);
    void *memory = allocate(bytes);
    if (memory) release(memory);
    return memory != NULL;
}

/* `room` is what the text was measured to need. */
static weft_status parse(weft_json_text text, size_t room, size_t flags, json_t **value, weft_error *error)
{
    if (!has_room(room + text.length)) return fail_without_memory(error);
    json_error_t problem = {0};
    errno = 0;
    *value = json_loadb(text.length ? text.bytes : "", text.length, flags, &problem);
    if (*value) return WEFT_OK;
    /* jansson calls a string that it cannot allocate an invalid token. */
    if (errno == ENOMEM || !problem.text[0] || json_error_code(&problem) == json_error_out_of_memory)
        return fail_without_memory(error);
    if (json_error_code(&problem) == json_error_premature_end_of_input)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the JSON is cut short, at line %d", problem.line);
    return WEFT_FAIL(error, WEFT_CORRUPT, "bad JSON at line %d, column %d: %s", problem.line, problem.column,
                     problem.text);
}

static weft_status parse_respelled(weft_json_text text, size_t room, json_t **value, weft_error *error)
{
    weft_json_buffer respelled = {0};
    bool stood_in = false;
    weft_status status = weft_json_respell(text, &respelled, &stood_in, error);
    if (status == WEFT_OK)
        status = parse((weft_json_text){respelled.items, respelled.count}, room, JSON_ALLOW_NUL, value, error);
    weft_free(respelled.items);
    if (status != WEFT_OK || !stood_in) return status;
    json_t *parsed = *value;
    *value = with_zeros(parsed);
    json_decref(parsed);
    return *value ? WEFT_OK : fail_without_memory(error);
}

static weft_status parse_leniently(weft_json_text text, json_t **value, weft_error *error)
{
    weft_file_kind kind = weft_identify(text.bytes, text.length).kind;
    if (kind != WEFT_FILE_JSON && kind != WEFT_FILE_TEXT && !(text.length && text.bytes[0] == '{'))
        return weft_fail_wrong_file(error, "JSON", text.bytes, text.length);
    size_t room = 0;
    WEFT_TRY(weft_json_measure(text, &room, error));
    weft_status status = parse(text, room, JSON_ALLOW_NUL, value, NULL);
    if (status == WEFT_NO_MEMORY) return fail_without_memory(error);
    return status == WEFT_OK ? WEFT_OK : parse_respelled(text, room, value, error);
}

weft_status weft_json_read_any(const void *data, size_t bytes, json_t **value, weft_error *error)
{
    *value = NULL;
    if (bytes > MOST_BYTES && weft_identify(data, bytes).kind != WEFT_FILE_JSON)
        return weft_fail_wrong_file(error, "JSON", data, bytes);
    if (bytes > MOST_BYTES)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%zu bytes of JSON are over the limit of %d MiB", bytes,
                         MOST_BYTES >> 20);
    weft_decoded_text decoded;
    WEFT_TRY(weft_decode_text(data, bytes, &decoded, error));
    weft_status status = parse_leniently((weft_json_text){decoded.bytes, decoded.length}, value, error);
    weft_free(decoded.copy);
    return status;
}

static weft_status require_object(json_t **value, weft_error *error)
{
    if (json_is_object(*value)) return WEFT_OK;
    json_decref(*value);
    *value = NULL;
    return WEFT_FAIL(error, WEFT_CORRUPT, "the JSON is an array, where an object should be");
}

weft_status weft_json_read(const void *data, size_t bytes, json_t **object, weft_error *error)
{
    WEFT_TRY(weft_json_read_any(data, bytes, object, error));
    return require_object(object, error);
}

weft_status weft_json_read_strict(const void *data, size_t bytes, json_t **object, weft_error *error)
{
    weft_json_text text = {data, bytes};
    size_t room = 0;
    *object = NULL;
    WEFT_TRY(weft_json_measure(text, &room, error));
    WEFT_TRY(parse(text, room, JSON_REJECT_DUPLICATES, object, error));
    return require_object(object, error);
}

weft_status weft_json_read_file(const char *path, json_t **object, weft_error *error)
{
    *object = NULL;
    weft_mapping mapping;
    WEFT_TRY(weft_mapping_open(&mapping, path, error));
    weft_status status = weft_json_read(mapping.data, mapping.bytes, object, error);
    weft_mapping_close(&mapping);
    return weft_prefix_error(error, status, "%s", path);
}
