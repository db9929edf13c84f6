"""The checks on includes and on linked libraries accept what is allowed and name what is not."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"

HEADERS = [
    "include/weft/tensor.h",
    "include/weft/session.h",
    "include/weft/weft.h",
    "src/base/error.h",
    "src/tensor/types.h",
    "src/graph/node.h",
    "src/plan/plan.h",
    "src/drivers/cpu/kernels/dot.h",
    "src/llm/text/merge.h",
]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Includes(unittest.TestCase):
    def check(self, file, name):
        with tempfile.TemporaryDirectory() as root:
            for path, text in [*((header, "") for header in HEADERS), (file, f"\n#  include {name}\n")]:
                Path(root, path).parent.mkdir(parents=True, exist_ok=True)
                Path(root, path).write_text(text)
            return run(sys.executable, TOOLS / "check_includes.py", root)

    def test_includes_that_point_down_pass(self):
        for file, name in [
            ("src/session/run.c", '"tensor/types.h"'),
            ("src/drivers/cpu/run.c", '"kernels/dot.h"'),
            ("src/llm/model/load.c", '"llm/text/merge.h"'),
            ("src/cli/run.c", "<weft/weft.h>"),
            ("src/cli/run.c", '"base/error.h"'),
            ("src/format/npy.c", "<weft/tensor.h>"),
            ("include/weft/npy.h", "<stdint.h>"),
        ]:
            with self.subTest(file=file, name=name):
                result = self.check(file, name)
                self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""))

    def test_other_includes_are_named_with_their_line(self):
        for file, name, reason in [
            ("src/base/log.c", '"tensor/types.h"', "base may not include tensor"),
            ("src/graph/build.c", '"../plan/plan.h"', "graph may not include plan"),
            ("src/graph/build.h", "<plan/plan.h>", "graph may not include plan"),
            ("src/graph/build.c", "<weft/session.h>", "graph may not include session"),
            ("src/plan/place.c", "<weft/weft.h>", "plan may not include the public API"),
            ("src/format/npy.c", '"graph/node.h"', "format may not include graph"),
            ("src/llm/model/load.c", '"tensor/types.h"', "llm may not include tensor"),
            ("src/cli/run.c", '"llm/text/merge.h"', "cli may not include llm"),
            ("src/drivers/null/run.c", '"drivers/cpu/kernels/dot.h"', "drivers/null may not include drivers/cpu"),
            ("include/weft/npy.h", '"base/error.h"', "a public header"),
            ("include/weft/npy.h", "<jansson.h>", "a public header"),
        ]:
            with self.subTest(file=file, name=name):
                result = self.check(file, name)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{file}:2: {name[1:-1]}: {reason}", result.stdout)

    def test_a_new_folder_must_join_the_table(self):
        result = self.check("src/extras/thing.c", "<stdio.h>")
        self.assertEqual(result.returncode, 1)
        self.assertIn("not in the table", result.stdout)


class Links(unittest.TestCase):
    def check(self, *libraries):
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "libempty.so")
            command = ["cc", "-shared", "-xc", "/dev/null", "-Wl,--no-as-needed", *libraries, "-o", library]
            subprocess.run(command, check=True)
            return run(TOOLS / "check-links", library)

    def test_the_c_library_passes(self):
        self.assertEqual(self.check("-lm").returncode, 0)

    def test_another_library_is_named(self):
        result = self.check("-lm", "-lcmocka")
        self.assertEqual(result.returncode, 1)
        self.assertIn("needs libcmocka.so", result.stderr)

    def test_a_missing_file_fails(self):
        self.assertNotEqual(run(TOOLS / "check-links", TOOLS / "libabsent.so").returncode, 0)
