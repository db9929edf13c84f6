/* The limits of each format. What is past one is refused with little memory, and the largest real files are within. */
#include "base/json/read.h"
#include "format/samples.h"
#include "support/memory_cap.h"

#include <stdio.h>
#include <unistd.h>

enum { LITTLE = 8192, MOST_RECORDS = 1 << 20, MOST_ITEMS = 1 << 23, GIB = 1 << 30 };

/* The file is sparse: its start, then zeros. */
static const char *write_sparse(sample start, off_t file_bytes)
{
    const char *path = scratch_write("claims", start.bytes, start.length);
    assert_int_equal(truncate(path, file_bytes), 0);
    return path;
}

static void assert_gguf_refused(sample start, off_t file_bytes, const char *words)
{
    assert_refused_cheaply(try_gguf_path, write_sparse(start, file_bytes), LITTLE, WEFT_CORRUPT, words);
}

static sample one_key(const char *key, weft_gguf_type type)
{
    sample s = gguf_start(0, 1);
    add_gguf_key(&s, key, type);
    return s;
}

TEST(nothing_is_allocated_on_a_count_that_a_gguf_cannot_back)
{
    assert_gguf_refused(gguf_start(1000, 0), 4096, "no room for 1000 tensors");
    assert_gguf_refused(gguf_start(0, UINT64_MAX), 4096, "no room for 18446744073709551615 metadata entries");
    assert_gguf_refused(gguf_start(MOST_RECORDS, 0), GIB, "tensor 1 of 1048576: its name is empty");
    static const weft_gguf_type types[] = {WEFT_GGUF_F64, WEFT_GGUF_STRING, WEFT_GGUF_ARRAY};
    for (int i = 0; i < 3; i++) {
        sample s = one_key("array", WEFT_GGUF_ARRAY);
        add_gguf_array(&s, types[i], 100000000);
        assert_gguf_refused(s, 4096, "key 'array': no room for 100000000 ");
        assert_gguf_refused(s, GIB, "past the limit of 256 MiB");
    }
    sample s = one_key("text", WEFT_GGUF_STRING);
    add_number(&s, UINT64_MAX - 7, 8);
    assert_gguf_refused(s, 4096, "key 'text': the file is cut short or damaged");
}

TEST(a_gguf_past_a_limit_is_refused)
{
    assert_gguf_refused(gguf_start(MOST_RECORDS + 1, 0), GIB, "1048577 tensors are over the limit");
    assert_gguf_refused(gguf_start(0, MOST_RECORDS + 1), GIB, "1048577 metadata entries are over the limit");
    sample s = one_key("text", WEFT_GGUF_STRING);
    add_number(&s, 256 << 20, 8);
    assert_gguf_refused(s, GIB, "past the limit of 256 MiB");
    s = one_key("wide", WEFT_GGUF_ARRAY);
    add_gguf_array(&s, WEFT_GGUF_ARRAY, 1);
    add_gguf_array(&s, WEFT_GGUF_ARRAY, MOST_RECORDS);
    assert_gguf_refused(s, GIB, "the inner arrays are over the limit of 1048576");
    s = one_key("deep", WEFT_GGUF_ARRAY);
    for (int level = 0; level < 600; level++) add_gguf_array(&s, WEFT_GGUF_ARRAY, 1);
    assert_gguf_refused(s, GIB, "nest more than 8 deep");
    s = one_key("general.alignment", WEFT_GGUF_U32);
    add_number(&s, 32 << 20, 4);
    assert_gguf_refused(s, 4096, "over the limit of 16 MiB");
    s = gguf_start(1, 0);
    add_gguf_string(&s, "w");
    add_number(&s, 7, 4);
    assert_gguf_refused(s, 4096, "it has 7 axes, over the limit of 6");
}

static weft_status try_shards(const void *path, weft_error *error)
{
    weft_gguf *gguf = weft_gguf_open_shards(path, error);
    weft_gguf_close(gguf);
    return gguf ? WEFT_OK : error->code;
}

