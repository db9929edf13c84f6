/* Cursors, mappings and text. */
#include "base/cursor.h"
#include "base/mapping.h"
#include "base/text.h"
#include "support/scratch.h"
#include "support/test.h"

#include <weft/runtime.h>

#include <sys/stat.h>

TEST(a_cursor_reads_little_endian_and_stays_out_once_it_runs_out)
{
    weft_cursor cursor = weft_cursor_over("\1\2\3\4\5\6\7\x88\x09\x0a\x0b\xcc!!", 14);
    assert_int_equal(weft_cursor_u64(&cursor), 0x8807060504030201);
    assert_int_equal(weft_cursor_u32(&cursor), 0xcc0b0a09);
    assert_true(weft_cursor_holds(&cursor, 1, 2));
    assert_false(weft_cursor_holds(&cursor, UINT64_C(1) << 63, 2));
    assert_int_equal(weft_cursor_u32(&cursor), 0);
    assert_true(cursor.ran_out);
    assert_null(weft_cursor_take(&cursor, 1));
}

TEST(a_mapping_holds_the_file)
{
    weft_error error;
    weft_mapping mapping;
    ASSERT_OK(weft_mapping_open(&mapping, scratch_write_text("file", "woven"), &error));
    assert_int_equal(mapping.bytes, 5);
    assert_memory_equal(mapping.data, "woven", 5);
    weft_mapping_close(&mapping);
    ASSERT_OK(weft_mapping_open(&mapping, scratch_write_text("empty", ""), &error));
    assert_int_equal(mapping.bytes, 0);
    weft_mapping_close(&mapping);
}

TEST(what_is_no_file_is_refused_without_waiting)
{
    weft_error error;
    weft_mapping mapping;
    assert_int_equal(mkfifo(scratch_path("fifo"), 0600), 0);
    ASSERT_FAILS(weft_mapping_open(&mapping, scratch_path("fifo"), &error), WEFT_INVALID, "fifo: is a pipe");
    ASSERT_FAILS(weft_mapping_open(&mapping, scratch_folder("here"), &error), WEFT_INVALID, "here: is a directory");
    ASSERT_FAILS(weft_mapping_open(&mapping, "/dev/null", &error), WEFT_INVALID, "/dev/null: is a device");
    ASSERT_FAILS(weft_mapping_open(&mapping, scratch_path("gone"), &error), WEFT_NOT_FOUND, "gone: No such file");
    ASSERT_FAILS(weft_mapping_open(&mapping, NULL, &error), WEFT_INVALID, "empty");
}

TEST(marked_text_becomes_plain_utf8)
{
    static const char plain[] = "a\xe2\x82\xac\xf0\x9f\x98\x80";
    static const struct {
        const char *bytes;
        size_t length;
    } forms[] = {
        {plain, 8},
        {"\xef\xbb\xbf\x61\xe2\x82\xac\xf0\x9f\x98\x80", 11},
        {"\xff\xfe\x61\0\xac\x20\x3d\xd8\0\xde", 10},
        {"\xfe\xff\0\x61\x20\xac\xd8\x3d\xde\0", 10},
    };
    weft_error error;
    weft_decoded_text text;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        ASSERT_OK(weft_decode_text(forms[i].bytes, forms[i].length, &text, &error));
        assert_int_equal(text.length, 8);
        assert_memory_equal(text.bytes, plain, 8);
        weft_free(text.copy);
    }
    ASSERT_FAILS(weft_decode_text(forms[2].bytes, 9, &text, &error), WEFT_CORRUPT, "UTF-16");
    ASSERT_FAILS(weft_decode_text("\xff\xfe\0\xde\x61\0", 6, &text, &error), WEFT_CORRUPT, "UTF-16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_reads_little_endian_and_stays_out_once_it_runs_out),
        cmocka_unit_test(a_mapping_holds_the_file),
        cmocka_unit_test(what_is_no_file_is_refused_without_waiting),
        cmocka_unit_test(marked_text_becomes_plain_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
