"""Where each car will be and when, if it is given nothing new. Times are in seconds."""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import (
    hall_at,
    is_moving,
    is_open,
    lamp,
    riders_in,
    stops_of,
)
from elevator_engine.kernels.boarding import NOMINAL_WEIGHT
from elevator_engine.kernels.calls import has_call, longest_wait
from elevator_engine.kernels.physics import braking_distance, door_cycle_seconds, flight_seconds
from elevator_engine.state.codes import AT_STOP, DOWN, NONE, UP, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.rows import FeatureRow
from elevator_env.kernels.seen import seen_bound, seen_waiting

FAR_OFF = 300.0
"""Stands for "no car is coming"."""
RIDERS_READ = 12
"""How far down a queue destinations are looked at."""


@inline
def pace_of(car: Car) -> tuple[float, float]:
    """Seconds per metre at full speed, and the seconds that starting and stopping add."""
    ramps = (car.acceleration + car.deceleration) / (car.acceleration * car.deceleration)
    return 1.0 / car.speed_limit, 0.5 * car.speed_limit * ramps


@inline
def hop_seconds(distance: float, pace: tuple[float, float]) -> float:
    """From rest to rest."""
    cruise, ramps = abs(distance) * pace[0], pace[1]
    return cruise + ramps if cruise >= ramps else 2.0 * math.sqrt(cruise * ramps)


@kernel
def oldest_call(state: State, group: Group, stop: int, up: bool, down: bool) -> int:
    """The direction that a car showing these lamps would take from `stop`, or NONE."""
    rising, falling = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
    up, down = up and has_call(group, rising), down and has_call(group, falling)
    if up and down:
        older = longest_wait(state, group, rising) >= longest_wait(state, group, falling)
        return UP if older else DOWN
    return UP if up else DOWN if down else NONE


@kernel
def onward_trip(
    state: State, group: Group, car: Car, stop: int, direction: int
) -> tuple[float, int, int]:
    """How far a call's riders go, how many stops they add to the car's, and how many they share.

    Seeing only buttons, it guesses the lobby if that lies their way, and else half the way.
    """
    position, sign = state.stops[stop].position, 1.0 if direction == UP else -1.0
    hall = hall_at(state, group.slot, stop, direction)
    if group.buttons_only or hall.riders.count == 0:
        to_lobby = (state.stops[group.lobby].position - position) * sign
        if to_lobby > 0.0:
            shared = int(state.links[car.slot][group.lobby].pressed)
            return to_lobby, 1 - shared, shared
        end = state.floors[group.slot][group.stops - 1 if direction == UP else 0]
        return 0.5 * abs(state.stops[end].position - position), 1, 0
    farthest, added, shared, seen = 0.0, 0, 0, 0
    for ahead, rider in enumerate(riders_in(state, hall.riders)):
        farthest = max(farthest, abs(state.stops[rider.leg_to].position - position))
        bit = 1 << (state.landings[group.slot][rider.leg_to].index & 31)
        if state.links[car.slot][rider.leg_to].pressed:
            shared += 1
        elif not seen & bit:
            added += 1
        seen |= bit
        if ahead + 1 == RIDERS_READ:
            break
    return farthest, added, shared


@kernel
def _doors_left(state: State, car: Car) -> float:
    ticks = car.door_timer if car.phase >= ElevatorPhase.DOOR_OPENING else 0
    if car.phase == ElevatorPhase.DOOR_OPENING:
        ticks += car.door_open_ticks
    if is_open(car):
        ticks += car.door_transition_ticks
    return ticks * state.clock.dt


@inline
def _offer(row: FeatureRow, up: bool, down: bool, seconds: float) -> None:
    if up:
        row.rival_up = min(float(row.rival_up), seconds)
    if down:
        row.rival_down = min(float(row.rival_down), seconds)


