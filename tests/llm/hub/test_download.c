/* Downloads arrive whole or not at all, whatever the connection does. */
#include "mock_hub.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GGUF SNAPSHOT "/m.gguf"

static weft_error error;

typedef struct watcher {
    uint64_t stop_at; /* cancels once so many bytes are done */
    uint64_t done, total;
} watcher;

static bool watch(void *user, const char *what, uint64_t done, uint64_t total)
{
    watcher *w = user;
    if (total == 0) return true;
    assert_string_equal(what, "m.gguf");
    assert_in_range(done, w->done, total);
    assert_int_not_equal(access(GGUF, F_OK), 0);
    w->done = done;
    w->total = total;
    return done < w->stop_at;
}

#define WATCHED_BY(w) WEFT_OPTIONS(weft_hub_options, .progress = {watch, &(w)})

static void assert_arrives(const mock_file *file)
{
    ASSERT_MADE(resolve(MODEL, NULL, &error));
    assert_holds(GGUF, file);
    assert_string_equal(files_under(REPOSITORY "/blobs"), file->hash);
}

TEST(progress_rises_to_the_size_and_a_cached_file_has_none)
{
    add_weights("m.gguf", WEIGHT_BYTES);
    watcher first = {.stop_at = UINT64_MAX}, second = first;
    ASSERT_MADE(resolve(MODEL, WATCHED_BY(first), &error));
    assert_int_equal(first.done, WEIGHT_BYTES);
    assert_int_equal(first.total, WEIGHT_BYTES);
    ASSERT_MADE(resolve(MODEL, WATCHED_BY(second), &error));
    assert_int_equal(second.total, 0);
    assert_int_equal(hub.downloads, 1);
}

TEST(a_cancelled_download_is_resumed)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    hub.faults[0] = FAULT_STALL;
    watcher w = {.stop_at = WEIGHT_BYTES / 2};
    assert_null(resolve(MODEL, WATCHED_BY(w), &error));
    ASSERT_ERROR(WEFT_CANCELLED, "m.gguf");
    assert_string_equal(files_under(REPOSITORY "/snapshots"), "");
    assert_arrives(file);
    assert_int_equal(hub.downloads, 2);
    assert_int_equal(hub.offsets[1], WEIGHT_BYTES / 2);
}

TEST(cuts_are_resumed_for_as_long_as_each_attempt_brings_something)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    hub.files_at = other.url;
    for (int i = 0; i < 5; i++) other.faults[i] = FAULT_CUT;
    assert_arrives(file);
    assert_int_equal(other.downloads, 6);
    assert_int_equal(other.offsets[5], WEIGHT_BYTES - WEIGHT_BYTES / 32);
}

TEST(a_stall_and_a_busy_server_are_tried_again)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.5", 1);
    hub.faults[0] = FAULT_STALL;
    hub.faults[1] = FAULT_BUSY;
    assert_arrives(file);
    assert_non_null(strstr(warnings, "sent nothing for 0.5 seconds; trying again"));
    assert_non_null(strstr(warnings, "HTTP 503"));
}

TEST(a_lasting_fault_ends_the_attempts_and_keeps_what_came)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    write_file(blob_path(file, ".incomplete"), file->content, 1000);
    for (int i = 0; i < 4; i++) hub.faults[i] = FAULT_BUSY;
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "m.gguf: the hub failed (HTTP 503)");
    assert_arrives(file);
    assert_int_equal(hub.offsets[4], 1000);
}

TEST(whatever_was_left_and_however_a_range_is_answered_the_file_is_right)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    const struct {
        size_t skipped, bytes; /* of the file, in what was left */
        mock_fault fault;
        size_t downloads;
    } cases[] = {
        {0, WEIGHT_BYTES, FAULT_NONE, 0},
        {0, WEIGHT_BYTES - 1, FAULT_NONE, 1},
        {0, WEIGHT_BYTES + 1, FAULT_NONE, 1},
        {1, WEIGHT_BYTES, FAULT_NONE, 1},
        {1, 1000, FAULT_NONE, 2},
        {0, 1000, FAULT_IGNORE_RANGE, 1},
        {0, 1000, FAULT_WRONG_RANGE, 2},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_file(blob_path(file, ".incomplete"), file->content + cases[i].skipped, cases[i].bytes);
        hub.downloads = 0;
        hub.faults[0] = cases[i].fault;
        assert_arrives(file);
        assert_int_equal(hub.downloads, cases[i].downloads);
        REQUIRE(remove(blob_path(file, "")) == 0);
    }
}

