/* Lists a repository through the hub's API. */
#include "llm/hub/remote.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/json/read.h"

#include <string.h>

enum { REPLY_LIMIT_MIB = 32, PAGE_LIMIT = 200 };

typedef struct query {
    const hub_remote *remote;
    int attempts;
    double started_at;
    WEFT_ARRAY(char) body;
    char url[PATH_MAX];
    char next_page[PATH_MAX];
} query;

weft_status weft_hub_report(const hub_remote *remote, const char *what, uint64_t done_bytes, uint64_t total_bytes,
                            weft_error *error)
{
    const weft_progress *progress = &remote->progress;
    if (!progress->report || progress->report(progress->user, what, done_bytes, total_bytes)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CANCELLED, "the download was cancelled");
}

static weft_status receive_reply(void *user, uint64_t offset, const char *bytes, size_t count, weft_error *error)
{
    query *q = user;
    q->body.count = (size_t)offset;
    if (offset + count > (uint64_t)REPLY_LIMIT_MIB << 20)
        return WEFT_FAIL(error, WEFT_IO, "the hub's reply is longer than %d MiB", REPLY_LIMIT_MIB);
    WEFT_TRY(WEFT_RESERVE(q->body, count, error));
    if (count) memcpy(q->body.items + q->body.count, bytes, count);
    q->body.count += count;
    return WEFT_OK;
}

/* A prompt answer is not reported, so that a model in the cache loads without a progress bar. */
static weft_status poll_query(void *user, weft_error *error)
{
    const query *q = user;
    if (weft_seconds() - q->started_at < 2) return WEFT_OK;
    return weft_hub_report(q->remote, "the list of files", 0, 0, error);
}

/* Gets q->url, and sets q->next_page. */
static weft_status ask(query *q, json_type expected, json_t **reply, weft_error *error)
{
    hub_request request = {
        .url = q->url,
        .silence_seconds = q->remote->settings->listing_seconds,
        .attempts = q->attempts,
        .receive = receive_reply,
        .poll = poll_query,
        .user = q,
        .next_page = q->next_page,
    };
    q->body.count = 0;
    WEFT_TRY(weft_hub_get(q->remote->client, &request, error));
    if (weft_json_read_any(q->body.items, q->body.count, reply, error) == WEFT_NO_MEMORY) return WEFT_NO_MEMORY;
    if (*reply && json_typeof(*reply) == expected) return WEFT_OK;
    json_decref(*reply);
    return WEFT_FAIL(error, WEFT_IO, "the reply is not the hub's JSON; check HF_ENDPOINT, and any proxy or login page");
}

static weft_status find_commit(query *q, char commit[static HUB_SHA1_DIGITS + 1], weft_error *error)
{
    const hub_name *name = q->remote->name;
    WEFT_TRY(weft_hub_format(q->url, error, "%s/api/models/%s/%s/revision/main", q->remote->settings->endpoint,
                             name->owner, name->name));
    json_t *reply = NULL;
    WEFT_TRY(ask(q, JSON_OBJECT, &reply, error));
    const char *sha = json_string_value(json_object_get(reply, "sha"));
    bool found = weft_hub_is_hash(sha, HUB_SHA1_DIGITS);
    if (found) memcpy(commit, sha, HUB_SHA1_DIGITS + 1);
    json_decref(reply);
    return found ? WEFT_OK : WEFT_FAIL(error, WEFT_IO, "the hub's reply names no commit");
}

static weft_status add_entry(hub_listing *listing, const json_t *entry, weft_error *error)
{
    const char *type = json_string_value(json_object_get(entry, "type"));
    if (!type || strcmp(type, "file") != 0) return WEFT_OK;
    /* For a file in Git LFS, the outer hash is that of the pointer to it. */
    const json_t *lfs = json_object_get(entry, "lfs");
    const json_t *content = json_is_object(lfs) ? lfs : entry;
    const json_t *size = json_object_get(content, "size");
    if (!json_is_integer(size) || json_integer_value(size) < 0)
        return WEFT_FAIL(error, WEFT_IO, "the hub lists a file without a size");
    return weft_hub_listing_add(listing, json_string_value(json_object_get(entry, "path")),
                                (uint64_t)json_integer_value(size), json_string_value(json_object_get(content, "oid")),
                                error);
}

static weft_status read_pages(query *q, hub_listing *listing, weft_error *error)
{
    const hub_name *name = q->remote->name;
    WEFT_TRY(weft_hub_format(q->url, error, "%s/api/models/%s/%s/tree/%s?recursive=true&expand=false",
                             q->remote->settings->endpoint, name->owner, name->name, listing->commit));
    for (int pages = 0; pages < PAGE_LIMIT; pages++) {
        json_t *page = NULL;
        WEFT_TRY(ask(q, JSON_ARRAY, &page, error));
        weft_status status = WEFT_OK;
        for (size_t i = 0; i < json_array_size(page) && status == WEFT_OK; i++)
            status = add_entry(listing, json_array_get(page, i), error);
        json_decref(page);
        if (status != WEFT_OK || !q->next_page[0]) return status;
        memcpy(q->url, q->next_page, sizeof q->url);
    }
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "its list of files is longer than %d pages", PAGE_LIMIT);
}

weft_status weft_hub_list_remote(const hub_remote *remote, int attempts, hub_listing *listing, weft_error *error)
{
    query q = {.remote = remote, .attempts = attempts, .started_at = weft_seconds()};
    weft_status status = find_commit(&q, listing->commit, error);
    if (status == WEFT_OK) status = read_pages(&q, listing, error);
    weft_hub_listing_sort(listing);
    weft_free(q.body.items);
    return status;
}
