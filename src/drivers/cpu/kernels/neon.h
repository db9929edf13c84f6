/* The primitives for 64-bit Arm with NEON and its dot products of signed bytes. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_NEON_H
#define WEFT_DRIVERS_CPU_KERNELS_NEON_H

#define LANES 4
#define REGISTERS 32
#include "drivers/cpu/kernels/dots.h"

#include <arm_neon.h>

/* Keeps products in the order written. Clang would rather finish one sum at a time, and spill the operands. */
INLINE words pinned(int32x4_t sums)
{
#ifdef __clang__
    __asm__ volatile("" : "+w"(sums));
#endif
    return (words)sums;
}

INLINE floats multiply_add(floats a, floats b, floats c)
{
    return vfmaq_f32(c, a, b);
}

/* Neither kind of NEON's maximum treats NaN as is needed. */
INLINE floats larger(floats a, floats b)
{
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

INLINE floats smaller(floats a, floats b)
{
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

INLINE float sum_of_lanes(floats x)
{
    return vaddv_f32(vadd_f32(vget_low_f32(x), vget_high_f32(x)));
}

INLINE float largest_lane(floats x)
{
    return vmaxvq_f32(x);
}

/* Loads and stores are of bytes, since addresses may be odd. */
INLINE floats load_halves(const void *address)
{
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(address)));
}

INLINE floats load_bfloats(const void *address)
{
    return (floats)vshll_n_u16(vreinterpret_u16_u8(vld1_u8(address)), 16);
}

INLINE void store_halves(void *address, floats x)
{
    vst1_u8(address, vreinterpret_u8_f16(vcvt_f16_f32(x)));
}

INLINE words broadcast_word(const void *address)
{
    uint32_t word = 0;
    memcpy(&word, address, sizeof word);
    return vdupq_n_u32(word);
}

INLINE integers load_bytes(const void *address)
{
    return vmovl_s16(vget_low_s16(vmovl_s8(vget_low_s8((int8x16_t)broadcast_word(address)))));
}

INLINE words look_up(sixteen_bytes table, words indices)
{
    return (words)vqtbl1q_s8(table, (uint8x16_t)indices);
}

/* One load serves four steps, since the instruction takes its codes from any one lane. */
INLINE words codes_for(const int8_t *codes, int step)
{
    return load_words(codes + step / 4 * 16);
}

INLINE words add_step(bool full, words sums, words weights, words codes, int step)
{
    (void)full;
    switch (step % 4) {
    case 0: return pinned(vdotq_laneq_s32((int32x4_t)sums, (int8x16_t)weights, (int8x16_t)codes, 0));
    case 1: return pinned(vdotq_laneq_s32((int32x4_t)sums, (int8x16_t)weights, (int8x16_t)codes, 1));
    case 2: return pinned(vdotq_laneq_s32((int32x4_t)sums, (int8x16_t)weights, (int8x16_t)codes, 2));
    default: return pinned(vdotq_laneq_s32((int32x4_t)sums, (int8x16_t)weights, (int8x16_t)codes, 3));
    }
}

INLINE eight_shorts store_codes(const integers values[8], int8_t codes[CPU_GROUP])
{
    int16_t sums[2];
    UNROLL
    for (int half = 0; half < 2; half++, values += 4) {
        int8x16_t bytes = vuzp1q_s8((int8x16_t)vuzp1q_s16((int16x8_t)values[0], (int16x8_t)values[1]),
                                    (int8x16_t)vuzp1q_s16((int16x8_t)values[2], (int16x8_t)values[3]));
        vst1q_s8(codes + 16 * half, bytes);
        sums[half] = vaddlvq_s8(bytes);
    }
    return (eight_shorts){sums[0], 0, sums[0], 0, sums[0], 0, sums[1], 0};
}

INLINE void transpose_words(const uint8_t *const rows[LANES], int64_t offset, words result[4])
{
    words in[4];
    UNROLL
    for (int row = 0; row < 4; row++) in[row] = load_words(rows[row] + offset);
    uint64x2_t even[2] = {(uint64x2_t)vtrn1q_u32(in[0], in[1]), (uint64x2_t)vtrn1q_u32(in[2], in[3])};
    uint64x2_t odd[2] = {(uint64x2_t)vtrn2q_u32(in[0], in[1]), (uint64x2_t)vtrn2q_u32(in[2], in[3])};
    result[0] = (words)vzip1q_u64(even[0], even[1]);
    result[1] = (words)vzip1q_u64(odd[0], odd[1]);
    result[2] = (words)vzip2q_u64(even[0], even[1]);
    result[3] = (words)vzip2q_u64(odd[0], odd[1]);
}

INLINE void store_split_halves(words x, void *low, void *high)
{
    vst1_u8(low, vreinterpret_u8_u16(vmovn_u32(x)));
    vst1_u8(high, vreinterpret_u8_u16(vshrn_n_u32(x, 16)));
}

#endif
