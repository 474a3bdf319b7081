"""One controller in one building, measured as lift engineers measure it."""

from elevator_agents.study.results import Study
from elevator_agents.study.riders import RiderTimes
from elevator_agents.study.running import simulate
from elevator_agents.study.tables import overview

__all__ = ["RiderTimes", "Study", "overview", "simulate"]
