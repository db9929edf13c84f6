/* Products of bytes for processors that sum them in pairs. The sums stay in 16 bits for as long as they fit. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_PAIRS_H
#define WEFT_DRIVERS_CPU_KERNELS_PAIRS_H

#include "drivers/cpu/kernels/vectors.h"

/* Adds to each 16-bit lane the products of its two unsigned weights, which are under 64, and its two signed codes. */
INLINE shorts add_pair_products(shorts sums, words weights, words codes);
/* Adds each word's two signed halves. */
INLINE integers widen_pairs(shorts sums);
/* Adds to each lane the products of its four signed weights and its four signed codes. */
INLINE integers add_signed_products(integers sums, words weights, words codes);

INLINE four_words starts_for(eight_shorts sums)
{
    return (four_words)(sums * (eight_shorts){-8, -8, -16, -16, -32, -32, -32, -32});
}

INLINE words codes_for(const int8_t *codes, int step)
{
    return broadcast_word(codes + 4 * step);
}

INLINE words add_step(bool full, words sums, words weights, words codes, int step)
{
    (void)step;
    return full ? (words)add_signed_products((integers)sums, weights, codes)
                : (words)add_pair_products((shorts)sums, weights, codes);
}

INLINE integers total_of(bool full, words sums)
{
    return full ? (integers)sums : widen_pairs((shorts)sums);
}

#endif
