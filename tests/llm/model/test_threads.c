/* Contexts of one model, and of separate ones, give on many threads at once what they give alone. */
#include "fixture.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/memory.h"
#include "support/scratch.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#define BERT WEFT_SOURCE_DIR "/tests/reference/encoders/bert"

enum { THREADS = 6, ROUNDS = 3 };

/* Whatever of the first three is NULL, a thread makes for itself. */
typedef struct job {
    weft_model *model;
    weft_chat_template *format;
    weft_placer *placer;
    const char *path;
    uint64_t seed;
    char saved[1024];
    weft_checksum outcome;
    weft_error error;
} job;

static weft_status talk(job *self, weft_context *context, const weft_chat_template *format, weft_sampler *sampler)
{
    weft_error *error = &self->error;
    weft_reply reply = {0};
    weft_chat *chat =
        weft_chat_new(context, format, WEFT_OPTIONS(weft_chat_options, .sampler = sampler, .limit = 4), error);
    weft_status status = chat ? weft_chat_say(chat, "hi", 2, &reply, error) : error->code;
    if (status == WEFT_OK) weft_checksum_add(&self->outcome, reply.text, reply.length);
    weft_chat_free(chat);
    WEFT_TRY(status);

    float logits[VOCABULARY];
    WEFT_TRY(weft_sequence_save(context, 0, self->saved, error));
    WEFT_TRY(weft_sequence_restore(context, 1, self->saved, error));
    WEFT_TRY(weft_context_decode(context, &(weft_span){1, &(int32_t){7}, 1, 1}, 1, logits, error));
    weft_checksum_add(&self->outcome, logits, sizeof logits);
    return WEFT_OK;
}

static void generate(job *self, weft_model *model)
{
    weft_error *error = &self->error;
    const weft_chat_template *format = self->format;
    weft_chat_template *own =
        format ? NULL : weft_chat_template_new(weft_model_tokenizer(model, error), "mistral", error);
    weft_sampler *sampler =
        weft_sampler_new(VOCABULARY, WEFT_OPTIONS(weft_sampler_options, .temperature = 1, .seed = self->seed), error);
    weft_context *context =
        weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 100, .sequences = 2, .batch = 8), error);
    if (sampler && context) talk(self, context, own ? own : format, sampler);
    weft_context_free(context);
    weft_sampler_free(sampler);
    weft_chat_template_free(own);
}

static void embed(job *self, weft_model *model)
{
    float vector[32];
    weft_passage passage = {"the warp and the weft", 9 + self->seed};
    weft_embedder *embedder = weft_embedder_new(model, NULL, &self->error);
    if (embedder && weft_embed(embedder, &passage, 1, vector, NULL, &self->error) == WEFT_OK)
        weft_checksum_add(&self->outcome, vector, sizeof vector);
    weft_embedder_free(embedder);
}

/* In rounds, so that contexts come and go while others run and lend their weights. */
static void *work(void *user)
{
    job *self = user;
    self->outcome = weft_checksum_start();
    for (int round = 0; round < ROUNDS && !self->error.code; round++) {
        const weft_model_options *options = WEFT_OPTIONS(weft_model_options, .placer = self->placer);
        weft_model *own = self->model ? NULL : weft_model_open(self->path, options, &self->error);
        if (own || self->model) (strcmp(self->path, BERT) == 0 ? embed : generate)(self, own ? own : self->model);
        weft_model_free(own);
    }
    return NULL;
}

/* The threads take the paths in turn. */
static void check_together(job shared, const char *const *paths, size_t path_count)
{
    job jobs[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = shared;
        jobs[i].path = paths[i % path_count];
        jobs[i].seed = i;
        snprintf(jobs[i].saved, sizeof jobs[i].saved, "%s%zu", scratch_path("sequence"), i);
    }
    for (size_t i = 0; i < THREADS; i++) REQUIRE(pthread_create(&threads[i], NULL, work, &jobs[i]) == 0);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++) {
        uint64_t together = weft_checksum_value(&jobs[i].outcome);
        work(&jobs[i]);
        if (jobs[i].error.code) FAIL("%s", jobs[i].error.message);
        assert_int_equal(together, weft_checksum_value(&jobs[i].outcome));
    }
}

TEST(threads_share_a_model_its_tokenizer_and_a_template)
{
    weft_error error;
    const char *path = MODELS "llama";
    job shared = {.model = weft_model_open(path, NULL, &error)};
    ASSERT_MADE(shared.model);
    ASSERT_MADE(shared.format = weft_chat_template_new(weft_model_tokenizer(shared.model, &error), "mistral", &error));
    check_together(shared, &path, 1);
    weft_chat_template_free(shared.format);
    weft_model_free(shared.model);
}

TEST(threads_share_an_encoder)
{
    weft_error error;
    job shared = {.model = weft_model_open(BERT, NULL, &error)};
    ASSERT_MADE(shared.model);
    check_together(shared, &(const char *){BERT}, 1);
    weft_model_free(shared.model);
}

static const char *const mixed[] = {MODELS "llama", MODELS "gpt2", MODELS "mixtral", BERT};

TEST(threads_open_models_of_their_own)
{
    check_together((job){0}, mixed, WEFT_COUNT(mixed));
}

TEST(threads_share_a_placer_among_their_models)
{
    weft_error error;
    job shared = {.placer = weft_placer_new(NULL, &error)};
    ASSERT_MADE(shared.placer);
    check_together(shared, mixed, WEFT_COUNT(mixed));
    weft_placer_free(shared.placer);
}

static atomic_bool has_ended;

static void *keep_cancelling(void *context)
{
    for (; !has_ended; sched_yield()) weft_context_cancel(context);
    return NULL;
}

TEST(another_thread_cancels_a_generation)
{
    weft_error error;
    pthread_t thread;
    weft_context *context = open_context(MODELS "llama", NULL);
    REQUIRE(pthread_create(&thread, NULL, keep_cancelling, context) == 0);
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && weft_sequence_trim(context, 0, 0, &error) == WEFT_OK)
        status = weft_generate(context, &(int32_t){1}, 1, NULL, NULL, &error);
    has_ended = true;
    pthread_join(thread, NULL);
    ASSERT_FAILS(status, WEFT_CANCELLED, "cancel");
    ASSERT_OK(weft_sequence_trim(context, 0, 0, &error));
    ASSERT_OK(weft_generate(context, &(int32_t){1}, 1, WEFT_OPTIONS(weft_generate_options, .limit = 2), NULL, &error));
    weft_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_model_its_tokenizer_and_a_template),
        cmocka_unit_test(threads_share_an_encoder),
        cmocka_unit_test(threads_open_models_of_their_own),
        cmocka_unit_test(threads_share_a_placer_among_their_models),
        cmocka_unit_test(another_thread_cancels_a_generation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
