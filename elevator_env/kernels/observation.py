"""Writes a group's observation and action mask."""

from elevator_engine.compiler import Flags, Singles, inline, kernel
from elevator_engine.kernels.basics import cars_of, hall_at, in_service, is_moving, stops_of
from elevator_engine.kernels.calls import RECENT_SECONDS, longest_wait, summed_wait
from elevator_engine.kernels.rules import is_assignable, may_be_given, reach
from elevator_engine.state.codes import DOWN, NONE, UP
from elevator_engine.state.memory import State, rows_in
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.features import describe
from elevator_env.kernels.rows import (
    CAR_ROW,
    CONTEXT_ROW,
    FEATURE_ROW,
    KILOGRAMS,
    METRES,
    METRES_PER_SECOND,
    MINUTE,
    PEOPLE,
    PHASES,
    STOP_ROW,
    CarRow,
    Shape,
    StopRow,
)
from elevator_env.kernels.seen import seen_bound, seen_waiting, seen_weight


@inline
def observe(
    state: State, group: Group, deciding: int, shape: Shape, values: Singles, mask: Flags
) -> None:
    """`deciding` is the slot of the car that the decision view asks, or NONE."""
    for index in range(len(values)):
        values[index] = 0.0
    for index in range(len(mask)):
        mask[index] = False
    _write_stops(state, group, rows_in(values, 0, STOP_ROW))
    car_rows = rows_in(values, shape.cars_at, CAR_ROW)
    for index, car in enumerate(cars_of(state, group)):
        asked = car.slot == deciding if shape.decision_view else car.asked
        _write_car(car, asked, car_rows[index])
        if car.buttons:
            _write_bound(state, group, car, values[shape.bound_at + index * shape.stops :])
        if not shape.decision_view:
            _write_mask(state, group, car, mask[index * (shape.stops + 1) :])
        elif asked:
            _write_mask(state, group, car, mask)
        if shape.features and (asked if shape.decision_view else in_service(car)):
            _write_features(state, group, car, shape, values, 0 if shape.decision_view else index)
    if not shape.decision_view:
        for index in range(shape.cars):
            mask[index * (shape.stops + 1) + shape.stops] = True
    elif deciding == NONE:
        # Libraries read a mask without any legal action as one that allows all.
        mask[0] = True


@inline
def _write_stops(state: State, group: Group, rows: list[StopRow]) -> None:
    landings = state.landings[group.slot]
    # With one group and no button pressed by hand, a stop where nobody waits has no call.
    only_riders = len(state.groups) == 1 and group.calls == state.counts.waiting
    for index, stop in enumerate(stops_of(state, group)):
        row, place = rows[index], state.stops[stop]
        row.present, row.lobby = not place.disabled, stop == group.lobby
        row.position = place.position * (1.0 / METRES)
        row.recent_arrivals = landings[stop].recent * (MINUTE / RECENT_SECONDS / PEOPLE)
        if place.waiting or not only_riders:
            _write_demand(state, group, stop, row)


@inline
def _write_demand(state: State, group: Group, stop: int, row: StopRow) -> None:
    up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
    minutes = state.clock.dt * (1.0 / MINUTE)
    row.waiting_up = seen_waiting(group, up) * (1.0 / PEOPLE)
    row.waiting_down = seen_waiting(group, down) * (1.0 / PEOPLE)
    row.waiting_weight = (seen_weight(group, up) + seen_weight(group, down)) * (1.0 / KILOGRAMS)
    longest = max(longest_wait(state, group, up), longest_wait(state, group, down))
    summed = summed_wait(state, group, up) + summed_wait(state, group, down)
    row.longest_wait, row.summed_wait = longest * minutes, summed * minutes * (1.0 / PEOPLE)


@inline
def _write_car(car: Car, asked: bool, row: CarRow) -> None:
    row.in_service, row.asked, row.has_target = in_service(car), asked, is_moving(car)
    row.position = car.position * (1.0 / METRES)
    row.target = (car.goal if is_moving(car) else car.position) * (1.0 / METRES)
    row.velocity = car.velocity * (1.0 / METRES_PER_SECOND)
    row.phase, row.load = car.phase * (1.0 / PHASES), car.load / car.weight_capacity
    row.going_up, row.going_down = car.going_up, car.going_down


@inline
def _write_bound(state: State, group: Group, car: Car, values: Singles) -> None:
    links = state.links[car.slot]
    for index, stop in enumerate(stops_of(state, group)):
        if links[stop].pressed:
            values[index] = seen_bound(group, links[stop]) * (1.0 / PEOPLE)


@inline
def _write_mask(state: State, group: Group, car: Car, mask: Flags) -> None:
    if is_assignable(state, car):
        low, high = reach(state, car)
        for index, stop in enumerate(stops_of(state, group)):
            mask[index] = may_be_given(state, car, stop, low, high)


@kernel
def _write_features(
    state: State, group: Group, car: Car, shape: Shape, values: Singles, place: int
) -> None:
    rows = rows_in(values, shape.features_at, FEATURE_ROW)[place * shape.stops :]
    describe(state, group, car, rows, rows_in(values, shape.context_at, CONTEXT_ROW)[place])
