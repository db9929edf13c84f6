"""tools/check_abi.py passes what a release may add to the real interface, and names whatever would break a program."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, LIBRARIES, SOURCE, global_symbols, run

CHECK = [sys.executable, SOURCE / "tools/check_abi.py"]

# The interface gains these before its baseline is taken, so that the changes below need not follow the real headers.
SAMPLE = """
#include <weft/api.h>
#define WEFT_SAMPLE_NONE (-1)
typedef enum weft_colour { WEFT_RED = 0, WEFT_GREEN = 1, WEFT_COLOUR_COUNT } weft_colour;
typedef enum weft_unmentioned { WEFT_UP = 0, WEFT_DOWN = 1 } weft_unmentioned;
typedef struct weft_point { int32_t x; int32_t y; } weft_point;
typedef struct weft_roomy { int32_t used; uint64_t reserved[2]; } weft_roomy;
typedef union weft_either { uint64_t bits; float real; } weft_either;
typedef struct weft_this weft_this;
typedef struct weft_that weft_that;
typedef struct weft_sample_options {
    size_t size;
    const weft_point *origin;
    int32_t width; int32_t height;
    void (*callback)(int32_t code);
    bool last;
} weft_sample_options;
WEFT_API int32_t weft_sample(weft_this *handle, weft_colour colour, int64_t count, const weft_sample_options *options);
WEFT_API void weft_sample_free(weft_that *handle);
"""

APPEND = ("bool last;", "bool last; double more;")


@unittest.skipUnless(shutil.which("abidiff"), "abigail-tools is not installed")
class Abi(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.exports = {name: global_symbols(BUILD / f"lib/lib{name}.so") for name in LIBRARIES}
        cls.exports["weft"] |= {"weft_sample": "WEFT_0", "weft_sample_free": "WEFT_0"}
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.baseline = cls.folder / "baseline.xml"
        (cls.folder / "first/lib").mkdir(parents=True)
        shutil.copytree(SOURCE / "include", cls.folder / "first/include")
        (cls.folder / "first/include/weft/sample.h").write_text(SAMPLE)
        for name, exports in cls.exports.items():
            cls.make_library(cls.folder / "first", name, exports)
        run(*CHECK, "--update", *cls.arguments(cls.folder / "first"))

    @classmethod
    def arguments(cls, tree):
        return [tree, "--headers", tree / "include", "--baseline", cls.baseline]

    @staticmethod
    def make_library(tree, name, exports, major=0):
        nodes = {version: "".join(f"{n};" for n in exports if exports[n] == version) for version in exports.values()}
        (tree / "map").write_text("".join(f"{version} {{ {names} }};" for version, names in nodes.items()))
        flags = ["-shared", "-nostdlib", f"-Wl,-soname,lib{name}.so.{major},--version-script={tree}/map"]
        source = "".join(f".globl {function}\n{function}:\n" for function in exports)
        run("gcc", *flags, "-o", tree / f"lib/lib{name}.so", "-xassembler", "-", text=source)

    def check(self, *edits, add=None, remove=None, major=0):
        tree = Path(self.enterContext(tempfile.TemporaryDirectory()), "elsewhere")
        shutil.copytree(self.folder / "first", tree)
        header = SAMPLE
        for old, new in edits:
            self.assertIn(old, header)
            header = header.replace(old, new)
        (tree / "include/weft/sample.h").write_text(header)
        exports = {name: version for name, version in self.exports["weft"].items() if name != remove} | (add or {})
        self.make_library(tree, "weft", exports, major)
        result = subprocess.run([*CHECK, *self.arguments(tree)], capture_output=True, text=True, check=False)
        return result.returncode, result.stdout + result.stderr

    def assert_break(self, outcome, named):
        self.assertEqual(outcome[0], 1, outcome[1])
        self.assertIn("This breaks the interface", outcome[1])
        self.assertIn(named, outcome[1])

    def test_additions_pass(self):
        outcome = self.check(
            APPEND,
            ("WEFT_COLOUR_COUNT", "WEFT_BLUE = 2, WEFT_COLOUR_COUNT"),
            ("float real;", "float real; int16_t small;"),
            ("uint64_t reserved[2];", "double taken; uint64_t reserved[1];"),
            ("int64_t count", "int64_t renamed_parameter"),
            ("WEFT_API void", "struct weft_new { char c; }; WEFT_API void weft_new(struct weft_new *n); WEFT_API void"),
            add={"weft_new": "WEFT_0"},
        )
        self.assertEqual(outcome, (0, ""))

    def test_private_functions_come_and_go(self):
        self.assertIn("PRIVATE", self.exports["weft"]["weft_find_mapping"])
        self.assertEqual(self.check(remove="weft_find_mapping", add={"weft_inner": "WEFT_PRIVATE_9"}), (0, ""))

    def test_a_function_that_the_library_lost_is_a_break(self):
        self.assert_break(self.check(remove="weft_run"), "weft_run")

    def test_a_new_soname_is_a_break(self):
        self.assert_break(self.check(major=1), "libweft.so.0")

    def test_an_export_that_no_header_declares_is_refused(self):
        status, words = self.check(add={"weft_inner": "WEFT_0"})
        self.assertEqual(status, 1)
        self.assertRegex(words, "^exported, but .*: weft_inner")

    def test_changed_declarations_are_breaks_even_beside_an_addition(self):
        for old, new, named in [
            ("int64_t count", "int32_t count", "weft_sample"),
            ("int64_t count", "int64_t count, int extra", "weft_sample"),
            ("weft_this *handle", "weft_that *handle", "weft_that"),
            ("int32_t weft_sample", "float weft_sample", "return type"),
            ("int32_t width; int32_t height;", "int32_t height; int32_t width;", "width"),
            ("size_t size;", "size_t size; void *early;", "early"),
            ("int32_t width", "float width", "width"),
            ("int32_t width", "int32_t breadth", "breadth"),
            ("int32_t code", "int64_t code", "callback"),
            ("bool last;", "bool last; bool hidden;", "hidden lies in what was padding"),
            ("int32_t y;", "int32_t y; int32_t z;", "weft_point"),
            ("float real;", "float real; char large[9];", "weft_either"),
            ("uint64_t reserved[2];", "double taken; uint64_t reserved[2];", "weft_roomy"),
            ("WEFT_GREEN = 1", "WEFT_BLUE = 1, WEFT_GREEN = 2", "WEFT_GREEN"),
            ("WEFT_GREEN = 1,", "", "WEFT_GREEN"),
            ("WEFT_DOWN = 1", "WEFT_DOWN = 2", "WEFT_DOWN"),
            ("(-1)", "(-2)", "WEFT_SAMPLE_NONE"),
        ]:
            with self.subTest(old=old, new=new):
                self.assert_break(self.check(APPEND, (old, new)), named)

    def test_the_baseline_holds_no_path_and_nothing_private(self):
        self.assertEqual(re.findall(r'"[^"<>]*/[^"<>]*"|PRIVATE|weft_find_mapping', self.baseline.read_text()), [])
