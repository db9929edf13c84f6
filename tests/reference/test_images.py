"""The ops on images against NumPy, and against PyTorch where that is installed."""

import ctypes as c
import importlib.util
import itertools
import unittest

import numpy as np
from libweft import Dim, GraphValue, Shape, Tensor, Tensors, call, core
from numpy.lib.stride_tricks import sliding_window_view

F32 = 0
FILTERS = (
    {"mode": "nearest"},
    {"mode": "bilinear"},
    {"mode": "bicubic"},
    {"mode": "bilinear", "align_corners": True},
    {"mode": "bicubic", "align_corners": True},
    {"mode": "bilinear", "antialias": True},
)
# Kernel, stride, padding and dilation.
WINDOWS = (((3, 3), (1, 1), (1, 1), (1, 1)), ((7, 2), (2, 3), (3, 0), (1, 1)), ((2, 3), (1, 2), (1, 1), (3, 2)))
SIZES = ((26, 22), (5, 30), (1, 4), (13, 11))


class Window(c.Structure):
    _fields_ = (("size", c.c_size_t), ("pairs", c.c_int32 * 2 * 4))


def window(*pairs):
    return c.byref(Window(c.sizeof(Window), pairs))


def function(name, result):
    found = core[f"weft_{name}"]
    found.restype = result
    return found


def run(builder, *arguments):
    """Builds and runs one op. Each array among the arguments becomes an input."""
    graph = c.c_void_p(function("graph_new", c.c_void_p)())
    inputs = []

    def declare(array):
        inputs.append(Tensor.over(array, F32))
        inputs[-1].name = name = b"x%d" % len(inputs)
        return function("input", GraphValue)(
            graph, name, F32, Shape(array.ndim, tuple((size,) for size in array.shape))
        )

    values = [declare(each) if isinstance(each, np.ndarray) else each for each in arguments]
    value = function(builder, GraphValue)(graph, *values)
    core.weft_output(graph, b"y", value)
    plan = c.c_void_p(call(function("plan_new", c.c_void_p), graph, None))
    session = c.c_void_p(call(function("session_new", c.c_void_p), plan, Tensors()))
    shape = function("shape_of", Shape)(graph, value)
    y = np.full([dim.constant for dim in shape.dims[: shape.rank]], np.nan, np.float32)
    output = Tensor.over(y, F32)
    output.name = b"y"
    call(core.weft_run, session, Tensors((Tensor * len(inputs))(*inputs), len(inputs)), Tensors(c.pointer(output), 1))
    core.weft_session_free(session)
    core.weft_plan_free(plan)
    core.weft_graph_free(graph)
    return y


def windows_of(x, pairs, outside=0.0):
    """[batch, channels, places..., kernel...]"""
    kernel, stride, padding, dilation = pairs
    padded = np.pad(x.astype(float), [(0, 0), (0, 0), *((p, p) for p in padding)], constant_values=outside)
    reach = [d * (k - 1) + 1 for k, d in zip(kernel, dilation, strict=True)]
    return sliding_window_view(padded, reach, (2, 3))[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


class Case(unittest.TestCase):
    def setUp(self):
        self.generator = np.random.default_rng(1)
        self.x = self.random(2, 6, 13, 11)

    def random(self, *shape):
        return self.generator.standard_normal(shape, np.float32)

    def agree(self, actual, expected):
        self.assertEqual(actual.shape, tuple(expected.shape))
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=2e-5)


