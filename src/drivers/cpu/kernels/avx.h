/* The primitives in 256-bit vectors, with AVX2, FMA and F16C: all but those that multiply bytes. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_AVX_H
#define WEFT_DRIVERS_CPU_KERNELS_AVX_H

#define LANES 8
#define REGISTERS 16
#include "drivers/cpu/kernels/vectors.h"

#include <immintrin.h>

/* Keeps a running sum in its register and in its order. The compiler would rather add in a tree, and spill. */
#define PIN(sum) __asm__ volatile("" : "+x"(sum))

INLINE floats multiply_add(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE floats larger(floats a, floats b)
{
    return _mm256_max_ps(a, b);
}

INLINE floats smaller(floats a, floats b)
{
    return _mm256_min_ps(a, b);
}

INLINE float sum_of_lanes(floats x)
{
    __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

INLINE float largest_lane(floats x)
{
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_max_ss(two, _mm_movehdup_ps(two))[0];
}

INLINE floats load_halves(const void *address)
{
    return _mm256_cvtph_ps(_mm_loadu_si128(address));
}

INLINE floats load_bfloats(const void *address)
{
    return (floats)((words)_mm256_cvtepu16_epi32(_mm_loadu_si128(address)) << 16);
}

INLINE void store_halves(void *address, floats x)
{
    _mm_storeu_si128(address, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE integers load_bytes(const void *address)
{
    return (integers)_mm256_cvtepi8_epi32(_mm_loadl_epi64(address));
}

INLINE words look_up(sixteen_bytes table, words indices)
{
    return (words)_mm256_shuffle_epi8(_mm256_set_m128i((__m128i)table, (__m128i)table), (__m256i)indices);
}

/* The float form of the broadcast is a plain load; the integer form also takes a vector pipe on Zen. */
INLINE words broadcast_word(const void *address)
{
    words vector;
    __asm__("vbroadcastss %1, %0" : "=x"(vector) : "m"(*(const char(*)[4])address));
    return vector;
}

INLINE eight_shorts store_codes(const integers values[4], int8_t codes[CPU_GROUP])
{
    __m256i front = _mm256_packs_epi32((__m256i)values[0], (__m256i)values[1]);
    __m256i back = _mm256_packs_epi32((__m256i)values[2], (__m256i)values[3]);
    __m256i bytes =
        _mm256_permutevar8x32_epi32(_mm256_packs_epi16(front, back), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    _mm256_storeu_si256((void *)codes, bytes);
    __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes);
    shorts two = (shorts)pairs + (shorts)_mm256_shuffle_epi32(pairs, 0x4e);
    shorts four = two + (shorts)_mm256_shuffle_epi32((__m256i)two, 0xb1);
    return (eight_shorts)_mm_blend_epi32(_mm256_castsi256_si128((__m256i)four),
                                         _mm256_extracti128_si256((__m256i)four, 1), 8);
}

INLINE void transpose_words(const uint8_t *const rows[LANES], int64_t offset, words result[4])
{
    __m256i in[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        in[i] = _mm256_loadu2_m128i((const void *)(rows[i + 4] + offset), (const void *)(rows[i] + offset));
    __m256i low[2] = {_mm256_unpacklo_epi32(in[0], in[1]), _mm256_unpacklo_epi32(in[2], in[3])};
    __m256i high[2] = {_mm256_unpackhi_epi32(in[0], in[1]), _mm256_unpackhi_epi32(in[2], in[3])};
    result[0] = (words)_mm256_unpacklo_epi64(low[0], low[1]);
    result[1] = (words)_mm256_unpackhi_epi64(low[0], low[1]);
    result[2] = (words)_mm256_unpacklo_epi64(high[0], high[1]);
    result[3] = (words)_mm256_unpackhi_epi64(high[0], high[1]);
}

INLINE void store_split_halves(words x, void *low, void *high)
{
    __m256i order = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    _mm256_storeu2_m128i(high, low, _mm256_permute4x64_epi64(_mm256_shuffle_epi8((__m256i)x, order), 0xd8));
}

#endif
