"""The benchmark suite: a fixed protocol on the built-in scenarios, and its statistics."""

from elevator_agents.suite.protocol import Run, score
from elevator_agents.suite.results import Results, Standing
from elevator_agents.suite.running import benchmark

__all__ = ["Results", "Run", "Standing", "benchmark", "score"]
