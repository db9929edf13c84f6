/* One repository in the Hugging Face cache, whose layout weft shares with huggingface_hub:
 *
 *   models--OWNER--NAME/blobs/HASH               a file's bytes
 *   models--OWNER--NAME/blobs/HASH.incomplete    as much of them as has come
 *   models--OWNER--NAME/snapshots/COMMIT/PATH    a relative link to a blob
 *   models--OWNER--NAME/refs/main                a commit, without a newline
 *   .locks/models--OWNER--NAME/HASH.lock         held with flock by whoever writes that blob or a link to it
 */
#ifndef WEFT_LLM_HUB_CACHE_H
#define WEFT_LLM_HUB_CACHE_H

#include "llm/hub/listing.h"

#include <time.h>

typedef struct hub_cache {
    char folder[PATH_MAX];
    char locks[PATH_MAX];
} hub_cache;

typedef struct hub_snapshot {
    char commit[HUB_SHA1_DIGITS + 1];
    bool is_main;
    time_t changed_at;
} hub_snapshot;

typedef WEFT_ARRAY(hub_snapshot) hub_snapshots;

/* Touches no file. */
weft_status weft_hub_locate_cache(hub_cache *cache, const char *root, const hub_name *name, weft_error *error);

/* The path of a file in a snapshot, or of the snapshot itself if `file` is NULL. */
weft_status weft_hub_snapshot_path(char path[static PATH_MAX], const hub_cache *cache, const char *commit,
                                   const hub_file *file, weft_error *error);

/* Appends the snapshots: that of the main branch first, then the newest. */
weft_status weft_hub_find_snapshots(const hub_cache *cache, hub_snapshots *snapshots, weft_error *error);

/* Lists into an empty `listing`, which the caller clears even after a failure. Broken links are left out. */
weft_status weft_hub_list_snapshot(const hub_cache *cache, const char *commit, hub_listing *listing, weft_error *error);

/* Makes the folders above `path`. */
weft_status weft_hub_make_parents(const char *path, weft_error *error);

/* Links a snapshot's file to its blob. The caller holds the blob's lock. */
weft_status weft_hub_link_blob(const hub_file *file, const char *blob, const char *link, weft_error *error);

/* Records where the main branch is. Writes nothing if that is known already. */
weft_status weft_hub_write_main(const hub_cache *cache, const char *commit, weft_error *error);

#endif
