"""Programs on the drop-in's backends: one for two workers, and llama.cpp's own against themselves on ggml."""

import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import llama_program
from program import WEFT, require_model
from test_ggml_plugin import BUILD, HEADERS, HERE, LONG, SEEDED, TEXT, call, splits

MODELS = ["llama", "qwen3-moe"]
MODELS += ["llama-yarn", "llama3", "llama-biased", "mistral", "mixtral", "qwen2", "qwen3", "phi3"] if LONG else []
MODELS += ["gemma3", "gpt2"] if LONG else []
SMALL = ["-c", "256", "-t", "1"]
EXACT = [*SMALL, "-fa", "off", "-ctk", "f32", "-ctv", "f32"]
GREEDY = ["-p", "A loom holds", "--temp", "0", "--ignore-eos", "-no-cnv"]
OPENCL = {"WEFT_GGML_DEVICES": "opencl", "WEFT_OPENCL": "separate_memory=1"}


def tensors_of(file):
    return {tensor.name: np.array(tensor.data) for tensor in gguf.GGUFReader(file).tensors}


def call_llama(prefix, program, *words, **environment):
    preload = str(BUILD / "tests" / "libfinish-log.so")
    return call(prefix / "bin" / f"llama-{program}", *words, LD_PRELOAD=preload, WEFT_GGML_LOG_PLANS="1", **environment)


class WithWorkers(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *words, **streams):
        process = self.enterContext(subprocess.Popen(words, text=True, errors="replace", **streams))
        self.addCleanup(process.kill)
        return process

    def two_workers(self):
        command = [WEFT, "worker", "-H", "127.0.0.1", "-p", "0", "-t", "1", "-dev", "cpu"]
        workers = [self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)]
        return workers, [worker.stdout.readline().split()[-1] for worker in workers]


class TwoWorkers(WithWorkers):
    def test_the_program_passes_as_c_and_as_cpp(self):
        workers, endpoints = self.two_workers()
        libraries, program = BUILD / "lib" / "ggml", self.scratch / "program"
        flags = ["-x", "c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-I", HEADERS, "-include", "ggml-cpp.h"]
        flags += [HERE.parent / "scheduler" / "fixtures" / "two_workers.c", "-o", program]
        call("c++", *flags, "-L", libraries, f"-Wl,-rpath,{libraries}", "-lggml", "-lggml-base")
        for built in BUILD / "tests" / "two-workers", program:
            self.assertRegex(call(built, *endpoints).stderr, "RPC1: tensor .* is in another device's memory")
        self.assertEqual([worker.poll() for worker in workers], [None, None])


