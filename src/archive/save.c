/* Writes archives. The checksums are in the header, so all is gone over once before a file is touched. */
#include "archive/archive.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/holdings.h"
#include "format/gguf_write.h"
#include "format/rows.h"
#include "tensor/types.h"

#include <weft/structure.h>

#include <string.h>

enum { BATCH_BYTES = 1 << 20 };

typedef struct draft {
    const char *path;
    weft_save_options options;
    size_t graph_bytes; /* of the defaults too */
    weft_gguf *external;
    weft_map weight_by_name;
    WEFT_ARRAY(weft_tensor) inside;
    WEFT_ARRAY(weft_gguf_entry) entries;
    weft_holdings holdings;
    /* What the format's own entries point to. */
    uint32_t version, alignment;
    uint64_t checksum, data_checksum, fingerprint[WEFT_FINGERPRINT_LENGTH];
    weft_gguf_string external_path;
} draft;

static weft_status add_entry(draft *d, const char *key, weft_gguf_value value, weft_error *error)
{
    return WEFT_APPEND(d->entries, ((weft_gguf_entry){key, value}), error);
}

static weft_status add_scalar(draft *d, const char *key, weft_gguf_type type, const void *item, weft_error *error)
{
    return add_entry(d, key, (weft_gguf_value){type, false, 1, item}, error);
}

/* A graph can be built past the limits of the format, and no file may be written that would not open. */
static weft_status encode(draft *d, const weft_graph *graph, weft_gguf_value *value, weft_error *error)
{
    size_t bytes = 0;
    void *encoded = weft_graph_encode(graph, &bytes, error);
    if (!encoded || !weft_hold(&d->holdings, encoded, error)) return error->code;
    *value = WEFT_GGUF_ITEMS(WEFT_GGUF_U8, encoded, bytes);
    d->graph_bytes += bytes;
    WEFT_TRY(weft_check_graph_limits(d->graph_bytes, d->options.default_count, error));
    weft_graph *again = weft_graph_decode(encoded, bytes, error);
    if (!again)
        return weft_prefix_error(error, error->code == WEFT_CORRUPT ? WEFT_INVALID : error->code,
                                 "the graph would not load again");
    weft_graph_free(again);
    return WEFT_OK;
}

static weft_status add_graphs(draft *d, const weft_graph *graph, weft_error *error)
{
    weft_gguf_value value = {0};
    WEFT_TRY(encode(d, graph, &value, error));
    WEFT_TRY(add_entry(d, WEFT_KEY_GRAPH, value, error));
    size_t count = d->options.default_count;
    if (!count) return WEFT_OK;
    weft_gguf_value *values = weft_hold(&d->holdings, weft_allocate(count, sizeof *values, error), error);
    if (!values) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        weft_status status = encode(d, d->options.defaults[i], &values[i], error);
        if (status == WEFT_OK) status = weft_match_defaults(graph, d->options.defaults[i], error);
        WEFT_TRY(weft_prefix_error(error, status, "defaults %zu", i + 1));
    }
    return add_entry(d, WEFT_KEY_DEFAULTS, WEFT_GGUF_ITEMS(WEFT_GGUF_ARRAY, values, count), error);
}

static weft_status add_external(draft *d, weft_error *error)
{
    char *relative = NULL;
    d->external = weft_gguf_open(d->options.external, error);
    if (!d->external) return weft_prefix_error(error, error->code, "its external weights");
    WEFT_TRY(weft_external_path(d->path, d->options.external, &relative, error));
    if (!weft_hold(&d->holdings, relative, error)) return WEFT_NO_MEMORY;
    d->external_path = (weft_gguf_string){relative, strlen(relative)};
    weft_take_fingerprint(d->external, true, d->fingerprint);
    WEFT_TRY(add_scalar(d, WEFT_KEY_EXTERNAL_PATH, WEFT_GGUF_STRING, &d->external_path, error));
    return add_entry(d, WEFT_KEY_EXTERNAL, WEFT_GGUF_ITEMS(WEFT_GGUF_U64, d->fingerprint, WEFT_FINGERPRINT_LENGTH),
                     error);
}

static weft_status add_weight(draft *d, const weft_graph *graph, const weft_named_node *weight, weft_error *error)
{
    uint32_t index = weft_map_get_name(&d->weight_by_name, weight->name);
    const weft_tensor *outside = d->external ? weft_gguf_find_tensor(d->external, weight->name) : NULL;
    if (outside) return weft_match_weight(graph, weight, outside, error);
    if (index == WEFT_MAP_ABSENT) return weft_match_weight(graph, weight, NULL, error);
    WEFT_TRY(weft_match_weight(graph, weight, &d->options.weights.items[index], error));
    return WEFT_APPEND(d->inside, d->options.weights.items[index], error);
}

static weft_status add_weights(draft *d, const weft_graph *graph, weft_error *error)
{
    for (size_t i = 0; i < d->options.weights.count; i++) {
        const char *name = d->options.weights.items[i].name;
        if (weft_map_get_name(&d->weight_by_name, name) != WEFT_MAP_ABSENT)
            return WEFT_FAIL(error, WEFT_INVALID, "weight '%.200s' is given twice", name);
        if (name) WEFT_TRY(weft_map_put_name(&d->weight_by_name, name, (uint32_t)i, error));
    }
    for (size_t i = 0; i < graph->names.count; i++)
        if (graph->names.items[i].role == WEFT_ROLE_WEIGHT)
            WEFT_TRY(add_weight(d, graph, &graph->names.items[i], error));
    return WEFT_OK;
}

