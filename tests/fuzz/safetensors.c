/* libFuzzer's target for safetensors. An input is one file, or an index and the shards "a", "b" and "c". Tensors must
 * cover the data exactly, and shards must give what they hold one by one.
 *
 * Nearly every change to a file breaks its length or its JSON, so there are two more ways to give one. After a brace
 * come the rest of a header, a zero byte and data. After a "T" comes a table, which is spelled as a header. */
#include "base/cursor.h"
#include "base/memory.h"
#include "fuzz/files.h"
#include "support/scratch.h"

#include <weft/safetensors.h>

#include <inttypes.h>

/* Release its data with free. NULL data stands for zeros. */
static span join(span header, span data)
{
    uint64_t length = header.bytes;
    size_t bytes = sizeof length + header.bytes + data.bytes;
    uint8_t *file = calloc(bytes, 1);
    REQUIRE(file);
    memcpy(file, &length, sizeof length);
    memcpy(file + sizeof length, header.data, header.bytes);
    if (data.data) memcpy(file + sizeof length + header.bytes, data.data, data.bytes);
    return (span){file, bytes};
}

/* A byte stands for itself, but the highest stand for numbers at which arithmetic breaks. */
static void spell_numbers(FILE *text, weft_cursor *table, uint64_t count)
{
    static const int64_t edges[] = {-1, INT32_MAX, INT64_C(1) << 32, INT64_C(1) << 58, INT64_C(1) << 61, INT64_MAX};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t byte = weft_cursor_number(table, 1);
        fprintf(text, "%s%" PRId64, i ? "," : "", 255 - byte < WEFT_COUNT(edges) ? edges[255 - byte] : (int64_t)byte);
    }
}

/* The data's length, then for each tensor its name, dtype, rank, sizes and offsets, in a byte each. */
static span spell_table(weft_cursor table)
{
    static const char *const dtypes[] = {"F32", "F16", "BF16", "I32", "I64", "BOOL", "F4", "F6_E2M3", "F64", "new"};
    char *header = NULL;
    size_t length = 0, data_bytes = weft_cursor_number(&table, 1);
    FILE *text = open_memstream(&header, &length);
    REQUIRE(text && fputs("{\"__metadata__\":{}", text) >= 0);
    while (weft_cursor_holds(&table, 1, 1)) {
        fprintf(text, ",\"%c\":", (int)('a' + weft_cursor_number(&table, 1) % 26));
        fprintf(text, "{\"dtype\":\"%s\",\"shape\":[", dtypes[weft_cursor_number(&table, 1) % WEFT_COUNT(dtypes)]);
        spell_numbers(text, &table, weft_cursor_number(&table, 1) % (WEFT_MAX_RANK + 2));
        fputs("],\"data_offsets\":[", text);
        spell_numbers(text, &table, 2);
        fputs("]}", text);
    }
    REQUIRE(fputc('}', text) != EOF && fclose(text) == 0);
    span file = join((span){(const uint8_t *)header, length}, (span){NULL, data_bytes});
    free(header);
    return file;
}

/* Release its data with free. */
static span make_file(span given)
{
    if (given.bytes && given.data[0] == 'T') return spell_table(weft_cursor_over(given.data + 1, given.bytes - 1));
    const uint8_t *zero = given.bytes && given.data[0] == '{' ? memchr(given.data, 0, given.bytes) : NULL;
    size_t length = zero ? (size_t)(zero - given.data) : 0;
    if (zero) return join((span){given.data, length}, (span){zero + 1, given.bytes - length - 1});
    uint8_t *file = malloc(given.bytes + !given.bytes);
    REQUIRE(file);
    return (span){memcpy(file, given.data, given.bytes), given.bytes};
}

static void check_file(const weft_safetensors *set, span file)
{
    weft_error error;
    const weft_safetensors_info *info = weft_safetensors_describe(set);
    uint64_t header = 0;
    memcpy(&header, file.data, sizeof header);
    uint64_t claimed = sizeof header + header;
    const uint8_t *end = file.data + claimed;
    for (size_t i = 0; i < info->tensors.count; i++) {
        const weft_tensor *tensor = &info->tensors.items[i];
        check_within(tensor, file);
        check_same_tensor(tensor, weft_safetensors_find(set, tensor->name, &error));
        REQUIRE((const uint8_t *)tensor->data >= end);
        end = (const uint8_t *)tensor->data + tensor->bytes;
        claimed += tensor->bytes;
    }
    for (size_t i = 0; i < info->skipped_count; i++) {
        REQUIRE(!weft_safetensors_find(set, info->skipped[i].name, &error) && error.code == WEFT_UNSUPPORTED);
        claimed += info->skipped[i].bytes;
    }
    REQUIRE(claimed == file.bytes && info->file_bytes == file.bytes);
    for (size_t i = 0; i < info->metadata_count; i++)
        REQUIRE(strlen(info->metadata[i].key) + strlen(info->metadata[i].value) < header);
}

static void try_file(span given)
{
    weft_error error;
    span file = make_file(given);
    weft_safetensors *set = weft_safetensors_open_memory(file.data, file.bytes, "input", &error);
    if (set) check_file(set, file);
    else check_refusal(&error, "input");
    weft_safetensors_close(set);
    free((void *)file.data);
}

/* Gives the number of tensors in the shard. */
static size_t check_shard(const weft_safetensors *whole, const char *path)
{
    weft_error error;
    weft_safetensors *shard = weft_safetensors_open(path, &error);
    ASSERT_MADE(shard);
    weft_tensors own = weft_safetensors_describe(shard)->tensors;
    for (size_t i = 0; i < own.count; i++) {
        const weft_tensor *joined = weft_safetensors_find(whole, own.items[i].name, &error);
        ASSERT_MADE(joined);
        weft_tensor read = *joined;
        read.data = malloc(read.bytes + 1);
        ASSERT_OK(weft_safetensors_read_tensor(whole, joined, 0, read.data, read.bytes, &error));
        check_same_tensor(&own.items[i], &read);
        free(read.data);
    }
    weft_safetensors_close(shard);
    return own.count;
}

static void try_folder(const span *files, size_t count)
{
    static const char *const names[MOST_FILES] = {"model.safetensors.index.json", "a", "b", "c"};
    weft_error error;
    scratch_write(names[0], files[0].data, files[0].bytes);
    for (size_t i = 1; i < count; i++) {
        span shard = make_file(files[i]);
        scratch_write(names[i], shard.data, shard.bytes);
        free((void *)shard.data);
    }
    weft_safetensors *whole = weft_safetensors_open(scratch_path(""), &error);
    if (whole) {
        const weft_safetensors_info *info = weft_safetensors_describe(whole);
        size_t tensors = 0;
        for (size_t i = info->path_count - info->file_count; i < info->path_count; i++)
            tensors += check_shard(whole, info->paths[i]);
        REQUIRE(tensors == info->tensors.count);
    } else {
        check_refusal(&error, scratch_path(""));
    }
    weft_safetensors_close(whole);
    for (size_t i = 0; i < count; i++) unlink(scratch_path(names[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    span files[MOST_FILES];
    size_t count = split_files((span){data, bytes}, files);
    if (count == 1) try_file(files[0]);
    else try_folder(files, count);
    return 0;
}
