"""Learns from rollouts: what is gained by giving a car another stop than route_etd advises?

The scorer is fitted so that the difference between two stops' scores predicts the riders' seconds
that one saves over the other. A step is one such trial.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.logger import Logger

from elevator_agents.kernels.scorer import Weights, scratch_size
from elevator_agents.kernels.trials import DRAWS, TRIAL, try_alternatives
from elevator_agents.policy import LEARNED_FEATURES, Description, Policy
from elevator_agents.training.learner import Learner
from elevator_agents.training.network import Scorer
from elevator_agents.training.settings import TrainSettings
from elevator_agents.training.validation import episode_for
from elevator_engine import InvalidConfig
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.state.codes import Pause
from elevator_env import Scenario
from elevator_env.kernels.rows import CONTEXT, FEATURES
from elevator_env.scenarios import ScenarioSource
from elevator_env.threads import available_cores

SECONDS_PER_POINT = 10.0
"""Riders' seconds for one point of score."""
EPISODES_PER_UPDATE = 16
DECISIONS_TRIED = 500
"""In an episode, so that busy buildings do not crowd out quiet ones."""
REUSE = 5
"""How often a trial is learned from, on average."""
MEMORY = 4_000_000
"""The most trials kept, at about 230 bytes each."""
_DECISIONS_PER_RIDER = 2.5
_TRIALS_PER_CALL = 2048
_ADVISED = LEARNED_FEATURES.index("advised")


class TrialLearner(Learner):
    def __init__(
        self, source: ScenarioSource, settings: TrainSettings, needs: Description, seed: int
    ) -> None:
        if (needs.view, needs.control, needs.advice) != ("decision", "collective", True):
            reason = "rollouts need the decision view, collective rules and advice"
            raise InvalidConfig("method", reason)
        self.source, self.settings, self.needs = source, settings, needs
        self.rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        self.network: Scorer = Scorer(settings.hidden, {"advised": 0.5}).to(settings.device)
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        self._memory = np.empty((MEMORY, TRIAL + 1), np.float16)
        self._count = 0
        _ = try_alternatives.compiled  # before the budget's clock starts

    def weights(self) -> Weights:
        weights = self.network.export()
        # The best of several noisy estimates looks better than it is.
        weights.linear[_ADVISED] += self.settings.margin_seconds / SECONDS_PER_POINT
        return weights

    def improve(self, spent: float, logger: Logger) -> int:
        rngs = self.rng.spawn(EPISODES_PER_UPDATE)
        scenarios = [self.source.draw(rng) for rng in rngs]
        play = partial(self._try_episode, Policy(self.needs, self.weights()))
        with ThreadPoolExecutor(available_cores()) as pool:
            trials = np.concatenate(list(pool.map(play, scenarios, rngs)))
        if not len(trials):
            raise InvalidConfig("scenario", "its episodes are too short, or offer no choices")
        self._memory[(self._count + np.arange(len(trials))) % MEMORY] = trials
        self._count += len(trials)
        self.optimizer.param_groups[0]["lr"] = 0.5 * self.settings.learning_rate * (1.0 - spent)
        for _ in range(-(-REUSE * len(trials) // self.settings.batch_size)):
            logger.record_mean("train/loss", self._fit_batch())
        return len(trials)

    def _try_episode(
        self, policy: Policy, scenario: Scenario, rng: np.random.Generator
    ) -> NDArray[np.float32]:
        """An episode's trials, each followed by its weight in the fit."""
        sim = episode_for(policy, scenario, rng)
        state, slot = sim.state, sim.group_slot(scenario.agent_group)
        horizon = max(sim.time.seconds_to_ticks(self.settings.trial_seconds), 1)
        until = scenario.traffic_ticks - horizon
        share = DECISIONS_TRIED / (_DECISIONS_PER_RIDER * sim.scheduled_count + 1)
        values = np.empty(CONTEXT + FEATURES * state.groups[slot].stops, np.float32)
        work = policy.weights, values, np.empty(scratch_size(policy.weights), np.float32)
        found = [np.empty((0, TRIAL), np.float32)]
        while pause := engine(state, ADVANCE, until, 0):
            if pause != Pause.DISPATCH or state.clock.asking != slot:
                sim.serve(pause, state.clock.tick)
                continue
            trials = np.empty((_TRIALS_PER_CALL, TRIAL), np.float32)
            draws = rng.random(DRAWS * _TRIALS_PER_CALL)
            plan = slot, until, horizon, share
            found.append(
                trials[: try_alternatives(state, state.copy(), *plan, *work, draws, trials)]
            )
        trials = np.concatenate(found)
        trials = trials[np.isfinite(trials[:, -1])]
        trials[:, -1] /= SECONDS_PER_POINT
        # The noisier an episode's gains, the less each says.
        weight = 10.0 / (1.0 + np.square(trials[:, -1]).sum() / max(len(trials), 1))
        return np.column_stack([trials, np.full(len(trials), weight)]).clip(-6e4, 6e4)

    def _fit_batch(self) -> float:
        picks = self.rng.integers(min(self._count, MEMORY), size=self.settings.batch_size)
        batch = torch.from_numpy(self._memory[picks]).to(self.settings.device, torch.float32)
        context, advised, other, gain, weight = batch.split_with_sizes(
            [CONTEXT, FEATURES, FEATURES, 1, 1], 1
        )
        shared = self.network.context(context)
        expected = self.network.learned(shared, other) - self.network.learned(shared, advised)
        loss = (weight[:, 0] * (expected - gain[:, 0]).square()).mean()
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        self.optimizer.step()
        return loss.item()
