/* Text from files stays text in all that the program prints, and so does what a model generates on a terminal. */
#include "base/memory.h"
#include "graph_files.h"
#include "seeded_gguf.h"

#include <weft/archive.h>

#include <jansson.h>

#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-misleading-bidirectional,bugprone-suspicious-missing-comma): such texts are the subject */

/* A quote, a backslash, line ends, ESC, CSI and NEL from C1, an override, an isolate and a line separator. */
#define VALID "odd\"\\\nforged\r\033[2J\xC2\x9B\xC2\x85\xE2\x80\xAE\xE2\x81\xA6\xE2\x80\xA8é"
#define ODD VALID "\xFF\x9B!"
#define ODD_IN_JSON VALID "\xEF\xBF\xBD\xEF\xBF\xBD!"
#define MODEL "model " ODD ".gguf"
#define GRAPH "graph " ODD ".weft"

/* jansson is the judge of what is UTF-8. */
static void assert_harmless(const char *text, size_t length)
{
    json_t *string = json_stringn(text, length);
    if (!string) FAIL("not UTF-8: %s", text);
    json_decref(string);
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\n' && ((unsigned char)text[i] < ' ' || text[i] == 0x7F)) FAIL("a control in: %s", text);
    for (const char **raw = WORDS("\nforged", "\xC2\x9B", "\xC2\x85", "\xE2\x80\xAE", "\xE2\x81\xA6", "\xE2\x80\xA8");
         *raw; raw++)
        if (strstr(text, *raw)) FAIL("not escaped: %s", text);
}

static void assert_escaped(outcome result, int code)
{
    if (result.code != code) FAIL("exit %d: %s", result.code, result.errors);
    assert_harmless(result.output, result.output_length);
    assert_harmless(result.errors, strlen(result.errors));
    if (!strstr(result.output, "forged") && !strstr(result.errors, "forged"))
        FAIL("the odd text is not shown: %s%s", result.output, result.errors);
}

static json_t *parse(outcome result)
{
    json_error_t problem;
    assert_harmless(succeeded(result), result.output_length);
    json_t *value = json_loads(result.output, JSON_ALLOW_NUL, &problem);
    if (!value) FAIL("%s: %s", problem.text, result.output);
    return value;
}

static int set_up(void **state)
{
    enter_scratch_folder(state);
    write_seeded_gguf(MODEL, (change){"key " ODD, .value = WORD(ODD)});
    return 0;
}

TEST(paths_and_metadata_are_escaped_in_summaries)
{
    assert_escaped(WEFT("inspect", MODEL), 0);
    assert_escaped(WEFT("quantize", MODEL, "small " ODD, "Q4_0", "--allow-requantize", "-v"), 0);
    assert_escaped(WEFT("convert", "models/gpt2", "converted " ODD, "-v"), 0);
    assert_escaped(WEFT("export", "-m", MODEL, "-o", GRAPH, "--external-weights", "-v"), 0);
    outcome summary = WEFT("inspect", GRAPH);
    assert_escaped(summary, 0);
    assert_contains(summary.output, "external weights: ");
    json_t *rows = parse(WEFT("bench", "-m", GRAPH, "-p", "1", "-n", "0", "-r", "1", "--json"));
    const char *name = NULL;
    REQUIRE(json_unpack(rows, "[{s:s}]", "model_filename", &name) == 0);
    assert_string_equal(name, "graph " ODD_IN_JSON ".weft");
    json_decref(rows);
    json_decref(parse(WEFT("plan", "-m", GRAPH, "--json")));
}

TEST(a_graphs_names_are_escaped)
{
    float gain[] = {1, 2};
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x" ODD, WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n" ODD, 1, 9), weft_fixed(2)));
    weft_output(g, "y" ODD, weft_mul(g, x, weft_weight(g, "w" ODD, WEFT_F32, FIXED(2))));
    save_graph("names.weft", g, WEFT_TENSORS(TENSOR("w" ODD, WEFT_F32, gain, 2)));
    assert_escaped(WEFT("inspect", "names.weft"), 0);
    assert_escaped(WEFT("eval", "names.weft", "-i", "x" ODD "=1,2", "-o", "w" ODD, "-r", "1", "-v", "--profile"), 0);
    assert_escaped(WEFT("eval", "names.weft", "-i", "x" ODD "=1,2,3"), 1);
    assert_escaped(WEFT("eval", "names.weft", "-i", "other=1"), 1);
    assert_escaped(WEFT("eval", "names.weft"), 1);
}

TEST(the_names_in_a_safetensors_file_are_escaped)
{
    char file[1024] = "";
    json_t *header = json_pack("{s:{s:s}, s:{s:s, s:[i], s:[i,i]}}", "__metadata__", "key" VALID, VALID, VALID, "dtype",
                               "F32", "shape", 1, "data_offsets", 0, 4);
    uint64_t length = json_dumpb(header, file + 8, sizeof file - 12, 0);
    json_decref(header);
    memcpy(file, &length, sizeof length);
    outcome result = WEFT("inspect", scratch_write("names.safetensors", file, length + 12));
    assert_escaped(result, 0);
    assert_int_equal(occurrences(result.output, "forged"), 3);
}

