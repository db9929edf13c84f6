/* Writes GGUF files. The header is encoded twice: first to nowhere, which checks it, so a mistake touches no file. */
#include "format/gguf_write.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/map.h"
#include "format/gguf_layout.h"
#include "format/rows.h"

#include <string.h>

struct weft_gguf_writer {
    char *path;
    weft_atomic_file *file;  /* NULL while checking */
    weft_checksum *checksum; /* if set, it takes the header */
    uint32_t alignment;
    uint64_t header_bytes;
    uint64_t inner_arrays;
    size_t *tensor_bytes;
    size_t tensor_count;
    size_t current;     /* the first tensor that is not complete */
    size_t written;     /* of that one */
    const char *misuse; /* the caller's first mistake, which sticks */
};

/* A failure to write sticks to the file, and is reported after the header. */
static void put(weft_gguf_writer *w, const void *data, size_t bytes)
{
    if (!WEFT_CHECKED_ADD(w->header_bytes, bytes, &w->header_bytes)) w->header_bytes = UINT64_MAX;
    if (w->file) weft_atomic_file_write(w->file, data, bytes, NULL);
    if (w->checksum) weft_checksum_add(w->checksum, data, bytes);
}

static void put_u32(weft_gguf_writer *w, uint32_t number)
{
    put(w, &number, sizeof number);
}

static void put_u64(weft_gguf_writer *w, uint64_t number)
{
    put(w, &number, sizeof number);
}

static void put_string(weft_gguf_writer *w, const char *text, size_t length)
{
    put_u64(w, length);
    put(w, text, length);
}

static weft_status check_value(weft_gguf_writer *w, const weft_gguf_value *value, int depth, weft_error *error)
{
    if (!weft_gguf_type_name(value->type))
        return WEFT_FAIL(error, WEFT_INVALID, "unknown value type %u", (unsigned)value->type);
    if (value->count && !value->items) return WEFT_FAIL(error, WEFT_INVALID, "its items are NULL");
    if (!value->is_array && (value->count != 1 || depth > 0 || value->type == WEFT_GGUF_ARRAY))
        return WEFT_FAIL(error, WEFT_INVALID, "a value that is no array must be one number or string, in no array");
    if (depth == WEFT_GGUF_MOST_DEPTH)
        return WEFT_FAIL(error, WEFT_INVALID, "arrays nest more than %d deep", WEFT_GGUF_MOST_DEPTH);
    if (value->count > WEFT_GGUF_MOST_HEADER_BYTES)
        return WEFT_FAIL(error, WEFT_INVALID, "%zu items are over the limit on the header's size", value->count);
    w->inner_arrays += depth > 0;
    if (w->inner_arrays > WEFT_GGUF_MOST_RECORDS)
        return WEFT_FAIL(error, WEFT_INVALID, "the inner arrays are over the limit of %d", WEFT_GGUF_MOST_RECORDS);
    return WEFT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static weft_status put_value(weft_gguf_writer *w, const weft_gguf_value *value, int depth, weft_error *error)
{
    if (!w->file) WEFT_TRY(check_value(w, value, depth, error));
    if (value->is_array && depth == 0) put_u32(w, WEFT_GGUF_ARRAY);
    put_u32(w, value->type);
    if (value->is_array) put_u64(w, value->count);
    put(w, value->items, value->count * weft_gguf_number_bytes(value->type));
    for (size_t i = 0; value->type == WEFT_GGUF_STRING && i < value->count; i++) {
        weft_gguf_string string = ((const weft_gguf_string *)value->items)[i];
        if (string.length && !string.text) return WEFT_FAIL(error, WEFT_INVALID, "string %zu is NULL", i);
        put_string(w, string.text, string.length);
    }
    for (size_t i = 0; value->type == WEFT_GGUF_ARRAY && i < value->count; i++)
        WEFT_TRY(put_value(w, (const weft_gguf_value *)value->items + i, depth + 1, error));
    return WEFT_OK;
}

static weft_status put_tensor(weft_gguf_writer *w, const weft_tensor *tensor, size_t *bytes, int64_t *offset,
                              weft_error *error)
{
    WEFT_TRY(weft_gguf_tensor_bytes(tensor, bytes, error));
    put_u32(w, (uint32_t)tensor->rank);
    for (int axis = tensor->rank - 1; axis >= 0; axis--) put_u64(w, (uint64_t)tensor->shape[axis]);
    put_u32(w, tensor->type);
    put_u64(w, (uint64_t)*offset);
    if (WEFT_CHECKED_ADD(*offset, weft_align_up(*bytes, w->alignment), offset)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "the file's size overflows");
}

static weft_status put_header(weft_gguf_writer *w, weft_gguf_metadata metadata, weft_tensors tensors, weft_error *error)
{
    w->header_bytes = 0;
    put(w, "GGUF", 4);
    put_u32(w, 3);
    put_u64(w, tensors.count);
    put_u64(w, metadata.count);
    for (size_t i = 0; i < metadata.count; i++) {
        const weft_gguf_entry *entry = &metadata.items[i];
        put_string(w, entry->key, strlen(entry->key));
        WEFT_TRY(weft_prefix_error(error, put_value(w, &entry->value, 0, error), "key '%.200s'", entry->key));
    }
    WEFT_TRY(weft_gguf_alignment(metadata, &w->alignment, error));
    int64_t offset = 0;
    for (size_t i = 0; i < tensors.count; i++) {
        const weft_tensor *tensor = &tensors.items[i];
        put_string(w, tensor->name, strlen(tensor->name));
        weft_status status = put_tensor(w, tensor, &w->tensor_bytes[i], &offset, error);
        WEFT_TRY(weft_prefix_error(error, status, "tensor '%.200s'", tensor->name));
    }
    if (w->header_bytes <= WEFT_GGUF_MOST_HEADER_BYTES) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "the header is over the limit of %d MiB", WEFT_GGUF_MOST_HEADER_BYTES >> 20);
}

