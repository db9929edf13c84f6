/* Parses and checks one safetensors file: a u64 length, that much JSON, then data that the tensors cover exactly.
 *
 *   {"NAME": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}, "__metadata__": {"KEY": "TEXT"}}
 */
#include "base/arithmetic.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/identify.h"
#include "base/json/read.h"
#include "format/safetensors/set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The format's own limit. */
enum { MOST_HEADER_BYTES = 100000000 };

/* Those that weft has go by the same names in both. */
static const struct {
    const char *name;
    int bits;
} dtypes[] = {
    {"F16", 16},    {"BF16", 16},   {"F32", 32}, {"F64", 64},    {"C64", 64},    {"BOOL", 8},    {"I8", 8},
    {"I16", 16},    {"I32", 32},    {"I64", 64}, {"U8", 8},      {"U16", 16},    {"U32", 32},    {"U64", 64},
    {"F8_E4M3", 8}, {"F8_E5M2", 8}, {"F4", 4},   {"F8_E8M0", 8}, {"F6_E2M3", 6}, {"F6_E3M2", 6},
};

/* A checked member of the header, from which it borrows. */
typedef struct record {
    const char *name;
    const char *dtype;
    const json_t *shape;
    int64_t begin, end;
    size_t position;
} record;

#define CORRUPT(...) WEFT_FAIL(error, WEFT_CORRUPT, __VA_ARGS__)

/* Zero for a dtype that is newer than this table. */
static int bits_of(const char *dtype)
{
    for (size_t i = 0; i < WEFT_COUNT(dtypes); i++)
        if (strcmp(dtypes[i].name, dtype) == 0) return dtypes[i].bits;
    return 0;
}

/* Negative for anything but a size. */
static int64_t size_at(const json_t *array, size_t index)
{
    const json_t *item = json_array_get(array, index);
    return json_is_integer(item) ? json_integer_value(item) : -1;
}

static weft_status check_size(const record *r, weft_error *error)
{
    int64_t bits = weft_max(bits_of(r->dtype), 1);
    bool empty = false;
    for (size_t axis = 0; axis < json_array_size(r->shape); axis++) {
        int64_t size = size_at(r->shape, axis);
        if (size < 0) return CORRUPT("its shape holds something other than a size");
        if (!WEFT_CHECKED_MUL(bits, weft_max(size, 1), &bits)) return CORRUPT("the shape's size overflows");
        empty |= size == 0;
    }
    if (empty) bits = 0;
    if (!bits_of(r->dtype) || (bits % 8 == 0 && bits / 8 == r->end - r->begin)) return WEFT_OK;
    return CORRUPT("its shape calls for %.15g bytes of %s, but its offsets span %" PRId64, (double)bits / 8, r->dtype,
                   r->end - r->begin);
}

static weft_status read_record(const json_t *member, record *r, weft_error *error)
{
    const json_t *offsets = json_object_get(member, "data_offsets");
    r->dtype = json_string_value(json_object_get(member, "dtype"));
    r->shape = json_object_get(member, "shape");
    r->begin = size_at(offsets, 0);
    r->end = size_at(offsets, 1);
    if (!r->dtype) return CORRUPT("it has no dtype");
    if (!json_is_array(r->shape)) return CORRUPT("it has no shape");
    if (json_array_size(offsets) != 2 || r->begin < 0 || r->end < r->begin)
        return CORRUPT("its data_offsets are not a beginning and an end");
    return check_size(r, error);
}

static int compare_records(const void *left, const void *right)
{
    const record *a = left;
    const record *b = right;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    if (a->end != b->end) return a->end < b->end ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static weft_status check_cover(const record *records, size_t count, int64_t data_bytes, weft_error *error)
{
    int64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        const record *r = &records[i];
        if (r->end > data_bytes)
            return CORRUPT("the file is cut short or damaged: tensor '%.200s' ends at offset %" PRId64
                           ", but the data ends at %" PRId64,
                           r->name, r->end, data_bytes);
        if (r->begin < covered) return CORRUPT("tensors '%.200s' and '%.200s' overlap", records[i - 1].name, r->name);
        if (r->begin > covered)
            return CORRUPT("%" PRId64 " bytes before tensor '%.200s' belong to no tensor", r->begin - covered, r->name);
        covered = r->end;
    }
    if (covered == data_bytes) return WEFT_OK;
    return CORRUPT("%" PRId64 " bytes at the end belong to no tensor", data_bytes - covered);
}

static const char *hold_string(weft_safetensors *set, const char *text, weft_error *error)
{
    return weft_hold(&set->holdings, weft_copy_string(text, error), error);
}

bool weft_safetensors_has(const weft_safetensors *set, const char *name)
{
    return weft_map_get_name(&set->tensor_of_name, name) != WEFT_MAP_ABSENT ||
           weft_map_get_name(&set->skipped_of_name, name) != WEFT_MAP_ABSENT;
}