TEST(errors_and_warnings_are_escaped)
{
    write_seeded_gguf("family.gguf", (change){"general.architecture", .value = WORD(ODD)});
    write_seeded_gguf("spelling.gguf", (change){"tokenizer.ggml.model", .value = WORD(ODD)});
    write_seeded_gguf("template.gguf", (change){"tokenizer.chat_template",
                                                .value = WORD("{{ raise_exception('a\nforged\033[2J\xC2\x9B') }}")});
    const char **calls[] = {
        WORDS("run"),
        WORDS("chat"),
        WORDS("embed", "-p", "a"),
        WORDS("logits", "--tokens", "1", "-o", "out"),
        WORDS("bench"),
        WORDS("plan"),
        WORDS("perplexity", "-f", "-"),
        WORDS("export", "-o", "out"),
        WORDS("convert", "out"),
        WORDS("tokenize", "-p", "a"),
        WORDS("quantize", "out", "Q4_0"),
        WORDS("eval"),
        WORDS("inspect"),
    };
    enum { OPENING_MODELS = 9 };
    for (size_t i = 0; i < WEFT_COUNT(calls); i++) {
        const char *words[16] = {calls[i][0], "-m", "absent " ODD};
        for (size_t w = 1; calls[i][w]; w++) words[w + 2] = calls[i][w];
        assert_escaped(finish(start(IN(0), words)), 1);
        words[2] = "family.gguf";
        if (i < OPENING_MODELS) assert_escaped(finish(start(IN(0), words)), 1);
    }
    assert_escaped(WEFT("inspect", "family.gguf"), 0);
    assert_escaped(WEFT("inspect", "spelling.gguf"), 0);
    assert_escaped(WEFT("tokenize", "-m", "spelling.gguf", "-p", "a"), 1);
    assert_escaped(WEFT("chat", "-m", "template.gguf", "--chat-template", "own"), 1);
    assert_escaped(WEFT("keygen", ODD "/key"), 1);
    assert_escaped(WEFT("worker", "--key", ODD), 1);
    assert_escaped(WEFT("devices", "--rpc", "unix:forged\033[2J\xFF"), 1);
    assert_escaped(WEFT("plan", "-m", MODEL, "-ot", "forged\033\xE2\x80\xAE=cpu"), 0);
    assert_escaped(WEFT(ODD), 2);
    assert_escaped(WEFT("run", "-" ODD), 2);
    assert_escaped(WEFT("run", "-n", ODD), 2);
}

/* The seeded model, with the given text after the space and after each letter. */
static void write_parrot(const char *text)
{
    static weft_gguf_string tokens[SEEDED_VOCABULARY] = {{"<unk>", 5}, {"<s>", 3}, {"</s>", 4}};
    static char spellings[SEEDED_VOCABULARY][64];
    for (int i = 3; i < SEEDED_VOCABULARY; i++) {
        if (i < 259) snprintf(spellings[i], sizeof *spellings, "<0x%02X>", (unsigned char)(i - 3));
        else snprintf(spellings[i], sizeof *spellings, "%c%s", i == 259 ? ' ' : 'a' + i - 260, text);
        tokens[i] = (weft_gguf_string){spellings[i], strlen(spellings[i])};
    }
    write_seeded_gguf("parrot.gguf", (change){"tokenizer.ggml.tokens",
                                              .value = WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, tokens, SEEDED_VOCABULARY)});
}

static const char *on_terminal(const char *const *words)
{
    test_terminal screen = open_terminal();
    pid_t process = start(IN(.output = screen.inside), words);
    const char *shown = read_terminal(screen);
    succeeded(finish(process));
    return shown;
}

TEST(generated_text_is_exact_in_a_pipe_and_harmless_on_a_terminal)
{
    /* A joiner and a right-to-left mark belong to ordinary text. */
#define ORDINARY "\"é\\\t\xE2\x80\x8D\xE2\x80\x8F"
#define SAID "<" ORDINARY "\r\n\rx\033]0;\a\x7F\xC2\x9B\xE2\x80\xAE>"
    write_parrot(SAID);
#define TALK "-m", "parrot.gguf", "--ignore-eos", "-s", "1", "--temp", "100", "--top-k", "0", "-n", "150"
#define CHAT "chat", TALK, "--chat-template", "chatml", "-st", "-p", "a"
    const char **calls[] = {WORDS("run", TALK), WORDS(CHAT)};
    for (size_t i = 0; i < WEFT_COUNT(calls); i++) {
        outcome piped = finish(start(IN(0), calls[i]));
        assert_non_null(memmem(succeeded(piped), piped.output_length, SAID, strlen(SAID)));
        const char *shown = on_terminal(calls[i]);
        assert_contains(shown, "<" ORDINARY "\n\\rx\\u001b]0;\\u0007\\u007f\\u009b\\u202e>");
        json_t *as_utf8 = json_string(shown);
        assert_non_null(as_utf8);
        json_decref(as_utf8);
        for (; *shown; shown++) assert_true((unsigned char)*shown >= ' ' || *shown == '\n' || *shown == '\t');
    }
    json_t *turn = parse(WEFT(CHAT, "--json")), *reply = json_object_get(turn, "reply");
    assert_non_null(memmem(json_string_value(reply), json_string_length(reply), SAID, strlen(SAID)));
    json_decref(turn);
    outcome pieces = WEFT("tokenize", "-m", "parrot.gguf", "-p", ODD);
    assert_harmless(succeeded(pieces), pieces.output_length);
}

/* NOLINTEND(misc-misleading-bidirectional,bugprone-suspicious-missing-comma) */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_and_metadata_are_escaped_in_summaries),
        cmocka_unit_test(a_graphs_names_are_escaped),
        cmocka_unit_test(the_names_in_a_safetensors_file_are_escaped),
        cmocka_unit_test(errors_and_warnings_are_escaped),
        cmocka_unit_test(generated_text_is_exact_in_a_pipe_and_harmless_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
