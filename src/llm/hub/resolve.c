/* From a name to a local path: by the hub's listing where there is one to be had, and else by the cache's. */
#include <weft/hub.h>

#include "base/error.h"
#include "llm/hub/choose.h"
#include "llm/hub/remote.h"

#include <string.h>

typedef struct resolver {
    weft_hub_options options;
    hub_name name;
    hub_settings settings;
    hub_cache cache;
    hub_remote remote;
    hub_listing listing;
    char path[PATH_MAX]; /* the answer */
} resolver;

/* Small files go first. A download that is cut short then never leaves weights without their tokenizer, which would
 * pass for a whole model once offline. */
static weft_status download_wanted(const resolver *r, weft_error *error)
{
    for (int weights = 0; weights < 2; weights++)
        for (size_t i = 0; i < r->listing.files.count; i++) {
            const hub_file *file = &r->listing.files.items[i];
            if (file->wanted && (strstr(file->path, ".safetensors") != NULL) == weights)
                WEFT_TRY(weft_hub_download(&r->remote, &r->cache, r->listing.commit, file, error));
        }
    return WEFT_OK;
}

/* Finds the model in r->listing. Without `download`, that lists only files that are here. */
static weft_status gather(resolver *r, bool download, weft_error *error)
{
    hub_choice choice;
    WEFT_TRY(weft_hub_choose(&r->listing, r->name.quant, r->options.tokenizer_only, &choice, error));
    if (download) WEFT_TRY(download_wanted(r, error));
    if (choice.index) {
        char path[PATH_MAX];
        WEFT_TRY(weft_hub_snapshot_path(path, &r->cache, r->listing.commit, choice.index, error));
        WEFT_TRY(weft_hub_choose_shards(&r->listing, path, error));
        if (download) WEFT_TRY(download_wanted(r, error));
    }
    return weft_hub_snapshot_path(r->path, &r->cache, r->listing.commit, choice.gguf, error);
}

/* Older snapshots count too, since any tool that fetches one file of a new commit moves the branch there. The failure
 * that is told is that of the first. */
static weft_status find_in_cache(resolver *r, weft_error *error)
{
    hub_snapshots snapshots = {0};
    weft_status status = weft_hub_find_snapshots(&r->cache, &snapshots, error);
    size_t count = status == WEFT_OK ? snapshots.count : 0;
    if (status == WEFT_OK && count == 0) status = WEFT_FAIL(error, WEFT_NOT_FOUND, "there is no file of it");
    for (size_t i = 0; i < count; i++) {
        weft_error cause;
        status = weft_hub_list_snapshot(&r->cache, snapshots.items[i].commit, &r->listing, &cause);
        if (status == WEFT_OK) status = gather(r, false, &cause);
        weft_hub_listing_clear(&r->listing);
        if (status != WEFT_OK && (i == 0 || status == WEFT_NO_MEMORY)) *error = cause;
        if (status == WEFT_OK || status == WEFT_NO_MEMORY) break;
    }
    weft_free(snapshots.items);
    return status;
}

static weft_status resolve(resolver *r, const char *model, weft_error *error)
{
    WEFT_TRY(weft_hub_parse_name(model, &r->name, error));
    WEFT_TRY(weft_hub_read_settings(&r->settings, error));
    WEFT_TRY(weft_hub_locate_cache(&r->cache, r->settings.cache, &r->name, error));

    weft_status cached = find_in_cache(r, error);
    if (cached == WEFT_NO_MEMORY) return cached;
    if (r->settings.offline)
        return weft_prefix_error(error, cached == WEFT_OK ? WEFT_OK : WEFT_NOT_FOUND,
                                 "HF_HUB_OFFLINE is set, and in the cache %s", r->settings.cache);

    r->remote = (hub_remote){.name = &r->name, .settings = &r->settings, .progress = r->options.progress};
    WEFT_TRY(weft_hub_client_new(&r->settings, &r->remote.client, error));
    /* With a copy at hand, nobody should wait on a hub that is down. */
    weft_status listed = weft_hub_list_remote(&r->remote, cached == WEFT_OK ? 1 : HUB_ATTEMPTS, &r->listing, error);
    if (listed != WEFT_OK) {
        if (cached != WEFT_OK || listed == WEFT_CANCELLED || listed == WEFT_NO_MEMORY) return listed;
        weft_log(WEFT_LOG_WARNING, "%s: %s; using the copy in the cache", model, error->message);
        return WEFT_OK;
    }
    WEFT_TRY(gather(r, true, error));
    if (weft_hub_write_main(&r->cache, r->listing.commit, error) != WEFT_OK)
        weft_log(WEFT_LOG_WARNING, "%s: %s", model, error->message);
    return WEFT_OK;
}

char *weft_hub_resolve(const char *model, const weft_hub_options *given, weft_error *error)
{
    weft_hub_options options;
    if (weft_read_options(&options, sizeof options, given, error) != WEFT_OK) return NULL;
    if (!model) {
        weft_fail(error, WEFT_INVALID, "the model's name is NULL");
        return NULL;
    }
    if (!weft_hub_is_name(model)) return weft_copy_string(model, error);

    /* Steps fail and are made up for, and the caller's error is written only if the whole call fails. */
    weft_error cause;
    char *path = NULL;
    resolver *r = weft_allocate(1, sizeof *r, &cause);
    if (r) {
        r->options = options;
        if (resolve(r, model, &cause) == WEFT_OK) path = weft_copy_string(r->path, &cause);
        weft_hub_client_free(r->remote.client);
        weft_hub_listing_clear(&r->listing);
        weft_free(r);
    }
    if (!path) weft_fail(error, cause.code, "%.300s: %s", model, cause.message);
    return path;
}
