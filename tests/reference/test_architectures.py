"""Every architecture's seeded model, as a folder, as the GGUF of `weft convert` and as a .weft file: against what
`transformers` recorded (see make_model_references.py), and against llama.cpp.

llama.cpp's programs come from LLAMA_CPP_BIN or the PATH.
"""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import llama_program
from program import DATA, WEFT, logits_of, require_model, weft
from safetensors.numpy import load_file, save_file
from test_models import folder_tensors

MODELS = ["llama", "llama3", "llama-biased", "llama-yarn", "mistral", "mixtral", "qwen2", "qwen3", "qwen3-moe"]
MODELS += ["gemma3", "phi3", "gpt2"]
VARIANTS = json.loads((DATA / "variants.json").read_text())
TOKENS = load_file(DATA / "llama.expected.safetensors")["tokens"]
WINDOW = 40
LOSE_THEIR_WINDOW = {"mistral", "qwen2", "phi3"}  # as a GGUF
LONG = "-dev none -c 256"
TEXT = "A loom holds one set of threads under tension, so that another can be passed over and under them. " * 2
# Variants that a GGUF cannot say, with a word of the refusal.
NOT_FOR_GGUF = {"experts whose shares stay raw": "norm_topk_prob"}


def assert_close(actual, expected, tolerance=2e-4):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


