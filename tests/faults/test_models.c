/* Each allocation and each system call fails in turn, in every step that a language model goes through. A step either
 * gives an error or what it gives without a failure. The model, context and embedder that meet all the failures are
 * the same throughout, and must go on working after each. */
#include "base/checksum.h"
#include "base/error.h"
#include "base/memory.h"
#include "faults/calls.h"
#include "support/scratch.h"

#include <weft/llm.h>

#include <stdio.h>
#include <unistd.h>

#define MODELS WEFT_SOURCE_DIR "/tests/reference/models/"
#define BERT WEFT_SOURCE_DIR "/tests/reference/encoders/bert"
#define SAVED WEFT_SOURCE_DIR "/tests/llm/model/version1/llama.sequence"
#define SMALL WEFT_OPTIONS(weft_context_options, .capacity = 200)
#define OUTPUT "out/file"
#define OLD "what was there before"

static const int32_t prompt[] = {40, 41, 42};
static const weft_passage passages[] = {{"Warp and weft", 13}, {"", 0}, {"caf\u00e9", 5}};

/* What the steps use, and what the last of them gave. */
static weft_model *model;
static weft_context *context;
static weft_embedder *embedder;
static weft_checksum outcome;

typedef weft_status model_step(const char *path, weft_error *error);

static bool note_token(void *user, int32_t token, const char *text, size_t length)
{
    (void)user;
    weft_checksum_add(&outcome, &token, sizeof token);
    weft_checksum_add(&outcome, text, length);
    return true;
}

static weft_status generate_in(weft_context *own, weft_sampler *sampler, weft_error *error)
{
    weft_generate_options options = {sizeof options, .limit = 3, .sampler = sampler, .callback = note_token};
    return weft_generate(own, prompt, WEFT_COUNT(prompt), &options, NULL, error);
}

/* Where a step was to write, there is all of its file or else the old one, and nothing beside it. */
static weft_status note_output(weft_status status)
{
    size_t bytes = 0;
    char *file = scratch_read(OUTPUT, &bytes);
    weft_checksum_add(&outcome, file, bytes);
    if (status != WEFT_OK) assert_string_equal(file, OLD);
    else REQUIRE(unlink(scratch_path(OUTPUT)) == 0 && scratch_write_text(OUTPUT, OLD));
    assert_int_equal(scratch_count("out"), 1);
    free(file);
    return status;
}

/* ---- The steps ---- */

static weft_status open_model(const char *path, weft_error *error)
{
    weft_model *own = weft_model_open(path, NULL, error);
    if (!own) return error->code;
    const weft_tokenizer *tokenizer = weft_model_tokenizer(own, error);
    if (!tokenizer) FAIL("a failure passes for a model without a tokenizer: %s", error->message);
    weft_checksum_add(&outcome, &weft_model_describe(own)->parameters, sizeof(uint64_t));
    weft_checksum_add(&outcome, &weft_tokenizer_describe(tokenizer)->eos, sizeof(int32_t));
    weft_model_free(own);
    return WEFT_OK;
}

static weft_status tokenize(const char *path, weft_error *error)
{
    size_t count = 0, length = 0;
    weft_tokenizer *tokenizer = weft_tokenizer_open(path, error);
    int32_t *tokens = tokenizer ? weft_tokenizer_encode(tokenizer, "A caf\u00e9", 7, NULL, &count, error) : NULL;
    char *text = tokens ? weft_tokenizer_decode(tokenizer, tokens, count, NULL, &length, error) : NULL;
    weft_status status = text ? WEFT_OK : error->code;
    if (text) weft_checksum_add(&outcome, tokens, count * sizeof *tokens);
    if (text) weft_checksum_add(&outcome, text, length);
    weft_free(text);
    weft_free(tokens);
    weft_tokenizer_free(tokenizer);
    return status;
}

static weft_status run_new_context(weft_model *own, weft_error *error)
{
    weft_context *fresh = weft_context_new(own, SMALL, error);
    weft_status status = fresh ? generate_in(fresh, NULL, error) : error->code;
    weft_context_free(fresh);
    return status;
}

/* This one opens the devices and starts their threads too. */
static weft_status open_and_run(const char *path, weft_error *error)
{
    weft_model *own = weft_model_open(path, WEFT_OPTIONS(weft_model_options, .no_mmap = true), error);
    weft_status status = run_new_context(own, error);
    weft_model_free(own);
    return status;
}

static weft_status make_context(const char *path, weft_error *error)
{
    (void)path;
    return run_new_context(model, error);
}

