"""Puts MaskablePPO together with the scorer, its environments and its returns."""

from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from elevator_agents.kernels.scorer import Weights
from elevator_agents.policy import Description
from elevator_agents.training.buffer import PackedBuffer
from elevator_agents.training.learner import Learner
from elevator_agents.training.network import ScorerPolicy
from elevator_agents.training.returns import TimedVecEnv
from elevator_agents.training.settings import TrainSettings
from elevator_env.scenarios import ScenarioSource

_NEVER = 2**31
"""The run writes the logs, at its own count of steps."""


class PpoLearner(Learner):
    def __init__(
        self, source: ScenarioSource, settings: TrainSettings, needs: Description, seed: int
    ) -> None:
        self.settings, self._spent = settings, 0.0
        step = round(needs.step_seconds * source.ticks_per_second) if needs.step_seconds else 1
        env = TimedVecEnv(
            settings.view,
            settings.envs,
            source,
            weights=settings.reward,
            control=needs.control,
            observe=needs.observe,
            advice=needs.advice,
            ticks_per_step=step,
            features=True,
        )
        self.model = MaskablePPO(
            ScorerPolicy,
            env,
            learning_rate=lambda _: settings.learning_rate * (1.0 - self._spent),
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            clip_range=settings.clip_range,
            max_grad_norm=5.0,
            rollout_buffer_class=PackedBuffer,
            rollout_buffer_kwargs={
                "latest": lambda: (self.network.seen, env.seconds),
                "horizon": settings.horizon_seconds,
                "trace": settings.trace_seconds,
            },
            policy_kwargs={
                "layout": env.native.layout,
                "hidden": settings.hidden,
                "advice": needs.advice,
            },
            seed=seed,
            device=settings.device,
        )
        self.network: Any = self.model.policy
        self.optimizer = self.model.policy.optimizer

    def improve(self, spent: float, logger: Logger) -> int:
        """One rollout and one update."""
        self._spent, before = spent, self.model.num_timesteps
        self.model.ent_coef = self.settings.entropy * max(1.0 - 1.2 * spent, 0.05)
        self.model.set_logger(logger)
        self.model.learn(1, reset_num_timesteps=False, log_interval=_NEVER)
        return self.model.num_timesteps - before

    def weights(self) -> Weights:
        weights: Weights = self.network.scorer.export()
        return weights
