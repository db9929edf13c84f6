"""Seeded graphs on both adapters against ggml 0.12.0's own CPU, which comes with llama.cpp: see random_graphs.c."""

import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
from ggml_libraries import BUILD, OURS, run, stock

GRAPHS = 2000 if os.environ.get("WEFT_TEST_LONG") else 150


class Graphs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        # One object serves both, so that they draw their numbers in one order.
        compiled = cls.folder / "graphs.o"
        run("cc", "-c", "-I", OURS.headers, Path(__file__).with_name("random_graphs.c"), "-o", compiled)
        for name, ggml in ("stock", stock()), ("ours", OURS):
            libraries = [ggml.libraries / f"libggml{part}.so.0" for part in ("", "-base", "-cpu")]
            run("cc", compiled, *libraries, f"-Wl,-rpath,{ggml.libraries}", "-o", cls.folder / name)
        cls.expected = cls.results("stock", "context", "CPU")

    @classmethod
    def results(cls, program, way, device, **environment):
        path = cls.folder / "results"
        run(cls.folder / program, way, device, GRAPHS, path, **{"WEFT_GGML_DEVICES": "cpu"} | environment)
        with path.open("rb") as file:
            return [np.fromfile(file, np.float32, np.fromfile(file, np.int64, 1)[0]) for _ in range(GRAPHS)]

    def compare(self, *arguments, **environment):
        pairs = zip(self.results(*arguments, **environment), self.expected, strict=True)
        differing = [seed for seed, pair in enumerate(pairs) if not np.allclose(*pair, rtol=1e-4, atol=1e-4)]
        self.assertFalse(differing, "these graphs differ")

    def test_the_drop_in_agrees_however_a_graph_gets_its_memory(self):
        for way in "context", "allocator", "reserved", "watched":
            with self.subTest(way):
                self.compare("ours", way, "CPU")

    def test_the_plugin_agrees_on_the_fragments_and_addresses_of_ggmls_scheduler(self):
        for way in "scheduler", "watched":
            with self.subTest(way):
                self.compare("stock", way, "weft-cpu", GGML_BACKEND_PATH=str(BUILD / "lib/libggml-weft.so"))

    def test_the_drop_in_agrees_with_the_leaves_on_opencl(self):
        if "opencl:0" not in run(BUILD / "weft", "devices"):
            self.skipTest("there is no OpenCL device")
        self.compare("ours", "reserved", "OpenCL0", WEFT_GGML_DEVICES="opencl", WEFT_OPENCL="separate_memory=1")