@kernel
def project(
    state: State, group: Group, car: Car, rows: list[FeatureRow], rival: bool
) -> tuple[float, float, float]:
    """When and where the car will be free, and how long its riders have to go in all.

    For a rival, also lower each row's `rival_up`, `rival_down` and `rival_free` to its own times.
    """
    seconds, position, ride, last = _serve_commitments(state, group, car, rows, rival)
    if last != NONE:
        direction = oldest_call(state, group, last, True, True)
        if direction != NONE:
            seconds, position = _serve_call(
                state, group, car, rows, rival, last, direction, seconds
            )
    if rival:
        pace = pace_of(car)
        for index, stop in enumerate(stops_of(state, group)):
            if state.links[car.slot][stop].served:
                arrival = seconds + hop_seconds(state.stops[stop].position - position, pace)
                _offer(rows[index], True, True, arrival)
                rows[index].rival_free = min(float(rows[index].rival_free), arrival)
    return seconds, position, ride


@kernel
def _serve_commitments(
    state: State, group: Group, car: Car, rows: list[FeatureRow], rival: bool
) -> tuple[float, float, float, int]:
    """Follow the car to its target and last drop-off; also returns the stop it opens at last."""
    seconds, position, ride = _doors_left(state, car), car.position, 0.0
    last = car.stop if is_open(car) else NONE
    roomy = rival and car.load + NOMINAL_WEIGHT <= car.weight_capacity
    here = NONE if last == NONE else state.landings[group.slot][last].index
    if roomy and here != NONE:
        _offer(rows[here], lamp(car, UP), lamp(car, DOWN), 0.0)
    if not is_moving(car) and car.buttons == 0:
        return seconds, position, ride, last
    rising = car.heading > 0 if is_moving(car) else car.highest_button > position + AT_STOP
    sign = 1.0 if rising else -1.0
    end = car.highest_button if rising else -car.lowest_button
    if is_moving(car):
        end = max(end, car.goal * sign)
    dwell = door_cycle_seconds(state, car) if car.phase != ElevatorPhase.REPOSITIONING else 0.0
    pace, in_flight = pace_of(car), is_moving(car)
    nearest = position * sign + braking_distance(car)
    for step in range(group.stops):
        index = step if rising else group.stops - 1 - step
        stop = state.floors[group.slot][index]
        height, link = state.stops[stop].position, state.links[car.slot][stop]
        calls_there = link.pressed or stop == car.target
        if height * sign > end:
            break
        if (height - car.position) * sign <= AT_STOP or (
            height * sign < nearest and not calls_there
        ):
            continue
        if in_flight and calls_there:
            arrival = flight_seconds(car, height)
        elif in_flight:
            arrival = abs(height - position) * pace[0] + pace[1] * 0.5
        else:
            arrival = seconds + hop_seconds(height - position, pace)
        final = height * sign == end
        if (roomy or (rival and final)) and link.served:
            _offer(rows[index], rising or final, final or not rising, arrival)
        if calls_there:
            ride += arrival * seen_bound(group, link)
            seconds, position, in_flight, last = arrival + dwell, height, False, stop
    return seconds, position, ride, last


@kernel
def _serve_call(
    state: State,
    group: Group,
    car: Car,
    rows: list[FeatureRow],
    rival: bool,
    start: int,
    direction: int,
    seconds: float,
) -> tuple[float, float]:
    """Follow the car on with the riders that it will find at `start`."""
    distance, stops, _ = onward_trip(state, group, car, start, direction)
    people = seen_waiting(group, hall_at(state, group.slot, start, direction))
    people = min(people, car.weight_capacity / NOMINAL_WEIGHT)
    seconds += max(people * car.transfer_ticks - car.door_open_ticks, 0.0) * state.clock.dt
    pace, sign = pace_of(car), 1.0 if direction == UP else -1.0
    origin, stopping = state.stops[start].position, door_cycle_seconds(state, car) + pace[1]
    stops = max(stops, 1)
    if rival:
        for index, stop in enumerate(stops_of(state, group)):
            along = (state.stops[stop].position - origin) * sign
            if 0.0 < along <= distance and state.links[car.slot][stop].served:
                delay = (stops - 1) * stopping * along / distance
                arrival = seconds + hop_seconds(along, pace) + delay
                _offer(rows[index], direction == UP, direction == DOWN, arrival)
    seconds += hop_seconds(distance, pace) + stops * stopping - pace[1]
    return seconds, origin + sign * distance