/* Its tensors are empty, and are named by their numbers. */
static const char *write_shard(const char *name, uint32_t number, uint32_t count, int first_tensor, int tensors)
{
    const char *path = scratch_path(name);
    sample s = gguf_start((uint64_t)tensors, 2);
    add_gguf_key(&s, "split.no", WEFT_GGUF_U32);
    add_number(&s, number, 4);
    add_gguf_key(&s, "split.count", WEFT_GGUF_U32);
    add_number(&s, count, 4);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(s.bytes, s.length, 1, file) == 1);
    for (int i = first_tensor; i < first_tensor + tensors; i++) {
        char tensor[16];
        snprintf(tensor, sizeof tensor, "%x", (unsigned)i);
        s.length = 0;
        add_gguf_tensor(&s, tensor, WEFT_F32, 0, 0, 0);
        fwrite(s.bytes, s.length, 1, file);
    }
    REQUIRE(!ferror(file) && fclose(file) == 0);
    return path;
}

TEST(too_many_shards_are_refused)
{
    assert_refused_cheaply(try_shards, write_shard("m-00001-of-65536.gguf", 0, 65536, 0, 0), LITTLE, WEFT_CORRUPT,
                           "from 0 to 65535");
}

TEST(the_tensors_of_all_shards_count_together)
{
    if (!getenv("WEFT_TEST_LONG")) SKIP("it opens a million tensors; set WEFT_TEST_LONG");
    weft_error error;
    const char *first = write_shard("m-00001-of-00002.gguf", 0, 2, 0, MOST_RECORDS - 1);
    write_shard("m-00002-of-00002.gguf", 1, 2, MOST_RECORDS, 1);
    ASSERT_OK(try_shards(first, &error));
    write_shard("m-00002-of-00002.gguf", 1, 2, MOST_RECORDS, 2);
    ASSERT_FAILS(try_shards(first, &error), WEFT_CORRUPT, "the shards' tensors are over the limit of 1048576");
}

TEST(an_npy_past_a_limit_is_refused)
{
    sample s = {0};
    add_bytes(&s, "\x93NUMPY\2\0", 8);
    add_number(&s, (1 << 20) + 1, 4);
    assert_refused_cheaply(try_npy_path, write_sparse(s, GIB), LITTLE, WEFT_CORRUPT, "over the limit of 1 MiB");
    s = npy_sample("{'descr': '<f8', 'fortran_order': True, 'shape': (1, 1, 1, 1, 1, 1, 1)}", "", 0);
    assert_refused_cheaply(try_npy_path, write_sparse(s, GIB), LITTLE, WEFT_UNSUPPORTED, "7 axes are over the limit");
    s = npy_sample("{'descr': '|b1', 'fortran_order': True, 'shape': (32768, 32768)}", "", 0);
    assert_refused_cheaply(try_npy_path, write_sparse(s, GIB), LITTLE, WEFT_CORRUPT, "cut short");
}

/* `start`, then `piece` many times, then `end`: alone, or as the header of a safetensors file. */
static const char *write_json(bool as_header, const char *start, const char *piece, size_t count, const char *end)
{
    size_t step = strlen(piece);
    uint64_t length = strlen(start) + count * step + strlen(end);
    char *file = malloc(sizeof length + length + 1);
    REQUIRE(file);
    memcpy(file, &length, sizeof length);
    char *at = stpcpy(file + (as_header ? sizeof length : 0), start);
    for (size_t i = 0; i < count * step; i++) *at++ = piece[i % step];
    at = stpcpy(at, end);
    const char *path = scratch_write(as_header ? "large.safetensors" : "large.json", file, (size_t)(at - file));
    free(file);
    return path;
}

static weft_status try_json(const void *path, weft_error *error)
{
    json_t *object = NULL;
    weft_status status = weft_json_read_file(path, &object, error);
    json_decref(object);
    return status;
}

