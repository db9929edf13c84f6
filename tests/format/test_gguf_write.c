/* Writing GGUF files, whole and in steps. */
#include "format/samples.h"

#include <sys/resource.h>

#define NO_METADATA ((weft_gguf_metadata){NULL, 0})
#define ENTRY(key, value) ((weft_gguf_metadata){&(weft_gguf_entry){key, value}, 1})

static float numbers[6] = {1, 2, 3, 4, 5, 6};
#define MATRIX(name)                                                                                                   \
    {                                                                                                                  \
        name, WEFT_F32, 2, {2, 3}, numbers, .bytes = sizeof numbers                                                    \
    }

static void assert_file_is(const char *name, const sample *expected)
{
    size_t bytes = 0;
    char *found = scratch_read(name, &bytes);
    assert_int_equal(bytes, expected->length);
    assert_memory_equal(found, expected->bytes, bytes);
    free(found);
}

TEST(what_was_read_is_written_again_byte_for_byte)
{
    weft_error error;
    sample s = gguf_sample();
    const char *path = scratch_write("same.gguf", s.bytes, s.length);
    weft_gguf *gguf = weft_gguf_open(path, &error);
    ASSERT_MADE(gguf);
    const weft_gguf_info *info = weft_gguf_describe(gguf);
    /* Over the very file that is mapped, too. */
    ASSERT_OK(weft_gguf_write(path, info->metadata, info->tensors, &error));
    assert_file_is("same.gguf", &s);

    char data[68 + 64];
    memcpy(data, info->tensors.items[0].data, 68);
    memcpy(data + 68, info->tensors.items[2].data, 64);
    for (size_t piece = 1; piece < 2 * sizeof data; piece *= 4) {
        weft_gguf_writer *writer =
            weft_gguf_writer_new(scratch_path("steps.gguf"), info->metadata, info->tensors, &error);
        ASSERT_MADE(writer);
        for (size_t at = 0; at < sizeof data; at += piece)
            ASSERT_OK(weft_gguf_writer_append(writer, data + at, sizeof data - at < piece ? sizeof data - at : piece,
                                              &error));
        ASSERT_OK(weft_gguf_writer_finish(writer, &error));
        weft_gguf_writer_free(writer);
        assert_file_is("steps.gguf", &s);
    }
    weft_gguf_close(gguf);
}

TEST(any_alignment_long_names_scalars_and_column_major_data_survive)
{
    weft_error error;
    char name[5000] = "";
    memset(name, 'n', sizeof name - 1);
    weft_tensor turned = MATRIX(name);
    turned.column_major = true;
    weft_tensors tensors = WEFT_TENSORS({"none", WEFT_Q4_K, 2, {0, 256}, .data = NULL},
                                        {"scalar", WEFT_F32, .data = numbers + 5, .bytes = 4}, turned);
    for (uint32_t alignment = 1; alignment <= 1 << 18; alignment *= 8) {
        const char *path = scratch_path("aligned.gguf");
        weft_gguf_value value = WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, alignment);
        ASSERT_OK(weft_gguf_write(path, ENTRY("general.alignment", value), tensors, &error));
        weft_gguf *gguf = weft_gguf_open(path, &error);
        ASSERT_MADE(gguf);
        assert_int_equal(weft_gguf_describe(gguf)->data_offset % alignment, 0);
        const weft_tensor *scalar = weft_gguf_find_tensor(gguf, "scalar");
        const weft_tensor *matrix = weft_gguf_find_tensor(gguf, name);
        REQUIRE(scalar && scalar->rank == 0 && matrix);
        assert_int_equal((char *)matrix->data - (char *)scalar->data, alignment < 4 ? 4 : alignment);
        assert_memory_equal(scalar->data, numbers + 5, 4);
        assert_memory_equal(matrix->data, ((float[]){1, 3, 5, 2, 4, 6}), sizeof numbers);
        weft_gguf_close(gguf);
    }
}

static void assert_refused(weft_gguf_metadata metadata, weft_tensors tensors, const char *words)
{
    weft_error error;
    const char *path = scratch_write_text("kept.gguf", "old");
    ASSERT_FAILS(weft_gguf_write(path, metadata, tensors, &error), WEFT_INVALID, words);
    ASSERT_ERROR(WEFT_INVALID, "kept.gguf: ");
    assert_file_is("kept.gguf", &(sample){3, "old"});
}