static void assert_damage_is_caught(void)
{
    const struct {
        mock_fault fault;
        const char *words;
    } cases[] = {{FAULT_FLIP, "has the hash"}, {FAULT_SHORT, "bytes came"}, {FAULT_LONG, "more came"}};
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        hub.faults[i] = cases[i].fault;
        assert_null(resolve(MODEL, NULL, &error));
        ASSERT_ERROR(WEFT_CORRUPT, cases[i].words);
        assert_string_equal(files_under(REPOSITORY), "");
    }
    assert_arrives(&hub.files[0]);
}

TEST(damage_to_a_file_in_lfs_is_caught)
{
    add_weights("m.gguf", WEIGHT_BYTES);
    assert_damage_is_caught();
}

TEST(damage_to_a_file_in_git_is_caught)
{
    /* As `git hash-object` gives it. */
    assert_string_equal(add_text("m.gguf", "hello\n")->hash, "ce013625030ba8dba906f756967f9e9ca394464a");
    assert_damage_is_caught();
}

TEST(an_empty_file_arrives)
{
    assert_arrives(add_text("m.gguf", ""));
}

TEST(a_file_larger_than_the_disk_is_refused_at_once)
{
    add_weights("m.gguf", 10)->listed_bytes = 1ULL << 62;
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "MB free");
    assert_int_equal(hub.downloads, 0);
}

TEST(a_failed_write_is_told_and_can_be_resumed)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    struct rlimit before;
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, before.rlim_max}) == 0);
    const char *path = resolve(MODEL, NULL, &error);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_null(path);
    ASSERT_ERROR(WEFT_IO, strerror(EFBIG));
    assert_arrives(file);
}

TEST(processes_that_start_together_download_once)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    hub.faults[0] = FAULT_SLOW;
    int gate[2];
    pid_t children[3];
    REQUIRE(pipe(gate) == 0);
    for (size_t i = 0; i < WEFT_COUNT(children); i++) {
        REQUIRE((children[i] = fork()) >= 0);
        if (children[i] > 0) continue;
        close(gate[1]);
        _exit(read(gate[0], &(char){0}, 1) != 0 || !resolve(MODEL, NULL, &error) || access(GGUF, R_OK) != 0);
    }
    close(gate[0]);
    close(gate[1]);
    for (size_t i = 0; i < WEFT_COUNT(children); i++) {
        int status = -1;
        REQUIRE(waitpid(children[i], &status, 0) == children[i]);
        assert_int_equal(status, 0);
    }
    assert_arrives(file);
    assert_int_equal(hub.downloads, 1);
}

TEST(a_wait_for_the_lock_shows_the_holders_progress_and_can_be_cancelled)
{
    const mock_file *file = add_weights("m.gguf", WEIGHT_BYTES);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "hub/.locks/models--owner--model/%s.lock", file->hash);
    write_file(path, "", 0);
    write_file(blob_path(file, ".incomplete"), file->content, 1234);
    int lock = open(path, O_RDWR);
    REQUIRE(flock(lock, LOCK_EX) == 0);
    watcher w = {.stop_at = 1};
    assert_null(resolve(MODEL, WATCHED_BY(w), &error));
    ASSERT_ERROR(WEFT_CANCELLED, "cancelled");
    assert_int_equal(w.done, 1234);
    close(lock);
    assert_arrives(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(progress_rises_to_the_size_and_a_cached_file_has_none),
        HUB_TEST(a_cancelled_download_is_resumed),
        HUB_TEST(cuts_are_resumed_for_as_long_as_each_attempt_brings_something),
        HUB_TEST(a_stall_and_a_busy_server_are_tried_again),
        HUB_TEST(a_lasting_fault_ends_the_attempts_and_keeps_what_came),
        HUB_TEST(whatever_was_left_and_however_a_range_is_answered_the_file_is_right),
        HUB_TEST(damage_to_a_file_in_lfs_is_caught),
        HUB_TEST(damage_to_a_file_in_git_is_caught),
        HUB_TEST(an_empty_file_arrives),
        HUB_TEST(a_file_larger_than_the_disk_is_refused_at_once),
        HUB_TEST(a_failed_write_is_told_and_can_be_resumed),
        HUB_TEST(processes_that_start_together_download_once),
        HUB_TEST(a_wait_for_the_lock_shows_the_holders_progress_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
