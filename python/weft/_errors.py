"""The exception that weft raises."""

import enum


class Status(enum.IntEnum):
    """The kinds of failure, as in weft/error.h."""

    INVALID = 1
    NO_MEMORY = 2
    NOT_FOUND = 3
    CORRUPT = 4
    UNSUPPORTED = 5
    IO = 6
    DENIED = 7
    CANCELLED = 8
    DEVICE_LOST = 9


class Error(Exception):
    """A failure in weft. An argument of the wrong Python type raises TypeError instead."""

    __module__ = "weft"  # for tracebacks and pickles

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message


def invalid(message: str) -> Error:
    return Error(Status.INVALID, message)
