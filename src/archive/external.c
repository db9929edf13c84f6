/* Weights that stay in another file: the way to it, and whether it is still the same. */
#include "archive/archive.h"
#include "base/checksum.h"
#include "base/error.h"
#include "format/gguf_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void weft_take_fingerprint(const weft_gguf *file, bool with_data, uint64_t fingerprint[WEFT_FINGERPRINT_LENGTH])
{
    const weft_mapping *whole = &file->mapping;
    size_t header = file->info.data_offset < whole->bytes ? (size_t)file->info.data_offset : whole->bytes;
    fingerprint[WEFT_EXTERNAL_BYTES] = whole->bytes;
    fingerprint[WEFT_EXTERNAL_HEADER] = weft_checksum_of(whole->data, header);
    fingerprint[WEFT_EXTERNAL_DATA] = with_data ? weft_checksum_of(whole->data + header, whole->bytes - header) : 0;
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The folder that holds `path`, without links, and with a slash at its end. */
static weft_status find_folder(const char *path, char folder[PATH_MAX + 1], weft_error *error)
{
    char given[PATH_MAX + 2];
    snprintf(given, sizeof given, "%.*s.", (int)(last_name(path) - path), path);
    if (!realpath(given, folder)) return weft_fail_errno(error, errno, "cannot find the folder of %s", path);
    if (folder[1]) memcpy(folder + strlen(folder), "/", 2);
    return WEFT_OK;
}

/* An archive that is reached by a link counts from where it really is. */
static weft_status find_archive_folder(const char *path, char folder[PATH_MAX + 1], weft_error *error)
{
    char real[PATH_MAX];
    if (realpath(path, real)) return find_folder(real, folder, error);
    return errno == ENOENT ? find_folder(path, folder, error) : weft_fail_errno(error, errno, "cannot find its folder");
}

weft_status weft_external_path(const char *archive_path, const char *external, char **relative, weft_error *error)
{
    if (weft_is_same_file(archive_path, external))
        return WEFT_FAIL(error, WEFT_INVALID, "it would replace its own external weights");
    char from[PATH_MAX + 1] = "", to[PATH_MAX + 1] = "";
    WEFT_TRY(find_archive_folder(archive_path, from, error));
    WEFT_TRY(find_folder(external, to, error));
    size_t shared = 0, climbed = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    char up[PATH_MAX / 2 * 3 + 4] = "";
    for (const char *at = from + shared; *at; at++)
        if (*at == '/') memcpy(up + 3 * climbed++, "../", 4);
    *relative = weft_format_string(error, "%s%s%s", up, to + shared, last_name(external));
    return *relative ? WEFT_OK : WEFT_NO_MEMORY;
}

/* If nothing is at the stored path, the two files may have been moved into one folder. */
static weft_status open_beside(weft_archive *archive, const char *stored, weft_error *error)
{
    const char *path = archive->file->info.path;
    char folder[PATH_MAX + 1] = "";
    WEFT_TRY(find_archive_folder(path, folder, error));
    char *first = weft_format_string(error, "%s%s", folder, stored);
    char *second = weft_format_string(error, "%.*s%s", (int)(last_name(path) - path), path, last_name(stored));
    struct stat about;
    if (first && second)
        archive->external =
            weft_gguf_open(stat(first, &about) != 0 && stat(second, &about) == 0 ? second : first, error);
    weft_free(first);
    weft_free(second);
    return archive->external ? WEFT_OK : weft_prefix_error(error, error->code, "its external weights");
}

weft_status weft_open_external(weft_archive *archive, bool verify, weft_error *error)
{
    weft_gguf_value path, fingerprint;
    if (!weft_gguf_find(archive->file, WEFT_KEY_EXTERNAL_PATH)) return WEFT_OK;
    WEFT_TRY(weft_format_entry(archive->file, WEFT_KEY_EXTERNAL_PATH, WEFT_GGUF_STRING, 1, &path, error));
    WEFT_TRY(weft_format_entry(archive->file, WEFT_KEY_EXTERNAL, WEFT_GGUF_U64, WEFT_FINGERPRINT_LENGTH, &fingerprint,
                               error));
    const char *stored = ((const weft_gguf_string *)path.items)->text;
    if (!archive->file->mapping.data)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "its external weights, %.200s, cannot be found from memory", stored);
    WEFT_TRY(open_beside(archive, stored, error));

    const uint64_t *saved = fingerprint.items;
    uint64_t found[WEFT_FINGERPRINT_LENGTH];
    weft_take_fingerprint(archive->external, verify, found);
    char change[100] = "";
    if (found[WEFT_EXTERNAL_BYTES] != saved[WEFT_EXTERNAL_BYTES])
        snprintf(change, sizeof change, "it has %" PRIu64 " bytes, not %" PRIu64, found[WEFT_EXTERNAL_BYTES],
                 saved[WEFT_EXTERNAL_BYTES]);
    else if (found[WEFT_EXTERNAL_HEADER] != saved[WEFT_EXTERNAL_HEADER])
        snprintf(change, sizeof change, "its header's checksum differs");
    else if (verify && found[WEFT_EXTERNAL_DATA] != saved[WEFT_EXTERNAL_DATA])
        snprintf(change, sizeof change, "its data's checksum differs");
    if (!*change) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "its external weights have changed since it was saved: %s: %s",
                     archive->external->info.path, change);
}
