"""The control rules: which stops a car may be given, and what giving one does.

Dispatch, the action masks and learned policies all go by these.
"""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import in_service, is_moving, is_standing, stops_of
from elevator_engine.kernels.boarding import can_pick_up, would_open
from elevator_engine.kernels.cars import carry_on, park, send
from elevator_engine.kernels.physics import braking_distance
from elevator_engine.state.codes import AT_STOP, NONE, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car


@inline
def is_assignable(state: State, car: Car) -> bool:
    """Whether dispatch may give the car a stop now. Stops that users queued come first."""
    if car.phase >= ElevatorPhase.DOOR_OPENING or not in_service(car):
        return False
    if car.phase == ElevatorPhase.MOVING_TO_STOP:
        return state.groups[car.group].collective and car.dispatched
    return car.queued == 0 and not car.aborting


@inline
def earliest_stop(car: Car) -> float:
    """The nearest position ahead that a moving car can still stop at."""
    ahead = max(braking_distance(car), AT_STOP)
    return car.position + (ahead if car.heading > 0 else -ahead)


@inline
def reach(state: State, car: Car) -> tuple[float, float]:
    """The lowest and highest position that an assignable car may be sent to."""
    low, high = -math.inf, math.inf
    if not state.groups[car.group].collective:
        return low, high
    if car.buttons:
        drop_off = state.stops[car.drop_off].position
        low, high = min(car.position, drop_off) - AT_STOP, max(car.position, drop_off) + AT_STOP
    if is_moving(car):
        if car.heading > 0:
            low = earliest_stop(car)
        else:
            high = earliest_stop(car)
    return low, high


@inline
def may_be_given(state: State, car: Car, stop: int, low: float, high: float) -> bool:
    """Whether an assignable car with the reach `low` to `high` may be given `stop`."""
    link = state.links[car.slot][stop]
    if stop == car.target:
        return True
    if not (link.served or link.pressed) or not low <= state.stops[stop].position <= high:
        return False
    if car.buttons == 0 or link.pressed:
        return True
    return _may_make_extra_stop(state, car, stop)


@kernel
def _may_make_extra_stop(state: State, car: Car, stop: int) -> bool:
    if stop == car.stop:
        return would_open(state, car)
    return not state.groups[car.group].collective or can_pick_up(state, car, stop, NONE)


@kernel
def is_legal(state: State, car: Car, stop: int) -> bool:
    if not is_assignable(state, car):
        return False
    low, high = reach(state, car)
    return may_be_given(state, car, stop, low, high)


@kernel
def has_choice(state: State, car: Car) -> bool:
    """Whether the car could be given anything but what it would do anyway."""
    if not is_assignable(state, car):
        return False
    low, high = reach(state, car)
    default = car.drop_off if is_standing(car) else car.target
    for stop in stops_of(state, state.groups[car.group]):
        if stop != default and may_be_given(state, car, stop, low, high):
            return True
    return False


@kernel
def answer(state: State, car: Car, stop: int) -> bool:
    """Give the car `stop`, or NONE. An illegal stop counts as NONE, and returns False."""
    legal = stop != NONE and is_legal(state, car, stop)
    accept(state, car, stop if legal else NONE)
    return legal or stop == NONE


@inline
def accept(state: State, car: Car, stop: int) -> None:
    """Give the car a stop that is known to be legal, or NONE."""
    car.asked, car.choice, car.answered_at = False, NONE, state.clock.tick
    if stop == NONE or stop == car.target or (stop == car.stop and not would_open(state, car)):
        carry_on(state, car)
    elif car.buttons or can_pick_up(state, car, stop, NONE):
        send(state, car, stop)
    else:
        park(state, car, stop)
