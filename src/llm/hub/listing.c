/* The files of one commit of a repository. */
#include "llm/hub/listing.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

weft_status weft_hub_listing_add(hub_listing *listing, const char *path, uint64_t bytes, const char *hash,
                                 weft_error *error)
{
    if (!weft_hub_is_inner_path(path)) return WEFT_OK;
    WEFT_TRY(WEFT_RESERVE(listing->files, 1, error));
    hub_file file = {.path = weft_copy_string(path, error), .bytes = bytes};
    if (!file.path) return WEFT_NO_MEMORY;
    if (weft_hub_is_hash(hash, HUB_SHA1_DIGITS) || weft_hub_is_hash(hash, HUB_SHA256_DIGITS))
        memcpy(file.hash, hash, strlen(hash) + 1);
    listing->files.items[listing->files.count++] = file;
    return WEFT_OK;
}

static int compare_path_to_file(const void *path, const void *file)
{
    return strcmp(path, ((const hub_file *)file)->path);
}

static int compare_files(const void *a, const void *b)
{
    return compare_path_to_file(((const hub_file *)a)->path, b);
}

void weft_hub_listing_sort(hub_listing *listing)
{
    if (listing->files.count) qsort(listing->files.items, listing->files.count, sizeof(hub_file), compare_files);
}

hub_file *weft_hub_listing_find(const hub_listing *listing, const char *path)
{
    if (!listing->files.count) return NULL;
    return bsearch(path, listing->files.items, listing->files.count, sizeof(hub_file), compare_path_to_file);
}

void weft_hub_listing_clear(hub_listing *listing)
{
    for (size_t i = 0; i < listing->files.count; i++) weft_free(listing->files.items[i].path);
    weft_free(listing->files.items);
    *listing = (hub_listing){0};
}
