import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from elevator_agents import PolicyDispatch, evaluate, run_episode
from elevator_engine import (
    ElevatorConfig,
    ElevatorParams,
    InvalidConfig,
    InvalidState,
    SimulationBuilder,
    UnresolvedCustomStrategy,
    WorldSnapshot,
)
from elevator_env import InvalidAction, episode_metrics, load_scenario
from tests.policies import make_policy

IDS = {"decision": "ElevatorDecision-v0", "dispatch": "ElevatorDispatch-v0"}


def brief(name, **changes):
    return load_scenario(name).replace(seconds=300, overtime_seconds=300, **changes)


def in_env(env, act, seed=3):
    observation, info = env.reset(seed=seed)
    while "metrics" not in info:
        observation, _, _, _, info = env.step(act(observation, info["action_mask"]))
    return info["metrics"]


def plugged_in(scenario, strategy, seed=3):
    sim = run_episode(scenario.simulation(strategy, seed=seed, log_events=False), scenario)
    return episode_metrics(sim, scenario.cap_ticks)


def building(stops=6):
    builder = SimulationBuilder().ticks_per_second(10)
    for floor in range(stops):
        builder.stop(floor, f"Floor {floor}", 4.0 * floor)
    return builder.elevator(ElevatorConfig()).elevator(ElevatorConfig())


@pytest.mark.parametrize("advice", [False, True])
@pytest.mark.parametrize("name", ["office-lunch", "sky-lobby", "office-outage"])
@pytest.mark.parametrize(
    ("view", "ticks", "control", "observe"),
    [
        ("decision", 1, "collective", "full"),
        ("decision", 1, "collective", "buttons"),
        ("decision", 1, "free", "full"),
        ("dispatch", 1, "collective", "full"),
        ("dispatch", 10, "collective", "full"),
        ("dispatch", 7, "free", "buttons"),
    ],
)
def test_a_policy_scores_the_same_in_its_environment_and_plugged_in(
    name, view, ticks, control, observe, advice
):
    scenario = brief(name, control=control)
    step = ticks / 10 if view == "dispatch" else None
    policy = make_policy(
        view=view, control=control, observe=observe, step_seconds=step, advice=advice
    )
    options = {"observe": observe, "ticks_per_step": ticks, "features": True, "max_stops": 20}
    env = gym.make(IDS[view], scenario=scenario, advice=advice, **options)
    expected = in_env(env, lambda observation, _: policy.act(observation, env.unwrapped.layout))
    assert expected["delivered"] > 20
    assert plugged_in(scenario, PolicyDispatch(policy)) == expected


def test_a_plugged_in_policy_can_be_asked_for_its_action():
    scenario, strategy = brief("office-lunch"), PolicyDispatch(make_policy())
    env = gym.make(IDS["decision"], scenario=scenario)
    assert in_env(env, lambda *_: env.unwrapped.action_of(strategy)) == plugged_in(
        scenario, strategy
    )


@pytest.mark.parametrize("view", IDS)
def test_a_function_scores_the_same_even_with_illegal_actions(view):
    scenario = brief("small-lunch")
    env = gym.make(
        IDS[view],
        scenario=scenario,
        advice=True,
        **{"ticks_per_step": 20} if view == "dispatch" else {},
    )

    def scrambled(observation, mask):
        rng = np.random.default_rng(observation.view(np.uint32))
        return env.unwrapped.layout.sample(mask | (rng.random(len(mask)) < 0.1), rng)

    assert plugged_in(scenario, PolicyDispatch(scrambled, env)) == in_env(env, scrambled)


@pytest.mark.parametrize("masked", [True, False])
def test_an_sb3_model_scores_the_same(masked, tmp_path):
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    scenario = brief("small-lunch").replace(seconds=100, overtime_seconds=20)
    env = gym.make(IDS["decision"], scenario=scenario, max_cars=3)
    kind = MaskablePPO if masked else PPO
    model = kind("MlpPolicy", env, seed=0, device="cpu")

    def act(observation, mask):
        masks = {"action_masks": mask} if masked else {}
        return model.predict(observation, deterministic=True, **masks)[0]

    expected = in_env(env, act)
    assert plugged_in(scenario, PolicyDispatch(model)) == expected
    model.save(tmp_path / "model")
    assert plugged_in(scenario, PolicyDispatch(kind.load(tmp_path / "model"))) == expected


def test_the_group_adopts_the_policys_rules_unless_told_otherwise():
    strategy = PolicyDispatch(make_policy())
    assert building().dispatch(strategy).build().control(0) == "collective"
    with pytest.raises(InvalidConfig, match="needs collective rules, but the group has free"):
        building().dispatch(strategy).control("free").build()


def test_a_step_keeps_its_length_in_seconds_at_another_tick_rate():
    calls = []

    def note(observation, mask):
        calls.append(sim.current_tick)
        return [6, 6]

    strategy = PolicyDispatch(note, view="dispatch", step_seconds=0.5)
    sim = building().ticks_per_second(60).dispatch(strategy).build()
    sim.run(100)
    assert calls == [0, 30, 60, 90]


