/* The kernels for x86-64 with AVX-VNNI, which is AVX2 with dot products of unsigned and signed bytes. */
#define SIGNED_OFFSET 128
#include "drivers/cpu/kernels/avx.h"
#include "drivers/cpu/kernels/dots.h"

INLINE words codes_for(const int8_t *codes, int step)
{
    return broadcast_word(codes + 4 * step);
}

INLINE words add_step(bool full, words sums, words weights, words codes, int step)
{
    (void)full;
    (void)step;
    sums = (words)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)weights, (__m256i)codes);
    PIN(sums);
    return sums;
}

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_avx_vnni_kernels = KERNEL_SET("avx-vnni");