static weft_status sample(const char *path, weft_error *error)
{
    (void)path;
    weft_sampler_options options = {sizeof options, prompt, 1, 1.5F, 8, 40, 0.9F, 0.01F, 1, .seed = 7};
    weft_sampler *sampler = weft_sampler_new(weft_model_describe(model)->token_count, &options, error);
    weft_status status = sampler ? weft_sequence_trim(context, 0, 0, error) : error->code;
    if (status == WEFT_OK) status = generate_in(context, sampler, error);
    weft_sampler_free(sampler);
    return status;
}

/* The messages are long enough for the last to push out the first. */
static weft_status chat(const char *path, weft_error *error)
{
    static const char text[] = "Tell me more of the loom.";
    (void)path;
    WEFT_TRY(weft_sequence_trim(context, 0, 0, error));
    weft_chat_template *format = weft_chat_template_new(weft_model_tokenizer(model, error), "llama2", error);
    weft_chat_options options = {sizeof options, .system = "Be brief.", .limit = 2, .callback = note_token};
    weft_chat *own = weft_chat_new(context, format, &options, error);
    weft_status status = own ? WEFT_OK : error->code;
    for (weft_reply reply = {0}; status == WEFT_OK && !reply.dropped_turns;) {
        size_t before = 0, after = 0;
        weft_chat_messages(own, &before);
        status = weft_chat_say(own, text, sizeof text - 1, &reply, error);
        weft_chat_messages(own, &after);
        if (status != WEFT_OK) assert_int_equal(after, before);
    }
    weft_chat_free(own);
    weft_chat_template_free(format);
    return status;
}

static weft_status embed_with(weft_embedder *own, weft_error *error)
{
    float vectors[WEFT_COUNT(passages)][32] = {0};
    WEFT_TRY(own ? weft_embed(own, passages, WEFT_COUNT(passages), vectors[0], NULL, error) : error->code);
    /* A shortage may leave the weights unpacked, which changes the last bits. */
    for (size_t i = 0; i < sizeof vectors / sizeof **vectors; i++)
        weft_checksum_add(&outcome, &(bool){vectors[i / 32][i % 32] > 0}, 1);
    return WEFT_OK;
}

static weft_status make_embedder(const char *path, weft_error *error)
{
    (void)path;
    weft_embedder *own = weft_embedder_new(model, NULL, error);
    weft_status status = embed_with(own, error);
    weft_embedder_free(own);
    return status;
}

static weft_status embed(const char *path, weft_error *error)
{
    (void)path;
    return embed_with(embedder, error);
}

static weft_status convert(const char *path, weft_error *error)
{
    (void)path;
    const weft_convert_options *options = WEFT_OPTIONS(weft_convert_options, .name = "seeded", .type = "q8_0");
    return note_output(weft_model_convert(model, scratch_path(OUTPUT), options, error));
}

static weft_status export(const char *path, weft_error *error)
{
    (void)path;
    return note_output(weft_model_export(model, scratch_path(OUTPUT), NULL, error));
}

static weft_status restore_and_save(const char *path, weft_error *error)
{
    (void)path;
    size_t count = 0;
    WEFT_TRY(weft_sequence_trim(context, 0, 0, error));
    WEFT_TRY(weft_context_decode(context, &(weft_span){.tokens = prompt, .count = 2}, 1, NULL, error));
    weft_status status = weft_sequence_restore(context, 0, SAVED, error);
    const int32_t *tokens = weft_sequence_tokens(context, 0, &count);
    if (status == WEFT_OK) return note_output(weft_sequence_save(context, 0, scratch_path(OUTPUT), error));
    REQUIRE(count == 2 && tokens[1] == prompt[1]);
    return status;
}

/* ---- The sweeps ---- */

typedef enum lasting { NOTHING, A_MODEL, A_CONTEXT, AN_EMBEDDER } lasting;

typedef struct trial {
    const char *name;
    model_step *step;
    const char *path; /* in the scratch folder, unless it is absolute */
    lasting needs;
    bool makes_no_calls;
    bool is_slow;
} trial;

