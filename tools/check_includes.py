"""Checks that each folder includes only what lies below it. Usage: check_includes.py [ROOT]"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC_API = "the public API"

# What each folder of src/ may include, besides itself, base, and whatever its entries may include.
ALLOWED: dict[str, list[str]] = {
    "base": [],
    "tensor": [],
    "graph": ["tensor"],
    "device": ["graph"],
    "group": ["device"],
    "mpi": ["group"],
    "plan": ["device"],
    "session": ["plan"],
    "drivers": ["group"],
    "wire": ["device"],
    "worker": [PUBLIC_API, "wire"],
    "format": ["tensor"],
    "archive": ["format", "session"],
    "quantize": ["format"],
    "llm": [PUBLIC_API],
    "ggml": [PUBLIC_API],
    "cli": [PUBLIC_API],
}

# The folder behind each public header. One that is not listed is only for folders that may use the whole public API.
IMPLEMENTED_IN = {
    "api.h": "base",
    "error.h": "base",
    "mapped.h": "base",
    "runtime.h": "base",
    "tensor.h": "tensor",
    "graph.h": "graph",
    "images.h": "graph",
    "ops.h": "graph",
    "segment.h": "graph",
    "structure.h": "graph",
    "device.h": "device",
    "driver.h": "device",
    "group.h": "group",
    "validate.h": "device",
    "ceilings.h": "drivers/cpu",
    "remote.h": "drivers/remote",
    "plan.h": "plan",
    "session.h": "session",
    "trace.h": "device",
    "gguf.h": "format",
    "archive.h": "archive",
    "quantize.h": "quantize",
    "npy.h": "format",
    "safetensors.h": "format",
}

STANDARD_HEADERS = {"float.h", "limits.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h"}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def reach(folder: str) -> set[str]:
    """Everything that `folder` may include."""
    entries = ALLOWED.get(folder.partition("/")[0], [])
    return {folder, "base"}.union(*map(reach, entries))


def folder_of(root: Path, file: Path) -> str:
    """The folder of src/ that holds `file`. Each driver counts as one: none includes another, but for gpu."""
    if not file.is_relative_to(root / "src"):
        return os.path.relpath(file.parent, root)
    parts = file.parent.relative_to(root / "src").parts
    return "/".join(parts[:2] if parts[:1] == ("drivers",) else parts[:1])


def includes(root: Path, file: Path) -> Iterator[tuple[int, str, Path | None]]:
    """The line, name and file of each include; the file is None for one from outside the project."""
    for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1):
        if match := INCLUDE.match(line):
            places = (folder / match[1] for folder in (file.parent, root / "include", root / "src"))
            yield number, match[1], next((place.resolve() for place in places if place.is_file()), None)


def refusal(root: Path, file: Path, name: str, target: Path | None) -> str | None:
    """Why `file` may not include `name`, or None if it may."""
    target_is_public = target is not None and target.is_relative_to(root / "include")
    if file.is_relative_to(root / "include"):
        allowed = target_is_public or (target is None and name in STANDARD_HEADERS)
        return None if allowed else "a public header may include only its like and standard C"
    if target is None:
        return None
    folder = folder_of(root, file)
    needed = IMPLEMENTED_IN.get(target.name, PUBLIC_API) if target_is_public else folder_of(root, target)
    if needed in reach(folder) or (target_is_public and PUBLIC_API in reach(folder)):
        return None
    # The list of built-in drivers lies beside their folders.
    if folder == "drivers" and needed.startswith("drivers/"):
        return None
    if folder.startswith("drivers/") and needed == "drivers/gpu":
        return None
    if folder == "drivers/remote" and needed == "wire":
        return None
    return f"{folder} may not include {needed}"


def problems(root: Path) -> Iterator[str]:
    for file in sorted([*root.glob("include/**/*"), *root.glob("src/**/*")]):
        if file.suffix not in (".c", ".h", ".inc", ".def"):
            continue
        place = file.relative_to(root)
        if place.parts[0] == "src" and place.parts[1] not in ALLOWED:
            yield f"{place}: its folder is not in the table of tools/check_includes.py"
            continue
        for number, name, target in includes(root, file):
            if reason := refusal(root, file, name, target):
                yield f"{place}:{number}: {name}: {reason}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    found = list(problems(root.resolve()))
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
