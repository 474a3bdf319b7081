"""Destination dispatch: each rider is bound, on arrival, to the car that they delay least.

The cars then serve their own riders by LOOK.
"""

import math

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, hall_at, in_service, riders_in, stops_of
from elevator_engine.kernels.boarding import could_carry
from elevator_engine.kernels.physics import door_cycle_seconds
from elevator_engine.kernels.riders import bind
from elevator_engine.state.codes import NONE, UP
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Rider


@kernel
def bind_arrivals(state: State, group: Group) -> None:
    for stop in stops_of(state, group):
        for direction in range(2):
            for rider in riders_in(state, hall_at(state, group.slot, stop, direction).riders):
                if rider.assigned_car == NONE and not rider.stranded:
                    bind(state, rider, _cheapest_car(state, group, rider))


@kernel
def _cheapest_car(state: State, group: Group, rider: Rider) -> int:
    best, least = NONE, math.inf
    for car in cars_of(state, group):
        if in_service(car) and could_carry(state, car, rider):
            cost = _cost(state, group, car, rider, least)
            if cost < least:
                best, least = car.slot, cost
    return best


@kernel
def _cost(state: State, group: Group, car: Car, rider: Rider, to_beat: float) -> float:
    """Seconds until the rider would arrive, plus a door cycle for each stop that they add."""
    origin, goal = state.stops[rider.stop].position, state.stops[rider.leg_to].position
    doors = door_cycle_seconds(state, car)
    crowding = min((car.load + car.booked_weight) / car.weight_capacity, 2.0)
    added = 2 - _will_stop(state, car, rider.stop) - _will_stop(state, car, rider.leg_to)
    cost = abs(goal - origin) / car.max_speed + doors * (added + 4.0 * crowding)
    direct = cost + abs(origin - car.position) / car.max_speed
    if direct >= to_beat or (car.buttons == 0 and car.booked_weight < 1e-6):
        return direct
    # Heights along the car's sweep: it goes out to `far`, back to `near`, and out again.
    sweep = car.heading if car.heading else car.sweep
    here, pickup = car.position * sweep, origin * sweep
    far, near, stops, passed = max(here, pickup), min(here, pickup), 0, 0
    for stop in stops_of(state, group):
        if _will_stop(state, car, stop):
            height = state.stops[stop].position * sweep
            far, near = max(far, height), min(near, height)
            stops += 1
            passed += here < height < pickup
    same_way = (rider.direction == UP) == (sweep > 0)
    if same_way and pickup >= here:
        return direct + doors * passed
    back = pickup - 2.0 * near if same_way else -pickup
    return cost + (2.0 * far - here + back) / car.max_speed + doors * stops


@kernel
def _will_stop(state: State, car: Car, stop: int) -> bool:
    link = state.links[car.slot][stop]
    return link.pressed or link.booked > 0
