"""Scores a policy during training, on riders that neither training nor evaluation meets."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from statistics import geometric_mean

import numpy as np

from elevator_agents.episodes import run_episode
from elevator_agents.policy import Policy
from elevator_agents.policy_dispatch import PolicyDispatch
from elevator_agents.seeds import validation_seeds
from elevator_engine import Simulation
from elevator_env import Scenario, episode_metrics
from elevator_env.scenarios import ScenarioSource
from elevator_env.threads import available_cores


def validate(policy: Policy, source: ScenarioSource, episodes: int) -> float:
    """The geometric mean of the episodes' journey times, so that no building outweighs another."""
    scenarios = source.scenarios
    if scenarios and not any(scenario.is_random for scenario in scenarios):
        episodes = min(episodes, len(scenarios))
    rngs = list(map(np.random.default_rng, validation_seeds(episodes)))
    chosen = cycle(scenarios) if scenarios else map(source.draw, rngs)
    with ThreadPoolExecutor(available_cores()) as pool:
        times = list(pool.map(partial(_journey_time, policy), chosen, rngs))
    return geometric_mean([time for time in times if time > 0] or [1.0])


def episode_for(policy: Policy, scenario: Scenario, rng: np.random.Generator) -> Simulation:
    """One episode under the policy's own rules, ready to run."""
    if scenario.control != policy.description.control:
        scenario = scenario.replace(control=policy.description.control)
    return scenario.simulation(PolicyDispatch(policy), seed=rng, log_events=False)


def _journey_time(policy: Policy, scenario: Scenario, rng: np.random.Generator) -> float:
    sim = run_episode(episode_for(policy, scenario, rng), scenario)
    return episode_metrics(sim, scenario.cap_ticks)["journey_time"]
