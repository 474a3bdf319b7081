"""The per-tick view's observation, made from the last one.

On most ticks only the cars move and the waits grow. So each world keeps its manifest and its mask,
and works them out again only when `clock.revision` or a car's course says that they have changed.
"""

import math

import numpy as np

from elevator_engine.compiler import Bytes, Flags, Singles, inline, kernel, sliced
from elevator_engine.kernels.basics import cars_of, is_moving, is_standing, stops_of
from elevator_engine.kernels.rules import earliest_stop, is_assignable
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State, copy_values, rows_in
from elevator_engine.state.records import Car, Group
from elevator_engine.state.schema import Code, Flag, Float, Int, record
from elevator_env.kernels.observation import (
    clear,
    waits_at,
    write_cars,
    write_manifest,
    write_mask,
    write_waits,
)
from elevator_env.kernels.rows import STOP_ROW, Shape


@record
class Queue:
    """The waits at one stop, in ticks, as straight lines through tick 0."""

    anyone: Float
    people: Float
    longest: Float
    summed: Float


@record
class Course:
    """A car's mask holds while these do, and its earliest stop lies between the two stops."""

    stop_below: Float
    stop_above: Float
    target: Int
    phase: Code
    heading: Code
    roaming: Flag  # empty and free to go to any stop ahead, so its target makes no difference


QUEUE, COURSE, SINGLE, FLAG = map(np.dtype, (Queue, Course, np.float32, np.bool_))
_QUEUE_BYTES, _COURSE_BYTES = QUEUE.itemsize, COURSE.itemsize


def memo_bytes(stops: int, cars: int, manifest: int) -> int:
    """A memo holds the queues, the courses, the manifest's values and the mask, in that order."""
    size = stops * _QUEUE_BYTES + cars * _COURSE_BYTES + 4 * manifest + cars * (stops + 1)
    return -(-size // 64) * 64


@sliced
def kept_mask(shape: Shape, memo: Bytes) -> Flags:
    start = shape.stops * _QUEUE_BYTES + shape.cars * _COURSE_BYTES + 4 * shape.cars_at
    return rows_in(memo, start, FLAG)[: shape.cars * (shape.stops + 1)]  # type: ignore[no-any-return]


@inline
def observe_tick(
    state: State, group: Group, shape: Shape, stale: bool, memo: Bytes, values: Singles, mask: Flags
) -> None:
    """`stale` says that the memo is from another revision of the state."""
    queues, courses = rows_in(memo, 0, QUEUE), rows_in(memo, shape.stops * _QUEUE_BYTES, COURSE)
    start = shape.stops * _QUEUE_BYTES + shape.cars * _COURSE_BYTES
    manifest = rows_in(memo, start, SINGLE)[: shape.cars_at]
    if stale:
        _remember_manifest(state, group, shape, manifest, queues)
    copy_values(manifest, values)
    clear(values[shape.cars_at :])
    rows, tick = rows_in(values, 0, STOP_ROW), float(state.clock.tick)
    for index in range(group.stops):
        queue = queues[index]
        longest, summed = queue.longest + queue.anyone * tick, queue.summed + queue.people * tick
        write_waits(state, longest, summed, rows[index])
    write_cars(state, group, NONE, shape, values)
    _update_mask(state, group, shape, stale, courses, kept_mask(shape, memo))
    copy_values(kept_mask(shape, memo), mask)


@kernel
def _remember_manifest(
    state: State, group: Group, shape: Shape, manifest: Singles, queues: list[Queue]
) -> None:
    clear(manifest)
    write_manifest(state, group, shape, manifest)
    for index, stop in enumerate(stops_of(state, group)):
        queue, tick = queues[index], state.clock.tick
        people, longest, summed = waits_at(state, group, stop)
        queue.anyone, queue.people = people > 0, people
        queue.longest, queue.summed = longest - queue.anyone * tick, summed - people * tick


@inline
def _update_mask(
    state: State, group: Group, shape: Shape, stale: bool, courses: list[Course], mask: Flags
) -> None:
    width = shape.stops + 1
    if stale:
        clear(mask)
        for index in range(shape.cars):
            mask[index * width + shape.stops] = True
    for index, car in enumerate(cars_of(state, group)):
        course, earliest = courses[index], earliest_stop(car)
        holds = (course.phase == car.phase) & (course.target == car.target)
        holds = (holds | (course.roaming & is_moving(car))) & (course.heading == car.heading)
        holds &= (course.stop_below < earliest) & (earliest < course.stop_above)
        if stale | (not holds):
            _set_course(state, group, car, course)
            write_mask(state, group, car, mask[index * width :])


@kernel
def _set_course(state: State, group: Group, car: Car, course: Course) -> None:
    course.phase, course.target, course.heading = car.phase, car.target, car.heading
    below, above, earliest = -math.inf, math.inf, earliest_stop(car)
    for stop in stops_of(state, group):
        position = state.stops[stop].position
        below = position if position <= earliest else below
        above = min(above, position if position > earliest else math.inf)
    # Whether a loaded car may open where it stands depends on the other cars, so nothing holds.
    course.stop_below = math.inf if is_standing(car) and car.buttons else below
    course.stop_above, course.roaming = above, False
    if car.buttons == 0 and car.target != NONE and group.collective and is_assignable(state, car):
        within_reach = (car.goal - earliest) * car.heading > 0.0
        course.roaming = within_reach and state.links[car.slot][car.target].served
