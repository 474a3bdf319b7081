"""Malformed actions, options and scenarios name their cause and change nothing."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from elevator_engine import InvalidConfig
from elevator_env import InvalidAction
from elevator_env.scenarios import ScenarioError
from tests.env.playing import at_random, make, make_vec, midway, play


def assert_unchanged(env, view):
    twin = midway(view)
    futures = [(play(e, at_random(e), 20), e.reset(), e.sim.scheduled_count) for e in (env, twin)]
    assert data_equivalence(*futures, exact=True)


@pytest.mark.parametrize(
    ("view", "action", "cause"),
    [
        ("decision", 12, "from 0 to 11 .got 12"),
        ("decision", -1, "got -1"),
        ("decision", np.uint64(2**63), "from 0 to 11"),
        ("decision", 2**70, "integers"),
        ("decision", 1.0, "integers"),
        ("decision", True, "integers"),
        ("decision", None, "integers"),
        ("decision", "3", "integers"),
        ("decision", [1, 2], "shape"),
        ("dispatch", np.array([0, 0, 13, 0]), r"action\[2\] must be from 0 to 12"),
        ("dispatch", np.array([0, -1, 0, 0], np.int8), r"action\[1\]"),
        ("dispatch", [0, 0, 0], r"shape \(4,\)"),
        ("dispatch", np.zeros((4, 1), int), r"shape \(4,\)"),
        ("dispatch", [0, [0, 1], 0, 0], "shape"),
        ("dispatch", np.full(4, np.nan), "integers"),
        ("dispatch", 3, "shape"),
    ],
)
def test_an_action_outside_the_space(view, action, cause):
    env = midway(view)
    with pytest.raises(InvalidAction, match=cause):
        env.step(action)
    assert_unchanged(env, view)


@pytest.mark.parametrize(
    ("view", "usual", "others"),
    [
        ("decision", 3, [np.int32(3), np.uint8(3), np.array(3)]),
        (
            "dispatch",
            np.array([3, 4, 5, 6]),
            [[3, 4, 5, 6], np.arange(3, 7, dtype=">u2"), np.arange(6, 2, -1)[::-1]],
        ),
    ],
)
def test_any_integer_type_is_an_action(view, usual, others):
    expected = midway(view).step(usual)
    for action in others:
        assert data_equivalence(midway(view).step(action), expected, exact=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colour": 1}, "colour.*unknown option"),
        ({"control": "manual"}, "control"),
        ({"observe": "all"}, "observe"),
        ({"ticks_per_step": 0}, "ticks_per_step"),
        ({"ticks_per_step": 1.5}, "ticks_per_step"),
        ({"ticks_per_step": 2**40}, "ticks_per_step"),
        ({"features": "perhaps"}, "features"),
        ({"max_stops": 5}, "max_stops.*12 stops"),
        ({"max_cars": 3}, "max_cars.*4 cars"),
        ({"max_cars": 0}, "max_cars"),
        ({"max_stops": 5000, "max_cars": 500, "features": True}, "observation may hold"),
        ({"seconds": 0}, "seconds"),
        ({"seconds": float("nan")}, "seconds"),
        ({"reward": {"waiting": -1}}, "waiting"),
        ({"reward": {"energy": float("inf")}}, "energy"),
        ({"reward": {"wait": 1}}, "reward.*wait"),
        ({"reward": 3}, "reward"),
        ({"render_mode": "film"}, "render_mode"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_bad_option(options, cause):
    with pytest.raises((InvalidConfig, ScenarioError), match=cause):
        make("dispatch", **options)


def test_the_decision_view_has_no_step_length():
    with pytest.raises(InvalidConfig, match="ticks_per_step"):
        make("decision", ticks_per_step=10)


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (0, {}, "num_envs"),
        (10**9, {}, "num_envs"),
        (2, {"threads": 0}, "threads"),
        (2, {"autoreset_mode": "later"}, "autoreset_mode"),
    ],
)
def test_a_bad_vector_option(count, options, cause):
    with pytest.raises(InvalidConfig, match=cause):
        make_vec("decision", count, **options)


def test_an_unknown_scenario():
    with pytest.raises(ScenarioError, match="office-lunch"):
        make("decision", "office-lunsh")


@pytest.mark.parametrize(
    ("scenario", "cause"), [("tower-lunch", "tower-lunch has 24 stops"), ("nowhere", "nowhere")]
)
def test_a_reset_to_a_scenario_that_will_not_do(scenario, cause):
    env = midway("decision")
    with pytest.raises((InvalidConfig, ScenarioError), match=cause):
        env.reset(seed=9, options={"scenario": scenario})
    assert_unchanged(env, "decision")


def test_an_unknown_strategy():
    with pytest.raises(InvalidConfig, match="did you mean 'etd'"):
        midway("decision").action_of("edt")


def test_splitting_the_wrong_array():
    with pytest.raises(ValueError, match="196 values"):
        make("dispatch").layout.split(np.zeros(7))
