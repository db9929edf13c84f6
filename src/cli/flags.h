/* Reads a subcommand's flags, and describes them. */
#ifndef WEFT_CLI_FLAGS_H
#define WEFT_CLI_FLAGS_H

#include "cli/commands.h"

/* `words` end with NULL, and are borrowed. WEFT_INVALID is a wrong call. Release the arguments after a failure too. */
weft_status cli_parse(const cli_command *command, char **words, cli_arguments *arguments, weft_error *error);
void cli_release_arguments(cli_arguments *arguments);

void cli_print_help(const cli_command *command);

#endif
