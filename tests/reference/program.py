"""The weft program of the tree under test, and the models that it is tried on."""

import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WEFT = Path(os.environ["WEFT_BUILD_DIR"]) / "weft"
DATA = Path(__file__).resolve().parent / "models"
F32_CACHE = ["-ctk", "f32", "-ctv", "f32"]


def run(*words: str | bytes | Path) -> bytes:
    """What a program printed; it must succeed."""
    done = subprocess.run(words, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-2000:]
    return done.stdout


def weft(*words: str | bytes | Path) -> bytes:
    return run(WEFT, *words)


def logits_of(model: str | Path, tokens: Iterable[int], flags: str = "-dev none") -> NDArray[Any]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "logits.npy"
        weft("logits", "-m", model, "--tokens", ",".join(map(str, tokens)), "-o", output, *F32_CACHE, *flags.split())
        logits: NDArray[Any] = np.load(output)
        return logits


def require_model(test: unittest.TestCase, model: str) -> None:
    fetched = subprocess.run([WEFT, "inspect", model], capture_output=True, text=True)
    if fetched.returncode == 1 and fetched.stderr.splitlines()[-1].startswith(f"weft: {model}"):
        test.skipTest(f"the hub does not serve it here: {fetched.stderr.strip()}")
