/* What the subcommands print with: results on stdout, and the log and progress bars on stderr. */
#ifndef WEFT_CLI_OUTPUT_H
#define WEFT_CLI_OUTPUT_H

#include <weft/runtime.h>
#include <weft/tensor.h>

#include <stdio.h>

/* Fails if stdout has ever refused anything. A reader that has left, as `head` does, gives WEFT_CANCELLED, which needs
 * no message. */
weft_status cli_flush(weft_error *error);

/* Prints any bytes so that they stay text on one line: quotes, backslashes, and control or invisible characters are
 * escaped as in JSON, and bytes that are not UTF-8 as \xFF. Gives the number of characters printed. */
int cli_print_escaped(const char *text, size_t length);
/* The same for a C string, followed by spaces up to `width`. */
void cli_print_padded(const char *text, int width);
/* The same as a string, to release with weft_free. */
char *cli_escape(const char *text, weft_error *error);
/* A JSON string with its quotes, in which bytes that are not UTF-8 become U+FFFD. */
void cli_print_json_string(const char *text);
void cli_print_json_text(const char *text, size_t length);
void cli_write_json_string(FILE *stream, const char *text);

typedef struct cli_size {
    char text[24];
} cli_size;

/* "1.5 GiB" */
cli_size cli_format_bytes(uint64_t bytes);

typedef struct cli_word {
    char text[16];
} cli_word;

/* For a type's name. */
cli_word cli_lower_case(const char *name);

typedef struct cli_shape {
    char text[WEFT_MAX_RANK * 22 + 3];
} cli_shape;

/* "[2, 3]" */
cli_shape cli_format_shape(int rank, const int64_t *sizes);

/* Refuses a path for results where a model's weights are, be it this call's or another. */
weft_status cli_spare_weights(const char *path, weft_error *error);

/* Prints generated text as it is. A log line that goes to the same place does not start in the middle of a line. */
void cli_print_text(const char *text, size_t length);
/* Whether that text has left a line open. The caller then ends it. */
bool cli_take_open_line(void);

/* Sends the library's warnings to stderr, and with `verbose` all that it logs. */
void cli_start_log(bool verbose);
void cli_log_from(weft_log_level level);

/* 80 if the terminal does not say. */
int cli_terminal_columns(int descriptor);

/* Draws a bar, if stderr is a terminal. */
weft_progress cli_progress(void);
void cli_clear_progress(void);

#endif
