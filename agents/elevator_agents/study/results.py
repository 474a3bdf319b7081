"""A study's riders, and the figures that follow from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elevator_agents.files import write_csv
from elevator_agents.study.riders import RiderTimes, Seconds

Figures = dict[str, Any]

FORMAT_VERSION = 1
PERIOD_SECONDS = 300
LONG_WAIT_SECONDS = 60
TIMES = "wait_to_doors", "transit", "time_to_destination", "wait_to_boarding", "journey"
WAITS = "wait_to_doors", "wait_to_boarding"
_DAY = 86_400
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, repr=False)
class Study:
    """What `simulate` found. Print it to see the tables.

    Each of `TIMES` is given in seconds as its mean, p95 and max, which are None if nobody has
    such a time. The two waits also have their `share_over_60_s`.
    """

    controller: str
    episodes: list[Figures]
    """The scenario, seed, `clock_start` and `episode_metrics` of each."""
    riders: RiderTimes
    """Of all episodes, one after another."""

    def figures(self, episode: int | None = None) -> Figures:
        """Over the riders of one episode, or of all."""
        if episode is None:
            return _figures(self.riders, slice(None))
        return _figures(
            self.riders, slice(*self.riders.episode.searchsorted([episode, episode + 1]))
        )

    def periods(self) -> list[Figures]:
        """The figures of those who arrived in each five minutes, and the deliveries in it.

        Episodes are laid over one another, and the days of a passenger list by the time of day.
        """
        riders = self.riders
        midnights = np.array([one["clock_start"] // _DAY * _DAY for one in self.episodes])
        arrived, left = (
            (times - midnights[riders.episode]) // PERIOD_SECONDS
            for times in (riders.time, riders.exit_time)
        )
        order, left = np.argsort(arrived, kind="stable"), np.sort(left[~np.isnan(left)])
        arrived = arrived[order]
        return [
            {
                "start": int(period) * PERIOD_SECONDS,
                **_figures(riders, order[slice(*arrived.searchsorted([period, period + 1]))]),
                "deliveries": int(np.ptp(left.searchsorted([period, period + 1]))),
            }
            for period in np.union1d(arrived, left)
        ]

    def as_json(self) -> Figures:
        return {
            "format_version": FORMAT_VERSION,
            "elevator_env_version": version("elevator-env"),
            "controller": self.controller,
            "figures": self.figures(),
            "periods": self.periods(),
            "episodes": [one | {"figures": self.figures(n)} for n, one in enumerate(self.episodes)],
        }

    def write_riders(self, path: str | PathLike[str]) -> None:
        """A CSV file with a row for each rider."""
        write_csv(path, ["scenario", *RiderTimes._fields, "format_version"], self._rider_rows())

    def _rider_rows(self) -> Iterator[dict[str, object]]:
        shared = [
            {"scenario": one["scenario"], "format_version": FORMAT_VERSION} for one in self.episodes
        ]
        for first in range(0, len(self.riders.rider), _ROWS_AT_ONCE):
            columns = (_cells(column[first : first + _ROWS_AT_ONCE]) for column in self.riders)
            for row in zip(*columns, strict=True):
                yield dict(zip(RiderTimes._fields, row, strict=True)) | shared[row[0]]

    def __repr__(self) -> str:
        from elevator_agents.study.tables import overview
        from elevator_agents.terminal import as_text

        return as_text(*overview(self))


def _cells(column: NDArray[Any]) -> list[Any]:
    if column.dtype == np.float64:
        column = np.where(np.isnan(column), None, column.round(3))  # type: ignore[call-overload]
    cells: list[Any] = column.tolist()
    return cells


def _figures(riders: RiderTimes, rows: slice | NDArray[np.intp]) -> Figures:
    outcomes = riders.outcome[rows].tolist()
    figures: Figures = {
        "riders": len(outcomes),
        "delivered": outcomes.count("delivered"),
        "gave_up": outcomes.count("gave up"),
        "unfinished": outcomes.count("unfinished"),
    }
    for name in TIMES:
        times = getattr(riders, name)[rows]
        figures[name] = _spread(np.sort(times[~np.isnan(times)]))
        if name in WAITS:
            share = float(np.mean(times > LONG_WAIT_SECONDS)) if len(times) else None
            figures[name]["share_over_60_s"] = share
    return figures


def _spread(ordered: Seconds) -> dict[str, float | None]:
    if not len(ordered):
        return dict.fromkeys(("mean", "p95", "max"))
    p95 = ordered[math.ceil(95 * len(ordered) / 100) - 1]
    return {"mean": float(ordered.mean()), "p95": float(p95), "max": float(ordered[-1])}
