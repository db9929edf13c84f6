/* The keys and values of a GGUF header. */
#include "ggml/dropin/gguf/gguf_context.h"

#include <string.h>

/* For each: its name in calls, its enumerator and its C type. */
/* clang-format off */
#define NUMBER_TYPES(X) \
    X(u8, UINT8, uint8_t)    X(i8, INT8, int8_t)    X(u16, UINT16, uint16_t) X(i16, INT16, int16_t) \
    X(u32, UINT32, uint32_t) X(i32, INT32, int32_t) X(u64, UINT64, uint64_t) X(i64, INT64, int64_t) \
    X(f32, FLOAT32, float)   X(f64, FLOAT64, double) X(bool, BOOL, _Bool)
/* clang-format on */

#define ROW(name, TYPE, c_type) [GGUF_TYPE_##TYPE] = {#name, sizeof(c_type)},
static const struct {
    const char *name;
    size_t bytes;
} value_types[GGUF_TYPE_COUNT] = {[GGUF_TYPE_STRING] = {"str", 0}, [GGUF_TYPE_ARRAY] = {"arr", 0}, NUMBER_TYPES(ROW)};

size_t weft_ggml_number_bytes(enum gguf_type type)
{
    return (size_t)type < WEFT_COUNT(value_types) ? value_types[type].bytes : 0;
}

static const weft_ggml_entry *entry_at(const gguf_context *gguf, int64_t index)
{
    if ((uint64_t)index >= gguf->entries.count)
        weft_ggml_stop("gguf", "there is no key %lld among %zu", (long long)index, gguf->entries.count);
    return &gguf->entries.items[index];
}

static const void *items_if(const weft_ggml_entry *entry, bool suits, const char *wanted)
{
    const weft_gguf_value *value = &entry->value;
    if (!suits)
        weft_ggml_stop("gguf", "key '%s' was read as %s, but holds %zu of %s", entry->key, wanted, value->count,
                       value_types[value->type].name);
    return value->items;
}

static const void *scalar_at(const gguf_context *gguf, int64_t index, enum gguf_type type)
{
    const weft_ggml_entry *entry = entry_at(gguf, index);
    return items_if(entry, entry->value.count == 1 && entry->value.type == (weft_gguf_type)type,
                    value_types[type].name);
}

const char *gguf_type_name(enum gguf_type type)
{
    return (size_t)type < WEFT_COUNT(value_types) ? value_types[type].name : NULL;
}

int64_t gguf_get_n_kv(const gguf_context *gguf)
{
    return (int64_t)gguf->entries.count;
}

int64_t gguf_find_key(const gguf_context *gguf, const char *key)
{
    for (size_t i = 0; i < gguf->entries.count; i++)
        if (strcmp(gguf->entries.items[i].key, key) == 0) return (int64_t)i;
    return -1;
}

const char *gguf_get_key(const gguf_context *gguf, int64_t index)
{
    return entry_at(gguf, index)->key;
}

enum gguf_type gguf_get_kv_type(const gguf_context *gguf, int64_t index)
{
    return entry_at(gguf, index)->value.is_array ? GGUF_TYPE_ARRAY : gguf_get_arr_type(gguf, index);
}

enum gguf_type gguf_get_arr_type(const gguf_context *gguf, int64_t index)
{
    return (enum gguf_type)entry_at(gguf, index)->value.type;
}

size_t gguf_get_arr_n(const gguf_context *gguf, int64_t index)
{
    return entry_at(gguf, index)->value.count;
}

const void *gguf_get_arr_data(const gguf_context *gguf, int64_t index)
{
    const weft_ggml_entry *entry = entry_at(gguf, index);
    return items_if(entry, entry->value.type != WEFT_GGUF_STRING, "numbers");
}

const char *gguf_get_arr_str(const gguf_context *gguf, int64_t index, size_t item)
{
    const weft_ggml_entry *entry = entry_at(gguf, index);
    const weft_gguf_string *strings = items_if(entry, entry->value.type == WEFT_GGUF_STRING, "strings");
    WEFT_GGML_REQUIRE(item < entry->value.count, "key '%s' has no string %zu", entry->key, item);
    return strings[item].text;
}

const void *gguf_get_val_data(const gguf_context *gguf, int64_t index)
{
    const weft_ggml_entry *entry = entry_at(gguf, index);
    return items_if(entry, entry->value.count == 1 && entry->value.type != WEFT_GGUF_STRING, "one number");
}

const char *gguf_get_val_str(const gguf_context *gguf, int64_t index)
{
    return ((const weft_gguf_string *)scalar_at(gguf, index, GGUF_TYPE_STRING))->text;
}

