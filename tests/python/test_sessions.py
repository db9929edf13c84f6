"""Sessions: arrays that are not copied, state, files, devices, errors and threads."""

import gc
import os
import pickle
import sys
import tempfile
import threading
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from package import BUILD, fenced, weft

from weft import _session  # isort: skip

os.environ["WEFT_PLUGIN_PATH"] = str(BUILD / "examples/driver")

X = np.arange(6, dtype=np.float32).reshape(2, 3)
W = np.array([[1, 2, 3], [-1, 0, 1]], np.float32)


def layer():
    graph = weft.Graph()
    x = graph.input("x", "f32", [graph.symbol("rows", 0, 64), 3])
    graph.output("y", graph.label("product", weft.linear(x, graph.weight("w", "f32", [2, 3]))) + 1)
    return graph


class NoCopy(unittest.TestCase):
    def test_the_c_library_is_given_the_arrays_own_addresses_and_nothing_to_transfer(self):
        seen, real = {"imported": [], "weights": [], "transferred": []}, _session.lib

        def addresses(tensors):
            return [int(_session.ffi.cast("uintptr_t", tensors.items[i].data)) for i in range(tensors.count)]

        class Spy:
            def __getattr__(self, name):
                return getattr(real, name)

            def weft_session_new(self, plan, weights, error):
                seen["weights"] += addresses(weights)
                return real.weft_session_new(plan, weights, error)

            def weft_buffer_import(self, device, memory, *rest):
                seen["imported"].append(int(_session.ffi.cast("uintptr_t", memory)))
                return real.weft_buffer_import(device, memory, *rest)

            def weft_run(self, session, inputs, outputs, error):
                seen["transferred"] += filter(None, addresses(inputs) + addresses(outputs))
                return real.weft_run(session, inputs, outputs, error)

        with mock.patch.object(_session, "lib", Spy()):
            session, out = weft.Session(layer(), {"w": W}), np.zeros((2, 2), np.float32)
            self.assertIs(session.run({"x": X}, out={"y": out})["y"], out)
            new = session.run({"x": X})["y"]
        imported = [array.ctypes.data for array in (X, out, X, new)]
        self.assertEqual(seen, {"imported": imported, "weights": [W.ctypes.data], "transferred": []})
        np.testing.assert_array_equal([out, new], [X @ W.T + 1] * 2)

    def test_what_the_graph_does_not_read_is_never_touched(self):
        graph = weft.Graph()
        x, w = graph.input("x", "f32", [graph.symbol("n", 4, 1 << 20)]), graph.weight("w", "f32", [5000])
        graph.output("y", weft.slice(x, 0, 0, 4) * weft.slice(w, 0, 0, 4))
        array = fenced(np.arange(5000, dtype=np.float32), writeable=False, reachable=16)
        self.assertEqual(weft.Session(graph, {"w": array}).run({"x": array})["y"].tolist(), [0, 1, 4, 9])

    def test_a_weight_is_used_where_it_lies_and_lives_as_long_as_the_session(self):
        w = W.copy()
        session, watcher = weft.Session(layer(), {"w": w}), weakref.ref(w)
        w *= 2
        del w
        gc.collect()
        np.testing.assert_array_equal(session.run({"x": X})["y"], X @ W.T * 2 + 1)
        self.assertIsNotNone(watcher())
        session.close()
        self.assertIsNone(watcher())

    def test_indices_are_copied(self):
        graph, chosen = weft.Graph(), np.array([1, 0], np.int32)
        graph.output("y", weft.gather_rows(graph.input("x", "f32", [2, 3]), graph.weight("chosen", "i32", [2])))
        session = weft.Session(graph, {"chosen": chosen})
        chosen[0] = 99
        np.testing.assert_array_equal(session.run({"x": X})["y"], X[::-1])

    def test_what_would_need_a_copy_is_refused_with_the_remedy(self):
        session = weft.Session(layer(), {"w": W})
        arrays = {
            r"is float64, but must be float32; that needs a copy, which array.astype\(np.float32\)": X.astype(float),
            "is >f4": X.astype(">f4"),
            r"is not C-contiguous; that needs a copy, which array.copy\(\)": np.asfortranarray(X),
            "is not aligned": np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3),
        }
        for message, array in arrays.items():
            self.assertRaisesRegex(weft.Error, f"input 'x' {message}", session.run, {"x": array})
            self.assertRaisesRegex(weft.Error, f"weight 'w' {message}", weft.Session, layer(), {"w": array})
            self.assertRaisesRegex(weft.Error, f"output 'y' {message}", session.run, {"x": X}, out={"y": array})


