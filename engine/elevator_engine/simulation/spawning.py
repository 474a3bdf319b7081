"""Riders who appear now."""

from elevator_engine.config import Positive, validated
from elevator_engine.errors import AmbiguousRoute, InvalidConfig, NoRoute
from elevator_engine.ids import EntityId
from elevator_engine.kernels.riders import create_rider, start_leg
from elevator_engine.planner import Hop
from elevator_engine.simulation.rerouting import Rerouting


class Spawning(Rerouting):
    def spawn_rider(
        self, origin: EntityId, destination: EntityId, weight: float = 75.0
    ) -> EntityId:
        start, end = self.stop_slot(origin), self.stop_slot(destination)
        weight = validated(Positive, weight, "weight")
        if start == end:
            raise InvalidConfig("destination", "is the same as the origin")
        groups = self.planner.direct_groups(start, end)
        if not groups:
            raise NoRoute(f"no group serves both {origin!r} and {destination!r}")
        if len(groups) > 1:
            raise AmbiguousRoute(f"several groups serve both {origin!r} and {destination!r}")
        leg = self._first_leg((Hop(end, groups[0]),))
        self.begin_edit(riders=1)
        rider = create_rider(self.state, start, end, weight)
        entity = EntityId(rider.id)
        start_leg(self.state, rider, leg)
        self._resolve_doubt()
        return entity

    def spawn_rider_by_stop_id(
        self, origin: int, destination: int, weight: float = 75.0
    ) -> EntityId:
        stops = self._configured_stop(origin), self._configured_stop(destination)
        return self.spawn_rider(*stops, weight)
