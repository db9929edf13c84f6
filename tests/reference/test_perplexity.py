"""`weft perplexity` against NumPy on the model's logits, and against llama-perplexity."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from llama_cpp import llama_program
from program import F32_CACHE, logits_of, run, weft
from test_quantized_models import SEEDED_MODEL, TEXT

CHUNK = 32


def estimate(printed):
    return [float(figure) for figure in re.findall(r"([0-9.]+) \+/- ([0-9.]+)", printed.decode())[-1]]


class Perplexity(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model, self.text = folder / "model.gguf", folder / "text.txt"
        self.text.write_text(f"{TEXT} </s> {TEXT}\n")
        run(SEEDED_MODEL, self.model, "--shape", "4M", "--type", "F32")
        self.flags = ["-m", self.model, "-f", self.text, "-c", str(CHUNK), "--chunks", "3", "-dev", "none", *F32_CACHE]
        self.found = estimate(weft("perplexity", *self.flags))

    def test_it_scores_the_second_half_of_each_chunk(self):
        tokens = json.loads(weft("tokenize", "-m", self.model, "-f", self.text, "--ids", "--no-parse-special"))
        chunks = np.reshape(tokens[: 3 * CHUNK], (3, CHUNK))
        chunks[:, 0] = tokens[0]  # the BOS
        surprises = []
        for chunk in chunks:
            logits = logits_of(self.model, chunk).astype(np.float64)
            surprises += [
                np.logaddexp.reduce(logits[i]) - logits[i, chunk[i + 1]] for i in range(CHUNK // 2, CHUNK - 1)
            ]
        expected = np.exp(np.mean(surprises))
        error = expected * np.std(surprises, ddof=1) / np.sqrt(len(surprises))
        np.testing.assert_allclose(self.found, [expected, error], rtol=1e-4)

    def test_it_agrees_with_llama_perplexity(self):
        program = llama_program("llama-perplexity")
        done = subprocess.run([program, *self.flags, "-b", str(CHUNK), "-fa", "off"], capture_output=True, check=True)
        np.testing.assert_allclose(self.found, estimate(done.stdout + done.stderr), rtol=1e-4)
