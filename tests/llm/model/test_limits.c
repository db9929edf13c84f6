/* What is past a stated limit is refused by name, in little memory. */
#include "fixture.h"

#include "base/memory.h"
#include "support/memory_cap.h"
#include "support/scratch.h"

#include <stdio.h>
#include <unistd.h>

#define BERT WEFT_SOURCE_DIR "/tests/reference/encoders/bert/"
#define BPE "\"model\": {\"vocab\": {\"a\": 0}, \"merges\": []}}"
#define DOUBLING "{\"type\": \"Replace\", \"pattern\": {\"String\": \"a\"}, \"content\": \"aa\"},"
#define STEPS "{\"normalizer\": {\"type\": \"Sequence\", \"normalizers\": ["
#define LAST_STEP "{\"type\": \"NFC\"}]}," BPE
#define SPLIT "{\"pre_tokenizer\": {\"type\": \"Split\", \"pattern\": {\"Regex\": \""

enum { MIB = 1 << 20, ROOM = 16 * MIB, MOST_TOKENS = 1 << 22 };

/* ---- Folders with one file changed ---- */

static char folder[1024];

/* Gives the path at which the test is to write the one file that is left out. Without a source it is alone. */
static const char *link_model_but(const char *source, const char *changed)
{
    static const char *const names[] = {"config.json", "model.safetensors", "tokenizer.json"};
    static char path[1100];
    static int count;
    char original[1024];
    snprintf(path, sizeof path, "%d", count++);
    snprintf(folder, sizeof folder, "%s", scratch_folder(path));
    for (size_t i = 0; source && i < WEFT_COUNT(names); i++) {
        snprintf(original, sizeof original, "%s%s", source, names[i]);
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        if (strcmp(names[i], changed) != 0) REQUIRE(symlink(original, path) == 0);
    }
    snprintf(path, sizeof path, "%s/%s", folder, changed);
    return path;
}

typedef struct excess {
    const char *start, *unit;
    size_t count;
    const char *end, *words;
} excess;

/* Gives the file's size. */
static size_t write_excess(const char *path, excess text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text.start, file);
    for (size_t i = 0; i < text.count; i++) fputs_unlocked(text.unit, file);
    fputs(text.end, file);
    size_t bytes = (size_t)ftell(file);
    REQUIRE(fclose(file) == 0);
    return bytes;
}

/* A tokenizer that weft lacks is an error only when it is asked for. */
static weft_status use_model(const void *path, weft_error *error)
{
    weft_model *model = weft_model_open(path, NULL, error);
    if (model) weft_model_tokenizer(model, error);
    weft_model_free(model);
    return error->code;
}

/* Some limits are met only with a text. */
static weft_status use_tokenizer(const void *path, weft_error *error)
{
    char text[4000];
    size_t count = 0;
    memset(text, 'a', sizeof text);
    weft_tokenizer *tokenizer = weft_tokenizer_open(path, error);
    if (tokenizer) weft_free(weft_tokenizer_encode(tokenizer, text, sizeof text, NULL, &count, error));
    weft_tokenizer_free(tokenizer);
    return error->code;
}

static void assert_refused(watched_work *use, size_t more_bytes, const char *words)
{
    weft_error error = {0};
    call_under_cap(use, folder, more_bytes, &error);
    if (error.code == WEFT_NO_MEMORY || !strstr(error.message, words))
        FAIL("expected \"%s\", got %d: %s", words, error.code, error.message);
}

