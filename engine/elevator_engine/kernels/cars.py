"""What a car can be told to do: set off, park, open, rest."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import emit, is_standing
from elevator_engine.kernels.boarding import lamps_at
from elevator_engine.kernels.calls import read_car_buttons
from elevator_engine.kernels.physics import braking_distance
from elevator_engine.state.codes import AT_STOP, NONE, ElevatorPhase, EventKind
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car


@kernel
def stop_id(state: State, stop: int) -> int:
    return 0 if stop == NONE else state.stops[stop].id


@kernel
def set_lamps(state: State, car: Car, up: bool, down: bool) -> None:
    if car.going_up != up or car.going_down != down:
        car.going_up, car.going_down = up, down
        emit(state, EventKind.DIRECTION_INDICATOR_CHANGED, car.id, int(up), int(down))


@kernel
def head_for(state: State, car: Car, stop: int, phase: int) -> None:
    """Start a trip, or redirect one, as MOVING_TO_STOP or REPOSITIONING."""
    goal = state.stops[stop].position
    offset = goal - car.position
    heading = 1 if offset > 0.0 else -1
    if is_standing(car):
        car.turn_timer = car.turn_ticks if heading == -car.heading else 0
        if car.stop != NONE:
            emit(state, EventKind.ELEVATOR_DEPARTED, car.id, state.stops[car.stop].id, 0)
    if stop != car.target:
        approaching = offset * car.velocity >= 0.0
        car.overshooting = approaching and abs(offset) < braking_distance(car) - 1e-9
    car.phase, car.stop, car.target, car.goal, car.heading = phase, NONE, stop, goal, heading
    car.aborting = False
    set_lamps(state, car, heading > 0, heading < 0)


@kernel
def go_and_open(state: State, car: Car, stop: int) -> None:
    """Serve `stop`, which heads the car's queue."""
    emit(state, EventKind.ELEVATOR_ASSIGNED, car.id, state.stops[stop].id, 0)
    if stop == car.stop:
        open_doors(state, car)
    else:
        head_for(state, car, stop, ElevatorPhase.MOVING_TO_STOP)


@kernel
def send(state: State, car: Car, stop: int) -> None:
    """Dispatch the car to `stop`, in place of any earlier dispatch."""
    state.queues[car.slot][0] = stop
    car.queued, car.dispatched = 1, True
    go_and_open(state, car, stop)


@kernel
def park(state: State, car: Car, stop: int) -> None:
    """Move the car to `stop` with no door cycle there."""
    car.queued, car.dispatched = 0, True
    emit(state, EventKind.ELEVATOR_REPOSITIONING, car.id, state.stops[stop].id, 0)
    head_for(state, car, stop, ElevatorPhase.REPOSITIONING)


@kernel
def open_doors(state: State, car: Car) -> None:
    """Begin a door cycle at `car.stop`, with lamps that show where the car goes next."""
    car.phase, car.door_timer = ElevatorPhase.DOOR_OPENING, car.door_transition_ticks
    car.serving_queue = car.queued > 0 and state.queues[car.slot][0] == car.stop
    car.dispatched = False
    emit(state, EventKind.ELEVATOR_ARRIVED, car.id, state.stops[car.stop].id, 0)
    read_car_buttons(state, car)
    up, down = lamps_at(state, car, car.stop)
    if car.buttons <= state.links[car.slot][car.stop].pressed:
        up = down = False
    if not (state.groups[car.group].collective and (up or down)):
        for stop in state.queues[car.slot][: car.queued]:
            up |= state.stops[stop].position > car.position + AT_STOP
            down |= state.stops[stop].position < car.position - AT_STOP
    set_lamps(state, car, up or not down, down or not up)


@kernel
def dequeue(state: State, car: Car, stop: int) -> None:
    """Remove the first entry for `stop` from the car's queue."""
    queue, found = state.queues[car.slot], False
    for index in range(car.queued):
        if found:
            queue[index - 1] = queue[index]
        found |= queue[index] == stop
    car.queued -= found


@kernel
def carry_on(state: State, car: Car) -> None:
    """What a car does without an assignment: go to its next drop-off, or else what it was doing."""
    if not is_standing(car) or car.queued or car.disabled:
        return
    if car.buttons:
        send(state, car, car.drop_off)
    elif car.phase == ElevatorPhase.STOPPED:
        car.phase = ElevatorPhase.IDLE
        state.groups[car.group].park_at = 0
        emit(state, EventKind.ELEVATOR_IDLE, car.id, stop_id(state, car.stop), 0)
