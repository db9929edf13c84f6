/* Vectors of LANES lanes, and what the compiler can do with them on any processor.
 *
 * An instruction set's file defines LANES and how many REGISTERS hold such vectors. It defines the primitives declared
 * at the end of this and those of either pairs.h or dots.h, and then includes set.h, which builds every kernel. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_VECTORS_H
#define WEFT_DRIVERS_CPU_KERNELS_VECTORS_H

#include "base/arithmetic.h"
#include "drivers/cpu/kernels.h"
#include "tensor/half.h"

#include <math.h>
#include <string.h>

/* Kernels are templates: their sizes and functions are arguments, which become constants once they are inlined. */
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif
/* Given a number, Clang unrolls a template before it is inlined, and leaves a loop for the remainder. */
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed" /* Sanitizers keep some loops from being unrolled. */
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif
#define ROLLED _Pragma("GCC unroll 1")

/* What a set wants added to each signed weight's code as it is decoded: 0, or 128, which makes it unsigned. */
#ifndef SIGNED_OFFSET
#define SIGNED_OFFSET 0
#endif

/* Up to STREAMS panels are read side by side, each fetched STREAM_AHEAD bytes before. These suit Zen 3, which reads
 * distant streams up to a third faster than one, and whose own fetching is upset by going farther. */
#ifndef STREAMS
#define STREAMS CPU_MOST_PANELS
#define STREAM_AHEAD 960
#endif

enum { CACHE_LINE = 64 };

/* Whether a set has a matrix instruction. It then defines add_matrix_product. */
#ifndef MATRICES
#define MATRICES 0
#endif

/* A set that arranges weights in its own way for many tokens defines ARRANGED_WORDS, the vectors that a group's codes
 * then take, and the last two functions of group.h. */

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t integers __attribute__((vector_size(4 * LANES)));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef uint16_t shorts __attribute__((vector_size(4 * LANES)));
typedef uint64_t word_pairs __attribute__((vector_size(4 * LANES)));
typedef int16_t eight_shorts __attribute__((vector_size(16)));
typedef int8_t sixteen_bytes __attribute__((vector_size(16)));
typedef uint32_t four_words __attribute__((vector_size(16)));

INLINE floats load(const void *address)
{
    floats vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

INLINE words load_words(const void *address)
{
    words vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

INLINE void store(void *address, floats vector)
{
    memcpy(address, &vector, sizeof vector);
}

INLINE floats splat(float value)
{
    return value - (floats){0};
}

/* The first `count` lanes; the rest are `padding`. */
INLINE floats load_some(const float *address, int64_t count, float padding)
{
    if (count >= LANES) return load(address);
    float lanes[LANES];
    store(lanes, splat(padding));
    memcpy(lanes, address, (size_t)count * sizeof(float));
    return load(lanes);
}

INLINE void store_some(float *address, floats vector, int64_t count)
{
    float lanes[LANES];
    store(count >= LANES ? address : lanes, vector);
    if (count < LANES) memcpy(address, lanes, (size_t)count * sizeof(float));
}

/* `condition` is a comparison's result. */
INLINE floats choose(integers condition, floats yes, floats no)
{
    return (floats)((condition & (integers)yes) | (~condition & (integers)no));
}

INLINE floats magnitude(floats x)
{
    return (floats)((words)x & 0x7fffffff);
}

INLINE floats to_floats(integers x)
{
    return __builtin_convertvector(x, floats);
}

/* ---- The primitives ---- */

INLINE floats multiply_add(floats a, floats b, floats c);
/* These two give `b` if either is NaN. */
INLINE floats larger(floats a, floats b);
INLINE floats smaller(floats a, floats b);
/* Adds half to half, so that rotating the lanes changes no bit: which lanes a key takes depends on the batch. */
INLINE float sum_of_lanes(floats x);
INLINE float largest_lane(floats x);

/* LANES 16-bit floats. */
INLINE floats load_halves(const void *address);
INLINE floats load_bfloats(const void *address);
INLINE void store_halves(void *address, floats x);

/* LANES signed bytes, one to a lane. */
INLINE integers load_bytes(const void *address);
/* Replaces each byte, which is under 16, by that entry of a table. */
INLINE words look_up(sixteen_bytes table, words indices);
/* Four bytes, in every lane. */
INLINE words broadcast_word(const void *address);

/* Stores a group of integers as its codes, and sums each half of them into two lanes: for pairs.h as `starts` does, and
 * for dots.h in any way. Gives the front half's pair three times, and then the back half's. */
INLINE eight_shorts store_codes(const integers values[CPU_GROUP / LANES], int8_t codes[CPU_GROUP]);
/* Lane r of result i is word i at rows[r] + offset. */
INLINE void transpose_words(const uint8_t *const rows[LANES], int64_t offset, words result[4]);
/* Stores the low half of each word, and apart from those, the high halves. */
INLINE void store_split_halves(words x, void *low, void *high);

/* ---- What pairs.h and dots.h each make of their own primitives ---- */

/* A group's `starts`, from the sums of its codes: two lanes each for all, all again, the front half and the back. */
INLINE four_words starts_for(eight_shorts sums);
/* A token's codes, as add_step wants them. Step i is codes 4 i to 4 i + 3. */
INLINE words codes_for(const int8_t *codes, int step);
/* Adds to each lane's running sum the products of its four weights and the step's codes. Weights are under 64 unless
 * they are `full` bytes. */
INLINE words add_step(bool full, words sums, words weights, words codes, int step);
INLINE integers total_of(bool full, words sums);

#endif
