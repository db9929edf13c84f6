"""`weft quantize` against llama-quantize, which comes from LLAMA_CPP_BIN or the PATH."""

import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import llama_program
from program import WEFT, logits_of, weft

MIXES = "Q2_K_S Q2_K Q3_K_S Q3_K_M Q3_K_L MXFP4_MOE IQ4_XS IQ4_NL Q4_0 Q4_K_S Q4_K_M Q4_1 Q5_0 Q5_K_S Q5_K_M Q5_1 Q6_K"
MIXES += " Q8_0 F16 BF16 F32"


@dataclass
class Sketch:
    """The settings and tensor names of a model. Quantizing reads no more, so its matrices may have few rows."""

    architecture: str
    layers: int
    key_heads: int = 8
    experts: int = 0
    width: int = 256
    tied: bool = False

    def shapes(self):
        joined = self.architecture in ("gpt2", "phi3")
        parts = ["attn_qkv"] if joined else ["attn_q", "attn_k", "attn_v"]
        parts += ["attn_output", *(["ffn_gate_inp"] if self.experts else [])]
        outer = ["token_embd", *([] if self.tied else ["output"])]
        outer += {"gpt2": ["position_embd"], "bert": ["position_embd", "token_types"]}.get(self.architecture, [])
        shapes = {f"{part}.weight": (2, self.width) for part in outer}
        for layer in range(self.layers):
            shapes |= {f"blk.{layer}.{part}.weight": (2, self.width) for part in parts}
            shapes |= {f"blk.{layer}.attn_{part}": (self.width,) for part in ("norm.weight", "output.bias")}
            ending, shape = ("_exps", (self.experts, 2)) if self.experts else ("", (2,))
            for part, columns in (("gate", self.width), ("up", self.width), ("down", 256)):
                shapes[f"blk.{layer}.ffn_{part}{ending}.weight"] = (*shape, columns)
        return shapes

    def write(self, path, tensors, **options):
        writer = gguf.GGUFWriter(path, self.architecture, **options)
        writer.add_block_count(self.layers)
        writer.add_context_length(64)
        writer.add_embedding_length(self.width)
        writer.add_feed_forward_length(256)
        writer.add_head_count(8)
        writer.add_head_count_kv(self.key_heads)
        writer.add_layer_norm_eps(1e-5)
        writer.add_layer_norm_rms_eps(1e-5)
        if self.experts:
            writer.add_expert_count(self.experts)
            writer.add_expert_used_count(2)
        for name, values in tensors.items():
            writer.add_tensor(name, values.astype(np.float32))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def noise(shapes):
    random = np.random.default_rng(1)
    return {name: 0.02 * random.standard_t(6, shape) for name, shape in shapes.items()}


SKETCHES = [
    Sketch("llama", 17, key_heads=2),
    Sketch("llama", 17, key_heads=2, experts=8),
    Sketch("qwen2", 8, width=288, tied=True),
]
LONG_SKETCHES = [
    Sketch("llama", 32),
    Sketch("llama", 80),
    Sketch("llama", 80, key_heads=1),
    Sketch("llama", 30, key_heads=4, width=576, tied=True),
    Sketch("qwen2", 80),
    Sketch("qwen3", 28, key_heads=4, tied=True),
    Sketch("qwen3moe", 24, key_heads=1, experts=16),
    Sketch("gemma3", 26, key_heads=2, width=1152, tied=True),
    Sketch("phi3", 32),
    Sketch("gpt2", 12, tied=True),
    Sketch("bert", 6, width=384, tied=True),
]


