"""Element types, and NumPy arrays as weft's tensors."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._errors import invalid
from ._native import C, call, ffi, from_c, lib, to_c

Array: TypeAlias = npt.NDArray[Any]
# A name of weft's ("f32", "bf16", "q4_k"), or one of the four types that NumPy has too.
DType: TypeAlias = str | type[np.generic] | np.dtype[Any]

_NUMPY_TYPES: dict[int, np.dtype[Any]] = {
    lib.WEFT_F32: np.dtype(np.float32),
    lib.WEFT_F16: np.dtype(np.float16),
    lib.WEFT_I32: np.dtype(np.int32),
    lib.WEFT_I64: np.dtype(np.int64),
}


def type_name(number: int) -> str:
    return from_c(lib.weft_type_describe(number).name).lower()


def type_number(dtype: DType) -> int:
    # To NumPy, "f16" is a long double.
    if isinstance(dtype, str) and (info := lib.weft_type_find(to_c(dtype))):
        return int(info.type)
    for number, known in _NUMPY_TYPES.items():
        # NumPy's short codes count bytes, where weft's names count bits: its "i8" is int64.
        if known.name == dtype if isinstance(dtype, str) else known == dtype:
            return number
    names = ", ".join(type_name(number) for number in sorted(ffi.typeof("weft_type").elements))
    raise invalid(f"weft has no type {dtype!r}; it has {names}")


def storage_type(number: int) -> np.dtype[Any]:
    """NumPy lacks the other types, so arrays hold their bits."""
    return _NUMPY_TYPES.get(number, np.dtype(np.uint16 if number == lib.WEFT_BF16 else np.uint8))


def address(array: Array) -> C:
    return ffi.cast("void *", array.__array_interface__["data"][0])


def empty(number: int, shape: Sequence[int]) -> Array:
    info = lib.weft_type_describe(number)
    if info.kind == lib.WEFT_QUANTIZED:
        if not shape or shape[-1] % info.block_size:
            raise invalid(f"the last axis of {tuple(shape)} is not whole blocks of {info.block_size}")
        shape = (*shape[:-1], shape[-1] // info.block_size * info.block_bytes)
    return np.empty(shape, storage_type(number))


def shape_of(array: Array, number: int) -> tuple[int, ...]:
    """In elements, where a quantized array's own last axis counts bytes."""
    info = lib.weft_type_describe(number)
    if info.kind != lib.WEFT_QUANTIZED:
        return tuple(array.shape)
    return (*array.shape[:-1], array.shape[-1] // info.block_bytes * info.block_size)


def borrow(array: Array, number: int, what: str) -> Array:
    """A view that nobody else can reshape, of an array that weft can use where it lies."""
    if not isinstance(array, np.ndarray | np.generic):
        raise TypeError(f"{what} must be a NumPy array, not {type(array).__name__}")
    view = np.asarray(array).view()
    info, wanted = lib.weft_type_describe(number), storage_type(number)
    if view.dtype != wanted:
        remedy = f"array.astype(np.{wanted})" if number in _NUMPY_TYPES else f"quantize(array, {type_name(number)!r})"
        raise invalid(f"{what} is {view.dtype}, but must be {wanted}; that needs a copy, which {remedy} makes")
    if not view.flags.c_contiguous or (view.size and view.__array_interface__["data"][0] % info.alignment):
        problem = "aligned" if view.flags.c_contiguous else "C-contiguous"
        raise invalid(f"{what} is not {problem}; that needs a copy, which array.copy() makes")
    if view.ndim > lib.WEFT_MAX_RANK:
        raise invalid(f"{what} has {view.ndim} axes, and the most is {lib.WEFT_MAX_RANK}")
    if info.kind == lib.WEFT_QUANTIZED and (not view.ndim or view.shape[-1] % info.block_bytes):
        raise invalid(f"the last axis of {what} is not whole blocks of {info.block_bytes} bytes")
    return view


def holds_indices(array: Array) -> bool:
    """Kernels check an index and then use it, so they are never given one that another thread could change."""
    return array.dtype.kind == "i"


class Tensors:
    """Named arrays, which `borrow` has checked, as a weft_tensors that is valid while this is referenced."""

    def __init__(self, arrays: Mapping[str, Array], types: Mapping[str, int], others: Sequence[C] = ()) -> None:
        self.arrays = dict(arrays)
        self._names = [to_c(name) for name in arrays]
        own = [
            {
                "name": c_name,
                "type": types[name],
                "rank": array.ndim,
                "shape": shape_of(array, types[name]),
                "data": address(array),
                "bytes": array.nbytes,
            }
            for c_name, (name, array) in zip(self._names, arrays.items(), strict=True)
        ]
        self.items = ffi.new("weft_tensor[]", [*own, *others])
        self.struct = ffi.new("weft_tensors *", (self.items, len(self.items)))[0]


def by_name(arrays: Mapping[str, Array] | None, what: str) -> Mapping[str, Array]:
    if arrays is None:
        return {}
    if not isinstance(arrays, Mapping):
        raise TypeError(f"{what} must be a dict of arrays by their names, not {type(arrays).__name__}")
    return arrays


def integers(values: Sequence[int] | Array) -> list[int]:
    if isinstance(values, str | bytes | bytearray):
        raise TypeError(f"expected integers, not {type(values).__name__}")
    return [operator.index(value) for value in values]


def quantize(values: Array, dtype: DType) -> Array:
    """A float32 array in any other type: as uint16 for "bf16", and as rows of bytes for a quantized one."""
    number, source = type_number(dtype), borrow(values, lib.WEFT_F32, "the array")
    result = empty(number, source.shape)
    call(lib.weft_quantize, number, address(source), address(result), source.size)
    return result


def dequantize(blocks: Array, dtype: DType) -> Array:
    """The float32 values of an array that is laid out as `quantize` gives it."""
    number = type_number(dtype)
    source = borrow(blocks, number, "the array")
    result = empty(lib.WEFT_F32, shape_of(source, number))
    call(lib.weft_dequantize, number, address(source), address(result), result.size)
    return result
