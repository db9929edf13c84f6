/* Lifts the two long lists out of tokenizer.json's text, and leaves all else, faults included, to jansson. */
#include "llm/text/json_file.h"

#include "base/error.h"
#include "llm/text/unicode.h"
#include "llm/text/vocabulary.h"

/* It gives up with WEFT_CORRUPT and no message at anything but plain JSON of the usual shape. */
typedef struct scanner {
    const char *at, *end;
    const char *copied; /* `rest` is complete up to here */
    weft_bytes rest;
    weft_tokenizer_file *file;
    weft_error *error;
} scanner;

typedef weft_status scanner_part(scanner *scan);

/* The next byte that is no space, or 0 at the end. */
static char peek(scanner *scan)
{
    for (; scan->at < scan->end; scan->at++)
        if (*scan->at != ' ' && *scan->at != '\n' && *scan->at != '\r' && *scan->at != '\t') return *scan->at;
    return 0;
}

static bool take(scanner *scan, char wanted)
{
    if (peek(scan) != wanted) return false;
    scan->at++;
    return true;
}

/* Gives a string as it is written, with its quotes. */
static bool take_string(scanner *scan, weft_string *written)
{
    if (peek(scan) != '"') return false;
    weft_string text = {scan->at, (size_t)(scan->end - scan->at)};
    for (size_t at = 1; at < text.length && (uint8_t)text.text[at] >= ' '; at += text.text[at] == '\\' ? 2 : 1) {
        if (text.text[at] != '"') continue;
        *written = weft_string_between(text, 0, at + 1);
        scan->at += written->length;
        return true;
    }
    return false;
}

