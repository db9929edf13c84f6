/* What is past a stated limit is refused by name, in little memory. */
#include "fixture.h"

#include "base/memory.h"
#include "support/scratch.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define BERT WEFT_SOURCE_DIR "/tests/reference/encoders/bert/"
#define BPE "\"model\": {\"vocab\": {\"a\": 0}, \"merges\": []}}"
#define DOUBLING "{\"type\": \"Replace\", \"pattern\": {\"String\": \"a\"}, \"content\": \"aa\"},"
#define STEPS "{\"normalizer\": {\"type\": \"Sequence\", \"normalizers\": ["
#define LAST_STEP "{\"type\": \"NFC\"}]}," BPE
#define SPLIT "{\"pre_tokenizer\": {\"type\": \"Split\", \"pattern\": {\"Regex\": \""

enum { MIB = 1 << 20, MOST_TOKENS = 1 << 22 };

/* ---- A cap on memory ---- */

static struct rlimit usual;

/* Sanitizers and emulators map far more for themselves, so they go without. */
static void cap_memory(size_t more_bytes)
{
    char line[200];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file) && fclose(file) == 0 && getrlimit(RLIMIT_AS, &usual) == 0);
    struct rlimit cap = {strtoul(line, NULL, 10) * (size_t)getpagesize() + more_bytes, usual.rlim_max};
#ifdef __SANITIZE_ADDRESS__
    cap = usual;
#endif
    if (!WEFT_EMULATED) REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
}

static void lift_cap(void)
{
    if (!WEFT_EMULATED) REQUIRE(setrlimit(RLIMIT_AS, &usual) == 0);
}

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
static void use_model(weft_error *error)
{
    weft_model *model = weft_model_open(folder, NULL, error);
    if (model) weft_model_tokenizer(model, error);
    weft_model_free(model);
}

/* Some limits are met only with a text. */
static void use_tokenizer(weft_error *error)
{
    char text[4000];
    size_t count = 0;
    memset(text, 'a', sizeof text);
    weft_tokenizer *tokenizer = weft_tokenizer_open(folder, error);
    if (tokenizer) weft_free(weft_tokenizer_encode(tokenizer, text, sizeof text, NULL, &count, error));
    weft_tokenizer_free(tokenizer);
}

static void assert_refused(void (*use)(weft_error *error), size_t more_bytes, const char *words)
{
    weft_error error = {0};
    cap_memory(more_bytes);
    use(&error);
    lift_cap();
    if (error.code == WEFT_NO_MEMORY || !strstr(error.message, words))
        FAIL("expected \"%s\", got %d: %s", words, error.code, error.message);
}

TEST(a_tokenizer_past_a_limit_is_refused)
{
    static const excess cases[] = {
        {"{\"model\": {\"vocab\": {", "\"\":0,", MOST_TOKENS, "\"\":0}}}", "tokens are over the limit of 4194304"},
        {"{\"model\": {\"merges\": [", "\"\",", MOST_TOKENS, "\"\"]}}", "merges are over the limit of 4194304"},
        {"{\"model\": {\"merges\": [], \"vocab\": {\"", "a", 16385, "\": 0}}}", "over the limit of 16384"},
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
        size_t mebibytes;
    } cases[] = {
        {MODELS "llama/", "config.json", 256},
        {MODELS "llama/", "tokenizer.json", 256},
        {MODELS "llama/", "tokenizer_config.json", 256},
        {MODELS "llama/", "chat_template.jinja", 256},
        {BERT, "modules.json", 1},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        char words[64];
        const char *path = link_model_but(cases[i].source, cases[i].name);
        write_excess(path, (excess){"{\"a\": [", "1, ", 2000, .end = ""});
        REQUIRE(truncate(path, (off_t)(cases[i].mebibytes * MIB + 1)) == 0);
        snprintf(words, sizeof words, "over the limit of %zu MiB", cases[i].mebibytes);
        assert_refused(use_model, (cases[i].mebibytes + 16) * MIB, words);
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
        assert_refused(use_model, (size_t)16 * MIB, cases[i][1]);
    }
    free(settings);
}

/* ---- Calls ---- */

TEST(a_context_or_a_chat_past_a_limit_is_refused)
{
    enum { MOST_MESSAGES = 1 << 20 };
    static char source[MIB + 2];
    weft_error errors[6], error;
    weft_model *model = weft_model_open(MODELS "llama", NULL, &error);
    weft_context *first = weft_context_new(model, NULL, &error);
    ASSERT_MADE(first);
    const weft_tokenizer *tokenizer = weft_model_tokenizer(model, &error);
    weft_chat_template *format = weft_chat_template_new(tokenizer, "chatml", &error);
    weft_message *messages = calloc(MOST_MESSAGES + 1, sizeof *messages);
    REQUIRE(format && messages);
    for (size_t i = 0; i <= 256; i++) messages[i] = (weft_message){"user", source, MIB};
    memset(source, '{', sizeof source - 1);

    cap_memory((size_t)16 * MIB);
    bool is_any_made =
        weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = (1 << 24) + 1), &errors[0]) ||
        weft_context_new(model, WEFT_OPTIONS(weft_context_options, .sequences = 65537), &errors[1]) ||
        weft_chat_template_new(tokenizer, source, &errors[2]) ||
        weft_chat_template_new(tokenizer, source + 1, &errors[3]) ||
        weft_chat_render(format, messages, MOST_MESSAGES + 1, NULL, NULL, &errors[4]) ||
        weft_chat_render(format, messages, 257, NULL, NULL, &errors[5]);
    lift_cap();
    assert_false(is_any_made);
    static const char *const words[] = {"more memory than a cache can address",
                                        "at most 65536 sequences",
                                        "over 1 MiB",
                                        "nests too deeply",
                                        "at most 1048576 messages",
                                        "at most 256 MiB"};
    for (size_t i = 0; i < WEFT_COUNT(words); i++)
        if (!strstr(errors[i].message, words[i])) FAIL("expected \"%s\", got: %s", words[i], errors[i].message);
    free(messages);
    weft_chat_template_free(format);
    weft_context_free(first);
    weft_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tokenizer_past_a_limit_is_refused),
        cmocka_unit_test(added_tokens_past_their_total_are_refused),
        cmocka_unit_test(a_file_past_its_size_is_refused_unread),
        cmocka_unit_test(a_size_past_its_limit_or_its_tensors_is_refused),
        cmocka_unit_test(a_context_or_a_chat_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
