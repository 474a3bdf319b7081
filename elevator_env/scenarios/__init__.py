"""Buildings and their traffic: built in, read from users' files, or drawn at random."""

from elevator_env.scenarios.builtin import scenario_names, scenario_text
from elevator_env.scenarios.errors import ScenarioError
from elevator_env.scenarios.random_buildings import RandomBuildings, handling_capacity
from elevator_env.scenarios.scenario import Outage, Scenario
from elevator_env.scenarios.sources import (
    ScenarioLike,
    ScenarioSource,
    load_scenario,
    load_scenarios,
)
from elevator_env.scenarios.traffic import Arrivals, PassengerList, Period, PoissonTraffic, Traffic

__all__ = [
    "Arrivals",
    "Outage",
    "PassengerList",
    "Period",
    "PoissonTraffic",
    "RandomBuildings",
    "Scenario",
    "ScenarioError",
    "ScenarioLike",
    "ScenarioSource",
    "Traffic",
    "handling_capacity",
    "load_scenario",
    "load_scenarios",
    "scenario_names",
    "scenario_text",
]
