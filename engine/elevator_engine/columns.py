"""A state as named columns, such as `cars.riders.count`, for checking and for saving."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem
from typing import Any, get_args

from numpy.typing import NDArray

from elevator_engine.state.memory import TABLES, State

Array = NDArray[Any]
KEPT = tuple(name for name, table in TABLES.items() if not table.scratch)
LOGS = {
    "legs": (None, "legs"),
    "tag_links": (None, "tag_links"),
    "traffic": ("traffic_spawned", "traffic"),
    "riders": (None, "riders"),
    "recent": ("recent_expired", "recent"),
    "samples": (None, "samples"),
    "events": (None, "events"),
}
"""The tables with spare rows, and the `Counts` at which their rows in use start and end."""


def rows_in_use(state: State, table: str) -> Array:
    if table not in LOGS:
        return state.array(table)
    start, end = (getattr(state.counts, name) if name else 0 for name in LOGS[table])
    return state.array(table)[start:end]


def _leaves(kind: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if get_args(kind):
        yield (), kind
        return
    for name, field in kind.__annotations__.items():
        for path, leaf in _leaves(field):
            yield (name, *path), leaf


@cache
def fields_of(table: str) -> dict[str, Any]:
    """The annotation of each of a table's columns, by its full name."""
    return {".".join((table, *path)): kind for path, kind in _leaves(TABLES[table].row)}


def column(rows: Array, name: str) -> Array:
    """A view of the column with this full name, in some rows of its table."""
    return reduce(getitem, name.split(".")[1:], rows)  # type: ignore[arg-type]
