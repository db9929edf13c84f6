"""The builders of weft/images.h. An image is [batch, channels, height, width], and a signal lacks the width."""

from typing import Literal, TypeAlias

from ._arrays import DType, type_number
from ._errors import invalid
from ._native import C, constant, lib, options
from ._values import Dim, Value, builder_of

Pair: TypeAlias = int | tuple[int, int]  # for the height and the width
Pooling: TypeAlias = Literal["max", "mean", "mean_inside"]
Filter: TypeAlias = Literal[
    "nearest", "bilinear", "bicubic", "bilinear_corners", "bicubic_corners", "bilinear_antialiased"
]
Padding: TypeAlias = Literal["zeros", "edge", "reflect", "wrap"]


def _window(**fields: Pair) -> C:
    pairs = {name: pair if isinstance(pair, tuple | list) else (pair, pair) for name, pair in fields.items()}
    for name, pair in pairs.items():
        if len(pair) != 2:
            raise invalid(f"{name} must be one number or two, not {pair}")
    return options("weft_window_options", **pairs)


def patches(
    x: Value, kernel: Pair, *, stride: Pair = 1, padding: Pair = 0, dilation: Pair = 1, dtype: DType = "f32"
) -> Value:
    """What a window sees at each place, as [batch, places..., channels * kernel's elements]."""
    window = _window(kernel=kernel, stride=stride, padding=padding, dilation=dilation)
    return builder_of(x).build(lib.weft_patches, x, type_number(dtype), window)


def convolve(
    x: Value, weight: Value, bias: Value | None = None, *, stride: Pair = 1, padding: Pair = 0, dilation: Pair = 1
) -> Value:
    """x under a weight [outputs, channels / groups, kernel...]."""
    g = builder_of(x, weight)
    window = _window(stride=stride, padding=padding, dilation=dilation)
    return g.build(lib.weft_convolve, x, weight, g.own(bias), window)


def convolve_transposed(x: Value, weight: Value, *, stride: Pair = 1, padding: Pair = 0) -> Value:
    """Each element of x lays down a weight [channels, outputs, kernel...]."""
    window = _window(stride=stride, padding=padding)
    return builder_of(x, weight).build(lib.weft_convolve_transposed, x, weight, window)


def pool_windows(pooling: Pooling, x: Value, kernel: Pair, *, stride: Pair = 1, padding: Pair = 0) -> Value:
    """The largest or the mean of what a window sees at each place."""
    window = _window(kernel=kernel, stride=stride, padding=padding)
    return builder_of(x).build(lib.weft_pool_windows, constant("weft_pooling", "WEFT_POOL_", pooling), x, window)


def resize(filter: Filter, x: Value, height: int | Dim, width: int | Dim) -> Value:
    """Gives the last two axes other sizes."""
    g = builder_of(x)
    return g.build(lib.weft_resize, constant("weft_filter", "WEFT_", filter), x, g.dim(height), g.dim(width))


def pad(padding: Padding, x: Value, axis: int, before: int | Dim, after: int | Dim) -> Value:
    """Lengthens one axis."""
    g = builder_of(x)
    return g.build(lib.weft_pad, constant("weft_padding", "WEFT_PAD_", padding), x, axis, g.dim(before), g.dim(after))


def group_norm(
    x: Value, groups: int, weight: Value | None = None, bias: Value | None = None, *, epsilon: float = 1e-5
) -> Value:
    """A layer norm over each of `groups` equal runs of the channels."""
    g = builder_of(x)
    return g.build(lib.weft_group_norm, x, groups, g.own(weight), g.own(bias), epsilon)
