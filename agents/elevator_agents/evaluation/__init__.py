"""Compares controllers on the same riders."""

from elevator_agents.evaluation.estimates import Estimate
from elevator_agents.evaluation.results import METRICS, Evaluation
from elevator_agents.evaluation.running import evaluate
from elevator_agents.evaluation.tables import comparison

__all__ = ["METRICS", "Estimate", "Evaluation", "comparison", "evaluate"]
