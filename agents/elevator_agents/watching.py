"""Looks at an episode at even intervals, whatever kind of controller drives it."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from elevator_agents.controllers import Controller, StrategyController
from elevator_agents.evaluation.episode import Episode
from elevator_engine import Phase, Simulation
from elevator_engine.world import World
from elevator_env import Scenario
from elevator_env.scenarios import PassengerList

T = TypeVar("T")


class _SeenEnough(Exception):
    pass


def clock_start(scenario: Scenario) -> float:
    """What the clock of a passenger list reads as the episode begins, in seconds."""
    return scenario.traffic.start if isinstance(scenario.traffic, PassengerList) else 0.0


def busiest_tick(episode: Episode, ticks: int) -> int:
    """The start of the stretch of this length in which most riders arrive."""
    scenario, seed = episode.begin()
    arrivals = scenario.arrivals(np.random.default_rng(seed)).ticks
    if not len(arrivals):
        return 0
    riders = arrivals.searchsorted(arrivals + ticks) - np.arange(len(arrivals))
    return max(min(int(arrivals[riders.argmax()]), scenario.traffic_ticks - ticks), 0)


def watch(
    controller: Controller, episode: Episode, ticks: range, look: Callable[[Simulation], T]
) -> list[T]:
    """What `look` makes of the simulation at each of these ticks."""
    seen: list[T] = []
    if isinstance(controller, StrategyController):
        sim = controller.simulation(*episode.begin())
        for tick in ticks:
            sim.run(tick - sim.current_tick)
            seen.append(look(sim))
        return seen

    # An agent in the environment runs the episode itself, so a hook does the looking.
    def prepare(sim: Simulation) -> None:
        def hook(world: World) -> None:
            if world.sim is sim and world.tick in ticks:
                seen.append(look(sim))
                if len(seen) == len(ticks):
                    raise _SeenEnough

        sim.add_before_hook(Phase.ADVANCE_TRANSIENT, hook)

    with suppress(_SeenEnough):
        _, finished = episode.play(controller, prepare)
        seen += [look(finished)] * (len(ticks) - len(seen))
    return seen
