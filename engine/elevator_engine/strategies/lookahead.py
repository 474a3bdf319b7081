"""Improves on `route_etd`'s answer by rolling the alternatives out.

A single choice would be undone at the next question, so an alternative is a nudge: for a while,
one car is drawn to a stop or kept from it. `route_etd` does the rest, in rollouts and in earnest.
"""

from typing import NamedTuple

import numpy as np

from elevator_engine.kernels.basics import cars_of, is_standing, stops_of, ticks_in
from elevator_engine.kernels.entries import Job, engine
from elevator_engine.kernels.strategies.nudges import (
    FAVOUR_SECONDS,
    PARKING_FAVOUR_SECONDS,
    give_nudge,
)
from elevator_engine.state.codes import NONE, Dispatcher
from elevator_engine.state.memory import State
from elevator_engine.strategies.rollouts import Rollouts, model_of, sample_futures

MOST_NUDGES = 8
MOST_RIVALS = 4
FIRST_FUTURES = 6
DOUBT = 0.7
"""How many standard errors behind a rival may be at the start of the race, and stay in it."""
MARGIN = 0.5
"""How many it has to be ahead at the end."""


class Nudge(NamedTuple):
    car: int
    stop: int
    favour: float


def choose_by_rollouts(state: State, slot: int, futures: int, seconds: float, seed: int) -> None:
    """Put the answers in the `choice` of the group's asked cars."""
    _choose(state, slot)
    if not (nudges := _nudges(state, slot)):
        return
    rng, ticks = np.random.default_rng([seed, state.clock.tick, slot]), ticks_in(state, seconds)
    traffic = sample_futures(state, slot, futures, ticks, rng)
    model = model_of(state, slot, traffic.shape[1])
    if rivals := _rivals(model, slot, nudges):
        rollouts = Rollouts(model, slot, traffic, ticks)
        if winner := _race(rollouts, [model, *rivals.values()], futures):
            _apply(state, slot, list(rivals)[winner - 1])


def _choose(state: State, slot: int) -> None:
    engine.compiled(state, Job.CHOOSE, slot, Dispatcher.ROUTE_ETD)


def _nudges(state: State, slot: int) -> list[Nudge]:
    """Take another call, leave this one, or wait elsewhere; the nearest first."""
    group, cars, stops = state.groups[slot], state.cars, state.stops
    engine.compiled(state, Job.LIST_PAIRS, slot, 0)
    nudges = [
        Nudge(pair.car, pair.stop, FAVOUR_SECONDS)
        for pair in state.pairs[: state.counts.pairs]
        if not pair.duty and pair.stop != cars[pair.car].choice
    ]
    for car in cars_of(state, group):
        if not car.asked or car.choice == NONE:
            continue
        link = state.links[car.slot][car.choice]
        if (link.fetch_up or link.fetch_down) and not link.pressed:
            nudges.append(Nudge(car.slot, car.choice, -FAVOUR_SECONDS))
        elif car.calls == car.buttons == 0 and is_standing(car):
            upper = stops_of(state, group)[group.stops * 2 // 3]
            places = sorted({group.lobby, car.stop, upper} - {car.choice, NONE})
            nudges += [Nudge(car.slot, stop, PARKING_FAVOUR_SECONDS) for stop in places]
    nudges.sort(key=lambda nudge: abs(stops[nudge.stop].position - cars[nudge.car].position))
    return nudges[:MOST_NUDGES]


def _apply(state: State, slot: int, nudge: Nudge) -> None:
    give_nudge(state, state.cars[nudge.car], nudge.stop, nudge.favour)
    _choose(state, slot)


def _rivals(model: State, slot: int, nudges: list[Nudge]) -> dict[Nudge, State]:
    """The nudges that change an answer now, each with its model. The others can wait."""
    answers = {model.array("cars")["choice"].tobytes()}
    rivals: dict[Nudge, State] = {}
    for nudge in nudges:
        variant = model.copy()
        _apply(variant, slot, nudge)
        answer = variant.array("cars")["choice"].tobytes()
        if answer not in answers:
            answers.add(answer)
            rivals[nudge] = variant
            if len(rivals) == MOST_RIVALS:
                break
    return rivals


def _race(rollouts: Rollouts, models: list[State], futures: int) -> int:
    """The index of the best model. After each batch, those that trail the first drop out."""
    running, costs, done = np.arange(len(models)), np.empty((len(models), 0)), 0
    while len(running) > 1 and done < futures:
        batch = range(done, min(max(2 * done, FIRST_FUTURES), futures))
        costs = np.hstack([costs, [rollouts.costs(models[index], batch) for index in running]])
        done, gains = batch.stop, costs[0] - costs
        errors_needed = (DOUBT + MARGIN) * done / futures - DOUBT
        stays = gains.mean(axis=1) > errors_needed * gains.std(axis=1) / np.sqrt(done)
        stays[0] = True
        running, costs = running[stays], costs[stays]
    return int(running[costs.mean(axis=1).argmin()])
