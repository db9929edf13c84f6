"""Each family's tokenizer against the `tokenizers` package: from its folder, and from the GGUF that `weft convert`
makes of that, in weft and in llama.cpp, whose programs come from LLAMA_CPP_BIN or the PATH."""

import json
import subprocess

import gguf
import numpy as np
import test_tokenizers
import tokenizer_families as families
import tokenizer_library as library
import tokenizer_samples as samples
from llama_cpp import llama_program
from program import DATA, WEFT, weft
from safetensors.numpy import load_file, save_file

PRE_TOKENIZERS = {"llama3": "llama-bpe", "qwen": "qwen2", "gpt2": "gpt-2"}


class Families(test_tokenizers.Comparison):
    def convert(self, rows):
        """The tokenizer beside the seeded GPT-2, with an embedding of so many rows."""
        tensors = load_file(DATA / "gpt2/model.safetensors")
        tensors["transformer.wte.weight"] = np.zeros((rows, 32), np.float16)
        save_file(tensors, self.folder / "model.safetensors")
        config = json.loads((DATA / "gpt2/config.json").read_text())
        config |= {"vocab_size": rows, "bos_token_id": None, "eos_token_id": None}
        (self.folder / "config.json").write_text(json.dumps(config))
        return [WEFT, "convert", self.folder, self.folder / "model.gguf"]

    def each_converted(self):
        for name in families.FAMILIES:
            theirs = families.save(name, self.folder, chat_template="{{ 1 }}")
            weft(*self.convert(theirs.get_vocab_size() + 5)[1:])
            yield name, theirs, self.folder / "model.gguf"

    def test_folders_and_their_ggufs(self):
        for name, theirs, path in self.each_converted():
            with self.subTest(name):
                for ours in library.Tokenizer(self.folder), library.Tokenizer(path):
                    self.compare(ours, theirs, count=1000, decodes=False)
                    bos = families.FAMILIES[name][1]
                    self.assertEqual(ours.encode(f"{bos}a".encode(), bos=True).count(theirs.token_to_id(bos)), 1)
                fields = gguf.GGUFReader(path).fields
                self.assertEqual(fields["tokenizer.chat_template"].contents(), "{{ 1 }}")
                if name in PRE_TOKENIZERS:
                    self.assertEqual(fields["tokenizer.ggml.pre"].contents(), PRE_TOKENIZERS[name])

    def test_llama_cpp_reads_the_ggufs_alike(self):
        program = llama_program("llama-tokenize")
        text = "The weft's 1234567 threads,  Café\n\nпривет 你好世界。 🦙 I'LL go\tон!"
        for name, theirs, path in self.each_converted():
            with self.subTest(name):
                done = subprocess.run([program, "-m", path, "-p", text, "--ids", "--log-disable"], capture_output=True)
                self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))
                self.assertEqual(json.loads(done.stdout), theirs.encode(text).ids)

    def test_a_pre_tokenizer_that_gguf_cannot_name_is_refused(self):
        for change in ("{1,3}", "{1,4}"), ("|'ll", ""), (r"[\r\n]*", r"[\n]*"):
            with self.subTest(change):
                theirs = families.save("llama3", self.folder)
                theirs.pre_tokenizer = samples.splits(samples.LLAMA3.replace(*change))
                theirs.save(str(self.folder / "tokenizer.json"))
                done = subprocess.run(self.convert(theirs.get_vocab_size()), capture_output=True, text=True)
                self.assertIn("GGUF has no name for this normalizer and pre-tokenizer", done.stderr)
                self.assertFalse((self.folder / "model.gguf").exists())

    def test_a_token_that_gguf_cannot_spell_is_refused(self):
        for name, token in ("llama2", "a\0"), ("bert", "##▁a"):
            theirs = families.save(name, self.folder)
            theirs.add_tokens([token])
            theirs.save(str(self.folder / "tokenizer.json"))
            done = subprocess.run(self.convert(theirs.get_vocab_size()), capture_output=True, text=True)
            self.assertIn("GGUF has no way to spell token", done.stderr)

    def test_tokens_past_the_embedding_are_left_out(self):
        theirs = families.save("gemma3", self.folder)
        weft(*self.convert(theirs.get_vocab_size() - 1)[1:])
        ours = library.Tokenizer(self.folder / "model.gguf")
        self.assertEqual(ours.encode(b"a b", bos=True), theirs.encode("a b").ids)
        self.assertGreater(len(ours.encode(b"<image_soft_token>")), 1)

    def test_a_tokenizer_json_that_an_editor_saved(self):
        theirs = families.save("qwen", self.folder)
        contents = json.loads(theirs.to_str())
        for encoding in "utf-8-sig", "utf-16":
            text = json.dumps(contents, indent="\t", sort_keys=True, ensure_ascii=encoding == "utf-16")
            (self.folder / "tokenizer.json").write_text(text, encoding=encoding, newline="\r\n")
            self.compare(library.Tokenizer(self.folder), theirs, count=100, decodes=False)
