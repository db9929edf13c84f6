/* Comes before a set's file, and gives it AVX-512 and VNNI on a processor with only AVX2. The meanings are SIMDe's. */
#ifndef WEFT_TESTS_SIMULATION_INTRINSICS_H
#define WEFT_TESTS_SIMULATION_INTRINSICS_H

#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* The two encodings of the instruction do the same. */
#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32

/* SIMDe 0.7 lacks the conversions. Those of integers are C's own, and those of halves are F16C's, twice. */
#define VECTOR(type, lanes) type __attribute__((vector_size((lanes) * sizeof(type))))
#define CONVERT(x, from, to) __builtin_convertvector((VECTOR(from, 16))(x), VECTOR(to, 16))

#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtepu16_epi32
#undef _mm512_cvtepi32_epi8
#undef _mm512_cvtepi32_epi16
#define _mm512_cvtepi8_epi32(x) ((__m512i)CONVERT(x, int8_t, int32_t))
#define _mm512_cvtepu16_epi32(x) ((__m512i)CONVERT(x, uint16_t, int32_t))
#define _mm512_cvtepi32_epi8(x) ((__m128i)CONVERT(x, int32_t, int8_t))
#define _mm512_cvtepi32_epi16(x) ((__m256i)CONVERT(x, int32_t, int16_t))

#undef _mm512_cvtph_ps
#undef _mm512_maskz_cvtps_ph
#define _mm512_cvtph_ps(x)                                                                                             \
    simde_mm512_insertf32x8(simde_mm512_castps256_ps512(_mm256_cvtph_ps(_mm256_castsi256_si128(x))),                   \
                            _mm256_cvtph_ps(_mm256_extracti128_si256(x, 1)), 1)
#define _mm512_maskz_cvtps_ph(mask, x, rounding)                                                                       \
    simde_mm256_maskz_mov_epi16(                                                                                       \
        mask, _mm256_set_m128i(_mm256_cvtps_ph((__m256)simde_mm512_extractf64x4_pd((__m512d)(x), 1), rounding),        \
                               _mm256_cvtps_ph(simde_mm512_castps512_ps256(x), rounding)))

#endif
