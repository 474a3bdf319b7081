import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from elevator_agents import ElevatorVecEnv

OPTIONS = {"scenario": "small", "seconds": 60}
IDS = {"decision": "ElevatorDecision-v0", "dispatch": "ElevatorDispatch-v0"}


@pytest.mark.parametrize("view", IDS)
def test_it_plays_as_dummy_vec_env_does(view):
    native = ElevatorVecEnv(view, 3, **OPTIONS)
    dummy = DummyVecEnv([lambda: gym.make(IDS[view], **OPTIONS)] * 3)
    native.seed(5)
    dummy.seed(5)
    assert np.array_equal(native.reset(), dummy.reset())
    endings = 0
    while endings < 5:
        assert np.array_equal(get_action_masks(native), get_action_masks(dummy))
        actions = np.array(native.env_method("action_of", "etd"))
        *arrays, infos = native.step(actions)
        *expected, expected_infos = dummy.step(actions)
        assert all(map(np.array_equal, arrays, expected))
        for world in np.flatnonzero(arrays[2]):
            endings += 1
            for key in ("terminal_observation", "TimeLimit.truncated", "metrics"):
                np.testing.assert_equal(infos[world][key], expected_infos[world][key])


def test_each_world_can_be_read():
    envs = ElevatorVecEnv("decision", 2, **OPTIONS)
    envs.reset()
    first, second = envs.get_attr("sim")
    assert first is not second and envs.get_attr("sim", 1) == [second]
    assert not envs.has_attr("nonsense")


@pytest.mark.parametrize("kind", [MaskablePPO, PPO, A2C, DQN])
def test_stock_algorithms_run_on_it(kind):
    envs = VecMonitor(ElevatorVecEnv("decision", 4, **OPTIONS))
    short = {"n_steps": 64, "n_epochs": 1} if kind in (MaskablePPO, PPO) else {}
    small = {"buffer_size": 1000} if kind is DQN else {}
    model = kind("MlpPolicy", envs, seed=0, device="cpu", **short, **small).learn(512)
    assert model.num_timesteps >= 512 and len(model.ep_info_buffer) > 0
