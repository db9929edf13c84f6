/* What docs/ops.md says of each op beyond what the op table holds. */
#include "graph/op_words.h"

#define AS_STATED "It has the stated type and shape."
#define FIXED_BY_PLAN AS_STATED " A plan must fix any symbol in it."
#define LIKE_FLOATS "x is floats with at least one axis."
#define NORM_RULE(rows) "x is F32 `[..., width]`, and " rows " F32 `[width]`. The result is like x."
#define IMAGE "x is F32 `[batch, channels, height, width]`."

/* clang-format off */
const op_words words_of_ops[WEFT_OP_COUNT] = {
    [WEFT_OP_INPUT] = {{0}, "A named value that each run gives.", AS_STATED},
    [WEFT_OP_WEIGHT] = {{0}, "A named value that the session is given once.", FIXED_BY_PLAN},
    [WEFT_OP_STATE] = {{0}, "Named memory that starts as zeros and lasts from run to run.", FIXED_BY_PLAN},
    [WEFT_OP_VIEW] = {{"x"}, "Other strides and another offset on the memory of x. It copies nothing.",
        "It has x's type and the stated shape, and must lie within that memory. Quantized blocks stay whole, along the "
        "last axis."},
    [WEFT_OP_FILL] = {{0}, "One number in every element.", "Floats or integers of the stated shape."},
    [WEFT_OP_ARANGE] = {{0}, "first, first + 1, and so on.", "Floats or integers `[size]`."},
    [WEFT_OP_COPY] = {{"x"}, "A dense copy, converted. Floats become integers by truncation, and integers saturate.",
        "The result has x's shape and the stated type, which may be any."},
    [WEFT_OP_WRITE] = {{"x", "destination"}, "Stores x in a version of a state, or in a view of one, converting it.",
        "The shapes are equal. The result is the next version of the whole state. A version is written once."},
    [WEFT_OP_SCATTER_ROWS] = {{"rows", "indices", "destination"},
        "`destination[indices[i]] = rows[i]`, converting. Of equal indices the last wins.",
        "The rows are `[count, ...]`, the indices integers `[count]`, and the destination `[any, ...]`. The result is "
        "the next version of the whole state."},
    [WEFT_OP_GATHER_ROWS] = {{"table", "indices"}, "`table[indices]`.",
        "A table `[rows, ...]` and integer indices give `[the indices' axes, ...]`. An integer table keeps its type, "
        "and any other gives F32."},
    [WEFT_OP_GATHER] = {{"x", "indices"}, "NumPy's `take_along_axis`, along the last axis.",
        "x is floats or integers, and differs from the integer indices only in its last size. The result has x's type "
        "and the indices' shape."},
    [WEFT_OP_CONCAT] = {{"a", "b"}, "a and then b, along an axis.",
        "Floats or integers of one type, whose other sizes are equal. The two sizes along the axis add up."},
    [WEFT_OP_UNARY] = {{"x"}, "A function of each element.", "x is floats. The result is like x."},
    [WEFT_OP_BINARY] = {{"a", "b"}, "A function of each pair of elements. Comparisons give 1 or 0, and integers wrap.",
        "Floats or integers of one type and shape, which the result has too. `div` and `pow` take only floats."},
    [WEFT_OP_SELECT] = {{"condition", "a", "b"}, "a where the condition is not zero, and otherwise b.",
        "Floats or integers of one shape. a, b and the result have one type."},
    [WEFT_OP_REDUCE] = {{"x"}, "One number for each row.", LIKE_FLOATS " The result has its type, and lacks the last."},
    [WEFT_OP_ARGMAX] = {{"x"}, "The position of each row's largest. The first of equals wins, and NaN counts as least.",
        LIKE_FLOATS " The result is I32, and lacks the last, which must not be empty."},
    [WEFT_OP_TOP_K] = {{"x"}, "The positions of each row's `size` largest, largest first.",
        "Floats `[..., length]` give I32 `[..., size]`. The size is at most the length."},
    [WEFT_OP_SOFTMAX] = {{"x"}, "The softmax of each row. A row that is all -infinity gives zeros.",
        LIKE_FLOATS " The result is like x."},
    [WEFT_OP_RMS_NORM] = {{"x", "weight"}, "`x / sqrt(mean(x * x) + epsilon) * weight`, in each row.",
        NORM_RULE("the weight")},
    [WEFT_OP_LAYER_NORM] = {{"x", "weight", "bias"},
        "`(x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias`, in each row.", NORM_RULE("the weight and bias")},
    [WEFT_OP_LINEAR] = {{"x", "weight"}, "x times the transpose of the weight.",
        "F32 `[..., K]` and a float or quantized `[N, K]` give F32 `[..., N]`. Or the weight is a batch `[..., N, K]`, "
        "for x `[..., M, K]` with the same leading sizes."},
    [WEFT_OP_ROPE] = {{"x", "cosines", "sines"},
        "Turns pairs of each head's first elements: neighbours, or with `rope_halves` elements i and i + pairs.",
        "x is F32 `[rows, heads, width]`, and the tables F32 `[rows, pairs]`, with at most half as many pairs as the "
        "width. The result is like x."},
    [WEFT_OP_ATTENTION] = {{"queries", "keys", "values", "ranges", "pages", "mask", "sinks", "slopes", "positions"},
        "Each query attends to the positions of its range, which is a sequence, a begin and an end.",
        "Queries F32 `[rows, heads, key width]`, keys `[pages, page size, key heads, key width]`, values `[pages, page "
        "size, key heads, value width]` and ranges I32 `[rows, 3]` give F32 `[rows, heads, value width]`. Keys and "
        "values are floats or quantized, and the key heads a constant that divides the heads. The pages are I32 "
        "`[sequences, pages of one]`, the mask F32 or F16 `[rows, positions]`, sinks and slopes F32 `[heads]`, and the "
        "positions, which slopes need, I32 `[rows]`."},
    [WEFT_OP_FUSED_LINEAR] = {{"x", "weight", "bias", "factor", "residual"},
        "`function(linear(x, weight) + bias) * factor + residual`, with one of `unary`'s functions.",
        "As `linear`, with a weight of rank 2. The other three have the result's shape: the bias repeats one row, and "
        "the factor and the residual are dense."},
    [WEFT_OP_EXPERT_LINEAR] = {{"x", "weights", "indices"}, "A linear for each index, by the expert that it names.",
        "F32 `[rows, chosen, K]`, float or quantized weights `[experts, N, K]` and integer indices `[rows, chosen]` "
        "give F32 `[rows, chosen, N]`."},
    [WEFT_OP_ALL_REDUCE] = {{"x"}, "The sum of every rank's x, in the order of the ranks.",
        "x is dense F32. The result is like x."},
    [WEFT_OP_ALL_GATHER] = {{"x"}, "Every rank's x, joined along the last axis. The shares are cut in whole units.",
        "Dense F32 `[..., share]` gives F32 `[..., size]`."},
    [WEFT_OP_PATCHES] = {{"x"}, "What a window sees at each of its places, with zeros as padding.",
        IMAGE " The result is `[batch, places down, places across, channels * the kernel's elements]`, in the stated "
        "float type."},
    [WEFT_OP_CONVOLVE] = {{"x", "weight", "bias"}, "A convolution in groups, as PyTorch's `conv2d`.",
        "x is F32 `[batch, groups, channels, height, width]`, the weight floats `[groups, outputs, channels * the "
        "kernel's elements]`, and the bias F32 `[groups, outputs]`. The result is F32 `[batch, groups, outputs, places "
        "down, places across]`."},
    [WEFT_OP_POOL] = {{"x"}, "The largest or the mean of a window, at each of its places.",
        IMAGE " The result is F32 `[batch, channels, places down, places across]`."},
    [WEFT_OP_RESIZE] = {{"x"}, "Resamples the last two axes.",
        "x is F32, and its last two axes are not empty. The result is F32 of the stated shape, whose other sizes are "
        "x's."},
};
/* clang-format on */
