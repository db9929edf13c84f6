/* Names of models, files and hashes. */
#include "llm/hub/name.h"

#include "base/error.h"
#include "base/printable.h"

#include <weft/hub.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "hf:"

bool weft_hub_is_name(const char *model)
{
    return model && strncmp(model, PREFIX, strlen(PREFIX)) == 0;
}

/* Copies an owner or a name that keeps the hub's rules, and gives what follows it. Two hyphens are ruled out because
 * they part the owner from the name in the cache. */
static const char *read_part(const char *text, char part[static HUB_NAME_LIMIT + 1])
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    if (length == 0 || length > HUB_NAME_LIMIT) return NULL;
    memcpy(part, text, length);
    part[length] = 0;
    bool bad_end = strchr("-.", part[0]) || strchr("-.", part[length - 1]);
    return bad_end || strstr(part, "--") || strstr(part, "..") ? NULL : text + length;
}

weft_status weft_hub_parse_name(const char *model, hub_name *name, weft_error *error)
{
    const char *rest = read_part(model + strlen(PREFIX), name->owner);
    rest = rest && *rest == '/' ? read_part(rest + 1, name->name) : NULL;
    if (!rest || (rest[0] && (rest[0] != ':' || !rest[1])))
        return WEFT_FAIL(error, WEFT_INVALID, "a name on the hub has the form hf:OWNER/NAME or hf:OWNER/NAME:QUANT");
    name->quant = rest[0] ? rest + 1 : NULL;
    return WEFT_OK;
}

bool weft_hub_is_hash(const char *text, size_t digits)
{
    return text && strspn(text, "0123456789abcdef") == digits && !text[digits];
}

static bool is_printable(const char *text, size_t length)
{
    uint32_t code = 0;
    for (size_t at = 0, bytes = 0; at < length; at += bytes)
        if (!(bytes = weft_read_character(text + at, length - at, &code)) || !weft_is_printable(code)) return false;
    return true;
}

bool weft_hub_is_inner_path(const char *path)
{
    if (!path || strlen(path) > HUB_FILE_NAME_LIMIT || !is_printable(path, strlen(path))) return false;
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length) return false;
        part += length;
        if (!*part) return true;
    }
}

weft_status weft_hub_format(char text[static PATH_MAX], weft_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%.60s... is longer than %d bytes", text, PATH_MAX - 1);
}
