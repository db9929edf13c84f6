/* What shares the screen: generated text on stdout, and messages and the progress bar on stderr. */
#ifndef WEFT_CLI_CONSOLE_H
#define WEFT_CLI_CONSOLE_H

#include <weft/runtime.h>

/* Under mpirun, which gives a rank a terminal wherever the output goes, this is about mpirun's own stdout. */
bool cli_prints_to_terminal(void);
/* 80 if the terminal does not say. */
int cli_terminal_columns(int descriptor);

/* Prints generated text: as it is, but with control characters escaped on a terminal. */
void cli_print_text(const char *text, size_t length);
/* Whether that text has left a line open. The caller then ends it. */
bool cli_take_open_line(void);

/* Prints "weft: MESSAGE" on a line of its own. The message is an error's or the log's, and so is escaped. Any thread.
 */
void cli_say(const char *message);
/* The same for a signal handler, with a path that is not yet escaped. */
void cli_say_in_handler(const char *path, const char *cause);
/* Has the library's log said from this level up. */
void cli_log_from(weft_log_level level);

/* Draws a bar, if stderr is a terminal. */
weft_progress cli_progress(void);
void cli_clear_progress(void);
void cli_clear_progress_in_handler(void);

#endif
