"""Route search, on table slots.

The best route has the fewest rides; then the shortest distance; then the fewest stops served on
the way, so that an express beats a local.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from elevator_engine.state.codes import NONE

MAX_TIES = 8


class Hop(NamedTuple):
    """A leg from wherever the last one ended. With no group, it is a walk."""

    to: int
    group: int = NONE
    line: int = NONE


Path = tuple[Hop, ...]
_Cost = tuple[float, int]


class Planner:
    """Searches a fixed set of services: each a group, and stops that one car of it connects."""

    def __init__(
        self, services: Iterable[tuple[int, frozenset[int]]], positions: Mapping[int, float]
    ) -> None:
        self._positions = positions
        self._services_at: dict[int, list[tuple[int, dict[int, int]]]] = defaultdict(list)
        self._services = list(dict.fromkeys(services))
        for group, stops in self._services:
            levels = {stop: n for n, stop in enumerate(sorted(stops, key=positions.__getitem__))}
            for stop in stops:
                self._services_at[stop].append((group, levels))
        self._junctions = {stop for stop, found in self._services_at.items() if len(found) > 1}
        self._found: dict[tuple[int, int], list[Path]] = {}

    def within(self, stops: set[int]) -> "Planner":
        """The same services, for someone who may use only these stops."""
        services = ((group, served & stops) for group, served in self._services)
        return Planner(services, self._positions)

    def direct_groups(self, origin: int, destination: int) -> list[int]:
        """The groups that make the trip in one ride."""
        services = self._services_at.get(origin, ())
        return list({group: None for group, levels in services if destination in levels})

    def reachable(self, origin: int) -> set[int]:
        """Every other stop that some sequence of rides leads to."""
        seen, pending, ridden = {origin}, [origin], set()
        while pending:
            for _, levels in self._services_at.get(pending.pop(), ()):
                if id(levels) not in ridden:
                    ridden.add(id(levels))
                    pending += levels.keys() - seen
                    seen |= levels.keys()
        return seen - {origin}

    def paths(self, origin: int, destination: int) -> list[Path]:
        """The best routes, all equally good; none if nothing connects the stops."""
        if (origin, destination) not in self._found:
            self._found[origin, destination] = self._search(origin, destination)
        return self._found[origin, destination]

    def _search(self, origin: int, destination: int) -> list[Path]:
        frontier: dict[int, tuple[_Cost, list[Path]]] = {origin: ((0.0, 0), [()])}
        unvisited = self._junctions - {origin, destination}
        while frontier and origin != destination:
            if arrival := self._ride(frontier, {destination}):
                return arrival[destination][1]
            frontier = self._ride(frontier, unvisited)
            unvisited -= frontier.keys()
        return []

    def _ride(
        self, frontier: dict[int, tuple[_Cost, list[Path]]], goals: set[int]
    ) -> dict[int, tuple[_Cost, list[Path]]]:
        """The best ways to each goal that is one more ride away."""
        reached: dict[int, tuple[_Cost, list[Path]]] = {}
        for start, ((distance, stops), paths) in sorted(frontier.items()):
            for group, levels in self._services_at.get(start, ()):
                for goal in goals & levels.keys():
                    length = abs(self._positions[goal] - self._positions[start])
                    cost = (round(distance + length, 6), stops + abs(levels[goal] - levels[start]))
                    longer = [(*path, Hop(goal, group)) for path in paths]
                    best, ties = reached.get(goal, (cost, []))
                    if cost <= best:
                        found = ties + longer if cost == best else longer
                        reached[goal] = cost, list(dict.fromkeys(found))[:MAX_TIES]
        return reached
