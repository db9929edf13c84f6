/* The program among signals, pipes, terminals, full disks and scarce memory. */
#include "process.h"
#include "seeded_gguf.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#define CAN_LIMIT_MEMORY false
#else
#define CAN_LIMIT_MEMORY (!WEFT_EMULATED)
#endif

/* Starts a text that would go on for hours, and waits for its first byte. */
static pid_t start_endless_text(const char *model, int *reader)
{
    return start_talking(IN(0), WORDS("run", "-m", model, "--ignore-eos", "--no-repack"), reader);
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
    test_terminal screen = open_terminal();
    succeeded(WEFT_WITH(IN(.errors = screen.inside), "run", "-m", "model.gguf", "-n", "0"));
    const char *shown = read_terminal(screen);
    assert_contains(shown, "% [");
    assert_string_equal(shown + strlen(shown) - 4, "\r\033[K");
    assert_string_equal(WEFT("run", "-m", "model.gguf", "-n", "0").errors, "");
}

TEST(a_dash_is_standard_output_but_no_terminal_gets_a_file)
{
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "model.weft"));
    const char **calls[] = {
        WORDS("logits", "-m", "model.gguf", "--tokens", "1,2", "-o"),
        WORDS("export", "-m", "model.gguf", "-o"),
        WORDS("convert", "-m", "models/gpt2", "-o"),
        WORDS("quantize", "model.gguf", "Q8_0", "--allow-requantize", "-o"),
        WORDS("eval", "model.weft", "-i", "tokens=1", "-r", "1", "-o"),
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        const char *words[16] = {0};
        size_t last = 0, length = 0;
        for (; calls[i][last]; last++) words[last] = calls[i][last];
        bool is_eval = strcmp(words[0], "eval") == 0;
        words[last] = is_eval ? "logits=file" : "file";
        unlink("file");
        succeeded(finish(start(IN(0), words)));
        const char *expected = read_file("file", &length);
        words[last] = is_eval ? "logits=-" : "-";
        outcome result = finish(start(IN(0), words));
        assert_int_equal(result.output_length, length);
        assert_memory_equal(succeeded(result), expected, length);

        test_terminal screen = open_terminal();
        assert_refused(finish(start(IN(.output = screen.inside), words)), 2, words[0], "not for a terminal");
        assert_string_equal(read_terminal(screen), "");
    }
    assert_int_equal(access("-", F_OK), -1);
}

TEST(results_for_a_closed_standard_output_go_into_no_other_file)
{
    outcome result = WEFT_WITH(IN(.program = "/bin/sh"), "-c", "exec \"$0\" \"$@\" >&-", WEFT_PROGRAM, "run", "-m",
                               "model.gguf", "--ignore-eos", "-n", "2", "--trace", "trace.json");
    assert_refused(result, 1, "standard output", "Bad file descriptor");
    assert_int_equal(access("trace.json", F_OK), -1);
}

TEST(a_run_says_that_it_leaves_its_input_unread)
{
    scratch_write_text("prompt.txt", "abc");
    surroundings piped = {.input = "prompt.txt"};
    assert_contains(WEFT_WITH(piped, "run", "-m", "model.gguf", "-n", "0").errors, "give -f -");
    assert_string_equal(WEFT_WITH(piped, "run", "-m", "model.gguf", "-n", "0", "-p", "").errors, "");
}

TEST(help_fits_its_terminal)
{
    test_terminal screen = open_terminal();
    REQUIRE(ioctl(screen.inside, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 72}) == 0);
    pid_t process = start(IN(.output = screen.inside), WORDS("run", "--help"));
    const char *shown = read_terminal(screen);
    succeeded(finish(process));
    assert_contains(shown, "--no-mmap");
    for (const char *line = shown; *line; line += strcspn(line, "\n") + 1) assert_in_range(strcspn(line, "\n"), 0, 72);
}

TEST(embed_answers_each_line_that_a_person_types)
{
    test_terminal keys = open_terminal();
    int reader = 0;
    REQUIRE(write(keys.outside, "the cloth\n", 10) == 10);
    pid_t process =
        start_talking(IN(.input = ptsname(keys.outside)), WORDS("embed", "-m", bert_folder, "-f", "-"), &reader);
    REQUIRE(write(keys.outside, "\x04", 1) == 1);
    const char *rest = drain(reader, NULL);
    succeeded(finish(process));
    assert_string_equal(rest, succeeded(WEFT("embed", "-m", bert_folder, "-p", "the cloth")) + 1);
    read_terminal(keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_ends_a_run),
        cmocka_unit_test(a_reader_that_leaves_ends_a_run_quietly),
        cmocka_unit_test(a_full_disk_is_a_failure_and_spoils_no_file),
        cmocka_unit_test(scarce_memory_shrinks_only_a_context_that_nobody_chose),
        cmocka_unit_test(scarce_memory_leaves_weights_unpacked),
        cmocka_unit_test(only_a_terminal_gets_a_progress_bar),
        cmocka_unit_test(a_dash_is_standard_output_but_no_terminal_gets_a_file),
        cmocka_unit_test(results_for_a_closed_standard_output_go_into_no_other_file),
        cmocka_unit_test(a_run_says_that_it_leaves_its_input_unread),
        cmocka_unit_test(help_fits_its_terminal),
        cmocka_unit_test(embed_answers_each_line_that_a_person_types),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
