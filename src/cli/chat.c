/* weft chat: a conversation, at a terminal or through a pipe. */
#include "base/error.h"
#include "cli/changes.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/text.h"
#include "cli/watch.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef struct chat_state {
    const cli_arguments *arguments;
    weft_model *model;
    weft_chat_template *format;
    weft_sampler *sampler;
    weft_context *context;
    weft_chat *chat;
    cli_bytes system, message;
    cli_lines input;
    bool is_interactive, is_line_open;
} chat_state;

/* ---- Starting ---- */

typedef struct family_list {
    char text[200];
} family_list;

static family_list list_families(void)
{
    family_list list = {""};
    for (size_t i = 0, used = 0; weft_chat_family(i); i++, used = strlen(list.text))
        snprintf(list.text + used, sizeof list.text - used, "%s%s", i ? ", " : "", weft_chat_family(i));
    return list;
}

weft_status cli_read_chat_template(const char *text, cli_arguments *arguments, weft_error *error)
{
    bool is_known = strcmp(text, "own") == 0 || strstr(text, "{{");
    for (size_t i = 0; weft_chat_family(i); i++) is_known |= strcmp(text, weft_chat_family(i)) == 0;
    arguments->chat_template = text;
    if (is_known) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "takes %s, own or Jinja source, not \"%.80s\"", list_families().text, text);
}

static weft_status advise_on_template(const chat_state *state, weft_error *error)
{
    bool is_unknown = error->code == WEFT_UNSUPPORTED && !state->format && !state->arguments->chat_template;
    const char *other = is_unknown ? ", or own to try the model's as it is" : "";
    if (error->code == WEFT_NOT_FOUND) other = ", or use `weft run`";
    return weft_fail(error, error->code, "%s: %s; give --chat-template with one of %s%s",
                     weft_model_describe(state->model)->path, error->message, list_families().text, other);
}

static weft_status open_template(chat_state *state, weft_error *error)
{
    const weft_tokenizer *tokenizer = weft_model_tokenizer(state->model, error);
    if (!tokenizer) return error->code;
    state->format = weft_chat_template_new(tokenizer, state->arguments->chat_template, error);
    /* A template that cannot run says so before the weights are loaded. */
    char *trial =
        state->format ? weft_chat_render(state->format, &(weft_message){"user", "?", 1}, 1, NULL, NULL, error) : NULL;
    if (!trial) return error->code == WEFT_NO_MEMORY ? error->code : advise_on_template(state, error);
    weft_free(trial);
    const char *family = weft_chat_template_family(state->format);
    weft_log(WEFT_LOG_INFO, "the chat template is %s", family ? family : "of no known family");
    return WEFT_OK;
}

static bool print_text(void *user, int32_t token, const char *text, size_t length)
{
    chat_state *state = user;
    (void)token;
    cli_begin_phase("generation");
    if (!state->arguments->json) {
        if (length) state->is_line_open = true;
        cli_print_text(text, length);
    }
    return !cli_set_activity(CLI_REPLYING) && cli_flush(NULL) == WEFT_OK;
}

static weft_status start(chat_state *state, weft_error *error)
{
    const cli_arguments *arguments = state->arguments;
    if (arguments->system_file) WEFT_TRY(cli_read_file(arguments->system_file, true, &state->system, error));
    if (arguments->prompt_file) WEFT_TRY(cli_read_file(arguments->prompt_file, true, &state->message, error));
    if (arguments->prompt) WEFT_TRY(cli_append(&state->message, arguments->prompt, strlen(arguments->prompt), error));
    WEFT_TRY(cli_open_lines(&state->input, "-", error));
    state->model = cli_open_model(arguments, error);
    if (!state->model) return error->code;
    WEFT_TRY(open_template(state, error));
    state->sampler = cli_new_sampler(state->model, arguments, error);
    state->context = state->sampler ? cli_open_context(state->model, arguments, 0, error) : NULL;
    weft_chat_options options = {
        .size = sizeof options,
        .system = arguments->system_file ? state->system.items : arguments->system,
        .sampler = state->sampler,
        .limit = arguments->limit > 0 ? (size_t)arguments->limit : 0,
        .callback = print_text,
        .user = state,
    };
    state->chat = weft_chat_new(state->context, state->format, &options, error);
    if (!state->chat) return error->code;
    if (!state->is_interactive) return WEFT_OK;
    if (!arguments->single_turn)
        fputs("Ctrl-C stops a reply, Ctrl-D ends the chat, /clear starts again, and \\ continues a line.\n", stderr);
    return cli_catch_interrupts(state->context, error);
}

/* ---- A turn ---- */

