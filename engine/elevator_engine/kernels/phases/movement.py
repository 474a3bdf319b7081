"""Phase 5: cars accelerate, cruise and brake towards their goals."""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import emit, emit_measured, is_moving, ticks_in
from elevator_engine.kernels.calls import read_car_buttons
from elevator_engine.kernels.cars import open_doors, set_lamps, stop_id
from elevator_engine.kernels.physics import braking_distance
from elevator_engine.state.codes import NONE, ElevatorPhase, EventKind
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car

TOLERANCE = 1e-9
PARKING_COOLDOWN_SECONDS = 4.0


@inline
def movement(state: State) -> None:
    for car in state.cars:
        if is_moving(car):
            if car.turn_timer:
                car.turn_timer -= 1
            else:
                _move(state, car)
    if state.clock.any_energy:
        _meter_energy(state)


@inline
def _move(state: State, car: Car) -> None:
    dt, start = state.clock.dt, car.position
    towards = math.copysign(1.0, car.goal - start)
    distance, speed = abs(car.goal - start), abs(car.velocity)
    receding = car.velocity * towards < 0.0
    if receding or car.overshooting or braking_distance(car) >= distance - TOLERANCE:
        velocity = math.copysign(max(speed - car.deceleration * dt, 0.0), car.velocity)
    elif speed > car.speed_limit:
        velocity = towards * max(speed - car.deceleration * dt, car.speed_limit)
    else:
        velocity = towards * min(speed + car.acceleration * dt, car.speed_limit)
    end = start + velocity * dt
    arrived = (car.goal - end) * towards <= TOLERANCE
    if car.overshooting:
        car.overshooting = velocity != 0.0
        arrived = False
    if arrived:
        end, velocity = car.goal, 0.0
    car.position, car.velocity = end, velocity
    state.tally.distance += abs(end - start)
    if car.phase == ElevatorPhase.REPOSITIONING:
        state.tally.reposition_distance += abs(end - start)
    if not car.clear_below < end < car.clear_above:
        _pass_stops(state, car, start, arrived)
    if arrived:
        _arrive(state, car)


@kernel
def _pass_stops(state: State, car: Car, start: float, arrived: bool) -> None:
    """Report the stops reached since `start`, but not the one arrived at."""
    end, count = car.position, state.counts.stops
    step = 1 if end > start else -1
    level = _stops_below(state, start)
    if step < 0:
        level -= 1
    while 0 <= level < count and end != start:
        stop = state.stops[state.shaft[level]]
        if (stop.position - end) * step > 0.0 or (arrived and stop.position == end):
            break
        if stop.position != start:
            car.moves += 1
            state.tally.moves += 1
            emit(state, EventKind.PASSING_FLOOR, car.id, stop.id, int(step > 0))
        level += step
    level = _stops_below(state, end)
    car.clear_below = state.stops[state.shaft[level - 1]].position if level else -math.inf
    car.clear_above = state.stops[state.shaft[level]].position if level < count else math.inf


@kernel
def _stops_below(state: State, position: float) -> int:
    low, high = 0, int(state.counts.stops)
    while low < high:
        middle = (low + high) >> 1
        if state.stops[state.shaft[middle]].position < position:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _arrive(state: State, car: Car) -> None:
    car.stop, car.target = car.target, NONE
    car.moves += car.stop != NONE
    state.tally.moves += car.stop != NONE
    if car.phase == ElevatorPhase.MOVING_TO_STOP:
        open_doors(state, car)
        return
    group, tick = state.groups[car.group], state.clock.tick
    car.phase, car.dispatched, car.aborting = ElevatorPhase.IDLE, False, False
    car.parked_until = tick + ticks_in(state, PARKING_COOLDOWN_SECONDS)
    car.ask_at = group.ask_at = group.park_at = 0
    read_car_buttons(state, car)
    set_lamps(state, car, True, True)
    emit(state, EventKind.ELEVATOR_REPOSITIONED, car.id, stop_id(state, car.stop), 0)


@kernel
def _meter_energy(state: State) -> None:
    for car in state.cars:
        if car.has_energy and not car.disabled:
            used, recovered = car.idle_cost_per_tick, 0.0
            if car.velocity != 0.0:
                used = car.move_cost_per_tick + car.weight_factor * car.load
                recovered = car.regen_factor * used if car.velocity < 0.0 else 0.0
            state.tally.energy_consumed += used
            state.tally.energy_regenerated += recovered
            emit_measured(state, EventKind.ENERGY_CONSUMED, car.id, 0, 0, used, recovered, 0.0)
