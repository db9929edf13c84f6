"""`weft eval` against numpy: the arrays that it reads, those that it writes, and its summaries."""

import ctypes as c
import itertools
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from libweft import Dim, GraphValue, Shape, call, core
from program import WEFT

TYPES = {"f4": 0, "f2": 1, "q8_0": 8, "i4": 26, "i8": 27, "bf16": 30}


core.weft_graph_new.restype = c.c_void_p
core.weft_symbol.restype = Dim
core.weft_input.restype = core.weft_softmax.restype = core.weft_matmul.restype = GraphValue


class Eval(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(7)

    def save(self, inputs, compute=lambda graph, x: x):
        """Inputs are (type, shape) by name. An axis is a number or a symbol's name."""
        graph = c.c_void_p(core.weft_graph_new())
        names = dict.fromkeys(size for _, shape in inputs.values() for size in shape if isinstance(size, str))
        symbols = {name: core.weft_symbol(graph, name.encode(), c.c_int64(0), c.c_int64(1000)) for name in names}
        values = []
        for name, (kind, shape) in inputs.items():
            dims = tuple(symbols[size] if size in symbols else Dim(size) for size in shape)
            values.append(core.weft_input(graph, name.encode(), TYPES[kind], Shape(len(shape), dims)))
        core.weft_output(graph, b"y", compute(graph, *values))
        call(core.weft_archive_save, bytes(self.folder / "graph.weft"), graph, None)
        core.weft_graph_free(graph)

    def start(self, **inputs):
        words = [WEFT, "eval", "graph.weft", "-dev", "cpu", "-r", "1", "--output", "y=y.npy"]
        for name, given in inputs.items():
            if not isinstance(given, str):
                np.save(self.folder / f"{name} 1.npy", given)
            words += ["--input", f"{name}={given}" if isinstance(given, str) else f"{name}={name} 1.npy"]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True)

    def result(self, **inputs):
        self.done = self.start(**inputs)
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        return np.load(self.folder / "y.npy")

    def test_every_dtype_order_and_byte_order(self):
        numbers = self.random.integers(0, 128, (2, 3, 4))
        dtypes = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
        for kind in ("f4", "f2", "i4", "i8"):
            self.save({"x": (kind, ["a", 3, "b"])})
            for dtype, (byte_order, order) in itertools.product(dtypes, ["<C", ">F"]):
                with self.subTest(kind=kind, dtype=byte_order + dtype, order=order):
                    array = numbers.astype(byte_order + dtype, order=order)
                    np.testing.assert_array_equal(self.result(x=array), array.astype(kind), strict=True)

    def test_floats_round_as_in_numpy_and_integers_stay_exact(self):
        reals = np.append(self.random.normal(size=300).astype("f4") * 1000, [np.inf, np.nan, 65519, 1e-9]).astype("f4")
        self.save({"x": ("f2", ["n"])})
        np.testing.assert_array_equal(self.result(x=reals), reals.astype("f2"), strict=True)
        large = np.array([2**63 - 1, -(2**63), 2**53 + 1])
        self.save({"x": ("i8", ["n"])})
        np.testing.assert_array_equal(self.result(x=",".join(map(str, large))), large, strict=True)
        self.assertIn(f"sum: {2**53}\n  argmax: 0\n  maximum: {2**63 - 1}\n", self.done.stdout)

    def test_types_that_numpy_lacks_match_the_gguf_package(self):
        array = self.random.normal(size=(5, 96)).astype("f4")
        for kind in ("bf16", "q8_0"):
            self.save({"x": (kind, ["n", 96])})
            stored = gguf.GGMLQuantizationType(TYPES[kind])
            np.testing.assert_array_equal(self.result(x=array), gguf.dequantize(gguf.quantize(array, stored), stored))

    def test_scalars_empty_arrays_and_printed_arrays(self):
        self.save({"x": ("f4", [])})
        for given in (np.float64(2.5), "2.5"):
            np.testing.assert_array_equal(self.result(x=given), np.float32(2.5), strict=True)
        self.save({"x": ("f4", ["a", 3, "b"])})
        self.assertEqual(self.result(x=np.zeros((0, 3, 2))).shape, (0, 3, 2))
        array = np.arange(-6, 6, dtype="f4").reshape(2, 3, 2) / 4
        for text in (str(array), str(array.tolist())):
            np.testing.assert_array_equal(self.result(x=text), array, strict=True)
        self.assertIn("use brackets", self.start(x="1,2,3,4,5,6").stderr)

    def test_what_does_not_fit_is_refused_and_nothing_is_written(self):
        cases = [
            ("i4", "i8", 2**31),
            ("i4", "i8", -(2**31) - 1),
            ("i4", "u4", 2**32 - 1),
            ("i8", "u8", 2**63),
            ("i4", "f4", 0.5),
            ("i4", "f4", np.nan),
            ("i8", "f8", 2**24 + 1),
            ("i4", "f8", 1 + 2**-40),
            ("f2", "f4", 65520),
            ("f2", "i4", 70000),
            ("f4", "f8", 1e39),
            ("bf16", "f4", 3.4e38),
        ]
        for kind, dtype, number in cases:
            with self.subTest(kind=kind, dtype=dtype, number=number):
                self.save({"x": (kind, ["n"])})
                done = self.start(x=np.array([1, number], dtype))
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, r"input 'x': x 1\.npy: (element 1|an element) ")
                self.assertFalse((self.folder / "y.npy").exists())

    def test_a_computation_and_its_summary(self):
        inputs = {"a": ("f4", ["m", "k"]), "b": ("f4", ["k", "n"])}
        self.save(inputs, lambda graph, a, b: core.weft_softmax(graph, core.weft_matmul(graph, a, b), 0))
        a, b = self.random.normal(size=(19, 7)), np.asfortranarray(self.random.normal(size=(7, 33)))
        y = self.result(a=a, b=b)
        np.testing.assert_allclose(y, np.exp(a @ b) / np.exp(a @ b).sum(axis=0), rtol=1e-4)

        lines = dict(re.findall(r"^  (\w+): (.*)$", self.done.stdout, re.MULTILINE))
        np.testing.assert_array_equal(np.array(lines["first"].split(), "f4"), y.ravel()[:10])
        np.testing.assert_allclose(float(lines["sum"]), y.sum(dtype="f8"), rtol=1e-8)
        self.assertEqual(lines["argmax"], f"{y.argmax()} at {[int(i) for i in np.unravel_index(y.argmax(), y.shape)]}")
        self.assertEqual(np.float32(lines["maximum"]), y.max())
        self.assertRegex(self.start(a=a, b=b[1:]).stderr, r"input 'b' is F32 \[6, 33\].*\[k, n\]")
