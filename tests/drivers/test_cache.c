/* The cache of built programs, on a mock GPU that counts its builds. */
#include "fixtures.h"

#include "support/child.h"
#include "support/scratch.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static mock_opencl *mock;

static void use_cache(const char *folder)
{
    REQUIRE(setenv("XDG_CACHE_HOME", scratch_path(folder), 1) == 0);
}

/* Whether a program of one kernel had to be built from source. */
static bool is_built_anew(const char *name, const char *settings)
{
    mock->source_builds = 0;
    weft_device *device = open_opencl(name, settings);
    counter_free(counter_new(device, 1, 1));
    weft_device_release(device);
    assert_int_equal(mock->live_objects, 0);
    return mock->source_builds > 0;
}

static int builds_anew(long turn __attribute__((unused)))
{
    return is_built_anew("opencl:0", NULL);
}

/* It comes first, since a process lists its devices once. */
TEST(a_new_version_of_the_driver_builds_anew)
{
    const char *const versions[] = {"1", "1", "2", "1"};
    use_cache("versions");
    for (int i = 0; i < 4; i++) {
        mock->driver_version = versions[i];
        assert_int_equal(run_in_child(builds_anew, i), i % 2 == 0);
    }
}

TEST(each_device_and_group_size_is_built_once)
{
    use_cache("deep/in/new/folders");
    for (int round = 0; round < 2; round++) {
        assert_int_equal(is_built_anew("opencl:0", "group_size=8"), round == 0);
        assert_int_equal(is_built_anew("opencl:0", "group_size=16"), round == 0);
        assert_int_equal(is_built_anew("opencl:1", "group_size=16"), round == 0);
        assert_true(is_built_anew("opencl:1", "group_size=16,cache=0"));
        assert_true(is_built_anew("opencl:1", "group_size=8,cache=0"));
    }
    assert_int_equal(scratch_count("deep/in/new/folders/weft/opencl"), 3);
}

/* Starts a cache with one entry, and gives its name within the scratch folder. */
static const char *only_entry(const char *folder)
{
    static char name[PATH_MAX];
    use_cache(folder);
    assert_true(is_built_anew("opencl:0", NULL));
    snprintf(name, sizeof name, "%s/weft/opencl/*", folder);
    glob_t found;
    REQUIRE(glob(scratch_path(name), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(name, sizeof name, "%s/weft/opencl%s", folder, strrchr(found.gl_pathv[0], '/'));
    globfree(&found);
    return name;
}

TEST(a_damaged_entry_is_replaced)
{
    const char *entry = only_entry("damaged");
    size_t bytes = 0;
    char *good = scratch_read(entry, &bytes);
    for (size_t i = 0; i < bytes; i++) {
        scratch_write(entry, good, i);
        assert_true(is_built_anew("opencl:0", NULL));
        good[i] ^= 4;
        scratch_write(entry, good, bytes);
        good[i] ^= 4;
        assert_true(is_built_anew("opencl:0", NULL));
        assert_false(is_built_anew("opencl:0", NULL));
    }
    free(good);
}

TEST(a_runtime_may_refuse_to_take_or_give_a_binary)
{
    only_entry("refused");
    mock->failing_call = "clCreateProgramWithBinary";
    assert_true(is_built_anew("opencl:0", NULL));
    use_cache("withheld");
    mock->failing_call = "clGetProgramInfo";
    assert_true(is_built_anew("opencl:0", NULL));
    mock->failing_call = NULL;
    assert_int_equal(scratch_count("withheld/weft/opencl"), 0);
}

TEST(a_cache_that_cannot_be_written_is_done_without)
{
    const char *entry = only_entry("blocked");
    REQUIRE(unlink(scratch_path(entry)) == 0 && mkfifo(scratch_path(entry), 0600) == 0);
    assert_true(is_built_anew("opencl:0", NULL));
    scratch_write_text("file", "not a folder");
    use_cache("file");
    assert_true(is_built_anew("opencl:0", NULL) && is_built_anew("opencl:0", NULL));
    REQUIRE(unsetenv("XDG_CACHE_HOME") == 0 && unsetenv("HOME") == 0);
    assert_true(is_built_anew("opencl:0", NULL) && is_built_anew("opencl:0", NULL));
}

TEST(the_cache_is_under_home_unless_its_folder_is_absolute)
{
    REQUIRE(setenv("XDG_CACHE_HOME", "relative", 1) == 0 && setenv("HOME", scratch_folder("home"), 1) == 0);
    assert_true(is_built_anew("opencl:0", NULL));
    assert_int_equal(scratch_count("home/.cache/weft/opencl"), 1);
}

int main(void)
{
    mock = load_mock();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_version_of_the_driver_builds_anew),
        cmocka_unit_test(each_device_and_group_size_is_built_once),
        cmocka_unit_test(a_damaged_entry_is_replaced),
        cmocka_unit_test(a_runtime_may_refuse_to_take_or_give_a_binary),
        cmocka_unit_test(a_cache_that_cannot_be_written_is_done_without),
        cmocka_unit_test(the_cache_is_under_home_unless_its_folder_is_absolute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
