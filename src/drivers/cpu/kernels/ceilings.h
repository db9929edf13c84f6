/* Loops that only read, or only multiply: no kernel of the same instruction set can be faster. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_CEILINGS_H
#define WEFT_DRIVERS_CPU_KERNELS_CEILINGS_H

#include "drivers/cpu/kernels/vectors.h"

INLINE uint32_t fold_words(words x)
{
    uint32_t sum = 0;
    for (int i = 0; i < LANES; i++) sum += x[i];
    return sum;
}

static uint32_t only_read(const uint8_t *memory, int64_t bytes, int streams, int64_t ahead)
{
    words sum = {0};
    int64_t length = bytes / streams;
    for (int64_t at = 0; at < length; at += CPU_READ_STEP) {
        for (const uint8_t *step = memory + at; step < memory + bytes; step += length) {
            UNROLL
            for (int line = 0; line < CPU_READ_STEP; line += CACHE_LINE)
                if (ahead) __builtin_prefetch(step + line + ahead);
            UNROLL
            for (int i = 0; i < CPU_READ_STEP; i += 4 * LANES) sum += load_words(step + i);
        }
    }
    return fold_words(sum);
}

/* Twelve sums hide a product's latency and fit sixteen registers; more registers come with more pipes. The codes come
 * from the L1 cache, as they do in a real kernel, which also keeps the compiler from taking the products out of the
 * loop. */
INLINE uint32_t multiply_in_registers(bool is_signed, const uint32_t *operands, int64_t passes)
{
    enum { VECTORS = 2, TOKENS = REGISTERS > 16 ? 8 : 6 };
    _Static_assert(CPU_OPERANDS % TOKENS == 0 && CPU_OPERANDS >= VECTORS * LANES, "the operands suit the loop");
    words weights[VECTORS] = {load_words(operands), load_words(operands + LANES)};
    /* Each kind has its own, since gcc keeps two copies of a sum that changes its type within a loop. */
    integers wide[TOKENS * VECTORS] = {0};
    shorts narrow[TOKENS * VECTORS] = {0};
    for (int64_t pass = 0; pass < passes; pass++) {
        for (const uint32_t *step = operands; step < operands + CPU_OPERANDS; step += TOKENS) {
            UNROLL
            for (int token = 0; token < TOKENS; token++) {
                words codes = codes_for((const int8_t *)step, token);
                UNROLL
                for (int i = token * VECTORS; i < (token + 1) * VECTORS; i++) {
#if MATRICES
                    (void)is_signed;
                    wide[i] = (integers)add_matrix_product((words)wide[i], weights[i % VECTORS], codes);
#elif defined(DOTS)
                    wide[i] = (integers)add_step(is_signed, (words)wide[i], weights[i % VECTORS], codes, token);
#else
                    if (is_signed) wide[i] = add_signed_products(wide[i], weights[i % VECTORS], codes);
                    else narrow[i] = add_pair_products(narrow[i], weights[i % VECTORS], codes);
#endif
                }
            }
        }
    }
    words total = {0};
    UNROLL
    for (int i = 0; i < TOKENS * VECTORS; i++) total += (words)wide[i] + (words)total_of(false, (words)narrow[i]);
    return fold_words(total);
}

static int64_t only_multiply(bool is_signed, const uint32_t *operands, int64_t passes, uint32_t *result)
{
    *result =
        is_signed ? multiply_in_registers(true, operands, passes) : multiply_in_registers(false, operands, passes);
    return passes * CPU_OPERANDS * 2 * (MATRICES ? 8 : 4) * LANES;
}

#endif
