/* The kernels for x86-64 with AVX2, FMA and F16C. */
#define ARRANGED_WORDS (2 * STEPS + 1)
#include "drivers/cpu/kernels/avx.h"
#include "drivers/cpu/kernels/group.h"
#include "drivers/cpu/kernels/pairs.h"

INLINE shorts add_pair_products(shorts sums, words weights, words codes)
{
    sums += (shorts)_mm256_maddubs_epi16((__m256i)weights, (__m256i)codes);
    PIN(sums);
    return sums;
}

INLINE integers widen_pairs(shorts sums)
{
    return (integers)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1));
}

/* The multiply wants one side unsigned, so the weight's sign moves to the code. Codes are never -128, and weights of
 * -128 become an unsigned 128, so nothing is lost. */
INLINE integers add_signed_products(integers sums, words weights, words codes)
{
    __m256i signed_codes = _mm256_sign_epi8((__m256i)codes, (__m256i)weights);
    sums += widen_pairs((shorts)_mm256_maddubs_epi16(_mm256_abs_epi8((__m256i)weights), signed_codes));
    PIN(sums);
    return sums;
}

/* For many tokens, signed weights are kept as magnitudes and masks of their signs. A mask flips a code's bits, which
 * any pipe can do, and only two can negate. That gives -code - 1, so sums start at the negative weights' magnitudes. */
enum { MASKS_AT = STEPS, START_AT = 2 * STEPS };

INLINE void arrange_codes(code_style style, const words codes[STEPS], decoded_group *group)
{
    if (style != SIGNED) {
        keep_codes(codes, group);
        return;
    }
    shorts negatives = {0};
    UNROLL
    for (int step = 0; step < STEPS; step++) {
        words sizes = (words)_mm256_abs_epi8((__m256i)codes[step]);
        words masks = (words)_mm256_cmpgt_epi8(_mm256_setzero_si256(), (__m256i)codes[step]);
        negatives = add_pair_products(negatives, sizes, masks);
        group->codes[step] = sizes;
        group->codes[MASKS_AT + step] = masks;
    }
    group->codes[START_AT] = (words)-widen_pairs(negatives);
}

/* The extreme pair is 2 * 128 * -128, which just fits. */
INLINE integers add_flipped_products(integers sums, const decoded_group *group, int step, words codes)
{
    __m256i flipped = (__m256i)(codes ^ group->codes[MASKS_AT + step]);
    sums += widen_pairs((shorts)_mm256_maddubs_epi16((__m256i)group->codes[step], flipped));
    PIN(sums);
    return sums;
}

INLINE void multiply_arranged(weight_format format, int tokens, group_weights weights,
                              const cpu_activations *activations, floats *sums)
{
    if (format.style != SIGNED) {
        multiply_group(format, TILE_VECTORS, tokens, weights, activations, sums);
        return;
    }
    words products[CPU_TILE][PANEL_VECTORS];
    UNROLL
    for (int i = 0; i < tokens * TILE_VECTORS; i++)
        products[i / TILE_VECTORS][i % TILE_VECTORS] = weights.decoded[i % TILE_VECTORS].codes[START_AT];
    UNROLL
    for (int step = 0; step < STEPS; step++) {
        fetch_for_step(weights, step);
        UNROLL
        for (int token = 0; token < tokens; token++) {
            words codes = codes_for(activations[token].codes, step);
            UNROLL
            for (int vector = 0; vector < TILE_VECTORS; vector++)
                products[token][vector] = (words)add_flipped_products((integers)products[token][vector],
                                                                      &weights.decoded[vector], step, codes);
        }
    }
    add_totals(format, 0, TILE_VECTORS, tokens, weights, activations, products, sums);
}

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_avx2_kernels = KERNEL_SET("avx2");
