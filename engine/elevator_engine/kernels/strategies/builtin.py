"""Selects a built-in dispatch strategy by its number."""

import math

from elevator_engine.compiler import kernel
from elevator_engine.kernels.assignment import end_of_car, match
from elevator_engine.kernels.basics import cars_of
from elevator_engine.kernels.strategies.allocation import allocate_calls
from elevator_engine.kernels.strategies.collective import follow_routes, nearest_halt
from elevator_engine.kernels.strategies.destination import bind_arrivals
from elevator_engine.kernels.strategies.etd import etd_cost
from elevator_engine.kernels.strategies.rsr import rsr_cost
from elevator_engine.kernels.strategies.sweep import rank_look, rank_scan, run_to_the_end
from elevator_engine.kernels.survey import list_pairs
from elevator_engine.state.codes import AT_STOP, NONE, Dispatcher, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Pair


@kernel
def choose(state: State, group: Group, dispatcher: int) -> None:
    """Put a built-in strategy's answers in the `choice` of the group's asked cars."""
    if dispatcher <= Dispatcher.RANKING_CALLER:
        return
    if dispatcher == Dispatcher.CONVENTIONAL or dispatcher == Dispatcher.ROUTE_ETD:
        allocate_calls(state, group, dispatcher)
        follow_routes(state, group)
        return
    if dispatcher == Dispatcher.DESTINATION and not group.destination_calls:
        group.destination_calls = True
        bind_arrivals(state, group)
    list_pairs(state, group)
    rank_pairs(state, group, dispatcher)
    match(state)
    if dispatcher == Dispatcher.SCAN:
        run_to_the_end(state, group)
    else:
        stop_parking_for_calls(state, group)


@kernel
def rank_pairs(state: State, group: Group, dispatcher: int) -> None:
    first = 0
    while first < state.counts.pairs:
        end = end_of_car(state, first)
        _rank_stops(state, group, dispatcher, state.pairs[first:end])
        first = end


@kernel
def _rank_stops(state: State, group: Group, dispatcher: int, pairs: list[Pair]) -> None:
    car = state.cars[pairs[0].car]
    for pair in pairs:
        position = state.stops[pair.stop].position
        if not (pair.duty or _is_on_the_way(car, position)):
            pair.cost = math.inf
        elif dispatcher == Dispatcher.ETD:
            pair.cost = etd_cost(state, group, car, pair.stop)
        elif dispatcher == Dispatcher.RSR:
            pair.cost = rsr_cost(state, group, car, pair.stop)
        else:
            pair.cost = abs(position - car.position)
    if dispatcher == Dispatcher.SCAN:
        rank_scan(state, car, pairs)
    elif dispatcher == Dispatcher.LOOK or dispatcher == Dispatcher.DESTINATION:
        rank_look(state, car, pairs)


@kernel
def _is_on_the_way(car: Car, position: float) -> bool:
    """A loaded car fetches only those between itself and a drop-off, so its riders get there."""
    low, high = min(car.lowest_button, car.position), max(car.highest_button, car.position)
    return car.buttons == 0 or low - AT_STOP <= position <= high + AT_STOP


@kernel
def stop_parking_for_calls(state: State, group: Group) -> None:
    """Under collective rules a car cannot turn in flight, so one that is parking halts early."""
    if not group.collective or not _any_call_unmatched(state, group):
        return
    for car in cars_of(state, group):
        if car.asked and car.choice == NONE and car.phase == ElevatorPhase.REPOSITIONING:
            car.choice = nearest_halt(state, group, car)


@kernel
def _any_call_unmatched(state: State, group: Group) -> bool:
    for stop in state.open_calls[: state.counts.open_calls]:
        matched = False
        for car in cars_of(state, group):
            matched |= car.choice == stop
        if not matched:
            return True
    return False
