"""What every part of `Simulation` shares: the state, and the checks that guard it."""

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

from elevator_engine import building
from elevator_engine.catalog import Catalog
from elevator_engine.errors import (
    EntityNotFound,
    GroupNotFound,
    InvalidConfig,
    InvalidState,
    LineNotFound,
    NotAnElevator,
    NotAStop,
    StopNotFound,
    WrongIdType,
)
from elevator_engine.event_bus import EventBus
from elevator_engine.extensions import Extensions
from elevator_engine.ids import KIND_SHIFT, SLOT_BITS, SLOT_MASK, EntityId, Kind
from elevator_engine.kernels.basics import in_service
from elevator_engine.kernels.room import event_room, log_room
from elevator_engine.metrics import fold_samples
from elevator_engine.planner import Planner
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Line
from elevator_engine.world import World

MAX_RIDERS = 1 << SLOT_BITS - 1
"""Half of what an id can address, because the table grows by doubling."""
_STOP = Kind.STOP.value
_EVENTS_PER_EDIT = 32
"""An edit has events of its own, even in a building that has no cars or stops left."""
_SPARE_EVENTS = 1024
_SPARE_ROWS = 256
_DERIVED = ("planner", "blueprint", "_service_planners", "_sample_cars", "_largest_capacity")
_NOT_FOUND: dict[Kind, type[EntityNotFound]] = {
    Kind.STOP: NotAStop,
    Kind.ELEVATOR: NotAnElevator,
    Kind.LINE: LineNotFound,
    Kind.RIDER: EntityNotFound,
}


def plain_id(value: object, what: str) -> int:
    """A config id, which is an ordinary integer."""
    if type(value) is int:
        return value
    if isinstance(value, EntityId | bool) or not isinstance(value, Integral):
        raise WrongIdType(f"a {what} id is a plain integer (got {value!r})")
    return int(value)


class Limits(NamedTuple):
    """The most stops and cars that topology edits may give the group with this id."""

    group: int
    stops: int
    cars: int


