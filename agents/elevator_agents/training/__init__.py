"""Trains the per-stop scorer with MaskablePPO or from rollouts."""

from elevator_agents.training.run import resume, train
from elevator_agents.training.settings import TrainSettings

__all__ = ["TrainSettings", "resume", "train"]
