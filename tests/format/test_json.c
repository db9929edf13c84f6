/* JSON as people and Python save it. */
#include "base/json/read.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/test.h"

#include <errno.h>
#include <float.h>

static json_t *read_bytes(const void *data, size_t bytes)
{
    weft_error error;
    json_t *object = NULL;
    ASSERT_OK(weft_json_read_file(scratch_write("config.json", data, bytes), &object, &error));
    return object;
}

static json_t *read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

TEST(byte_order_marks_and_line_ends_change_nothing)
{
    json_t *clean = read_text("{\"\xc3\xa9\":1}");
    json_t *forms[] = {
        read_text("\xef\xbb\xbf\r\n{\r\n\t\"\xc3\xa9\" : 1\r\n}\r\n"),
        read_bytes("\xff\xfe{\0\"\0\xe9\0\"\0:\0\x31\0}\0", 16),
        read_text("{\"\\u00e9\":0,\"\\u00e9\":1}"),
    };
    for (size_t i = 0; i < 3; i++) {
        assert_true(json_equal(forms[i], clean));
        json_decref(forms[i]);
    }
    json_decref(clean);
}

TEST(pythons_numbers_are_read_and_strings_are_left_alone)
{
    json_t *object = read_text("{\"a\":[NaN,Infinity,-Infinity,1000000000000000019884624838656,9223372036854775807,"
                               "-9223372036854775808,9223372036854775808,1e+2],\"NaN\":\"\\\\\",\"s\":\"\\\" NaN\"}");
    json_t *expected = json_pack("{s:[nfffIIff],s:s,s:s}", "a", DBL_MAX, -DBL_MAX, 1e30, (json_int_t)INT64_MAX,
                                 (json_int_t)INT64_MIN, 0x1p63, 100.0, "NaN", "\\", "s", "\" NaN");
    assert_true(json_equal(object, expected));
    json_decref(expected);
    json_decref(object);
}

static const char with_zeros[] = "{\"m\":[{\"x\":0,\"\\u0000\" :1,\"a\\u0000b\":\"\\u0000\",\"\\\\u0000\":3}]}";

TEST(keys_may_hold_zero_bytes_and_keep_their_order)
{
    json_t *object = read_text(with_zeros);
    json_t *vocabulary = json_array_get(json_object_get(object, "m"), 0);
    assert_int_equal(json_integer_value(json_object_getn(vocabulary, "\0", 1)), 1);
    assert_int_equal(json_string_length(json_object_getn(vocabulary, "a\0b", 3)), 1);
    assert_int_equal(json_integer_value(json_object_get(vocabulary, "\\u0000")), 3);
    assert_int_equal(
        json_integer_value(json_object_iter_value(json_object_iter_next(vocabulary, json_object_iter(vocabulary)))), 1);
    json_decref(object);
}

static weft_status try_json(const void *path, weft_error *error)
{
    json_t *object = NULL;
    weft_status status = weft_json_read_file(path, &object, error);
    assert_int_equal(object != NULL, status == WEFT_OK);
    json_decref(object);
    return status;
}

TEST(errors_name_the_file_and_the_place_or_what_it_is)
{
    static const char *const cases[][2] = {
        {"", "bad.json: not JSON: it is empty"},
        {"version https://git-lfs.github.com/spec/v1\n", "bad.json: not JSON: it is a Git LFS pointer"},
        {"<!doctype html>", "bad.json: not JSON: it is an HTML page"},
        {"{\"a\":NaN,\n\"b\":1,\n}", "bad.json: bad JSON at line 3"},
        {"{\"a\":\"\1\"}", "bad.json: bad JSON at line 1"},
        {"{\"a\":NaNs}", "bad JSON"},
        {"[1]", "an array, where an object should be"},
        {"{\"\\uFdD0\":1,\"\\u0000\":2}", "NUL byte in object key"},
    };
    weft_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(try_json(scratch_write_text("bad.json", cases[i][0]), &error), WEFT_CORRUPT, cases[i][1]);
    for (size_t length = 1; length < strlen(with_zeros); length++)
        ASSERT_FAILS(try_json(scratch_write("cut.json", with_zeros, length), &error), WEFT_CORRUPT, "cut.json: ");
    ASSERT_FAILS(try_json(scratch_path("absent.json"), &error), WEFT_NOT_FOUND, "absent.json");
}

TEST(lack_of_memory_is_an_error)
{
    fail_each_allocation_saying(try_json, scratch_write_text("zeros.json", with_zeros), "zeros.json: out of memory");
}

TEST(an_array_is_read_where_one_is_asked_for)
{
    weft_error error;
    json_t *array = NULL;
    ASSERT_OK(weft_json_read_any("\xef\xbb\xbf[NaN, 2]", 11, &array, &error));
    assert_int_equal(json_integer_value(json_array_get(array, 1)), 2);
    json_decref(array);
}

static long made, failing, held;

static void *allocate_or_fail(size_t bytes)
{
    if (++made == failing) {
        errno = ENOMEM;
        return NULL;
    }
    held++;
    return malloc(bytes);
}

static void release(void *memory)
{
    held--;
    free(memory);
}

/* Its tokens are short. For long ones, test_limits.c caps the memory itself. */
TEST(lack_of_memory_within_jansson_is_not_called_bad_json)
{
    const char *path = scratch_write_text("short.json", "{\"a\":[{\"\\u0000\":\"b\"},1.5,NaN]}");
    json_set_alloc_funcs(allocate_or_fail, release);
    for (failing = 1; failing == 1 || made >= failing - 1; failing++) {
        weft_error error;
        made = 0;
        if (try_json(path, &error) != WEFT_OK) ASSERT_ERROR(WEFT_NO_MEMORY, "short.json: out of memory");
        assert_int_equal(held, 0);
    }
    json_set_alloc_funcs(malloc, free);
    REQUIRE(failing > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_order_marks_and_line_ends_change_nothing),
        cmocka_unit_test(pythons_numbers_are_read_and_strings_are_left_alone),
        cmocka_unit_test(keys_may_hold_zero_bytes_and_keep_their_order),
        cmocka_unit_test(errors_name_the_file_and_the_place_or_what_it_is),
        cmocka_unit_test(lack_of_memory_is_an_error),
        cmocka_unit_test(an_array_is_read_where_one_is_asked_for),
        cmocka_unit_test(lack_of_memory_within_jansson_is_not_called_bad_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
