/* Refuses a word that is no command or flag, with WEFT_INVALID and a guess at what was meant. */
#ifndef WEFT_CLI_TYPOS_H
#define WEFT_CLI_TYPOS_H

#include "cli/commands.h"

weft_status cli_refuse_command(const char *word, weft_error *error);
weft_status cli_refuse_flag(const cli_command *command, const char *word, weft_error *error);

#endif
