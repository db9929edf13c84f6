/* The files of one commit of a repository, as the hub lists them or as the cache holds them. */
#ifndef WEFT_LLM_HUB_LISTING_H
#define WEFT_LLM_HUB_LISTING_H

#include "base/memory.h"
#include "llm/hub/name.h"

typedef struct hub_file {
    char *path; /* within the repository; it has passed weft_hub_is_inner_path */
    uint64_t bytes;
    /* SHA-256 for a file in Git LFS, git's SHA-1 for others. Empty if the hub withholds it, or if it was not asked. */
    char hash[HUB_SHA256_DIGITS + 1];
    bool wanted;
} hub_file;

/* All zeros is an empty listing. */
typedef struct hub_listing {
    char commit[HUB_SHA1_DIGITS + 1];
    WEFT_ARRAY(hub_file) files;
} hub_listing;

/* Leaves out a file whose path fails weft_hub_is_inner_path, and drops a hash that is malformed or NULL. */
weft_status weft_hub_listing_add(hub_listing *listing, const char *path, uint64_t bytes, const char *hash,
                                 weft_error *error);
/* Call it after the last file is added, and before any is looked for. */
void weft_hub_listing_sort(hub_listing *listing);
/* NULL if there is none. */
hub_file *weft_hub_listing_find(const hub_listing *listing, const char *path);
/* Leaves an empty listing. */
void weft_hub_listing_clear(hub_listing *listing);

#endif
