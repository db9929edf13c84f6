/* Writes the commands and flags in roff. Flags under a heading are told once, and not for each of its commands. */
#include "cli/flags.h"
#include "cli/help.h"

#include <ctype.h>
#include <string.h>

static void print_roff(const char *text, size_t length)
{
    bool is_code = false;
    for (const char *at = text; at < text + length; at++) {
        if (*at == '`') fputs((is_code = !is_code) ? "\\fB" : "\\fR", stdout);
        else if (*at == '-') fputs("\\-", stdout);
        else if (*at == '\\') fputs("\\e", stdout);
        else printf("%s%c", at == text && strchr(".'", *at) ? "\\&" : "", *at);
    }
}

static void print_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_roff(text, strlen(text));
    fputs(after, stdout);
}

/* "run, chat and embed" */
static void print_commands(const char *before, unsigned bits)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (!(bits & (*command)->bit)) continue;
        bits &= ~(*command)->bit;
        printf("%s\\fB%s\\fR", before, (*command)->name);
        before = bits & (bits - 1) ? ",\n" : "\nand ";
    }
    puts(".");
}

static void print_flag(const cli_flag *row)
{
    const char *before = row->is_operand ? "[" : "";
    puts(".TP");
    for (cli_item name = {.text = row->names}; cli_next_item(&name); before = ", ") {
        printf("%s\\fB", before);
        print_roff(name.text, (size_t)name.length);
        fputs("\\fR", stdout);
    }
    if (*row->names && row->value) fputs(row->is_operand ? "] " : " ", stdout);
    if (row->value) print_text("\\fI", row->value, "\\fR");
    print_text("\n", row->help, "");
    if (row->fallback) print_text(" (default: ", row->fallback, ")");
    puts(".");
}

static void print_command(const cli_command *command)
{
    printf(".SS %s\n\\fBweft %s\\fR", command->name, command->name);
    print_text(" ", command->usage, "\n.PP\n");
    print_text("", command->summary, ".\n");
    bool is_shared = false;
    for (const cli_flag *row = cli_flags; row->commands; row++) {
        if (row->kind == HEADING) is_shared = row->commands & command->bit;
        else if (!is_shared && cli_takes(command, row)) print_flag(row);
    }
}

static void print_shared_flags(const cli_flag *heading)
{
    fputs(".SH ", stdout);
    for (const char *letter = heading->names; *letter; letter++) putchar(toupper((unsigned char)*letter));
    if (heading->commands == ~0U) puts("\nEvery command takes these.");
    else print_commands("\nThese are taken by ", heading->commands);
    for (const cli_flag *row = heading + 1; row->kind != HEADING; row++) {
        unsigned with = heading->commands & row->commands, without = heading->commands & ~row->commands;
        print_flag(row);
        if (__builtin_popcount(with) < __builtin_popcount(without)) print_commands("Only for ", with);
        else if (without) print_commands("Not for ", without);
    }
}

void cli_print_manual(void)
{
    puts(".\\\" From here to the next comment, this is what `weft --manual` prints.\n.SH COMMANDS");
    for (const cli_command *const *command = cli_commands; *command; command++) print_command(*command);
    for (const cli_flag *row = cli_flags; row->commands; row++)
        if (row->kind == HEADING) print_shared_flags(row);
    puts(".\\\" That was the last of its lines.");
}
