"""What Gymnasium and Stable-Baselines3 require of a single environment."""

import copy
import json
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from elevator_env.registration import env_id
from tests.env.playing import VIEWS, at_random, make, midway, play, short

pytestmark = pytest.mark.parametrize("view", VIEWS)


def test_gymnasium_finds_nothing_to_warn_of(view):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id(view)).unwrapped, skip_render_check=True)


def test_sb3_finds_nothing_to_warn_of(view):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        checker.check_env(gym.make(env_id(view)))


def test_the_module_prefix_registers_the_id_and_no_heavy_library_is_imported(view):
    script = (
        f"import sys, gymnasium; gymnasium.make('elevator_env:{env_id(view)}').reset();"
        "print(*{'torch', 'matplotlib', 'lark'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_the_spec_survives_json(view):
    env = gym.make(env_id(view), scenario="small-lunch", seconds=30, reward={"energy": 0.5})
    twin = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence(env.reset(seed=3), twin.reset(seed=3), exact=True)


def test_wrappers_reach_the_masks(view):
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(env_id(view)))
    _, info = env.reset(seed=0)
    assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])


def test_max_episode_steps_counts_calls(view):
    env = gym.make(env_id(view), max_episode_steps=5)
    env.reset(seed=0)
    assert len(play(env, env.action_space.sample)) == 5


@pytest.mark.parametrize("name", ["office-lunch", "sky-lobby", "office-outage"])
def test_every_result_has_its_declared_type(view, name):
    env = make(view, short(name, 40, overtime_seconds=20).scaled(10), features=True)
    env.reset(seed=0)
    env.action_space.seed(0)
    results = play(env, env.action_space.sample)
    for observation, reward, terminated, truncated, info in results:
        assert observation in env.observation_space
        assert type(reward) is float and np.isfinite(reward)
        assert type(terminated) is type(truncated) is bool
        assert info["action_mask"].reshape(-1, env.layout.choices).any(axis=1).all()
    *_, terminated, truncated, info = results[-1]
    assert terminated != truncated
    json.dumps({key: value for key, value in info.items() if key != "action_mask"}, allow_nan=False)


def episode(env, seed):
    return env.reset(seed=seed), play(env, at_random(env), 300)


def test_nothing_survives_a_seeded_reset(view):
    used = midway(view, scenario=short())
    used.sim.disable(used.sim.elevators[0])
    used.sim.spawn_rider_by_stop_id(0, 3, 75.0)
    assert data_equivalence(episode(used, 7), episode(make(view), 7), exact=True)


def test_seeds_differ_and_unseeded_resets_follow_from_the_last_seed(view):
    first, second = make(view), make(view)
    runs = [[episode(env, seed) for seed in (1, None, None, 2)] for env in (first, second)]
    assert data_equivalence(*runs, exact=True)
    assert len({pickle.dumps([step[1] for step in played]) for _, played in runs[0]}) == 4


def test_a_numpy_integer_is_a_seed(view):
    assert data_equivalence(episode(make(view), np.int64(4)), episode(make(view), 4), exact=True)


def test_returned_arrays_are_the_callers_own(view):
    env, twin = midway(view), midway(view)
    choose, kept = at_random(twin), []
    for _ in range(30):
        action = choose()
        kept.append((twin.step(action), copy.deepcopy(result := env.step(action))))
        result[0][:], result[4]["action_mask"][:], env.action_masks()[:] = -1.0, False, False
        assert np.array_equal(env.action_masks(), twin.action_masks())
    assert all(data_equivalence(*pair, exact=True) for pair in kept)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
def test_a_copy_continues_alike_and_apart(view, duplicate):
    env = midway(view, scenario=short("office-outage", 100))
    twin = duplicate(env)
    expected = play(env, at_random(env), 900), episode(env, None)
    del env
    assert data_equivalence((play(twin, at_random(twin), 900), episode(twin, None)), expected, True)


def test_stepping_needs_a_running_episode(view):
    env = make(view, short(seconds=5, overtime_seconds=0))
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())
    with pytest.raises(ResetNeeded):
        env.action_masks()
    with pytest.raises(ResetNeeded):
        env.action_of("etd")
    env.reset(seed=0)
    play(env, at_random(env))
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())


def test_an_episode_without_riders_ends(view):
    env = make(view, short(seconds=5).scaled(0))
    env.reset(seed=0)
    *_, terminated, _, info = play(env, lambda: env.action_of("etd"), 100)[-1]
    assert terminated
    assert info["metrics"]["riders"] == info["metrics"]["journey_time"] == 0
