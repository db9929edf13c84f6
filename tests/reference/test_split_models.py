"""Real models, split unevenly among the processes of mpirun, against what `transformers` recorded."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from program import DATA, F32_CACHE, WEFT, require_model
from safetensors.numpy import load_file

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "200"]
MPIRUN += ["--mca", "plm", "isolated", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
MPIRUN += ["--mca", "btl_vader_single_copy_mechanism", "none"]


@unittest.skipUnless(shutil.which("mpirun") and (WEFT.parent / "lib/libweft-mpi.so").exists(), "Open MPI is absent")
class SplitModels(unittest.TestCase):
    def check(self, name, model, ranks):
        require_model(self, model)
        expected = load_file(DATA / f"{name}.expected.safetensors")
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "logits.npy"
            tokens = ",".join(map(str, expected["tokens"]))
            command = [WEFT, "logits", "--split", "tensor", "-m", model, "--tokens", tokens, "-o", output, *F32_CACHE]
            done = subprocess.run([*MPIRUN, "-n", str(ranks), *command], capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
            logits = np.take_along_axis(np.load(output), expected["columns"].astype(int), axis=1)
        np.testing.assert_allclose(logits, expected["logits"], rtol=0, atol=2e-3)

    def test_distilgpt2_with_twelve_heads_on_five_ranks(self):
        self.check("distilgpt2", "hf:distilbert/distilgpt2", 5)

    def test_smollm2_with_three_key_heads_on_two_ranks(self):
        self.check("SmolLM2", "hf:HuggingFaceTB/SmolLM2-135M-Instruct", 2)
