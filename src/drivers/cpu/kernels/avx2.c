/* The kernels for x86-64 with AVX2, FMA and F16C. */
#include "drivers/cpu/kernels/avx.h"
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

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_avx2_kernels = KERNEL_SET("avx2");
