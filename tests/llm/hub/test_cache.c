/* Where the cache lies, how it is laid out, and how it serves when the hub does not. */
#include "mock_hub.h"

#include "base/memory.h"
#include "support/allocations.h"

#include <stdio.h>
#include <unistd.h>

#define NEWER "fedcba9876543210fedcba9876543210fedcba98"

static weft_error error;

static void assert_main_is(char *commit)
{
    assert_holds(REPOSITORY "/refs/main", &(mock_file){.content = commit, .bytes = strlen(commit)});
}

TEST(a_snapshot_links_to_blobs_by_relative_paths)
{
    const mock_file *file = add_weights("a/b/m.gguf", 100);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    char target[PATH_MAX] = "", expected[PATH_MAX];
    REQUIRE(readlink(SNAPSHOT "/a/b/m.gguf", target, sizeof target - 1) > 0);
    snprintf(expected, sizeof expected, "../../../../blobs/%s", file->hash);
    assert_string_equal(target, expected);
    assert_main_is(COMMIT);
}

TEST(each_variable_for_the_cache_outranks_the_one_before)
{
    add_weights("m.gguf", 100);
    unsetenv("HF_HOME");
    const char *cases[][3] = {
        {"HF_HUB_CACHE", "", ".cache/huggingface/hub/models--"},
        {"XDG_CACHE_HOME", "~/xdg", "xdg/huggingface/hub/models--"},
        {"HF_HOME", "~", "hub/models--"},
        {"HUGGINGFACE_HUB_CACHE", "~/old", "old/models--"},
        {"HF_HUB_CACHE", "~/new", "new/models--"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        const char *path = resolve(MODEL, NULL, &error);
        ASSERT_MADE(path);
        assert_memory_equal(path, cases[i][2], strlen(cases[i][2]));
    }
}

TEST(a_cache_that_cannot_be_made_is_named)
{
    add_weights("m.gguf", 100);
    write_file("hub", "", 0);
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "/hub/.locks");
}

TEST(a_plain_file_in_a_snapshot_serves_and_no_lock_is_taken)
{
    const mock_file *file = add_weights("m.gguf", 100);
    write_file(SNAPSHOT "/m.gguf", file->content, file->bytes);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    assert_string_equal(files_under("hub"),
                        "models--owner--model/refs/main models--owner--model/snapshots/" COMMIT "/m.gguf");
}

TEST(a_blob_that_was_cut_short_is_fetched_again)
{
    const mock_file *file = add_weights("m.gguf", 100);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    REQUIRE(truncate(blob_path(file, ""), 50) == 0);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    assert_holds(SNAPSHOT "/m.gguf", file);
}

TEST(a_new_commit_reuses_the_blobs_that_did_not_change)
{
    add_weights("m.gguf", 100);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    hub.commit = NEWER;
    assert_string_equal(resolve(MODEL, NULL, &error), REPOSITORY "/snapshots/" NEWER "/m.gguf");
    assert_int_equal(hub.downloads, 1);
    assert_main_is(NEWER);
    mock_stop(&hub);
    assert_string_equal(resolve(MODEL, NULL, &error), REPOSITORY "/snapshots/" NEWER "/m.gguf");
}

TEST(offline_an_older_snapshot_serves_where_the_newest_is_partial)
{
    add_text("config.json", "{}");
    add_text("tokenizer.json", "{ }");
    add_weights("model.safetensors", 100);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    hub.commit = NEWER;
    ASSERT_MADE(resolve(MODEL, WEFT_OPTIONS(weft_hub_options, .tokenizer_only = true), &error));
    size_t requests = hub.requests;
    setenv("HF_HUB_OFFLINE", "True", 1);
    assert_string_equal(resolve(MODEL, NULL, &error), SNAPSHOT);
    assert_int_equal(hub.requests, requests);
}

TEST(offline_a_miss_says_what_the_cache_has)
{
    add_weights("m-Q8_0.gguf", 100);
    add_weights("m-Q4_0.gguf", 100);
    setenv("HF_HUB_OFFLINE", "1", 1);
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "HF_HUB_OFFLINE is set");
    assert_int_equal(hub.requests, 0);

    setenv("HF_HUB_OFFLINE", "0", 1);
    ASSERT_MADE(resolve(MODEL ":Q8_0", NULL, &error));
    setenv("HF_HUB_OFFLINE", "1", 1);
    assert_null(resolve(MODEL ":Q4_0", NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "QUANT may be Q8_0");
}

TEST(the_cache_serves_at_the_first_fault_of_the_hub)
{
    add_weights("m.gguf", 100);
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    setenv("HF_HUB_ETAG_TIMEOUT", "0.5", 1);
    const char *replies[] = {"HTTP/1.1 503 Busy\r\n\r\n", "HTTP/1.1 401 No\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n<html>",
                             ""};
    for (size_t i = 0; i <= WEFT_COUNT(replies); i++) {
        if (i < WEFT_COUNT(replies)) hub.api_reply = replies[i];
        else mock_stop(&hub);
        warnings[0] = 0;
        error = (weft_error){0};
        assert_string_equal(resolve(MODEL, NULL, &error), SNAPSHOT "/m.gguf");
        assert_string_equal(error.message, "");
        assert_non_null(strstr(warnings, "using the copy in the cache"));
        assert_null(strstr(warnings, "trying again"));
    }
}

static weft_status resolve_folder(weft_error *cause)
{
    const char *path = resolve(MODEL, NULL, cause);
    if (path) assert_string_equal(path, SNAPSHOT);
    return path ? WEFT_OK : cause->code;
}

TEST(each_allocation_may_fail)
{
    add_text("config.json", "{}");
    add_text("model.safetensors.index.json", "{\"weight_map\": {\"x\": \"a.safetensors\"}}");
    add_weights("a.safetensors", 100);
    add_weights("m-Q8_0.gguf", 100);
    fail_each_allocation(resolve_folder);
    assert_int_equal(hub.downloads, 3);
    assert_main_is(COMMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(a_snapshot_links_to_blobs_by_relative_paths),
        HUB_TEST(each_variable_for_the_cache_outranks_the_one_before),
        HUB_TEST(a_cache_that_cannot_be_made_is_named),
        HUB_TEST(a_plain_file_in_a_snapshot_serves_and_no_lock_is_taken),
        HUB_TEST(a_blob_that_was_cut_short_is_fetched_again),
        HUB_TEST(a_new_commit_reuses_the_blobs_that_did_not_change),
        HUB_TEST(offline_an_older_snapshot_serves_where_the_newest_is_partial),
        HUB_TEST(offline_a_miss_says_what_the_cache_has),
        HUB_TEST(the_cache_serves_at_the_first_fault_of_the_hub),
        HUB_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
