"""`lookahead` plans from what has happened, never from what will."""

import numpy as np
import pytest

from elevator_engine import (
    ElevatorConfig,
    GroupConfig,
    InvalidConfig,
    LineConfig,
    LookaheadDispatch,
    SimConfig,
    Simulation,
    StopConfig,
)
from elevator_engine.state.codes import NEVER
from elevator_engine.strategies.rollouts import model_of, sample_futures

CAR = ElevatorConfig(door_open_ticks=30, door_transition_ticks=20)
STOPS = [StopConfig(n, str(n), 4.0 * n) for n in range(8)]


def add_riders(sim, start, end, count, seed):
    rng = np.random.default_rng(seed)
    origins = rng.integers(8, size=count)
    destinations = (origins + rng.integers(1, 8, count)) % 8
    ticks = np.sort(rng.integers(start, end, count))
    sim.schedule_riders(ticks, origins, destinations, 75.0)


def office(strategy=None):
    config = SimConfig(stops=STOPS, elevators=[CAR] * 3, ticks_per_second=10)
    sim = Simulation(config, strategy or LookaheadDispatch(futures=8))
    add_riders(sim, 0, 3000, 50, seed=0)
    return sim


def events_of(sim, ticks):
    sim.run(ticks)
    return sim.drain_events()


def test_it_cannot_see_riders_or_outages_to_come():
    calm, stormy = office(), office()
    add_riders(stormy, 3000, 3050, 200, seed=1)
    stormy.schedule_service_mode(3000, stormy.elevators[0], "out_of_service")
    events = events_of(calm, 3000)
    assert events == events_of(stormy, 3000)
    assert events != events_of(office("route_etd"), 3000)


def test_its_model_is_the_same_whatever_is_to_come():
    calm, stormy = office(), office()
    add_riders(stormy, 3000, 3050, 200, seed=1)
    stormy.schedule_service_mode(3000, stormy.elevators[0], "out_of_service")
    models = []
    for sim in calm, stormy:
        sim.run(2990)
        models.append(model_of(sim.state, 0, newcomers=4))
    assert models[0].counts.travelling > 0
    assert np.array_equal(models[0].memory, models[1].memory)


def test_futures_have_the_rate_and_the_pattern_seen_lately():
    sim = Simulation(SimConfig(stops=STOPS, elevators=[CAR], ticks_per_second=10), "route_etd")
    sim.schedule_riders(np.arange(60) * 100, np.repeat([0, 5], 30), np.repeat([5, 0], 30), 75.0)
    sim.run(5950)
    futures = sample_futures(sim.state, 0, 2000, 600, np.random.default_rng(0))
    riders = futures[futures["tick"] < NEVER]
    assert len(riders) / 2000 == pytest.approx(6.0, rel=0.03)
    assert set(riders["destination"]) == {0}
    assert np.bincount(riders["origin"]).argmax() == 5
    assert (riders["tick"].min(), riders["tick"].max()) == (5951, 6550)


def test_the_seed_and_the_state_decide_everything():
    sim = office(LookaheadDispatch(futures=8, seed=3))
    other = office(LookaheadDispatch(futures=8, seed=4))
    events_of(sim, 1000)
    events_of(other, 1000)
    clone, restored = sim.clone(), sim.snapshot().restore()
    assert restored.dispatchers[0] == LookaheadDispatch(futures=8, seed=3)
    assert restored.strategy_id(0) == "lookahead"
    events = events_of(sim, 2000)
    assert events == events_of(clone, 2000) == events_of(restored, 2000)
    assert events != events_of(other, 2000)


def test_it_shares_a_building_with_other_strategies_and_survives_an_outage():
    skipping = ElevatorConfig(restricted_stops=[2])
    lines = [LineConfig(0, range(5), [CAR, skipping]), LineConfig(1, range(4, 8), [CAR, CAR])]
    groups = [GroupConfig(0, [0]), GroupConfig(1, [1])]
    config = SimConfig(stops=STOPS, lines=lines, groups=groups, ticks_per_second=10)
    sim = Simulation(config, LookaheadDispatch(futures=6))
    add_riders(sim, 0, 3000, 40, seed=2)
    sim.schedule_service_mode(1000, sim.elevators[0], "out_of_service")
    sim.schedule_service_mode(1600, sim.elevators[0], "normal")
    sim.run(9000)
    assert sim.metrics.total_delivered == 40


@pytest.mark.parametrize(
    "bad", [{"futures": 0}, {"futures": 2.5}, {"horizon_seconds": float("inf")}, {"seed": -1}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InvalidConfig, match=next(iter(bad))):
        LookaheadDispatch(**bad)
