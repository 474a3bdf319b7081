"""One world's state as one block of memory.

The block starts with a directory of sizes and offsets, so it can be copied or moved as it is, a
kernel needs only its address, and worlds of different shapes share compiled code.
"""

import ctypes
import math
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from elevator_engine.state import records as r
from elevator_engine.state.schema import CarSlot, Float, StopSlot, c_type

T = TypeVar("T")
SCRATCH = "scratch"


class Tables:
    """The records and tables of a world. Each table names its dimensions."""

    clock: r.Clock
    counts: r.Counts
    tally: r.Tally
    metrics: Annotated[list[r.Tally], 1]  # the tally as of the last metrics phase
    groups: Annotated[list[r.Group], "groups"]
    cars: Annotated[list[r.Car], "cars"]
    floors: Annotated[list[list[StopSlot]], "groups", "stops"]  # a group's, from the bottom up
    links: Annotated[list[list[r.Link]], "cars", "stops"]
    stops: Annotated[list[r.Stop], "stops"]
    landings: Annotated[list[list[r.Landing]], "groups", "stops"]
    halls: Annotated[list[list[list[r.Hall]]], "groups", "stops", 2]
    shaft: Annotated[list[StopSlot], "stops"]  # all living stops, from the bottom up
    queues: Annotated[list[list[StopSlot]], "cars", "queue"]
    lines: Annotated[list[r.Line], "lines"]
    legs: Annotated[list[r.Leg], "legs"]
    tags: Annotated[list[r.Tag], "tags"]
    tag_links: Annotated[list[r.TagLink], "tag_links"]
    traffic: Annotated[list[r.Arrival], "traffic"]
    riders: Annotated[list[r.Rider], "riders"]
    recent: Annotated[list[r.Recent], "recent"]
    samples: Annotated[list[r.Sample], "samples"]
    events: Annotated[list[r.EventRow], "events"]
    # Working space for one decision. It is neither copied nor saved.
    newcomer: Annotated[list[r.Arrival], 1, SCRATCH]  # a rider whom Python is spawning
    open_calls: Annotated[list[StopSlot], "stops", SCRATCH]
    bidders: Annotated[list[CarSlot], "cars", SCRATCH]
    nodes: Annotated[list[r.Node], "nodes", SCRATCH]
    pairs: Annotated[list[r.Pair], "pairs", SCRATCH]
    costs: Annotated[list[Float], "pairs", SCRATCH]


class Table(NamedTuple):
    number: int
    row: Any  # the annotation of its rows
    dtype: np.dtype[Any]
    dimensions: tuple[str | int, ...]
    scratch: bool


def _describe(number: int, annotation: Any) -> Table:
    row, *notes = get_args(annotation) or (annotation,)
    while get_origin(row) is list:
        (row,) = get_args(row)
    dimensions = tuple(note for note in notes if note != SCRATCH)
    return Table(number, row, np.dtype(c_type(row)), dimensions, SCRATCH in notes)


TABLES = {name: _describe(n, kind) for n, (name, kind) in enumerate(Tables.__annotations__.items())}
DIMENSIONS = tuple(
    dict.fromkeys(d for table in TABLES.values() for d in table.dimensions if isinstance(d, str))
)
"""The directory holds these sizes, then each table's offset in bytes, as 64-bit integers."""


