/* Reading GGUF files that were built byte by byte. */
#include "format/samples.h"

#include <unistd.h>

#define REQUIRED WEFT_GGUF_REQUIRED
#define OPTIONAL WEFT_GGUF_OPTIONAL

static weft_gguf *open_sample(sample s)
{
    weft_error error;
    weft_gguf *gguf = weft_gguf_open(scratch_write("model.gguf", s.bytes, s.length), &error);
    ASSERT_MADE(gguf);
    return gguf;
}

static void assert_corrupt(sample s, const char *words)
{
    weft_error error;
    ASSERT_FAILS(try_gguf(&s, &error), WEFT_CORRUPT, words);
}

/* Two F32 matrices, 'a' and 'b'. A sound pair has 2 rows of 8 each, at offsets 0 and 64. */
static sample pair(uint64_t count, uint64_t a_rows, uint64_t b_rows, uint64_t b_offset)
{
    sample s = gguf_start(count, 0);
    add_gguf_tensor(&s, "a", WEFT_F32, a_rows, 8, 0);
    add_gguf_tensor(&s, "b", WEFT_F32, b_rows, 8, b_offset);
    add_padding(&s, 32);
    add_data(&s, 128);
    return s;
}

static sample one_tensor(const char *name, uint32_t type, uint64_t rows, uint64_t columns, size_t data_bytes)
{
    sample s = gguf_start(1, 0);
    add_gguf_tensor(&s, name, type, rows, columns, 0);
    add_padding(&s, 32);
    add_data(&s, data_bytes);
    return s;
}

static sample one_key(const char *key, uint32_t type)
{
    sample s = gguf_start(0, 1);
    add_gguf_key(&s, key, type);
    return s;
}

TEST(a_tensor_is_read_from_the_file_that_was_opened)
{
    weft_error error;
    unsigned char bytes[64];
    sample s = pair(2, 2, 2, 64);
    for (size_t i = 0; i < 128; i++) s.bytes[s.length - 128 + i] = (unsigned char)i;
    weft_gguf *gguf = open_sample(s);
    REQUIRE(unlink(scratch_path("model.gguf")) == 0);
    weft_tensor tensor = *weft_gguf_find_tensor(gguf, "b");
    ASSERT_OK(weft_gguf_read_tensor(gguf, &tensor, 10, bytes, 54, &error));
    REQUIRE(bytes[0] == 74 && bytes[53] == 127);
    ASSERT_FAILS(weft_gguf_read_tensor(gguf, &tensor, 10, bytes, 55, &error), WEFT_INVALID, "past the end");
    tensor.data = bytes;
    ASSERT_FAILS(weft_gguf_read_tensor(gguf, &tensor, 0, bytes, 1, &error), WEFT_INVALID, "not mapped from this file");
    weft_gguf_close(gguf);
}

TEST(tensors_lie_in_the_mapping_with_axes_as_in_numpy)
{
    weft_error error;
    sample s = gguf_sample();
    s.bytes[4] = 2;
    weft_gguf *gguf = open_sample(s);
    assert_int_equal(weft_gguf_describe(gguf)->version, 2);
    weft_tensors tensors;
    ASSERT_OK(weft_gguf_tensors(gguf, &tensors, &error));
    assert_int_equal(tensors.count, 3);
    const weft_tensor *floats = &tensors.items[2];
    assert_ptr_equal(weft_gguf_find_tensor(gguf, "floats"), floats);
    REQUIRE(floats->mapped && floats->rank == 2 && floats->shape[0] == 2 && floats->shape[1] == 8);
    assert_memory_equal(floats->data, s.bytes + s.length - 64, 64);
    assert_int_equal(tensors.items[0].bytes, 68);
    assert_int_equal(tensors.items[1].bytes, 0);
    assert_null(weft_gguf_find_tensor(gguf, "float"));
    weft_gguf_close(gguf);
}

