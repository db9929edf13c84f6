/* The numbers that `weft eval` is given, and those that it prints. */
#ifndef WEFT_CLI_VALUES_H
#define WEFT_CLI_VALUES_H

#include "cli/output.h"

#include <weft/archive.h>
#include <weft/structure.h>

/* A double cannot hold every I64. */
typedef struct cli_number {
    bool is_integer;
    int64_t integer;
    double real; /* of an integer too */
} cli_number;

/* Goes through a dense tensor of any type. Only `tensor` needs a value at first. */
typedef struct cli_reader {
    const weft_tensor *tensor;
    size_t first, count; /* the elements in `reals` */
    float reals[256];
} cli_reader;

size_t cli_element_count(const weft_tensor *tensor);
cli_number cli_element(cli_reader *reader, size_t index);

typedef struct cli_number_text {
    char text[32];
} cli_number_text;

/* With digits enough to tell any two floats apart. */
cli_number_text cli_format_number(cli_number number);

/* Makes a value for one of a graph's inputs from a literal or the path of an .npy file. Release its data with
 * weft_free, also after a failure. Numbers that the input's type cannot hold are refused. */
weft_status cli_read_input(const weft_graph *graph, weft_named_value input, const char *text, weft_tensor *tensor,
                           weft_error *error);

/* After a run that failed: if an input holds an index that its op cannot take, as a token outside the vocabulary is,
 * the message becomes one that names the input. */
void cli_blame_input(const weft_graph *graph, const weft_arguments *arguments, weft_error *error);

/* Its type and shape, first values, sum, and the place and value of its maximum. */
void cli_print_summary(const weft_tensor *tensor);
/* "[1, 2]", for an index in row-major order. */
cli_shape cli_format_position(const weft_tensor *tensor, size_t index);

#endif
