"""Forecasts a car's route under collective rules, if nobody else were to arrive.

A route is three sweeps: onward, back, and onward again. It stops for the car's riders, for the
hall calls allocated to it in its links, and where those riders are going. A controller that sees
only buttons takes each call for one rider, and guesses the rest.
"""

import math
from typing import NamedTuple

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import (
    direction_of,
    hall_at,
    is_moving,
    is_open,
    riders_in,
    stops_of,
)
from elevator_engine.kernels.boarding import ADMITTED, NOMINAL_WEIGHT, refusal
from elevator_engine.kernels.calls import has_call, longest_wait
from elevator_engine.kernels.physics import flight_seconds, rest_position, trip_seconds
from elevator_engine.state.codes import AT_STOP, NONE, UP, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Hall, Link

LEFT_BEHIND_SECONDS = 60.0
"""The further wait and the ride of someone who does not fit."""


class Route(NamedTuple):
    cost: float
    """Seconds until each rider is delivered, summed, plus a charge for long waits."""
    seconds: float
    """Until the car has made its last stop."""
    first_stop: int
    """Where it next opens, or NONE."""
    arrival: float
    """Seconds until it is open for the call in question."""
    boarded: int
    """How many of that call's riders fit."""


@inline
def callers(group: Group, hall: Hall) -> int:
    """How many riders the controller sees behind a call."""
    return (
        0 if not has_call(group, hall) else 1 if group.buttons_only else max(hall.riders.count, 1)
    )


@inline
def fetching(link: Link, direction: int) -> int:
    return link.fetch_up if direction == UP else link.fetch_down


@kernel
def set_fetching(state: State, car: Car, stop: int, direction: int, riders: int) -> None:
    """Allocate this many of a call's riders to the car, in place of those that it had."""
    link = state.links[car.slot][stop]
    car.calls += (riders > 0) - (fetching(link, direction) > 0)
    if direction == UP:
        link.fetch_up = riders
    else:
        link.fetch_down = riders


@kernel
def forecast(state: State, car: Car) -> Route:
    """The car's route as allocated."""
    return forecast_with(state, car, NONE, UP, 0)


@kernel
def forecast_with(state: State, car: Car, stop: int, direction: int, riders: int) -> Route:
    """The car's route if it also fetched this many riders from a call that it does not have."""
    heading = _committed_heading(state, car)
    route = _sweep(state, car, heading if heading else 1, stop, direction, riders)
    if heading == 0 and car.calls + (riders > 0) > 1:
        other = _sweep(state, car, -1, stop, direction, riders)
        if other.cost < route.cost:
            return other
    return route


@kernel
def _committed_heading(state: State, car: Car) -> int:
    """+1 or -1, or 0 for a car that may set off either way."""
    if is_moving(car):
        return car.heading
    above = car.highest_button > car.position + AT_STOP
    below = car.lowest_button < car.position - AT_STOP
    return car.heading if above and below else above - below


@kernel
def _sweep(state: State, car: Car, heading: int, call: int, way: int, newcomers: int) -> Route:
    """The route that sets off with this heading, and fetches `newcomers` from `call` too."""
    group, dt = state.groups[car.group], state.clock.dt
    floors, landings = state.floors[car.group], state.landings[car.group]
    links = state.links[car.slot]
    aboard, load, calls = _seat_riders(state, group, car), car.load, car.calls + (newcomers > 0)
    transition, transfer = car.door_transition_ticks * dt, car.transfer_ticks * dt
    # The car is at `position`, and can leave at `ready`. If `at` is a stop, it is open there.
    at, opened, hold, ready = _door_times(state, car)
    position, flying, facing, movers = car.position, is_moving(car), car.heading + 0, 0.0
    start = car.position * heading - AT_STOP
    if flying:
        start = min(rest_position(car) * heading, car.goal * heading) - AT_STOP
    cost, first_stop, arrival, boarded = 0.0, NONE, math.inf, 0
    for sweep in range(3):
        direction = direction_of(heading)
        for step in range(group.stops):
            stop = floors[step if heading > 0 else group.stops - 1 - step]
            leaving, party = landings[stop].alighting, fetching(links[stop], direction)
            watched = stop == call and direction == way
            if watched:
                party = newcomers
            if leaving == 0.0 and party == 0:
                continue
            goal = state.stops[stop].position
            ahead = goal * heading >= start
            if sweep == 0 and not ahead:
                continue
            if sweep == 2 and ahead:
                party = 0
            if leaving > 0.0:
                load *= max(1.0 - leaving / aboard, 0.0)
                aboard, landings[stop].alighting = aboard - leaving, 0.0
            reached = opened
            if stop != at:
                reached = ready + transition
                if flying:
                    reached += flight_seconds(car, goal)
                elif goal != position:
                    reached += trip_seconds(car, abs(goal - position), 0.0)
                    reached += car.turn_ticks * dt if (goal - position) * facing < 0.0 else 0.0
            entering = 0
            if party:
                hall = hall_at(state, car.group, stop, direction)
                party = party if watched else min(party, callers(group, hall))
                entering, load = _board(state, car, stop, direction, party, load)
                cost += _waiting_cost(state, group, hall, party, entering, reached)
                aboard, calls = aboard + entering, calls - 1
                if watched:
                    arrival, boarded = reached, entering
            if leaving + entering > 0.0:
                if stop != at:
                    first_stop = stop if first_stop == NONE else first_stop
                    facing = facing if goal == position else 1 if goal > position else -1
                    at, position, flying, movers = stop, goal, False, 0.0
                    opened, hold = reached, car.door_open_ticks * dt
                cost += leaving * reached
                movers += leaving + entering
                ready = opened + max(hold, movers * transfer) + transition
            if calls == 0 and aboard < 1e-6:
                return Route(cost, ready, first_stop, arrival, boarded)
        heading = -heading
    return Route(cost, ready, first_stop, arrival, boarded)