/* One block holds the items, then the strings' texts, then the key. */
static weft_ggml_entry copy_entry(const char *key, weft_gguf_value value)
{
    size_t string_count = value.type == WEFT_GGUF_STRING ? value.count : 0;
    size_t item_bytes = value.count * (string_count ? sizeof(weft_gguf_string) : value_types[value.type].bytes);
    size_t bytes = item_bytes + strlen(key) + 1;
    for (size_t i = 0; i < string_count; i++) bytes += ((const weft_gguf_string *)value.items)[i].length + 1;
    void *memory = weft_allocate(bytes, 1, NULL);
    if (!memory) weft_ggml_stop("gguf", "out of memory for key '%s'", key);
    if (item_bytes) memcpy(memory, value.items, item_bytes);
    char *text = (char *)memory + item_bytes;
    for (size_t i = 0; i < string_count; i++) {
        weft_gguf_string *string = (weft_gguf_string *)memory + i;
        string->text = memcpy(text, string->text, string->length);
        text += string->length + 1;
    }
    value.items = memory;
    return (weft_ggml_entry){memcpy(text, key, strlen(key) + 1), value, memory};
}

/* Programs that write the data themselves pad it to the alignment that the header began with. Any other value for the
 * key would make their files unreadable. */
static weft_gguf_value true_alignment(const gguf_context *gguf, weft_gguf_value asked)
{
    if (asked.type != WEFT_GGUF_U32 || asked.is_array)
        weft_ggml_stop("gguf", GGUF_KEY_GENERAL_ALIGNMENT " must be a u32");
    if (*(const uint32_t *)asked.items != gguf->alignment)
        GGML_LOG_WARN("gguf: " GGUF_KEY_GENERAL_ALIGNMENT " stays %u\n", (unsigned)gguf->alignment);
    asked.items = &gguf->alignment;
    return asked;
}

/* The key and value may be those of the entry that they replace, so they are copied first. */
static void set(gguf_context *gguf, const char *key, weft_gguf_value value)
{
    if (!*key) weft_ggml_stop("gguf", "a key cannot be empty");
    weft_ggml_entry entry =
        copy_entry(key, strcmp(key, GGUF_KEY_GENERAL_ALIGNMENT) == 0 ? true_alignment(gguf, value) : value);
    gguf_remove_key(gguf, key);
    if (WEFT_APPEND(gguf->entries, entry, NULL) != WEFT_OK) weft_ggml_stop("gguf", "out of memory");
}

int64_t gguf_remove_key(gguf_context *gguf, const char *key)
{
    int64_t index = gguf_find_key(gguf, key);
    if (index < 0) return -1;
    weft_ggml_entry *entry = &gguf->entries.items[index];
    weft_free(entry->memory);
    memmove(entry, entry + 1, (--gguf->entries.count - (size_t)index) * sizeof *entry);
    return index;
}

void gguf_set_arr_data(gguf_context *gguf, const char *key, enum gguf_type type, const void *items, size_t count)
{
    WEFT_GGML_REQUIRE(weft_ggml_number_bytes(type) || (type == GGUF_TYPE_STRING && !count),
                      "the items of key '%s' are no numbers", key);
    set(gguf, key, WEFT_GGUF_ITEMS((weft_gguf_type)type, items, count));
}

void gguf_set_arr_str(gguf_context *gguf, const char *key, const char **texts, size_t count)
{
    weft_gguf_string *strings = weft_allocate(count, sizeof *strings, NULL);
    WEFT_GGML_REQUIRE(strings, "out of memory");
    for (size_t i = 0; i < count; i++) strings[i] = (weft_gguf_string){texts[i], strlen(texts[i])};
    set(gguf, key, WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, strings, count));
    weft_free(strings);
}

void gguf_set_val_str(gguf_context *gguf, const char *key, const char *text)
{
    set(gguf, key, WEFT_GGUF_TEXT(text, strlen(text)));
}

void gguf_set_kv(gguf_context *gguf, const gguf_context *from)
{
    for (size_t i = 0; from != gguf && i < from->entries.count; i++)
        set(gguf, from->entries.items[i].key, from->entries.items[i].value);
}

/* Defines gguf_get_val_NAME and gguf_set_val_NAME. */
#define ACCESSORS(name, TYPE, c_type)                                                                                  \
    c_type gguf_get_val_##name(const gguf_context *gguf, int64_t index)                                                \
    {                                                                                                                  \
        return *(const c_type *)scalar_at(gguf, index, GGUF_TYPE_##TYPE);                                              \
    }                                                                                                                  \
    void gguf_set_val_##name(gguf_context *gguf, const char *key, c_type value)                                        \
    {                                                                                                                  \
        set(gguf, key, WEFT_GGUF_SCALAR((weft_gguf_type)GGUF_TYPE_##TYPE, c_type, value));                             \
    }
NUMBER_TYPES(ACCESSORS)
