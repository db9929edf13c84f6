/* Tells a shell what the word at the cursor could become. The shells' scripts know no command or flag themselves. */
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first `kept` bytes of the word, such as "--device=cpu,", stay as they are. */
typedef struct cursor {
    const char *word;
    size_t kept;
} cursor;

static void offer(cursor at, cli_item item, const char *description)
{
    size_t typed = strlen(at.word + at.kept);
    if (typed <= (size_t)item.length && memcmp(at.word + at.kept, item.text, typed) == 0)
        printf("%.*s%.*s\t%s\n", (int)at.kept, at.word, item.length, item.text, description);
}

static void offer_text(cursor at, const char *text, const char *description)
{
    offer(at, (cli_item){text, (int)strlen(text)}, description);
}

static void offer_commands(const char *word, bool is_first)
{
    cursor at = {word, 0};
    puts("words");
    for (const cli_command *const *command = cli_commands; *command; command++)
        offer_text(at, (*command)->name, (*command)->summary);
    if (is_first) offer_text(at, "help", "List the commands, or the flags of one");
    if (!is_first || *word != '-') return;
    offer_text(at, "--help", "List the commands");
    offer_text(at, "--version", "Print the version");
}

static void offer_flags(const cli_command *command, const char *word)
{
    puts("words");
    for (const cli_flag *row = cli_flags; row->commands; row++)
        for (cli_item name = {.text = row->names}; cli_takes(command, row) && cli_next_item(&name);)
            offer((cursor){word, 0}, name, row->help);
}

static void offer_values(const cli_flag *row, cursor at)
{
    const char *value = at.word + at.kept, *sign = strchr(value, '='), *comma = strrchr(value, ',');
    if (row->kind == PAIR && sign) at.kept = (size_t)(sign + 1 - at.word);
    if (row->kind == INPUT || row->kind == OUTPUT || row->kind == FOLDER || (row->kind == PAIR && sign)) {
        printf("%s %zu\n", row->kind == FOLDER ? "folders" : "files", at.kept);
        return;
    }
    puts("words");
    if (comma && strstr(row->value, ",...")) at.kept = (size_t)(comma + 1 - at.word);
    /* Among the choices that help shows, capitals and dots stand for what the user makes up. */
    for (cli_item item = {.text = row->value}; strchr(row->value, '|') && cli_next_item(&item);)
        if (!isupper((unsigned char)*item.text) && *item.text != '.') offer(at, item, "");
    const char *choice = NULL;
    for (size_t i = 0; row->choice && (choice = row->choice(i)); i++)
        offer_text(at, row->kind == CACHE_TYPE ? cli_lower_case(choice).text : choice, "");
}

static void complete_call(const cli_command *command, char **words)
{
    bool given[CLI_MOST_FLAGS] = {false}, has_flags = true;
    const cli_flag *open = NULL; /* the flag that waits for its value */
    size_t operands = 0;
    for (; words[1]; words++) {
        const cli_flag *row = has_flags && !open ? cli_find_flag(command, *words) : NULL;
        if (row) given[row - cli_flags] = true;
        else if (has_flags && !open && strcmp(*words, "--") == 0) has_flags = false;
        else operands += !open;
        open = row && row->value && !(*words)[cli_flag_length(*words)] ? row : NULL;
    }
    const cli_flag *operand = NULL;
    for (; (operand = cli_next_operand(command, given)) && operands; operands--) given[operand - cli_flags] = true;

    const char *word = *words;
    size_t length = cli_flag_length(word);
    const cli_flag *joined = has_flags && word[length] ? cli_find_flag(command, word) : NULL;
    if (open) offer_values(open, (cursor){word, 0});
    else if (joined && joined->value) offer_values(joined, (cursor){word, length + 1});
    else if (operand && (*word != '-' || !has_flags)) offer_values(operand, (cursor){word, 0});
    else offer_flags(command, word);
}

void cli_complete(char **words)
{
    unsetenv("WEFT_RPC"); /* a key must not wait for the network */
    const cli_command *command = *words ? cli_find_command(*words) : NULL;
    if (!*words || !words[1]) offer_commands(*words ? *words : "", true);
    else if (command) complete_call(command, words + 1);
    else if (!words[2] && strcmp(*words, "help") == 0) offer_commands(words[1], false);
    else puts("words");
}
