import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from elevator_engine import DoorOpened, ServiceModeChanged
from elevator_env.scenarios import (
    Outage,
    RandomBuildings,
    ScenarioError,
    ScenarioSource,
    handling_capacity,
    load_scenario,
    load_scenarios,
    scenario_names,
    scenario_text,
)

RECORDED = Path(__file__).parents[2] / "data" / "traffic"


def riders(scenario, seed=0):
    return scenario.arrivals(np.random.default_rng(seed))


@pytest.mark.parametrize("name", scenario_names())
def test_text_and_pickle_give_the_same_scenario(name, tmp_path):
    path = tmp_path / "copy.toml"
    path.write_text(scenario_text(name))
    original = load_scenario(name)
    for copy in load_scenario(path), pickle.loads(pickle.dumps(original)):
        assert (copy.name, copy.config, copy.outages) == (name, original.config, original.outages)
        np.testing.assert_equal(vars(riders(copy)), vars(riders(original)))


@pytest.mark.parametrize("name", scenario_names())
def test_etd_serves_everyone_who_stays(name):
    scenario = load_scenario(name)
    arrivals = riders(scenario)
    assert (np.diff(arrivals.ticks) >= 0).all() and arrivals.ticks[-1] < scenario.traffic_ticks
    sim = scenario.simulation(seed=0, log_events=False)
    sim.run(scenario.cap_ticks)
    assert sim.metrics.total_delivered + sim.metrics.total_abandoned == len(arrivals)
    assert (sim.metrics.total_abandoned > 0) == (name == "office-outage")


@pytest.mark.parametrize("building", ["small", "office", "tower"])
def test_buildings_are_those_of_the_recorded_workloads(building):
    recorded = json.loads((RECORDED / f"{building}_lunch.json").read_text())
    config = load_scenario(f"{building}-lunch").config
    assert [stop.position for stop in config.stops] == recorded["stops"]
    for car, expected in zip(config.elevators, recorded["elevators"], strict=True):
        assert {key: getattr(car, key) for key in expected} == expected
        assert car.transfer_ticks == config.ticks_per_second == 10


