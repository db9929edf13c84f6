/* A file appears whole or not at all, and nothing else is left in its folder. */
#include "base/atomic_file.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static weft_status save(const char *path, const void *data, size_t bytes, weft_error *error)
{
    weft_atomic_file *file = weft_atomic_file_new(path, error);
    if (!file) return error->code;
    weft_atomic_file_write(file, data, bytes, NULL);
    weft_status status = weft_atomic_file_commit(file, error);
    weft_atomic_file_free(file);
    return status;
}

static weft_status save_new(const void *path, weft_error *error)
{
    return save(path, "new", 3, error);
}

static void assert_holds(const char *name, const char *text)
{
    char *found = scratch_read(name, NULL);
    assert_string_equal(found, text);
    free(found);
}

TEST(pieces_of_any_size_arrive_in_order)
{
    static char expected[1 << 20];
    test_random random = {1};
    weft_error error;
    weft_atomic_file *file = weft_atomic_file_new(scratch_path("pieces"), &error);
    ASSERT_MADE(file);
    size_t total = 0;
    while (total < sizeof expected - (1 << 17)) {
        size_t bytes = (size_t)random_between(&random, 0, 1 << random_between(&random, 0, 17));
        bool zeros = random_between(&random, 0, 3) == 0;
        for (size_t i = 0; !zeros && i < bytes; i++) expected[total + i] = (char)random_bits(&random);
        ASSERT_OK(weft_atomic_file_write(file, zeros ? NULL : expected + total, bytes, &error));
        total += bytes;
    }
    ASSERT_OK(weft_atomic_file_commit(file, &error));
    ASSERT_FAILS(weft_atomic_file_write(file, "late", 4, &error), WEFT_IO, "pieces");
    weft_atomic_file_free(file);
    size_t bytes = 0;
    char *found = scratch_read("pieces", &bytes);
    assert_int_equal(bytes, total);
    assert_memory_equal(found, expected, total);
    free(found);
}

TEST(the_old_file_stands_until_the_commit_and_lends_its_permissions)
{
    weft_error error;
    scratch_folder("old");
    const char *path = scratch_write_text("old/file", "old");
    assert_int_equal(chmod(path, 0640), 0);
    weft_atomic_file *file = weft_atomic_file_new(path, &error);
    ASSERT_MADE(file);
    ASSERT_OK(weft_atomic_file_write(file, NULL, 1 << 20, &error));
    assert_holds("old/file", "old");
    weft_atomic_file_free(file);
    assert_holds("old/file", "old");

    ASSERT_OK(save_new(path, &error));
    assert_holds("old/file", "new");
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0640);
    assert_int_equal(scratch_count("old"), 1);
}

TEST(links_are_followed_even_to_a_file_that_is_yet_to_be)
{
    weft_error error;
    scratch_folder("links");
    assert_int_equal(symlink("../linked", scratch_path("links/relative")), 0);
    assert_int_equal(symlink(scratch_path("links/relative"), scratch_path("absolute")), 0);
    ASSERT_OK(save(scratch_path("absolute"), "first", 5, &error));
    assert_holds("linked", "first");
    ASSERT_OK(save_new(scratch_path("absolute"), &error));
    assert_holds("linked", "new");

    assert_int_equal(symlink("loop", scratch_path("loop")), 0);
    ASSERT_FAILS(save_new(scratch_path("loop"), &error), WEFT_IO, "symbolic links");
}

TEST(the_longest_name_can_be_written)
{
    weft_error error;
    char name[256] = "";
    memset(name, 'n', sizeof name - 1);
    ASSERT_OK(save_new(scratch_path(name), &error));
    assert_holds(name, "new");
}

