"""A rider's moves from place to place. Each keeps the manifest's sums right."""

import math

from elevator_engine.compiler import kernel
from elevator_engine.ids import KIND_SHIFT, SLOT_BITS, Kind
from elevator_engine.kernels.basics import (
    append,
    cars_of,
    direction_of,
    emit,
    emit_measured,
    hall_at,
    in_service,
    note_change,
    unlink,
)
from elevator_engine.kernels.boarding import could_carry
from elevator_engine.kernels.calls import (
    clear_car_button,
    clear_hall_call,
    press_car_button,
    press_hall_button,
    record_arrival,
    set_deadline,
)
from elevator_engine.kernels.tags import Milestone, count_under_tags
from elevator_engine.state.codes import NEVER, NONE, EventKind, RiderPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Leg, Rider

_RIDER_KIND = Kind.RIDER << KIND_SHIFT


@kernel
def create_rider(state: State, origin: int, destination: int, weight: float) -> Rider:
    """A new rider, who is nowhere until `start_leg`."""
    counts = state.counts
    slot = counts.free_rider
    if slot == NONE:
        slot = counts.riders
        counts.riders += 1
    else:
        counts.free_rider = state.riders[slot].next
    rider = state.riders[slot]
    rider.id = _RIDER_KIND | counts.rider_serial << SLOT_BITS | slot
    counts.rider_serial += 1
    rider.slot, rider.stop, rider.weight, rider.max_crowding = slot, origin, weight, math.inf
    rider.car = rider.assigned_car = rider.patience = rider.abandon_after = NONE
    rider.transfer_ticks, rider.tags = 0, state.stops[origin].tags
    rider.has_access_list = rider.abandons_on_full = rider.disabled = False
    start_journey(state, rider, destination)
    state.tally.spawned += 1
    count_under_tags(state, rider, Milestone.SPAWNED, 0)
    origin_id, destination_id = state.stops[origin].id, state.stops[destination].id
    emit(state, EventKind.RIDER_SPAWNED, rider.id, origin_id, destination_id)
    return rider


@kernel
def start_journey(state: State, rider: Rider, destination: int) -> None:
    rider.origin, rider.destination = rider.stop, destination
    rider.started = rider.since = state.clock.tick
    rider.waited, rider.finished, rider.gave_up = 0, NEVER, False
    state.counts.travelling += 1


@kernel
def start_leg(state: State, rider: Rider, leg: Leg) -> None:
    """Set the rider walking, or waiting, from `rider.stop`."""
    rider.since = state.clock.tick
    take_leg(state, rider, leg)


@kernel
def take_leg(state: State, rider: Rider, leg: Leg) -> None:
    """The same, for a wait that began at `rider.since`."""
    rider.leg_to, rider.line, rider.next_leg = leg.to, leg.line, leg.next
    rider.group = leg.group if leg.line == NONE else state.lines[leg.line].group
    rider.car = NONE
    rider.barred = rider.stranded = False
    if rider.group == NONE:
        rider.phase = RiderPhase.WALKING
        append(state, state.counts.in_transit, rider)
        return
    join_queue(state, rider)
    group = state.groups[rider.group]
    if not group.buttons_only:
        record_arrival(state, group, rider.stop, rider.leg_to)
    if rider.has_access_list or not is_servable(state, rider):
        state.clock.in_doubt = rider.slot


@kernel
def is_servable(state: State, rider: Rider) -> bool:
    """Whether some car in service could take the rider on this leg."""
    for car in cars_of(state, state.groups[rider.group]):
        if in_service(car) and could_carry(state, car, rider):
            return True
    return False


@kernel
def patience_deadline(rider: Rider) -> int:
    deadline = NEVER
    if rider.patience != NONE:
        deadline = rider.since + rider.patience
    if rider.abandon_after != NONE:
        deadline = min(deadline, rider.since + rider.abandon_after)
    return deadline


@kernel
def join_queue(state: State, rider: Rider) -> None:
    group, stop = state.groups[rider.group], state.stops[rider.stop]
    rider.phase = RiderPhase.WAITING
    rider.direction = direction_of(state.stops[rider.leg_to].position - stop.position)
    rider.deadline = patience_deadline(rider)
    hall = hall_at(state, group.slot, rider.stop, rider.direction)
    hall.lightest = min(hall.lightest, rider.weight) if hall.riders.count else rider.weight
    append(state, hall.riders, rider)
    _count_waiter(state, rider, 1)
    set_deadline(state, hall, rider.deadline)
    press_hall_button(state, group, rider.stop, rider.direction)
    if not group.buttons_only:
        note_change(group)