def test_bad_policies_name_the_cause():
    with pytest.raises(InvalidConfig, match="load"):
        PolicyDispatch("runs/office")
    with pytest.raises(InvalidConfig, match="the policy needs 'decision'"):
        PolicyDispatch(make_policy(), view="dispatch")
    with pytest.raises(InvalidAction, match="from 0 to 5"):
        building().dispatch(PolicyDispatch(lambda *_: 6)).build().step()
    with pytest.raises(InvalidState, match="6 stops"):
        building().dispatch(PolicyDispatch(lambda *_: 0, max_stops=4)).build().step()


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("view", IDS)
def test_the_fallback_serves_what_a_policy_neglects(compiled, view):
    idle = make_policy(
        {"default": 1e6}, 0.0, view=view, step_seconds=1.0 if view != "decision" else None
    )
    source, options = idle, {}
    if not compiled:
        source = lambda observation, _: idle.act(observation, layout)  # noqa: E731
        options = {"view": view, "features": True, "step_seconds": idle.description.step_seconds}
    waits = []
    for fallback in (None, "nearest_car"):
        strategy = PolicyDispatch(source, fallback=fallback, max_wait_seconds=30, **options)
        layout = strategy.interface.layout(6, 2)
        sim = building().dispatch(strategy).build()
        sim.schedule_riders([0, 0], [4, 2], [0, 5])
        sim.run(1500)
        waits.append((sim.metrics.total_delivered, strategy.overrides))
    assert waits == [(0, 0), (2, 2)]
    assert 300 < sim.metrics.max_wait_time < 500


def test_any_scorer_takes_an_overdue_call_in_the_end():
    sim = building().dispatch(PolicyDispatch(make_policy({"default": 20.0}, 0.0))).build()
    sim.spawn_rider_by_stop_id(4, 0)
    sim.run(6000)
    assert sim.metrics.total_delivered == 1


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.deepcopy,
        lambda sim: sim.clone(),
        lambda sim: pickle.loads(pickle.dumps(sim)),
        lambda sim: WorldSnapshot.from_bytes(sim.snapshot().to_bytes()).restore(),
    ],
)
def test_copies_and_snapshots_continue_identically(duplicate):
    strategy = PolicyDispatch(make_policy(advice=True), fallback="etd", max_wait_seconds=15)
    sim = brief("office-lunch").simulation(strategy, seed=1)
    sim.run(1500)
    twin = duplicate(sim)
    for each in (sim, twin):
        each.run(2000)
    assert twin.drain_events() == sim.drain_events()
    assert twin.dispatchers[0].overrides == strategy.overrides > 0


def test_a_function_has_to_be_supplied_again_after_a_snapshot():
    strategy = PolicyDispatch(lambda observation, mask: mask.argmax())
    snapshot = building().dispatch(strategy).build().snapshot()
    with pytest.raises(UnresolvedCustomStrategy, match="restore"):
        snapshot.restore()
    assert snapshot.restore(strategies={"policy": strategy}).dispatchers[0] is strategy


def test_a_policy_serves_a_building_that_changes_under_it():
    sim = building().dispatch(PolicyDispatch(make_policy(noise=0.0))).build()
    sim.schedule_riders(np.arange(0, 600, 30), 0, 5)
    sim.run(200)
    (line,) = sim.all_lines()
    roof = sim.add_stop("Roof", 30.0, line)
    sim.add_elevator(ElevatorParams(), line, 10.0)
    sim.remove_stop(sim.stop_entity(2))
    sim.remove_elevator(sim.elevators[0])
    sim.spawn_rider(roof, sim.stop_entity(0))
    sim.run(3000)
    assert sim.metrics.total_delivered == 21


def test_a_saved_policy_runs_without_torch(tmp_path):
    make_policy().save(tmp_path)
    code = f"""
import sys
from elevator_agents import PolicyDispatch
from elevator_env import load_scenario
sim = load_scenario("small-lunch").simulation(PolicyDispatch.load({str(tmp_path)!r}), seed=0)
sim.run(3000)
assert sim.metrics.total_delivered > 5 and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_advice_is_what_route_etd_does_and_comes_round_to_other_choices():
    scenario = brief("office-lunch")
    obedient = PolicyDispatch(make_policy({"advised": 9.0}, 0.0, advice=True))
    result = evaluate("office", [obedient, "route_etd"], episodes=10)
    assert abs(result.difference("policy", "journey_time", baseline="route_etd")[0]) < 0.4
    env = gym.make(IDS["decision"], scenario=scenario.scaled(0), advice=True)
    env.reset(seed=0)
    for _ in range(4):
        observation, *_ = env.step(2)
    # The first car has parked where it was sent, and is advised to stay.
    assert env.unwrapped.layout.split(observation).features["advised"][0].argmax() == 2


def test_a_policy_refuses_an_environment_that_lacks_what_it_was_trained_on():
    env = gym.make(IDS["decision"]).unwrapped
    observation, _ = env.reset(seed=0)
    with pytest.raises(InvalidConfig, match="advice=True"):
        env.action_of(PolicyDispatch(make_policy(advice=True)))
    with pytest.raises(InvalidConfig, match="advice=True"):
        make_policy(advice=True).act(observation, env.layout)
    with pytest.raises(InvalidConfig, match="observe='buttons'"):
        env.action_of(PolicyDispatch(make_policy(observe="buttons")))
