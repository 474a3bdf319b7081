"""Scenarios from users' files: TOML, JSON, RON or a bare passenger list."""

import json
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from math import ceil, inf
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from elevator_engine.config import validated
from elevator_env.scenarios import schema
from elevator_env.scenarios.building import Plan
from elevator_env.scenarios.errors import ScenarioError, located, opened, unknown
from elevator_env.scenarios.floors import Floors, floor_number
from elevator_env.scenarios.flows import poisson_traffic
from elevator_env.scenarios.passengers import PassengerFile
from elevator_env.scenarios.scenario import Outage, Scenario
from elevator_env.scenarios.traffic import PassengerList, Traffic

MAX_BYTES = 8 * 2**20
LIST_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (".toml", ".json", ".ron", *LIST_SUFFIXES)

Options = Mapping[str, Any]
"""Those of `passengers`, `window` and `dates` that the caller gave. They override a file's."""
NO_OPTIONS: Options = MappingProxyType({})


def read_file(path: Path, options: Options) -> list[Scenario]:
    """The scenario in a file, or one for each window of its passenger list."""
    suffix = path.suffix.lower()
    if suffix in LIST_SUFFIXES:
        if "passengers" in options:
            raise ScenarioError(f"{path}: is a passenger list, not a building to put one in")
        return _in_plain_building(_passenger_file({**options, "passengers": str(path)}))
    with located(path):
        if suffix not in SUFFIXES:
            raise ScenarioError(f"a scenario file ends in one of {', '.join(SUFFIXES)}")
        with opened(path, MAX_BYTES) as file:
            text = file.read()
        try:
            if suffix == ".ron":
                from elevator_env.scenarios.ron import scenario_from_ron

                return with_options(scenario_from_ron(text, path.stem), options)
            return from_tables(_parse(text, suffix), path.stem, path.parent, options)
        except RecursionError:
            raise ScenarioError("is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} is given twice")
    return dict(pairs)


def _parse(text: str, suffix: str) -> Any:
    try:
        if suffix == ".json":
            return json.loads(text, object_pairs_hook=_without_repeats)
        return tomllib.loads(text)
    except ValueError as error:
        raise ScenarioError(f"not valid {suffix[1:].upper()}: {error}") from None


def from_tables(
    tables: Any, name: str = "scenario", folder: Path = Path(), options: Options = NO_OPTIONS
) -> list[Scenario]:
    """The scenarios that the content of a TOML or JSON file describes."""
    file: schema.ScenarioFile = validated(schema.ScenarioFile, tables)
    with located("building"):
        plan = Plan(file.building)
    table, seconds = file.traffic or schema.Traffic(), file.episode.seconds
    if table.passengers is None:
        if "passengers" in options:
            return with_options(_scenario(file, plan, name, PassengerList.empty()), options)
        with located("traffic"):
            traffic = poisson_traffic(table, plan, seconds or 3600.0)
        if table.schedule and not seconds:
            seconds = max(period.start + period.seconds for period in traffic.periods)
        return with_options(_scenario(file, plan, name, traffic, seconds or 3600.0), options)
    if seconds:
        raise ScenarioError("episode.seconds: a passenger list sets its own length; use window")
    own = table.model_dump(exclude_none=True) | {"passengers": str(folder / table.passengers)}
    building = _scenario(file, plan, name, PassengerList.empty())
    return with_options(building, own | dict(options))


def _scenario(
    file: schema.ScenarioFile, plan: Plan, name: str, traffic: Traffic, seconds: float = 3600.0
) -> Scenario:
    name, episode = file.name or name, file.episode
    config = plan.config(file, name)
    banks = [group.name for group in config.groups]
    if episode.agent is not None and episode.agent not in banks:
        with located("episode.agent"):
            raise unknown("bank", episode.agent, banks)
    return Scenario(
        name,
        config,
        traffic,
        seconds,
        episode.overtime_seconds,
        episode.control,
        agent_group=banks.index(episode.agent) if episode.agent else 0,
        outages=[Outage(**dict(outage)) for outage in file.outages],
    )


def with_options(scenario: Scenario, options: Options) -> list[Scenario]:
    """The scenario itself, or its building with the passenger list that the options name."""
    if not options:
        return [scenario]
    return _passenger_file(options).read(Floors(scenario.config.stops).id).episodes(scenario)


def _passenger_file(options: Options) -> PassengerFile:
    values: Any = dict(options)
    table: schema.Traffic = validated(schema.Traffic, values)
    weight, patience = table.weight or [75.0], table.patience or [inf]
    if len(weight) > 1 or len(patience) > 1:
        raise ScenarioError("traffic: beside passengers, weight and patience are single numbers")
    path = Path(str(table.passengers))
    return PassengerFile(path, table.window, table.dates, weight[0], patience[0])


def _numbered_floor(text: str) -> int:
    number = floor_number(text)
    if number is None:
        raise ScenarioError(
            f"{text[:40]!r} is not a floor number; floors with names need a scenario file "
            "that gives their order"
        )
    if abs(number) >= schema.MAX_FLOORS:
        raise ScenarioError(f"floor {number} is beyond the limit of {schema.MAX_FLOORS} floors")
    return number


def _in_plain_building(file: PassengerFile) -> list[Scenario]:
    """The list in a building of default floors and cars, with a car for every three floors."""
    recording = file.read(_numbered_floor)
    used = np.union1d(recording.riders.origins, recording.riders.destinations).tolist()
    ground = 1 if 1 in used and 0 not in used else 0
    floors, basements = max(used[-1] - ground + 1, 1), max(-used[0], 0)
    cars = min(ceil((floors + basements) / 3), 8)
    tables = {
        "building": {"floors": floors, "basements": basements, "ground_floor": ground},
        "cars": {"count": cars},
    }
    with located(file.path):
        described: Any = validated(schema.ScenarioFile, tables)
        plan = Plan(described.building)
        building = _scenario(described, plan, file.path.stem, PassengerList.empty())
        assumed = f"assumed building: {len(plan.floors)} floors of 4 m, {cars} × 1,000 kg, 2.5 m/s"
        return recording.episodes(building.replace(config=replace(building.config, name=assumed)))
