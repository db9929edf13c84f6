/* The packed layout, in which a vector's lanes hold different rows, so that no kernel ever sums across a vector.
 *
 * Rows are packed in panels of 32. A row is cut into granules: single elements for floats, and for quantized blocks
 * two bytes for each half and four for everything else. A granule at byte b of row r moves to byte 32 b + r g of its
 * panel, where g is its size. The rows after the last whole panel stay as in the file. */
#ifndef WEFT_DRIVERS_CPU_LAYOUT_H
#define WEFT_DRIVERS_CPU_LAYOUT_H

#include "tensor/blocks.h"
#include "tensor/types.h"

enum { CPU_PANEL = 32, CPU_PACKED_LAYOUT = 1 };

/* A quantized block is a run of halves and a run of words, in either order. */
typedef struct cpu_block_fields {
    int halves_at;
    int halves_bytes;
    int words_at;
    int words_bytes;
} cpu_block_fields;

#define CPU_HALVES_FIRST(block, halves)                                                                                \
    ((cpu_block_fields){0, 2 * (halves), 2 * (halves), sizeof(block) - 2 * (halves)})

static inline cpu_block_fields cpu_fields_of(weft_type type)
{
    switch (type) {
    case WEFT_Q4_0: return CPU_HALVES_FIRST(weft_block_q4_0, 1);
    case WEFT_Q5_0: return CPU_HALVES_FIRST(weft_block_q5_0, 1);
    case WEFT_Q8_0: return CPU_HALVES_FIRST(weft_block_q8_0, 1);
    case WEFT_Q4_K: return CPU_HALVES_FIRST(weft_block_q4_k, 2);
    case WEFT_Q5_K: return CPU_HALVES_FIRST(weft_block_q5_k, 2);
    case WEFT_Q6_K: return (cpu_block_fields){offsetof(weft_block_q6_k, scale), 2, 0, offsetof(weft_block_q6_k, scale)};
    case WEFT_F32: return (cpu_block_fields){0, 0, 0, 4};
    default: return (cpu_block_fields){0, 2, 0, 0};
    }
}

/* Copies `count` columns of one row of a packed matrix, from column `first` on, as they were in the file. */
void cpu_unpack_row(const weft_type_info *type, const uint8_t *matrix, int64_t rows, int64_t columns, int64_t row,
                    int64_t first, int64_t count, uint8_t *blocks);

#endif
