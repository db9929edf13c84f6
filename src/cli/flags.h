/* The one table of flags. Parsing, help, the manual and completion all follow from it. */
#ifndef WEFT_CLI_FLAGS_H
#define WEFT_CLI_FLAGS_H

#include "cli/commands.h"

typedef enum cli_flag_kind {
    HEADING, /* no flag, but the title of the rows that follow, which its commands share */
    SWITCH,
    TEXT,
    INPUT,  /* a path to read */
    OUTPUT, /* a path to write, where - is standard output */
    FOLDER,
    PAIR, /* NAME=VALUE, where the value may be a path */
    WORD,
    CACHE_TYPE,
    INTEGER,
    REAL,
    LIST,
    SIZE,
} cli_flag_kind;

typedef struct cli_flag {
    const char *names; /* with ", " between; empty for an operand that has none */
    const char *value; /* as help shows it; for a WORD, the choices */
    unsigned commands;
    cli_flag_kind kind;
    size_t offset; /* in cli_arguments */
    const char *help;
    const char *fallback;
    double least, most;
    bool is_required;
    bool is_operand; /* the names may be left out: words that are no flags go to such rows, in order */
    weft_status (*read)(const char *text, cli_arguments *arguments, weft_error *error); /* instead of `kind` */
    const char *(*choice)(size_t index); /* what completion offers; NULL past the last */
} cli_flag;

enum { CLI_MOST_FLAGS = 128, CLI_MANY = INT32_MAX };

/* It ends with a row that no command takes. */
extern const cli_flag cli_flags[];

bool cli_takes(const cli_command *command, const cli_flag *row);

/* The flag that `word` names, be it followed by "=VALUE" or not. NULL if the command has none. */
const cli_flag *cli_find_flag(const cli_command *command, const char *word);
/* The length of the name in such a word. */
size_t cli_flag_length(const char *word);
/* The first operand that `given`, with an item for each row, does not mark. NULL if none is left. */
const cli_flag *cli_next_operand(const cli_command *command, const bool *given);

typedef struct cli_item {
    const char *text;
    int length;
} cli_item;

/* Moves an item that starts as {list} through a row's names or choices. False past the last. */
bool cli_next_item(cli_item *item);
bool cli_is_listed(const char *list, const char *word, size_t length);

#endif
