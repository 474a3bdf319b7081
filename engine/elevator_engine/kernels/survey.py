"""Which calls are being answered, and which pairs of car and stop are worth ranking."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import (
    cars_of,
    hall_at,
    in_service,
    is_moving,
    is_open,
    is_standing,
    lamp,
    riders_in,
    stops_of,
)
from elevator_engine.kernels.boarding import (
    can_pick_up,
    expects_to_board,
    has_room,
    lamps_at,
    load_at,
    would_open,
)
from elevator_engine.kernels.calls import has_call
from elevator_engine.kernels.rules import reach
from elevator_engine.state.codes import DOWN, NONE, UP
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Hall


@kernel
def survey(state: State, group: Group) -> None:
    """Let each car claim the riders that it is fetching, and list the stops with any left over."""
    counts = state.counts
    state.clock.survey += 1
    counts.open_calls = 0
    if group.calls:
        for car in cars_of(state, group):
            stop = car.target if is_moving(car) else car.stop
            if stop != NONE and in_service(car) and not is_standing(car):
                _claim(state, car, stop, UP)
                _claim(state, car, stop, DOWN)
    busy = 0
    for stop in stops_of(state, group):
        landing = state.landings[group.slot][stop]
        up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
        landing.busy_below = busy
        called = has_call(group, up) or has_call(group, down)
        busy += called or landing.bound > 0
        if called and (is_unclaimed(state, group, up) or is_unclaimed(state, group, down)):
            state.open_calls[counts.open_calls] = stop
            counts.open_calls += 1


@kernel
def _claim(state: State, car: Car, stop: int, direction: int) -> None:
    group = state.groups[car.group]
    hall = hall_at(state, group.slot, stop, direction)
    if not has_call(group, hall):
        return
    if not (lamp(car, direction) if is_open(car) else lamps_at(state, car, stop)[direction]):
        return
    load = load_at(state, car, stop)
    if hall.summoned and has_room(state, car, hall, load):
        hall.claim = state.clock.survey
    for rider in riders_in(state, hall.riders):
        if not has_room(state, car, hall, load):
            return
        if rider.claim != state.clock.survey and expects_to_board(state, car, rider, load):
            rider.claim = hall.claim = state.clock.survey
            if group.buttons_only:
                return
            load += rider.weight


@kernel
def is_unclaimed(state: State, group: Group, hall: Hall) -> bool:
    """Whether the last survey found anyone here whom no car is fetching."""
    if not has_call(group, hall) or hall.claim != state.clock.survey:
        return has_call(group, hall)
    if not group.buttons_only:
        for rider in riders_in(state, hall.riders):
            if rider.claim != state.clock.survey:
                return True
    return False


@kernel
def could_take(state: State, car: Car, stop: int, low: float, high: float) -> bool:
    """Whether a car with this reach could fetch someone unclaimed from an open call."""
    within = low <= state.stops[stop].position <= high and state.links[car.slot][stop].served
    return within and stop != car.target and can_pick_up(state, car, stop, state.clock.survey)


@kernel
def leaves_demand(state: State, car: Car) -> bool:
    low, high = reach(state, car)
    for stop in state.open_calls[: state.counts.open_calls]:
        if could_take(state, car, stop, low, high):
            return True
    return False


@kernel
def list_pairs(state: State, group: Group) -> None:
    """List each asked car's useful stops, car by car, for a strategy to put costs on."""
    survey(state, group)
    state.counts.pairs = 0
    for car in cars_of(state, group):
        if car.asked:
            _list_stops(state, group, car)


@kernel
def _list_stops(state: State, group: Group, car: Car) -> None:
    low, high = reach(state, car)
    opens = car.stop != NONE and state.links[car.slot][car.stop].served and would_open(state, car)
    if car.buttons and group.collective:
        _add_pair(state, car, car.drop_off, NONE, True, False)
    elif car.buttons:
        for stop in stops_of(state, group):
            if state.links[car.slot][stop].pressed:
                _add_pair(state, car, stop, NONE, True, False)
    if car.target != NONE and not _is_drop_off(state, car, car.target):  # noqa: SIM102
        if can_pick_up(state, car, car.target, NONE):
            _add_pair(state, car, car.target, NONE, True, False)
    for call, stop in enumerate(state.open_calls[: state.counts.open_calls]):
        here = stop == car.stop
        useful = not _is_drop_off(state, car, stop) and could_take(state, car, stop, low, high)
        if useful and (opens or not here):
            _add_pair(state, car, stop, call, False, here)
            opens &= not here
    if opens and not _is_drop_off(state, car, car.stop):
        _add_pair(state, car, car.stop, NONE, False, True)


@kernel
def _is_drop_off(state: State, car: Car, stop: int) -> bool:
    return state.links[car.slot][stop].pressed


@kernel
def _add_pair(state: State, car: Car, stop: int, call: int, duty: bool, here: bool) -> None:
    pair = state.pairs[state.counts.pairs]
    state.counts.pairs += 1
    pair.car, pair.stop, pair.call, pair.duty, pair.here = car.slot, stop, call, duty, here
