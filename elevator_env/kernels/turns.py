"""Taking turns at a group's question, as the environments and compiled policies both do."""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import cars_of
from elevator_engine.kernels.rules import answer, has_choice
from elevator_engine.kernels.strategies.nudges import overrule
from elevator_engine.kernels.tick import DISPATCH
from elevator_engine.state.codes import NEVER, NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group


@inline
def is_asking(state: State, group: Group) -> bool:
    """Whether the tick is waiting for this group's assignments."""
    clock = state.clock
    return clock.asking == group.slot and clock.todo & DISPATCH != 0 and not clock.answered


@kernel
def next_asked(state: State, group: Group) -> int:
    """The next car with a choice to make, or NONE. An earlier answer may have taken its choice."""
    for car in cars_of(state, group):
        if car.asked:
            if has_choice(state, car):
                return car.slot
            answer(state, car, NONE)
    return NONE


@inline
def give(state: State, group: Group, car: Car, index: int) -> bool:
    """Give the car the group's stop with this index; returns whether that was legal."""
    if 0 <= index < group.stops:
        stop = state.floors[group.slot][index]
        return overrule(state, group, car, stop) if group.advised else answer(state, car, stop)
    answer(state, car, NONE)
    return False


@inline
def horizon(state: State, traffic_ticks: int, cap_ticks: int) -> int:
    """The tick to advance to before looking again at whether an episode is over; NEVER if it is."""
    clock, counts = state.clock, state.counts
    if clock.tick >= cap_ticks:
        return NEVER
    if clock.tick < traffic_ticks:
        return min(traffic_ticks, cap_ticks)
    served = counts.travelling == 0 and counts.traffic == counts.traffic_spawned
    return NEVER if served and not clock.todo else clock.tick + 1
