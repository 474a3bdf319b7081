"""A building, its traffic and the rules of an episode."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from elevator_engine import DispatchStrategy, Simulation
from elevator_engine.config import (
    Control,
    GroupConfig,
    LineConfig,
    NonNegative,
    Positive,
    SimConfig,
    validated,
)
from elevator_engine.state.codes import ServiceMode
from elevator_env.scenarios.errors import ScenarioError, located
from elevator_env.scenarios.traffic import MAX_RIDERS, Arrivals, Traffic

MAX_SECONDS = 400 * 86_400
"""The longest episode."""
Seconds = Annotated[NonNegative, Field(le=MAX_SECONDS)]
Duration = Annotated[Positive, Field(le=MAX_SECONDS)]


class Outage(NamedTuple):
    """A car is out of service from `start` to `end`, in seconds, or for good if `end` is None."""

    car: Annotated[int, Field(ge=0)]
    """Counted from 0 in the order of the config, line by line."""
    start: Seconds
    end: Seconds | None = None


@dataclass(frozen=True, eq=False)
class Scenario:
    """Everything that an episode needs but a seed and a controller."""

    name: str
    config: SimConfig = field(repr=False)
    traffic: Traffic = field(repr=False)
    seconds: float = 3600.0
    """How long riders keep arriving."""
    overtime_seconds: float = 1800.0
    """How long the cars then have to deliver those who are left."""
    control: Control = "collective"
    agent_group: int = None  # type: ignore[assignment]
    """The config id of the group that the agent drives; by default the first."""
    outages: Sequence[Outage] = ()

    def __post_init__(self) -> None:
        groups = [group.id for group in self.config.all_groups]
        with located(f"scenario {self.name!r}"):
            checked = {
                "config": self.config.checked(),
                "seconds": validated(Duration, self.seconds, "seconds"),
                "overtime_seconds": validated(Seconds, self.overtime_seconds, "overtime_seconds"),
                "control": validated(Control, self.control, "control"),
                "agent_group": groups[0] if self.agent_group is None else self.agent_group,
                "outages": validated(tuple[Outage, ...], self.outages, "outages"),
            }
            vars(self).update(checked)
            if self.agent_group not in groups:
                raise ScenarioError(f"agent_group: {self.agent_group!r} is not one of {groups}")
            if not self.agent_cars:
                raise ScenarioError(f"agent_group: group {self.agent_group} has no cars")
            self._check_outages()
            self._check_trips()

    def _check_trips(self) -> None:
        """Refuse traffic that the cars cannot carry now, rather than in some later episode."""
        if (riders := self.traffic.expected_riders(self.seconds)) > MAX_RIDERS:
            raise ScenarioError(f"{riders:,.0f} riders in an episode; at most {MAX_RIDERS:,} fit")
        names = {stop.id: stop.name for stop in self.config.stops}
        origins, destinations = self.traffic.trips()
        if strays := set(np.union1d(origins, destinations).tolist()) - names.keys():
            raise ScenarioError(f"traffic: the building has no stop with the id {min(strays)}")
        networks: list[set[int]] = []
        for line in self.config.all_lines:
            for skipped in {frozenset(car.restricted_stops) for car in line.elevators}:
                served = set(line.serves) - skipped
                joined = served.union(*(stops for stops in networks if stops & served))
                networks = [joined, *(stops for stops in networks if not stops & served)]
        possible = np.zeros(len(origins), bool)
        for network in map(list, networks):
            possible |= np.isin(origins, network) & np.isin(destinations, network)
        for trip in np.flatnonzero(~possible):
            origin, destination = names[origins[trip]], names[destinations[trip]]
            raise ScenarioError(f"no cars connect floor {origin} with floor {destination}")

    def _check_outages(self) -> None:
        cars = sum(len(line.elevators) for line in self.config.all_lines)
        back: dict[int, float] = {}
        for car, start, end in self._outages_in_order:
            if car >= cars:
                raise ScenarioError(f"outages: no car {car}; they count from 0 to {cars - 1}")
            if end is not None and end <= start:
                raise ScenarioError(f"outages: car {car} returns at {end:g} s, before it leaves")
            if start < back.get(car, 0.0):
                raise ScenarioError(f"outages: car {car} is already out at {start:g} s")
            back[car] = np.inf if end is None else end

    @property
    def _outages_in_order(self) -> list[Outage]:
        return sorted(self.outages, key=lambda outage: outage.start)

    @property
    def ticks_per_second(self) -> float:
        return self.config.ticks_per_second

    @property
    def cap_seconds(self) -> float:
        """When an episode is cut off, counted from its start."""
        return self.seconds + self.overtime_seconds

    @property
    def traffic_ticks(self) -> int:
        return ceil(self.seconds * self.ticks_per_second)

    @property
    def cap_ticks(self) -> int:
        return ceil(self.cap_seconds * self.ticks_per_second)

    @property
    def is_random(self) -> bool:
        """False if every seed gives the same riders, so that one episode says it all."""
        return self.traffic.is_random

    @property
    def _agent_lines(self) -> list[LineConfig]:
        group = next(group for group in self.config.all_groups if group.id == self.agent_group)
        return [line for line in self.config.all_lines if line.id in group.lines]

    @cached_property
    def agent_stops(self) -> int:
        """The number of stops that the agent's group serves."""
        return len({stop for line in self._agent_lines for stop in line.serves})

    @cached_property
    def agent_cars(self) -> int:
        """The number of cars in the agent's group."""
        return sum(len(line.elevators) for line in self._agent_lines)

    def replace(self, **changes: Any) -> Scenario:
        """A copy with other values for some fields, or for `cap_seconds`."""
        if "cap_seconds" in changes:
            seconds = changes.get("seconds", self.seconds)
            changes["overtime_seconds"] = changes.pop("cap_seconds") - seconds
        return dataclasses.replace(self, **changes)

    def scaled(self, factor: float) -> Scenario:
        """A copy with `factor` times as many riders."""
        with located(self.name):
            traffic = self.traffic.scaled(validated(NonNegative, factor, "factor"))
        return self.replace(name=f"{self.name}-x{factor:g}", traffic=traffic)

    def arrivals(self, rng: np.random.Generator) -> Arrivals:
        """The riders of one episode."""
        return self.traffic.arrivals(rng, self.seconds, self.ticks_per_second)

    def empty_simulation(
        self, dispatch: str | DispatchStrategy = "etd", log_events: bool = True
    ) -> Simulation:
        """The building and its outages without riders, `dispatch` driving the agent's group."""

        def staffed(group: GroupConfig) -> GroupConfig:
            own = None if group.id == self.agent_group else group.dispatch or "etd"
            return dataclasses.replace(group, dispatch=own)

        config = dataclasses.replace(self.config, groups=list(map(staffed, self.config.groups)))
        sim = Simulation(config, dispatch, control=self.control, log_events=log_events)
        for car, start, end in self._outages_in_order:
            for seconds, mode in (start, ServiceMode.OUT_OF_SERVICE), (end, ServiceMode.NORMAL):
                if seconds is not None:
                    tick = round(seconds * self.ticks_per_second)
                    sim.schedule_service_mode(tick, sim.elevators[car], mode)
        return sim

    def simulation(
        self,
        dispatch: str | DispatchStrategy = "etd",
        *,
        seed: int | np.random.SeedSequence | np.random.Generator | None = None,
        log_events: bool = True,
    ) -> Simulation:
        """One episode, ready to run. The same seed gives every strategy the same riders."""
        sim = self.empty_simulation(dispatch, log_events)
        sim.schedule_riders(**vars(self.arrivals(np.random.default_rng(seed))))
        return sim
