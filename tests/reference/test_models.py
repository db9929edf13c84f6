"""Models' logits and greedy text against what `transformers` recorded (see make_model_references.py)."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
import safetensors
from program import DATA, F32_CACHE, logits_of, require_model, weft
from safetensors.numpy import load_file, save_file


class RealModels(unittest.TestCase):
    def check(self, name, model):
        require_model(self, model)
        expected = load_file(DATA / f"{name}.expected.safetensors")
        text = expected["text"].tobytes()
        self.assertEqual(json.loads(weft("tokenize", "-m", model, "-p", text, "--ids")), expected["tokens"].tolist())

        logits = np.take_along_axis(logits_of(model, expected["tokens"]), expected["columns"].astype(int), axis=1)
        np.testing.assert_allclose(logits, expected["logits"], rtol=0, atol=2e-3)
        continuation = weft("run", "-m", model, "-p", text, "-n", "32", "--temp", "0", *F32_CACHE)
        self.assertEqual(continuation, expected["continuation"].tobytes())

    def test_distilgpt2(self):
        self.check("distilgpt2", "hf:distilbert/distilgpt2")

    def test_smollm2(self):
        self.check("SmolLM2", "hf:HuggingFaceTB/SmolLM2-135M-Instruct")


def folder_tensors(folder):
    for file in folder.glob("*.safetensors"):
        for name, tensor in safetensors.deserialize(file.read_bytes()):
            halves = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
            is_brain = tensor["dtype"] == "BF16"
            yield name, (halves.astype(np.uint32) << 16).view(np.float32) if is_brain else halves.view(np.float16)


def add_llama_settings(writer, config):
    rope, width = config["rope_parameters"], config["head_dim"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(width)
    writer.add_value_length(width)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rope["factor"])
    if rope["rope_type"] == "llama3":
        turns = rope["original_max_position_embeddings"] / rope["rope_theta"] ** (np.arange(0, width, 2) / width)
        share = np.interp(
            turns / (2 * np.pi), [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1]
        )
        writer.add_tensor("rope_freqs.weight", (1 / share).astype(np.float32))


def add_gpt2_settings(writer, config):
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])


def convert(folder, path):
    """A GGUF without a tokenizer, under the names that the gguf package gives."""
    config = json.loads((folder / "config.json").read_text())
    is_llama = config["model_type"] == "llama"
    writer = gguf.GGUFWriter(path, config["model_type"])
    (add_llama_settings if is_llama else add_gpt2_settings)(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA if is_llama else gguf.MODEL_ARCH.GPT2, 2)
    for name, values in folder_tensors(folder):
        if "q_proj" in name or "k_proj" in name:  # a head's two halves are interleaved
            values = (
                values.reshape(-1, 2, config["head_dim"] // 2, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)
            )
        if ".c_" in name:
            values = values.T
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), np.ascontiguousarray(values))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class SeededModels(unittest.TestCase):
    def test_a_gguf_agrees_with_its_folder_and_with_transformers(self):
        for name in ("llama", "llama3", "llama-biased", "gpt2"):
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                expected = load_file(DATA / f"{name}.expected.safetensors")
                convert(DATA / name, Path(folder) / "model.gguf")
                logits = logits_of(Path(folder) / "model.gguf", expected["tokens"])
                np.testing.assert_allclose(logits[expected["rows"]], expected["logits"], rtol=0, atol=2e-4)
                np.testing.assert_allclose(logits, logits_of(DATA / name, expected["tokens"]), rtol=0, atol=2e-4)

    def test_other_ways_to_save_gpt2_give_the_same_logits(self):
        saved = load_file(DATA / "gpt2" / "model.safetensors")
        embedding = saved.pop("transformer.wte.weight")
        masks = {"h.0.attn.bias": np.tri(200, dtype=bool)[None, None], "h.0.attn.masked_bias": np.array(-1e4, "f4")}
        bare = {name.removeprefix("transformer."): values for name, values in saved.items()}
        ways = {
            "without a head, and with masks": {**bare, "wte.weight": embedding, **masks},
            "with only the head of the tied pair": {**saved, "lm_head.weight": embedding},
            "with both": {**saved, "transformer.wte.weight": embedding, "lm_head.weight": embedding},
        }
        expected = logits_of(DATA / "gpt2", [3, 1, 4])
        for way, tensors in ways.items():
            with self.subTest(way), tempfile.TemporaryDirectory() as folder:
                shutil.copy(DATA / "gpt2" / "config.json", folder)
                save_file(tensors, Path(folder) / "model.safetensors")
                np.testing.assert_allclose(logits_of(folder, [3, 1, 4]), expected, rtol=0, atol=1e-5)
