/* The tables of commands and flags, as people and shells get them. */
#ifndef WEFT_CLI_HELP_H
#define WEFT_CLI_HELP_H

#include "cli/commands.h"

#include <stdio.h>

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);

/* The sections of weft.1 that tell of commands and flags, in roff. */
void cli_print_manual(void);

/* For the scripts in completion/. `words` are those after "weft" up to the cursor, without their quotes, and then NULL.
 * The first line printed is "files N" or "folders N" if the shell should complete a path that begins after N bytes of
 * the last word. Or it is "words", and each further line has what that word could become, a tab and a description. */
void cli_complete(char **words);

#endif
