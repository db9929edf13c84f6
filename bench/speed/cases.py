"""What is measured, and the target of each row. A case is the rows that share a model and are timed together."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One of `prompt` and `generation` is 0. With `start`, the whole process is timed instead."""

    prompt: int = 0
    generation: int = 0
    depth: int = 0
    sequences: int = 1
    start: bool = False
    ratio: float | None = 1  # the least that meets the target; 1 asks to be ahead
    share: float = 0  # likewise, of the read ceiling

    @property
    def name(self) -> str:
        if self.start:
            return "start"
        name = f"pp{self.prompt}" if self.prompt else f"tg{self.generation}"
        if self.sequences > 1:
            return f"{name} x{self.sequences}"
        return f"{name} @ d{self.depth}" if self.depth else name


@dataclass(frozen=True)
class Case:
    shape: str
    mix: str
    rows: tuple[Row, ...]
    kind: str = ""  # "" for a prompt and a generation from an empty context, or depth, sequences, start or unpacked

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.shape, self.mix, self.kind)))


def generation(tokens: int = 32) -> Row:
    return Row(generation=tokens, ratio=1.25, share=0.85)


START = Row(prompt=16, start=True, ratio=2)
OTHER_TYPES = ("Q2_K", "Q3_K_M", "IQ4_XS", "IQ4_NL", "MXFP4", "Q4_1", "Q5_0", "Q5_1", "Q5_K_M")

# Each timing lasts half a second or more, and the slow ones are cut down to keep the whole within half an hour.
CASES = (
    *(Case("1.1B", mix, (Row(prompt=512, ratio=1.5), generation())) for mix in ("Q4_0", "Q4_K_M")),
    *(Case("1.1B", mix, (Row(prompt=512, ratio=1.2), generation())) for mix in ("Q8_0", "Q6_K")),
    Case("135M", "Q8_0", (Row(prompt=4096, ratio=1.5), Row(generation=32, depth=4096, ratio=2)), "depth"),
    Case("1.1B", "Q4_0", tuple(Row(generation=16, depth=1, sequences=count) for count in (4, 16)), "sequences"),
    Case("MoE", "Q4_K_M", (Row(prompt=512), Row(generation=64))),
    Case("135M", "Q8_0", (Row(prompt=512), Row(generation=128))),
    Case("1.1B", "F16", (Row(prompt=256), generation(16))),
    Case("1.1B", "BF16", (generation(16),)),
    *(Case("1.1B", mix, (generation(),)) for mix in OTHER_TYPES),
    *(Case("1.1B", mix, (START,), "start") for mix in ("Q4_0", "Q4_K_M", "Q8_0")),
    Case("1.1B", "Q4_0", (Row(prompt=16, start=True, ratio=None),), "unpacked"),
)
