"""Logits of files made by llama-quantize, against llama.cpp's and against exact arithmetic on the same weights.

Both programs round activations to 8 bits, so neither is exact, and llama.cpp's own distance is the yardstick. Its
programs come from LLAMA_CPP_BIN or the PATH. WEFT_REFERENCE_GGUF names an F32, F16 or BF16 Llama to use instead of a
seeded one.
"""

import os
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import llama_program
from program import logits_of, run

SEEDED_MODEL = Path(os.environ["WEFT_BUILD_DIR"]) / "seeded-model"
TYPES = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K_M", "Q4_K_M", "Q5_K_M", "Q6_K", "IQ4_NL", "IQ4_XS"]
TYPES += ["F16", "BF16"]
# From 32 tokens on, a build with BLAS dequantizes the weights instead of using its quantized kernels.
LLAMA_FLAGS = ["-c", "512", "-ub", "16", "-fa", "off", "-ctk", "f32", "-ctv", "f32"]
TEXT = (
    "A loom holds one set of threads under tension, so that another can be passed over and under them. The threads "
    "that are held are the warp, and the one that travels is the weft. For thousands of years a weaver lifted the warp "
    "by hand, row after row, and kept the pattern in her head."
)


def exact_logits(path, tokens):
    """Llama in float64, on the weights as the gguf package dequantizes them."""
    reader = gguf.GGUFReader(path)
    tensors = {tensor.name: tensor for tensor in reader.tensors}

    def setting(key):
        return reader.fields[f"llama.{key}"].contents()

    def weight(name):
        tensor = tensors[f"{name}.weight"]
        return gguf.dequantize(tensor.data, tensor.tensor_type).astype(np.float64)

    def normalize(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + setting("attention.layer_norm_rms_epsilon")) * weight(name)

    count, heads, width = len(tokens), setting("attention.head_count"), setting("rope.dimension_count")
    turns = np.exp(1j * np.outer(np.arange(count), setting("rope.freq_base") ** (-np.arange(0, width, 2) / width)))

    def project_heads(x, name, rotate):
        y = (x @ weight(name).T).reshape(count, -1, width)
        y = (y.view(np.complex128) * turns[:, None]).view(np.float64) if rotate else y
        return np.repeat(y, heads // y.shape[1], axis=1).swapaxes(0, 1)

    x = weight("token_embd")[tokens]
    for layer in (f"blk.{i}" for i in range(setting("block_count"))):
        h = normalize(x, f"{layer}.attn_norm")
        queries, keys, values = (project_heads(h, f"{layer}.attn_{part}", part != "v") for part in "qkv")
        scores = np.where(np.tri(count, dtype=bool), queries @ keys.swapaxes(1, 2) / np.sqrt(width), -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ values
        x = x + mixed.swapaxes(0, 1).reshape(count, -1) @ weight(f"{layer}.attn_output").T
        h = normalize(x, f"{layer}.ffn_norm")
        gate, up = h @ weight(f"{layer}.ffn_gate").T, h @ weight(f"{layer}.ffn_up").T
        x = x + (gate / (1 + np.exp(-gate)) * up) @ weight(f"{layer}.ffn_down").T
    return normalize(x, "output_norm") @ weight("output" if "output.weight" in tensors else "token_embd").T


def distance(a, b):
    return float(np.sqrt(np.mean((a - b) ** 2)))


class QuantizedModels(unittest.TestCase):
    def test_weft_is_as_near_to_exact_as_llama_cpp_is(self):
        quantize, results = llama_program("llama-quantize"), llama_program("llama-results")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = os.environ.get("WEFT_REFERENCE_GGUF") or folder / "source.gguf"
        if source == folder / "source.gguf":
            run(SEEDED_MODEL, source, "--shape", "4M", "--type", "F32")

        print("\n| type | llama.cpp from exact | weft from exact | weft from llama.cpp |\n|---|--:|--:|--:|")
        for name in TYPES:
            with self.subTest(name):
                model, output = folder / "model.gguf", folder / "results.gguf"
                run(quantize, source, model, name)
                run(results, "-m", model, "-p", TEXT, "-o", output, *LLAMA_FLAGS)
                recorded = {tensor.name: np.array(tensor.data) for tensor in gguf.GGUFReader(output).tensors}
                tokens = recorded["tokens"]
                theirs, ours = recorded["logits"].reshape(len(tokens), -1), logits_of(model, tokens)
                exact = exact_logits(model, tokens)

                allowed = distance(theirs, exact)
                print(f"| {name} | {allowed:.1e} | {distance(ours, exact):.1e} | {distance(ours, theirs):.1e} |")
                self.assertLess(allowed, 0.1 * exact.std(), "the yardstick itself is off")
                self.assertLess(distance(ours, exact), 1.25 * allowed)
                self.assertLess(distance(ours, theirs), 1.75 * allowed)  # two independent errors give 1.41
