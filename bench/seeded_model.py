"""Writes a Llama GGUF of a well-known shape, filled with seeded noise directly in its stored types."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    feed_forward: int
    heads: int
    key_heads: int
    vocabulary: int
    context: int
    tied: bool = False


SHAPES = {
    "1.1B": Shape(22, 2048, 5632, 32, 4, 32000, 2048),  # TinyLlama
    "135M": Shape(30, 576, 1536, 9, 3, 49152, 8192, tied=True),  # SmolLM2
    "4M": Shape(4, 256, 768, 4, 2, 1024, 512),  # the least on which every type occurs
}


@dataclass(frozen=True)
class Mix:
    """The types that llama-quantize gives: to most matrices, to the output head, and to the most sensitive ones."""

    most: Type
    head: Type
    sensitive: Type


MIXES = {
    "Q4_0": Mix(Type.Q4_0, Type.Q6_K, Type.Q4_0),
    "Q5_0": Mix(Type.Q5_0, Type.Q6_K, Type.Q5_0),
    "Q8_0": Mix(Type.Q8_0, Type.Q8_0, Type.Q8_0),
    "Q4_K_M": Mix(Type.Q4_K, Type.Q6_K, Type.Q6_K),
    "Q5_K_M": Mix(Type.Q5_K, Type.Q6_K, Type.Q6_K),
    "Q6_K": Mix(Type.Q6_K, Type.Q6_K, Type.Q6_K),
    "F16": Mix(Type.F16, Type.F16, Type.F16),
    "F32": Mix(Type.F32, Type.F32, Type.F32),
}

# For rows that are no multiple of 256. In place of Q5_K, llama-quantize takes Q5_1, which weft lacks.
NARROW_TYPES = {Type.Q4_K: Type.Q5_0, Type.Q5_K: Type.Q5_0, Type.Q6_K: Type.Q8_0}

# Where a block keeps its F16 scale, and the mean code that an F16 minimum after it must cancel, if it has one.
SCALES = {
    Type.Q4_0: (0, None),
    Type.Q5_0: (0, None),
    Type.Q8_0: (0, None),
    Type.Q4_K: (0, 7.5),
    Type.Q5_K: (0, 15.5),
    Type.Q6_K: (208, None),
}


def tensors(shape: Shape, mix: Mix) -> Iterator[tuple[str, tuple[int, ...], Type]]:
    """Each tensor's name, shape and type."""

    def matrix(name: str, rows: int, columns: int, kind: Type) -> tuple[str, tuple[int, ...], Type]:
        return f"{name}.weight", (rows, columns), NARROW_TYPES.get(kind, kind) if columns % 256 else kind

    width, key_width = shape.width, shape.width // shape.heads * shape.key_heads
    yield matrix("token_embd", shape.vocabulary, width, mix.head if shape.tied else mix.most)
    for layer in range(shape.layers):
        first, last = shape.layers // 8, 7 * shape.layers // 8
        sensitive = mix.sensitive if not first <= layer < last or (layer - first) % 3 == 2 else mix.most
        yield f"blk.{layer}.attn_norm.weight", (width,), Type.F32
        yield matrix(f"blk.{layer}.attn_q", width, width, mix.most)
        yield matrix(f"blk.{layer}.attn_k", key_width, width, mix.most)
        yield matrix(f"blk.{layer}.attn_v", key_width, width, sensitive)
        yield matrix(f"blk.{layer}.attn_output", width, width, mix.most)
        yield f"blk.{layer}.ffn_norm.weight", (width,), Type.F32
        yield matrix(f"blk.{layer}.ffn_gate", shape.feed_forward, width, mix.most)
        yield matrix(f"blk.{layer}.ffn_up", shape.feed_forward, width, mix.most)
        yield matrix(f"blk.{layer}.ffn_down", width, shape.feed_forward, sensitive)
    yield "output_norm.weight", (width,), Type.F32
    if not shape.tied:
        yield matrix("output", shape.vocabulary, width, mix.head)


