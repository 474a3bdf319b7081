"""Bends `route_etd`'s plan to someone else's choice, which its next answer would otherwise undo."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import hall_at, ticks_in
from elevator_engine.kernels.boarding import can_pick_up
from elevator_engine.kernels.physics import flight_seconds
from elevator_engine.kernels.rules import answer, is_legal
from elevator_engine.kernels.strategies.allocation import allocate_calls
from elevator_engine.kernels.strategies.collective import next_stop
from elevator_engine.state.codes import NONE, Dispatcher
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group

FAVOUR_SECONDS = 20.0
"""What a nudge takes off a car's cost for a call, or adds to it."""
PARKING_FAVOUR_SECONDS = 1e-3
"""Enough to make the car wait there, and too little to win it a call."""
LINGER_SECONDS = 10.0
"""How long a nudge outlasts the flight to its stop."""


@kernel
def give_nudge(state: State, car: Car, stop: int, favour: float) -> None:
    """For a while, draw the car to the stop, or with a negative favour keep it away."""
    seconds = flight_seconds(car, state.stops[stop].position) + LINGER_SECONDS
    car.favoured, car.favour = stop, favour
    car.favour_until = state.clock.tick + ticks_in(state, seconds)
    for direction in range(2):
        hall_at(state, car.group, stop, direction).allocated_at = NONE


@kernel
def overrule(state: State, group: Group, car: Car, stop: int) -> bool:
    """`answer`, for a group with advice: the plan comes round to a stop that it did not give."""
    if stop == NONE or group.poll_ticks or not is_legal(state, car, stop):
        return answer(state, car, stop)
    advised, links = next_stop(state, group, car), state.links[car.slot]
    if stop == advised or advised == NONE:
        return answer(state, car, stop)
    if not links[stop].pressed and can_pick_up(state, car, stop, NONE):
        give_nudge(state, car, stop, FAVOUR_SECONDS)
    elif links[advised].fetch_up or links[advised].fetch_down:
        give_nudge(state, car, advised, -FAVOUR_SECONDS)
    else:
        give_nudge(state, car, stop, PARKING_FAVOUR_SECONDS)
    answer(state, car, stop)
    allocate_calls(state, group, Dispatcher.ROUTE_ETD)
    return True