/* The reader of safetensors takes JSON both as an index and as a header. */
TEST(json_past_a_limit_is_refused)
{
    weft_error error;
    for (int as_header = 0; as_header < 2; as_header++) {
        assert_refused_cheaply(try_safetensors_path, write_json(as_header, "{\"a\":", "[", 1000000, ""), LITTLE,
                               WEFT_CORRUPT, "depth is over the limit of 512");
        assert_refused_cheaply(try_safetensors_path, write_json(as_header, "{\"a\":[", "0,", MOST_ITEMS - 3, "0]}"),
                               LITTLE, WEFT_UNSUPPORTED, "keys and values are over the limit of 8388608");
    }
    char closers[513] = {[511] = '}'};
    memset(closers, ']', 511);
    ASSERT_OK(try_json(write_json(false, "{\"a\":", "[", 511, closers), &error));
    ASSERT_OK(try_json(write_json(false, "{\"a\":\"\\\"", "[", 1000, "\"}"), &error));

    const char *path = write_json(false, "{", " ", 1000, "");
    assert_int_equal(truncate(path, (256 << 20) + 1), 0);
    assert_refused_cheaply(try_json, path, LITTLE, WEFT_UNSUPPORTED, "over the limit of 256 MiB");
    sample s = {0};
    add_number(&s, 100000001, 8);
    add_bytes(&s, "{\"", 2);
    assert_refused_cheaply(try_safetensors_path, write_sparse(s, GIB), LITTLE, WEFT_CORRUPT, "limit of 100000000");
}

/* jansson would abort on the long number, and overrun on the long string. */
TEST(json_within_the_limits_is_read_or_lacks_memory)
{
    if (!can_cap_memory()) SKIP("memory cannot be capped under a sanitizer or an emulator");
    static const struct {
        const char *start, *piece, *end;
        size_t count;
    } texts[] = {
        {"{\"a\":0.", "1234567", "}", 1 << 20}, {"{\"", "a", "\":0}", 6 << 20}, {"{\"a\":[", "{},", "0]}", 150000}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        weft_error error;
        const char *path = write_json(false, texts[i].start, texts[i].piece, texts[i].count, texts[i].end);
        for (size_t mebibytes = 8; call_under_cap(try_json, path, mebibytes << 20, &error) != WEFT_OK; mebibytes += 4) {
            ASSERT_ERROR(WEFT_NO_MEMORY, "out of memory while reading JSON");
            REQUIRE(mebibytes < 64);
        }
    }
}

/* As many tensors as a model of 61 layers has with 384 experts, three matrices to each and three tensors to those. */
TEST(a_header_for_the_largest_model_is_within_the_limits)
{
    if (!getenv("WEFT_TEST_LONG")) SKIP("it parses 30 MB of JSON; set WEFT_TEST_LONG");
    weft_error error;
    const char *path = scratch_path("largest.safetensors");
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fputs("LENGTH..{", file) >= 0);
    for (int i = 0; i < 61 * 384 * 9; i++)
        fprintf(file,
                "%s\"language_model.model.layers.%d.mlp.experts.%d.down_proj.weight_%d\":"
                "{\"dtype\":\"F32\",\"shape\":[0,7168],\"data_offsets\":[0,0]}",
                i ? "," : "", i / 9 / 384, i / 9 % 384, i % 9);
    fputc('}', file);
    uint64_t length = (uint64_t)ftell(file) - sizeof length;
    REQUIRE(fseek(file, 0, SEEK_SET) == 0 && fwrite(&length, sizeof length, 1, file) == 1 && fclose(file) == 0);
    ASSERT_OK(try_safetensors_path(path, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_within_the_limits_is_read_or_lacks_memory),
        cmocka_unit_test(nothing_is_allocated_on_a_count_that_a_gguf_cannot_back),
        cmocka_unit_test(a_gguf_past_a_limit_is_refused),
        cmocka_unit_test(too_many_shards_are_refused),
        cmocka_unit_test(an_npy_past_a_limit_is_refused),
        cmocka_unit_test(json_past_a_limit_is_refused),
        cmocka_unit_test(the_tensors_of_all_shards_count_together),
        cmocka_unit_test(a_header_for_the_largest_model_is_within_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
