/* weft chat and weft embed, through pipes and at a terminal, and the text files that they and weft run read. */
#include "process.h"
#include "seeded_gguf.h"

#include "base/memory.h"

#include <jansson.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SHORT "{% for m in messages %}{{ m.content }};{% endfor %}"
#define CHAT "chat", "-m", "model.gguf", "--temp", "0", "--ignore-eos", "--chat-template", SHORT
#define TYPING(text) IN(.input = scratch_write_text("typed", text))

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

/* A member of the JSON object on a line. */
static int64_t number_on_line(const char *text, int line, const char *key)
{
    while (line--) text = strchr(text, '\n') + 1;
    json_t *object = json_loadb(text, strcspn(text, "\n"), JSON_ALLOW_NUL, NULL);
    REQUIRE(json_is_string(json_object_get(object, "reply")) && json_is_integer(json_object_get(object, key)));
    int64_t number = json_integer_value(json_object_get(object, key));
    json_decref(object);
    return number;
}

TEST(a_pipe_gets_a_reply_for_each_message_and_nothing_else)
{
    outcome chat = WEFT_WITH(TYPING("hello\n"), CHAT, "-n", "5");
    outcome run = WEFT("run", "-m", "model.gguf", "--temp", "0", "--ignore-eos", "-n", "5", "-p", "hello;");
    assert_string_equal(chat.errors, "");
    assert_int_equal(chat.code, 0);
    assert_int_equal(chat.output_length, run.output_length + (run.output[0] != ' '));
    assert_memory_equal(chat.output, run.output + (run.output[0] == ' '), chat.output_length - 1);

    const char *lines =
        succeeded(WEFT_WITH(TYPING("\n  \ntwo\\\nlines\n/exit"), CHAT, "-n", "3", "--json", "-p", "ab"));
    assert_int_equal(count_of(lines, "\"stop\": \"limit\""), 3);
    assert_int_equal(number_on_line(lines, 0, "decoded_tokens"), strlen("B ab;"));
    assert_in_range(number_on_line(lines, 1, "reused_tokens"), 5, 7);
    assert_int_equal(number_on_line(lines, 2, "generated_tokens"), 3);
    assert_int_equal(count_of(succeeded(WEFT_WITH(TYPING("a\nb\n"), CHAT, "-n", "1", "--json", "-st")), "\n"), 1);
    assert_string_equal(succeeded(WEFT(CHAT)), "");
}

TEST(a_full_context_is_told_on_stderr)
{
    outcome result = WEFT_WITH(TYPING("one\ntwo\n"), CHAT, "-c", "24", "--json");
    assert_int_equal(count_of(succeeded(result), "\"stop\": \"context\""), 2);
    assert_int_equal(number_on_line(result.output, 1, "dropped_turns"), 1);
    assert_contains(result.errors, "the reply was cut short, since the context of 24 tokens is full");
    assert_contains(result.errors, "the oldest 1 turn was forgotten");
    assert_refused(WEFT_WITH(TYPING("a message that is far too long\nnext\n"), CHAT, "-c", "24"), 1, "the message",
                   "the context of 24");
}

