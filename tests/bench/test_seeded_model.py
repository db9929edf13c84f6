"""Seeded models, as the gguf package reads them."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np

WRITER = Path(os.environ["WEFT_BUILD_DIR"]) / "seeded-model"


def call(*words, **options):
    return subprocess.run([WRITER, *words], capture_output=True, text=True, **options)


def weights_of(path):
    return {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in gguf.GGUFReader(path).tensors}


class SeededModel(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, *words, **options):
        done = call(self.folder / name, "--shape", "4M", "--layers", "1", *words, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.folder / name

    def weft(self, *words):
        done = subprocess.run(
            [WRITER.with_name("weft"), *words, "-dev", "none"], capture_output=True, text=True, cwd=self.folder
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_every_type_keeps_the_size_of_activations_and_widens_exactly(self):
        types = call().stderr.split("types:")[1].splitlines()[0].split()
        self.assertIn("Q4_K_M", types)
        for name in types:
            with self.subTest(name):
                path = self.write("model", "--type", name)
                self.assertIn(
                    name, gguf.LlamaFileType(gguf.GGUFReader(path).fields["general.file_type"].contents()).name
                )
                weights, widened = weights_of(path), weights_of(self.write("wide", "--type", name, "--widen"))
                for key, values in weights.items():
                    np.testing.assert_allclose(widened[key], values, rtol=0, atol=1e-7)
                    if values.ndim == 2:
                        self.assertAlmostEqual(values.std() * values.shape[1] ** 0.5, 1, delta=0.1)
                        self.assertAlmostEqual(values.mean() / values.std(), 0, delta=0.05)
                        self.assertGreater(len(np.unique(values[:, :8], axis=0)), len(values) / 2)

    def test_the_bytes_follow_from_the_seed_alone(self):
        one, three = (self.write(count, env={"WEFT_CPUS": count}).read_bytes() for count in "13")
        self.assertEqual(one, three)
        self.assertNotEqual(one, self.write("other", "--seed", "1").read_bytes())

    def test_the_facts_are_those_of_the_file(self):
        lines = call("--facts", "--shape", "4M", "--layers", "1").stdout.splitlines()
        facts = {name: int(number) for name, number in map(str.split, lines)}
        reader = gguf.GGUFReader(self.write("model"))
        matrices = [tensor for tensor in reader.tensors if tensor.name.startswith("blk") and len(tensor.shape) == 2]
        self.assertEqual(facts["block_weights"], sum(tensor.n_elements for tensor in matrices))
        self.assertEqual(facts["table_bytes"], reader.tensors[0].n_bytes)
        self.assertEqual(len(set(reader.fields["tokenizer.ggml.tokens"].contents())), facts["vocabulary"])

    def test_the_router_spreads_tokens_over_the_experts(self):
        model, graph, chosen = self.write("model", "--shape", "MoE", "--layers", "4"), "graph.weft", "chosen.npy"
        tokens = ",".join(map(str, np.random.default_rng(0).integers(32000, size=128)))
        self.weft("export", "-m", model, "-o", graph, "--external-weights")
        self.weft("eval", graph, "-r", "1", "-i", f"tokens={tokens}", "-o", f"blk.3.chosen_experts={chosen}")
        counts = np.bincount(np.load(self.folder / chosen).ravel(), minlength=32)
        self.assertEqual(counts.sum(), 128 * 6)
        self.assertTrue(counts.min() > counts.mean() / 3 and counts.max() < 2 * counts.mean(), counts)

    def test_a_token_counts_only_the_experts_that_it_chooses(self):
        model = self.write("model", "--shape", "MoE")
        matrices = [tensor for tensor in gguf.GGUFReader(model).tensors[1:] if len(tensor.shape) > 1]
        used = [(tensor, 6 / 32 if len(tensor.shape) == 3 else 1) for tensor in matrices]
        (item,) = json.loads(self.weft("bench", "-m", model, "-p", "0", "-n", "1", "--limits", "-o", "json"))
        attention_bytes = 2 * 256 * 2 + 2 * 1024 * 4  # one key and value, the queries and the result
        self.assertEqual(item["token_bytes"], sum(t.n_bytes * share for t, share in used) + attention_bytes)
        self.assertEqual(item["token_multiply_adds"], sum(t.n_elements * share for t, share in used) + 2 * 1024)

    def test_the_8b_shape_has_the_parameters_of_llama_3(self):
        facts = {name: int(n) for name, n in map(str.split, call("--facts", "--shape", "8B").stdout.splitlines())}
        self.assertEqual(facts["block_weights"] + 2 * facts["head_weights"] + 65 * facts["width"], 8_030_261_248)

    def test_a_wrong_call_or_a_failure_leaves_the_folder_as_it_was(self):
        path = self.folder / "model"
        path.write_text("old")
        for words in ("--type Q9", "--shape 9B", "--layers 0", "--layers 2x", "--seed -1", "--facts", "--no", "more"):
            self.assertEqual(call(path, *words.split()).returncode, 2, words)
        done = call(path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"{path}: cannot write", done.stderr)
        self.assertIn("no regular file", call(self.folder).stderr)
        self.assertEqual([file.read_text() for file in self.folder.iterdir()], ["old"])