class Runs(unittest.TestCase):
    def test_each_run_has_its_own_sizes_and_results(self):
        session = weft.Session(layer(), {"w": W})
        inputs = [np.full((rows, 3), rows, np.float32) for rows in (64, 0, 1, 7)]
        for x, result in zip(inputs, [session.run({"x": x}) for x in inputs], strict=True):
            np.testing.assert_array_equal(result["y"], x @ W.T + 1, strict=True)

    def test_state_lasts_and_can_be_replaced(self):
        graph = weft.Graph()
        total, rows = graph.state("total", "f32", [2, 3]), graph.state("rows", "f16", [4, 3])
        x = graph.input("x", "f32", [2, 3])
        graph.output("y", weft.write(total, total + x))
        weft.scatter_rows(rows, x, graph.arange("i32", 1, 2))
        session = weft.Session(graph)
        np.testing.assert_array_equal([session.run({"x": X})["y"] for _ in range(2)], [X, 2 * X])
        np.testing.assert_array_equal(session.read_state("rows"), np.pad(X, [(1, 1), (0, 0)]))
        session.write_state("total", W)
        np.testing.assert_array_equal(session.run({"x": X})["y"], W + X)
        self.assertRaisesRegex(weft.Error, "no state 'x'", session.read_state, "x")
        self.assertRaisesRegex(weft.Error, r"must be \[2, 3\]", session.write_state, "total", W[:1])

    def test_a_saved_graph_loads_with_its_weights_and_can_be_built_on(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "caf\udce9 é.weft")
            layer().save(path, {"w": W})
            graph = weft.load(path, verify=True)
            self.assertEqual(
                (graph.symbols, list(graph.inputs), list(graph.weights)), ({"rows": (0, 64)}, ["x"], ["w"])
            )
            graph.output("z", graph.find("product") * graph.input("factor", "f32", []))
            graph.save(path)
            inputs = {"x": X, "factor": np.float32(3)}
            for each in graph, weft.load(str(path)):
                np.testing.assert_array_equal(weft.Session(each).run(inputs)["z"], X @ W.T * 3)
            np.testing.assert_array_equal(weft.run(graph, inputs, weights={"w": -W})["y"], 1 - X @ W.T)
            self.assertRaisesRegex(weft.Error, "no weight 'W'", weft.Session, graph, {"W": -W})

    def test_an_array_in_the_wrong_place_is_named(self):
        session = weft.Session(layer(), {"w": W})
        self.assertRaisesRegex(TypeError, "inputs must be a dict", session.run, X)
        self.assertRaisesRegex(TypeError, "out must be a dict", session.run, {"x": X}, out=X)
        self.assertRaisesRegex(TypeError, "weights must be a dict", weft.Session, layer(), [W])
        self.assertRaisesRegex(TypeError, "as a weight or an input", lambda: W + layer().find("y"))

    def test_a_type_that_numpy_would_read_as_another_is_refused(self):
        self.assertEqual(weft.Graph().input("x", "int64", []).dtype, "i64")
        self.assertRaisesRegex(weft.Error, "no type 'i8'", weft.Graph().input, "x", "i8", [])

    def test_a_graph_runs_over_two_devices(self):
        listed = {device.name: device for device in weft.devices()}
        self.assertEqual((listed["cpu"].kind, listed["toy:0"].kind), ("cpu", "accelerator"))
        graph = weft.Graph()
        x = graph.input("x", "f32", [graph.symbol("rows", 1, 9), 3])
        hidden = weft.unary("square", weft.linear(x, graph.weight("a", "f32", [2, 3])))
        graph.begin_layer()
        graph.output("y", weft.linear(hidden, graph.weight("b", "f32", [1 << 18, 2])))
        weights = {"a": W, "b": np.ones((1 << 18, 2), np.float32)}
        for layers, on_device in (None, True), (1, True), (0, False):
            with weft.Session(graph, weights, devices="toy", device_layers=layers, threads=1) as session:
                np.testing.assert_array_equal(session.run({"x": X})["y"], (X @ W.T) ** 2 @ weights["b"].T)
                toy = next(device for device in weft.devices() if device.name == "toy:0")
                self.assertEqual(toy.memory_total - toy.memory_free >= weights["b"].nbytes, on_device)


