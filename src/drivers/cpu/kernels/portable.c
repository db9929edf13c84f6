/* The kernels for any processor, in the compiler's own 128-bit vectors. */
#define LANES 4
#define REGISTERS 16
#include "drivers/cpu/kernels/pairs.h"

typedef int16_t signed_shorts __attribute__((vector_size(4 * LANES)));
typedef uint16_t narrow_shorts __attribute__((vector_size(2 * LANES)));

INLINE floats multiply_add(floats a, floats b, floats c)
{
    return a * b + c;
}

INLINE floats larger(floats a, floats b)
{
    return choose(a > b, a, b);
}

INLINE floats smaller(floats a, floats b)
{
    return choose(a < b, a, b);
}

INLINE float sum_of_lanes(floats x)
{
    return (x[0] + x[2]) + (x[1] + x[3]);
}

INLINE float largest_lane(floats x)
{
    floats two = larger(x, (floats){x[2], x[3]});
    return two[0] > two[1] ? two[0] : two[1];
}

INLINE words load_shorts(const void *address)
{
    narrow_shorts narrow;
    memcpy(&narrow, address, sizeof narrow);
    return __builtin_convertvector(narrow, words);
}

/* weft_half_to_float, on every lane. */
INLINE floats load_halves(const void *address)
{
    const int32_t bias_gap = (127 - 15) << 23;
    words halves = load_shorts(address);
    integers size = (integers)(halves & 0x7fff);
    floats normal = (floats)((size << 13) + bias_gap + ((size >= 0x7c00) & bias_gap));
    return (floats)((halves & 0x8000) << 16 | (words)choose(size < 0x400, to_floats(size) * 0x1p-24F, normal));
}

INLINE floats load_bfloats(const void *address)
{
    return (floats)(load_shorts(address) << 16);
}

INLINE void store_halves(void *address, floats x)
{
    uint16_t halves[LANES];
    for (int i = 0; i < LANES; i++) halves[i] = weft_float_to_half(x[i]);
    memcpy(address, halves, sizeof halves);
}

INLINE integers load_bytes(const void *address)
{
    const int8_t *bytes = address;
    return (integers){bytes[0], bytes[1], bytes[2], bytes[3]};
}

/* Each compiler makes one instruction of its own form, where the processor has one. */
INLINE words look_up(sixteen_bytes table, words indices)
{
    sixteen_bytes found = (sixteen_bytes)indices;
#ifdef __clang__
    for (int i = 0; i < 16; i++) found[i] = table[found[i]];
    return (words)found;
#else
    return (words)__builtin_shuffle(table, found);
#endif
}

INLINE words broadcast_word(const void *address)
{
    uint32_t word = 0;
    memcpy(&word, address, sizeof word);
    return word + (words){0};
}

INLINE shorts low_bytes(words x)
{
    return (shorts)((signed_shorts)((shorts)x << 8) >> 8);
}

INLINE shorts high_bytes(words x)
{
    return (shorts)((signed_shorts)x >> 8);
}

INLINE shorts add_pair_products(shorts sums, words weights, words codes)
{
    return sums + ((shorts)weights & 0xff) * low_bytes(codes) + ((shorts)weights >> 8) * high_bytes(codes);
}

INLINE integers widen_pairs(shorts sums)
{
    return ((integers)((words)sums << 16) >> 16) + ((integers)sums >> 16);
}

INLINE integers add_signed_products(integers sums, words weights, words codes)
{
    return sums + widen_pairs(low_bytes(weights) * low_bytes(codes) + high_bytes(weights) * high_bytes(codes));
}

INLINE eight_shorts store_codes(const integers values[8], int8_t codes[CPU_GROUP])
{
    for (int i = 0; i < CPU_GROUP; i++) codes[i] = (int8_t)values[i / LANES][i % LANES];
    integers front = values[0] + values[1] + values[2] + values[3];
    integers back = values[4] + values[5] + values[6] + values[7];
    eight_shorts sums = {0};
    for (int i = 0; i < 8; i++)
        sums[i] = (int16_t)((i < 6 ? front : back)[i % 2 * 2] + (i < 6 ? front : back)[i % 2 * 2 + 1]);
    return sums;
}

INLINE void transpose_words(const uint8_t *const rows[LANES], int64_t offset, words result[4])
{
    words in[LANES];
    UNROLL
    for (int row = 0; row < LANES; row++) in[row] = load_words(rows[row] + offset);
    UNROLL
    for (int i = 0; i < 4; i++) result[i] = (words){in[0][i], in[1][i], in[2][i], in[3][i]};
}

INLINE void store_split_halves(words x, void *low, void *high)
{
    narrow_shorts halves[2] = {__builtin_convertvector(x, narrow_shorts),
                               __builtin_convertvector(x >> 16, narrow_shorts)};
    memcpy(low, &halves[0], sizeof *halves);
    memcpy(high, &halves[1], sizeof *halves);
}

#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_portable_kernels = KERNEL_SET("portable");
