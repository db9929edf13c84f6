"""GGUF, npy and safetensors files, exchanged with the packages that define them."""

import ctypes as c
import itertools
import json
import os
import tempfile
import unittest
from pathlib import Path

import gguf
import libweft
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf import GGUFValueType as ValueType
from libweft import Tensor, WeftError, call, core, opened
from safetensors import numpy as safetensors

DTYPES = {Type.F32: np.float32, Type.F16: np.float16, Type.I32: np.int32, Type.I64: np.int64}
VOCABULARIES = Path(os.environ.get("WEFT_VOCABULARIES") or Path(__file__).resolve().parents[3] / "shared" / "vocab")
VOCABULARY = VOCABULARIES / "ggml-vocab-llama-spm.gguf"


def as_array(tensor):
    return np.frombuffer(tensor.content, DTYPES[Type(tensor.type)]).reshape(tensor.shape)


def as_python(value):
    kind = ValueType(value.type)
    if kind == ValueType.STRING:
        items = [s.text[: s.length].decode() for s in c.cast(value.items, c.POINTER(libweft.String))[: value.count]]
    else:
        dtype = np.dtype(gguf.GGUFReader.gguf_scalar_to_np[kind])
        items = np.frombuffer(c.string_at(value.items, value.count * dtype.itemsize), dtype).tolist()
    return items if value.is_array else items[0]


class FileTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)


