/* What every reader must do with wrong, short and damaged files, and without memory. */
#include "format/samples.h"

typedef struct reader {
    watched_work *try_path;
    watched_work *try_sample;
    const char *description;
    sample good;
} reader;

enum { READER_COUNT = 3 };

static const reader *reader_at(int index)
{
    static reader readers[READER_COUNT];
    static const double values[6] = {1, 2, 3, 4, 5, 6};
    readers[0] = (reader){try_gguf_path, try_gguf, "it is a GGUF file", gguf_sample()};
    readers[1] = (reader){try_npy_path, try_npy, "it is a NumPy array",
                          npy_sample("{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }\n", values, 48)};
    readers[2] = (reader){try_safetensors_path, try_safetensors, "it is a safetensors file",
                          safetensors_sample("{\"__metadata__\":{\"format\":\"pt\"},"
                                             "\"mask\":{\"dtype\":\"BOOL\",\"shape\":[3],\"data_offsets\":[0,3]},"
                                             "\"w\":{\"dtype\":\"F32\",\"shape\":[2,3],\"data_offsets\":[3,27]}}",
                                             27)};
    return &readers[index];
}

#define BYTES(literal) literal, sizeof(literal) - 1

TEST(a_wrong_file_is_named_for_what_it_is)
{
    static const char zeros[600];
    static const struct {
        const char *bytes;
        size_t length;
        const char *words;
    } files[] = {
        {BYTES(""), "it is empty"},
        {BYTES("<!DOCTYPE html>\n<html><body>404</body></html>"), "an HTML page"},
        {BYTES("\xef\xbb\xbf\r\n  <HTML lang=en>"), "an HTML page"},
        {BYTES("<?xml version=\"1.0\"?><Error>AccessDenied</Error>"), "XML page"},
        {BYTES("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"), "a Git LFS pointer"},
        {BYTES("lmgg\x51\xc4\0\0\0\4\0\0"), "older ggml format GGML"},
        {BYTES("fmgg\1\0\0\0\0\x7d\0\0"), "older ggml format GGMF"},
        {BYTES("tjgg\3\0\0\0\0\x7d\0\0"), "older ggml format GGJT"},
        {BYTES("GGUF\0\0\0\3\0\0\0\0"), "big-endian GGUF"},
        {BYTES("PK\3\4\0\0\10\10\0\0\0\0"), "zip archive"},
        {BYTES("\x80\2\x8a\nl\xfc\x9c\x46\xf9 j\xa8"), "pickle"},
        {BYTES("\x1f\x8b\10\0\0\0\0\0\0\3\1\2"), "gzip"},
        {BYTES("Entry not found"), "it is text"},
        {BYTES("\1\2\3\4\5\6\7\10\11\12"), "unknown bytes 01020304"},
        {zeros, sizeof zeros, "unfinished download"},
    };
    weft_error error;
    for (int r = 0; r < READER_COUNT; r++) {
        watched_work *try_path = reader_at(r)->try_path;
        for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
            const char *path = scratch_write("wrong", files[i].bytes, files[i].length);
            ASSERT_FAILS(try_path(path, &error), WEFT_CORRUPT, files[i].words);
            ASSERT_ERROR(WEFT_CORRUPT, "/wrong: not a");
        }
        for (int step = 1; step < READER_COUNT; step++) {
            const reader *other = reader_at((r + step) % READER_COUNT);
            const char *path = scratch_write("other", other->good.bytes, other->good.length);
            ASSERT_FAILS(try_path(path, &error), WEFT_CORRUPT, other->description);
        }
        ASSERT_FAILS(try_path(scratch_path("absent"), &error), WEFT_NOT_FOUND, "absent: No such file");
    }
}

TEST(a_file_cut_at_any_length_is_said_to_be)
{
    weft_error error;
    for (int r = 0; r < READER_COUNT; r++) {
        const reader *tried = reader_at(r);
        sample cut = tried->good;
        ASSERT_OK(tried->try_sample(&cut, &error));
        /* The first byte of a safetensors file may be any letter, and so pass for text. */
        while (--cut.length > 1) ASSERT_FAILS(tried->try_sample(&cut, &error), WEFT_CORRUPT, "cut short");
        ASSERT_FAILS(tried->try_sample(&cut, &error), WEFT_CORRUPT, "sample: ");
    }
}

static void mutate(sample *s, test_random *random)
{
    static const uint64_t edges[] = {0,         1,         9, 255, 1 << 20, INT32_MAX, UINT32_MAX, UINT64_C(1) << 61,
                                     INT64_MAX, UINT64_MAX};
    static const char syntax[] = "0123456789-,:(){}[]\"' ";
    size_t at = (size_t)random_between(random, 0, (int64_t)s->length - 1);
    switch (random_between(random, 0, 4)) {
    case 0: s->bytes[at] ^= 1 << random_between(random, 0, 7); break;
    case 1: s->bytes[at] = (unsigned char)random_between(random, 0, 45); break;
    case 2: s->bytes[at] = (unsigned char)syntax[random_between(random, 0, sizeof syntax - 2)]; break;
    case 3: memcpy(s->bytes + at, &edges[random_between(random, 0, 9)], 4 << random_between(random, 0, 1)); break;
    default: memmove(s->bytes + at, s->bytes + at + 1, --s->length - at);
    }
}

TEST(damage_gives_one_line_and_asks_for_little_memory)
{
    int trials = getenv("WEFT_TEST_LONG") ? 2000000 : WEFT_EMULATED ? 3000 : 30000;
    for (int r = 0; r < READER_COUNT; r++) {
        const reader *tried = reader_at(r);
        test_random random = {(uint64_t)r};
        int opened = 0;
        for (int trial = 0; trial < trials; trial++) {
            sample damaged = tried->good;
            for (int changes = 0; changes <= trial % 3; changes++) mutate(&damaged, &random);
            weft_error error;
            size_t allocated = 0;
            weft_status status = count_allocated_bytes(tried->try_sample, &damaged, &allocated, &error);
            if (allocated > 16384) FAIL("reader %d, trial %d: %zu bytes were allocated", r, trial, allocated);
            opened += status == WEFT_OK;
            if (status == WEFT_OK) continue;
            REQUIRE(status == WEFT_CORRUPT || status == WEFT_UNSUPPORTED);
            REQUIRE(strncmp(error.message, "sample: ", 8) == 0 && !strchr(error.message, '\n'));
        }
        /* Both outcomes must be common, or the trials reach too little. */
        assert_in_range(opened, trials / 50, trials / 2);
    }
}

TEST(lack_of_memory_is_an_error_that_names_the_file)
{
    for (int r = 0; r < READER_COUNT; r++) {
        const reader *tried = reader_at(r);
        fail_each_allocation_saying(tried->try_path, scratch_write("good", tried->good.bytes, tried->good.length),
                                    "good: ");
        fail_each_allocation_saying(tried->try_sample, &tried->good, "sample: ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_file_is_named_for_what_it_is),
        cmocka_unit_test(a_file_cut_at_any_length_is_said_to_be),
        cmocka_unit_test(damage_gives_one_line_and_asks_for_little_memory),
        cmocka_unit_test(lack_of_memory_is_an_error_that_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
