"""Closed forms of the trapezoidal speed profile, in metres and seconds."""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car


@inline
def braking_distance(car: Car) -> float:
    return car.velocity * car.velocity / (2.0 * car.deceleration)


@inline
def rest_position(car: Car) -> float:
    """Where the car would halt if it braked now."""
    return car.position + math.copysign(braking_distance(car), car.velocity)


@kernel
def trip_seconds(car: Car, distance: float, speed: float) -> float:
    """Time to cover `distance` and halt, starting towards it at `speed`."""
    up, down, limit = car.acceleration, car.deceleration, car.speed_limit
    peak = math.sqrt((2.0 * up * distance + speed * speed) * down / (up + down))
    if peak <= speed:
        return 2.0 * distance / speed if speed > 0.0 else 0.0
    if peak <= limit:
        return (peak - speed) / up + peak / down
    gain = up if speed <= limit else -down
    ramps = (limit * limit - speed * speed) / (2.0 * gain) + limit * limit / (2.0 * down)
    return (limit - speed) / gain + limit / down + (distance - ramps) / limit


@kernel
def flight_seconds(car: Car, position: float) -> float:
    """Time until the car could stand at `position`, turning round first if it has to."""
    offset = position - car.position
    speed = abs(car.velocity)
    on_course = position == car.goal and not car.overshooting
    if offset * car.velocity >= 0.0 and (on_course or abs(offset) >= braking_distance(car)):
        return trip_seconds(car, abs(offset), speed)
    return speed / car.deceleration + trip_seconds(car, abs(position - rest_position(car)), 0.0)


@kernel
def door_cycle_seconds(state: State, car: Car) -> float:
    return (2 * car.door_transition_ticks + car.door_open_ticks) * state.clock.dt
