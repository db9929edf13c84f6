"""Reads a .weft file as docs/weft-files.md tells it, with the gguf package and the xxHash library."""

import ctypes
import subprocess
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from program import WEFT
from safetensors.numpy import load_file

MODELS = Path(__file__).parent / "models"


def xxh64(data):
    function = ctypes.CDLL("libxxhash.so.0").XXH64
    function.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    function.restype = ctypes.c_uint64
    return function(data, len(data), 0)


def export(model, path, *flags):
    subprocess.run([WEFT, "export", "-m", model, "-o", path, *flags], check=True, capture_output=True)
    return gguf.GGUFReader(path)


class Archives(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "model.weft"

    def test_the_checksums_and_weights_are_where_the_manual_says(self):
        file = export(MODELS / "gpt2", self.path)
        data = self.path.read_bytes()
        self.assertEqual(data[32:52], b"weft.version\4\0\0\0\1\0\0\0")
        header = data[:77] + bytes(8) + data[85 : file.data_offset]
        self.assertEqual(file.fields["weft.checksum"].contents(), xxh64(header))
        self.assertEqual(file.fields["weft.data_checksum"].contents(), xxh64(data[file.data_offset :]))
        self.assertEqual(bytes(file.fields["weft.graph"].contents()[:5]), b"weft\1")
        self.assertEqual({tensor.data_offset % 64 for tensor in file.tensors}, {0})

        stored = load_file(MODELS / "gpt2/model.safetensors")["transformer.h.1.mlp.c_fc.weight"]
        (found,) = (tensor for tensor in file.tensors if tensor.name == "blk.1.ffn_up.weight")
        np.testing.assert_array_equal(found.data, stored.T)

    def write_gguf(self, path, tensors, config):
        writer = gguf.GGUFWriter(path, "gpt2")
        writer.add_block_count(config["llm.layers"].contents())
        writer.add_embedding_length(config["llm.width"].contents())
        writer.add_head_count(config["llm.heads"].contents())
        writer.add_context_length(config["llm.context"].contents())
        writer.add_feed_forward_length(len(tensors["blk.0.ffn_up.bias"]))
        writer.add_layer_norm_eps(1e-5)
        for name, values in tensors.items():
            writer.add_tensor(name, values)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

    def test_external_weights_are_known_by_checksums_of_any_length(self):
        whole = export(MODELS / "gpt2", self.folder / "whole.weft")
        weights = self.folder / "weights.gguf"
        self.write_gguf(weights, {tensor.name: tensor.data for tensor in whole.tensors}, whole.fields)
        start, plain = gguf.GGUFReader(weights).data_offset, weights.read_bytes()
        for extra in (0, 1, 4, 8, 15, 31):
            data = plain + bytes(extra)
            weights.write_bytes(data)
            file = export(weights, self.path, "--external-weights")
            self.assertEqual(file.fields["weft.external.path"].contents(), "weights.gguf")
            expected = [len(data), xxh64(data[:start]), xxh64(data[start:])]
            self.assertEqual(file.fields["weft.external.fingerprint"].contents(), expected)
            self.assertEqual(file.tensors, [])
            self.assertEqual(file.fields["weft.data_checksum"].contents(), xxh64(b""))
