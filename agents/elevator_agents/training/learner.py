"""What a run needs of a learning method."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from elevator_agents.kernels.scorer import Weights
from elevator_agents.policy import Description
from elevator_agents.training.settings import TrainSettings
from elevator_engine import InvalidConfig
from elevator_env.scenarios import ScenarioSource


class Learner(ABC):
    network: torch.nn.Module
    optimizer: torch.optim.Optimizer

    @abstractmethod
    def improve(self, spent: float, logger: Logger) -> int:
        """Learn for a moment, with this share of the budget gone; returns the steps taken."""

    @abstractmethod
    def weights(self) -> Weights: ...


def describe(source: ScenarioSource, settings: TrainSettings) -> Description:
    """What the policy will need of the groups that it is plugged into."""
    scenarios = source.scenarios or (source.draw(np.random.default_rng(0)),)
    controls = {settings.control or scenario.control for scenario in scenarios}
    if len(controls) > 1:
        raise InvalidConfig("control", "the scenarios have different rules; choose one for all")
    step_seconds = None
    if settings.view == "dispatch":
        if len({scenario.ticks_per_second for scenario in scenarios}) > 1:
            raise InvalidConfig("view", "the per-tick view needs scenarios of one tick rate")
        rate = scenarios[0].ticks_per_second
        step_seconds = (settings.ticks_per_step or max(round(rate), 1)) / rate
    elif settings.ticks_per_step:
        raise InvalidConfig("ticks_per_step", "applies only to the per-tick view")
    return Description(
        view=settings.view,
        control=controls.pop(),
        observe=settings.observe,
        advice=settings.advice,
        step_seconds=step_seconds,
    )


def require_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).partition("\n")[0]
        raise InvalidConfig("device", f"cannot use {device!r}: {reason}") from None