class Mixes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source, self.ours, self.theirs = (self.folder / f"{name}.gguf" for name in ("source", "ours", "theirs"))

    def llama_quantize(self, *words):
        program = llama_program("llama-quantize")
        done = subprocess.run([program, *words], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        return done.stderr

    def test_every_tensor_gets_llama_quantizes_type(self):
        """A dry run, since it makes Q2_K_S only with an importance matrix."""
        for sketch in SKETCHES + (LONG_SKETCHES if os.environ.get("WEFT_TEST_LONG") else []):
            sketch.write(self.source, noise(sketch.shapes()))
            for mix in MIXES.split():
                log = self.llama_quantize("--dry-run", self.source, mix)
                theirs = re.findall(r"^\[ *\d+/ *\d+\] (\S+) .*?(?:\((\w+)\))?$", log, re.MULTILINE)
                weft("quantize", self.source, self.ours, mix)
                ours = re.findall(
                    r"^ *(\S+\.(?:weight|bias)) +(\w+)", weft("inspect", self.ours).decode(), re.MULTILINE
                )
                with self.subTest(sketch=sketch, mix=mix):
                    self.assertEqual(len(ours), len(sketch.shapes()))
                    self.assertEqual(dict(ours), {name: kind.upper() or "F32" for name, kind in theirs})

    def test_errors_are_at_most_two_percent_larger(self):
        sketch = Sketch("llama", 1, experts=2)
        exact = noise({name: (*shape[:-2], 64, shape[-1]) for name, shape in sketch.shapes().items() if shape[1:]})
        sketch.write(self.source, exact)
        for mix in MIXES.split()[1:]:
            self.llama_quantize(self.source, self.theirs, mix)
            weft("quantize", self.source, self.ours, mix)
            files = [gguf.GGUFReader(path) for path in (self.ours, self.theirs)]
            self.assertEqual(*(file.fields["general.file_type"].contents() for file in files))
            for pair in zip(*(sorted(file.tensors, key=lambda tensor: tensor.name) for file in files), strict=True):
                values = exact[pair[0].name].astype(np.float32)
                ours, theirs = (np.linalg.norm(gguf.dequantize(one.data, one.tensor_type) - values) for one in pair)
                self.assertLessEqual(ours, 1.02 * theirs, f"{mix}, {pair[0].name}")

    def test_shards_give_the_file_that_the_whole_does(self):
        sketch = Sketch("llama", 2)
        tensors = noise(sketch.shapes())
        sketch.write(self.source, tensors)
        sketch.write(self.folder / "part.gguf", tensors, split_max_tensors=8, small_first_shard=True)
        first, *_, last = sorted(self.folder.glob("part-*"))
        weft("quantize", self.source, self.theirs, "Q4_K_M")
        weft("quantize", first, self.ours, "Q4_K_M")
        self.assertEqual(self.ours.read_bytes(), self.theirs.read_bytes())

        refused = subprocess.run([WEFT, "quantize", first, last, "Q8_0"], capture_output=True, text=True)
        self.assertIn("the model's own file", refused.stderr)
        last.unlink()
        refused = subprocess.run([WEFT, "quantize", first, self.ours, "Q8_0"], capture_output=True, text=True)
        self.assertIn(last.name, refused.stderr)

    def test_outliers_before_gpt2s_head_do_not_blur_its_logits(self):
        shapes = {"token_embd.weight": (64, 256), "position_embd.weight": (64, 256)}
        for part, rows in (("attn_qkv", 768), ("attn_output", 256), ("ffn_up", 256), ("ffn_down", 256)):
            shapes |= {f"blk.0.{part}.weight": (rows, 256), f"blk.0.{part}.bias": (rows,)}
        for norm in ("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"):
            shapes |= {f"{norm}.weight": (256,), f"{norm}.bias": (256,)}
        tensors = noise(shapes)
        tensors["output_norm.weight"] += 1
        tensors["output_norm.bias"][::32] = 200
        Sketch("gpt2", 1).write(self.source, tensors)
        weft("quantize", self.source, self.ours, "Q8_0")
        weft("quantize", self.ours, self.theirs, "F32", "--allow-requantize")
        miss = logits_of(self.ours, range(9)) - logits_of(self.theirs, range(9))
        # One rounding, in steps of 200 / 127, would leave about 0.17.
        self.assertLess(np.sqrt(np.mean(miss**2)), 0.01)
