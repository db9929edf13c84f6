/* What `weft inspect` tells of a graph. */
#ifndef WEFT_CLI_GRAPHS_H
#define WEFT_CLI_GRAPHS_H

#include <weft/archive.h>
#include <weft/structure.h>

/* Its symbols, inputs, outputs and state, how many nodes of each op it has, and its bytes. */
weft_status cli_print_signature(const weft_archive_info *archive, weft_error *error);

/* In Graphviz's language, with layers that repeat drawn once. */
weft_status cli_draw_graph(const weft_graph *graph, weft_error *error);

/* Counts the unused number 0 too. */
size_t cli_node_count(const weft_graph *graph);
/* Zeros for a number that is no node's. */
weft_node_info cli_describe_node(const weft_graph *graph, size_t number);
/* The node that made a value's elements: itself, unless it is a view. */
uint32_t cli_origin_of(const weft_graph *graph, weft_value value);

/* At the sizes of a call. -1 if those leave it open. */
int64_t cli_count_elements(const weft_graph *graph, const weft_arguments *arguments, weft_value value);

typedef struct cli_form {
    char text[400];
} cli_form;

/* "[tokens, 64]", not yet escaped. */
cli_form cli_shape_of(const weft_graph *graph, weft_value value);

#endif
