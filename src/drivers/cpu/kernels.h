/* The inner loops, which are compiled once for each instruction set. They know no threads, allocate nothing, and touch
 * no memory beyond what they are given. A result may be the same memory as a source of the same length. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_H
#define WEFT_DRIVERS_CPU_KERNELS_H

#include "drivers/cpu/layout.h"

#include <weft/ops.h>

enum {
    CPU_GROUP = 32,      /* activations that share a scale */
    CPU_TILE = 4,        /* tokens whose quantized groups lie side by side */
    CPU_MOST_PANELS = 3, /* that are multiplied together */
    CPU_KEY_BLOCK = 64   /* keys that attention takes at a time */
};

typedef enum cpu_start { CPU_START_8, CPU_START_16, CPU_START_32_FRONT, CPU_START_32_BACK, CPU_STARTS } cpu_start;

/* One group of one token, rounded to 8 bits. */
typedef struct cpu_activations {
    int8_t codes[CPU_GROUP]; /* within -127 to 127 */
    float scale;
    float sum;       /* scale times the sum of the codes */
    float front_sum; /* and of the first 16 */
    /* Weights are unsigned codes less an offset. Products are summed in two 16-bit lanes, one for the first two of each
     * four codes and one for the last two, and these are where the lanes start: minus the offset times their codes'
     * sum. So the offset costs nothing, and the total fits even where the partial sums wrap. Sets with dot
     * products have one 32-bit lane in place of the two. */
    int16_t starts[CPU_STARTS][2];
} cpu_activations;

/* sums[panel][token][row] += packed panels times quantized tokens, over some of the groups. */
typedef struct cpu_quantized_product {
    const uint8_t *panel; /* at the first group */
    int64_t panels;       /* at most two if there is more than a tile of tokens */
    int64_t apart;        /* bytes from one panel to the next */
    /* Memory to fetch meanwhile, as much as is read. NULL is what follows in the panel. */
    const uint8_t *next;
    int64_t first_group;
    int64_t groups;
    /* Tiles of CPU_TILE tokens, the last perhaps fewer, each as [all its groups][token]. */
    const cpu_activations *activations;
    int64_t all_groups;
    int64_t tokens;
    float *sums; /* [panels][tokens][CPU_PANEL] */
} cpu_quantized_product;

/* c[row][column] += a[row][k] * b[k][column], summed in order of k. Strides count elements. */
typedef struct cpu_float_product {
    int64_t rows;
    int64_t columns; /* a multiple of the kernels' column_step */
    int64_t depth;
    const float *a;
    int64_t a_stride;
    const void *b;
    int64_t b_stride;
    float *c;
    int64_t c_stride;
    bool overwrite;      /* c starts at zero */
    const void *next[2]; /* memory to fetch meanwhile, for a later call */
    int64_t next_bytes;  /* at each */
} cpu_float_product;

/* sums[panel][row] = packed panels of floats times one token, summed in order. */
typedef struct cpu_stream_product {
    const uint8_t *panel;
    int64_t panels; /* at least two, unless the kernels want only one stream */
    int64_t apart;
    int64_t depth;
    const float *x;
    float *sums;
} cpu_stream_product;

/* result = function(sums + bias) * factor + residual, for some columns of a panel. Any of the three may be NULL. */
typedef struct cpu_epilogue {
    float *sums; /* [tokens][CPU_PANEL], which this spoils */
    int64_t tokens;
    int64_t columns;
    weft_unary_function function;
    const float *bias;
    const float *factor;
    const float *residual;
    float *result;
    int64_t stride; /* between the tokens of the last three */
} cpu_epilogue;

/* A query's softmax so far: its outputs and `total` are sums of weights exp(score - maximum). */
typedef struct cpu_running_softmax {
    float maximum;
    float total;
} cpu_running_softmax;

enum { CPU_READ_STEP = 256, CPU_OPERANDS = 768 };
enum { CPU_TYPE_LIMIT = WEFT_MXFP4 + 1 };

