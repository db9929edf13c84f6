/* How the process ends when a signal comes. */
#ifndef WEFT_CLI_SIGNALS_H
#define WEFT_CLI_SIGNALS_H

void cli_handle_signals(void);

/* Removes temporary files and the progress bar, and takes the signal's default action. Any thread or handler. */
_Noreturn void cli_end_by(int signal_number);

#endif
