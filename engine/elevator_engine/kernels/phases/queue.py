"""Phase 4: each car follows the front of its destination queue."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import note_change
from elevator_engine.kernels.cars import go_and_open
from elevator_engine.state.codes import ElevatorPhase
from elevator_engine.state.memory import State


@kernel
def advance_queue(state: State) -> None:
    state.clock.any_queued = False
    for car in state.cars:
        if car.queued and car.phase < ElevatorPhase.DOOR_OPENING:
            front = state.queues[car.slot][0]
            if front != car.target or car.phase != ElevatorPhase.MOVING_TO_STOP:
                go_and_open(state, car, front)
                note_change(state.groups[car.group])
