"""Cars follow the routes that their allocated calls give them, and park when they have none."""

import math

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, in_service, stops_of
from elevator_engine.kernels.rules import is_legal, may_be_given, reach
from elevator_engine.kernels.strategies.routes import forecast
from elevator_engine.state.codes import NONE, ElevatorPhase, Parking
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group

LOBBY_WEIGHT = 1.5
"""In parking, an arrival at the lobby counts for more: a car that waits there need not move."""


@kernel
def follow_routes(state: State, group: Group) -> None:
    for car in cars_of(state, group):
        if car.asked:
            car.choice = next_stop(state, group, car)


@kernel
def next_stop(state: State, group: Group, car: Car) -> int:
    """A legal stop for an assignable car, given the calls allocated to it."""
    stop = forecast(state, car).first_stop if car.calls else NONE
    if car.buttons:
        return stop if stop != NONE and is_legal(state, car, stop) else car.drop_off
    if stop == NONE:
        stop = _standby_stop(state, group, car)
    return stop if stop != NONE and is_legal(state, car, stop) else nearest_halt(state, group, car)


@kernel
def nearest_halt(state: State, group: Group, car: Car) -> int:
    """The nearest stop that an assignable car may be given. A car cannot turn in flight."""
    low, high = reach(state, car)
    nearest, least = NONE, math.inf
    for stop in stops_of(state, group):
        distance = abs(state.stops[stop].position - car.position)
        if distance < least and may_be_given(state, car, stop, low, high):
            nearest, least = stop, distance
    return nearest


@kernel
def _standby_stop(state: State, group: Group, car: Car) -> int:
    """The free cars of a line divide the expected calls equally, and each waits amid its share."""
    if group.parking != Parking.NOBODY:
        return car.target if car.phase == ElevatorPhase.REPOSITIONING else car.stop
    if state.clock.tick < car.favour_until and car.favour > 0.0:
        return car.favoured
    free, below = 0, 0
    for other in cars_of(state, group):
        if other.line == car.line and other.calls == other.buttons == 0 and in_service(other):
            free += 1
            below += (other.goal, other.slot) < (car.goal, car.slot)
    total = 0.0
    for stop in stops_of(state, group):
        total += _expected_calls(state, group, car, stop)
    middle = total * (below + 0.5) / free
    for stop in stops_of(state, group):
        middle -= _expected_calls(state, group, car, stop)
        if middle < 0.0:
            return stop
    return NONE


@kernel
def _expected_calls(state: State, group: Group, car: Car, stop: int) -> float:
    """In proportion to recent arrivals, as if the lobby and the rest had had one more each."""
    if not state.links[car.slot][stop].served:
        return 0.0
    recent = state.landings[group.slot][stop].recent
    return LOBBY_WEIGHT * (recent + 1.0) if stop == group.lobby else recent + 1.0 / group.stops