class LlamaCpp(WithWorkers):
    @classmethod
    def setUpClass(cls):
        cls.stock = Path(llama_program("llama-bench")).resolve().parents[1]
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weft copy ")))
        cls.copy, cls.model = folder / "llama.cpp", folder / "llama.gguf"
        call(HERE.parents[1] / "tools" / "make-llama-cpp", cls.stock, cls.copy, BUILD)
        call(WEFT, "convert", SEEDED / "llama", cls.model, "--outtype", "f32")

    def ours(self, program, *words, **environment):
        return call_llama(self.copy, program, *words, **{"WEFT_GGML_DEVICES": "cpu"} | environment)

    def theirs(self, program, *words):
        return call_llama(self.stock, program, *words)

    def places(self):
        """For the CPU, two workers and OpenCL: flags, environment, and the devices that get weights."""
        yield [], {}, ["CPU"]
        yield ["--rpc", ",".join(self.two_workers()[1]), "-ts", "1/3"], {}, ["RPC0", "RPC1"]
        if "opencl:0" in call(WEFT, "devices").stdout:
            yield ["-ngl", "2"], OPENCL, ["CPU", "OpenCL0"]
        else:
            print("skipped: there is no OpenCL device")

    def compare(self, result, tolerance):
        """`result` runs a program by the function that it is given, and gives numbers by name."""
        expected = result(self.theirs)
        for flags, environment, devices in self.places():

            def run(program, *words, flags=flags, environment=environment, devices=devices):
                done = self.ours(program, *words, *flags, "-v", **environment)
                for device in devices:
                    self.assertRegex(done.stderr, rf"{device}\w* model buffer size = +(?!0\.00)\d")
                self.assertIn("weft: the scheduler planned", done.stderr)
                return done

            with self.subTest(devices=devices):
                found = result(run)
                self.assertEqual(found.keys(), expected.keys())
                for name, theirs in expected.items():
                    self.assertLessEqual(np.linalg.norm(found[name] - theirs), tolerance * np.linalg.norm(theirs), name)

    def text_file(self):
        (self.scratch / "text.txt").write_text(f"{TEXT} " * 8)
        return self.scratch / "text.txt"

    def test_the_script_leaves_other_folders_alone(self):
        (self.scratch / "notes").touch()
        command = [HERE.parents[1] / "tools" / "make-llama-cpp", self.stock, self.scratch, BUILD]
        self.assertIn("is not a copy", subprocess.run(command, capture_output=True, text=True).stderr)
        self.assertEqual(os.listdir(self.scratch), ["notes"])

    def test_logits(self):
        model, output = self.scratch / "model.gguf", self.scratch / "results.gguf"

        def logits(run):
            run("results", "-m", model, "-p", TEXT, "-o", output, "-ub", "16", *EXACT)
            return tensors_of(output)

        for name in MODELS:
            with self.subTest(name):
                call(WEFT, "convert", SEEDED / name, model, "--outtype", "f32")
                # ggml looks GELU up in a table of halves.
                self.compare(logits, 3e-3 if name in ("gemma3", "gpt2") else 2e-5)

    def test_completion_with_a_context_that_shifts(self):
        flags = ["-m", self.model, *GREEDY, *EXACT, "-n", "280", "--context-shift"]
        self.compare(lambda run: {run("completion", *flags).stdout: 1}, 0)

    def test_a_quantized_cache_and_weights_or_a_cache_that_stay_on_the_host(self):
        model, output = self.scratch / "model.gguf", self.scratch / "results.gguf"
        call(BUILD / "seeded-model", model, "--shape", "4M", "--type", "F32")
        ways = {"-nkvo -ot ffn_up=CPU": 2e-5, "-fa on -ctk f16 -ctv f16": 3e-3, "-fa on -ctk q8_0 -ctv q8_0": 3e-2}
        for way, tolerance in list(ways.items())[: None if LONG else 1]:

            def logits(run, way=way):
                run("results", "-m", model, "-p", TEXT, "-o", output, "--no-repack", *EXACT, *way.split())
                return tensors_of(output)

            with self.subTest(way):
                self.compare(logits, tolerance)

    def test_perplexity(self):
        flags = ["-m", self.model, "-f", self.text_file(), *EXACT, "-c", "32", "-b", "64", "--chunks", "4"]
        self.compare(lambda run: {"": float(re.search(r"PPL = (\S+)", run("perplexity", *flags).stderr)[1])}, 1e-4)

    def test_embedding(self):
        call(WEFT, "convert", HERE / "encoders" / "bert", self.scratch / "bert.gguf", "--outtype", "f32")
        flags = ["-m", self.scratch / "bert.gguf", "-p", "a loom\nholds the threads", "-t", "1", "-fa", "off"]
        flags += ["--embd-output-format", "array"]
        self.compare(lambda run: {"": np.array(json.loads(run("embedding", *flags).stdout))}, 3e-3)

    def test_imatrix_sees_every_weight_under_its_own_name(self):
        model, output = self.scratch / "model.gguf", self.scratch / "imatrix.gguf"
        call(WEFT, "convert", SEEDED / "qwen3-moe", model, "--outtype", "f32")

        def sums(run):
            run("imatrix", "-m", model, "-f", self.text_file(), "-o", output, *EXACT, "-c", "32", "--chunks", "2")
            self.assertIn("blk.1.ffn_down_exps.weight.in_sum2", tensors_of(output))
            return tensors_of(output)

        self.compare(sums, 1e-4)

    def test_quantize_writes_the_same_file_and_bench_runs_it_with_flash_attention(self):
        whole, ours, theirs = (self.scratch / f"{name}.gguf" for name in ("whole", "ours", "theirs"))
        call(BUILD / "seeded-model", whole, "--shape", "4M", "--type", "F32")
        self.ours("quantize", whole, ours, "Q8_0", "1")
        self.theirs("quantize", whole, theirs, "Q8_0", "1")
        self.assertEqual(ours.read_bytes(), theirs.read_bytes())
        for flags, environment, devices in self.places():
            flags += ["-m", ours, "-p", "16", "-n", "4", "-fa", "1", "-r", "2", "-t", "1", "-o", "json", "-v"]
            done = self.ours("bench", *flags, **environment)
            self.assertEqual([result["avg_ts"] > 0 for result in json.loads(done.stdout)], [True, True])
            self.assertEqual(splits(done.stderr), 3 if "RPC0" in devices else len(devices))
            self.assertEqual(done.stderr.count("the scheduler planned"), 2, "one plan serves all the runs of a test")

    def served(self, prefix, *flags, **environment):
        """The tokens of three requests that are made at once."""
        command = [prefix / "bin" / "llama-server", "-m", self.model, *EXACT, "-np", "3", *flags]
        with tempfile.TemporaryDirectory() as folder:
            command += ["--host", f"{folder}/server.sock"]
            environment = os.environ | {"WEFT_GGML_DEVICES": "cpu"} | environment
            server = self.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment)
            self.assertTrue(any("server is listening" in line for line in server.stderr))

            def complete(prompt):
                connection = http.client.HTTPConnection("localhost")
                with socket.socket(socket.AF_UNIX) as connection.sock:
                    connection.sock.connect(f"{folder}/server.sock")
                    request = {"prompt": prompt, "n_predict": 24, "temperature": 0, "return_tokens": True}
                    connection.request("POST", "/completion", json.dumps(request | {"grammar": "root ::= [a-z ]{200}"}))
                    return json.load(connection.getresponse())["tokens"]

            with ThreadPoolExecutor(3) as clients:
                tokens = list(clients.map(complete, ["A loom", "holds one set of", "threads"]))
            server.kill()
        self.assertEqual([len(each) for each in tokens], [24] * 3)
        return tokens

    def test_server_answers_parallel_requests(self):
        expected = self.served(self.stock)
        for flags, environment, devices in self.places():
            with self.subTest(devices=devices):
                self.assertEqual(self.served(self.copy, *flags, **environment), expected)

    def test_a_worker_that_dies_fails_llama_decode(self):
        workers, endpoints = self.two_workers()
        command = [self.copy / "bin" / "llama-bench", "--rpc", ",".join(endpoints), "-m", self.model, "-t", "1"]
        command += ["-p", "0", "-n", "64", "-r", "100000", "-ts", "1/3", "--progress", "-v"]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        client = self.start(*command, **streams, env=os.environ | {"WEFT_GGML_DEVICES": "cpu"})
        self.assertTrue(any("generation run 2/" in line for line in client.stderr))
        workers[1].kill()
        errors = client.stderr.read()
        client.wait()
        self.assertEqual(client.returncode, 1, errors[-2000:])
        self.assertIn(endpoints[1], errors)
        self.assertIn("llama_decode: failed to decode, ret = -3", errors)
        self.assertIsNone(workers[0].poll())

    @unittest.skipUnless(LONG, "it needs WEFT_TEST_LONG")
    def test_a_real_model_continues_alike_when_it_is_quantized(self):
        name, whole, model = "hf:HuggingFaceTB/SmolLM2-135M-Instruct", self.scratch / "a.gguf", self.scratch / "b.gguf"
        require_model(self, name)
        call(WEFT, "convert", name, whole)
        self.ours("quantize", whole, model, "Q8_0")
        flags = ["-m", model, *GREEDY, "-p", "One, two, three, four, five, six,", "-n", "8", *SMALL]
        self.assertIn("seven, eight", self.theirs("completion", *flags).stdout)
        self.compare(lambda run: {run("completion", *flags).stdout: 1}, 0)
