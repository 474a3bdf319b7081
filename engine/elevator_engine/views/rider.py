"""A rider, as hooks and strategies see them."""

import math
from typing import Any

from elevator_engine.config import Fraction, Positive, Ticks
from elevator_engine.consistency.riders import ABOARD
from elevator_engine.errors import InvalidState
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import emit_measured, hall_at, note_change
from elevator_engine.kernels.boarding import could_carry
from elevator_engine.kernels.riders import is_servable
from elevator_engine.routes import Route
from elevator_engine.state import records
from elevator_engine.state.codes import NEVER, NONE, EventKind, RiderPhase
from elevator_engine.state.memory import State
from elevator_engine.views.base import Reading, Setting, View, unless_none


class Rider(View[records.Rider]):
    """Patience counts from the start of the present wait; None is endless."""

    __slots__ = ()
    kind = Kind.RIDER

    phase = Reading(RiderPhase)
    spawn_tick = Reading(int, "started")
    """When the present journey began."""
    finish_tick = Reading(lambda tick: None if tick == NEVER else int(tick), "finished")
    """When they arrived or gave up."""

    weight = Setting(float, Positive)
    patience = Setting(unless_none, Ticks | None)
    abandon_after_ticks = Setting(unless_none, Ticks | None, "abandon_after")
    abandon_on_full = Setting(bool, bool, "abandons_on_full")
    max_crowding = Setting(lambda x: None if x == math.inf else float(x), Fraction | None)
    """They skip a car whose load is a larger share of its capacity."""
    transfer_ticks = Setting(int, Ticks)
    """0 for the car's own."""

    @property
    def origin(self) -> EntityId | None:
        """Like the other stops, None once it has been removed."""
        return self._stop(self._row.origin)

    @property
    def destination(self) -> EntityId | None:
        return self._stop(self._row.destination)

    @property
    def current_stop(self) -> EntityId | None:
        return self._stop(self._row.stop)

    @property
    def elevator(self) -> EntityId | None:
        """The car that they are boarding, riding or leaving."""
        return self._car(self._row.car)

    @property
    def assigned_car(self) -> EntityId | None:
        """The only car that they will board, under destination dispatch."""
        return self._car(self._row.assigned_car)

    @property
    def wait_ticks(self) -> int:
        """So far, on all legs of the journey."""
        rider = self._row
        waiting = rider.phase == RiderPhase.WAITING
        return rider.waited + (self._sim.state.clock.tick - rider.since if waiting else 0)

    @property
    def allowed_stops(self) -> frozenset[EntityId] | None:
        return self._sim.catalog.access[self.id] if self._row.has_access_list else None

    @property
    def route(self) -> Route | None:
        """The legs still to finish. A ride in progress starts at the stop nearest to the car."""
        sim, rider = self._sim, self._row
        if rider.finished != NEVER:
            return None
        state, start, path = sim.state, rider.stop, sim._path_of(rider)
        if rider.phase in ABOARD:
            stops = {n for n, link in enumerate(state.links[rider.car]) if link.on_line}
            start = sim._nearest(state.cars[rider.car].position, stops - {rider.leg_to} or stops)
        return sim._as_route(start, path[rider.phase == RiderPhase.EXITING :])

    def _car(self, slot: int) -> EntityId | None:
        return None if slot == NONE else EntityId(self._sim.state.cars[slot].id)

    def _write(self, field: str, value: Any) -> None:
        sim, state, rider = self._sim, self._sim.state, self._row
        if value is None:
            value = math.inf if field == "max_crowding" else NONE
        if getattr(rider, field) == value:
            return
        if field == "weight" and rider.phase in ABOARD:
            car = state.cars[rider.car]
            if car.load + (value - rider.weight) > car.weight_capacity:
                raise InvalidState(f"at {value:g} kg {self.id!r} would overload their car")
        sim.begin_edit()
        rider = self._row
        if field == "weight":
            self._reweigh(rider, value)
        setattr(rider, field, value)
        if rider.phase == RiderPhase.WAITING:
            if field in ("patience", "abandon_after") and not rider.disabled:
                sim._set_stranded(rider, rider.stranded)
            note_change(state.groups[rider.group])
            if field == "weight" and (rider.stranded or not _can_wait_on(state, rider)):
                sim._repair_for(self.id)

    def _reweigh(self, rider: records.Rider, weight: float) -> None:
        state, gain = self._sim.state, weight - rider.weight
        if rider.phase == RiderPhase.WAITING:
            hall = hall_at(state, rider.group, rider.stop, rider.direction)
            hall.weight, hall.lightest = hall.weight + gain, min(hall.lightest, weight)
            if rider.assigned_car != NONE:
                state.cars[rider.assigned_car].booked_weight += gain
        elif rider.phase in ABOARD:
            car = state.cars[rider.car]
            car.load, car.refused = max(car.load + gain, 0.0), False
            kind = EventKind.CAPACITY_CHANGED
            emit_measured(state, kind, car.id, 0, 0, car.load, car.weight_capacity, 0.0)
            note_change(state.groups[car.group])


def _can_wait_on(state: State, rider: records.Rider) -> bool:
    if rider.assigned_car == NONE:
        return is_servable(state, rider)
    return could_carry(state, state.cars[rider.assigned_car], rider)
