"""Who arrives, where and when. Times are in seconds until `Arrivals` turns them into ticks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from elevator_env.scenarios.errors import ScenarioError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

MAX_RIDERS = 20_000_000
"""The most riders in one episode or one passenger list."""
ENDLESS = -1
"""The patience of a rider who never gives up."""


@dataclass(frozen=True, eq=False)
class Arrivals:
    """The riders of one episode, sorted by tick, as `Simulation.schedule_riders` takes them."""

    ticks: Ints
    origins: Ints
    """Config stop ids, as are the destinations."""
    destinations: Ints
    weights: Floats
    patience: Ints
    """In ticks; negative for a rider who never gives up."""
    transfer_ticks: Ints
    """0 for the car's own transfer time."""

    def __len__(self) -> int:
        return len(self.ticks)


class Traffic(Protocol):
    """A source of riders."""

    @property
    def is_random(self) -> bool:
        """Whether the riders depend on the generator."""

    def arrivals(
        self, rng: np.random.Generator, seconds: float, ticks_per_second: float
    ) -> Arrivals:
        """Everyone who arrives in the first `seconds`."""

    def expected_riders(self, seconds: float) -> float:
        """The mean number who arrive in the first `seconds`."""

    def trips(self) -> tuple[Ints, Ints]:
        """The origin and the destination of every trip that can occur."""

    def scaled(self, factor: float) -> "Traffic":
        """The same traffic with `factor` times as many riders."""


def whole_ticks(seconds: Floats, ticks_per_second: float) -> Ints:
    """Durations as the nearest number of ticks, at least one."""
    return np.maximum(np.rint(seconds * ticks_per_second), 1).astype(np.int64)


class Mix(NamedTuple):
    """The shares of trips that start at an entrance, end at one, or do neither."""

    incoming: float = 0.0
    outgoing: float = 0.0
    interfloor: float = 0.0
    uniform: float = 0.0
    """Trips between any two stops, an entrance counting as an average floor."""

    def matrix(self, population: Floats, entrances: Floats) -> Floats:
        """The share of trips from each stop (row) to each other (column)."""
        occupied = np.where(entrances > 0, 0.0, population)
        if not occupied.any():
            raise ScenarioError("nobody lives or works on any floor but the entrances")
        anywhere = occupied + entrances / entrances.max() * occupied[occupied > 0].mean()
        # With one occupied floor, the only trips to be made pass through an entrance.
        between = occupied if np.count_nonzero(occupied) > 1 else anywhere
        ends = [(entrances, occupied), (occupied, entrances), (between,) * 2, (anywhere,) * 2]
        total = np.zeros((len(population),) * 2)
        for share, (origins, destinations) in zip(self, ends, strict=True):
            trips = np.outer(origins, destinations)
            np.fill_diagonal(trips, 0.0)
            total += share * trips / trips.sum()
        return total / sum(self)


PATTERNS = {
    "up-peak": Mix(0.85, 0.10, 0.05),
    "down-peak": Mix(0.10, 0.85, 0.05),
    "lunch": Mix(0.45, 0.45, 0.10),
    "interfloor": Mix(uniform=1.0),
}


@dataclass(frozen=True, eq=False)
class Period:
    """A stretch of time with one origin–destination matrix. Periods that overlap add up."""

    matrix: Floats
    """Relative numbers of trips from each stop (row) to each other (column)."""
    per_hour: tuple[float, ...]
    """Riders per hour in each of the period's equal slices."""
    start: float = 0.0
    seconds: float = np.inf
    group_size: float = 1.0
    """The mean number who arrive together for the same trip: one plus a Poisson number."""

    @cached_property
    def _cumulative(self) -> Floats:
        sums: Floats = self.matrix.cumsum()
        return sums / float(sums[-1])

    def slices(self, until: float) -> list[tuple[float, float, float]]:
        """The start, the length and the expected riders of each slice, cut off at `until`."""
        width = self.seconds / len(self.per_hour)
        start, found = self.start, []
        for rate in self.per_hour:
            length = max(min(width, until - start), 0.0)
            found.append((start, length, rate * length / 3600))
            start += width
        return found

    def draw(self, rng: np.random.Generator, until: float) -> tuple[Floats, Ints]:
        """Each rider's time, in order, and cell of the flattened matrix."""
        times = np.concatenate(
            [
                start + length * rng.random(rng.poisson(riders / self.group_size))
                for start, length, riders in self.slices(until)
            ]
        )
        times.sort()
        cells = self._cumulative.searchsorted(rng.random(len(times)), side="right")
        if self.group_size == 1:
            return times, cells
        sizes = 1 + rng.poisson(self.group_size - 1, len(times))
        return times.repeat(sizes), cells.repeat(sizes)


