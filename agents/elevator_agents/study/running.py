"""Runs a study's episodes a stretch at a time, so that events never pile up."""

from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TextIO

import numpy as np
from pydantic import Field

from elevator_agents.controllers import StrategyController, strategy_controller
from elevator_agents.episodes import episode_is_over, run_episode
from elevator_agents.evaluation.episode import Episode, plan_episodes
from elevator_agents.evaluation.running import MAX_EPISODES
from elevator_agents.files import writing
from elevator_agents.seeds import evaluation_seeds
from elevator_agents.study.event_lines import EventLines
from elevator_agents.study.results import FORMAT_VERSION, Figures, Study
from elevator_agents.study.riders import RiderTimes, Stopwatch
from elevator_agents.terminal import progress_bar
from elevator_agents.watching import clock_start
from elevator_engine import InvalidConfig
from elevator_engine.config import PositiveTicks, Ticks, validated
from elevator_env import episode_metrics, load_scenarios
from elevator_env.scenarios import ScenarioLike

_STRETCH_TICKS = 3000


def simulate(
    scenario: ScenarioLike,
    strategy: Any = "etd",
    episodes: int = 1,
    *,
    seed: int = 0,
    riders: str | PathLike[str] | None = None,
    events: str | PathLike[str] | None = None,
    progress: bool = False,
) -> Study:
    """Run a building under one strategy, and time every rider.

    Args:
        strategy: A built-in's name, a policy's folder, "module:Class", a strategy, a function
            that makes one, or a mapping from groups to any of those.
        episodes: For each scenario with random traffic. A passenger list runs once.
        seed: As in `evaluate`, which meets the same riders with the same seed.
        riders: A CSV file to write, with each rider's times.
        events: A JSON Lines file to write, with every event.
    """
    count = validated(Annotated[PositiveTicks, Field(le=MAX_EPISODES)], episodes, "episodes")
    seeds = evaluation_seeds(count, validated(Ticks, seed, "seed"))
    if riders and events and Path(riders).resolve() == Path(events).resolve():
        raise InvalidConfig("events", "the riders and the events need a file each")
    plan = plan_episodes(load_scenarios(scenario), seeds, agents_group_only=False)
    controller = strategy_controller(strategy)
    minutes = sum(_minutes(episode.begin()[0].seconds) for episode in plan)
    with (
        writing(events) if events else nullcontext() as file,
        progress_bar("Simulating minutes", minutes, progress) as advance,
    ):
        runs = [_run(controller, one, number, file, advance) for number, one in enumerate(plan)]
    facts, times = zip(*runs, strict=True)
    pooled = RiderTimes(*map(np.concatenate, zip(*times, strict=True)))
    study = Study(controller.name, list(facts), pooled)
    if riders:
        study.write_riders(riders)
    return study


def _minutes(seconds: float) -> int:
    return int(seconds // 60)


def _run(
    controller: StrategyController,
    episode: Episode,
    number: int,
    file: TextIO | None,
    advance: Callable[[int], None],
) -> tuple[Figures, RiderTimes]:
    scenario, seed = episode.begin()
    sim = controller.simulation(scenario, seed, log_events=True)
    start, stopwatch, shown = clock_start(scenario), Stopwatch(), 0
    facts = {"scenario": episode.label, "seed": episode.seed, "clock_start": start}
    lines = EventLines(file, sim, number, start) if file else None
    if lines:
        lines.begin(format_version=FORMAT_VERSION, controller=controller.name, **facts)
    while not episode_is_over(sim, scenario):
        run_episode(sim, scenario, until=sim.current_tick + _STRETCH_TICKS)
        happened = sim.drain_events() if lines else sim.events.drain_only(*Stopwatch.READS)
        stopwatch.read(happened)
        if lines:
            lines.write(happened)
        done = _minutes(min(sim.current_tick * sim.dt, scenario.seconds))
        advance(done - shown)
        shown = done
    return facts | episode_metrics(sim, scenario.cap_ticks), stopwatch.times(sim, number, start)
