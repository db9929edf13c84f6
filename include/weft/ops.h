/* The ops that compute. Errors and threads are as in graph.h.
 *
 * "Floats" are F32, F16 and BF16: an op computes in F32 and rounds its result to its operands' type. Indices are I32 or
 * I64, and one out of range fails the run with WEFT_INVALID.
 *
 * Here, in images.h and in segment.h, an enumerator that ends in _COUNT is no choice, and rises in later releases. */
#ifndef WEFT_OPS_H
#define WEFT_OPS_H

#include <weft/graph.h>

WEFT_BEGIN_DECLARATIONS

/* ---- Making and moving elements ---- */

/* Floats or integers. */
WEFT_API weft_value weft_full(weft_graph *graph, weft_type type, weft_shape shape, double value);
/* first, first + 1, ..., in `count` floats or integers. */
WEFT_API weft_value weft_arange(weft_graph *graph, weft_type type, weft_dim first, weft_dim count);
/* A dense copy in any type. Floats become integers by truncation, and NaN becomes 0; integers saturate. */
WEFT_API weft_value weft_cast(weft_graph *graph, weft_value x, weft_type type);
/* Floats or integers, of one type. */
WEFT_API weft_value weft_concat(weft_graph *graph, weft_value a, weft_value b, int axis);
/* table[indices], of shape [indices..., table's other axes...]. Float and quantized tables give F32. */
WEFT_API weft_value weft_gather_rows(weft_graph *graph, weft_value table, weft_value indices);
/* NumPy's take_along_axis, on floats or integers. The other axes of x and indices are equal. */
WEFT_API weft_value weft_gather(weft_graph *graph, weft_value x, weft_value indices, int axis);

/* ---- Element by element ---- */

typedef enum weft_unary_function {
    WEFT_IDENTITY = 0,
    WEFT_NEGATE = 1,
    WEFT_ABS = 2,
    WEFT_SIGN = 3,
    WEFT_SQUARE = 4,
    WEFT_SQRT = 5,
    WEFT_RSQRT = 6,
    WEFT_RECIPROCAL = 7,
    WEFT_EXP = 8,
    WEFT_LOG = 9,
    WEFT_SIN = 10,
    WEFT_COS = 11,
    WEFT_TANH = 12,
    WEFT_ERF = 13,
    WEFT_FLOOR = 14,
    WEFT_CEIL = 15,
    WEFT_ROUND = 16, /* halves go to even */
    WEFT_SIGMOID = 17,
    WEFT_RELU = 18,
    WEFT_SILU = 19,
    WEFT_GELU = 20,      /* by erf */
    WEFT_GELU_TANH = 21, /* GPT-2's approximation */
    WEFT_UNARY_COUNT
} weft_unary_function;

/* On floats. */
WEFT_API weft_value weft_unary(weft_graph *graph, weft_unary_function function, weft_value x);
WEFT_API weft_value weft_relu(weft_graph *graph, weft_value x);
WEFT_API weft_value weft_silu(weft_graph *graph, weft_value x);
WEFT_API weft_value weft_gelu(weft_graph *graph, weft_value x);

typedef enum weft_binary_function {
    WEFT_ADD = 0,
    WEFT_SUB = 1,
    WEFT_MUL = 2,
    WEFT_DIV = 3,     /* floats only */
    WEFT_POW = 4,     /* floats only */
    WEFT_MINIMUM = 5, /* NaN if either is */
    WEFT_MAXIMUM = 6,
    WEFT_EQUAL = 7, /* comparisons give 1 or 0 in the operands' type */
    WEFT_LESS = 8,
    WEFT_LESS_EQUAL = 9,
    WEFT_BINARY_COUNT
} weft_binary_function;

/* On floats or integers of one type, broadcast as in NumPy; only the constant 1 stretches. Integers wrap. */
WEFT_API weft_value weft_binary(weft_graph *graph, weft_binary_function function, weft_value a, weft_value b);
WEFT_API weft_value weft_add(weft_graph *graph, weft_value a, weft_value b);
WEFT_API weft_value weft_sub(weft_graph *graph, weft_value a, weft_value b);
WEFT_API weft_value weft_mul(weft_graph *graph, weft_value a, weft_value b);
WEFT_API weft_value weft_div(weft_graph *graph, weft_value a, weft_value b);
/* The numbers are first rounded to x's type. */
WEFT_API weft_value weft_scale(weft_graph *graph, weft_value x, double factor);
WEFT_API weft_value weft_clamp(weft_graph *graph, weft_value x, double minimum, double maximum);
/* a where `condition` is not zero, else b. All three are floats or integers and broadcast; a and b have one type. */
WEFT_API weft_value weft_select(weft_graph *graph, weft_value condition, weft_value a, weft_value b);

/* ---- Along one axis, on floats ---- */

typedef enum weft_reduction {
    WEFT_SUM = 0,
    WEFT_MEAN = 1,
    WEFT_MIN = 2, /* NaN if any is; of nothing, an infinity */
    WEFT_MAX = 3,
    WEFT_REDUCTION_COUNT
} weft_reduction;

