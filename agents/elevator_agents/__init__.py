"""Training, evaluation and the command line.

Each name is imported on first use, so that the command starts quickly and only training needs
PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elevator_agents.animation import render as render
    from elevator_agents.controllers import Controller as Controller
    from elevator_agents.env_agent import EnvAgent as EnvAgent
    from elevator_agents.episodes import run_episode as run_episode
    from elevator_agents.evaluation import Evaluation as Evaluation
    from elevator_agents.evaluation import evaluate as evaluate
    from elevator_agents.policy_dispatch import PolicyDispatch as PolicyDispatch
    from elevator_agents.report import write_report as write_report
    from elevator_agents.sb3 import ElevatorVecEnv as ElevatorVecEnv
    from elevator_agents.study import Study as Study
    from elevator_agents.study import simulate as simulate
    from elevator_agents.suite import benchmark as benchmark
    from elevator_agents.training import train as train

_MODULES = {
    "Controller": "controllers",
    "ElevatorVecEnv": "sb3",
    "EnvAgent": "env_agent",
    "Evaluation": "evaluation",
    "PolicyDispatch": "policy_dispatch",
    "Study": "study",
    "benchmark": "suite",
    "evaluate": "evaluation",
    "render": "animation",
    "run_episode": "episodes",
    "simulate": "study",
    "train": "training",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
