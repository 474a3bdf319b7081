"""Starting up, reading files and drawing."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium as gym
import numpy as np

from benchmarks.buildings import BUILDINGS, TENFOLD_FILE, lunch
from benchmarks.environments import Player
from benchmarks.measuring import Figure, Timer, require
from elevator_env import load_scenario
from elevator_env.registration import env_id
from elevator_env.scenarios import scenario_text

FIRST_STEP = """
import gymnasium as gym
env = gym.make("elevator_env:ElevatorDispatch-v0")
env.reset(seed=0)
print(env.step(env.action_space.sample())[4]["elapsed_ticks"])
"""


def figures(timer: Timer) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        if not timer.quick:
            seconds = _first_step(ELEVATOR_ENV_CACHE=folder)
            yield Figure("Start to first step, the first time ever", seconds, "s", at_most=45)
        yield Figure("Start to first step", min(_first_step() for _ in range(3)), "s", at_most=2)
        for building in BUILDINGS:
            yield from _reading(timer, building, Path(folder))
            for mode in ("rgb_array", "ansi"):
                env = gym.make(env_id("dispatch"), scenario=lunch(building), render_mode=mode)
                Player(env).warmed_up(600)
                yield Figure(f"`render()`, `{mode}`", timer.each(env.render, len), "s", building)


def _first_step(**variables: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, command = spent(), [sys.executable, "-c", FIRST_STEP]
    require(int(subprocess.check_output(command, env=os.environ | variables)) == 1, "no tick ran")
    return spent() - before


def _reading(timer: Timer, building: str, folder: Path) -> Iterator[Figure]:
    file, passengers = folder / "building.toml", folder / "passengers.csv"
    tenfold = building == BUILDINGS[-1]
    file.write_text(TENFOLD_FILE.read_text() if tenfold else scenario_text(f"{building}-lunch"))
    yield Figure("Reading a scenario file", timer.each(partial(load_scenario, file)), "s", building)
    riders = lunch(building).arrivals(np.random.default_rng(0))
    rows = np.column_stack([riders.ticks / 10, riders.origins, riders.destinations])
    np.savetxt(passengers, rows, "%g", ",", header="time,origin,destination", comments="")
    seconds = timer.each(
        partial(load_scenario, file, passengers=passengers),
        lambda scenario: scenario.traffic.expected_riders(3600) == len(rows),
    )
    yield Figure("Reading it with an hour's passenger list", seconds, "s", building)
