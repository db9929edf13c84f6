/* A graph in which every builder is called, with symbolic sizes. */
#ifndef WEFT_TESTS_GRAPH_TOUR_H
#define WEFT_TESTS_GRAPH_TOUR_H

#include "support/graphs.h"

enum { MOST_BUILDERS = 64 };

typedef struct builder {
    const char *name; /* less its "weft_" */
    uint64_t ops;     /* a bit for each that it added */
} builder;

typedef struct tour {
    weft_graph *graph; /* for the caller to free */
    builder builders[MOST_BUILDERS];
    size_t builder_count;
} tour;

/* Its operands need no view or copy, so those count only for a builder that always adds one. */
tour take_tour(void);

#endif
