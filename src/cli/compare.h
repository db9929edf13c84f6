/* weft eval --compare. */
#ifndef WEFT_CLI_COMPARE_H
#define WEFT_CLI_COMPARE_H

#include "cli/runner.h"

/* Checks that the other device exists. Unless that is the CPU, flags that choose no device now choose the CPU, which
 * they borrow. */
weft_status cli_prepare_comparison(cli_arguments *flags, weft_error *error);

/* Runs a call on the devices that the flags choose and on the other, and prints how closely they agree. If they do not,
 * it fails, and names the first node that differs. */
weft_status cli_compare(const cli_call *call, const cli_arguments *flags, weft_error *error);

#endif
