"""Scores a policy during training, on riders that neither training nor evaluation meets."""

from statistics import geometric_mean

import numpy as np

from elevator_agents.policy import Policy
from elevator_agents.policy_dispatch import PolicyDispatch
from elevator_agents.seeds import validation_seeds
from elevator_env import episode_metrics
from elevator_env.scenarios import ScenarioSource


def validate(policy: Policy, source: ScenarioSource, episodes: int) -> float:
    """The geometric mean of the episodes' journey times, so that no building outweighs another."""
    scenarios, times = source.scenarios, []
    if scenarios and not any(scenario.is_random for scenario in scenarios):
        episodes = min(episodes, len(scenarios))
    for number, seed in enumerate(validation_seeds(episodes)):
        rng = np.random.default_rng(seed)
        scenario = scenarios[number % len(scenarios)] if scenarios else source.draw(rng)
        if scenario.control != policy.description.control:
            scenario = scenario.replace(control=policy.description.control)
        sim = scenario.simulation(PolicyDispatch(policy), seed=rng, log_events=False)
        sim.run(scenario.cap_ticks)
        times.append(episode_metrics(sim)["journey_time"])
    return geometric_mean([time for time in times if time > 0] or [1.0])
