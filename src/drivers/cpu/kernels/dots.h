/* Products of bytes for processors that add four of them to a 32-bit lane at once. No sum can overflow, and each of a
 * group's `starts` is one 32-bit integer. The set itself defines codes_for and add_step. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_DOTS_H
#define WEFT_DRIVERS_CPU_KERNELS_DOTS_H

#include "drivers/cpu/kernels/vectors.h"

#define DOTS

typedef int32_t four_integers __attribute__((vector_size(16)));

INLINE four_words starts_for(eight_shorts sums)
{
    four_integers whole = ((four_integers)((four_words)sums << 16) >> 16) + ((four_integers)sums >> 16);
    return (four_words)(whole * (four_integers){-8, -16, -32, -32});
}

INLINE integers total_of(bool full, words sums)
{
    (void)full;
    return (integers)sums;
}

#endif
