/* The files that this process has mapped. A signal handler reads the slots without the lock, so no entry ever moves. */
#include "base/process/mappings.h"

#include "base/error.h"
#include "base/memory.h"

#include <weft/mapped.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct stamp {
    bool is_known;
    off_t size;
    struct timespec modified;
} stamp;

typedef struct slot {
    const unsigned char *_Atomic data; /* set last, and NULL in a free slot */
    _Atomic size_t bytes;
    atomic_int descriptor;
    stamp seen;
} slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static slot slots[1024];
static _Atomic size_t used; /* no slot from here on ever was */
static weft_error untold;   /* the change to a file that has been closed since */

/* ---- Without the lock, and with only calls that a signal handler may make ---- */

bool weft_find_mapping(const void *address, size_t bytes, weft_mapping *mapping)
{
    for (slot *entry = slots; entry < slots + used; entry++) {
        weft_mapping copy = {.data = entry->data};
        copy.bytes = entry->bytes;
        copy.descriptor = entry->descriptor;
        if (!weft_mapping_holds(&copy, address, bytes) || entry->data != copy.data) continue;
        *mapping = copy;
        return true;
    }
    return false;
}

static void find_path(int descriptor, char path[PATH_MAX])
{
#ifdef F_GETPATH
    if (fcntl(descriptor, F_GETPATH, path) != 0) *path = '\0';
#else
    char link[32] = "/proc/self/fd/", *digit = link + strlen(link);
    for (int rest = descriptor; rest >= 10; rest /= 10) digit++;
    for (int rest = descriptor; *digit != '/'; rest /= 10) *digit-- = (char)('0' + rest % 10);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
#endif
}

bool weft_mapped_path(const void *address, char *path, size_t room)
{
    weft_mapping mapping;
    if (!weft_find_mapping(address, 1, &mapping)) return false;
    if (!path || !room) return true;
    char whole[PATH_MAX];
    int saved = errno;
    find_path(mapping.descriptor, whole);
    errno = saved;
    size_t length = strnlen(whole, room - 1);
    memcpy(path, whole, length);
    path[length] = '\0';
    return true;
}

/* ---- With the lock ---- */

static stamp stamp_of(int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) return (stamp){0};
#ifdef __APPLE__
    return (stamp){true, facts.st_size, facts.st_mtimespec};
#else
    return (stamp){true, facts.st_size, facts.st_mtim};
#endif
}

static weft_status check(slot *entry, weft_error *error)
{
    stamp before = entry->seen, now = stamp_of(entry->descriptor);
    if (!now.is_known) return WEFT_OK;
    entry->seen = now;
    if (!before.is_known || (now.size == before.size && now.modified.tv_sec == before.modified.tv_sec &&
                             now.modified.tv_nsec == before.modified.tv_nsec))
        return WEFT_OK;
    char path[PATH_MAX];
    find_path(entry->descriptor, path);
    return WEFT_FAIL(error, WEFT_IO, "%s: it was %s while it was in use, so what came from it may be wrong",
                     *path ? path : "a mapped file", now.size < before.size ? "cut short" : "written to");
}

void weft_record_mapping(const weft_mapping *mapping)
{
    stamp now = stamp_of(mapping->descriptor);
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < used && slots[i].data) i++;
    if (i < WEFT_COUNT(slots)) {
        slots[i].seen = now;
        slots[i].descriptor = mapping->descriptor;
        slots[i].bytes = mapping->bytes;
        slots[i].data = mapping->data;
        used += i == used;
    }
    pthread_mutex_unlock(&lock);
}

void weft_forget_mapping(const weft_mapping *mapping)
{
    pthread_mutex_lock(&lock);
    for (slot *entry = slots; entry < slots + used; entry++) {
        if (!entry->data || entry->data != mapping->data) continue;
        if (untold.code == WEFT_OK) check(entry, &untold);
        entry->data = NULL;
    }
    pthread_mutex_unlock(&lock);
}

weft_status weft_check_mapped_files(weft_error *error)
{
    pthread_mutex_lock(&lock);
    weft_status status = untold.code;
    if (status != WEFT_OK && error) *error = untold;
    untold.code = WEFT_OK;
    for (slot *entry = slots; status == WEFT_OK && entry < slots + used; entry++)
        if (entry->data) status = check(entry, error);
    pthread_mutex_unlock(&lock);
    return status;
}
