"""Plays every controller through every episode."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from pydantic import Field

from elevator_agents.controllers import (
    Controller,
    StrategyController,
    as_controller,
    default_controllers,
)
from elevator_agents.evaluation.episode import Episode, distinct, plan_episodes
from elevator_agents.evaluation.results import Evaluation, Row
from elevator_agents.seeds import evaluation_seeds
from elevator_agents.terminal import progress_bar
from elevator_engine import InvalidConfig
from elevator_engine.config import PositiveTicks, Ticks, validated
from elevator_env import episode_metrics, load_scenarios
from elevator_env.scenarios import ScenarioLike
from elevator_env.scenarios.errors import unknown
from elevator_env.threads import available_cores

MAX_EPISODES = 1_000_000


def evaluate(
    scenario: ScenarioLike,
    controllers: Any = None,
    episodes: int = 20,
    *,
    seed: int = 0,
    baseline: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Run controllers on the same riders. The result has a row for each controller and episode.

    Args:
        controllers: A list, or a mapping from names to controllers; by default the quick built-in
            strategies and the pretrained policy. Each is a built-in's name, a policy's folder,
            "module:Class", a strategy, a function that makes one, a mapping from groups to any of
            those, an `EnvAgent`, or an agent that needs none of `EnvAgent`'s options.
        episodes: For each scenario with random traffic. A passenger list runs once.
        seed: How far into the evaluation seeds to start. Training never draws those.
        baseline: The name of the controller to compare with; by default the best built-in.
        threads: For compiled controllers; by default one for each core. Results do not vary.
    """
    count = validated(Annotated[PositiveTicks, Field(le=MAX_EPISODES)], episodes, "episodes")
    seeds = evaluation_seeds(count, validated(Ticks, seed, "seed"))
    threads = validated(PositiveTicks | None, threads, "threads") or available_cores()
    source = load_scenarios(scenario)
    if controllers is None:
        controllers = default_controllers(list(source.scenarios))
    entrants = named_controllers(controllers)
    if baseline is not None and baseline not in entrants:
        raise unknown("baseline", baseline, entrants)
    # An agent in the environment drives one group, so the others may not drive more.
    as_in_env = not all(isinstance(one, StrategyController) for one in entrants.values())
    plan = plan_episodes(source, seeds, as_in_env)

    rows: dict[str, list[Row]] = {name: [] for name in entrants}
    jobs = [(name, episode) for episode in plan for name in entrants]
    with progress_bar("Evaluating", len(jobs), progress) as advance:

        def play(job: tuple[str, Episode]) -> Row:
            row = _row(job[0], entrants[job[0]], job[1])
            advance(1)
            return row

        # Python controllers stay on this thread: they may share state, and would hold the GIL.
        for row in map(play, (job for job in jobs if not entrants[job[0]].is_compiled)):
            rows[row["controller"]].append(row)
        with ThreadPoolExecutor(threads) as pool:
            for row in pool.map(play, (job for job in jobs if entrants[job[0]].is_compiled)):
                rows[row["controller"]].append(row)
    return Evaluation([row for own in rows.values() for row in own], entrants, plan, baseline)


def named_controllers(controllers: Any) -> dict[str, Controller]:
    if isinstance(controllers, Mapping):
        found = [as_controller(one, str(name)) for name, one in controllers.items()]
    elif isinstance(controllers, list | tuple):
        found = [as_controller(one) for one in controllers]
    else:
        found = [as_controller(controllers)]
    if not found:
        raise InvalidConfig("controllers", "there are none to evaluate")
    return dict(zip(distinct(one.name for one in found), found, strict=True))


def _row(name: str, controller: Controller, episode: Episode) -> Row:
    scenario, sim = episode.play(controller)
    return {
        "controller": name,
        "observe": controller.observe,
        "scenario": episode.label,
        "seed": episode.seed,
        **episode_metrics(sim, scenario.cap_ticks),
        "overrides": sum(getattr(one, "overrides", 0) for one in sim.dispatchers.values()),
    }
