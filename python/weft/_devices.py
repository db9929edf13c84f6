"""The devices that there are, and a caller's choice among them."""

import dataclasses
from collections.abc import Sequence
from typing import TypeAlias

from ._errors import invalid
from ._handles import Handle
from ._native import C, call, from_c, lib, options, to_c

Devices: TypeAlias = str | Sequence[str]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Device:
    """What `devices` tells of one. Its name is what `Session` and `Model` take."""

    name: str
    description: str
    kind: str  # "cpu", "gpu", "accelerator" or "remote"
    memory_free: int
    memory_total: int


def devices() -> list[Device]:
    """Every device, the CPU first."""
    found = []
    info = options("weft_device_info")
    for index in range(lib.weft_device_count()):
        call(lib.weft_device_describe, index, info)
        found.append(
            Device(
                name=from_c(info.name),
                description=from_c(info.description),
                kind=from_c(lib.weft_device_kind_name(info.kind)),
                memory_free=info.memory_free,
                memory_total=info.memory_total,
            )
        )
    return found


def device_names(chosen: Devices) -> list[str]:
    """As the registry spells them, and ending with the CPU, which runs what the others cannot."""
    names = []
    info = options("weft_device_info")
    for name in [chosen] if isinstance(chosen, str) else chosen:
        call(lib.weft_device_find, to_c(name), info)
        names.append(from_c(info.name))
    return names if names[-1:] == ["cpu"] else [*names, "cpu"]


def device_options(threads: int | None) -> C:
    return options("weft_device_options", threads=positive("threads", threads))


def open_device(name: str, threads: int | None) -> Handle:
    return Handle(lib.weft_device_open, to_c(name), device_options(threads), free=lib.weft_device_release)


def positive(name: str, value: int | None) -> int:
    """C takes zero for the default, where Python says None."""
    if value is not None and value < 1:
        raise invalid(f"{name} must be at least 1, not {value}")
    return value or 0


def layer_count(device_layers: int | None) -> int:
    return int(lib.WEFT_NO_LAYERS) if device_layers == 0 else positive("device_layers", device_layers)
