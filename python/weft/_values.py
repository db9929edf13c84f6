"""Dimensions and values, and the one way in which a C builder is called with them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TypeAlias

from ._arrays import type_name
from ._errors import invalid
from ._handles import Guarded, Handle
from ._native import C, call, ffi, from_c, lib

Shape: TypeAlias = Sequence["int | Dim"]

NO_VALUE = (0, 0)


class Builder(Guarded[Handle]):
    """A C graph. Its values and dimensions keep it alive."""

    def __init__(self, handle: Handle) -> None:
        super().__init__("graph", handle, survives_fork=True)

    @property
    def graph(self) -> C:
        """To use during a turn."""
        return self.contents.pointer

    def call(self, function: C, *arguments: object) -> C:
        """Calls a builder, and raises its mistake at once."""
        converted = [self.own(each) if isinstance(each, Value) else each for each in arguments]
        with self.turn():
            result = function(self.graph, *converted)
            call(lib.weft_graph_status, self.graph)
        return result

    def build(self, function: C, *arguments: object) -> Value:
        return Value(self, self.call(function, *arguments))

    def own(self, value: Value | None) -> C:
        if value is None:
            return NO_VALUE
        if builder_of(value) is not self:
            raise invalid("the value belongs to another graph")
        return value._value

    def dim(self, size: int | Dim) -> tuple[int, int]:
        """C cannot tell whose a dimension is."""
        if not isinstance(size, Dim):
            return operator.index(size), 0
        if size._builder is not self:
            raise invalid("the dimension belongs to another graph")
        return 0, size._expression

    def shape(self, sizes: Shape) -> C:
        dims = [self.dim(size) for size in sizes]
        if len(dims) > lib.WEFT_MAX_RANK:
            raise invalid(f"a shape has {len(dims)} axes, and the most is {lib.WEFT_MAX_RANK}")
        return ffi.new("weft_shape *", (len(dims), dims))[0]

    def size(self, dim: C) -> int | Dim:
        return Dim(self, dim.expression) if dim.expression else int(dim.constant)

    def combine(self, function: C, a: int | Dim, b: int | Dim) -> int | Dim:
        return self.size(self.call(function, self.dim(a), self.dim(b)))


def builder_of(first: Value, *others: Value) -> Builder:
    """Checks that the operands are values, and gives the graph of the first."""
    for operand in (first, *others):
        if not isinstance(operand, Value):
            raise TypeError(f"expected a weft.Value, not {type(operand).__name__}")
    return first._builder


def shape_text(graph: C, shape: C) -> str:
    text = ffi.new("char[1024]")
    return from_c(lib.weft_shape_text(graph, shape, text, len(text)))


class Dim:
    """A size that depends on a graph's symbols. It takes +, - and * with ints and its like, and // by an int."""

    def __init__(self, builder: Builder, expression: int) -> None:
        self._builder = builder
        self._expression = expression

    def __add__(self, other: int | Dim) -> int | Dim:
        return self._builder.combine(lib.weft_dim_add, self, other)

    def __sub__(self, other: int | Dim) -> int | Dim:
        return self._builder.combine(lib.weft_dim_sub, self, other)

    def __rsub__(self, other: int) -> int | Dim:
        return self._builder.combine(lib.weft_dim_sub, other, self)

    def __mul__(self, other: int | Dim) -> int | Dim:
        return self._builder.combine(lib.weft_dim_mul, self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __floordiv__(self, divisor: int) -> int | Dim:
        builder = self._builder
        return builder.size(builder.call(lib.weft_dim_div, builder.dim(self), operator.index(divisor)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dim) and (self._builder, self._expression) == (other._builder, other._expression)

    def __hash__(self) -> int:
        return hash((self._builder, self._expression))

    def __repr__(self) -> str:
        with self._builder.turn():
            return shape_text(self._builder.graph, self._builder.shape([self]))[1:-1]


class Value:
    """A tensor in a graph. It takes +, -, *, / and ** with numbers and its like, broadcast as in NumPy, and @."""

    __array_ufunc__ = None  # Otherwise `array * value` would build a node for each element.

    def __init__(self, builder: Builder, value: C) -> None:
        self._builder = builder
        self._value = value

    @property
    def shape(self) -> tuple[int | Dim, ...]:
        with self._builder.turn():
            shape = lib.weft_shape_of(self._builder.graph, self._value)
        return tuple(self._builder.size(shape.dims[axis]) for axis in range(shape.rank))

    @property
    def dtype(self) -> str:
        """weft's name for the type: "f32", "q4_k"."""
        return type_name(self._type())

    def _type(self) -> int:
        with self._builder.turn():
            return int(lib.weft_type_of(self._builder.graph, self._value))

    def _like(self, operand: Value | float) -> Value:
        """A number becomes a scalar of this value's type."""
        if isinstance(operand, Value):
            return operand
        if getattr(operand, "ndim", 0):
            raise TypeError("an array enters a graph as a weight or an input, not as an operand")
        number = self._type()
        if lib.weft_type_describe(number).kind == lib.WEFT_INTEGER:
            limit = 2**31 if number == lib.WEFT_I32 else 2**53  # C takes the number as a double.
            if not -limit <= operand < limit or operand != int(operand):
                raise invalid(f"{operand} cannot be a constant of type {self.dtype}")
        return self._builder.build(lib.weft_full, number, self._builder.shape(()), operand)

    def __add__(self, other: Value | float) -> Value:
        return self._builder.build(lib.weft_add, self, self._like(other))

    def __sub__(self, other: Value | float) -> Value:
        return self._builder.build(lib.weft_sub, self, self._like(other))

    def __mul__(self, other: Value | float) -> Value:
        return self._builder.build(lib.weft_mul, self, self._like(other))

    def __truediv__(self, other: Value | float) -> Value:
        return self._builder.build(lib.weft_div, self, self._like(other))

    def __pow__(self, other: Value | float) -> Value:
        return self._builder.build(lib.weft_binary, lib.WEFT_POW, self, self._like(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: float) -> Value:
        return self._like(other) - self

    def __rtruediv__(self, other: float) -> Value:
        return self._like(other) / self

    def __rpow__(self, other: float) -> Value:
        return self._like(other) ** self

    def __neg__(self) -> Value:
        return self * -1

    def __matmul__(self, other: Value) -> Value:
        return builder_of(self, other).build(lib.weft_matmul, self, other)

    def __repr__(self) -> str:
        return f"<weft.Value {self.dtype} {list(self.shape)}>"
