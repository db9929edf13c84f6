"""Times `weft bench` beside llama-bench programs on seeded models, and prints medians, ratios and peak memory.

The programs take turns, so that a machine's slow spells fall on all of them alike.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

BUILD = Path(__file__).resolve().parent.parent / "build"


class ProgramError(Exception):
    pass


@dataclass
class Finished:
    output: str
    errors: str
    seconds: float
    peak_bytes: int


@dataclass
class Measurements:
    """Of one program on one model."""

    speeds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    peak_bytes: int = 0


def test_name(result: dict[str, float]) -> str:
    name = f"pp{result['n_prompt']}" if result["n_prompt"] else f"tg{result['n_gen']}"
    return f"{name} @ d{result['n_depth']}" if result.get("n_depth") else name


def run(command: list[str], in_scratch_folder: bool = False) -> Finished:
    """A scratch folder takes the log files that some programs leave where they run."""
    with (
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        tempfile.TemporaryDirectory() as folder,
    ):
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, cwd=folder if in_scratch_folder else None)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        printed, logged = (file.read().decode(errors="replace") for file in (output, errors))
    if process.returncode:
        raise ProgramError(f"{shlex.join(command)} failed:\n{logged[-2000:]}")
    return Finished(printed, logged, seconds, usage.ru_maxrss * 1024)


def read_into_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def measure(command: list[str], into: Measurements) -> None:
    done = run(command)
    for result in json.loads(done.output):
        into.speeds[test_name(result)].append(result["avg_ts"])
    into.peak_bytes = max(into.peak_bytes, done.peak_bytes)


def print_table(model: Path, results: dict[str, Measurements]) -> None:
    ours = results["weft"]
    print(f"\n{model.name}, {model.stat().st_size / 1e6:.0f} MB\n")
    print("| program | test | median tokens/s | least | most | weft / program | peak resident MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for test, our_speeds in ours.speeds.items():
        for name, result in results.items():
            speeds = result.speeds[test]
            print(
                f"| {name} | {test} | {median(speeds):.1f} | {min(speeds):.1f} | {max(speeds):.1f} "
                f"| {median(our_speeds) / median(speeds):.2f} | {result.peak_bytes / 1e6:.0f} |",
                flush=True,
            )


def seeded_model(writer: Path, folder: Path, shape: str, mix: str) -> Path:
    path = folder / f"seeded-{shape}-{mix}.gguf"
    if not path.exists():
        print(f"writing {path}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        if status := subprocess.call([writer, path, "--shape", shape, "--type", mix]):
            sys.exit(status)
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("others", nargs="*", metavar="'[NAME=]LLAMA_BENCH [FLAGS]'", help="programs to compare with")
    parser.add_argument("--weft", default=shlex.join([str(BUILD / "weft"), "bench"]), help="weft's command")
    parser.add_argument("--writer", type=Path, default=BUILD / "seeded-model", help="what writes seeded models")
    parser.add_argument("--shape", default="1.1B", help="of the seeded models")
    parser.add_argument("--types", default="Q4_0,Q4_K_M,Q8_0", help="likewise")
    parser.add_argument("--folder", type=Path, default=BUILD / "models", help="where seeded models are kept")
    parser.add_argument("-m", "--model", type=Path, action="append", help="a GGUF to time instead; may be repeated")
    parser.add_argument("-p", default="512", help="prompt lengths")
    parser.add_argument("-n", default="128", help="generation lengths")
    parser.add_argument("-d", default="0", help="depths")
    parser.add_argument("-t", type=int, default=2, help="threads")
    parser.add_argument("-r", type=int, default=1, help="repetitions in each turn")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each program")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    programs = {"weft": shlex.split(arguments.weft)}
    for other in arguments.others:
        name, equals, command = other.partition("=")
        if not equals or " " in name or "/" in name:
            name = command = other
        if name in programs:
            sys.exit(f"two programs are named {name}")
        programs[name] = shlex.split(command)

    flags = ["-p", arguments.p, "-n", arguments.n, "-t", str(arguments.t), "-r", str(arguments.r), "-o", "json"]
    if arguments.d != "0":
        flags += ["-d", arguments.d]  # only then, since older programs lack it
    models = arguments.model or [
        seeded_model(arguments.writer, arguments.folder, arguments.shape, mix) for mix in arguments.types.split(",")
    ]
    for model in models:
        results = {name: Measurements() for name in programs}
        for turn in range(arguments.rounds):
            for name in reversed(programs) if turn % 2 else programs:
                measure([*programs[name], "-m", str(model), *flags], results[name])
        print_table(model, results)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ProgramError) as failure:
        sys.exit(str(failure))