TEST(a_number_of_any_type_serves_if_its_value_survives)
{
    static const struct {
        const char *key;
        int64_t value;
    } whole[] = {{"u8", 255}, {"i8", -128},       {"u16", 65535}, {"i16", -2}, {"u32", UINT32_MAX},
                 {"i32", -3}, {"i64", INT64_MAX}, {"f64", 4096},  {"bool", 1}};
    weft_error error;
    weft_gguf *gguf = open_sample(gguf_sample());
    int64_t n = 0;
    double real = 0;
    for (size_t i = 0; i < sizeof whole / sizeof *whole; i++) {
        ASSERT_OK(weft_gguf_get_integer(gguf, whole[i].key, REQUIRED, INT64_MIN, INT64_MAX, &n, &error));
        assert_int_equal(n, whole[i].value);
        ASSERT_OK(weft_gguf_get_float(gguf, whole[i].key, REQUIRED, &real, &error));
        REQUIRE(real == (double)whole[i].value);
    }
    n = 7;
    ASSERT_FAILS(weft_gguf_get_integer(gguf, "f32", REQUIRED, 0, 9, &n, &error), WEFT_CORRUPT, "'f32' is 1.5");
    ASSERT_FAILS(weft_gguf_get_integer(gguf, "u64", OPTIONAL, INT64_MIN, INT64_MAX, &n, &error), WEFT_CORRUPT, "'u64'");
    ASSERT_FAILS(weft_gguf_get_integer(gguf, "u8", REQUIRED, 1, 254, &n, &error), WEFT_CORRUPT, "from 1 to 254");
    ASSERT_FAILS(weft_gguf_get_integer(gguf, "i16", REQUIRED, -1, 9, &n, &error), WEFT_CORRUPT, "is -2");
    assert_int_equal(n, 7);
    bool flag = false;
    ASSERT_OK(weft_gguf_get_flag(gguf, "bool", REQUIRED, &flag, &error));
    assert_true(flag);
    ASSERT_FAILS(weft_gguf_get_flag(gguf, "u8", REQUIRED, &flag, &error), WEFT_CORRUPT, "from 0 to 1");
    weft_gguf_close(gguf);
}

TEST(an_absent_key_keeps_its_default_or_is_named)
{
    weft_error error;
    weft_gguf *gguf = open_sample(gguf_sample());
    int64_t integer = 5;
    double real = 0.5;
    bool flag = true;
    const char *text = "default";
    ASSERT_OK(weft_gguf_get_integer(gguf, "absent", OPTIONAL, 0, 1, &integer, &error));
    ASSERT_OK(weft_gguf_get_float(gguf, "absent", OPTIONAL, &real, &error));
    ASSERT_OK(weft_gguf_get_flag(gguf, "absent", OPTIONAL, &flag, &error));
    ASSERT_OK(weft_gguf_get_string(gguf, "absent", OPTIONAL, &text, &error));
    REQUIRE(integer == 5 && real == 0.5 && flag && strcmp(text, "default") == 0);
    ASSERT_FAILS(weft_gguf_get_float(gguf, "absent", REQUIRED, &real, &error), WEFT_NOT_FOUND,
                 "model.gguf: the key 'absent' is missing");
    weft_gguf_close(gguf);
}

