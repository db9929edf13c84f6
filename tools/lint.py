"""Runs the linters on the whole tree, or on the files and folders given. Usage: lint.py [PATH...]"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Files that only a cross build compiles, with the flags that clang-tidy needs for them.
ARM_FLAGS = ["--target=aarch64-linux-gnu", "-march=armv8.2-a+dotprod+i8mm", "-std=c11", "-O2", "-Iinclude", "-Isrc"]
ARM_FILES = set(ROOT.glob("src/drivers/cpu/kernels/neon_*.c"))


def project_files() -> list[Path]:
    """Every file outside build trees and hidden folders."""
    folders = [path for path in ROOT.iterdir() if not path.name.startswith((".", "build"))]
    return sorted(file for path in folders for file in (path, *path.rglob("*")) if file.is_file())


def passes(command: list[str]) -> bool:
    """Runs a command, and shows what it said only if it fails."""
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if result.returncode != 0:
        print(result.stdout.decode(errors="replace"), end="", flush=True)
    return result.returncode == 0


def tidy_commands(files: list[Path]) -> list[list[str]]:
    """clang-tidy checks a file once for each way that the build compiles it, so every instruction set is seen."""
    return [
        ["clang-tidy", "--quiet", "--extra-arg=-Wno-unknown-warning-option", str(file)]
        + (["--", *ARM_FLAGS] if file in ARM_FILES else ["-p", "build"])
        for file in sorted(files, key=lambda file: -file.stat().st_size)
    ]


def all_are_built(files: list[Path]) -> bool:
    """A C file that no target compiles would escape the compiler's warnings and the tests."""
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    built = {Path(entry["file"]).resolve() for entry in entries} | ARM_FILES
    left_out = [file for file in files if file not in built]
    for file in left_out:
        print(f"{file.relative_to(ROOT)}: no target in build/ compiles it")
    return not left_out


def main() -> int:
    chosen = [Path(argument).resolve() for argument in sys.argv[1:]] or [ROOT]
    files = [file for file in project_files() if any(file.is_relative_to(path) for path in chosen)]
    if not files:
        sys.exit(f"no file of the project is in {' '.join(sys.argv[1:])}")
    sources = [file for file in files if file.suffix == ".c"]
    c = [str(file) for file in files if file.suffix in (".c", ".h", ".cc", ".cu", ".cuh")]
    python = [str(file) for file in files if file.suffix == ".py"]
    typed = [file for file in python if not Path(file).name.startswith("test_")]
    shell = [str(file) for file in (*files, ROOT / ".ci/run") if not file.suffix and file.read_bytes()[:2] == b"#!"]

    def on(targets: list[str], *command: str) -> list[list[str]]:
        return [[*command, *targets]] if targets else []

    checks = {
        "include direction": [[sys.executable, "tools/check_includes.py"]],
        "clang-format": on(c, "clang-format", "--dry-run", "--Werror"),
        "shellcheck": on(shell, "shellcheck"),
        "ruff": on(python, sys.executable, "-m", "ruff", "check"),
        "ruff format": on(python, sys.executable, "-m", "ruff", "format", "--diff"),
        "mypy": on(typed, sys.executable, "-m", "mypy"),
        "clang-tidy": tidy_commands(sources),
    }
    failed = [] if all_are_built(sources) else ["files left out of the build"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, commands in checks.items():
            results = list(pool.map(passes, commands))
            print(f"{name}: {'passed' if all(results) else 'FAILED'}", flush=True)
            if not all(results):
                failed.append(name)
    if failed:
        print(f"lint failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
