/* Where the bits of a K type's codes lie, in a file and once packed.
 *
 * A file spreads a group's bits over its block. Packing gathers each group into as many words as a code has bits, all
 * groups alike, so one short loop decodes them. A step is four codes, one to a byte. */
#ifndef WEFT_DRIVERS_CPU_CODES_H
#define WEFT_DRIVERS_CPU_CODES_H

#include "tensor/blocks.h"
#include "tensor/types.h"

#include <stddef.h>

enum { CPU_STEPS = 8, CPU_K_GROUPS = 8, CPU_MOST_BITS = 6, CPU_FILE_PIECES = 2, CPU_PACKED_PIECES = 3 };

/* Some bits of a step: those of `mask` in each byte of a word that has been shifted right. No mask, no piece. */
typedef struct cpu_code_piece {
    int word;
    int shift; /* negative to the left */
    uint32_t mask;
} cpu_code_piece;

/* For a word or a vector of them. */
#define CPU_SHIFTED(x, shift) ((shift) >= 0 ? (x) >> (shift) : (x) << -(shift))
#define CPU_IN_EACH_BYTE(mask) (0x01010101U * (mask))

typedef struct cpu_code_field {
    int at;   /* bytes into a block */
    int bits; /* 0 for a type whose codes are packed as they are */
} cpu_code_field;

static inline cpu_code_field cpu_code_field_of(weft_type type)
{
    switch (type) {
    case WEFT_Q2_K: return (cpu_code_field){offsetof(weft_block_q2_k, pairs), 2};
    case WEFT_Q3_K: return (cpu_code_field){offsetof(weft_block_q3_k, high_bits), 3};
    case WEFT_Q4_K: return (cpu_code_field){offsetof(weft_block_q4_k, nibbles), 4};
    case WEFT_Q5_K: return (cpu_code_field){offsetof(weft_block_q5_k, high_bits), 5};
    case WEFT_Q6_K: return (cpu_code_field){offsetof(weft_block_q6_k, nibbles), 6};
    default: return (cpu_code_field){0, 0};
    }
}

/* Words count from the field's start. Three-bit codes are made eight times as large, which turns their offset of 4 into
 * the 32 of six-bit ones. */
static inline cpu_code_piece cpu_file_piece(int bits, int group, int step, int index)
{
    const int pair_word = group / 4 * 8 + step, pair_shift = group % 4 * 2;
    const int nibble_word = group / 2 * 8 + step, nibble_shift = group % 2 * 4;
    switch (bits * CPU_FILE_PIECES + index) {
    case 2 * CPU_FILE_PIECES: return (cpu_code_piece){pair_word, pair_shift, 3};
    case 3 * CPU_FILE_PIECES: return (cpu_code_piece){8 + pair_word, pair_shift - 3, 24};
    case 3 * CPU_FILE_PIECES + 1: return (cpu_code_piece){step, group - 5, 32};
    case 4 * CPU_FILE_PIECES: return (cpu_code_piece){nibble_word, nibble_shift, 15};
    case 5 * CPU_FILE_PIECES: return (cpu_code_piece){8 + nibble_word, nibble_shift, 15};
    case 5 * CPU_FILE_PIECES + 1: return (cpu_code_piece){step, group - 4, 16};
    case 6 * CPU_FILE_PIECES: return (cpu_code_piece){group / 4 * 16 + group % 2 * 8 + step, group / 2 % 2 * 4, 15};
    case 6 * CPU_FILE_PIECES + 1: return (cpu_code_piece){32 + pair_word, pair_shift - 4, 48};
    default: return (cpu_code_piece){0, 0, 0};
    }
}

/* Words count from the group's start. A packed step is the XOR of its shifted words, masked only once: the stray bits
 * that each word brings are cancelled by what is stored. For that, steps of one piece are stored first and the others
 * in order, and no step shifts in a bit that is stored after it. */
/* clang-format off */
static const cpu_code_piece cpu_packed_pieces[CPU_MOST_BITS + 1][CPU_STEPS][CPU_PACKED_PIECES] = {
    [2] = {{{0, 0, 3}}, {{0, 2, 3}}, {{0, 4, 3}}, {{0, 6, 3}},
           {{1, 0, 3}}, {{1, 2, 3}}, {{1, 4, 3}}, {{1, 6, 3}}},
    [3] = {{{0, 0, 56}}, {{0, -3, 56}}, {{2, 0, 56}}, {{0, 2, 48}, {2, 4, 8}},
           {{2, -3, 56}}, {{1, 0, 56}}, {{1, -3, 56}}, {{1, 2, 48}, {2, 3, 8}}},
    [4] = {{{0, 0, 15}}, {{1, 0, 15}}, {{2, 0, 15}}, {{3, 0, 15}},
           {{0, 4, 15}}, {{1, 4, 15}}, {{2, 4, 15}}, {{3, 4, 15}}},
    [5] = {{{0, 0, 31}}, {{0, 3, 28}, {1, 6, 3}}, {{3, 0, 31}}, {{4, 0, 31}},
           {{1, 0, 31}}, {{2, 0, 31}}, {{2, 3, 28}, {3, 6, 3}}, {{4, 3, 28}, {1, 4, 2}, {3, 5, 1}}},
    [6] = {{{0, 0, 63}}, {{1, 0, 63}}, {{2, 0, 63}}, {{0, 2, 48}, {1, 4, 12}, {2, 6, 3}},
           {{3, 0, 63}}, {{4, 0, 63}}, {{5, 0, 63}}, {{3, 2, 48}, {4, 4, 12}, {5, 6, 3}}},
};
/* clang-format on */

/* The bits that a step's codes fill. */
static inline uint32_t cpu_code_mask(int bits)
{
    return CPU_IN_EACH_BYTE(cpu_packed_pieces[bits][0][0].mask);
}

#endif
