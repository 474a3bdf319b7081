"""A rollout buffer that keeps observations packed, and discounts by simulated time."""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples

from elevator_agents.training.network import Packed


class PackedBuffer(MaskableRolloutBuffer):
    """`latest` gives the step just taken: what the policy saw, and each world's seconds."""

    def __init__(
        self,
        *args: Any,
        latest: Callable[[], tuple[Packed, NDArray[np.float64]]],
        horizon: float,
        trace: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.latest, self.horizon, self.trace = latest, horizon, trace

    def reset(self) -> None:
        shape = self.buffer_size, self.n_envs
        self.seen: list[Packed] = []
        self.actions = np.zeros((*shape, self.action_dim), np.int64)
        self.rewards, self.values, self.log_probs = np.zeros((3, *shape), np.float32)
        self.seconds, self.episode_starts, self.advantages = np.zeros((3, *shape), np.float32)

    def add(self, *args: Any, **kwargs: Any) -> None:
        _, actions, rewards, starts, values, log_probs = args
        step = len(self.seen)
        seen, self.seconds[step] = self.latest()
        self.seen.append(seen)
        self.actions[step], self.rewards[step], self.episode_starts[step] = actions, rewards, starts
        self.values[step], self.log_probs[step] = values.cpu().ravel(), log_probs.cpu()

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: Any) -> None:
        """Generalised advantage estimation, with both decays following time."""
        following = np.vstack([self.values[1:], last_values.cpu().numpy().ravel()])
        # The agent cannot see the end of the traffic coming, so it is no outcome of its actions.
        goes_on = 1.0 - np.vstack([self.episode_starts[1:], dones])
        discount = np.exp(-self.seconds / self.horizon)
        errors = (self.rewards * np.sqrt(discount) + discount * following - self.values) * goes_on
        decay = discount * np.exp(-self.seconds / self.trace) * goes_on
        advantage = np.zeros(self.n_envs)
        for step in reversed(range(self.buffer_size)):
            self.advantages[step] = advantage = errors[step] + decay[step] * advantage
        self.returns = self.advantages + self.values
        # Crowded worlds have far larger advantages, which would drown out all the others.
        spread = np.sqrt(np.mean(self.advantages**2, axis=0))
        self.advantages /= spread + 0.25 * np.median(spread) + 1e-8

    def get(self, batch_size: int | None = None) -> Generator[Any, None, None]:
        """A batch is every world at a few steps drawn at random, so nothing has to be unpacked."""
        batches = max(self.buffer_size * self.n_envs // (batch_size or np.inf), 1)
        order = np.random.permutation(self.buffer_size)
        columns = self.values, self.log_probs, self.advantages, self.returns
        for steps in np.array_split(order, min(int(batches), self.buffer_size)):
            seen: Any = Packed.join([self.seen[step] for step in steps])
            actions = self.to_torch(self.actions[steps].reshape(-1, self.action_dim))
            numbers = (self.to_torch(column[steps].ravel()) for column in columns)
            yield MaskableRolloutBufferSamples._make([seen, actions, *numbers, None])
