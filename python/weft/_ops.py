"""The builders of weft/graph.h and weft/ops.h, whose comments give each one's exact rules."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ._arrays import DType, integers, type_number
from ._native import constant, lib, options
from ._values import Dim, Shape, Value, builder_of

# fmt: off
UnaryFunction: TypeAlias = Literal[
    "identity", "negate", "abs", "sign", "square", "sqrt", "rsqrt", "reciprocal", "exp", "log", "sin", "cos", "tanh",
    "erf", "floor", "ceil", "round", "sigmoid", "relu", "silu", "gelu", "gelu_tanh",
]
# fmt: on
BinaryFunction: TypeAlias = Literal[
    "add", "sub", "mul", "div", "pow", "minimum", "maximum", "equal", "less", "less_equal"
]
Reduction: TypeAlias = Literal["sum", "mean", "min", "max"]
Pairing: TypeAlias = Literal["adjacent", "halves"]


def view(x: Value, offset: int | Dim, shape: Shape, strides: Shape) -> Value:
    """Any window on the memory that holds x. The offset and the strides count elements."""
    g = builder_of(x)
    return g.build(lib.weft_view, x, g.dim(offset), g.shape(shape), g.shape(strides))


def reshape(x: Value, shape: Shape) -> Value:
    """The same elements in another shape."""
    g = builder_of(x)
    return g.build(lib.weft_reshape, x, g.shape(shape))


def permute(x: Value, axes: Sequence[int]) -> Value:
    """Axis i of the result is axis axes[i] of x."""
    order = integers(axes)
    return builder_of(x).build(lib.weft_permute, x, order, len(order))


def transpose(x: Value, axis: int = -2, other_axis: int = -1) -> Value:
    """Swaps two axes."""
    return builder_of(x).build(lib.weft_transpose, x, axis, other_axis)


def slice(x: Value, axis: int, begin: int | Dim, end: int | Dim) -> Value:
    """Positions begin <= i < end of one axis."""
    g = builder_of(x)
    return g.build(lib.weft_slice, x, axis, g.dim(begin), g.dim(end))


def broadcast(x: Value, shape: Shape) -> Value:
    """Repeats axes of size 1, and adds leading ones."""
    g = builder_of(x)
    return g.build(lib.weft_broadcast, x, g.shape(shape))


def write(destination: Value, source: Value) -> Value:
    """Writes to a state or to a view of one, and gives the whole state's next version."""
    return builder_of(destination, source).build(lib.weft_write, destination, source)


def scatter_rows(destination: Value, rows: Value, indices: Value) -> Value:
    """destination[indices] = rows, on a state. Gives its next version."""
    return builder_of(destination, rows, indices).build(lib.weft_scatter_rows, destination, rows, indices)


def after(later: Value, earlier: Value) -> Value:
    """Computes `later` only after `earlier`, and returns it."""
    return builder_of(later, earlier).build(lib.weft_after, later, earlier)


def cast(x: Value, dtype: DType) -> Value:
    """A dense copy in any type."""
    return builder_of(x).build(lib.weft_cast, x, type_number(dtype))


def concat(a: Value, b: Value, axis: int) -> Value:
    """a and then b along an axis."""
    return builder_of(a, b).build(lib.weft_concat, a, b, axis)


def gather_rows(table: Value, indices: Value) -> Value:
    """table[indices]."""
    return builder_of(table, indices).build(lib.weft_gather_rows, table, indices)


def gather(x: Value, indices: Value, axis: int = -1) -> Value:
    """NumPy's take_along_axis."""
    return builder_of(x, indices).build(lib.weft_gather, x, indices, axis)


def unary(function: UnaryFunction, x: Value) -> Value:
    """A function of each element."""
    return builder_of(x).build(lib.weft_unary, constant("weft_unary_function", "WEFT_", function), x)


def relu(x: Value) -> Value:
    """max(x, 0)."""
    return builder_of(x).build(lib.weft_relu, x)


def silu(x: Value) -> Value:
    """x * sigmoid(x)."""
    return builder_of(x).build(lib.weft_silu, x)


def gelu(x: Value) -> Value:
    """The exact form, by erf."""
    return builder_of(x).build(lib.weft_gelu, x)


def binary(function: BinaryFunction, a: Value, b: Value | float) -> Value:
    """A function of each pair of elements, broadcast as in NumPy. Comparisons give 1 or 0 in the operands' type."""
    return builder_of(a).build(lib.weft_binary, constant("weft_binary_function", "WEFT_", function), a, a._like(b))


