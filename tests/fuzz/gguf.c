/* libFuzzer's target for GGUF. An input is one file or several shards. What opens must read the same from its header
 * alone, and again once it is written; shards must give what they hold one by one; and a model is quantized. */
#include "base/checksum.h"
#include "format/gguf_layout.h"
#include "fuzz/files.h"
#include "quantize/mixes.h"
#include "support/scratch.h"

/* Padding that is larger would only take time. */
enum { MOST_ALIGNMENT = 4096 };

/* NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth */
static void check_same_value(const weft_gguf_value *a, const weft_gguf_value *b)
{
    REQUIRE(a && b && a->type == b->type && a->is_array == b->is_array && a->count == b->count);
    REQUIRE(memcmp(a->items, b->items, a->count * weft_gguf_number_bytes(a->type)) == 0);
    for (size_t i = 0; i < a->count; i++) {
        int64_t integer = 0;
        double number = 0;
        if (weft_gguf_integer_at(a, i, &integer))
            REQUIRE(weft_gguf_float_at(b, i, &number) && number == (double)integer);
        if (a->type == WEFT_GGUF_ARRAY)
            check_same_value((const weft_gguf_value *)a->items + i, (const weft_gguf_value *)b->items + i);
        if (a->type != WEFT_GGUF_STRING) continue;
        weft_gguf_string x = ((const weft_gguf_string *)a->items)[i], y = ((const weft_gguf_string *)b->items)[i];
        REQUIRE(x.length == y.length && memcmp(x.text, y.text, x.length + 1) == 0 && !x.text[x.length]);
    }
}

static void check_same_metadata(const weft_gguf *a, const weft_gguf *b)
{
    weft_gguf_metadata all = weft_gguf_describe(a)->metadata;
    REQUIRE(all.count == weft_gguf_describe(b)->metadata.count);
    for (size_t i = 0; i < all.count; i++) check_same_value(&all.items[i].value, weft_gguf_find(b, all.items[i].key));
}

static void read_by_every_type(const weft_gguf *gguf, const weft_gguf_entry *entry)
{
    const weft_gguf_presence required = WEFT_GGUF_REQUIRED;
    const weft_gguf_string *strings = NULL;
    const char *text = NULL;
    weft_gguf_value numbers;
    size_t count = 0;
    double number = 0;
    bool flag = false;
    int served = (weft_gguf_get_string(gguf, entry->key, required, &text, NULL) == WEFT_OK) +
                 (weft_gguf_get_strings(gguf, entry->key, required, &strings, &count, NULL) == WEFT_OK) +
                 (weft_gguf_get_numbers(gguf, entry->key, required, &numbers, NULL) == WEFT_OK) +
                 (weft_gguf_get_float(gguf, entry->key, required, &number, NULL) == WEFT_OK);
    REQUIRE(entry->value.count ? served <= 1 : served == 2);
    if (weft_gguf_get_flag(gguf, entry->key, required, &flag, NULL) == WEFT_OK) REQUIRE(number == flag);
}

/* A header may open alone although its file, `whole`, does not and is NULL. */
static void check_header(const weft_gguf *whole, span file)
{
    weft_error error;
    const uint64_t *offsets = NULL;
    weft_gguf *header = weft_gguf_open_header(file.data, file.bytes, "input", &offsets, &error);
    if (!header) {
        REQUIRE(!whole);
        check_refusal(&error, "input");
        return;
    }
    check_same_metadata(header, whole ? whole : header);
    const weft_gguf_info *info = weft_gguf_describe(header);
    for (size_t i = 0; i < info->tensors.count; i++) {
        REQUIRE(!info->tensors.items[i].data && offsets[i] % info->alignment == 0);
        if (!whole || !info->tensors.items[i].bytes) continue;
        const weft_tensor *tensor = weft_gguf_find_tensor(whole, info->tensors.items[i].name);
        check_within(tensor, file);
        REQUIRE(tensor->data == file.data + info->data_offset + offsets[i]);
    }
    weft_gguf_close(header);
}

static void check_writing(const weft_gguf *gguf)
{
    weft_error error;
    const weft_gguf_info *info = weft_gguf_describe(gguf);
    const char *path = memory_file();
    if (weft_gguf_write(path, info->metadata, info->tensors, &error) != WEFT_OK) {
        ASSERT_ERROR(WEFT_UNSUPPORTED, "is unknown");
        return;
    }
    weft_gguf *again = weft_gguf_open(path, &error);
    ASSERT_MADE(again);
    check_same_metadata(gguf, again);
    REQUIRE(weft_gguf_describe(again)->tensors.count == info->tensors.count);
    for (size_t i = 0; i < info->tensors.count; i++)
        check_same_tensor(&info->tensors.items[i], weft_gguf_find_tensor(again, info->tensors.items[i].name));
    weft_gguf_close(again);
}