static weft_status enter_name(weft_map *seen, const char *kind, const char *name, weft_error *error)
{
    if (!name || !*name) return WEFT_FAIL(error, WEFT_INVALID, "%s %zu has no name", kind, seen->count + 1);
    if (weft_map_get_name(seen, name) != WEFT_MAP_ABSENT)
        return WEFT_FAIL(error, WEFT_INVALID, "%s '%.200s' appears twice", kind, name);
    return weft_map_put_name(seen, name, 0, error);
}

static weft_status check_names(weft_gguf_metadata metadata, weft_tensors tensors, weft_error *error)
{
    if ((metadata.count && !metadata.items) || (tensors.count && !tensors.items))
        return WEFT_FAIL(error, WEFT_INVALID, "a list of keys or tensors has a count, but is NULL");
    if (metadata.count > WEFT_GGUF_MOST_RECORDS || tensors.count > WEFT_GGUF_MOST_RECORDS)
        return WEFT_FAIL(error, WEFT_INVALID, "the keys or the tensors are over the limit of %d",
                         WEFT_GGUF_MOST_RECORDS);
    weft_map seen = {0};
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < metadata.count; i++)
        status = enter_name(&seen, "key", metadata.items[i].key, error);
    weft_map_clear(&seen);
    for (size_t i = 0; status == WEFT_OK && i < tensors.count; i++)
        status = enter_name(&seen, "tensor", tensors.items[i].name, error);
    weft_map_clear(&seen);
    return status;
}

static weft_status pad(weft_gguf_writer *w, uint64_t after_bytes, weft_error *error)
{
    return weft_atomic_file_write(w->file, NULL, weft_align_up(after_bytes, w->alignment) - after_bytes, error);
}

/* Counts bytes that were written, and steps over each tensor that is then complete, empty ones too. */
static weft_status advance(weft_gguf_writer *w, size_t bytes, weft_error *error)
{
    w->written += bytes;
    for (; w->current < w->tensor_count && w->written == w->tensor_bytes[w->current]; w->current++) {
        WEFT_TRY(pad(w, w->written, error));
        w->written = 0;
    }
    return WEFT_OK;
}

static weft_status check_all(weft_gguf_writer *w, weft_gguf_metadata metadata, weft_tensors tensors, bool with_data,
                             weft_error *error)
{
    WEFT_TRY(check_names(metadata, tensors, error));
    w->tensor_count = tensors.count;
    w->tensor_bytes = weft_allocate(tensors.count, sizeof *w->tensor_bytes, error);
    if (!w->tensor_bytes) return WEFT_NO_MEMORY;
    WEFT_TRY(put_header(w, metadata, tensors, error));
    for (size_t i = 0; with_data && i < tensors.count; i++) {
        weft_status status = weft_check_data(&tensors.items[i], w->tensor_bytes[i], error);
        WEFT_TRY(weft_prefix_error(error, status, "tensor '%.200s'", tensors.items[i].name));
    }
    return WEFT_OK;
}

