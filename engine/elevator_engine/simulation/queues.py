"""Telling cars where to go: destination queues, buttons, and aborting a trip."""

from elevator_engine.config import MAX_QUEUED, member
from elevator_engine.errors import (
    ElevatorDisabled,
    InvalidConfig,
    InvalidState,
    LineDoesNotServeStop,
)
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels import calls
from elevator_engine.kernels.basics import emit, hall_at, is_moving, note_change, stops_of
from elevator_engine.simulation.repair import Repair
from elevator_engine.state.codes import NONE, Direction, ElevatorPhase, EventKind


class Queues(Repair):
    def destination_queue(self, elevator: EntityId) -> list[EntityId] | None:
        slot = self.find(elevator, Kind.ELEVATOR)
        return None if slot == NONE else [self.stop_id(stop) for stop in self._queue(slot)]

    def push_destination(self, elevator: EntityId, stop: EntityId) -> None:
        """Add a stop to the back of the car's queue, unless it is already there."""
        self._push(elevator, stop, front=False)

    def push_destination_front(self, elevator: EntityId, stop: EntityId) -> None:
        """Make a stop the car's next, redirecting it if it is moving."""
        self._push(elevator, stop, front=True)

    def clear_destinations(self, elevator: EntityId) -> None:
        """A moving car finishes its trip; see `abort_movement`."""
        slot = self.car_slot(elevator)
        self.begin_edit()
        self._set_queue(slot, [])

    def abort_movement(self, elevator: EntityId) -> None:
        """Have a moving car drop its queue and halt, doors shut, at the first stop it can make."""
        slot = self.car_slot(elevator)
        if is_moving(self.state.cars[slot]):
            self.begin_edit()
            self._set_queue(slot, [])
            self._halt(self.state.cars[slot])

    def press_car_button(self, elevator: EntityId, stop: EntityId) -> None:
        """Call the car to a stop from inside, with no rider behind the call."""
        slot, stop_slot = self._car_and_stop(elevator, stop)
        if self.state.links[slot][stop_slot].restricted:
            raise LineDoesNotServeStop(f"{stop!r} is restricted for {elevator!r}")
        self.begin_edit()
        car = self.state.cars[slot]
        if car.stop != stop_slot or car.phase != ElevatorPhase.LOADING:
            calls.press_car_button(self.state, car, stop_slot, 0)
            note_change(self.state.groups[car.group])

    def press_hall_button(
        self, stop: EntityId, direction: Direction | str, group: int | None = None
    ) -> None:
        """Call a car to a stop, with no rider behind the call.

        By default it goes to the first group that runs from there in that direction.
        """
        slot, side = self.stop_slot(stop), member(Direction, direction, "direction")
        if side is Direction.EITHER:
            raise InvalidConfig("direction", "a hall button is up or down")
        group_slot = self._group_to_call(slot, side, group)
        self.begin_edit()
        state = self.state
        row, hall = state.groups[group_slot], hall_at(state, group_slot, slot, side)
        calls.press_hall_button(state, row, slot, side)
        if not hall.summoned:
            hall.summoned = True
            row.calls += 1
            note_change(row)

    def _group_to_call(self, stop: int, direction: Direction, group: int | None) -> int:
        state = self.state
        rows = list(state.groups) if group is None else [state.groups[self.group_slot(group)]]
        serving = [row for row in rows if state.landings[row.slot][stop].index != NONE]
        if not serving or state.stops[stop].disabled:
            raise LineDoesNotServeStop(f"no line answers a call at {self.stop_id(stop)!r}")
        end = -1 if direction is Direction.UP else 0
        return min(serving, key=lambda row: stops_of(state, row)[end] == stop).slot

    def _queue(self, slot: int) -> list[int]:
        return self.state.queues[slot][: self.state.cars[slot].queued]

    def _car_and_stop(self, elevator: EntityId, stop: EntityId) -> tuple[int, int]:
        """The slots of a car and of a stop that it can go to."""
        slot, stop_slot = self.car_slot(elevator), self.stop_slot(stop)
        if self.state.cars[slot].disabled:
            raise ElevatorDisabled(f"{elevator!r} is disabled")
        if not self.state.links[slot][stop_slot].on_line:
            raise LineDoesNotServeStop(f"{stop!r} is disabled, or off the line of {elevator!r}")
        return slot, stop_slot

    def _push(self, elevator: EntityId, stop: EntityId, front: bool) -> None:
        slot, stop_slot = self._car_and_stop(elevator, stop)
        queue = self._queue(slot)
        if queue and queue[0 if front else -1] == stop_slot:
            # The stop is now the user's, which dispatch may not take back.
            self.state.cars[slot].dispatched = False
            return
        if len(queue) == MAX_QUEUED:
            raise InvalidState(f"a destination queue holds at most {MAX_QUEUED:,} stops")
        self.begin_edit()
        self._set_queue(slot, [stop_slot, *queue] if front else [*queue, stop_slot])
        emit(self.state, EventKind.DESTINATION_QUEUED, elevator, stop, 0)
