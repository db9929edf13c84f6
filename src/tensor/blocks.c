/* Conversions for the blocks of 32. Each float operation is in the order that gives the same bytes as GGUF's tools. */
#include "tensor/blocks.h"

#include "tensor/codecs.h"
#include "tensor/half.h"

#include <float.h>
#include <math.h>

enum { SIZE = WEFT_BLOCK_SIZE, HALF_SIZE = SIZE / 2 };

/* Copies a block's values, held to what `steps` of the largest scale reach, and gives the first of most magnitude. */
static float tame_block(const float *values, float steps, float tamed[SIZE])
{
    for (int i = 0; i < SIZE; i++) tamed[i] = weft_tame(values[i], steps * WEFT_HALF_MAX);
    /* Magnitudes sort as their bits do, and a maximum of integers vectorizes. */
    int32_t largest = 0;
    for (int i = 0; i < SIZE; i++) {
        int32_t magnitude = (int32_t)weft_float_bits(fabsf(tamed[i]));
        largest = magnitude > largest ? magnitude : largest;
    }
    int first = 0;
    while (first < SIZE - 1 && weft_float_bits(fabsf(tamed[first])) != (uint32_t)largest) first++;
    return tamed[first];
}

static float inverse_of(float scale)
{
    return fabsf(scale) < FLT_MIN ? 0 : 1 / scale;
}

/* Codes run from 0 to 2 * zero - 1. The peak gets code 0, which lies one step further out than the other end. */
static uint16_t find_codes(const float *values, int zero, uint8_t codes[SIZE])
{
    float tamed[SIZE];
    float scale = tame_block(values, (float)zero, tamed) / (float)-zero;
    float inverse = inverse_of(scale);
    for (int i = 0; i < SIZE; i++) {
        int code = (int)(tamed[i] * inverse + ((float)zero + 0.5F));
        codes[i] = (uint8_t)(code < 2 * zero ? code : 2 * zero - 1);
    }
    return weft_float_to_half(scale);
}

static void pack_nibbles(const uint8_t codes[SIZE], uint8_t nibbles[HALF_SIZE])
{
    for (int i = 0; i < HALF_SIZE; i++) nibbles[i] = (uint8_t)((codes[i] & 15) | (codes[i + HALF_SIZE] & 15) << 4);
}

static void unpack_nibbles(const uint8_t nibbles[HALF_SIZE], uint8_t codes[SIZE])
{
    for (int i = 0; i < HALF_SIZE; i++) {
        codes[i] = nibbles[i] & 15;
        codes[i + HALF_SIZE] = nibbles[i] >> 4;
    }
}

static void scale_codes(const uint8_t codes[SIZE], int zero, uint16_t half_scale, float *values)
{
    float scale = weft_half_to_float(half_scale);
    for (int i = 0; i < SIZE; i++) values[i] = scale * (float)(codes[i] - zero);
}

static void decode_q4_0(const weft_block_q4_0 *block, float *values)
{
    uint8_t codes[SIZE];
    unpack_nibbles(block->nibbles, codes);
    scale_codes(codes, 8, block->scale, values);
}

static void encode_q4_0(const float *values, weft_block_q4_0 *block)
{
    uint8_t codes[SIZE];
    block->scale = find_codes(values, 8, codes);
    pack_nibbles(codes, block->nibbles);
}

static void decode_q5_0(const weft_block_q5_0 *block, float *values)
{
    uint8_t codes[SIZE];
    unpack_nibbles(block->nibbles, codes);
    for (int i = 0; i < SIZE; i += 8) {
        /* Byte k keeps bit k of its own copy, and the addition carries that to the top. */
        uint64_t bits = block->high_bits[i / 8] * UINT64_C(0x0101010101010101) & 0x8040201008040201;
        uint64_t eight = 0;
        memcpy(&eight, codes + i, sizeof eight);
        eight |= (bits + 0x7f7f7f7f7f7f7f7f) >> 3 & 0x1010101010101010;
        memcpy(codes + i, &eight, sizeof eight);
    }
    scale_codes(codes, 16, block->scale, values);
}

static void encode_q5_0(const float *values, weft_block_q5_0 *block)
{
    uint8_t codes[SIZE];
    block->scale = find_codes(values, 16, codes);
    pack_nibbles(codes, block->nibbles);
    for (int i = 0; i < SIZE; i++) block->high_bits[i / 8] |= (uint8_t)(codes[i] >> 4 << i % 8);
}

static void decode_q8_0(const weft_block_q8_0 *block, float *values)
{
    float scale = weft_half_to_float(block->scale);
    for (int i = 0; i < SIZE; i++) values[i] = scale * (float)block->codes[i];
}

static void encode_q8_0(const float *values, weft_block_q8_0 *block)
{
    float tamed[SIZE];
    float scale = fabsf(tame_block(values, 127, tamed)) / 127;
    float inverse = inverse_of(scale);
    block->scale = weft_float_to_half(scale);
    for (int i = 0; i < SIZE; i++) {
        /* This is roundf, without the call: the float just below a half carries every tie and nothing less. */
        float steps = tamed[i] * inverse;
        block->codes[i] = (int8_t)(steps + copysignf(0x1.fffffep-2F, steps));
    }
}

WEFT_DEFINE_CODEC(q4_0, weft_block_q4_0, SIZE)
WEFT_DEFINE_CODEC(q5_0, weft_block_q5_0, SIZE)
WEFT_DEFINE_CODEC(q8_0, weft_block_q8_0, SIZE)
