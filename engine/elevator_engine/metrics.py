"""Building-wide results. Times are in ticks."""

import math
from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from elevator_engine.catalog import Catalog
from elevator_engine.config import Finite, validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.kernels.basics import cars_of, is_moving
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Tag, Tally

THROUGHPUT_TICKS = 3600


def fold_samples(state: State, catalog: Catalog) -> None:
    """Empty the table of boardings and deliveries into the catalog, which stays small."""
    samples = state.array("samples")[: state.counts.samples]
    delivered = samples["wait"] == NONE
    waits, counts = np.unique(samples["wait"][~delivered], return_counts=True)
    for wait, count in zip(waits.tolist(), counts.tolist(), strict=True):
        catalog.waits[wait] = catalog.waits.get(wait, 0) + count
    ticks = (*catalog.deliveries, *samples["tick"][delivered].tolist())
    catalog.deliveries = ticks[bisect_left(ticks, state.clock.tick - THROUGHPUT_TICKS) :]
    state.counts.samples = 0


def _total(field: str, doc: str | None = None) -> property:
    return property(lambda metrics: getattr(metrics._state.metrics[0], field), doc=doc)


def _ratio(part: str, whole: str, doc: str) -> property:
    def get(metrics: "Metrics") -> float:
        tally: Tally = metrics._state.metrics[0]
        return float(getattr(tally, part) / max(getattr(tally, whole), 1))

    return property(get, doc=doc)


class TaggedMetric(NamedTuple):
    """The totals of one tag, at the time of asking."""

    total_spawned: int
    total_boarded: int
    total_delivered: int
    total_abandoned: int
    avg_wait_time: float
    max_wait_time: int

    @classmethod
    def of(cls, tag: Tag) -> Self:
        counts = tag.spawned, tag.boarded, tag.delivered, tag.abandoned
        return cls(*counts, tag.wait / max(tag.boarded, 1), tag.longest_wait)


class Metrics:
    """A live view of the totals, as of the last metrics phase."""

    def __init__(self, state: State, catalog: Catalog) -> None:
        self._state = state
        self._catalog = catalog

    total_spawned = _total("spawned")
    total_boarded = _total("boarded", "Once per ride.")
    total_delivered = _total("delivered", "Once per journey.")
    total_abandoned = _total("abandoned")
    total_settled = _total("settled")
    total_rerouted = _total("rerouted")
    total_moves = _total("moves", "Stops passed or reached.")
    total_distance = _total("distance")
    reposition_distance = _total("reposition_distance")
    total_energy_consumed = _total("energy_consumed")
    total_energy_regenerated = _total("energy_regenerated")
    max_wait_time = _total("longest_wait")
    avg_wait_time = _ratio("wait", "boarded", "From reaching a landing to boarding, per ride.")
    avg_ride_time = _ratio("ride", "delivered", "Of each delivered rider's last ride.")
    avg_journey_time = _ratio("journey", "delivered", "From first landing to leaving the last car.")
    abandonment_rate = _ratio("abandoned", "spawned", "As a share of those spawned.")

    @property
    def net_energy(self) -> float:
        tally = self._state.metrics[0]
        return tally.energy_consumed - tally.energy_regenerated

    @property
    def throughput(self) -> int:
        """Deliveries in the last 3,600 ticks."""
        fold_samples(self._state, self._catalog)
        return len(self._catalog.deliveries)

    @property
    def utilization_by_group(self) -> dict[int, float]:
        """The share of each group's enabled cars that is moving now."""
        shares = {}
        for group in self._state.groups:
            moving = [is_moving(car) for car in cars_of(self._state, group) if not car.disabled]
            shares[group.id] = sum(moving) / max(len(moving), 1)
        return shares

    def wait_percentile(self, percent: float) -> int:
        """The exact nearest-rank percentile over all boardings; 0 before the first."""
        if not 0 <= validated(Finite, percent, "percent") <= 100:
            raise InvalidConfig("percent", f"must be from 0 to 100 (got {percent})")
        fold_samples(self._state, self._catalog)
        waits = sorted(self._catalog.waits)
        ranks = list(accumulate(self._catalog.waits[wait] for wait in waits))
        return waits[bisect_left(ranks, math.ceil(percent * ranks[-1] / 100))] if waits else 0

    @property
    def p95_wait_time(self) -> int:
        return self.wait_percentile(95)

    def reset(self) -> None:
        """Start counting afresh, tags included, as after a warm-up."""
        state = self._state
        for table in ("tally", "metrics", "tags"):
            state.memory[state.layout.spans[table]] = 0
        state.counts.samples = 0
        self._catalog.waits, self._catalog.deliveries = {}, ()

    def as_dict(self) -> dict[str, object]:
        names = [name for name, value in vars(Metrics).items() if isinstance(value, property)]
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Metrics) and self.as_dict() == other.as_dict()

    def __repr__(self) -> str:
        return f"Metrics({', '.join(f'{k}={v!r}' for k, v in self.as_dict().items())})"
