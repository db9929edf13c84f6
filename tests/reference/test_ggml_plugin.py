"""llama.cpp's own programs on the ggml plugin, against themselves without it."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import llama_program

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
HEADERS = HERE.parents[1] / "src" / "ggml" / "include"
SEEDED = HERE / "models"
PLUGIN = {
    "GGML_BACKEND_PATH": str(BUILD / "lib" / "libggml-weft.so"),
    "WEFT_GGML_DEVICES": "cpu",
    "WEFT_GGML_LOG_PLANS": "1",
}
LONG = "WEFT_TEST_LONG" in os.environ
MODELS = ["llama-yarn", "qwen3-moe", "gemma3", "gpt2"]
MODELS += ["llama", "llama3", "llama-biased", "mistral", "mixtral", "qwen2", "qwen3", "phi3"] if LONG else []
TEXT = "A loom holds one set of threads under tension, so that another can be passed over and under them."
PLANNED = re.compile(r"planned (\d+) ops as (\d+) steps, on (\d+) packed bytes")


def call(*words, **environment):
    done = subprocess.run(
        words, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def llama(program, *words, **environment):
    return call(llama_program(f"llama-{program}"), *words, **environment)


def splits(log):
    return int(re.findall(r"graph splits = (\d+)", log)[-1])


class LlamaCpp(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def converted(self, model, *flags):
        call(BUILD / "weft", "convert", model, self.scratch / "model.gguf", *flags)
        return self.scratch / "model.gguf"

    def logits(self, model, *flags, **environment):
        output = self.scratch / "results.gguf"
        flags = ["-m", model, "-p", TEXT, "-o", output, "-c", "256", "-t", "1", "-fit", "off", "-v", *flags]
        log = llama("results", *flags, **environment).stderr
        return next(np.array(tensor.data) for tensor in gguf.GGUFReader(output).tensors if tensor.name == "logits"), log

    def assert_like(self, ours, theirs, tolerance):
        self.assertLess(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs), tolerance)

    def test_our_headers_agree_with_ggmls(self):
        ours = "".join((HEADERS / name).read_text() for name in ("ggml.h", "ggml-enums.h", "ggml-backend.h"))
        numbers = re.findall(r"\b(GGML_\w+)(?: =)? (-?\d+)\b[,\n]", ours)
        self.assertGreater(len(numbers), 190)
        source = self.scratch / "check.c"
        lines = [f'_Static_assert({name} == {number}, "{name}");' for name, number in numbers]
        source.write_text("\n".join(['#include "ggml-backend.h"', '#include "layouts.h"', *lines]))
        theirs = Path(llama_program("llama-bench")).resolve().parents[1] / "include"
        call("cc", "-fsyntax-only", "-I", theirs, "-I", HERE.parent / "ggml", source)

    def test_llama_bench_lists_the_device_and_runs_on_it_with_packing_and_fusion(self):
        self.assertIn("weft-cpu", llama("bench", "--list-devices", **PLUGIN | {"WEFT_GGML_DEVICES": ""}).stdout)
        model = self.scratch / "seeded.gguf"
        call(BUILD / "seeded-model", model, "--shape", "4M", "--type", "Q4_K_M")
        flags = ["-p", "16", "-n", "8", "-fa", "0,1", "-r", "1", "-t", "1", "-o", "json", "-v"]
        done = llama("bench", "-m", model, *flags, **PLUGIN)
        self.assertEqual(["weft" in result["backends"] for result in json.loads(done.stdout)], [True] * 4)
        self.assertEqual(splits(done.stderr), 1)
        plans = [[int(number) for number in plan] for plan in PLANNED.findall(done.stderr)]
        self.assertEqual(len(plans), 4, "one plan serves all the runs of a test")
        matrices = [tensor for tensor in gguf.GGUFReader(model).tensors if len(tensor.shape) == 2]
        multiplied = sum(tensor.n_bytes for tensor in matrices if tensor.name.startswith("blk."))
        self.assertGreaterEqual(min(packed for _, _, packed in plans), multiplied)

        # What a layer costs, without what the graph has once.
        call(BUILD / "seeded-model", model, "--shape", "4M", "--type", "Q4_K_M", "--layers", "1")
        shorter = PLANNED.findall(llama("bench", "-m", model, *flags, **PLUGIN).stderr)
        layers = sum(tensor.name.endswith("ffn_up.weight") for tensor in matrices) - 1
        each = [(plan[1] - int(short[1])) / layers for plan, short in zip(plans, shorter, strict=True)]
        self.assertEqual(each[2:], [14, 14], "2 norms, 7 linears, 2 ropes, 2 writes to the cache, and attention")
        self.assertLessEqual(each[0], 17, "attention that is spelled out adds only copies")

    def test_every_architecture_gives_the_same_logits_in_one_piece(self):
        ways = [["-fa", "off"], ["-fa", "off", "-ub", "5"], ["-fa", "on"]]
        for name in MODELS:
            model = self.converted(SEEDED / name, "--outtype", "f32")
            cache = ["-ctk", "f32", "-ctv", "f32"]
            theirs, _ = self.logits(model, "-fa", "off", *cache)
            for way in ways:
                with self.subTest(name, way=way):
                    ours, log = self.logits(model, "-dev", "weft-cpu", *way, *cache, **PLUGIN)
                    self.assertEqual(splits(log), 1)
                    self.assertRegex(log, PLANNED)
                    # ggml looks GELU up in a table of halves, and flash attention has its cache rounded to them.
                    self.assert_like(ours, theirs, 3e-3 if name in ("gemma3", "gpt2") or "on" in way else 2e-5)

    def test_a_callback_sees_what_each_product_read(self):
        model = self.converted(SEEDED / "qwen3-moe", "--outtype", "f32")
        (self.scratch / "text").write_text(TEXT)
        flags = ["-m", model, "-f", self.scratch / "text", "-c", "32", "-t", "1", "-fit", "off", "-fa", "off"]
        flags += ["-ctk", "f32", "-ctv", "f32", "-v"]
        llama("imatrix", *flags, "-o", self.scratch / "theirs.gguf")
        done = llama("imatrix", *flags, "-o", self.scratch / "ours.gguf", "-dev", "weft-cpu", **PLUGIN)
        self.assertRegex(done.stderr, PLANNED)
        ours, theirs = (gguf.GGUFReader(self.scratch / f"{name}.gguf").tensors for name in ("ours", "theirs"))
        self.assertGreater(len(theirs), 20)
        for one, other in zip(ours, theirs, strict=True):
            self.assertEqual(one.name, other.name)
            self.assert_like(np.array(one.data), np.array(other.data), 2e-5)

    def test_layers_run_on_opencl(self):
        if "opencl:0" not in call(BUILD / "weft", "devices").stdout:
            self.skipTest("there is no OpenCL device")
        model = self.converted(SEEDED / "qwen3-moe", "--outtype", "f32")
        flags = ["-fa", "off", "-ctk", "f32", "-ctv", "f32"]
        ours, log = self.logits(model, "-dev", "weft-opencl:0", *flags, **PLUGIN | {"WEFT_GGML_DEVICES": "opencl"})
        self.assertIn("weft-opencl:0: planned", log)
        self.assert_like(ours, self.logits(model, *flags)[0], 2e-5)

    def test_a_real_model_continues_alike_with_one_type_left_to_ggml(self):
        name = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
        if (fetched := subprocess.run([BUILD / "weft", "inspect", name], capture_output=True, text=True)).returncode:
            self.skipTest(f"the hub does not serve it here: {fetched.stderr.strip()}")
        model = self.scratch / "mixed.gguf"
        llama("quantize", "--tensor-type", r"blk\.15\.ffn_down=iq3_s", self.converted(name), model, "Q8_0", "1")
        flags = ["-m", model, "-p", "One, two, three, four, five, six,", "-n", "8", "--temp", "0", "-no-cnv"]
        flags += ["-c", "256", "-t", "1", "-fit", "off", "--no-warmup", "-v"]
        ours = llama("completion", *flags, "-dev", "weft-cpu", **PLUGIN)
        self.assertIn("seven, eight", ours.stdout)
        self.assertEqual(ours.stdout, llama("completion", *flags).stdout)
        self.assertEqual(splits(ours.stderr), 3)