static weft_status lift_string(scanner *scan, weft_strings *list)
{
    weft_string written;
    if (!take_string(scan, &written) || weft_valid_length(written) < written.length) return WEFT_CORRUPT;
    if (!memchr(written.text, '\\', written.length))
        return weft_strings_add(list, weft_string_between(written, 1, written.length - 1), scan->error);
    /* jansson may abort if it runs out of memory within a string. An escape takes at most six bytes for one. */
    if (written.length > 6 * (size_t)WEFT_LONGEST_TOKEN + 8)
        return WEFT_FAIL(scan->error, WEFT_UNSUPPORTED, "a token is over the limit of %d bytes", WEFT_LONGEST_TOKEN);
    json_t *string = json_loadb(written.text, written.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    weft_status status = string ? weft_strings_add(list, weft_string_of_json(string), scan->error) : WEFT_CORRUPT;
    json_decref(string);
    return status;
}

static weft_status scan_items(scanner *scan, char opening, char closing, scanner_part *scan_item)
{
    if (!take(scan, opening)) return WEFT_CORRUPT;
    if (take(scan, closing)) return WEFT_OK;
    do WEFT_TRY(scan_item(scan));
    while (take(scan, ','));
    return take(scan, closing) ? WEFT_OK : WEFT_CORRUPT;
}

static weft_status check_room(const scanner *scan, size_t count, const char *what)
{
    if (count < WEFT_MOST_TOKENS) return WEFT_OK;
    return WEFT_FAIL(scan->error, WEFT_UNSUPPORTED, "its %s are over the limit of %d", what, WEFT_MOST_TOKENS);
}

static weft_status lift_token(scanner *scan)
{
    WEFT_TRY(check_room(scan, scan->file->ids.count, "tokens"));
    WEFT_TRY(lift_string(scan, &scan->file->spellings));
    if (!take(scan, ':') || !peek(scan)) return WEFT_CORRUPT;
    const char *start = scan->at;
    int64_t id = 0;
    while (scan->at < scan->end && *scan->at >= '0' && *scan->at <= '9' && id <= INT32_MAX)
        id = 10 * id + (*scan->at++ - '0');
    if (scan->at == start || id > INT32_MAX) return WEFT_CORRUPT;
    return WEFT_APPEND(scan->file->ids, (int32_t)id, scan->error);
}

static weft_status lift_merge(scanner *scan)
{
    weft_strings *merges = &scan->file->merges;
    WEFT_TRY(check_room(scan, merges->ends.count / 2, "merges"));
    bool is_pair = take(scan, '[');
    WEFT_TRY(lift_string(scan, merges));
    if (!is_pair) return weft_strings_add(merges, weft_string_of(""), scan->error);
    if (!take(scan, ',')) return WEFT_CORRUPT;
    WEFT_TRY(lift_string(scan, merges));
    return weft_strings_at(merges, merges->ends.count - 1).length && take(scan, ']') ? WEFT_OK : WEFT_CORRUPT;
}

static weft_status lift_list(scanner *scan, char opening, char closing, scanner_part *lift_item)
{
    weft_string before = {scan->copied, (size_t)(scan->at + 1 - scan->copied)};
    WEFT_TRY(weft_bytes_append(&scan->rest, before, scan->error));
    WEFT_TRY(scan_items(scan, opening, closing, lift_item));
    scan->copied = scan->at - 1;
    return WEFT_OK;
}

static weft_status skip_value(scanner *scan)
{
    weft_string string;
    for (size_t depth = 0;;) {
        char next = peek(scan);
        if (!depth && (next == ',' || next == '}' || next == ']')) return WEFT_OK;
        if (!next || (next == '"' && !take_string(scan, &string))) return WEFT_CORRUPT;
        if (next == '{' || next == '[') depth++;
        if (next == '}' || next == ']') depth--;
        if (next != '"') scan->at++;
    }
}

/* jansson writes no letter as an escape, so a key that might hide one gets a second try. */
static bool take_key(scanner *scan, weft_string *key)
{
    return take_string(scan, key) && take(scan, ':') && !memmem(key->text, key->length, "\\u", 2);
}

static weft_status scan_model_member(scanner *scan)
{
    weft_string key;
    if (!take_key(scan, &key)) return WEFT_CORRUPT;
    if (weft_string_equals(key, weft_string_of("\"vocab\"")) && peek(scan) == '{')
        return lift_list(scan, '{', '}', lift_token);
    if (weft_string_equals(key, weft_string_of("\"merges\"")) && peek(scan) == '[')
        return lift_list(scan, '[', ']', lift_merge);
    return skip_value(scan);
}

static weft_status scan_root_member(scanner *scan)
{
    weft_string key;
    if (!take_key(scan, &key)) return WEFT_CORRUPT;
    if (weft_string_equals(key, weft_string_of("\"model\"")) && peek(scan) == '{')
        return scan_items(scan, '{', '}', scan_model_member);
    return skip_value(scan);
}

static weft_status scan_text(weft_tokenizer_file *file, weft_string text, weft_error *error)
{
    if (!text.length) return WEFT_CORRUPT;
    scanner scan = {.at = text.text, .end = text.text + text.length, .copied = text.text, .file = file, .error = error};
    weft_status status = scan_items(&scan, '{', '}', scan_root_member);
    weft_string after = {scan.copied, (size_t)(scan.end - scan.copied)};
    if (status == WEFT_OK) status = weft_bytes_append(&scan.rest, after, error);
    if (status == WEFT_OK) status = weft_json_read(scan.rest.items, scan.rest.count, &file->root, error);
    weft_free(scan.rest.items);
    return status;
}

static int append_dump(const char *text, size_t length, void *bytes)
{
    return weft_bytes_append(bytes, (weft_string){text, length}, NULL) == WEFT_OK ? 0 : -1;
}

/* Lets jansson name the fault, or write as plain JSON what was not. */
static weft_status scan_rewritten(weft_tokenizer_file *file, weft_string given, weft_error *error)
{
    json_t *whole = NULL;
    WEFT_TRY(weft_json_read(given.text, given.length, &whole, error));
    weft_bytes text = {0};
    bool written = json_dump_callback(whole, append_dump, &text, JSON_COMPACT) == 0;
    json_decref(whole);
    weft_status status = WEFT_NO_MEMORY;
    if (written) status = scan_text(file, weft_bytes_string(&text), error);
    else weft_fail(error, status, "out of memory for its text");
    weft_free(text.items);
    if (status != WEFT_CORRUPT) return status;
    return WEFT_FAIL(error, status, "model.vocab must hold ids from 0 up, and model.merges strings or pairs of them");
}

weft_status weft_tokenizer_file_read(weft_tokenizer_file *file, weft_string text, weft_error *error)
{
    *file = (weft_tokenizer_file){0};
    weft_error first_error = {0};
    weft_status status = scan_text(file, text, &first_error);
    if (status == WEFT_CORRUPT) {
        weft_tokenizer_file_clear(file);
        status = scan_rewritten(file, text, error);
    } else if (status != WEFT_OK && error) {
        *error = first_error;
    }
    return status;
}

void weft_tokenizer_file_clear(weft_tokenizer_file *file)
{
    json_decref(file->root);
    weft_strings_clear(&file->spellings);
    weft_free(file->ids.items);
    weft_strings_clear(&file->merges);
    *file = (weft_tokenizer_file){0};
}

json_t *weft_member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

weft_status weft_member_flag(const json_t *object, const char *key, bool *result, weft_error *error)
{
    const json_t *value = weft_member(object, key);
    if (value && !json_is_boolean(value)) return WEFT_FAIL(error, WEFT_CORRUPT, "\"%s\" must be true or false", key);
    if (value) *result = json_is_true(value);
    return WEFT_OK;
}

weft_status weft_member_string(const json_t *object, const char *key, const char **result, weft_error *error)
{
    const json_t *value = weft_member(object, key);
    if (!value) return WEFT_OK;
    if (!json_is_string(value) || strlen(json_string_value(value)) != json_string_length(value))
        return WEFT_FAIL(error, WEFT_CORRUPT, "\"%s\" must be a string with no zero byte", key);
    *result = json_string_value(value);
    return WEFT_OK;
}

weft_status weft_member_required_string(const json_t *object, const char *key, const char **result, weft_error *error)
{
    WEFT_TRY(weft_member_string(object, key, result, error));
    return *result ? WEFT_OK : WEFT_FAIL(error, WEFT_CORRUPT, "\"%s\" is missing", key);
}
