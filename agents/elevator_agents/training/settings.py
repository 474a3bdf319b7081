"""Everything that shapes a training run."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from elevator_engine.config import (
    Control,
    Fraction,
    NonNegative,
    Observe,
    Positive,
    PositiveTicks,
    Settings,
    Tick,
)
from elevator_env import RewardWeights
from elevator_env.layout import View

Count = PositiveTicks
Width = Annotated[Count, Field(ge=2, le=1024)]
DEFAULT_STEPS = {"ppo": 5_000_000, "rollouts": 2_000_000}
_REWARD = RewardWeights(long_waits=0.3)


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    method: Literal["ppo", "rollouts"] = "ppo"
    view: View = "decision"
    observe: Observe = "full"
    advice: bool = True
    """Whether the policy is shown what route_etd would do, and starts out by following it."""
    control: Control | None = None
    """By default the scenarios' own."""
    ticks_per_step: Count | None = None
    """For the per-tick view; by default one second's worth."""
    steps: Annotated[Tick, Field(ge=1)] | None = None
    minutes: Positive | None = None
    """Training ends at whichever budget runs out first. Only steps reproduce a run exactly."""
    seed: Tick = 0
    device: str = "cpu"
    threads: Count = 1
    """For torch. The networks are too small to gain much from more."""
    envs: Count = 256
    rollout_steps: Annotated[Count, Field(ge=2)] = 64
    batch_size: Annotated[Count, Field(ge=2)] = 2048
    epochs: Count = 1
    learning_rate: Positive = 7e-3
    """It falls to 0 over the budget."""
    entropy: NonNegative = 0.01
    """The weight of the entropy bonus. It falls to a twentieth of this."""
    clip_range: Fraction = 0.2
    horizon_seconds: Positive = 90.0
    """The time over which the discount falls by a factor of e."""
    trace_seconds: Positive = 10.0
    """The same for the weight that advantages give to rewards, rather than to the critic."""
    hidden: tuple[Width, Width] = (64, 32)
    reward: RewardWeights = _REWARD
    trial_seconds: Positive = 35.0
    """How far the rollouts method simulates each choice."""
    margin_seconds: NonNegative = 1.5
    """The gain that it must expect before it departs from the advice."""
    validations: Count = 5
    """How often the policy is scored, to keep the best."""
    validation_episodes: Count = 120