class Layout:
    """Where each table lies in a block with the given sizes."""

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.sizes = dict(zip(DIMENSIONS, sizes, strict=True))
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.spans: dict[str, slice] = {}
        end = 8 * (len(DIMENSIONS) + len(TABLES))
        for name, table in TABLES.items():
            shape = tuple(self.sizes[d] if isinstance(d, str) else d for d in table.dimensions)
            start = -(-end // 8) * 8
            end = start + table.dtype.itemsize * math.prod(shape)
            self.shapes[name], self.spans[name] = shape, slice(start, end)
            if not table.scratch:
                self.kept_bytes = end
        self.bytes = end
        offsets = [span.start for span in self.spans.values()]
        self.directory = np.array([*sizes, *offsets], np.int64).view(np.uint8)
        self.view_type = cache(self._view_type)

    def _view_type(self, name: str) -> Any:
        kind = c_type(TABLES[name].row)
        for length in reversed(self.shapes[name]):
            kind = kind * length
        return kind


_layout = lru_cache(maxsize=1024)(Layout)


class _View:
    """Gives Python a table as ctypes objects, built on first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, state: "State", _: type) -> Any:
        kind = state.layout.view_type(self.name)
        view = kind.from_buffer(state.memory, state.layout.spans[self.name].start)
        state.__dict__[self.name] = view
        return view


class State(Tables):
    """A world's memory. Kernels and plain Python both write `state.cars[0].position`.

    `resize` moves the block. Rows and tables fetched before it then point at the old one.
    """

    _anchor: NDArray[np.int64] | None = None

    def __init__(self, **sizes: int) -> None:
        self._allocate(dict.fromkeys(DIMENSIONS, 0) | sizes)

    def _allocate(self, sizes: dict[str, int]) -> None:
        sizes["nodes"] = max(sizes["cars"], sizes["stops"])
        sizes["pairs"] = sizes["cars"] * sizes["stops"]
        layout = _layout(tuple(sizes[name] for name in DIMENSIONS))
        memory = np.zeros(layout.bytes, np.uint8)
        memory[: len(layout.directory)] = layout.directory
        self._adopt(layout, memory)

    def _adopt(self, layout: Layout, memory: NDArray[np.uint8]) -> None:
        anchor = self._anchor
        self.__dict__.clear()
        self.layout = layout
        self.memory = memory
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
        if anchor is not None:
            self.anchor(anchor)

    def anchor(self, cell: NDArray[np.int64]) -> None:
        """Keep this state's address in `cell`, through every move, for `world_at`."""
        self._anchor = cell
        cell[0] = self.address

    @property
    def sizes(self) -> dict[str, int]:
        return self.layout.sizes

    @cached_property
    def event_bytes(self) -> memoryview:
        return self.memory.data[self.layout.spans["events"]]

    def array(self, name: str) -> NDArray[Any]:
        """A table as a NumPy view, for work on whole columns."""
        layout = self.layout
        start = layout.spans[name].start
        return np.ndarray(layout.shapes[name], TABLES[name].dtype, self.memory, start)

    def resize(self, **sizes: int) -> None:
        """Change some dimensions. Rows keep their slots, and new ones are zero."""
        old = State.__new__(State)
        old._adopt(self.layout, self.memory)
        self._allocate(self.sizes | sizes)
        for name, span in self.layout.spans.items():
            if TABLES[name].scratch:
                break
            before, after = old.layout.shapes[name], self.layout.shapes[name]
            if before[1:] == after[1:]:
                rows = old.memory[old.layout.spans[name]][: span.stop - span.start]
                self.memory[span.start : span.start + len(rows)] = rows
            else:
                common = tuple(slice(min(lengths)) for lengths in zip(before, after, strict=True))
                self.array(name)[common] = old.array(name)[common]

    def reserve(self, **needed: int) -> None:
        """Grow any of these dimensions that is too small, at least doubling it."""
        sizes = self.layout.sizes
        if short := {
            name: max(n, 2 * sizes[name]) for name, n in needed.items() if n > sizes[name]
        }:
            self.resize(**short)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        kept = self.layout.kept_bytes
        memory = np.empty(self.layout.bytes, np.uint8)
        memory[:kept] = self.memory[:kept]
        twin._adopt(self.layout, memory)
        return twin

    def __getstate__(self) -> tuple[dict[str, int], NDArray[np.uint8]]:
        return dict(self.sizes), self.memory[: self.layout.kept_bytes]

    def __setstate__(self, saved: tuple[dict[str, int], NDArray[np.uint8]]) -> None:
        sizes, kept = saved
        self._allocate(sizes)
        self.memory[: len(kept)] = kept


if not TYPE_CHECKING:
    for _name in TABLES:
        setattr(State, _name, _View(_name))


def members(table: list[T], chain: r.Chain) -> Iterator[T]:
    """The rows of a chain, in order. The loop's body may unlink the row that it is given."""
    slot = chain.first
    for _ in range(chain.count):
        row: Any = table[slot]
        slot = row.next
        yield row


def rows_in(values: NDArray[Any], start: int, row: np.dtype[Any]) -> Any:
    """The whole records of type `row` that a flat array holds from index `start` on."""
    count = (len(values) - start) * values.itemsize // row.itemsize
    return np.frombuffer(values, row, count, start * values.itemsize).view(np.recarray)


def copy_values(source: NDArray[Any], target: NDArray[Any]) -> None:
    """Overwrite the start of `target`, a flat array of the same type."""
    target[: len(source)] = source


def prefetch(address: int) -> None:
    """Start loading this memory into the processor's cache. Any address is safe."""


def world_at(address: int) -> State:
    """In a kernel, the state whose `address` this is."""
    raise NotImplementedError("only compiled code can reach a state by its address")


def copy_state(source: State, target: State) -> None:
    """Overwrite `target` with `source`, which must have the same sizes."""
    kept = source.layout.kept_bytes
    target.memory[:kept] = source.memory[:kept]
