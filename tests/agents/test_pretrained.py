from importlib import resources
from statistics import geometric_mean

import pytest

from elevator_agents import PolicyDispatch, evaluate
from elevator_env.scenarios import RandomBuildings, load_scenarios
from tests.recorded import WORKLOADS, load, workload

BUILDINGS = ["small", "office", "tower"]


def test_it_is_a_tenth_quicker_than_elevator_cores_best_on_the_recorded_hours():
    ratios = []
    for name in WORKLOADS:
        sim = workload(name, PolicyDispatch.pretrained(), log_events=False)
        sim.run(72_000)
        assert sim.metrics.total_delivered == sim.metrics.total_spawned
        best = min(result["mean_journey_s"] for result in load("traffic", name)["results"].values())
        ratios.append(sim.metrics.avg_journey_time * sim.dt / best)
    assert geometric_mean(ratios) <= 0.90


def test_it_beats_the_best_built_in_on_the_twelve_scenarios():
    result = evaluate(BUILDINGS, ["route_etd", "pretrained"], episodes=20)
    mean, margin = result.difference("pretrained", "journey_time", baseline="route_etd")
    assert mean + margin < 0


@pytest.mark.parametrize("name", ["pretrained", "pretrained_buttons"])
def test_it_strands_nobody_in_heavy_traffic_or_unseen_buildings(name):
    heavy = [scenario.scaled(1.5) for scenario in load_scenarios(BUILDINGS).scenarios]
    unseen = list(RandomBuildings("test", size=20))
    assert not any(row["unserved"] for row in evaluate(heavy + unseen, [name], episodes=1))


def test_the_buttons_policy_sees_only_buttons_and_both_are_small():
    assert PolicyDispatch.pretrained("buttons").observe == "buttons"
    files = (resources.files("elevator_agents") / "pretrained").glob("*/*")
    assert 0 < sum(file.stat().st_size for file in files) < 1_000_000
