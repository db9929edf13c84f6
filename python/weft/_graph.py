"""Graphs: their symbols and named values, and .weft files."""

import os
from collections.abc import Iterator, Mapping

from . import _arrays
from ._arrays import Array, DType, Tensors, type_number
from ._errors import Error, Status
from ._handles import Handle
from ._mapped import MappedFiles, files_of_archive
from ._native import C, StrPath, call, ffi, from_c, lib, options, to_c
from ._values import Builder, Dim, Shape, Value, builder_of


def named_values(graph: C, role: int) -> Iterator[tuple[str, C]]:
    index = 0
    while lib.weft_graph_named(graph, index, named := ffi.new("weft_named_value *")):
        if named.role == role:
            yield from_c(named.name), ffi.new("weft_value *", named.value)[0]
        index += 1


def symbol_bounds(graph: C) -> dict[str, tuple[int, int]]:
    bounds: dict[str, tuple[int, int]] = {}
    symbol = ffi.new("weft_symbol_range *")
    while lib.weft_graph_symbol(graph, len(bounds), symbol):
        bounds[from_c(symbol.name)] = symbol.minimum, symbol.maximum
    return bounds


def copy_graph(graph: C) -> Handle:
    size = ffi.new("size_t *")
    encoded = Handle(lib.weft_graph_encode, graph, size, free=lib.weft_free)
    return Handle(lib.weft_graph_decode, encoded.pointer, size[0], free=lib.weft_graph_free)


def _new_graph(error: C) -> C:
    graph = lib.weft_graph_new()
    lib.weft_graph_status(graph, error)
    return graph


class Graph:
    """What to compute. A mistake in an op raises Error at once, and the graph then takes no more."""

    def __init__(self) -> None:
        self._builder = Builder(Handle(_new_graph, free=lib.weft_graph_free))
        self._symbol_names: dict[int | Dim, str] = {}  # of those that were made here
        self._archive: Handle | None = None  # whose own graph is never built on, so that any thread may use it
        self._files = MappedFiles()

    def symbol(self, name: str, minimum: int, maximum: int) -> int | Dim:
        """A size chosen at each run, by an input's axis or by the caller. Memory is planned for the maximum."""
        dim = self._builder.size(self._builder.call(lib.weft_symbol, to_c(name), minimum, maximum))
        if isinstance(dim, Dim):
            self._symbol_names[dim] = name
        return dim

    def _leaf(self, function: C, name: str, dtype: DType, shape: Shape) -> Value:
        return self._builder.build(function, to_c(name), type_number(dtype), self._builder.shape(shape))

    def input(self, name: str, dtype: DType, shape: Shape) -> Value:
        """Given at each run."""
        return self._leaf(lib.weft_input, name, dtype, shape)

    def weight(self, name: str, dtype: DType, shape: Shape) -> Value:
        """Given once, to the session."""
        return self._leaf(lib.weft_weight, name, dtype, shape)

    def state(self, name: str, dtype: DType, shape: Shape) -> Value:
        """Starts as zeros, and lasts from run to run."""
        return self._leaf(lib.weft_state, name, dtype, shape)

    def output(self, name: str, value: Value) -> None:
        """Returned by each run."""
        builder_of(value)
        self._builder.call(lib.weft_output, to_c(name), value)

    def full(self, dtype: DType, shape: Shape, value: float) -> Value:
        """One number, repeated."""
        return self._builder.build(lib.weft_full, type_number(dtype), self._builder.shape(shape), value)

    def arange(self, dtype: DType, first: int | Dim, count: int | Dim) -> Value:
        """first, first + 1, and so on, `count` in all."""
        builder = self._builder
        return builder.build(lib.weft_arange, type_number(dtype), builder.dim(first), builder.dim(count))

    def begin_layer(self) -> None:
        """Ends a layer. A plan keeps each on one device where it can."""
        self._builder.call(lib.weft_begin_layer)

    def label(self, name: str, value: Value) -> Value:
        """Gives a value a name for `find`, and returns it."""
        builder_of(value)
        return self._builder.build(lib.weft_label, to_c(name), value)

    def find(self, name: str) -> Value:
        """The value with that name or label."""
        with self._builder.turn():
            value = lib.weft_graph_find(self._builder.graph, to_c(name))
        if not value.node:
            raise Error(Status.NOT_FOUND, f"the graph has no value {name!r}")
        return Value(self._builder, value)

    def _named(self, role: int) -> dict[str, Value]:
        with self._builder.turn():
            return {name: Value(self._builder, value) for name, value in named_values(self._builder.graph, role)}

    @property
    def inputs(self) -> dict[str, Value]:
        return self._named(lib.WEFT_ROLE_INPUT)

    @property
    def weights(self) -> dict[str, Value]:
        return self._named(lib.WEFT_ROLE_WEIGHT)

    @property
    def states(self) -> dict[str, Value]:
        return self._named(lib.WEFT_ROLE_STATE)

    @property
    def outputs(self) -> dict[str, Value]:
        return self._named(lib.WEFT_ROLE_OUTPUT)

    @property
    def symbols(self) -> dict[str, tuple[int, int]]:
        """The minimum and the maximum of each."""
        with self._builder.turn():
            return symbol_bounds(self._builder.graph)

    def _tensors(self, weights: Mapping[str, Array] | None) -> Tensors:
        """The caller's weights that the graph names, and then the rest of the file's."""
        given = _arrays.by_name(weights, "weights")
        types = {name: value._type() for name, value in self.weights.items() if name in given}
        arrays = {name: _arrays.borrow(given[name], number, f"weight {name!r}") for name, number in types.items()}
        arrays |= {name: array.copy() for name, array in arrays.items() if _arrays.holds_indices(array)}
        if not self._archive:
            return Tensors(arrays, types)
        for name in given:
            if name not in types:  # Were it misspelt, the file's weight would silently stay.
                raise Error(Status.NOT_FOUND, f"the graph has no weight {name!r}")
        self._files.check()
        saved = lib.weft_archive_describe(self._archive.pointer).weights
        items = (saved.items[index] for index in range(saved.count))
        return Tensors(arrays, types, [item for item in items if from_c(item.name) not in arrays])

    def save(self, path: StrPath, weights: Mapping[str, Array] | None = None) -> None:
        """Writes a .weft file, atomically. A loaded graph keeps its file's metadata, defaults and other weights."""
        tensors = self._tensors(weights)
        choices = options("weft_save_options", weights=tensors.struct)
        if self._archive:
            file = lib.weft_archive_describe(self._archive.pointer)
            choices.metadata, choices.defaults, choices.default_count = file.metadata, file.defaults, file.default_count
        with self._builder.turn():
            call(lib.weft_archive_save, to_c(os.fspath(path)), self._builder.graph, choices)


def load(path: StrPath, *, verify: bool = False) -> Graph:
    """The graph of a .weft file, which carries the file's weights and defaults. `verify` checks every byte."""
    choices = options("weft_archive_options", verify=verify)
    archive = Handle(lib.weft_archive_open, to_c(os.fspath(path)), choices, free=lib.weft_archive_close)
    graph = Graph()
    graph._builder = Builder(copy_graph(lib.weft_archive_describe(archive.pointer).graph))
    graph._archive, graph._files = archive, files_of_archive(archive.pointer)
    return graph
