/* Brings one file into the cache: under its lock, resumed, checked, and only then given its name. */
#include "llm/hub/remote.h"

#include "base/error.h"

#include <openssl/evp.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct download {
    const hub_remote *remote;
    const hub_file *file;
    int lock;
    int part;
    uint64_t done; /* the bytes of `part` that have been through `digest` */
    EVP_MD_CTX *digest;
    char url[PATH_MAX];
    char lock_path[PATH_MAX];
    char part_path[PATH_MAX];
    char blob_path[PATH_MAX];
    char link_path[PATH_MAX];
    char buffer[1 << 16];
} download;

static bool has_size(const char *path, uint64_t bytes)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size == bytes;
}

static weft_status report(void *user, weft_error *error)
{
    const download *d = user;
    return weft_hub_report(d->remote, d->file->path, d->done, d->file->bytes, error);
}

static weft_status fail_to_hash(weft_error *error)
{
    return WEFT_FAIL(error, WEFT_IO, "OpenSSL cannot compute its hash");
}

/* Git hashes a header before a file's bytes. Git LFS hashes the bytes alone. */
static weft_status begin_hash(download *d, weft_error *error)
{
    d->done = 0;
    bool in_lfs = strlen(d->file->hash) == HUB_SHA256_DIGITS;
    char header[32];
    size_t length = (size_t)snprintf(header, sizeof header, "blob %" PRIu64, d->file->bytes) + 1;
    bool begun = EVP_DigestInit_ex(d->digest, in_lfs ? EVP_sha256() : EVP_sha1(), NULL) &&
                 EVP_DigestUpdate(d->digest, header, in_lfs ? 0 : length);
    return begun ? WEFT_OK : fail_to_hash(error);
}

static weft_status hash(download *d, const char *bytes, size_t count, weft_error *error)
{
    d->done += count;
    return EVP_DigestUpdate(d->digest, bytes, count) ? WEFT_OK : fail_to_hash(error);
}

static weft_status start_over(download *d, weft_error *error)
{
    if (ftruncate(d->part, 0) != 0) return weft_fail_errno(error, errno, "cannot write %s", d->part_path);
    return begin_hash(d, error);
}

/* Hashes what an earlier download left. */
static weft_status resume(download *d, weft_error *error)
{
    WEFT_TRY(begin_hash(d, error));
    for (;;) {
        ssize_t count = pread(d->part, d->buffer, sizeof d->buffer, (off_t)d->done);
        if (count == 0) return WEFT_OK;
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return weft_fail_errno(error, errno, "cannot read %s", d->part_path);
        WEFT_TRY(hash(d, d->buffer, (size_t)count, error));
        if (d->done > d->file->bytes) return start_over(d, error);
        WEFT_TRY(report(d, error));
    }
}

static weft_status receive(void *user, uint64_t offset, const char *bytes, size_t count, weft_error *error)
{
    download *d = user;
    if (offset != d->done) WEFT_TRY(start_over(d, error));
    if (count > d->file->bytes - d->done)
        return WEFT_FAIL(error, WEFT_CORRUPT, "more came than the %" PRIu64 " bytes that the hub lists",
                         d->file->bytes);
    for (size_t written = 0; written < count;) {
        ssize_t step = pwrite(d->part, bytes + written, count - written, (off_t)(d->done + written));
        if (step < 0 && errno != EINTR) return weft_fail_errno(error, errno, "cannot write %s", d->part_path);
        if (step > 0) written += (size_t)step;
    }
    return hash(d, bytes, count, error);
}

static weft_status check_room(const download *d, weft_error *error)
{
    struct statvfs disk;
    /* Some network file systems report no size at all. */
    if (fstatvfs(d->part, &disk) != 0 || disk.f_blocks == 0) return WEFT_OK;
    uint64_t needed = d->file->bytes - d->done;
    uint64_t room = (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    if (needed <= room) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_IO, "it needs %.0f MB more, but the disk of %s has %.0f MB free", (double)needed / 1e6,
                     d->remote->settings->cache, (double)room / 1e6);
}

static weft_status verify(download *d, weft_error *error)
{
    if (d->done != d->file->bytes)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%" PRIu64 " bytes came, but the hub lists %" PRIu64, d->done,
                         d->file->bytes);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned count = 0;
    if (!EVP_DigestFinal_ex(d->digest, bytes, &count)) return fail_to_hash(error);
    char digits[2 * EVP_MAX_MD_SIZE + 1] = "";
    for (size_t i = 0; i < count; i++) snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    if (strcmp(digits, d->file->hash) == 0) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "what came has the hash %s, but the hub lists %s", digits, d->file->hash);
}

static weft_status get_rest(download *d, weft_error *error)
{
    hub_request request = {
        .url = d->url,
        .offset = d->done,
        .silence_seconds = d->remote->settings->download_seconds,
        .attempts = HUB_ATTEMPTS,
        .receive = receive,
        .poll = report,
        .user = d,
    };
    WEFT_TRY(check_room(d, error));
    if (d->done < d->file->bytes) WEFT_TRY(weft_hub_get(d->remote->client, &request, error));
    return verify(d, error);
}

