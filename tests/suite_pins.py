"""Freezes the suite's results: `python -m tests.suite_pins`.

It adds the ids that are new, and leaves the others as they are. With `--overwrite`, which is only
for versions that were never released, it freezes them all again.
"""

import json
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

from elevator_agents.suite.protocol import BASELINE, BASELINE_FILE, current_version, score
from elevator_env.registration import VIEWS, env_id
from elevator_env.scenarios import scenario_names

PINS_FILE = Path(__file__).parent / "data" / "suite_pins.json"
IDS = [env_id(view, scenario) for scenario in scenario_names() for view in VIEWS]
STEPS = {"decision": 600, "dispatch": 3000}


def trace(name):
    """Sums over the start of an episode with seeded legal actions."""
    env = gym.make(name).unwrapped
    rng = np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    weights = rng.uniform(0.5, 1.5, observation.shape)
    sums = dict.fromkeys(["observations", "rewards", "masks", "ticks"], 0.0)
    for _ in range(STEPS[env.view]):
        action = env.layout.sample(info["action_mask"], rng)
        observation, reward, terminated, truncated, info = env.step(action)
        sums["observations"] += float(weights @ observation)
        sums["rewards"] += reward
        sums["masks"] += int(info["action_mask"].sum())
        sums["ticks"] += info["elapsed_ticks"]
        if terminated or truncated:
            break
    return {"size": observation.size} | {key: round(value, 4) for key, value in sums.items()}


def versioned(scenario):
    return f"{scenario}-v{current_version(scenario)}"


def _freeze(path, key, fresh, overwrite, **facts):
    kept = {} if overwrite else json.loads(path.read_text())[key]
    lines = [
        f"  {json.dumps(name)}: {json.dumps(kept.get(name) or make())}" for name, make in fresh
    ]
    head = json.dumps({"format_version": 1, **facts})[:-1]
    path.write_text(f'{head}, "{key}": {{\n' + ",\n".join(lines) + "\n}}\n")


def _times(scenario):
    return score(BASELINE, scenario).journey_times


if __name__ == "__main__":
    overwrite = sys.argv[1:] == ["--overwrite"]
    _freeze(PINS_FILE, "pins", [(name, lambda n=name: trace(n)) for name in IDS], overwrite)
    times = [(versioned(name), lambda n=name: _times(n)) for name in scenario_names()]
    _freeze(BASELINE_FILE, "journey_times", times, overwrite, baseline=BASELINE)
