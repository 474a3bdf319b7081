"""SCAN and LOOK: cars sweep up and down, taking the nearest stop ahead.

LOOK turns at its last call. SCAN turns only at the end of its line.
"""

import math

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, direction_of, is_moving, is_standing, stops_of
from elevator_engine.kernels.boarding import can_answer
from elevator_engine.state.codes import AT_STOP, NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Pair


@kernel
def rank_look(state: State, car: Car, pairs: list[Pair]) -> None:
    """Turn costs by distance into the distance along the sweep."""
    _follow_commitments(state, car)
    farthest = _farthest_ahead(state, car, pairs)
    if farthest == 0.0 and (is_standing(car) or not state.groups[car.group].collective):
        car.sweep = -car.sweep
        farthest = _farthest_ahead(state, car, pairs)
    for pair in pairs:
        if _ahead(state, car, pair.stop) < -AT_STOP:
            pair.cost = math.inf
        elif pair.cost < math.inf and not pair.here and _goes_against(state, car, pair):
            pair.cost = 2.0 * farthest - pair.cost


@kernel
def rank_scan(state: State, car: Car, pairs: list[Pair]) -> None:
    end = _steer_scan(state, car)
    for pair in pairs:
        against = pair.stop != end and _goes_against(state, car, pair)
        if against or _ahead(state, car, pair.stop) < -AT_STOP:
            pair.cost = math.inf


@kernel
def run_to_the_end(state: State, group: Group) -> None:
    """A car with nothing ahead finishes its sweep, or starts one to reach a call it must pass."""
    for car in cars_of(state, group):
        if not car.asked or car.choice != NONE or is_moving(car):
            continue
        end = _steer_scan(state, car)
        at_rest = car.heading == 0 or car.stop == _end_of_line(state, car, -car.sweep)
        if car.buttons or not at_rest or _is_needed(state, group, car):
            car.choice = end


@kernel
def _is_needed(state: State, group: Group, car: Car) -> bool:
    """Whether the car could serve a call that no other car is taking or setting out for."""
    for pair in state.pairs[: state.counts.pairs]:
        if pair.car == car.slot:
            taken = False
            for other in cars_of(state, group):
                taken |= other.choice == pair.stop or _will_sweep_past(state, other, car, pair.stop)
            if not taken or pair.here:
                return True
    return False


@kernel
def _will_sweep_past(state: State, other: Car, car: Car, stop: int) -> bool:
    sweeping = other.choice != NONE or is_moving(other)
    alike = other.line == car.line and state.links[other.slot][stop].served
    return sweeping and alike and other.buttons == 0 and _ahead(state, other, stop) > 0.0


@kernel
def _steer_scan(state: State, car: Car) -> int:
    """Turn the car if it has reached the end of its line; returns the end that it makes for."""
    _follow_commitments(state, car)
    end = _end_of_line(state, car, car.sweep)
    if is_standing(car) and (end == NONE or _ahead(state, car, end) <= AT_STOP):
        car.sweep = -car.sweep
        end = _end_of_line(state, car, car.sweep)
    return end


@kernel
def _end_of_line(state: State, car: Car, sweep: int) -> int:
    floors = stops_of(state, state.groups[car.group])
    for step in range(len(floors)):
        stop = floors[len(floors) - 1 - step if sweep > 0 else step]
        if state.links[car.slot][stop].served:
            return stop + 0
    return NONE


@kernel
def _follow_commitments(state: State, car: Car) -> None:
    """Under collective rules a car's riders, or its trip, decide its sweep."""
    if not state.groups[car.group].collective:
        return
    if is_moving(car) or (car.buttons == 0 and car.heading):
        car.sweep = car.heading
    elif car.buttons and _ahead(state, car, car.drop_off) < 0.0:
        car.sweep = -car.sweep


@kernel
def _ahead(state: State, car: Car, stop: int) -> float:
    return (state.stops[stop].position - car.position) * car.sweep


@kernel
def _farthest_ahead(state: State, car: Car, pairs: list[Pair]) -> float:
    farthest = 0.0
    for pair in pairs:
        if pair.cost < math.inf:
            farthest = max(farthest, _ahead(state, car, pair.stop))
    return farthest


@kernel
def _goes_against(state: State, car: Car, pair: Pair) -> bool:
    """Whether the only riders there for an empty car want the other direction."""
    return car.buttons == 0 and not can_answer(state, car, pair.stop, direction_of(car.sweep), NONE)
