"""Files that a release wrote. They are never regenerated, and must open in every later one."""

import shutil

import pytest

from elevator_agents import PolicyDispatch
from elevator_agents.suite.rows import read_runs
from elevator_agents.training import resume
from elevator_engine import WorldSnapshot
from elevator_env import load_scenario
from tests.recorded import DATA

RELEASED = DATA / "released"


def test_a_version_1_snapshot_opens_whole_and_runs_on():
    sim = WorldSnapshot.load(RELEASED / "snapshot-1.bin").restore()
    metrics = sim.metrics
    assert (sim.current_tick, metrics.total_spawned, metrics.total_delivered) == (1100, 34, 17)
    assert (sim.scheduled_count, len(sim.drain_events()), metrics.avg_wait_time) == (30, 94, 106)
    assert sim.all_tags() == ["lobby"]
    assert any(isinstance(strategy, PolicyDispatch) for strategy in sim.dispatchers.values())
    sim.run(10_000)
    assert metrics.total_delivered == 34 + 30


def test_a_version_1_policy_and_checkpoint_open(tmp_path):
    folder = shutil.copytree(RELEASED / "run-1", tmp_path / "run")
    assert resume(folder, progress=False) == folder
    sim = load_scenario("small-lunch").simulation(PolicyDispatch.load(folder), seed=0)
    sim.run(40_000)
    assert sim.metrics.total_delivered == sim.metrics.total_spawned > 200


def test_a_version_1_scenario_opens():
    scenario = load_scenario(RELEASED / "scenario-1.toml")
    assert (scenario.agent_stops, scenario.agent_cars) == (12, 4) and scenario.outages


def test_version_1_results_open():
    (run,) = read_runs([RELEASED / "results-1.json"])
    assert (run.algorithm, run.scenario) == ("etd", "small-lunch")
    assert run.journey_time == pytest.approx(28.238, abs=1e-3)
