/* Opens archives: the version first, then the checksums, and only then what they cover. */
#include "archive/archive.h"
#include "base/checksum.h"
#include "base/error.h"
#include "format/gguf_file.h"

#include <weft/structure.h>

#include <inttypes.h>
#include <string.h>

static bool begins_as_archive(const unsigned char *data, size_t bytes)
{
    size_t length = strlen(WEFT_KEY_VERSION);
    return bytes >= WEFT_VERSION_KEY_OFFSET + length && memcmp(data, "GGUF", 4) == 0 &&
           memcmp(data + WEFT_VERSION_KEY_OFFSET, WEFT_KEY_VERSION, length) == 0;
}

bool weft_is_archive(const char *path)
{
    weft_mapping mapping;
    if (!path || weft_mapping_open(&mapping, path, NULL) != WEFT_OK) return false;
    const char *ending = strrchr(path, '.');
    bool claims = begins_as_archive(mapping.data, mapping.bytes) || (ending && strcmp(ending, ".weft") == 0);
    weft_mapping_close(&mapping);
    return claims;
}

static weft_status check_version(uint32_t version, weft_error *error)
{
    if (version <= WEFT_ARCHIVE_VERSION) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                     "version %" PRIu32 " of the .weft format is newer than this release reads (%d)", version,
                     WEFT_ARCHIVE_VERSION);
}

/* A later version keeps only its first bytes, so its number is read before the file is parsed as GGUF. */
static weft_status refuse_newer(const unsigned char *data, size_t bytes, const char *name, weft_error *error)
{
    uint32_t version = 0;
    if (data && bytes >= WEFT_VERSION_OFFSET + sizeof version && begins_as_archive(data, bytes))
        memcpy(&version, data + WEFT_VERSION_OFFSET, sizeof version);
    return weft_prefix_error(error, check_version(version, error), "%s", name);
}

static weft_status read_version(weft_archive *archive, weft_error *error)
{
    weft_gguf_value value;
    if (!weft_gguf_find(archive->file, WEFT_KEY_VERSION) && !weft_gguf_find(archive->file, WEFT_KEY_GRAPH))
        return WEFT_FAIL(error, WEFT_CORRUPT,
                         "not a .weft file: it is a GGUF file with no graph; `weft export` makes one from a model");
    WEFT_TRY(weft_format_entry(archive->file, WEFT_KEY_VERSION, WEFT_GGUF_U32, 1, &value, error));
    uint32_t version = archive->info.version = *(const uint32_t *)value.items;
    if (version == 0) return WEFT_FAIL(error, WEFT_CORRUPT, "the file is damaged: its version is 0");
    return check_version(version, error);
}

static weft_status compare_checksum(const weft_gguf *file, const char *key, uint64_t found, const char *part,
                                    weft_error *error)
{
    weft_gguf_value saved;
    WEFT_TRY(weft_format_entry(file, key, WEFT_GGUF_U64, 1, &saved, error));
    if (found == *(const uint64_t *)saved.items) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "the file is damaged: the checksum of its %s does not match", part);
}

static weft_status check_bytes(const weft_gguf *file, const unsigned char *data, bool verify, weft_error *error)
{
    static const unsigned char blank[sizeof(uint64_t)];
    size_t header = (size_t)file->info.data_offset, bytes = (size_t)file->info.file_bytes;
    size_t after_checksum = WEFT_CHECKSUM_OFFSET + sizeof blank;
    if (header > bytes || header < after_checksum || bytes % WEFT_ARCHIVE_ALIGNMENT)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the file is cut short or damaged: it cannot end at %zu bytes", bytes);
    weft_checksum checksum = weft_checksum_start();
    weft_checksum_add(&checksum, data, WEFT_CHECKSUM_OFFSET);
    weft_checksum_add(&checksum, blank, sizeof blank);
    weft_checksum_add(&checksum, data + after_checksum, header - after_checksum);
    WEFT_TRY(compare_checksum(file, WEFT_KEY_CHECKSUM, weft_checksum_value(&checksum), "graph and metadata", error));
    if (!verify) return WEFT_OK;
    return compare_checksum(file, WEFT_KEY_DATA_CHECKSUM, weft_checksum_of(data + header, bytes - header), "weights",
                            error);
}

static weft_status add_defaults(weft_archive *archive, const weft_gguf_value *encoded, weft_error *error)
{
    if (encoded->type != WEFT_GGUF_U8) return WEFT_FAIL(error, WEFT_CORRUPT, "they are no bytes");
    WEFT_TRY(WEFT_RESERVE(archive->defaults, 1, error)); /* NOLINT(bugprone-sizeof-expression): it holds pointers */
    weft_graph *defaults = weft_graph_decode(encoded->items, encoded->count, error);
    if (!defaults) return error->code;
    archive->defaults.items[archive->defaults.count++] = defaults;
    return weft_match_defaults(archive->info.graph, defaults, error) == WEFT_OK ? WEFT_OK : WEFT_CORRUPT;
}

