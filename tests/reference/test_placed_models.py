"""Models on OpenCL devices, against the CPU and against references that owe nothing to weft."""

import json
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from program import DATA, logits_of, require_model, run, weft
from safetensors.numpy import load_file
from test_architectures import MODELS
from test_quantized_models import SEEDED_MODEL, distance, exact_logits


def placements(half):
    return {
        "no layers": "-dev opencl:0 -ngl 0 --offload-batch 0",
        "half": f"-dev opencl:0 -ngl {half} --offload-batch 0",
        "all": "-dev opencl:0 -ngl all",
        "two devices": "-dev opencl:0,opencl:1 -ngl all",
        "offload": "-dev opencl:0 -ngl 0 --offload-batch 8",
    }


class PlacedModels(unittest.TestCase):
    def setUp(self):
        self.enterContext(mock.patch.dict(os.environ, POCL_DEVICES="pthread pthread", WEFT_OPENCL="separate_memory=1"))
        if "opencl:1" not in [device["name"] for device in json.loads(weft("devices", "--json"))]:
            self.skipTest("it needs two OpenCL devices, which PoCL provides")

    def test_distilgpt2_gives_the_logits_of_the_cpu_and_of_transformers(self):
        model, length = "hf:distilbert/distilgpt2", 12
        require_model(self, model)
        recorded = {name: rows[:length] for name, rows in load_file(DATA / "distilgpt2.expected.safetensors").items()}
        on_cpu = logits_of(model, recorded["tokens"])
        for name, flags in placements(half=4).items():
            with self.subTest(name):
                logits = logits_of(model, recorded["tokens"], flags)
                print(f"{name}: {abs(logits - on_cpu).max():.1e} from the CPU")
                # The bound that the CPU itself is held to, on logits of about 100.
                np.testing.assert_allclose(logits, on_cpu, rtol=0, atol=2e-3)
                chosen = np.take_along_axis(logits, recorded["columns"].astype(int), axis=1)
                np.testing.assert_allclose(chosen, recorded["logits"], rtol=0, atol=2e-3)

    def test_every_architecture_agrees_with_transformers(self):
        ways = placements(half=2) | {
            "experts on the CPU": "-dev opencl:0 -ngl all --cpu-moe --offload-batch 0",
            "experts streamed": "-dev opencl:0 -ngl all --cpu-moe --offload-batch 8 -b 12",
        }
        for model in MODELS:
            expected = load_file(DATA / f"{model}.expected.safetensors")
            names = ways if os.environ.get("WEFT_TEST_LONG") or model == "qwen3-moe" else ["all"]
            for name in names:
                with self.subTest(model=model, placement=name):
                    logits = logits_of(DATA / model, expected["tokens"], ways[name])[expected["rows"]]
                    np.testing.assert_allclose(logits, expected["logits"], rtol=0, atol=2e-4)

    def test_experts_stay_on_the_host_as_asked(self):
        def on_device(*flags):
            plan = json.loads(weft("plan", "-m", DATA / "mixtral", "-dev", "opencl:0", "-ngl", "all", "--json", *flags))
            return plan["devices"][0]["weights"]

        stack = 4 * 32 * 32 * 2
        self.assertEqual(on_device() - on_device("--cpu-moe"), 6 * stack)
        self.assertEqual(on_device() - on_device("--n-cpu-moe", "1"), 3 * stack)
        self.assertEqual(on_device() - on_device("-cmoe", "-ot", "ffn_up_exps=opencl:0"), 4 * stack)

    def test_a_quantized_llama_is_as_near_to_exact_as_on_the_cpu(self):
        model = Path(self.enterContext(tempfile.TemporaryDirectory())) / "model.gguf"
        run(SEEDED_MODEL, model, "--shape", "4M", "--type", "Q4_K_M")
        tokens = [token * 7 % 250 for token in range(40)]
        exact = exact_logits(model, tokens)
        allowed = distance(logits_of(model, tokens), exact)
        self.assertLess(allowed, 0.1 * exact.std(), "the yardstick itself is off")
        for name, flags in placements(half=3).items():
            with self.subTest(name):
                found = distance(logits_of(model, tokens, flags), exact)
                print(f"{name}: {found:.1e} from exact")
                self.assertLess(found, 1.25 * allowed)