TEST(a_place_that_cannot_be_written_is_refused_at_the_start)
{
    weft_error error;
    assert_null(weft_atomic_file_new(scratch_path("absent/file"), &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "absent/file: cannot write");
    assert_null(weft_atomic_file_new(scratch_path("absent/"), &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "absent/: cannot write");
    assert_null(weft_atomic_file_new(scratch_folder("folder"), &error));
    ASSERT_ERROR(WEFT_IO, "directory");
    assert_null(weft_atomic_file_new("", &error));
    ASSERT_ERROR(WEFT_INVALID, "empty");
}

static int ending_of(pid_t child)
{
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    return ending;
}

TEST(a_read_only_file_is_not_replaced_though_its_folder_allows_it)
{
    const char *folder = scratch_folder("open");
    assert_int_equal(chmod(folder, 0777), 0);
    assert_int_equal(chmod(scratch_write_text("open/read-only", "old"), 0444), 0);
    pid_t child = fork();
    if (child == 0) {
        weft_error error;
        /* Root may write any file. */
        bool ordinary = chdir(folder) == 0 && (geteuid() != 0 || setuid(65534) == 0);
        _exit(ordinary && save_new("other", &error) == WEFT_OK ? (int)save_new("read-only", &error) : 100);
    }
    assert_int_equal(ending_of(child), WEFT_DENIED << 8);
    assert_holds("open/read-only", "old");
}

TEST(standard_output_is_written_where_the_shell_left_it)
{
    weft_error error;
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    int log = open(scratch_write_text("log", "before, "), O_WRONLY | O_APPEND);
    dup2(log, STDOUT_FILENO);
    weft_status status = save_new("/dev/stdout", &error);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(log);
    ASSERT_OK(status);
    assert_holds("log", "before, new");
}

TEST(a_pipe_is_written_directly_and_its_closing_raises_no_signal)
{
    weft_error error;
    const char *path = scratch_path("pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    ASSERT_OK(save_new(path, &error));
    char found[8] = "";
    assert_int_equal(read(reader, found, sizeof found), 3);
    assert_string_equal(found, "new");

    signal(SIGPIPE, SIG_DFL);
    weft_atomic_file *file = weft_atomic_file_new(path, &error);
    ASSERT_MADE(file);
    close(reader);
    ASSERT_FAILS(weft_atomic_file_write(file, NULL, 1 << 20, &error), WEFT_IO, "Broken pipe");
    weft_atomic_file_free(file);
}

TEST(running_out_of_room_keeps_the_old_file)
{
    weft_error error;
    scratch_folder("small");
    const char *path = scratch_write_text("small/file", "old");
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max}), 0);
    weft_status buffered = save(path, NULL, 2000, &error);
    weft_status large = save(path, NULL, 1 << 20, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(buffered, WEFT_IO);
    ASSERT_FAILS(large, WEFT_IO, "small/file: cannot write: File too large");
    assert_holds("small/file", "old");
    assert_int_equal(scratch_count("small"), 1);
}

TEST(a_failed_rename_leaves_no_temporary)
{
    weft_error error;
    scratch_folder("taken");
    weft_atomic_file *file = weft_atomic_file_new(scratch_path("taken/name"), &error);
    ASSERT_MADE(file);
    scratch_folder("taken/name");
    ASSERT_FAILS(weft_atomic_file_commit(file, &error), WEFT_IO, "directory");
    weft_atomic_file_free(file);
    assert_int_equal(scratch_count("taken"), 1);
}

TEST(a_killed_writer_leaves_nothing)
{
    int probe = open(scratch_folder("killed"), O_TMPFILE | O_WRONLY, 0600);
    if (probe < 0) SKIP("this file system has no files without names");
    close(probe);
    const char *path = scratch_path("killed/file");
    pid_t child = fork();
    if (child == 0) {
        weft_atomic_file *file = weft_atomic_file_new(path, NULL);
        if (file && weft_atomic_file_write(file, NULL, 1 << 20, NULL) == WEFT_OK) raise(SIGKILL);
        _exit(1);
    }
    int ending = ending_of(child);
    assert_true(WIFSIGNALED(ending));
    assert_int_equal(scratch_count("killed"), 0);
}

TEST(lack_of_memory_is_an_error)
{
    fail_each_allocation_saying(save_new, scratch_path("memory"), "memory: out of memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_of_any_size_arrive_in_order),
        cmocka_unit_test(the_old_file_stands_until_the_commit_and_lends_its_permissions),
        cmocka_unit_test(links_are_followed_even_to_a_file_that_is_yet_to_be),
        cmocka_unit_test(the_longest_name_can_be_written),
        cmocka_unit_test(a_place_that_cannot_be_written_is_refused_at_the_start),
        cmocka_unit_test(a_read_only_file_is_not_replaced_though_its_folder_allows_it),
        cmocka_unit_test(standard_output_is_written_where_the_shell_left_it),
        cmocka_unit_test(a_pipe_is_written_directly_and_its_closing_raises_no_signal),
        cmocka_unit_test(running_out_of_room_keeps_the_old_file),
        cmocka_unit_test(a_failed_rename_leaves_no_temporary),
        cmocka_unit_test(a_killed_writer_leaves_nothing),
        cmocka_unit_test(lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