@kernel
def _seat_riders(state: State, group: Group, car: Car) -> float:
    """Note where those aboard get out; returns how many they are."""
    aboard, each = 0.0, max(car.load / (NOMINAL_WEIGHT * max(car.buttons, 1)), 1.0)
    for stop in stops_of(state, group):
        link, riders = state.links[car.slot][stop], 0.0
        if link.pressed:
            riders = each if group.buttons_only else max(link.riders, 1.0)
        state.landings[group.slot][stop].alighting = riders
        aboard += riders
    return aboard


@kernel
def _door_times(state: State, car: Car) -> tuple[int, float, float, float]:
    """The stop where the car is open, when it is fully so, for how long, and when it can leave."""
    dt = state.clock.dt
    timer = car.door_timer * dt
    if not is_open(car):
        return NONE, 0.0, 0.0, timer
    opened, hold = 0.0, timer
    if car.phase == ElevatorPhase.DOOR_OPENING:
        opened, hold = timer, car.door_open_ticks * dt
    return car.stop + 0, opened, hold, opened + hold + car.door_transition_ticks * dt


@kernel
def _board(
    state: State, car: Car, stop: int, direction: int, party: int, load: float
) -> tuple[int, float]:
    """Note where those of the party who fit get out; returns their number and the new load."""
    group, landings = state.groups[car.group], state.landings[car.group]
    hall = hall_at(state, car.group, stop, direction)
    if group.buttons_only or hall.riders.count == 0:
        if party == 0 or (load > 0.0 and load + NOMINAL_WEIGHT > car.weight_capacity):
            return 0, load
        landings[_likely_destination(state, group, stop, direction)].alighting += 1.0
        return 1, load + NOMINAL_WEIGHT
    entering = 0
    for rider in riders_in(state, hall.riders):
        if entering == party or load + hall.lightest > car.weight_capacity:
            break
        if refusal(state, car, rider, load) == ADMITTED:
            landings[rider.leg_to].alighting += 1.0
            entering, load = entering + 1, load + rider.weight
    return entering, load


@kernel
def _likely_destination(state: State, group: Group, stop: int, direction: int) -> int:
    """The lobby if it lies that way, or else two thirds of the way to the end."""
    landings = state.landings[group.slot]
    here, lobby = landings[stop].index, landings[group.lobby].index
    if here != lobby and direction_of(lobby - here) == direction:
        return group.lobby
    beyond = group.stops - 1 - here if direction == UP else -here
    return state.floors[group.slot][here + beyond - int(beyond / 3)]


@kernel
def _waiting_cost(
    state: State, group: Group, hall: Hall, party: int, entering: int, reached: float
) -> float:
    """A call's urgency grows with its age, so that none is put off for ever."""
    age = longest_wait(state, group, hall) * state.clock.dt
    urgency = group.tuning.urgency * (age + 0.5 * reached)
    left_behind = (party - entering) * (reached + LEFT_BEHIND_SECONDS)
    return urgency * entering * reached + (1.0 + urgency) * left_behind