def scale(x: Value, factor: float) -> Value:
    """x * factor."""
    return builder_of(x).build(lib.weft_scale, x, factor)


def clamp(x: Value, minimum: float, maximum: float) -> Value:
    """NumPy's clip."""
    return builder_of(x).build(lib.weft_clamp, x, minimum, maximum)


def select(condition: Value, a: Value, b: Value) -> Value:
    """a where the condition is not zero, and b elsewhere."""
    return builder_of(condition, a, b).build(lib.weft_select, condition, a, b)


def reduce(reduction: Reduction, x: Value, axis: int = -1) -> Value:
    """Drops an axis."""
    return builder_of(x).build(lib.weft_reduce, constant("weft_reduction", "WEFT_", reduction), x, axis)


def argmax(x: Value, axis: int = -1) -> Value:
    """The position of the first largest element along an axis, which is dropped."""
    return builder_of(x).build(lib.weft_argmax, x, axis)


def top_k(x: Value, k: int | Dim, axis: int = -1) -> Value:
    """The positions of the k largest, largest first. `gather` gives their values."""
    g = builder_of(x)
    return g.build(lib.weft_top_k, x, g.dim(k), axis)


def softmax(x: Value, axis: int = -1) -> Value:
    """exp(x) over its sum along an axis."""
    return builder_of(x).build(lib.weft_softmax, x, axis)


def rms_norm(x: Value, weight: Value | None = None, *, epsilon: float = 1e-5) -> Value:
    """x over its root mean square along the last axis, times the weight."""
    g = builder_of(x)
    return g.build(lib.weft_rms_norm, x, g.own(weight), epsilon)


def layer_norm(x: Value, weight: Value | None = None, bias: Value | None = None, *, epsilon: float = 1e-5) -> Value:
    """x with mean 0 and variance 1 along the last axis, times the weight, plus the bias."""
    g = builder_of(x)
    return g.build(lib.weft_layer_norm, x, g.own(weight), g.own(bias), epsilon)


def linear(x: Value, weight: Value) -> Value:
    """x [..., K] times the transpose of a float or quantized weight [N, K]."""
    return builder_of(x, weight).build(lib.weft_linear, x, weight)


def expert_linear(x: Value, weights: Value, indices: Value) -> Value:
    """A linear of x [rows, chosen or 1, K] by each of weights [experts, N, K] that indices [rows, chosen] names."""
    return builder_of(x, weights, indices).build(lib.weft_expert_linear, x, weights, indices)


def rope(x: Value, cosines: Value, sines: Value, pairing: Pairing) -> Value:
    """Turns pairs of elements of x [rows, heads, width] by cosines and sines [rows, pairs]."""
    g = builder_of(x, cosines, sines)
    return g.build(lib.weft_rope, x, cosines, sines, constant("weft_rope_pairing", "WEFT_ROPE_", pairing))


def attention(
    queries: Value,
    keys: Value,
    values: Value,
    ranges: Value,
    *,
    scale: float | None = None,
    softcap: float | None = None,
    pages: Value | None = None,
    mask: Value | None = None,
    sinks: Value | None = None,
    slopes: Value | None = None,
    positions: Value | None = None,
) -> Value:
    """Queries [rows, heads, width] over keys and values [positions, key heads, width], or pages of those.

    Each row sees the positions that its (sequence, begin, end) in `ranges` names.
    """
    g = builder_of(queries, keys, values, ranges)
    operands = {"pages": pages, "mask": mask, "sinks": sinks, "slopes": slopes, "positions": positions}
    owned = {name: g.own(value) for name, value in operands.items()}
    choices = options("weft_attention_options", scale=scale or 0, softcap=softcap or 0, **owned)
    return g.build(lib.weft_attention, queries, keys, values, ranges, choices)


def all_reduce(x: Value) -> Value:
    """The sum of every rank's x. Python opens no group, so this is for a graph that is saved."""
    return builder_of(x).build(lib.weft_all_reduce, x)


def all_gather(x: Value, total: int | Dim, unit: int = 1) -> Value:
    """Every rank's x, joined along the last axis. Python opens no group, so this is for a graph that is saved."""
    g = builder_of(x)
    return g.build(lib.weft_all_gather, x, g.dim(total), unit)
