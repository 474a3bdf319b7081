"""Estimated time to destination: the trip to a stop, plus what it costs those aboard."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import hall_at, is_moving, riders_in
from elevator_engine.kernels.calls import summed_wait
from elevator_engine.kernels.physics import door_cycle_seconds
from elevator_engine.state.codes import DOWN, NONE, UP, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group


@kernel
def etd_cost(state: State, group: Group, car: Car, stop: int) -> float:
    tuning, position = group.tuning, state.stops[stop].position
    distance = abs(position - car.position)
    travel = distance / car.max_speed
    detour = 0.0
    for rider in riders_in(state, car.riders):
        goal = state.stops[rider.leg_to].position
        detour += (distance + abs(goal - position) - abs(goal - car.position)) / car.max_speed
    doors = door_cycle_seconds(state, car) * _busy_stops_between(state, group, car, stop)
    if car.phase == ElevatorPhase.IDLE:
        travel *= 0.7
    elif is_moving(car) and (position - car.position) * (car.goal - position) >= 0.0:
        travel *= 0.5
    age = waited_seconds(state, group, stop)
    return max(travel + tuning.delay * detour + tuning.doors * doors - tuning.age * age, 0.0)


@kernel
def waited_seconds(state: State, group: Group, stop: int) -> float:
    up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
    return (summed_wait(state, group, up) + summed_wait(state, group, down)) * state.clock.dt


@kernel
def _busy_stops_between(state: State, group: Group, car: Car, stop: int) -> int:
    landings, floors = state.landings[group.slot], state.floors[group.slot]
    below, above = _neighbours(state, group, car)
    index = landings[stop].index
    if index > above:
        return landings[stop].busy_below - landings[floors[above]].busy_below
    if index < below:
        return landings[floors[below + 1]].busy_below - landings[floors[index + 1]].busy_below
    return 0


@kernel
def _neighbours(state: State, group: Group, car: Car) -> tuple[int, int]:
    """The indices of the group's stops just below and just above the car."""
    if car.stop != NONE and state.landings[group.slot][car.stop].index != NONE:
        index = state.landings[group.slot][car.stop].index
        return index - 1, index + 1
    low, high = 0, group.stops - 1
    while low < high:
        middle = (low + high) >> 1
        if state.stops[state.floors[group.slot][middle]].position < car.position:
            low = middle + 1
        else:
            high = middle
    return low - 1, low
