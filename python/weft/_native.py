"""Calls into the C libraries: their loading, errors, callbacks and strings. cffi releases the GIL for every call."""

import atexit
import functools
import importlib
import logging
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from ._errors import Error, Status, invalid

C: TypeAlias = Any  # a pointer, a struct, an array or a function of cffi's
StrPath: TypeAlias = str | os.PathLike[str]

# The build makes this module, and puts the libraries beside it: in an editable install, that is not beside this file.
_declarations: Any = importlib.import_module("._declarations", __package__)
_LIBRARIES = Path(_declarations.__file__).parent / "lib"
ffi = _declarations.ffi


def _open_library(name: str) -> C:
    file = _LIBRARIES / (f"lib{name}.0.dylib" if sys.platform == "darwin" else f"lib{name}.so.0")
    if not file.exists():
        raise Error(Status.UNSUPPORTED, f"weft was built without lib{name}: docs/python.md lists what that needs")
    # Its threads may outlast the interpreter's modules, so it is never unloaded.
    return ffi.dlopen(str(file), os.RTLD_NOW | os.RTLD_NODELETE)


lib = _open_library("weft")


@functools.cache
def llm() -> C:
    """libweft-llm, which brings libcurl and more with it, and so is loaded only for a model."""
    return _open_library("weft-llm")


class _Pending(threading.local):
    """An exception cannot cross C, so that of a callback waits here until the call that ran it has returned."""

    exception: BaseException | None = None


_pending = _Pending()


def callback(signature: str, function: Callable[..., object]) -> C:
    """A C function, valid while it is referenced. An exception, Ctrl-C included, makes it return zero."""

    def keep(_kind: object, exception: BaseException, _traceback: object) -> None:
        _pending.exception = _pending.exception or exception

    return ffi.callback(signature, function, onerror=keep)


def finish(failed: bool, error: C) -> None:
    """Raises what a callback raised, or else the call's own failure."""
    if _pending.exception:
        try:
            raise _pending.exception
        finally:
            _pending.exception = None
    if failed:
        raise Error(Status(error.code), from_c(error.message))


def call(function: C, *arguments: object) -> C:
    """Calls a function whose last parameter is an error, and which fails by a status or by NULL."""
    error = ffi.new("weft_error *")
    result = function(*arguments, error)
    finish(result != lib.WEFT_OK if isinstance(result, int) else not result, error)
    return result


def options(struct: str, **fields: object) -> C:
    """A struct that begins with its size. It does not keep alive what its fields point to."""
    return ffi.new(f"{struct} *", {"size": ffi.sizeof(struct), **fields})


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    return text.encode(errors="surrogateescape")


def to_c(name: str) -> C:
    """A C string, valid while it is referenced."""
    encoded = encode(name)
    if b"\0" in encoded:
        raise invalid(f"{name!r} has a NUL character, which no name or path may have")
    return ffi.new("char[]", encoded)


def from_c(name: C) -> str:
    return str(ffi.string(name), errors="surrogateescape")


def constant(enum: str, prefix: str, name: str) -> int:
    """The member of a C enum that is named `prefix` and then `name`."""
    members: dict[str, int] = {
        key.removeprefix(prefix).lower(): value
        for key, value in ffi.typeof(enum).relements.items()
        if not key.endswith("_COUNT")
    }
    if name not in members:
        raise invalid(f"{name!r} is not one of {', '.join(sorted(members))}")
    return members[name]


def _log(_user: C, level: int, message: C) -> None:
    levels = {lib.WEFT_LOG_DEBUG: logging.DEBUG, lib.WEFT_LOG_INFO: logging.INFO}
    logging.getLogger("weft").log(levels.get(level, logging.WARNING), "%s", from_c(message))


_log_callback = callback("weft_log_callback *", _log)
lib.weft_set_log(_log_callback, ffi.NULL)


@atexit.register
def _stop_logging(_still_referenced: C = _log_callback) -> None:
    lib.weft_set_log(ffi.NULL, ffi.NULL)