@pytest.mark.parametrize(
    ("pattern", "incoming", "outgoing"),
    [
        ("up-peak", 0.85, 0.10),
        ("down-peak", 0.10, 0.85),
        ("lunch", 0.45, 0.45),
        ("interfloor", 1 / 12, 1 / 12),
    ],
)
def test_rates_and_mixes(pattern, incoming, outgoing):
    arrivals = riders(load_scenario(f"office-{pattern}").replace(seconds=180_000).scaled(2))
    assert len(arrivals) == pytest.approx(90_000, rel=0.015)
    assert (arrivals.origins == 0).mean() == pytest.approx(incoming, abs=0.007)
    assert (arrivals.destinations == 0).mean() == pytest.approx(outgoing, abs=0.007)
    assert (arrivals.origins != arrivals.destinations).all()
    assert stats.kstest(arrivals.weights, "uniform", (50, 50)).pvalue > 1e-3
    assert np.bincount(arrivals.ticks // 600).var() == pytest.approx(30, rel=0.1)


def test_crites_barto_traffic_is_the_papers():
    arrivals = riders(load_scenario("crites-barto-up2").scaled(200))
    down = arrivals.destinations == 0
    per_floor = np.bincount(arrivals.ticks[down] // 6000) / 9 / 200
    assert per_floor == pytest.approx([1, 2, 4, 4, 18, 12, 8, 7, 18, 5, 3, 2], rel=0.08)
    assert (~down).sum() / 200 == pytest.approx(120, rel=0.03)
    seconds = arrivals.transfer_ticks / 20
    assert seconds.min() == 0.6
    assert seconds.mean() == pytest.approx(
        stats.erlang(20, scale=1 / 20).expect(lb=0.6, ub=6, conditional=True), abs=0.003
    )


def test_crites_barto_timings_are_the_papers():
    scenario = load_scenario("crites-barto")
    one_car = replace(scenario.config, elevators=scenario.config.elevators[:1])

    def seconds_to_reach(*destinations):
        sim = scenario.replace(config=one_car).empty_simulation("look")
        for stop in destinations:
            sim.spawn_rider_by_stop_id(0, stop, 75.0)
        sim.run(2000)
        return max(e.tick for e in sim.drain_events() if isinstance(e, DoorOpened)) / 20

    assert seconds_to_reach(9) - seconds_to_reach(1) == pytest.approx(8 * 1.45, abs=0.051)
    # Both trips board two riders; the first also lets one out on the way, which takes a second.
    assert seconds_to_reach(4, 9) - seconds_to_reach(9, 9) == pytest.approx(7.19 + 1, abs=0.03)


def test_outages_happen_on_time():
    sim = load_scenario("office-outage").empty_simulation()
    sim.run(36_000)
    changes = [
        (e.tick, e.elevator) for e in sim.drain_events() if isinstance(e, ServiceModeChanged)
    ]
    first, _, third, _ = sim.elevators
    assert changes == [(6000, first), (15_000, third), (21_000, first), (30_000, third)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seconds": float("nan")}, "seconds"),
        ({"control": "fast"}, "control"),
        ({"agent_group": 3}, "agent_group"),
        ({"outages": [Outage(4, 0, 1)]}, "no car 4"),
        ({"outages": [Outage(0, 0, 10), Outage(0, 5, 20)]}, "already out"),
        ({"traffic": load_scenario("tower-lunch").traffic}, "no stop with the id 12"),
    ],
)
def test_bad_variations_are_refused(changes, message):
    with pytest.raises(ScenarioError, match=message):
        load_scenario("office-lunch").replace(**changes)


def test_sources():
    rng = np.random.default_rng(0)
    before = rng.bit_generator.state
    assert load_scenarios("office-lunch").draw(rng).name == "office-lunch"
    assert rng.bit_generator.state == before
    both = load_scenarios(["small", "sky-lobby"])
    assert (len(both.scenarios), both.max_stops, both.max_cars) == (5, 17, 4)
    assert {both.draw(rng) for _ in range(100)} == set(both.scenarios)
    with pytest.raises(ScenarioError, match="did you mean 'office-lunch'"):
        load_scenario("ofice-lunch")
    with pytest.raises(ScenarioError, match="one tick rate"):
        _ = load_scenarios(["office", "crites-barto"]).ticks_per_second


def test_a_users_sampler_mixes_with_scenarios():
    class AnyLoad(ScenarioSource):
        max_stops, max_cars = 12, 4

        def draw(self, rng):
            return load_scenario("office-lunch").scaled(rng.integers(2, 4))

    source, rng = load_scenarios([AnyLoad(), "small-lunch"]), np.random.default_rng(0)
    assert (source.scenarios, source.max_stops) == ((), 12)
    names = {source.draw(rng).name for _ in range(30)}
    assert names == {"small-lunch", "office-lunch-x2", "office-lunch-x3"}


def test_random_buildings_keep_their_bounds_and_splits():
    train, test = (RandomBuildings(s, size=90, max_stops=12, max_cars=3) for s in ("train", "test"))
    assert {s.agent_stops for s in train} == set(range(4, 13))
    assert {s.agent_cars for s in train} == {1, 2, 3}
    assert 15 < sum(s.config.elevators[0].transfer_ticks == 1 for s in train) < 45
    assert not {s.config.elevators[0] for s in train} & {s.config.elevators[0] for s in test}
    assert train[5] is train[5]
    assert train[5].config == RandomBuildings(max_stops=12, max_cars=3)[5].config


@pytest.mark.parametrize("building", ["small", "office", "tower"])
def test_random_loads_cover_the_built_in_ones(building):
    scenario = load_scenario(f"{building}-up-peak")
    load = scenario.traffic.expected_riders(3600) / handling_capacity(scenario.config)
    low, high = RandomBuildings().load
    assert low < load < 1.5 * load < high
