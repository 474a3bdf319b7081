"""Masked PPO in one file, with an observation and a reward of its own.

python examples/torch_loop.py
"""

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from elevator_agents import EnvAgent, evaluate
from elevator_env import Layout

SCENARIO = "small-lunch"
FEATURES = ["flight", "here", "ahead", "target", "own_riders", "waiting_with", "waiting_against"]
ENVS, STEPS, MINIBATCHES, GAMMA, LAMBDA, CLIP = 64, 64, 8, 0.9, 0.8, 0.2


def observe(layout: Layout, observations: np.ndarray) -> torch.Tensor:
    """A few of the deciding car's features: world × stop × feature."""
    rows = layout.split(observations).features[..., 0, :]
    return torch.from_numpy(np.stack([rows[name] for name in FEATURES], axis=-1))


def reward(info: dict) -> torch.Tensor:
    """The mean number of people held up during the step. Those who wait count double."""
    rider_seconds = 2 * info["waiting"] + info["riding"]
    seconds = info["elapsed_ticks"] / 10
    return torch.from_numpy(-rider_seconds / np.maximum(seconds, 0.1) / 50).float()


class Agent(nn.Module):
    """One network scores every stop, and another adds up their values."""

    def __init__(self) -> None:
        super().__init__()
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(len(FEATURES), 32), nn.Tanh(), nn.Linear(32, 1)) for _ in "ac"
        )

    def forward(self, rows: torch.Tensor, mask: torch.Tensor) -> tuple[Categorical, torch.Tensor]:
        logits = self.actor(rows)[..., 0].masked_fill(~mask, -1e9)
        return Categorical(logits=logits), self.critic(rows)[..., 0].sum(-1)


def train(updates: int = 60) -> EnvAgent:
    torch.manual_seed(0)
    envs = gym.make_vec(
        "elevator_env:ElevatorDecision-v0", ENVS, scenario=SCENARIO, autoreset_mode="SameStep"
    )
    layout, agent = envs.unwrapped.layout, Agent()
    optimizer = torch.optim.Adam(agent.parameters(), 3e-3)
    observations, info = envs.reset(seed=0)
    for _ in range(updates):
        batch, rewards, goes_on, values = [], [], [], []
        with torch.no_grad():
            for step in range(STEPS + 1):
                rows, mask = observe(layout, observations), torch.from_numpy(info["action_mask"])
                choice, value = agent(rows, mask)
                values.append(value)
                if step < STEPS:
                    action = choice.sample()
                    batch.append((rows, mask, action, choice.log_prob(action)))
                    observations, _, terminated, truncated, info = envs.step(action.numpy())
                    rewards.append(reward(info))
                    goes_on.append(torch.from_numpy(~(terminated | truncated)))
        advantages = torch.zeros(STEPS + 1, ENVS)
        for step in reversed(range(STEPS)):
            future = GAMMA * goes_on[step] * (values[step + 1] + LAMBDA * advantages[step + 1])
            advantages[step] = rewards[step] + future - values[step]
        advantage = advantages[:-1].flatten()
        target = advantage + torch.cat(values[:-1])
        advantage = (advantage - advantage.mean()) / advantage.std()
        rows, mask, action, log_prob = map(torch.cat, zip(*batch, strict=True))
        for part in torch.randperm(STEPS * ENVS).chunk(MINIBATCHES):
            choice, value = agent(rows[part], mask[part])
            ratio = (choice.log_prob(action[part]) - log_prob[part]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.min(ratio * advantage[part], clipped * advantage[part])
            optimizer.zero_grad()
            ((value - target[part]) ** 2 - gain).mean().backward()
            optimizer.step()

    @torch.no_grad()
    def act(observation: np.ndarray, mask: np.ndarray) -> int:
        choice, _ = agent(observe(layout, observation), torch.from_numpy(mask))
        return int(choice.mode)

    return EnvAgent(act, name="torch loop")


if __name__ == "__main__":
    print(evaluate(SCENARIO, [train(), "scan", "nearest_car"], episodes=10))
