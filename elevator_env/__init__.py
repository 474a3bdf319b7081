"""Gymnasium environments over the elevator engine. Importing this registers their ids."""

from elevator_env.actions import InvalidAction
from elevator_env.layout import Layout
from elevator_env.options import RewardWeights
from elevator_env.registration import register_envs
from elevator_env.results import episode_metrics, journeys
from elevator_env.scenarios import Scenario, load_scenario, load_scenarios
from elevator_env.single import ElevatorDecisionEnv, ElevatorDispatchEnv, ElevatorEnv
from elevator_env.vector import (
    ElevatorDecisionVectorEnv,
    ElevatorDispatchVectorEnv,
    ElevatorVectorEnv,
)

__all__ = [
    "ElevatorDecisionEnv",
    "ElevatorDecisionVectorEnv",
    "ElevatorDispatchEnv",
    "ElevatorDispatchVectorEnv",
    "ElevatorEnv",
    "ElevatorVectorEnv",
    "InvalidAction",
    "Layout",
    "RewardWeights",
    "Scenario",
    "episode_metrics",
    "journeys",
    "load_scenario",
    "load_scenarios",
]

register_envs()
