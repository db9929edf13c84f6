/* Finds the name that is the fewest edits away from a word. */
#include "cli/typos.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "cli/flags.h"

#include <string.h>

enum { LONGEST = 32, SHORTEST_START = 3 };

typedef struct guess {
    cli_item word, best; /* the word is without its dashes */
    int64_t edits;       /* that a better name must stay below */
} guess;

static cli_item without_dashes(cli_item name)
{
    for (; name.length && *name.text == '-'; name.length--) name.text++;
    return name;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static int64_t count_edits(cli_item a, cli_item b)
{
    int64_t edits[LONGEST + 1][LONGEST + 1] = {{0}};
    if (a.length > LONGEST || b.length > LONGEST) return LONGEST;
    for (int i = 0; i <= a.length; i++) {
        for (int j = 0; j <= b.length; j++) {
            edits[i][j] = i + j;
            if (!i || !j) continue;
            edits[i][j] = weft_min(weft_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                   edits[i - 1][j - 1] + (a.text[i - 1] != b.text[j - 1]));
            if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] && a.text[i - 2] == b.text[j - 1])
                edits[i][j] = weft_min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a.length][b.length];
}

static guess start_guess(const char *word, size_t length)
{
    cli_item bare = without_dashes((cli_item){word, (int)length});
    return (guess){.word = bare, .edits = 1 + weft_min(2, bare.length / 3)};
}

static void consider(guess *search, cli_item name)
{
    cli_item word = search->word, bare = without_dashes(name);
    int64_t edits = count_edits(word, bare);
    if (word.length >= SHORTEST_START && word.length < bare.length &&
        !memcmp(word.text, bare.text, (size_t)word.length))
        edits = 1;
    if (edits >= search->edits) return;
    search->edits = edits;
    search->best = name;
}

static weft_status refuse(const char *what, const char *word, cli_item meant, weft_error *error)
{
    if (!meant.text) return WEFT_FAIL(error, WEFT_INVALID, "unknown %s \"%.80s\"", what, word);
    return WEFT_FAIL(error, WEFT_INVALID, "unknown %s \"%.80s\"; did you mean %.*s?", what, word, meant.length,
                     meant.text);
}

weft_status cli_refuse_command(const char *word, weft_error *error)
{
    guess search = start_guess(word, strlen(word));
    for (const cli_command *const *command = cli_commands; *command; command++)
        consider(&search, (cli_item){(*command)->name, (int)strlen((*command)->name)});
    for (cli_item name = {.text = "--help, --version"}; cli_next_item(&name);) consider(&search, name);
    if (search.best.text || *word != '-') return refuse("command", word, search.best, error);
    return WEFT_FAIL(error, WEFT_INVALID, "a command, such as run, goes before \"%.80s\"", word);
}

weft_status cli_refuse_flag(const cli_command *command, const char *word, weft_error *error)
{
    guess search = start_guess(word, strcspn(word, "="));
    for (const cli_flag *row = cli_flags; row->commands; row++) {
        for (cli_item name = {.text = row->names}; cli_takes(command, row) && cli_next_item(&name);) {
            bool is_joined = row->value && strncmp(word, name.text, (size_t)name.length) == 0 &&
                             strspn(word + name.length, "=0123456789");
            if (is_joined)
                return WEFT_FAIL(error, WEFT_INVALID, "unknown flag \"%.80s\"; put a space between %.*s and its value",
                                 word, name.length, name.text);
            consider(&search, name);
        }
    }
    return refuse("flag", word, search.best, error);
}
