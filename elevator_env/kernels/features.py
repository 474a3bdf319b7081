"""One car's view of each stop and of its group, in relative and physical terms.

Nothing depends on how many stops or cars there are, so one scorer fits every building.
"""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import (
    cars_of,
    hall_at,
    in_service,
    is_moving,
    is_open,
    is_standing,
    lamp,
    stops_of,
    ticks_in,
)
from elevator_engine.kernels.boarding import NOMINAL_WEIGHT, can_answer, lamps_at, load_at
from elevator_engine.kernels.calls import RECENT_SECONDS, has_call, longest_wait
from elevator_engine.kernels.physics import door_cycle_seconds, flight_seconds
from elevator_engine.kernels.rules import is_assignable, may_be_given, reach
from elevator_engine.state.codes import AT_STOP, DOWN, NONE, UP, ElevatorPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.advice import describe_advice
from elevator_env.kernels.outlook import (
    FAR_OFF,
    hop_seconds,
    oldest_call,
    onward_trip,
    pace_of,
    project,
)
from elevator_env.kernels.rows import MINUTE, ContextRow, FeatureRow
from elevator_env.kernels.scales import soft, squashed, timed
from elevator_env.kernels.seen import seen_aboard, seen_bound, seen_waiting

OVERDUE_SECONDS = 180.0
PRIOR_ARRIVALS = 20.0
"""How many recent arrivals the whole history counts for, in a stop's share."""
PARKING_NEIGHBOURS = 24


@kernel
def describe(
    state: State, group: Group, car: Car, rows: list[FeatureRow], context: ContextRow
) -> None:
    """Fill zeroed rows, one for each of the group's stops from the bottom up, and the context."""
    if group.stops == 0:
        return
    _describe_fleet(state, group, car, rows, context)
    _describe_stops(state, group, car, rows, context)
    _describe_calls(state, group, car, rows, context)
    _count_along_the_way(state, group, car, rows)
    if car.buttons == 0:
        _describe_parking(state, group, car, rows)
    for row in rows[: group.stops]:
        row.rival_up, row.rival_down = timed(row.rival_up), timed(row.rival_down)
        row.rival_free, row.flight = timed(row.rival_free), timed(row.flight)
    _describe_car(state, group, car, context)
    if group.advised:
        describe_advice(state, group, car, rows, context)


@kernel
def _describe_fleet(
    state: State, group: Group, car: Car, rows: list[FeatureRow], context: ContextRow
) -> None:
    for row in rows[: group.stops]:
        row.rival_up = row.rival_down = row.rival_free = FAR_OFF
    working, idle, at_lobby, aboard, ride, busy = 0, 0, 0, 0.0, 0.0, 0.0
    for other in cars_of(state, group):
        rival = other.slot != car.slot and in_service(other)
        seconds, _, riding = project(state, group, other, rows, rival)
        aboard += seen_aboard(group, other)
        ride += riding
        busy += seconds
        working += in_service(other)
        if other.slot == car.slot:
            context.busy_for = timed(seconds)
        elif rival:
            stop = other.target if is_moving(other) else other.stop
            idle += other.buttons == 0 and other.phase <= ElevatorPhase.REPOSITIONING
            at_lobby += stop == group.lobby
            if stop != NONE and state.landings[group.slot][stop].index != NONE:
                rows[state.landings[group.slot][stop].index].rivals_heading += 0.5
    each = 1.0 / max(working, 1)
    context.fleet, context.idle_rivals, context.lobby_rivals = each, idle * each, at_lobby * each
    context.riding, context.fleet_busy = soft(aboard * each * 0.5), timed(busy * each)
    context.ride_ahead = timed(ride * each * 0.25)


