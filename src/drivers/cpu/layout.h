/* The packed layout, in which a vector's lanes hold different rows, so that no kernel ever sums across a vector.
 *
 * Rows are packed in panels of 32. A row is cut into granules: single elements for floats, and for quantized blocks
 * two bytes for each half, one for MXFP4's exponent, and four for everything else. A granule at byte b of row r moves
 * to byte 32 b + r g of its panel, where g is its size. The rows after the last whole panel stay as in the file.
 * Before that, a K type's codes move to the end of their block, and there as codes.h says. */
#ifndef WEFT_DRIVERS_CPU_LAYOUT_H
#define WEFT_DRIVERS_CPU_LAYOUT_H

#include "drivers/cpu/codes.h"
#include "tensor/blocks.h"
#include "tensor/types.h"

enum { CPU_PANEL = 32, CPU_PACKED_LAYOUT = 1 };

/* A block is a run of narrow granules and a run of words, in either order. Either may be empty. */
typedef struct cpu_block_fields {
    int narrow_at;
    int narrow_bytes;
    int narrow_granule;
    int words_at;
    int words_bytes;
} cpu_block_fields;

#define CPU_NARROW_FIRST(name, count, granule)                                                                         \
    ((cpu_block_fields){0, (count) * (granule), granule, (count) * (granule),                                          \
                        sizeof(weft_block_##name) - (count) * (granule)})
#define CPU_HALVES_LAST(name, count)                                                                                   \
    ((cpu_block_fields){sizeof(weft_block_##name) - 2 * (count), 2 * (count), 2, 0,                                    \
                        sizeof(weft_block_##name) - 2 * (count)})

static inline cpu_block_fields cpu_fields_of(weft_type type)
{
    switch (type) {
    case WEFT_Q4_0: return CPU_NARROW_FIRST(q4_0, 1, 2);
    case WEFT_Q4_1: return CPU_NARROW_FIRST(q4_1, 2, 2);
    case WEFT_Q5_0: return CPU_NARROW_FIRST(q5_0, 1, 2);
    case WEFT_Q5_1: return CPU_NARROW_FIRST(q5_1, 2, 2);
    case WEFT_Q8_0: return CPU_NARROW_FIRST(q8_0, 1, 2);
    case WEFT_Q2_K: return CPU_HALVES_LAST(q2_k, 2);
    case WEFT_Q3_K: return CPU_HALVES_LAST(q3_k, 1);
    case WEFT_Q4_K: return CPU_NARROW_FIRST(q4_k, 2, 2);
    case WEFT_Q5_K: return CPU_NARROW_FIRST(q5_k, 2, 2);
    case WEFT_Q6_K: return CPU_HALVES_LAST(q6_k, 1);
    case WEFT_IQ4_NL: return CPU_NARROW_FIRST(iq4_nl, 1, 2);
    case WEFT_IQ4_XS: return CPU_NARROW_FIRST(iq4_xs, 2, 2);
    case WEFT_MXFP4: return CPU_NARROW_FIRST(mxfp4, 1, 1);
    case WEFT_F32: return (cpu_block_fields){0, 0, 2, 0, 4};
    default: return (cpu_block_fields){0, 2, 2, 0, 0};
    }
}

/* Where a block's byte is once the block is turned so that a K type's codes come last. Then it is read in order. */
static inline int cpu_packed_place(weft_type type, int at)
{
    cpu_block_fields fields = cpu_fields_of(type);
    cpu_code_field codes = cpu_code_field_of(type);
    int end = codes.at + codes.bits * CPU_K_GROUPS * 4;
    return !codes.bits ? at : at < end ? at + fields.narrow_bytes + fields.words_bytes - end : at - end;
}

/* Copies `count` columns of one row of a packed matrix, from column `first` on, as they were in the file. */
void cpu_unpack_row(const weft_type_info *type, const uint8_t *matrix, int64_t rows, int64_t columns, int64_t row,
                    int64_t first, int64_t count, uint8_t *blocks);

#endif
