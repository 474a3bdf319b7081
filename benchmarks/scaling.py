"""How time and memory grow with the job, and that they do not grow with age."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.buildings import lunch
from benchmarks.engine import run
from benchmarks.environments import Player
from benchmarks.measuring import Figure, Timer, in_new_process, peak_megabytes, require
from elevator_engine import RiderExited
from elevator_env.registration import env_id

FLAT = 1.2
"""The most that a late stretch may cost, against an early one, and still count as flat."""


def figures(timer: Timer) -> Iterator[Figure]:
    for what, job in ("riders", _riders), ("ticks", _ticks), ("environments", _environments):
        seconds = [timer.least(partial(job, size), budget=0.5) for size in (1, 10)]
        memory = [_peak_bytes(partial(job, size)) for size in (1, 10)]
        for cost, (one, ten) in ("time", seconds), ("memory", memory):
            yield Figure(f"Ten times the {what}: {cost}", ten / one, "×", at_most=12)
    episodes, days = (180, 9) if timer.quick else (1000, 30)
    for what, job, length in [
        (f"{episodes:,} episodes", _many_episodes, episodes),
        (f"{days} simulated days", _many_days, days),
    ]:
        times, megabytes = np.array(in_new_process(job, length))[1:].T  # the first loads the code
        quarter = len(times) // 4
        slowing = np.median(times[-quarter:]) / np.median(times[:quarter])
        yield Figure(f"{what}: time, last quarter against first", slowing, "×", at_most=FLAT)
        growth = megabytes[-1] - megabytes[quarter]
        yield Figure(f"{what}: memory gained after the first quarter", growth, "MB", at_most=2)


def _peak_bytes(job: Callable[[], Any]) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _riders(size: int) -> int:
    """The larger crowd is far more than the cars can carry."""
    return run(36_000, lunch("office").scaled(size).simulation("etd", seed=0))


def _ticks(size: int) -> int:
    hours = lunch("office").replace(seconds=3600 * size)
    return run(hours.traffic_ticks, hours.simulation("etd", seed=0))


def _environments(size: int) -> Player:
    return Player(gym.make_vec(env_id("decision"), 32 * size, threads=1)).warmed_up(100)


def _many_episodes(episodes: int) -> list[tuple[float, float]]:
    """Seconds per tick and peak memory for each twenty episodes of five minutes."""
    env, stretches = gym.make(env_id("decision"), scenario="office", seconds=300), []
    native: Any = env.unwrapped
    rng = np.random.default_rng(0)
    for _ in range(episodes // 20):
        start, ticks = time.process_time(), 0
        for _ in range(20):
            _, info = env.reset(seed=int(rng.integers(2**31)))
            while "metrics" not in info:
                info = env.step(native.layout.sample(info["action_mask"], rng))[4]
            require(info["metrics"]["delivered"], "nobody was delivered")
            ticks += native.sim.current_tick
        stretches.append(((time.process_time() - start) / ticks, peak_megabytes()))
    return stretches


def _many_days(days: int) -> list[tuple[float, float]]:
    """Seconds and peak memory for each day, draining events and despawning arrivals hourly."""
    scenario, rng, stretches = lunch("small"), np.random.default_rng(0), []
    sim = scenario.empty_simulation("etd")
    for _ in range(days):
        start, before = time.process_time(), sim.metrics.total_delivered
        for _ in range(24):
            riders = scenario.arrivals(rng)
            sim.schedule_riders(**vars(riders) | {"ticks": riders.ticks + sim.current_tick})
            sim.run(scenario.traffic_ticks)
            for event in sim.drain_events():
                if type(event) is RiderExited:
                    sim.despawn_rider(event.rider)
        require(sim.metrics.total_delivered - before > 5000, "too few were delivered")
        stretches.append((time.process_time() - start, peak_megabytes()))
    return stretches
