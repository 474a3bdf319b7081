"""Every way of running a strategy gives the same riders the same journeys."""

import numpy as np
import pytest

from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES, dispatch_strategy
from tests.env.playing import VIEWS, Nearest, make, make_vec, outcome, play, short

STRATEGIES = [*DISPATCH_STRATEGIES, Nearest()]
PHASES = "advance_transient dispatch reposition advance_queue movement doors loading metrics"
SEED = 11


def by_run(scenario, strategy, seed=SEED):
    sim = scenario.simulation(strategy, seed=seed)
    sim.run(scenario.traffic_ticks)
    while not sim.is_quiet:
        sim.run(1)
    return outcome(sim)


def cases():
    for strategy in STRATEGIES:
        for control in ("collective", "free"):
            if dispatch_strategy(strategy).control in (None, control):
                name = getattr(strategy, "name", strategy)
                yield pytest.param("office-lunch", control, strategy, id=f"{name}-{control}")
    for name in ("sky-lobby", "office-outage"):
        for control, strategy in ("collective", "route_etd"), ("free", "etd"):
            yield name, control, strategy


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("name", "control", "strategy"), list(cases()))
def test_an_environment_follows_a_strategy(view, name, control, strategy):
    scenario = short(name, 100, control=control).scaled(1.5)
    env = make(view, scenario, observe=dispatch_strategy(strategy).observe)
    env.reset(seed=SEED)
    results = play(env, lambda: env.action_of(strategy))
    assert results[-1][4]["metrics"]["delivered"] > 20
    assert outcome(env.sim) == by_run(scenario, strategy)


@pytest.mark.parametrize("name", ["office-outage", "sky-lobby"])
@pytest.mark.parametrize("strategy", ["etd", Nearest()])
def test_steps_and_sub_steps_follow_a_run(name, strategy):
    scenario = short(name, 60)
    stepped, by_phase = (scenario.simulation(strategy, seed=SEED) for _ in range(2))
    while not stepped.is_quiet or stepped.current_tick < scenario.traffic_ticks:
        stepped.step()
        for phase in PHASES.split():
            getattr(by_phase, f"run_{phase}")()
        by_phase.advance_tick()
    assert outcome(stepped) == outcome(by_phase) == by_run(scenario, strategy)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("threads", "name", "strategy"),
    [(1, "office-lunch", Nearest()), (2, "office-outage", "etd"), (3, "sky-lobby", "look")],
)
def test_a_vector_environment_follows_a_strategy(view, threads, name, strategy):
    scenario = short(name, 30)
    envs, outcomes = make_vec(view, 3, scenario, threads=threads), {}
    envs.reset(seed=SEED)
    while len(outcomes) < 3:
        for world in np.flatnonzero(envs.step(envs.action_of(strategy))[2]):
            outcomes.setdefault(world, outcome(envs.sims[world]))
    assert outcomes == {world: by_run(scenario, strategy, SEED + world) for world in range(3)}
