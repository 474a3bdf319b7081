"""The built-in reposition strategies. Each writes its answers to the idle cars' `choice`."""

import math

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, in_service, is_moving, stops_of
from elevator_engine.kernels.calls import traffic_mode
from elevator_engine.state.codes import NONE, ElevatorPhase, Parking, TrafficMode
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group


@kernel
def may_park(state: State, car: Car) -> bool:
    free = car.phase == ElevatorPhase.IDLE and car.buttons == 0 and car.queued == 0
    return free and in_service(car) and state.clock.tick >= car.parked_until


@kernel
def choose_parking(state: State, group: Group, parking: int) -> None:
    if parking == Parking.ADAPTIVE:
        mode = traffic_mode(state, group)
        if mode == TrafficMode.IDLE:
            return
        up_peak = mode == TrafficMode.UP_PEAK
        parking = Parking.RETURN_TO_LOBBY.value if up_peak else Parking.PREDICTIVE.value
    if parking == Parking.SPREAD_EVENLY:
        _spread_evenly(state, group)
    elif parking == Parking.RETURN_TO_LOBBY:
        for car in cars_of(state, group):
            car.choice = group.lobby if group.home == NONE else group.home
    elif parking != Parking.NEAREST_IDLE:
        _cover_busiest(state, group, parking == Parking.PREDICTIVE)


@kernel
def _bound_for(state: State, car: Car) -> float:
    if car.choice != NONE:
        return state.stops[car.choice].position
    return car.goal if is_moving(car) else car.position


@kernel
def _spread_evenly(state: State, group: Group) -> None:
    """Each car in turn takes the stop farthest from the other cars; among equals, the closest."""
    for car in cars_of(state, group):
        if not may_park(state, car):
            continue
        best = (-math.inf, -math.inf)
        for stop in stops_of(state, group):
            position, gap = state.stops[stop].position, math.inf
            for other in cars_of(state, group):
                if other.slot != car.slot and in_service(other):
                    gap = min(gap, abs(position - _bound_for(state, other)))
            merit = (gap, -abs(position - car.position))
            if merit > best and state.links[car.slot][stop].served:
                best, car.choice = merit, stop


@kernel
def _cover_busiest(state: State, group: Group, lately: bool) -> None:
    """From the busiest stop down, each that has no car takes the nearest free one."""
    last = (math.inf, 0)
    for _ in range(group.fleet.count):
        busiest, best = NONE, (0.0, 0)
        for stop in stops_of(state, group):
            landing = state.landings[group.slot][stop]
            merit = (float(landing.recent if lately else landing.arrivals), -landing.index)
            if merit[0] > 0.0 and best < merit < last:
                busiest, best = stop, merit
        if busiest == NONE:
            return
        last = best
        _cover(state, group, busiest)


@kernel
def _cover(state: State, group: Group, stop: int) -> None:
    position = state.stops[stop].position
    nearest, least = NONE, math.inf
    for car in cars_of(state, group):
        if may_park(state, car):
            distance = abs(position - car.position)
            if car.choice == NONE and distance < least and state.links[car.slot][stop].served:
                nearest, least = car.slot, distance
        elif in_service(car) and car.buttons == 0 and _bound_for(state, car) == position:
            return
    if nearest != NONE:
        state.cars[nearest].choice = stop
