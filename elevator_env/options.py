"""The options that all four environments share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from elevator_engine.config import (
    MAX_CARS,
    MAX_STOPS,
    Control,
    NonNegative,
    Observe,
    PositiveTicks,
    Settings,
)

MAX_OBSERVATION = 50_000_000
"""The most numbers in one observation."""


@dataclass(frozen=True)
class RewardWeights(Settings):
    """What each cost counts for, in seconds of one rider's time."""

    waiting: NonNegative = 1.0
    riding: NonNegative = 1.0
    long_waits: NonNegative = 0.0
    """Per second, for each minute that a rider has already waited."""
    energy: NonNegative = 0.0
    """Per unit of net energy; per metre travelled if no car has an energy profile."""
    giving_up: NonNegative = 300.0


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    """What is left at None comes from the scenario, or from the view."""

    control: Control | None = None
    observe: Observe = "full"
    ticks_per_step: PositiveTicks = 1
    """For the per-tick view."""
    features: bool | None = None
    """Whether to observe feature rows; by default only the decision view does."""
    advice: bool = False
    """Whether the features include what route_etd would do. Otherwise those are 0."""
    max_stops: Annotated[PositiveTicks, Field(le=MAX_STOPS)] | None = None
    max_cars: Annotated[PositiveTicks, Field(le=MAX_CARS)] | None = None
    seconds: NonNegative | None = None
    """How long riders keep arriving."""
    reward: RewardWeights | Mapping[str, float] = RewardWeights()
