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
def observe_decision(
    state: State, group: Group, deciding: int, shape: Shape, values: Singles, mask: Flags
) -> None:
    """`deciding` is the slot of the car that is asked, or NONE."""
    clear(values)
    clear(mask)
    write_manifest(state, group, shape, values)
    write_cars(state, group, deciding, shape, values)
    if deciding != NONE:
        write_mask(state, group, state.cars[deciding], mask)
    else:
        # Libraries read a mask without any legal action as one that allows all.
        mask[0] = True


@inline
def clear(values: Singles | Flags) -> None:
    for index in range(len(values)):
        values[index] = 0


@kernel
def write_manifest(state: State, group: Group, shape: Shape, values: Singles) -> None:
    """The stops' rows and the riders bound for each, over zeros."""
    rows, landings = rows_in(values, 0, STOP_ROW), state.landings[group.slot]
    for index, stop in enumerate(stops_of(state, group)):
        row, place = rows[index], state.stops[stop]
        up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
        row.present, row.lobby = not place.disabled, stop == group.lobby
        row.position = place.position * (1.0 / METRES)
        row.recent_arrivals = landings[stop].recent * (MINUTE / RECENT_SECONDS / PEOPLE)
        row.waiting_up = seen_waiting(group, up) * (1.0 / PEOPLE)
        row.waiting_down = seen_waiting(group, down) * (1.0 / PEOPLE)
        row.waiting_weight = (seen_weight(group, up) + seen_weight(group, down)) * (1.0 / KILOGRAMS)
        _, longest, summed = waits_at(state, group, stop)
        write_waits(state, float(longest), float(summed), row)
    for index, car in enumerate(cars_of(state, group)):
        bound, links = values[shape.bound_at + index * shape.stops :], state.links[car.slot]
        for place_index, stop in enumerate(stops_of(state, group)):
            bound[place_index] = seen_bound(group, links[stop]) * (1.0 / PEOPLE)


@inline
def waits_at(state: State, group: Group, stop: int) -> tuple[float, int, int]:
    """How many are seen to wait, and their longest and summed wait in ticks."""
    up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
    return (
        seen_waiting(group, up) + seen_waiting(group, down),
        max(longest_wait(state, group, up), longest_wait(state, group, down)),
        summed_wait(state, group, up) + summed_wait(state, group, down),
    )


@inline
def write_waits(state: State, longest: float, summed: float, row: StopRow) -> None:
    minutes = state.clock.dt * (1.0 / MINUTE)
    row.longest_wait, row.summed_wait = longest * minutes, summed * minutes * (1.0 / PEOPLE)


@inline
def write_cars(state: State, group: Group, deciding: int, shape: Shape, values: Singles) -> None:
    """The cars' rows and their features, over zeros."""
    rows = rows_in(values, shape.cars_at, CAR_ROW)
    for index, car in enumerate(cars_of(state, group)):
        asked = car.slot == deciding if shape.decision_view else car.asked
        _write_car(car, asked, rows[index])
        if shape.features and (asked if shape.decision_view else in_service(car)):
            _write_features(state, group, car, shape, values, 0 if shape.decision_view else index)


@inline
def _write_car(car: Car, asked: bool, row: CarRow) -> None:
    row.in_service, row.asked, row.has_target = in_service(car), asked, is_moving(car)
    row.position = car.position * (1.0 / METRES)
    row.target = (car.goal if is_moving(car) else car.position) * (1.0 / METRES)
    row.velocity = car.velocity * (1.0 / METRES_PER_SECOND)
    row.phase, row.load = car.phase * (1.0 / PHASES), car.load / car.weight_capacity
    row.going_up, row.going_down = car.going_up, car.going_down


@kernel
def write_mask(state: State, group: Group, car: Car, mask: Flags) -> None:
    if not is_assignable(state, car):
        clear(mask[: group.stops])
        return
    low, high = reach(state, car)
    for index, stop in enumerate(stops_of(state, group)):
        mask[index] = may_be_given(state, car, stop, low, high)


@kernel
def _write_features(
    state: State, group: Group, car: Car, shape: Shape, values: Singles, place: int
) -> None:
    rows = rows_in(values, shape.features_at, FEATURE_ROW)[place * shape.stops :]
    describe(state, group, car, rows, rows_in(values, shape.context_at, CONTEXT_ROW)[place])
