"""Everything that `scenario=` accepts, and how each episode's scenario is chosen."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TypeAlias

import numpy as np

from elevator_env.scenarios.builtin import RIDERS_PER_HOUR, builtin_scenario
from elevator_env.scenarios.errors import ScenarioError
from elevator_env.scenarios.scenario import Scenario
from elevator_env.scenarios.traffic import PATTERNS


class ScenarioSource(ABC):
    """Gives each episode its scenario. To write a sampler, set the bounds and define `draw`."""

    max_stops: int
    """The most stops that any scenario's agent serves."""
    max_cars: int
    """The most cars that any scenario's agent drives."""
    ticks_per_second: float = 10.0
    scenarios: tuple[Scenario, ...] = ()
    """All that can be drawn; empty for a sampler."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Scenario:
        """The next episode's scenario. All randomness must come from `rng`."""


class ScenarioSet(ScenarioSource):
    """Draws evenly from some scenarios."""

    def __init__(self, scenarios: Iterable[Scenario]) -> None:
        self.scenarios = tuple(scenarios)
        self.max_stops = max(scenario.agent_stops for scenario in self.scenarios)
        self.max_cars = max(scenario.agent_cars for scenario in self.scenarios)
        self.ticks_per_second = self.scenarios[0].ticks_per_second

    def draw(self, rng: np.random.Generator) -> Scenario:
        count = len(self.scenarios)
        return self.scenarios[rng.integers(count) if count > 1 else 0]


ScenarioLike: TypeAlias = "str | PathLike[str] | Scenario | ScenarioSource | Sequence[ScenarioLike]"


def load_scenarios(source: ScenarioLike) -> ScenarioSource:
    if isinstance(source, ScenarioSource):
        return source
    if isinstance(source, Scenario):
        return ScenarioSet([source])
    if isinstance(source, str | PathLike):
        name = str(source)
        names = [f"{name}-{p}" for p in PATTERNS] if name in RIDERS_PER_HOUR else [name]
        return ScenarioSet(map(builtin_scenario, names))
    return ScenarioSet(s for item in source for s in load_scenarios(item).scenarios)


def load_scenario(source: ScenarioLike) -> Scenario:
    scenarios = load_scenarios(source).scenarios
    if len(scenarios) != 1:
        raise ScenarioError(f"expected one scenario, not {len(scenarios)}")
    return scenarios[0]
