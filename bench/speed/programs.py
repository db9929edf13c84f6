"""How each program is called for a case, at its best flags, and how its answer is read."""

import argparse
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from compare import BUILD, Finished, ProgramError, run

from speed.cases import Case, Row

WEFT, LLAMA_CPP, IK = "weft", "llama.cpp", "ik_llama.cpp"
TRIES = 3  # llama-batched-bench prints from a thread that it does not wait for, and so may lose its last line

# By "CASE/ROW"; the first pattern that matches counts. docs/performance.md tells how they were chosen.
BEST_FLAGS = {
    LLAMA_CPP: {
        "*-unpacked/*": "-fa on --repack 0",
        "*_K*/pp*": "-fa on --repack 0",  # its tiled kernels for K types take only the file's layout
        "*/pp*": "-fa on -ub 128",
        "*-depth/*": "-fa off -ub 128",
        "*": "-fa on",
    },
    IK: {
        "*-unpacked/*": "-rtr 0",
        "*-start/*": "-rtr 1",
        "*-depth/pp*": "-rtr -fa on -ub 128",  # llama-batched-bench spells them otherwise
        "*-depth/*": "-rtr -fa off -ub 128",
        "*-sequences/*": "-rtr -fa off",
        "*/pp*": "-rtr 1 -fa 1 -ub 128",
        "*": "-rtr 1 -fa 0",
    },
}

Figures = dict[str, dict[str, float]]  # by row: "speed", or "seconds" and "peak_bytes"; for weft also its work


def add_path_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weft", type=Path, default=BUILD / "weft", help="the program")
    parser.add_argument("--writer", type=Path, default=BUILD / "seeded-model", help="what writes seeded models")
    parser.add_argument("--folder", type=Path, default=BUILD / "models", help="where seeded models are kept")


def listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, dict.fromkeys(numbers))) or "0"


def lengths(rows: list[Row], touch: bool = False) -> list[str]:
    """With `touch`, a test of one token goes before each kind, in place of a warm-up as long as the prompt."""
    prompts = [row.prompt for row in rows if row.prompt]
    generations = [row.generation for row in rows if row.generation]
    first = [1] if touch else []
    return ["-p", listed(prompts and first + prompts), "-n", listed(generations and first + generations)]


def read_json(rows: list[Row], done: Finished) -> Figures:
    if rows[0].start:
        return {rows[0].name: {"seconds": done.seconds, "peak_bytes": done.peak_bytes}}
    items = {(item["n_prompt"], item["n_gen"], item.get("n_parallel", 1)): item for item in json.loads(done.output)}
    figures = {}
    for row in rows:
        item = items[row.prompt, row.generation, row.sequences]
        counted = {key: value for key, value in item.items() if key.startswith(("token_", "limit_"))}
        figures[row.name] = {"speed": item["avg_ts"], **counted}
    return figures


def read_batched_table(rows: list[Row], done: Finished) -> Figures | None:
    """The columns are PP, TG, B, N_KV, and then the seconds and the speed of the prompt and of the generation."""
    lines = [line.replace("|", " ").split() for line in (done.output + done.errors).splitlines() if line[:1] == "|"]
    table = {int(cells[2]): cells for cells in lines if cells[0].isdigit()}
    if any(row.sequences not in table for row in rows):
        return None
    return {row.name: {"speed": float(table[row.sequences][5 if row.prompt else 7])} for row in rows}


@dataclass
class Weft:
    path: Path
    threads: int

    def ask(self, *words: str) -> str:
        return run([str(self.path), *words]).output

    def bench(self, *words: str) -> Finished:
        return run([str(self.path), "bench", "-dev", "none", "-t", str(self.threads), "-r", "1", "-o", "json", *words])

    def ceilings(self) -> dict[str, Any]:
        return dict(json.loads(self.bench("--limits").output)[0])

    def measure(self, case: Case, model: Path, count_work: bool) -> Figures:
        figures: Figures = {}
        for depth in dict.fromkeys(row.depth for row in case.rows):
            rows = [row for row in case.rows if row.depth == depth]
            words = ["-m", str(model), "--no-warmup", *lengths(rows, touch=not rows[0].start), "-d", str(depth)]
            words += ["-npl", listed(row.sequences for row in rows)]
            words += ["--no-repack"] * (case.kind == "unpacked") + ["--limits"] * (count_work and not rows[0].start)
            figures |= read_json(rows, self.bench(*words))
        return figures


@dataclass
class Peer:
    name: str
    folder: Path  # of llama-bench and llama-batched-bench
    threads: int
    commits: set[str] = field(default_factory=set)  # as it has reported them

    def flags(self, case: Case, row: Row) -> str:
        table = BEST_FLAGS[self.name]
        return next(flags for pattern, flags in table.items() if fnmatchcase(f"{case.name}/{row.name}", pattern))

    def call(self, tool: str, *words: str) -> Finished:
        return run([str(self.folder / tool), "-t", str(self.threads), *words], in_scratch_folder=True)

    def measure_batched(self, rows: list[Row], words: list[str]) -> Figures:
        depth = max(row.prompt + row.depth for row in rows)
        generation, most = max(1, *(row.generation for row in rows)), max(row.sequences for row in rows)
        room = most * 256 * math.ceil((depth + generation) / 256)  # each sequence gets a multiple of 256
        words += ["-npp", str(depth), "-ntg", str(generation), "-npl", listed(row.sequences for row in rows)]
        for _ in range(TRIES):
            done = self.call("llama-batched-bench", *words, "-c", str(room))
            if figures := read_batched_table(rows, done):
                return figures
        raise ProgramError(f"llama-batched-bench of {self.name} left out a row:\n{done.output[-2000:]}")

    def measure_plain(self, rows: list[Row], words: list[str]) -> Figures:
        # Both warm a generation up with one token, and ik_llama.cpp a prompt too.
        touch = self.name == LLAMA_CPP and bool(rows[0].prompt) and not rows[0].start
        if touch or rows[0].start:
            words += ["--no-warmup"] if self.name == LLAMA_CPP else ["-w", "0"]
        done = self.call("llama-bench", *words, *lengths(rows, touch), "-r", "1", "-o", "json")
        self.commits.add(json.loads(done.output)[0].get("build_commit", "unknown"))
        return read_json(rows, done)

    def measure(self, case: Case, model: Path) -> Figures:
        """Rows with the same flags share a process."""
        measure_rows = self.measure_batched if case.kind in ("depth", "sequences") else self.measure_plain
        figures: Figures = {}
        for flags in dict.fromkeys(self.flags(case, row) for row in case.rows):
            rows = [row for row in case.rows if self.flags(case, row) == flags]
            figures |= measure_rows(rows, ["-m", str(model), *flags.split()])
        return figures
