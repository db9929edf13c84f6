/* What docs/ops.md says of each op beyond what the op table holds. */
#ifndef WEFT_TESTS_GRAPH_OP_WORDS_H
#define WEFT_TESTS_GRAPH_OP_WORDS_H

#include <weft/segment.h>

typedef struct op_words {
    const char *operands[WEFT_MAX_SOURCES];
    const char *meaning;
    const char *rule; /* of its types and shapes */
} op_words;

extern const op_words words_of_ops[WEFT_OP_COUNT];

#endif
