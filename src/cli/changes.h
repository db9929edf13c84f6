/* Files that change while a command has them mapped. Any thread. */
#ifndef WEFT_CLI_CHANGES_H
#define WEFT_CLI_CHANGES_H

#include "cli/commands.h"

/* From now on, no output is put in place after such a change. */
void cli_guard_outputs(void);
/* With --no-mmap, a change after this does no harm. */
void cli_note_weights_loaded(const cli_arguments *arguments);
/* Gives `status`, unless a mapped file has changed. That is then the failure, and the likely cause of any other. */
weft_status cli_check_files(weft_status status, weft_error *error);

#endif
