"""Language models: tokens, logits and generation."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Self, TypeAlias, TypedDict, Unpack

import numpy as np

from ._arrays import Array, DType, address, integers, type_name, type_number
from ._devices import Devices, device_names, device_options, layer_count, positive
from ._errors import invalid
from ._handles import Guarded, Handle
from ._mapped import MappedFiles, files_of_model
from ._native import C, StrPath, call, callback, encode, ffi, lib, llm, options, to_c

Tokens: TypeAlias = Sequence[int] | Array
Progress: TypeAlias = Callable[[str, int, int], object]  # what, the bytes done, and their total or 0


class Sampling(TypedDict, total=False):
    """How tokens are picked, as in weft/sampler.h. Without a temperature it is always the likeliest."""

    temperature: float
    top_k: int
    top_p: float
    min_p: float
    repeat_penalty: float
    repeat_window: int  # 64 by default
    seed: int  # new at each call by default


def _text(data: C, length: int) -> str:
    return str(ffi.unpack(data, length), errors="replace")


def _new_placer(devices: Devices | None, device_layers: int | None, threads: int | None) -> Handle:
    names = [] if devices is None else [to_c(name) for name in device_names(devices)]
    pointers, each = ffi.new("char *[]", names), device_options(threads)
    choices = options("weft_placer_options", device_options=each, layers=layer_count(device_layers))
    if names:
        choices.devices, choices.device_count = pointers, len(pointers)
    return Handle(llm().weft_placer_new, choices, free=llm().weft_placer_free)


class _Loaded:
    """A model with a context of one sequence, which holds whatever was decoded last."""

    def __init__(self, model: Handle, context: Handle, files: MappedFiles) -> None:
        self.model, self.context, self._files = model, context, files
        info = llm().weft_model_describe(model.pointer)
        self.vocabulary, self.token_count = int(info.vocabulary), int(info.token_count)

    def tokenizer(self) -> C:
        return call(llm().weft_model_tokenizer, self.model.pointer)

    def longest(self) -> int:
        return int(llm().weft_context_describe(self.context.pointer).longest)

    def checked(self, tokens: Tokens) -> list[int]:
        ids = integers(tokens)
        if len(ids) > self.longest():
            raise invalid(f"{len(ids)} tokens are more than the {self.longest()} that the context holds")
        for token in ids:
            if not 0 <= token < self.vocabulary:
                raise invalid(f"token {token} is outside the vocabulary of {self.vocabulary}")
        return ids

    def keep(self, length: int) -> None:
        call(llm().weft_sequence_trim, self.context.pointer, 0, length)

    def decode(self, tokens: Array, logits: Array | None = None) -> None:
        """Adds tokens a batch at a time, so that Ctrl-C need not wait for them all."""
        self._files.check()
        batch = llm().weft_context_describe(self.context.pointer).batch
        for first in range(0, len(tokens), batch):
            part = tokens[first : first + batch]
            span = ffi.new("weft_span *", {"tokens": address(part), "count": len(part)})
            span.logit_count = 0 if logits is None else len(part)
            rows = ffi.NULL if logits is None else address(logits[first:])
            call(llm().weft_context_decode, self.context.pointer, span, 1, rows)

    def predict(self, tokens: Array, logits: Array) -> None:
        """The logits after `tokens`, of which only those that the cache lacks are decoded.

        The last token always runs alone, so that a repeated call gives the same bits.
        """
        count = ffi.new("size_t *")
        held = llm().weft_sequence_tokens(self.context.pointer, 0, count)
        cached = np.frombuffer(ffi.buffer(held, 4 * min(count[0], len(tokens) - 1)), np.int32)
        differences = np.flatnonzero(cached != tokens[: len(cached)])
        shared = int(differences[0]) if len(differences) else len(cached)
        self.keep(shared)
        self.decode(tokens[shared:-1])
        self.decode(tokens[-1:], logits)


class Model:
    """A language model with its cache. Threads that share one take turns."""

    def __init__(
        self,
        path: StrPath,
        *,
        context_length: int | None = None,
        cache_type: DType | None = None,
        devices: Devices | None = None,
        device_layers: int | None = None,
        threads: int | None = None,
        mmap: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Loads a GGUF or .weft file, a Hugging Face folder or "hf:OWNER/NAME[:QUANT]".

        By default it has the context that it was trained on, in "f16", on the devices that weft chooses. `progress` is
        told of downloading and loading, which an exception in it ends.
        """

        def report(_user: C, what: C, done: int, total: int) -> bool:
            if progress:
                progress(str(ffi.string(what), errors="replace"), done, total)
            return True

        # It is there even without `progress`, to let Ctrl-C through.
        reporter = {"report": callback("bool(void *, const char *, uint64_t, uint64_t)", report)}
        cache = ffi.NULL if cache_type is None else to_c(type_name(type_number(cache_type)))
        capacity = positive("context_length", context_length)
        placer = _new_placer(devices, device_layers, threads)
        opening = options("weft_model_options", placer=placer.pointer, progress=reporter, no_mmap=not mmap)
        sizing = options("weft_context_options", capacity=capacity, key_type=cache, value_type=cache, progress=reporter)
        try:
            model = Handle(llm().weft_model_open, to_c(os.fspath(path)), opening, free=llm().weft_model_free)
            # A context may report again, if it reloads after the loss of a device.
            borrowed = reporter, cache
            context = Handle(
                llm().weft_context_new, model.pointer, sizing, free=llm().weft_context_free, borrows=borrowed
            )
        finally:
            progress = None  # It may refer to this model, which could then never be collected.
        files = files_of_model(model.pointer) if mmap else MappedFiles()
        self._guarded = Guarded("model", _Loaded(model, context, files))

    @property
    def vocabulary(self) -> int:
        """The length of a row of logits."""
        return self._guarded.contents.vocabulary

    @property
    def context_length(self) -> int:
        """The most tokens that a prompt and its continuation may have."""
        with self._guarded.turn():
            loaded = self._guarded.contents
            return loaded.longest()

    def tokenize(self, text: str, *, bos: bool = True, special: bool = False) -> list[int]:
        """`bos` adds the BOS and EOS that the model asks for. With `special`, control tokens' names become those."""
        loaded, data, count = self._guarded.contents, encode(text), ffi.new("size_t *")
        choices = options("weft_encode_options", no_bos=not bos, parse_special=special)
        arguments = loaded.tokenizer(), data, len(data), choices, count
        tokens = Handle(llm().weft_tokenizer_encode, *arguments, free=lib.weft_free)
        return list(ffi.unpack(tokens.pointer, count[0]))

    def tokenize_chat(self, messages: Sequence[Mapping[str, str]], *, template: str | None = None) -> list[int]:
        """The prompt for the reply to messages, each with a "role" and a "content". No content can forge a role.

        `template` is a family's name or Jinja source, instead of the model's own.
        """
        loaded, count = self._guarded.contents, ffi.new("size_t *")
        choice = ffi.NULL if template is None else to_c(template)
        free = llm().weft_chat_template_free
        form = Handle(llm().weft_chat_template_new, loaded.tokenizer(), choice, free=free, borrows=loaded)
        parts = [(to_c(each["role"]), ffi.new("char[]", encode(each["content"]))) for each in messages]
        items = ffi.new("weft_message[]", [(role, text, len(text) - 1) for role, text in parts])
        tokens = Handle(llm().weft_chat_encode, form.pointer, items, len(items), ffi.NULL, count, free=lib.weft_free)
        return list(ffi.unpack(tokens.pointer, count[0]))

    def detokenize(self, tokens: Tokens, *, special: bool = False) -> str:
        """With `special`, control tokens give their names. Bytes that are not UTF-8 give U+FFFD."""
        loaded, ids, length = self._guarded.contents, integers(tokens), ffi.new("size_t *")
        arguments = loaded.tokenizer(), ids, len(ids), options("weft_decode_options", show_special=special), length
        text = Handle(llm().weft_tokenizer_decode, *arguments, free=lib.weft_free)
        return _text(text.pointer, length[0])

    def logits(self, tokens: Tokens) -> Array:
        """float32 [tokens, vocabulary]: the scores of what follows each token, from an empty context."""
        with self._guarded.turn():
            loaded = self._guarded.contents
            ids = np.array(loaded.checked(tokens), np.int32)
            logits = np.empty((len(ids), loaded.vocabulary), np.float32)
            loaded.keep(0)
            loaded.decode(ids, logits)
        return logits

    def generate(self, prompt: str | Tokens, *, max_tokens: int | None = None, **sampling: Unpack[Sampling]) -> str:
        """The continuation of a prompt, up to an end token, `max_tokens` or the end of the context."""
        return "".join(self.stream(prompt, max_tokens=max_tokens, **sampling))

    def stream(
        self, prompt: str | Tokens, *, max_tokens: int | None = None, **sampling: Unpack[Sampling]
    ) -> Iterator[str]:
        """What `generate` gives, in pieces of whole characters. Each is computed only when it is asked for."""
        for name in sampling.keys() - Sampling.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if max_tokens is not None and max_tokens < 0:
            raise invalid(f"max_tokens must not be negative, as {max_tokens} is")
        ids = self.tokenize(prompt) if isinstance(prompt, str) else prompt
        with self._guarded.turn():
            loaded = self._guarded.contents
            tokens, tokenizer = loaded.checked(ids), loaded.tokenizer()
        if not tokens:
            raise invalid("a prompt needs at least one token")
        defaults = options("weft_sampler_options")
        llm().weft_sampler_fill_defaults(defaults)
        stages = {"repeat_window": defaults.repeat_window, "seed": defaults.seed, **sampling}
        choices = options("weft_sampler_options", **stages)
        sampler = Handle(llm().weft_sampler_new, loaded.token_count, choices, free=llm().weft_sampler_free)
        call(llm().weft_sampler_accept, sampler.pointer, tokens, len(tokens))
        choices = options("weft_decode_options", continues=True)
        decoder = Handle(llm().weft_decoder_new, tokenizer, choices, free=llm().weft_decoder_free, borrows=loaded.model)
        return self._spell(self._pick(np.array(tokens, np.int32), sampler, max_tokens), decoder)

    def _pick_one(self, tokens: Array, sampler: Handle) -> int | None:
        """Takes a turn for one token only, so a stream that is paused or forgotten holds up nobody."""
        with self._guarded.turn():
            loaded = self._guarded.contents
            if len(tokens) > loaded.longest():
                return None
            logits, token = np.empty(loaded.vocabulary, np.float32), ffi.new("int32_t *")
            loaded.predict(tokens, logits)
            call(llm().weft_sampler_pick, sampler.pointer, address(logits), token)
            return None if llm().weft_token_is_end(loaded.tokenizer(), token[0]) else int(token[0])

    def _pick(self, tokens: Array, sampler: Handle, max_tokens: int | None) -> Iterator[int]:
        first = len(tokens)
        while max_tokens is None or len(tokens) - first < max_tokens:
            if (token := self._pick_one(tokens, sampler)) is None:
                return
            yield token
            tokens = np.append(tokens, np.int32(token))

    @staticmethod
    def _spell(tokens: Iterator[int], decoder: Handle) -> Iterator[str]:
        length = ffi.new("size_t *")
        for token in tokens:
            data = call(llm().weft_decoder_push, decoder.pointer, token, length)
            if length[0]:
                yield _text(data, length[0])
        data = llm().weft_decoder_finish(decoder.pointer, length)
        if length[0]:
            yield _text(data, length[0])

    def close(self) -> None:
        """Releases the weights and the cache: now, or when the calls and streams that are under way end."""
        self._guarded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
