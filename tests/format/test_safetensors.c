/* Safetensors files, indexes and folders. */
#include "format/samples.h"

#include <weft/safetensors.h>

#include <stdio.h>
#include <unistd.h>

#define TENSOR(name, dtype, shape, offsets)                                                                            \
    "\"" name "\":{\"dtype\":\"" dtype "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"
#define FIRST TENSOR("a", "F32", "2", "0,8")

/* A file with one tensor, of two floats. */
static void write_shard(const char *file, const char *tensor)
{
    char header[128];
    snprintf(header, sizeof header, "{" TENSOR("%s", "F32", "2", "0,8") "}", tensor);
    sample s = safetensors_sample(header, 8);
    scratch_write(file, s.bytes, s.length);
}

/* `names` has a letter for each tensor. */
static void assert_opens(const char *path, const char *names)
{
    weft_error error;
    weft_safetensors *set = weft_safetensors_open(scratch_path(path), &error);
    ASSERT_MADE(set);
    const weft_safetensors_info *info = weft_safetensors_describe(set);
    assert_int_equal(info->file_count, strlen(names));
    assert_int_equal(info->tensors.count, strlen(names));
    for (size_t i = 0; names[i]; i++) {
        assert_int_equal(info->tensors.items[i].name[0], names[i]);
        assert_memory_equal(info->tensors.items[i].data, "\1\2\3\4\5\6\7\10", 8);
    }
    weft_safetensors_close(set);
}

static void assert_refused(const char *path, weft_status status, const char *words)
{
    weft_error error;
    ASSERT_FAILS(try_safetensors_path(scratch_path(path), &error), status, words);
}