TEST(a_missing_or_unknown_template_names_the_flag)
{
    assert_refused(WEFT("chat", "-m", "model.gguf"), 1, "model.gguf: the model has no chat template",
                   "--chat-template");
    write_seeded_gguf("odd.gguf", (change){"tokenizer.chat_template", .value = WORD("### {{ messages[0].content }}")});
    assert_refused(WEFT("chat", "-m", "odd.gguf"), 1, "chat template is unknown", "--chat-template with one of chatml");
    succeeded(WEFT("chat", "-m", "odd.gguf", "--chat-template", "own", "-p", "a", "-n", "1"));
    write_seeded_gguf("known.gguf", (change){"tokenizer.chat_template", .value = WORD("[INST]{{ 1 }}[/INST]")});
    assert_contains(WEFT("chat", "-m", "known.gguf", "-v").errors, "the chat template is mistral");
    write_seeded_gguf("broken.gguf", (change){"tokenizer.chat_template", .value = WORD("[INST]{{ 1|zap }}[/INST]")});
    assert_refused(WEFT("chat", "-m", "broken.gguf"), 1, "\"zap\" is not supported", "--chat-template");
    assert_contains(WEFT("chat", "-m", "model.gguf", "--chat-template", "chatml").errors, "no token <|im_end|>");

    assert_refused(WEFT("chat", "-m", "model.gguf", "--chat-template", "alpaca"), 2, "alpaca", "zephyr");
    assert_refused(WEFT(CHAT, "-sys", "a", "-sysf", "b"), 2, "-sysf", "not both");
    assert_refused(WEFT(CHAT, "-n", "0"), 2, "-n 0", "reply");
    assert_refused(WEFT(CHAT, "-sysf", "absent.txt"), 1, "absent.txt", "No such file");
    scratch_write_text("system.txt", "kept");
    assert_refused(WEFT(CHAT, "-sysf", "system.txt", "--trace", "system.txt"), 1, "system.txt", "would replace");
    assert_string_equal(read_file("system.txt", NULL), "kept");
}

/* Until the program has written `part` so many times. An empty part stands for any byte. */
static void await(const char *stream, const char *part, size_t count)
{
    for (int tries = 0; tries < 6000; tries++, usleep(10000)) {
        size_t length = 0;
        char *text = scratch_read(stream, &length);
        size_t seen = *part ? count_of(text, part) : length;
        free(text);
        if (seen >= count) return;
    }
    FAIL("%s never had \"%s\" %zu times", stream, part, count);
}

static void type(int terminal, const char *text)
{
    REQUIRE(write(terminal, text, strlen(text)) == (ssize_t)strlen(text));
}

static pid_t start_at_terminal(int *terminal, const char *const *words)
{
    *terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (*terminal < 0 || grantpt(*terminal) != 0 || unlockpt(*terminal) != 0) SKIP("there are no terminals");
    scratch_write_text("stdout", "");
    scratch_write_text("stderr", "");
    pid_t process = start(IN(.input = ptsname(*terminal)), words);
    await("stderr", "\n> ", 1);
    return process;
}

TEST(at_a_terminal_ctrl_c_stops_a_reply_and_mistakes_end_nothing)
{
    int terminal = 0;
    pid_t process = start_at_terminal(&terminal, WORDS(CHAT, "-c", "200000", "-v"));
    type(terminal, "go\n");
    await("stdout", "", 1);
    kill(process, SIGINT);
    await("stderr", "\n> ", 2);
    type(terminal, "caf\xe9\n/clear\n");
    await("stderr", "\n> ", 4);
    type(terminal, "\x04");
    outcome result = finish(process);
    succeeded(result);
    assert_int_equal(count_of(result.errors, "generated: "), 1);
    assert_contains(result.errors, "line 2 has the byte 0xE9");
    close(terminal);

    process = start_at_terminal(&terminal, WORDS(CHAT));
    kill(process, SIGINT);
    assert_int_equal(finish(process).code, -SIGINT);
    close(terminal);
    process = start_at_terminal(&terminal, WORDS(CHAT));
    type(terminal, "/exit\n");
    assert_string_equal(succeeded(finish(process)), "");
    close(terminal);
}

TEST(embed_prints_a_line_for_each_line)
{
    const char *one = succeeded(WEFT("embed", "-m", bert_folder, "-p", "the cloth"));
    json_t *vector = json_loads(one, 0, NULL);
    assert_int_equal(json_array_size(vector), 32);
    json_decref(vector);

    FILE *file = fopen("many", "w");
    for (int line = 1; line <= 600; line++) fprintf(file, "%s\n", line == 300 ? "a b c d e f" : line % 2 ? "" : "a");
    fclose(file);
    outcome result = WEFT("embed", "-m", bert_folder, "-f", "many", "-c", "6");
    assert_int_equal(count_of(succeeded(result), "]\n"), 600);
    assert_string_equal(result.errors, "weft: 1 line was cut to 6 tokens; the first is line 300\n");
    assert_string_equal(succeeded(WEFT("embed", "-m", bert_folder, "-f", "-")), "");

    assert_refused(WEFT("embed", "-m", bert_folder), 2, "-p", "needed");
    assert_refused(WEFT("embed", "-m", "model.gguf", "-p", "a"), 1, "model.gguf", "need an encoder");
    assert_refused(WEFT("run", "-m", bert_folder, "-p", "a"), 1, "bert", "weft embed");
}