@dataclass(frozen=True)
class TruncatedErlang:
    """Times to get in or out. `mean` is that of the distribution before it is truncated."""

    mean: float
    order: int
    shortest: float
    longest: float

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        # SciPy is slow to import, and most scenarios never come here.
        from scipy.special import gammainc, gammaincinv

        scale = self.mean / self.order
        low, high = gammainc(self.order, np.array([self.shortest, self.longest]) / scale)
        times: Floats = gammaincinv(self.order, rng.uniform(low, high, count)) * scale
        return times.clip(self.shortest, self.longest)


@dataclass(frozen=True, eq=False)
class PoissonTraffic:
    """Riders who arrive at random, alone or in groups."""

    is_random: ClassVar[bool] = True

    stops: Ints
    """The config stop id of each row and column of the periods' matrices."""
    periods: tuple[Period, ...]
    weight: tuple[float, float] = (50.0, 100.0)
    """The bounds of a uniform draw, as is `patience`."""
    patience: tuple[float, float] | None = None
    transfer: TruncatedErlang | None = None

    def trips(self) -> tuple[Ints, Ints]:
        rows, columns = np.any([period.matrix > 0 for period in self.periods], axis=0).nonzero()
        return self.stops[rows], self.stops[columns]

    def expected_riders(self, seconds: float) -> float:
        return sum(riders for period in self.periods for *_, riders in period.slices(seconds))

    def arrivals(
        self, rng: np.random.Generator, seconds: float, ticks_per_second: float
    ) -> Arrivals:
        drawn = [period.draw(rng, seconds) for period in self.periods]
        times, cells = drawn[0]
        if len(drawn) > 1:
            times, cells = map(np.concatenate, zip(*drawn, strict=True))
            order = times.argsort(kind="stable")
            times, cells = times[order], cells[order]
        count = len(times)
        rows, columns = np.divmod(cells, len(self.stops))
        weights = rng.uniform(*self.weight, count)
        patience = np.full(count, ENDLESS)
        if self.patience:
            patience = whole_ticks(rng.uniform(*self.patience, count), ticks_per_second)
        transfers = np.zeros(count, np.int64)
        if self.transfer:
            transfers = whole_ticks(self.transfer.draw(rng, count), ticks_per_second)
        ticks = (times * ticks_per_second).astype(np.int64)
        return Arrivals(ticks, self.stops[rows], self.stops[columns], weights, patience, transfers)

    def scaled(self, factor: float) -> Self:
        periods = tuple(
            replace(period, per_hour=tuple(rate * factor for rate in period.per_hour))
            for period in self.periods
        )
        return replace(self, periods=periods)


@dataclass(frozen=True, eq=False)
class PassengerList:
    """The same riders in every episode, sorted by time."""

    is_random: ClassVar[bool] = False

    times: Floats
    origins: Ints
    destinations: Ints
    weights: Floats
    patience: Floats
    """Infinite for a rider who never gives up."""
    start: float = 0.0
    """The time in the original list from which `times` count."""

    @classmethod
    def empty(cls) -> Self:
        no_stops = np.empty(0, np.int64)
        return cls(np.empty(0), no_stops, no_stops, np.empty(0), np.empty(0))

    def __len__(self) -> int:
        return len(self.times)

    def part(self, rows: slice, start: float = 0.0) -> "PassengerList":
        """A copy of some riders, with times counted from `start`."""
        return PassengerList(
            self.times[rows] - start,
            self.origins[rows].copy(),
            self.destinations[rows].copy(),
            self.weights[rows].copy(),
            self.patience[rows].copy(),
            self.start + start,
        )

    def expected_riders(self, seconds: float) -> float:
        return float(self.times.searchsorted(seconds))

    def trips(self) -> tuple[Ints, Ints]:
        return self.origins, self.destinations

    def arrivals(
        self, rng: np.random.Generator, seconds: float, ticks_per_second: float
    ) -> Arrivals:
        riders = self.part(slice(self.times.searchsorted(seconds)))
        # A time such as 4.1 s, times 60, falls just short of its tick in floating point.
        ticks = (riders.times * ticks_per_second + 1e-3).astype(np.int64)
        patience = np.full(len(riders), ENDLESS)
        limited = np.isfinite(riders.patience)
        patience[limited] = whole_ticks(riders.patience[limited], ticks_per_second)
        transfers = np.zeros(len(riders), np.int64)
        return Arrivals(
            ticks, riders.origins, riders.destinations, riders.weights, patience, transfers
        )

    def scaled(self, factor: float) -> Self:
        raise ScenarioError("a passenger list has fixed riders and cannot be scaled")
