"""The entry point of the tick, and of the steps of a dispatch decision."""

from enum import IntEnum

from elevator_engine.compiler import Entry
from elevator_engine.kernels.assignment import match
from elevator_engine.kernels.phases.spawning import spawn
from elevator_engine.kernels.strategies.builtin import choose, rank_pairs
from elevator_engine.kernels.survey import list_pairs
from elevator_engine.kernels.tick import advance
from elevator_engine.state.memory import State


class Job(IntEnum):
    ADVANCE = 0
    LIST_PAIRS = 1
    MATCH = 2
    CHOOSE = 3
    RANK = 4
    SPAWN = 5


ADVANCE, SPAWN = Job.ADVANCE.value, Job.SPAWN.value


@Entry
def engine(state: State, job: int, argument: int, dispatcher: int) -> int:
    """The engine.

    `argument` is the tick to advance to or the group to work on. The jobs share an entry because
    they share nearly all their code, which is then compiled once.
    """
    if job == Job.ADVANCE:
        return advance(state, argument)
    if job == Job.SPAWN:
        return spawn(state, state.newcomer[0])
    if job == Job.LIST_PAIRS:
        list_pairs(state, state.groups[argument])
    elif job == Job.MATCH:
        match(state)
    elif job == Job.RANK:
        rank_pairs(state, state.groups[argument], dispatcher)
    else:
        choose(state, state.groups[argument], dispatcher)
    return 0
