/* The flags of `weft eval` that take NAME=VALUE. */
#ifndef WEFT_CLI_PAIRS_H
#define WEFT_CLI_PAIRS_H

#include "cli/commands.h"

/* Each reads one flag's value into the arguments. WEFT_INVALID says what the flag takes. */
weft_status cli_add_input(const char *text, cli_arguments *arguments, weft_error *error);
weft_status cli_add_output(const char *text, cli_arguments *arguments, weft_error *error);
weft_status cli_add_symbol(const char *text, cli_arguments *arguments, weft_error *error);
void cli_release_pairs(cli_arguments *arguments);

#endif
