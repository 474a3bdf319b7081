"""Both views, single and vector, beside CartPole."""

import time
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.buildings import BUILDINGS, lunch
from benchmarks.measuring import Figure, Timer, require
from elevator_env.registration import env_id
from elevator_env.threads import available_cores

VIEWS = {"dispatch": "Per-tick view", "decision": "Decision view"}
CARTPOLE = "CartPole-v1"
COUNTS = (1, 16, 256, 4096)


class Player:
    """Steps an environment at random, and times only its `step`.

    The decision view gets a legal action each step, the others unmasked ones sampled beforehand.
    """

    def __init__(self, env: Any) -> None:
        self.env, self.native = env, env.unwrapped
        self.count = getattr(env, "num_envs", 1)
        self.info = env.reset(seed=0)[1]
        env.action_space.seed(0)
        self.actions = cycle([env.action_space.sample() for _ in range(101)])
        self.rng = np.random.default_rng(0)
        self.decides = getattr(self.native, "view", None) == "decision"

    def play(self, steps: int, clock: Callable[[], float] = time.process_time) -> float:
        """Returns the seconds that the steps took."""
        if not self.decides:
            return self._timed([next(self.actions) for _ in range(steps)], clock)
        # Reading the CPU clock would cost more than one small step does.
        clock = clock if self.count > 100 else time.perf_counter
        sample = self.native.layout.sample
        return sum(
            self._timed([sample(self.info["action_mask"], self.rng)], clock) for _ in range(steps)
        )

    def _timed(self, actions: list[Any], clock: Callable[[], float]) -> float:
        env, start = self.env, clock()
        for action in actions:
            _, _, terminated, truncated, self.info = env.step(action)
            if terminated is True or truncated is True:
                _, self.info = env.reset()
        return clock() - start

    def rate(
        self, timer: Timer, budget: float = 0.15, clock: Callable[[], float] = time.process_time
    ) -> float:
        """Steps per second, in the best of ten blocks."""
        steps = max(int(budget / 10 / (self.play(3, clock) / 3)), 2)
        blocks = [self.play(steps, clock) for _ in range(3 if timer.quick else 10)]
        return self.count * steps / min(blocks)

    def warmed_up(self, steps: int) -> "Player":
        """Take these steps, and more until riders have come and cars have moved."""
        sim = self.native.worlds.sims[0]
        self.play(steps)
        while not (sim.metrics.total_spawned and sim.metrics.total_distance):
            require(sim.current_tick < 20_000, "nothing happened")
            self.play(10)
        return self


def figures(timer: Timer) -> Iterator[Figure]:
    yield from _targets(timer)
    for building in BUILDINGS:
        for view, name in VIEWS.items():
            warm, scenario = 600 if view == "dispatch" else 40, lunch(building)
            single = Player(gym.make(env_id(view), scenario=scenario)).warmed_up(5 * warm)
            yield Figure(f"{name}, single", single.rate(timer), "/s", building)
            # More of the largest building would take gigabytes.
            for count in COUNTS[: 2 if timer.quick or building == BUILDINGS[-1] else None]:
                envs = gym.make_vec(env_id(view), count, scenario=scenario, threads=1)
                rate = Player(envs).warmed_up(warm).rate(timer)
                yield Figure(f"{name}, vector of {count:,}", rate, "/s", building)
        yield Figure("`reset()`", timer.each(single.env.reset), "s", building)


def _targets(timer: Timer) -> Iterator[Figure]:
    def side_by_side(ours: Player, theirs: Player, clock: Any = time.process_time) -> list[float]:
        """Taking turns, so that both meet the same load on the machine."""
        rates = [[p.rate(timer, 0.3, clock) for p in (ours, theirs)] for _ in range(3)]
        return np.max(rates, axis=0).tolist()

    def office(view: str, threads: int) -> Player:
        envs = gym.make_vec(env_id(view), 1024, scenario="office-lunch", threads=threads)
        player = Player(envs).warmed_up(3000 if view == "dispatch" else 200)
        require(all(sim.metrics.total_delivered for sim in envs.sims), "nobody was delivered")
        return player

    cartpole, cartpoles = Player(gym.make(CARTPOLE)), Player(gym.make_vec(CARTPOLE, 1024))
    single = Player(gym.make(env_id("dispatch"))).warmed_up(3000)
    ours, theirs = side_by_side(single, cartpole)
    yield Figure("CartPole, single", theirs, "/s")
    yield Figure("Per-tick view, single, office", ours / theirs, "× CartPole", at_least=1.5)

    for view, peer, unit, target, on_two in [
        ("dispatch", cartpoles, "× vector CartPole", 0.4, 1.0),
        ("decision", cartpole, "× CartPole", 2.0, 1.7),
    ]:
        what, one_core = f"{VIEWS[view]}, vector of 1,024, office", office(view, 1)
        ours, theirs = side_by_side(one_core, peer)
        if peer is cartpoles:
            yield Figure("CartPole, vector of 1,024", theirs, "/s")
        yield Figure(what, ours, "/s")
        yield Figure(what, ours / theirs, unit, at_least=target)
        if available_cores() > 1:
            two, one = side_by_side(office(view, 2), office(view, 1), time.perf_counter)
            yield Figure(f"{what}, two cores", two / one, "× one core", at_least=on_two)
