/* The graph of version1/every_op.weft, which has the ops up to attention, and of external.weft. It must stay as it is.
 *
 * It takes F32 "x" [rows, 32] and I32 "indices" [rows], which by default count from 0. It has the symbol "kept", 4 by
 * default, and gives "y", "best" and "cache_sum". */
#ifndef WEFT_TESTS_ARCHIVE_SAMPLE_H
#define WEFT_TESTS_ARCHIVE_SAMPLE_H

#include "support/graphs.h"

#include <weft/weft.h>

#define VERSION_1 WEFT_SOURCE_DIR "/tests/archive/version1/"

enum { SAMPLE_ROWS = 3, SAMPLE_WIDTH = 32 };

weft_graph *sample_graph(void);
weft_graph *sample_defaults(void);
/* In static storage: Q8_0 "matrix", and F16 "gain", which serves an F32 weight. */
weft_tensors sample_weights(void);
weft_tensor sample_input(void);

/* With the metadata "note". `external` may be NULL. */
weft_status save_sample(const char *path, const char *external, weft_error *error);

typedef struct sample_results {
    float y[SAMPLE_ROWS][SAMPLE_WIDTH], cache_sum[SAMPLE_WIDTH];
    int32_t best[SAMPLE_ROWS];
} sample_results;

/* Of the second of two runs, with the defaults' values spelled out. */
sample_results run_sample(const weft_graph *graph, weft_tensors weights);

#endif
