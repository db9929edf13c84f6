/* Small .weft files for the command line's tests. */
#ifndef WEFT_TESTS_CLI_GRAPH_FILES_H
#define WEFT_TESTS_CLI_GRAPH_FILES_H

#include "process.h"
#include "support/graphs.h"

#include <weft/structure.h>

/* Frees the graph. */
void save_graph(const char *path, weft_graph *graph, weft_tensors weights);

/* A group's set-up: enter_scratch_folder, with two more files. "model.weft" is the seeded model. "tally.weft" has the
 * input "x" [n, 2], n from 1 to 2^40, and the state "total" [n, 2]. A run adds x times the weight "gain" (10, 100),
 * which is labelled "scaled", to the total, and gives that as "y", and 0 to count - 1 as "steps". */
int enter_folder_of_graphs(void **state);

/* How often `part` is in `text`. */
size_t occurrences(const char *text, const char *part);

#endif