class InScratch(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with spaces ")))

    def changed(self, model, **variant):
        folder = self.scratch / "my model"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(DATA / model, folder)
        config = json.loads((folder / "config.json").read_text())
        kept = {key: value for key, value in config.items() if key not in variant.get("drop", [])}
        (folder / "config.json").write_text(json.dumps(kept | variant.get("set", {})))
        return folder

    def converted(self, model, *flags):
        weft("convert", model, self.scratch / "model.gguf", *flags)
        return self.scratch / "model.gguf"

    def assert_refused(self, words, *causes):
        done = subprocess.run([WEFT, *words], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stderr)
        for cause in causes:
            self.assertIn(cause, done.stderr)

    def llama_cpp(self, model, text=TEXT, *more):
        """Its tokens for the text, and its logits after each."""
        output = self.scratch / "results.gguf"
        flags = ["-c", "256", "-t", "1", "-fa", "off", "-ctk", "f32", "-ctv", "f32", "--no-escape", *more]
        done = subprocess.run(
            [llama_program("llama-results"), "-m", model, "-p", text, "-o", output, *flags], capture_output=True
        )
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace")[-2000:])
        recorded = {tensor.name: np.array(tensor.data) for tensor in gguf.GGUFReader(output).tensors}
        return recorded["tokens"], recorded["logits"].reshape(len(recorded["tokens"]), -1)

    def assert_like_llama_cpp(self, model, tokens, theirs, tolerance=2e-4):
        ours = logits_of(model, tokens, LONG)
        print(f"{np.abs(ours - theirs).max():.1e} at most: {self._subtest}")
        if gguf.GGUFReader(model).fields["general.architecture"].contents() not in ("gemma3", "gpt2"):
            assert_close(ours, theirs, tolerance)
        else:  # llama.cpp takes GELU from a table of halves, so each row may be off by a few of their steps
            self.assertLess(((ours - theirs).std(axis=1) / theirs.std(axis=1)).max(), 4 * np.finfo(np.float16).eps)


class Folders(InScratch):
    def test_other_settings_agree_with_transformers(self):
        expected = load_file(DATA / "variants.expected.safetensors")
        for name, variant in VARIANTS.items():
            with self.subTest(name):
                assert_close(logits_of(self.changed(**variant), TOKENS[: variant.get("tokens")])[-1], expected[name])

    def test_a_gemma_that_also_sees_images_gives_its_text_model(self):
        expected, text = logits_of(DATA / "gemma3", TOKENS), json.loads((DATA / "gemma3" / "config.json").read_text())
        folder = self.changed("gemma3")
        (folder / "config.json").write_text(json.dumps({"model_type": "gemma3", "text_config": text}))
        for prefix in ("language_model.model.", "model.language_model."):
            with self.subTest(prefix):
                tensors = {prefix + name.removeprefix("model."): v for name, v in folder_tensors(DATA / "gemma3")}
                images = (
                    "vision_tower.vision_model.post_layernorm.bias",
                    "multi_modal_projector.mm_soft_emb_norm.weight",
                )
                save_file(tensors | dict.fromkeys(images, np.ones(3, np.float32)), folder / "model.safetensors")
                assert_close(logits_of(folder, TOKENS), expected, 1e-5)
                assert_close(logits_of(self.converted(folder), TOKENS), expected)

    def test_a_missing_or_odd_expert_is_named(self):
        folder, tensors = self.changed("qwen3-moe"), dict(folder_tensors(DATA / "qwen3-moe"))
        name = "model.layers.1.mlp.experts.4.up_proj.weight"
        expert = tensors.pop(name)
        for odd, cause in (
            (None, "is missing"),
            (expert[:-1], "has shape [31, 32]"),
            (expert.astype("f2"), "has type F16"),
        ):
            save_file(tensors if odd is None else tensors | {name: odd}, folder / "model.safetensors")
            self.assert_refused(["run", "-m", folder, "-p", "a"], f"{name} {cause}")

    def test_a_config_may_be_saved_in_any_way(self):
        for model in ("gemma3", "phi3", "qwen3-moe"):
            folder, expected = self.changed(model), logits_of(DATA / model, TOKENS[:50])
            config = json.loads((folder / "config.json").read_text())
            config |= {"eos_token_id": [256, 257], "rope_scaling": None, "quantization_config": None}
            text = json.dumps(dict(reversed(config.items())), indent="\t")
            for usual, other in (
                ("1e-06", "0.000001"),
                ("1e-05", "1E-5"),
                (".0,", ","),
                ('"hidden_size": 32', '"hidden_size": 32.0'),
            ):
                text = text.replace(usual, other)
            for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
                with self.subTest(model=model, encoding=encoding):
                    (folder / "config.json").write_text("\ufeff" + text, encoding, newline="\r\n")
                    assert_close(logits_of(folder, TOKENS[:50]), expected, 0)


class Conversions(InScratch):
    def test_a_gguf_agrees_with_transformers_as_far_as_its_context_goes(self):
        for model in MODELS:
            with self.subTest(model):
                expected, path = load_file(DATA / f"{model}.expected.safetensors"), self.converted(DATA / model)
                fields = gguf.GGUFReader(path).fields
                context = fields[f"{fields['general.architecture'].contents()}.context_length"].contents()
                self.assertEqual(context == WINDOW, model in LOSE_THEIR_WINDOW)
                within = expected["rows"] < context
                assert_close(logits_of(path, TOKENS, LONG)[expected["rows"][within]], expected["logits"][within])

    def test_other_settings_survive_or_are_refused(self):
        for name, variant in VARIANTS.items():
            with self.subTest(name):
                folder = self.changed(**variant)
                if name in NOT_FOR_GGUF:
                    self.assert_refused(["convert", folder, self.scratch / "no.gguf"], NOT_FOR_GGUF[name])
                    continue
                path = self.converted(folder)
                if variant["model"] != "gemma3":
                    config = json.loads((folder / "config.json").read_text())
                    (folder / "config.json").write_text(json.dumps(config | {"sliding_window": None}))
                assert_close(logits_of(path, TOKENS, LONG), logits_of(folder, TOKENS, LONG))

    def test_what_llama_cpp_would_not_follow_is_refused(self):
        irregular = ["sliding_attention", "full_attention"] + 5 * ["sliding_attention"]
        cases = [
            ("llama", {"hidden_act": "relu"}, "another activation"),
            ("gpt2", {"activation_function": "gelu"}, "another activation"),
            ("qwen3", {"rope_scaling": {"type": "yarn", "factor": 2, "beta_fast": 8}}, "its own ramp"),
            (
                "qwen3",
                {"rope_scaling": {"type": "longrope", "long_factor": [2] * 8, "short_factor": [1] * 8}},
                "longrope",
            ),
            ("gemma3", {"layer_types": irregular}, "layer_types"),
        ]
        for model, settings, cause in cases:
            with self.subTest(cause):
                self.assert_refused(["convert", self.changed(model, set=settings), self.scratch / "no.gguf"], cause)
                self.assertFalse((self.scratch / "no.gguf").exists())

    def test_tensors_have_the_names_types_and_values_that_the_gguf_package_expects(self):
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.QWEN3MOE, 2)
        stored, expected = dict(folder_tensors(DATA / "qwen3-moe")), {}
        for name, values in stored.items():
            if ".experts.0." in name:
                stack = [stored[name.replace(".experts.0.", f".experts.{i}.")] for i in range(6)]
                expected[names.get_name(name.replace(".experts.0.", ".experts."), (".weight",))] = np.stack(stack)
            elif ".experts." not in name:
                expected[names.get_name(name, (".weight",))] = values
        for kind, matrices in (("auto", "BF16"), ("f32", "F32"), ("f16", "F16"), ("q8_0", "Q8_0")):
            with self.subTest(kind):
                reader = gguf.GGUFReader(self.converted(DATA / "qwen3-moe", "--outtype", kind))
                self.assertIn(matrices, gguf.LlamaFileType(reader.fields["general.file_type"].contents()).name)
                self.assertEqual({tensor.name for tensor in reader.tensors}, set(expected))
                for tensor in reader.tensors:
                    values = expected[tensor.name]
                    stays = values.ndim == 1 or "gate_inp" in tensor.name
                    self.assertEqual(tensor.tensor_type.name, "F32" if stays else matrices)
                    rounded = gguf.dequantize(gguf.quantize(values, tensor.tensor_type), tensor.tensor_type)
                    assert_close(gguf.dequantize(tensor.data, tensor.tensor_type), rounded, 0)

    def test_a_value_that_the_type_cannot_hold_is_refused(self):
        folder, tensors = self.changed("llama"), dict(folder_tensors(DATA / "llama"))
        for value, kind in (1e6, "f16"), (1e12, "q8_0"), (np.nan, "q8_0"):
            tensors["lm_head.weight"][5, 5] = value
            save_file(tensors, folder / "model.safetensors")
            words = ["convert", folder, self.scratch / "no.gguf", "--outtype", kind]
            self.assert_refused(words, f"output.weight holds {value:g}")
        self.assertFalse((self.scratch / "no.gguf").exists())

    def test_an_export_gives_the_same_bits(self):
        for model in MODELS:
            with self.subTest(model):
                weft(
                    "export",
                    "-m",
                    DATA / model,
                    "-o",
                    self.scratch / "a.weft",
                    "-ctk",
                    "f32",
                    "-ctv",
                    "f32",
                    "--verify",
                )
                assert_close(logits_of(self.scratch / "a.weft", TOKENS), logits_of(DATA / model, TOKENS), 0)


