/* Opens safetensors: one file, the shards of an index, or whichever of those a folder holds. */
#include "base/error.h"
#include "base/identify.h"
#include "base/json/read.h"
#include "format/read_tensor.h"
#include "format/safetensors/set.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static weft_status map_file(weft_safetensors *set, const char *path, weft_mapping *mapping, weft_error *error)
{
    const char *kept = weft_hold(&set->holdings, weft_copy_string(path, error), error);
    WEFT_TRY(weft_prefix_error(error, kept ? WEFT_APPEND(set->paths, kept, error) : WEFT_NO_MEMORY, "%s", path));
    return weft_mapping_open(mapping, path, error);
}

/* Takes over the mapping. */
static weft_status add_mapping(weft_safetensors *set, weft_mapping mapping, const char *path, weft_error *error)
{
    weft_status status = WEFT_APPEND(set->mappings, mapping, error);
    if (status == WEFT_OK) status = weft_safetensors_add(set, mapping.data, mapping.bytes, true, error);
    else weft_mapping_close(&mapping);
    return weft_prefix_error(error, status, "%s", path);
}

static bool leaves_folder(const char *name)
{
    return name[0] == '/' || strncmp(name, "../", 3) == 0 || strstr(name, "/../");
}

static weft_status add_shard(weft_safetensors *set, const char *index_path, const char *name, weft_error *error)
{
    const char *slash = strrchr(index_path, '/');
    char *path = weft_format_string(error, "%.*s%s", slash ? (int)(slash - index_path) + 1 : 0, index_path, name);
    if (!path) return weft_prefix_error(error, WEFT_NO_MEMORY, "%s", index_path);
    weft_mapping mapping = {0};
    weft_status status = map_file(set, path, &mapping, error);
    if (status == WEFT_OK) status = add_mapping(set, mapping, path, error);
    weft_free(path);
    return status;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* `names` has room for each tensor's shard. They are opened by name, so the order of the index's keys changes nothing.
 */
static weft_status add_shards(weft_safetensors *set, const char *path, json_t *weight_map, const char **names,
                              weft_error *error)
{
    size_t count = 0;
    for (void *at = json_object_iter(weight_map); at; at = json_object_iter_next(weight_map, at)) {
        const json_t *value = json_object_iter_value(at);
        const char *shard = names[count++] = json_string_value(value);
        if (!shard || !*shard || strlen(shard) != json_string_length(value) || leaves_folder(shard))
            return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the shard of tensor '%.200s' is no file name within the folder",
                             path, json_object_iter_key(at));
    }
    qsort((void *)names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++)
        if (!i || strcmp(names[i - 1], names[i]) != 0) WEFT_TRY(add_shard(set, path, names[i], error));
    for (void *at = json_object_iter(weight_map); at; at = json_object_iter_next(weight_map, at))
        if (!weft_safetensors_has(set, json_object_iter_key(at)))
            return WEFT_FAIL(error, WEFT_CORRUPT, "%s: it puts tensor '%.200s' in %s, which lacks it", path,
                             json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    return WEFT_OK;
}

static weft_status add_index(weft_safetensors *set, const char *path, json_t *weight_map, weft_error *error)
{
    if (!json_object_size(weight_map))
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: not a safetensors file or index: it is JSON with no weight_map",
                         path);
    const char **names = weft_allocate(json_object_size(weight_map), sizeof *names, error);
    if (!names) return weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    weft_status status = add_shards(set, path, weight_map, names, error);
    weft_free((void *)names);
    return status;
}

/* The bytes tell an index from a file of tensors, since a cache keeps both under names without endings. */
static weft_status add_file(weft_safetensors *set, const char *path, weft_error *error)
{
    weft_mapping mapping = {0};
    WEFT_TRY(map_file(set, path, &mapping, error));
    const char *ending = strrchr(path, '.');
    weft_file_kind kind = weft_identify(mapping.data, mapping.bytes).kind;
    bool named_index = kind != WEFT_FILE_SAFETENSORS && ending && strcmp(ending, ".json") == 0;
    if (kind != WEFT_FILE_JSON && !named_index) return add_mapping(set, mapping, path, error);
    json_t *index = NULL;
    weft_status status =
        weft_prefix_error(error, weft_json_read(mapping.data, mapping.bytes, &index, error), "%s", path);
    if (status == WEFT_OK) status = add_index(set, path, json_object_get(index, "weight_map"), error);
    json_decref(index);
    weft_mapping_close(&mapping);
    return status;
}

/* What a folder may hold, best first. The first two are in the order in which `transformers` looks. */
static const struct {
    const char *name;
    bool is_ending;
    bool readable;
} candidates[] = {
    {"model.safetensors", false, true},
    {"model.safetensors.index.json", false, true},
    {".safetensors.index.json", true, true},
    {".safetensors", true, true},
    {".gguf", true, false},
    {".bin", true, false},
    {".pth", true, false},
    {".pt", true, false},
};

typedef struct choice {
    size_t candidate;
    size_t matches;
    char name[sizeof((struct dirent *)0)->d_name];
} choice;

static void consider(choice *best, const char *name)
{
    size_t length = strlen(name);
    /* macOS leaves a hidden "._" twin beside each file that it copies. */
    for (size_t i = 0; name[0] != '.' && i < WEFT_COUNT(candidates) && i <= best->candidate; i++) {
        size_t wanted = strlen(candidates[i].name);
        if (length < wanted || strcmp(name + (candidates[i].is_ending ? length - wanted : 0), candidates[i].name) != 0)
            continue;
        best->matches = i == best->candidate ? best->matches + 1 : 1;
        best->candidate = i;
        memcpy(best->name, name, length + 1);
        return;
    }
}