static weft_status read_graphs(weft_archive *archive, weft_error *error)
{
    weft_gguf_value graph, defaults = {0};
    WEFT_TRY(weft_format_entry(archive->file, WEFT_KEY_GRAPH, WEFT_GGUF_U8, 0, &graph, error));
    if (weft_gguf_find(archive->file, WEFT_KEY_DEFAULTS))
        WEFT_TRY(weft_format_entry(archive->file, WEFT_KEY_DEFAULTS, WEFT_GGUF_ARRAY, 0, &defaults, error));
    const weft_gguf_value *encodings = defaults.items;
    size_t all_bytes = archive->info.graph_bytes = graph.count;
    for (size_t i = 0; i < defaults.count; i++) all_bytes += encodings[i].count;
    if (weft_check_graph_limits(all_bytes, defaults.count, error) != WEFT_OK) return WEFT_CORRUPT;

    archive->info.graph = weft_graph_decode(graph.items, graph.count, error);
    if (!archive->info.graph) return weft_prefix_error(error, error->code, "its graph");
    for (size_t i = 0; i < defaults.count; i++) {
        weft_status status = add_defaults(archive, &encodings[i], error);
        WEFT_TRY(weft_prefix_error(error, status, "defaults %zu", i + 1));
    }
    return WEFT_OK;
}

static weft_status find_weights(weft_archive *archive, weft_error *error)
{
    const weft_graph *graph = archive->info.graph;
    for (size_t i = 0; i < graph->names.count; i++) {
        const weft_named_node *weight = &graph->names.items[i];
        if (weight->role != WEFT_ROLE_WEIGHT) continue;
        const weft_tensor *tensor = weft_gguf_find_tensor(archive->file, weight->name);
        if (!tensor && archive->external) tensor = weft_gguf_find_tensor(archive->external, weight->name);
        if (tensor && !weft_type_describe(tensor->type))
            return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                             "weight '%.200s': type %u is unknown; it needs a newer release of weft", weight->name,
                             (unsigned)tensor->type);
        if (weft_match_weight(graph, weight, tensor, error) != WEFT_OK || !tensor) return WEFT_CORRUPT;
        WEFT_TRY(WEFT_APPEND(archive->weights, *tensor, error));
    }
    return WEFT_OK;
}

static weft_status read_archive(weft_archive *archive, const void *data, const weft_archive_options *given,
                                weft_error *error)
{
    weft_archive_options options;
    WEFT_TRY(weft_read_options(&options, sizeof options, given, error));
    WEFT_TRY(read_version(archive, error));
    WEFT_TRY(check_bytes(archive->file, data, options.verify, error));
    WEFT_TRY(read_graphs(archive, error));
    WEFT_TRY(weft_open_external(archive, options.verify, error));
    WEFT_TRY(find_weights(archive, error));
    weft_gguf_metadata all = archive->file->info.metadata;
    for (size_t i = 0; i < all.count; i++)
        if (!weft_is_format_key(all.items[i].key)) WEFT_TRY(WEFT_APPEND(archive->metadata, all.items[i], error));

    weft_archive_info *info = &archive->info;
    info->weights = (weft_tensors){archive->weights.items, archive->weights.count};
    info->metadata = (weft_gguf_metadata){archive->metadata.items, archive->metadata.count};
    info->defaults = (const weft_graph *const *)archive->defaults.items;
    info->default_count = archive->defaults.count;
    info->file = archive->file;
    info->external = archive->external;
    return WEFT_OK;
}

/* Takes over the file, whose bytes are `data`. */
static weft_archive *open_file(weft_gguf *file, const void *data, const weft_archive_options *options,
                               weft_error *error)
{
    weft_error cause;
    weft_archive *archive = weft_allocate(1, sizeof *archive, &cause);
    if (archive) archive->file = file;
    weft_status status = archive ? read_archive(archive, data, options, &cause) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) return archive;
    weft_fail(error, status, "%s: %s", file->info.path, cause.message);
    if (!archive) weft_gguf_close(file);
    weft_archive_close(archive);
    return NULL;
}

weft_archive *weft_archive_open(const char *path, const weft_archive_options *options, weft_error *error)
{
    weft_mapping mapping;
    if (weft_mapping_open(&mapping, path, error) != WEFT_OK) return NULL;
    if (refuse_newer(mapping.data, mapping.bytes, path, error) != WEFT_OK) {
        weft_mapping_close(&mapping);
        return NULL;
    }
    weft_gguf *file = weft_gguf_open_mapping(mapping, path, error);
    return file ? open_file(file, mapping.data, options, error) : NULL;
}

weft_archive *weft_archive_open_memory(const void *data, size_t bytes, const char *name,
                                       const weft_archive_options *options, weft_error *error)
{
    if (refuse_newer(data, bytes, name ? name : "memory", error) != WEFT_OK) return NULL;
    weft_gguf *file = weft_gguf_open_memory(data, bytes, name, error);
    return file ? open_file(file, data, options, error) : NULL;
}

void weft_archive_close(weft_archive *archive)
{
    if (!archive) return;
    for (size_t i = 0; i < archive->defaults.count; i++) weft_graph_free(archive->defaults.items[i]);
    weft_graph_free(archive->info.graph);
    weft_free(archive->defaults.items);
    weft_free(archive->weights.items);
    weft_free(archive->metadata.items);
    weft_gguf_close(archive->external);
    weft_gguf_close(archive->file);
    weft_free(archive);
}

const weft_archive_info *weft_archive_describe(const weft_archive *archive)
{
    return &archive->info;
}