class Core:
    """`state` and `catalog` are open to compiled extensions, and nothing checks writes to them.

    An edit first turns its ids into slots, which raises on a bad one. Only then does it call
    `begin_edit`, and only after that does it fetch rows, because making room may move the state.
    """

    state: State
    catalog: Catalog
    events: EventBus
    extensions: Extensions
    edits = 0
    """Counts the edits made from Python."""
    limits: Limits | None = None
    """An edit to the topology that would exceed them raises."""
    past_journeys: list[bytes] | None = None
    """If a list, it is given a rider's row whenever a despawn or a new journey would lose it."""

    @cached_property
    def world(self) -> World:
        return World(self)

    def find(self, entity: EntityId, kind: Kind) -> int:
        """The slot of a living entity of this kind, or NONE."""
        if type(entity) is not EntityId:
            raise WrongIdType(f"expected an entity id (got {entity!r}); see stop_entity()")
        table, slot = getattr(self.state, building.TABLE_OF[kind]), entity & SLOT_MASK
        alive = slot < len(table) and table[slot].id == entity != 0
        return slot if alive else NONE

    def slot(self, entity: EntityId, kind: Kind) -> int:
        slot = self.find(entity, kind)
        if slot == NONE:
            raise _NOT_FOUND[kind](f"{entity!r} is not a living {kind.name.lower()}")
        return slot

    def stop_slot(self, stop: EntityId) -> int:
        # Spawning spends much of its time here, so the usual case comes first.
        if type(stop) is EntityId and stop >> KIND_SHIFT == _STOP and stop in self.catalog.names:
            return stop & SLOT_MASK
        return self.slot(stop, Kind.STOP)

    def _stop_slots(self, stops: Iterable[EntityId], name: str) -> list[int]:
        if not isinstance(stops, Iterable):
            raise InvalidConfig(name, f"expected a collection of stops (got {stops!r})")
        return [self.stop_slot(stop) for stop in stops]

    def car_slot(self, elevator: EntityId) -> int:
        return self.slot(elevator, Kind.ELEVATOR)

    def group_slot(self, group: int) -> int:
        try:
            return self.catalog.group_slots[plain_id(group, "group")]
        except KeyError:
            raise GroupNotFound(f"no group has the id {group}") from None

    def stop_id(self, slot: int) -> EntityId:
        return EntityId(self.state.stops[slot].id)

    def stop_entity(self, stop_id: int) -> EntityId | None:
        """The entity of the stop with this config id."""
        return self.catalog.stop_entities.get(plain_id(stop_id, "config stop"))

    def _configured_stop(self, stop_id: int) -> EntityId:
        stop = self.stop_entity(stop_id)
        if stop is None:
            raise StopNotFound(f"no stop has the config id {stop_id}")
        return stop

    @cached_property
    def planner(self) -> Planner:
        """Routes over the lines and their enabled stops, whatever their cars are doing."""
        enabled = {n for n, stop in enumerate(self.state.stops) if not stop.disabled}
        lines = self._lines()
        return self._plan((row.group, stops & enabled) for row, stops in lines if not row.disabled)

    @cached_property
    def blueprint(self) -> Planner:
        """Routes over all lines and stops, disabled or not."""
        return self._plan((row.group, stops) for row, stops in self._lines())

    @cached_property
    def _service_planners(self) -> dict[tuple[int, ...], Planner]:
        """Routes over what certain cars serve, by the slots of those cars."""
        return {}

    @cached_property
    def _sample_cars(self) -> list[int]:
        """One slot for each set of cars in service that would all admit the same riders."""
        restricted = self.state.array("links")["restricted"]
        cars = (car for car in self.state.cars if in_service(car))
        kinds = {(c.line, c.weight_capacity, restricted[c.slot].tobytes()): c.slot for c in cars}
        return list(kinds.values())

    @cached_property
    def _largest_capacity(self) -> float:
        return max((car.weight_capacity for car in self.state.cars if car.id), default=math.inf)

    def _lines(self) -> list[tuple[Line, set[int]]]:
        return [
            (self.state.lines[line & SLOT_MASK], {stop & SLOT_MASK for stop in served})
            for line, served in sorted(self.catalog.serves.items())
        ]

    def _plan(self, services: Iterable[tuple[int, Iterable[int]]]) -> Planner:
        positions = dict(enumerate(self.state.array("stops")["position"].tolist()))
        return Planner(((group, frozenset(stops)) for group, stops in services), positions)

    def _forget(self, entity: EntityId) -> None:
        """Drop the extension components of an entity that is being removed."""
        self.extensions.forget(entity)

    def reindex(self) -> None:
        """Bring everything derived from the topology up to date."""
        building.reindex(self.state, self.catalog)
        for name in _DERIVED:
            vars(self).pop(name, None)

    def count_edit(self) -> None:
        self.edits += 1
        self.state.clock.revision += 1

    def begin_edit(self, riders: int = 0) -> None:
        """Make room for one tick's worth of changes, and for this many new riders."""
        self.count_edit()
        self.make_room(riders)

    def make_room(self, riders: int = 0) -> None:
        state = self.state
        counts, sizes = state.counts, state.layout.sizes
        events, rows = event_room(state), log_room(state) + riders
        if state.clock.logs_events:
            events += 4 * riders + _EVENTS_PER_EDIT
        needed = {}
        if counts.events + events > sizes["events"]:
            self.events.spill()
            needed["events"] = counts.events + events + _SPARE_EVENTS
        if counts.samples + rows > sizes["samples"]:
            if counts.samples:
                fold_samples(state, self.catalog)
            needed["samples"] = rows + _SPARE_ROWS
        if counts.recent + rows > sizes["recent"]:
            recent = state.array("recent")
            live = recent[counts.recent_expired : counts.recent].copy()
            recent[: len(live)] = live
            counts.recent, counts.recent_expired = len(live), 0
            needed["recent"] = 2 * len(live) + rows + _SPARE_ROWS
        if riders > 1 or counts.free_rider == NONE:
            if counts.riders + riders > max(sizes["riders"], MAX_RIDERS):
                raise InvalidState(f"at most {MAX_RIDERS:,} riders; despawn those who have arrived")
            needed["riders"] = counts.riders + riders
        if needed:
            state.reserve(**needed)
