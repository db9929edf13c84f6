/* The search for the scales and codes with which a K block comes nearest to 256 floats. */
#ifndef WEFT_TENSOR_K_FIT_H
#define WEFT_TENSOR_K_FIT_H

#include "tensor/blocks.h"

#include <stdbool.h>

/* A block before its bits are packed. Weight i of group g is
 * scale * scales[g] * (codes[i] - zero) - minimum_scale * minimums[g]. */
typedef struct weft_k_block {
    uint16_t scale;
    uint16_t minimum_scale;
    uint8_t scales[16]; /* two's complement, where there are no minimums */
    uint8_t minimums[16];
    uint8_t codes[WEFT_K_BLOCK_SIZE];
} weft_k_block;

/* With minimums there are 8 groups, whose scales and minimums have 6 bits, and zero is code 0. Without, there are 16
 * groups with signed 8-bit scales, and zero is the middle code. */
void weft_fit_k_block(const float *values, int code_bits, bool has_minimums, weft_k_block *block);

#endif
