"""Steps a range of worlds: applies each one's action and runs it to its next question."""

from enum import IntEnum
from typing import Annotated, Any

from numpy.typing import NDArray

from elevator_engine.compiler import (
    Bytes,
    Bytes2D,
    Entry,
    Flags,
    Flags2D,
    Floats2D,
    Longs,
    Longs2D,
    Singles2D,
    inline,
    rows_of,
)
from elevator_engine.kernels.basics import cars_of, is_standing
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.kernels.room import logs_are_full
from elevator_engine.kernels.rules import accept
from elevator_engine.state.codes import NEVER, NONE, Pause
from elevator_engine.state.memory import State, world_at
from elevator_engine.state.records import Group
from elevator_engine.state.schema import Code, Flag, Float, Int, Long, record
from elevator_env.kernels.fetching import fetch_ahead
from elevator_env.kernels.memo import kept_mask, observe_tick
from elevator_env.kernels.observation import observe_decision
from elevator_env.kernels.rows import MINUTE, Shape
from elevator_env.kernels.turns import give, horizon, is_asking, next_asked

DECISION_SECONDS = 1.0
"""What a step of the decision view counts as, for costs that are not levels."""


class Status(IntEnum):
    AWAITING = 0
    """The next step takes an action."""
    FRESH = 1
    """Just reset: the next step ignores its action and has no reward."""
    WATCHING = 2
    """Observed, but never stepped."""
    TERMINATED = 3
    TRUNCATED = 4
    PAUSED = 5
    """In mid-step, until Python has served `pause`."""


@record
class Episode:
    address: Long  # of its state
    traffic_ticks: Long
    cap_ticks: Long
    until: Long  # where the paused tick was heading
    revision: Long  # of the state that the memo was made from
    # The tally at the last step's end.
    tick: Long
    waiting_ticks: Long
    travelling_ticks: Long
    abandoned: Long
    spawned: Long
    age_ticks: Float
    energy: Float
    reward_scale: Float
    group: Int  # slot
    car: Int  # slot of the car that is deciding
    illegal: Int  # actions in this step
    status: Code
    pause: Code
    has_action: Flag  # that is still to be applied
    rewarded: Flag


@record
class Rules:
    shape: Shape
    ticks_per_step: Int
    waiting: Float  # the reward's weights
    riding: Float
    long_waits: Float
    energy: Float
    giving_up: Float


# The rows of a step's report, which has a column for each world.
REPORT = "reward elapsed_ticks illegal_actions waiting riding long_waits energy gave_up spawned"
REWARD, ELAPSED, ILLEGAL, WAITING, RIDING, LONG_WAITS, ENERGY, GAVE_UP, SPAWNED = range(9)


@Entry
def step_worlds(
    episodes: Annotated[NDArray[Any], rows_of(Episode)],
    rules: Annotated[NDArray[Any], rows_of(Rules)],
    actions: Longs2D,
    observations: Singles2D,
    masks: Flags2D,
    report: Floats2D,
    memos: Bytes2D,
    first: int,
    end: int,
) -> int:
    """The environments.

    Returns how many worlds have ended or paused.
    """
    settings, shape, unusual = rules[0], rules[0].shape, 0
    for world in range(first, end):
        if world + 2 < end:
            fetch_ahead(episodes[world + 1].address, episodes[world + 2].address, shape.features)
        episode, memo = episodes[world], memos[world]
        state = world_at(episode.address)
        group = state.groups[episode.group]
        if episode.status == Status.WATCHING:
            episode.car = next_asked(state, group) if shape.decision_view else NONE
        else:
            _play(state, group, episode, shape, actions[world], memo)
        if episode.status != Status.PAUSED:
            values, mask = observations[world], masks[world]
            if shape.decision_view:
                observe_decision(state, group, episode.car, shape, values, mask)
            else:
                stale = episode.revision != state.clock.revision
                observe_tick(state, group, shape, stale, memo, values, mask)
            episode.revision = state.clock.revision
            _report(state, episode, settings, report, world)
        unusual += episode.status >= Status.TERMINATED
    return unusual


