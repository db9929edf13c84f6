/* An entry is a checksum and then the data. The checksum starts from the key, so it also catches a misplaced file.
 * GPU runtimes trust the binaries that they are given, and some crash on a damaged one. */
#include "base/cache.h"

#include "base/atomic_file.h"

#include <weft/runtime.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* FNV-1a, since weft_hash differs from run to run. */
static uint64_t digest(uint64_t state, const void *data, size_t bytes)
{
    for (const unsigned char *byte = data; bytes--; byte++) state = (state ^ *byte) * 0x100000001b3;
    return state;
}

bool weft_cache_locate(weft_cache_entry *entry, const char *kind, const char *name, const char *const *texts,
                       size_t count)
{
    entry->key = 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++) entry->key = digest(entry->key, texts[i], strlen(texts[i]) + 1);
    const char *folder = getenv("XDG_CACHE_HOME"), *within = "";
    if (!folder || folder[0] != '/') {
        folder = getenv("HOME");
        within = "/.cache";
    }
    return folder && folder[0] == '/' &&
           snprintf(entry->path, sizeof entry->path, "%s%s/weft/%s/%s-%016" PRIx64, folder, within, kind, name,
                    entry->key) < (int)sizeof entry->path;
}

const unsigned char *weft_cache_read(const weft_cache_entry *entry, weft_mapping *file, size_t *bytes)
{
    uint64_t checksum = 0;
    if (weft_mapping_open(file, entry->path, NULL) != WEFT_OK || file->bytes <= sizeof checksum) return NULL;
    memcpy(&checksum, file->data, sizeof checksum);
    *bytes = file->bytes - sizeof checksum;
    return digest(entry->key, file->data + sizeof checksum, *bytes) == checksum ? file->data + sizeof checksum : NULL;
}

bool weft_cache_is_writable(weft_cache_entry *entry)
{
    bool writable = false;
    for (char *slash = entry->path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(entry->path, 0700);
        writable = access(entry->path, W_OK | X_OK) == 0;
    }
    /* A pipe in the entry's place would be written into, and block. */
    struct stat status;
    return writable && (stat(entry->path, &status) != 0 || S_ISREG(status.st_mode));
}

void weft_cache_write(const weft_cache_entry *entry, const void *data, size_t bytes)
{
    weft_error error;
    uint64_t checksum = digest(entry->key, data, bytes);
    weft_atomic_file *file = weft_atomic_file_new(entry->path, &error);
    if (file) {
        weft_atomic_file_write(file, &checksum, sizeof checksum, NULL);
        weft_atomic_file_write(file, data, bytes, NULL);
    }
    if (!file || weft_atomic_file_commit(file, &error) != WEFT_OK)
        weft_log(WEFT_LOG_DEBUG, "a result is not kept in the cache: %s", error.message);
    weft_atomic_file_free(file);
}
