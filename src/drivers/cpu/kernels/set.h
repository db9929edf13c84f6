/* Makes one instruction set's kernels from the templates. A type of weight is one line in one of the two lists. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_SET_H
#define WEFT_DRIVERS_CPU_KERNELS_SET_H

#include "drivers/cpu/kernels/cache.h"
#include "drivers/cpu/kernels/ceilings.h"
#include "drivers/cpu/kernels/floats.h"
#include "drivers/cpu/kernels/pack.h"
#include "drivers/cpu/kernels/quantized.h"
#include "drivers/cpu/kernels/rows.h"
#include "drivers/cpu/kernels/transposed.h"

/* The type, its name, the style of its codes, the groups in a block, and any faster ways to floats. */
#define QUANTIZED_TYPES(X)                                                                                             \
    X(WEFT_Q4_0, q4_0, OFFSET_8, 1, NULL, NULL)                                                                        \
    X(WEFT_Q4_1, q4_1, SHIFTED, 1, NULL, NULL)                                                                         \
    X(WEFT_Q5_0, q5_0, OFFSET_16, 1, NULL, NULL)                                                                       \
    X(WEFT_Q5_1, q5_1, OFFSET_16_SHIFTED, 1, NULL, NULL)                                                               \
    X(WEFT_Q8_0, q8_0, SIGNED, 1, q8_0_to_floats, pack_q8_0_as_floats)                                                 \
    X(WEFT_Q2_K, q2_k, SHIFTED_HALVES, 8, NULL, NULL)                                                                  \
    X(WEFT_Q3_K, q3_k, OFFSET_32_HALVES, 8, NULL, NULL)                                                                \
    X(WEFT_Q4_K, q4_k, SHIFTED, 8, NULL, NULL)                                                                         \
    X(WEFT_Q5_K, q5_k, OFFSET_16_SHIFTED, 8, NULL, NULL)                                                               \
    X(WEFT_Q6_K, q6_k, OFFSET_32_HALVES, 8, NULL, NULL)                                                                \
    X(WEFT_IQ4_NL, iq4_nl, SIGNED, 1, NULL, NULL)                                                                      \
    X(WEFT_IQ4_XS, iq4_xs, SIGNED, 8, NULL, NULL)                                                                      \
    X(WEFT_MXFP4, mxfp4, OFFSET_16, 1, NULL, NULL)

/* The type, its name, and any faster conversions. */
#define FLOAT_TYPES(X)                                                                                                 \
    X(WEFT_F32, f32, NULL, NULL)                                                                                       \
    X(WEFT_F16, f16, halves_to_floats, floats_to_halves)                                                               \
    X(WEFT_BF16, bf16, NULL, NULL)

#define DEFINE_PACK(type, name, ...)                                                                                   \
    static void pack_##name(const uint8_t *rows, int64_t row_stride, int64_t count, int64_t bytes, int64_t width,      \
                            uint8_t *packed)                                                                           \
    {                                                                                                                  \
        pack(type, rows, row_stride, count, bytes, width, packed);                                                     \
    }

#define DEFINE_QUANTIZED(type, name, style, groups, ...)                                                               \
    static void multiply_##name(const cpu_quantized_product *product)                                                  \
    {                                                                                                                  \
        multiply_quantized(                                                                                            \
            (weight_format){style, groups, sizeof(weft_block_##name), codes_of_##name, factors_of_##name}, product);   \
    }

#define DEFINE_FLOATS(type, name, ...)                                                                                 \
    static void multiply_##name(const cpu_float_product *product)                                                      \
    {                                                                                                                  \
        multiply_floats(type, product);                                                                                \
    }                                                                                                                  \
    static void multiply_stream_##name(const cpu_stream_product *product)                                              \
    {                                                                                                                  \
        multiply_stream(type, product);                                                                                \
    }                                                                                                                  \
    static void multiply_transposed_##name(const cpu_float_product *product)                                           \
    {                                                                                                                  \
        multiply_transposed(type, product);                                                                            \
    }

QUANTIZED_TYPES(DEFINE_PACK)
QUANTIZED_TYPES(DEFINE_QUANTIZED)
FLOAT_TYPES(DEFINE_PACK)
FLOAT_TYPES(DEFINE_FLOATS)

#define LIST_QUANTIZED(type, name, style, groups, to, packed)                                                          \
    [type] = {pack_##name, multiply_##name, .to_floats = (to), .pack_as_floats = (packed)},
#define LIST_FLOATS(type, name, to, from)                                                                              \
    [type] = {pack_##name, .multiply_floats = multiply_##name, multiply_stream_##name, multiply_transposed_##name, to, \
              from},

#define KERNEL_SET(set_name)                                                                                           \
    {                                                                                                                  \
        .name = (set_name), .column_step = 2 * LANES, .streams = STREAMS,                                              \
        .types = {QUANTIZED_TYPES(LIST_QUANTIZED) FLOAT_TYPES(LIST_FLOATS)}, .quantize = quantize, .finish = finish,   \
        .unary = unary, .binary = binary, .softmax = softmax, .normalize = normalize, .rotate = rotate,                \
        .weigh = weigh, .only_read = only_read, .only_multiply = only_multiply,                                        \
    }

#endif