class Gguf(FileTest):
    def write_sample(self, alignment=32, endianness=gguf.GGUFEndian.LITTLE):
        """Every kind of value, and a tensor of every type but Q8_1, on whose size the package and ggml differ."""
        path = self.folder / "theirs.gguf"
        writer = gguf.GGUFWriter(path, "llama", endianess=endianness)
        writer.add_custom_alignment(alignment)
        for kind, dtype in gguf.GGUFReader.gguf_scalar_to_np.items():
            numbers = np.array([-3.5, 0, 100]).astype(np.int8).astype(dtype).tolist()
            writer.add_key_value(f"one.{kind.name}", numbers[0], kind)
            writer.add_key_value(f"many.{kind.name}", numbers, ValueType.ARRAY, kind)
        writer.add_array("words", ["", "warp", "\0", "糸"])
        for kind, (_, block_bytes) in gguf.GGML_QUANT_SIZES.items():
            if kind != Type.Q8_1:
                blocks = self.random.integers(0, 256, (2, 3, 5 * block_bytes), np.uint8)
                writer.add_tensor(kind.name, blocks, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return path

    def assert_read_alike(self, path):
        reader = gguf.GGUFReader(path)
        with opened("gguf", path) as handle:
            info = core.weft_gguf_describe(handle).contents
            self.assertEqual(
                [(entry.key.decode(), as_python(entry.value)) for entry in info.metadata.items[: info.metadata.count]],
                [(key, field.contents()) for key, field in reader.fields.items() if not key.startswith("GGUF.")],
            )
            for ours, theirs in zip(info.tensors.items[: info.tensors.count], reader.tensors, strict=True):
                self.assertEqual(ours.name.decode(), theirs.name)
                self.assertEqual(core.weft_gguf_tensor_type_name(ours.type).decode(), theirs.tensor_type.name)
                self.assertEqual(ours.shape, tuple(reversed(theirs.shape)))
                self.assertEqual(ours.content, theirs.data.tobytes())

    def rewritten(self, path):
        copy = self.folder / "ours.gguf"
        with opened("gguf", path) as handle:
            info = core.weft_gguf_describe(handle).contents
            call(core.weft_gguf_write, os.fsencode(copy), info.metadata, info.tensors)
        return copy.read_bytes()

    def test_files_are_read_alike_and_written_with_the_same_bytes(self):
        for alignment in (1, 8, 32, 4096):
            with self.subTest(alignment):
                path = self.write_sample(alignment)
                self.assert_read_alike(path)
                self.assertEqual(self.rewritten(path), path.read_bytes())

    def test_a_big_endian_file_is_named(self):
        path = self.write_sample(endianness=gguf.GGUFEndian.BIG)
        with self.assertRaisesRegex(WeftError, "big-endian"), opened("gguf", path):
            pass

    @unittest.skipUnless(VOCABULARY.is_file(), f"{VOCABULARY} is absent")
    def test_a_real_vocabulary_is_read_alike(self):
        self.assert_read_alike(VOCABULARY)


class Npy(FileTest):
    def test_every_dtype_order_and_version_is_read(self):
        becomes = {"f2": "f2", "f4": "f4", "f8": "f4", "i8": "i8", "u4": "i8", "u8": "i8"}
        becomes |= dict.fromkeys(("b1", "i1", "i2", "i4", "u1", "u2"), "i4")
        shapes = ((), (5,), (0, 3), (33, 70), (2, 3, 1, 4, 2, 5))
        path = self.folder / "theirs.npy"
        for code, byte_order, order, shape in itertools.product(becomes, "<>", "CF", shapes):
            values = self.random.normal(size=shape) if code[0] == "f" else self.random.integers(2**63, size=shape)
            array = np.array(values % 2 if code == "b1" else values).astype(byte_order + code, order=order)
            version = (int(self.random.integers(1, 4)), 0)
            with path.open("wb") as file:
                np.lib.format.write_array(file, array, version)
            with self.subTest(f"{array.dtype.str} {order} {shape} {version}"), opened("npy", path) as handle:
                found = as_array(core.weft_npy_tensor(handle).contents)
                np.testing.assert_array_equal(found, array.astype(becomes[code]), strict=True)

    def written(self, tensor):
        path = self.folder / "ours.npy"
        call(core.weft_npy_write, os.fsencode(path), c.byref(tensor))
        return np.load(path)

    def test_numpy_reads_what_is_written(self):
        for (kind, dtype), shape in itertools.product(DTYPES.items(), ((), (5,), (0, 10**12), (2, 3, 1, 4, 2, 5))):
            with self.subTest(f"{kind.name} {shape}"):
                array = np.array(self.random.normal(0, 1000, shape)).astype(dtype)
                np.testing.assert_array_equal(self.written(Tensor.over(array, kind)), array, strict=True)

    def test_types_that_numpy_lacks_are_written_as_floats(self):
        values = self.random.normal(size=(3, 200, 1024)).astype(np.float32)
        for kind in (Type.BF16, Type.Q5_0):
            blocks = gguf.quants.quantize(values, kind)
            found = self.written(Tensor.over(blocks, kind, values.shape))
            np.testing.assert_array_equal(found, gguf.quants.dequantize(blocks, kind), strict=True)


class Safetensors(FileTest):
    def test_a_file_and_its_shards_hold_the_same_tensors(self):
        shapes = ((), (0, 2), (3, 5), (2, 1, 3, 1, 2, 2))
        dtypes = (*DTYPES.values(), np.bool_, np.uint8, np.int16, np.float64, np.complex64)
        arrays = {
            f'層 "{np.dtype(dtype)}" {shape}': np.array(self.random.uniform(0, 100, shape)).astype(dtype)
            for dtype, shape in itertools.product(dtypes, shapes)
        }
        safetensors.save_file(arrays, self.folder / "whole.safetensors", {"format": "pt"})
        shards = {name: f"model-0000{i % 3 + 1}-of-00003.safetensors" for i, name in enumerate(arrays)}
        for shard in set(shards.values()):
            safetensors.save_file({n: a for n, a in arrays.items() if shards[n] == shard}, self.folder / shard)
        (self.folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}))

        for path, (name, array) in itertools.product((self.folder / "whole.safetensors", self.folder), arrays.items()):
            with self.subTest(f"{path.name} {name}"), opened("safetensors", path) as handle:
                find = (libweft.safetensors.weft_safetensors_find, handle, name.encode())
                if array.dtype in DTYPES.values():
                    np.testing.assert_array_equal(as_array(call(*find).contents), array, strict=True)
                else:
                    self.assertRaisesRegex(WeftError, "has dtype", call, *find)
