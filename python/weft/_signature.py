"""What a graph takes and gives. It settles a run's inputs and symbols, so that outputs can be sized beforehand."""

import operator
from collections.abc import Mapping

from . import _arrays
from ._arrays import Array, Tensors
from ._errors import Error, Status, invalid
from ._graph import Graph, copy_graph, named_values, symbol_bounds
from ._handles import Handle
from ._native import call, ffi, from_c, lib, to_c
from ._values import shape_text


class Ranges:
    """Symbols' bounds, or their values, as an array of weft_symbol_range that is valid while this is referenced."""

    def __init__(self, symbols: Mapping[str, int | tuple[int, int]]) -> None:
        pairs = {name: each if isinstance(each, tuple | list) else (each, each) for name, each in symbols.items()}
        self.fixed = {name: operator.index(least) for name, (least, most) in pairs.items() if least == most}
        self._names = [to_c(name) for name in pairs]
        ranges = [(name, *pair) for name, pair in zip(self._names, pairs.values(), strict=True)]
        self.items = ffi.new("weft_symbol_range[]", ranges)


class Signature:
    """It holds a copy of the graph, which nothing that happens to the original can change."""

    def __init__(self, graph: Graph) -> None:
        if not isinstance(graph, Graph):
            raise TypeError(f"expected a weft.Graph, not {type(graph).__name__}")
        with graph._builder.turn():
            self.graph = copy_graph(graph._builder.graph)
        self.archive, self._files = graph._archive, graph._files
        copy = self.graph.pointer
        inputs, outputs, states = (
            dict(named_values(copy, role)) for role in (lib.WEFT_ROLE_INPUT, lib.WEFT_ROLE_OUTPUT, lib.WEFT_ROLE_STATE)
        )
        self.inputs, self.outputs, self.states = list(inputs), list(outputs), list(states)
        self.types = {name: lib.weft_type_of(copy, value) for name, value in (inputs | outputs | states).items()}
        self._shapes = {name: lib.weft_shape_of(copy, value) for name, value in (inputs | outputs).items()}
        self._bounds = symbol_bounds(copy)
        self._axes = [
            (name, axis, graph._symbol_names[size])
            for name in inputs
            for axis, size in enumerate(graph.find(name).shape)
            if size in graph._symbol_names
        ]
        file = lib.weft_archive_describe(self.archive.pointer).graph if self.archive else ffi.NULL
        self._file_inputs = set(dict(named_values(file, lib.WEFT_ROLE_INPUT)))
        self._file_symbols = set(symbol_bounds(file))

    def sizes(self, name: str, symbols: Ranges) -> tuple[int, ...]:
        shape, sizes = self._shapes[name], ffi.new("int64_t[]", lib.WEFT_MAX_RANK)
        call(lib.weft_shape_sizes, self.graph.pointer, shape, symbols.items, len(symbols.items), sizes)
        return tuple(sizes[0 : shape.rank])

    def check_shape(self, role: str, name: str, array: Array, symbols: Ranges) -> None:
        given, wanted = _arrays.shape_of(array, self.types[name]), self.sizes(name, symbols)
        if given != wanted:
            raise self._misshapen(role, name, array, f", which here is {list(wanted)}")

    def _misshapen(self, role: str, name: str, array: Array, detail: str = "") -> Error:
        given = list(_arrays.shape_of(array, self.types[name]))
        wanted = shape_text(self.graph.pointer, self._shapes[name])
        return invalid(f"{role} {name!r} is {given}, but must be {wanted}{'' if wanted in detail else detail}")

    def _borrow_inputs(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        arrays = {}
        for name, array in inputs.items():
            if name not in self.inputs:
                raise Error(Status.NOT_FOUND, f"the graph has no input {name!r}; it has {self.inputs}")
            arrays[name] = _arrays.borrow(array, self.types[name], f"input {name!r}")
            if arrays[name].ndim != self._shapes[name].rank:
                raise self._misshapen("input", name, arrays[name])
        return arrays

    def _add_defaults(self, archive: Handle, arrays: dict[str, Array], values: dict[str, int]) -> None:
        given = Tensors({name: arrays[name] for name in arrays if name in self._file_inputs}, self.types)
        known = Ranges({name: values[name] for name in values if name in self._file_symbols})
        arguments = archive.pointer, given.struct, known.items, len(known.items)
        completed = Handle(lib.weft_archive_complete, *arguments, free=lib.weft_arguments_free)
        found = completed.pointer
        values.update((from_c(found.ranges[i].name), found.ranges[i].minimum) for i in range(found.range_count))
        for tensor in (found.inputs.items[i] for i in range(found.inputs.count)):
            if (name := from_c(tensor.name)) not in arrays:
                arrays[name] = _arrays.empty(tensor.type, list(tensor.shape[0 : tensor.rank]))
                ffi.memmove(_arrays.address(arrays[name]), tensor.data, arrays[name].nbytes)

    def settle(self, inputs: Mapping[str, Array] | None, symbols: Mapping[str, int]) -> tuple[dict[str, Array], Ranges]:
        """Every input and every symbol. Each input has the shape that those symbols give it."""
        self._files.check()
        arrays = self._borrow_inputs(_arrays.by_name(inputs, "inputs"))
        values = {name: least for name, (least, most) in self._bounds.items() if least == most}
        values.update((name, operator.index(value)) for name, value in symbols.items())
        for name, axis, symbol in self._axes:
            if name in arrays:
                values.setdefault(symbol, _arrays.shape_of(arrays[name], self.types[name])[axis])
        if self.archive:
            self._add_defaults(self.archive, arrays, values)
        for name in self.inputs:
            if name not in arrays:
                raise invalid(f"input {name!r} is missing")
        for name in self._bounds:
            if name not in values:
                raise invalid(f"symbol {name!r} has no value: no input's axis gives one, and `symbols` lacks it")
        settled = Ranges(values)
        for name, array in arrays.items():
            self.check_shape("input", name, array, settled)
        return arrays, settled
