"""Which riders each episode of an evaluation has."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from elevator_agents.controllers import Controller, Prepare, Seed
from elevator_engine import Simulation
from elevator_env import Scenario
from elevator_env.scenarios import ScenarioSource


class Episode(NamedTuple):
    label: str
    """The scenario's name, or the sampler's."""
    seed: int
    source: Scenario | ScenarioSource
    agents_group_only: bool
    """Whether other groups keep the strategy that an environment gives them."""

    def begin(self) -> tuple[Scenario, Seed]:
        """The scenario and the seed of its riders, drawn as `env.reset(seed=...)` draws them."""
        seed: Seed = self.seed
        if isinstance(scenario := self.source, ScenarioSource):
            seed = np.random.default_rng(seed)
            scenario = scenario.draw(seed)
        return _staffed(scenario) if self.agents_group_only else scenario, seed

    def play(
        self, controller: Controller, prepare: Prepare | None = None
    ) -> tuple[Scenario, Simulation]:
        scenario, seed = self.begin()
        return scenario, controller.play(scenario, seed, prepare)


def plan_episodes(source: ScenarioSource, seeds: range, agents_group_only: bool) -> list[Episode]:
    """Every seed on every scenario, but a passenger list only once."""
    if not source.scenarios:
        label = type(source).__name__.lstrip("_")
        return [Episode(label, seed, source, agents_group_only) for seed in seeds]
    scenarios = list(dict.fromkeys(source.scenarios))
    labels = distinct(scenario.name for scenario in scenarios)
    return [
        Episode(label, seed, scenario, agents_group_only)
        for label, scenario in zip(labels, scenarios, strict=True)
        for seed in (seeds if scenario.is_random else seeds[:1])
    ]


def _staffed(scenario: Scenario) -> Scenario:
    if len(scenario.config.groups) < 2:
        return scenario
    groups = [replace(group, dispatch=group.dispatch or "etd") for group in scenario.config.groups]
    return scenario.replace(config=replace(scenario.config, groups=groups))


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that has come before."""
    found: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        label = name
        while label in found:
            uses[name] += 1
            label = f"{name} ({uses[name] + 1})"
        found[label] = None
    return list(found)
