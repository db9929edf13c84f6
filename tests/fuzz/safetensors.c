/* libFuzzer's target for safetensors. An input is one file, or an index and the shards "a", "b" and "c". A file that
 * begins with a brace is a header, a zero byte and data, and is given the right length. Tensors must cover the data
 * exactly, and shards must give what they hold one by one. */
#include "fuzz/files.h"
#include "support/scratch.h"

#include <weft/safetensors.h>

/* Release its data with free. */
static span mend(span given)
{
    const uint8_t *zero = given.bytes && given.data[0] == '{' ? memchr(given.data, 0, given.bytes) : NULL;
    uint64_t length = zero ? (uint64_t)(zero - given.data) : 0;
    size_t bytes = given.bytes + (zero ? sizeof length - 1 : 0);
    uint8_t *file = malloc(bytes + !bytes);
    REQUIRE(file);
    if (zero) {
        memcpy(file, &length, sizeof length);
        memcpy(file + sizeof length, given.data, length);
        memcpy(file + sizeof length + length, zero + 1, given.bytes - length - 1);
    } else {
        memcpy(file, given.data, bytes);
    }
    return (span){file, bytes};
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
    span file = mend(given);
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
        span shard = mend(files[i]);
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
