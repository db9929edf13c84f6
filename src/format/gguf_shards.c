/* Joins the shards of a GGUF. The first takes over the others' mappings and tensors. */
#include "base/error.h"
#include "format/gguf_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { ENDING_LENGTH = sizeof "-00001-of-00002.gguf" - 1, EXTENSION_LENGTH = sizeof ".gguf" - 1 };

/* What a file says of its place. A whole file is shard 0 of 1. */
typedef struct shard_place {
    int64_t number, count, all_tensors;
} shard_place;

static weft_status read_place(const weft_gguf *gguf, shard_place *place, weft_error *error)
{
    *place = (shard_place){0, 1, -1};
    WEFT_TRY(weft_gguf_get_integer(gguf, "split.count", WEFT_GGUF_OPTIONAL, 0, UINT16_MAX, &place->count, error));
    if (place->count <= 1) return WEFT_OK;
    WEFT_TRY(weft_gguf_get_integer(gguf, "split.no", WEFT_GGUF_OPTIONAL, 0, place->count - 1, &place->number, error));
    return weft_gguf_get_integer(gguf, "split.tensors.count", WEFT_GGUF_OPTIONAL, 0, INT32_MAX, &place->all_tensors,
                                 error);
}

/* The others are found by the name, so it must be the one that the file was given. */
static weft_status check_name(const char *path, shard_place place, weft_error *error)
{
    char ending[64];
    snprintf(ending, sizeof ending, "-%05" PRId64 "-of-%05" PRId64, place.number + 1, place.count);
    size_t length = strlen(path);
    if (length >= ENDING_LENGTH && memcmp(path + length - ENDING_LENGTH, ending, strlen(ending)) == 0) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT,
                     "%s: it is shard %" PRId64 " of %" PRId64
                     ", so its name must end in %s.gguf for the others to be found",
                     path, place.number + 1, place.count, ending);
}

static weft_status check_place(const weft_gguf *shard, shard_place wanted, weft_error *error)
{
    shard_place place;
    WEFT_TRY(read_place(shard, &place, error));
    bool counts_alike = place.all_tensors < 0 || wanted.all_tensors < 0 || place.all_tensors == wanted.all_tensors;
    if (place.number == wanted.number && place.count == wanted.count && counts_alike) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "%s: it is not shard %" PRId64 " of %" PRId64 " of the same model",
                     shard->info.path, wanted.number + 1, wanted.count);
}

static weft_gguf *open_shard(const char *path, shard_place wanted, weft_error *error)
{
    int stem = (int)strlen(path) - ENDING_LENGTH;
    char *own = weft_format_string(error, "%.*s-%05" PRId64 "-of-%05" PRId64 "%s", stem, path, wanted.number + 1,
                                   wanted.count, path + stem + ENDING_LENGTH - EXTENSION_LENGTH);
    weft_gguf *shard = own ? weft_gguf_open(own, error) : NULL;
    weft_free(own);
    if (!shard) weft_prefix_error(error, error->code, "shard %" PRId64 " of %" PRId64, wanted.number + 1, wanted.count);
    else if (check_place(shard, wanted, error) == WEFT_OK) return shard;
    weft_gguf_close(shard);
    return NULL;
}

static weft_status absorb(weft_gguf *whole, weft_gguf *shard, const char **path, weft_error *error)
{
    *path = weft_hold(&whole->holdings, weft_copy_string(shard->info.path, error), error);
    if (!*path) return WEFT_NO_MEMORY;
    if (whole->tensors.count + shard->tensors.count > WEFT_GGUF_MOST_RECORDS)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the shards' tensors are over the limit of %d", *path,
                         WEFT_GGUF_MOST_RECORDS);
    WEFT_TRY(WEFT_APPEND(whole->later_shards, shard->mapping, error));
    shard->mapping = (weft_mapping){0};
    whole->info.file_bytes += shard->info.file_bytes;
    for (size_t i = 0; i < shard->tensors.count; i++) {
        weft_tensor tensor = shard->tensors.items[i];
        if (weft_gguf_find_tensor(whole, tensor.name))
            return WEFT_FAIL(error, WEFT_CORRUPT, "%s: tensor '%.200s' is in an earlier shard too", *path, tensor.name);
        tensor.name = weft_hold(&whole->holdings, weft_copy_string(tensor.name, error), error);
        if (!tensor.name) return WEFT_NO_MEMORY;
        WEFT_TRY(weft_map_put_name(&whole->tensor_of_name, tensor.name, (uint32_t)whole->tensors.count, error));
        WEFT_TRY(WEFT_APPEND(whole->tensors, tensor, error));
    }
    return WEFT_OK;
}

/* Whatever copies the metadata then writes a file that does not claim to be a shard. */
static weft_status drop_split_keys(weft_gguf *whole, weft_error *error)
{
    size_t kept = 0;
    weft_map_clear(&whole->entry_of_key);
    for (size_t i = 0; i < whole->entries.count; i++) {
        weft_gguf_entry entry = whole->entries.items[i];
        if (strncmp(entry.key, "split.", strlen("split.")) == 0) continue;
        WEFT_TRY(weft_map_put_name(&whole->entry_of_key, entry.key, (uint32_t)kept, error));
        whole->entries.items[kept++] = entry;
    }
    whole->info.metadata.count = whole->entries.count = kept;
    return WEFT_OK;
}

static weft_status join(weft_gguf **opened, const char *path, weft_error *error)
{
    shard_place place;
    WEFT_TRY(read_place(*opened, &place, error));
    if (place.count <= 1) return WEFT_OK;
    WEFT_TRY(check_name(path, place, error));
    if (place.number) {
        weft_gguf_close(*opened);
        place.number = 0;
        *opened = open_shard(path, place, error);
        if (!*opened) return error->code;
    }
    weft_gguf *whole = *opened;
    const char **paths = weft_hold(&whole->holdings, weft_allocate((size_t)place.count, sizeof *paths, error), error);
    if (!paths) return WEFT_NO_MEMORY;
    paths[0] = whole->info.path;
    for (place.number = 1; place.number < place.count; place.number++) {
        weft_gguf *shard = open_shard(path, place, error);
        weft_status status = shard ? absorb(whole, shard, &paths[place.number], error) : error->code;
        weft_gguf_close(shard);
        WEFT_TRY(status);
    }
    whole->info.paths = paths;
    whole->info.path_count = (size_t)place.count;
    whole->info.tensors = (weft_tensors){whole->tensors.items, whole->tensors.count};
    if (place.all_tensors >= 0 && (size_t)place.all_tensors != whole->tensors.count)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: its shards hold %zu tensors, but should hold %" PRId64, paths[0],
                         whole->tensors.count, place.all_tensors);
    return drop_split_keys(whole, error);
}

weft_gguf *weft_gguf_open_shards(const char *path, weft_error *error)
{
    weft_gguf *gguf = weft_gguf_open(path, error);
    if (!gguf) return NULL;
    weft_error cause = {0};
    weft_status status = join(&gguf, path, &cause);
    if (status == WEFT_OK) return gguf;
    /* Every other failure names its shard. */
    if (status == WEFT_NO_MEMORY) weft_prefix_error(&cause, status, "%s", path);
    if (error) *error = cause;
    weft_gguf_close(gguf);
    return NULL;
}
