"""One algorithm on one scenario with one seed. The same function runs here and on a cluster."""

import hashlib
import re
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from elevator_agents.controllers import strategy_controller
from elevator_agents.seeds import training_seed
from elevator_agents.suite.protocol import (
    EPISODES,
    SEEDS,
    Run,
    current_version,
    library_versions,
    run_of,
    score,
)
from elevator_engine import InvalidState
from elevator_env.registration import env_id

LEARNERS = ("train", "ppo", "a2c", "dqn")
"""This package's training, and Stable-Baselines3's algorithms with their default settings."""
_ENDLESS = 2**62
_training = threading.Lock()
"""Stable-Baselines3 draws from global generators, so a process trains one job at a time."""


@dataclass(frozen=True)
class Job:
    algorithm: str
    """Its name in the results."""
    given: str
    """A learner, or a controller as the command line names it."""
    scenario: str
    scenario_version: int
    fingerprint: str
    """Changes with the code or the weights, so that an old result is not taken for a new one."""
    seed: int | None = None
    steps: int | None = None
    minutes: float | None = None

    @property
    def learns(self) -> bool:
        return self.given in LEARNERS

    @property
    def file_name(self) -> str:
        digest = hashlib.sha256(repr(self).encode()).hexdigest()[:12]
        name = re.sub(r"[^\w-]+", "_", self.algorithm)[:40]
        return f"{name}-{self.scenario}-{digest}.json"


def run_job(job: Job) -> Run:
    if job.scenario_version != current_version(job.scenario):
        raise InvalidState(f"a worker has another version of {job.scenario}; install the same")
    if not job.learns:
        return score(strategy_controller(job.given), job.scenario, algorithm=job.algorithm)
    import torch

    with _training:
        threads = torch.get_num_threads()
        # Sums depend on the number of threads, and results must not depend on the machine's.
        torch.set_num_threads(1)
        try:
            run = _train_scorer(job) if job.given == "train" else _train_stock(job)
        finally:
            torch.set_num_threads(threads)
    return replace(
        run,
        seed=job.seed,
        budget_steps=job.steps,
        budget_minutes=job.minutes,
        versions=library_versions("torch", "stable-baselines3", "sb3-contrib"),
    )


def _train_scorer(job: Job) -> Run:
    from elevator_agents.training import train

    with tempfile.TemporaryDirectory() as folder:
        policy = train(
            job.scenario,
            Path(folder, "run"),
            steps=job.steps,
            minutes=job.minutes,
            seed=job.seed or 0,
            threads=1,
            progress=False,
        )
        return score(policy, job.scenario, algorithm=job.algorithm)


def _train_stock(job: Job) -> Run:
    import stable_baselines3

    name = env_id("decision", job.scenario)
    learner = getattr(stable_baselines3, job.given.upper())
    model = learner("MlpPolicy", gym.make(name), seed=training_seed(job.seed or 0), device="cpu")
    start = time.monotonic()

    def has_time(*_: Any) -> bool:
        if job.minutes is None:
            return True
        spent = (time.monotonic() - start) / (60 * job.minutes)
        # DQN explores for a share of its steps, so keep its estimate of their number current.
        expected = model.num_timesteps / max(spent, 1e-9)
        model._total_timesteps = min(job.steps or _ENDLESS, expected)
        return spent < 1

    model.learn(job.steps or _ENDLESS, has_time)
    return run_of(_play(model, name), job.scenario, algorithm=job.algorithm, observe="full")


def _play(model: Any, name: str) -> list[dict[str, float]]:
    """The metrics of the protocol's episodes, played side by side without masks."""
    envs = gym.make_vec(name, EPISODES, threads=1)
    observations, _ = envs.reset(seed=SEEDS[0])
    finished: dict[int, dict[str, float]] = {}
    while len(finished) < EPISODES:
        actions, _ = model.predict(observations, deterministic=True)
        observations, _, terminated, truncated, info = envs.step(actions)
        for world in np.flatnonzero(terminated | truncated).tolist():
            metrics = {key: values[world] for key, values in info["metrics"].items()}
            finished.setdefault(world, metrics)
    return [finished[world] for world in range(EPISODES)]
