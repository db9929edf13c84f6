/* Each file call of a download fails in turn. The cache then holds no file that is wrong, and the next call mends it.
 */
#include "mock_hub.h"

/* It replaces the C library's functions, which the other programs of this folder must keep. */
#include "faults/calls.c" /* NOLINT(bugprone-suspicious-include) */

#include <ftw.h>
#include <sched.h>

static bool resumes;
static bool retries;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static weft_status resolve_and_check(weft_error *error)
{
    const char *path = resolve(MODEL, NULL, error);
    /* The server's end of a connection would pass for a leak. */
    while (hub.is_serving) sched_yield();
    if (path) assert_string_equal(path, SNAPSHOT);
    for (const mock_file *file = hub.files; file < hub.files + hub.file_count; file++) {
        char link[PATH_MAX];
        snprintf(link, sizeof link, SNAPSHOT "/%s", file->path);
        if (path || access(link, F_OK) == 0) assert_holds(link, file);
        if (access(blob_path(file, ""), F_OK) == 0) assert_holds(blob_path(file, ""), file);
    }
    return path ? WEFT_OK : error->code;
}

static weft_status download(const void *unused, weft_error *cause)
{
    (void)unused;
    weft_error error;
    nftw("hub", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    hub.downloads = 0;
    if (resumes) write_file(blob_path(&hub.files[0], ".incomplete"), hub.files[0].content, 40);
    weft_status status = resolve_and_check(cause);
    if (status != WEFT_OK && retries) ASSERT_OK(resolve_and_check(&error));
    return status;
}

static weft_status find_in_cache(const void *unused, weft_error *error)
{
    (void)unused;
    return resolve_and_check(error);
}

static void add_model(void)
{
    add_weights("a.safetensors", 100);
    add_text("config.json", "{}");
    add_text("model.safetensors.index.json", "{\"weight_map\": {\"x\": \"a.safetensors\"}}");
}

TEST(a_download_that_fails_at_any_call_is_mended_by_the_next)
{
    add_model();
    resumes = retries = true;
    assert_true(fail_each_call(download, NULL) > 0);
}

TEST(a_disk_that_fails_for_good_is_left_with_no_wrong_file)
{
    add_model();
    resumes = retries = false;
    assert_true(fail_calls_from_each(download, NULL) > 0);
}

TEST(any_call_may_fail_offline)
{
    weft_error error;
    add_model();
    ASSERT_OK(resolve_and_check(&error));
    setenv("HF_HUB_OFFLINE", "1", 1);
    assert_true(fail_each_call(find_in_cache, NULL) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(a_download_that_fails_at_any_call_is_mended_by_the_next),
        HUB_TEST(a_disk_that_fails_for_good_is_left_with_no_wrong_file),
        HUB_TEST(any_call_may_fail_offline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
