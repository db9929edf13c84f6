"""Notices that a mapped file was written over, before reading it could end the process with SIGBUS."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from ._errors import Error, Status
from ._native import C, ffi, from_c, lib, llm, to_c


class MappedFiles:
    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._seen = {path.absolute(): path.stat() for path in paths}

    def check(self) -> None:
        """A file that was removed, or replaced by a rename, stays mapped as it was."""
        for path, seen in self._seen.items():
            with contextlib.suppress(OSError):
                now = path.stat()
                if os.path.samestat(now, seen) and (now.st_size, now.st_mtime_ns) != (seen.st_size, seen.st_mtime_ns):
                    raise Error(Status.IO, f"{str(path)!r} was changed while it was in use, and must be loaded again")


def files_of_archive(archive: C) -> MappedFiles:
    info = lib.weft_archive_describe(archive)
    return MappedFiles(Path(from_c(lib.weft_gguf_describe(file).path)) for file in (info.file, info.external) if file)


def files_of_model(model: C) -> MappedFiles:
    """A model does not list its files, but tells of each whether it is one. Shards lie beside the first."""
    path = Path(from_c(llm().weft_model_describe(model).path))
    near = path.glob("*.safetensors") if path.is_dir() else [path, *path.parent.glob("*.gguf")]
    is_read = llm().weft_model_check_output
    return MappedFiles(file for file in near if is_read(model, to_c(str(file)), ffi.NULL) == lib.WEFT_INVALID)
