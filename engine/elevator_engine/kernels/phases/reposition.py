"""Phase 3: idle cars move to where they will be needed."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, ticks_in
from elevator_engine.kernels.cars import park
from elevator_engine.kernels.strategies.parking import choose_parking, may_park
from elevator_engine.state.codes import NEVER, NONE, ElevatorPhase, Parking
from elevator_engine.state.memory import State
from elevator_engine.state.records import Group

REVIEW_SECONDS = 1.0


@kernel
def reposition(state: State) -> bool:
    """Returns False while it waits for the caller's answers for group `clock.asking`.

    A strategy is consulted when a car falls idle, and every second while one is.
    """
    clock = state.clock
    while clock.cursor < len(state.groups):
        group = state.groups[clock.cursor]
        if clock.asking == NONE and group.parking != Parking.NOBODY and clock.tick >= group.park_at:
            _consult(state, group)
        if clock.asking != NONE:
            if not clock.answered:
                return False
            clock.asking = NONE
            _park_cars(state, group)
        clock.cursor += 1
    clock.cursor = 0
    return True


@kernel
def _consult(state: State, group: Group) -> None:
    clock = state.clock
    group.park_at = NEVER
    for car in cars_of(state, group):
        if car.phase == ElevatorPhase.IDLE:
            group.park_at = clock.tick + ticks_in(state, REVIEW_SECONDS)
        if may_park(state, car):
            clock.asking = group.slot
    clock.answered = group.parking != Parking.CALLER
    if clock.asking != NONE and clock.answered:
        choose_parking(state, group, group.parking)


@kernel
def _park_cars(state: State, group: Group) -> None:
    for car in cars_of(state, group):
        stop, car.choice = car.choice, NONE
        moves = stop != NONE and stop != car.stop and state.links[car.slot][stop].served
        if moves and may_park(state, car):
            park(state, car, stop)
