"""The demand that a group's controller sees."""

from typing import TYPE_CHECKING, NamedTuple

from elevator_engine.config import member
from elevator_engine.ids import EntityId
from elevator_engine.kernels.basics import cars_of, riders_in, stops_of
from elevator_engine.kernels.calls import has_call, longest_wait, summed_wait, traffic_mode
from elevator_engine.state.codes import Direction, TrafficMode
from elevator_engine.state.records import Group, Hall, Rider

if TYPE_CHECKING:
    from elevator_engine.simulation.core import Core


class RiderInfo(NamedTuple):
    id: EntityId
    destination: EntityId
    """Where this ride ends."""
    weight: float
    wait_ticks: int
    """So far; for someone aboard, before boarding."""


class HallCall(NamedTuple):
    stop: EntityId
    direction: Direction
    pressed_at: int


class CarCall(NamedTuple):
    car: EntityId
    floor: EntityId


class DispatchManifest:
    """A live view of who waits where, and who rides to where, in one group.

    Counts and sums are kept up to date as riders come and go, so reading one is O(1).
    """

    def __init__(self, sim: "Core", group: int) -> None:
        self._sim = sim
        self._slot = group

    @property
    def _group(self) -> Group:
        return self._sim.state.groups[self._slot]

    def _halls(self, stop: EntityId, direction: Direction) -> list[Hall]:
        halls = self._sim.state.halls[self._slot][self._sim.stop_slot(stop)]
        side = member(Direction, direction, "direction")
        return halls[:] if side is Direction.EITHER else [halls[side]]

    def _info(self, rider: Rider, wait: int) -> RiderInfo:
        destination = self._sim.stop_id(rider.leg_to)
        return RiderInfo(EntityId(rider.id), destination, rider.weight, wait)

    @property
    def stops(self) -> list[EntityId]:
        """The group's stops, from the bottom up."""
        return [self._sim.stop_id(stop) for stop in stops_of(self._sim.state, self._group)]

    def waiting_count_at(self, stop: EntityId, direction: Direction = Direction.EITHER) -> int:
        return sum([hall.riders.count for hall in self._halls(stop, direction)])

    def total_weight_at(self, stop: EntityId, direction: Direction = Direction.EITHER) -> float:
        return sum([hall.weight for hall in self._halls(stop, direction)])

    def longest_wait_at(self, stop: EntityId, direction: Direction = Direction.EITHER) -> int:
        state, group = self._sim.state, self._group
        return max([longest_wait(state, group, hall) for hall in self._halls(stop, direction)])

    def total_wait_at(self, stop: EntityId, direction: Direction = Direction.EITHER) -> int:
        state, group = self._sim.state, self._group
        return sum([summed_wait(state, group, hall) for hall in self._halls(stop, direction)])

    def riding_count_to(self, stop: EntityId) -> int:
        return self._sim.state.landings[self._slot][self._sim.stop_slot(stop)].bound

    def resident_count_at(self, stop: EntityId) -> int:
        return self._sim.state.stops[self._sim.stop_slot(stop)].residents.count

    def arrivals_at(self, stop: EntityId) -> int:
        """In the last five minutes."""
        return self._sim.state.landings[self._slot][self._sim.stop_slot(stop)].recent

    def has_demand(self, stop: EntityId) -> bool:
        halls, group = self._halls(stop, Direction.EITHER), self._group
        return self.riding_count_to(stop) > 0 or any(has_call(group, hall) for hall in halls)

    def waiting_riders_at(self, stop: EntityId) -> list[RiderInfo]:
        """Longest wait first."""
        state = self._sim.state
        halls = self._halls(stop, Direction.EITHER)
        riders = [rider for hall in halls for rider in riders_in(state, hall.riders)]
        riders.sort(key=lambda rider: (rider.since, rider.id))
        return [self._info(rider, state.clock.tick - rider.since) for rider in riders]

    @property
    def waiting_at_stop(self) -> dict[EntityId, list[RiderInfo]]:
        return {stop: riders for stop in self.stops if (riders := self.waiting_riders_at(stop))}

    @property
    def riding_to_stop(self) -> dict[EntityId, list[RiderInfo]]:
        state = self._sim.state
        riding: dict[EntityId, list[RiderInfo]] = {}
        for car in cars_of(state, self._group):
            for rider in riders_in(state, car.riders):
                info = self._info(rider, rider.waited)
                riding.setdefault(info.destination, []).append(info)
        return riding

    @property
    def hall_calls(self) -> list[HallCall]:
        """The lit and acknowledged hall buttons."""
        return [
            HallCall(stop, Direction(direction), hall.lit_at)
            for stop in self.stops
            for direction, hall in enumerate(self._halls(stop, Direction.EITHER))
            if hall.acknowledged
        ]

    @property
    def car_calls(self) -> list[CarCall]:
        state = self._sim.state
        return [
            CarCall(EntityId(car.id), self._sim.stop_id(stop))
            for car in cars_of(state, self._group)
            for stop in stops_of(state, self._group)
            if state.links[car.slot][stop].pressed
        ]

    @property
    def traffic_mode(self) -> TrafficMode:
        return TrafficMode(traffic_mode(self._sim.state, self._group))