weft_status weft_gguf_header_checksum(weft_gguf_metadata metadata, weft_tensors tensors, uint64_t *result,
                                      weft_error *error)
{
    weft_checksum checksum = weft_checksum_start();
    weft_gguf_writer w = {.checksum = &checksum};
    weft_status status = check_all(&w, metadata, tensors, false, error);
    if (status == WEFT_OK) weft_checksum_pad(&checksum, w.alignment);
    *result = weft_checksum_value(&checksum);
    weft_free(w.tensor_bytes);
    return status;
}

static weft_status start(const char *path, weft_gguf_metadata metadata, weft_tensors tensors, bool with_data,
                         weft_gguf_writer **writer, weft_error *error)
{
    path = path ? path : "";
    weft_gguf_writer *w = *writer = weft_allocate(1, sizeof *w, error);
    if (w) w->path = weft_copy_string(path, error);
    weft_status status = w && w->path ? check_all(w, metadata, tensors, with_data, error) : WEFT_NO_MEMORY;
    if (status != WEFT_OK) {
        weft_prefix_error(error, status, "%s", path);
        return status;
    }
    WEFT_TRY(weft_open_output(&w->file, path, error));
    WEFT_TRY(put_header(w, metadata, tensors, error));
    WEFT_TRY(pad(w, w->header_bytes, error));
    return advance(w, 0, error);
}

weft_gguf_writer *weft_gguf_writer_new(const char *path, weft_gguf_metadata metadata, weft_tensors tensors,
                                       weft_error *error)
{
    weft_gguf_writer *writer = NULL;
    if (start(path, metadata, tensors, false, &writer, error) == WEFT_OK) return writer;
    weft_gguf_writer_free(writer);
    return NULL;
}

static weft_status note_misuse(weft_gguf_writer *writer, const char *misuse, weft_error *error)
{
    if (!writer->misuse) writer->misuse = misuse;
    return writer->misuse ? WEFT_FAIL(error, WEFT_INVALID, "%s: %s", writer->path, writer->misuse) : WEFT_OK;
}

weft_status weft_gguf_writer_append(weft_gguf_writer *writer, const void *data, size_t bytes, weft_error *error)
{
    if (bytes && !data) return note_misuse(writer, "the data to write is NULL", error);
    for (size_t done = 0; done < bytes;) {
        if (writer->current == writer->tensor_count)
            return note_misuse(writer, "more bytes were given than the tensors hold", error);
        size_t missing = writer->tensor_bytes[writer->current] - writer->written;
        size_t part = bytes - done < missing ? bytes - done : missing;
        WEFT_TRY(weft_atomic_file_write(writer->file, (const char *)data + done, part, error));
        WEFT_TRY(advance(writer, part, error));
        done += part;
    }
    return WEFT_OK;
}

weft_status weft_gguf_writer_finish(weft_gguf_writer *writer, weft_error *error)
{
    /* If a write failed, that is why bytes are missing. */
    WEFT_TRY(weft_atomic_file_write(writer->file, NULL, 0, error));
    WEFT_TRY(note_misuse(writer, NULL, error));
    if (writer->current < writer->tensor_count)
        return WEFT_FAIL(error, WEFT_INVALID, "%s: tensor %zu of %zu was given %zu of its %zu bytes", writer->path,
                         writer->current + 1, writer->tensor_count, writer->written,
                         writer->tensor_bytes[writer->current]);
    return weft_atomic_file_commit(writer->file, error);
}

void weft_gguf_writer_free(weft_gguf_writer *writer)
{
    if (!writer) return;
    weft_atomic_file_free(writer->file);
    weft_free(writer->tensor_bytes);
    weft_free(writer->path);
    weft_free(writer);
}

weft_status weft_gguf_write(const char *path, weft_gguf_metadata metadata, weft_tensors tensors, weft_error *error)
{
    weft_gguf_writer *writer = NULL;
    weft_status status = start(path, metadata, tensors, true, &writer, error);
    while (status == WEFT_OK && writer->current < tensors.count) {
        const weft_tensor *tensor = &tensors.items[writer->current];
        size_t bytes = writer->tensor_bytes[writer->current];
        status = weft_write_rows(writer->file, path, tensor, bytes, tensor->type, error);
        if (status == WEFT_OK) status = advance(writer, bytes, error);
    }
    if (status == WEFT_OK) status = weft_gguf_writer_finish(writer, error);
    weft_gguf_writer_free(writer);
    return status;
}