/* Leaves the message empty at the end of the input. */
static weft_status read_message(chat_state *state, weft_error *error)
{
    for (bool continues = false; continues || !state->message.count;) {
        const char *line = NULL;
        if (state->is_interactive) fputs(continues ? "  " : "\n> ", stderr);
        WEFT_TRY(cli_next_line(&state->input, &line, error));
        if (!line && state->is_interactive) fputc('\n', stderr);
        if (!line) break;
        size_t length = strlen(line);
        WEFT_TRY(cli_append(&state->message, "\n", continues, error));
        continues = length && line[length - 1] == '\\';
        WEFT_TRY(cli_append(&state->message, line, length - continues, error));
        if (!state->message.items[strspn(state->message.items, " \t\n")]) state->message.count = 0;
    }
    return WEFT_OK;
}

static void print_json(const weft_reply *reply)
{
    static const char *const stops[] = {[WEFT_STOP_END_TOKEN] = "end",
                                        [WEFT_STOP_LIMIT] = "limit",
                                        [WEFT_STOP_CONTEXT_FULL] = "context",
                                        [WEFT_STOP_CALLBACK] = "interrupted"};
    fputs("{\"reply\": ", stdout);
    cli_print_json_text(reply->text, reply->length);
    printf(", \"stop\": \"%s\", \"reused_tokens\": %zu, \"decoded_tokens\": %zu, \"generated_tokens\": %zu, "
           "\"dropped_turns\": %zu}",
           stops[reply->generation.stop], reply->reused_tokens, reply->decoded_tokens, reply->generation.count,
           reply->dropped_turns);
}

static void print_notes(const chat_state *state, const weft_reply *reply)
{
    const weft_generation *generation = &reply->generation;
    int64_t context = weft_context_describe(state->context)->longest;
    if (reply->dropped_turns)
        weft_log(WEFT_LOG_WARNING, "the context of %" PRId64 " tokens was full, so the oldest %zu turn%s forgotten",
                 context, reply->dropped_turns, reply->dropped_turns == 1 ? " was" : "s were");
    if (generation->stop == WEFT_STOP_CONTEXT_FULL)
        weft_log(WEFT_LOG_WARNING,
                 "the reply was cut short, since the context of %" PRId64 " tokens is full; -c sets its size", context);
    weft_log(WEFT_LOG_INFO, "prompt: %zu tokens reused, %zu decoded in %.2f s; generated: %zu tokens in %.2f s",
             reply->reused_tokens, reply->decoded_tokens, generation->prompt_seconds, generation->count,
             generation->generation_seconds);
}

static weft_status take_turn(chat_state *state, weft_error *error)
{
    weft_reply reply;
    cli_begin_phase("the prompt");
    state->is_line_open = false;
    cli_set_activity(CLI_READING_PROMPT);
    weft_status status = weft_chat_say(state->chat, state->message.items, state->message.count, &reply, error);
    bool was_interrupted = cli_set_activity(CLI_IDLE);
    if (status == WEFT_OK && state->arguments->json) print_json(&reply);
    if (status == WEFT_OK || state->is_line_open) cli_print_text("\n", 1);
    WEFT_TRY(cli_flush(error));
    WEFT_TRY(cli_check_files(WEFT_OK, error));
    if (status == WEFT_OK) print_notes(state, &reply);
    if (status != WEFT_CANCELLED || !was_interrupted) return status;
    fputs("\nweft: stopped before the reply, so the message is forgotten\n", stderr);
    return WEFT_OK;
}

/* Through a pipe, these are messages like any other. */
static bool is_command(const chat_state *state, const char *command)
{
    return state->is_interactive && state->input.number && strcmp(state->message.items, command) == 0;
}

static weft_status converse(chat_state *state, weft_error *error)
{
    for (;; state->message.count = 0) {
        weft_status status = read_message(state, error);
        if (status == WEFT_OK && (!state->message.count || is_command(state, "/exit"))) return WEFT_OK;
        if (status == WEFT_OK && is_command(state, "/clear")) weft_chat_clear(state->chat);
        else if (status == WEFT_OK) status = take_turn(state, error);
        /* A person can try another message. A script must not go on as if this one had been heard. */
        bool is_refusal = status == WEFT_INVALID || status == WEFT_CORRUPT;
        if (state->arguments->single_turn || (status != WEFT_OK && !(is_refusal && state->is_interactive)))
            return status;
        if (is_refusal) cli_say(error->message);
    }
}

static weft_status chat(const cli_arguments *arguments, weft_error *error)
{
    chat_state state = {.arguments = arguments, .is_interactive = isatty(STDIN_FILENO)};
    weft_status status = start(&state, error);
    if (status == WEFT_OK) status = converse(&state, error);
    weft_chat_free(state.chat);
    weft_context_free(state.context);
    weft_sampler_free(state.sampler);
    weft_chat_template_free(state.format);
    weft_model_free(state.model);
    cli_close_lines(&state.input);
    weft_free(state.system.items);
    weft_free(state.message.items);
    return status;
}

const cli_command cli_chat = {"chat", CHAT, "-m MODEL [-sys TEXT] [FLAGS]",
                              "Hold a conversation, with a message on each line of the input", chat};
