/* Reads files and standard input: their bytes, or their text as an editor shows it. "-" is standard input. */
#ifndef WEFT_CLI_TEXT_H
#define WEFT_CLI_TEXT_H

#include "base/memory.h"

typedef WEFT_ARRAY(char) cli_bytes;

typedef struct cli_lines {
    const char *name; /* for messages */
    int file;
    cli_bytes buffer;
    size_t start, number; /* of the next line in the buffer, and of the last one given */
    bool has_ended, after_return;
} cli_lines;

/* For messages. */
const char *cli_name_of_text(const char *path);

/* Close them after a failure too. */
weft_status cli_open_lines(cli_lines *lines, const char *path, weft_error *error);
void cli_close_lines(cli_lines *lines);
/* Gives a line as soon as it has arrived, in UTF-8, without its end and with a zero after it, borrowed until the next
 * call. NULL past the last. WEFT_CORRUPT for one that is neither UTF-8 nor in a file marked as UTF-16. */
weft_status cli_next_line(cli_lines *lines, const char **line, weft_error *error);

/* Adds to `bytes`, whose items then have a zero after them. */
weft_status cli_append(cli_bytes *bytes, const char *text, size_t length, weft_error *error);
/* With `as_text`, the lines with a line feed between each two. Release the items with weft_free, after a failure too.
 */
weft_status cli_read_file(const char *path, bool as_text, cli_bytes *bytes, weft_error *error);

#endif
