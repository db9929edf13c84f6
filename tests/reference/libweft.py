"""libweft's tensors and files through ctypes, for the tests that compare them with other packages."""

import contextlib
import ctypes as c
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

LIBRARIES = Path(os.environ["WEFT_BUILD_DIR"]) / "lib"
core = c.CDLL(str(LIBRARIES / "libweft.so"))
safetensors = c.CDLL(str(LIBRARIES / "libweft-safetensors.so"))


class Error(c.Structure):
    _fields_ = (("code", c.c_int), ("message", c.c_char * 1020))


class Tensor(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("type", c.c_int),
        ("rank", c.c_int),
        ("sizes", c.c_int64 * 6),
        ("data", c.c_void_p),
        ("bytes", c.c_size_t),
        ("mapped", c.c_bool),
        ("column_major", c.c_bool),
    )

    @classmethod
    def over(cls, array: NDArray[Any], type_number: int, shape: tuple[int, ...] | None = None) -> Self:
        """Borrows the array's memory."""
        shape = array.shape if shape is None else shape
        return cls(None, type_number, len(shape), shape, array.ctypes.data, array.nbytes)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.sizes[: self.rank])

    @property
    def content(self) -> bytes:
        return c.string_at(self.data, self.bytes)


class Tensors(c.Structure):
    _fields_ = (("items", c.POINTER(Tensor)), ("count", c.c_size_t))


class SaveOptions(c.Structure):
    _fields_ = (("size", c.c_size_t), ("weights", c.POINTER(Tensor)), ("weight_count", c.c_size_t))


class Dim(c.Structure):
    _fields_ = (("constant", c.c_int64), ("expression", c.c_uint32))


class Shape(c.Structure):
    _fields_ = (("rank", c.c_int), ("dims", Dim * 6))


class GraphValue(c.Structure):
    _fields_ = (("node", c.c_uint32), ("graph", c.c_uint32))


class String(c.Structure):
    _fields_ = (("text", c.POINTER(c.c_char)), ("length", c.c_size_t))


class Value(c.Structure):
    _fields_ = (("type", c.c_int), ("is_array", c.c_bool), ("count", c.c_size_t), ("items", c.c_void_p))


class Entry(c.Structure):
    _fields_ = (("key", c.c_char_p), ("value", Value))


class Metadata(c.Structure):
    _fields_ = (("items", c.POINTER(Entry)), ("count", c.c_size_t))


class GgufInfo(c.Structure):
    _fields_ = (
        ("path", c.c_char_p),
        ("version", c.c_uint32),
        ("alignment", c.c_uint32),
        ("data_offset", c.c_uint64),
        ("file_bytes", c.c_uint64),
        ("metadata", Metadata),
        ("tensors", Tensors),
    )


for constructor in (core.weft_gguf_open, core.weft_npy_open, safetensors.weft_safetensors_open):
    constructor.restype = c.c_void_p
core.weft_gguf_describe.restype = c.POINTER(GgufInfo)
core.weft_gguf_tensor_type_name.restype = c.c_char_p
core.weft_npy_tensor.restype = c.POINTER(Tensor)
safetensors.weft_safetensors_find.restype = c.POINTER(Tensor)


class WeftError(Exception):
    pass


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """Passes an error as the last argument, and raises it if it was filled in."""
    error = Error()
    result = function(*arguments, c.byref(error))
    if error.code:
        raise WeftError(error.message.decode(errors="replace"))
    return result


@contextlib.contextmanager
def opened(kind: str, path: Path) -> Iterator[c.c_void_p]:
    """The handle of a "gguf", "npy" or "safetensors" file."""
    library = safetensors if kind == "safetensors" else core
    handle = c.c_void_p(call(getattr(library, f"weft_{kind}_open"), os.fsencode(path)))
    try:
        yield handle
    finally:
        getattr(library, f"weft_{kind}_close")(handle)
