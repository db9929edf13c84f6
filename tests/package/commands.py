"""Where the trees are, and how the tests of packaging run a command."""

import os
import re
import subprocess
import unittest
from collections.abc import Mapping
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WEFT_BUILD_DIR"]).resolve()
LIBRARIES = ["weft", "weft-safetensors", "weft-remote", "weft-llm"]

# What examples/graph.c prints.
GRAPH_OUTPUT = "14.5 1\n10.5 0\n"

needs_plain_build = unittest.skipIf(
    re.search(r"\nCMAKE_C_FLAGS:.*(-fsanitize|--coverage)", (BUILD / "CMakeCache.txt").read_text()),
    "a plain program cannot link instrumented libraries",
)


def run(*command: str | Path, text: str = "", environment: Mapping[str, str] | None = None) -> str:
    """Gives what the command prints when it reads `text`, and fails the test if the command does."""
    result = subprocess.run(command, input=text, env=environment, capture_output=True, errors="replace", check=False)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def global_symbols(file: Path) -> dict[str, str]:
    """What a shared or static library defines for others, each with its symbol version if it has one."""
    table = run("nm", "--defined-only", "--extern-only" if file.suffix == ".a" else "--dynamic", file)
    rows = [row for line in table.splitlines() if len(row := line.split()) == 3 and row[1] != "A"]
    return {name: version for name, _, version in (row[2].partition("@@") for row in rows)}