TEST(strings_and_arrays_are_handed_out_by_their_kind)
{
    weft_error error;
    weft_gguf *gguf = open_sample(gguf_sample());
    const char *text = "";
    ASSERT_OK(weft_gguf_get_string(gguf, "text", REQUIRED, &text, &error));
    assert_string_equal(text, "llama");
    const weft_gguf_string *words = NULL;
    size_t count = 0;
    ASSERT_OK(weft_gguf_get_strings(gguf, "words", REQUIRED, &words, &count, &error));
    REQUIRE(count == 3 && strcmp(words[0].text, "warp") == 0 && words[1].length == 0 && words[2].length == 3);
    assert_memory_equal(words[2].text, "\xff\0z", 4);
    ASSERT_OK(weft_gguf_get_strings(gguf, "none", REQUIRED, &words, &count, &error));
    assert_int_equal(count, 0);

    weft_gguf_value sizes;
    int64_t size = 0;
    ASSERT_OK(weft_gguf_get_numbers(gguf, "sizes", REQUIRED, &sizes, &error));
    REQUIRE(weft_gguf_integer_at(&sizes, 1, &size) && size == -1 && !weft_gguf_integer_at(&sizes, 2, &size));
    const weft_gguf_value *inner = weft_gguf_find(gguf, "nested")->items;
    REQUIRE(weft_gguf_integer_at(&inner[0], 0, &size) && size == 9);
    assert_string_equal(((const weft_gguf_string *)inner[1].items)->text, "inner");

    ASSERT_FAILS(weft_gguf_get_string(gguf, "u8", OPTIONAL, &text, &error), WEFT_CORRUPT,
                 "a string, but is of type u8");
    ASSERT_FAILS(weft_gguf_get_string(gguf, "none", REQUIRED, &text, &error), WEFT_CORRUPT, "an array of i32");
    ASSERT_FAILS(weft_gguf_get_numbers(gguf, "words", REQUIRED, &sizes, &error), WEFT_CORRUPT, "an array of string");
    ASSERT_FAILS(weft_gguf_get_strings(gguf, "text", REQUIRED, &words, &count, &error), WEFT_CORRUPT, "of type string");
    weft_gguf_close(gguf);
}

TEST(a_type_that_weft_lacks_opens_but_does_not_load)
{
    weft_error error;
    weft_tensors tensors;
    weft_gguf *gguf = open_sample(one_tensor("up", 17, 1, 256, 74));
    assert_int_equal(weft_gguf_find_tensor(gguf, "up")->bytes, 74);
    ASSERT_FAILS(weft_gguf_tensors(gguf, &tensors, &error), WEFT_UNSUPPORTED,
                 "model.gguf: tensor 'up' has type IQ2_XS");
    weft_gguf_close(gguf);
    gguf = open_sample(one_tensor("up", 999, 1, 256, 74));
    assert_null(weft_gguf_find_tensor(gguf, "up")->data);
    ASSERT_FAILS(weft_gguf_tensors(gguf, &tensors, &error), WEFT_UNSUPPORTED, "'up' has the unknown type 999");
    weft_gguf_close(gguf);
}

TEST(tensors_may_lie_in_any_order_with_extra_padding)
{
    sample s = gguf_start(2, 0);
    add_gguf_tensor(&s, "late", WEFT_F32, 1, 1, 384);
    add_gguf_tensor(&s, "early", WEFT_F32, 1, 1, 0);
    add_padding(&s, 128);
    add_number(&s, 11, 4);
    add_padding(&s, 512);
    add_number(&s, 22, 4);
    add_padding(&s, 4096);
    weft_gguf *gguf = open_sample(s);
    assert_int_equal(*(const int32_t *)weft_gguf_find_tensor(gguf, "early")->data, 11);
    assert_int_equal(*(const int32_t *)weft_gguf_find_tensor(gguf, "late")->data, 22);
    weft_gguf_close(gguf);
}

TEST(counts_shapes_and_offsets_must_agree)
{
    weft_gguf_close(open_sample(pair(2, 2, 2, 64)));
    assert_corrupt(pair(0, 2, 2, 64), "after the header belong to no tensor");
    assert_corrupt(pair(1, 2, 2, 64), "after tensor 'a' belong to no tensor");
    assert_corrupt(pair(3, 2, 2, 64), "tensor 3 of 3");
    assert_corrupt(pair(2, 1, 2, 64), "32 bytes after tensor 'a' belong to no tensor");
    assert_corrupt(pair(2, 2, 1, 64), "32 bytes after tensor 'b' belong to no tensor");
    assert_corrupt(pair(2, 3, 2, 64), "tensors 'a' and 'b' overlap");
    assert_corrupt(pair(2, 2, 2, 0), "tensors 'a' and 'b' overlap");
    assert_corrupt(pair(2, 2, 3, 64), "tensor 'b' needs 96 bytes at offset 64, but the data ends at 128");
    assert_corrupt(pair(2, 2, 2, UINT64_MAX - 31), "tensor 'b' needs 64 bytes");
    assert_corrupt(pair(2, 2, 2, 60), "tensor 'b': its offset 60 is no multiple of the alignment 32");
    assert_corrupt(pair(2, UINT64_MAX, 2, 64), "tensor 'a': axis 0 has the negative size");
    assert_corrupt(pair(2, UINT64_C(1) << 59, 2, 64), "tensor 'a': the shape's size overflows");
    assert_corrupt(one_tensor("w", 999, UINT64_C(1) << 40, UINT64_C(1) << 40, 0), "overflows");
    assert_corrupt(one_tensor("w", WEFT_Q4_K, 256, 32, 0), "rows of 32 elements are not whole Q4_K blocks");
    sample s = gguf_start(1, 0);
    add_gguf_key(&s, "w", 7);
    add_data(&s, 68);
    assert_corrupt(s, "tensor 'w': it has 7 axes");
}

