"""Randomised buildings and traffic, for training a policy that works anywhere."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from elevator_engine.config import MAX_CARS, Id, Positive, SimConfig, validated
from elevator_env.scenarios.errors import ScenarioError, located
from elevator_env.scenarios.files import from_tables
from elevator_env.scenarios.scenario import Duration, Scenario
from elevator_env.scenarios.schema import MAX_FLOORS
from elevator_env.scenarios.sources import ScenarioSource
from elevator_env.scenarios.traffic import PATTERNS, Mix

Split = Literal["train", "test"]
_STREAMS = {"train": 0x7A1, "test": 0x7E5}
_Stops = Annotated[Id, Field(ge=3, le=MAX_FLOORS)]
_Cars = Annotated[Id, Field(ge=1, le=MAX_CARS)]


def handling_capacity(config: SimConfig) -> float:
    """Riders per hour that a plain building can lift in up-peak, with cars 80% full.

    This is the classic round-trip formula, which assumes equal floors and populations.
    """
    positions = [stop.position for stop in config.stops]
    floors = len(positions) - 1
    floor_height = (max(positions) - min(positions)) / floors
    per_hour = 0.0
    for car in (car for line in config.all_lines for car in line.elevators):
        riders = 0.8 * car.weight_capacity / 75
        stops = floors * (1 - (1 - 1 / floors) ** riders)
        highest = floors - sum((floor / floors) ** riders for floor in range(1, floors))
        doors = (2 * car.door_transition_ticks + car.door_open_ticks) / config.ticks_per_second
        ramps = car.max_speed * (1 / car.acceleration + 1 / car.deceleration) / 2
        round_trip = (
            2 * highest * floor_height / car.max_speed
            + (stops + 1) * (doors + ramps)
            + 2 * riders * car.transfer_ticks / config.ticks_per_second
        )
        per_hour += 3600 * riders / round_trip
    return per_hour


@dataclass(eq=False)
class RandomBuildings(ScenarioSource):
    """A fixed pool of `size` random scenarios. The two splits share none."""

    split: Split = "train"
    size: int = field(default=2048, kw_only=True)
    min_stops: int = field(default=4, kw_only=True)
    max_stops: int = field(default=30, kw_only=True)
    min_cars: int = field(default=1, kw_only=True)
    max_cars: int = field(default=8, kw_only=True)
    load: tuple[float, float] = field(default=(0.15, 1.2), kw_only=True)
    """The bounds of the arrival rate, as a share of the building's `handling_capacity`."""
    seconds: float = field(default=3600.0, kw_only=True)

    def __post_init__(self) -> None:
        kinds = {
            "split": Split,
            "size": Annotated[Id, Field(ge=1)],
            "min_stops": _Stops,
            "max_stops": _Stops,
            "min_cars": _Cars,
            "max_cars": _Cars,
            "load": tuple[Positive, Positive],
            "seconds": Duration,
        }
        with located("RandomBuildings"):
            for name, kind in kinds.items():
                setattr(self, name, validated(kind, getattr(self, name), name))
            bounds = (self.min_stops, self.max_stops), (self.min_cars, self.max_cars), self.load
            for name, (low, high) in zip(("stops", "cars", "load"), bounds, strict=True):
                if low > high:
                    raise ScenarioError(f"{name}: the least, {low}, is above the most, {high}")
        self._pool: dict[int, Scenario] = {}

    def draw(self, rng: np.random.Generator) -> Scenario:
        return self[int(rng.integers(self.size))]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> Scenario:
        """A member of the pool: the same one on every machine, and the same object each time."""
        index = range(self.size)[index]
        if index not in self._pool:
            self._pool[index] = self._build(index)
        return self._pool[index]

    def _build(self, index: int) -> Scenario:
        rng = np.random.default_rng([_STREAMS[self.split], index])
        stops = int(rng.integers(self.min_stops, self.max_stops + 1))
        # Taller buildings have more cars, about one for every three floors.
        cars = int(
            np.clip(round(stops / 3 * rng.lognormal(-0.1, 0.4)), self.min_cars, self.max_cars)
        )
        building = _building(rng, stops)
        tables = {
            "building": building,
            "cars": _cars(rng, stops, cars),
            "traffic": _traffic(rng, building["basements"]),
            "episode": {"seconds": self.seconds},
        }
        [scenario] = from_tables(tables, f"random-{self.split}-{index}")
        rate = rng.uniform(*self.load) * handling_capacity(scenario.config)
        return scenario.replace(traffic=scenario.traffic.scaled(rate))


def _building(rng: np.random.Generator, stops: int) -> dict[str, Any]:
    basements = int(rng.integers(1, min(3, stops // 3) + 1)) if rng.random() < 0.25 else 0
    height = rng.uniform(3.0, 4.6)
    floors: dict[str, dict[str, float]] = {str(n): {} for n in range(-basements, stops - basements)}
    if rng.random() < 0.3:
        floors["0"]["height"] = height * rng.uniform(1.2, 2.5)
    if rng.random() < 0.4:
        for floor in floors.values():
            floor["population"] = rng.lognormal(4.0, 0.6)
    return {
        "floors": stops - basements,
        "basements": basements,
        "floor_height": height,
        "floor": floors,
    }


def _cars(rng: np.random.Generator, stops: int, count: int) -> list[dict[str, Any]]:
    acceleration = rng.uniform(0.7, 1.5)
    car = {
        "count": count,
        "speed": (0.8 + 0.135 * min(stops, 60)) * rng.uniform(0.65, 1.35),
        "acceleration": acceleration,
        "deceleration": acceleration * (rng.uniform(1.0, 1.4) if rng.random() < 0.2 else 1.0),
        "capacity": (500 + 40 * min(stops, 30)) * rng.uniform(0.7, 1.4),
        "door_time": rng.uniform(1.0, 3.0),
        "door_hold": rng.uniform(1.5, 4.0),
        "transfer_time": 0.0 if rng.random() < 1 / 3 else rng.uniform(0.7, 1.4),
    }
    if count == 1 or rng.random() < 0.85:
        return [car]
    others = int(rng.integers(1, count))
    unlike = {key: car[key] * rng.uniform(0.7, 1.3) for key in ("speed", "capacity")}
    return [car | {"count": count - others}, car | unlike | {"count": others}]


def _traffic(rng: np.random.Generator, basements: int) -> dict[str, Any]:
    """One rider an hour, to be scaled."""
    patterns = np.array(list(PATTERNS.values()))
    blend = rng.dirichlet([0.7] * len(Mix._fields))
    mix = patterns[rng.integers(len(patterns))] if rng.random() < 0.7 else blend
    entrances = {"0": 1.0}
    if rng.random() < 0.6:
        entrances |= {str(-n): rng.uniform(0.05, 0.3) for n in range(1, basements + 1)}
    return {
        "mix": dict(zip(Mix._fields, mix.tolist(), strict=True)),
        "per_hour": 1.0,
        "entrances": entrances,
        "group_size": rng.uniform(1.1, 2.0) if rng.random() < 0.15 else 1.0,
    }