class AgainstLlamaCpp(InScratch):
    def assert_agrees(self, folder):
        path = self.converted(folder, "--outtype", "f32")
        tokens, theirs = self.llama_cpp(path)
        self.assertGreater(len(tokens), 128)
        self.assertEqual(json.loads(weft("tokenize", "-m", folder, "-p", TEXT, "--ids")), tokens.tolist())
        self.assert_like_llama_cpp(path, tokens, theirs)

    def test_each_architecture(self):
        llama_program("llama-results")
        for model in MODELS:
            with self.subTest(model):
                self.assert_agrees(DATA / model)

    def test_other_settings(self):
        llama_program("llama-results")
        for name in VARIANTS.keys() - NOT_FOR_GGUF.keys():
            with self.subTest(name):
                self.assert_agrees(self.changed(**VARIANTS[name]))

    def test_a_chat_goes_the_same_way(self):
        completion, model = llama_program("llama-completion"), "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
        require_model(self, model)
        flags = ["-p", "What is a loom?", "-st", "-n", "12", "--temp", "0", "-c", "256", "-t", "1"]
        path = self.converted(model, "--outtype", "f16")
        theirs = subprocess.run(
            [completion, "-m", path, "--jinja", "-cnv", *flags], capture_output=True, stdin=subprocess.DEVNULL
        )
        reply = weft("chat", "-m", model, *flags).strip()
        self.assertGreater(len(reply), 20)
        self.assertEqual(weft("chat", "-m", path, *flags).strip(), reply)
        self.assertIn(reply, theirs.stdout)

    def test_real_models_keep_their_tokenizer(self):
        llama_program("llama-results")
        text = "Naïve  café, 12345 織機!\n\n<|endoftext|> A loom holds one set of threads under tension."
        for model in ("hf:HuggingFaceTB/SmolLM2-135M-Instruct", "hf:distilbert/distilgpt2"):
            with self.subTest(model):
                require_model(self, model)
                path = self.converted(model, "--outtype", "f32")
                tokens, theirs = self.llama_cpp(path, text)
                ours = weft("tokenize", "-m", model, "-p", text, "--ids", "--no-parse-special")
                self.assertEqual(json.loads(ours), tokens.tolist())
                self.assert_like_llama_cpp(path, tokens, theirs, 2e-3)
                assert_close(logits_of(path, tokens), logits_of(model, tokens), 2e-3)


