/* The program among signals, pipes, terminals, full disks and scarce memory. */
#include "process.h"
#include "seeded_gguf.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#define CAN_LIMIT_MEMORY false
#else
#define CAN_LIMIT_MEMORY (!WEFT_EMULATED)
#endif

/* Starts a text that would go on for hours, and waits for its first byte. */
static pid_t start_endless_text(const char *model, int *reader)
{
    int ends[2];
    char byte = 0;
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    pid_t process = start(IN(.output = ends[1]), WORDS("run", "-m", model, "--ignore-eos", "--no-repack"));
    close(ends[1]);
    REQUIRE(read(ends[0], &byte, 1) == 1);
    *reader = ends[0];
    return process;
}

static void write_long_model(void)
{
    write_seeded_gguf("long.gguf", (change){"llama.context_length", .value = COUNT(1 << 18)});
}

TEST(ctrl_c_ends_a_run)
{
    int reader = 0;
    write_long_model();
    pid_t process = start_endless_text("long.gguf", &reader);
    kill(process, SIGINT);
    assert_int_equal(finish(process).code, -SIGINT);
    close(reader);
}

TEST(a_reader_that_leaves_ends_a_run_quietly)
{
    int reader = 0;
    write_long_model();
    pid_t process = start_endless_text("long.gguf", &reader);
    close(reader);
    outcome result = finish(process);
    assert_int_equal(result.code, 1);
    assert_string_equal(result.errors, "");
}

TEST(a_model_that_is_cut_short_during_a_run_is_reported)
{
    int reader = 0;
    write_long_model();
    pid_t process = start_endless_text("long.gguf", &reader);
    REQUIRE(truncate("long.gguf", 0) == 0);
    assert_refused(finish(process), 1, "weft", "cut short");
    close(reader);
}

TEST(a_full_disk_is_a_failure_and_spoils_no_file)
{
    surroundings full = {.output = open("/dev/full", O_WRONLY | O_CLOEXEC)};
    if (full.output < 0) SKIP("there is no /dev/full");
    assert_refused(WEFT_WITH(full, "run", "-m", "model.gguf", "--ignore-eos"), 1, "standard output", "No space");
    assert_refused(WEFT_WITH(full, "tokenize", "-m", "model.gguf", "-p", "a"), 1, "standard output", "No space");
    assert_refused(WEFT_WITH(full, "bench", "-m", "model.gguf", "-p", "1"), 1, "standard output", "No space");
    assert_refused(WEFT_WITH(full, "inspect", "model.gguf"), 1, "standard output", "No space");
    assert_refused(WEFT_WITH(full, "--help"), 1, "standard output", "No space");
    close(full.output);

    scratch_write("kept.npy", "earlier", 7);
    assert_refused(WEFT_WITH(IN(.file_limit = 1000), "logits", "-m", "model.gguf", "--tokens", "1,2", "-o", "kept.npy"),
                   1, "kept.npy", "too large");
    assert_string_equal(read_file("kept.npy", NULL), "earlier");
}

TEST(scarce_memory_shrinks_only_a_context_that_nobody_chose)
{
    if (!CAN_LIMIT_MEMORY) SKIP("a limit on address space does not work under a sanitizer or an emulator");
    surroundings scarce = {.memory_limit = 400 << 20};
    write_seeded_gguf("vast.gguf", (change){"llama.context_length", .value = COUNT(1 << 20)}); /* a cache of 1 GiB */
    outcome shrunk = WEFT_WITH(scarce, "run", "-m", "vast.gguf", "-n", "4", "-s", "1", "-t", "1");
    assert_string_equal(succeeded(shrunk), succeeded(WEFT("run", "-m", "model.gguf", "-n", "4", "-s", "1")));
    assert_contains(shrunk.errors, "tokens instead of 1048576");
    assert_refused(WEFT_WITH(scarce, "run", "-m", "vast.gguf", "-c", "1048576"), 1, "vast.gguf", "memory");
}

TEST(scarce_memory_leaves_weights_unpacked)
{
    if (!CAN_LIMIT_MEMORY) SKIP("a limit on address space does not work under a sanitizer or an emulator");
    /* The file has 209 MiB, and a packed output head would add 136. */
    write_seeded_gguf("wide.gguf", (change){.key = "tokenizer.ggml.model", .vocabulary = 1 << 19});
    const char **words = WORDS("logits", "-m", "wide.gguf", "--tokens", "1", "-t", "1", "-o", "wide.npy");
    outcome unpacked = finish(start(IN(.memory_limit = 330 << 20), words));
    succeeded(unpacked);
    assert_contains(unpacked.errors, "the weights are not packed");
    assert_refused(finish(start(IN(.memory_limit = 150 << 20), words)), 1, "wide.gguf", "memory");
}

TEST(only_a_terminal_gets_a_progress_bar)
{
    char shown[8192] = "";
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0) SKIP("there are no pseudo-terminals");
    REQUIRE(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    surroundings seen = {.errors = open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC)};
    succeeded(WEFT_WITH(seen, "run", "-m", "model.gguf", "-n", "0"));
    close(seen.errors);
    size_t length = 0;
    for (ssize_t got; (got = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;) length += (size_t)got;
    close(terminal);
    assert_contains(shown, "% [");
    assert_string_equal(shown + length - 4, "\r\033[K");
    assert_string_equal(WEFT("run", "-m", "model.gguf", "-n", "0").errors, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_ends_a_run),
        cmocka_unit_test(a_reader_that_leaves_ends_a_run_quietly),
        cmocka_unit_test(a_model_that_is_cut_short_during_a_run_is_reported),
        cmocka_unit_test(a_full_disk_is_a_failure_and_spoils_no_file),
        cmocka_unit_test(scarce_memory_shrinks_only_a_context_that_nobody_chose),
        cmocka_unit_test(scarce_memory_leaves_weights_unpacked),
        cmocka_unit_test(only_a_terminal_gets_a_progress_bar),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
