/* Opens what the arguments name. */
#include "cli/load.h"

#include "base/error.h"
#include "cli/changes.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/placement.h"
#include "cli/ranks.h"
#include "cli/text.h"
#include "cli/watch.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static weft_status check_outputs(const weft_model *model, const cli_arguments *arguments, weft_error *error)
{
    if (arguments->output) WEFT_TRY(weft_model_check_output(model, arguments->output, error));
    return arguments->trace ? weft_model_check_output(model, arguments->trace, error) : WEFT_OK;
}

weft_model *cli_open_model(const cli_arguments *arguments, weft_error *error)
{
    weft_placer *placer = cli_open_placer(arguments, error);
    if (!placer) return NULL;
    weft_model_options options = {sizeof options, placer, cli_progress(), .no_mmap = arguments->no_mmap,
                                  .verify = arguments->verify};
    weft_model *model = weft_model_open(arguments->model, &options, error);
    weft_placer_free(placer);
    if (model && check_outputs(model, arguments, error) == WEFT_OK) return model;
    weft_model_free(model);
    return NULL;
}

weft_context_options cli_context_options(const cli_arguments *arguments)
{
    weft_context_options options = {
        .size = sizeof options,
        .capacity = arguments->context,
        .sequences = (int32_t)arguments->sequences,
        .batch = (int32_t)arguments->batch,
        .key_type = arguments->key_type,
        .value_type = arguments->value_type,
        .no_pack = arguments->no_pack,
        .progress = cli_progress(),
        .tracer = cli_tracer(),
    };
    return options;
}

weft_context *cli_open_context(weft_model *model, const cli_arguments *arguments, size_t token_count, weft_error *error)
{
    const weft_model_info *info = weft_model_describe(model);
    int64_t room = arguments->context ? arguments->context : info->context;
    if (token_count > (uint64_t)room) {
        weft_fail(error, WEFT_INVALID, "%s: a prompt of %zu tokens is longer than the context of %" PRId64, info->path,
                  token_count, room);
        return NULL;
    }
    weft_context_options options = cli_context_options(arguments);
    weft_context *context = weft_context_new(model, &options, error);
    cli_clear_progress();
    if (!context) {
        cli_advise_on_memory(arguments, error);
        return NULL;
    }
    cli_note_weights_loaded(arguments);
    weft_memory_use memory = weft_context_describe(context)->memory;
    weft_log(WEFT_LOG_INFO, "a context of %" PRId64 " tokens: weights %s (%s packed), cache %s, scratch %s",
             weft_context_describe(context)->capacity, cli_format_bytes(memory.weights).text,
             cli_format_bytes(memory.packed).text, cli_format_bytes(memory.state).text,
             cli_format_bytes(memory.scratch).text);
    weft_log(WEFT_LOG_INFO, "the layers are on %s", cli_describe_layers(weft_context_plan(context)).text);
    if (cli_relay_logs(error) == WEFT_OK) return context;
    weft_context_free(context);
    return NULL;
}

weft_sampler *cli_new_sampler(const weft_model *model, const cli_arguments *arguments, weft_error *error)
{
    const weft_tokenizer_info *tokenizer = weft_tokenizer_describe(weft_model_tokenizer(model, NULL));
    int32_t token_count = weft_model_describe(model)->token_count;
    weft_sampler_options options = weft_sampler_defaults();
    options.temperature = (float)arguments->temperature;
    options.top_k = arguments->top_p > 0 ? (int32_t)arguments->top_k : 1; /* the library takes a top-p of 0 for none */
    options.top_p = (float)arguments->top_p;
    options.min_p = (float)arguments->min_p;
    options.repeat_penalty = (float)arguments->repeat_penalty;
    options.repeat_window = (int32_t)arguments->repeat_window;
    options.seed = arguments->seed >= 0 ? (uint64_t)arguments->seed : options.seed & UINT32_MAX;
    options.banned = tokenizer->end_tokens;
    while (arguments->ignore_eos && options.banned_count < tokenizer->end_token_count &&
           options.banned[options.banned_count] < token_count)
        options.banned_count++;
    if (cli_speaks()) weft_log(WEFT_LOG_INFO, "the seed is %" PRIu64, options.seed);
    return weft_sampler_new(token_count, &options, error);
}

int32_t *cli_read_prompt(const weft_tokenizer *tokenizer, const cli_arguments *arguments, bool as_text, size_t *count,
                         weft_error *error)
{
    weft_encode_options options = {sizeof options, .no_bos = arguments->no_bos,
                                   .parse_special = !arguments->no_parse_special};
    if (!arguments->prompt_file) {
        const char *prompt = arguments->prompt ? arguments->prompt : "";
        return weft_tokenizer_encode(tokenizer, prompt, strlen(prompt), &options, count, error);
    }
    cli_bytes bytes = {0};
    int32_t *tokens = NULL;
    if (cli_read_file(arguments->prompt_file, as_text, &bytes, error) == WEFT_OK)
        tokens = weft_tokenizer_encode(tokenizer, bytes.items, bytes.count, &options, count, error);
    weft_free(bytes.items);
    return tokens;
}

void cli_advise_on_hub(const char *model, weft_error *error)
{
    char owner[100];
    const char *slash = model ? strchr(model, '/') : NULL;
    if (!slash || slash == model || !slash[1] || strpbrk(slash + 1, "/ ") || strncmp(model, "hf:", 3) == 0) return;
    snprintf(owner, sizeof owner, "%.*s", (int)(slash - model), model);
    bool is_about_it = strncmp(error->message, model, strlen(model)) == 0;
    if (is_about_it && !strstr(slash, ".gguf") && !strstr(slash, ".weft") && access(owner, F_OK) != 0)
        weft_fail(error, error->code, "%s; for the model on Hugging Face, write hf:%s", error->message, model);
}
