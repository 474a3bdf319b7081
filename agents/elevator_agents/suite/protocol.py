"""What every algorithm is measured on, and against."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field

from elevator_agents.evaluation import evaluate
from elevator_agents.seeds import evaluation_seeds
from elevator_engine.config import NonNegative, Observe, Positive, Settings, Tick
from elevator_env.registration import VERSIONS
from elevator_env.scenarios import scenario_names
from elevator_env.scenarios.errors import unknown

FORMAT_VERSION = 1
EPISODES = 20
SEEDS = evaluation_seeds(EPISODES)
BASELINE = "conventional"
BASELINE_FILE = Path(__file__).with_name("baseline.json")


def suite_name(text: str) -> str:
    """A built-in scenario's name, however it is spelt."""
    name = text.strip().lower().replace("_", "-")
    if name not in scenario_names():
        raise unknown("scenario of the suite", text, scenario_names())
    return name


def current_version(scenario: str) -> int:
    return VERSIONS.get(scenario, 0)


@cache
def baseline_times(scenario: str) -> list[float]:
    """The baseline's journey time on each seed, as frozen when the scenario's version was made."""
    frozen = json.loads(BASELINE_FILE.read_text("utf-8"))["journey_times"]
    return list(frozen[f"{scenario}-v{current_version(scenario)}"])


def library_versions(*more: str) -> dict[str, str]:
    names = "elevator-env", "numpy", "numba", "gymnasium", *more
    return {f"{name.replace('-', '_')}_version": version(name) for name in names}


@dataclass(frozen=True, kw_only=True)
class Run(Settings):
    """One algorithm's result on one scenario: means over the protocol's episodes, in seconds."""

    algorithm: Annotated[str, Field(min_length=1)]
    scenario: str
    scenario_version: Tick | None = None
    seed: Tick | None = None
    """Of training; None for a controller that is not trained."""
    observe: Observe | None = None
    journey_time: Positive
    wait_time: NonNegative | None = None
    p95_wait_time: NonNegative | None = None
    unserved: NonNegative | None = None
    budget_steps: Tick | None = None
    budget_minutes: Positive | None = None
    journey_times: (
        Annotated[list[Positive], Field(min_length=EPISODES, max_length=EPISODES)] | None
    ) = field(default=None, repr=False)
    """In each episode."""
    versions: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def score(self) -> float:
        """The baseline's journey time over this one's. Above 1 is better."""
        return fmean(baseline_times(self.scenario)) / self.journey_time


def run_of(episodes: Sequence[dict[str, Any]], scenario: str, **facts: Any) -> Run:
    """From the metrics of the protocol's episodes, in the order of its seeds."""
    means: dict[str, Any] = {
        metric: fmean(episode[metric] for episode in episodes)
        for metric in ("journey_time", "wait_time", "p95_wait_time", "unserved")
    }
    return Run(
        scenario=scenario,
        scenario_version=current_version(scenario),
        journey_times=[float(episode["journey_time"]) for episode in episodes],
        versions=library_versions(),
        **means | facts,
    )


def score(
    controller: Any, scenario: str, *, algorithm: str | None = None, seed: int | None = None
) -> Run:
    """Put anything that `evaluate` takes through the protocol. `seed` is that of its training."""
    scenario = suite_name(scenario)
    rows = evaluate(scenario, [controller], EPISODES)
    name = algorithm or rows[0]["controller"]
    return run_of(rows, scenario, algorithm=name, seed=seed, observe=rows[0]["observe"])