/* What a type of weight has. Each that a linear accepts has `pack`, and either the quantized product or the three
 * others. */
typedef struct cpu_type_kernels {
    /* Interleaves `bytes` of each of `width` rows as layout.h says, with `width` for its 32. That is a multiple of
     * column_step; past the `count` rows that exist, the last one repeats. */
    void (*pack)(const uint8_t *rows, int64_t row_stride, int64_t count, int64_t bytes, int64_t width, uint8_t *packed);
    void (*multiply_quantized)(const cpu_quantized_product *product);
    void (*multiply_floats)(const cpu_float_product *product);
    void (*multiply_stream)(const cpu_stream_product *product);
    /* Overwrites c with a[row][k] * b[column][k]. It reads any number of columns and writes a multiple of four, and the
     * depth is a multiple of column_step. */
    void (*multiply_transposed)(const cpu_float_product *product);
    /* Faster forms of the type table's, where there are any. */
    void (*to_floats)(const void *blocks, float *values, int64_t count);
    void (*from_floats)(const float *values, void *blocks, int64_t count);
    /* If not NULL: gives what F32's `pack` would for the rows' values. */
    void (*pack_as_floats)(const uint8_t *rows, int64_t row_stride, int64_t count, int64_t bytes, int64_t width,
                           uint8_t *packed);
} cpu_type_kernels;

typedef struct cpu_kernels {
    const char *name;
    int64_t column_step; /* divides CPU_PANEL */
    int64_t streams;     /* the most panels that are worth reading side by side */
    cpu_type_kernels types[CPU_TYPE_LIMIT];

    void (*quantize)(const float *x, int64_t groups, cpu_activations *activations, int64_t stride);
    void (*finish)(const cpu_epilogue *epilogue);

    void (*unary)(weft_unary_function function, const float *x, float *y, int64_t count);
    void (*binary)(weft_binary_function function, const float *a, const float *b, float *y, int64_t count);
    void (*softmax)(const float *x, float *y, int64_t count);
    /* `weight` and `bias` may be NULL. With `center` it is a layer norm, and without, an RMS norm. */
    void (*normalize)(const float *x, const float *weight, const float *bias, float epsilon, bool center, float *y,
                      int64_t count);
    /* Turns the pairs of `heads` heads, which lie `x_stride` and `y_stride` apart. */
    void (*rotate)(weft_rope_pairing pairing, const float *cosines, const float *sines, int64_t pairs, int64_t heads,
                   const float *x, int64_t x_stride, float *y, int64_t y_stride);
    /* Turns scores [queries][CPU_KEY_BLOCK] into weights, and rescales outputs [queries][width] where a maximum rises.
     * `keys` and `width` are multiples of column_step. */
    void (*weigh)(float *scores, int64_t queries, int64_t keys, cpu_running_softmax *running, float *outputs,
                  int64_t width);

    /* These two measure the ceilings. The first sums the words of `streams` equal parts side by side, each a multiple
     * of CPU_READ_STEP. Unless `ahead` is 0 it prefetches that far, also past the end. */
    uint32_t (*only_read)(const uint8_t *memory, int64_t bytes, int streams, int64_t ahead);
    /* Goes `passes` times through CPU_OPERANDS words of bytes under 64, and returns how many multiply-adds that was. */
    int64_t (*only_multiply)(bool is_signed, const uint32_t *operands, int64_t passes, uint32_t *result);
} cpu_kernels;

extern const cpu_kernels cpu_portable_kernels;
extern const cpu_kernels cpu_avx2_kernels;
extern const cpu_kernels cpu_avx_vnni_kernels;
extern const cpu_kernels cpu_avx512_kernels;
extern const cpu_kernels cpu_neon_dot_kernels;
extern const cpu_kernels cpu_neon_i8mm_kernels;

/* The set of that name, or for NULL the best that this processor runs. */
const cpu_kernels *cpu_choose_kernels(const char *name, weft_error *error);

#endif
