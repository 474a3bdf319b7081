"""Training, policies in a simulation, and evaluation."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.buildings import BUILDINGS, lunch, timed_ticks
from benchmarks.measuring import Figure, Timer, require
from elevator_agents import PolicyDispatch, evaluate
from elevator_engine import Simulation
from elevator_env import load_scenarios
from elevator_env.registration import env_id
from elevator_env.threads import available_cores

EVALUATION = """
from elevator_agents import PolicyDispatch, evaluate
rivals = ["look", "nearest_car", "etd", "rsr", "conventional", PolicyDispatch.pretrained()]
print(sum(row["delivered"] > 0 for row in evaluate("office", rivals, 25, threads=2)))
"""


def figures(timer: Timer) -> Iterator[Figure]:
    for building in BUILDINGS:
        compiled = _tick_seconds(timer, building, PolicyDispatch.pretrained())
        yield Figure("A tick of `run()`, the pretrained policy", compiled, "s", building)
        rng = np.random.default_rng(0)
        function = PolicyDispatch(lambda _, mask, rng=rng: rng.choice(np.flatnonzero(mask)))
        seconds = _tick_seconds(timer, building, function)
        yield Figure("A tick of `run()`, a Python function as policy", seconds, "s", building)
        short = lunch(building).replace(seconds=timed_ticks(building) / 10)
        episodes = partial(evaluate, short, ["etd"], 4, threads=1)
        seconds = timer.least(episodes, check=lambda rows: all(row["delivered"] for row in rows))
        yield Figure("An episode of `evaluate()`, `etd`", seconds / 4, "s", building)
    if available_cores() > 1:
        seconds = min(_evaluation() for _ in range(1 if timer.quick else 2))
        what = "`evaluate()`: five built-ins and the policy, 100 office hours, two cores"
        yield Figure(what, seconds, "s", at_most=5)
    if find_spec("sb3_contrib"):
        yield from _stable_baselines(timer)


def _tick_seconds(timer: Timer, building: str, policy: PolicyDispatch) -> float:
    """Untrained policies may deliver nobody, so moving the cars counts as their work."""
    ticks = timed_ticks(building) // (5 if building == BUILDINGS[-1] else 1)

    def drive(sim: Simulation) -> float:
        sim.run(ticks)
        return sim.metrics.total_distance

    return timer.least(drive, lunch(building).simulation(policy, seed=0).clone) / ticks


def _evaluation() -> float:
    began = time.perf_counter()
    served = subprocess.check_output([sys.executable, "-c", EVALUATION])
    require(int(served) == 600, "some episodes delivered nobody")
    return time.perf_counter() - began


def _stable_baselines(timer: Timer) -> Iterator[Figure]:
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    from elevator_agents import ElevatorVecEnv
    from elevator_agents.training import TrainSettings
    from elevator_agents.training.learner import describe
    from elevator_agents.training.ppo import PpoLearner

    settings = TrainSettings()
    torch.set_num_threads(settings.threads)

    def make_learner(scenario: Any) -> Any:
        source = load_scenarios(scenario)
        return PpoLearner(source, settings, describe(source, settings), seed=0).model

    for building in BUILDINGS:
        env = gym.make(env_id("decision"), scenario=lunch(building))
        model = PolicyDispatch(MaskablePPO("MlpPolicy", env, n_steps=64, seed=0), env)
        seconds = _tick_seconds(timer, building, model)
        yield Figure("A tick of `run()`, an SB3 model as policy", seconds, "s", building)
        envs = ElevatorVecEnv("decision", 128, lunch(building), threads=1)
        yield Figure("SB3 `VecEnv` of 128, decision view", _vec_env(timer, envs), "/s", building)
        if building != BUILDINGS[-1] and not timer.quick:
            learner = make_learner(lunch(building))
            yield Figure("Default training", _training(timer, learner)[0], "/s", building)

    native, stock = make_learner("office"), make_learner("office")
    options = {"scenario": "office", "advice": settings.advice, "reward": settings.reward}
    stock.set_env(DummyVecEnv([partial(gym.make, env_id("decision"), **options)] * settings.envs))
    (ours, share), (theirs, _) = _training(timer, native), _training(timer, stock)
    yield Figure("Default training, office", ours / theirs, "× `DummyVecEnv`", at_least=2)
    yield Figure("Default training, office: time in the environment", 100 * share, "%", at_most=25)


def _vec_env(timer: Timer, envs: Any) -> float:
    rng, times = np.random.default_rng(0), []
    envs.reset()
    for _ in range(30 if timer.quick else 100):
        actions = envs.native.layout.sample(envs.native.action_masks(), rng)
        start = time.process_time()
        rewards = envs.step(actions)[1]
        np.stack(envs.env_method("action_masks"))
        times.append(time.process_time() - start)
    require(rewards.any(), "nobody came")
    return envs.num_envs * 10 / sum(times[-10:])


def _training(timer: Timer, learner: Any) -> tuple[float, float]:
    """Steps per second, and the share of them that the environment takes."""
    inside, runs = [], []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            start = time.process_time()
            result = method(*args, **kwargs)
            inside.append(time.process_time() - start)
            return result

        return call

    env = learner.env
    env.step, env.env_method = timed(env.step), timed(env.env_method)
    for _ in range(2 if timer.quick else 4):
        inside.clear()
        start, before = time.process_time(), learner.num_timesteps
        learner.learn(1, reset_num_timesteps=False)
        seconds = time.process_time() - start
        runs.append(((learner.num_timesteps - before) / seconds, sum(inside) / seconds))
    return max(runs[1:])