class AsFound(InScratch):
    def rewritten(self, source, change=lambda fields, tensors: None, alignment=None, **splitting):
        """A copy that the gguf package writes, after `change` has had its fields and tensors."""
        reader = gguf.GGUFReader(source)
        fields = {
            key: (field.contents(), field.types) for key, field in reader.fields.items() if not key.startswith("GGUF.")
        }
        tensors = {tensor.name: np.array(tensor.data) for tensor in reader.tensors}
        # The package writes no empty list, and llama.cpp wants one of merges.
        fields["tokenizer.ggml.tokens"][0][-1], fields["tokenizer.ggml.token_type"][0][-1] = "zq", 1
        fields["tokenizer.ggml.merges"] = (["z q"], fields["tokenizer.ggml.tokens"][1])
        change(fields, tensors)
        writer = gguf.GGUFWriter(self.scratch / "found.gguf", fields.pop("general.architecture")[0], **splitting)
        if alignment:
            writer.add_custom_alignment(alignment)
        for key, (value, types) in fields.items():
            writer.add_key_value(key, value, *types)
        for name, values in tensors.items():
            writer.add_tensor(name, values)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return self.scratch / "found.gguf"

    def source(self, model):
        path = self.converted(DATA / model, "--outtype", "f32")
        return path, logits_of(path, TOKENS)

    def test_shards_open_from_any_of_them(self):
        path, expected = self.source("mixtral")
        for empty_first in (False, True):
            self.rewritten(path, split_max_tensors=9, small_first_shard=empty_first)
            shards = sorted(self.scratch.glob(f"found-*-of-0000{3 + empty_first}.gguf"))
            self.assertEqual(len(shards), 3 + empty_first)
            for shard, flags in zip(shards, ("", "--no-mmap", "--no-repack"), strict=False):
                assert_close(logits_of(shard, TOKENS, f"-dev none {flags}"), expected, 0)
        weft("export", "-m", shards[0], "-o", self.scratch / "a.weft", "-ctk", "f32", "-ctv", "f32")
        assert_close(logits_of(self.scratch / "a.weft", TOKENS), expected, 0)
        self.assertEqual(*(weft("tokenize", "-m", file, "-p", "loom", "--ids") for file in (path, shards[2])))
        self.assertIn(b"blk.1.ffn_down_exps.weight", weft("inspect", shards[0]))
        self.assert_refused(["export", "-m", shards[0], "-o", shards[2]], "the model's own file")
        self.assert_refused(["export", "-m", shards[0], "-o", self.scratch / "a.weft", "--external-weights"], "shards")
        shards[2].unlink()
        self.assert_refused(["run", "-m", shards[0], "-p", "a"], "shard 3 of 4", shards[2].name)

    def test_shards_of_llama_gguf_split(self):
        path, expected = self.source("gemma3")
        flags = ["--split-max-tensors", "50", "--no-tensor-first-split"]
        subprocess.run(
            [llama_program("llama-gguf-split"), *flags, path, self.scratch / "part"], check=True, capture_output=True
        )
        assert_close(logits_of(min(self.scratch.glob("part-*")), TOKENS), expected, 0)

    def test_any_alignment_empty_tensors_and_long_names(self):
        path, expected = self.source("qwen3")
        name = "a." * 200 + "weight"
        for alignment in (1, 8, 4096):
            found = self.rewritten(path, lambda _, tensors: tensors.update({name: np.zeros((0, 32), "f4")}), alignment)
            assert_close(logits_of(found, TOKENS), expected, 0)
            self.assertIn(name.encode(), weft("inspect", found))

    def test_experts_one_by_one_and_sizes_for_each_layer(self):
        def change(fields, tensors):
            for key in ("llama.attention.head_count_kv", "llama.feed_forward_length"):
                fields[key] = ([fields[key][0]] * 2, [gguf.GGUFValueType.ARRAY, gguf.GGUFValueType.INT32])
            for name in [name for name in tensors if "_exps" in name]:
                tensors.update({name.replace("_exps", f".{i}"): one for i, one in enumerate(tensors.pop(name))})

        path, expected = self.source("mixtral")
        assert_close(logits_of(self.rewritten(path, change), TOKENS), expected, 0)

    def test_absent_keys_take_the_defaults_of_llama_cpp(self):
        cases = {
            "llama-biased": [
                "head_count_kv",
                "key_length",
                "value_length",
                "scaling.type",
                "dimension_count",
                "vocab_size",
            ],
            "mixtral": ["freq_base", "expert_feed_forward_length"],
            "llama-yarn": ["original_context_length"],
            "gemma3": ["freq_base", "freq_base_swa", "sliding_window_pattern", "final_logit_softcapping"],
            "phi3": ["scaling.type", "attn_factor"],
        }
        for model, endings in [*cases.items(), ("gemma3", ["sliding_window"])]:

            def drop(fields, _, endings=endings):
                for ending in endings:
                    fields.pop(next(key for key in fields if key.endswith(ending)))

            with self.subTest(model):
                found = self.rewritten(self.converted(DATA / model, "--outtype", "f32"), drop)
                self.assert_like_llama_cpp(found, *self.llama_cpp(found))

    def test_quantized_experts_whose_rows_are_no_multiple_of_256(self):
        """Rounding may change a token's experts, so rows are judged by their median distance from exact arithmetic."""
        path, quantized = self.source("qwen3-moe")[0], self.scratch / "quantized.gguf"
        subprocess.run([llama_program("llama-quantize"), path, quantized, "Q4_K_M"], check=True, capture_output=True)
        stored = gguf.GGUFReader(quantized).tensors
        self.assertIn("Q5_0", {tensor.tensor_type.name for tensor in stored if "_exps" in tensor.name})
        floats = {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in stored}
        tokens, theirs = self.llama_cpp(quantized, TEXT, "-ub", "16")  # larger batches would go to BLAS
        exact = logits_of(self.rewritten(path, lambda _, tensors: tensors.update(floats)), tokens)
        allowed = np.median((theirs - exact).std(axis=1))
        self.assertLess(allowed, 0.1 * exact.std(), "the yardstick itself is off")
        self.assertLess(np.median((logits_of(quantized, tokens) - exact).std(axis=1)), 1.25 * allowed)

    def test_the_tokenizer_keys_choose_the_tokenizer(self):
        path, _ = self.source("llama")  # Llama's own is SentencePiece, and this one is of bytes
        self.assertEqual(*(weft("tokenize", "-m", file, "-p", TEXT, "--ids") for file in (path, DATA / "llama")))
