"""Metrics per tag. A rider counts once under each tag that they, their car or its line carry."""

from enum import IntEnum

from elevator_engine.compiler import kernel
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Rider


class Milestone(IntEnum):
    SPAWNED = 0
    BOARDED = 1
    DELIVERED = 2
    ABANDONED = 3


@kernel
def count_under_tags(state: State, rider: Rider, milestone: int, wait: int) -> None:
    if len(state.tags) == 0:
        return
    _count(state, rider.tags, NONE, NONE, milestone, wait)
    if rider.car != NONE:
        car = state.cars[rider.car]
        _count(state, car.tags, rider.tags, NONE, milestone, wait)
        _count(state, state.lines[car.line].tags, rider.tags, car.tags, milestone, wait)


@kernel
def _count(state: State, tags: int, done: int, also_done: int, milestone: int, wait: int) -> None:
    while tags != NONE:
        link = state.tag_links[tags]
        if not (_holds(state, done, link.tag) or _holds(state, also_done, link.tag)):
            tag = state.tags[link.tag]
            tag.spawned += milestone == Milestone.SPAWNED
            tag.boarded += milestone == Milestone.BOARDED
            tag.delivered += milestone == Milestone.DELIVERED
            tag.abandoned += milestone == Milestone.ABANDONED
            tag.wait += wait
            tag.longest_wait = max(tag.longest_wait, wait)
        tags = link.next


@kernel
def _holds(state: State, tags: int, tag: int) -> bool:
    while tags != NONE and state.tag_links[tags].tag != tag:
        tags = state.tag_links[tags].next
    return tags != NONE
