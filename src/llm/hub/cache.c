/* One repository in the Hugging Face cache. */
#include "llm/hub/cache.h"

#include "base/atomic_file.h"
#include "base/error.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

weft_status weft_hub_locate_cache(hub_cache *cache, const char *root, const hub_name *name, weft_error *error)
{
    WEFT_TRY(weft_hub_format(cache->folder, error, "%s/models--%s--%s", root, name->owner, name->name));
    return weft_hub_format(cache->locks, error, "%s/.locks/models--%s--%s", root, name->owner, name->name);
}

weft_status weft_hub_snapshot_path(char path[static PATH_MAX], const hub_cache *cache, const char *commit,
                                   const hub_file *file, weft_error *error)
{
    return weft_hub_format(path, error, "%s/snapshots/%s%s%s", cache->folder, commit, file ? "/" : "",
                           file ? file->path : "");
}

/* Leaves `commit` as it is if the branch is not recorded. */
static void read_main(const hub_cache *cache, char commit[static HUB_SHA1_DIGITS + 1])
{
    char path[PATH_MAX];
    FILE *file = weft_hub_format(path, NULL, "%s/refs/main", cache->folder) == WEFT_OK ? fopen(path, "re") : NULL;
    if (!file) return;
    commit[fread(commit, 1, HUB_SHA1_DIGITS, file)] = 0;
    fclose(file);
}

weft_status weft_hub_write_main(const hub_cache *cache, const char *commit, weft_error *error)
{
    char recorded[HUB_SHA1_DIGITS + 1] = "", path[PATH_MAX];
    read_main(cache, recorded);
    if (strcmp(recorded, commit) == 0) return WEFT_OK;
    WEFT_TRY(weft_hub_format(path, error, "%s/refs/main", cache->folder));
    WEFT_TRY(weft_hub_make_parents(path, error));
    weft_atomic_file *file = weft_atomic_file_new(path, error);
    if (!file) return WEFT_IO;
    weft_atomic_file_write(file, commit, strlen(commit), NULL);
    weft_status status = weft_atomic_file_commit(file, error);
    weft_atomic_file_free(file);
    return status;
}

static int compare_snapshots(const void *left, const void *right)
{
    const hub_snapshot *a = left, *b = right;
    if (a->is_main != b->is_main) return a->is_main ? -1 : 1;
    if (a->changed_at != b->changed_at) return a->changed_at > b->changed_at ? -1 : 1;
    return strcmp(a->commit, b->commit);
}

weft_status weft_hub_find_snapshots(const hub_cache *cache, hub_snapshots *snapshots, weft_error *error)
{
    char main_commit[HUB_SHA1_DIGITS + 1] = "", path[PATH_MAX];
    read_main(cache, main_commit);
    WEFT_TRY(weft_hub_format(path, error, "%s/snapshots", cache->folder));
    DIR *folder = opendir(path);
    if (!folder) return errno == ENOENT ? WEFT_OK : weft_fail_errno(error, errno, "%s", path);
    weft_status status = WEFT_OK;
    for (const struct dirent *entry; status == WEFT_OK && (errno = 0, entry = readdir(folder));) {
        struct stat facts;
        if (!weft_hub_is_hash(entry->d_name, HUB_SHA1_DIGITS) || fstatat(dirfd(folder), entry->d_name, &facts, 0) != 0)
            continue;
        hub_snapshot snapshot = {.is_main = strcmp(entry->d_name, main_commit) == 0, .changed_at = facts.st_mtime};
        memcpy(snapshot.commit, entry->d_name, HUB_SHA1_DIGITS);
        status = WEFT_APPEND(*snapshots, snapshot, error);
    }
    if (status == WEFT_OK && errno) status = weft_fail_errno(error, errno, "%s", path);
    closedir(folder);
    if (snapshots->count) qsort(snapshots->items, snapshots->count, sizeof(hub_snapshot), compare_snapshots);
    return status;
}

weft_status weft_hub_list_snapshot(const hub_cache *cache, const char *commit, hub_listing *listing, weft_error *error)
{
    char root[PATH_MAX];
    WEFT_TRY(weft_hub_snapshot_path(root, cache, commit, NULL, error));
    memcpy(listing->commit, commit, sizeof listing->commit);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) return weft_fail_errno(error, errno, "%s", root);
    weft_status status = WEFT_OK;
    for (const FTSENT *entry; status == WEFT_OK && (entry = fts_read(walk));)
        /* Among only some of the files, another model might be chosen. */
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = weft_fail_errno(error, entry->fts_errno, "%s", entry->fts_path);
        else if (entry->fts_info == FTS_F && entry->fts_level > 0)
            status = weft_hub_listing_add(listing, entry->fts_path + strlen(root) + 1,
                                          (uint64_t)entry->fts_statp->st_size, NULL, error);
    fts_close(walk);
    weft_hub_listing_sort(listing);
    return status;
}

weft_status weft_hub_make_parents(const char *path, weft_error *error)
{
    char folder[PATH_MAX];
    WEFT_TRY(weft_hub_format(folder, error, "%s", path));
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return weft_fail_errno(error, errno, "cannot make the cache's folder %s", folder);
    }
    return WEFT_OK;
}

weft_status weft_hub_link_blob(const hub_file *file, const char *blob, const char *link, weft_error *error)
{
    /* A folder in the path takes at least two bytes, and three to climb out of. */
    char target[HUB_FILE_NAME_LIMIT / 2 * 3 + sizeof "../../blobs/" + HUB_SHA256_DIGITS], *end = target;
    for (const char *c = file->path; *c; c++)
        if (*c == '/') end = stpcpy(end, "../");
    stpcpy(stpcpy(end, "../../blobs/"), file->hash);

    WEFT_TRY(weft_hub_make_parents(link, error));
    unlink(link); /* whatever is there is broken, or the caller would have used it */
    if (symlink(target, link) == 0) return WEFT_OK;
    /* On a file system without links the snapshot holds the file itself, as huggingface_hub has it. */
    if ((errno == EPERM || errno == ENOTSUP || errno == ENOSYS) && rename(blob, link) == 0) return WEFT_OK;
    return weft_fail_errno(error, errno, "cannot make %s", link);
}
