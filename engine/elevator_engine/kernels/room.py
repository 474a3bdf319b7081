"""Kernels cannot allocate, so a tick starts only with room for the most that it could write."""

from elevator_engine.compiler import inline
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State


@inline
def event_room(state: State) -> int:
    """A rider may end a leg, press a button, be acknowledged and give up, all in one tick."""
    counts = state.counts
    return counts.event_margin + 4 * counts.travelling if state.clock.logs_events else 0


@inline
def log_room(state: State) -> int:
    """For the samples and for the recent arrivals."""
    return state.counts.travelling + 2 * len(state.cars) + 1


@inline
def logs_are_full(state: State) -> bool:
    counts, room = state.counts, log_room(state)
    return (
        (counts.events + event_room(state) > len(state.events))
        | (counts.samples + room > len(state.samples))
        | (counts.recent + room > len(state.recent))
    )


@inline
def riders_are_full(state: State) -> bool:
    return state.counts.free_rider == NONE and state.counts.riders == len(state.riders)


@inline
def needs_upkeep(state: State) -> bool:
    clock = state.clock
    return (
        (clock.in_doubt != NONE) | (clock.tick >= clock.next_service_change) | logs_are_full(state)
    )