class Errors(unittest.TestCase):
    def fails(self, status, message, function, *arguments, **options):
        with self.assertRaisesRegex(weft.Error, message) as caught:
            function(*arguments, **options)
        self.assertIs(caught.exception.status, weft.Status[status])
        self.assertEqual(str(caught.exception), caught.exception.message)
        self.assertEqual(vars(pickle.loads(pickle.dumps(caught.exception))), vars(caught.exception))

    def test_a_builders_mistake_is_raised_at_once_and_spares_earlier_sessions(self):
        graph = layer()
        session, x = weft.Session(graph, {"w": W}), graph.find("x")
        self.fails("INVALID", r"linear.*\[rows, 3\].*\[2, 4\]", weft.linear, x, graph.weight("v", "f32", [2, 4]))
        self.fails("INVALID", "linear", weft.Session, graph)
        np.testing.assert_array_equal(session.run({"x": X})["y"], X @ W.T + 1)

    def test_bad_arguments_leave_the_graph_usable(self):
        graph, other = layer(), layer()
        x, whole = graph.find("x"), graph.input("whole", "i32", [])
        self.fails("INVALID", "value belongs to another graph", weft.linear, x, other.find("w"))
        self.fails("INVALID", "value belongs to another graph", graph.output, "z", other.find("x"))
        self.fails("INVALID", "value belongs to another graph", weft.rms_norm, x, other.find("w"))
        self.fails("INVALID", "dimension belongs to another graph", weft.reshape, x, other.find("x").shape)
        self.fails("INVALID", "NUL", graph.input, "x\0y", "f32", [])
        self.fails("INVALID", "7 axes", graph.input, "z", "f32", [1] * 7)
        self.fails("INVALID", "no type.*float64.*q4_k", graph.input, "z", np.float64, [])
        self.fails("INVALID", "'cube' is not one of abs", weft.unary, "cube", x)
        self.fails("INVALID", "one number or two", weft.patches, x, (1,))
        self.fails("INVALID", "0.5 cannot be a constant of type i32", lambda: whole * 0.5)
        self.fails("NOT_FOUND", "no value 'z'", graph.find, "z")
        for wrong in lambda: weft.relu(X), lambda: X * x, lambda: x @ 2, lambda: weft.reshape(x, [1.5]):
            self.assertRaises(TypeError, wrong)
        self.assertRaises(TypeError, weft.Session, "graph")
        self.assertRaises(OverflowError, weft.softmax, x, 1 << 40)
        np.testing.assert_array_equal(
            weft.run(graph, {"x": X, "whole": np.int32(0)}, weights={"w": W})["y"], X @ W.T + 1
        )

    def test_bad_sessions_and_files(self):
        self.fails("NOT_FOUND", "weight 'w' is missing", weft.Session, layer())
        self.fails("INVALID", "weight 'w' is", weft.Session, layer(), {"w": W[:1]})
        self.fails("NOT_FOUND", "abacus", weft.Session, layer(), {"w": W}, devices=["abacus"])
        self.fails("INVALID", "threads must be at least 1", weft.Session, layer(), {"w": W}, threads=0)
        self.fails("NOT_FOUND", "absent.weft", weft.load, "absent.weft")
        self.fails("CORRUPT", "test_sessions.py", weft.load, __file__)
        self.fails("INVALID", "NUL", weft.load, __file__ + "\0")
        self.fails("INVALID", "whole blocks", weft.quantize, X, "q8_0")
        self.fails("INVALID", "whole blocks", weft.dequantize, np.zeros(33, np.uint8), "q8_0")

    def test_bad_runs_leave_the_session_usable(self):
        session = weft.Session(layer(), {"w": W}, symbols={"rows": (1, 8)})
        run, square = session.run, np.zeros((2, 2), np.float32)
        run({"x": X})
        self.fails("INVALID", "input 'x' is missing", run)
        self.fails("NOT_FOUND", "no input 'q'", run, {"x": X, "q": X})
        self.fails("INVALID", r"input 'x' is \[6\], but must be \[rows, 3\]", run, {"x": X.ravel()})
        self.fails("INVALID", r"input 'x' is \[2, 2\]", run, {"x": square})
        self.fails("INVALID", r"which here is \[5, 3\]", run, {"x": X}, symbols={"rows": 5})
        self.fails("INVALID", "rows", run, {"x": np.zeros((9, 3), np.float32)})
        self.fails("NOT_FOUND", "columns", run, {"x": X}, symbols={"columns": 5})
        self.fails("NOT_FOUND", "no output 'x'", run, {"x": X}, out={"x": square})
        self.fails("INVALID", r"output 'y' is \[1, 2\]", run, {"x": X}, out={"y": square[:1]})
        self.fails("INVALID", "read-only", run, {"x": X}, out={"y": fenced(square, writeable=False)})
        for name, array in {"x": X, "w": W}.items():
            self.fails("INVALID", f"overlaps '{name}'", run, {"x": X}, out={"y": array.ravel()[:4].reshape(2, 2)})
        self.assertRaisesRegex(TypeError, "must be a NumPy array, not list", run, {"x": X.tolist()})
        np.testing.assert_array_equal(run({"x": X})["y"], X @ W.T + 1)
        session.close()
        session.close()
        self.fails("INVALID", "the session is closed", run, {"x": X})

    def test_a_symbol_is_not_remembered_and_a_bad_index_fails_the_run(self):
        graph = weft.Graph()
        graph.output(
            "y", weft.gather_rows(graph.input("x", "f32", [2, 3]), graph.arange("i32", 0, graph.symbol("n", 0, 9)))
        )
        run = weft.Session(graph).run
        self.fails("INVALID", "index", run, {"x": X}, symbols={"n": 3})
        self.fails("INVALID", "symbol 'n' has no value", run, {"x": X})


class Threads(unittest.TestCase):
    def test_python_runs_during_a_run_and_can_cancel_it(self):
        """A thread is never made to give up the GIL here, so only a run that releases it can be cancelled."""
        graph = weft.Graph()
        x = w = graph.full("f32", [1024, 1024], 1 / 1024)
        for _ in range(2000):
            x = weft.linear(x, w)
        graph.output("y", x)
        session = weft.Session(graph, threads=1)
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(session.run)
            while not running.done():
                session.cancel()
                threading.Event().wait(0.01)
        self.assertIs(running.exception().status, weft.Status.CANCELLED)

    def test_threads_that_share_a_session_or_a_graph_take_turns(self):
        graph = layer()
        session = weft.Session(graph, {"w": W})

        def work(number):
            x = np.full((number % 64, 3), number, np.float32)
            graph.output(f"y{number}", graph.find("x") + number)
            np.testing.assert_array_equal(session.run({"x": x})["y"], x @ W.T + 1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(200)))
        results = weft.run(graph, {"x": X}, weights={"w": W})
        np.testing.assert_array_equal([results[f"y{i}"] for i in range(200)], [X + i for i in range(200)])
