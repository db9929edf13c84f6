/* Remembered hashes. A file's record is its stamp and then its pieces, under a name made from its device and inode. */
#include "drivers/remote/hashes.h"

#include "base/cache.h"
#include "base/error.h"
#include "base/map.h"
#include "base/process/mappings.h"
#include "base/writer.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* No write to a file leaves this as it was, since no program can set the time of the last change of status. */
typedef struct stamp {
    int64_t device, inode, bytes;
    int64_t modified[2], changed[2];
} stamp;

typedef struct piece {
    uint64_t range[2]; /* its offset and its bytes */
    weft_digest digest;
} piece;

typedef struct remote_file {
    stamp stamp;
    WEFT_ARRAY(piece) pieces;
    weft_map piece_by_range;
    bool has_news;
} remote_file;

/* False also for a file that changed so lately that another write might get the same time. */
static bool take_stamp(int descriptor, stamp *taken)
{
    struct stat facts;
    struct timespec now;
    if (fstat(descriptor, &facts) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0) return false;
    *taken = (stamp){(int64_t)facts.st_dev,
                     (int64_t)facts.st_ino,
                     facts.st_size,
                     {facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec},
                     {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec}};
    double age = (double)(now.tv_sec - facts.st_ctim.tv_sec) + 1e-9 * (double)(now.tv_nsec - facts.st_ctim.tv_nsec);
    return age > (facts.st_ctim.tv_nsec ? 0.02 : 2); /* some file systems count only in seconds, or in twos */
}

static bool locate_record(const remote_file *file, weft_cache_entry *entry)
{
    static const char version[] = "1"; /* of a record's form */
    char identity[48];
    snprintf(identity, sizeof identity, "%lld %lld", (long long)file->stamp.device, (long long)file->stamp.inode);
    return weft_cache_locate(entry, "hashes", "file", (const char *[]){version, identity}, 2);
}

static uint32_t find_piece(const remote_file *file, const piece *wanted)
{
    return weft_map_get(&file->piece_by_range, wanted->range, sizeof wanted->range);
}

/* Lack of memory only means that it will be hashed again. */
static void add_piece(remote_file *file, piece added)
{
    if (find_piece(file, &added) == WEFT_MAP_ABSENT && WEFT_APPEND(file->pieces, added, NULL) == WEFT_OK)
        weft_map_put(&file->piece_by_range, added.range, sizeof added.range, (uint32_t)file->pieces.count - 1, NULL);
}

static void read_record(remote_file *file, const weft_cache_entry *entry)
{
    weft_mapping mapping;
    size_t bytes = 0;
    const unsigned char *record = weft_cache_read(entry, &mapping, &bytes);
    bool is_current = record && bytes >= sizeof(stamp) && memcmp(record, &file->stamp, sizeof(stamp)) == 0;
    for (size_t at = sizeof(stamp); is_current && bytes - at >= sizeof(piece); at += sizeof(piece)) {
        piece found;
        memcpy(&found, record + at, sizeof found);
        add_piece(file, found);
    }
    weft_mapping_close(&mapping);
}

/* Other devices hold other pieces of the same file, so what they have written meanwhile is kept. */
static void write_record(remote_file *file)
{
    weft_cache_entry entry;
    if (!locate_record(file, &entry) || !weft_cache_is_writable(&entry)) return;
    read_record(file, &entry);
    weft_writer record = {0};
    weft_write_bytes(&record, &file->stamp, sizeof file->stamp);
    weft_write_bytes(&record, file->pieces.items, file->pieces.count * sizeof(piece));
    if (!record.ran_out) weft_cache_write(&entry, record.items, record.count);
    weft_free(record.items);
}

static remote_file *file_of(remote_hashes *hashes, int descriptor)
{
    remote_file fresh = {0};
    if (!take_stamp(descriptor, &fresh.stamp)) return NULL;
    for (size_t i = 0; i < hashes->count; i++)
        if (memcmp(&hashes->items[i].stamp, &fresh.stamp, sizeof fresh.stamp) == 0) return &hashes->items[i];
    if (WEFT_APPEND(*hashes, fresh, NULL) != WEFT_OK) return NULL;
    remote_file *file = &hashes->items[hashes->count - 1];
    weft_cache_entry entry;
    if (locate_record(file, &entry)) read_record(file, &entry);
    return file;
}

weft_status remote_hash(remote_hashes *hashes, const void *data, size_t bytes, weft_digest *digest, weft_error *error)
{
    weft_mapping mapping;
    remote_file *file = weft_find_mapping(data, bytes, &mapping) ? file_of(hashes, mapping.descriptor) : NULL;
    if (!file) return weft_digest_of(data, bytes, digest, error);
    piece wanted = {.range = {(uint64_t)((const unsigned char *)data - mapping.data), bytes}};
    uint32_t known = find_piece(file, &wanted);
    if (known == WEFT_MAP_ABSENT) {
        WEFT_TRY(weft_digest_of(data, bytes, &wanted.digest, error));
        add_piece(file, wanted);
        file->has_news = true;
    }
    *digest = known == WEFT_MAP_ABSENT ? wanted.digest : file->pieces.items[known].digest;
    return WEFT_OK;
}

void remote_hashes_finish(remote_hashes *hashes)
{
    for (size_t i = 0; i < hashes->count; i++) {
        remote_file *file = &hashes->items[i];
        if (file->has_news) write_record(file);
        weft_free(file->pieces.items);
        weft_map_clear(&file->piece_by_range);
    }
    weft_free(hashes->items);
    *hashes = (remote_hashes){0};
}