@kernel
def _describe_stops(
    state: State, group: Group, car: Car, rows: list[FeatureRow], context: ContextRow
) -> None:
    floors, landings = stops_of(state, group), state.landings[group.slot]
    bottom = state.stops[floors[0]].position
    span = max(state.stops[floors[group.stops - 1]].position - bottom, AT_STOP)
    assignable, pace = is_assignable(state, car), pace_of(car)
    low, high = reach(state, car)
    default = car.target if is_moving(car) else car.drop_off if car.buttons else car.stop
    ever = float(group.stops)
    for stop in floors:
        ever += landings[stop].arrivals
    prior, whole = PRIOR_ARRIVALS / ever, 1.0 / (group.recent + PRIOR_ARRIVALS)
    per_metre, response = 1.0 / span, 0.0
    for index, stop in enumerate(floors):
        row, link, position = rows[index], state.links[car.slot][stop], state.stops[stop].position
        offset = position - car.position
        row.legal = assignable and may_be_given(state, car, stop, low, high)
        row.flight = flight_seconds(car, position) if car.velocity else hop_seconds(offset, pace)
        row.here, row.target, row.default = stop == car.stop, stop == car.target, stop == default
        row.ahead = 0.0 if stop == car.stop else math.copysign(1.0, offset) * car.heading
        if link.pressed:
            row.drop_off, row.own_riders = 1.0, soft(seen_bound(group, link) * 0.5)
        row.lobby, row.height = stop == group.lobby, (position - bottom) * per_metre
        row.arrival_share = (landings[stop].recent + (landings[stop].arrivals + 1) * prior) * whole
        response += row.arrival_share * min(float(row.rival_free), _own_time(row, car, context))
    context.height, context.response = (car.position - bottom) * per_metre, timed(response)
    context.crossing, context.stops = timed(span * pace[0]), soft(group.stops * 0.1)
    context.from_lobby = rows[landings[group.lobby].index].arrival_share
    context.to_lobby = group.recent_to_lobby * whole


@inline
def _own_time(row: FeatureRow, car: Car, context: ContextRow) -> float:
    """Roughly when the car itself could be at the row's stop."""
    if row.legal or is_standing(car):
        return float(row.flight)
    return row.flight + 5.0 * context.busy_for * (context.busy_for + 2.0)


@kernel
def _describe_calls(
    state: State, group: Group, car: Car, rows: list[FeatureRow], context: ContextRow
) -> None:
    waiting, wait_ahead, open_calls, longest = 0.0, 0.0, 0, 0
    for index, stop in enumerate(stops_of(state, group)):
        row, called = rows[index], False
        offset = state.stops[stop].position - car.position
        rising = offset > 0.0 if stop != car.stop else car.heading >= 0
        for direction in range(2):
            hall = hall_at(state, group.slot, stop, direction)
            if not has_call(group, hall):
                continue
            called, people = True, seen_waiting(group, hall)
            if (direction == UP) == rising:
                row.waiting_with = soft(people * 0.5)
            else:
                row.waiting_against = soft(people * 0.5)
            rival = float(row.rival_up if direction == UP else row.rival_down)
            waiting += people
            wait_ahead += people * min(rival, _own_time(row, car, context))
            longest = max(longest, longest_wait(state, group, hall))
        if called:
            _describe_pickup(state, group, car, stop, rising, row)
            open_calls += row.unclaimed > 0.0
            if stop == car.target:
                context.fetching, context.fetch_wait = row.unclaimed, row.pickup_wait
                context.fetch_lead = row.lead
    each = float(context.fleet)
    context.waiting, context.wait_ahead = soft(waiting * each), timed(wait_ahead * each * 0.5)
    context.open_calls = soft(open_calls * each)
    context.longest_wait = timed(longest * state.clock.dt * 0.5)


@kernel
def _describe_pickup(
    state: State, group: Group, car: Car, stop: int, rising: bool, row: FeatureRow
) -> None:
    """The call that the car would answer at `stop`: its oldest that no other car is taking."""
    up = state.links[car.slot][stop].served and can_answer(state, car, stop, UP, NONE)
    down = state.links[car.slot][stop].served and can_answer(state, car, stop, DOWN, NONE)
    if not (up or down):
        return
    left_up = _unclaimed(state, group, car, stop, UP) if up else 0.0
    left_down = _unclaimed(state, group, car, stop, DOWN) if down else 0.0
    if left_up + left_down > 0.0:
        up, down = left_up > 0.0, left_down > 0.0
    direction = oldest_call(state, group, stop, up, down)
    hall = hall_at(state, group.slot, stop, direction)
    seconds = longest_wait(state, group, hall) * state.clock.dt
    rival = float(row.rival_up if direction == UP else row.rival_down)
    row.pickup, row.pickup_wait = 1.0, timed(seconds * 0.5)
    row.reverses = (direction == UP) != rising
    row.lead, row.pickup_flight = squashed((rival - row.flight) * 0.1), timed(row.flight)
    if left_up + left_down > 0.0:
        row.unclaimed, row.unclaimed_riders = 1.0, soft((left_up + left_down) * 0.5)
        row.soonest = row.flight < rival or (row.flight == rival and _first_here(state, group, car))
        row.overdue = max(seconds - OVERDUE_SECONDS, 0.0) / MINUTE
    if not state.links[car.slot][stop].pressed:
        row.riders_delayed = soft(seen_aboard(group, car) * 0.5)
    distance, added, shared = onward_trip(state, group, car, stop, direction)
    row.new_stops, row.shared_stops = soft(added * 0.5), soft(shared * 0.5)
    row.onward_trip = timed(distance / car.speed_limit)
    row.onward_calls = soft(_calls_on_from(state, group, stop, direction, distance) * 0.5)


