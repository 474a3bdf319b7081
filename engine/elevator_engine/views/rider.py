"""A rider, as hooks and strategies see them."""

import math
from typing import Any

from elevator_engine.config import Fraction, Positive, Ticks
from elevator_engine.errors import InvalidState
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import emit_measured, hall_at, note_change
from elevator_engine.kernels.calls import set_deadline
from elevator_engine.kernels.riders import patience_deadline
from elevator_engine.routes import Route, RouteLeg
from elevator_engine.state import records
from elevator_engine.state.codes import NEVER, NONE, EventKind, RiderPhase
from elevator_engine.views.base import Reading, Setting, View, unless_none

_ABOARD = (RiderPhase.BOARDING, RiderPhase.RIDING)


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
        """The legs still to finish. For someone aboard, the first starts where the journey did."""
        sim, rider = self._sim, self._row
        if rider.finished != NEVER:
            return None
        rows = [records.Leg(rider.leg_to, rider.group, rider.line, rider.next_leg)]
        while rows[-1].next != NONE:
            rows.append(sim.state.legs[rows[-1].next])
        if rider.phase == RiderPhase.EXITING:
            del rows[0]
        legs, start = [], sim.stop_id(rider.origin if rider.stop == NONE else rider.stop)
        for row in rows:
            line = None if row.line == NONE else EntityId(sim.state.lines[row.line].id)
            group = None if row.group == NONE or line else sim.state.groups[row.group].id
            legs.append(RouteLeg(start, sim.stop_id(row.to), group, line))
            start = legs[-1].destination
        return Route(legs)

    def _car(self, slot: int) -> EntityId | None:
        return None if slot == NONE else EntityId(self._sim.state.cars[slot].id)

    def _write(self, field: str, value: Any) -> None:
        state, rider = self._sim.state, self._row
        if field == "weight" and rider.phase in _ABOARD:
            car = state.cars[rider.car]
            if value > rider.weight and car.load + (value - rider.weight) > car.weight_capacity:
                raise InvalidState(f"at {value:g} kg {self.id!r} would overload their car")
        self._sim.begin_edit()
        rider = self._row
        if field == "weight":
            self._reweigh(rider, value)
        endless = math.inf if field == "max_crowding" else NONE
        setattr(rider, field, endless if value is None else value)
        if rider.phase == RiderPhase.WAITING:
            hall = hall_at(state, rider.group, rider.stop, rider.direction)
            rider.deadline = patience_deadline(rider)
            set_deadline(state, hall, rider.deadline)
            note_change(state.groups[rider.group])

    def _reweigh(self, rider: records.Rider, weight: float) -> None:
        state, gain = self._sim.state, weight - rider.weight
        if rider.phase == RiderPhase.WAITING:
            hall = hall_at(state, rider.group, rider.stop, rider.direction)
            hall.weight, hall.lightest = hall.weight + gain, min(hall.lightest, weight)
            if rider.assigned_car != NONE:
                state.cars[rider.assigned_car].booked_weight += gain
        elif rider.phase in _ABOARD:
            car = state.cars[rider.car]
            car.load, car.refused = max(car.load + gain, 0.0), False
            kind = EventKind.CAPACITY_CHANGED
            emit_measured(state, kind, car.id, 0, 0, car.load, car.weight_capacity, 0.0)
            note_change(state.groups[car.group])
