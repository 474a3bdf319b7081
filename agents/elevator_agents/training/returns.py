"""What PPO maximises: minus journey time, discounted by simulated seconds and not by steps.

With the discount tied to time, a step's reward can be its true cost, and no policy gains by
taking many short steps or few long ones.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from elevator_agents.sb3 import ElevatorVecEnv
from elevator_env import RewardWeights, Scenario

ARRIVAL_CREDIT = 0.9
"""In typical journeys. Arrivals do not depend on the policy, so crediting each with about what
it will cost takes their noise out of the advantages and adds no bias."""
_SAMPLE_SECONDS = 86_400.0


@lru_cache(maxsize=8192)
def typical_journey(scenario: Scenario) -> float:
    """Seconds, under a built-in strategy. As the unit of reward, it makes buildings count alike."""
    sim = scenario.simulation("etd", seed=0, log_events=False)
    sim.run(min(scenario.cap_ticks, sim.time.seconds_to_ticks(_SAMPLE_SECONDS)))
    delivered = sim.metrics.avg_journey_time * sim.dt
    return float(max(delivered, 10.0))


class TimedVecEnv(ElevatorVecEnv):
    """Rewards each step with its whole cost, and keeps how long it took in `seconds`."""

    def __init__(self, *args: Any, weights: RewardWeights, **options: Any) -> None:
        super().__init__(*args, **options)
        self.weights = weights
        self.seconds, self._unit, self._dt = np.zeros((3, self.num_envs))

    def reset(self) -> NDArray[np.float32]:
        observations = super().reset()
        self._begin(range(self.num_envs))
        return observations

    def _begin(self, worlds: Any) -> None:
        for world in worlds:
            scenario = self.native.worlds.scenarios[world]
            self._unit[world] = typical_journey(scenario)
            self._dt[world] = 1.0 / scenario.ticks_per_second

    def step_wait(self) -> VecEnvStepReturn:
        observations, _, done, infos = super().step_wait()
        info, weights = self.batch_info, self.weights
        cost = weights.waiting * info["waiting"] + weights.riding * info["riding"]
        cost += weights.long_waits * info["long_waits"] + weights.energy * info["energy"]
        cost += weights.giving_up * info["gave_up"]
        rewards = ARRIVAL_CREDIT * info["spawned"] - cost / self._unit
        self.seconds = info["elapsed_ticks"] * self._dt
        for world in np.flatnonzero(done):
            # The buffer leaves these steps out, so SB3 has nothing to bootstrap.
            infos[world]["TimeLimit.truncated"] = False
        self._begin(np.flatnonzero(done))
        return observations, rewards.astype(np.float32), done, infos
