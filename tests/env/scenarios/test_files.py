import json
import tomllib

import numpy as np
import pytest

from elevator_env.scenarios import ScenarioError, load_scenario

PLAIN = """
[building]
floors = 5
[cars]
count = 2
[traffic]
pattern = "Up peak"
per_hour = 100
"""
BANKS = """
[building]
floors = 6
basements = 1
population = 10
[building.floor]
-1 = { label = "Garage", height = 3, population = 0 }
0 = { label = "G", height = 8 }
"4..5" = { population = 35 }
[[banks]]
name = "low"
serves = ["garage..3"]
cars = { count = 2 }
[[banks]]
name = "high"
serves = ["G", "4..5"]
reposition = "return_to_lobby"
cars = [{ speed = 4 }, { speed = 3, start = 5 }]
[episode]
agent = "high"
[traffic]
percent = 1000
mix = { incoming = 1 }
group_size = 3
patience = 60
[[traffic.schedule]]
seconds = 1800
entrances = { G = 3, Garage = 1 }
[[traffic.schedule]]
seconds = 600
mix = { outgoing = 1 }
"""
RON = """#![enable(implicit_some)]
SimConfig( /* two shafts */
    building: (name: "Caf\\u{e9}", stops: [
        (id: StopId(10), name: "Street", position: 0),  // the lobby
        (id: StopId(20), name: r"Sky", position: 4e1),
        (id: StopId(30), name: "Top", position: 50.),
    ], lines: Some([
        LineConfig(id: 1, name: "a", serves: [StopId(10), StopId(20)], orientation: Vertical,
            elevators: [(id: 0, weight_capacity: 1_000.0, energy_profile: None)]),
        LineConfig(id: 2, name: "b", serves: [StopId(20), StopId(30)],
            elevators: [(id: 1, service_mode: Some(Normal), restricted_stops: [])]),
    ]), groups: Some([
        GroupConfig(id: 7, name: "x", lines: [1], dispatch: Scan),
        GroupConfig(id: 8, name: "y", lines: [2], dispatch: NearestCar,
            reposition: Some(PredictiveParking)),
    ])),
    elevators: [],
    simulation: SimulationParams(ticks_per_second: 20.0),
    passenger_spawning: (mean_interval_ticks: 600, weight_range: (60.0, 70.0)),
)
"""


@pytest.fixture
def load(tmp_path):
    def load(text, suffix="toml"):
        path = tmp_path / f"mine.{suffix}"
        path.write_text(text, "utf-8")
        return load_scenario(str(path))

    return load


def riders(scenario):
    return scenario.arrivals(np.random.default_rng(0))


def test_a_plain_building_in_toml_or_json(load):
    scenario = load(PLAIN)
    assert (scenario.name, scenario.control, scenario.cap_seconds) == ("mine", "collective", 5400)
    assert [car.transfer_ticks for car in scenario.config.elevators] == [10, 10]
    assert load(json.dumps(tomllib.loads(PLAIN)), "json").config == scenario.config


def test_banks_populations_and_a_schedule(load):
    scenario = load(BANKS)
    assert [stop.position for stop in scenario.config.stops] == [-3, 0, 8, 12, 16, 20, 24]
    assert [line.serves for line in scenario.config.lines] == [[-1, 0, 1, 2, 3], [0, 4, 5]]
    assert (scenario.agent_group, scenario.agent_stops, scenario.seconds) == (1, 3, 2400)
    arrivals = riders(scenario)
    morning = arrivals.ticks < 18_000
    assert morning.sum() == pytest.approx(6000, rel=0.08)
    assert (arrivals.origins[morning] == -1).mean() == pytest.approx(0.25, abs=0.04)
    assert (arrivals.destinations[morning] >= 4).mean() == pytest.approx(0.7, abs=0.04)
    assert set(arrivals.destinations[~morning]) == {0}
    assert len(arrivals) / len(set(arrivals.ticks)) == pytest.approx(3.2, abs=0.2)
    assert set(arrivals.patience) == {600}


def test_labels_win_over_numbers_and_a_matrix_gives_its_own_rate(load):
    scenario = load("""
        building = { labels = ["B", 12, 14], lobby = 12 }
        cars = { start = 14 }
        traffic = { matrix = [[0, 0, 3000], [0, 0, 0], [0, 1000, 0]] }""")
    assert (scenario.config.lobby, scenario.config.elevators[0].starting_stop) == (0, 1)
    arrivals = riders(scenario)
    assert set(zip(arrivals.origins, arrivals.destinations, strict=True)) == {(-1, 1), (1, 0)}
    assert len(arrivals) == pytest.approx(4000, rel=0.05)


def test_ron_with_lines_and_groups(load):
    scenario = load(RON, "ron")
    config = scenario.config
    assert (config.name, scenario.agent_group, scenario.seconds) == ("Café", 7, 3600)
    assert [stop.position for stop in config.stops] == [0, 40, 50]
    assert config.lines[0].elevators[0].weight_capacity == 1000
    assert (config.groups[1].dispatch, config.groups[1].reposition) == ("nearest_car", "predictive")
    assert scenario.traffic.expected_riders(3600) == 120
    sim = scenario.simulation(seed=0)
    sim.run(scenario.cap_ticks)
    assert sim.metrics.total_delivered == len(riders(scenario))


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (PLAIN, "count", "cuont", "mine.toml: cars.*did you mean 'count'"),
        (PLAIN, "Up peak", "lnuch", "did you mean 'lunch'"),
        (PLAIN, "100", "nan", "per_hour"),
        (PLAIN, "100", "1e11", "at most 20,000,000"),
        (PLAIN, "per_hour", "percent", "populations"),
        (PLAIN, "floors = 5", "floors = true", "floors"),
        (PLAIN, "floors = 5", "floors = 5000", "500"),
        (PLAIN, "floors = 5", "floors = 5\nlobby = 7", "lobby: unknown floor 7"),
        (PLAIN, "floors = 5", 'labels = ["B", "G", "1"]', "lobby or basements"),
        (PLAIN, "floors = 5", "floors = ", "line 3"),
        (PLAIN, "[building]", "version = 2\n[building]", "version 1"),
        (PLAIN, "100", "[" * 5000, "nested too deeply"),
        (BANKS, "population = 10", "", "floor 1 has no population"),
        (BANKS, "garage..3", "garage..2", "no cars connect floor .* with floor 3"),
        (BANKS, 'label = "G"', 'label = "garage"', "several floors"),
        (BANKS, 'agent = "high"', 'agent = "hihg"', "did you mean 'high'"),
        (RON, "weight_capacity", "weight_capcity", r"lines\[0\].*did you mean 'weight_capacity'"),
        (RON, "position: 0)", "position 0)", "line 4"),
        (RON, "1_000.0", "-1", "weight_capacity"),
        (RON, "Scan", 'Custom("mine")', "unknown strategy"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_cause(load, text, old, new, message):
    with pytest.raises(ScenarioError, match=message):
        load(text.replace(old, new), "ron" if text is RON else "toml")
