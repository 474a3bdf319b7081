"""Riders who appear now."""

import math
from collections.abc import Iterable
from typing import Self

from elevator_engine.config import (
    MAX_MAGNITUDE,
    Positive,
    PositiveTicks,
    Preferences,
    Ticks,
    validated,
)
from elevator_engine.errors import AmbiguousRoute, InvalidConfig, NoRoute
from elevator_engine.ids import EntityId
from elevator_engine.kernels.entries import SPAWN, engine
from elevator_engine.kernels.riders import create_rider, start_leg
from elevator_engine.planner import Hop, Path
from elevator_engine.routes import Route
from elevator_engine.simulation.riders import Riders
from elevator_engine.state.codes import NONE
from elevator_engine.state.records import Arrival

DEFAULT_WEIGHT = 75.0


class Spawning(Riders):
    def spawn_rider(
        self, origin: EntityId, destination: EntityId, weight: float = DEFAULT_WEIGHT
    ) -> EntityId:
        """For a trip that exactly one group serves. `build_rider` also finds transfers."""
        start, end = self._trip(origin, destination)
        path = self._find_path(start, end)
        if len(path) > 1 and not set(self.groups_serving_stop(origin)).intersection(
            self.groups_serving_stop(destination)
        ):
            raise NoRoute(f"no group serves both {origin!r} and {destination!r}; see build_rider()")
        return self._spawn(start, path, weight)

    def spawn_rider_by_stop_id(
        self, origin: int, destination: int, weight: float = DEFAULT_WEIGHT
    ) -> EntityId:
        stops = self._configured_stop(origin), self._configured_stop(destination)
        return self.spawn_rider(*stops, weight)

    def spawn_rider_with_route(
        self, origin: EntityId, destination: EntityId, weight: float, route: Route
    ) -> EntityId:
        start, end = self._trip(origin, destination)
        return self._spawn(start, self._given_path(start, end, route), weight)

    def spawn_rider_in_group(
        self, origin: EntityId, destination: EntityId, weight: float, group: int
    ) -> EntityId:
        self.group_slot(group)
        route = Route.direct(origin, destination, group)
        return self.spawn_rider_with_route(origin, destination, weight, route)

    def spawn_rider_in_group_by_stop_id(
        self, origin: int, destination: int, weight: float, group: int
    ) -> EntityId:
        stops = self._configured_stop(origin), self._configured_stop(destination)
        return self.spawn_rider_in_group(*stops, weight, group)

    def build_rider(self, origin: EntityId, destination: EntityId) -> "RiderBuilder":
        return RiderBuilder(self, origin, destination)

    def build_rider_by_stop_id(self, origin: int, destination: int) -> "RiderBuilder":
        return RiderBuilder(self, self._configured_stop(origin), self._configured_stop(destination))

    def _trip(self, origin: EntityId, destination: EntityId) -> tuple[int, int]:
        start, end = self.stop_slot(origin), self.stop_slot(destination)
        if start == end:
            raise InvalidConfig("destination", "is the same as the origin")
        return start, end

    def _find_path(self, start: int, end: int) -> Path:
        """The one group that makes the trip in one ride, or else the shortest route."""
        groups = self.planner.direct_groups(start, end)
        if len(groups) == 1:
            return (Hop(end, groups[0]),)
        trip = f"from {self.stop_id(start)!r} to {self.stop_id(end)!r}"
        if groups:
            ids = sorted(self.state.groups[group].id for group in groups)
            raise AmbiguousRoute(f"the groups {ids} all run {trip}; name one")
        if paths := self.planner.paths(start, end):
            return paths[0]
        raise NoRoute(f"no route leads {trip}")

    def _given_path(self, start: int, end: int, route: Route) -> Path:
        path = self._checked_path(route, start)
        if path[-1].to != end:
            reason = f"ends at {route.destination!r}, not at {self.stop_id(end)!r}"
            raise InvalidConfig("route", reason)
        return path

    def _spawn(self, start: int, path: Path, weight: float) -> EntityId:
        if type(weight) is not float or not 1e-6 <= weight <= MAX_MAGNITUDE:
            weight = validated(Positive, weight, "weight")
        state, leg = self.state, self._first_leg(path)
        row = Arrival(0, weight, start, path[-1].to, NONE, 0, leg)  # type: ignore[call-arg]
        self.count_edit()
        state.newcomer[0] = row
        while not (rider := engine.compiled(state, SPAWN, 0, 0)):
            self.make_room(riders=1)
            state.newcomer[0] = row
        self._resolve_doubt()
        return EntityId(rider)


class RiderBuilder:
    """Describes a rider one call at a time; `spawn` may then be called any number of times.

    Without a group or a route, the rider takes the one group that makes the trip in one ride,
    or else the shortest route with transfers.
    """

    def __init__(self, sim: Spawning, origin: EntityId, destination: EntityId) -> None:
        self._sim, self._origin, self._destination = sim, origin, destination
        self._weight = DEFAULT_WEIGHT
        self._route: Route | None = None
        self._patience, self._transfer_ticks = NONE, 0
        self._preferences = Preferences()
        self._allowed: list[EntityId] = []

    def weight(self, weight: float) -> Self:
        self._weight = validated(Positive, weight, "weight")
        return self

    def group(self, group: int) -> Self:
        """Make the trip in one ride in this group."""
        self._sim.group_slot(group)
        return self.route(Route.direct(self._origin, self._destination, group))

    def route(self, route: Route) -> Self:
        self._route = route
        return self

    def patience(self, ticks: int) -> Self:
        """Give up after waiting this long at any one landing."""
        self._patience = validated(Ticks, ticks, "patience")
        return self

    def transfer_ticks(self, ticks: int) -> Self:
        """Take this long to get in or out, whatever the car's own `transfer_ticks`."""
        self._transfer_ticks = validated(PositiveTicks, ticks, "transfer_ticks")
        return self

    def preferences(self, preferences: Preferences) -> Self:
        self._preferences = validated(Preferences, preferences, "preferences")
        return self

    def access_control(self, allowed_stops: Iterable[EntityId]) -> Self:
        """Ride only to these stops. None at all allows every stop."""
        slots = self._sim._stop_slots(allowed_stops, "allowed_stops")
        self._allowed = [self._sim.stop_id(slot) for slot in slots]
        return self

    def spawn(self) -> EntityId:
        sim, state, likes = self._sim, self._sim.state, self._preferences
        start, end = sim._trip(self._origin, self._destination)
        route = self._route
        path = sim._find_path(start, end) if route is None else sim._given_path(start, end, route)
        leg = sim._first_leg(path)
        sim.begin_edit(riders=1)
        rider = create_rider(state, start, end, self._weight)
        rider.patience, rider.transfer_ticks = self._patience, self._transfer_ticks
        rider.max_crowding = likes.max_crowding_factor if likes.skip_full_elevator else math.inf
        rider.abandons_on_full = likes.abandon_on_full
        if likes.abandon_after_ticks is not None:
            rider.abandon_after = likes.abandon_after_ticks
        sim._set_access(rider, self._allowed)
        entity = EntityId(rider.id)
        start_leg(state, rider, leg)
        sim._resolve_doubt()
        return entity