static weft_status get_blob(download *d, weft_error *error)
{
    WEFT_TRY(weft_hub_make_parents(d->part_path, error));
    d->part = open(d->part_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (d->part < 0) return weft_fail_errno(error, errno, "cannot write %s", d->part_path);
    d->digest = EVP_MD_CTX_new();
    if (!d->digest) return fail_to_hash(error);
    WEFT_TRY(resume(d, error));

    bool resumed = d->done > 0;
    weft_status status = get_rest(d, error);
    if (status == WEFT_CORRUPT && resumed) { /* the fault may lie in what was kept, as after a power cut */
        WEFT_TRY(start_over(d, error));
        status = get_rest(d, error);
    }
    if (status == WEFT_CORRUPT || (status != WEFT_OK && d->done == 0)) unlink(d->part_path);
    WEFT_TRY(status);
    WEFT_TRY(report(d, error));
    if (fsync(d->part) != 0 || rename(d->part_path, d->blob_path) != 0)
        return weft_fail_errno(error, errno, "cannot write %s", d->blob_path);
    return WEFT_OK;
}

/* While another has the lock, its progress stands in for ours. */
static weft_status report_other(void *user, weft_error *error)
{
    download *d = user;
    struct stat facts;
    if (stat(d->part_path, &facts) == 0 && (uint64_t)facts.st_size <= d->file->bytes) d->done = (uint64_t)facts.st_size;
    return report(d, error);
}

static weft_status take_lock(download *d, weft_error *error)
{
    WEFT_TRY(weft_hub_make_parents(d->lock_path, error));
    for (;;) {
        d->lock = open(d->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (d->lock < 0) return weft_fail_errno(error, errno, "cannot write %s", d->lock_path);
        while (flock(d->lock, LOCK_EX | LOCK_NB) != 0) {
            if (errno != EWOULDBLOCK && errno != EINTR)
                return weft_fail_errno(error, errno, "cannot lock %s", d->lock_path);
            WEFT_TRY(weft_hub_pause(&(hub_request){.poll = report_other, .user = d}, 0.05, error));
        }
        /* Some versions of huggingface_hub remove the file as they let go, and a lock on that one shuts nobody out. */
        struct stat facts;
        if (fstat(d->lock, &facts) != 0 || facts.st_nlink > 0) return WEFT_OK;
        close(d->lock);
    }
}

static weft_status find_places(download *d, const hub_cache *cache, const char *commit, weft_error *error)
{
    char escaped[3 * HUB_FILE_NAME_LIMIT + 1] = "", *end = escaped;
    for (const unsigned char *c = (const unsigned char *)d->file->path; *c; c++) {
        bool plain = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || strchr("0123456789/-._~", *c);
        end += plain ? snprintf(end, 2, "%c", *c) : snprintf(end, 4, "%%%02X", *c);
    }
    const hub_name *name = d->remote->name;
    WEFT_TRY(weft_hub_format(d->url, error, "%s/%s/%s/resolve/%s/%s", d->remote->settings->endpoint, name->owner,
                             name->name, commit, escaped));
    WEFT_TRY(weft_hub_format(d->lock_path, error, "%s/%s.lock", cache->locks, d->file->hash));
    WEFT_TRY(weft_hub_format(d->blob_path, error, "%s/blobs/%s", cache->folder, d->file->hash));
    WEFT_TRY(weft_hub_format(d->part_path, error, "%s.incomplete", d->blob_path));
    return weft_hub_snapshot_path(d->link_path, cache, commit, d->file, error);
}

static weft_status bring(download *d, weft_error *error)
{
    /* No lock is taken for a file that is there, so a cache may be read-only. */
    if (has_size(d->link_path, d->file->bytes)) return WEFT_OK;
    if (!d->file->hash[0])
        return WEFT_FAIL(error, WEFT_DENIED,
                         "the hub withholds its hash; if the model is gated, accept its terms and set HF_TOKEN");
    WEFT_TRY(take_lock(d, error));
    if (has_size(d->link_path, d->file->bytes)) return WEFT_OK;
    if (!has_size(d->blob_path, d->file->bytes)) WEFT_TRY(get_blob(d, error));
    return weft_hub_link_blob(d->file, d->blob_path, d->link_path, error);
}

weft_status weft_hub_download(const hub_remote *remote, const hub_cache *cache, const char *commit,
                              const hub_file *file, weft_error *error)
{
    download *d = weft_allocate(1, sizeof *d, error);
    if (!d) return WEFT_NO_MEMORY;
    d->remote = remote;
    d->file = file;
    d->lock = d->part = -1;
    weft_status status = find_places(d, cache, commit, error);
    if (status == WEFT_OK) status = bring(d, error);
    EVP_MD_CTX_free(d->digest);
    if (d->part >= 0) close(d->part);
    if (d->lock >= 0) close(d->lock);
    weft_free(d);
    return weft_prefix_error(error, status, "%s", file->path);
}
