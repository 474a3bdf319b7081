"""Scenario files in TOML or JSON."""

from collections.abc import Mapping
from typing import Any

from elevator_engine.config import validated
from elevator_env.scenarios import schema
from elevator_env.scenarios.building import Plan
from elevator_env.scenarios.errors import ScenarioError, located, unknown
from elevator_env.scenarios.flows import poisson_traffic
from elevator_env.scenarios.scenario import Outage, Scenario


def scenario_from_tables(tables: Mapping[str, Any], name: str = "scenario") -> Scenario:
    file: Any = validated(schema.ScenarioFile, tables)
    name = file.name or name
    with located("building"):
        plan = Plan(file.building)
    config = plan.config(file, name)
    episode = file.episode
    with located("traffic"):
        if file.traffic is None:
            raise ScenarioError("is missing")
        traffic = poisson_traffic(file.traffic, plan, episode.seconds or 3600.0)
    end = max(p.start + p.seconds for p in traffic.periods) if file.traffic.schedule else 3600.0
    banks = [group.name for group in config.groups]
    if episode.agent is not None and episode.agent not in banks:
        raise unknown("bank", episode.agent, banks)
    return Scenario(
        name,
        config,
        traffic,
        episode.seconds or end,
        episode.overtime_seconds,
        episode.control,
        banks.index(episode.agent) if episode.agent else 0,
        [Outage(**dict(outage)) for outage in file.outages],
    )
