/* The kernels for x86-64 with AVX-512 and its VNNI, the dot products of unsigned and signed bytes. */
#define LANES 16
#define REGISTERS 32
#define SIGNED_OFFSET 128
/* Zen 5 reads one stream fastest, if it is fetched far ahead. */
#define STREAMS 1
#define STREAM_AHEAD 7168
#include "drivers/cpu/kernels/dots.h"

#include <immintrin.h>

INLINE floats multiply_add(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE floats larger(floats a, floats b)
{
    return _mm512_max_ps(a, b);
}

INLINE floats smaller(floats a, floats b)
{
    return _mm512_min_ps(a, b);
}

INLINE float sum_of_lanes(floats x)
{
    __m256 eight = _mm512_castps512_ps256(x) + (__m256)_mm512_extractf64x4_pd((__m512d)x, 1);
    __m128 four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

INLINE float largest_lane(floats x)
{
    __m256 eight = _mm256_max_ps(_mm512_castps512_ps256(x), (__m256)_mm512_extractf64x4_pd((__m512d)x, 1));
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_max_ss(two, _mm_movehdup_ps(two))[0];
}

INLINE floats load_halves(const void *address)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256(address));
}

INLINE floats load_bfloats(const void *address)
{
    return (floats)((words)_mm512_cvtepu16_epi32(_mm256_loadu_si256(address)) << 16);
}

INLINE void store_halves(void *address, floats x)
{
    _mm256_storeu_si256(address, _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE integers load_bytes(const void *address)
{
    return (integers)_mm512_cvtepi8_epi32(_mm_loadu_si128(address));
}

INLINE words look_up(sixteen_bytes table, words indices)
{
    return (words)_mm512_shuffle_epi8(_mm512_broadcast_i32x4((__m128i)table), (__m512i)indices);
}

INLINE words broadcast_word(const void *address)
{
    uint32_t word = 0;
    memcpy(&word, address, sizeof word);
    return word + (words){0};
}

INLINE words codes_for(const int8_t *codes, int step)
{
    return broadcast_word(codes + 4 * step);
}

INLINE words add_step(bool full, words sums, words weights, words codes, int step)
{
    (void)full;
    (void)step;
    return (words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)weights, (__m512i)codes);
}

INLINE eight_shorts store_codes(const integers values[2], int8_t codes[CPU_GROUP])
{
    __m128i pairs[2];
    UNROLL
    for (int half = 0; half < 2; half++) {
        __m128i bytes = _mm512_cvtepi32_epi8((__m512i)values[half]);
        _mm_storeu_si128((void *)(codes + half * LANES), bytes);
        pairs[half] = _mm_maddubs_epi16(_mm_set1_epi8(1), bytes);
    }
    __m128i fours = _mm_hadd_epi16(pairs[0], pairs[1]);
    return (eight_shorts)_mm_shuffle_epi32(_mm_hadd_epi16(fours, fours), 0x40);
}

INLINE void transpose_words(const uint8_t *const rows[LANES], int64_t offset, words result[4])
{
    __m512i in[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        __m256i front = _mm256_loadu2_m128i((const void *)(rows[i + 4] + offset), (const void *)(rows[i] + offset));
        __m256i back = _mm256_loadu2_m128i((const void *)(rows[i + 12] + offset), (const void *)(rows[i + 8] + offset));
        in[i] = _mm512_inserti64x4(_mm512_castsi256_si512(front), back, 1);
    }
    __m512i low[2] = {_mm512_unpacklo_epi32(in[0], in[1]), _mm512_unpacklo_epi32(in[2], in[3])};
    __m512i high[2] = {_mm512_unpackhi_epi32(in[0], in[1]), _mm512_unpackhi_epi32(in[2], in[3])};
    result[0] = (words)_mm512_unpacklo_epi64(low[0], low[1]);
    result[1] = (words)_mm512_unpackhi_epi64(low[0], low[1]);
    result[2] = (words)_mm512_unpacklo_epi64(high[0], high[1]);
    result[3] = (words)_mm512_unpackhi_epi64(high[0], high[1]);
}

INLINE void store_split_halves(words x, void *low, void *high)
{
    _mm256_storeu_si256(low, _mm512_cvtepi32_epi16((__m512i)x));
    _mm256_storeu_si256(high, _mm512_cvtepi32_epi16((__m512i)(x >> 16)));
}

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_avx512_kernels = KERNEL_SET("avx512");
