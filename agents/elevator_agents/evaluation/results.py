"""An evaluation's rows, and what follows from them."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elevator_agents.controllers import Controller, Prepare
from elevator_agents.evaluation.episode import Episode
from elevator_agents.evaluation.estimates import Estimate
from elevator_agents.files import write_csv
from elevator_engine import Simulation
from elevator_env import Scenario
from elevator_env.scenarios.errors import unknown

Row = dict[str, Any]

FORMAT_VERSION = 1
METRICS = {
    "journey_time": "Journey time",
    "wait_time": "Mean wait",
    "p95_wait_time": "p95 wait",
    "unserved": "Unserved riders",
}
"""Those that a comparison shows, with their headings."""


class Evaluation(Sequence[Row]):
    """A row for each controller and episode. Print it to see the comparison.

    Where a method takes a scenario's name, None means all of them. Scenarios with random traffic
    count equally, and the windows of a passenger list by their riders.
    """

    def __init__(
        self,
        rows: list[Row],
        controllers: dict[str, Controller],
        episodes: list[Episode],
        baseline: str | None = None,
    ) -> None:
        self.rows, self.controllers, self.episodes = rows, controllers, episodes
        self.scenarios = list(dict.fromkeys(episode.label for episode in episodes))
        self._cells: dict[tuple[str, str], list[Row]] = {}
        for row in rows:
            self._cells.setdefault((row["controller"], row["scenario"]), []).append(row)
        builtin = [name for name in self.ranking() if controllers[name].is_builtin]
        self.baseline = baseline or (builtin[0] if builtin else next(iter(controllers)))
        """What differences are taken from: unless chosen, the built-in that is best overall."""

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    @cached_property
    def is_replay(self) -> bool:
        """Whether all traffic comes from passenger lists, whose windows are then the pairs."""
        sources = (episode.source for episode in self.episodes)
        return all(isinstance(one, Scenario) and not one.is_random for one in sources)

    def values(
        self, controller: str, metric: str = "journey_time", scenario: str | None = None
    ) -> NDArray[np.float64]:
        """The metric in each of the independent trials that all controllers share.

        Scenarios that share a seed have related riders, so they make one trial together.
        """
        self._check(controller, scenario)
        if metric not in self.rows[0]:
            raise unknown("metric", metric, self.rows[0])
        by_scenario = [
            np.array([row[metric] for row in self._cells[controller, label]], float)
            for label in (self.scenarios if scenario is None else [scenario])
        ]
        if self.is_replay:
            return np.concatenate(by_scenario)
        return np.asarray(np.mean(np.broadcast_arrays(*by_scenario), axis=0))

    def _weights(self, metric: str, scenario: str | None) -> NDArray[np.float64] | None:
        """A passenger list's times are means over its riders, however it is cut into windows."""
        if scenario or not self.is_replay or not metric.endswith("_time"):
            return None
        riders = self.values(next(iter(self.controllers)), "riders")
        return riders if riders.any() else None

    def _check(self, controller: str, scenario: str | None) -> None:
        if controller not in self.controllers:
            raise unknown("controller", controller, self.controllers)
        if scenario is not None and (controller, scenario) not in self._cells:
            raise unknown("scenario", scenario, self.scenarios)

    def mean(
        self, controller: str, metric: str = "journey_time", scenario: str | None = None
    ) -> Estimate:
        return Estimate.of(
            self.values(controller, metric, scenario), self._weights(metric, scenario)
        )

    def difference(
        self,
        controller: str,
        metric: str = "journey_time",
        scenario: str | None = None,
        *,
        baseline: str | None = None,
    ) -> Estimate:
        """The controller less the baseline on the same riders; below zero is better."""
        theirs = self.values(baseline or self.baseline, metric, scenario)
        return Estimate.of(
            self.values(controller, metric, scenario) - theirs, self._weights(metric, scenario)
        )

    def ranking(self, scenario: str | None = None) -> list[str]:
        """The controllers by journey time, best first."""
        return sorted(self.controllers, key=lambda c: self.mean(c, scenario=scenario).mean)

    def summary(self, scenario: str | None = None) -> list[Row]:
        """For each controller, best first: its means and its paired differences."""
        rows = []
        for name in self.ranking(scenario):
            row: Row = {"controller": name, "observe": self.controllers[name].observe}
            for metric in METRICS:
                mean = self.mean(name, metric, scenario)
                difference = self.difference(name, metric, scenario)
                row[metric], row[f"{metric}_margin"] = mean
                row[f"{metric}_difference"], row[f"{metric}_difference_margin"] = difference
            rows.append(row)
        return rows

    def replay(
        self,
        controller: str,
        scenario: str | None = None,
        seed: int | None = None,
        prepare: Prepare | None = None,
    ) -> tuple[Scenario, Simulation]:
        """Play a row's episode again, by default the first, and return it finished.

        `prepare(sim)` may first add hooks or switch on `log_events`.
        """
        self._check(controller, scenario)
        for episode in self.episodes:
            if scenario in (None, episode.label) and seed in (None, episode.seed):
                return episode.play(self.controllers[controller], prepare)
        raise unknown("seed", seed, map(str, dict.fromkeys(one.seed for one in self.episodes)))

    def as_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "elevator_env_version": version("elevator-env"),
            "baseline": self.baseline,
            "overall": self.summary(),
            "scenarios": {scenario: self.summary(scenario) for scenario in self.scenarios},
            "episodes": self.rows,
        }

    def write_csv(self, path: str | PathLike[str]) -> None:
        rows = (row | {"format_version": FORMAT_VERSION} for row in self.rows)
        write_csv(path, [*self.rows[0], "format_version"], rows)

    def __repr__(self) -> str:
        from elevator_agents.evaluation.tables import comparison
        from elevator_agents.terminal import as_text

        return as_text(*comparison(self))
