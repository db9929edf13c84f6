"""Odd names of values, labels, symbols and devices, in all that `weft` prints of a graph, a plan or a run.

Python reads the JSON and Graphviz the DOT. What is meant for a terminal must be UTF-8 that commands nothing.
"""

import ctypes as c
import json
import os
import shutil
import subprocess
import tempfile
import unicodedata
import unittest
from pathlib import Path

from libweft import Dim, GraphValue, SaveOptions, Shape, Tensor, call, core

BUILD = Path(os.environ["WEFT_BUILD_DIR"])
MODEL = Path(__file__).parent / "models/gpt2"
DEVICE = 'odd:"\\N<&>{}'
DESCRIPTION = 'a"b\\c\nd\x1b[2Je\x9bf\u202eg\ufffd\u202c'

# Each name, and how a person should see it.
NAMES = {
    b'a"];x[label="b': r"a\"];x[label=\"b",
    b"a\\N\\l\\": r"a\\N\\l\\",
    b"a<b>&lt;{|}": "a<b>&lt;{|}",
    b"a\nb\r\tc": r"a\nb\r\tc",
    b"a\x1b[2J\x07\x7f": r"a\u001b[2J\u0007\u007f",
    "a\x9b2J\x85".encode(): r"a\u009b2J\u0085",
    "a\u202eb\u2066c\u2028".encode(): r"a\u202eb\u2066c\u2028",
    b"a\xff\x9b\xc0\xaf\xed\xa0\x80": r"a\xFF\x9B\xC0\xAF\xED\xA0\x80",
    b"a%s%n": "a%s%n",
    "größe 形 🧵".encode(): "größe 形 🧵",
}
ROLES = ("in", "weight", "state", "label", "out")

core.weft_graph_new.restype = c.c_void_p
core.weft_symbol.restype = Dim
for builder in ("input", "weight", "state", "label", "mul", "add"):
    getattr(core, f"weft_{builder}").restype = GraphValue


def save(path, name, input_name):
    """out = in * weight + state, where each name is its role and then `name`."""
    graph = c.c_void_p(core.weft_graph_new())
    rows = core.weft_symbol(graph, b"rows " + name, c.c_int64(1), c.c_int64(4))
    x = core.weft_input(graph, input_name, 0, Shape(1, (rows,)))
    weight = core.weft_weight(graph, b"weight " + name, 0, Shape(1, (Dim(1),)))
    state = core.weft_state(graph, b"state " + name, 0, Shape(1, (Dim(1),)))
    product = core.weft_label(graph, b"label " + name, core.weft_mul(graph, x, weight))
    core.weft_output(graph, b"out " + name, core.weft_add(graph, product, state))
    three = c.c_float(3)
    tensor = Tensor(b"weight " + name, 0, 1, (1,), c.addressof(three), 4)
    options = SaveOptions(c.sizeof(SaveOptions), c.pointer(tensor), 1)
    call(core.weft_archive_save, bytes(path), graph, c.byref(options))
    core.weft_graph_free(graph)


def strings_in(value):
    if isinstance(value, str):
        return {value}
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return set().union(*map(strings_in, inner))


class Names(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def harmless(self, printed):
        text = printed.decode()
        for character in set(text) - {"\n"}:
            self.assertNotIn(unicodedata.category(character), ("Cc", "Cf", "Zl", "Zp"), ascii(text))
        return text

    def weft(self, *words, status=0):
        """Gives stdout and stderr."""
        variables = os.environ | {"WEFT_PLUGIN_PATH": str(BUILD / "tests/registry/fixtures/libdisguise-plugin.so")}
        done = subprocess.run(
            [BUILD / "weft", *words], cwd=self.folder, env=variables, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return self.harmless(done.stdout), self.harmless(done.stderr)

    def graphs(self, input_name=None):
        for name, shown in NAMES.items():
            save(self.folder / "odd.weft", name, input_name or b"in " + name)
            yield name, shown

    def test_the_listing_shows_each_name_on_one_line(self):
        lengths = set()
        for _, shown in self.graphs():
            listing, _ = self.weft("inspect", "odd.weft")
            for role in ("rows", "in", "state", "out"):
                self.assertIn(f"{role} {shown} ", listing)
            self.assertIn(f"[rows {shown}]\n", listing)
            lengths.add(listing.count("\n"))
        self.assertEqual(len(lengths), 1)

    def test_graphviz_draws_each_name_as_text(self):
        if not shutil.which("dot"):
            self.skipTest("Graphviz is not installed")
        for _, shown in self.graphs():
            source, _ = self.weft("inspect", "odd.weft", "--dot")
            done = subprocess.run(["dot", "-Tjson"], input=source.encode(), capture_output=True, check=True)
            drawing = json.loads(done.stdout)
            self.assertEqual((len(drawing["objects"]), len(drawing["edges"])), (4, 3))
            lines = [step["text"] for box in drawing["objects"] for step in box["_ldraw_"] if step["op"] == "T"]
            shown = shown.replace('\\"', '"').replace("\\\\", "\\")  # a box needs no quoting
            for role in ROLES:
                start, shape = (f"{role} ", "1") if role in ("weight", "state") else ("", f"rows {shown}")
                self.assertIn(f"{start}{role} {shown}: F32 [{shape}]", lines)

    def test_a_run_its_profile_and_its_trace(self):
        for name, shown in self.graphs(b"x"):
            words = ("eval", "odd.weft", "--input", "x=1,2", "-r", "1", "-dev", DEVICE)
            results, profile = self.weft(*words, "--profile", "--trace", "odd.json")
            self.assertIn(f"rows {shown}=2", results)
            self.assertIn(f"out {shown}: F32 [2]\n  first: 3 6\n", results)
            self.assertIn("odd:", profile)
            found = strings_in(json.loads(self.harmless((self.folder / "odd.json").read_bytes())))
            text = name.decode(errors="replace")
            self.assertLessEqual({DEVICE, f"weight {text}", f"state {text}", f"out {text}"}, found)

    def test_a_comparison(self):
        for _, shown in self.graphs(b"x"):
            report, _ = self.weft("eval", "odd.weft", "--input", "x=1,2", "-dev", "cpu", "--compare", DEVICE)
            self.assertIn(f"out {shown}", report)

    def test_a_refusal_is_one_line(self):
        for _ in self.graphs():
            for words in ((), ("--input", "absent=1")):
                _, message = self.weft("eval", "odd.weft", "-dev", "cpu", *words, status=1)
                self.assertEqual(message.count("\n"), 1)
                self.assertRegex(message, "in [ag]")

    def test_devices_and_plans(self):
        self.assertIn(r"a\"b\\c\nd\u001b[2Je\u009bf\u202eg\xFF", self.weft("devices")[0])
        self.assertLessEqual({DEVICE, DESCRIPTION}, strings_in(json.loads(self.weft("devices", "--json")[0])))
        words = ("plan", "-m", MODEL, "-dev", DEVICE, "-ngl", "1", "-v")
        self.assertIn("odd:", self.weft(*words)[0])
        plan = json.loads(self.weft(*words, "--json")[0])
        for part in ("devices", "layers", "weights", "runs"):
            self.assertIn(DEVICE, strings_in(plan[part]))
