/* Built programs on disk. Nothing that goes wrong here is an error: the program is just built again. */
#ifndef WEFT_DRIVERS_OPENCL_CACHE_H
#define WEFT_DRIVERS_OPENCL_CACHE_H

#include "base/mapping.h"

#include <limits.h>

typedef struct opencl_cache_entry {
    uint64_t key;
    char path[PATH_MAX];
} opencl_cache_entry;

/* Names the entry for all these texts together. False if the user has no cache folder. */
bool opencl_cache_locate(opencl_cache_entry *entry, const char *name, const char *const *texts, size_t count);

/* The entry's program, within `file`, or NULL if it is missing or damaged. Close `file` either way. */
const unsigned char *opencl_cache_read(const opencl_cache_entry *entry, weft_mapping *file, size_t *bytes);

/* Makes the entry's folder, and tells whether a write could succeed. */
bool opencl_cache_is_writable(opencl_cache_entry *entry);
void opencl_cache_write(const opencl_cache_entry *entry, const void *program, size_t bytes);

#endif
