"""Worlds lie far apart in memory, so the next ones are fetched while this one is worked on."""

from typing import Any

from elevator_engine.compiler import inline
from elevator_engine.state.memory import prefetch, world_at

CACHE_LINE = 64
MOST_BYTES = 8192
"""Of a larger building only the start is fetched; its own work then outweighs the waiting."""
MOST_RIDERS = 24


@inline
def fetch_ahead(soon: int, later: int, thoroughly: bool) -> None:
    """Given two worlds' addresses, fetch the building of the later and the riders of the sooner.

    A tick needs little but the cars. Features read all of the building, and those who wait.
    """
    state = world_at(soon)
    counts = state.counts
    end = _address(state.queues, 0) if thoroughly else _address(state.floors, len(state.stops))
    _fetch(later, min(end - soon, MOST_BYTES))
    if thoroughly:
        latest = min(2 * counts.waiting, counts.riders, MOST_RIDERS)
        first = _address(state.riders, counts.riders - latest)
        _fetch(first, _address(state.riders, counts.riders + 1) - first)
        _fetch(_address(state.traffic, counts.traffic_spawned), 2 * CACHE_LINE)
        prefetch(_address(state.recent, counts.recent))
        prefetch(_address(state.recent, counts.recent_expired))
        prefetch(_address(state.open_calls, 0))


@inline
def _address(table: Any, row: int) -> int:
    return table.ctypes.data + row * table.itemsize  # type: ignore[no-any-return]


@inline
def _fetch(address: int, size: int) -> None:
    for offset in range(0, size, CACHE_LINE):
        prefetch(address + offset)
