"""Reports the lines that a tree's tests ran: by library here, and by line in TREE/report/. Usage: coverage.py TREE"""

import json
import subprocess
import sys
from collections import Counter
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
    outputs = ["--html-details", report / "index.html", "--txt", report / "missed.txt"]
    subprocess.run(
        ["gcovr", tree, "--filter", "src/", "--json-summary", report / "summary.json", *outputs], cwd=ROOT, check=True
    )
    lines: Counter[str] = Counter()
    run: Counter[str] = Counter()
    for file in json.loads((report / "summary.json").read_text())["files"]:
        part = next(name for name, folders in PARTS.items() if file["filename"].startswith(folders))
        lines[part] += file["line_total"]
        run[part] += file["line_covered"]
    for part, count in lines.most_common():
        print(f"{part:20} {run[part] / count:6.1%} of {count:6,} lines")
    print(f"Each line is shown in {report / 'index.html'}")


if __name__ == "__main__":
    main()
