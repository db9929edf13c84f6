"""Every builder against NumPy, and the package against the C headers."""

import math
import re
import tempfile
import typing
import unittest
from pathlib import Path

import gguf
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from package import ROOT, fenced, weft

from weft import _images, _native, _ops  # isort: skip

RANDOM = np.random.default_rng(7)


def floats(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def indices(*rows):
    return np.array(rows, np.int32)


def compute(build, *arrays):
    """The first axis of the first array is a symbol, well below its maximum, and nothing may be touched past an end."""
    graph = weft.Graph()
    rows = graph.symbol("rows", 1, 64)
    inputs = {f"x{i}": fenced(array, writeable=False) for i, array in enumerate(arrays)}
    values = [
        graph.input(name, x.dtype, [rows, *x.shape[1:]] if x.shape[:1] == arrays[0].shape[:1] else x.shape)
        for name, x in inputs.items()
    ]
    graph.output("y", build(*values))
    session = weft.Session(graph)
    return session.run(inputs, out={"y": fenced(np.zeros_like(session.run(inputs)["y"]))})["y"]


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def standardize(x, epsilon):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)


class Case(unittest.TestCase):
    def check(self, build, expected, *arrays):
        actual = compute(build, *arrays)
        self.assertEqual(actual.shape, expected.shape)
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