/* Every mix chooses types. Only now and then does one convert, since its buffers are slow under the sanitizer. */
static void check_quantizing(const weft_gguf *gguf, uint64_t choice)
{
    weft_error error;
    weft_tensors tensors;
    weft_model_traits traits;
    if (weft_gguf_tensors(gguf, &tensors, NULL) != WEFT_OK || weft_read_traits(gguf, &traits, NULL) != WEFT_OK) return;
    size_t mixes = 0;
    for (; weft_mix_at(mixes); mixes++)
        for (size_t i = 0; i < tensors.count; i++) {
            weft_tensor chosen = tensors.items[i];
            chosen.type = weft_choose_type(weft_mix_at(mixes), &traits, &chosen).type;
            ASSERT_OK(weft_tensor_bytes(&chosen, &chosen.bytes, &error));
        }
    if (!mixes || choice % 32) return;
    const char *path = memory_file();
    const weft_quantize_options options = {sizeof options, .threads = 1, .requantize = true};
    if (weft_gguf_quantize(gguf, path, weft_mix_at(choice / 32 % mixes)->name, &options, NULL, &error) != WEFT_OK) {
        check_refusal(&error, "input");
        return;
    }
    weft_gguf *result = weft_gguf_open(path, &error);
    ASSERT_MADE(result);
    REQUIRE(weft_gguf_describe(result)->tensors.count == tensors.count);
    weft_gguf_close(result);
}

static void try_file(span file, uint64_t choice)
{
    weft_error error;
    weft_gguf *gguf = weft_gguf_open_memory(file.data, file.bytes, "input", &error);
    check_header(gguf, file);
    if (!gguf) {
        check_refusal(&error, "input");
        return;
    }
    const weft_gguf_info *info = weft_gguf_describe(gguf);
    for (size_t i = 0; i < info->metadata.count; i++) read_by_every_type(gguf, &info->metadata.items[i]);
    if (info->alignment <= MOST_ALIGNMENT) {
        check_writing(gguf);
        check_quantizing(gguf, choice);
    }
    weft_gguf_close(gguf);
}

/* Gives the number of tensors in the shard. */
static size_t check_shard(const weft_gguf *whole, span file)
{
    weft_error error;
    weft_gguf *shard = weft_gguf_open_memory(file.data, file.bytes, NULL, &error);
    ASSERT_MADE(shard);
    weft_tensors own = weft_gguf_describe(shard)->tensors;
    for (size_t i = 0; i < own.count; i++) {
        const weft_tensor *joined = weft_gguf_find_tensor(whole, own.items[i].name);
        check_same_tensor(&own.items[i], joined);
        if (!joined->bytes) continue;
        weft_tensor read = *joined;
        read.data = malloc(read.bytes);
        ASSERT_OK(weft_gguf_read_tensor(whole, joined, 0, read.data, read.bytes, &error));
        check_same_tensor(joined, &read);
        free(read.data);
    }
    weft_gguf_close(shard);
    return own.count;
}

static void try_shards(const span *files, size_t count, uint64_t choice)
{
    weft_error error;
    const char *paths[MOST_FILES];
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "input-%05zu-of-%05zu.gguf", i + 1, count);
        paths[i] = scratch_write(name, files[i].data, files[i].bytes);
    }
    weft_gguf *whole = weft_gguf_open_shards(paths[choice % count], &error);
    if (!whole) {
        check_refusal(&error, "input");
    } else if (weft_gguf_describe(whole)->path_count > 1) {
        size_t tensors = 0;
        for (size_t i = 0; i < count; i++) tensors += check_shard(whole, files[i]);
        REQUIRE(weft_gguf_describe(whole)->tensors.count == tensors && !weft_gguf_find(whole, "split.count"));
    }
    weft_gguf_close(whole);
    /* Some file systems send a file to the disk if it is written over. */
    for (size_t i = 0; i < count; i++) unlink(paths[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    span files[MOST_FILES];
    size_t count = split_files((span){data, bytes}, files);
    if (count == 1) try_file(files[0], weft_checksum_of(data, bytes));
    else try_shards(files, count, weft_checksum_of(data, bytes));
    return 0;
}
