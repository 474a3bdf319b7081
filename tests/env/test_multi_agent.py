import gymnasium as gym
import numpy as np
import pytest

from elevator_env import InvalidAction

checks = pytest.importorskip("pettingzoo.test")

from elevator_env.multi_agent import parallel_env  # noqa: E402


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", [True, False])
def test_pettingzoos_api_test(features):
    env = parallel_env("small-lunch", seconds=60, ticks_per_step=20, features=features)
    checks.parallel_api_test(env, num_cycles=1000)


def test_pettingzoos_seed_test():
    checks.parallel_seed_test(lambda: parallel_env("small-lunch", ticks_per_step=20), 200)


def test_it_plays_as_the_per_tick_view_with_padded_cars_left_out():
    options = {"seconds": 200, "ticks_per_step": 10, "features": True, "max_cars": 3}
    cars = parallel_env("small-lunch", **options)
    single = gym.make("ElevatorDispatch-small-lunch-v0", **options).unwrapped
    seen, infos = cars.reset(seed=3)
    whole, info = single.reset(seed=3)
    assert cars.agents == ["car_0", "car_1"]
    while cars.agents:
        own = single.layout.split(whole).features[1].view(np.float32)
        np.testing.assert_array_equal(seen["car_1"][-own.size :], own)
        np.testing.assert_array_equal(infos["car_1"]["action_mask"], info["action_mask"][7:14])
        assert cars.observation_space("car_1").contains(seen["car_1"])
        action = single.action_of("etd")
        seen, rewards, _, _, infos = cars.step(dict(zip(cars.agents, action, strict=False)))
        whole, reward, _, _, info = single.step(action)
        assert rewards == {"car_0": reward, "car_1": reward}
    assert infos["car_0"]["metrics"] == info["metrics"]


@pytest.mark.parametrize("actions", [{"car_9": 0}, {"car_0": 99}, {"car_0": 0.5}])
def test_a_bad_action_raises(actions):
    env = parallel_env("small-lunch")
    env.reset(seed=0)
    with pytest.raises(InvalidAction):
        env.step(actions)