TEST(tensors_that_weft_cannot_hold_do_not_stop_the_rest)
{
    static const char *const members[] = {
        TENSOR("w", "BF16", "2,1", "3,7"),      TENSOR("mask", "BOOL", "3", "0,3"),
        TENSOR("empty", "I64", "0,4", "3,3"),   TENSOR("deep", "F16", "1,1,1,1,1,1,1", "7,9"),
        TENSOR("future", "Q4_0", "32", "9,10"),
    };
    char header[512];
    snprintf(header, sizeof header, "{%s,%s,%s,%s,%s,\"__metadata__\":{\"format\":\"pt\"}}  ", members[0], members[1],
             members[2], members[3], members[4]);
    weft_error error;
    sample s = safetensors_sample(header, 10);
    weft_safetensors *set = weft_safetensors_open_memory(s.bytes, s.length, "sample", &error);
    ASSERT_MADE(set);
    const weft_safetensors_info *info = weft_safetensors_describe(set);
    REQUIRE(info->tensors.count == 2 && info->skipped_count == 3 && info->metadata_count == 1);
    assert_string_equal(info->metadata[0].value, "pt");
    const weft_tensor *w = weft_safetensors_find(set, "w", &error);
    ASSERT_MADE(w);
    REQUIRE(w->type == WEFT_BF16 && w->rank == 2 && w->shape[0] == 2 && w->bytes == 4 && !w->mapped);
    assert_memory_equal(w->data, "\4\5\6\7", 4);
    assert_null(weft_safetensors_find(set, "mask", &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "sample: tensor 'mask' has dtype BOOL");
    assert_null(weft_safetensors_find(set, "deep", &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "more than 6 axes");
    assert_null(weft_safetensors_find(set, "future", &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "dtype Q4_0");
    assert_null(weft_safetensors_find(set, "absent", &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "tensor 'absent' is missing");
    weft_safetensors_close(set);
}

TEST(shapes_and_offsets_must_agree_and_cover_the_data)
{
    static const char *const cases[][2] = {
        {"{" FIRST "}", "8 bytes at the end belong to no tensor"},
        {"{" FIRST "," FIRST "}", "duplicate"},
        {"{" FIRST "," TENSOR("b", "F32", "3", "4,16") "}", "tensors 'a' and 'b' overlap"},
        {"{" FIRST "," TENSOR("b", "F32", "1", "12,16") "}", "4 bytes before tensor 'b'"},
        {"{" FIRST "," TENSOR("b", "F32", "3", "8,20") "}", "tensor 'b' ends at offset 20, but the data ends at 16"},
        {"{" TENSOR("b", "F16", "4", "0,16") "}", "calls for 8 bytes of F16, but its offsets span 16"},
        {"{" TENSOR("b", "F4", "33", "0,16") "}", "calls for 16.5 bytes"},
        {"{" TENSOR("b", "F32", "-4", "0,16") "}", "other than a size"},
        {"{" TENSOR("b", "F32", "4.0", "0,16") "}", "other than a size"},
        {"{" TENSOR("b", "F32", "4611686018427387905,4", "0,16") "}", "overflows"},
        {"{" TENSOR("b", "F32", "4", "16,0") "}", "data_offsets"},
        {"{" TENSOR("b", "F32", "4", "-16,0") "}", "data_offsets"},
        {"{\"b\":7}", "tensor 'b': it has no dtype"},
        {"{\"b\":{\"dtype\":\"F32\"}}", "tensor 'b': it has no shape"},
        {"{\"__metadata__\":{\"n\":1}," TENSOR("b", "F32", "4", "0,16") "}", "'n' in __metadata__ is no string"},
        {"[1]", "the header: the JSON is an array"},
    };
    weft_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sample s = safetensors_sample(cases[i][0], 16);
        ASSERT_FAILS(try_safetensors(&s, &error), WEFT_CORRUPT, cases[i][1]);
    }
    sample s = safetensors_sample("{" FIRST "}", 8);
    s.bytes[3] = 0x7f;
    ASSERT_FAILS(try_safetensors(&s, &error), WEFT_CORRUPT, "over the limit of 100000000");
}

TEST(a_header_of_any_length_is_not_mistaken_for_another_format)
{
    /* The length comes first, and these spell "<", "{", a pickle's start, gzip's, and UTF-16's. */
    static const size_t lengths[] = {0x3c, 0x7b, 0x280, 0x8b1f, 0xfeff};
    static char file[8 + 0xfeff + 8];
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        sample s = safetensors_sample("{" FIRST "}", 8);
        memset(file, ' ', sizeof file);
        memcpy(file, s.bytes, s.length - 8);
        memcpy(file, &lengths[i], 8);
        memcpy(file + 8 + lengths[i], s.bytes + s.length - 8, 8);
        scratch_write("blob", file, 8 + lengths[i] + 8);
        assert_opens("blob", "a");
    }
}

TEST(an_index_names_its_shards)
{
    const char *index = "shards/model.safetensors.index.json";
    scratch_folder("shards");
    write_shard("shards/one.safetensors", "a");
    write_shard("blob-two", "b");
    assert_int_equal(symlink("../blob-two", scratch_path("shards/two.safetensors")), 0);
    scratch_write_text(index, "\xef\xbb\xbf{\"weight_map\":{\"a\":\"one.safetensors\",\"b\":\"two.safetensors\"}}\r\n");
    assert_opens(index, "ab");
    assert_opens("shards", "ab");
    assert_opens("shards/", "ab");
    fail_each_allocation_saying(try_safetensors_path, scratch_path("shards"), "shards");
    scratch_write_text(index, "{\"weight_map\":{\"b\":\"two.safetensors\",\"a\":\"one.safetensors\"}}");
    assert_opens("shards", "ab");

    static const char *const cases[][2] = {
        {"{\"weight_map\":{\"b\":\"one.safetensors\"}}", "puts tensor 'b' in one.safetensors, which lacks it"},
        {"{\"weight_map\":{\"a\":\"one.safetensors\",\"c\":\"./one.safetensors\"}}", "'a' is in an earlier shard too"},
        {"{\"weight_map\":{\"b\":\"../blob-two\"}}", "no file name within the folder"},
        {"{\"weight_map\":{\"b\":3}}", "no file name within the folder"},
        {"{\"model_type\":\"llama\"}", "index.json: not a safetensors file or index"},
        {"{\"weight_map\":{\"a\":", "index.json: the JSON is cut short"},
        {"", "index.json: not JSON: it is empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scratch_write_text(index, cases[i][0]);
        assert_refused("shards", WEFT_CORRUPT, cases[i][1]);
    }
    scratch_write_text(index, "{\"weight_map\":{\"c\":\"three.safetensors\"}}");
    assert_refused("shards", WEFT_NOT_FOUND, "shards/three.safetensors: No such file");
    scratch_write_text("shards/three.safetensors", "version https://git-lfs.github.com/spec/v1\n");
    assert_refused("shards", WEFT_CORRUPT, "three.safetensors: not a safetensors file: it is a Git LFS pointer");
}

TEST(a_folder_gives_its_model_or_says_why_it_has_none)
{
    scratch_folder("folder");
    assert_refused("folder", WEFT_NOT_FOUND, "folder: the folder holds no .safetensors file");
    scratch_write_text("folder/pytorch_model.bin", "PK");
    assert_refused("folder", WEFT_NOT_FOUND, "only others such as pytorch_model.bin");
    write_shard("folder/model-00001-of-00002.safetensors", "a");
    assert_refused("folder", WEFT_NOT_FOUND, "neither model.safetensors nor model.safetensors.index.json");
    assert_int_equal(unlink(scratch_path("folder/model-00001-of-00002.safetensors")), 0);
    write_shard("folder/only.safetensors", "a");
    scratch_write_text("folder/._only.safetensors", "resource fork");
    assert_opens("folder", "a");
    write_shard("folder/other.safetensors", "b");
    assert_refused("folder", WEFT_NOT_FOUND, "which files make the model");
    write_shard("folder/model.safetensors", "c");
    assert_opens("folder", "c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_that_weft_cannot_hold_do_not_stop_the_rest),
        cmocka_unit_test(shapes_and_offsets_must_agree_and_cover_the_data),
        cmocka_unit_test(a_header_of_any_length_is_not_mistaken_for_another_format),
        cmocka_unit_test(an_index_names_its_shards),
        cmocka_unit_test(a_folder_gives_its_model_or_says_why_it_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
