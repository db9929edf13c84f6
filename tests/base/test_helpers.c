/* Error messages, options and maps. */
#include "base/error.h"
#include "base/map.h"
#include "support/allocations.h"

TEST(a_message_is_one_line_of_valid_utf8)
{
    static const char *const cases[][2] = {
        {"\xc2\xa0\xe7\xb3\xb8\xf4\x8f\xbf\xbf~", "\xc2\xa0\xe7\xb3\xb8\xf4\x8f\xbf\xbf~"},
        {"\n\x1b\x7f\xc2\x85", "\\x0a\\x1b\\x7f\\xc2\\x85"},
        {"\xe2\x80\xa8\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xa8\\xe2\\x80\\xae\\xe2\\x80\\xac"},
        {"\xff\x80 \xe7\xb3", "\\xff\\x80 \\xe7\\xb3"},
        {"\xc0\xaf\xe0\x9f\xbf", "\\xc0\\xaf\\xe0\\x9f\\xbf"},
        {"\xed\xa0\x80\xf4\x90\x80\x80", "\\xed\\xa0\\x80\\xf4\\x90\\x80\\x80"},
    };
    weft_error error;
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        weft_fail(&error, WEFT_CORRUPT, "%s", cases[i][0]);
        assert_string_equal(error.message, cases[i][1]);
    }
}

TEST(a_long_message_keeps_its_start_and_its_cause)
{
    weft_error error;
    weft_fail(&error, WEFT_CORRUPT, "the cause");
    assert_int_equal(weft_prefix_error(&error, WEFT_CORRUPT, "file%3000d", 1), WEFT_CORRUPT);
    assert_memory_equal(error.message, "file", 4);
    assert_string_equal(error.message + strlen(error.message) - 11, ": the cause");
}

TEST(options_may_come_from_an_older_or_a_newer_header)
{
    weft_error error;
    size_t full[3];
    ASSERT_OK(weft_read_options(full, sizeof full, (size_t[]){2 * sizeof(size_t), 5}, &error));
    REQUIRE(full[1] == 5 && full[2] == 0);
    size_t newer[4] = {sizeof newer, 5, 6, 0};
    ASSERT_OK(weft_read_options(full, sizeof full, newer, &error));
    assert_int_equal(full[2], 6);
    newer[3] = 1;
    ASSERT_FAILS(weft_read_options(full, sizeof full, newer, &error), WEFT_UNSUPPORTED, "option");
    ASSERT_FAILS(weft_read_options(full, sizeof full, (size_t[]){0}, &error), WEFT_INVALID, "size");
}

/* Key i is i zero bytes, so keys differ only in length. A put that fails must lose none of the earlier ones. */
static weft_status fill_map(weft_error *error)
{
    static const char zeros[300];
    weft_map map = {0};
    weft_status status = WEFT_OK;
    uint32_t count = 0;
    while (count < sizeof zeros && (status = weft_map_put(&map, zeros, count, 2 * count, error)) == WEFT_OK) count++;
    for (uint32_t i = 0; i <= sizeof zeros; i++)
        assert_int_equal(weft_map_get(&map, zeros, i), i < count ? 2 * i : WEFT_MAP_ABSENT);
    weft_map_clear(&map);
    return status;
}

TEST(a_map_keeps_its_keys_as_it_grows_or_fails_to)
{
    fail_each_allocation(fill_map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_one_line_of_valid_utf8),
        cmocka_unit_test(a_long_message_keeps_its_start_and_its_cause),
        cmocka_unit_test(options_may_come_from_an_older_or_a_newer_header),
        cmocka_unit_test(a_map_keeps_its_keys_as_it_grows_or_fails_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