static weft_status blame(const draft *d, const weft_tensor *tensor, weft_status status, weft_error *error)
{
    return weft_prefix_error(error, status, "%s: weight '%.200s'", d->path, tensor->name);
}

/* Gives a weight's bytes, as the file will hold them, to the checksum or to the writer. */
static weft_status pour(const draft *d, const weft_tensor *tensor, weft_checksum *checksum, weft_gguf_writer *writer,
                        weft_error *error)
{
    size_t bytes = 0;
    weft_weight_reader reader = tensor->data ? (weft_weight_reader){0} : d->options.reader;
    WEFT_TRY(blame(d, tensor, weft_tensor_bytes(tensor, &bytes, error), error));
    if (!reader.read) WEFT_TRY(blame(d, tensor, weft_check_data(tensor, bytes, error), error));
    if (!bytes) return WEFT_OK;
    int64_t row_count = weft_tensor_row_count(tensor), row_bytes = (int64_t)bytes / row_count;
    int64_t batch = weft_min(row_count, weft_ceil_div(BATCH_BYTES, row_bytes));
    void *rows = weft_allocate((size_t)batch, (size_t)row_bytes, error);
    weft_status status = rows ? WEFT_OK : blame(d, tensor, WEFT_NO_MEMORY, error);
    for (int64_t first = 0; first < row_count && status == WEFT_OK; first += batch) {
        int64_t count = weft_min(batch, row_count - first);
        size_t length = (size_t)(count * row_bytes);
        if (reader.read) status = reader.read(reader.user, tensor, (uint64_t)(first * row_bytes), rows, length, error);
        else weft_tensor_copy_rows(tensor, first, count, tensor->type, rows);
        if (blame(d, tensor, status, error) != WEFT_OK) break;
        if (checksum) weft_checksum_add(checksum, rows, length);
        else status = weft_gguf_writer_append(writer, rows, length, error);
    }
    if (checksum) weft_checksum_pad(checksum, WEFT_ARCHIVE_ALIGNMENT);
    weft_free(rows);
    return status;
}

static weft_status add_checksums(draft *d, weft_error *error)
{
    weft_checksum data = weft_checksum_start();
    for (size_t i = 0; i < d->inside.count; i++) WEFT_TRY(pour(d, &d->inside.items[i], &data, NULL, error));
    d->data_checksum = weft_checksum_value(&data);
    weft_status status =
        weft_gguf_header_checksum((weft_gguf_metadata){d->entries.items, d->entries.count},
                                  (weft_tensors){d->inside.items, d->inside.count}, &d->checksum, error);
    return weft_prefix_error(error, status, "%s", d->path);
}

static weft_status prepare(draft *d, const weft_graph *graph, weft_error *error)
{
    const weft_save_options *options = &d->options;
    if ((options->weights.count && !options->weights.items) || (options->metadata.count && !options->metadata.items) ||
        (options->default_count && !options->defaults))
        return WEFT_FAIL(error, WEFT_INVALID, "a list in the options has a count, but is NULL");
    WEFT_TRY(add_scalar(d, WEFT_KEY_VERSION, WEFT_GGUF_U32, &d->version, error));
    WEFT_TRY(add_scalar(d, WEFT_KEY_CHECKSUM, WEFT_GGUF_U64, &d->checksum, error));
    WEFT_TRY(add_scalar(d, WEFT_KEY_DATA_CHECKSUM, WEFT_GGUF_U64, &d->data_checksum, error));
    WEFT_TRY(add_scalar(d, WEFT_KEY_ALIGNMENT, WEFT_GGUF_U32, &d->alignment, error));
    WEFT_TRY(add_graphs(d, graph, error));
    if (options->external) WEFT_TRY(add_external(d, error));
    for (size_t i = 0; i < options->metadata.count; i++) {
        weft_gguf_entry entry = options->metadata.items[i];
        if (!entry.key || !weft_is_format_key(entry.key)) WEFT_TRY(add_entry(d, entry.key, entry.value, error));
    }
    return add_weights(d, graph, error);
}

static weft_status write_file(const draft *d, weft_error *error)
{
    weft_gguf_writer *writer = weft_gguf_writer_new(d->path, (weft_gguf_metadata){d->entries.items, d->entries.count},
                                                    (weft_tensors){d->inside.items, d->inside.count}, error);
    weft_status status = writer ? WEFT_OK : error->code;
    for (size_t i = 0; i < d->inside.count && status == WEFT_OK; i++)
        status = pour(d, &d->inside.items[i], NULL, writer, error);
    if (status == WEFT_OK) status = weft_gguf_writer_finish(writer, error);
    weft_gguf_writer_free(writer);
    return status;
}

weft_status weft_archive_save(const char *path, const weft_graph *graph, const weft_save_options *options,
                              weft_error *error)
{
    if (!path) return WEFT_FAIL(error, WEFT_INVALID, "an archive needs a path");
    weft_error unread;
    if (!error) error = &unread;
    draft d = {.path = path, .version = WEFT_ARCHIVE_VERSION, .alignment = WEFT_ARCHIVE_ALIGNMENT};
    weft_status status = weft_read_options(&d.options, sizeof d.options, options, error);
    if (status == WEFT_OK) status = prepare(&d, graph, error);
    if (weft_prefix_error(error, status, "%s", path) == WEFT_OK) status = add_checksums(&d, error);
    if (status == WEFT_OK) status = write_file(&d, error);
    weft_gguf_close(d.external);
    weft_map_clear(&d.weight_by_name);
    weft_free(d.inside.items);
    weft_free(d.entries.items);
    weft_holdings_clear(&d.holdings);
    return status;
}
