"""Rewards, the terms in `info`, and how episodes end."""

import numpy as np
import pytest

from elevator_env import RewardWeights, journeys
from tests.env.playing import VIEWS, make, play, short

each_view = pytest.mark.parametrize("view", VIEWS)
PEOPLE = 3 * 4
"""Three for each of the office's cars make a reward of -1."""


def played(view, scenario=None, **options):
    env = make(view, scenario, **options)
    env.reset(seed=2)
    return env, play(env, lambda: env.action_of("etd"))


def total(results, key):
    return sum(info[key] for *_, info in results)


@pytest.mark.parametrize("ticks", [1, 10])
def test_rewards_sum_to_the_total_journey_time(ticks):
    env, results = played("dispatch", ticks_per_step=ticks)
    seconds = -sum(result[1] for result in results) * PEOPLE * ticks * 0.1
    assert seconds == pytest.approx(journeys(env.sim).journey.sum())
    assert {info["elapsed_ticks"] for *_, info in results[:-1]} == {ticks}


@each_view
@pytest.mark.parametrize("name", ["office-lunch", "sky-lobby"])
def test_the_terms_sum_to_the_episodes_metrics(view, name):
    env, results = played(view, short(name))
    metrics = results[-1][4]["metrics"]
    riders, waits = metrics["riders"], journeys(env.sim).wait
    assert total(results, "spawned") == riders == metrics["delivered"] > 10
    assert total(results, "waiting") == pytest.approx(metrics["wait_time"] * riders)
    travelling = total(results, "waiting") + total(results, "riding")
    assert travelling == pytest.approx(metrics["journey_time"] * riders)
    assert total(results, "energy") == pytest.approx(metrics["distance"])
    assert total(results, "elapsed_ticks") * 0.1 == pytest.approx(metrics["seconds"])
    if name == "office-lunch":
        assert total(results, "long_waits") == pytest.approx((waits**2).sum() / 120, rel=0.02)


def test_a_decision_is_charged_the_level_however_long_it_took():
    env = make("decision")
    env.reset(seed=2)
    for _ in range(25):
        reward = env.step(env.action_of("etd"))[1]
        metrics = env.sim.state.tally
        assert reward == pytest.approx(-(metrics.spawned - metrics.delivered) / PEOPLE)


@pytest.mark.parametrize("term", ["waiting", "riding", "long_waits", "energy"])
def test_each_weight_scales_its_own_term(term):
    weights = {"waiting": 0.0, "riding": 0.0} | {term: 2.5}
    _, results = played("dispatch", short(seconds=20), reward=weights)
    assert total(results, term) > 0
    expected = [-2.5 * info[term] / PEOPLE / 0.1 for *_, info in results]
    assert [result[1] for result in results] == pytest.approx(expected)


def lone_rider(view, choose, **options):
    env = make(view, short(seconds=40).scaled(0), **options)
    env.reset(seed=0)
    env.sim.schedule_riders([1], [2], [11], patience=[100])
    results = play(env, lambda: choose(env))
    return sum(result[1] for result in results), results[-1][4]["metrics"]


def stay(env):
    return np.full(4, 12) if env.layout.view == "dispatch" else 0


@each_view
def test_giving_up_costs_more_than_being_served(view):
    served, fine = lone_rider(view, lambda env: env.action_of("etd"))
    ignored, poor = lone_rider(view, stay)
    assert (fine["delivered"], poor["gave_up"], poor["unserved"]) == (1, 1, 1)
    assert ignored < served < 0
    assert poor["journey_time"] == pytest.approx(40 + 1800 - 0.1)
    free, _ = lone_rider(view, stay, reward=RewardWeights(giving_up=0.0))
    step_seconds = 0.1 if view == "dispatch" else 1.0
    assert (free - ignored) * PEOPLE * step_seconds == pytest.approx(300)


@each_view
def test_an_episode_is_truncated_at_its_cap_and_charges_the_unserved(view):
    env = make(view, short(seconds=10, overtime_seconds=20).scaled(0))
    env.reset(seed=0)
    env.sim.schedule_riders([50], [6], [0])
    *_, terminated, truncated, info = play(env, lambda: stay(env))[-1]
    assert (terminated, truncated, env.sim.current_tick) == (False, True, 300)
    assert (info["metrics"]["unserved"], info["metrics"]["journey_time"]) == (1, pytest.approx(25))


@each_view
def test_an_episode_terminates_as_its_last_rider_gets_out(view):
    env, results = played(view)
    trips = journeys(env.sim)
    assert results[-1][2:4] == (True, False)
    assert env.sim.current_tick * 0.1 == pytest.approx((trips.start + trips.journey).max() + 0.1)
    assert not any("metrics" in info for *_, info in results[:-1])


def test_riders_who_are_despawned_still_count():
    env = make("decision")
    env.reset(seed=2)
    env.sim.log_events = True

    def tidy_up_and_choose():
        for event in env.sim.drain_events():
            if type(event).__name__ == "RiderExited":
                env.sim.despawn_rider(event.rider)
        return env.action_of("etd")

    metrics = play(env, tidy_up_and_choose)[-1][4]["metrics"]
    assert metrics == pytest.approx(played("decision")[1][-1][4]["metrics"])