TEST(a_tokenizer_past_a_limit_is_refused)
{
    static const excess cases[] = {
        {"{\"model\": {\"vocab\": {", "\"\":0,", MOST_TOKENS, "\"\":0}}}", "tokens are over the limit of 4194304"},
        {"{\"model\": {\"merges\": [", "\"\",", MOST_TOKENS, "\"\"]}}", "merges are over the limit of 4194304"},
        {"{\"model\": {\"merges\": [], \"vocab\": {\"", "a", 16385, "\": 0}}}", "over the limit of 16384"},
        {"{\"model\": {\"merges\": [], \"vocab\": {\"", "\\n", MIB, "\": 0}}}", "over the limit of 16384"},
        {"{\"model\": {\"merges\": [], \"vocab\": {\"a\": ", "9", 9, "}}}", "far outside the vocabulary"},
        {"{\"model\": {\"vocab\": {\"a\": 0}, \"max_input_chars_per_word\": 1001}}", "", 0, "", "from 1 to 1000"},
        {"{\"x\": ", "[", 100000, "", "depth"},
        {STEPS, "{\"type\": \"NFD\"},", 64, LAST_STEP, "over 64 steps"},
        {STEPS, "{\"type\": \"Sequence\", \"normalizers\": [", 8, "]}]}]}]}]}]}]}]}]}," BPE, "nest too deeply"},
        {STEPS, DOUBLING, 40, LAST_STEP, "over 64 times as long"},
        {"{\"added_tokens\": [{\"id\": 0, \"content\": \"a\"}], \"normalizer\": {\"type\": \"Sequence\", "
         "\"normalizers\": [",
         DOUBLING, 40, LAST_STEP, "over 64 times as long"},
        {"{\"normalizer\": {\"type\": \"Replace\", \"pattern\": {\"String\": \"a\"}, \"content\": \"", "b", MIB,
         "\"}," BPE, "over 64 times as long"},
        {SPLIT, "\\\\p{", 5462, "\"}}," BPE, "over the limit of 16384 bytes"},
        {SPLIT "(?:", "()", 2000, "a)*b?$\"}}," BPE, "heap limit"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        if (WEFT_EMULATED && cases[i].count == MOST_TOKENS) continue;
        size_t bytes = write_excess(link_model_but(NULL, "tokenizer.json"), cases[i]);
        assert_refused(use_tokenizer, (size_t)64 * MIB + 5 * bytes, cases[i].words);
    }
}

TEST(added_tokens_past_their_total_are_refused)
{
    FILE *file = fopen(link_model_but(NULL, "tokenizer.json"), "w");
    REQUIRE(file);
    fputs("{\"added_tokens\": [", file);
    for (int id = 1; id <= 129; id++)
        fprintf(file, "%s{\"id\": %d, \"special\": true, \"content\": \"%-16384d\"}", id > 1 ? "," : "", id, id);
    fputs("]," BPE, file);
    REQUIRE(fclose(file) == 0);
    assert_refused(use_tokenizer, (size_t)256 * MIB, "added tokens total over 2097152 bytes");
}

/* The files are sparse, and the cap leaves room to map one and not to copy it. */
TEST(a_file_past_its_size_is_refused_unread)
{
    static const struct {
        const char *source, *name;
    } cases[] = {
        {MODELS "llama/", "config.json"},
        {MODELS "llama/", "tokenizer.json"},
        {MODELS "llama/", "tokenizer_config.json"},
        {MODELS "llama/", "chat_template.jinja"},
        {BERT, "modules.json"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        const char *path = link_model_but(cases[i].source, cases[i].name);
        write_excess(path, (excess){"{\"a\": [", "1, ", 2000, .end = ""});
        REQUIRE(truncate(path, (off_t)256 * MIB + 1) == 0);
        assert_refused(use_model, (size_t)(256 + 16) * MIB, "over the limit of 256 MiB");
    }
}

/* Of two equal keys the later counts. A size within its limit is still refused if the tensors do not back it. */
TEST(a_size_past_its_limit_or_its_tensors_is_refused)
{
    static const char *const cases[][2] = {
        {"\"num_hidden_layers\": 4097}", "from 1 to 4096"},
        {"\"num_hidden_layers\": 4096}", "layers.2.input_layernorm.weight is missing"},
        {"\"hidden_size\": 16777217}", "from 1 to 16777216"},
        {"\"hidden_size\": 16777216}", "has shape"},
        {"\"intermediate_size\": 16777217}", "from 1 to 16777216"},
        {"\"vocab_size\": 16777217}", "from 1 to 16777216"},
        {"\"vocab_size\": 16777216}", "has shape"},
        {"\"num_attention_heads\": 16385}", "from 1 to 16384"},
        {"\"head_dim\": 16385}", "from 1 to 16384"},
        {"\"model_type\": \"mixtral\", \"num_local_experts\": 16385}", "from 0 to 16384"},
        {"\"max_position_embeddings\": 4294967296}", "from 1 to 4294967295"},
    };
    REQUIRE(symlink(MODELS "llama/config.json", scratch_path("config")) == 0);
    char *settings = scratch_read("config", NULL);
    *strrchr(settings, '}') = ',';
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_excess(link_model_but(MODELS "llama/", "config.json"), (excess){settings, .end = cases[i][0]});
        assert_refused(use_model, ROOM, cases[i][1]);
    }
    free(settings);
}

/* ---- Calls ---- */

static weft_status make_context(const void *options, weft_error *error)
{
    weft_model *model = weft_model_open(MODELS "llama", NULL, error);
    weft_context_free(weft_context_new(model, options, error));
    weft_model_free(model);
    return error->code;
}

TEST(a_context_past_a_limit_is_refused)
{
    weft_error error = {0};
    const weft_context_options long_one = {sizeof long_one, .capacity = (1 << 24) + 1};
    const weft_context_options many = {sizeof many, .sequences = 65537};
    /* This one has no cap, since it first looks for devices, which may load a GPU's runtime. */
    ASSERT_FAILS(make_context(&long_one, &error), WEFT_NO_MEMORY, "more memory than a cache can address");
    ASSERT_FAILS(call_under_cap(make_context, &many, ROOM, &error), WEFT_INVALID, "at most 65536 sequences");
}

typedef struct conversation {
    const char *source;
    const weft_message *messages;
    size_t count;
    weft_status code;
    const char *words;
} conversation;

static weft_status render(const void *argument, weft_error *error)
{
    const conversation *chat = argument;
    weft_tokenizer *tokenizer = weft_tokenizer_open(MODELS "llama", error);
    weft_chat_template *format = weft_chat_template_new(tokenizer, chat->source, error);
    if (format) weft_free(weft_chat_render(format, chat->messages, chat->count, NULL, NULL, error));
    weft_chat_template_free(format);
    weft_tokenizer_free(tokenizer);
    return error->code;
}

TEST(a_chat_past_a_limit_is_refused)
{
    enum { MOST_MESSAGES = 1 << 20 };
    static char source[MIB + 2];
    weft_message *messages = calloc(MOST_MESSAGES + 1, sizeof *messages);
    REQUIRE(messages);
    for (size_t i = 0; i <= 256; i++) messages[i] = (weft_message){"user", source, MIB};
    memset(source, '{', sizeof source - 1);
    const conversation cases[] = {
        {source, NULL, 0, WEFT_UNSUPPORTED, "over 1 MiB"},
        {source + 1, NULL, 0, WEFT_UNSUPPORTED, "nests too deeply"},
        {"{{ range(1000000000) }}", NULL, 0, WEFT_UNSUPPORTED, "too much time or memory"},
        {"chatml", messages, MOST_MESSAGES + 1, WEFT_INVALID, "at most 1048576 messages"},
        {"chatml", messages, 257, WEFT_INVALID, "at most 256 MiB"},
    };
    for (const conversation *chat = cases; chat < cases + WEFT_COUNT(cases); chat++) {
        weft_error error = {0};
        ASSERT_FAILS(call_under_cap(render, chat, (size_t)64 * MIB + ROOM, &error), chat->code, chat->words);
    }
    free(messages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tokenizer_past_a_limit_is_refused),
        cmocka_unit_test(added_tokens_past_their_total_are_refused),
        cmocka_unit_test(a_file_past_its_size_is_refused_unread),
        cmocka_unit_test(a_size_past_its_limit_or_its_tensors_is_refused),
        cmocka_unit_test(a_chat_past_a_limit_is_refused),
        cmocka_unit_test(a_context_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
