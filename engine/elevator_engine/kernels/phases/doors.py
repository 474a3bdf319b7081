"""Phase 6: doors open, hold and close."""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import emit, hall_at, in_service, lamp, note_change
from elevator_engine.kernels.calls import clear_car_button, clear_hall_call, press_hall_button
from elevator_engine.kernels.cars import dequeue, set_lamps
from elevator_engine.state.codes import ElevatorPhase, EventKind, ServiceMode
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car


@inline
def doors(state: State) -> None:
    for car in state.cars:
        if car.phase >= ElevatorPhase.DOOR_OPENING:
            if car.door_timer > 1:
                car.door_timer -= 1
            elif not car.transferring:
                _next_door_phase(state, car)


@kernel
def _next_door_phase(state: State, car: Car) -> None:
    if car.phase == ElevatorPhase.DOOR_OPENING:
        _finish_opening(state, car)
    elif car.phase == ElevatorPhase.LOADING:
        _finish_loading(state, car)
    else:
        _finish_closing(state, car)


@kernel
def _finish_opening(state: State, car: Car) -> None:
    car.phase, car.door_timer, car.transfer_timer = ElevatorPhase.LOADING, car.door_open_ticks, 0
    emit(state, EventKind.DOOR_OPENED, car.id, 0, 0)
    clear_car_button(state, car, car.stop)
    group = state.groups[car.group]
    # An undecided collective car answers only the call of whoever boards first.
    undecided = group.collective and car.going_up and car.going_down
    for direction in range(2):
        hall = hall_at(state, car.group, car.stop, direction)
        stays_lit = undecided and hall.riders.count > 0 and not hall.summoned
        if in_service(car) and lamp(car, direction) and not stays_lit:
            clear_hall_call(state, group, car.stop, direction, car.id)


@kernel
def _finish_loading(state: State, car: Car) -> None:
    if car.serving_queue:
        car.serving_queue = False
        dequeue(state, car, car.stop)
    if car.mode == ServiceMode.INSPECTION and car.queued == 0 and car.buttons == 0:
        return
    car.phase, car.door_timer = ElevatorPhase.DOOR_CLOSING, car.door_transition_ticks
    recall(state, car)


@kernel
def recall(state: State, car: Car) -> None:
    """Those whom an open car leaves behind press the button again."""
    for direction in range(2):
        if hall_at(state, car.group, car.stop, direction).riders.count:
            press_hall_button(state, state.groups[car.group], car.stop, direction)


@kernel
def _finish_closing(state: State, car: Car) -> None:
    group = state.groups[car.group]
    car.phase, car.door_timer = ElevatorPhase.STOPPED, 0
    emit(state, EventKind.DOOR_CLOSED, car.id, 0, 0)
    if not (group.collective and car.buttons):
        set_lamps(state, car, True, True)
    state.clock.any_queued |= car.queued > 0
    note_change(group)
