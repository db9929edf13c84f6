/* Opens GGUF files, and answers for their tensors and metadata. */
#include "format/gguf_file.h"

#include "base/error.h"
#include "format/read_tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Takes over the mapping, which may be none. */
static weft_gguf *open_bytes(weft_mapping mapping, const void *data, size_t bytes, const char *name,
                             const uint64_t **offsets, weft_error *error)
{
    weft_status status = WEFT_NO_MEMORY;
    weft_gguf *gguf = weft_allocate(1, sizeof *gguf, error);
    if (gguf) {
        gguf->mapping = mapping;
        gguf->info.path = weft_hold(&gguf->holdings, weft_copy_string(name, error), error);
        gguf->info.paths = &gguf->info.path;
        gguf->info.path_count = 1;
        if (gguf->info.path) status = weft_gguf_parse(gguf, data, bytes, offsets, error);
    } else {
        weft_mapping_close(&mapping);
    }
    if (weft_prefix_error(error, status, "%s", name) == WEFT_OK) return gguf;
    weft_gguf_close(gguf);
    return NULL;
}

weft_gguf *weft_gguf_open_mapping(weft_mapping mapping, const char *path, weft_error *error)
{
    return open_bytes(mapping, mapping.data, mapping.bytes, path, NULL, error);
}

weft_gguf *weft_gguf_open(const char *path, weft_error *error)
{
    weft_mapping mapping;
    return weft_mapping_open(&mapping, path, error) == WEFT_OK ? weft_gguf_open_mapping(mapping, path, error) : NULL;
}

weft_gguf *weft_gguf_open_memory(const void *data, size_t bytes, const char *name, weft_error *error)
{
    return open_bytes((weft_mapping){0}, data, bytes, name ? name : "memory", NULL, error);
}

weft_gguf *weft_gguf_open_header(const void *data, size_t bytes, const char *name, const uint64_t **offsets,
                                 weft_error *error)
{
    const uint64_t *unwanted = NULL;
    return open_bytes((weft_mapping){0}, data, bytes, name ? name : "memory", offsets ? offsets : &unwanted, error);
}

void weft_gguf_close(weft_gguf *gguf)
{
    if (!gguf) return;
    weft_mapping_close(&gguf->mapping);
    for (size_t i = 0; i < gguf->later_shards.count; i++) weft_mapping_close(&gguf->later_shards.items[i]);
    weft_free(gguf->later_shards.items);
    weft_free(gguf->entries.items);
    weft_free(gguf->tensors.items);
    weft_map_clear(&gguf->entry_of_key);
    weft_map_clear(&gguf->tensor_of_name);
    weft_holdings_clear(&gguf->holdings);
    weft_free(gguf);
}

const weft_gguf_info *weft_gguf_describe(const weft_gguf *gguf)
{
    return &gguf->info;
}

weft_status weft_gguf_tensors(const weft_gguf *gguf, weft_tensors *tensors, weft_error *error)
{
    for (size_t i = 0; i < gguf->tensors.count; i++) {
        const weft_tensor *tensor = &gguf->tensors.items[i];
        if (weft_type_describe(tensor->type)) continue;
        const char *type_name = weft_gguf_tensor_type_name(tensor->type);
        if (type_name)
            return WEFT_FAIL(
                error, WEFT_UNSUPPORTED,
                "%s: tensor '%.200s' has type %s, which weft does not support; %s is the nearest in size that it does",
                gguf->info.path, tensor->name, type_name, weft_gguf_nearest_type(type_name)->name);
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: tensor '%.200s' has the unknown type %u", gguf->info.path,
                         tensor->name, (unsigned)tensor->type);
    }
    *tensors = gguf->info.tensors;
    return WEFT_OK;
}

const weft_gguf_value *weft_gguf_find(const weft_gguf *gguf, const char *key)
{
    uint32_t index = weft_map_get_name(&gguf->entry_of_key, key);
    return index == WEFT_MAP_ABSENT ? NULL : &gguf->entries.items[index].value;
}

const weft_tensor *weft_gguf_find_tensor(const weft_gguf *gguf, const char *name)
{
    uint32_t index = weft_map_get_name(&gguf->tensor_of_name, name);
    return index == WEFT_MAP_ABSENT ? NULL : &gguf->tensors.items[index];
}

bool weft_gguf_float_at(const weft_gguf_value *value, size_t index, double *result)
{
    if (!value || index >= value->count) return false;
    switch (value->type) {
    case WEFT_GGUF_BOOL:
    case WEFT_GGUF_U8: *result = ((const uint8_t *)value->items)[index]; return true;
    case WEFT_GGUF_I8: *result = ((const int8_t *)value->items)[index]; return true;
    case WEFT_GGUF_U16: *result = ((const uint16_t *)value->items)[index]; return true;
    case WEFT_GGUF_I16: *result = ((const int16_t *)value->items)[index]; return true;
    case WEFT_GGUF_U32: *result = ((const uint32_t *)value->items)[index]; return true;
    case WEFT_GGUF_I32: *result = ((const int32_t *)value->items)[index]; return true;
    case WEFT_GGUF_U64: *result = (double)((const uint64_t *)value->items)[index]; return true;
    case WEFT_GGUF_I64: *result = (double)((const int64_t *)value->items)[index]; return true;
    case WEFT_GGUF_F32: *result = ((const float *)value->items)[index]; return true;
    case WEFT_GGUF_F64: *result = ((const double *)value->items)[index]; return true;
    default: return false;
    }
}

