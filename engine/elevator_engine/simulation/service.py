"""Taking cars, stops and lines in and out of service."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from elevator_engine import building
from elevator_engine.catalog import ServiceChange
from elevator_engine.config import Tick, member, validated
from elevator_engine.errors import EntityNotFound, InvalidConfig, InvalidState
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import emit
from elevator_engine.kernels.cars import set_lamps
from elevator_engine.simulation.repair import Repair
from elevator_engine.state.codes import (
    AT_STOP,
    NEVER,
    NONE,
    ElevatorPhase,
    EventKind,
    RiderPhase,
    RouteInvalidReason,
    ServiceMode,
)
from elevator_engine.state.records import Car


class Service(Repair):
    def disable(self, entity: EntityId) -> None:
        """Take a car, stop, line or rider out of use.

        A car stops dead and ejects its riders, and so, braking, do a line's cars. Those bound for
        a stop go to its nearest neighbour, while those waiting at it are stranded. A rider
        neither boards nor gives up meanwhile, but finishes a ride that they are on.
        """
        self._require_living(entity)
        self._switch_off(entity)
        self._repair_for(entity)

    def _switch_off(self, entity: EntityId) -> None:
        self.begin_edit()
        row = self._row(entity)
        was_disabled, row.disabled = row.disabled, True
        emit(self.state, EventKind.ENTITY_DISABLED, entity, 0, 0)
        if entity.kind == Kind.ELEVATOR:
            self._stop_dead(row)
        elif entity.kind == Kind.STOP and not was_disabled:
            self._divert(self.stop_slot(entity), RouteInvalidReason.STOP_DISABLED)

    def enable(self, entity: EntityId) -> None:
        self._require_living(entity)
        if entity.kind == Kind.ELEVATOR and self._row(entity).line == NONE:
            raise InvalidState(f"{entity!r} has lost its line; reassign it to another first")
        self.begin_edit()
        row = self._row(entity)
        if entity.kind == Kind.RIDER and row.disabled and row.phase == RiderPhase.WAITING:
            self._set_stranded(row, False)
        row.disabled = False
        emit(self.state, EventKind.ENTITY_ENABLED, entity, 0, 0)
        self._repair_for(entity)

    def is_disabled(self, entity: EntityId) -> bool:
        row = self._row(entity)
        return row is not None and bool(row.disabled)

    def _row(self, entity: EntityId) -> Any:
        """The row of a living entity of any kind, or None."""
        for kind, table in building.TABLE_OF.items():
            if (slot := self.find(entity, kind)) != NONE:
                return getattr(self.state, table)[slot]
        return None

    def _require_living(self, entity: EntityId) -> None:
        if self._row(entity) is None:
            raise EntityNotFound(f"{entity!r} is not a living entity")

    def _repair_for(self, entity: EntityId) -> None:
        if entity.kind == Kind.RIDER:
            slot = self.slot(entity, Kind.RIDER)
            self._review(slot)
            self._restore_order([slot])
        else:
            self._repair()

    def _stop_dead(self, car: Car) -> None:
        """Leave the car idle where it is, with its doors shut and no memory of its work."""
        if car.phase >= ElevatorPhase.DOOR_OPENING:
            emit(self.state, EventKind.DOOR_CLOSED, car.id, 0, 0)
        car.phase, car.velocity, car.goal = ElevatorPhase.IDLE, 0.0, car.position
        car.target = car.choice = NONE
        car.queued = car.door_timer = car.transfer_timer = car.turn_timer = car.heading = 0
        car.dispatched = car.aborting = car.overshooting = car.asked = False
        car.serving_queue = car.transferring = car.refused = False
        car.sweep = 1
        set_lamps(self.state, car, True, True)
        self._level(car)

    def _level(self, car: Car) -> None:
        """Note the stop of its line that a standing car is at, if there is one."""
        state = self.state
        on_line = np.flatnonzero(state.array("links")["on_line"][car.slot]).tolist()
        stop = self._nearest(car.position, on_line)
        if stop != NONE and abs(state.stops[stop].position - car.position) <= AT_STOP:
            car.stop = stop
            car.position = car.goal = state.stops[stop].position

    def set_elevator_restricted_stops(
        self, elevator: EntityId, restricted_stops: Iterable[EntityId]
    ) -> None:
        """The car takes nobody to or from these stops, except those already aboard."""
        slot = self.car_slot(elevator)
        stops = self._stop_slots(restricted_stops, "restricted_stops")
        self.begin_edit()
        restricted = self.state.array("links")["restricted"][slot]
        restricted[:] = False
        restricted[stops] = True
        self._repair()

    def service_mode(self, elevator: EntityId) -> ServiceMode:
        """Normal for anything but a living car."""
        slot = self.find(elevator, Kind.ELEVATOR)
        return ServiceMode.NORMAL if slot == NONE else ServiceMode(self.state.cars[slot].mode)

    def set_service_mode(self, elevator: EntityId, mode: ServiceMode | str) -> None:
        """In any mode the car finishes its trip, delivers those aboard and follows its queue."""
        slot, mode = self.car_slot(elevator), member(ServiceMode, mode, "mode")
        if self.state.cars[slot].mode != mode:
            self.begin_edit()
            car = self.state.cars[slot]
            emit(self.state, EventKind.SERVICE_MODE_CHANGED, car.id, car.mode, mode)
            car.mode = mode
            self._repair()

    def schedule_service_mode(self, tick: int, elevator: EntityId, mode: ServiceMode | str) -> None:
        """Change the car's mode as `tick` begins. No strategy can see it coming."""
        self.car_slot(elevator)
        tick, mode = validated(Tick, tick, "tick"), member(ServiceMode, mode, "mode")
        if tick < self.state.clock.tick:
            raise InvalidConfig("tick", f"tick {tick} has passed")
        changes = [*self.catalog.service_changes, ServiceChange(tick, elevator, mode)]
        self._plan_service_changes(sorted(changes, key=lambda change: change.tick))

    def _plan_service_changes(self, changes: list[ServiceChange]) -> None:
        self.catalog.service_changes = tuple(changes)
        self.state.clock.next_service_change = changes[0].tick if changes else NEVER

    def _make_service_changes(self) -> None:
        while self.state.clock.next_service_change <= self.state.clock.tick:
            change, *later = self.catalog.service_changes
            self._plan_service_changes(later)
            self.set_service_mode(change.elevator, change.mode)
