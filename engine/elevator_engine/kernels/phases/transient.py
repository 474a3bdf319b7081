"""Phase 1: riders finish getting in and out, walk, and run out of patience."""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import hall_at, riders_in, unlink
from elevator_engine.kernels.calls import acknowledge, forget_old_arrivals, set_deadline
from elevator_engine.kernels.riders import abandon, deliver, leave_queue, start_leg
from elevator_engine.state.codes import NEVER, NONE, RiderPhase
from elevator_engine.state.memory import State
from elevator_engine.state.records import Group


@inline
def advance_transient(state: State) -> bool:
    """Returns False if it has to wait for upkeep."""
    clock = state.clock
    if clock.any_boarding:
        _finish_boarding(state)
    if state.counts.in_transit.count and not _finish_legs(state):
        return False
    if clock.tick >= clock.next_deadline:
        _meet_deadlines(state)
    if clock.tick >= clock.next_expiry:
        forget_old_arrivals(state)
    return True


@kernel
def _finish_boarding(state: State) -> None:
    state.clock.any_boarding = False
    for car in state.cars:
        slot = car.riders.last
        for _ in range(car.riders.count):
            rider = state.riders[slot]
            if rider.phase != RiderPhase.BOARDING:
                break
            rider.phase, slot = RiderPhase.RIDING, rider.previous


@kernel
def _finish_legs(state: State) -> bool:
    in_transit = state.counts.in_transit
    while in_transit.count:
        rider = state.riders[in_transit.first]
        unlink(state, in_transit, rider)
        rider.stop, rider.car = rider.leg_to, NONE
        if rider.next_leg != NONE:
            start_leg(state, rider, state.legs[rider.next_leg])
            if state.clock.in_doubt != NONE:
                return False
        else:
            if rider.finished == NEVER:
                deliver(state, rider)
            rider.phase = RiderPhase.ARRIVED
    return True


@kernel
def _meet_deadlines(state: State) -> None:
    state.clock.next_deadline = NEVER
    for group in state.groups:
        for stop in state.shaft[: state.counts.stops]:
            for direction in range(2):
                hall = hall_at(state, group.slot, stop, direction)
                if hall.deadline <= state.clock.tick:
                    _meet_hall_deadlines(state, group, stop, direction)
                set_deadline(state, hall, hall.deadline)


@kernel
def _meet_hall_deadlines(state: State, group: Group, stop: int, direction: int) -> None:
    hall, tick = hall_at(state, group.slot, stop, direction), state.clock.tick
    hall.deadline = NEVER
    for rider in riders_in(state, hall.riders):
        if rider.deadline <= tick:
            leave_queue(state, rider, 0)
            abandon(state, rider)
        else:
            hall.deadline = min(hall.deadline, rider.deadline)
    if hall.lit and not hall.acknowledged:
        if hall.lit_at + group.ack_latency_ticks <= tick:
            acknowledge(state, group, stop, direction)
        else:
            hall.deadline = min(hall.deadline, hall.lit_at + group.ack_latency_ticks)