static weft_status add_tensor(weft_safetensors *set, const record *r, const char *data, bool mapped, weft_error *error)
{
    if (weft_safetensors_has(set, r->name)) return CORRUPT("tensor '%.200s' is in an earlier shard too", r->name);
    const char *name = hold_string(set, r->name, error);
    if (!name) return WEFT_NO_MEMORY;
    size_t bytes = (size_t)(r->end - r->begin);
    size_t rank = json_array_size(r->shape);
    const weft_type_info *info = bits_of(r->dtype) ? weft_type_find(r->dtype) : NULL;
    if (!info || rank > WEFT_MAX_RANK) {
        weft_skipped_tensor skipped = {name, hold_string(set, r->dtype, error), (int)rank, bytes};
        if (!skipped.dtype) return WEFT_NO_MEMORY;
        WEFT_TRY(weft_map_put_name(&set->skipped_of_name, name, (uint32_t)set->skipped.count, error));
        return WEFT_APPEND(set->skipped, skipped, error);
    }
    weft_tensor tensor = {name,           info->type,      (int)rank, .data = (char *)data + r->begin,
                          .bytes = bytes, .mapped = mapped};
    for (size_t axis = 0; axis < rank; axis++) tensor.shape[axis] = size_at(r->shape, axis);
    WEFT_TRY(weft_map_put_name(&set->tensor_of_name, name, (uint32_t)set->tensors.count, error));
    return WEFT_APPEND(set->tensors, tensor, error);
}

static weft_status add_metadata(weft_safetensors *set, json_t *metadata, weft_error *error)
{
    if (metadata && !json_is_null(metadata) && !json_is_object(metadata)) return CORRUPT("__metadata__ is no object");
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *key = json_object_iter_key(at);
        const char *text = json_string_value(json_object_iter_value(at));
        if (!text) return CORRUPT("'%.200s' in __metadata__ is no string", key);
        if (set->info.file_count) continue;
        weft_safetensors_entry entry = {hold_string(set, key, error), hold_string(set, text, error)};
        if (!entry.key || !entry.value) return WEFT_NO_MEMORY;
        WEFT_TRY(WEFT_APPEND(set->metadata, entry, error));
    }
    return WEFT_OK;
}

static weft_status read_records(json_t *header, record *records, size_t *count, weft_error *error)
{
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at)) {
        record r = {.name = json_object_iter_key(at), .position = *count};
        if (strcmp(r.name, "__metadata__") == 0) continue;
        WEFT_TRY(
            weft_prefix_error(error, read_record(json_object_iter_value(at), &r, error), "tensor '%.200s'", r.name));
        records[(*count)++] = r;
    }
    qsort(records, *count, sizeof *records, compare_records);
    return WEFT_OK;
}

static weft_status read_header(weft_cursor *file, json_t **header, weft_error *error)
{
    uint64_t length = weft_cursor_u64(file);
    const unsigned char *text = weft_cursor_take(file, length);
    if (length > MOST_HEADER_BYTES || !text || !length) {
        weft_file_kind kind = weft_identify(file->data, file->bytes).kind;
        if (kind != WEFT_FILE_SAFETENSORS && (kind != WEFT_FILE_UNKNOWN || file->bytes > 9))
            return weft_fail_wrong_file(error, "a safetensors file", file->data, file->bytes);
        if (length > MOST_HEADER_BYTES)
            return CORRUPT("a header of %" PRIu64 " bytes is over the limit of %d", length, MOST_HEADER_BYTES);
        return CORRUPT("the file is cut short or damaged: its header runs past its end, at %zu bytes", file->bytes);
    }
    return weft_prefix_error(error, weft_json_read_strict(text, length, header, error), "the header");
}

weft_status weft_safetensors_add(weft_safetensors *set, const void *data, size_t bytes, bool mapped, weft_error *error)
{
    weft_cursor file = weft_cursor_over(data, bytes);
    json_t *header = NULL;
    WEFT_TRY(read_header(&file, &header, error));
    size_t count = 0;
    record *records = weft_allocate(json_object_size(header), sizeof *records, error);
    weft_status status = records ? read_records(header, records, &count, error) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = check_cover(records, count, (int64_t)(file.bytes - file.offset), error);
    if (status == WEFT_OK) status = add_metadata(set, json_object_get(header, "__metadata__"), error);
    for (size_t i = 0; status == WEFT_OK && i < count; i++)
        status = add_tensor(set, &records[i], (const char *)file.data + file.offset, mapped, error);
    set->info.file_count++;
    set->info.file_bytes += bytes;
    weft_free(records);
    json_decref(header);
    return status;
}
