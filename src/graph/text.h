/* Dimensions and shapes in words, for messages. */
#ifndef WEFT_GRAPH_TEXT_H
#define WEFT_GRAPH_TEXT_H

#include "graph/graph.h"

/* All zeros is empty. What does not fit is dropped. */
typedef struct weft_text {
    size_t length;
    char characters[600];
} weft_text;

void weft_text_add(weft_text *text, const char *format, ...) WEFT_PRINTF(2, 3);

/* "2*tokens + 1". `symbols` and `expressions` are those of the graph or plan that made the dimension. */
void weft_text_add_dim(weft_text *text, const weft_symbol_entry *symbols, const weft_expression *expressions,
                       weft_dim dim);

/* "[tokens, 4096]" */
void weft_text_add_shape(weft_text *text, const weft_symbol_entry *symbols, const weft_expression *expressions,
                         const weft_shape *shape);

/* ", with tokens = 7, pages = 1", leaving out the symbols whose value is negative. */
void weft_text_add_symbols(weft_text *text, const weft_symbol_entry *symbols, const int64_t *values, size_t count);

/* "F32 [7, 4096]", for any type number and rank. */
weft_text weft_tensor_text(weft_type type, int rank, const int64_t *shape);

#endif
