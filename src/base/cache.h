/* Results kept in the user's cache folder. Nothing that goes wrong here is an error: the work is just done again. */
#ifndef WEFT_BASE_CACHE_H
#define WEFT_BASE_CACHE_H

#include "base/mapping.h"

#include <limits.h>

typedef struct weft_cache_entry {
    uint64_t key;
    char path[PATH_MAX];
} weft_cache_entry;

/* Names the entry for all these texts together, in the folder of its kind. False if the user has no cache folder. */
bool weft_cache_locate(weft_cache_entry *entry, const char *kind, const char *name, const char *const *texts,
                       size_t count);

/* The entry's data, within `file`, or NULL if it is missing or damaged. Close `file` either way. */
const unsigned char *weft_cache_read(const weft_cache_entry *entry, weft_mapping *file, size_t *bytes);

/* Makes the entry's folder, and tells whether a write could succeed. */
bool weft_cache_is_writable(weft_cache_entry *entry);
void weft_cache_write(const weft_cache_entry *entry, const void *data, size_t bytes);

#endif
