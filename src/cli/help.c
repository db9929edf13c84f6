/* Prints --help, wrapped to the terminal. */
#include "cli/help.h"

#include "base/arithmetic.h"
#include "cli/console.h"
#include "cli/flags.h"

#include <string.h>
#include <unistd.h>

enum { HELP_COLUMN = 30, NARROWEST = 60, WIDEST = 120 };

void cli_print_overview(FILE *stream)
{
    fputs("Usage: weft COMMAND [FLAGS]\n\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`weft COMMAND --help` lists a command's flags, and `weft --version` the version.\n"
          "To begin: weft chat -m hf:HuggingFaceTB/SmolLM2-135M-Instruct\n",
          stream);
}

/* Goes on from `column`, and starts a new line where the words would not fit. Gives the column after them. */
static int print_words(const char *words, int length, int column, int width)
{
    if (column > HELP_COLUMN && column + 1 + length > width) column = printf("\n%*s", HELP_COLUMN, "") - 1;
    return column + printf("%s%.*s", column > HELP_COLUMN ? " " : "", length, words);
}

static void print_flag(const cli_flag *row, int width)
{
    int column = printf("  ");
    if (*row->names) column += printf(row->is_operand ? "[%s]" : "%s", row->names);
    if (row->value) column += printf("%s%s", *row->names ? " " : "", row->value);
    if (column + 2 > HELP_COLUMN) column = printf("\n") - 1;
    column += printf("%*s", HELP_COLUMN - column, "");
    for (const char *word = row->help; *word; word += strspn(word, " ")) {
        size_t length = *word == '(' ? strlen(word) : strcspn(word, " ");
        column = print_words(word, (int)length, column, width);
        word += length;
    }
    char fallback[64];
    if (row->fallback)
        print_words(fallback, snprintf(fallback, sizeof fallback, "(default: %s)", row->fallback), column, width);
    putchar('\n');
}

void cli_print_help(const cli_command *command)
{
    int width = isatty(STDOUT_FILENO) ? cli_terminal_columns(STDOUT_FILENO) : WIDEST;
    printf("Usage: weft %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (const cli_flag *row = cli_flags; row->commands; row++) {
        if (cli_takes(command, row)) print_flag(row, (int)weft_max(NARROWEST, weft_min(width, WIDEST)));
        else if (row->commands & command->bit) printf("\n%s:\n", row->names);
    }
}
