"""Destination queues."""

from elevator_engine.ids import EntityId
from elevator_engine.kernels.basics import emit, note_change
from elevator_engine.simulation.core import Core
from elevator_engine.state.codes import EventKind


class Queues(Core):
    def push_destination(self, elevator: EntityId, stop: EntityId) -> None:
        self._push(elevator, stop, front=False)

    def push_destination_front(self, elevator: EntityId, stop: EntityId) -> None:
        self._push(elevator, stop, front=True)

    def clear_destinations(self, elevator: EntityId) -> None:
        slot = self.car_slot(elevator)
        self.begin_edit()
        self._set_queue(slot, [])

    def _push(self, elevator: EntityId, stop: EntityId, front: bool) -> None:
        slot, stop_slot = self.car_slot(elevator), self.stop_slot(stop)
        queue = self.state.queues[slot][: self.state.cars[slot].queued]
        if queue and queue[0 if front else -1] == stop_slot:
            return
        self.begin_edit()
        self._set_queue(slot, [stop_slot, *queue] if front else [*queue, stop_slot])
        emit(self.state, EventKind.DESTINATION_QUEUED, elevator, stop, 0)

    def _set_queue(self, slot: int, stops: list[int]) -> None:
        state = self.state
        state.reserve(queue=len(stops))
        car = state.cars[slot]
        state.queues[slot][: len(stops)] = stops
        car.queued = len(stops)
        car.dispatched = False
        state.clock.any_queued = True
        note_change(state.groups[car.group])