@inline
def _play(
    state: State, group: Group, episode: Episode, shape: Shape, action: Longs, memo: Bytes
) -> None:
    if episode.status != Status.PAUSED:
        episode.has_action = episode.rewarded = episode.status != Status.FRESH
        episode.illegal = 0
    if state.clock.logs_events and logs_are_full(state):  # answers emit events
        episode.status, episode.pause = Status.PAUSED, Pause.UPKEEP
        return
    episode.status = Status.AWAITING
    while True:
        if is_asking(state, group) and _take_turn(state, group, episode, shape, action, memo):
            return
        until = horizon(state, episode.traffic_ticks, episode.cap_ticks)
        if until == NEVER:
            episode.car = NONE
            if episode.rewarded:
                served = state.counts.travelling == 0 and state.clock.tick >= episode.traffic_ticks
                episode.status = Status.TERMINATED.value if served else Status.TRUNCATED.value
            return
        pause = engine(state, ADVANCE, until, 0)
        if pause != Pause.DONE and not (pause == Pause.DISPATCH and is_asking(state, group)):
            episode.status, episode.pause, episode.until = Status.PAUSED, pause, until
            return


@inline
def _take_turn(
    state: State, group: Group, episode: Episode, shape: Shape, action: Longs, memo: Bytes
) -> bool:
    """Apply the step's action to the open question; returns whether the agent is needed again."""
    if not shape.decision_view:
        if not episode.has_action:
            return True
        # An edit since the observation makes its mask useless as a short cut.
        edited = episode.revision != state.clock.revision or episode.tick != state.clock.tick
        episode.illegal += _give_all(state, group, shape, action, kept_mask(shape, memo), edited)
    elif episode.has_action and episode.car != NONE and episode.tick == state.clock.tick:
        car = state.cars[episode.car]
        if car.asked and car.group == group.slot:  # an edit may have taken it away
            episode.illegal += not give(state, group, car, action[0])
    episode.has_action = False
    episode.car = next_asked(state, group) if shape.decision_view else NONE
    state.clock.answered = episode.car == NONE
    return episode.car != NONE


@inline
def _give_all(
    state: State, group: Group, shape: Shape, action: Longs, mask: Flags, edited: bool
) -> int:
    """Returns how many of the stops were illegal."""
    illegal = 0
    for index, car in enumerate(cars_of(state, group)):
        choice = action[index]
        if choice == shape.stops:
            continue
        legal = mask[index * (shape.stops + 1) + choice]
        if edited | is_standing(car):  # whether a car may open depends on those before it
            legal = give(state, group, car, choice)
        else:
            stop = state.floors[group.slot][choice * legal]
            accept(state, car, stop if legal & (stop != car.target) else NONE)
        illegal += not legal
    return illegal


@inline
def _report(state: State, episode: Episode, rules: Rules, report: Floats2D, world: int) -> None:
    clock, counts, tally = state.clock, state.counts, state.tally
    energy = (
        tally.energy_consumed - tally.energy_regenerated if clock.any_energy else tally.distance
    )
    waiting = (tally.waiting_ticks - episode.waiting_ticks) * clock.dt
    riding = (tally.travelling_ticks - episode.travelling_ticks) * clock.dt - waiting
    long_waits = (tally.age_ticks - episode.age_ticks) * clock.dt * clock.dt * (1.0 / MINUTE)
    used, gave_up = energy - episode.energy, tally.abandoned - episode.abandoned
    report[ELAPSED, world], report[ILLEGAL, world] = clock.tick - episode.tick, episode.illegal
    report[WAITING, world], report[RIDING, world] = waiting, riding
    report[LONG_WAITS, world], report[ENERGY, world] = long_waits, used
    report[GAVE_UP, world], report[SPAWNED, world] = gave_up, tally.spawned - episode.spawned
    episode.tick, episode.energy, episode.abandoned = clock.tick, energy, tally.abandoned
    episode.waiting_ticks, episode.travelling_ticks = tally.waiting_ticks, tally.travelling_ticks
    episode.age_ticks, episode.spawned = tally.age_ticks, tally.spawned
    seconds = rules.ticks_per_step * clock.dt
    if rules.shape.decision_view:
        # A level, however long the step was: otherwise many short steps would cost less.
        seconds, waiting = DECISION_SECONDS, counts.waiting * DECISION_SECONDS
        riding = (counts.travelling - counts.waiting) * DECISION_SECONDS
        ages = (counts.waiting * clock.tick - counts.waiting_since) * clock.dt
        long_waits = ages * (DECISION_SECONDS / MINUTE)
    cost = rules.waiting * waiting + rules.riding * riding + rules.long_waits * long_waits
    cost += rules.energy * used + rules.giving_up * gave_up
    report[REWARD, world] = 0.0 - cost * episode.reward_scale / seconds if episode.rewarded else 0.0
