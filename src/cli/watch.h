/* --profile and --trace. Like the log, they belong to the whole process. */
#ifndef WEFT_CLI_WATCH_H
#define WEFT_CLI_WATCH_H

#include "cli/commands.h"

#include <weft/trace.h>

/* Fails if the trace file cannot be made, or would replace a model or another file of the call. */
weft_status cli_start_watching(const cli_arguments *arguments, weft_error *error);
/* For sessions and contexts. It has no function unless one of the two flags was given. */
weft_tracer cli_tracer(void);

/* The runs from now on are profiled together under this name, which is copied. NULL is for runs that only prepare, and
 * that only the timeline shows. */
void cli_begin_phase(const char *name);

/* If the command's `status` is WEFT_OK, prints the profile and puts the trace in place. Gives the first failure. */
weft_status cli_finish_watching(weft_status status, weft_error *error);

#endif
