"""Puts the package together from the checkout and the build tree's libraries, and imports it."""

import atexit
import ctypes
import mmap
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WEFT_BUILD_DIR"]).resolve()
MODELS = ROOT / "tests/reference/models"
FOLDER = Path(tempfile.mkdtemp())

atexit.register(shutil.rmtree, FOLDER)
shutil.copytree(ROOT / "python/weft", FOLDER / "weft")
(FOLDER / "weft/lib").symlink_to(BUILD / "lib")
subprocess.run(
    [sys.executable, ROOT / "python/declare.py", FOLDER / "weft/_declarations.py", "cc"],
    check=True,
    stdout=subprocess.DEVNULL,
)
sys.path.insert(0, str(FOLDER))

import weft as weft  # noqa: E402


def run_python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Another interpreter that finds the package, and is quick to show a use of freed memory."""
    environment = {**os.environ, "PYTHONPATH": str(FOLDER), "MALLOC_PERTURB_": "165", "PYTHONMALLOC": "malloc_debug"}
    command = [sys.executable, "-X", "faulthandler", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)


def fenced(array: npt.NDArray[Any], *, writeable: bool = True, reachable: int | None = None) -> npt.NDArray[Any]:
    """A copy of which only the first `reachable` bytes can be touched: by default all, but nothing after them."""
    reachable = array.nbytes if reachable is None else reachable
    fence = -(-reachable // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, fence + array.nbytes + (1 << 20)), np.uint8)
    copy = memory[fence - reachable :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    copy.flags.writeable = writeable
    protect = ctypes.CDLL(None).mprotect
    protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    assert protect(memory.ctypes.data + fence, memory.size - fence, 0) == 0
    assert writeable or protect(memory.ctypes.data, fence, mmap.PROT_READ) == 0
    return copy
