/* A repository on the hub: its listing (remote.c) and its files (download.c). */
#ifndef WEFT_LLM_HUB_REMOTE_H
#define WEFT_LLM_HUB_REMOTE_H

#include "llm/hub/cache.h"
#include "llm/hub/http.h"

typedef struct hub_remote {
    const hub_name *name;
    const hub_settings *settings;
    hub_client *client;
    weft_progress progress;
} hub_remote;

/* Lists the main branch into an empty `listing`, which the caller clears even after a failure. */
weft_status weft_hub_list_remote(const hub_remote *remote, int attempts, hub_listing *listing, weft_error *error);

/* Puts a file in the snapshot of `commit`, downloading only what the cache lacks of it. */
weft_status weft_hub_download(const hub_remote *remote, const hub_cache *cache, const char *commit,
                              const hub_file *file, weft_error *error);

/* Tells the caller's callback, and gives WEFT_CANCELLED if that says to stop. */
weft_status weft_hub_report(const hub_remote *remote, const char *what, uint64_t done_bytes, uint64_t total_bytes,
                            weft_error *error);

#endif
