/* From the words of a call to a command and its arguments. WEFT_INVALID is a wrong call. */
#ifndef WEFT_CLI_PARSE_H
#define WEFT_CLI_PARSE_H

#include "cli/commands.h"

/* `words` end with NULL, and are borrowed. Release the arguments after a failure too. */
weft_status cli_parse(const cli_command *command, char **words, cli_arguments *arguments, weft_error *error);
void cli_release_arguments(cli_arguments *arguments);

#endif
