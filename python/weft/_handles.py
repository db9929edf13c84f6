"""The lives of C objects. Nothing frees one directly: it goes when no Python object, and no call, refers to it."""

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

from ._errors import invalid
from ._native import C, ffi, finish

Contents = TypeVar("Contents")


def _release(free: Callable[[C], None], pointer: C, process: int, _borrowed: object) -> None:
    if os.getpid() == process:  # After a fork, freeing would wait for threads that the child lacks.
        free(pointer)


class Handle:
    """Owns what a C constructor makes. What it borrows is released only after it, even if both are in one cycle."""

    def __init__(self, make: C, *arguments: object, free: Callable[[C], None], borrows: object = None) -> None:
        error = ffi.new("weft_error *")
        self._pointer = make(*arguments, error)
        if self._pointer:
            self._finalizer = weakref.finalize(self, _release, free, self._pointer, os.getpid(), borrows)
            self._finalizer.atexit = False  # A daemon thread may still be using it.
        finish(not self._pointer, error)

    @property
    def pointer(self) -> C:
        """Valid while the handle is referenced."""
        if not self._finalizer.alive:  # A __del__ can reach what the collector has finalized.
            raise invalid("the object has been collected")
        return self._pointer


class Guarded(Generic[Contents]):
    """Lends its contents to one call at a time, until it is closed."""

    def __init__(self, noun: str, contents: Contents, *, survives_fork: bool = False) -> None:
        self._noun = noun
        self._contents: Contents | None = contents
        self._process = None if survives_fork else os.getpid()
        self._lock = threading.RLock()

    @property
    def contents(self) -> Contents:
        """Outside a turn, they are only for what C allows from any thread."""
        contents = self._contents
        if contents is None:
            raise invalid(f"the {self._noun} is closed")
        self._check_process()
        return contents

    def _check_process(self) -> None:
        if self._process not in (None, os.getpid()):
            raise invalid(f"the {self._noun} was made before a fork, so this process must make its own")

    def turn(self) -> AbstractContextManager[object]:
        """The lock itself, since Ctrl-C could stop a context manager that is written in Python from releasing it."""
        self._check_process()  # A lock that was held at a fork is never released.
        if self._lock._is_owned():  # type: ignore[attr-defined]
            raise invalid(f"the {self._noun} cannot be used by a callback or a handler that interrupted its use")
        return self._lock

    def close(self) -> None:
        self._contents = None