/* These two drop the axis. */
WEFT_API weft_value weft_reduce(weft_graph *graph, weft_reduction reduction, weft_value x, int axis);
WEFT_API weft_value weft_argmax(weft_graph *graph, weft_value x, int axis);
/* The I32 positions of the k largest, largest first; weft_gather gives their values. Here and in weft_argmax the first
 * of equals wins, and NaN counts as least. */
WEFT_API weft_value weft_top_k(weft_graph *graph, weft_value x, weft_dim k, int axis);
/* A row that is all -infinity gives zeros. Here and in attention, a share below 1e-34 may become zero. */
WEFT_API weft_value weft_softmax(weft_graph *graph, weft_value x, int axis);

/* ---- Layers, on F32 activations ---- */

/* Over the last axis. `weight` and `bias` are F32 of that length, or WEFT_NO_VALUE. */
WEFT_API weft_value weft_rms_norm(weft_graph *graph, weft_value x, weft_value weight, float epsilon);
WEFT_API weft_value weft_layer_norm(weft_graph *graph, weft_value x, weft_value weight, weft_value bias, float epsilon);

/* x [..., K] times the transpose of a float or quantized weight [N, K], giving [..., N]. A weight [..., N, K] is a
 * batch that broadcasts against x [..., M, K]. Against a quantized weight, a device may round x to 8 bits in blocks
 * of 32.
 *
 * Here and in attention, a device with matrix units may round to 16 bits whatever meets an operand that is not F32, and
 * decode a quantized one to F16; its sums stay F32. Its manual says so, and how to forbid it. */
WEFT_API weft_value weft_linear(weft_graph *graph, weft_value x, weft_value weight);
/* A linear for each of indices [rows, chosen], by that one of weights [experts, N, K], giving [rows, chosen, N]. x is
 * [rows, chosen, K], or [rows, 1, K] if a row's experts share it. An expert that nothing chooses is never read. */
WEFT_API weft_value weft_expert_linear(weft_graph *graph, weft_value x, weft_value weights, weft_value indices);
/* a [..., M, K] times b [..., K, N], both floats, giving F32. The leading axes broadcast. */
WEFT_API weft_value weft_matmul(weft_graph *graph, weft_value a, weft_value b);

typedef enum weft_rope_pairing {
    WEFT_ROPE_ADJACENT = 0, /* pair i is elements 2i and 2i + 1 */
    WEFT_ROPE_HALVES = 1,   /* pair i is elements i and i + pairs */
    WEFT_ROPE_PAIRING_COUNT
} weft_rope_pairing;

/* Turns the first 2 * pairs elements of each head of x [rows, heads, width] by cosines and sines [rows, pairs]: (a, b)
 * becomes (a cos - b sin, a sin + b cos). The tables are operands so that layers share them, whatever the scaling. */
WEFT_API weft_value weft_rope(weft_graph *graph, weft_value x, weft_value cosines, weft_value sines,
                              weft_rope_pairing pairing);

typedef struct weft_attention_options {
    size_t size;
    float scale;          /* of each dot product; 0 means 1 / sqrt(key width) */
    float softcap;        /* if positive, a scaled product s becomes softcap * tanh(s / softcap), before any bias */
    weft_value pages;     /* I32 [sequences, pages of one]: position p is in page pages[sequence, p / page size] */
    weft_value mask;      /* F32 or F16 [rows, positions], added to the scores */
    weft_value sinks;     /* F32 [heads]: one more score for each head, whose value is zero */
    weft_value slopes;    /* F32 [heads], for ALiBi: adds -slope * |positions[row] - key position| */
    weft_value positions; /* I32 [rows], needed with `slopes` */
} weft_attention_options;

/* Attention of queries F32 [rows, heads, key width] over keys [pages, page size, key heads, key width] and values
 * [pages, page size, key heads, value width], giving [rows, heads, value width]. Keys and values are floats or
 * quantized, and of rank 3 for one page. Consecutive heads share a key head.
 *
 * `ranges` is I32 [rows, 3]: each row sees positions begin <= p < end of (sequence, begin, end). Without a page table a
 * sequence is one page. A row that sees nothing gives zeros. Positions outside a row's range may hold anything finite.
 */
WEFT_API weft_value weft_attention(weft_graph *graph, weft_value queries, weft_value keys, weft_value values,
                                   weft_value ranges, const weft_attention_options *options);

/* ---- Among the ranks of a group, on F32. Only a CPU that was opened with a group runs these; group.h has the rules.
 * ---- */

/* The sum of every rank's x, taken in the order of the ranks, so that all hold the same bits. */
WEFT_API weft_value weft_all_reduce(weft_graph *graph, weft_value x);
/* Every rank's x, joined along the last axis to a size of `total`. Each must have as much of that as weft_share_of
 * gives it for `unit`, or the run fails with WEFT_INVALID. */
WEFT_API weft_value weft_all_gather(weft_graph *graph, weft_value x, weft_dim total, int32_t unit);

WEFT_END_DECLARATIONS

#endif
