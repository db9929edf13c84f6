"""Sessions: a graph that is planned for some devices, and has its weights and memory."""

import dataclasses
from collections.abc import Mapping
from typing import Self

import numpy as np

from . import _arrays
from ._arrays import Array, Tensors
from ._devices import Devices, device_names, layer_count, open_device
from ._errors import Error, Status, invalid
from ._graph import Graph
from ._handles import Guarded, Handle
from ._native import C, call, ffi, lib, options, to_c
from ._signature import Ranges, Signature

_NOTHING = ffi.new("int64_t *")  # An empty array's own address need not be aligned.


@dataclasses.dataclass(frozen=True)
class _Planned:
    signature: Signature
    fixed_symbols: dict[str, int]
    weights: Tensors
    cpu: Handle
    plan: Handle
    session: Handle

    def port(self, name: str) -> C:
        return lib.weft_plan_find_port(self.plan.pointer, to_c(name))

    def outputs(self, out: Mapping[str, Array], inputs: dict[str, Array], symbols: Ranges) -> dict[str, Array]:
        """Where each output goes: the caller's array, or a new one."""
        signature = self.signature
        arrays: dict[str, Array] = {}
        for name, given in out.items():
            if name not in signature.outputs:
                raise Error(Status.NOT_FOUND, f"the graph has no output {name!r}; it has {signature.outputs}")
            array = _arrays.borrow(given, signature.types[name], f"output {name!r}")
            signature.check_shape("output", name, array, symbols)
            if not isinstance(given, np.ndarray) or not array.flags.writeable:
                raise invalid(f"output {name!r} is read-only")
            for other, used in (inputs | self.weights.arrays | arrays).items():
                if np.may_share_memory(array, used):
                    raise invalid(f"output {name!r} overlaps {other!r}")
            arrays[name] = array
        return {
            name: arrays[name]
            if name in arrays
            else _arrays.empty(signature.types[name], signature.sizes(name, symbols))
            for name in signature.outputs
        }

    def lend(self, arrays: dict[str, Array]) -> Tensors:
        """Binds each port on the CPU to its array, and leaves the others to be transferred.

        A binding must claim the port's largest size, but a run touches only what its symbols call for. The binding
        dangles after the run, and the next run replaces it.
        """
        tensors = Tensors(arrays, self.signature.types)
        for tensor, (name, array) in zip(tensors.items, arrays.items(), strict=True):
            port = self.port(name)
            if port.device == self.cpu.pointer and not _arrays.holds_indices(array):
                memory = tensor.data if array.size else _NOTHING
                buffer = Handle(lib.weft_buffer_import, port.device, memory, port.bytes, free=lib.weft_buffer_release)
                binding = ffi.new("weft_binding *", {"buffer": buffer.pointer})
                call(lib.weft_session_bind, self.session.pointer, tensor.name, binding[0])
                tensor.data = ffi.NULL
        return tensors


class Session:
    """A graph that is ready to run. Threads that share one take turns, and separate ones run side by side."""

    def __init__(
        self,
        graph: Graph,
        weights: Mapping[str, Array] | None = None,
        *,
        symbols: Mapping[str, int | tuple[int, int]] | None = None,
        devices: Devices = "cpu",
        device_layers: int | None = None,
        threads: int | None = None,
        pack: bool = False,
    ) -> None:
        """Plans the graph as it is now, and keeps the weights alive.

        `symbols` fixes some, or narrows them to (minimum, maximum). `devices` are in order of preference, with the CPU
        behind them, and `device_layers` leave the CPU: by default all that fit. `pack` copies weights into a layout
        for faster kernels.
        """
        signature, ranges, tensors = Signature(graph), Ranges(symbols or {}), graph._tensors(weights)
        opened = [open_device(name, threads) for name in device_names(devices)]
        pointers = ffi.new("weft_device *[]", [device.pointer for device in opened])
        choices = options("weft_plan_options", ranges=ranges.items, range_count=len(ranges.items), pack=pack)
        if len(opened) == 1:
            choices.device = pointers[0]
        else:
            choices.devices, choices.device_count = pointers, len(pointers)
            choices.device_layers = layer_count(device_layers)
        plan = Handle(lib.weft_plan_new, signature.graph.pointer, choices, free=lib.weft_plan_free)
        borrowed = tensors, signature.archive
        session = Handle(
            lib.weft_session_new, plan.pointer, tensors.struct, free=lib.weft_session_free, borrows=borrowed
        )
        self._guarded = Guarded("session", _Planned(signature, ranges.fixed, tensors, opened[-1], plan, session))

    def run(
        self,
        inputs: Mapping[str, Array] | None = None,
        *,
        symbols: Mapping[str, int] | None = None,
        out: Mapping[str, Array] | None = None,
    ) -> dict[str, Array]:
        """Runs once, without the GIL, and gives every output: the array in `out`, or else a new one.

        `symbols` has those that no input's axis gives.
        """
        out = dict(_arrays.by_name(out, "out"))
        with self._guarded.turn():
            planned = self._guarded.contents
            arrays, settled = planned.signature.settle(inputs, {**planned.fixed_symbols, **(symbols or {})})
            for symbol in settled.items:
                call(lib.weft_session_set_symbol, planned.session.pointer, symbol.name, symbol.minimum)
            results = planned.outputs(out, arrays, settled)
            lent_inputs, lent_outputs = planned.lend(arrays), planned.lend(results)
            call(lib.weft_run, planned.session.pointer, lent_inputs.struct, lent_outputs.struct)
        return results | out

    def cancel(self) -> None:
        """Ends a run that another thread has under way, with Status.CANCELLED. Later runs are not touched."""
        planned = self._guarded.contents
        lib.weft_cancel(planned.session.pointer)

    def _state(self, planned: _Planned, name: str) -> Array:
        port = planned.port(name) if name in planned.signature.states else None
        if not port:
            raise Error(Status.NOT_FOUND, f"the session has no state {name!r}")
        return _arrays.empty(port.type, list(port.shape[0 : port.rank]))

    def read_state(self, name: str) -> Array:
        """A copy of a state."""
        with self._guarded.turn():
            planned = self._guarded.contents
            array = self._state(planned, name)
            call(lib.weft_session_read, planned.session.pointer, to_c(name), 0, _arrays.address(array), array.nbytes)
        return array

    def write_state(self, name: str, array: Array) -> None:
        """Replaces a state with a copy of an array."""
        with self._guarded.turn():
            planned = self._guarded.contents
            shape = self._state(planned, name).shape
            given = _arrays.borrow(array, planned.signature.types[name], f"state {name!r}")
            if given.shape != shape:
                raise invalid(f"state {name!r} is {list(given.shape)}, but must be {list(shape)}")
            call(lib.weft_session_write, planned.session.pointer, to_c(name), 0, _arrays.address(given), given.nbytes)

    def close(self) -> None:
        """Releases the memory and the weights: now, or when a run that is under way ends."""
        self._guarded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def run(
    graph: Graph,
    inputs: Mapping[str, Array] | None = None,
    *,
    weights: Mapping[str, Array] | None = None,
    symbols: Mapping[str, int] | None = None,
    devices: Devices = "cpu",
) -> dict[str, Array]:
    """Plans a graph for exactly these inputs, and runs it once. To run it again, keep a Session."""
    arrays, settled = Signature(graph).settle(inputs, symbols or {})
    with Session(graph, weights, symbols=settled.fixed, devices=devices) as session:
        return session.run(arrays)