static weft_status choose_file(const char *folder, choice *best, weft_error *error)
{
    *best = (choice){.candidate = WEFT_COUNT(candidates)};
    DIR *listing = opendir(folder);
    if (!listing) return weft_fail_errno(error, errno, "%s", folder);
    for (const struct dirent *entry; (errno = 0, entry = readdir(listing));) consider(best, entry->d_name);
    int failure = errno;
    closedir(listing);
    if (failure) return weft_fail_errno(error, failure, "%s", folder);
    if (!best->matches) return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s: the folder holds no .safetensors file", folder);
    if (!candidates[best->candidate].readable)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s: the folder holds no .safetensors file, only others such as %s",
                         folder, best->name);
    if (best->matches > 1 || (strstr(best->name, "-of-0") && !strstr(best->name, "-of-00001.")))
        return WEFT_FAIL(error, WEFT_NOT_FOUND,
                         "%s: the folder holds %s, but neither model.safetensors nor model.safetensors.index.json "
                         "to say which files make the model",
                         folder, best->name);
    return WEFT_OK;
}

static weft_status add_path(weft_safetensors *set, const char *path, weft_error *error)
{
    struct stat facts = {0};
    if (*path && stat(path, &facts) != 0) return weft_fail_errno(error, errno, "%s", path);
    if (!S_ISDIR(facts.st_mode)) return add_file(set, path, error);
    choice best;
    WEFT_TRY(choose_file(path, &best, error));
    char *file = weft_format_string(error, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", best.name);
    weft_status status = file ? add_file(set, file, error) : weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    weft_free(file);
    return status;
}

static weft_safetensors *new_set(const char *path, weft_error *error)
{
    weft_safetensors *set = weft_allocate(1, sizeof *set, error);
    if (set) set->info.path = weft_hold(&set->holdings, weft_copy_string(path, error), error);
    if (set && set->info.path) return set;
    weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    weft_safetensors_close(set);
    return NULL;
}

static weft_safetensors *finish(weft_safetensors *set, weft_status status)
{
    if (status != WEFT_OK) {
        weft_safetensors_close(set);
        return NULL;
    }
    set->info.tensors = (weft_tensors){set->tensors.items, set->tensors.count};
    set->info.skipped = set->skipped.items;
    set->info.skipped_count = set->skipped.count;
    set->info.metadata = set->metadata.items;
    set->info.metadata_count = set->metadata.count;
    set->info.paths = set->paths.items;
    set->info.path_count = set->paths.count;
    return set;
}

weft_safetensors *weft_safetensors_open(const char *path, weft_error *error)
{
    weft_safetensors *set = new_set(path ? path : "", error);
    return set ? finish(set, add_path(set, set->info.path, error)) : NULL;
}

weft_safetensors *weft_safetensors_open_memory(const void *data, size_t bytes, const char *name, weft_error *error)
{
    weft_safetensors *set = new_set(name ? name : "memory", error);
    if (!set) return NULL;
    return finish(set,
                  weft_prefix_error(error, weft_safetensors_add(set, data, bytes, false, error), "%s", set->info.path));
}

void weft_safetensors_close(weft_safetensors *safetensors)
{
    if (!safetensors) return;
    for (size_t i = 0; i < safetensors->mappings.count; i++) weft_mapping_close(&safetensors->mappings.items[i]);
    weft_free(safetensors->mappings.items);
    weft_free((void *)safetensors->paths.items);
    weft_free(safetensors->tensors.items);
    weft_free(safetensors->skipped.items);
    weft_free(safetensors->metadata.items);
    weft_map_clear(&safetensors->tensor_of_name);
    weft_map_clear(&safetensors->skipped_of_name);
    weft_holdings_clear(&safetensors->holdings);
    weft_free(safetensors);
}

const weft_safetensors_info *weft_safetensors_describe(const weft_safetensors *safetensors)
{
    return &safetensors->info;
}

const weft_tensor *weft_safetensors_find(const weft_safetensors *safetensors, const char *name, weft_error *error)
{
    const char *path = safetensors->info.path;
    uint32_t index = weft_map_get_name(&safetensors->tensor_of_name, name);
    if (index != WEFT_MAP_ABSENT) return &safetensors->tensors.items[index];
    index = weft_map_get_name(&safetensors->skipped_of_name, name);
    if (index == WEFT_MAP_ABSENT)
        weft_fail(error, WEFT_NOT_FOUND, "%s: tensor '%s' is missing", path, name ? name : "");
    else if (safetensors->skipped.items[index].rank > WEFT_MAX_RANK)
        weft_fail(error, WEFT_UNSUPPORTED, "%s: tensor '%s' has more than %d axes", path, name, WEFT_MAX_RANK);
    else
        weft_fail(error, WEFT_UNSUPPORTED, "%s: tensor '%s' has dtype %s, which weft does not support", path, name,
                  safetensors->skipped.items[index].dtype);
    return NULL;
}

weft_status weft_safetensors_read_tensor(const weft_safetensors *safetensors, const weft_tensor *tensor,
                                         uint64_t offset, void *data, uint64_t bytes, weft_error *error)
{
    const weft_mapping *mappings = safetensors->mappings.items;
    size_t count = safetensors->mappings.count, shard = 0;
    while (shard < count && !weft_mapping_holds(&mappings[shard], tensor->data, tensor->bytes)) shard++;
    /* An index has a path before the shards', but no mapping. */
    const char *path =
        shard < count ? safetensors->paths.items[safetensors->paths.count - count + shard] : safetensors->info.path;
    const weft_mapping *mapping = shard < count ? &mappings[shard] : &(weft_mapping){0};
    return weft_prefix_error(error, weft_read_mapped_tensor(mapping, tensor, offset, data, bytes, error), "%s", path);
}
