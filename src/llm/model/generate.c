/* Generation: decode, sample, tell the caller, and again. */
#include "llm/model/context.h"

#include "base/clock.h"
#include "base/error.h"
#include "llm/text/sampler.h"

typedef struct generator {
    weft_context *context;
    weft_generate_options options;
    const weft_tokenizer *tokenizer;
    weft_sampler *greedy; /* made where the caller gave no sampler */
    weft_decoder *decoder;
    float *logits;
    weft_generation result;
} generator;

static weft_status prepare(generator *self, weft_error *error)
{
    const weft_model *model = self->context->model;
    self->tokenizer = weft_model_tokenizer(model, error);
    if (!self->tokenizer) return error->code;
    if (!self->options.sampler)
        self->options.sampler = self->greedy = weft_sampler_new(model->info.token_count, NULL, error);
    if (!self->options.sampler) return error->code;
    int32_t sampled = weft_sampler_token_count(self->options.sampler);
    if (sampled > model->info.vocabulary)
        return WEFT_FAIL(error, WEFT_INVALID, "%s: the sampler is for %d tokens, but the model has %d",
                         model->info.path, sampled, model->info.token_count);
    weft_decode_options decoding = {sizeof decoding, .show_special = self->options.show_special, .continues = true};
    self->decoder = weft_decoder_new(self->tokenizer, &decoding, error);
    if (!self->decoder) return error->code;
    self->logits = weft_allocate((size_t)model->info.vocabulary, sizeof(float), error);
    return self->logits ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status feed(generator *self, const int32_t *tokens, size_t count, weft_error *error)
{
    weft_span span = {self->options.sequence, tokens, count, 1};
    return weft_decode_spans(self->context, &span, 1, self->logits, error);
}

static weft_status stop(generator *self, weft_stop reason)
{
    static const char replacement[] = "\xEF\xBF\xBD"; /* U+FFFD */
    const weft_generate_options *options = &self->options;
    size_t length = 0;
    weft_decoder_finish(self->decoder, &length);
    if (length && options->callback && reason != WEFT_STOP_CALLBACK)
        options->callback(options->user, WEFT_NO_TOKEN, replacement, sizeof replacement - 1);
    self->result.stop = reason;
    return WEFT_OK;
}

/* Where a model is split, rank 0 picks for all: the others' samplers may have other seeds. */
static weft_status pick(generator *self, int32_t *token, weft_error *error)
{
    const weft_model *model = self->context->model;
    if (weft_group_describe(model->split.group)->rank == 0) {
        weft_status status = weft_sampler_pick(self->options.sampler, self->logits, token, error);
        WEFT_TRY(weft_prefix_error(error, status, "%s", model->info.path));
    }
    return weft_group_broadcast(model->split.group, token, sizeof *token, error);
}

static weft_status pick_until_stopped(generator *self, weft_error *error)
{
    const weft_generate_options *options = &self->options;
    int32_t *token = &self->result.last_token;
    for (;;) {
        WEFT_TRY(pick(self, token, error));
        if (weft_token_is_end(self->tokenizer, *token)) return stop(self, WEFT_STOP_END_TOKEN);
        size_t length = 0;
        const char *text = weft_decoder_push(self->decoder, *token, &length, error);
        if (!text) return error->code;
        self->result.count++;
        bool goes_on = !options->callback || options->callback(options->user, *token, text, length);
        WEFT_TRY(weft_group_broadcast(self->context->model->split.group, &goes_on, sizeof goes_on, error));
        if (!goes_on) return stop(self, WEFT_STOP_CALLBACK);
        if (self->result.count == options->limit) return stop(self, WEFT_STOP_LIMIT);
        if (!weft_sequence_room(self->context, options->sequence)) return stop(self, WEFT_STOP_CONTEXT_FULL);
        WEFT_TRY(feed(self, token, 1, error));
    }
}

static weft_status generate(generator *self, const int32_t *prompt, size_t prompt_count, weft_error *error)
{
    if (!prompt_count) return WEFT_FAIL(error, WEFT_INVALID, "a prompt needs at least one token");
    WEFT_TRY(prepare(self, error));
    double start = weft_seconds();
    WEFT_TRY(feed(self, prompt, prompt_count, error));
    self->result.prompt_seconds = weft_seconds() - start;
    WEFT_TRY(weft_sampler_accept(self->options.sampler, prompt, prompt_count, error));
    weft_status status = pick_until_stopped(self, error);
    self->result.generation_seconds = weft_seconds() - start - self->result.prompt_seconds;
    return status;
}

weft_status weft_generate(weft_context *context, const int32_t *prompt, size_t prompt_count,
                          const weft_generate_options *options, weft_generation *result, weft_error *error)
{
    weft_error unread;
    generator self = {.context = context, .result.last_token = WEFT_NO_TOKEN};
    atomic_store(&context->cancelled, false);
    WEFT_TRY(weft_read_options(&self.options, sizeof self.options, options, error));
    weft_status status = generate(&self, prompt, prompt_count, error ? error : &unread);
    if (status != WEFT_OK) status = weft_group_agree(context->model->split.group, status, error ? error : &unread);
    if (result) *result = self.result;
    weft_free(self.logits);
    weft_decoder_free(self.decoder);
    weft_sampler_free(self.greedy);
    return status;
}
