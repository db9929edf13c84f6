/* The permanent numbers of a graph's encoding, which docs/weft-files.md describes. */
#ifndef WEFT_GRAPH_CODEC_H
#define WEFT_GRAPH_CODEC_H

#include <stdint.h>

/* Sections come in rising order. A reader skips an odd one that it does not know, and refuses an even one. */
typedef enum weft_section {
    WEFT_SECTION_ATOMS = 2,
    WEFT_SECTION_CHECKS = 4,
    WEFT_SECTION_LAYERS = 6,
    WEFT_SECTION_NODES = 8,
    WEFT_SECTION_LABELS = 9,
    WEFT_SECTION_NAMES = 10,
    WEFT_SECTION_EDGES = 12,
} weft_section;

#define WEFT_GRAPH_MAGIC "weft"

enum { WEFT_GRAPH_VERSION = 1 };

/* A signed number is stored with its sign as the lowest bit, so that a small one is short. Segments do the same. */
static inline uint64_t weft_fold_sign(int64_t number)
{
    return number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
}

static inline int64_t weft_unfold_sign(uint64_t number)
{
    return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

#endif