class Elements(Case):
    def test_every_unary_function(self):
        erf = np.vectorize(math.erf)
        references = {
            "identity": np.positive,
            "negate": np.negative,
            "rsqrt": lambda x: x**-0.5,
            "erf": erf,
            "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
            "relu": lambda x: np.maximum(x, 0),
            "silu": lambda x: x / (1 + np.exp(-x)),
            "gelu": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
            "gelu_tanh": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
        }
        for name in typing.get_args(_ops.UnaryFunction):
            with self.subTest(name):
                x = np.abs(floats(5, 7)) if name in ("sqrt", "rsqrt", "log") else floats(5, 7)
                expected = (references.get(name) or getattr(np, name))(x)
                self.check(lambda x, name=name: weft.unary(name, x), expected, x)
                if name in weft.__all__:
                    self.check(getattr(weft, name), expected, x)

    def test_every_binary_function(self):
        a, b = np.abs(floats(5, 7)), floats(7)
        a[1] = b = np.abs(b)
        references = {"sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power}
        for name in typing.get_args(_ops.BinaryFunction):
            with self.subTest(name):
                expected = (references.get(name) or getattr(np, name))(a, b)
                self.check(lambda a, b, name=name: weft.binary(name, a, b), expected, a, b)

    def test_operators(self):
        def formula(a, b):
            return (1 - a) * (b + 2) / (3 + a * a) - 2 / (b**2 + 1) + 2**-a - np.float32(0.5) * b

        a, b, c = floats(5, 7), floats(7), floats(7, 3)
        self.check(formula, formula(a, b), a, b)
        self.check(lambda a, c: a @ c, a @ c, a, c)
        for whole in indices(1, -2, 3), np.array([2**40, 5]):
            self.check(lambda x: -x * 3 + 1, -whole * 3 + 1, whole)

    def test_scale_clamp_select_and_cast(self):
        x, y = floats(5, 7), floats(7)
        self.check(lambda x: weft.clamp(weft.scale(x, 3), -1, 2), np.clip(x * 3, -1, 2), x)
        self.check(lambda x, y: weft.select(weft.binary("less", x, 0), x, y), np.where(x < 0, x, y), x, y)
        for dtype in np.float16, np.int32, np.int64:
            result = compute(lambda x, dtype=dtype: weft.cast(x, dtype), x * 9)
            np.testing.assert_array_equal(result, (x * 9).astype(dtype), strict=True)

    def test_full_arange_and_dimensions(self):
        graph = weft.Graph()
        n = graph.symbol("n", 2, 9)
        graph.output("y", graph.arange("i32", 20 - n, (n * n + 1) // 2 - n))
        graph.output("z", graph.full(np.float16, [2 * n, 1 + n], 1.5))
        self.assertEqual(graph.outputs["z"].shape, (n + n, n + 1))
        self.assertEqual(n - n, 0)
        self.assertEqual(repr(graph.outputs["z"]), "<weft.Value f16 [2*n, n + 1]>")
        result = weft.Session(graph).run(symbols={"n": 5})
        np.testing.assert_array_equal(result["y"], np.arange(15, 23, dtype=np.int32), strict=True)
        np.testing.assert_array_equal(result["z"], np.full((10, 6), 1.5, np.float16), strict=True)


class Axes(Case):
    def test_views(self):
        x = floats(5, 3, 4)
        self.check(lambda x: weft.reshape(x, [x.shape[0] * 2, 6]), x.reshape(10, 6), x)
        self.check(lambda x: weft.permute(x, [2, 0, 1]), x.transpose(2, 0, 1), x)
        self.check(weft.transpose, x.swapaxes(1, 2), x)
        self.check(lambda x: weft.slice(x, 0, 1, x.shape[0]), x[1:], x)
        self.check(lambda x: weft.broadcast(x, [2, *x.shape]), np.stack([x, x]), x)
        self.check(lambda x: weft.view(x, 1, [x.shape[0], 2], [12, 2]), x[:, 0, 1::2], x)
        self.check(lambda x: weft.concat(x, -x, 1), np.concatenate([x, -x], 1), x)
        self.check(lambda x: weft.after(x + 1, x * 2), x + 1, x)

    def test_a_view_cannot_reach_past_an_array_that_is_below_its_maximum(self):
        with self.assertRaises(weft.Error):
            compute(lambda x: weft.view(x, 0, [60], [1]), floats(5, 3))

    def test_gathers(self):
        x, chosen = floats(3, 4), indices([2, 0], [1, 1], [0, 2])
        self.check(weft.gather_rows, x[chosen], x, chosen)
        self.check(weft.gather, np.take_along_axis(x, chosen, -1), x, chosen)

    def test_reductions(self):
        x = floats(5, 3, 7)
        for name in typing.get_args(_ops.Reduction):
            self.check(lambda x, name=name: weft.reduce(name, x, 1), getattr(np, name)(x, 1), x)
        self.check(lambda x: weft.argmax(x, 1), x.argmax(1), x)
        self.check(lambda x: weft.top_k(x, 2), np.argsort(-x)[..., :2], x)
        self.check(lambda x: weft.softmax(x, 0), softmax(x, 0), x)


class Layers(Case):
    def test_norms(self):
        x, w, b = floats(5, 7), floats(7), floats(7)
        self.check(lambda x, w: weft.rms_norm(x, w, epsilon=0.1), x / np.sqrt((x * x).mean(1)[:, None] + 0.1) * w, x, w)
        self.check(weft.layer_norm, standardize(x, 1e-5) * w + b, x, w, b)
        self.check(lambda x: weft.layer_norm(x, epsilon=0.1), standardize(x, 0.1), x)

    def test_linears(self):
        x, w, chosen = floats(2, 1, 7), floats(3, 4, 7), indices([2, 0], [1, 2])
        self.check(weft.linear, x @ w[0].T, x, w[0])
        self.check(weft.expert_linear, np.einsum("rk,rcnk->rcn", x[:, 0], w[chosen]), x, w, chosen)

    def test_quantized_weights(self):
        w, x = floats(6, 64), floats(3, 64)
        for name in "q8_0", "q4_0", "bf16":
            kind, blocks = gguf.GGMLQuantizationType[name.upper()], weft.quantize(w, name)
            np.testing.assert_array_equal(blocks.view(np.uint8), gguf.quantize(w, kind))
            rounded = gguf.dequantize(blocks.view(np.uint8), kind)
            np.testing.assert_array_equal(weft.dequantize(blocks, name), rounded)
            graph = weft.Graph()
            graph.output("y", weft.linear(graph.input("x", "f32", [3, 64]), graph.weight("w", name, [6, 64])))
            graph.output("cast", weft.cast(graph.input("v", "f32", [6, 64]), name))
            for pack in False, True:
                result = weft.Session(graph, {"w": blocks}, pack=pack).run({"x": x, "v": w})
                np.testing.assert_allclose(result["y"], x @ rounded.T, atol=0.2)  # x may be rounded to 8 bits
                np.testing.assert_array_equal(result["cast"], blocks, strict=True)

    def test_rope(self):
        x, angles = floats(5, 2, 6), floats(5, 3)
        for pairing, (a, b) in {"adjacent": np.s_[0::2, 1::2], "halves": np.s_[:3, 3:]}.items():
            turned, expected = (x[..., a] + 1j * x[..., b]) * np.exp(1j * angles)[:, None], np.empty_like(x)
            expected[..., a], expected[..., b] = turned.real, turned.imag
            self.check(lambda *each, p=pairing: weft.rope(*each, p), expected, x, np.cos(angles), np.sin(angles))

    def test_attention_with_every_option(self):
        q, k, v, mask, sinks, slopes = floats(3, 2, 8), floats(8, 2, 8), floats(8, 2, 8), floats(3, 8), *floats(2, 2)
        ranges, positions = indices(*[[0, 0, 8]] * 3), indices(5, 6, 7)
        products = np.einsum("rhw,phw->rhp", q, k)
        self.check(weft.attention, np.einsum("rhp,phw->rhw", softmax(products / 8**0.5), v), q, k, v, ranges)

        def build(q, k, v, ranges, pages, mask, sinks, slopes, positions):
            operands = {"pages": pages, "mask": mask, "sinks": sinks, "slopes": slopes, "positions": positions}
            return weft.attention(q, k, v, ranges, scale=0.7, softcap=3, **operands)

        distances = np.abs(positions[:, None] - np.arange(8))[:, None]
        scores = 3 * np.tanh(0.7 * products / 3) + mask[:, None] - slopes[:, None] * distances
        shares = softmax(np.concatenate([scores, np.broadcast_to(sinks[:, None], (3, 2, 1))], -1))[..., :8]
        paged = [each.reshape(2, 4, 2, 8)[::-1] for each in (k, v)]
        expected = np.einsum("rhp,phw->rhw", shares, v)
        self.check(build, expected, q, *paged, ranges, indices([1, 0]), mask, sinks, slopes, positions)

    def test_collectives_are_built_and_saved(self):
        graph = weft.Graph()
        graph.output("y", weft.all_gather(weft.all_reduce(graph.input("x", "f32", [2, 8])), 16, 4))
        with tempfile.TemporaryDirectory() as folder:
            graph.save(Path(folder, "ranks.weft"))
            self.assertEqual(weft.load(Path(folder, "ranks.weft")).outputs["y"].shape, (2, 16))


class Images(Case):
    x = floats(2, 4, 9, 8)

    def test_windows(self):
        x, w, b = self.x, floats(5, 4, 3, 2), floats(5)
        window = {"stride": (2, 1), "padding": 1, "dilation": (1, 2)}
        seen = sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))[:, :, ::2]
        sums = np.einsum("nchwij,ocij->nohw", seen[..., ::2], w) + b[:, None, None]
        self.check(lambda *each: weft.convolve(*each, **window), sums, x, w, b)
        patches = seen[..., ::2].transpose(0, 2, 3, 1, 4, 5).reshape(2, 5, 8, -1)
        self.check(lambda x: weft.patches(x, (3, 2), **window), patches, x)
        self.check(lambda x: weft.pool_windows("mean", x, 3, stride=(2, 1), padding=1), seen.mean((4, 5)), x)

    def test_transposed_convolution(self):
        x, w = floats(1, 1, 9), floats(1, 1, 4)
        expected = np.convolve(np.kron(x[0, 0], [1, 0])[:-1], w[0, 0])[None, None, 1:-1]
        graph = weft.Graph()
        operands = graph.input("x", "f32", x.shape), graph.weight("w", "f32", w.shape)
        graph.output("y", weft.convolve_transposed(*operands, stride=2, padding=1))
        np.testing.assert_allclose(weft.run(graph, {"x": x}, weights={"w": w})["y"], expected, atol=1e-5)

    def test_resize_pad_and_group_norm(self):
        x, w, b = self.x, floats(4), floats(4)
        self.check(lambda x: weft.resize("nearest", x, 18, 24), x.repeat(2, 2).repeat(3, 3), x)
        self.check(lambda x: weft.pad("reflect", x, 3, 1, 2), np.pad(x, [(0, 0)] * 3 + [(1, 2)], "reflect"), x)
        expected = standardize(x.reshape(2, 2, -1), 0.1).reshape(x.shape) * w[:, None, None] + b[:, None, None]
        self.check(lambda x, w, b: weft.group_norm(x, 2, w, b, epsilon=0.1), expected, x, w, b)


class Headers(unittest.TestCase):
    """The declarations are made from the headers. This checks what the package says of them in its own words."""

    source = "".join(file.read_text() for file in (ROOT / "python/weft").glob("*.py"))

    def test_every_builder_is_offered(self):
        headers = "".join((ROOT / f"include/weft/{name}.h").read_text() for name in ("graph", "ops", "images"))
        builders = set(re.findall(r"WEFT_API weft_(?:value|dim) (\w+)\(", headers)) - {"weft_size_of"}
        self.assertGreater(len(builders), 50)
        self.assertEqual(builders - set(re.findall(r"lib\.(\w+)", self.source)), set())

    def test_every_name_that_is_used_exists(self):
        for library, name in re.findall(r"\b(lib|llm\(\))\.((?:weft|WEFT)_\w+)", self.source):
            self.assertTrue(hasattr(_native.lib if library == "lib" else _native.llm(), name), name)

    def test_hints_and_statuses_match_the_enums(self):
        hints = (
            (typing.get_args(_ops.UnaryFunction), "weft_unary_function", "WEFT_"),
            (typing.get_args(_ops.BinaryFunction), "weft_binary_function", "WEFT_"),
            (typing.get_args(_ops.Reduction), "weft_reduction", "WEFT_"),
            (typing.get_args(_ops.Pairing), "weft_rope_pairing", "WEFT_ROPE_"),
            (typing.get_args(_images.Pooling), "weft_pooling", "WEFT_POOL_"),
            (typing.get_args(_images.Filter), "weft_filter", "WEFT_"),
            (typing.get_args(_images.Padding), "weft_padding", "WEFT_PAD_"),
        )
        for names, enum, prefix in hints:
            members = {name for name in _native.ffi.typeof(enum).relements if not name.endswith("_COUNT")}
            self.assertEqual({prefix + name.upper() for name in names}, members)
        statuses = {f"WEFT_{status.name}": status.value for status in weft.Status}
        self.assertEqual({"WEFT_OK": 0, **statuses}, _native.ffi.typeof("weft_status").relements)

    def test_the_manual_names_all_that_is_public(self):
        manual = (ROOT / "docs/python.md").read_text()
        classes = weft.Graph, weft.Session, weft.Model, weft.Value
        members = [name for each in classes for name in vars(each) if not name.startswith("_")]
        names = *weft.__all__, *members, *weft.Sampling.__optional_keys__
        self.assertEqual([name for name in names if not re.search(rf"[`.]{name}\b", manual)], [])
