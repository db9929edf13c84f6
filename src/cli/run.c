/* weft run: continues a text. */
#include "base/error.h"
#include "cli/console.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/ranks.h"
#include "cli/watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct run_state {
    weft_model *model;
    int32_t *prompt;
    weft_context *context;
    weft_sampler *sampler;
} run_state;

static bool print_text(void *user, int32_t token, const char *text, size_t length)
{
    (void)user, (void)token;
    cli_begin_phase("generation");
    cli_print_text(text, length);
    return cli_flush(NULL) == WEFT_OK;
}

static void print_timings(const run_state *state, size_t prompt_count, const weft_generation *result)
{
    if (result->stop == WEFT_STOP_CONTEXT_FULL)
        fprintf(stderr, "weft: stopped, since the context of %" PRId64 " tokens is full\n",
                weft_context_describe(state->context)->longest);
    /* The first token's logits came with the prompt. */
    size_t runs = result->count - (result->stop != WEFT_STOP_END_TOKEN);
    fprintf(stderr, "prompt: %zu token%s, %.1f tokens/s; ", prompt_count, prompt_count == 1 ? "" : "s",
            (double)prompt_count / result->prompt_seconds);
    fprintf(stderr, "generated: %zu token%s", result->count, result->count == 1 ? "" : "s");
    if (runs) fprintf(stderr, ", %.1f tokens/s", (double)runs / result->generation_seconds);
    fputc('\n', stderr);
}

/* A script's stdin may be open for ever, or be meant for its next command, so it is read only when asked for. */
static void warn_of_unread_input(const cli_arguments *arguments)
{
    int waiting = 0;
    if (arguments->prompt || arguments->prompt_file || isatty(STDIN_FILENO)) return;
    if (ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        weft_log(WEFT_LOG_WARNING, "the prompt is empty; to take it from standard input, give -f -");
}

static weft_status continue_text(run_state *state, const cli_arguments *arguments, weft_error *error)
{
    state->model = cli_open_model(arguments, error);
    const weft_tokenizer *tokenizer = state->model ? weft_model_tokenizer(state->model, error) : NULL;
    if (!tokenizer) return error->code;
    const weft_tokenizer_info *vocabulary = weft_tokenizer_describe(tokenizer);
    warn_of_unread_input(arguments);
    size_t count = 0;
    if (cli_speaks() && !(state->prompt = cli_read_prompt(tokenizer, arguments, true, &count, error)))
        return error->code;
    WEFT_TRY(cli_share_tokens(&state->prompt, &count, error));
    const int32_t *prompt = state->prompt;
    if (!count && vocabulary->bos != WEFT_NO_TOKEN) {
        prompt = &vocabulary->bos;
        count = 1;
    }

    state->sampler = cli_new_sampler(state->model, arguments, error);
    state->context = state->sampler ? cli_open_context(state->model, arguments, count, error) : NULL;
    if (!state->context) return error->code;
    cli_begin_phase("the prompt");
    if (arguments->limit == 0)
        return weft_context_decode(state->context, &(weft_span){0, prompt, count, 0}, 1, NULL, error);

    weft_generate_options options = {
        .size = sizeof options,
        .limit = arguments->limit > 0 ? (size_t)arguments->limit : 0,
        .sampler = state->sampler,
        .show_special = arguments->special,
        .callback = print_text,
    };
    weft_generation result;
    weft_status status = weft_generate(state->context, prompt, count, &options, &result, error);
    WEFT_TRY(cli_flush(error));
    if (!cli_speaks()) return status;
    /* stdout gets the continuation and nothing else, but what follows on the same screen starts a line. */
    if (cli_take_open_line()) fputc('\n', cli_prints_to_terminal() ? stdout : stderr);
    if (status == WEFT_OK) print_timings(state, count, &result);
    return status;
}

static weft_status run(const cli_arguments *arguments, weft_error *error)
{
    run_state state = {0};
    weft_status status = continue_text(&state, arguments, error);
    weft_sampler_free(state.sampler);
    weft_context_free(state.context);
    weft_free(state.prompt);
    weft_model_free(state.model);
    return status;
}

const cli_command cli_run = {"run", RUN, "-m MODEL [-p TEXT | -f FILE] [FLAGS]",
                             "Continue a text, with no template applied", run};