TEST(what_could_not_be_read_is_not_written)
{
    weft_gguf_value text = WEFT_GGUF_TEXT("text", 4);
    weft_gguf_value endless = WEFT_GGUF_ITEMS(WEFT_GGUF_ARRAY, &endless, 1);
    assert_refused((weft_gguf_metadata){(weft_gguf_entry[]){{"k", text}, {"k", text}}, 2}, WEFT_NO_TENSORS, "twice");
    assert_refused(ENTRY(NULL, text), WEFT_NO_TENSORS, "key 1 has no name");
    assert_refused(ENTRY("k", endless), WEFT_NO_TENSORS, "key 'k': arrays nest");
    assert_refused(ENTRY("k", WEFT_GGUF_ITEMS(WEFT_GGUF_ARRAY, &text, 1)), WEFT_NO_TENSORS, "in no array");
    assert_refused(ENTRY("k", WEFT_GGUF_ITEMS(13, numbers, 1)), WEFT_NO_TENSORS, "unknown value type 13");
    assert_refused(ENTRY("k", WEFT_GGUF_ITEMS(WEFT_GGUF_U8, NULL, 1)), WEFT_NO_TENSORS, "NULL");
    assert_refused(ENTRY("k", WEFT_GGUF_TEXT("", SIZE_MAX)), WEFT_NO_TENSORS, "limit of 256 MiB");
    assert_refused(ENTRY("general.alignment", text), WEFT_NO_TENSORS, "not a u32");
    assert_refused(NO_METADATA, WEFT_TENSORS(MATRIX("w"), MATRIX("w")), "tensor 'w' appears twice");
    assert_refused(ENTRY("general.alignment", WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, 1U << 31)), WEFT_NO_TENSORS,
                   "limit of 16 MiB");
    assert_refused(ENTRY("k", WEFT_GGUF_ITEMS(WEFT_GGUF_F64, numbers, SIZE_MAX / 4)), WEFT_NO_TENSORS,
                   "items are over the limit");
    weft_tensor vast = {"a", WEFT_F32, 1, {INT64_C(1) << 60}, .data = NULL}, other = vast;
    other.name = "b";
    assert_refused(NO_METADATA, WEFT_TENSORS(vast, other), "tensor 'b': the file's size overflows");
    assert_refused(NO_METADATA, (weft_tensors){NULL, 1}, "has a count, but is NULL");
    assert_refused(NO_METADATA, (weft_tensors){(weft_tensor[]){MATRIX("w")}, (1 << 20) + 1},
                   "over the limit of 1048576");
    assert_refused(NO_METADATA, WEFT_TENSORS(MATRIX("")), "tensor 1 has no name");
    assert_refused(NO_METADATA, WEFT_TENSORS({"w", WEFT_Q8_0, 1, {5}, .data = numbers}), "tensor 'w': rows of 5");
    assert_refused(NO_METADATA, WEFT_TENSORS({"w", WEFT_F32, 1, {7}, numbers, .bytes = 24}), "calls for 28");
}

TEST(a_writer_given_too_few_or_too_many_bytes_leaves_no_file)
{
    weft_error error;
    scratch_folder("steps");
    weft_tensors tensors = WEFT_TENSORS(MATRIX("w"));
    weft_gguf_writer *writer = weft_gguf_writer_new(scratch_path("steps/out.gguf"), NO_METADATA, tensors, &error);
    ASSERT_MADE(writer);
    ASSERT_OK(weft_gguf_writer_append(writer, numbers, 20, &error));
    ASSERT_FAILS(weft_gguf_writer_finish(writer, &error), WEFT_INVALID, "given 20 of its 24 bytes");
    ASSERT_FAILS(weft_gguf_writer_append(writer, numbers, 5, &error), WEFT_INVALID, "more bytes");
    ASSERT_FAILS(weft_gguf_writer_finish(writer, &error), WEFT_INVALID, "more bytes");
    weft_gguf_writer_free(writer);
    writer = weft_gguf_writer_new(scratch_path("steps/out.gguf"), NO_METADATA, tensors, &error);
    ASSERT_FAILS(weft_gguf_writer_append(writer, NULL, 4, &error), WEFT_INVALID, "is NULL");
    ASSERT_OK(weft_gguf_writer_append(writer, numbers, 24, &error));
    ASSERT_FAILS(weft_gguf_writer_finish(writer, &error), WEFT_INVALID, "is NULL");
    weft_gguf_writer_free(writer);
    assert_int_equal(scratch_count("steps"), 0);
}

static weft_status write_turned(const void *path, weft_error *error)
{
    weft_tensor turned = MATRIX("w");
    turned.column_major = true;
    return weft_gguf_write(path, ENTRY("k", WEFT_GGUF_TEXT("text", 4)), WEFT_TENSORS(turned), error);
}

TEST(lack_of_room_or_memory_leaves_no_file)
{
    weft_error error;
    scratch_folder("lack");
    const char *path = scratch_path("lack/out.gguf");
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max}), 0);
    weft_status status = write_turned(path, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    ASSERT_FAILS(status, WEFT_IO, "out.gguf: cannot write");
    assert_int_equal(scratch_count("lack"), 0);
    fail_each_allocation_saying(write_turned, path, "out.gguf: ");
    assert_int_equal(scratch_count("lack"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_read_is_written_again_byte_for_byte),
        cmocka_unit_test(any_alignment_long_names_scalars_and_column_major_data_survive),
        cmocka_unit_test(what_could_not_be_read_is_not_written),
        cmocka_unit_test(a_writer_given_too_few_or_too_many_bytes_leaves_no_file),
        cmocka_unit_test(lack_of_room_or_memory_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