bool weft_gguf_integer_at(const weft_gguf_value *value, size_t index, int64_t *result)
{
    double number = 0;
    if (!weft_gguf_float_at(value, index, &number)) return false;
    /* A double holds every other type exactly. */
    bool wide = value->type == WEFT_GGUF_I64 || value->type == WEFT_GGUF_U64;
    int64_t exact = wide ? ((const int64_t *)value->items)[index] : 0;
    bool fits = wide ? value->type == WEFT_GGUF_I64 || exact >= 0
                     : number >= -0x1p63 && number < 0x1p63 && number == trunc(number);
    if (fits) *result = wide ? exact : (int64_t)number;
    return fits;
}

typedef enum expectation { NUMBER, STRING, NUMBERS, STRINGS } expectation;

/* Gives NULL and success for an absent key that is optional. */
static weft_status look_up(const weft_gguf *gguf, const char *key, weft_gguf_presence presence, expectation expected,
                           const weft_gguf_value **found, weft_error *error)
{
    static const char *const words[] = {"a number", "a string", "an array of numbers", "an array of strings"};
    const weft_gguf_value *value = *found = weft_gguf_find(gguf, key);
    if (!value && presence == WEFT_GGUF_OPTIONAL) return WEFT_OK;
    if (!value) return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s: the key '%s' is missing", gguf->info.path, key ? key : "");
    bool right_items = expected == STRING || expected == STRINGS ? value->type == WEFT_GGUF_STRING
                                                                 : weft_gguf_number_bytes(value->type) > 0;
    if (value->is_array == (expected == NUMBERS || expected == STRINGS) && (right_items || !value->count))
        return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the key '%s' should be %s, but is %s %s", gguf->info.path, key,
                     words[expected], value->is_array ? "an array of" : "of type", weft_gguf_type_name(value->type));
}

weft_status weft_gguf_get_integer(const weft_gguf *gguf, const char *key, weft_gguf_presence presence, int64_t low,
                                  int64_t high, int64_t *result, weft_error *error)
{
    const weft_gguf_value *value = NULL;
    WEFT_TRY(look_up(gguf, key, presence, NUMBER, &value, error));
    if (!value) return WEFT_OK;
    int64_t integer = 0;
    if (weft_gguf_integer_at(value, 0, &integer) && integer >= low && integer <= high) {
        *result = integer;
        return WEFT_OK;
    }
    double number = 0;
    weft_gguf_float_at(value, 0, &number);
    return WEFT_FAIL(error, WEFT_CORRUPT,
                     "%s: the key '%s' is %.15g, but should be a whole number from %" PRId64 " to %" PRId64,
                     gguf->info.path, key, number, low, high);
}

weft_status weft_gguf_get_float(const weft_gguf *gguf, const char *key, weft_gguf_presence presence, double *result,
                                weft_error *error)
{
    const weft_gguf_value *value = NULL;
    WEFT_TRY(look_up(gguf, key, presence, NUMBER, &value, error));
    weft_gguf_float_at(value, 0, result);
    return WEFT_OK;
}

weft_status weft_gguf_get_flag(const weft_gguf *gguf, const char *key, weft_gguf_presence presence, bool *result,
                               weft_error *error)
{
    int64_t flag = -1;
    WEFT_TRY(weft_gguf_get_integer(gguf, key, presence, 0, 1, &flag, error));
    if (flag >= 0) *result = flag;
    return WEFT_OK;
}

weft_status weft_gguf_get_string(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                 const char **result, weft_error *error)
{
    const weft_gguf_value *value = NULL;
    WEFT_TRY(look_up(gguf, key, presence, STRING, &value, error));
    if (!value) return WEFT_OK;
    const weft_gguf_string *string = value->items;
    if (strlen(string->text) != string->length)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the key '%s' holds a zero byte", gguf->info.path, key);
    *result = string->text;
    return WEFT_OK;
}

weft_status weft_gguf_get_strings(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                  const weft_gguf_string **items, size_t *count, weft_error *error)
{
    const weft_gguf_value *value = NULL;
    WEFT_TRY(look_up(gguf, key, presence, STRINGS, &value, error));
    if (!value) return WEFT_OK;
    *items = value->items;
    *count = value->count;
    return WEFT_OK;
}

weft_status weft_gguf_get_numbers(const weft_gguf *gguf, const char *key, weft_gguf_presence presence,
                                  weft_gguf_value *result, weft_error *error)
{
    const weft_gguf_value *value = NULL;
    WEFT_TRY(look_up(gguf, key, presence, NUMBERS, &value, error));
    if (value) *result = *value;
    return WEFT_OK;
}

weft_status weft_gguf_read_tensor(const weft_gguf *gguf, const weft_tensor *tensor, uint64_t offset, void *data,
                                  uint64_t bytes, weft_error *error)
{
    size_t shard = gguf->later_shards.count;
    while (shard && !weft_mapping_holds(&gguf->later_shards.items[shard - 1], tensor->data, tensor->bytes)) shard--;
    const weft_mapping *mapping = shard ? &gguf->later_shards.items[shard - 1] : &gguf->mapping;
    weft_status status = weft_read_mapped_tensor(mapping, tensor, offset, data, bytes, error);
    return weft_prefix_error(error, status, "%s", gguf->info.paths[shard]);
}