@kernel
def leave_queue(state: State, rider: Rider, car_id: int) -> None:
    """Take a waiting rider from their hall: into the car with this id, or if it is 0, away."""
    group = state.groups[rider.group]
    hall = hall_at(state, group.slot, rider.stop, rider.direction)
    bind(state, rider, NONE)
    unlink(state, hall.riders, rider)
    _count_waiter(state, rider, -1)
    rider.waited += state.clock.tick - rider.since
    nobody_left = hall.riders.count == 0 and not hall.summoned
    if car_id or nobody_left:
        clear_hall_call(state, group, rider.stop, rider.direction, car_id)
    if not car_id and (nobody_left or not group.buttons_only):
        note_change(group)


@kernel
def _count_waiter(state: State, rider: Rider, sign: int) -> None:
    hall = hall_at(state, rider.group, rider.stop, rider.direction)
    hall.weight = hall.weight + sign * rider.weight if hall.riders.count else 0.0
    hall.since += sign * rider.since
    state.groups[rider.group].calls += sign
    state.stops[rider.stop].waiting += sign
    state.counts.waiting += sign
    state.counts.waiting_since += sign * rider.since
    state.clock.revision += 1


@kernel
def bind(state: State, rider: Rider, car: int) -> None:
    """Tie a waiting rider to one car, or with NONE let them board any."""
    _count_booking(state, rider, -1)
    rider.assigned_car = car
    state.clock.revision += 1
    _count_booking(state, rider, 1)


@kernel
def _count_booking(state: State, rider: Rider, sign: int) -> None:
    if rider.assigned_car != NONE:
        state.cars[rider.assigned_car].booked_weight += sign * rider.weight
        state.links[rider.assigned_car][rider.stop].booked += sign
        state.links[rider.assigned_car][rider.leg_to].booked += sign


@kernel
def board(state: State, car: Car, rider: Rider) -> None:
    tally, wait = state.tally, state.clock.tick - rider.since
    emit(state, EventKind.RIDER_BOARDED, rider.id, car.id, 0)
    leave_queue(state, rider, car.id)
    rider.phase, rider.stop, rider.since = RiderPhase.BOARDING, NONE, state.clock.tick
    rider.car = car.slot
    state.clock.any_boarding = True
    append(state, car.riders, rider)
    _weigh(state, car, rider.weight)
    count_bound(state, car, rider, 1)
    tally.boarded += 1
    tally.wait += wait
    tally.longest_wait = max(tally.longest_wait, wait)
    _sample(state, wait)
    count_under_tags(state, rider, Milestone.BOARDED, wait)


@kernel
def leave_car(state: State, car: Car, rider: Rider) -> None:
    unlink(state, car.riders, rider)
    _weigh(state, car, -rider.weight)
    count_bound(state, car, rider, -1)
    car.refused = False


@kernel
def count_bound(state: State, car: Car, rider: Rider, sign: int) -> None:
    """Add a rider to those bound for their stop (+1) or take them off (-1), with the button."""
    state.links[car.slot][rider.leg_to].riders += sign
    state.landings[car.group][rider.leg_to].bound += sign
    state.clock.revision += 1
    if sign > 0:
        press_car_button(state, car, rider.leg_to, rider.id)
    else:
        clear_car_button(state, car, rider.leg_to)


@kernel
def _weigh(state: State, car: Car, change: float) -> None:
    # An empty car weighs exactly nothing, whatever rounding has built up.
    car.load = max(car.load + change, 0.0) if car.riders.count else 0.0
    kind = EventKind.CAPACITY_CHANGED
    emit_measured(state, kind, car.id, 0, 0, car.load, car.weight_capacity, 0.0)


@kernel
def alight(state: State, car: Car, rider: Rider) -> None:
    emit(state, EventKind.RIDER_EXITED, rider.id, car.id, state.stops[car.stop].id)
    leave_car(state, car, rider)
    rider.phase, rider.stop = RiderPhase.EXITING, car.stop
    append(state, state.counts.in_transit, rider)
    if rider.next_leg == NONE:
        state.tally.ride += state.clock.tick - rider.since
        deliver(state, rider)


@kernel
def deliver(state: State, rider: Rider) -> None:
    rider.finished = state.clock.tick
    state.counts.travelling -= 1
    state.tally.delivered += 1
    state.tally.journey += rider.finished - rider.started
    _sample(state, NONE)
    count_under_tags(state, rider, Milestone.DELIVERED, 0)


@kernel
def abandon(state: State, rider: Rider) -> None:
    """End the journey of a rider who is at `rider.stop` and in no queue."""
    stop = state.stops[rider.stop]
    rider.phase, rider.car = RiderPhase.ABANDONED, NONE
    rider.finished, rider.gave_up = state.clock.tick, True
    append(state, stop.abandoned, rider)
    state.counts.travelling -= 1
    state.tally.abandoned += 1
    count_under_tags(state, rider, Milestone.ABANDONED, 0)
    emit(state, EventKind.RIDER_ABANDONED, rider.id, stop.id, 0)


@kernel
def _sample(state: State, wait: int) -> None:
    sample = state.samples[state.counts.samples]
    state.counts.samples += 1
    sample.tick, sample.wait = state.clock.tick, wait
