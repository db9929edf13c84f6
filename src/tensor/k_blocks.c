/* Conversions for the K blocks of 256: how their bits are packed. */
#include "tensor/codecs.h"
#include "tensor/half.h"
#include "tensor/k_fit.h"

enum { SIZE = WEFT_K_BLOCK_SIZE };

/* Every field of a K block is laid out alike. Each `width` bytes hold several runs of `width` codes, `bits` bits of
 * each, with the first run lowest. These two move such a field to and from bit `shift` of the codes. */
static inline void unpack_field(const uint8_t *field, int width, int bits, int shift, uint8_t codes[SIZE])
{
    int runs = 8 / bits;
    for (int run = 0; run < SIZE / width; run++)
        for (int i = 0; i < width; i++)
            codes[run * width + i] |=
                (uint8_t)((field[run / runs * width + i] >> run % runs * bits & ((1 << bits) - 1)) << shift);
}

static inline void pack_field(const uint8_t codes[SIZE], int width, int bits, int shift, uint8_t *field)
{
    int runs = 8 / bits;
    for (int run = 0; run < SIZE / width; run++)
        for (int i = 0; i < width; i++)
            field[run / runs * width + i] |=
                (uint8_t)((codes[run * width + i] >> shift & ((1 << bits) - 1)) << run % runs * bits);
}

static void scale_with_minimums(const uint8_t codes[SIZE], uint16_t scale, uint16_t minimum_scale,
                                const uint8_t packed_scales[12], float *values)
{
    uint8_t scales[8];
    uint8_t minimums[8];
    weft_unpack_k_scales(packed_scales, scales, minimums);
    for (int group = 0; group < 8; group++) {
        float step = weft_half_to_float(scale) * (float)scales[group];
        float offset = weft_half_to_float(minimum_scale) * (float)minimums[group];
        for (int i = 0; i < 32; i++) values[32 * group + i] = step * (float)codes[32 * group + i] - offset;
    }
}

static void decode_q4_k(const weft_block_q4_k *block, float *values)
{
    uint8_t codes[SIZE] = {0};
    unpack_field(block->nibbles, 32, 4, 0, codes);
    scale_with_minimums(codes, block->scale, block->minimum_scale, block->packed_scales, values);
}

static void encode_q4_k(const float *values, weft_block_q4_k *block)
{
    weft_k_block fit;
    weft_fit_k_block(values, 4, true, &fit);
    *block = (weft_block_q4_k){.scale = fit.scale, .minimum_scale = fit.minimum_scale};
    weft_pack_k_scales(fit.scales, fit.minimums, block->packed_scales);
    pack_field(fit.codes, 32, 4, 0, block->nibbles);
}

static void decode_q5_k(const weft_block_q5_k *block, float *values)
{
    uint8_t codes[SIZE] = {0};
    unpack_field(block->nibbles, 32, 4, 0, codes);
    unpack_field(block->high_bits, 32, 1, 4, codes);
    scale_with_minimums(codes, block->scale, block->minimum_scale, block->packed_scales, values);
}

static void encode_q5_k(const float *values, weft_block_q5_k *block)
{
    weft_k_block fit;
    weft_fit_k_block(values, 5, true, &fit);
    *block = (weft_block_q5_k){.scale = fit.scale, .minimum_scale = fit.minimum_scale};
    weft_pack_k_scales(fit.scales, fit.minimums, block->packed_scales);
    pack_field(fit.codes, 32, 4, 0, block->nibbles);
    pack_field(fit.codes, 32, 1, 4, block->high_bits);
}

static void decode_q6_k(const weft_block_q6_k *block, float *values)
{
    uint8_t codes[SIZE] = {0};
    unpack_field(block->nibbles, 64, 4, 0, codes);
    unpack_field(block->high_pairs, 32, 2, 4, codes);
    for (int group = 0; group < 16; group++) {
        float step = weft_half_to_float(block->scale) * (float)block->scales[group];
        for (int i = 0; i < 16; i++) values[16 * group + i] = step * (float)(codes[16 * group + i] - 32);
    }
}

static void encode_q6_k(const float *values, weft_block_q6_k *block)
{
    weft_k_block fit;
    weft_fit_k_block(values, 6, false, &fit);
    *block = (weft_block_q6_k){.scale = fit.scale};
    memcpy(block->scales, fit.scales, sizeof block->scales);
    pack_field(fit.codes, 64, 4, 0, block->nibbles);
    pack_field(fit.codes, 32, 2, 4, block->high_pairs);
}

WEFT_DEFINE_CODEC(q4_k, weft_block_q4_k, SIZE)
WEFT_DEFINE_CODEC(q5_k, weft_block_q5_k, SIZE)
WEFT_DEFINE_CODEC(q6_k, weft_block_q6_k, SIZE)
