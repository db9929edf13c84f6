/* The smallest work that writes and reads a file. The failures must reach its calls, and what it holds must show. */
#include "faults/calls.h"
#include "support/scratch.h"

#include <weft/npy.h>
#include <weft/weft.h>

#include <sys/stat.h>
#include <unistd.h>

static const char *last_failure;

static weft_status write_and_read(const void *path, weft_error *error)
{
    float numbers[] = {1, 2, 3};
    weft_status status = weft_npy_write(path, &(weft_tensor){NULL, WEFT_F32, 1, {3}, numbers, .bytes = 12}, error);
    weft_npy *file = status == WEFT_OK ? weft_npy_open(path, error) : NULL;
    if (file) assert_memory_equal(weft_npy_tensor(file)->data, numbers, sizeof numbers);
    else last_failure = failed_call();
    weft_npy_close(file);
    return file ? WEFT_OK : error->code;
}

TEST(failures_reach_the_library_from_its_first_call_to_its_last)
{
    long errors = fail_each_call(write_and_read, scratch_path("a.npy"));
    assert_true(errors >= 8);
    assert_string_equal(last_failure, "mmap");
    assert_true(fail_calls_from_each(write_and_read, scratch_path("a.npy")) > errors);
}

static weft_status write_through_link(const void *link, weft_error *error)
{
    struct stat facts;
    weft_status status = write_and_read(link, error);
    REQUIRE(lstat(link, &facts) == 0 && S_ISLNK(facts.st_mode));
    return status;
}

TEST(no_failure_lets_a_write_replace_the_link_that_it_goes_through)
{
    REQUIRE(symlink("target.npy", scratch_path("link.npy")) == 0);
    fail_each_call(write_through_link, scratch_path("link.npy"));
}

TEST(an_open_file_is_seen_to_be_held)
{
    weft_error error;
    const char *path = scratch_path("b.npy");
    ASSERT_OK(write_and_read(path, &error));
    holdings before = count_holdings();
    weft_npy *file = weft_npy_open(path, &error);
    holdings during = count_holdings();
    weft_npy_close(file);
    assert_int_equal(during.descriptors, before.descriptors + 1);
    assert_int_equal(during.mapped_pages, before.mapped_pages + 1);
    assert_int_equal(count_holdings().mapped_pages, before.mapped_pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_reach_the_library_from_its_first_call_to_its_last),
        cmocka_unit_test(no_failure_lets_a_write_replace_the_link_that_it_goes_through),
        cmocka_unit_test(an_open_file_is_seen_to_be_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
