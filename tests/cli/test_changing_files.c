/* Files that are replaced, removed, rewritten or cut short while they are mapped. */
#include "graph_files.h"
#include "seeded_gguf.h"

#include <weft/mapped.h>

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDLESS(model) "run", "-m", model, "--ignore-eos", "--no-repack", "-dev", "none"
/* It prints more than its pipe holds, and so still has weights to read when the first byte arrives. */
#define LOGITS(...) WORDS("logits", "-m", "victim", "--tokens", tokens, "-b", "1", "-o", "-", __VA_ARGS__)

static char tokens[256];

/* The copy is old, so that even a coarse clock tells a later write. */
static void copy(const char *from, const char *to)
{
    size_t length = 0;
    const char *bytes = read_file(from, &length);
    unlink(to);
    scratch_write(to, bytes, length);
    REQUIRE(utimensat(AT_FDCWD, to, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0) == 0);
}

static void copy_folder(const char *from, const char *to)
{
    succeeded(WEFT_WITH(IN(.program = "/bin/cp"), "-R", from, to));
}

static int set_up(void **state)
{
    enter_folder_of_graphs(state);
    write_seeded_gguf("long.gguf", (change){"llama.context_length", .value = COUNT(1 << 16)});
    for (size_t i = 0; i + 1 < sizeof tokens; i++) tokens[i] = "1,2,3,4,5,6,7,"[i % 14];
    static char text[1 << 15];
    for (size_t i = 0; i < sizeof text; i++) text[i] = i % 4 ? 'a' : '\n';
    scratch_write("text", text, sizeof text);
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

/* ---- The program ---- */

static outcome cut_during(const char *victim, const char *const *words)
{
    int reader = 0;
    pid_t process = start_talking(IN(.variable = "WEFT_CPUS=4"), words, &reader);
    REQUIRE(truncate(victim, 0) == 0);
    drain(reader, NULL);
    return finish(process);
}

TEST(each_command_names_the_file_that_was_cut_short)
{
    static char key[1 << 15], lengths[1 << 10];
    memset(key, 'k', sizeof key - 1);
    write_seeded_gguf("wordy.gguf", (change){key, .value = COUNT(1)});
    for (size_t i = 0; i + 1 < sizeof lengths; i++) lengths[i] = i % 2 ? ',' : '1';
    const struct {
        const char *model, **words;
    } calls[] = {
        {"long.gguf", WORDS(ENDLESS("victim"))},
        {"long.gguf", WORDS("chat", "-m", "victim", "--chat-template", "llama2", "--ignore-eos", "-p", "a")},
        {"model.gguf", LOGITS("-t", "4", "--no-repack")},
        {"model.weft", LOGITS("-t", "1")},
        {"model.gguf", WORDS("bench", "-m", "victim", "-p", lengths, "-r", "1")},
        {"model.gguf", WORDS("perplexity", "-m", "victim", "-f", "text", "-c", "8")},
        {"model.gguf", WORDS("export", "-m", "victim", "-o", "-")},
        {"model.gguf", WORDS("quantize", "victim", "-", "Q8_0", "--allow-requantize")},
        {"model.weft", WORDS("eval", "victim", "-i", "tokens=1", "-r", "1", "-o", "output.weight=-")},
        {"wordy.gguf", WORDS("inspect", "victim")},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        copy(calls[i].model, "victim");
        assert_refused(cut_during("victim", calls[i].words), 1, "/victim: ", "cut short");
    }
    copy_folder("models/gpt2", "gpt2");
    assert_refused(cut_during("gpt2/model.safetensors", WORDS("convert", "gpt2", "-", "--outtype", "f32")), 1,
                   "/gpt2/model.safetensors: ", "cut short");
    copy_folder(bert_folder, "bert");
    assert_refused(cut_during("bert/model.safetensors", WORDS("embed", "-m", "bert", "-f", "text")), 1,
                   "/bert/model.safetensors: ", "cut short");
}

TEST(of_several_files_the_right_one_is_named_and_escaped)
{
    const char *odd = "odd\033[2J\n\xE2\x80\xA8\xFFé";
    copy("long.gguf", odd);
    succeeded(WEFT("export", "-m", odd, "-o", "graph.weft", "--external-weights"));
    assert_refused(cut_during(odd, WORDS(ENDLESS("graph.weft"))), 1,
                   "/odd\\x1b[2J\\x0a\\xe2\\x80\\xa8\\xffé: ", "cut short");
}

TEST(the_message_has_a_line_of_the_terminal_to_itself)
{
    char byte = 0;
    copy("long.gguf", "victim");
    test_terminal screen = open_terminal();
    pid_t process = start(IN(.output = screen.inside, .errors = screen.inside), WORDS(ENDLESS("victim"), "-s", "1"));
    for (int count = 0; count < 2000; count++) REQUIRE(read(screen.outside, &byte, 1) == 1);
    REQUIRE(truncate("victim", 0) == 0);
    const char *shown = read_terminal(screen);
    assert_int_equal(finish(process).code, 1);
    assert_contains(shown, "\nweft: /");
    assert_int_equal(occurrences(shown, "cut short"), 1);
}

static void rename_over(void)
{
    copy("tally.weft", "other");
    REQUIRE(rename("other", "victim") == 0);
}

static void remove_it(void)
{
    REQUIRE(unlink("victim") == 0);
}

static void link_and_protect_it(void)
{
    REQUIRE(link("victim", "second name") == 0 && chmod("victim", 0400) == 0);
}

static void cut_it(void)
{
    REQUIRE(truncate("victim", 0) == 0);
}

static void write_to_it(void)
{
    static const char zeros[1 << 16];
    int file = open("victim", O_WRONLY | O_CLOEXEC);
    REQUIRE(pwrite(file, zeros, sizeof zeros, lseek(file, 0, SEEK_END) - (off_t)sizeof zeros) == sizeof zeros);
    close(file);
}

/* Gives whether the logits are those of a file that is left alone. */
static bool disturb(void (*disturbance)(void), const char *flag, outcome *result)
{
    int reader = 0;
    copy("model.gguf", "victim");
    outcome alone = finish(start(IN(0), LOGITS(flag)));
    pid_t process = start_talking(IN(0), LOGITS(flag), &reader);
    disturbance();
    size_t length = 0;
    const char *rest = drain(reader, &length);
    *result = finish(process);
    return length + 1 == alone.output_length && memcmp(rest, succeeded(alone) + 1, length) == 0;
}

TEST(a_file_may_be_replaced_by_a_rename_removed_or_linked)
{
    outcome result;
    assert_true(disturb(rename_over, "--no-repack", &result));
    succeeded(result);
    assert_true(disturb(remove_it, "--no-repack", &result));
    succeeded(result);
    assert_true(disturb(link_and_protect_it, "--no-repack", &result));
    succeeded(result);
}

TEST(a_file_that_is_written_to_changes_the_results_and_fails_the_command)
{
    outcome result;
    assert_false(disturb(write_to_it, "--no-repack", &result));
    assert_refused(result, 1, "/victim: ", "written to while it was in use");
}

TEST(without_mmap_a_loaded_file_may_change)
{
    outcome result;
    assert_true(disturb(write_to_it, "--no-mmap", &result));
    succeeded(result);
    assert_true(disturb(cut_it, "--no-mmap", &result));
    succeeded(result);
}

TEST(an_output_made_from_a_changed_file_does_not_replace_the_old_one)
{
    int reader = 0;
    copy("model.weft", "victim");
    scratch_folder("out");
    scratch_write_text("out/logits", "what was there");
    pid_t process = start_talking(
        IN(0), WORDS("eval", "victim", "-i", "tokens=1", "-r", "1", "-o", "output.weight=-", "-o", "logits=out/logits"),
        &reader);
    write_to_it();
    drain(reader, NULL);
    assert_refused(finish(process), 1, "/victim: ", "written to while it was in use");
    assert_string_equal(read_file("out/logits", &(size_t){0}), "what was there");
    assert_int_equal(scratch_count("out"), 1);
}

TEST(without_mmap_a_file_may_not_change_before_it_is_loaded)
{
    copy("model.gguf", "victim");
    REQUIRE(mkfifo("prompt", 0600) == 0);
    pid_t process = start(IN(0), WORDS("run", "-m", "victim", "-f", "prompt", "-n", "0", "--no-mmap"));
    int prompt = open("prompt", O_WRONLY | O_CLOEXEC); /* it is read between opening and loading the model */
    write_to_it();
    close(prompt);
    assert_refused(finish(process), 1, "/victim: ", "written to while it was in use");

    /* This one takes the flag, but reads from the mapping to the end. */
    int reader = 0;
    copy("model.gguf", "victim");
    process = start_talking(IN(0), WORDS("export", "-m", "victim", "-o", "-", "--no-mmap"), &reader);
    write_to_it();
    drain(reader, NULL);
    assert_refused(finish(process), 1, "/victim: ", "written to while it was in use");
}

TEST(another_bus_error_keeps_its_default_action)
{
    int reader = 0;
    pid_t process = start_talking(IN(0), WORDS(ENDLESS("long.gguf")), &reader);
    kill(process, SIGBUS);
    drain(reader, NULL);
    assert_int_equal(finish(process).code, -SIGBUS);

    if (WEFT_EMULATED) SKIP("the emulator has its own way to the libraries");
    /* A library is mapped too, but not by weft. */
    succeeded(WEFT_WITH(IN(.program = "/bin/cp"), WEFT_BUILD_DIR "/lib/libweft-llm.so.0", scratch_folder("lib")));
    process = start_talking(IN(.variable = "LD_LIBRARY_PATH=lib"), WORDS(ENDLESS("long.gguf")), &reader);
    REQUIRE(truncate("lib/libweft-llm.so.0", 0) == 0);
    drain(reader, NULL);
    outcome result = finish(process);
    assert_int_equal(result.code, -SIGBUS);
    assert_string_equal(result.errors, "");
}

/* ---- The library ---- */

TEST(an_address_is_told_by_its_file_while_that_is_open)
{
    weft_error error;
    char path[PATH_MAX], expected[PATH_MAX], start_of_it[4];
    copy("model.gguf", "victim");
    weft_gguf *other = weft_gguf_open("model.gguf", &error), *file = weft_gguf_open("victim", &error);
    ASSERT_MADE(file);
    const void *inside = weft_gguf_find_tensor(file, "output.weight")->data;
    weft_gguf_close(other);
    REQUIRE(rename("victim", "moved") == 0 && realpath("moved", expected));
    assert_true(weft_mapped_path(inside, path, sizeof path));
    assert_string_equal(path, expected);
    assert_true(weft_mapped_path(inside, start_of_it, sizeof start_of_it));
    expected[sizeof start_of_it - 1] = '\0';
    assert_string_equal(start_of_it, expected);
    assert_true(weft_mapped_path(inside, NULL, 0));
    assert_false(weft_mapped_path(path, path, sizeof path));
    assert_false(weft_mapped_path(NULL, path, sizeof path));
    weft_gguf_close(file);
    assert_false(weft_mapped_path(inside, path, sizeof path));
}

TEST(each_change_is_told_once_even_after_the_file_is_closed)
{
    weft_error error;
    copy("model.gguf", "victim");
    weft_gguf *file = weft_gguf_open("victim", &error);
    ASSERT_MADE(file);
    ASSERT_OK(weft_check_mapped_files(&error));
    write_to_it();
    ASSERT_FAILS(weft_check_mapped_files(&error), WEFT_IO, "/victim: it was written to");
    ASSERT_OK(weft_check_mapped_files(&error));
    cut_it();
    weft_gguf_close(file);
    ASSERT_FAILS(weft_check_mapped_files(&error), WEFT_IO, "/victim: it was cut short");
    ASSERT_OK(weft_check_mapped_files(&error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_command_names_the_file_that_was_cut_short),
        cmocka_unit_test(of_several_files_the_right_one_is_named_and_escaped),
        cmocka_unit_test(the_message_has_a_line_of_the_terminal_to_itself),
        cmocka_unit_test(a_file_may_be_replaced_by_a_rename_removed_or_linked),
        cmocka_unit_test(a_file_that_is_written_to_changes_the_results_and_fails_the_command),
        cmocka_unit_test(without_mmap_a_loaded_file_may_change),
        cmocka_unit_test(an_output_made_from_a_changed_file_does_not_replace_the_old_one),
        cmocka_unit_test(without_mmap_a_file_may_not_change_before_it_is_loaded),
        cmocka_unit_test(another_bus_error_keeps_its_default_action),
        cmocka_unit_test(an_address_is_told_by_its_file_while_that_is_open),
        cmocka_unit_test(each_change_is_told_once_even_after_the_file_is_closed),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
