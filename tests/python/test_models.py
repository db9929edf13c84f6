"""Models against what `transformers` recorded, the `tokenizers` package and the weft program."""

import itertools
import json
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import tokenizers
from package import BUILD, MODELS, weft
from safetensors.numpy import load_file

EXPECTED = load_file(MODELS / "llama.expected.safetensors")
TOKENIZER = tokenizers.Tokenizer.from_file(str(MODELS / "llama/tokenizer.json"))
PROMPT, GREEDY = EXPECTED["tokens"], EXPECTED["greedy"].tolist()


def program(*words):
    return subprocess.run([BUILD / "weft", *words], capture_output=True, check=True).stdout.decode(errors="replace")


def load(path=MODELS / "llama", **options):
    return weft.Model(path, cache_type="f32", devices="cpu", **options)


def check_logits(logits, expected=EXPECTED):
    np.testing.assert_allclose(logits[expected["rows"]], expected["logits"], rtol=0, atol=2e-4)


class Models(unittest.TestCase):
    def test_logits(self):
        for name in "llama", "gpt2", "qwen3-moe":
            expected = load_file(MODELS / f"{name}.expected.safetensors")
            with self.subTest(name), load(MODELS / name, mmap=name != "gpt2") as model:
                model.logits([1, 2, 3])
                check_logits(model.logits(expected["tokens"]), expected)
                self.assertEqual(model.logits([]).shape, (0, model.vocabulary))

    def test_more_tokens_than_a_batch(self):
        tokens = np.resize(PROMPT, 600)
        with tempfile.TemporaryDirectory() as folder:
            flags = "-ctk", "f32", "-ctv", "f32", "-dev", "none", "-o", f"{folder}/logits.npy"
            program("logits", "-m", MODELS / "qwen2", "--tokens", str(tokens.tolist()), *flags)
            np.testing.assert_allclose(
                load(MODELS / "qwen2", context_length=600).logits(tokens), np.load(f"{folder}/logits.npy"), atol=2e-4
            )

    def test_tokens(self):
        model, text = load(), "naïve 🧵\0 text"
        self.assertEqual(model.tokenize(text), TOKENIZER.encode(text).ids)
        self.assertEqual(model.detokenize(model.tokenize(text)), text)
        self.assertEqual((model.tokenize(""), model.detokenize([])), ([], ""))
        self.assertRaisesRegex(TypeError, "not bytes", model.generate, b"text", max_tokens=1)
        end = TOKENIZER.id_to_token(256)
        self.assertEqual(model.tokenize(end, special=True), [256])
        self.assertNotIn(256, model.tokenize(end))
        self.assertEqual((model.detokenize([256]), model.detokenize([256], special=True)), ("", end))

    def test_greedy_text_whatever_the_cache_held(self):
        model, expected = load(), TOKENIZER.decode(GREEDY)
        for before in [], PROMPT, PROMPT[:70], PROMPT[::-1]:
            model.logits(before)
            self.assertEqual(model.generate(PROMPT, max_tokens=len(GREEDY)), expected)
        self.assertEqual(model.generate(PROMPT, max_tokens=0), "")

    def test_sampling_is_the_programs(self):
        model = load()
        sampling = {"temperature": 1.5, "top_k": 30, "top_p": 0.9, "min_p": 0.01, "repeat_penalty": 1.3}
        flags = "--temp 1.5 --top-k 30 --top-p 0.9 --min-p 0.01 --repeat-penalty 1.3 -s 5 -ctk f32 -ctv f32 -dev none"
        expected = program("run", "-m", MODELS / "llama", "-p", "abc", "-n", "24", *flags.split())
        self.assertEqual(model.generate("abc", max_tokens=24, seed=5, **sampling), expected)
        self.assertGreater(len({model.generate("abc", max_tokens=24, **sampling) for _ in range(5)}), 1)

    def test_generation_ends_with_the_context_or_at_an_end_token(self):
        model = load(context_length=len(PROMPT) + 4)
        self.assertEqual(model.context_length, len(PROMPT) + 4)
        self.assertEqual(model.generate(PROMPT), TOKENIZER.decode(GREEDY[:5]))
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(MODELS / "llama", folder, dirs_exist_ok=True)
            Path(folder, "generation_config.json").write_text(json.dumps({"eos_token_id": GREEDY[6]}))
            self.assertEqual(load(folder).generate(PROMPT), TOKENIZER.decode(GREEDY[: GREEDY.index(GREEDY[6])]))

    def test_streams_and_threads_may_share_a_model(self):
        model, prompts = load(), ("one", "other", "on")
        expected = [model.generate(prompt, max_tokens=20) for prompt in prompts]
        turns = itertools.zip_longest(*(model.stream(prompt, max_tokens=20) for prompt in prompts), fillvalue="")
        self.assertEqual(["".join(pieces) for pieces in zip(*turns, strict=True)], expected)
        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(list(pool.map(lambda prompt: model.generate(prompt, max_tokens=20), prompts)), expected)

    def test_a_chat_keeps_its_contents_as_text(self):
        model, end = load(), TOKENIZER.id_to_token(256)
        template = "{% for m in messages %}{{ m.role }}:{{ m.content }}" + end + "{% endfor %}reply:"
        tokens = model.tokenize_chat([{"role": "user", "content": f"a\0{end}"}], template=template)
        self.assertEqual(model.detokenize(tokens, special=True), f"user:a\0{end}{end}reply:")
        self.assertEqual(tokens.count(256), 1)

    def test_an_exported_model_is_a_model_and_a_graph_with_defaults(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "llama.weft")
            program("export", "-m", MODELS / "llama", "-o", path, "-ctk", "f32", "-ctv", "f32")
            weft.load(path).save(path)
            check_logits(weft.Model(path, devices="cpu").logits(PROMPT))
            check_logits(weft.run(weft.load(path), {"tokens": PROMPT})["logits"])
            sizes = {"pages": 2, "pages_of_one": 2, "sequences": 1, "tokens": (1, 100), "wanted": (1, 100)}
            session, positions = weft.Session(weft.load(path), symbols=sizes), np.arange(150, dtype=np.int32)
            halves = [session.run({"tokens": PROMPT[i : i + 75], "positions": positions[i : i + 75]}) for i in (0, 75)]
            check_logits(np.concatenate([half["logits"] for half in halves]))

    def test_progress_is_told_and_its_exception_ends_the_load(self):
        told = []
        load(progress=lambda *report: told.append(report))
        self.assertEqual(told[-1], ("loading weights", told[-1][2], told[-1][2]))
        self.assertRaises(ZeroDivisionError, load, progress=lambda *_: 1 / 0)
        check_logits(load().logits(PROMPT))

    def test_warnings_go_to_logging(self):
        template = "{% for m in messages %}{{ m.content }}{% endfor %}"
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(MODELS / "llama", folder, dirs_exist_ok=True)
            tokenizer = json.loads(Path(folder, "tokenizer.json").read_text())
            tokenizer["model"]["vocab"]["qq"] = tokenizer["model"]["vocab"].pop("q")
            Path(folder, "tokenizer.json").write_text(json.dumps(tokenizer))
            with self.assertLogs("weft", "WARNING"):
                self.assertEqual(load(folder).tokenize_chat([{"role": "user", "content": "q"}], template=template), [])

    def test_errors(self):
        model = load()
        stream = model.stream(PROMPT)
        mistakes = {
            "absent": lambda: load("absent"),
            "token 264 is outside": lambda: model.logits([264]),
            "token -1 is outside": lambda: model.stream([-1]),
            "vocabulary": lambda: model.detokenize([264]),
            "at least one token": lambda: model.stream(""),
            "600 tokens are more than the 512": lambda: model.stream([1] * 600),
            "top.p": lambda: model.stream("a", top_p=2),
            "negative": lambda: model.stream("a", max_tokens=-1),
            "template": lambda: model.tokenize_chat([]),
        }
        for message, mistake in mistakes.items():
            self.assertRaisesRegex(weft.Error, message, mistake)
        for mistake in (
            lambda: model.stream("a", banned_count=9),
            lambda: model.logits([1.5]),
            lambda: model.tokenize(1),
        ):
            self.assertRaises(TypeError, mistake)
        next(stream)
        model.close()
        self.assertRaisesRegex(weft.Error, "the model is closed", list, stream)
        self.assertRaisesRegex(weft.Error, "the model is closed", model.tokenize, "a")

    def test_a_real_model_chats(self):
        try:
            model = load("hf:HuggingFaceTB/SmolLM2-135M-Instruct", context_length=256)
        except weft.Error as error:
            if not error.message.startswith("hf:"):
                raise
            self.skipTest(f"the hub does not serve it here: {error}")
        expected = load_file(MODELS / "SmolLM2.expected.safetensors")
        self.assertEqual(
            model.generate(expected["text"].tobytes().decode(), max_tokens=32).encode(),
            expected["continuation"].tobytes(),
        )
        question = {"role": "user", "content": "What is the capital of France?"}
        self.assertIn("Paris", model.generate(model.tokenize_chat([question]), max_tokens=16))