class NumPy(Case):
    def test_patches(self):
        for pairs in WINDOWS:
            seen = windows_of(self.x, pairs).transpose(0, 2, 3, 1, 4, 5)
            self.agree(run("patches", self.x, F32, window(*pairs)), seen.reshape(*seen.shape[:3], -1))

    def test_convolutions(self):
        for pairs, groups in itertools.product(WINDOWS, (1, 2, 6)):
            weight, bias = self.random(12, 6 // groups, *pairs[0]), self.random(12)
            parts = zip(np.split(windows_of(self.x, pairs), groups, 1), np.split(weight, groups), strict=True)
            sums = np.concatenate([np.einsum("nchwij,ocij->nohw", *part) for part in parts], 1)
            self.agree(run("convolve", self.x, weight, bias, window(*pairs)), sums + bias[:, None, None])

    def test_signals(self):
        x, weight = self.random(1, 1, 50), self.random(1, 1, 5)
        self.agree(run("convolve", x, weight, GraphValue(), None)[0, 0], np.correlate(x[0, 0], weight[0, 0]))
        spread = np.kron(x[0, 0], [1, 0, 0])[:-2]
        self.agree(run("convolve_transposed", x, weight, window((), (3,)))[0, 0], np.convolve(spread, weight[0, 0]))

    def test_pooling(self):
        kinds = ((np.max, -np.inf), (np.mean, 0), (np.nanmean, np.nan))
        for pairs, (kind, (reduce, outside)) in itertools.product(WINDOWS[:2], enumerate(kinds)):
            expected = reduce(windows_of(self.x, pairs, outside), (4, 5))
            self.agree(run("pool_windows", kind, self.x, window(*pairs)), expected)

    def test_resizing(self):
        def along(x, axis, count, by_corners):
            size = x.shape[axis]
            places = np.linspace(0, size - 1, count) if by_corners else (np.arange(count) + 0.5) * size / count - 0.5
            return np.apply_along_axis(lambda row: np.interp(places, np.arange(size), row), axis, x)

        self.agree(run("resize", 0, self.x, Dim(26), Dim(33)), self.x.repeat(2, 2).repeat(3, 3))
        for (height, width), kind in itertools.product(SIZES, (1, 3)):
            expected = along(along(self.x, 2, height, kind == 3), 3, width, kind == 3)
            self.agree(run("resize", kind, self.x, Dim(height), Dim(width)), expected)

    def test_padding(self):
        for (kind, mode), axis in itertools.product(enumerate(("constant", "edge", "reflect", "wrap")), (1, 3)):
            expected = np.pad(self.x, [(2, 5) if each == axis else (0, 0) for each in range(4)], mode)
            self.agree(run("pad", kind, self.x, axis, Dim(2), Dim(5)), expected)

    def test_group_norm(self):
        rows, weight, bias = self.x.reshape(2, 3, -1).astype(float), self.random(6), self.random(6)
        normal = (rows - rows.mean(2, keepdims=True)) / np.sqrt(rows.var(2, keepdims=True) + 0.01)
        expected = normal.reshape(self.x.shape) * weight[:, None, None] + bias[:, None, None]
        self.agree(run("group_norm", self.x, 3, weight, bias, c.c_float(0.01)), expected)

    def test_top_k_of_a_whole_axis_is_argsort(self):
        order = run("top_k", self.x, Dim(11), -1).view(np.int32)
        np.testing.assert_array_equal(order, np.argsort(-self.x, kind="stable"))


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class PyTorch(Case):
    def torch(self, name, *arguments, **options):
        torch = importlib.import_module("torch")
        given = [torch.from_numpy(each) if isinstance(each, np.ndarray) else each for each in arguments]
        return getattr(torch.nn.functional, name)(*given, **options).numpy()

    def test_convolutions(self):
        for pairs, groups in itertools.product(WINDOWS, (1, 2, 6)):
            operands = self.x, self.random(12, 6 // groups, *pairs[0]), self.random(12)
            self.agree(run("convolve", *operands, window(*pairs)), self.torch("conv2d", *operands, *pairs[1:], groups))
            operands = self.random(2, 6, 40), self.random(12, 6 // groups, pairs[0][0]), self.random(12)
            expected = self.torch("conv1d", *operands, *(pair[0] for pair in pairs[1:]), groups)
            self.agree(run("convolve", *operands, window(*pairs)), expected)

    def test_transposed_convolutions(self):
        for pairs in WINDOWS:
            weight = self.random(6, 4, *pairs[0])
            expected = self.torch("conv_transpose2d", self.x, weight, None, *pairs[1:3])
            self.agree(run("convolve_transposed", self.x, weight, window(*pairs[:3])), expected)

    def test_pooling(self):
        kinds = (("max_pool2d", {}), ("avg_pool2d", {}), ("avg_pool2d", {"count_include_pad": False}))
        for pairs, (kind, (name, options)) in itertools.product(WINDOWS, enumerate(kinds)):
            expected = self.torch(name, self.x, *pairs[:3], **options)
            self.agree(run("pool_windows", kind, self.x, window(*pairs[:3])), expected)

    def test_resizing(self):
        for size, (kind, options) in itertools.product(SIZES, enumerate(FILTERS)):
            expected = self.torch("interpolate", self.x, size, **options)
            self.agree(run("resize", kind, self.x, Dim(size[0]), Dim(size[1])), expected)

    def test_group_norm(self):
        arguments = self.x, 3, self.random(6), self.random(6)
        self.agree(run("group_norm", *arguments, c.c_float(0.01)), self.torch("group_norm", *arguments, 0.01))
