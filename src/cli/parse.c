/* Reads a command's words by the table of flags. */
#include "cli/parse.h"

#include "base/error.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/pairs.h"
#include "cli/placement.h"
#include "cli/typos.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const cli_command *command;
    cli_arguments *arguments;
    bool given[CLI_MOST_FLAGS];
    WEFT_ARRAY(const char *) operands;
} parser;

/* ---- Values ---- */

static weft_status refuse_number(const cli_flag *row, const char *text, weft_error *error)
{
    const char *what = row->kind == REAL ? "a number" : row->kind == LIST ? "whole numbers" : "a whole number";
    char range[64] = "";
    if (row->most < CLI_MANY) snprintf(range, sizeof range, " from %g to %g", row->least, row->most);
    else if (row->least > -CLI_MANY) snprintf(range, sizeof range, " from %g up", row->least);
    return WEFT_FAIL(error, WEFT_INVALID, "takes %s%s, not \"%.80s\"", what, range, text);
}

/* Moves `*text` past the number. */
static bool read_integer(const cli_flag *row, const char **text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    bool is_good = end != *text && !errno && (double)*number >= row->least && (double)*number <= row->most;
    *text = end;
    return is_good;
}

/* Also takes what `weft tokenize --ids` prints. A repeated flag adds to its list. */
static weft_status read_list(const cli_flag *row, const char *text, cli_list *list, weft_error *error)
{
    bool bracketed = text[0] == '[';
    const char *next = text + bracketed;
    do {
        int64_t number = 0;
        if (!read_integer(row, &next, &number)) return refuse_number(row, text, error);
        WEFT_TRY(WEFT_APPEND(*list, number, error));
        next += strspn(next, " ");
    } while (*next++ == ',');
    return strcmp(next - 1, bracketed ? "]" : "") == 0 ? WEFT_OK : refuse_number(row, text, error);
}

static weft_status check_cache_type(const char *text, weft_error *error)
{
    const weft_type_info *type = weft_type_find(text), *nearest = weft_gguf_nearest_type(text);
    if (nearest)
        return WEFT_FAIL(error, WEFT_INVALID, "cannot be %s, which weft does not support; %s is the nearest in size",
                         text, nearest->name);
    return type && type->kind != WEFT_INTEGER ? WEFT_OK
                                              : cli_refuse_value("a type such as f16, q8_0 or f32", text, error);
}

static weft_status store(const cli_flag *row, const char *text, cli_arguments *arguments, weft_error *error)
{
    void *member = (char *)arguments + row->offset;
    const char *rest = text;
    if (row->read) return row->read(text, arguments, error);
    if (row->kind == LIST) return read_list(row, text, member, error);
    if (row->kind == INTEGER)
        return read_integer(row, &rest, member) && !*rest ? WEFT_OK : refuse_number(row, text, error);
    if (row->kind == SIZE) {
        uint64_t size = *(uint64_t *)member = cli_read_size(text, text + strlen(text));
        return size ? WEFT_OK : cli_refuse_value("a size such as 512M or 1.5G", text, error);
    }
    if (row->kind == REAL) {
        char *end = NULL;
        double number = *(double *)member = strtod(text, &end);
        bool is_good = end != text && !*end && number >= row->least && number <= row->most;
        return is_good ? WEFT_OK : refuse_number(row, text, error);
    }
    if (row->kind == WORD && !cli_is_listed(row->value, text, strlen(text)))
        return cli_refuse_value(row->value, text, error);
    if (row->kind == CACHE_TYPE) WEFT_TRY(check_cache_type(text, error));
    *(const char **)member = row->kind == OUTPUT && strcmp(text, "-") == 0 ? CLI_STANDARD_OUTPUT : text;
    return WEFT_OK;
}

/* ---- Words ---- */

/* Reads the flag at `**words` and its value, and moves past them. */
static weft_status read_flag(parser *call, char ***words, weft_error *error)
{
    const char *word = *(*words)++;
    int length = (int)cli_flag_length(word);
    const cli_flag *row = cli_find_flag(call->command, word);
    if (!row) return cli_refuse_flag(call->command, word, error);
    call->given[row - cli_flags] = true;
    if (row->kind == SWITCH) {
        *((bool *)call->arguments + row->offset) = true;
        return word[length] ? WEFT_FAIL(error, WEFT_INVALID, "%.*s takes no value", length, word) : WEFT_OK;
    }
    const char *text = word[length] ? word + length + 1 : *(*words)++;
    if (!text) return WEFT_FAIL(error, WEFT_INVALID, "%s needs a value, %s", word, row->value);
    weft_status status = store(row, text, call->arguments, error);
    return status == WEFT_INVALID ? WEFT_FAIL(error, status, "%.*s %s", length, word, error->message) : status;
}