/* Everything that each command prints for a file. */
static void read_by_each(const char *path, outcome results[5])
{
    surroundings around = {.variable = "LC_ALL=tr_TR.ISO-8859-9", .input = path};
    results[0] = WEFT_WITH(around, "run", "-m", "model.gguf", "--temp", "0", "-n", "6", "-f", path);
    results[1] = WEFT_WITH(around, CHAT, "-n", "6", "--json");
    results[2] = WEFT_WITH(around, CHAT, "-n", "6", "--json", "-st", "-f", path);
    results[3] = WEFT_WITH(around, CHAT, "-n", "6", "--json", "-st", "-p", "a", "-sysf", path);
    results[4] = WEFT_WITH(around, "embed", "-m", bert_folder, "-f", path);
}

#define BYTES(text) text, sizeof(text) - 1

TEST(text_files_read_the_same_however_they_are_saved)
{
    static const struct {
        const char *bytes;
        size_t length;
        const char *refusal;
    } files[] = {
        {BYTES("a\xc3\xa9\n\nb\n"), NULL},
        {BYTES("\xef\xbb\xbf"
               "a\xc3\xa9\r\n\r\nb"),
         NULL},
        {BYTES("a\xc3\xa9\r\rb\r"), NULL},
        {BYTES("\xff\xfe"
               "a\0\xe9\0\r\0\n\0\r\0\n\0b\0\r\0\n\0"),
         NULL},
        {BYTES("\xfe\xff\0a\0\xe9\0\n\0\n\0b"), NULL},
        {BYTES("a\xe9\r\n\r\nb\r\n"), "line 1 has the byte 0xE9"},
        {BYTES("a\0\n\0b\0"), "line 1 has the byte 0x00"},
        {BYTES("\xff\xfe"
               "a\0b"),
         "marked as UTF-16"},
    };
    outcome plain[5], results[5];
    scratch_folder("my texts");
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        scratch_write("my texts/a text.txt", files[i].bytes, files[i].length);
        read_by_each("my texts/a text.txt", i ? results : plain);
        for (size_t j = 0; i && j < WEFT_COUNT(results); j++) {
            if (files[i].refusal)
                assert_refused(results[j], 1, j == 1 ? "standard input" : "a text.txt", files[i].refusal);
            else assert_string_equal(succeeded(results[j]), succeeded(plain[j]));
        }
    }
    assert_int_equal(number_on_line(plain[2].output, 0, "decoded_tokens"), strlen("B a\xc3\xa9\n\nb;"));
    assert_int_equal(count_of(plain[1].output, "\n"), 2);
    assert_int_equal(count_of(plain[4].output, "\n"), 3);
}

TEST(an_endless_text_is_refused)
{
    assert_refused(WEFT("tokenize", "-m", "model.gguf", "-f", "/dev/zero"), 1, "/dev/zero", "at most 256 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_gets_a_reply_for_each_message_and_nothing_else),
        cmocka_unit_test(a_full_context_is_told_on_stderr),
        cmocka_unit_test(a_missing_or_unknown_template_names_the_flag),
        cmocka_unit_test(at_a_terminal_ctrl_c_stops_a_reply_and_mistakes_end_nothing),
        cmocka_unit_test(embed_prints_a_line_for_each_line),
        cmocka_unit_test(text_files_read_the_same_however_they_are_saved),
        cmocka_unit_test(an_endless_text_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