static const trial trials[] = {
    {"opening a folder with shards", open_model, MODELS "llama3", .needs = NOTHING},
    {"opening an encoder", open_model, BERT, .needs = NOTHING},
    {"opening a GGUF", open_model, "llama.gguf", .needs = NOTHING},
    {"opening an exported model", open_model, "llama.weft", .needs = NOTHING},
    {"opening one with external weights", open_model, "external.weft", .needs = NOTHING},
    {"a folder's tokenizer", tokenize, BERT, .needs = NOTHING},
    {"a GGUF's tokenizer", tokenize, "llama.gguf", .needs = NOTHING},
    {"from a file to tokens", open_and_run, "llama.gguf", .needs = NOTHING},
    {"a context of a folder", make_context, MODELS "gpt2", .needs = A_MODEL},
    {"a context of an exported model", make_context, "external.weft", .needs = A_MODEL},
    {"a context with experts", make_context, MODELS "mixtral", .needs = A_MODEL, .is_slow = true},
    {"a context with windows", make_context, MODELS "gemma3", .needs = A_MODEL, .is_slow = true},
    {"a second context", make_context, MODELS "llama", .needs = A_CONTEXT},
    {"sampling", sample, MODELS "llama", .needs = A_CONTEXT, .makes_no_calls = true},
    {"a chat", chat, MODELS "llama", .needs = A_CONTEXT, .makes_no_calls = true},
    {"making an embedder", make_embedder, BERT, .needs = A_MODEL},
    {"embedding", embed, BERT, .needs = AN_EMBEDDER, .makes_no_calls = true},
    {"converting", convert, MODELS "mixtral", .needs = A_MODEL},
    {"converting an encoder", convert, BERT, .needs = A_MODEL, .is_slow = true},
    {"exporting a folder", export, MODELS "llama", .needs = A_MODEL},
    {"exporting a GGUF", export, "llama.gguf", .needs = A_MODEL, .is_slow = true},
    {"restoring and saving", restore_and_save, MODELS "llama", .needs = A_CONTEXT},
};

static char trial_path[1024];
static uint64_t expected;

static weft_status take_step(const void *argument, weft_error *error)
{
    const trial *t = argument;
    outcome = weft_checksum_start();
    weft_status status = t->step(trial_path, error);
    if (status == WEFT_INVALID) FAIL("the caller is blamed for a failure: %s", error->message);
    WEFT_TRY(status);
    if (weft_checksum_value(&outcome) != expected) FAIL("with a failure, it succeeds and gives something else");
    return WEFT_OK;
}

static void run_trial(void **state)
{
    const trial *t = *state;
    weft_error error;
    if ((t->is_slow || (WEFT_EMULATED && t->needs < A_CONTEXT)) && !getenv("WEFT_TEST_LONG"))
        SKIP("it is slow; WEFT_TEST_LONG runs it");
    snprintf(trial_path, sizeof trial_path, "%s", t->path[0] == '/' ? t->path : scratch_path(t->path));
    if (t->needs >= A_MODEL) ASSERT_MADE(model = weft_model_open(trial_path, NULL, &error));
    if (t->needs == A_CONTEXT) ASSERT_MADE(context = weft_context_new(model, SMALL, &error));
    if (t->needs == AN_EMBEDDER) ASSERT_MADE(embedder = weft_embedder_new(model, NULL, &error));
    /* This also makes what a lasting object makes only once, which would pass for a leak. */
    outcome = weft_checksum_start();
    ASSERT_OK(t->step(trial_path, &error));
    expected = weft_checksum_value(&outcome);

    fail_each_allocation_saying(take_step, t, "");
    if (t->makes_no_calls) return;
    /* A context outlives any one of these, by trying again without packing. */
    fail_each_call(take_step, t);
    assert_true(fail_calls_from_each(take_step, t) > 0);
}

static int free_lasting(void **state)
{
    (void)state;
    weft_embedder_free(embedder);
    weft_context_free(context);
    weft_model_free(model);
    embedder = NULL, context = NULL, model = NULL;
    return 0;
}

static int write_models(void **state)
{
    (void)state;
    weft_error error;
    scratch_folder("out");
    scratch_write_text(OUTPUT, OLD);
    weft_model *folder = weft_model_open(MODELS "llama", NULL, &error);
    ASSERT_MADE(folder);
    ASSERT_OK(weft_model_convert(folder, scratch_path("llama.gguf"), NULL, &error));
    ASSERT_OK(weft_model_export(folder, scratch_path("llama.weft"), NULL, &error));
    weft_model *file = weft_model_open(scratch_path("llama.gguf"), NULL, &error);
    ASSERT_MADE(file);
    const weft_export_options *external = WEFT_OPTIONS(weft_export_options, .external_weights = true);
    ASSERT_OK(weft_model_export(file, scratch_path("external.weft"), external, &error));
    weft_model_free(file);
    weft_model_free(folder);
    return 0;
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(trials)];
    for (size_t i = 0; i < WEFT_COUNT(trials); i++)
        tests[i] = (struct CMUnitTest){trials[i].name, run_trial, NULL, free_lasting, (void *)&trials[i]};
    return cmocka_run_group_tests(tests, write_models, NULL);
}
