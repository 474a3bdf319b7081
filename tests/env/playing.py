"""Short episodes, and ways to play and compare them."""

import dataclasses

import gymnasium as gym
import numpy as np

import elevator_env
from elevator_engine import DispatchStrategy
from elevator_env.registration import env_id

VIEWS = ("dispatch", "decision")


class Nearest(DispatchStrategy):
    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)


def short(name="office-lunch", seconds=60, **changes):
    """The scenario with its outages squeezed into the same short time."""
    scenario = elevator_env.load_scenario(name)
    squeeze = seconds / scenario.seconds
    outages = [(car, start * squeeze, end * squeeze) for car, start, end in scenario.outages]
    return scenario.replace(seconds=seconds, outages=outages, **changes)


def with_traffic(scenario, **changes):
    return scenario.replace(traffic=dataclasses.replace(scenario.traffic, **changes))


def make(view, scenario=None, **options):
    return gym.make(env_id(view), scenario=scenario or short(), **options).unwrapped


def make_vec(view, count, scenario=None, **options):
    return gym.make_vec(env_id(view), count, scenario=scenario or short(), **options)


def at_random(env, seed=0):
    rng = np.random.default_rng(seed)
    return lambda: env.layout.sample(env.action_masks(), rng)


def steps(env, choose, limit=10**6):
    """Each step's results, until the episode ends."""
    for _ in range(limit):
        yield (result := env.step(choose()))
        if result[2] or result[3]:
            return


def play(env, choose, limit=10**6):
    return list(steps(env, choose, limit))


def midway(view, count=150, scenario=None, **options):
    """An environment that has taken some random steps in heavy traffic."""
    env = make(view, scenario or short(seconds=200).scaled(2), **options)
    env.reset(seed=0)
    play(env, at_random(env), count if view == "dispatch" else count // 5)
    return env


def outcome(sim):
    """Everything that each rider went through, and how far the cars travelled."""
    return [column.tolist() for column in elevator_env.journeys(sim)], sim.state.tally.distance
