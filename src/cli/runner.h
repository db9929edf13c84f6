/* One call of a graph from a file, and what it takes to run that on some devices. */
#ifndef WEFT_CLI_RUNNER_H
#define WEFT_CLI_RUNNER_H

#include "cli/commands.h"

#include <weft/archive.h>
#include <weft/session.h>

typedef struct cli_call {
    const weft_graph *graph;
    const weft_archive_info *archive;
    const weft_arguments *arguments;
} cli_call;

/* The value of the symbol that counts tokens, or 0 if the graph has none. */
int64_t cli_token_count(const cli_call *call);

typedef struct cli_runner {
    weft_plan *plan;
    weft_session *session;
    WEFT_ARRAY(weft_tensor) outputs; /* of the last run, in the graph's order */
} cli_runner;

/* Plans for exactly the call's sizes, on the devices that the flags choose. Close a zeroed runner after a failure too.
 */
weft_status cli_runner_open(cli_runner *runner, const cli_call *call, const cli_arguments *flags, weft_tracer tracer,
                            weft_error *error);
void cli_runner_close(cli_runner *runner);

/* Clears the state, and then runs and reads the outputs, which is what `*seconds` counts. */
weft_status cli_runner_run(cli_runner *runner, const cli_call *call, double *seconds, weft_error *error);

/* Zeroed host memory in a port's form, to release with weft_free. */
weft_status cli_allocate_port(const weft_port *port, weft_tensor *tensor, weft_error *error);

#endif