TEST(names_must_be_distinct_and_whole)
{
    sample s = gguf_start(2, 0);
    for (int i = 0; i < 2; i++) add_gguf_tensor(&s, "two\nlines", WEFT_F32, 0, 0, 0);
    assert_corrupt(s, "tensor 'two\\x0alines': the name appears twice");
    s = gguf_start(0, 2);
    for (int i = 0; i < 2; i++) {
        add_gguf_key(&s, "key", WEFT_GGUF_U8);
        add_number(&s, 1, 1);
    }
    assert_corrupt(s, "key 'key': the name appears twice");
    s.bytes[33] = 0;
    assert_corrupt(s, "key 1 of 2: its name holds a zero byte");
    assert_corrupt(one_tensor("", WEFT_F32, 1, 1, 4), "tensor 1 of 1: its name is empty");
}

TEST(bad_versions_values_and_alignments_are_refused)
{
    weft_error error;
    sample s = gguf_sample();
    s.bytes[4] = 1;
    ASSERT_FAILS(try_gguf(&s, &error), WEFT_UNSUPPORTED, "version 1 is older");
    s.bytes[4] = 4;
    ASSERT_FAILS(try_gguf(&s, &error), WEFT_UNSUPPORTED, "version 4 is newer");
    assert_corrupt(one_key("key", 13), "key 'key': unknown value type 13");
    for (uint32_t alignment = 0; alignment <= 48; alignment += 24) {
        s = one_key("general.alignment", WEFT_GGUF_U32);
        add_number(&s, alignment, 4);
        assert_corrupt(s, "no power of two");
    }
    s = one_key("general.alignment", WEFT_GGUF_U8);
    add_number(&s, 32, 1);
    assert_corrupt(s, "general.alignment is not a u32");
}

TEST(arrays_nest_eight_deep)
{
    for (int depth = 8; depth <= 9; depth++) {
        sample s = one_key("deep", WEFT_GGUF_ARRAY);
        for (int level = 1; level < depth; level++) add_gguf_array(&s, WEFT_GGUF_ARRAY, 1);
        add_gguf_array(&s, WEFT_GGUF_U8, 0);
        if (depth == 8) weft_gguf_close(open_sample(s));
        else assert_corrupt(s, "nest more than 8 deep");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_is_read_from_the_file_that_was_opened),
        cmocka_unit_test(tensors_lie_in_the_mapping_with_axes_as_in_numpy),
        cmocka_unit_test(a_number_of_any_type_serves_if_its_value_survives),
        cmocka_unit_test(an_absent_key_keeps_its_default_or_is_named),
        cmocka_unit_test(strings_and_arrays_are_handed_out_by_their_kind),
        cmocka_unit_test(a_type_that_weft_lacks_opens_but_does_not_load),
        cmocka_unit_test(tensors_may_lie_in_any_order_with_extra_padding),
        cmocka_unit_test(counts_shapes_and_offsets_must_agree),
        cmocka_unit_test(names_must_be_distinct_and_whole),
        cmocka_unit_test(bad_versions_values_and_alignments_are_refused),
        cmocka_unit_test(arrays_nest_eight_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
