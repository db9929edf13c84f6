"""Seeded graphs on both adapters against ggml 0.12.0's own CPU: see scheduler/fixtures/random_graphs.c."""

import os
import tempfile
import unittest

import numpy as np
from ggml_libraries import BUILD, run, stock

GRAPHS = 2000 if os.environ.get("WEFT_TEST_LONG") else 150


class Graphs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stock = " ".join(str(stock().libraries / f"libggml{part}.so.0") for part in ("", "-base", "-cpu"))
        cls.expected = cls.results("context", "CPU", LD_PRELOAD=cls.stock)

    @staticmethod
    def results(way, device, **environment):
        program = BUILD / "tests" / "random-graphs"
        with tempfile.NamedTemporaryFile() as file:
            run(program, way, device, GRAPHS, file.name, **{"WEFT_GGML_DEVICES": "cpu"} | environment)
            return [np.fromfile(file, np.float32, np.fromfile(file, np.int64, 1)[0]) for _ in range(GRAPHS)]

    def compare(self, *arguments, **environment):
        pairs = zip(self.results(*arguments, **environment), self.expected, strict=True)
        differing = [seed for seed, pair in enumerate(pairs) if not np.allclose(*pair, rtol=1e-4, atol=1e-4)]
        self.assertFalse(differing, "these graphs differ")

    def test_the_drop_in_agrees_however_a_graph_gets_its_memory(self):
        for way in "context", "allocator", "reserved", "watched":
            with self.subTest(way):
                self.compare(way, "CPU")

    def test_the_plugin_agrees_on_the_fragments_and_addresses_of_ggmls_scheduler(self):
        plugin = str(BUILD / "lib/libggml-weft.so")
        for way in "scheduler", "watched":
            with self.subTest(way):
                self.compare(way, "weft-cpu", LD_PRELOAD=self.stock, GGML_BACKEND_PATH=plugin)

    def test_the_drop_in_agrees_with_the_leaves_on_opencl(self):
        if "opencl:0" not in run(BUILD / "weft", "devices"):
            self.skipTest("there is no OpenCL device")
        self.compare("reserved", "OpenCL0", WEFT_GGML_DEVICES="opencl", WEFT_OPENCL="separate_memory=1")
