/* What the environment says about the hub. */
#include "llm/hub/settings.h"

#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define VARIABLE(...) first_set((const char *[]){__VA_ARGS__, NULL})

static const char *first_set(const char *const *names)
{
    for (; *names; names++) {
        const char *value = weft_trusted_variable(*names);
        if (value) return value;
    }
    return NULL;
}

static bool is_true(const char *value)
{
    static const char *const words[] = {"1", "on", "yes", "true"};
    for (size_t i = 0; value && i < WEFT_COUNT(words); i++)
        if (strcasecmp(value, words[i]) == 0) return true;
    return false;
}

static weft_status read_seconds(const char *name, double *seconds, weft_error *error)
{
    const char *value = VARIABLE(name);
    if (!value) return WEFT_OK;
    char *end = NULL;
    *seconds = strtod(value, &end);
    if (*end || !(*seconds > 0))
        return WEFT_FAIL(error, WEFT_INVALID, "%s must be a positive number of seconds, not \"%s\"", name, value);
    return WEFT_OK;
}

/* Joins `folder` and `rest`. A leading "~" is the home folder, since .env files and service units leave it there. */
static weft_status expand(char path[static PATH_MAX], const char *folder, const char *rest, weft_error *error)
{
    if (folder[0] != '~' || (folder[1] && folder[1] != '/')) return weft_hub_format(path, error, "%s%s", folder, rest);
    const char *home = VARIABLE("HOME");
    char strings[PATH_MAX];
    struct passwd entry, *found = NULL;
    if (!home && getpwuid_r(getuid(), &entry, strings, sizeof strings, &found) == 0 && found) home = found->pw_dir;
    if (!home) return WEFT_FAIL(error, WEFT_NOT_FOUND, "there is no home folder for the cache; set HF_HOME");
    return weft_hub_format(path, error, "%s%s%s", home, folder + 1, rest);
}

/* The path that was `given`, or else `leaf` in Hugging Face's folder. */
static weft_status locate(char path[static PATH_MAX], const char *given, const char *leaf, weft_error *error)
{
    if (given) return expand(path, given, "", error);
    const char *home = VARIABLE("HF_HOME");
    if (home) return expand(path, home, leaf, error);
    const char *caches = VARIABLE("XDG_CACHE_HOME");
    char rest[32];
    snprintf(rest, sizeof rest, "/huggingface%s", leaf);
    return expand(path, caches ? caches : "~/.cache", rest, error);
}

/* Drops what editors put around a token. Anything odd within it is refused, since it goes into a header. */
static weft_status keep_token(char token[static PATH_MAX], const char *text, size_t length, const char *source,
                              weft_error *error)
{
    const char *end = text + length;
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    while (text < end && *text && strchr(" \t\r\n", *text)) text++;
    while (text < end && end[-1] && strchr(" \t\r\n", end[-1])) end--;
    bool plain = length < PATH_MAX;
    for (const char *c = text; c < end; c++) plain = plain && *c > ' ' && *c <= '~';
    if (!plain) return WEFT_FAIL(error, WEFT_INVALID, "the token in %s is not one word of plain ASCII", source);
    return weft_hub_format(token, error, "%.*s", (int)(end - text), text);
}

static weft_status read_token(char token[static PATH_MAX], weft_error *error)
{
    if (is_true(VARIABLE("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return WEFT_OK;
    const char *given = VARIABLE("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    if (given) return keep_token(token, given, strlen(given), "HF_TOKEN", error);

    char path[PATH_MAX], text[PATH_MAX];
    if (locate(path, VARIABLE("HF_TOKEN_PATH"), "/token", NULL) != WEFT_OK) return WEFT_OK;
    FILE *file = fopen(path, "re");
    if (!file) {
        /* In a cache that several people share, the token is often another's and not for us to read. */
        if (errno != ENOENT && errno != ENOTDIR)
            weft_log(WEFT_LOG_WARNING, "going on without the token in %s: %s", path, strerror(errno));
        return WEFT_OK;
    }
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    return keep_token(token, text, length, path, error);
}

weft_status weft_hub_read_settings(hub_settings *settings, weft_error *error)
{
    WEFT_TRY(locate(settings->cache, VARIABLE("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"), "/hub", error));
    settings->offline = is_true(VARIABLE("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"));
    if (settings->offline) return WEFT_OK;

    const char *endpoint = VARIABLE("HF_ENDPOINT");
    if (!endpoint) endpoint = "https://huggingface.co";
    if (strncasecmp(endpoint, "https://", 8) != 0 && strncasecmp(endpoint, "http://", 7) != 0)
        return WEFT_FAIL(error, WEFT_INVALID, "HF_ENDPOINT must begin with https:// or http://");
    size_t length = strlen(endpoint);
    while (endpoint[length - 1] == '/') length--;
    WEFT_TRY(weft_hub_format(settings->endpoint, error, "%.*s", (int)length, endpoint));

    settings->certificate_file = VARIABLE("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");
    settings->certificate_folder = VARIABLE("SSL_CERT_DIR");
    /* In a CGI program, which REQUEST_METHOD marks, HTTP_PROXY comes from the client's headers. */
    settings->http_proxy = VARIABLE("http_proxy", "REQUEST_METHOD") ? NULL : VARIABLE("HTTP_PROXY");
    settings->listing_seconds = 10;
    settings->download_seconds = 30;
    WEFT_TRY(read_seconds("HF_HUB_ETAG_TIMEOUT", &settings->listing_seconds, error));
    WEFT_TRY(read_seconds("HF_HUB_DOWNLOAD_TIMEOUT", &settings->download_seconds, error));
    return read_token(settings->token, error);
}
