/* The weight cache. A file's time of change says when it was last used. Files with other names are left alone. */
#include "worker/store.h"

#include "base/arithmetic.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* The version of the cache's form. It also keeps apart the files that other programs name by their hash. */
#define SUFFIX ".weft1"

enum {
    HASH_LENGTH = 2 * sizeof(weft_digest),
    NAME_LENGTH = HASH_LENGTH + sizeof SUFFIX - 1,
    PATH_BYTES = PATH_MAX + NAME_LENGTH + 2,
    BLOCK_BYTES = 4096,
};

struct weft_store {
    char folder[PATH_MAX];
    uint64_t most_bytes;
    pthread_mutex_t lock;
    uint64_t bytes; /* at the last survey, and all that was written since */
    bool is_failing;
};

typedef struct entry {
    char name[NAME_LENGTH + 1];
    struct timespec used;
    uint64_t bytes;
} entry;

typedef WEFT_ARRAY(entry) entry_list;

/* A file takes whole blocks, so the cap also bounds how many there are. */
static uint64_t disk_bytes(uint64_t bytes)
{
    return weft_align_up(bytes, BLOCK_BYTES);
}

static int compare_times(struct timespec a, struct timespec b)
{
    if (a.tv_sec != b.tv_sec) return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static int by_use(const void *a, const void *b)
{
    return compare_times(((const entry *)a)->used, ((const entry *)b)->used);
}

static void survey(weft_store *store, DIR *folder, entry_list *entries)
{
    store->bytes = 0;
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat facts;
        if (strspn(item->d_name, "0123456789abcdef") != HASH_LENGTH ||
            strcmp(item->d_name + HASH_LENGTH, SUFFIX) != 0 ||
            fstatat(dirfd(folder), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(facts.st_mode))
            continue;
        entry found = {.used = facts.st_mtim, .bytes = disk_bytes((uint64_t)facts.st_size)};
        memcpy(found.name, item->d_name, NAME_LENGTH);
        store->bytes += found.bytes;
        (void)WEFT_APPEND(*entries, found, NULL);
    }
    if (entries->count) qsort(entries->items, entries->count, sizeof *entries->items, by_use);
}

/* Tries to bring the total down to `target`. Without `since`, any piece may go. */
static void shrink(weft_store *store, uint64_t target, const struct timespec *since)
{
    DIR *folder = opendir(store->folder);
    if (!folder) return;
    entry_list entries = {0};
    survey(store, folder, &entries);
    for (size_t i = 0; i < entries.count && store->bytes > target; i++) {
        if (since && compare_times(entries.items[i].used, *since) >= 0) break;
        if (unlinkat(dirfd(folder), entries.items[i].name, 0) == 0) store->bytes -= entries.items[i].bytes;
    }
    weft_free(entries.items);
    closedir(folder);
}

/* A full disk would otherwise fill the log too. */
static void note_outcome(weft_store *store, const char *failure)
{
    if (failure && !store->is_failing) weft_log(WEFT_LOG_WARNING, "weights are not being cached: %s", failure);
    store->is_failing = failure != NULL;
}

static void make_folder(weft_store *store)
{
    for (char *slash = store->folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(store->folder, 0777);
    }
    char inside[PATH_BYTES];
    snprintf(inside, sizeof inside, "%s/.", store->folder); /* which a file of that name does not have */
    if ((mkdir(store->folder, 0700) == 0 || errno == EEXIST) && access(inside, W_OK | X_OK) == 0) return;
    weft_error error;
    weft_fail_errno(&error, errno, "%s: cannot write", store->folder);
    note_outcome(store, error.message);
}

weft_store *weft_store_open(const char *folder, uint64_t most_bytes, weft_error *error)
{
    weft_store *store = weft_allocate(1, sizeof *store, error);
    if (!store) return NULL;
    snprintf(store->folder, sizeof store->folder, "%s", folder);
    store->most_bytes = most_bytes;
    pthread_mutex_init(&store->lock, NULL);
    make_folder(store);
    shrink(store, most_bytes, NULL);
    return store;
}

void weft_store_close(weft_store *store)
{
    if (store) pthread_mutex_destroy(&store->lock);
    weft_free(store);
}

static void locate(const weft_store *store, const weft_digest *digest, char path[PATH_BYTES])
{
    char name[HASH_LENGTH + 1];
    weft_format_hexadecimal(digest->bytes, sizeof digest->bytes, name);
    snprintf(path, PATH_BYTES, "%s/%s" SUFFIX, store->folder, name);
}

/* The file system's own clock is too coarse to put the pieces of one load in order. */
static void mark_used(const char *path)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, path, times, 0);
}

/* Not through a mapping, where a file that is cut meanwhile would end the worker with SIGBUS. */
static bool read_and_verify(int file, const weft_digest *digest, unsigned char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = read(file, data + done, bytes - done < WEFT_MOST_AT_ONCE ? bytes - done : WEFT_MOST_AT_ONCE);
        if (got <= 0) return false;
        done += (size_t)got;
    }
    weft_digest found;
    return weft_digest_of(data, bytes, &found, NULL) == WEFT_OK && memcmp(&found, digest, sizeof found) == 0;
}

void *weft_store_get(weft_store *store, const weft_digest *digest, size_t bytes)
{
    char path[PATH_BYTES];
    locate(store, digest, path);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0) return NULL;
    unsigned char *data = weft_allocate(bytes, 1, NULL);
    if (data && read_and_verify(file, digest, data, bytes)) {
        mark_used(path);
    } else if (data) {
        /* It stays until the client's bytes replace it, since it may be the client that has the size wrong. */
        weft_log(WEFT_LOG_WARNING, "%s is damaged, so the client must send that weight again", path);
        weft_free(data);
        data = NULL;
    }
    close(file);
    return data;
}

static void write_piece(weft_store *store, const char *path, const void *data, size_t bytes)
{
    weft_error error;
    weft_atomic_file *file = weft_atomic_file_new(path, &error);
    bool written = file && weft_atomic_file_write(file, data, bytes, &error) == WEFT_OK &&
                   weft_atomic_file_commit(file, &error) == WEFT_OK;
    weft_atomic_file_free(file);
    note_outcome(store, written ? NULL : error.message);
    if (!written) return;
    mark_used(path);
    store->bytes += disk_bytes(bytes);
}

void weft_store_put(weft_store *store, const void *data, size_t bytes, struct timespec since)
{
    /* The name is computed here, so no client can put its bytes under another's hash. */
    weft_digest digest;
    if (disk_bytes(bytes) > store->most_bytes || weft_digest_of(data, bytes, &digest, NULL) != WEFT_OK) return;
    char path[PATH_BYTES];
    locate(store, &digest, path);
    uint64_t target = store->most_bytes - disk_bytes(bytes);
    pthread_mutex_lock(&store->lock);
    unlink(path); /* what is there is damaged, or is a link or a pipe that would be written through */
    if (store->bytes > target) shrink(store, target, &since);
    if (store->bytes <= target) write_piece(store, path, data, bytes);
    pthread_mutex_unlock(&store->lock);
}
