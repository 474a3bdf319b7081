"""The suite's runs, their interquartile means, and the files and tables that show them."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.console import RenderableType

from elevator_agents.files import write_csv, write_json
from elevator_agents.suite.protocol import (
    BASELINE,
    EPISODES,
    FORMAT_VERSION,
    SEEDS,
    Run,
    baseline_times,
)
from elevator_agents.terminal import as_text, new_table, plain

RESAMPLES = 2000
RESULT_FILES = JSON_FILE, CSV_FILE = "results.json", "results.csv"
_PROTOCOL = {"baseline": BASELINE, "first_evaluation_seed": SEEDS[0], "episodes": EPISODES}
_ALGORITHMS_PER_TABLE = 5


class Standing(NamedTuple):
    """An algorithm's interquartile mean score, with its 95% interval."""

    algorithm: str
    observe: str | None
    runs: int
    iqm: float | None = None
    """None unless every scenario has the same number of its runs."""
    low: float | None = None
    high: float | None = None


class Results:
    """Print it to see the tables."""

    def __init__(self, runs: Sequence[Run], scenarios: Sequence[str]) -> None:
        self.runs, self.scenarios = list(runs), list(scenarios)
        self._cells: dict[str, dict[str, list[Run]]] = {}
        for run in runs:
            self._cells.setdefault(run.algorithm, {}).setdefault(run.scenario, []).append(run)

    @cached_property
    def standings(self) -> list[Standing]:
        """Best first."""
        return sorted(map(self._standing, self._cells), key=lambda one: -(one.iqm or 0.0))

    def _standing(self, algorithm: str) -> Standing:
        by_scenario = [self._cells[algorithm].get(scenario, []) for scenario in self.scenarios]
        runs = [run for own in by_scenario for run in own]
        sights = {run.observe for run in runs}
        standing = Standing(algorithm, sights.pop() if len(sights) == 1 else None, len(runs))
        if len(set(map(len, by_scenario))) > 1:
            return standing
        standing = standing._replace(iqm=float(_iqm(np.array([run.score for run in runs]))))
        if len(runs) == len(by_scenario) and not all(run.journey_times for run in runs):
            return standing
        low, high = np.percentile(_iqm(_resampled_scores(by_scenario)), [2.5, 97.5]).tolist()
        return standing._replace(low=low, high=high)

    def as_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            **_PROTOCOL,
            "scenarios": self.scenarios,
            "standings": [standing._asdict() for standing in self.standings],
            "runs": [asdict(run) | {"score": run.score} for run in self.runs],
        }

    def write(self, folder: str | PathLike[str]) -> None:
        """`results.json`, and `results.csv` with a row for each run."""
        data = self.as_json()
        write_json(Path(folder, JSON_FILE), data)
        shared = _PROTOCOL | {"format_version": FORMAT_VERSION}
        rows = [run | shared | run["versions"] for run in data["runs"]]
        columns = dict.fromkeys(key for row in rows for key in row)
        del columns["journey_times"], columns["versions"]
        write_csv(Path(folder, CSV_FILE), list(columns), rows)

    def tables(self) -> list[RenderableType]:
        names, parts = [one.algorithm for one in self.standings], list[RenderableType]()
        for first in range(0, len(names), _ALGORITHMS_PER_TABLE):
            shown = names[first : first + _ALGORITHMS_PER_TABLE]
            table = new_table("" if first else "Mean score", "Scenario", *shown)
            for scenario in self.scenarios:
                cells = (self._cells[name].get(scenario) for name in shown)
                scores = (f"{fmean(run.score for run in c):.3f}" if c else "" for c in cells)
                table.add_row(scenario, *scores)
            parts += [table, ""]
        table = new_table("Overall", "Algorithm", "Sees", "Runs", "IQM", "95% interval", left=2)
        for name, observe, runs, iqm, low, high in self.standings:
            interval = "" if low is None else f"{low:.3f} to {high:.3f}"
            mean = "incomplete" if iqm is None else f"{iqm:.3f}"
            table.add_row(plain(name), observe or "?", str(runs), mean, interval)
        notes = [
            f"Score: the frozen journey time of {BASELINE} over the algorithm's.",
            "IQM: the mean of the middle half of its scores. Above 1 is better.",
        ]
        if any(one.iqm is None for one in self.standings):
            notes.append("An IQM needs the same number of runs on every scenario.")
        return [*parts, table, "", *(plain(note, "dim") for note in notes)]

    def __repr__(self) -> str:
        return as_text(*self.tables())


def _iqm(scores: NDArray[np.float64]) -> Any:
    from scipy.stats import trim_mean

    return trim_mean(scores, 0.25, axis=0)


def _resampled_scores(by_scenario: list[list[Run]]) -> NDArray[np.float64]:
    """A row for each run and a column for each bootstrap sample.

    Runs are drawn within each scenario. Episodes are drawn once for all, since all share the seeds.
    """
    rng = np.random.default_rng(0)
    counts = rng.multinomial(EPISODES, [1 / EPISODES] * EPISODES, RESAMPLES).T
    samples = []
    for runs in by_scenario:
        baseline = np.array(baseline_times(runs[0].scenario))
        times = np.array([run.journey_times or baseline / run.score for run in runs])
        scores = (baseline @ counts) / (times @ counts)
        samples.append(np.take_along_axis(scores, rng.integers(len(runs), size=scores.shape), 0))
    return np.concatenate(samples)
