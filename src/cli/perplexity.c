/* weft perplexity: how well a model predicts a text, by llama-perplexity's method. The tokens are cut into chunks, each
 * chunk runs alone, and only its second half is scored, so that every prediction has some context. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/text.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_CHUNK = 512, SHORTEST_CHUNK = 8 };

typedef struct perplexity_state {
    weft_model *model;
    int32_t *tokens;
    weft_context *context;
    float *logits;
    /* The surprises so far: their count, their mean, and the sum of their squared distances from it. */
    double count, mean, spread;
} perplexity_state;

/* Minus the logarithm of the token's probability. */
static double surprise(const float *logits, int32_t vocabulary, int32_t token)
{
    float largest = -INFINITY;
    for (int32_t i = 0; i < vocabulary; i++) largest = logits[i] > largest ? logits[i] : largest;
    double total = 0;
    for (int32_t i = 0; i < vocabulary; i++) total += expf(logits[i] - largest);
    return log(total) + largest - logits[token];
}

static weft_status score_chunk(perplexity_state *state, const int32_t *tokens, int64_t length, weft_error *error)
{
    const weft_model_info *info = weft_model_describe(state->model);
    int64_t most_rows = weft_context_describe(state->context)->logit_rows;
    WEFT_TRY(weft_sequence_trim(state->context, 0, 0, error));
    /* The logits at a position predict the token after it, so the last token is never run. */
    for (int64_t done = 0, first = length / 2; first < length - 1; first = done) {
        int64_t rows = weft_min(most_rows, length - 1 - first);
        weft_span span = {0, tokens + done, (size_t)(first + rows - done), (size_t)rows};
        WEFT_TRY(weft_context_decode(state->context, &span, 1, state->logits, error));
        done = first + rows;
        for (int64_t row = 0; row < rows; row++) {
            double found = surprise(state->logits + row * info->vocabulary, info->vocabulary, tokens[first + row + 1]);
            if (!isfinite(found))
                return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the model gives logits that are not finite", info->path);
            double distance = found - state->mean;
            state->mean += distance / ++state->count;
            state->spread += distance * (found - state->mean);
        }
    }
    return WEFT_OK;
}

static weft_status read_text(perplexity_state *state, const cli_arguments *arguments, int64_t *chunks,
                             weft_error *error)
{
    const weft_model_info *info = weft_model_describe(state->model);
    const weft_tokenizer *tokenizer = weft_model_tokenizer(state->model, error);
    size_t count = 0;
    state->tokens = tokenizer ? cli_read_prompt(tokenizer, arguments, true, &count, error) : NULL;
    if (!state->tokens) return error->code;
    *chunks = (int64_t)count / arguments->context;
    if (!*chunks)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "%s: its %zu tokens are fewer than one chunk of %" PRId64 "; give more text, or a smaller -c",
                         cli_name_of_text(arguments->prompt_file), count, arguments->context);
    if (arguments->chunks > 0) *chunks = weft_min(*chunks, arguments->chunks);

    const weft_tokenizer_info *spelling = weft_tokenizer_describe(tokenizer);
    for (int64_t i = 0; i < *chunks * arguments->context; i++) {
        if (spelling->adds_bos && i % arguments->context == 0) state->tokens[i] = spelling->bos;
        if (state->tokens[i] >= info->vocabulary)
            return WEFT_FAIL(error, WEFT_INVALID, "%s: token %d of the text is outside the vocabulary of %d",
                             info->path, state->tokens[i], info->vocabulary);
    }
    return WEFT_OK;
}

static weft_status measure(perplexity_state *state, const cli_arguments *given, weft_error *error)
{
    state->model = cli_open_model(given, error);
    if (!state->model) return error->code;
    const weft_model_info *info = weft_model_describe(state->model);
    cli_arguments arguments = *given;
    arguments.no_parse_special = true;
    if (!arguments.context) arguments.context = weft_min(USUAL_CHUNK, info->context);
    int64_t length = arguments.context, chunks = 0;
    if (length < SHORTEST_CHUNK)
        return WEFT_FAIL(error, WEFT_INVALID, "a chunk needs %d tokens or more", SHORTEST_CHUNK);
    WEFT_TRY(read_text(state, &arguments, &chunks, error));

    state->context = cli_open_context(state->model, &arguments, (size_t)length, error);
    if (!state->context) return error->code;
    const weft_context_info *room = weft_context_describe(state->context);
    if (length > room->longest)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "%s: a chunk of %" PRId64 " tokens is longer than the model's %" PRId64 " positions",
                         info->path, length, room->longest);
    state->logits = weft_allocate((size_t)room->logit_rows, (size_t)info->vocabulary * sizeof(float), error);
    if (!state->logits) return WEFT_NO_MEMORY;
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        WEFT_TRY(score_chunk(state, state->tokens + chunk * length, length, error));
        printf("[%" PRId64 "/%" PRId64 "] %.4f\n", chunk + 1, chunks, exp(state->mean));
        WEFT_TRY(cli_flush(error));
    }
    double standard_error = sqrt(state->spread / state->count / (state->count - 1));
    printf("%.0f tokens were scored\nPPL = %.4f +/- %.4f\n", state->count, exp(state->mean),
           exp(state->mean) * standard_error);
    return WEFT_OK;
}

static weft_status perplexity(const cli_arguments *arguments, weft_error *error)
{
    perplexity_state state = {0};
    weft_status status = measure(&state, arguments, error);
    weft_free(state.logits);
    weft_context_free(state.context);
    weft_free(state.tokens);
    weft_model_free(state.model);
    return status;
}

const cli_command cli_perplexity = {"perplexity", PERPLEXITY, "-m MODEL -f FILE [FLAGS]",
                                    "Measure how well a model predicts a text", perplexity};