static weft_status read_flags(parser *call, char **words, weft_error *error)
{
    for (bool has_flags = true; *words && !call->arguments->help;) {
        if (has_flags && strcmp(*words, "--") == 0) {
            has_flags = false;
            words++;
        } else if (has_flags && words[0][0] == '-' && words[0][1]) {
            WEFT_TRY(read_flag(call, &words, error));
        } else {
            const char *operand = *words++;
            WEFT_TRY(WEFT_APPEND(call->operands, operand, error));
        }
    }
    return WEFT_OK;
}

static weft_status refuse_operand(const parser *call, const char *word, weft_error *error)
{
    const cli_flag *prompt = cli_find_flag(call->command, "--prompt");
    const char *advice = "";
    if (!call->arguments->model && cli_find_flag(call->command, "-m")) advice = "; the model goes after -m";
    else if (prompt && call->given[prompt - cli_flags]) advice = "; a text with spaces needs quotes";
    else if (prompt) advice = "; a text goes after -p";
    return WEFT_FAIL(error, WEFT_INVALID, "unexpected argument \"%.80s\"%s", word, advice);
}

/* After the flags, since one of those may stand for an operand. */
static weft_status read_operands(parser *call, weft_error *error)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        const cli_flag *row = cli_next_operand(call->command, call->given);
        if (!row) return refuse_operand(call, call->operands.items[i], error);
        call->given[row - cli_flags] = true;
        WEFT_TRY(store(row, call->operands.items[i], call->arguments, error));
    }
    return WEFT_OK;
}

static weft_status fill_in(parser *call, weft_error *error)
{
    for (const cli_flag *row = cli_flags; row->commands; row++) {
        if (call->given[row - cli_flags] || !cli_takes(call->command, row)) continue;
        if (row->is_operand) return WEFT_FAIL(error, WEFT_INVALID, "%s is needed", row->value);
        if (row->is_required)
            return WEFT_FAIL(error, WEFT_INVALID, "%.*s %s is needed", (int)strcspn(row->names, ","), row->names,
                             row->value);
        if (row->fallback) WEFT_TRY(store(row, row->fallback, call->arguments, error));
    }
    return WEFT_OK;
}

static weft_status check_together(unsigned command, const cli_arguments *given, weft_error *error)
{
    bool is_split = cli_splits_tensors(given);
    const struct {
        bool is_broken;
        const char *words;
    } rules[] = {
        {given->prompt && given->prompt_file, "give -p or -f, not both"},
        {given->system && given->system_file, "give -sys or -sysf, not both"},
        {(command & (TOKENIZE | EMBED)) && !given->prompt && !given->prompt_file, "-p TEXT or -f FILE is needed"},
        {command == BENCH && !given->model && !given->limits, "-m MODEL is needed"},
        {command == CHAT && !given->limit, "-n 0 leaves no room for a reply"},
        {given->tolerance > 0 && !given->compare, "--tolerance needs --compare DEVICE"},
        {given->serving.cache_bytes && !given->serving.cache_folder, "--cache-size needs --cache DIR"},
        {is_split && given->placement.workers, "give --split tensor or --rpc, not both"},
        {is_split && given->limits, "--limits measures one process, so it cannot go with --split"},
        {cli_writes_standard_output(given) && cli_prints_to_terminal(),
         "the output is not for a terminal; name a file, or use a pipe"},
    };
    for (size_t i = 0; i < WEFT_COUNT(rules); i++)
        if (rules[i].is_broken) return WEFT_FAIL(error, WEFT_INVALID, "%s", rules[i].words);
    return WEFT_OK;
}

static weft_status parse(parser *call, char **words, weft_error *error)
{
    WEFT_TRY(read_flags(call, words, error));
    if (call->arguments->help) return WEFT_OK;
    WEFT_TRY(read_operands(call, error));
    WEFT_TRY(fill_in(call, error));
    return check_together(call->command->bit, call->arguments, error);
}

weft_status cli_parse(const cli_command *command, char **words, cli_arguments *arguments, weft_error *error)
{
    parser call = {.command = command, .arguments = arguments};
    *arguments = (cli_arguments){0};
    weft_status status = parse(&call, words, error);
    weft_free((void *)call.operands.items);
    return status;
}

void cli_release_arguments(cli_arguments *arguments)
{
    cli_release_placement(&arguments->placement);
    cli_release_pairs(arguments);
    for (const cli_flag *row = cli_flags; row->commands; row++) {
        if (row->kind != LIST) continue;
        cli_list *list = (cli_list *)((char *)arguments + row->offset);
        weft_free(list->items);
        *list = (cli_list){0};
    }
}
