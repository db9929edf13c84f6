/* The permanent numbers of a graph's encoding, which docs/weft-files.md describes. */
#ifndef WEFT_GRAPH_CODEC_H
#define WEFT_GRAPH_CODEC_H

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

enum {
    WEFT_GRAPH_VERSION = 1,
    WEFT_MOST_LAYERS = 1 << 20, /* a plan has a table of them, which nothing in the bytes backs */
};

#endif