@kernel
def _unclaimed(state: State, group: Group, car: Car, stop: int, direction: int) -> float:
    """How many wait at a hall beyond what the other cars that are there or coming can take."""
    people = seen_waiting(group, hall_at(state, group.slot, stop, direction))
    for other in cars_of(state, group):
        if other.slot == car.slot or not in_service(other):
            continue
        if is_open(other):
            coming = other.stop == stop and lamp(other, direction)
        else:
            coming = other.target == stop and lamps_at(state, other, stop)[direction]
        if coming and can_answer(state, other, stop, direction, NONE):
            room = (other.weight_capacity - load_at(state, other, stop)) // NOMINAL_WEIGHT
            people -= max(room, 1.0)
    return max(people, 0.0)


@kernel
def _first_here(state: State, group: Group, car: Car) -> bool:
    """Breaks the tie between cars that stand together, which would otherwise choose alike."""
    for other in cars_of(state, group):
        if other.position == car.position and is_standing(other) and in_service(other):
            return other.slot == car.slot
    return True


@kernel
def _calls_on_from(state: State, group: Group, start: int, direction: int, distance: float) -> int:
    step, count = 1 if direction == UP else -1, 0
    index = state.landings[group.slot][start].index + step
    while 0 <= index < group.stops:
        stop = state.floors[group.slot][index]
        if abs(state.stops[stop].position - state.stops[start].position) > distance:
            break
        count += has_call(group, hall_at(state, group.slot, stop, direction))
        index += step
    return count


@kernel
def _count_along_the_way(state: State, group: Group, car: Car, rows: list[FeatureRow]) -> None:
    """The unclaimed calls that a trip to each stop would pass, and those it would leave beyond."""
    floors, above = stops_of(state, group), 0
    for stop in floors:
        above += state.stops[stop].position <= car.position
    _count_outwards(rows, above, group.stops, 1)
    _count_outwards(rows, above - 1, -1, -1)


@kernel
def _count_outwards(rows: list[FeatureRow], first: int, end: int, step: int) -> None:
    passed = 0.0
    for index in range(first, end, step):
        rows[index].calls_passed = passed
        passed += 0.5 * rows[index].unclaimed
    beyond = wait = 0.0
    for index in range(end - step, first - step, -step):
        row = rows[index]
        row.calls_beyond, row.wait_beyond = beyond, wait
        beyond += 0.5 * row.unclaimed
        wait = max(wait, float(row.unclaimed * row.pickup_wait))


@kernel
def _describe_parking(state: State, group: Group, car: Car, rows: list[FeatureRow]) -> None:
    """The seconds by which waiting at each stop would shorten the next rider's expected wait."""
    floors, pace, best = stops_of(state, group), pace_of(car), 0.0
    for index, stop in enumerate(floors):
        if not rows[index].legal:
            continue
        gain, position = 0.0, state.stops[stop].position
        first, end = index - PARKING_NEIGHBOURS, index + PARKING_NEIGHBOURS + 1
        for near in range(max(first, 0), min(end, group.stops + 0)):
            cruise = abs(state.stops[floors[near]].position - position) * pace[0]
            saved = min(float(rows[near].rival_free), MINUTE) - cruise - min(2.0 * cruise, pace[1])
            gain += rows[near].arrival_share * max(saved, 0.0)
        rows[index].parking_gain = gain
        best = max(best, gain)
    for row in rows[: group.stops]:
        if row.legal:
            row.parking_regret = soft(max(best - row.parking_gain, 0.0) * 0.5)
            row.parking_gain = soft(row.parking_gain * 0.25)


@kernel
def _describe_car(state: State, group: Group, car: Car, context: ContextRow) -> None:
    clock, doors = state.clock, door_cycle_seconds(state, car)
    context.load, context.riders = car.load / car.weight_capacity, soft(seen_aboard(group, car) / 2)
    context.drop_offs = soft(car.buttons * 0.5)
    context.moving, context.parking = is_moving(car), car.phase == ElevatorPhase.REPOSITIONING
    window = min(clock.tick, ticks_in(state, RECENT_SECONDS)) * clock.dt
    context.arrival_rate = soft(group.recent * context.fleet * 20.0 / max(window, MINUTE))
    context.door_cycle, context.transfer = timed(doors), soft(car.transfer_ticks * clock.dt)
    context.capacity = soft(car.weight_capacity * 0.001)
    context.free_rules = not group.collective
