"""From the building, cars and banks of a scenario file to the engine's config."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from elevator_engine.config import (
    MAX_CARS,
    ElevatorConfig,
    GroupConfig,
    LineConfig,
    SimConfig,
    StopConfig,
)
from elevator_env.scenarios import schema
from elevator_env.scenarios.errors import ScenarioError, located
from elevator_env.scenarios.floors import Floors
from elevator_env.scenarios.traffic import Floats


def _numbered(building: schema.Building) -> list[StopConfig]:
    """The stops with their labels, and floor numbers as ids. Positions only give the order."""
    labels, basements = building.labels, building.basements or 0
    if labels is not None:
        if building.basements is None:
            # Taking the lowest of ["B1", "G", "1"] for the lobby would misplace all the traffic.
            if building.lobby is None:
                raise ScenarioError("with labels, also give lobby or basements")
            with located("lobby"):
                listed = Floors([StopConfig(2**30, label, at) for at, label in enumerate(labels)])
                basements = listed.level(building.lobby)
        floors = len(labels) - basements
        if floors < 1 or building.floors not in (None, floors, len(labels)):
            raise ScenarioError(f"{len(labels)} labels do not match floors and basements")
    elif building.floors is None:
        raise ScenarioError("give floors (how many) or labels")
    else:
        floors = building.floors
    if not 2 <= floors + basements <= schema.MAX_FLOORS:
        raise ScenarioError(f"a building has from 2 to {schema.MAX_FLOORS} floors")
    numbers = [*range(-basements, 0), *range(building.ground_floor, building.ground_floor + floors)]
    names = labels or map(str, numbers)
    return [StopConfig(n, name, n) for n, name in zip(numbers, names, strict=True)]


class Plan:
    """The floors of a building: their stops, who is on them, and which is the lobby."""

    def __init__(self, building: schema.Building) -> None:
        stops = _numbered(building)
        numbered = Floors(stops)
        heights = [building.floor_height] * len(stops)
        people: dict[int, float] = {}
        for name, floor in building.floor.items():
            with located(f"floor.{name}"):
                for level in numbered.levels([name]):
                    heights[level] = floor.height or heights[level]
                    if floor.label is not None:
                        stops[level] = replace(stops[level], name=floor.label)
                    if floor.population is not None:
                        people[level] = floor.population
        positions = list(accumulate(heights[:-1], initial=0.0))
        ground = numbered.ids.index(building.ground_floor)
        self.floors = Floors(
            [
                replace(stop, position=position - positions[ground])
                for stop, position in zip(stops, positions, strict=True)
            ]
        )
        for stop in stops:
            self.floors.level(stop.name)  # Refuses a label that two floors share.
        with located("lobby"):
            self.lobby = ground if building.lobby is None else self.floors.level(building.lobby)
        self.population = self._population(people, building.population)

    def _population(self, people: dict[int, float], usual: float | None) -> Floats | None:
        if not people and usual is None:
            return None
        counts = []
        for level, stop in enumerate(self.floors.stops):
            count = people.get(level, 0.0 if level == self.lobby else usual)
            if count is None:
                raise ScenarioError(
                    f"floor {stop.name} has no population, though others do; give it one, "
                    "or set population in [building] for all such floors"
                )
            counts.append(count)
        return np.array(counts)

    def config(self, file: schema.ScenarioFile, name: str) -> SimConfig:
        banks = file.banks or [schema.Bank.model_construct(name="", cars=file.cars or [])]
        if sum(cars.count for bank in banks for cars in bank.cars) > MAX_CARS:
            raise ScenarioError(f"a building has at most {MAX_CARS} cars")
        if len({bank.name for bank in banks}) < len(banks):
            raise ScenarioError("banks: each needs a name of its own")
        rate = file.episode.ticks_per_second
        lines = [self._line(number, bank, rate) for number, bank in enumerate(banks)]
        groups = [
            GroupConfig(number, [number], bank.name, bank.dispatch, bank.reposition)
            for number, bank in enumerate(banks)
        ]
        config = SimConfig(
            name=name,
            stops=self.floors.stops,
            lobby=self.floors.ids[self.lobby],
            ticks_per_second=rate,
        )
        if file.banks:
            return replace(config, lines=lines, groups=groups)
        return replace(config, elevators=lines[0].elevators)

    def _ids(self, names: Sequence[str]) -> list[int]:
        return [self.floors.ids[level] for level in self.floors.levels(names)]

    def _line(self, number: int, bank: schema.Bank, ticks_per_second: float) -> LineConfig:
        with located(f"bank {bank.name!r}" if bank.name else "cars"):
            serves = self._ids(bank.serves) if bank.serves else self.floors.ids
            elevators = []
            for cars in bank.cars:
                elevators += [self._car(cars, serves, ticks_per_second)] * cars.count
        return LineConfig(number, serves, elevators, bank.name)

    def _car(self, cars: schema.Cars, serves: list[int], ticks_per_second: float) -> ElevatorConfig:
        def ticks(seconds: float) -> int:
            return round(seconds * ticks_per_second)

        skips = self._ids(cars.skips)
        stops = [stop for stop in serves if stop not in skips]
        if len(stops) < 2:
            raise ScenarioError("a car must serve at least two floors")
        lobby = self.floors.ids[self.lobby]
        start = lobby if lobby in stops else stops[0]
        if cars.start is not None and (start := self.floors.id(cars.start)) not in stops:
            raise ScenarioError(f"start: these cars do not serve floor {cars.start}")
        return ElevatorConfig(
            max_speed=cars.speed,
            acceleration=cars.acceleration,
            deceleration=cars.deceleration or cars.acceleration,
            weight_capacity=cars.capacity,
            door_open_ticks=max(ticks(cars.door_hold), 1),
            door_transition_ticks=max(ticks(cars.door_time), 1),
            transfer_ticks=max(ticks(cars.transfer_time), 1),
            turn_ticks=ticks(cars.turn_time),
            starting_stop=start,
            restricted_stops=tuple(skips),
        )
