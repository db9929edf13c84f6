/* Results on stdout: text from outside escaped, sizes and shapes formatted, and failures to write noticed. */
#ifndef WEFT_CLI_OUTPUT_H
#define WEFT_CLI_OUTPUT_H

#include <weft/runtime.h>
#include <weft/tensor.h>

#include <stdio.h>

/* ---- escape.c ---- */

/* Prints any bytes so that they stay text on one line: quotes, backslashes, and control or invisible characters are
 * escaped as in JSON, and bytes that are not UTF-8 as \xFF. Gives the number of characters printed. */
int cli_write_escaped(FILE *stream, const char *text, size_t length);
/* The same for a C string on stdout. */
void cli_print_escaped(const char *text);
/* Followed by spaces up to `width`. */
void cli_print_padded(const char *text, int width);
/* As the first column of a list in `weft inspect`. */
void cli_print_name(const char *name);
/* As a string, to release with weft_free. */
char *cli_escape(const char *text, weft_error *error);

/* A JSON string with its quotes, in which bytes that are not UTF-8 become U+FFFD. */
void cli_print_json_string(const char *text);
void cli_print_json_text(const char *text, size_t length);
void cli_write_json_string(FILE *stream, const char *text);

/* For the next piece of a text that a person reads. Only what could command the terminal or reorder a line is escaped.
 * Pieces end between characters. */
void cli_print_prose(const char *text, size_t length);

/* How many of the first `most` bytes can be shown without cutting a character. */
size_t cli_shown_length(const char *text, size_t length, size_t most);

/* ---- output.c ---- */

/* Fails if stdout has ever refused anything. A reader that has left, as `head` does, gives WEFT_CANCELLED, which needs
 * no message. */
weft_status cli_flush(weft_error *error);

typedef struct cli_word {
    char text[24];
} cli_word;

/* "1.5 GiB" */
cli_word cli_format_bytes(uint64_t bytes);
/* For a type's name. */
cli_word cli_lower_case(const char *name);

typedef struct cli_shape {
    char text[WEFT_MAX_RANK * 22 + 3];
} cli_shape;

/* "[2, 3]" */
cli_shape cli_format_shape(int rank, const int64_t *sizes);

/* Whether a file would be written where a summary goes, which would then become part of it. `path` may be NULL. */
bool cli_is_standard_output(const char *path);
/* Whether a file that was written can be opened again for a summary: no pipe, and not standard output. */
bool cli_can_summarize(const char *path);
/* Refuses a path for results where a model's weights are, be it this call's or another. */
weft_status cli_spare_weights(const char *path, weft_error *error);

#endif