def random_blocks(random: np.random.Generator, kind: Type, count: int, deviation: float) -> NDArray[np.uint8]:
    """Random codes, with scales under which the weights have mean 0 and about this deviation."""
    offset, mean_code = SCALES[kind]
    block_bytes = gguf.GGML_QUANT_SIZES[kind][1]
    blocks = random.integers(256, size=(count, block_bytes), dtype=np.uint8)
    if kind == Type.Q8_0:
        blocks[blocks == 0x80] = 0  # no quantizer writes -128, and kernels may count on that
    halves = blocks.view(np.float16)

    def set_scales(scales: NDArray[np.float64]) -> None:
        halves[: len(scales), offset // 2] = scales
        if mean_code is not None:
            halves[: len(scales), offset // 2 + 1] = scales * mean_code

    sample = min(count, 256)
    set_scales(np.ones(sample))
    scale = deviation / float(gguf.dequantize(blocks[:sample], kind).std())
    signs = random.choice([-1.0, 1.0], count) if mean_code is None else 1.0
    set_scales(scale * signs * random.uniform(0.75, 1.25, count))
    return blocks


def random_bytes(random: np.random.Generator, size: tuple[int, ...], kind: Type) -> NDArray[np.uint8]:
    if len(size) == 1:
        return random.uniform(0.8, 1.2, size).astype(np.float32).view(np.uint8)
    deviation = size[1] ** -0.5  # so that activations keep their size from layer to layer
    if kind in SCALES:
        return random_blocks(random, kind, size[0] * size[1] // gguf.GGML_QUANT_SIZES[kind][0], deviation)
    values = random.standard_normal(size, dtype=np.float32) * np.float32(deviation)
    return values.astype(np.float16 if kind == Type.F16 else np.float32).view(np.uint8)


def add_vocabulary(writer: gguf.GGUFWriter, size: int) -> None:
    """A SentencePiece vocabulary: three marks, the bytes, then ever longer strings of letters."""
    marks = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
    kinds = [gguf.TokenType.UNKNOWN] + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.BYTE] * 256
    words = ["\u2581", *ascii_lowercase]
    for stem in words:
        if len(words) >= size:
            break
        words.extend(stem + letter for letter in ascii_lowercase)
    words = words[: size - len(marks)]
    writer.add_tokenizer_model("llama")
    writer.add_token_list(marks + words)
    writer.add_token_scores([0.0] * len(marks) + [-float(rank) for rank in range(len(words))])
    writer.add_token_types(kinds + [gguf.TokenType.NORMAL] * len(words))
    writer.add_unk_token_id(0)
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)


def write_model(path: Path, shape_name: str, mix_name: str, seed: int = 0) -> None:
    shape = SHAPES[shape_name]
    partial = path.with_name(path.name + ".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(f"Seeded {shape_name} {mix_name}")
    writer.add_file_type(gguf.LlamaFileType["ALL_F32" if mix_name == "F32" else f"MOSTLY_{mix_name}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(shape.layers)
    writer.add_context_length(shape.context)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.feed_forward)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.key_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_dimension_count(shape.width // shape.heads)
    writer.add_rope_freq_base(10000.0)
    add_vocabulary(writer, shape.vocabulary)

    listed = list(tensors(shape, MIXES[mix_name]))
    for name, size, kind in listed:
        byte_shape = gguf.quant_shape_to_byte_shape(size, kind)
        writer.add_tensor_info(name, byte_shape, np.dtype(np.uint8), int(np.prod(byte_shape)), kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        random = np.random.default_rng(seed)
        for _, size, kind in listed:
            writer.write_tensor_data(random_bytes(random, size, kind))
        writer.close()
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="1.1B")
    parser.add_argument("--type", choices=MIXES, default="Q4_0")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_model(arguments.output, arguments.shape, arguments.type, arguments.seed)


if __name__ == "__main__":
    main()
