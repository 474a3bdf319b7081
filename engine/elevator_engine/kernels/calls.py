"""Hall calls, car calls and the record of recent arrivals."""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import emit, hall_at, note_change, ticks_in
from elevator_engine.state.codes import AT_STOP, NEVER, NONE, EventKind, TrafficMode
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group, Hall

RECENT_SECONDS = 300.0


@inline
def has_call(group: Group, hall: Hall) -> bool:
    """Whether the group's controller sees demand here."""
    if group.buttons_only:
        return hall.acknowledged
    return hall.riders.count > 0 or (hall.summoned and hall.acknowledged)


@kernel
def summed_wait(state: State, group: Group, hall: Hall) -> int:
    """Ticks waited in all, as the controller sees it: a lit button counts as one rider."""
    if group.buttons_only or hall.riders.count == 0:
        return state.clock.tick - hall.lit_at if hall.acknowledged else 0
    return hall.riders.count * state.clock.tick - hall.since


@kernel
def longest_wait(state: State, group: Group, hall: Hall) -> int:
    """Ticks that the oldest rider has waited, as the controller sees it."""
    if group.buttons_only or hall.riders.count == 0:
        return summed_wait(state, group, hall)
    return state.clock.tick - state.riders[hall.riders.first].since


@kernel
def set_deadline(state: State, hall: Hall, tick: int) -> None:
    hall.deadline = min(hall.deadline, tick)
    state.clock.next_deadline = min(state.clock.next_deadline, tick)


@kernel
def acknowledge(state: State, group: Group, stop: int, direction: int) -> None:
    hall_at(state, group.slot, stop, direction).acknowledged = True
    state.clock.revision += 1
    note_change(group)
    emit(state, EventKind.HALL_CALL_ACKNOWLEDGED, state.stops[stop].id, direction, 0)


@kernel
def press_hall_button(state: State, group: Group, stop: int, direction: int) -> None:
    hall = hall_at(state, group.slot, stop, direction)
    if hall.lit:
        return
    hall.lit, hall.lit_at = True, state.clock.tick
    emit(state, EventKind.HALL_BUTTON_PRESSED, state.stops[stop].id, direction, 0)
    if group.buttons_only:
        record_arrival(state, group, stop, NONE)
    if group.ack_latency_ticks:
        set_deadline(state, hall, hall.lit_at + group.ack_latency_ticks)
    else:
        acknowledge(state, group, stop, direction)


@kernel
def clear_hall_call(state: State, group: Group, stop: int, direction: int, car_id: int) -> None:
    """Put the button out. `car_id` is 0 if no car answered it."""
    hall = hall_at(state, group.slot, stop, direction)
    if hall.lit:
        if hall.summoned:
            group.calls -= 1
        hall.lit = hall.acknowledged = hall.summoned = False
        state.clock.revision += 1
        emit(state, EventKind.HALL_CALL_CLEARED, state.stops[stop].id, direction, car_id)


@kernel
def read_car_buttons(state: State, car: Car) -> None:
    """Find the car's highest, lowest and next drop-off."""
    car.highest_button, car.lowest_button, car.drop_off = -math.inf, math.inf, NONE
    if car.buttons == 0:
        return
    keeps_heading = state.groups[car.group].collective
    best = (True, math.inf)
    for stop in state.shaft[: state.counts.stops]:
        if state.links[car.slot][stop].pressed:
            position = state.stops[stop].position
            car.highest_button, car.lowest_button = position, min(car.lowest_button, position)
            offset = position - car.position
            order = (keeps_heading and offset * car.heading < -AT_STOP, abs(offset))
            if order < best:
                best, car.drop_off = order, stop


@kernel
def press_car_button(state: State, car: Car, stop: int, rider_id: int) -> None:
    link = state.links[car.slot][stop]
    if not link.pressed:
        link.pressed = True
        car.buttons += 1
        state.clock.revision += 1
        read_car_buttons(state, car)
        emit(state, EventKind.CAR_BUTTON_PRESSED, car.id, state.stops[stop].id, rider_id)


@kernel
def clear_car_button(state: State, car: Car, stop: int) -> None:
    """Put the button out, unless someone aboard still needs it."""
    link = state.links[car.slot][stop]
    if link.pressed and link.riders == 0:
        link.pressed = False
        car.buttons -= 1
        state.clock.revision += 1
        read_car_buttons(state, car)


@kernel
def record_arrival(state: State, group: Group, origin: int, destination: int) -> None:
    clock, counts = state.clock, state.counts
    row = state.recent[counts.recent]
    counts.recent += 1
    clock.revision += 1
    row.tick, row.group, row.origin, row.destination = clock.tick, group.slot, origin, destination
    row.to_lobby = destination == group.lobby
    landing = state.landings[group.slot][origin]
    landing.recent += 1
    landing.arrivals += 1
    group.recent += 1
    group.recent_to_lobby += row.to_lobby
    clock.next_expiry = min(clock.next_expiry, clock.tick + ticks_in(state, RECENT_SECONDS))


@kernel
def forget_old_arrivals(state: State) -> None:
    clock, counts = state.clock, state.counts
    window = ticks_in(state, RECENT_SECONDS)
    clock.next_expiry = NEVER
    for row in state.recent[counts.recent_expired : counts.recent]:
        if row.tick + window > clock.tick:
            clock.next_expiry = row.tick + window
            return
        group = state.groups[row.group]
        state.landings[row.group][row.origin].recent -= 1
        group.recent -= 1
        group.recent_to_lobby -= row.to_lobby
        counts.recent_expired += 1
        clock.revision += 1


@kernel
def traffic_mode(state: State, group: Group) -> int:
    """Idle below two arrivals a minute; a peak if 60% start or end at the lobby."""
    minutes = min(state.clock.tick * state.clock.dt, RECENT_SECONDS) / 60.0
    if group.recent < 2.0 * max(minutes, 1.0) or group.lobby == NONE:
        return TrafficMode.IDLE.value
    if state.landings[group.slot][group.lobby].recent >= 0.6 * group.recent:
        return TrafficMode.UP_PEAK.value
    if group.recent_to_lobby >= 0.6 * group.recent:
        return TrafficMode.DOWN_PEAK.value
    return TrafficMode.INTERFLOOR.value
