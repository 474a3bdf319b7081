"""How long SCAN's answer holds.

Under free rules a car that leaves demand unanswered is asked on every tick, and SCAN leaves every
call that lies behind it. The questions that could only get the same answer are skipped.
"""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, hall_at, is_moving, is_open, is_standing
from elevator_engine.kernels.boarding import lamps_at
from elevator_engine.kernels.calls import has_call
from elevator_engine.kernels.rules import is_assignable
from elevator_engine.kernels.survey import leaves_demand
from elevator_engine.state.codes import AT_STOP, DOWN, NONE, UP, ElevatorPhase, Parking
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group

LONGEST_HOLD_TICKS = 100


@kernel
def scan_holds_for(state: State, group: Group) -> int:
    """Ticks for which the cars' `choice` stays as it is, unless demand changes.

    It is 0 unless that choice changes nothing.
    """
    if group.collective or group.buttons_only or group.parking != Parking.NOBODY:
        return 0
    stands_by = False
    for car in cars_of(state, group):
        if not _is_settled(state, car):
            return 0
        stands_by |= car.asked and is_standing(car)
    ticks = LONGEST_HOLD_TICKS
    for car in cars_of(state, group):
        ticks = min(ticks, _until_boarding(state, group, car))
        # A standing car leaves a call to an empty one that has yet to pass it.
        if stands_by and is_moving(car) and car.buttons == 0:
            ticks = min(ticks, _until_passing(state, car))
    return ticks


@kernel
def _is_settled(state: State, car: Car) -> bool:
    """Whether the car carries on as it is, and takes the same part in the next question."""
    if car.overshooting or car.velocity * car.heading < 0.0 or car.queued > 1:
        return False
    if not car.asked:
        return not (is_assignable(state, car) and leaves_demand(state, car))
    if car.buttons or (is_moving(car) and car.heading != car.sweep):
        return False
    return car.choice == NONE or (car.choice == car.target and leaves_demand(state, car))


@kernel
def _until_boarding(state: State, group: Group, car: Car) -> int:
    """Boarding may leave behind someone whom the car was expected to take."""
    stop = car.stop if is_open(car) else car.target
    if stop == NONE:
        return LONGEST_HOLD_TICKS
    up, down = lamps_at(state, car, stop)
    if is_open(car):
        up, down = up or car.going_up, down or car.going_down
    up &= has_call(group, hall_at(state, group.slot, stop, UP))
    down &= has_call(group, hall_at(state, group.slot, stop, DOWN))
    if not (up or down):
        return LONGEST_HOLD_TICKS
    if is_open(car):
        return 0 if car.phase == ElevatorPhase.LOADING else car.door_timer
    return _ticks_to_cover(state, car, abs(car.goal - car.position)) + car.door_transition_ticks


@kernel
def _until_passing(state: State, car: Car) -> int:
    nearest = abs(car.goal - car.position)
    for stop in state.open_calls[: state.counts.open_calls]:
        ahead = (state.stops[stop].position - car.position) * car.heading
        if ahead > -AT_STOP:
            nearest = min(nearest, ahead)
    return _ticks_to_cover(state, car, nearest)


@kernel
def _ticks_to_cover(state: State, car: Car, distance: float) -> int:
    """At the least."""
    stride = max(car.speed_limit, abs(car.velocity)) * state.clock.dt
    return int(min(distance / stride, LONGEST_HOLD_TICKS))
