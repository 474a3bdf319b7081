"""Everything that `scenario=` accepts, and how each episode's scenario is chosen."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np

from elevator_env.scenarios.builtin import RIDERS_PER_HOUR, builtin_scenario, scenario_names
from elevator_env.scenarios.errors import ScenarioError, unknown
from elevator_env.scenarios.files import Options, read_file, with_options
from elevator_env.scenarios.scenario import Scenario
from elevator_env.scenarios.times import DateOrder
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


class _Only(ScenarioSource):
    def __init__(self, scenario: Scenario) -> None:
        self.scenarios = (scenario,)
        self.max_stops = scenario.agent_stops
        self.max_cars = scenario.agent_cars
        self.ticks_per_second = scenario.ticks_per_second

    def draw(self, rng: np.random.Generator) -> Scenario:
        return self.scenarios[0]


class _Choice(ScenarioSource):
    """Draws evenly from some scenarios and samplers."""

    def __init__(self, sources: Sequence[ScenarioSource]) -> None:
        self._sources = sources
        self.max_stops = max(source.max_stops for source in sources)
        self.max_cars = max(source.max_cars for source in sources)
        if all(source.scenarios for source in sources):
            self.scenarios = tuple(one for source in sources for one in source.scenarios)

    @cached_property
    def ticks_per_second(self) -> float:  # type: ignore[override]
        # Scenarios of different rates can still be evaluated one by one, so only asking fails.
        rates = sorted({source.ticks_per_second for source in self._sources})
        if len(rates) > 1:
            raise ScenarioError(f"scenarios that run together need one tick rate, not {rates}")
        return rates[0]

    def draw(self, rng: np.random.Generator) -> Scenario:
        return self._sources[int(rng.integers(len(self._sources)))].draw(rng)


ScenarioLike: TypeAlias = "str | PathLike[str] | Scenario | ScenarioSource | Sequence[ScenarioLike]"


def _named(name: str, options: Options) -> list[Scenario]:
    key = name.strip().lower().replace("_", "-")
    if key in RIDERS_PER_HOUR:
        scenarios = [builtin_scenario(f"{key}-{pattern}") for pattern in PATTERNS]
        return with_options(scenarios[0].replace(name=key), options) if options else scenarios
    if key in scenario_names():
        return with_options(builtin_scenario(key), options)
    if Path(name).suffix:
        return read_file(Path(name), options)
    raise unknown("scenario", name, [*scenario_names(), *RIDERS_PER_HOUR])


def _sources(source: ScenarioLike, options: Options) -> Iterable[ScenarioSource]:
    match source:
        case ScenarioSource() if options:
            raise ScenarioError("a passenger list needs a building, not a sampler")
        case ScenarioSource():
            return [source]
        case Scenario():
            return map(_Only, with_options(source, options))
        case "random" | "random-test":
            # The sampler's module builds on this one.
            from elevator_env.scenarios.random_buildings import RandomBuildings

            return _sources(RandomBuildings("train" if source == "random" else "test"), options)
        case str():
            return map(_Only, _named(source, options))
        case PathLike():
            return map(_Only, read_file(Path(source), options))
        case list() | tuple():
            return [found for item in source for found in _sources(item, options)]
    raise ScenarioError(
        f"expected a name, path, Scenario, ScenarioSource or list, not {type(source).__name__}"
    )


def load_scenarios(
    source: ScenarioLike,
    *,
    passengers: str | PathLike[str] | None = None,
    window: str | float | None = None,
    dates: DateOrder | None = None,
    part: str | None = None,
) -> ScenarioSource:
    """The scenarios behind a name, a file, a `Scenario`, a sampler or a list of those.

    Args:
        passengers: A CSV file whose riders replace the traffic of `source`.
        window: How a passenger list is cut into scenarios: "day", a length such as "2h" or 900
            (seconds), or "all". By default, a list of several days is cut into days.
        dates: How to read a date such as 03/04/2024, if the list leaves it open.
        part: Which of the days or windows to keep, counted from 1: "3", "1..5" or "6..".
    """
    given = {"passengers": passengers and str(passengers), "window": window, "dates": dates}
    options = {key: value for key, value in given.items() if value is not None}
    sources = list(_sources(source, options))
    if not sources:
        raise ScenarioError("the list of scenarios is empty")
    whole = sources[0] if len(sources) == 1 else _Choice(sources)
    return whole if part is None else load_scenarios(_part(whole.scenarios, str(part)))


def _part(scenarios: Sequence[Scenario], part: str) -> Sequence[Scenario]:
    count, (first, dots, last) = len(scenarios), part.partition("..")
    ends = [first or "1", last or str(count)] if dots else [first, first]
    if not all(map(str.isdecimal, ends)) or not 1 <= int(ends[0]) <= int(ends[1]) <= count:
        raise ScenarioError(f"part: expected a number or a range within 1..{count} (got {part!r})")
    return scenarios[int(ends[0]) - 1 : int(ends[1])]


def load_scenario(
    source: ScenarioLike,
    *,
    passengers: str | PathLike[str] | None = None,
    dates: DateOrder | None = None,
) -> Scenario:
    """The one scenario behind a name, a file or a `Scenario`. See `load_scenarios`."""
    scenarios = load_scenarios(source, passengers=passengers, dates=dates).scenarios
    if len(scenarios) != 1:
        names = ", ".join(scenario.name for scenario in scenarios[:4])
        found = f"{len(scenarios)} ({names}{', ...' * (len(scenarios) > 4)})"
        raise ScenarioError(f"expected one scenario, not {found if scenarios else 'a sampler'}")
    return scenarios[0]
