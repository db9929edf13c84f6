/* npy headers as other programs spell them, and writing. tests/reference tries every dtype against NumPy. */
#include "format/samples.h"

#include <weft/npy.h>

#include <stdio.h>

static float numbers[6] = {1, 2, 3, 4, 5, 6};

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

static void assert_is_matrix(weft_npy *npy, const float expected[6])
{
    const weft_tensor *tensor = weft_npy_tensor(npy);
    REQUIRE(tensor->type == WEFT_F32 && tensor->rank == 2 && tensor->shape[0] == 2 && tensor->shape[1] == 3);
    REQUIRE(!tensor->column_major && (uintptr_t)tensor->data % sizeof(float) == 0);
    assert_memory_equal(tensor->data, expected, sizeof numbers);
    weft_npy_close(npy);
}

TEST(headers_may_be_spelled_and_padded_in_any_way)
{
    static const char *const headers[] = {
        HEADER("'<f4'", "(2, 3)"),
        HEADER("'=f4'", "(2, 3)") "\n",
        HEADER("'f4'", "(2L, 3L)") " \r\n",
        "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"<f4\"}",
        " { 'descr' : '<f4' ,\n\t'fortran_order' : False , 'shape' : ( 2 , 3 ) }",
    };
    weft_error error;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        sample s = npy_sample(headers[i], numbers, sizeof numbers);
        weft_npy *npy = weft_npy_open(scratch_write("spelled.npy", s.bytes, s.length), &error);
        ASSERT_MADE(npy);
        assert_is_matrix(npy, numbers);
    }
}

TEST(narrow_integers_keep_their_sign_in_either_byte_order)
{
    static const struct {
        const char *descr;
        int32_t value;
    } cases[] = {{"|b1", 1}, {"|i1", -2}, {"|u1", 254}, {"<i2", 0x1fe}, {">i2", -0x1ff}, {">u2", 0xfe01}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        weft_error error;
        char header[80];
        snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': False, 'shape': ()}", cases[i].descr);
        sample s = npy_sample(header, "\xfe\1", 2);
        weft_npy *npy = weft_npy_open_memory(s.bytes, s.length, NULL, &error);
        ASSERT_MADE(npy);
        REQUIRE(weft_npy_tensor(npy)->type == WEFT_I32 && *(int32_t *)weft_npy_tensor(npy)->data == cases[i].value);
        weft_npy_close(npy);
    }
}

TEST(what_cannot_be_read_is_named)
{
    static const struct {
        const char *header;
        weft_status status;
        const char *words;
    } cases[] = {
        {HEADER("'<c8'", "(1,)"), WEFT_UNSUPPORTED, "dtype '<c8'"},
        {HEADER("'|O'", "(1,)"), WEFT_UNSUPPORTED, "dtype '|O'"},
        {HEADER("[('x', '<f4')]", "(1,)"), WEFT_UNSUPPORTED, "structured"},
        {HEADER("'<f4'", "(1, 1, 1, 1, 1, 1, 1)"), WEFT_UNSUPPORTED, "7 axes"},
        {HEADER("'<u8'", "(2,)"), WEFT_UNSUPPORTED, "element 1 is too large for I64"},
        {HEADER("'<f8'", "(2,)"), WEFT_UNSUPPORTED, "element 1 is too large for F32"},
        {HEADER("'|b1'", "(1000000000000,)"), WEFT_CORRUPT, "calls for 1000000000000 bytes, and it has 16"},
        {HEADER("'<f4'", "(4294967296, 4294967296)"), WEFT_CORRUPT, "overflows"},
        {HEADER("'<f4'", "(99999999999999999999,)"), WEFT_CORRUPT, "malformed"},
        {HEADER("'<f4'", "(-1,)"), WEFT_CORRUPT, "malformed at its character 52"},
        {HEADER("'<f4'", "(1 1)"), WEFT_CORRUPT, "malformed"},
        {HEADER("'<f4'", "(1,)") "x", WEFT_CORRUPT, "malformed"},
        {"{'descr': '<f4', 'fortran_order': False}", WEFT_CORRUPT, "lacks 'shape'"},
        {"{'descr': '<f4', 'shape': ()}", WEFT_CORRUPT, "lacks 'fortran_order'"},
    };
    static const double values[] = {1, -1e300};
    weft_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sample s = npy_sample(cases[i].header, values, sizeof values);
        ASSERT_FAILS(try_npy(&s, &error), cases[i].status, cases[i].words);
        s.bytes[6] = 4;
        ASSERT_FAILS(try_npy(&s, &error), WEFT_UNSUPPORTED, "version 4.0");
    }
    static const char long_header[2 << 20] = "\x93NUMPY\2\0\1\0\x10";
    assert_null(weft_npy_open_memory(long_header, sizeof long_header, "sample", &error));
    ASSERT_ERROR(WEFT_CORRUPT, "over the limit of 1 MiB");
}

static weft_status write_turned(const void *path, weft_error *error)
{
    weft_tensor turned = {NULL, WEFT_F32, 2, {2, 3}, numbers, sizeof numbers, .column_major = true};
    return weft_npy_write(path, &turned, error);
}

TEST(a_column_major_tensor_is_written_by_rows_or_not_at_all)
{
    weft_error error;
    scratch_folder("turned");
    const char *path = scratch_path("turned/out.npy");
    ASSERT_FAILS(weft_npy_write(path, &(weft_tensor){NULL, WEFT_F32, 1, {7}, numbers, .bytes = 24}, &error),
                 WEFT_INVALID, "calls for 28");
    assert_int_equal(scratch_count("turned"), 0);
    fail_each_allocation_saying(write_turned, path, "out.npy: ");
    weft_npy *npy = weft_npy_open(path, &error);
    ASSERT_MADE(npy);
    assert_true(weft_npy_tensor(npy)->mapped);
    assert_is_matrix(npy, (float[]){1, 3, 5, 2, 4, 6});
}

TEST(a_writer_takes_exactly_the_arrays_bytes)
{
    weft_error error;
    scratch_folder("steps");
    const char *path = scratch_path("steps/out.npy");
    assert_null(weft_npy_writer_new(path, &(weft_tensor){.type = WEFT_BF16}, &error));
    ASSERT_ERROR(WEFT_INVALID, "NumPy has no type BF16");
    for (size_t extra = 2; extra-- > 0;) {
        assert_int_equal(scratch_count("steps"), 0);
        weft_npy_writer *writer = weft_npy_writer_new(path, &(weft_tensor){.rank = 2, .shape = {2, 3}}, &error);
        ASSERT_MADE(writer);
        ASSERT_OK(weft_npy_writer_append(writer, numbers, 20, &error));
        ASSERT_FAILS(weft_npy_writer_finish(writer, &error), WEFT_INVALID, "20 bytes were given for an array of 24");
        assert_int_equal(weft_npy_writer_append(writer, numbers + 5 - extra, 4 + extra, &error),
                         extra ? WEFT_INVALID : WEFT_OK);
        assert_int_equal(weft_npy_writer_finish(writer, &error), extra ? WEFT_INVALID : WEFT_OK);
        weft_npy_writer_free(writer);
    }
    weft_npy *npy = weft_npy_open(path, &error);
    ASSERT_MADE(npy);
    assert_is_matrix(npy, numbers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_may_be_spelled_and_padded_in_any_way),
        cmocka_unit_test(narrow_integers_keep_their_sign_in_either_byte_order),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(a_column_major_tensor_is_written_by_rows_or_not_at_all),
        cmocka_unit_test(a_writer_takes_exactly_the_arrays_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
