"""Embeddings against what `transformers` and `sentence-transformers` recorded (see make_embedding_references.py), and
against llama.cpp, whose programs come from LLAMA_CPP_BIN or the PATH."""

import itertools
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from llama_cpp import llama_program
from program import WEFT, require_model, weft
from safetensors.numpy import load_file, save_file

DATA = Path(__file__).resolve().parent / "encoders"
EXPECTED = load_file(DATA / "expected.safetensors")
MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"


def embed(model, *flags):
    texts = DATA / "texts.txt"
    return np.array([json.loads(line) for line in weft("embed", "-m", model, "-f", texts, *flags).splitlines()])


class Embeddings(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weft embeddings ")))

    def assert_aligned(self, ours, theirs, least=0.9999):
        cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
        print(f"1 - cosine is at most {1 - cosines.min():.1e}", end=" ", flush=True)
        self.assertGreaterEqual(cosines.min(), least)

    def converted(self, model, *flags):
        weft("convert", model, self.scratch / "model.gguf", *flags)
        return self.scratch / "model.gguf"

    def changed(self, name, contents, encoding="utf-8"):
        """The seeded folder with one file replaced, or for a dictionary updated."""
        folder = self.scratch / "a folder"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(DATA / "bert", folder)
        if isinstance(contents, dict):
            contents = json.loads((folder / name).read_text()) | contents
        (folder / name).write_text(json.dumps(contents, indent=1), encoding=encoding, newline="\r\n")
        return folder

    def test_minilm_agrees_with_sentence_transformers(self):
        require_model(self, MINILM)
        self.assert_aligned(embed(MINILM), EXPECTED["MiniLM"])
        self.assert_aligned(embed(self.converted(MINILM)), EXPECTED["MiniLM"])

    def test_a_gguf_keeps_the_pooling_and_the_longest_text(self):
        for pooling, mode in {"mean": "mean", "cls": "cls", "last": "lasttoken"}.items():
            folder = self.changed("1_Pooling/config.json", {"pooling_mode": mode})
            for model in folder, self.converted(folder):
                np.testing.assert_allclose(embed(model, "--embd-normalize", "-1"), EXPECTED[pooling], atol=1e-4)

    def llama_cpp(self, model, text):
        """Not llama-embedding, which prints from a thread that it does not wait for, and so may lose its output."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        flags = ["-t", "1", "-fa", "off", "--no-escape", "--no-warmup", "--embedding"]
        flags += ["--save-logits", "--logits-output-dir", folder]
        done = subprocess.run([llama_program("llama-debug"), "-m", model, "-p", text, *flags], capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        return np.fromfile(next(folder.glob("*-embeddings.bin")), np.float32)

    def compare_with_llama_cpp(self, model):
        """llama.cpp neither cuts a text nor has a longest word, and it takes no empty text."""
        lines = (DATA / "texts.txt").read_text(encoding="utf-8").splitlines()
        short = [0 < len(line) < 100 for line in lines]
        theirs = [self.llama_cpp(model, line) for line in itertools.compress(lines, short)]
        self.assert_aligned(embed(model, "--no-parse-special")[short], np.array(theirs))

    def test_the_seeded_gguf_agrees_with_llama_cpp(self):
        for mode in "mean", "cls", "lasttoken":
            self.compare_with_llama_cpp(self.converted(self.changed("1_Pooling/config.json", {"pooling_mode": mode})))

    def test_the_minilm_gguf_agrees_with_llama_cpp(self):
        require_model(self, MINILM)
        self.compare_with_llama_cpp(self.converted(MINILM))

    def test_older_and_resaved_folders_give_the_same(self):
        flags = {"pooling_mode": None, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
        self.assert_aligned(embed(self.changed("1_Pooling/config.json", flags, "utf-8-sig")), EXPECTED["cls"])
        modules = json.loads((DATA / "bert/modules.json").read_text())
        folder = self.changed("modules.json", modules, "utf-16")
        renames = {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"}
        tensors = {"cls.predictions.bias": np.zeros(3, np.float32)}
        for name, tensor in load_file(folder / "model.safetensors").items():
            ending = ".".join(name.split(".")[-2:])
            tensors[f"bert.{name.replace(ending, renames.get(ending, ending))}"] = tensor
        save_file(tensors, folder / "model.safetensors")
        np.testing.assert_array_equal(embed(folder), embed(DATA / "bert"))
        (folder / "modules.json").unlink()
        np.testing.assert_array_equal(embed(folder), embed(DATA / "bert"))
        shorter = self.changed("sentence_bert_config.json", {"max_seq_length": 20.0, "do_lower_case": True})
        np.testing.assert_array_equal(embed(shorter), embed(DATA / "bert", "-c", "20"))

    def test_an_output_spares_the_pooling_files(self):
        folder = self.changed("config.json", {})
        for name in "modules.json", "1_Pooling/config.json":
            done = subprocess.run([WEFT, "convert", folder, folder / name], capture_output=True, text=True)
            self.assertIn("the model's own file", done.stderr)

    def test_what_would_change_the_result_is_refused(self):
        dense = [{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}]
        prompted = {"default_prompt_name": "query", "prompts": {"query": "query: "}}
        cases = [
            ("config.json", {"position_embedding_type": "relative_key"}, "relative_key"),
            ("config.json", {"is_decoder": True}, "is_decoder"),
            ("1_Pooling/config.json", {"pooling_mode": "max"}, '"max"'),
            ("1_Pooling/config.json", {"pooling_mode": ["mean", "cls"]}, "2 pooling modes"),
            ("modules.json", dense, "Dense"),
            ("modules.json", "none", "not a JSON list"),
            ("config_sentence_transformers.json", prompted, "default_prompt_name"),
            ("config_sentence_transformers.json", {"truncate_dim": 8}, "truncate_dim"),
            ("sentence_bert_config.json", {"max_seq_length": "long"}, "max_seq_length"),
        ]
        for name, contents, cause in cases:
            with self.subTest(cause):
                command = [WEFT, "embed", "-m", self.changed(name, contents), "-p", "a"]
                done = subprocess.run(command, capture_output=True, text=True)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn(name, done.stderr)
                self.assertIn(cause, done.stderr)
