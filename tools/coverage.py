"""Reports the lines that a tree's tests ran: by library here, and by line in TREE/report/. Usage: coverage.py TREE"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A file belongs to the first part that has its folder.
PARTS = {
    "libweft-safetensors": ("src/format/safetensors/", "src/base/json/"),
    "libweft-remote": ("src/wire/", "src/worker/", "src/drivers/remote/"),
    "libweft-llm": ("src/llm/",),
    "libweft-mpi": ("src/mpi/",),
    "the ggml adapters": ("src/ggml/",),
    "the weft program": ("src/cli/",),
    "libweft": ("src/",),
}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    tree = Path(sys.argv[1]).resolve()
    report = tree / "report"
    report.mkdir(exist_ok=True)
    summary = report / "summary.json"
    # The kernels' counters are not atomic, so a count there may come out negative, which gcovr takes for an error.
    reading = ["--filter", "src/", "--gcov-ignore-parse-errors"]
    outputs = ["--json-summary", str(summary), "--html-details", str(report / "index.html")]
    done = subprocess.run(["gcovr", str(tree), *reading, *outputs], cwd=ROOT, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for file in json.loads(summary.read_text())["files"]:
        part = next(name for name, folders in PARTS.items() if file["filename"].startswith(folders))
        parts[part].update({key: count for key, count in file.items() if key.endswith(("_total", "_covered"))})
    for part, counts in parts.items():
        lines, branches = (counts[f"{kind}_covered"] / counts[f"{kind}_total"] for kind in ("line", "branch"))
        print(f"{part:20} {lines:6.1%} of {counts['line_total']:6,} lines, {branches:6.1%} of branches")
    print(f"Each line is shown in {report / 'index.html'}")


if __name__ == "__main__":
    main()
